"""Enclosing terms in one variable by balls of functions.

On an interval, x = middle + t * half its width, for |t| <= 1. With an anchor, which is one of the
two ends, x runs from there to the other end as t runs over (0, 1]. Zeros at the anchor are then
divided out, so that sin(x)/x has a model at 0 and x - sin(x) is seen to be positive there.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, reduce
from typing import NamedTuple

from gmpy2 import mpq, mpz

from .. import limits
from ..arithmetic import interval
from ..arithmetic.balls import UNIT_BALL, Ball, Balls
from ..arithmetic.bernstein import Band, on_unit_interval, shifted
from ..arithmetic.interval import Interval, round_down
from ..arithmetic.numbers import ONE, ZERO, floor, two_to
from ..arithmetic.polynomial import Monomial, Poly
from ..arithmetic.scales import Scale
from ..document import read_integer
from ..errors import Rejected, require
from ..evaluation import Valuation
from ..gates import GateName, Parameter, enclosed_value, exponent_of
from ..terms import Terms
from .expansion import Approach, Leads
from .region import is_affine

_STEEP_BITS, _HUGE_BITS = 3, 12  # of how far an exponent varies, and of its size
_TAIL = 6  # from here on, erfc may be modelled by its asymptotic series
_SHARP_BITS = 8  # a ball with fewer bits than this is compared with the gate's plain range


class Frame(NamedTuple):
    """An interval, and how finely to model on it. The anchor is -1 for low, 1 for high, or 0."""

    low: mpq
    high: mpq
    anchor: int
    order: int
    precision: int


def read_frame(low: mpq, high: mpq, anchor: object, order: object, precision: object) -> Frame:
    return Frame(
        low,
        high,
        read_integer(anchor, -1, 1),
        read_integer(order, 1, limits.MODEL_ORDER),
        read_integer(precision, 16, limits.PRECISION),
    )


class Model(NamedTuple):
    """A function in the ball, times t^power, and times exp of one in `growth` if there is that.

    Unless it is `analytic`, a ball's rest may be any function. A ball is symmetric, so a plain
    range is kept too, where one is known and there is no such factor.
    """

    ball: Ball
    power: int = 0
    growth: Ball | None = None
    analytic: bool = True
    values: Interval | None = None


_ONE, _T = Model(UNIT_BALL), Model(Ball([mpz(0), mpz(1)], mpz(0), 0, mpz(1)))


class Modeller:
    def __init__(self, terms: Terms, index: int, frame: Frame) -> None:
        self.terms, self.index, self.frame = terms, index, frame
        self.balls, (low, high) = Balls(frame.order, frame.precision), frame[:2]
        require(low < high or not frame.anchor, "an interval with an anchor needs a length")
        self.origin = (low + high + frame.anchor * (high - low)) / 2
        self.step = (low - high) * frame.anchor if frame.anchor else (high - low) / 2
        self._constant, self._valuation = set[int](), Valuation(terms, [()], frame.precision)
        self._known: dict[int, Model] = {}
        self._models: dict[Poly, Model] = {}

    @cached_property
    def _leads(self) -> Leads:
        return Leads(self.terms, self.index, Approach(self.origin, -self.frame.anchor))

    @cached_property
    def _at_anchor(self) -> Valuation:
        return Valuation(self.terms, [[self.origin] * (self.index + 1)], self.frame.precision)

    def model(self, poly: Poly) -> Model:
        if (model := self._models.get(poly)) is None:
            model = self._models[poly] = self._model(poly)
        return model

    def _model(self, poly: Poly) -> Model:
        if not poly.unknowns() - {-1 - self.index} <= self._known.keys():
            indices, atoms = self.terms.reachable([poly])
            require(set(indices) <= {self.index}, "expected a term in one variable")
            for name in atoms:
                if name in self._known:
                    continue
                if self._constant.issuperset(self.terms.reads[name]):
                    self._constant.add(name)
                    value = Interval.of(self._valuation.unknown(name)[0])
                    self._known[name] = Model(self.balls.constant(value))
                else:
                    self._known[name] = self._gate(*self.terms.atoms[name])
        x, summands = ((-1 - self.index, 1),), poly.coefficients
        parts = [(c, self._monomial(m)) for m, c in summands.items() if m and m != x]
        if len(summands) == 1 and parts and parts[0][0] == 1 and parts[0][1].ball.norm:
            return parts[0][1]
        ranges = [part.values * c for c, part in parts if part.values]
        is_known = len(ranges) == len(parts) > 0 and x not in summands
        # The affine part is exact, however much of it cancels.
        start, slope = self._along(poly)
        parts = [
            (c, part) for c, part in (*parts, (start, _ONE), (slope, _T)) if c and part.ball.norm
        ]
        unit = _ONE
        if any(part.power or part.growth for _, part in parts):
            unit = Model(UNIT_BALL, min(part.power for _, part in parts), _highest(parts))
            parts = [(c, self.in_units(part, unit)) for c, part in parts]
        ball = self.balls.combination([(c, part.ball) for c, part in parts])
        values = sum(ranges, Interval.of(start)) if is_known and unit == _ONE else None
        return Model(ball, unit.power, unit.growth, all(part.analytic for _, part in parts), values)

    def reduced(self, poly: Poly, enough: int = limits.DENSE_DEGREE) -> Model:
        """The model, with the zero that the term is known to have at the anchor divided out."""
        model = self.model(poly)
        ball, power = model[:2]
        if not (self.frame.anchor and model.analytic and ball.norm) or power >= enough:
            return model
        small = [abs(c) <= ball.radius for c in ball.coefficients]
        most = min(power + [*small, False].index(False), enough)
        if most == power or (most == 1 and self._vanishes(poly)):
            order = most
        else:
            lead = self._leads.of(poly, most).scale
            order = min(int(floor(lead.power)), most) if lead == Scale(lead.power) else power
        if order <= power:
            return model
        return Model(self.balls.shifted(ball, power - order), order, model.growth)

    def _vanishes(self, poly: Poly) -> bool:
        """Whether it is 0 at the anchor, and continuous there, as nothing in it jumps or grows."""
        atoms = self.terms.reachable([poly])[1]
        is_bounded = all(self._known[name].power >= 0 for name in atoms)
        with suppress(Rejected):
            if is_bounded and all(self.terms.atoms[name].gate != "floor" for name in atoms):
                return Interval.of(self._at_anchor.column(poly)[0]) == Interval.of(0)
        return False

    def plain(self, poly: Poly) -> Model:
        """The model with no factor."""
        model = self.model(poly)
        return self.in_units(self.reduced(poly) if model.power < 0 else model, _ONE)

    def in_units(self, model: Model, unit: Model) -> Model:
        """The same function, with the other model's factors.

        Two growths cancel exactly only if they are one object, and so stand for one function.
        """
        if model.growth is not unit.growth:
            sides = (ONE, model.growth), (-ONE, unit.growth)
            gap = self.balls.combination((sign, growth) for sign, growth in sides if growth)
            ratio = self._unary("exp", (), Model(gap, analytic=model.analytic and unit.analytic))
            model = self._times(model._replace(growth=unit.growth), ratio)
        if model.power == unit.power:
            return model
        require(model.power > unit.power, "a term is not seen to be bounded at the anchor")
        ball = self.balls.shifted(model.ball, model.power - unit.power)
        return Model(ball, unit.power, model.growth, model.analytic)

    def band(self, ball: Ball) -> Band:
        """From the anchor to the other end, or else from low to high."""
        row, scale = on_unit_interval(ball.coefficients, centred=not self.frame.anchor)
        return Band(row, ball.radius * scale, two_to(ball.exponent) / scale)

    def values(self, model: Model) -> Interval:
        """The range of the model without its power of t."""
        values = self.band(model.ball).values
        return values.meet(model.values) if model.values else values

    def _along(self, poly: Poly) -> tuple[mpq, mpq]:
        """A term's affine part, as start + slope * t."""
        slope = poly.coefficients.get(((-1 - self.index, 1),), ZERO)
        return poly.constant + slope * self.origin, slope * self.step

    def _monomial(self, monomial: Monomial) -> Model:
        if len(monomial) == 1 and monomial[0][1] == 1:
            return self._known[monomial[0][0]]
        require(all(n <= limits.MODEL_ORDER for _, n in monomial), "a power is too high to model")
        factors = (
            self._known[name] if name >= 0 else self.model(Poly.unknown(name))
            for name, n in monomial
            for _ in range(n)
        )
        return reduce(self._times, factors)

    def _times(self, left: Model, right: Model) -> Model:
        ball, growth = self.balls.product(left.ball, right.ball), left.growth or right.growth
        if left.growth and right.growth:
            growth = self.balls.combination([(ONE, left.growth), (ONE, right.growth)])
        return Model(ball, left.power + right.power, growth, left.analytic and right.analytic)

    def _gate(self, gate: GateName, arguments: tuple[Poly, ...], parameter: Parameter) -> Model:
        if gate == "product":
            left, right = map(self.model, arguments)
            if right.power < 0 and self.terms.simplifies:  # a zero is easiest seen in a numerator
                left = self.reduced(arguments[0], -right.power)
            return self._times(left, right)
        require(len(arguments) == 1, f"the gate {gate} has no model")
        if gate == "polynomial" and is_affine(arguments[0]):
            return Model(self.balls.quotient(*shifted(parameter, *self._along(arguments[0]))))
        if gate == "relu":
            return self._relu(self.reduced(arguments[0]))
        if gate in ("inverse", "root", "power", "log"):
            z = self.reduced(arguments[0])
            if (z.power or z.growth) and (found := self._factored(gate, parameter, z)):
                return found
        z = self.plain(arguments[0])
        if gate == "exp" and _is_steep(z.ball):
            return Model(UNIT_BALL, 0, z.ball, z.analytic)
        if gate == "erfc" and z.ball.centre > _TAIL:
            growth, least = _scaled(self.balls, -ONE, self._times(z, z).ball), self.values(z).low
            if _is_steep(growth) and least >= _TAIL:
                return Model(_scaled_erfc(self.balls, z.ball, least), 0, growth, False)
        return self._unary(gate, parameter, z)

    def _factored(self, gate: GateName, parameter: Parameter, z: Model) -> Model | None:
        """The factors are positive, so they come out of a power, and out of a logarithm."""
        if gate == "log":
            if z.power or z.growth is None:
                return None
            ball = self.balls.combination([(ONE, z.growth), (ONE, _log(self.balls, z.ball))])
            return Model(ball, analytic=z.analytic)
        p = exponent_of(gate, parameter)
        if (p * z.power).denominator != 1:
            return None
        found, growth = (
            self._unary(gate, parameter, z),
            z.growth and _scaled(self.balls, p, z.growth),
        )
        return Model(found.ball, int(p * z.power), growth, found.analytic and z.analytic)

    def _relu(self, z: Model) -> Model:
        if 2 * abs(first := z.ball.coefficients[0]) >= z.ball.norm > 0:  # it outweighs the rest
            return z if first > 0 else Model(self.balls.combination([]))
        values = self.values(z)
        if values.low >= 0 or values.high <= 0:
            return z if values.low >= 0 else Model(self.balls.combination([]))
        slope = values.high / values.width  # relu(z) - slope * z is greatest at the two ends
        gap = self.balls.constant(Interval(ZERO, -slope * values.low))
        ball = self.balls.combination([(slope, z.ball), (ONE, gap)])
        plain = None if z.power or z.growth else Interval(ZERO, values.high)
        return Model(ball, z.power, z.growth, False, plain)

    def _unary(self, gate: GateName, parameter: Parameter, z: Model) -> Model:
        """The gate's series if that is sharp, and otherwise the better of it and a plain range."""
        balls, found = self.balls, list[Model]()
        if gate in _SERIES:
            with suppress(Rejected):
                ball = _SERIES[gate](balls, z.ball, parameter)
                found.append(Model(ball, analytic=z.analytic))
                if ball.radius << _SHARP_BITS < ball.norm:
                    return found[0]
        try:
            values = enclosed_value(gate, [self.values(z)], parameter, balls.precision)
            found.append(Model(balls.constant(values), 0, None, not values.width, values))
            if gate == "floor" and values.width > 1:
                fraction = balls.constant(Interval(ZERO, ONE))
                ball = balls.combination([(ONE, z.ball), (-ONE, fraction)])
                found.append(Model(ball, analytic=False))
        except Rejected as error:
            require(found, str(error))
        return min(found, key=lambda model: model.ball.radius * two_to(model.ball.exponent))


