"""The search for a proof for all values of the counters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ceiling, floor
from ...kernel.facts import Fact
from ...kernel.terms import Terms, variable
from ..algebra.products.powers import is_power
from ..algebra.products.search import Search
from ..algebra.products.tactic import Arithmetic
from ..points.domain import ranges_of, solved
from ..proof.derivation import Theorem
from ..tactic import Prover, Unknown
from .conjecture import Conjecture, Counter, Lemma, establish
from .diagnosis import diagnosis
from .guesses import Family, families, generic_families
from .runs import Runner, calls_in, counters_of

_QUICK, _PATIENT = 700_000, 4_000_000  # for one fact in one case
_MOST_COUNTERS = 3


def by_induction(prover: Prover, goal: Goal) -> Theorem:
    return Induction(prover, goal).prove()


class Induction:
    def __init__(self, prover: Prover, goal: Goal) -> None:
        self.prover, self.terms = prover, prover.terms
        self.goal = goal._replace(facts=list(dict.fromkeys(goal.facts)))
        self.arithmetic, self.runner = Arithmetic(prover), Runner(prover.terms, prover.budget)
        self.lemmas = list(_lemmas(prover, goal))
        self.counters = list(counters(self.terms, goal))[:_MOST_COUNTERS]
        self._first: Conjecture | None = None  # the failure that the reason will show

    def prove(self) -> Theorem:
        for top, patience in self._attempts():
            search = Search(self.arithmetic.theory, patience)
            if establish(top, search, _PATIENT if patience else _QUICK):
                return top.theorem
            if top.counter in self.counters[:1] and not (self._first and self._first.helpers):
                self._first = top
        raise Unknown(self._diagnosis())

    def _attempts(self) -> Iterator[tuple[Conjecture, int]]:
        """Each with the patience that its search is to have."""
        yield from ((top, 0) for top in self._tops(()))
        own = list(families(self.arithmetic, self.runner, self.goal))
        plain = {family: family.plain_guesses() for family in own}
        if any(plain.values()):
            yield from ((top, 0) for top in self._tops(self._helpers(plain)))
        generic = generic_families(self.arithmetic, self.runner, self.goal)
        wider = {family: family.plain_guesses() for family in generic}
        if any(wider.values()):
            yield from ((top, 0) for top in self._tops(self._helpers(wider | plain, len(wider))))
        scaled = {family: [*plain[family], *family.scaled_guesses()] for family in own}
        if scaled != plain:
            yield from ((top, 0) for top in self._tops(self._helpers(scaled)))
        yield from ((top, 2) for top in self._tops(()))
        for depth in (2, 3):
            yield from ((top, 0) for top in self._tops((), depth))
        if any(plain.values()):
            yield from ((top, 1) for top in self._tops(self._helpers(plain), 2))

    def _tops(self, helpers: Sequence[Conjecture], depth: int = 1) -> Iterator[Conjecture]:
        """The goal with no induction, and with one on each counter."""
        inductions = [counter._replace(depth=depth) for counter in self.counters]
        for counter in inductions if depth > 1 else [None, *inductions]:
            yield Conjecture(self.arithmetic, self.goal, counter, self.lemmas, helpers)

    def _helpers(self, guesses: dict[Family, list[Fact]], generic: int = 0) -> list[Conjecture]:
        """The first few families are generic. Each may lean on those before it."""
        found: list[Conjecture] = []
        for position, (family, facts) in enumerate(guesses.items()):
            goal = family.goal._replace(facts=list(dict.fromkeys(facts)))
            index = goal.dimension - 1
            counter = Counter(index, variable(index) - (ranges_of(goal)[0][index].low or 0))
            lemmas = self.lemmas
            if position < generic:
                lemmas = [Lemma(lemma.theorem, [None] * len(lemma.defaults)) for lemma in lemmas]
            if facts:
                found.append(Conjecture(self.arithmetic, goal, counter, lemmas, found.copy()))
                found[-1].is_generic = position < generic
        return found

    def _diagnosis(self) -> str:
        first = self._first
        if not (first and first.counter and first.stuck):
            return "no counter is an integer with a lower bound, and the lemmas do not show it"
        return diagnosis(self.prover.proof, self.goal, first.counter, first.stuck)


def _lemmas(prover: Prover, goal: Goal) -> Iterator[Lemma]:
    own = dict(zip(goal.names, goal.shown or map(variable, range(goal.dimension)), strict=False))
    for lemma, given in prover.proof.using:
        theorem = prover.proof.recall(lemma.hypotheses, lemma.facts)
        values = lemma.shown or [variable(index) for index in range(lemma.dimension)]
        places = [values.index(variable(index)) for index in range(lemma.dimension)]
        arguments = [[terms[place] for place in places] for terms in given]
        yield Lemma(theorem, [own.get(lemma.names[place]) for place in places], arguments)


def counters(terms: Terms, goal: Goal) -> Iterator[Counter]:
    """The integers that are bounded below, and that a recursion counts if there is one."""
    ranges, others = ranges_of(goal)
    polys = [fact.poly for fact in goal.facts]
    counted = [
        index
        for name in sorted(calls_in(terms, polys), key=lambda n: (is_power(terms, n), -n))
        for index in terms.reachable([terms.atoms[name].arguments[0]])[0]
    ]
    indices = counted or [i for i in counters_of(terms, goal) if i in terms.reachable(polys)[0]]
    for index in dict.fromkeys(indices or terms.reachable(polys)[0]):
        ends, x = ranges[index], variable(index)
        if not ends.integer:
            continue
        bounds = [x + rest / slope for _, slope, rest in solved(terms, others, index) if slope > 0]
        if ends.low is not None:
            yield Counter(index, x - (floor(ends.low) + 1 if ends.low_open else ceiling(ends.low)))
        elif bounds:
            yield Counter(index, bounds[0])
