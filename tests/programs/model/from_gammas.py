"""The laws from gammas. Each gives `n` values, which are yet to be rounded to the type `real`."""

import numpy as np

from .exact import log
from .fractions import BITS, fractions
from .functions import F32, F64, exp, expm1, fma, octaves
from .reals import gamma, gamma_parts, normals_and_rest


def chi_square(stream, n, real, df):
    return gamma(stream, n, real, df / 2, real(2))


class Quotient:
    """The shapes `a` and `b` of an F law, and `Q`."""

    def __init__(self, dfnum, dfden):
        real = type(dfnum)
        limits = (60, -120, -80, 30) if real is F32 else (200, -1000, -800, 80)
        self.most, least, low, raised = (real(2.0**power) for power in limits)
        f = raised if max(dfnum, dfden) < low else 0.5
        held = [min(df, self.most) for df in (dfnum, dfden)]
        self.a, self.b = (max(df * f, least) for df in held)
        self.shift = log(held[1]) - log(held[0])

    def value(self, above, below, counts_as_small=False):
        (g, spare), (other, other_spare) = above, below
        w, other_w = -1 / self.a if self.a < 1 or counts_as_small else 0, -1 / self.b if self.b < 1 else 0
        if not (w or other_w):
            return (g * (1 / other)) * (self.b / self.a)
        m, less = octaves(g)
        return exp(fma(spare, w, -(other_spare * other_w)) + self.shift, m * (1 / other), less)


def fisher_f(stream, n, real, dfnum, dfden):
    quotient = Quotient(dfnum, dfden)

    def attempt(bits, fallback):
        z, y = normals_and_rest(real, bits, fallback, 2)
        parts = gamma_parts(quotient.a, z[0], y[0]), gamma_parts(quotient.b, z[1], y[1])
        return None if None in parts else quotient.value(*parts)

    return stream.retried(n, 4 * BITS[real], attempt)


def swap(word):
    return word >> 32 | word % 2**32 << 32


def noncentral_gamma(a, g, spare, shift, f, first, second):
    """`H`, and whether `left > 0`."""
    t = spare * (-1 / a)
    plain, left = exp(t, g * f), shift - fractions(F64, first).exponential()
    if left <= 0:
        return plain, False
    radius, s, sine = np.sqrt(abs(g * expm1(t))), np.sqrt(left), fractions(F64, second).sine()
    return fma(radius - s, (radius - s) * f, fma((radius * s) * (4 * f), sine * sine, plain)), True


def noncentral_chi_square(stream, n, _, df, nonc):
    a = max(df / 2, F64(2.0**-1000))

    def attempt(bits, fallback):
        z, y = normals_and_rest(F64, bits, fallback, 2)
        parts = gamma_parts(a - 0.5 if df >= 3 else a, z[0], y[0], df < 3)
        if parts is None:
            return None
        if df >= 3:
            c = z[1] + np.sqrt(nonc)
            return fma(c, c, 2 * parts[0])
        return noncentral_gamma(a, *parts, nonc / 2, 2, y[1], swap(y[1]))[0]

    return stream.retried(n, 256, attempt)


def noncentral_f(stream, n, _, dfnum, dfden, nonc):
    quotient = Quotient(dfnum, dfden)
    shift = (nonc / 2) * (quotient.most / max(dfnum, quotient.most))

    def attempt(bits, fallback):
        z, y = normals_and_rest(F64, bits, fallback, 2)
        above, below = gamma_parts(quotient.a, z[0], y[0], True), gamma_parts(quotient.b, z[1], y[1])
        if None in (above, below):
            return None
        h, shifted = noncentral_gamma(quotient.a, *above, shift, 1, swap(y[0]), swap(y[1]))
        return quotient.value((h, F64(0)) if shifted else above, below, True)

    return stream.retried(n, 256, attempt)
