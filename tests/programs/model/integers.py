"""Bernoulli draws, counts and permutations."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

from .engines import WORD
from .functions import F64, exp, fma, ln, log_parts, minus_log, poly, uniform

PI = Decimal("3.14159265358979323846264338327950288")


def bernoulli(stream, n, p):
    head, rest = divmod(math.floor(Fraction(p) * 2**80), 2**64)
    return stream.elements(n, 16, "BERNL", lambda x, fallback: fallback().draw(64) < rest if x == head else x < head)


def stirling_error(k):
    if k >= 16:
        r = 1 / k
        return r * poly(r * r, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
    whole = Decimal(int(k))
    return F64(0 if k == 0 else (math.factorial(int(k)) / (2 * PI * whole).sqrt() / whole**whole).ln() + whole)


def spread(k):
    return max(2 * math.pi * k, F64(1))


def deviance(k, e, r):
    return fma(k, log_parts(max(k, F64(0.5)) * r, e * r)[1], fma(e, e * r, stirling_error(k)))


def search(word, mass, limit, ratio, divisor):
    rest, j = uniform(F64, word) - mass, 0
    while rest >= 0 and j < limit:
        mass *= ratio(j)
        rest = fma(rest, divisor(j), -mass)
        j += 1
    return None if rest >= 0 else j


class Hat:
    """The transformed rejection around the mean `whole + fraction`."""

    def __init__(self, whole, fraction, variance, p, height=None):
        self.whole, self.fraction = whole, fraction
        self.b = fma(np.sqrt(variance), 2.53, 1.15)
        self.a = fma(p, 0.01, fma(self.b, 0.0248, -0.0873))
        self.height = F64(height or 1.6 / self.b + 1.13)

    def attempt(self, bits, last, loss, width):
        """`loss(k, e)` and `width(k, H H)` give the mass of a count up to `last`."""
        u = F64((bits % 2**64 >> 11 | 1) / 2**53) - 0.5
        s = 0.5 - abs(u)
        level = ((1 - uniform(F64, bits >> 64)) * (s * s)) / fma(s * s, self.b, self.a)
        offset = round(fma(self.a / s, 2 * u, fma(u, self.b, self.fraction)))
        k, e = F64(self.whole + offset), offset - self.fraction
        if not 0 <= k <= last or minus_log((level * level) * width(k, self.height * self.height)) < 2 * loss(k, e):
            return None
        return self.whole + offset


def count_attempt(exact_mean, trials=None, p=0.0, height=None):
    """What makes a binomial count of 128 bits, or a Poisson count if there are no trials."""
    p, n, mean = F64(p), F64(trials or 0), F64(exact_mean)
    q = 1 - p
    whole = math.floor(exact_mean)
    hat = Hat(whole, F64(math.floor((exact_mean - whole) * 2**53) / 2**53), mean * q, p, height)

    def searched(bits, _):
        if trials is None:
            return search(bits % 2**64, exp(-mean), 100, lambda _: mean, lambda j: j + 1)
        return search(bits % 2**64, exp(n * ln(q, -p)), min(100, trials), lambda j: (n - j) * (p / q), lambda j: j + 1)

    def rejected(bits, _):
        if trials is None:
            return hat.attempt(bits, math.inf, lambda k, e: deviance(k, e, 1 / mean), lambda k, hh: spread(k) * hh)
        return hat.attempt(
            bits,
            n,
            lambda k, e: deviance(k, e, 1 / mean) + (deviance(n - k, -e, 1 / (n * q)) - stirling_error(n)),
            lambda k, hh: (spread(k) * (hh / spread(n))) * spread(n - k),
        )

    return searched if whole < 24 else rejected


def binomial_attempt(trials, p):
    return count_attempt(trials * Fraction(p), trials, p)


def counts(stream, size, attempt):
    return stream.elements(size, 128, "COUNT", attempt)


def poisson(stream, n, mean):
    return counts(stream, n, count_attempt(Fraction(mean)))


def binomial(stream, n, trials, p):
    trials, rarer = int(trials), min(p, 1 - p)
    return [trials - k if p > 0.5 else k for k in counts(stream, n, binomial_attempt(trials, rarer))]


def scramble(x, a, b):
    x = (x ^ a) * 0x9E3779B1 & WORD
    x = (x ^ x >> 16 ^ b) * 0x85EBCA6B & WORD
    return x ^ x >> 16


def permutation(stream, places, n):
    if n <= 256:
        order = [0] * n
        for i in range(1, n):
            while (product := stream.draw(32) * (i + 1)) & WORD < 2**32 % (i + 1):
                pass
            order[i], order[product >> 32] = order[product >> 32], i
        return order[:places]
    s = math.ceil((n - 1).bit_length() / 2)
    rows = ((n - 1) >> s) + 1
    keys = [[stream.draw(32) for _ in range(4)] for _ in range(min(max(1 + math.ceil(32 / (s - 1)), 4), 10))]

    def place(index):
        row, column = divmod(index, 2**s)
        for k in keys:
            column = (column + scramble(row, *k[:2])) % 2**s
            row = (row + (scramble(column, *k[2:]) * rows >> 32)) % rows
        index = row << s | column
        return index if index < n else place(index)

    return [place(i) for i in range(places)]
