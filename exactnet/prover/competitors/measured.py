"""Proving or refuting a claim with sups or integrals."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from gmpy2 import context, mpfr, mpq

from ...claims.claim import Claim
from ...claims.goals import Goals
from ...claims.measures import Case, Measure
from ...claims.sequent import Goal
from ...errors import BadInput
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact
from ...kernel.graph import Graph
from ...kernel.terms import Terms, variable
from ...statements.measured import Bounds, against, given_bounds, negation, read_bounds
from ..points.varieties import small_points
from ..proof.certificate import Json, Proof, write_point
from ..proof.script import Steps
from ..remez.fit import floating
from ..tactic import Exhausted, NoProof, Unknown
from ..verdict import PROVED, REFUTED, assume, establish, settle_goals, show_hypotheses
from .lower_bounds import ClassSearch
from .members import constant
from .problem import Problem, Threshold
from .suprema import Given

Reader = Callable[[Claim], Goals]
_MOST_INSTANCES = 24
_INSTANCE_EFFORT = 6_000_000  # for all of them


class Wants:
    """What some goals need of one measure: thresholds that it must reach or stay within."""

    def __init__(self, terms: Terms, case: Case, index: int, goals: Sequence[Goal]) -> None:
        first, own = case.under.dimension, case.under.dimension + index
        sides: dict[int, list[Threshold]] = {1: [], -1: []}
        hypotheses = (fact.poly for goal in goals for fact in goal.hypotheses)
        self.is_tight = own in terms.reachable(hypotheses)[0]  # it is needed in another way
        self.is_tight |= case.measures[index].must_be_finite
        for relation, poly in (fact for goal in goals for fact in goal.facts):
            slope = poly.coefficients.get(((-1 - own, 1),), mpq(0))
            others = terms.reachable([rest := poly - variable(own) * slope])[0]
            if slope and relation in (">=", ">", "=") and all(i < first for i in others):
                for side in (1, -1) if relation == "=" else (1 if slope > 0 else -1,):
                    sides[side].append(Threshold(rest / -slope, relation == ">"))
            elif slope or own in others:
                self.is_tight = True
        self.below, self.above = (_hardest(terms, sides[side], side) for side in (1, -1))


def settle_measured(goals: Goals, proof: Proof, read: Reader) -> tuple[Goals, Proof, str]:
    """A refutation is about one instance, which `read` gives, and has a proof of its own."""
    with floating(128):
        return _settled(goals, proof, read)


def _settled(goals: Goals, proof: Proof, read: Reader) -> tuple[Goals, Proof, str]:
    if settle_goals(goals, proof) == REFUTED:
        return goals, proof, REFUTED
    offers, budget = [], proof.budget
    for number in range(len(goals.cases or ())):
        search = _Search(goals, proof, number, read)
        try:
            with budget.limited(budget.left * 2 // 3):
                offers.append(search.prove())
        except (NoProof, Rejected) as failure:
            reason = search.explained(failure)
            later = (
                _Search(goals, proof, n, read) for n in range(number + 1, len(goals.cases or ()))
            )
            with suppress(Exhausted):
                for other in (search, *later):
                    if found := other.refute():
                        return *found, REFUTED
            raise Unknown(f"{reason}{search.gap()}") from None
    proof.data["cases"] = offers
    if goals.emptiness is not None:
        show_hypotheses(goals.emptiness, proof)
    return goals, proof, PROVED


class _Search:
    """For one case of a claim."""

    def __init__(self, goals: Goals, proof: Proof, number: int, read: Reader) -> None:
        self.goals, self.proof, self.terms, self._read = goals, proof, proof.terms, read
        self.number, self.case = number, (goals.cases or [])[number]
        self._classes = {
            index: ClassSearch(
                Problem(proof, self.case.under, measure, measure.among), self._problems(index)
            )
            for index, measure in enumerate(self.case.measures)
            if measure.among is not None
        }

    def prove(self) -> Json:
        return self._follow(self.case, self.case.goals, needs_all=True)

    def refute(self) -> tuple[Goals, Proof] | None:
        if self.case.under.dimension:
            budget = self.proof.budget
            with budget.at_most(_INSTANCE_EFFORT):
                for _, instance in self._instances():
                    with budget.at_most(budget.left // 3), suppress(BadInput):
                        if found := instance.refute():
                            return found
            return None
        for number, goal in enumerate(self.case.goals):
            for index, fact in enumerate(goal.facts):
                opposite = negation(self.case, goal, index) if fact.relation != "integer" else None
                if opposite and (found := self._fails(opposite)):
                    place = {"number": self.number, "goal": number, "fact": index}
                    self.proof.data = found | {"case": place | found["case"]}
                    if pinned := self.goals.claim.instance:
                        values = write_point(pinned.values())
                        self.proof.data["instance"] = dict(zip(pinned, values, strict=True))
                    return self.goals, self.proof
        return None

    def explained(self, failure: Exception) -> str:
        if self._classes and not isinstance(failure, Exhausted):
            return "no alternation was found that gives the bound, and no competitor that breaks it"
        if isinstance(failure, Unknown | Rejected):
            return str(failure)
        return "the claim did not follow from the bounds that were found, and nor did its opposite"

    def gap(self) -> str:
        """What is known of the least error."""
        notes = []
        for search in self._classes.values():
            ends = (
                (search.least, "the best alternation gives"),
                (search.most, "the best member's error is"),
            )
            notes += [f"; {text} about {mpfr(end, 53, context()):.7g}" for end, text in ends if end]
        return "".join(notes)

    def _fails(self, opposite: Goal) -> Json:
        case, proof = self.case, self.proof
        with suppress(Unknown, Rejected):
            for graph in self._competitors(opposite):
                with (
                    suppress(NoProof, Rejected),
                    proof.tentatively(),
                    proof.budget.limited(proof.budget.left // 2),
                ):
                    own, defined = (
                        (case, [])
                        if graph is None or case.among is None
                        else against(self.terms, case, case.among, graph)
                    )
                    establish(proof, defined)
                    data = {"case": {"measures": self._follow(own, [opposite], needs_all=False)}}
                    return data | ({} if graph is None else {"competitor": graph.write()})
        return None

    def _competitors(self, opposite: Goal) -> Iterator[Graph | None]:
        if not self._classes:
            yield None if self.case.among is None else constant(self.case.among, mpq(0))
        for index, search in self._classes.items():
            wants = Wants(self.terms, self.case, index, [opposite])
            if wants.above or wants.is_tight:
                yield from search.competitors(None if wants.is_tight else wants.above)
            if not wants.above:
                yield from search.far_members()

    def _follow(self, case: Case, goals: Sequence[Goal], *, needs_all: bool) -> Json:
        """Offers for the measures, with lemmas that the goals follow from them."""
        failure: Exception = Unknown("no bound was found that the claim follows from")
        bounded: list[tuple[Json, Bounds]] = []
        for index, measure in enumerate(case.measures):
            wants = Wants(self.terms, case, index, goals)
            wants.is_tight |= needs_all and not (wants.below or wants.above)
            is_last = index == len(case.measures) - 1
            for offer in self._offers(case, index, measure, wants):
                try:
                    with (
                        self.proof.tentatively(),
                        self.proof.budget.limited(self.proof.budget.left * 2 // 3),
                    ):
                        bounds = read_bounds(
                            self.proof.table, self.proof.precision, case.under, measure, offer
                        )
                        if is_last:
                            self._conclude(case, [*(b for _, b in bounded), bounds], goals)
                        establish(self.proof, bounds.goals)
                except (NoProof, Rejected) as error:
                    failure = error
                else:
                    bounded.append((offer, bounds))
                    break
            else:
                raise failure
        if not case.measures:
            self._conclude(case, [], goals)
        return [offer for offer, _ in bounded]

    def _offers(self, case: Case, index: int, measure: Measure, wants: Wants) -> Iterator[Json]:
        if measure.among is None:
            given = Given(self.proof, case.under, measure)
            return given.offers(wants.below, wants.above, is_tight=wants.is_tight)
        if wants.above:
            raise Unknown("a class's errors have no upper bound")
        return self._classes[index].alternations(None if wants.is_tight else wants.below)

    def _conclude(self, case: Case, bounds: Sequence[Bounds], goals: Sequence[Goal]) -> None:
        """An inequality that is linear in the measures need only hold at their bounds."""
        proof, first = self.proof, case.under.dimension
        for goal in (given_bounds(self.terms, case, bounds, goal) for goal in goals):
            for fact in proof.unproved(goal.hypotheses, goal.facts):
                rest = fact.poly
                for index, (below, above, *_) in enumerate(bounds, first):
                    slope = rest.coefficients.get(((-1 - index, 1),), mpq(0))
                    if slope and (ends := below if slope > 0 else above):
                        rest += (ends[0] - variable(index)) * slope
                is_plain = all(i < first for i in self.terms.reachable([rest])[0])
                is_alone = len(goal.hypotheses) == len(case.under.hypotheses) + sum(
                    len(b.below) + len(b.above) for b in bounds
                )
                if is_plain and is_alone and fact.relation in (">=", ">"):
                    worst = Fact(fact.relation, rest)
                    establish(proof, [case.under.that(goal.text, [worst])])
                    steps = Steps(proof, goal.hypotheses)
                    known = [] if worst.is_trivial else steps.recall([], [worst])
                    steps.conclude([fact], *goal.hypotheses, *known)
            establish(proof, [goal])

    def _instances(self) -> Iterator[tuple[list[mpq], "_Search"]]:
        """The case at small values of its variables."""
        under, budget = self.case.under, self.proof.budget
        for point in islice(small_points(self.terms, under, budget), _MOST_INSTANCES):
            values = [evaluate(self.terms, poly, point).low for poly in under.shown] or point
            with suppress(Rejected, NoProof):
                goals = self._read(
                    replace(self.goals.claim, instance=dict(zip(under.names, values, strict=True)))
                )
                budget.spend(2000 + 60 * len(goals.terms.atoms))
                proof = Proof(goals.terms)
                proof.name_nodes(goals.nodes)
                proof.budget = budget
                for premise in goals.premises:
                    assume(proof, premise)
                if goals.cases:
                    yield point, _Search(goals, proof, 0, self._read)

    def _problems(self, index: int) -> Callable[[], Iterator[tuple[list[mpq], Problem]]]:
        return lambda: (
            (point, search._classes[index].problem)
            for point, search in islice(self._instances(), 6)
        )


def _hardest(terms: Terms, thresholds: Sequence[Threshold], side: int) -> Threshold | None:
    with suppress(Rejected):
        return max(
            thresholds,
            key=lambda t: (evaluate(terms, t.term).low * side, t.is_strict),
            default=None,
        )
    return thresholds[0]
