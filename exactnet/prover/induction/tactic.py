"""The search for a proof for all values of the counters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.terms import Terms, variable, variables
from ..algebra.products.powers import is_power
from ..algebra.products.search import Search
from ..algebra.products.tactic import Arithmetic
from ..points.domain import ranges_of, solved
from ..proof.derivation import Theorem
from ..tactic import Exhausted, Prover, Unknown
from ..verdict import shown
from .calls import calls_in, counters_of, is_guard
from .conjecture import Conjecture, Counter, Lemma, establish
from .diagnosis import diagnosis
from .handover import by_exponentials, close
from .runs import Runner
from .states import generic_guards, generic_guessers, guessers

_MOST_COUNTERS, _SAMPLING = 3, 50_000


def by_induction(prover: Prover, goal: Goal) -> Theorem:
    return Induction(prover, goal).prove()


class Induction:
    def __init__(self, prover: Prover, goal: Goal) -> None:
        self.prover, self.terms = prover, prover.terms
        self.goal = goal._replace(facts=list(dict.fromkeys(goal.facts)))
        self.arithmetic, self.runner = (
            Arithmetic(prover, has_slopes=True),
            Runner(prover.terms, prover.budget),
        )
        self.lemmas = list(_lemmas(prover, goal))
        self.counters = list(counters(self.terms, goal))[:_MOST_COUNTERS]
        self._first: Conjecture | None = None  # the failure that the reason will show

    def prove(self) -> Theorem:
        with self.prover.budget.at_most(_SAMPLING):
            for run in self.runner.samples(self.goal, 12, 3, simple=6):
                if not all(map(run.holds, self.goal.facts)):
                    self.prover.refute(self.goal, run.point)
                    self.prover.proof.suspects.append((self.goal, run.point))
                    raise Unknown(f"it seems to fail at {shown(run.point, self.goal.names)}")
        try:
            theorem = self._first_proved(self._plain_attempts())
            theorem = theorem or by_exponentials(self.arithmetic, self.goal)
            theorem = theorem or self._first_proved(self._further_attempts())
        except Exhausted:
            if self._first is None:
                raise
            theorem = None
        if theorem is None:
            raise Unknown(self._diagnosis())
        return theorem

    def _first_proved(self, attempts: Iterator[tuple[Conjecture, int]]) -> Theorem | None:
        """Each comes with the patience that its search is to have."""
        for top, patience in attempts:
            closer = partial(close, self.prover) if patience > 1 else None
            if establish(top, Search(self.arithmetic.theory, patience, closer)):
                return top.theorem
            if top.counter in self.counters[:1] and not (self._first and self._first.helpers):
                self._first = top
        return None

    def _plain_attempts(self) -> Iterator[tuple[Conjecture, int]]:
        arithmetic, runner, goal = self.arithmetic, self.runner, self.goal
        guards = (
            self._helpers(generic_guards(runner, goal), (), lemmas=()) if self._is_guard else []
        )
        if guards:
            yield Conjecture(arithmetic, goal, None, (), guards), 0
        yield from self._tops([])

    def _further_attempts(self) -> Iterator[tuple[Conjecture, int]]:
        """With ever more guesses, and then with more patience and more steps at once."""
        arithmetic, runner, goal = self.arithmetic, self.runner, self.goal
        for counter in self.counters[:1]:
            if differences := list(_differences(runner, goal, counter)):
                stronger = goal._replace(facts=list(dict.fromkeys([*goal.facts, *differences])))
                yield Conjecture(arithmetic, stronger, counter, self.lemmas), 0
        own = list(guessers(arithmetic, runner, goal))
        plain = [guesser.guessed(guesser.plain_guesses()) for guesser in own]
        yield from self._tops(self._helpers((), plain), needs_help=True)
        covered = {kind for guesser in own for kind in guesser.kinds}
        others = generic_guessers(arithmetic, runner, goal, covered)
        generic = [guesser.guessed(guesser.plain_guesses()) for guesser in others]
        if any(guess.facts for guess in generic):
            yield from self._tops(self._helpers(generic, plain))
        parts = (side for guesser in own[:1] for side in guesser.sides())
        sides = [side.guessed([*side.plain_guesses(), *side.claims()]) for side in parts]
        yield from self._tops(self._helpers((), sides), needs_help=True)
        scaled = [
            guesser.guessed([*guess.facts, *guesser.scaled_guesses()])
            for guesser, guess in zip(own, plain, strict=True)
        ]
        if scaled != plain:
            yield from self._tops(self._helpers(generic, scaled), patience=1)
        yield from self._tops(self._helpers(generic, plain), patience=2)
        for depth in (2, 3):
            yield from self._tops([], depth)

    @property
    def _is_guard(self) -> bool:
        """Whether the goal only says of recursions that they are defined."""
        terms, polys = self.terms, [fact.poly for fact in self.goal.facts]
        calls = [poly for poly in polys if poly in map(Poly.unknown, calls_in(terms, [poly]))]
        return any(is_guard(terms, poly) for poly in calls)

    def _tops(
        self,
        helpers: Sequence[Conjecture],
        depth: int = 1,
        *,
        patience: int = 0,
        needs_help: bool = False,
    ) -> Iterator[tuple[Conjecture, int]]:
        """The goal with no induction, and with one on each counter."""
        inductions = [counter._replace(depth=depth) for counter in self.counters]
        is_hopeless = depth > 1 or (patience > 1 and inductions and not self.lemmas)
        for counter in inductions if is_hopeless else [None, *inductions]:
            if helpers or not needs_help:
                yield (
                    Conjecture(self.arithmetic, self.goal, counter, self.lemmas, helpers),
                    patience,
                )

    def _helpers(
        self, generic: Iterable[Goal], own: Iterable[Goal], lemmas: Sequence[Lemma] | None = None
    ) -> list[Conjecture]:
        """Each may lean on those before it. Only the goal's own share its variables."""
        found: list[Conjecture] = []
        lemmas = self.lemmas if lemmas is None else lemmas
        unnamed = [Lemma(lemma.theorem, [None] * len(lemma.defaults)) for lemma in lemmas]
        for guesses, offered in ((generic, unnamed), (own, lemmas)):
            for goal in (guess for guess in guesses if guess.facts):
                index = goal.dimension - 1
                counter = Counter(index, variable(index) - (ranges_of(goal)[0][index].low or 0))
                found.append(Conjecture(self.arithmetic, goal, counter, offered, found.copy()))
                found[-1].is_generic = offered is unnamed
        return found

    def _diagnosis(self) -> str:
        first = self._first
        if not (first and first.counter and first.stuck):
            return "no counter is an integer with a lower bound, and the lemmas do not show it"
        return diagnosis(self.prover.proof, self.goal, first.counter, first.stuck)


def _differences(runner: Runner, goal: Goal, counter: Counter) -> Iterator[Fact]:
    """If a polynomial in the counter takes integer values, so do its differences."""
    later = variables(goal.dimension)
    later[counter.variable] += 1
    for poly in (runner.rewriter.normal(f.poly) for f in goal.facts if f.relation == "integer"):
        while poly.degree > 1 and max(poly.unknowns()) < 0:
            poly = runner.terms.substitute([poly], later)[0] - poly
            yield from [Fact("integer", poly)] if poly.degree > 1 else []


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
        if (least := ends.tightened.low) is not None:
            yield Counter(index, x - least)
        elif bounds:
            yield Counter(index, bounds[0])