def _is_steep(exponent: Ball) -> bool:
    """Whether its exponential is better kept as a factor."""
    spread = exponent.norm - abs(exponent.coefficients[0])
    is_huge = exponent.norm.bit_length() + exponent.exponent > _HUGE_BITS
    return is_huge or spread.bit_length() + exponent.exponent > _STEEP_BITS


def _highest(parts: list[tuple[mpq, Model]]) -> Ball | None:
    """The growth to keep for a sum. Any choice is sound."""
    growths = [part.growth for _, part in parts if part.growth]
    top = max(growths, key=lambda growth: growth.centre, default=None)
    return top if top and (len(growths) == len(parts) or top.centre > 2**_STEEP_BITS) else None


def _scaled_erfc(balls: Balls, z: Ball, least: mpq) -> Ball:
    """exp(z^2) erfc(z), for z >= least > 0. Its asymptotic series errs by under one term."""
    row, size, least = [ONE], ONE, round_down(least, 16)
    while len(row) <= min(int(least) ** 2, limits.MODEL_ORDER) and size > two_to(-balls.precision):
        row.append(row[-1] * (1 - 2 * len(row)) / 2)
        size = abs(row[-1]) / least ** (2 * len(row) - 2)
    inverse = balls.inverse(z)
    series = _polynomial(balls, balls.product(inverse, inverse), tuple(row[:-1]))
    series = balls.combination([(ONE, series), (ONE, balls.constant(Interval(-size, size)))])
    return balls.product(balls.product(inverse, series), _over_root_pi(balls, ONE))


