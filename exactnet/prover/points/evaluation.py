"""Fast approximate arithmetic, used only to decide where to look."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any

import gmpy2
from gmpy2 import mpfr, mpq

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.gates import exact_value
from ...kernel.terms import Atom, Terms

Approximate = Callable[[Sequence[mpq]], list[mpq]]
_Step = Callable[[dict[int, Any]], Any]  # from the values of earlier unknowns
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

    zero: Any = mpfr(0, precision, context)  # adding to it is the quickest way to round

    def prepared(poly: Poly) -> _Step:
        if (lone := poly.as_unknown()) is not None:
            return itemgetter(lone)
        summands = [(context.add(zero, c), monomial) for monomial, c in poly.coefficients.items()]

        def total(values: dict[int, Any]) -> Any:
            result = zero
            for part, monomial in summands:
                for name, exponent in monomial:
                    part = part * (values[name] if exponent == 1 else values[name] ** exponent)
                result += part
            return result

        return total

    program = [
        (name, _gate(context, atom, *map(prepared, atom.arguments)))
        for name, atom in ((name, terms.atoms[name]) for name in atoms)
    ]
    results = [prepared(poly) for poly in polys]

    def at(point: Sequence[mpq]) -> list[Any]:
        outer, values = gmpy2.get_context(), dict[int, Any]()
        gmpy2.set_context(context)  # which costs far less than entering a new one
        try:
            for index in indices:
                values[-1 - index] = context.add(zero, point[index])
            for name, step in program:
                value = step(values)
                values[name] = value if value.is_finite() else zero
            return [v if (v := result(values)).is_finite() else zero for result in results]
        finally:
            gmpy2.set_context(outer)

    return at


def _gate(context: Any, atom: Atom, *arguments: _Step) -> _Step:
    gate, z, zero = atom.gate, arguments[0] if arguments else itemgetter(0), context.plus(0.0)
    highest_first = [context.add(zero, c) for c in reversed(atom.parameter)]

    def polynomial(values: dict[int, Any]) -> Any:
        total, x = zero, z(values)
        for coefficient in highest_first:
            total = total * x + coefficient
        return total

    match gate:
        case "relu":
            return lambda values: max(z(values), zero)
        case "product":
            return lambda values: z(values) * arguments[1](values)
        case "inverse":
            return lambda values: 1 / z(values)
        case "polynomial":
            return polynomial
        case "root":
            return lambda values: context.rootn(z(values), int(highest_first[0]))
        case "power":
            return lambda values: max(z(values), zero) ** highest_first[0]
        case "pi":
            return lambda _: context.const_pi()
        case "floor" | "bits":
            return lambda values: (
                zero + exact_value(gate, [mpq(a(values)) for a in arguments], atom.parameter)
            )
        case "sigmoid":
            return lambda values: 1 / (1 + context.exp(-z(values)))
    return lambda values: getattr(context, gate)(z(values))  # MPFR has them under the same names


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
