"""From lemmas on adjoining intervals of one variable to a goal on their union."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.terms import variable
from ..proof.certificate import Proof
from ..proof.script import Product, Steps


class Span(NamedTuple):
    """A lemma on an interval. Its variable stands for `argument`, if that is not x itself."""

    lemma: int
    argument: Poly | None = None


def glue(proof: Proof, goal: Goal, spans: Sequence[Span], joints: Sequence[mpq] = ()) -> None:
    """Each span shows the goal's facts from one joint up to, but not at, the next."""
    if len(spans) == 1 and set(proof.lemmas[spans[0].lemma].hypotheses) <= set(goal.hypotheses):
        return

    def argue(first: int, last: int, known: list[Fact], steps: Steps, *new: Fact) -> list[Product]:
        known = [*known, *new]
        if first == last:
            lemma, arguments = spans[first].lemma, list(filter(None, [spans[first].argument]))
            for fact in proof.lemmas[lemma].hypotheses:
                polys = proof.terms.substitute([fact.poly], arguments) if arguments else [fact.poly]
                _widen(steps, known, Fact(fact.relation, *polys))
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
    if (lemma := steps.proof.number_of([], [gap])) is None:  # both ends may need the same
        lemma = steps.proof.add_cover([], [gap], [["evaluate", 64 + 2 * gap.poly.bits]])
    steps.use(lemma, [])
    steps.combine(wanted.relation, fact, gap)
