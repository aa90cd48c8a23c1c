"""The laws by inversion. Each gives `n` values of the type `real`."""

import math

import numpy as np

from .exact import constants, reduced, series
from .fractions import BITS, TINY, fractions, over, refined_fractions
from .functions import F32, exp, expm1, fma, minus_log
from .reals import cut, normals_and_rest


def of_a_word(stream, n, real, value):
    return [value(fractions(real, stream.draw(BITS[real]))) for _ in range(n)]


def of_a_refined_word(stream, n, real, value):
    return stream.retried(n, BITS[real], lambda x, fallback: value(refined_fractions(real, x, fallback)))


def of_two_words(stream, n, real, attempt):
    return stream.retried(
        n, 2 * BITS[real], lambda bits, _: attempt(*(fractions(real, x) for x in cut(real, bits)[:2]))
    )


def laplace(stream, n, real, location, scale):
    return of_a_word(stream, n, real, lambda x: fma(x.sign * minus_log(x.u), scale, location))


def logistic(stream, n, real, location, scale):
    return of_a_word(stream, n, real, lambda x: fma(x.sign * minus_log(x.u * (1 / (x.v + 1))), scale, location))


def rayleigh(stream, n, real, scale):
    return of_a_word(stream, n, real, lambda x: np.sqrt(2 * x.exponential()) * abs(scale))


def standard_cauchy(stream, n, real):
    def value(x):
        top, bottom = x.top_and_bottom()
        return x.sign * (top * (1 / bottom))

    return of_a_refined_word(stream, n, real, value)


def pareto(stream, n, real, shape):
    return of_a_refined_word(stream, n, real, lambda x: expm1(over(x.exponential(), shape)))


def power(stream, n, real, shape):
    return of_a_refined_word(stream, n, real, lambda x: exp(-over(x.exponential(), shape)))


def weibull(stream, n, real, shape):
    return of_a_refined_word(stream, n, real, lambda x: exp(over(-minus_log(x.exponential()), shape)) if shape else 0)


def triangular(stream, n, real, left, mode, right):
    f = real(2**26 if max(abs(left), abs(right)) < 2**-60 else 0.5)
    w = right * f - left * f
    p, q, g = (mode * f - left * f) / w, (right * f - mode * f) / w, 1 / (f * f)

    def value(x):
        free = fma(np.sqrt(x.u * (p * g)), w, left) if x.u < p else fma(-np.sqrt(x.v * (q * g)), w, right)
        return min(max(free, left), right)

    return of_a_word(stream, n, real, value)


def student_t(stream, n, real, df):
    df = min(max(df, TINY[real]), real(2**80))

    def value(first, second):
        w = first.exponential() * (1 / df)
        if w > 20:
            return second.sign * exp(w, second.sine() * np.sqrt(df))
        m = expm1(w)
        return second.sign * (np.sqrt((m * df) * (m + 2)) * second.sine())

    return of_two_words(stream, n, real, value)


def wald(stream, n, real, mean, scale):
    ratio, most = mean / scale, real(2.0**80 if real is F32 else 2.0**200)
    if ratio > most:
        ratio, mean = most, scale * most

    def value(bits, fallback):
        if real is F32:
            first, second, third, _ = (fractions(real, x) for x in cut(real, bits))
            h, u = first.exponential() * (second.sine() * second.sine()), third.u
        else:
            z, y = normals_and_rest(real, bits, fallback, 1)
            h, u = (z[0] * z[0]) / 2, fractions(real, y[0]).u
        w = h * ratio
        c = min(w, real(2**56))
        q = (w + 1) + max(np.sqrt(c * (c + 2)), w)
        return mean * (q if u * (q + 1) < 1 else 1 / q)

    return stream.retried(n, 128, value)


def von_mises(stream, n, real, mu, kappa):
    p1, p2, _ = constants("half_pi", real)
    # The double nearest to pi is below it, and the nearest float is above.
    bound = np.nextafter(real(math.pi), real(0)) if real is F32 else real(math.pi)

    def wrap(x):
        return x if abs(x) <= bound else np.sign(x) * max((abs(x) - 4 * p1) - 4 * p2, -bound)

    if abs(mu) > bound:
        k, r, _ = reduced(abs(mu))
        mu = np.sign(mu) * wrap(fma(real(k % 4), p1, r))
    c = min(kappa, real(2**60))
    least = 0.25 / (np.sqrt(fma(c, c, 0.25)) + c) + 0.5

    def attempt(first, second):
        top, bottom = first.top_and_bottom()
        y = top * (np.sqrt(least / 2) / np.sqrt(least / 2 + kappa))
        w = min(fma((top * top) * (1 / fma(y, y, bottom * bottom)), least * (c / (least / 2 + c)), least), real(64))
        if w * exp(1 - w) < second.u:
            return None
        a, b = sorted((y, bottom))
        turned = 0.41421356237309503 * b < a
        z = (a - b) * (1 / (a + b)) if turned else a * (1 / b)
        t = z * series("arctangent", z * z) + (p1 / 2 if turned else 0)
        return wrap(fma(first.sign * (p1 - t if bottom < y else t), 2, mu))

    return of_two_words(stream, n, real, attempt)
