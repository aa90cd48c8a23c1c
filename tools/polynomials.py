"""Print include/tandem/math/coefficients.hpp, which has the polynomials of `exact::` and of distributions.

Each polynomial interpolates its function at Chebyshev points, which comes within a bit of the best fit. Their
values are fixed, so this file only records how they were made.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from mpmath import mp, mpf

mp.prec = 200

Real = Any
TYPES: dict[str, Any] = {"float": np.float32, "double": np.float64}


class Fit(NamedTuple):
    name: str
    meaning: str
    function: Callable[[Real], Real]
    intervals: tuple[tuple[float, float], tuple[float, float]]  # in float, and in double
    terms: tuple[int, int]


def quantile_of_log(w: Real) -> Real:
    """The positive x that a standard normal passes with probability exp(-w)."""
    return mp.findroot(lambda x: mp.log(mp.erfc(x / mp.sqrt(2)) / 2) + w, mp.sqrt(2 * w))


def central_quantile(v: Real) -> Real:
    y = mp.sqrt(-mp.expm1(-(v + 3)))
    return mp.sqrt(2) * mp.erfinv(y) / y


def tail_quantile(v: Real) -> Real:
    t = (v + mpf(7) / 16) ** -2
    return quantile_of_log(t * t) / t - 1


def both(low: float, high: float) -> tuple[tuple[float, float], tuple[float, float]]:
    return (low, high), (low, high)


FITS = [
    Fit(
        "log_series",
        "(2 atanh(s) / s - 2) / v, with v = s^2",
        lambda v: (2 * mp.atanh(v**0.5) / v**0.5 - 2) / v,
        both(0, 0.0295),
        (3, 7),
    ),
    Fit(
        "sine_series", "(sin(r) / r - 1) / v, with v = r^2", lambda v: (mp.sinc(v**0.5) - 1) / v, both(0, 0.625), (3, 6)
    ),
    Fit("cosine_series", "(cos(r) - 1) / v, with v = r^2", lambda v: (mp.cos(v**0.5) - 1) / v, both(0, 0.625), (4, 7)),
    Fit(
        "central_quantile_series",
        "x / y, with y = erf(x / sqrt(2)) and v = -ln(1 - y^2) - 3",
        central_quantile,
        both(-3, 3.24),
        (11, 25),
    ),
    Fit(
        "tail_quantile_series",
        "x / t - 1, where a normal passes x with probability exp(-t^2), and v = t^(-1/2) - 7/16",
        tail_quantile,
        ((-0.125, 0.165), (-0.247, 0.165)),
        (7, 20),
    ),
    Fit(
        "quarter_cotangent_series",
        "cot(pi u / 2) u (4 - v) / (1 - v), with v = u^2",
        lambda v: mp.cot(mp.pi * v**0.5 / 2) * v**0.5 * (4 - v) / (1 - v),
        both(0, 1),
        (4, 9),
    ),
]


def literal(value: Real, kind: str) -> str:
    return str(TYPES[kind](float(value))) + ("F" if kind == "float" else "")


def wrapped(words: list[str], indent: str) -> str:
    lines = [indent]
    for word in words:
        if len(lines[-1]) + len(word) > 105:
            lines.append(indent)
        lines[-1] += word + ", "
    return "\n".join(line.rstrip() for line in lines)[:-1]


def by_type(name: str, comment: str, signature: str, bodies: list[str]) -> str:
    return (
        f"{comment}\ntemplate <class {signature.format(name)} {{\n"
        f"  if constexpr (sizeof({'T' if signature[0] == 'T' else 'LaneOf<R>'}) == 4) {{\n{bodies[0]}\n"
        f"  }} else {{\n{bodies[1]}\n  }}\n}}\n"
    )


def series(fit: Fit) -> str:
    notes, bodies = [], []
    for kind, interval, terms in zip(TYPES, fit.intervals, fit.terms, strict=True):
        coefficients, error = mp.chebyfit(
            lambda v: fit.function(v + mpf(2) ** -90), interval, terms, error=True, asc=False
        )
        notes.append(f"// In {kind}, from {interval[0]} to {interval[1]}: within {float(error):.0e}, before rounding.")
        bodies.append(f"    return polynomial(v,\n{wrapped([literal(each, kind) for each in coefficients], ' ' * 8)});")
    return by_type(fit.name, "\n".join([f"// {fit.meaning}.", *notes]), "R>\nTANDEM_FN R {}(R v)", bodies)


def half_pi() -> str:
    bodies = []
    for kind, real in TYPES.items():
        parts: list[Real] = []
        for _ in range(3):
            parts.append(mpf(float(real(float(mp.pi / 2 - sum(parts))))))
        bodies.append(f"    return {{{', '.join(literal(part, kind) for part in parts)}}};")
    comment = "// pi / 2 as a sum, each part rounded to nearest."
    return by_type("half_pi", comment, "T>\nTANDEM_FN ThreeParts<T> {}()", bodies)


def two_over_pi() -> str:
    bodies = []
    for bits, entries in ((32, 24), (64, 141)):
        with mp.workprec(1500):
            words = [int(mp.floor(mp.ldexp(2 / mp.pi, 8 * i - 16 + bits - 2))) % 2**bits for i in range(entries)]
        table = wrapped([f"0x{word:0{bits // 4}x}" for word in words], " " * 8)
        bodies.append(f"    static constexpr uint{bits}_t table[] = {{\n{table}}};\n    return table;")
    comment = "// Entry `i` is `2^(8 i - 16) * 2 / pi` modulo 4, cut to a word with two bits before the point."
    return by_type("two_over_pi", comment, "T>\nTANDEM_FN const BitsOf<T>* {}()", bodies)


HEAD = """\
// Polynomials and constants of the elementary functions. tools/polynomials.py writes this file, and says how.
#pragma once

#include "tandem/math/polynomial.hpp"

namespace tandem::detail {

template <class T>
struct ThreeParts {
  T high, middle, low;
};

// clang-format off
"""

if __name__ == "__main__":
    print(
        "\n".join(
            [HEAD, *map(series, FITS), half_pi(), two_over_pi(), "// clang-format on\n\n}  // namespace tandem::detail"]
        )
    )
