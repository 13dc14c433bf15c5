"""The sup or the integral of a given function: what a certificate may say to bound it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gmpy2 import mpq

from ...claims.approach import Towards
from ...claims.claim import Claim
from ...claims.deviation import Deviation
from ...claims.goals import Goals
from ...claims.interpreter import Outputs
from ...claims.intervals import ends
from ...claims.measures import Measure
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ZERO, magnitude, read_number, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact
from ...kernel.terms import variable
from ...statements.measured import absolute_of, at_most, on_rationals
from ..points.rationals import rounded_up, simplest_between
from ..points.sampling import inside
from ..proof.certificate import Json, Proof
from ..remez.fit import floating
from ..remez.linear import real
from ..remez.peaks import Grid, Quotient, Sample, height
from ..remez.target import Target
from ..supremum.error import measure_error
from ..supremum.integral import integral_points
from ..tactic import Counterexample, Unknown
from ..verdict import PROVED, establish
from .problem import Threshold, written

_MOST_RAISES = 64
_WIDTH = two_to(-24)  # of an enclosure, relative to the value


class Given:
    """A measure that reads no competitor."""

    def __init__(self, proof: Proof, under: Goal, measure: Measure) -> None:
        self.proof, self.terms, self.under = proof, proof.terms, under
        self.kind, self.body, self.parts, *_ = measure

    def offers(
        self, below: Threshold | None, above: Threshold | None, *, is_tight: bool
    ) -> Iterator[Json]:
        """`is_tight` asks for both ends, as close as can be."""
        if self.kind == "integral":
            yield from self._integral(below, above)
            return
        lower = self._places(below) if below or is_tight else iter([{}])
        upper = None
        for place in lower:
            if upper is None:
                upper = self._upper(above, is_tight=is_tight)
            yield place | upper

    def _integral(self, below: Threshold | None, above: Threshold | None) -> Iterator[Json]:
        """By its enclosure, or else by bounds on its body."""
        if not self.under.dimension:
            with suppress(Unknown, Rejected):
                inner, cuts = absolute_of(self.terms, self.body), []
                for part in self.parts:
                    poly, values, _ = on_rationals(self.terms, inner or self.body, part)
                    size = abs(
                        evaluate(self.terms, poly, [(2 * values.low + 5 * values.high) / 7]).high
                    )
                    cuts.append(
                        integral_points(self.proof, poly, values, size, 2**14, signed=not inner)
                    )
                yield {"cuts": cuts}
        pairs = [ends(part) for part in self.parts]
        if all(low is not None and high is not None for low, high in pairs):
            share = self.terms.inverse(
                Poly.sum((high or 0) - (low or Poly.of(0)) for low, high in pairs)
            )
            sides = (("least", below, 1), ("most", above, -1))
            terms = {
                key: t.term * (1 + side * _WIDTH if t.is_strict else 1)
                for key, t, side in sides
                if t
            }
            yield {
                key: written(self.proof, self.terms.product(term, share))
                for key, term in terms.items()
            }

    def _upper(self, above: Threshold | None, *, is_tight: bool) -> Json:
        reached = None if is_tight or (above and above.is_strict) else above  # it may be the bound
        found = self._as_error(reached) if above or is_tight else None
        if found is not None and (reached or not above or self._value(above.term) > found):
            return {"most": written(self.proof, Poly.of(found))}
        if reached:
            return {"most": written(self.proof, reached.term)}
        if above and self.under.dimension:
            return {"most": written(self.proof, above.term * (1 - _WIDTH))}
        if not (above or is_tight) or self.under.dimension:
            return {}
        ceiling = self._value(above.term) if above and not is_tight else None
        value, step = max(value for value, _ in self._peaks()), _WIDTH
        for _ in range(_MOST_RAISES):
            if ceiling is not None and value >= ceiling:
                break
            slack = (
                (abs(value) or _WIDTH) * step if ceiling is None else (ceiling - value) * 15 / 16
            )
            bound = rounded_up(value, slack)
            try:
                facts = at_most(self.terms, self.body, Poly.of(bound))
                establish(
                    self.proof, [part.that("the body is so bounded", facts) for part in self.parts]
                )
                return {"most": written(self.proof, Poly.of(bound))}
            except Counterexample as failure:
                value, step = (
                    max(evaluate(self.terms, self.body, failure.point).low, bound),
                    2 * step,
                )
        raise Unknown("the sup was not bounded above")

    def _as_error(self, above: Threshold | None) -> mpq | None:
        """An upper bound on |u|, by the search of `error`, which is the strongest for it."""
        inner, proof, uppers = absolute_of(self.terms, self.body), self.proof, []
        if inner is None or self.under.dimension or (above and not above.term.is_constant):
            return None
        if above and above.term.constant < 0:
            raise Unknown("an absolute value is never negative")
        data, sides = proof.data, (Outputs([inner], {}), Outputs([Poly.of(0)], {}))
        try:
            for part in self.parts:
                goals, proof.data = Goals(Claim(()), self.terms), {}
                goals.deviation = Deviation(self.terms, part, *sides, False, above and above.term)
                if measure_error(goals, proof, extras=False) != PROVED:
                    raise Unknown("the sup is not so small")
                uppers.append(read_number(proof.data["error"]["upper"]))
        finally:
            proof.data = data
        return max(uppers)

    def _value(self, term: Poly) -> mpq:
        return evaluate(self.terms, term).low

    def _places(self, below: Threshold | None) -> Iterator[Json]:
        """Where the body may be highest, or else is above the threshold."""
        if not self.under.dimension:
            wanted = self._value(below.term) if below else None
            for value, place in sorted(self._peaks(), key=lambda pair: -pair[0])[:3]:
                if wanted is None or value + abs(value) * two_to(-100) + two_to(-200) >= wanted:
                    yield place
        elif self.parts[0].dimension == self.under.dimension + 1:
            for number, (low, high) in enumerate(map(ends, self.parts)):
                middle = [] if low is None or high is None else [(low + high) / 2]
                places = (x for x in (high, low, *middle) if x is not None)
                yield from ({"x": [number, written(self.proof, x)]} for x in places)
        if below is None or self.under.dimension:
            return
        for number, part in enumerate(self.parts):
            try:
                denial = Fact(">=" if below.is_strict else ">", below.term - self.body)
                with self.proof.tentatively():
                    establish(self.proof, [part.that("the body stays below the bound", [denial])])
            except Counterexample as failure:
                yield {"x": [number, *(written(self.proof, Poly.of(x)) for x in failure.point)]}

    def _peaks(self) -> Iterator[tuple[mpq, Json]]:
        """Values of the body, each a little high if it is exact, so that those come first."""
        for number, part in enumerate(self.parts):
            if part.dimension > 1:
                points = [
                    list(map(Poly.of, at.point)) for at in islice(inside(self.terms, part, 64), 64)
                ]
            else:
                points = [[x] for x in self._candidates(part)]
                yield from self._limits(number, part)
            for rank, point in enumerate(points):
                with suppress(Rejected):
                    value, *polys = self.terms.substitute(
                        [self.body, *(f.poly for f in part.hypotheses)], point
                    )
                    pairs = zip(part.hypotheses, polys, strict=True)
                    if all(fact.holds_on(evaluate(self.terms, poly)) for fact, poly in pairs):
                        place = {"x": [number, *(written(self.proof, x) for x in point)]}
                        yield evaluate(self.terms, value).middle - two_to(-230) * rank, place

    def _candidates(self, part: Goal) -> list[Poly]:
        """The ends, and the highest peak: as a simple number, as a multiple of pi, and as found."""
        with floating(256):
            target = Target(self.terms, self.body, Poly.of(1), [part.hypotheses], self.proof.budget)
            target.bits = 256
            grid = Grid(lambda x: Sample(x, real(x), *target.at(x)), target.spans, 64, target)
            values = [sample.value for sample in grid.samples]
            depth = max(max(values) - min(values), abs(min(values)) / 2**100, real(2) ** -200)
            floor = Quotient([min(values) - depth], [1])
            x = max(grid.peaks(floor, (), real(2) ** -120), key=height).sample.x
        pi, slack = self.terms.apply("pi"), two_to(magnitude(x) - 50) if x else ZERO
        turns = sorted((x + side * slack) / evaluate(self.terms, pi).low for side in (-1, 1))
        simple = [Poly.of(simplest_between(x - slack, x + slack)), pi * simplest_between(*turns)]
        return [*(end for end in ends(part) if end is not None), *simple, Poly.of(x)]

    def _limits(self, number: int, part: Goal) -> Iterator[tuple[mpq, Json]]:
        for end, side in zip(ends(part), (1, -1), strict=True):
            if end is None or Fact(">", (variable(0) - end) * side) in part.hypotheses:
                with suppress(Rejected):
                    side = -side if end is None else side
                    limit = evaluate(self.terms, Towards(self.terms, end, side).limit(self.body))
                    place = {} if end is None else {"at": self.proof.poly(end)}
                    yield limit.middle, {"towards": {"part": number, "side": side, **place}}
