"""The fractions of a word, and the functions of them that several laws share."""

from typing import NamedTuple

import numpy as np

from .exact import series
from .functions import F32, F64, fma, ln, minus_log

BITS = {F32: 32, F64: 64}
TINY = {F32: F32(2**-100), F64: F64(2**-900)}


class Fractions(NamedTuple):
    u: np.floating
    v: np.floating
    sign: int

    def exponential(self):
        return -ln(self.u, -self.v) if type(self.u) is F32 else minus_log(self.u)

    def top_and_bottom(self):
        u, v, _ = self
        return fma(v, u, v) * series("quarter_cotangent", u * u), u * (4 - u * u)


def fractions(real, x):
    if real is F32:
        u, v = (fma(F32(word >> 1), 2**-31, 2**-32) for word in (x, 2**32 - 1 - x))
    else:
        u = F64(((x >> 12) + 0.5) * 2**-52)
        v = 1 - u
    return Fractions(u, v, -1 if x % 2 else 1)


def refined_fractions(real, x, fallback):
    """A float's fractions go on with another word near either end."""
    plain, y = fractions(real, x), min(x, 2**32 - 1 - x)
    if real is F64 or y >= 2**18:
        return plain
    lesser = (F32(y >> 1) + fractions(F32, fallback().draw(32)).u) * 2**-31
    return plain._replace(u=lesser, v=1 - lesser) if y == x else plain._replace(u=1 - lesser, v=lesser)


def over(y, a):
    return (y * 2**-8) * (256 / max(a, TINY[type(a)]))
