"""The table of tactics, and the loop over it. Nothing else chooses between tactics."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from ..claims.sequent import Goal
from ..kernel.errors import Rejected
from ..kernel.facts import Fact
from .points.sampling import fails_at, try_points
from .probes import Density, Profile
from .proof.certificate import Proof
from .proof.derivation import Theorem
from .proof.wording import spelled_facts
from .proof.writer import Transcript
from .reasons import announce_attempt
from .tactic import (
    Counterexample,
    Exhausted,
    Hopeless,
    Inapplicable,
    Open,
    Prover,
    Tactic,
    Unconfirmed,
    Unknown,
    Vanishing,
)

if TYPE_CHECKING:
    from logging import Logger


class Row(NamedTuple):
    name: str  # shown in the trace and in reasons
    tactic: Tactic | str  # or "module:function", to be imported when it first runs
    applies: Callable[[Profile], bool]
    rounds: tuple[int, int, int]  # in each, it gets the goal's budget divided by this; 0 sits out
    nesting: int = 1  # how many of its attempts may lie inside one another

    def load(self) -> Tactic:
        if not isinstance(self.tactic, str):
            return self.tactic
        module, function = self.tactic.split(":")
        tactic: Tactic = getattr(import_module(f"{__package__}.{module}"), function)
        return tactic


_BLOCKS, _CELLS = "deep.tactic:by_blocks", "cells.tactic:by_cells"
_BOUNDS, _EQUATIONS = "reductions.bounds:by_bounds", "reductions.equations:by_equations"
_GENERALISING = "reductions.generalise:by_generalising"
_INTEGER_CASES = "reductions.cases:by_integer_cases"
_INDUCTION, _PRODUCTS = "induction.tactic:by_induction", "algebra.products.tactic:by_products"
_SIGN_CASES = "reductions.cases:by_sign_cases"
_LINEAR_BOUNDS = "relaxation.tactic:by_linear_bounds"
_PARTS, _POSITIVITY = "reductions.parts:by_parts", "algebra.positivity:by_positivity"
_BRIEF_POSITIVITY, _POINTS = "algebra.positivity:by_brief_positivity", "points.sampling:by_points"
_SIMPLEX, _SLOPES = "smt.tactic:by_simplex", "reductions.derivative:by_slopes"
_FEW_BRANCHINGS = 8
_BRIEFLY = (512, 0, 0)

# fmt: off
TABLE = (
    # Kinds of goal that have a tactic of their own.
    Row("positivity", _BRIEF_POSITIVITY,
        lambda p: p.is_polynomial and p.is_curved and (p.dimension > 1 or not p.is_box), _BRIEFLY),
    Row("points", _POINTS,
        lambda p: p.is_polynomial and p.is_curved and not p.proof.single_precision, _BRIEFLY),
    Row("generalisation", _GENERALISING,
        lambda p: p.is_polynomial and p.is_curved and not p.goal.hypotheses, _BRIEFLY),
    Row("induction", _INDUCTION,
        lambda p: p.is_opaque and p.is_countable, (1, 0, 0)),
    Row("lemmas", "reductions.instances:by_lemmas",
        lambda p: p.has_lemmas and not p.is_opaque, (16, 2, 0)),
    Row("parts", _PARTS,
        lambda p: p.dimension > 16 and len(p.goal.facts) > 16 and not p.is_opaque, (2, 0, 0)),
    Row("identities", "algebra.identities:by_identities",
        lambda p: p.is_equation and p.is_smooth, (64, 0, 0)),
    Row("products", _PRODUCTS,
        lambda p: p.is_curved and p.is_small and p.has_counter, (32, 0, 0)),
    Row("equations", _EQUATIONS,
        lambda p: p.is_smooth and p.is_small and p.has_equations, (2, 0, 0)),
    Row("projection", "reductions.subgoals:by_projection",
        lambda p: p.is_smooth and p.has_values and p.has_bystanders, (2, 0, 0), nesting=3),
    Row("order", "reductions.order:by_order",
        lambda p: p.is_smooth and p.has_values and p.dimension > 1, (4, 0, 0)),
    Row("slopes", _SLOPES,
        lambda p: p.is_smooth and p.dimension > 1 and not p.is_constructed, (16, 4, 0), nesting=2),
    # Networks, from which whatever is curved is first taken away.
    Row("linear bounds", _LINEAR_BOUNDS,
        lambda p: p.density >= Density.DENSE and not p.is_constructed, (32, 0, 0)),
    Row("generalisation", _GENERALISING,
        lambda p: p.is_smooth and p.branchings > _FEW_BRANCHINGS, (8, 0, 0), nesting=3),
    Row("integer cases", _INTEGER_CASES,
        lambda p: p.is_smooth and p.is_constructed and bool(p.selectors), (8, 0, 0), nesting=3),
    Row("branches", "reductions.cases:by_branches",
        lambda p: p.is_curved and p.branchings > 0 and "inverse" in p.gates, (8, 0, 0), nesting=2),
    Row("blocks", "deep.tactic:by_blocks_briefly",
        lambda p: p.is_constructed and (p.is_deep or "bits" not in p.gates), (2, 0, 0)),
    Row("linear bounds", _LINEAR_BOUNDS,
        lambda p: p.density >= Density.DENSE, (32, 0, 0)),
    Row("blocks", _BLOCKS,
        lambda p: "bits" in p.gates, (16, 0, 0)),
    # The solvers, briefly.
    Row("simplex", _SIMPLEX,
        lambda p: p.is_piecewise_linear and not p.is_constructed, (4, 0, 0)),
    Row("simplex", _SIMPLEX,
        lambda p: not p.is_piecewise_linear and p.is_small, (256, 16, 0)),
    Row("sign cases", _SIGN_CASES,
        lambda p: not p.is_piecewise_linear and 0 < len(p.steps) <= 6, (4, 2, 0), nesting=6),
    Row("positivity", _POSITIVITY,
        lambda p: p.is_curved and not p.suits_cells, (128, 0, 0)),
    Row("parts", _PARTS,
        lambda p: p.is_curved and p.dimension > 3, (8, 2, 0)),
    Row("cells", _CELLS,
        lambda p: p.suits_cells and (p.dimension == 1 or not p.is_deep), (64, 0, 0)),
    Row("positivity", _POSITIVITY,
        lambda p: p.is_curved, (128, 10, 0)),
    Row("products", _PRODUCTS,
        lambda p: p.is_curved and p.is_small and bool(p.selectors), (64, 0, 0)),
    Row("orthants", "algebra.products.tactic:by_orthants",
        lambda p: p.is_polynomial and p.has_counter and p.has_curved_edges, (256, 16, 0)),
    Row("induction", _INDUCTION,
        lambda p: p.is_curved and p.is_small and p.has_counter, (24, 0, 0)),
    # Counterexamples, and the reductions.
    Row("small points", "points.varieties:by_small_points",
        lambda p: p.has_values and p.dimension > 1 and p.has_equations, _BRIEFLY),
    Row("descent", "points.falsify:by_brief_descent",
        lambda p: p.has_values and (p.dimension > 1 or p.is_slanted), _BRIEFLY),
    Row("equations", _EQUATIONS,
        lambda p: p.is_curved and p.is_small and p.has_equations, (8, 3, 0)),
    Row("angles", "reductions.angles:by_angles",
        lambda p: p.is_small and not p.gates.isdisjoint({"sin", "cos"}) and "pi" in p.gates
        and (p.is_interval or p.dimension == 0) and not p.is_opaque, (8, 0, 0), nesting=2),
    Row("scaling", "reductions.scaling:by_scaling",
        lambda p: p.has_values and (p.is_smooth or "floor" in p.gates), (12, 3, 0)),
    Row("margin", "reductions.derivative:by_margin",
        lambda p: p.has_values and p.is_smooth and p.dimension > 1, (16, 4, 0)),
    Row("clearing", "reductions.quotients:by_clearing",
        lambda p: p.has_values and p.is_smooth, (16, 4, 0)),
    Row("unknowns", "reductions.generalise:by_unknowns",
        lambda p: p.is_opaque, (16, 2, 0)),
    Row("slopes", _SLOPES,
        lambda p: p.is_curved and p.dimension > 1 and not p.is_deep, (16, 4, 0), nesting=2),
    Row("parts", _PARTS,
        lambda p: p.dimension > 1 and not p.is_opaque, (16, 2, 0)),
    Row("generalisation", _GENERALISING,
        lambda p: p.is_curved, (16, 4, 0), nesting=3),
    Row("monotonicity", "reductions.derivative:by_monotonicity",
        lambda p: p.is_curved and p.dimension > 1 and p.is_small, (16, 4, 0), nesting=3),
    Row("bounds", _BOUNDS,
        lambda p: p.is_polynomial and p.has_curved_edges and p.has_counter, (8, 0, 0)),
    Row("cells", _CELLS,
        lambda p: not p.is_opaque and not p.is_deep, (64, 0, 0)),
    Row("descent", "points.falsify:by_descent",
        lambda p: p.has_values and (p.dimension > 1 or p.is_slanted), (64, 0, 0)),
    # What is too dear for the first round.
    Row("blocks", _BLOCKS,
        lambda p: p.has_few_cells and not (p.is_deep or p.is_slanted), (0, 16, 0)),
    Row("integer cases", _INTEGER_CASES,
        lambda p: p.is_curved and bool(p.selectors) and (p.is_slanted or not p.is_constructed),
        (0, 4, 0), nesting=3),
    Row("sign cases", _SIGN_CASES,
        lambda p: p.is_curved and 0 < p.branchings <= _FEW_BRANCHINGS, (0, 6, 0), nesting=4),
    Row("products", _PRODUCTS,
        lambda p: p.is_curved and p.is_small, (0, 64, 0)),
    Row("bounds", _BOUNDS,
        lambda p: p.has_values and p.has_curved_edges and not p.is_box, (0, 4, 0)),
    Row("sheared cells", "cells.tactic:by_sheared_cells",
        lambda p: p.is_slanted and p.is_curved and not p.is_constructed, (0, 10, 0)),
    Row("cells", _CELLS,
        lambda p: p.has_few_cells, (0, 8, 0)),
    # The solvers that can use any amount of effort.
    Row("blocks", _BLOCKS,
        lambda p: p.is_constructed, (0, 0, 1)),
    Row("linear bounds", _LINEAR_BOUNDS,
        lambda p: p.density > Density.NONE and not p.is_deep, (0, 0, 2)),
    Row("cells", _CELLS,
        lambda p: not p.is_opaque and not p.is_deep, (0, 0, 1)),
)

# For a small claim about polynomials, multiplied out. If none of these succeeds, the
# claim is read again for the table above.
GLANCE = (
    Row("simplex", _SIMPLEX,
        lambda p: p.is_piecewise_linear, _BRIEFLY),
    Row("positivity", "algebra.positivity:by_positivity_everywhere",
        lambda p: p.is_real_box and p.dimension > 1, _BRIEFLY),
    Row("positivity", _BRIEF_POSITIVITY,
        lambda p: not p.is_real_box, _BRIEFLY),
    Row("points", _POINTS,
        lambda p: True, _BRIEFLY),
    Row("cells", "cells.tactic:by_few_cells",
        lambda p: p.is_box and not p.selectors, _BRIEFLY),
    Row("positivity", _BRIEF_POSITIVITY,
        lambda p: p.is_real_box and p.dimension > 1, _BRIEFLY),
    Row("products", _PRODUCTS,
        lambda p: p.is_curved and p.has_counter, _BRIEFLY),
    Row("positivity", _POSITIVITY,
        lambda p: p.is_curved and not p.suits_cells, _BRIEFLY),
)
# fmt: on

_DEEPEST = 12  # attempts inside one another
_LEAST_SHARE = 100_000  # a smaller one is raised to this, if the goal's budget allows
_KEPT_PERCENT = 45  # of a goal's budget, that the first two rounds try to leave to the last
_FEE, _FEE_PER_GATE = 300, 10  # for an attempt, so that the budget bounds their number
_FEW_GATES = 24
_DEBUG, _INFO = 10, 20  # as in `logging`

_Key = tuple[tuple[Fact, ...], tuple[Fact, ...]]


class Scheduler(Prover):
    def __init__(self, proof: Proof, table: Sequence[Row] = TABLE) -> None:
        super().__init__(proof)
        self._table, self._running = table, list[tuple[str, _Key]]()
        self._profiles: dict[tuple[int, _Key], Profile] = {}
        # By goal, tactic and depth: the most effort with which it has failed, and how.
        self._failures: dict[tuple[_Key, Tactic | str, int], tuple[float, Unknown]] = {}

    def prove(self, goal: Goal) -> Theorem:
        if self.proof.unproved(goal.hypotheses, goal.facts):
            self.budget.spend(_FEE)
            self.try_points(goal)
            with self.proof.tentatively():
                for part in self.parts(goal):
                    self.settle(part)
        return self.proof.recall(goal.hypotheses, goal.facts)

    def profile(self, goal: Goal) -> Profile:
        key = goal.dimension, _key(goal)
        if key not in self._profiles:
            self._profiles[key] = Profile(self.proof, goal)
        return self._profiles[key]

    def refute(self, goal: Goal, point: Sequence[mpq]) -> None:
        for precision in (self.proof.precision, 4 * self.proof.precision, 2**13):
            if fails_at(self.terms, goal, list(point), precision):
                raise Counterexample(point)

    def write(self, theorem: Theorem) -> int:
        with self.budget.freely():
            return Transcript(self.proof).write(theorem)

    def try_points(self, goal: Goal) -> int:
        if self.proof.single_precision or (profile := self.profile(goal)).is_opaque:
            return 0
        if profile.is_polynomial:  # the table has the other points
            return try_points(self.proof, goal, 1)
        return try_points(self.proof, goal)

    def parts(self, goal: Goal) -> list[Goal]:
        """Facts of different kinds may each need another tactic. A network's share their work."""
        if goal.defining or len(goal.facts) == 1 or len(self.profile(goal).atoms) > _FEW_GATES:
            return [goal]
        if self.profile(goal).is_opaque:  # an induction may need them all at once
            return [goal]
        kinds: dict[object, list[Fact]] = {}
        for fact in goal.facts:
            relation = ">=" if fact.relation == ">" else fact.relation
            kinds.setdefault((relation, frozenset(self.terms.gates([fact.poly]))), []).append(fact)
        return [goal._replace(facts=facts) for facts in kinds.values()]

    def settle(self, goal: Goal, *, is_part: bool = True) -> None:
        """Add lemmas that show the goal's facts. `is_part` if its text says more than they do."""
        if goal.defining and len(goal.facts) > 2 and self.profile(goal).is_constructed:
            # One pass through the stages serves all.
            for row in [row for row in self._table if row.name == "blocks"][:1]:
                self._run(row, goal, self.budget.left // 16)
        # A divisor is only meaningful once those inside it are known not to vanish.
        for facts in [[fact] for fact in goal.facts] if goal.defining else [goal.facts]:
            if facts := self.proof.unproved(goal.hypotheses, facts):
                self._run_rounds(goal._replace(facts=facts), is_part or facts != list(goal.facts))

    def _run_rounds(self, goal: Goal, is_part: bool) -> None:
        profile, tried = self.profile(goal), dict[str, Unknown]()
        names = [name for name, _ in self._running]
        if log := logger():
            log.info("%sgoal: %s", "    " * len(names), spelled_facts(self.terms, goal, goal.facts))
        is_circular = any(key == _key(goal) for _, key in self._running)
        rows = [row for row in self._table if names.count(row.name) < row.nesting]
        for row, units in (
            () if is_circular or len(names) >= _DEEPEST else self._turns(rows, profile)
        ):
            if not names:
                announce_attempt(self.proof, goal, tried, row.name, is_part=is_part)
            if (failure := self._run(row, goal, units)) is None:
                return
            if not isinstance(failure, Inapplicable):
                tried[row.name] = failure
            if isinstance(failure, Hopeless):
                raise Open(goal, {row.name: failure})
        raise Open(goal, tried)

    def _turns(self, rows: Sequence[Row], profile: Profile) -> Iterator[tuple[Row, int]]:
        """Each attempt that applies, with its share of what is left when its turn comes."""
        whole = self.budget.left
        turns = [(number, row) for number in range(3) for row in rows if row.rounds[number]]
        last = [row for row in rows if row.rounds[2]]
        for position, (number, row) in enumerate(turns):
            if not row.applies(profile):
                continue
            units, left = max(whole // row.rounds[number], _LEAST_SHARE), self.budget.left
            if left - units < whole * _KEPT_PERCENT // 100:
                if number < 2 and any(other.applies(profile) for other in reversed(last)):
                    units = max(left - whole * _KEPT_PERCENT // 100, left // 16)
                elif any(other.applies(profile) for _, other in turns[position + 1 :]):
                    units = min(units, left * 3 // 4)
                else:
                    units = left
            yield row, units

    def _run(self, row: Row, goal: Goal, units: int) -> Unknown | None:
        """One attempt, and its failure. It is not repeated unless more effort could help."""
        budget, key = self.budget, (_key(goal), row.tactic, len(self._running))
        if key in self._failures and units < 2 * self._failures[key][0]:
            budget.shortfalls += self._failures[key][0] < inf
            return self._failures[key][1]
        left, shortfalls, outcome = budget.left, budget.shortfalls, "stopped"
        self._running.append((row.name, key[0]))
        try:
            with budget.limited(units), self.proof.tentatively():
                self._apply(row, goal)
            outcome = "proved"
        except (Counterexample, Vanishing):
            outcome = "refuted"
            raise
        except (Unknown, Rejected) as error:
            failure = error if isinstance(error, Unknown) else Unknown(str(error))
            budget.shortfalls += isinstance(error, Exhausted) or left - budget.left > units
            self._failures[key] = inf if budget.shortfalls == shortfalls else units, failure
            outcome = f"{'declined' if isinstance(failure, Inapplicable) else 'failed'}: {failure}"
            return failure
        finally:
            self._running.pop()
            trace(len(self._running), row.name, outcome, left - budget.left)
        return None

    def _apply(self, row: Row, goal: Goal) -> None:
        self.budget.spend(_FEE + _FEE_PER_GATE * len(self.profile(goal).atoms))
        try:
            theorem = row.load()(self, goal)
        except Counterexample as suspected:
            self.refute(goal, suspected.point)
            raise Unconfirmed from None
        if self.proof.unproved(goal.hypotheses, goal.facts):
            self.write(theorem)  # here, because a lazy derivation can still fail
            if self.proof.unproved(goal.hypotheses, goal.facts):
                raise Unknown("it proved something other than the goal")


def logger() -> Logger | None:
    """None if nobody listens, as without `logging`, whose import would slow a cold start."""
    if "logging" not in sys.modules:
        return None
    found: Logger = sys.modules["logging"].getLogger("exactnet.prover")
    return found if found.isEnabledFor(_INFO) else None


def trace(depth: int, name: str, outcome: str, effort: int) -> None:
    if log := logger():
        level = _DEBUG if outcome.startswith("declined") else _INFO
        extra = {"depth": depth, "tactic": name, "outcome": outcome, "effort": effort}
        log.log(level, "%s  %s: %s (effort %d)", "    " * depth, name, outcome, effort, extra=extra)


def _key(goal: Goal) -> _Key:
    return tuple(goal.hypotheses), tuple(goal.facts)
