"""The laws from gammas. Each gives `n` values, which are yet to be rounded to the type `real`."""

from .reals import gamma


def chi_square(stream, n, real, df):
    return gamma(stream, n, real, df / 2, real(2))
