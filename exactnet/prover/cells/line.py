"""Tools for terms in one variable: how finely to model them, where to cut, and closing moves."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from math import prod

from gmpy2 import mpq

from ...kernel import limits
from ...kernel.arithmetic.bernstein import Band, doubtful_place
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, floor, magnitude, two_to, write_number
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.arithmetic.scales import UNIT
from ...kernel.errors import Rejected
from ...kernel.evaluation import Valuation
from ...kernel.facts import Fact, Range
from ...kernel.gates import horner
from ...kernel.rules.expansion import Expander, approach_to
from ...kernel.rules.model import Frame, Modeller
from ...kernel.rules.region import is_affine, slopes
from ...kernel.terms import Terms
from ...kernel.work import metered, part
from ..points.rationals import simplest_between
from ..proof.certificate import Json

MOST_BITS = 2**11
_MOST_ORDER = 48
_SINGULAR = ("inverse", "log", "root", "power", "relu")  # the gates that are not analytic at 0
_EXPONENTIAL = {"exp": 1, "sigmoid": 1, "erf": 2, "erfc": 2}  # the power of z in the exponent
_UNDERFLOW_BITS = 2**15  # an enclosure so narrow is of an exponential, and not of 0
_LEAST_BYTES = 400  # of a certificate with a move
_WIDE = 16  # a cell whose ends have this ratio is cut by ratio


@contextmanager
def within_allowance() -> Iterator[None]:
    """Work that one move could not afford in a replay is given up."""
    with metered(_LEAST_BYTES), part(limits.MOVE_WORK_PER_BYTE):
        yield


def frame_for(low: mpq, high: mpq, bits: int, depth: int, anchor: int = 0, decay: int = 0) -> Frame:
    """For an error of 2^-bits of the summands, if each order gains `decay` bits, or else 3."""
    bits = min(max(bits, 16), MOST_BITS)
    most = _MOST_ORDER if bits < 400 else limits.MODEL_ORDER
    return Frame(low, high, anchor, min(2 + bits // max(decay, 3), most), bits + 12 + depth)


def sized(valuation: Valuation, poly: Poly) -> tuple[mpq, mpq]:
    """About |poly|, and the size of what cancels in working it out. Both may be 0."""
    with suppress(Rejected):
        while True:
            value, precision = Interval.of(valuation.column(poly)[0]), valuation.precision
            if value.width and magnitude(value.width) < -_UNDERFLOW_BITS:
                value = Interval.of(abs(value).high)
            if abs(value).low > value.width * 16 or not value.width or precision >= MOST_BITS // 2:
                sizes = [abs(c) * _size(valuation, m) for m, c in poly.coefficients.items()]
                return abs(value).low, max([value.width * two_to(precision - 2), *sizes])
            valuation = Valuation(valuation.terms, valuation.points, 4 * precision)
    return ZERO, ZERO


def _size(valuation: Valuation, monomial: Monomial) -> mpq:
    factors = (Interval.of(valuation.unknown(name)[0]) for name, n in monomial for _ in range(n))
    return prod((max(-factor.low, factor.high) for factor in factors), start=ONE)


class Landmarks:
    """The points at which some terms are not analytic, or at which they vanish."""

    def __init__(self, terms: Terms, polys: Sequence[Poly], index: int, zeros: Sequence[Poly]):
        self.terms, self.index, self._zeros = terms, index, list(zeros)
        self.atoms = [terms.atoms[name] for name in terms.reachable(polys)[1]]
        self._divisors = [*zeros, *(a.arguments[0] for a in self.atoms if a.gate == "inverse")]
        self._zeros += [atom.arguments[0] for atom in self.atoms if atom.gate in _SINGULAR]
        self._seen: dict[mpq, bool] = {}

    def has(self, x: mpq, precision: int) -> bool:
        if x not in self._seen:
            valuation = Valuation(self.terms, [[x] * (self.index + 1)], precision)
            self._seen[x] = False
            for poly in self._zeros:
                with suppress(Rejected):
                    value = Interval.of(valuation.column(poly)[0])
                    if not abs(value).low and magnitude(value.width) > -_UNDERFLOW_BITS:
                        self._seen[x] = True
                        break
        return self._seen[x]

    @cached_property
    def divides_by_zero(self) -> bool:
        """Whether a divisor, or one of the given terms, is exactly 0 at 0."""
        valuation = Valuation(self.terms, [[ZERO] * (self.index + 1)], 32)
        with suppress(Rejected):
            values = (valuation.column(poly)[0] for poly in self._divisors if not poly.is_constant)
            if any(Interval.of(value) == Interval.of(0) for value in values):
                self._seen[ZERO] = True
                return True
        return False

    def known_anchors(self, low: mpq, high: mpq) -> list[int]:
        """Those that an earlier look has found."""
        return [side for side, end in ((-1, low), (1, high)) if self._seen.get(end)]

    def is_near(self, x: mpq) -> bool:
        """Whether there seems to be one within a hair of x."""
        with suppress(Rejected):
            valuation = Valuation(self.terms, [[x] * (self.index + 1)], 192)
            sizes = (abs(Interval.of(valuation.column(poly)[0])).low for poly in self._zeros)
            return any(size < two_to(-128) for size in sizes)
        return True

    def anchors(self, low: mpq, high: mpq, precision: int) -> list[int]:
        return [side for side, end in ((-1, low), (1, high)) if self.has(end, precision)]

    def far_centres(self, low: mpq, high: mpq, steep: int) -> list[mpq]:
        """Centres for an expansion at infinity, if an exponent varies by more than `steep`."""
        centres = []
        ends = Valuation(self.terms, [[x] * (self.index + 1) for x in (low, high)], 64)
        for gate, (z, *_), _ in (atom for atom in self.atoms if atom.gate in _EXPONENTIAL):
            with suppress(Rejected):
                a, b = (Interval.of(v).low ** _EXPONENTIAL[gate] for v in ends.column(z))
                if abs(a - b) > steep:
                    centres += [-z.constant / c for _, c in slopes(z)] if is_affine(z) else []
                    centres.append(ZERO)
        return [centre for centre in dict.fromkeys(centres) if not low <= centre <= high][:2]

    def cut(self, low: mpq, high: mpq, precision: int) -> mpq:
        """At a landmark if one is found, and else nearer to an end that is one."""
        margin = (high - low) / 2**20
        simplest = simplest_between(low + margin, high - margin)
        if self.has(simplest, precision):
            return simplest
        if len(sides := self.anchors(low, high, precision)) == 1 and high - low <= 16:
            step = two_to(magnitude(high - low) - 2)
            return low + step if sides[0] < 0 else high - step
        return middle(low, high)


def middle(low: mpq, high: mpq) -> mpq:
    """A simple point inside. Where the interval spans many scales, it is at a middle scale."""
    if high <= 0:
        return -middle(-high, -low)
    if low < 0 and max(-low, high) > 64:
        return ZERO
    start = low if low > 0 else ONE
    if low >= 0 and high >= _WIDE * start:
        return two_to((magnitude(start) + magnitude(high)) // 2)
    step = two_to(magnitude(high - low) - 3)
    return ZERO if 0 < -low < 3 * high < -9 * low else floor((low + high) / 2 / step + HALF) * step


def breakpoint_in(modeller: Modeller, polys: Sequence[Poly]) -> mpq | None:
    """A point just beside one where a ReLU or floor of a smooth argument changes branch."""
    terms, (low, high, anchor, *_) = modeller.terms, modeller.frame
    for name in () if anchor else terms.reachable(polys)[1]:
        gate, arguments, _ = terms.atoms[name]
        if gate not in ("relu", "floor") or modeller.model(Poly.unknown(name)).analytic:
            continue
        coefficients, radius, exponent, _ = modeller.plain(arguments[0]).ball
        z, unit = list(map(mpq, coefficients)), two_to(exponent)
        first, last = horner(z, -ONE), horner(z, ONE)
        level = floor((first + last) * unit / 2 + HALF) / unit if gate == "floor" else ZERO
        margin = 16 * radius / abs(last - first) + two_to(-48) if first != last else ONE
        ends = [t for t, value in ((-ONE, first), (ONE, last)) if abs(value - level) <= 4 * radius]
        if margin > mpq(1, 16) or not (ends or (first - level) * (last - level) < 0):
            return None
        a, b = ends[:1] * 2 or (-ONE, ONE)
        while b - a > margin:
            t = (a + b) / 2
            a, b = (t, b) if (horner(z, t) > level) == (first > level) else (a, t)
        # The far side first, so that a second cut leaves the breakpoint in a narrow part.
        beside = (b + margin, b + 2 * margin) if a < 0 else (a - 2 * margin, a - margin)
        if all(abs(horner(z, t) - level) <= 4 * radius for t in beside):
            return None  # it only touches that level, so such cuts would creep
        return simplest_between(*((low + high + t * (high - low)) / 2 for t in beside))
    return None


class Doubt(Exception):
    """A band does not show a goal. It comes nearest to failing at this share of its interval."""

    def __init__(self, goal: Fact, share: mpq | None) -> None:
        self.goal, self.share = goal, share


def model_move(modeller: Modeller, goals: Sequence[Fact]) -> Json:
    for goal in goals:
        _check(goal, modeller.band(modeller.reduced(goal.poly).ball))
    return ["model", *modeller.frame[2:], [""] * len(goals)]


def expand_move(
    terms: Terms,
    index: int,
    values: Range,
    centre: mpq,
    far: bool,
    count: int,
    bits: int,
    goals: Sequence[Fact],
) -> Json:
    approach, least = approach_to(centre, far, values.low, values.high)
    expander = Expander(terms, index, approach, count, bits)
    for goal in goals:
        z = expander.expand(goal.poly)
        _check(goal, expander.band(z, next(iter(z), UNIT), least))
    return ["expand", write_number(centre), int(far), count, bits, [""] * len(goals)]


def _check(goal: Fact, band: Band) -> None:
    if goal.relation == "integer" or (goal.relation == "=" and (band.radius or any(band.row))):
        raise Doubt(goal, None)
    row = band.lower(-1 if goal.relation == "!=" and band.row[0] <= 0 else 1)
    if (share := doubtful_place(row, goal.relation in (">", "!="))) is not None:
        raise Doubt(goal, share)
