"""Facts in different variables are proved apart. So are the parts of a sum, each by its least."""

from collections.abc import Iterable, Sequence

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
    roots = components(prover.terms, (fact.poly for fact in (*goal.hypotheses, *goal.facts)))
    groups = _grouped(roots, [given(fact) for fact in goal.facts])
    if len(groups) == 1:
        sums = [_Sum(prover, goal, assumed, fact) for fact in goal.facts]
        return Theorem.of(assumed, [total.prove() for total in sums])
    premises, shown = _grouped(roots, assumed), list[Known]()
    for root, wanted in groups.items():
        own = premises.get(root, [])
        try:
            shown += deduced(prover, goal, own, [known.fact for known in wanted])
        except Counterexample as failure:
            polys = (known.poly for known in (*own, *wanted))
            raise Counterexample(_completed(prover, goal, [(polys, failure.point)])) from None
    return Theorem.of(assumed, shown)


def _root(roots: dict[int, int], names: Iterable[int]) -> int:
    """It is 0 for a constant."""
    return min([0, *map(roots.__getitem__, names)])


def _grouped(roots: dict[int, int], facts: Iterable[Known]) -> dict[int, list[Known]]:
    groups: dict[int, list[Known]] = {}
    for known in facts:
        groups.setdefault(_root(roots, known.poly.unknowns()), []).append(known)
    return groups


def _completed(
    prover: Prover, goal: Goal, pieces: Iterable[tuple[Iterable[Poly], Sequence[mpq]]]
) -> list[mpq]:
    """A point of the domain, in which the variables that some terms read are taken from others."""
    traces = Samples(prover, goal, 4).traces
    point = traces[0].point if traces else [ZERO] * goal.dimension
    for polys, values in pieces:
        for index in prover.terms.reachable(polys)[0]:
            point[index] = values[index]
    return point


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
        polys, premises = dict[int, dict[Monomial, mpq]](), _grouped(roots, assumed)
        for monomial, c in fact.poly.coefficients.items():
            if monomial:
                polys.setdefault(_root(roots, dict(monomial)), {})[monomial] = c
        if fact.relation not in (">=", ">") or len(polys.keys() - {0}) < 2:
            raise Inapplicable("it is no sum of parts in different variables")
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
        pieces = (
            ([p.poly, *(known.poly for known in p.premises)], p.alone.restored(self.lows[p.key][1]))
            for p in self.parts
        )
        return _completed(self.prover, self.goal, pieces)
