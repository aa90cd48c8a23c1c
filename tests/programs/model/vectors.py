"""The laws of vectors. Each gives `size` vectors, whose components have the type `kind`."""

import itertools
import operator
from functools import reduce

import numpy as np

from .functions import F64, exp, fma, minus_log
from .integers import binomial_attempt
from .more_counts import hypergeometric_attempt
from .reals import gamma_proposals, normals

C, S = 2.0**-40, 2.0**-60


def sum_in_order(values):
    """Python's `sum` and NumPy's are free to round in other ways."""
    return reduce(operator.add, values, 0)


def raw_gamma(a, g, spare):
    if a >= 1:
        return g * C
    if a == 0:
        return -np.finfo(a).max
    t = spare * (-S / a)
    return fma(minus_log(g), -S, t) if t < -32 * S else exp(t / S) * (g * C)


def without_logarithms(raws):
    m = max(*raws, -np.finfo(raws[0]).max / 2)
    top = minus_log(m / C) * -S if m > 0 else m
    return [exp((raw - top) / S) if raw < 0 else raw * (1 / m) for raw in raws]


def dirichlet(stream, size, kind, alpha):
    for _ in range(size):
        raws = [raw_gamma(a, *next(gamma_proposals(stream, 1, a))) for a in map(kind, alpha)]
        sums = values = without_logarithms(raws) if min(raws) < 0 else raws
        for _ in range(2):
            sums = [sum_in_order(sums[i : i + 32]) for i in range(0, len(sums), 32)]
        yield np.array(values) * (1 / max(sum_in_order(sums), kind(2.0**-120)))


class Elimination:
    """`R`, and the columns that the pivots have given so far."""

    def __init__(self, covariance):
        lower = np.tril(covariance + (covariance.T / 2 - covariance / 2))
        self.rest = lower + np.tril(lower, -1).T
        self.variances, self.columns = abs(covariance.diagonal()), []

    def shares(self):
        pairs = zip(self.rest.diagonal(), self.variances, strict=True)
        return [left / variance if 0 < left < np.inf else 0 for left, variance in pairs]

    @property
    def floor(self):
        return len(self.rest) * 2.0**-50

    def best(self):
        return np.argmax(np.where(np.array(self.shares()) > self.floor, self.rest.diagonal(), 0))

    def pivot(self, p):
        """Says whether the row's share was enough to give a column."""
        if not self.shares()[p] > self.floor:
            return False
        root = np.sqrt(self.rest[p, p])
        reach = np.sqrt(np.maximum(self.rest.diagonal(), 0) + self.floor * self.variances)
        f = np.clip(self.rest[:, p] / root, -reach, reach)
        f[p] = root
        self.rest -= np.outer(f, f)
        self.rest[p, :] = self.rest[:, p] = 0
        self.columns.append(f)
        return True


def rotate(a, b):
    """Turns two columns in place, so that the second starts with 0."""
    m = max(abs(a[0]), abs(b[0]))
    x, y = a[0] / m, b[0] / m
    h = np.sqrt(x * x + y * y)
    a[:], b[:] = (x / h) * a + (y / h) * b, (x / h) * b - (y / h) * a


def factor(covariance):
    length, elimination = len(covariance), Elimination(covariance)
    if not all(map(elimination.pivot, range(length))):
        elimination = Elimination(covariance)
        while elimination.pivot(elimination.best()):
            pass
    columns = elimination.columns
    for i, k in itertools.combinations(range(len(columns)), 2):
        if columns[k][i] != 0:
            rotate(columns[i][i:], columns[k][i:])
    return np.tril(np.transpose(columns + [np.zeros(length)] * (length - len(columns))))


def multivariate_normal(stream, size, kind, mean, covariance):
    length = len(mean)
    rows = factor(np.reshape(covariance, (length, length))).astype(kind)
    for z in np.reshape(list(normals(stream, size * length, kind)), (size, length)):
        sums = z[0] * rows[:, 0]
        for j, i in itertools.combinations_with_replacement(range(1, length), 2):
            sums[i] = fma(z[j], rows[i, j], sums[i])
        yield sums + kind(mean)


def split_mix(state):
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        x = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        yield x ^ x >> 31


def count_of(raw, attempt):
    words, count = itertools.chain([raw], split_mix(raw)), None
    while count is None:
        count = attempt(next(words) | next(words) << 64, None)
    return count


def shared_out(stream, size, length, total, component):
    """`component(j, left, raw)` is the count that component `j` takes of what is left."""
    for _ in range(size):
        raws, counts = [stream.draw(64) for _ in range(length)], []
        for j, raw in enumerate(raws[:-1]):
            counts.append(int(component(j, total - sum(counts), raw)))
        yield [*counts, total - sum(counts)]


def multinomial(stream, size, _, trials, probabilities):
    *p, last = probabilities
    head = sum_in_order(p)
    p.append(last if abs((head + last) - 1) < 2**-16 else max(1 - head, F64(0)))

    def component(j, left, raw):
        later = sum_in_order(reversed(p[j + 1 :]))
        if p[j] == later == 0:
            return 0
        count = count_of(raw, binomial_attempt(left, min(p[j], later) / (p[j] + later)))
        return left - count if later < p[j] else count

    return shared_out(stream, size, len(p), int(trials[0]), component)


def multivariate_hypergeometric(stream, size, _, colors, sample):
    def component(j, left, raw):
        return count_of(raw, hypergeometric_attempt(colors[j], sum_in_order(colors[j + 1 :]), F64(left)))

    return shared_out(stream, size, len(colors), int(sample[0]), component)
