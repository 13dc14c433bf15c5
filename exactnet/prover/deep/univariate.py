"""The range of a piecewise rational term in variable 0, and the cover that proves it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel import limits
from ...kernel.arithmetic.bernstein import bernstein, dense, halves, sparse
from ...kernel.arithmetic.numbers import HALF, ZERO, bit_size, floor, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.arithmetic.roots import sign_variations
from ...kernel.facts import Fact, Range, between, domain_facts, reals
from ...kernel.gates import horner
from ...kernel.rules.cover import Obligation, apply_move
from ...kernel.rules.pieces import pieces
from ...kernel.rules.region import Box
from ...kernel.rules.sign import as_quotient, sign_conditions
from ...kernel.terms import Terms, variable
from ..cells.bernstein import sign_tree
from ..points.rationals import simplest_between
from ..proof.certificate import Json, Proof
from ..proof.derivation import Theorem
from ..tactic import Budget, Counterexample, NoProof, Unknown

_ROOT_BITS = 64
_VALUE_BITS = 100  # below the smaller of the value and the range's width
_SHORT = 160  # bits of a value that is kept exact
_MOST_BITS = 2**12  # a range that converges would double its length at every stage


class Extremes(NamedTuple):
    """Bounds, the points at which they are nearly met, and where the cover should cut."""

    low: mpq
    high: mpq
    at_low: mpq
    at_high: mpq
    cuts: Sequence[mpq]


def extremes(terms: Terms, template: Poly, low: mpq, high: mpq, budget: Budget) -> Extremes | None:
    """None if a divisor may vanish."""
    found: list[tuple[mpq, mpq, mpq]] = []  # value, its uncertainty, point
    for part, piece in pieces(terms, template, reals(low, high)):
        quotient, divisors = as_quotient(terms, piece)
        top, bottom = map(dense, quotient)
        budget.spend(500 + 40 * (len(top) + len(bottom)) ** 2)
        if not all(_keeps_sign(dense(divisor), part.low, part.high) for divisor in divisors):
            return None
        slope = dense(
            _derivative(top) * quotient.denominator - quotient.numerator * _derivative(bottom)
        )
        ends = [(part.low, part.low), (part.high, part.high)]
        for a, b in (*ends, *_roots(slope, part.low, part.high, budget)):
            steepness = max(abs(horner(slope, x)) / horner(bottom, x) ** 2 for x in (a, b))
            found.append((horner(top, a) / horner(bottom, a), 4 * (b - a) * steepness, a))
    least, most = min(found), max(found)
    width = most[0] - least[0]
    return Extremes(
        _rounded_down(min(value - doubt for value, doubt, _ in found), width),
        -_rounded_down(-max(value + doubt for value, doubt, _ in found), width),
        least[2],
        most[2],
        sorted({point for _, _, point in found}),
    )


def range_rule(proof: Proof, template: Poly, values: Range, found: Extremes) -> Theorem:
    """That the term stays between its extremes."""
    domain, goals = [values], between(found.low, template, found.high)

    def write() -> int:
        todo, moves = Obligation.of(proof.terms, Box.of(domain), goals), []
        for cut in found.cuts:
            if values.low < cut < values.high or values.integer:
                moves.append(["cut", proof.poly(variable(0) - cut)])
                before, todo = apply_move(proof.table, todo, moves[-1])
                moves += _closing(proof, before)
        return proof.add_cover(domain, goals, [*moves, *_closing(proof, todo)])

    return Theorem(domain_facts(domain), goals, write)


def _closing(proof: Proof, todo: Obligation) -> Iterator[Json]:
    goals = todo.simplified()
    if all(map(todo.cell.shows, goals)):
        yield ["run"]
        return
    yield ["each"]
    ranges = todo.cell.region.ranges
    for goal in goals:
        yield ["sign", [[_tree(c, ranges)] for c in sign_conditions(proof.terms, goal, ranges)]]


def _tree(condition: Fact, ranges: Sequence[Range]) -> str:
    if condition.poly.is_constant:
        return "0"
    is_strict = condition.relation == ">"
    try:
        return sign_tree(
            dense(condition.poly), ranges[0], strict=is_strict, depth=limits.BISECTIONS
        )
    except Counterexample:
        raise Unknown("the range of a block was misjudged") from None


def _derivative(coefficients: Sequence[mpq]) -> Poly:
    return sparse([k * c for k, c in enumerate(coefficients)][1:])


def _keeps_sign(coefficients: list[mpq], low: mpq, high: mpq) -> bool:
    upright = coefficients if horner(coefficients, low) > 0 else [-c for c in coefficients]
    try:
        sign_tree(upright, reals(low, high), strict=True, depth=limits.BISECTIONS // 2)
    except NoProof:
        return False
    return True


def _roots(
    coefficients: list[mpq], low: mpq, high: mpq, budget: Budget
) -> Iterable[tuple[mpq, mpq]]:
    """Intervals around the roots, narrow beside both the root and the whole interval."""
    if len(coefficients) < 2 or low == high:
        return
    stack, finest = [(bernstein(coefficients, low, high)[0], low, high)], two_to(-_ROOT_BITS)
    while stack:
        row, a, b = stack.pop()
        budget.spend(20 + len(row) ** 2 // 2)
        if not sign_variations(row):
            continue
        middle, size = (a + b) * HALF, max(abs(a), abs(b))
        if a < 0 < b and not coefficients[0] and b - a <= finest * (high - low):
            yield ZERO, ZERO
        elif b - a <= finest * min(size, high - low):
            simple = simplest_between(a, b)
            yield (a, b) if horner(coefficients, simple) else (simple, simple)
        else:
            left, right = halves(row)
            if not left[-1]:
                yield middle, middle
            stack += [(left, a, middle), (right, middle, b)]


def _rounded_down(value: mpq, width: mpq) -> mpq:
    if bit_size(value) <= _SHORT:
        return value
    size = max(magnitude(value), -_MOST_BITS)
    scale = max(min(size, magnitude(width)) if width else size, size - _MOST_BITS)
    unit = two_to(scale - _VALUE_BITS)
    return floor(value / unit) * unit
