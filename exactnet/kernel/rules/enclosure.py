"""Enclosing terms on a region, each by a Taylor model and an interval that sharpen each other."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..arithmetic.bernstein import check_tree, shifted, value_range
from ..arithmetic.interval import Interval
from ..arithmetic.numbers import ONE, ZERO, bit_size, floor, power
from ..arithmetic.polynomial import Poly
from ..arithmetic.taylor import DEGREE_MASK, Arithmetic, Model, key_of
from ..errors import require
from ..facts import Fact, Range, reals
from ..gates import GateName, Parameter, enclosed_value, taylor_series
from ..terms import Terms, variable
from .region import Region

# A composition needs a sharp range for each stage. For a longer polynomial it costs too much.
_RANGE_DEPTH, _SHARP_LENGTH = 14, 64


class Enclosure(NamedTuple):
    model: Model
    values: Interval


class Encloser:
    """Encloses any term built from the atoms that `polys` read."""

    def __init__(
        self, terms: Terms, region: Region, polys: Sequence[Poly], order: int, precision: int
    ) -> None:
        self.region, self.precision = region, precision
        self.arithmetic = Arithmetic(order, precision)
        self.indices, atoms = terms.reachable(polys)
        require(all(i < len(region.ranges) for i in self.indices), "a variable has no range")
        self.known: dict[int, Enclosure] = {}
        for name in [*(-1 - index for index in self.indices), *atoms]:
            self.known[name] = self._unknown(terms, name)

    def _unknown(self, terms: Terms, name: int) -> Enclosure:
        if name < 0:
            values = Interval(*self.region.ranges[-1 - name][:2])
            return Enclosure(self.arithmetic.line(-1 - name, values), values)
        gate, arguments, parameter = terms.atoms[name]
        return self._gate(gate, [self.enclose(a) for a in arguments], parameter)

    def enclose(self, poly: Poly) -> Enclosure:
        parts, low, high = [], poly.constant, poly.constant
        for monomial, c in poly.coefficients.items():
            if monomial:
                part, *others = (self._power(self.known[name], n) for name, n in monomial)
                for other in others:
                    part = self._gate("product", [part, other], ())
                parts.append((c, part.model))
                a, b = c * part.values.low, c * part.values.high
                low, high = low + min(a, b), high + max(a, b)
        model = self.arithmetic.combination(parts, Interval.of(poly.constant))
        return Enclosure(model, self.arithmetic.values(model).meet(Interval(low, high)))

    def linearised(self, model: Model) -> tuple[Poly, Interval]:
        """An affine form in the variables, and an enclosure of the function minus that form."""
        rest, parts = dict(model.coefficients), []
        for index in self.indices:
            low, high = self.region.ranges[index][:2]
            if low < high:
                t = (2 * variable(index) - low - high) / (high - low)
                parts.append((mpq(rest.pop(key_of(index), 0), self.arithmetic.unit), t))
        return Poly.combination(parts), self.arithmetic.values(Model(rest, model.radius))

    def bounds(self, enclosure: Enclosure) -> Interval:
        """A sharper range: the model's linear part is bounded on the region, not on its box."""
        form, rest = self.linearised(enclosure.model)
        return (Interval(*self.region.bounds(form)[:2]) + rest).meet(enclosure.values)

    def as_polynomial(self, model: Model) -> tuple[list[mpq], mpq]:
        """A model in one variable: its coefficients in t, and its radius."""
        require(len(self.indices) <= 1, "expected a term in one variable")
        coefficients = [ZERO] * (self.arithmetic.order + 1)
        for key, c in model.coefficients.items():
            coefficients[key & DEGREE_MASK] = mpq(c, self.arithmetic.unit)
        return coefficients, mpq(model.radius, self.arithmetic.unit)

    def check(self, fact: Fact, tree: str) -> None:
        """Show a fact from its range or, given a tree, from its model's Bernstein coefficients."""
        enclosure = self.enclose(fact.poly)
        if not tree:
            values = self.bounds(enclosure)
            require(fact.holds_on(Range(values.low, values.high)), "the enclosure is too wide")
            return
        require(fact.relation in (">=", ">"), "a tree only shows an inequality")
        coefficients, radius = self.as_polynomial(enclosure.model)
        coefficients[0] -= radius
        check_tree(coefficients, reals(-1, 1), tree, strict=fact.relation == ">")

    def _power(self, base: Enclosure, exponent: int) -> Enclosure:
        if exponent == 1:
            return base
        square = self._gate("polynomial", [self._power(base, exponent // 2)], (ZERO, ZERO, ONE))
        return self._gate("product", [square, base], ()) if exponent % 2 else square

    def _coarse(self, z: Interval) -> Interval:
        """z with short ends, barely wider. A polynomial's degree multiplies their length."""
        if not z.width or max(bit_size(z.low), bit_size(z.high)) <= 64:
            return z if z.width else z.rounded(self.precision)
        return z.rounded(min(32 + floor(abs(z).high / z.width).bit_length(), self.precision))

    def _gate(self, gate: GateName, arguments: list[Enclosure], parameter: Parameter) -> Enclosure:
        ranges = [argument.values for argument in arguments]
        if gate == "polynomial":
            z, depth = self._coarse(ranges[0]), _RANGE_DEPTH * (len(parameter) <= _SHARP_LENGTH)
            values = value_range(parameter, z, depth).rounded(self.precision)
        else:
            values = enclosed_value(gate, ranges, parameter, self.precision)
        flat = self.arithmetic.constant(values)
        model = self._model(gate, arguments, parameter) if values.width else None
        if model is None or model.radius > flat.radius:
            return Enclosure(flat, values)
        return Enclosure(model, values.meet(self.arithmetic.values(model)))

    def _model(
        self, gate: GateName, arguments: list[Enclosure], parameter: Parameter
    ) -> Model | None:
        if gate == "pi":
            return None
        arithmetic, (model, z) = self.arithmetic, arguments[0]
        if gate == "product":
            return arithmetic.product(model, arguments[1].model)
        if gate == "floor":
            return arithmetic.combination([(ONE, model)], Interval(-ONE, ZERO))
        if gate == "relu":
            if z.low >= 0:
                return model
            slope = z.high / z.width  # relu(z) - slope * z is greatest at the two ends
            return arithmetic.combination([(slope, model)], Interval(ZERO, -slope * z.low))
        z = self._coarse(z) if gate == "polynomial" else z.rounded(self.precision)
        if (gate in ("root", "power") and z.low <= 0) or not z.width:
            return None
        # The series is in s = (z - middle) / half, so that |s| <= 1.
        half = z.width / 2
        s = arithmetic.combination([(1 / half, model)], Interval.of(-z.middle / half))
        if gate == "polynomial":
            row, scale = shifted(parameter, z.middle, half)
            return arithmetic.horner([Interval.of(mpq(c, scale)) for c in row], s)
        order = arithmetic.order
        at_middle = taylor_series(gate, parameter, Interval.of(z.middle), order + 1, self.precision)
        last = taylor_series(gate, parameter, z, order + 2, self.precision)[-1]
        coefficients = [c * power(half, k) for k, c in enumerate(at_middle)]
        lagrange = abs(last).high * power(half, order + 1)
        coefficients[0] += Interval(-lagrange, lagrange)
        return arithmetic.horner(coefficients, s)
