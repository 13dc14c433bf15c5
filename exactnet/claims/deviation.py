"""The sup error of an approximation: a lemma bounds it above, and one point bounds it below."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from gmpy2 import mpq

from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ZERO, floor, read_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_object
from ..kernel.errors import Rejected, require
from ..kernel.evaluation import Point
from ..kernel.facts import Fact, within
from ..kernel.rules.points import limit
from ..kernel.terms import Terms, variable
from .approach import Towards, limits_at, read_towards
from .claim import TIGHT
from .evidence import At, Evidence, Measured, Worst, shortened
from .interpreter import Outputs
from .sequent import Goal


class Deviation:
    """The greatest |approximant - target| over the outputs, where `domain`'s hypotheses hold."""

    def __init__(
        self,
        terms: Terms,
        domain: Goal,
        approximant: Outputs,
        target: Outputs,
        relative: bool = False,
        bound: Poly | None = None,
    ) -> None:
        self.terms, self.domain, self.relative, self.bound = terms, domain, relative, bound
        self.approximant, self.target = approximant, target
        self.errors = [a - t for a, t in zip(approximant.polys, target.polys, strict=True)]
        self.targets: Sequence[Outputs] = [target]  # expression by expression
        self.cases = [self]  # their domains make up this one

    def take_limits(
        self, parts: Sequence[Goal], points: Sequence[Poly], targets: Sequence[Outputs]
    ) -> None:
        """From now on, the target is its limit at each point. The parts are what lies between."""
        terms, rest, self.targets = self.terms, (self.relative, self.bound), targets
        if points:
            self.cases = [Deviation(terms, p, self.approximant, self.target, *rest) for p in parts]
        for point in points:
            there = self.domain._replace(hypotheses=(Fact("=", variable(0) - point),))
            value = Outputs(terms.substitute(self.approximant.polys, [point]), {})
            limits = Outputs(limits_at(terms, targets, self.domain, point), {})
            self.cases.append(Deviation(terms, there, value, limits, *rest))

    def case_at(self, x: At) -> Deviation:
        for case in self.cases:
            if all(map(x.holds, case.domain.hypotheses)):
                return case
        raise Rejected("a point is not told apart from one where the target is its limit")

    @cached_property
    def ratios(self) -> list[Poly]:
        """The errors, each over its target if they are relative."""
        pairs, terms = zip(self.errors, self.target.polys, strict=True), self.terms
        return [terms.product(e, terms.inverse(t)) if self.relative else e for e, t in pairs]

    @cached_property
    def scales(self) -> list[Poly]:
        """What each error is divided by."""
        return [self.terms.absolute(t) if self.relative else Poly.of(1) for t in self.target.polys]

    def within(self, bound: Poly | mpq) -> Goal:
        pairs = zip(self.errors, self.scales, strict=True)
        facts = [fact for error, scale in pairs for fact in within(error, scale * bound)]
        return self.domain.that("the error is within the bound", facts)

    def at(self, point: At) -> Interval:
        """The error at a point. A relative error is left out where its target may be 0."""
        sizes = [abs(point.value(error)) for error in self.errors]
        for i, target in enumerate(self.target.polys if self.relative else ()):
            scale = abs(point.value(target))
            sizes[i] = sizes[i] * scale.inverse() if scale.low else Interval.of(0)
        return Interval(max(size.low for size in sizes), max(size.high for size in sizes))

    def is_measurable_at(self, point: At) -> bool:
        """Whether `at` leaves nothing out, so that its upper end is a bound too."""
        return not self.relative or all(abs(point.value(t)).low for t in self.target.polys)

    def approaching(self, point: Point, side: Point) -> mpq:
        """The limit of the error at `point`, along the segment from `side`."""
        return max(abs(limit(self.terms, ratio, point, side)) for ratio in self.ratios)

    def near(self, towards: Towards) -> Interval | None:
        """An enclosure of the error's upper limit, or None if it tends to infinity."""
        sizes = list(filter(None, map(towards.size, self.ratios)))
        if len(sizes) < len(self.ratios):
            return None
        return Interval(max(size.low for size in sizes), max(size.high for size in sizes))

    def worst(self, evidence: Evidence, offer: object) -> Worst:
        fields = read_object(offer, ("upper",), optional=("x", "from", "side", "at"))
        upper = read_number(fields["upper"])
        require(upper >= 0, "an error bound cannot be negative")
        evidence.require(*(case.within(upper) for case in self.cases))
        evidence.names = self.domain.names
        if fields.keys() == {"upper"}:
            return Worst(Interval(ZERO, upper), None)
        if "side" in fields:
            read_object(fields, ("upper", "side"), optional=("at",))
            evidence.towards = read_towards(evidence.table, fields, self.domain)
            if (near := self.near(evidence.towards)) is None:
                raise Rejected("the error is unbounded")
            return Worst(Interval(near.low, upper), None, True)
        require("at" not in fields, "a limit needs one input, and a side")
        if "from" not in fields:
            x = evidence.point(fields["x"], self.domain)
            return Worst(Interval(self.case_at(x).at(x).low, upper), x.point)
        # The domain is convex, so all of the segment but its end at x lies inside.
        closed = tuple(fact._replace(relation=">=") for fact in self.domain.hypotheses)
        x = evidence.point(fields.get("x"), self.domain._replace(hypotheses=closed))
        side = evidence.point(fields["from"], self.domain)
        require(x.point != side.point, "a limit is taken along a segment with a length")
        return Worst(Interval(self.approaching(x.point, side.point), upper), x.point, True)


def error_measures(error: Interval, tolerance: mpq = TIGHT) -> Measured:
    """Only a tight enclosure is called the sup error."""
    error = shortened(error, 128 + int(floor(TIGHT / tolerance).bit_length()))
    if error.width <= tolerance * error.low:
        return {"sup_error": error}
    lower: Measured = {"error_lower_bound": error.low} if error.low else {}
    return lower | {"error_upper_bound": error.high}
