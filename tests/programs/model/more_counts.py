"""The counts beyond the Poisson and the binomial. Each gives `size` values that the type `kind` can hold."""

import math
from fractions import Fraction

import numpy as np

from .fractions import fractions
from .functions import F64, double_normal, exp, expm1, fma, ln, minus_log, uniform
from .integers import Hat, count_attempt, deviance, search, spread, stirling_error
from .reals import cut, gamma_parts, scaled_gamma


def whole(y, x):
    if y >= 2.0**64:
        return 2**64 - 1
    return math.floor(y) if y < 2**42 else math.floor(y) >> 12 << 12 | x % 2**12


def geometric(stream, size, kind, p):
    c = max(p, F64(2.0**-200))

    def count(x):
        return 1 if p == 1 else whole(fractions(F64, x).exponential() * (-1 / ln(1 - c, -c)), x) + 1

    return [min(count(stream.draw(64)), np.iinfo(kind).max) for _ in range(size)]


def log_series(stream, size, _, p):
    c = max(p, F64(2.0**-200))
    log = ln(1 - c, -c)

    def attempt(bits, _):
        x = cut(F64, bits)
        if c <= 0.75:
            return search(x[0], c / -log, 160, lambda j: c * (j + 1), lambda j: j + 2)
        t = fractions(F64, x[1]).u * log
        return whole(fractions(F64, x[0]).exponential() / -ln(-expm1(t), -exp(t)), x[0])

    return [1 + count for count in stream.retried(size, 128, attempt)]


def zipf(stream, size, kind, a):
    most, c = np.iinfo(kind).max, min(a, F64(128)) - 1
    t = max(c * minus_log((F64(most) + 0.5) / 1.5), F64(-600))
    w = -expm1(t)

    def rise(d):
        return expm1(-ln(d + 1, d) * c)

    def attempt(x, _):
        place = fractions(F64, x).u * fma(exp(0.4054651081081644 * c), c / w, 1)
        if not place < 1:
            return 1
        y = fma(exp(ln(fma(place, w, exp(t)), (place - 1) * w) * (-1 / c)), 1.5, 0.5)
        count = whole(y, x)
        k = F64(count)
        if count > most or y >= 2.0**64:
            return None
        s = 1 / k
        doubtful = y < 2**26 and (y - k) * (k * k) < ((c + 1) * (c + 2)) * (1 / 24)
        return None if doubtful and s * c < rise(((y - k) - 0.5) * s) - rise(s / 2) else count

    return stream.retried(size, 64, attempt)


def negative_binomial(stream, size, _, n, p):
    q = 1 - p

    def attempt(bits, fallback):
        x = cut(F64, bits)
        z = double_normal(x[0], fallback)
        if p >= 1 / 32 and n * q < 24 * p:
            return search(x[2], exp(n * ln(p, -q)), 2048, lambda j: ((n + j) * q) * (1 / (j + 1)), lambda _: 1)
        if (parts := gamma_parts(n, z, x[1])) is None:
            return None
        mean = min(scaled_gamma(n, q / p, *parts), float.fromhex("0x1.fffffffp63"))
        if mean < 24 and not uniform(F64, x[3]) < 0.8:
            return None
        return count_attempt(Fraction(mean), height=1.25)(bits >> 128, fallback)

    return stream.retried(size, 256, attempt)


def overlap_attempt(total, rare, n):
    """What makes of 128 bits the number that are among both the `rare` items and the `n`."""
    common, others = total - rare, total - n
    spare, c = common - n, rare * n
    floor = np.floor(c / total)
    fraction = (fma(-floor, total, c) + fma(rare, n, -c)) / total
    least_width = spread(total) / ((spread(rare) * spread(common)) * (spread(n) * spread(others)))

    def cells(k):
        return k, rare - k, n - k, spare + k

    def loss(k, e):
        errors = [stirling_error(each) for each in (rare, common, n, others)]
        result = stirling_error(total) - ((errors[0] + errors[1]) + (errors[2] + errors[3]))
        products = c, rare * others, common * n, common * others
        for cell, distance, product in zip(cells(k), (e, -e, -e, e), products, strict=True):
            result += deviance(cell, distance, total / product)
        return result

    def width(k, start):
        return math.prod(map(spread, cells(k)), start=start)

    def first_mass():
        if (m := int(min(rare, n))) <= 32:
            return math.prod(spare + m - i for i in range(m)) / math.prod(total - i for i in range(m))
        return exp(-loss(F64(0), -(floor + fraction))) / np.sqrt(width(F64(0), least_width))

    if floor < 24:
        mass, s = first_mass(), 1 / (spare + 50)
        steps = (lambda j: ((rare - j) * (n - j)) * s), (lambda j: ((j + 1) * ((j + 1) + spare)) * s)
        return lambda bits, _: search(bits % 2**64, mass, 100, *steps)
    variance = (c * (common * others)) / ((total * total) * (total - 1))
    hat = Hat(int(floor), fraction, variance, fma(rare, others, n * common) / (total * total))
    return lambda bits, _: hat.attempt(bits, min(rare, n), loss, lambda k, hh: width(k, least_width * hh))


def hypergeometric_attempt(good, bad, sample):
    total, rare = good + bad, min(good, bad)
    n = min(sample, total - sample)
    overlap = overlap_attempt(total, rare, n) if rare and n else lambda *_: 0

    def attempt(bits, fallback):
        if (both := overlap(bits, fallback)) is None:
            return None
        sampled = both if n == sample else rare - both
        return sampled if rare == good else sample - sampled

    return attempt


def hypergeometric(stream, size, _, good, bad, sample):
    return stream.retried(size, 128, hypergeometric_attempt(good, bad, sample))
