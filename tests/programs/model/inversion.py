"""The laws by inversion. Each gives `n` values of the type `real`."""

import numpy as np

from .fractions import BITS, fractions, over, refined_fractions
from .functions import exp, expm1, fma, minus_log


def of_a_word(stream, n, real, value):
    return [value(fractions(real, stream.draw(BITS[real]))) for _ in range(n)]


def of_a_refined_word(stream, n, real, value):
    return stream.retried(n, BITS[real], lambda x, fallback: value(refined_fractions(real, x, fallback)))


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
