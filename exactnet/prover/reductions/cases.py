"""From lemmas on adjoining intervals of one variable to a goal on their union."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range
from ...kernel.terms import Terms, variable
from ..points.domain import Ends
from ..proof.certificate import Proof
from ..proof.script import Product, Steps


class Span(NamedTuple):
    """A lemma on an interval. Its variable stands for `argument`, if that is not x itself."""

    lemma: int
    argument: Poly | None = None


def hull(terms: Terms, domain: Goal, bits: int, *, outer: bool) -> list[Ends]:
    """Ranges around a box's intervals, or else inside them. An irrational end moves by 2^-bits."""
    found = [Ends()] * domain.dimension
    for relation, poly in domain.hypotheses:
        (name,) = (name for name in poly.unknowns() if name < 0)
        slope = poly.coefficients[((name, 1),)]
        rest = evaluate(terms, poly - Poly.unknown(name) * slope, (), 4 * bits)
        if rest.width:
            margin = two_to(min(magnitude(rest.high), 0) - bits)
            rest = (rest + (margin if outer else -margin)).rounded(bits + abs(magnitude(rest.high)))
            relation = ">="
        found[-1 - name] = found[-1 - name].given(relation, slope, rest.high if outer else rest.low)
    return found


def closed(ends: Ends, reach: mpq = ONE) -> Range:
    """The closure. A missing end is put at that distance from the other, or from 0."""
    low = ends.low if ends.low is not None else min(ends.high or ZERO, ZERO) - reach
    return Range(low, ends.high if ends.high is not None else max(low, ZERO) + reach)


def glue(proof: Proof, goal: Goal, spans: Sequence[Span], joints: Sequence[mpq] = ()) -> None:
    """Each span shows the goal's facts from one joint up to, but not at, the next."""
    if len(spans) == 1 and set(proof.lemmas[spans[0].lemma].hypotheses) <= set(goal.hypotheses):
        return

    def argue(first: int, last: int, known: list[Fact], steps: Steps, *new: Fact) -> list[Product]:
        known = [*known, *new]
        if first == last:
            lemma, arguments = spans[first].lemma, list(filter(None, [spans[first].argument]))
            for relation, poly in proof.lemmas[lemma].hypotheses:
                _widen(steps, known, Fact(relation, *proof.terms.substitute([poly], arguments)))
            steps.use(lemma, arguments)
        else:
            k = (first + last) // 2
            above, below = partial(argue, k + 1, last, known), partial(argue, first, k, known)
            steps.split(variable(0) - joints[k], goal.facts, above, below)
        return []

    steps = Steps(proof, goal.hypotheses)
    argue(0, len(joints), list(goal.hypotheses), steps)
    steps.conclude(goal.facts)


def _widen(steps: Steps, known: Sequence[Fact], wanted: Fact) -> None:
    """Derive a bound on a variable from the latest one on that side, which is at least as tight."""
    if wanted in known:
        return
    terms = steps.terms
    fact = next(f for f in reversed(known) if not terms.reachable([wanted.poly - f.poly])[0])
    gap = Fact(">", wanted.poly - fact.poly)
    if gap.poly.is_constant:
        steps.weaken(wanted, fact)
        return
    bits = 64 + 2 * gap.poly.bits
    steps.use(steps.proof.add_cover([], [gap], [["evaluate", bits]]), [])
    steps.combine(wanted.relation, fact, gap)
