"""Refuting a claim for all parameters: its counters take their values in turn, the least first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from gmpy2 import mpq

from ...claims.claim import Claim
from ...claims.goals import Goals
from ...claims.sequent import Goal
from ...errors import BadInput
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import PRECISION
from ...kernel.facts import Fact
from ...kernel.gates import GateName, Parameter
from ...kernel.terms import variable
from ..points.sampling import fails_at
from ..proof.certificate import Json, Proof, write_point
from ..proof.derivation import instance
from ..tactic import Budget, Counterexample, NoProof, Unknown
from ..verdict import REFUTED, assume, establish, refute_at, settle_goals, shown
from .calls import counters_of
from .runs import Run, Runner, Sampler, TooLarge, World

Values = dict[str, mpq]  # of variables, of a vector's entries and of a sequence's, by name
Refutation = tuple[Goals, Proof]
_SAMPLING, _PROVING = 250_000, 6_000_000
_EARLY, _FURTHEST = 12, 400  # distances of the counters from their least values
_MANY_WORLDS, _FEW_WORLDS = 16, 3
_MOST_UNDECIDED = 3


class Instances:
    """`holding` has the values of the counters at which the claim has been proved, in order."""

    def __init__(self, goals: Goals, budget: Budget, read: Callable[[Claim], Goals]) -> None:
        self.goals, self.budget, self._read = goals, budget, read
        self.runner, self.holding = Runner(goals.terms, budget), list[Values]()
        self._worlds = [World(self.runner, style) for style in (2, 1, 0, *range(3, _MANY_WORLDS))]

    def check_premises(self) -> None:
        """The kernel cannot evaluate a recursion, so it never sees a premise about one fail."""
        for premise in self.goals.premises:
            is_opaque = "call" in self.goals.terms.gates(fact.poly for fact in premise.facts)
            if is_opaque and (found := self._sampled([premise])):
                place = shown(list(found[1].values()), list(found[1]))
                raise BadInput(f"the result needs that {premise.text}, which fails at {place}")

    def by_sampling(self) -> Refutation | None:
        if found := self._sampled(self.goals.refutable):
            terms, goals = self.goals.terms, self.goals.refutable
            has_inputs = terms.sequences or any(
                len(counters_of(terms, g)) < g.dimension for g in goals
            )
            return (self.by_proving(found[0]) if has_inputs else None) or self._at_point(found[1])
        return None

    def at_suspects(self, suspects: Sequence[tuple[Goal, Sequence[mpq]]]) -> Refutation | None:
        """The points are in the variables of this claim, or else they refute nothing."""
        for goal, point in suspects:
            if found := self._at_point(named_values(goal, Run(self._worlds[0], point))):
                return found
        return None

    def by_proving(self, below: int = _FURTHEST) -> Refutation | None:
        undecided = 0
        with self.budget.at_most(_PROVING):
            for counters in self._counters(below):
                try:
                    with self.budget.limited(self.budget.left // 3):
                        if found := self._settled(counters):
                            return found
                    self.holding += [] if undecided else [counters]
                except (NoProof, Rejected, BadInput):
                    if (undecided := undecided + 1) == _MOST_UNDECIDED:
                        break
        return None

    def example(self) -> dict[str, Json]:
        """The data for a point that meets hypotheses with recursions in them, if one is found."""
        with self.budget.freely(), suppress(Rejected):
            if found := self._sampled(self.goals.emptiness or ()):
                pinned, point = self._split(found[1])
                goals = self._read(replace(self.goals.claim, instance=pinned))
                for number, case in enumerate(goals.emptiness or ()):
                    if fails_at(goals.terms, case, point, PRECISION):
                        fields = {"case": number, "x": write_point(point)}
                        return {"example": {**fields, "instance": _written(pinned)}}
        return {}

    def summary(self) -> str:
        """For the reason of a claim that is left open."""
        if not self.holding[1:]:
            return ""
        first, last = (shown([*v.values()], [*v]) for v in (self.holding[0], self.holding[-1]))
        return f"; it holds in its first {len(self.holding)} instances, from {first} to {last}"

    def _sampled(self, goals: Sequence[Goal]) -> tuple[int, Values] | None:
        """Where one of them fails, and how far the counters are from their least values."""
        scans = [scan for scan in (Scan(self.runner, goal) for goal in goals) if scan.goal.facts]
        with self.budget.at_most(_SAMPLING):
            for distance in range(_FURTHEST):
                worlds = self._worlds[: _MANY_WORLDS if distance < _EARLY else _FEW_WORLDS]
                for scan, run in ((s, run) for s in scans for run in s.runs(distance, worlds)):
                    with suppress(TooLarge):
                        if not all(map(run.holds, scan.goal.facts)):
                            return distance, scan.values(run)
        return None

    def _counters(self, below: int) -> Iterator[Values]:
        scans, seen = [Scan(self.runner, goal) for goal in self.goals.refutable], list[Values]()
        for distance in range(below):
            for scan in scans:
                for run in scan.runs(distance, self._worlds[:_FEW_WORLDS], is_checked=False):
                    if (values := scan.counters(run)) not in seen:
                        seen.append(values)
                        yield values

    def _start(self, pinned: Mapping[str, mpq]) -> Refutation:
        goals = self._read(replace(self.goals.claim, instance=pinned))
        self.budget.spend(2000)
        proof = Proof(goals.terms)
        proof.name_nodes(goals.nodes)
        proof.budget = self.budget
        for premise in goals.premises:
            assume(proof, premise)
        return goals, proof

    def _settled(self, counters: Values) -> Refutation | None:
        goals, proof = self._start(counters)
        for goal in goals.refutable:
            general, names = _without_entries(goals, goal)
            try:
                establish(proof, [general])
            except Counterexample as failure:
                run = Run(World(Runner(goals.terms, self.budget), 0), failure.point)
                entries = dict(zip(names, failure.point[goal.dimension :], strict=True))
                if found := self._at_point(named_values(goal, run) | entries):
                    return found
                raise Unknown from None
            except Unknown:
                raise
            except NoProof:  # a divisor vanishes somewhere on a segment
                if names or settle_goals(goals, proof, [goal]) != REFUTED:
                    raise
                return _pinned(goals, proof)
        return None

    def _at_point(self, values: Values) -> Refutation | None:
        pinned, point = self._split(values)
        with self.budget.freely(), suppress(NoProof, Rejected, BadInput):
            goals, proof = self._start(pinned)
            refute_at(goals, proof, point)
            return _pinned(goals, proof)
        return None

    def _split(self, values: Values) -> tuple[Values, list[mpq]]:
        """Only a vector's entries are left as variables."""
        sequences = tuple(f"{name}[" for name, _ in self.goals.terms.sequences)
        pinned = {n: x for n, x in values.items() if "[" not in n or n.startswith(sequences)}
        return pinned, [x for name, x in values.items() if name not in pinned]


