"""Sharper lower bounds from Taylor models in several variables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from gmpy2 import mpq, mpz

from ..arithmetic import interval
from ..arithmetic.interval import Interval, round_down
from ..arithmetic.numbers import ONE
from ..arithmetic.polynomial import Poly
from ..arithmetic.taylor import DEGREE_MASK, Model, key_of
from ..facts import Range
from ..gates import GateName, Parameter
from ..terms import Terms
from ..work import spend
from .enclosure import Encloser, Enclosure
from .region import Polytope, Region

Memory = dict[tuple[int, int, int, tuple[Range, ...]], Enclosure]


class Minorant(Encloser):
    """`memory` keeps the enclosures of atoms in one or two variables, for other cells to share."""

    def __init__(
        self,
        terms: Terms,
        region: Region,
        polys: Sequence[Poly],
        order: int,
        precision: int,
        memory: Memory,
    ) -> None:
        self._memory, self._reads = memory, dict[int, set[int]]()
        self._enclosures: dict[Poly, Enclosure] = {}
        super().__init__(terms, region, polys, order, precision)

    def enclose(self, poly: Poly) -> Enclosure:
        if poly not in self._enclosures:
            self._enclosures[poly] = super().enclose(poly)
        return self._enclosures[poly]

    def plain_least(self, enclosure: Enclosure) -> mpq:
        is_slanted = isinstance(self.region, Polytope)
        return (self.bounds(enclosure) if is_slanted else enclosure.values).low

    def least(self, model: Model, squares: Iterable[Model] = ()) -> mpq:
        """A lower bound on the model less these polynomials' squares, and so on the model."""
        parts = [(-ONE, self.arithmetic.product(root, root)) for root in squares]
        if parts:
            model = self.arithmetic.combination([(ONE, model), *parts], Interval.of(0))
        rest = lowered(model, 2)
        total = rest.pop(0)
        for key in [key for key in rest if key & DEGREE_MASK == 1]:
            slope, curvature = abs(rest.pop(key)), rest.pop(2 * key, mpz(0))
            is_inside = slope < 2 * curvature
            total += -(slope**2) // (4 * curvature) if is_inside else curvature - slope
        return mpq(sum((c for c in rest.values() if c < 0), total), self.arithmetic.unit)

    def on_lowest_faces(self, model: Model) -> Model:
        """Each variable in which the polynomial is monotone is fixed where it is least."""
        rest, count = model.coefficients, -1
        while len(rest) != count:
            count = len(rest)
            for index in self.indices:
                key, shift = key_of(index), 8 * (index + 1)
                spend(len(rest) * (1 + index // 256) // 4)
                if not (slope := rest.get(key)):
                    continue
                powers = [(k, c, k >> shift & DEGREE_MASK) for k, c in rest.items()]
                if 2 * abs(slope) >= sum([abs(c) * n for _, c, n in powers if n]):
                    rest = defaultdict(mpz)
                    for k, c, n in powers:
                        rest[k - n * key] += -c if n % 2 and slope > 0 else c
        return Model(rest, model.radius)

    def _unknown(self, terms: Terms, name: int) -> Enclosure:
        inner = map(self._reads.__getitem__, terms.reads[name]) if name >= 0 else [{-1 - name}]
        reads = self._reads[name] = set[int]().union(*inner)
        spend(len(reads) * len(terms.reads[name]) // 16 if name >= 0 else 0)
        if len(reads) > 2:
            return super()._unknown(terms, name)
        ranges = tuple(self.region.ranges[index] for index in sorted(reads))
        if (key := (name, self.arithmetic.order, self.precision, ranges)) not in self._memory:
            self._memory[key] = super()._unknown(terms, name)
        return self._memory[key]

    def _model(
        self, gate: GateName, arguments: list[Enclosure], parameter: Parameter
    ) -> Model | None:
        """Over a wide range, exp lies between its chord and the tangent of the same slope."""
        if gate != "exp" or not 1 <= arguments[0].values.width <= 64:
            return super()._model(gate, arguments, parameter)
        model, z = arguments[0]
        ends = {end: interval.exp(Interval.of(end), self.precision).high for end in (z.low, z.high)}
        slope = round_down((ends[z.high] - ends[z.low]) / z.width, 32)
        if slope <= 0:
            return None
        tangent = slope - slope * interval.log(Interval.of(slope), self.precision).high
        gap = Interval(tangent, max(value - slope * end for end, value in ends.items()))
        return self.arithmetic.combination([(slope, model)], gap)


def lowered(model: Model, degree: int) -> dict[int, mpz]:
    """A polynomial below the model, whose only terms of this degree or more are squares t_i^2.

    By the inequality of the means, a monomial's size is at most the mean of its factors' squares.
    """
    rest = defaultdict(mpz, {0: -model.radius})
    for key, c in model.coefficients.items():
        total, *exponents = key.to_bytes(key.bit_length() // 8 + 1, "little")
        spend(1 + len(exponents) // 8)
        if total < degree or (total == 2 and 2 in exponents):
            rest[key] += c
        elif c < 0 or any(n % 2 for n in exponents):
            for index, n in enumerate(exponents):
                if n:
                    rest[2 * key_of(index)] += -abs(c) * n // total
    return rest
