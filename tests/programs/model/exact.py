"""The exact functions. Values are NumPy's scalars, whose operators round once."""

import math
import re
from fractions import Fraction

import numpy as np
from helpers import ROOT
from mpmath import mp

from . import functions
from .functions import F32, F64, fma, octaves, poly

TEXT = (ROOT / "include/tandem/math/coefficients.hpp").read_text()
LN2 = {F32: (0.693145751953125, 1.428606765330187e-06), F64: (0.6931471803691238, 1.9082149292705877e-10)}


def constants(name, real):
    body = TEXT.split(f" {name}(")[1].split("return")[1 if real is F32 else 2].split(";")[0]
    return [real(word) for word in re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", body)]


def series(name, v):
    return poly(v, *constants(f"{name}_series", type(v)))


def exp(x):
    return type(x)(math.nan) if np.isnan(x) else functions.exp(x)


def log(x):
    real = type(x)
    if not 0 < x < math.inf:
        return real(-math.inf if x == 0 else x if x > 0 else math.nan)
    (m, n), (l1, l2) = octaves(x), LN2[real]
    f = m - 1
    s = f * (1 / (f + 2))
    small = fma(s, fma(f / 2, f, s * s * series("log", s * s)), n * -l2)
    return fma(n, -l1, f + fma(-f / 2, f, small))


def normal_quantile(p):
    if not 0 < p < 1:
        return type(p)(-math.inf if p == 0 else math.inf if p == 1 else math.nan)
    q = min(p, 1 - p)
    if q >= 2**-11:
        c = series("central_quantile", -log(fma(-4 * q, q, 4 * q)) - 3)
        x = fma(-2 * q, c, c)
    else:
        t = np.sqrt(-log(q))
        x = fma(t, series("tail_quantile", 1 / np.sqrt(t) - 7 / 16), t)
    return -x if p < 0.5 else x


def with_loss(a, b):
    return a + b, type(a)(Fraction(float(a)) + Fraction(float(b)) - Fraction(float(a + b)))


def reduced(x):
    real, w = type(x), 8 * x.itemsize
    p1, p2, p3 = constants("half_pi", real)
    if x < (2**15 if real is F32 else 2**40):
        k = real(round(Fraction(float(real(0.6366197723675814))) * Fraction(float(x))))
        a, b = with_loss(fma(-k, p1, x), -k * p2)
        return int(k), *with_loss(a, b + fma(-k, p3, fma(-k, p2, k * p2)))
    i = (math.frexp(x)[1] - np.finfo(real).nmant - 1) // 8
    with mp.workprec(1500):
        z = int(math.ldexp(x, -8 * i)) * int(mp.ldexp(2 / mp.pi, 8 * i + 3 * w - 2)) // 2**w % 2 ** (2 * w)
    k = (z + 2 ** (2 * w - 3)) >> (2 * w - 2)
    rest = z - (k << (2 * w - 2))
    lower, lowest = rest % 2 ** (5 * w // 4), rest % 2 ** (w // 2)
    first, second, third = (real(math.ldexp(each, 2 - 2 * w)) for each in (rest - lower, lower - lowest, lowest))
    a, b = with_loss(first, second)
    c, d = with_loss(a, third + b)
    return k, c * p1, fma(d, p1, fma(c, p2, fma(c, p1, -(c * p1))))


def turned_sine(x, quarters):
    k, r, e = reduced(abs(x))
    sine = r + fma(r * (r * r), series("sine", r * r), e)
    cosine = fma(r * r, series("cosine", r * r), -(r * e)) + 1
    return (sine, cosine, -sine, -cosine)[(k + quarters) % 4]


def sin(x):
    if not np.isfinite(x):
        return type(x)(math.nan)
    if abs(x) < (2**-13 if type(x) is F32 else 2**-27):
        return x
    return turned_sine(x, 0) if x > 0 else -turned_sine(x, 0)


def cos(x):
    return turned_sine(x, 1) if np.isfinite(x) else type(x)(math.nan)
