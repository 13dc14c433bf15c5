"""Asymptotic expansions of terms in one variable, beside a point or towards infinity.

An expansion is a sum of coefficient * scale that equals the term for every t up to some reach. A
coefficient is exact, or else an interval in which it may vary with t. Exact coefficients can
cancel, and that is what shows a limit, or the order of a zero.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from itertools import accumulate
from math import factorial, prod
from typing import NamedTuple

from gmpy2 import mpq

from .. import limits
from ..arithmetic.bernstein import Band, bernstein
from ..arithmetic.interval import Interval, round_down
from ..arithmetic.numbers import ONE, ZERO, floor, power
from ..arithmetic.polynomial import Poly
from ..arithmetic.scales import LOG, UNIT, Scale, Scales
from ..errors import Rejected, require
from ..gates import OPAQUE, GateName, Parameter, exponent_of, horner, taylor_series
from ..terms import Terms
from ..work import spend
from .constants import Coefficient, Constants

Expansion = dict[Scale, Coefficient]  # the fastest growing first
_ONE: Expansion = {UNIT: Poly.of(1)}
_SHARE = Interval(ZERO, ONE)
_COUNTS = (2, 4, 8, 16, 32, 64)  # of terms kept, until one survives the cancelling


class Approach(NamedTuple):
    """x = centre + side * s, or centre + side / s if `far`, for 0 < s <= reach."""

    centre: mpq
    side: int
    far: bool = False
    reach: mpq = mpq(1, 2**256)


def approach_to(centre: mpq, far: bool, low: mpq, high: mpq) -> tuple[Approach, mpq]:
    """The approach that takes in an interval, and the least s there. A point has no side."""
    if low == high:
        return Approach(low, 0), ZERO
    require(not low < centre < high, "the centre of an expansion lies inside the cell")
    side, (near, away) = 1 if centre <= low else -1, sorted(abs(x - centre) for x in (low, high))
    if not far:
        return Approach(centre, side, far, away), near
    require(near, "the centre of an expansion at infinity touches the cell")
    return Approach(centre, side, far, 1 / near), 1 / away


class Expander:
    """Expansions keep `count` terms. Their t is s, scaled down if need be to stay below 1/4."""

    def __init__(
        self, terms: Terms, index: int, approach: Approach, count: int, precision: int = 128
    ) -> None:
        self.terms, self.index, self.count, self.precision = terms, index, count, precision
        self.constants, (centre, side, far, reach) = Constants(terms, precision), approach
        self.stretch = max(4 * reach, ONE)
        self.scales = Scales(reach / self.stretch, self.constants.enclosed)
        scale, step = (
            (Scale(-ONE), side / self.stretch) if far else (Scale(ONE), side * self.stretch)
        )
        self._known = {-1 - index: self._sum([(UNIT, Poly.of(centre)), (scale, Poly.of(step))])}

    def expand(self, poly: Poly) -> Expansion:
        if not poly.unknowns() <= self._known.keys():
            indices, atoms = self.terms.reachable([poly])
            require(set(indices) <= {self.index}, "expected a term in one variable")
            for name in atoms:
                if name not in self._known:
                    gate, arguments, parameter = self.terms.atoms[name]
                    self._known[name] = self._gate(gate, parameter, *map(self.expand, arguments))
        require(poly.degree <= limits.MODEL_ORDER, "a power is too high to expand")
        parts: list[tuple[Scale, Coefficient]] = []
        for monomial, c in poly.coefficients.items():
            factors = [self._known[name] for name, n in monomial for _ in range(n)]
            parts += self._scaled(reduce(self._times, factors or [_ONE]), Poly.of(c)).items()
        return self._sum(parts)

    def values(self, z: Expansion, unit: Scale = UNIT) -> Interval:
        """The range of z / unit. Rejected unless every other scale in it is seen to be smaller."""
        low = high = ZERO
        for scale, c in z.items():
            values = self.constants.enclosed(c)
            if scale == unit:
                low, high = low + values.low, high + values.high
            else:
                size = self.scales.greatest(scale.over(unit))
                low, high = low + min(values.low, ZERO) * size, high + max(values.high, ZERO) * size
        return Interval(low, high).rounded(self.precision) if low < high else Interval(low, high)

    def band(self, z: Expansion, unit: Scale, least: mpq) -> Band:
        """z / unit, as s runs from `least` to the reach. What is not a power of t is enclosed."""
        middles, radius = [ZERO], ZERO
        for scale, c in z.items():
            k, values = scale.over(unit).power, self.constants.enclosed(c)
            if scale.over(unit) != Scale(k) or k not in range(limits.MODEL_ORDER):
                k, values = ZERO, self.values({scale: c}, unit)
            middles += [ZERO] * (int(k) + 1 - len(middles))
            middles[int(k)] += values.middle
            radius += values.width / 2 * power(self.scales.reach, int(k))
        row, bottom = bernstein(middles, least / self.stretch, self.scales.reach)
        top, below = (radius * bottom).numerator, (radius * bottom).denominator
        return Band([c * below for c in row], top, mpq(1, bottom * below))

    def _sum(self, parts: Iterable[tuple[Scale, Coefficient]]) -> Expansion:
        """The last term that is kept takes in the smaller ones."""
        total: Expansion = {}
        for scale, c in parts:
            spend(8 + self.precision // 16)
            total[scale] = self.constants.plus(total[scale], c) if scale in total else c
        scales = self.scales.ordered(s for s, c in total.items() if not _is_zero(c))
        kept = {scale: total[scale] for scale in scales[: self.count]}
        if len(scales) > self.count:
            last = scales[self.count - 1]
            kept[last] = self.values({s: total[s] for s in scales[self.count - 1 :]}, last)
        return kept

    def _plus(self, *summands: Expansion) -> Expansion:
        return self._sum(pair for summand in summands for pair in summand.items())

    def _scaled(self, z: Expansion, c: Coefficient, scale: Scale = UNIT) -> Expansion:
        return {s.times(scale): self.constants.times(a, c) for s, a in z.items()}

    def _times(self, left: Expansion, right: Expansion) -> Expansion:
        return self._plus(*(self._scaled(left, c, scale) for scale, c in right.items()))

    def _horner(self, coefficients: Sequence[Coefficient], z: Expansion) -> Expansion:
        total: Expansion = {}
        for c in reversed(coefficients):
            total = self._plus({UNIT: c}, *(self._scaled(total, a, s) for s, a in z.items()))
        return total

    def _series(
        self, gate: GateName, parameter: Parameter, z: Expansion, known: Sequence[Coefficient]
    ) -> Expansion:
        """Taylor's theorem about z's constant, whose first coefficients are `known` exactly."""
        rest, count = {s: c for s, c in z.items() if s != UNIT}, self.count
        if not rest:
            return self._plus({UNIT: known[0]})
        centre, coefficients = self.constants.enclosed(z.get(UNIT, Poly.of(0))), [*known[:count]]
        if len(known) < count:
            coefficients += taylor_series(gate, parameter, centre, count, self.precision)[
                len(known) :
            ]
        # The rest's range holds 0, so z's holds every point between the constant and z.
        last = taylor_series(gate, parameter, self.values(z), count + 1, self.precision)[-1]
        return self._horner([*coefficients, last], rest)

    def _sign(self, z: Expansion) -> int:
        """0 where it is not seen to keep one."""
        values = self.values(z, next(iter(z), UNIT))
        return (values.low > 0) - (values.high < 0)

    def _factored(self, z: Expansion) -> tuple[Scale, Coefficient, Expansion]:
        """The leading term, and z divided by it, which is positive."""
        require(self._sign(z), "a term is not separated from zero")
        (lead, c), *rest = z.items()
        small = self._scaled(dict(rest), self.constants.apply("inverse", c), UNIT.over(lead))
        return lead, c, _ONE | small

    def _gate(self, gate: GateName, parameter: Parameter, *arguments: Expansion) -> Expansion:
        if gate == "pi":
            return {UNIT: self.constants.pi}
        if gate == "product":
            return self._times(*arguments)
        require(gate not in OPAQUE, f"the gate {gate} has no expansion")
        z, negated = arguments[0], self._scaled(arguments[0], Poly.of(-1))
        if not z and len(arguments) == 1:
            return self._plus({UNIT: self.constants.apply(gate, Poly.of(0), parameter)})
        if gate == "polynomial":
            return self._polynomial(parameter, z)
        if gate == "relu":
            values = self.values(z, lead := next(iter(z)))
            return z if values.low >= 0 else self._plus({lead: _SHARE * max(values.high, ZERO)})
        if gate == "floor":
            return self._floor(z)
        if gate in ("inverse", "root", "power"):
            return (
                self._power(gate, parameter, z) if gate == "inverse" or self._sign(z) >= 0 else {}
            )
        if gate == "log":
            return self._log(z)
        if gate == "exp":
            return self._exp(z)
        if gate == "sigmoid":
            return self._power("inverse", (), self._plus(_ONE, self._exp(negated)))
        require(gate in ("sin", "cos", "atan", "erf", "erfc"), f"the gate {gate} has no expansion")
        if self.scales.compared(next(iter(z)), UNIT) >= 0:
            return self._series(gate, (), z, self._coefficients(gate, z.get(UNIT, Poly.of(0))))
        if gate in ("sin", "cos"):
            return {UNIT: Interval(-ONE, ONE)}
        small, sign = self._power("inverse", (), z), Poly.of(self._sign(z))
        if gate == "atan":
            rest = self._scaled(self._gate(gate, (), small), Poly.of(-1))
            return self._plus({UNIT: self.constants.pi * sign / 2}, rest)
        tail = self._tail(z, negated, small)
        if gate == "erfc":
            return self._plus({UNIT: 1 - sign}, tail)
        return self._plus({UNIT: sign}, self._scaled(tail, Poly.of(-1)))

    def _coefficients(self, gate: GateName, c: Coefficient) -> list[Coefficient]:
        """The first Taylor coefficients at c, as far as they have a simple exact form."""
        constants, orders = self.constants, range(self.count)
        value = constants.apply(gate, c)
        if gate in ("exp", "sin", "cos"):
            slope = (
                value if gate == "exp" else constants.apply("cos" if gate == "sin" else "sin", c)
            )
            signs = {"exp": (1, 1, 1, 1), "sin": (1, 1, -1, -1), "cos": (1, -1, -1, 1)}[gate]
            factors = [Poly.of(mpq(signs[k % 4], factorial(k))) for k in orders]
            return [constants.times(slope if k % 2 else value, factors[k]) for k in orders]
        if not (_is_zero(c) or (isinstance(c, Poly) and self.terms.simplifies)):
            return [value]
        # The slopes follow the recurrences of arithmetic/series.py.
        plus, times, square = constants.plus, constants.times, constants.times(c, c)
        if gate == "atan":
            first = constants.apply("inverse", plus(square, Poly.of(1)))
        else:
            height = self.terms.inverse(self.terms.root(constants.pi)) * (
                2 if gate == "erf" else -2
            )
            first = times(height, constants.apply("exp", times(square, Poly.of(-1))))
        slopes: list[Coefficient] = [Poly.of(0), first]
        for k in orders[1:-1]:
            last = times(c, slopes[-1])
            if gate == "atan":
                following = times(plus(plus(last, last), slopes[-2]), -first)
            else:
                following = times(plus(last, slopes[-2]), Poly.of(mpq(-2, k)))
            slopes.append(following)
        return [value, *(times(slopes[k], Poly.of(mpq(1, k))) for k in orders[1:])]

    def _polynomial(self, coefficients: Parameter, z: Expansion) -> Expansion:
        """Where z is small, the high powers are enclosed at once."""
        count = self.count + next((k for k, c in enumerate(coefficients) if c), 0)
        if len(coefficients) <= count + 1 or self.scales.compared(next(iter(z)), UNIT) <= 0:
            return self._horner(list(map(Poly.of, coefficients)), z)
        size = -round_down(-abs(self.values(z)).high, 8)
        spread = size * horner(list(map(abs, coefficients[count + 1 :])), size)
        rest = (Interval(-spread, spread) + coefficients[count]).rounded(self.precision)
        return self._horner([*map(Poly.of, coefficients[:count]), rest], z)

    def _floor(self, z: Expansion) -> Expansion:
        with suppress(Rejected):
            values = self.values(z)
            for k in (floor(values.low), floor(values.high)):
                above, below = (self._plus(z, {UNIT: Poly.of(-n)}) for n in (k, k + 1))
                if (not above or self._sign(above) > 0) and self._sign(below) < 0:
                    return self._plus({UNIT: Poly.of(k)})
        return self._plus(z, {UNIT: -_SHARE})

    def _power(self, gate: GateName, parameter: Parameter, z: Expansion) -> Expansion:
        (lead, c, ratio), p = self._factored(z), exponent_of(gate, parameter)
        binomials = accumulate(range(self.count), lambda b, k: b * (p - k) / (k + 1), initial=ONE)
        series = self._series(gate, parameter, ratio, list(map(Poly.of, binomials)))
        return self._scaled(series, self.constants.apply(gate, c, parameter), UNIT.times(lead, p))

    def _log(self, z: Expansion) -> Expansion:
        lead, c, ratio = self._factored(z)
        require(self._sign(z) > 0 and not lead.logs, "a logarithm has no expansion here")
        known = [Poly.of(mpq((-1) ** (k + 1), k) if k else 0) for k in range(self.count)]
        large: Expansion = {LOG: Poly.of(-lead.power), UNIT: self.constants.apply("log", c)}
        return self._plus(dict(lead.growth), large, self._series("log", (), ratio, known))

    def _exp(self, z: Expansion) -> Expansion:
        """The growing terms go into the scale. One that is not exact goes in at its greatest."""
        growth, rest = dict[Scale, Poly](), dict(z)
        share: Coefficient = Poly.of(1)
        for scale, c in z.items():
            if self.scales.compared(scale, UNIT) < 0:
                require(not any(s.growth for s, _ in scale.growth), "exp is nested too deeply")
                growth[scale] = c if isinstance(c, Poly) else Poly.of(c.high)
                share = share if isinstance(c, Poly) else _SHARE
                del rest[scale]
        rate = growth.pop(LOG).constant if growth.get(LOG, self.constants.pi).is_constant else ZERO
        scale = Scale(-rate, ZERO, frozenset(p for p in growth.items() if p[1].coefficients))
        series = self._series(
            "exp", (), rest, self._coefficients("exp", rest.get(UNIT, Poly.of(0)))
        )
        return self._scaled(series, share, scale)

    def _tail(self, z: Expansion, negated: Expansion, inverse: Expansion) -> Expansion:
        """sign(z) erfc|z|, by its asymptotic series. The rest is a share of the next term."""
        known = [
            prod(mpq(1 - 2 * j, 2) for j in range(1, k + 1)) * ONE for k in range(self.count + 1)
        ]
        series = self._horner(
            [*map(Poly.of, known[:-1]), _SHARE * known[-1]], self._times(inverse, inverse)
        )
        bell = self._scaled(
            self._exp(self._times(z, negated)),
            self.terms.inverse(self.terms.root(self.constants.pi)),
        )
        return self._times(bell, self._times(inverse, series))


def _is_zero(c: Coefficient) -> bool:
    return not c.coefficients if isinstance(c, Poly) else c.low == 0 == c.high


class Lead(NamedTuple):
    """A term is `scale` times a function with these `values`, which tends to the `coefficient`."""

    scale: Scale
    coefficient: Coefficient
    values: Interval
    trend: int  # of the scale: 1 to infinity, -1 to zero, and 0 if it is constant


class Leads:
    """Leading terms along one approach."""

    def __init__(self, terms: Terms, index: int, approach: Approach) -> None:
        self._expander = cache(partial(Expander, terms, index, approach))

    def of(self, poly: Poly, enough: int = 1) -> Lead:
        """With ever more terms, until it is exact or stops changing, or is O(t^enough)."""
        found, small = None, Scale(mpq(enough))
        for count in _COUNTS:
            with suppress(Rejected):
                expander = self._expander(count)
                z, scales = expander.expand(poly), expander.scales
                scale, c = next(iter(z.items()), (small, Poly.of(0)))
                trend = -scales.compared(scale, UNIT)
                scales.greatest(UNIT.over(scale) if trend > 0 else scale)
                is_settled = isinstance(c, Poly) or (found is not None and found.scale == scale)
                found = Lead(scale, c, expander.values(z, scale), trend)
                if is_settled or scales.compared(scale, small) >= 0:
                    return found
        if found is None:
            raise Rejected("a term has no expansion there")
        return found
