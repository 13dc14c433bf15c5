"""extraction-induction: the bit extractors' recipe is right for every size, if its steps are.

Each step is a lemma whose variables include the sizes, so it holds for all of them at once.
"""

from dataclasses import dataclass

from ...claims.evidence import Evidence
from ...claims.goals import Cited, Goals
from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, between, equal
from ...kernel.rules.steps import Lemma
from ...kernel.terms import Terms, variables

NAME = "extraction-induction"


def steps(terms: Terms, *, nested: bool) -> dict[str, Lemma]:
    """The steps of Lemma 3.1 and, if `nested`, the one more that Lemma 3.2 needs."""
    lemmas = {"block": _block(terms), **_gate(terms)}
    return {**lemmas, "index": _index(terms)} if nested else lemmas


@dataclass(frozen=True)
class Recipe(Cited):
    """Lemma 3.1 or, if `nested`, Lemma 3.2, for all sizes."""

    nested: bool

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        for name, (hypotheses, conclusions) in steps(goals.terms, nested=self.nested).items():
            evidence.require(Goal(f"the {name} step holds", 5, tuple(hypotheses), conclusions))
        evidence.cite(NAME)

    def __str__(self) -> str:
        recipe = "the paper's recipe, with Equation (3) corrected, gives a Floor-ReLU network"
        return (
            f"for all N and L, {recipe} of width at most 2N+2 and depth 7L-3 that maps (0.t, m) to "
            "the m-th bit of t, for every string t of N^L bits and every m = 1..N^L."
            if self.nested
            else f"for all N and J, {recipe} of width 2N and depth 4 that maps (0.t, n) to the "
            "n-th block of J bits of t, for every string t of NJ bits and every n = 1..N."
        ) + " This proves the corrected recipe; only an instance certificate proves a built network"


def _integers(*polys: Poly) -> list[Fact]:
    return [Fact("integer", poly) for poly in polys]


def _block(terms: Terms) -> Lemma:
    """With base = 2^J, step = 2^-J and y = head + (block + tail) step, read off block * step."""
    base, step, head, block, tail = variables(5)
    hypotheses = [
        *_integers(base, head, block),
        equal(base * step, 1),
        Fact(">", step),
        *between(0, block, base - 1),
        Fact(">=", tail),
        Fact(">", 1 - tail),
    ]
    y = head + (block + tail) * step
    found = terms.relu(terms.floor(base * y) * step - terms.floor(y))
    return Lemma(hypotheses, [equal(found, block * step)])


def _gate(terms: Terms) -> dict[str, Lemma]:
    """With steep = 1/delta, the gate passes value + offset only where offset is 0."""
    delta, steep, value, offset = variables(4)
    shared = [equal(delta * steep, 1), Fact(">", delta), Fact(">=", steep - 1)]
    shared += between(0, value, 1 - delta)
    x = value + offset
    gate = terms.relu(terms.relu(x) - terms.relu((x + delta - 1) * steep))
    return {
        "open gate": Lemma([*shared, equal(offset, 0)], [equal(gate, value)]),
        "early gate": Lemma([*shared, Fact(">=", -offset - 1)], [equal(gate, 0)]),
        "late gate": Lemma([*shared, Fact(">=", offset - 1)], [equal(gate, 0)]),
    }


def _index(terms: Terms) -> Lemma:
    """With share = 1/J and m = qJ + r + 1, find the block's number q + 1 and the offset r + 1."""
    length, share, q, r = variables(4)
    hypotheses = [*_integers(q), equal(length * share, 1), Fact(">", share), Fact(">=", q)]
    hypotheses += between(0, r, length - 1)
    m = q * length + r + 1
    found = terms.floor((m - 1) * share)
    conclusions = [
        equal(terms.relu(found + 1), q + 1),
        equal(terms.relu(m - found * length), r + 1),
    ]
    return Lemma(hypotheses, conclusions)
