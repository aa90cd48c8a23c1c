"""Bernoulli draws, counts and permutations."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

from .engines import WORD
from .functions import F64, exp, fma, log_parts, minus_log, poly, uniform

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


def counts(stream, size, exact_mean, trials=None, p=0.0):
    p, n, mean = F64(p), F64(trials or 0), F64(exact_mean)
    q = 1 - p
    whole = math.floor(exact_mean)
    fraction = F64(math.floor((exact_mean - whole) * 2**53) / 2**53)

    def search(bits, _):
        mass = exp(-mean if trials is None else n * log_parts(q, -p)[0])
        rest, j = uniform(F64, bits % 2**64) - mass, 0
        while rest >= 0 and j <= 100:
            mass *= mean if trials is None else (n - j) * (p / q)
            j += 1
            rest = fma(rest, j, -mass)
        return None if j > (100 if trials is None else min(100, trials)) else j

    def reject(bits, _):
        b = fma(np.sqrt(mean * q), 2.53, 1.15)
        a, height = fma(p, 0.01, fma(b, 0.0248, -0.0873)), 1.6 / b + 1.13
        u = F64((bits % 2**64 >> 11 | 1) / 2**53) - 0.5
        s = 0.5 - abs(u)
        level = ((1 - uniform(F64, bits >> 64)) * (s * s)) / fma(s * s, b, a)
        offset = round(fma(a / s, 2 * u, fma(u, b, fraction)))
        k, e = F64(whole + offset), offset - fraction
        if k < 0 or (trials is not None and k > n):
            return None
        loss, width = deviance(k, e, 1 / mean), spread(k) * (height * height)
        if trials is not None:
            loss += deviance(n - k, -e, 1 / (n * q)) - stirling_error(n)
            width = (spread(k) * (height * height / spread(n))) * spread(n - k)
        return None if minus_log((level * level) * width) < 2 * loss else whole + offset

    return stream.elements(size, 128, "COUNT", search if whole < 24 else reject)


def poisson(stream, n, mean):
    return counts(stream, n, Fraction(mean))


def binomial(stream, n, trials, p):
    trials, rarer = int(trials), min(p, 1 - p)
    return [trials - k if p > 0.5 else k for k in counts(stream, n, trials * Fraction(rarer), trials, rarer)]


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
