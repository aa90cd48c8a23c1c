"""The elementary functions and the normals. Values are NumPy's scalars, whose operators round once."""

import ctypes
import ctypes.util
import math
from fractions import Fraction

import numpy as np
from helpers import ROOT

F32, F64 = np.float32, np.float64
LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
for function, kind in ((LIBM.fmaf, ctypes.c_float), (LIBM.fma, ctypes.c_double)):
    function.restype, function.argtypes = kind, [kind] * 3

LOWEST = {F32: np.uint32(0x3F3504F3).view(F32), F64: np.uint64(0x3FE6A09E00000000).view(F64)}
SERIES = {
    F32: [0.14275366, 0.20000061, 0.33333334],
    F64: [
        0.08312363319426472,
        0.09070001083303751,
        0.11111433317907482,
        0.14285712049336274,
        0.2000000000566491,
        0.33333333333331017,
    ],
}
OCTAVE = {F32: (1.38629150390625, 2.857213530660374e-6), F64: (1.3862943607382476, 3.816429394731813e-10)}


def fma(a, b, c):
    """In the precision of `a`."""
    return F32(LIBM.fmaf(a, b, c)) if type(a) is F32 else F64(LIBM.fma(a, b, c))


def poly(x, total, *coefficients):
    for coefficient in coefficients:
        total = fma(x, total, coefficient)
    return total


def uniform(real, word):
    return F32((word >> 8) / 2**24) if real is F32 else F64((word >> 11) / 2**53)


def octaves(x):
    real = type(x)
    m, power = math.frexp(x)
    return (real(m), real(-power)) if m >= LOWEST[real] else (real(2 * m), real(1 - power))


def minus_two_log(x):
    (m, n), (c1, c2) = octaves(x), OCTAVE[type(x)]
    s = (m - 1) / (m + 1)
    return fma(n, c2, fma(n, c1, -4 * s * poly(s * s, *SERIES[type(x)], 1)))


def minus_log(x):
    return minus_two_log(x) / 2


def log_parts(x, y):
    """`ln(x, y)` and `excess(x, y)`."""
    (m, n), (c1, c2) = octaves(x), OCTAVE[type(x)]
    g = y if n == 0 else m - 1
    s = g * (1 / (g + 2))
    tail = s * fma(s * s, 2 * poly(s * s, *SERIES[type(x)]), -g)
    whole, part = (fma(n, -c2 / 2, fma(n, -c1 / 2, z)) for z in (g + tail, g - y))
    return whole, part + tail


def exp_parts(x):
    """`k`, `r`, and the polynomial of `e` before its last step."""
    real = type(x)
    reach, degree = (256, 7) if real is F32 else (2048, 13)
    l1, l2 = [c / 2 for c in OCTAVE[F32]] if real is F32 else (0.6931471803691238, 1.9082149292705877e-10)
    x = real(min(max(x, -reach), reach))
    k = round(Fraction(float(real(1.4426950408889634))) * Fraction(float(x)))
    r = fma(real(k), -l2, fma(real(k), -l1, x))
    return k, r, poly(r, *(1 / math.factorial(i) for i in range(degree, 0, -1)))


def exp(x, factor=1, less=0):
    k, r, slope = exp_parts(x)
    return np.ldexp(fma(r, slope, 1) * factor, k - int(less))


def expm1(x):
    k, r, slope = exp_parts(x)
    return r * slope if k == 0 else exp(x) - 1


def ln(x, y):
    return log_parts(x, y)[0]


def float_normals(first, second):
    b = uniform(F32, second)
    k = math.floor(4 * float(b) + 0.5)
    e = b - k / 4
    t = fma(e, -1.7484555e-7, 6.2831855 * e)
    y = t * poly(t * t, 2.72499e-6, -0.00019840087, 0.008333332, -0.16666667, 1)
    x = poly(t * t, 2.4463761e-5, -0.0013887589, 0.04166665, -0.5, 1)
    for _ in range(k):
        x, y = -y, x
    radius = np.sqrt(minus_two_log(1 - uniform(F32, first)))
    return radius * x, radius * y


def double_of(digits):
    return np.uint64(int(digits, 16)).view(F64)


TITLE, *LAYERS = (line.split() for line in (ROOT / "conformance/ziggurat.txt").read_text().splitlines())
EDGE = double_of(TITLE[-1])
HEIGHTS = [double_of(layer[3]) for layer in LAYERS] + [F64(1)]


def double_normal(word, fallback):
    def u():
        return uniform(F64, fallback().draw(64))

    i, sign, a = word % 1024, -1 if word & 1024 else 1, word >> 11
    x = a * double_of(LAYERS[i][1])
    if a < int(LAYERS[i][2], 16):
        return sign * x
    while i == 0:
        beyond = minus_log(1 - u()) / EDGE
        if beyond * beyond <= minus_two_log(1 - u()):
            return sign * (EDGE + beyond)
    if x * x < minus_two_log(HEIGHTS[i] + u() * (HEIGHTS[i + 1] - HEIGHTS[i])):
        return sign * x
    return double_normal(fallback().draw(64), fallback)