def _over_root_pi(balls: Balls, top: mpq) -> Ball:
    root = interval.root(interval.pi(balls.precision), 2, balls.precision)
    return balls.constant(root.inverse() * top)


def _at_centre(balls: Balls, gate: GateName, z: Ball) -> Ball:
    return balls.constant(enclosed_value(gate, [Interval.of(z.centre)], (), balls.precision))


def _scaled(balls: Balls, factor: mpq, z: Ball) -> Ball:
    return balls.combination([(factor, z)])


def _one_plus(balls: Balls, z: Ball) -> Ball:
    return balls.combination([(ONE, UNIT_BALL), (ONE, z)])


def _polynomial(balls: Balls, z: Ball, coefficients: Parameter) -> Ball:
    """Horner's rule about the middle of z, where the coefficients no longer cancel."""
    spread = z.norm - abs(z.coefficients[0])
    middle = round_down(z.centre, 16 + z.norm.bit_length() - spread.bit_length())
    u, total = balls.combination([(ONE, z), (-middle, UNIT_BALL)]), balls.combination([])
    row, scale = shifted(coefficients, middle, ONE)
    for c in reversed(row):
        total = balls.combination([(ONE, balls.product(total, u)), (mpq(c), UNIT_BALL)])
    return _scaled(balls, mpq(1, scale), total)


