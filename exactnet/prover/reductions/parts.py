"""A sum of parts in different variables is least where each part is, so each is bounded alone."""

from collections.abc import Sequence

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.facts import Fact
from ...kernel.rules.region import Box
from ..points.domain import ranges_of
from ..points.peaks import climbed
from ..points.rationals import simplest_between
from ..points.trace import Samples, Trace
from ..proof.derivation import Known, Theorem, combination, given
from ..tactic import Counterexample, Inapplicable, Prover, Unknown
from .subgoals import Subgoal, components, deduced

_ROUNDS = 8  # of guessing the parts' least values
_BITS = 24  # to which the place of one is found


def by_parts(prover: Prover, goal: Goal) -> Theorem:
    assumed = list(map(given, goal.hypotheses))
    sums = [_Sum(prover, goal, assumed, fact) for fact in goal.facts]
    return Theorem.of(assumed, [total.prove() for total in sums])


class _Part:
    """Parts that differ only in their variables have the same key."""

    def __init__(self, prover: Prover, goal: Goal, premises: list[Known], poly: Poly) -> None:
        self.prover, self.premises, self.poly = prover, premises, poly
        hypotheses = tuple(known.fact for known in premises)
        own = Goal(goal.text, goal.dimension, hypotheses, [Fact(">=", poly)])
        self.alone = Subgoal(prover, own, premises)
        self.key = self.alone.goal.hypotheses, self.alone.goal.facts[0]

    def lowest(self, start: Sequence[mpq] | None = None) -> tuple[mpq, list[mpq]]:
        """A low value and its place, in the part's own variables."""
        prover, goal = self.prover, self.alone.goal

        def height(point: Sequence[mpq]) -> mpq:
            return -Trace(prover.terms, prover.budget, point).of(goal.facts[0].poly)

        starts = [list(start)] if start else [t.point for t in Samples(prover, goal).traces]
        if not starts:
            raise Inapplicable("no point was found that meets the hypotheses")
        point, (ranges, others) = max(starts, key=height), ranges_of(goal)
        box = [values for ends in ranges if (values := ends.finite) and not values.integer]
        if not others and 0 < len(box) == len(ranges):
            point = climbed(height, Box.of(box), point, _BITS).point
        return -height(point), point


class _Sum:
    def __init__(self, prover: Prover, goal: Goal, assumed: list[Known], fact: Fact) -> None:
        self.prover, self.goal, self.fact = prover, goal, fact
        summands = [Poly({m: ONE}) for m in fact.poly.coefficients]
        roots = components(prover.terms, [*summands, *(known.poly for known in assumed)])

        def group(names: set[int]) -> int:
            return min([0, *map(roots.__getitem__, names)])

        polys, premises = dict[int, dict[Monomial, mpq]](), dict[int, list[Known]]()
        for monomial, c in fact.poly.coefficients.items():
            if monomial:
                polys.setdefault(group({name for name, _ in monomial}), {})[monomial] = c
        if fact.relation not in (">=", ">") or len(polys.keys() - {0}) < 2:
            raise Inapplicable("it is no sum of parts in different variables")
        for known in assumed:
            premises.setdefault(group(known.poly.unknowns()), []).append(known)
        self.parts = [_Part(prover, goal, premises.get(k, []), Poly(p)) for k, p in polys.items()]
        self.lows = {key: part.lowest() for key, part in {p.key: p for p in self.parts}.items()}

    def prove(self) -> Known:
        for _ in range(_ROUNDS):
            shown = []
            for part, bound in zip(self.parts, self._bounds(), strict=True):
                try:
                    shown += deduced(self.prover, self.goal, part.premises, [bound])
                except Counterexample as failure:
                    self.lows[part.key] = part.lowest(
                        [failure.point[i] for i in part.alone.indices]
                    )
                    break
            else:
                return combination(self.fact, [(ONE, known) for known in shown])
        raise Unknown("the least values of its parts were not found")

    def _bounds(self) -> list[Fact]:
        """Each part may fall below its lowest known value by its share of the slack."""
        lows, (relation, poly) = [self.lows[part.key][0] for part in self.parts], self.fact
        if poly.constant >= 0 and all(Fact(relation, Poly.of(low)).is_trivial for low in lows):
            return [Fact(relation, part.poly) for part in self.parts]
        share = sum(lows, poly.constant) / len(lows)
        if not Fact(relation, Poly.of(share)).is_trivial:
            self.prover.refute(self.goal, self._lowest_point())
            if share < 0:
                raise Unknown("it seems to fail, but only at the edge of its domain")
        levels = (simplest_between(low - share, low - share / 2) for low in lows)
        return [Fact(relation, p.poly - level) for p, level in zip(self.parts, levels, strict=True)]

    def _lowest_point(self) -> list[mpq]:
        traces = Samples(self.prover, self.goal, 4).traces
        point = traces[0].point if traces else [ZERO] * self.goal.dimension
        for part in self.parts:
            own = part.alone.restored(self.lows[part.key][1])
            polys = [part.poly, *(known.poly for known in part.premises)]
            for index in self.prover.terms.reachable(polys)[0]:
                point[index] = own[index]
        return point
