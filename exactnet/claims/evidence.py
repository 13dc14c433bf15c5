"""What a certificate offers in support of a claim, and what is found from it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, cast

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import bit_size, read_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_integer, read_list, read_object
from ..kernel.errors import at, require
from ..kernel.evaluation import Point, Valuation
from ..kernel.facts import Fact, Range
from ..kernel.graph import Graph
from ..kernel.rules.integral import absolute_integral
from ..kernel.rules.table import Table
from ..kernel.rules.theory import Theory
from ..kernel.terms import Terms
from ..kernel.work import part
from .approach import Towards
from .sequent import Goal

Measure = int | mpq | Interval
Measured = dict[str, Measure]


class Witness(NamedTuple):
    """Where a claim fails: at `x`, or somewhere on the segment `pole`."""

    reason: str
    x: list[mpq] | None = None
    pole: tuple[list[mpq], list[mpq]] | None = None


class Worst(NamedTuple):
    """An enclosure of the sup, and a point where the error reaches or tends to its lower end."""

    error: Interval
    x: list[mpq] | None
    approached: bool = False


class At:
    """Terms at a point of the certificate's choosing, which may be very long."""

    def __init__(self, terms: Terms, point: Point, precision: int) -> None:
        self.point, self._valuation = list(point), Valuation(terms, [point], precision)

    def value(self, poly: Poly) -> Interval:
        with part(limits.MOVE_WORK_PER_BYTE):
            return Interval.of(self._valuation.column(poly)[0])

    def holds(self, fact: Fact) -> bool:
        """Whether it is seen to hold. It may be seen neither to hold nor to fail."""
        return fact.holds_on(self.value(fact.poly))

    def fails(self, fact: Fact) -> bool:
        return fact.fails_on(self.value(fact.poly))


class Evidence:
    """Nothing that is found here counts until `finish` has returned.

    The lemmas are replayed last, so that a certificate with any other flaw is refused at once.
    """

    def __init__(self, terms: Terms, nodes: Sequence[Poly], proof: dict[str, Any]) -> None:
        self.terms, self.table = terms, Table(terms, nodes)
        self.precision = read_integer(proof["precision"], 2, limits.PRECISION)
        require(isinstance(proof["data"], dict), "the proof's data must be an object")
        self._data, self._lemmas = dict(proof["data"]), read_list(proof["lemmas"])
        self._required: list[Goal] = []
        self.measured: Measured = {}
        # Gives the L1 error, if it is yet to be worked out. No verdict rests on it.
        self.pending: Callable[[], Measured] | None = None
        self.witness: Witness | None = None
        self.worst: Worst | None = None
        self.towards: Towards | None = None  # in place of the point of either
        self.example: list[mpq] | None = None  # a point that meets the hypotheses
        self.names: Sequence[str] = ()  # of the coordinates of those points
        self.remark: str | None = None
        self.competitor: Graph | None = None  # the member of a class for which a claim fails
        self.alternations: list[Any] = []  # each a sign_alternation.Alternation
        with part(limits.ALGEBRA_WORK_PER_BYTE):
            for number, row in enumerate(read_list(proof["terms"])):
                with at(f"term {number}"):
                    self.table.add(row)

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def take(self, key: str) -> Any:
        require(key in self._data, f"the proof gives no {key!r}")
        return self._data.pop(key)

    @contextmanager
    def reading(self, data: object) -> Iterator[None]:
        """Inside, the data is this object, all of which must be used."""
        require(isinstance(data, dict), "the proof's data must be an object")
        outer, self._data = self._data, dict(cast(dict[str, Any], data))
        yield
        read_object(self._data, ())
        self._data = outer

    def cite(self, theorem: str) -> None:
        self.table.cited[theorem] = None

    def require(self, *goals: Goal) -> None:
        self._required += goals

    @cached_property
    def theory(self) -> Theory:
        theory = Theory(self.table)
        with part(limits.ALGEBRA_WORK_PER_BYTE):
            for number, lemma in enumerate(self._lemmas):
                with at(f"lemma {number}"):
                    theory.add(lemma)
        return theory

    def finish(self) -> None:
        """Check that all the data was used, and that the lemmas prove every required goal."""
        read_object(self._data, ())
        theory = self.theory  # every lemma is replayed, needed or not
        for goal in self._required:
            theory.require(goal.hypotheses, goal.facts, f"that {goal.text}")

    def measure_pending(self) -> None:
        if self.pending is not None:
            self.measured, self.pending = self.measured | self.pending(), None

    def point(self, value: object, goal: Goal) -> At:
        """A point that is seen to meet the goal's hypotheses."""
        point = [read_number(item) for item in read_list(value, goal.dimension)]
        found = At(self.terms, point, self.precision)
        inside = all(map(found.holds, goal.hypotheses))
        require(inside, "a point lies outside the domain, or is not seen to meet a hypothesis")
        return found

    def reported(self, point: At, goal: Goal) -> list[mpq]:
        self.names = goal.names
        return [point.value(poly).low for poly in goal.shown] or point.point

    def integral(self, key: str, poly: Poly, values: Range) -> Interval:
        """Enclose the integral of |poly|, with the cut points given under `key`."""
        fields = read_object(self.take(key), ("order", "points"))
        order = read_integer(fields["order"], 1, limits.TAYLOR_ORDER)
        points = [read_number(point) for point in read_list(fields["points"])]
        return absolute_integral(self.terms, poly, values, points, order, self.precision)


def shortened(enclosure: Interval, bits: int = 128) -> Interval:
    """The same enclosure, with a very long end rounded outward."""
    if enclosure.width == 0:
        return enclosure
    rounded = enclosure.rounded(bits)
    low, high = (bit_size(end) <= bits + 32 for end in (enclosure.low, enclosure.high))
    return Interval(enclosure.low if low else rounded.low, enclosure.high if high else rounded.high)


def simplest(enclosure: Interval) -> mpq | Interval:
    return enclosure.low if enclosure.width == 0 else shortened(enclosure)