def _exp(balls: Balls, z: Ball) -> Ball:
    return balls.product(balls.exponential(z)[0], _at_centre(balls, "exp", z))


def _log(balls: Balls, z: Ball) -> Ball:
    """z has an inverse, so it keeps the sign that it has at the centre."""
    return balls.antiderivative(z, _at_centre(balls, "log", z), balls.inverse(z))


def _wave(balls: Balls, z: Ball, gate: GateName, slope: GateName, sign: mpq) -> Ball:
    cosine, sine = balls.exponential(z, waves=True)
    even = balls.product(_at_centre(balls, gate, z), cosine)
    return balls.combination(
        [(ONE, even), (sign, balls.product(_at_centre(balls, slope, z), sine))]
    )


def _atan(balls: Balls, z: Ball) -> Ball:
    slope = balls.inverse(_one_plus(balls, balls.product(z, z)))
    return balls.antiderivative(z, _at_centre(balls, "atan", z), slope)


def _erf(balls: Balls, z: Ball, gate: GateName, sign: mpq) -> Ball:
    bell = _exp(balls, _scaled(balls, -ONE, balls.product(z, z)))
    slope = balls.product(bell, _over_root_pi(balls, 2 * sign))
    return balls.antiderivative(z, _at_centre(balls, gate, z), slope)


def _sigmoid(balls: Balls, z: Ball) -> Ball:
    """1 / (1 + exp(-z)), or else exp(z) / (1 + exp(z)), so that the exponential is not large."""
    is_high = z.centre > -4
    small = _exp(balls, _scaled(balls, -ONE, z) if is_high else z)
    share = balls.inverse(_one_plus(balls, small))
    return share if is_high else balls.product(small, share)


# A gate that is not listed is enclosed by its plain range.
_SERIES: dict[GateName, Callable[[Balls, Ball, Parameter], Ball]] = {
    "polynomial": _polynomial,
    "inverse": lambda balls, z, _: balls.inverse(z),
    "root": lambda balls, z, n: _exp(balls, _scaled(balls, 1 / n[0], _log(balls, z))),
    "power": lambda balls, z, p: _exp(balls, _scaled(balls, p[0], _log(balls, z))),
    "exp": lambda balls, z, _: _exp(balls, z),
    "log": lambda balls, z, _: _log(balls, z),
    "sin": lambda balls, z, _: _wave(balls, z, "sin", "cos", ONE),
    "cos": lambda balls, z, _: _wave(balls, z, "cos", "sin", -ONE),
    "atan": lambda balls, z, _: _atan(balls, z),
    "erf": lambda balls, z, _: _erf(balls, z, "erf", ONE),
    "erfc": lambda balls, z, _: _erf(balls, z, "erfc", -ONE),
    "sigmoid": lambda balls, z, _: _sigmoid(balls, z),
}
