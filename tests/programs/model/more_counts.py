"""The counts beyond the Poisson and the binomial. Each gives `size` values that the type `kind` can hold."""

import math

import numpy as np

from .fractions import fractions
from .functions import F64, ln


def whole(y, x):
    if y >= 2.0**64:
        return 2**64 - 1
    return math.floor(y) if y < 2**42 else math.floor(y) >> 12 << 12 | x % 2**12


def geometric(stream, size, kind, p):
    c = max(p, F64(2.0**-200))

    def count(x):
        return 1 if p == 1 else whole(fractions(F64, x).exponential() * (-1 / ln(1 - c, -c)), x) + 1

    return [min(count(stream.draw(64)), np.iinfo(kind).max) for _ in range(size)]
