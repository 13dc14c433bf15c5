"""The point at which a claim fails. At a pole it may be irrational: a zero of a polynomial."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from gmpy2 import mpq

from ...claims.poles import quotients
from ...kernel.arithmetic.bernstein import sparse
from ...kernel.arithmetic.numbers import read_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.arithmetic.roots import common_factor, divide, has_root
from ...kernel.facts import Fact, Range, reals
from ...kernel.gates import horner
from ...kernel.rules.region import Box
from ...kernel.rules.sign import RATIONAL_GATES
from ...kernel.terms import Terms, variable
from ...statements.replay import Finding
from ..errors import NotCovered
from ..statement import words
from ..statement.syntax import Law, Symbol, Text, Tree, applied, compare, every, real
from . import laws
from .atoms import Logic
from .cells import Cell
from .derivation import Derivation, lemma_of
from .rewriting import multiplied_out, use
from .signs import Signs


def witness(
    finding: Finding, data: Mapping[str, Any], proof: Derivation
) -> tuple[dict[str, Poly], list[Logic]]:
    """The value of each coordinate, and what has become known about them."""
    evidence = finding.evidence
    found = evidence.witness
    if found and found.x is not None:
        return dict(zip(evidence.names, map(Poly.of, found.x), strict=True)), []
    if not (found and found.pole and "pole" in data and not finding.goals.parts):
        raise NotCovered("a refutation that is not by one point")
    start, end = ([read_number(x) for x in point] for point in data["pole"])
    facts = finding.goals.refutable[data["fails"]].facts
    nonzero = [fact.poly for fact in facts if fact.relation in ("!=", ">")]
    along = proof.terms.substitute(nonzero, _line(start, end, variable(0)))
    for poly in along:  # inner ones come first, so each is defined all along the segment
        if zero := _zero(proof.terms, poly):
            share, known = _at_zero(proof, along, *zero)
            return dict(zip(evidence.names, _line(*found.pole, share), strict=True)), known
    raise NotCovered("a zero of a divisor that is not piecewise rational")


def _line(start: Sequence[mpq], end: Sequence[mpq], share: Poly) -> list[Poly]:
    return [share * (b - a) + a for a, b in zip(start, end, strict=True)]


def _zero(terms: Terms, poly: Poly) -> tuple[list[mpq], Range] | None:
    """A factor of one piece's numerator, and an interval in that piece on which it changes sign."""
    if not terms.gates([poly]) <= {*RATIONAL_GATES, "relu", "floor"}:
        return None
    for piece, top, _ in quotients(terms, [poly], reals(0, 1)):
        low, high = piece[:2]
        if not any(top):
            return top, reals((low + high) / 2, (low + high) / 2)
        simple = divide(top, common_factor(top, [c * k for k, c in enumerate(top)][1:]))[0]
        for end, is_open in ((low, piece.low_open), (high, piece.high_open)):
            if not horner(simple, end):
                if not is_open:
                    return simple, reals(end, end)
                simple = divide(simple, [-end, mpq(1)])[0]
        if has_root(simple, low, high):
            while (
                low == piece.low
                or high == piece.high
                or horner(simple, low) * horner(simple, high) > 0
            ):
                middle = (low + high) / 2
                if not horner(simple, middle):
                    return simple, reals(middle, middle)
                low, high = (low, middle) if has_root(simple, low, middle) else (middle, high)
            return simple, reals(low, high)
    return None


def _at_zero(
    proof: Derivation, polys: Sequence[Poly], factor: list[mpq], values: Range
) -> tuple[Poly, list[Logic]]:
    """The factor's zero. Each of the terms that is a multiple of the factor is 0 there too."""
    if values.low == values.high:
        return Poly.of(values.low), []
    hypotheses, lemmas = [*values.facts(variable(0)), Fact("=", sparse(factor))], []
    for poly in polys:
        lemma = lemma_of(proof.atoms, hypotheses, [Fact("=", poly)])
        simple = Cell.of(lemma.proof, Box((values,)), hypotheses, [poly]).simplified(poly)
        with suppress(NotCovered):
            if proof.terms.gates([simple]) <= RATIONAL_GATES:
                lemma.proof.equal(Signs(lemma.proof, [values]).prove(Fact("=", simple)), poly)
                lemma.proof.show(lemma.conclusions)
                lemmas.append(lemma)

    *inside, vanishes = laws.facts(proof, _zero_law(factor), *map(Poly.of, values[:2]))
    multiplied_out(proof, vanishes, list(vanishes.poly.unknowns()))
    zero = inside[0].poly + values.low
    return zero, [*inside, *(fact for lemma in lemmas for fact in use(proof, lemma, [zero]))]


def _zero_law(coefficients: list[mpq]) -> Law:
    p, low, high = words.polynomial(coefficients), real(0), real(1)
    named = Text(words.rationals(coefficients))
    zero = Symbol(partial(applied, "zero_of", named), 2)(low, high)
    inside = every(compare(low, "<=", zero), compare(zero, "<=", high))
    premises = compare(low, "<=", high), compare(p(low) * p(high), "<=", 0)
    return Law(Tree("And", (inside, compare(p(zero), "=", 0))), "apply zero_of_is", premises)
