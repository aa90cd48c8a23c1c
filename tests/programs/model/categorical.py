"""A token from a row of logits. It makes all the noise, sorts, and compares scores as fractions."""

import functools
import math
from fractions import Fraction

from .engines import Philox, words
from .functions import F32, F64, exp, fma, ln, minus_two_log


def shortened(x):
    fraction, exponent = math.frexp(x)
    return math.ldexp(float(F32(fraction)), exponent)


def exponential(u):
    u = min(u, F32(1 - 2**-24))
    return -ln(1 - u, -u)


def noises(bits):
    block = functools.cache(Philox(words(bits, 4)).block)

    def word(number):
        return block(number // 4)[number % 4]

    def noise(token):
        lead, fine = word(token // 32), word(2**19 + token // 32)
        e = exponential(fma(F32(fine >> 1 | 1), 2**-58, F32(lead >> 5) * F32(2**-27))) / 32
        if token % 32 != lead % 32:
            e += exponential(F32(word(2**20 + token) >> 1 | 1) * F32(2**-31))
        return Fraction(int(minus_two_log(e) * 2**21), 2**22)

    return noise


def token(bits, logits, temperature=1, top_k=0, top_p=1, min_p=0):
    logits = [float(each) for each in logits]
    t, top_p, min_p = map(shortened, (temperature, top_p, min_p))
    kept = sorted((i for i, x in enumerate(logits) if x > -math.inf), key=lambda i: -logits[i])
    if t == 0:
        return kept[0]
    shrink, grow = 2**-64 if t > 2**512 else 1, 2**64 if t < 2**-512 else 1
    top = logits[kept[0]]

    def gap(i):
        return F32(max((shrink * logits[i] - shrink * top) * grow * (1 / (shrink * t * grow)), -200))

    kept = kept[: top_k or None]
    if top_p != 1:
        weights = [round(float(exp(max(gap(i), F32(-30)))) * 2**39) for i in kept]
        target, total, count = max(top_p * (1 - 2**-22) * float(sum(weights)), 1), 0, 0
        while float(total) < target:
            total, count = total + weights[count], count + 1
        kept = kept[:count]
    if min_p > 2**-256:
        least = F32(minus_two_log(F64(min_p)) / 2 * -(1 + 2**-20))
        kept = [i for i in kept if gap(i) >= least]
    noise = noises(bits)
    return max(kept, key=lambda i: (Fraction(shrink * logits[i]) / Fraction(shrink * t) + noise(i), -i))
