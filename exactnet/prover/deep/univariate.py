"""The range of a piecewise rational term in variable 0, and the cover that proves it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.bernstein import dense, sparse
from ...kernel.arithmetic.numbers import bit_size, floor, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Range, between, domain_facts, reals
from ...kernel.gates import horner
from ...kernel.rules.cover import Obligation, apply_move
from ...kernel.rules.pieces import pieces
from ...kernel.rules.region import Box
from ...kernel.rules.sign import as_quotient
from ...kernel.terms import Terms, variable
from ..cells.bernstein import differentiated, real_roots
from ..cells.closers import sign_move
from ..proof.certificate import Json, Proof
from ..proof.derivation import Theorem
from ..tactic import Budget, Counterexample, Unknown, Vanishing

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
        if any(real_roots(dense(divisor), part.low, part.high) for divisor in divisors):
            return None
        rise, fall = (sparse(differentiated(side)) for side in (top, bottom))
        slope = dense(rise * quotient.denominator - quotient.numerator * fall)
        turns = real_roots(slope, part.low, part.high) if slope[1:] else []
        budget.spend(len(turns) * (1000 + 64 * len(slope) + 8 * len(slope) ** 2))
        for a, b in ((part.low, part.low), (part.high, part.high), *turns):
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
    for goal in goals:
        with suppress(Counterexample, Vanishing):
            if move := sign_move(proof, todo.cell.region, goal, proof.precision, attained=False):
                yield move
                continue
        raise Unknown("the range of a block was misjudged")


def _rounded_down(value: mpq, width: mpq) -> mpq:
    if bit_size(value) <= _SHORT:
        return value
    size = max(magnitude(value), -_MOST_BITS)
    scale = max(min(size, magnitude(width)) if width else size, size - _MOST_BITS)
    unit = two_to(scale - _VALUE_BITS)
    return floor(value / unit) * unit