class Scan:
    """Points of a goal, by the total distance of its counters from their least values."""

    def __init__(self, runner: Runner, goal: Goal) -> None:
        self.runner, self.goal, self._sampler = runner, goal, Sampler(runner, goal)
        self._indices = counters_of(runner.terms, goal)

    def runs(
        self, distance: int, worlds: Sequence[World], *, is_checked: bool = True
    ) -> Iterator[Run]:
        """In each world the other variables keep their values, so that its calls are reused."""
        for steps in _compositions(distance, len(self._indices)):
            for world in worlds:
                with suppress(TooLarge):
                    run = self._run(world, dict(zip(self._indices, steps, strict=True)))
                    if run and (not is_checked or all(map(run.holds, self.goal.hypotheses))):
                        yield run

    def counters(self, run: Run) -> Values:
        values = self.goal.shown or [variable(i) for i in range(self.goal.dimension)]
        pairs = zip(self.goal.names, values, strict=False)
        counted = [variable(index) for index in self._indices]
        return {n: run.of(x) for n, x in pairs if (x in counted or x.is_constant) and "[" not in n}

    def values(self, run: Run) -> Values:
        """With the entries that this run reads, and no others."""
        fresh = Run(World(self.runner, 0), run.point)
        fresh.world.earlier = run.world.entries
        for fact in (*self.goal.hypotheses, *self.goal.facts):
            fresh.of(fact.poly)
        sequences, entries = self.runner.terms.sequences, sorted(fresh.world.entries.items())
        named = {f"{sequences[s][0]}[{i}]": x for (s, i), x in entries if i.denominator == 1}
        return named_values(self.goal, run) | named

    def _run(self, world: World, steps: Mapping[int, int]) -> Run | None:
        self.runner.random.seed(world.style)
        self.runner.budget.spend(20 + 15 * self.goal.dimension)
        run = Run(world, [])
        for index in range(self.goal.dimension):
            if index not in steps:
                value = self._sampler.value(run, world.style, 8)
            else:
                (low, high, *_), step = self._sampler.ends(run), steps[index]
                if low is not None and high is not None and low + step > high:
                    return None
                either = mpq((step + 1) // 2 * (1 if step % 2 else -1))
                value = low + step if low is not None else either if high is None else high - step
            run = Run(world, [*run.point, value])
        return run


def named_values(goal: Goal, run: Run) -> Values:
    values = goal.shown or [variable(index) for index in range(goal.dimension)]
    return {name: run.of(value) for name, value in zip(goal.names, values, strict=False)}


def _pinned(goals: Goals, proof: Proof) -> Refutation:
    proof.data["instance"] = _written(goals.claim.instance)
    return goals, proof


def _written(values: Mapping[str, mpq]) -> Json:
    return dict(zip(values, write_point(values.values()), strict=True))


def _compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    if parts <= 1:
        yield from [(total,) * parts] if parts or not total else []
        return
    for first in range(total + 1):
        yield from ((first, *rest) for rest in _compositions(total - first, parts - 1))


def _without_entries(goals: Goals, goal: Goal) -> tuple[Goal, list[str]]:
    """The goal with a new variable for each entry of a sequence, and those entries' names."""
    terms, names, ranges = goals.terms, list[str](), list[Fact]()

    def apply(gate: GateName, *arguments: Poly, parameter: Parameter) -> Poly:
        value = terms.apply(gate, *arguments, parameter=parameter)
        if gate != "entry" or not arguments[0].is_constant:
            return value
        name, facts = terms.sequences[int(parameter[0])]
        fresh = variable(goal.dimension + len(names))
        names.append(f"{name}[{arguments[0].constant}]")
        ranges.extend(instance(terms, facts, [fresh]))
        return fresh

    facts = [*goal.hypotheses, *goal.facts]
    polys = terms.substitute([fact.poly for fact in facts], [], apply)
    moved = [Fact(fact.relation, poly) for fact, poly in zip(facts, polys, strict=True)]
    count = len(goal.hypotheses)
    if not names:
        return goal, names
    hypotheses = (*moved[:count], *ranges)
    return Goal(goal.text, goal.dimension + len(names), hypotheses, moved[count:]), names
