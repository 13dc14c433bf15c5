"""Fast approximate arithmetic, used only to decide where to look."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import gmpy2
from gmpy2 import mpfr, mpq

from ...kernel.arithmetic.numbers import ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.gates import exact_value
from ...kernel.terms import Terms

Approximate = Callable[[Sequence[mpq]], list[mpq]]
_MOST_BITS = 2**12
_HUGE = 2**16  # bits of exponent


def approximate(terms: Terms, polys: Sequence[Poly], precision: int) -> Approximate:
    """A function from a point to the values of `polys`, in floating point. Overflow gives 0."""
    values = in_floats(terms, polys, precision)
    return lambda point: list(map(mpq, values(point)))


def in_floats(
    terms: Terms, polys: Sequence[Poly], precision: int
) -> Callable[[Sequence[mpq]], list[Any]]:
    """The same, whose values are left as `mpfr`."""
    indices, atoms = terms.reachable(polys)
    context = gmpy2.context(precision=precision, emax=_HUGE, emin=-_HUGE)

    def rounded(value: mpq) -> Any:
        return mpfr(value, precision, context)

    def prepared(poly: Poly) -> Any:
        return [(rounded(c), monomial) for monomial, c in poly.coefficients.items()]

    program = [
        (
            name,
            atom,
            [prepared(a) for a in atom.arguments],
            list(map(rounded, atom.parameter[::-1])),
        )
        for name, atom in ((name, terms.atoms[name]) for name in atoms)
    ]
    results, zero = [prepared(poly) for poly in polys], rounded(ZERO)

    def total(summands: Any, values: dict[int, Any]) -> Any:
        result = zero
        for part, monomial in summands:
            for name, exponent in monomial:
                part = part * (values[name] if exponent == 1 else values[name] ** exponent)
            result += part
        return result

    def at(point: Sequence[mpq]) -> list[Any]:
        outer = gmpy2.get_context()
        gmpy2.set_context(context)  # which costs far less than entering a new one
        try:
            values = {-1 - index: rounded(point[index]) for index in indices}
            for name, atom, arguments, coefficients in program:
                z = [total(argument, values) for argument in arguments]
                value = _gate(context, atom.gate, z, coefficients)
                if value is None:
                    value = exact_value(atom.gate, [mpq(v) for v in z], atom.parameter)
                values[name] = value if gmpy2.is_finite(value) else zero
            return [v if v.is_finite() else zero for v in [total(r, values) for r in results]]
        finally:
            gmpy2.set_context(outer)

    return at


def _gate(context: Any, gate: str, z: list[Any], highest_first: list[Any]) -> Any:
    """None for the gates that are better left to exact arithmetic."""
    match gate:
        case "relu":
            return max(z[0], 0)
        case "product":
            return z[0] * z[1]
        case "inverse":
            return 1 / z[0]
        case "polynomial":
            value = highest_first[0]
            for coefficient in highest_first[1:]:
                value = value * z[0] + coefficient
            return value
        case "root":
            return context.rootn(z[0], int(highest_first[0]))
        case "power":
            return max(z[0], 0) ** highest_first[0]
        case "pi":
            return context.const_pi()
        case "floor" | "bits":
            return None
        case "sigmoid":
            return 1 / (1 + context.exp(-z[0]))
    return getattr(context, gate)(z[0])  # MPFR has the others under the same names


def looks_monotone(value: Approximate, start: Sequence[mpq], index: int, end: mpq) -> bool:
    """Whether a few samples never fall as one coordinate moves from `start` to `end`."""
    point, heights = list(start), []
    for k in range(17):
        point[index] = start[index] + (end - start[index]) * k / 16
        heights.append(value(point)[0])
    return all(a <= b for a, b in pairwise(heights))


def lost_bits(
    terms: Terms, polys: Sequence[Poly], points: Sequence[Sequence[mpq]], precision: int
) -> int:
    """How much more precision these terms need before doubling it stops changing their values."""

    def values(bits: int) -> list[mpq]:
        return [v for row in map(approximate(terms, polys, bits), points) for v in row]

    bits, coarse = precision, values(precision)
    while 2 * bits <= _MOST_BITS:
        fine = values(2 * bits)
        scale, change = (
            max(map(abs, fine)),
            max(abs(a - b) for a, b in zip(coarse, fine, strict=True)),
        )
        if change <= scale / 2 ** (precision // 2):
            return bits - precision
        bits, coarse = 2 * bits, fine
    return 0  # the terms are probably 0, and all that is seen of them is rounding
