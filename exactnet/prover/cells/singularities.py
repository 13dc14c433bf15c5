"""Where terms in one variable are not analytic, and so where to anchor a model or to cut."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from gmpy2 import mpq

from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, floor, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import Valuation
from ...kernel.gates import horner
from ...kernel.rules.model import Modeller
from ...kernel.rules.region import is_affine, slopes
from ...kernel.terms import Terms
from ..points.rationals import bisected, simplest_between

_SINGULAR = ("inverse", "log", "root", "power", "relu")  # the gates that are not analytic at 0
_EXPONENTIAL = {"exp": 1, "sigmoid": 1, "erf": 2, "erfc": 2}  # the power of z in the exponent
UNDERFLOW_BITS = 2**15  # an enclosure so narrow is of an exponential, and not of 0
_WIDE = 16  # a cell whose ends have this ratio is cut by ratio


class Landmarks:
    """The points at which some terms are not analytic, or at which one of the others vanishes."""

    def __init__(
        self,
        terms: Terms,
        polys: Sequence[Poly],
        index: int,
        zeros: Sequence[Poly] = (),
        divisors: Sequence[Poly] = (),
    ) -> None:
        self.terms, self.index = terms, index
        self.atoms = [terms.atoms[name] for name in terms.reachable(polys)[1]]
        self.gates = {atom.gate for atom in self.atoms}
        own = [poly for poly in divisors if not poly.is_constant]
        self._divisors = own + [atom.arguments[0] for atom in self.atoms if atom.gate == "inverse"]
        self._zeros = [*zeros, *own, *(a.arguments[0] for a in self.atoms if a.gate in _SINGULAR)]
        self._is_relative, self._seen = bool(own), dict[mpq, bool]()

    def has(self, x: mpq, precision: int) -> bool:
        if x not in self._seen:
            valuation = Valuation(self.terms, [[x] * (self.index + 1)], precision)
            self._seen[x] = False
            for poly in self._zeros:
                with suppress(Rejected):
                    value = Interval.of(valuation.column(poly)[0])
                    if not abs(value).low and magnitude(value.width) > -UNDERFLOW_BITS:
                        self._seen[x] = True
                        break
        return self._seen[x]

    def divides_by_zero(self, low: mpq, high: mpq) -> bool:
        """Whether a divisor vanishes at 0, the usual place, and that is in the interval."""
        return low <= 0 <= high and self._divides_at_zero

    @cached_property
    def _divides_at_zero(self) -> bool:
        valuation = Valuation(self.terms, [[ZERO] * (self.index + 1)], 32)
        with suppress(Rejected):
            values = (Interval.of(valuation.column(poly)[0]) for poly in self._divisors)
            return Interval.of(0) in values
        return False

    def known_anchors(self, low: mpq, high: mpq) -> list[int]:
        """Those that are known to be needed, for a divisor."""
        ends = ((-1, low), (1, high)) if low < high else ()
        if self.divides_by_zero(low, high):
            return [side for side, end in ends if not end]
        return [side for side, end in ends if self._is_relative and self._seen.get(end)]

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

    def cut(self, low: mpq, high: mpq, precision: int, haste: int = 0) -> mpq:
        """At a landmark if one is found, or else 2 + `haste` halvings from an end that is one."""
        if low < 0 < high and self._divides_at_zero:
            return ZERO
        margin = (high - low) / 2**20
        simplest = simplest_between(low + margin, high - margin)
        if self.has(simplest, precision):
            return simplest
        if len(sides := self.anchors(low, high, precision)) == 1 and high - low <= 16:
            step = two_to(magnitude(high - low) - 2 - haste)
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
        a, b = ends[:1] * 2 or bisected(lambda t: horner(z, t) > level, -ONE, ONE, margin)  # noqa: B023
        # The far side first, so that a second cut leaves the breakpoint in a narrow part.
        beside = (b + margin, b + 2 * margin) if a < 0 else (a - 2 * margin, a - margin)
        if all(abs(horner(z, t) - level) <= 4 * radius for t in beside):
            return None  # it only touches that level, so such cuts would creep
        return simplest_between(*((low + high + t * (high - low)) / 2 for t in beside))
    return None
