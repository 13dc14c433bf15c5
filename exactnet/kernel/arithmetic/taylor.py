"""Taylor models: a polynomial and a radius that enclose a function on a box.

A model is written in t_i = (x_i - centre_i) / half_width_i, so every |t_i| <= 1 and no monomial
exceeds 1. Coefficients are integers in units of 2^-precision, and each rounding adds a unit to
the radius.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from gmpy2 import mpq, mpz

from .. import limits
from ..errors import require
from ..work import cost, integer_cost, spend
from .interval import Interval
from .numbers import bit_size, ceiling, floor, require_bits

# A monomial is one integer: its total degree in the lowest byte, then a byte for each variable.
# Adding keys multiplies monomials, as limits.TAYLOR_ORDER keeps every byte from overflowing.
DEGREE_MASK = 255


def key_of(index: int) -> int:
    """The monomial t_index."""
    return 1 | 1 << 8 * (index + 1)


class Model(NamedTuple):
    coefficients: dict[int, mpz]
    radius: mpz

    @property
    def norm(self) -> mpz:
        """A bound on the polynomial."""
        return sum(map(abs, self.coefficients.values()), mpz(0))


class Arithmetic:
    def __init__(self, order: int, precision: int) -> None:
        self.order, self.precision, self.unit = order, precision, mpz(1) << precision
        self._key_bits = 0  # the length of the longest monomial, for counting work

    def constant(self, value: Interval) -> Model:
        spend(cost(value.low) + cost(value.high))
        low, high = floor(value.low * self.unit), ceiling(value.high * self.unit)
        middle = (low + high) >> 1
        return Model({0: middle}, high - middle)

    def line(self, index: int, values: Interval) -> Model:
        """The variable itself."""
        self._key_bits = max(self._key_bits, 8 * index)
        spend(self._key_bits >> 10)
        centre = self.constant(Interval.of(values.middle))
        slope = self.constant(Interval.of(values.width / 2))
        coefficients = {0: centre.coefficients[0], key_of(index): slope.coefficients[0]}
        return Model(coefficients, centre.radius + slope.radius)

    def combination(self, parts: Iterable[tuple[mpq, Model]], constant: Interval) -> Model:
        total, radius = self.constant(constant)
        for weight, part in parts:
            top, bottom = weight.numerator, weight.denominator
            bits = self.precision + self._key_bits + part.radius.bit_length()
            spend(integer_cost(2 * len(part.coefficients), bits, bit_size(weight)) + cost(weight))
            for key, c in part.coefficients.items():
                total[key] = c * top // bottom + total.get(key, 0)
            radius += -(-part.radius * abs(top) // bottom)
            radius += 0 if bottom == 1 else len(part.coefficients)
        return Model(total, radius)

    def product(self, left: Model, right: Model) -> Model:
        left_norm, right_norm = left.norm, right.norm
        radius = left.radius * (right_norm + right.radius) + right.radius * left_norm
        bits = (radius + left_norm + right_norm).bit_length()
        require_bits(bits * self.order)
        pairs = len(left.coefficients) * len(right.coefficients)
        require(pairs <= limits.TERM_PAIRS, "a Taylor model has too many terms")
        spend(integer_cost(3 * pairs, bits + self.precision + self._key_bits, bits))
        # Products past the order go into the radius, so they are bounded and never formed.
        rights = sorted(right.coefficients.items(), key=lambda item: item[0] & DEGREE_MASK)
        degrees = [key & DEGREE_MASK for key, _ in rights]
        norms = [mpz(0), *accumulate(abs(b) for _, b in rights)]
        total: dict[int, mpz] = defaultdict(mpz)
        for i, a in left.coefficients.items():
            count = bisect_right(degrees, self.order - (i & DEGREE_MASK))
            for j, b in rights[:count]:
                total[i + j] += a * b
            radius += abs(a) * (right_norm - norms[count])
        kept = {key: c >> self.precision for key, c in total.items() if abs(c) >= self.unit}
        return Model(kept, (radius >> self.precision) + 1 + len(total))

    def horner(self, coefficients: list[Interval], argument: Model) -> Model:
        total = self.constant(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = self.combination([(mpq(1), self.product(total, argument))], coefficient)
        return total

    def values(self, model: Model) -> Interval:
        centre = model.coefficients.get(0, mpz(0))
        spread = model.norm - abs(centre) + model.radius
        return Interval(mpq(centre - spread, self.unit), mpq(centre + spread, self.unit))
