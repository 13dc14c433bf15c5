"""Running an integer program on many points at once.

A node's integers n_0, n_1, ... for all the points are held as the one integer sum(n_j << j * w).
Sums and multiples act on every lane in a single GMP call. A static bound chooses w so that
|n_j| < 2^(w-1) at every node; adding 2^(w-1) to each lane then makes the lanes plain bit fields.
"""

from collections.abc import Sequence

from gmpy2 import mpq, mpz, pack, unpack

from ...kernel import limits
from ...kernel.errors import require
from ..activations import STEPS
from .program import UNIT_SLOT, Program, Scale, scale_point, stepped, unscale

# Past this width GMP's time outweighs the interpreter's, and packing gains nothing.
WIDEST_LANE = 4096
# The bits in one packed value: few enough that a layer stays in the processor's cache.
PACKED_BITS = 2**18


def run_packed(program: Program, points: Sequence[Sequence[mpq]]) -> list[tuple[mpq, ...]]:
    """The outputs at each point. Raises Rejected if the lanes would be too wide."""
    require(max(program.exponents) <= WIDEST_LANE, "the lanes are too wide")
    rows = [scale_point(program, point) for point in points]
    width = _lane_width(program, [max(map(abs, column)) for column in zip(*rows, strict=True)])
    count = max(1, min(PACKED_BITS, limits.EXPANDED_BITS // program.slots) // width)
    results = []
    for start in range(0, len(rows), count):
        results += _run(program, rows[start : start + count], width)
    return results


def _lane_width(program: Program, largest: list[mpz]) -> int:
    """Bound every |n| from the largest integer at each input and the largest unit."""
    bounds = largest + [largest[-1]] * (program.slots - len(largest))
    bits = max(largest).bit_length()
    for slot, activation, terms, (odd, exponent) in program.steps:
        bound = mpz(0)
        for source, coefficient, shift in terms:
            bound = (bound + abs(coefficient) * bounds[source]) << shift
        bits = max(bits, bound.bit_length())
        if activation in STEPS:
            bound = (bound >> exponent if exponent >= 0 else bound << -exponent) // odd
            bound += bounds[UNIT_SLOT]
            bits = max(bits, bound.bit_length(), exponent)
        require(bits < WIDEST_LANE, "the lanes are too wide")
        bounds[slot] = bound
    return bits + 1


class Lanes:
    """Operations on `count` signed lanes of `width` bits."""

    def __init__(self, count: int, width: int) -> None:
        self.count, self.width = count, width
        self.half = mpz(1) << (width - 1)
        self.ones = pack([1] * count, width)
        self.halves = self.ones << (width - 1)

    def pack(self, values: Sequence[mpz]) -> mpz:
        return pack([value + self.half for value in values], self.width) - self.halves

    def unpack(self, z: mpz) -> list[mpz]:
        # No offset lane is zero, so unpack drops none from the end.
        return [value - self.half for value in unpack(z + self.halves, self.width)]

    def relu(self, z: mpz) -> mpz:
        z += self.halves
        signs = z & self.halves  # set in the lanes that are not negative
        return z & (signs - (signs >> (self.width - 1)))

    def floor(self, z: mpz, exponent: int) -> mpz:
        """Each lane shifted right, for an exponent less than the width."""
        if exponent <= 0:
            return z << -exponent
        halves = self.halves >> exponent
        return (((z + self.halves) >> exponent) & ((halves << 1) - self.ones)) - halves


def _run(program: Program, rows: list[list[mpz]], width: int) -> list[tuple[mpq, ...]]:
    lanes = Lanes(len(rows), width)
    values = [lanes.pack(column) for column in zip(*rows, strict=True)]
    values += [values[-1]] * (program.slots - len(values))
    units = [row[-1] for row in rows]
    for slot, activation, terms, scale in program.steps:
        z = mpz(0)
        for source, coefficient, shift in terms:
            if value := values[source]:  # a ReLU is often off at every point
                z += coefficient * value
            if shift:
                z <<= shift
        if activation == "relu":
            z = lanes.relu(z)
        elif activation == "abs":
            z = lanes.relu(z) + lanes.relu(-z)
        elif activation != "identity":
            z = _step(lanes, activation, z, scale, units)
        values[slot] = z
    columns = [
        [unscale(n, scale, unit) for n, unit in zip(lanes.unpack(values[slot]), units, strict=True)]
        for slot, scale in program.outputs
    ]
    return list(zip(*columns, strict=True))


def _step(lanes: Lanes, activation: str, z: mpz, scale: Scale, units: list[mpz]) -> mpz:
    odd, exponent = scale
    if odd == 1 and max(units) == 1:  # a true division cannot be done in every lane at once
        if activation == "floor":
            return lanes.floor(z, exponent)
        if activation == "ceil":
            return -lanes.floor(-z, exponent)
        if activation == "trunc":
            return lanes.floor(lanes.relu(z), exponent) - lanes.floor(lanes.relu(-z), exponent)
    pairs = zip(lanes.unpack(z), units, strict=True)
    return lanes.pack([stepped(activation, n, scale, unit) for n, unit in pairs])
