"""The sup error of an approximation: a lemma bounds it above, and one point bounds it below."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ZERO, bit_size, floor, read_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_object
from ..kernel.errors import require
from ..kernel.evaluation import Point, evaluate
from ..kernel.facts import Domain, Fact, within
from ..kernel.rules.points import limit, read_point
from ..kernel.terms import Terms
from ..kernel.work import part
from .evidence import Condition, Evidence, Measured

TIGHT = mpq(1, 10**6)


class Worst(NamedTuple):
    """An enclosure of the sup, and a point where the error reaches or tends to its lower end."""

    error: Interval
    x: list[mpq] | None
    approached: bool = False


class Deviation(NamedTuple):
    """The greatest |error| over the domain and the outputs, relative to |target| if given."""

    domain: Domain
    errors: Sequence[Poly]
    targets: Sequence[Poly] = ()

    def facts(self, terms: Terms, bound: Poly | mpq) -> list[Fact]:
        scales = [terms.absolute(t) for t in self.targets] or [Poly.of(1)] * len(self.errors)
        pairs = zip(self.errors, scales, strict=True)
        return [fact for error, scale in pairs for fact in within(error, scale * bound)]

    def at(self, terms: Terms, point: Point, precision: int) -> Interval:
        """The error at a point. A relative error is left out where its target may be 0."""
        sizes = [abs(value_at(terms, error, point, precision)) for error in self.errors]
        for i, target in enumerate(self.targets):
            scale = abs(value_at(terms, target, point, precision))
            sizes[i] = sizes[i] * scale.inverse() if scale.low else Interval.of(0)
        return Interval(max(size.low for size in sizes), max(size.high for size in sizes))

    def is_measurable_at(self, terms: Terms, point: Point, precision: int) -> bool:
        """Whether `at` leaves nothing out, so that its upper end is a bound too."""
        return all(abs(value_at(terms, target, point, precision)).low for target in self.targets)

    def approaching(self, terms: Terms, point: Point, side: Point) -> mpq:
        """The limit of the error at `point`, along the segment from `side`."""
        require(not any(values.integer for values in self.domain), "a limit needs real inputs")
        ratios = list(self.errors)
        for i, target in enumerate(self.targets):
            ratios[i] = terms.product(ratios[i], terms.inverse(target))
        return max(abs(limit(terms, ratio, point, side)) for ratio in ratios)

    def worst(self, evidence: Evidence, offer: object) -> Worst:
        fields = read_object(offer, ("upper",), optional=("x", "from"))
        terms, upper = evidence.terms, read_number(fields["upper"])
        require(upper >= 0, "an error bound cannot be negative")
        evidence.require(Condition("the error bound", self.domain, self.facts(terms, upper)))
        if fields.keys() == {"upper"}:
            return Worst(Interval(ZERO, upper), None)
        x = read_point(fields.get("x"), self.domain)
        if "from" in fields:
            lower = self.approaching(terms, x, read_point(fields["from"], self.domain))
        else:
            lower = self.at(terms, x, evidence.precision).low
        return Worst(Interval(lower, upper), x, "from" in fields)


def value_at(terms: Terms, poly: Poly, point: Point, precision: int) -> Interval:
    """Evaluate at a point of the certificate's choosing, which may be very long."""
    with part(limits.MOVE_WORK_PER_BYTE):
        return evaluate(terms, poly, point, precision)


def shortened(enclosure: Interval, bits: int = 128) -> Interval:
    """The same enclosure, with a very long end rounded outward."""
    if enclosure.width == 0:
        return enclosure
    rounded = enclosure.rounded(bits)
    low, high = (bit_size(end) <= bits + 32 for end in (enclosure.low, enclosure.high))
    return Interval(enclosure.low if low else rounded.low, enclosure.high if high else rounded.high)


def error_measures(error: Interval, tolerance: mpq = TIGHT) -> Measured:
    """Only a tight enclosure is called the sup error."""
    error = shortened(error, 128 + int(floor(TIGHT / tolerance).bit_length()))
    if error.width <= tolerance * error.low:
        return {"sup_error": error}
    lower: Measured = {"error_lower_bound": error.low} if error.low else {}
    return lower | {"error_upper_bound": error.high}
