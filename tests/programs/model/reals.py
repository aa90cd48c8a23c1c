"""The real distributions beyond the base interface. Each gives `n` values of the type `real`."""

import numpy as np

from .functions import F32, double_normal, exp, float_normals, fma, log_parts, minus_log, octaves, uniform


def cut(real, bits):
    size = 32 if real is F32 else 64
    return [bits >> size * i & (1 << size) - 1 for i in range(4)]


def normals_and_rest(real, bits, fallback, count):
    x = cut(real, bits)
    if real is F32:
        return float_normals(x[0], x[1]), x[2:]
    return [double_normal(word, fallback) for word in x[:count]], x[count:]


def open_unit(real, bits):
    x = cut(real, bits)
    u = fma(F32(x[1] >> 1), 2**-31, F32(x[0] >> 1 | 1) * 2**-62) if real is F32 else real(x[0] >> 1 | 1) * 2**-63
    return min(u, np.nextafter(real(1), real(0)))


def open_uniform(stream, n, real):
    return [open_unit(real, stream.draw(64)) for _ in range(n)]


def gumbel(stream, n, real, location, scale):
    for _ in range(n):
        bits = stream.draw(64)
        d = open_unit(real, bits) / 2
        e = 1 - d
        log, _ = log_parts(d, -e) if bits % 2 == 0 else log_parts(e, -d)
        yield fma(minus_log(-log), scale, location)


def weighted_sample(stream, n, weights):
    def clock(w):
        return minus_log(w * 2.0**200) + 138.62943611198907 if w < 2.0**-900 else minus_log(w)

    noise = list(gumbel(stream, len(weights), np.float64, np.float64(0), np.float64(1)))
    return [i for _, i in sorted((clock(w) - noise[i], i) for i, w in enumerate(weights) if w > 0)][:n]


def log_normal(stream, n, real, mean, sd):
    if real is F32:
        normals = [z for _ in range(0, n, 2) for z in float_normals(stream.draw(32), stream.draw(32))][:n]
    else:
        normals = stream.elements(n, 64, "NRM64", double_normal)
    return [exp(fma(sd, z, mean)) for z in normals]


def gamma_parts(shape, z, word):
    real = type(shape)
    d = shape + (2 / 3 if shape < 1 else -1 / 3)
    y = (1 / 3) / np.sqrt(d) * z
    x = y + 1
    if y <= -1:
        return None
    spare = fma(d * fma(y * y, fma(y, -1 / 3, 0.5), log_parts(x, y)[1]), 3, minus_log(1 - uniform(real, word)))
    g = (x * x) * (x * d) if y < -0.25 else fma(y * fma(y, y + 3, 3), d, d)
    return None if spare < 0 else (g, spare)


def gamma_proposals(stream, n, shape):
    def attempt(bits, fallback):
        z, y = normals_and_rest(type(shape), bits, fallback, 1)
        return gamma_parts(shape, z[0], y[0])

    return stream.elements(n, 128, "GAMMA", attempt)


def gamma(stream, n, _, shape, scale):
    m, less = octaves(scale)
    return [
        exp(spare * (-1 / shape), g * m, less) if shape < 1 else g * scale
        for g, spare in gamma_proposals(stream, n, shape)
    ]


def log_gamma(stream, n, _, shape, scale):
    power = -1 / shape if shape < 1 else 0
    return [fma(spare, power, -minus_log(scale) - minus_log(g)) for g, spare in gamma_proposals(stream, n, shape)]


def beta(stream, n, real, a, b):
    def attempt(bits, fallback):
        z, y = normals_and_rest(real, bits, fallback, 2)
        parts = gamma_parts(a, z[0], y[0]), gamma_parts(b, z[1], y[1])
        if None in parts:
            return None
        (g, spare), (h, other_spare), s = *parts, min(a, b)
        if s >= 1:
            return g * (1 / (g + h))
        lead = fma(other_spare, s / b if b < 1 else 0, -(spare * (s / a if a < 1 else 0)))
        t = -abs(lead) * (1 / s)
        v, other = (g, h) if lead < 0 else (h, g)
        r = 1 / (exp(t, v) + other)
        share = min(exp(t, v * r), real(1))
        return share if lead < 0 else 1 - share if share < 0.5 else g * r

    return stream.elements(n, *((128, "BET32") if real is F32 else (256, "BET64")), attempt)


def truncated_normal(stream, n, real, mean, sd, lo, hi):
    a, b, w = (np.clip(x / sd, real(-(2**40)), real(2**40)) for x in (lo - mean, hi - mean, hi - lo))
    mirrored = b < -a
    e = -b if mirrored else a

    def central(bits, fallback):
        return next((fma(z, sd, mean) for z in normals_and_rest(real, bits, fallback, 1)[0] if a <= z <= b), None)

    def sloped(bits, _):
        peak = min(2 / (e + np.sqrt(fma(e, e, 4))), w / 2)
        rate = e + peak
        mass = 1 - exp(-min(rate * w, real(64)))
        flat = rate * w < 1 / 8
        peak = -e if flat else peak
        best = min(max(peak, real(0)), w)
        u = [uniform(real, word) for word in cut(real, bits)]
        for i in (0, 2) if real is F32 else (0,):
            t = u[i] * w if flat else log_parts(fma(u[i], -mass, 1), -(u[i] * mass))[0] * (-1 / rate)
            if not exp(max((best - t) * fma(t + best, 0.5, -peak), real(-64))) < 1 - u[i + 1]:
                return fma(t, -sd, hi) if mirrored else fma(t, sd, lo)
        return None

    way = (64, "TRCNT", central) if e <= -0.5 and w >= 2.5 else (128, "TRSLP", sloped)
    return [min(max(value, lo), hi) for value in stream.elements(n, *way)]
