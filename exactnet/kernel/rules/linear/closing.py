"""Showing that no point of a cell meets all the constraints of a case.

Where they are met, their sum with nonnegative weights is at least 0. So a positive lower bound on
minus that sum leaves no such point. Nor does a bound of 0, if a strict constraint has weight or a
positive multiplier draws on z < high.
"""

from base64 import b64decode
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ...arithmetic.interval import Interval
from ...arithmetic.numbers import ZERO, read_number, two_to
from ...document import read_index, read_integer, read_list, read_text
from ...errors import Rejected, require
from ...work import cost, spend
from .bounds import Bounder, Cells
from .fixed_point import LARGEST, Integers, integers, zeros


class Constraint(NamedTuple):
    """That the neuron's argument is at least 0, or above it."""

    neuron: int
    strict: bool


class Closing(NamedTuple):
    case: int
    multipliers: dict[int, int | mpq]  # by neuron: see `Bounder.least`
    slopes: bytes
    exact: bool

    @staticmethod
    def read(value: object, cases: Sequence[Sequence[Constraint]], count: int) -> "Closing":
        """[case, weights, pushes, slopes]. Numbers written as strings ask for exact arithmetic."""
        number, weights, pushes, slopes = read_list(value, 4)
        case = cases[read_index(number, len(cases))]
        exact = any(isinstance(weight, str) for weight in read_list(weights, len(case)))

        def read(item: object) -> int | mpq:
            return read_number(item) if exact else read_integer(item, 1 - LARGEST, LARGEST - 1)

        multipliers = {c.neuron: -read(weight) for c, weight in zip(case, weights, strict=True)}
        require(all(m <= 0 for m in multipliers.values()), "a constraint's weight is negative")
        require(len(read_list(pushes)) % 2 == 0, "pushes are pairs of a neuron and a multiplier")
        for neuron, push in zip(pushes[::2], pushes[1::2], strict=True):
            multipliers[read_index(neuron, count)] = read(push)
        return Closing(number, multipliers, read_slopes(slopes), exact)


def read_slopes(value: object) -> bytes:
    try:
        return b64decode(read_text(value), validate=True)
    except ValueError:
        raise Rejected("slopes are bytes written in base 64") from None


def hold(
    bounder: Bounder,
    box: Sequence[Interval],
    cases: Sequence[Sequence[Constraint]],
    cells: Cells,
    which: Integers,
    closings: Sequence[Closing],
) -> list[bool]:
    """Whether each closing rules out its case in its cell."""
    cells = bounder.with_slopes(cells, which, [closing.slopes for closing in closings])
    multipliers = zeros(len(bounder.scales), len(closings))
    for column, closing in enumerate(closings):
        if not closing.exact:
            # Only their ratios matter, so short multipliers are lengthened to lose less.
            given = list(map(int, closing.multipliers.values()))
            spare = max(bounder.fixed.bits - max(map(abs, given), default=0).bit_length(), 0)
            multipliers[list(closing.multipliers), column] = [m << spare for m in given]
    shown: list[bool] = (bounder.least(cells, multipliers) > 0).tolist()
    for column, closing in enumerate(closings):
        if closing.exact:
            least = exact_least(bounder, box, cells.take(integers([column])), closing)
            strict = any(c.strict and closing.multipliers[c.neuron] for c in cases[closing.case])
            strict = strict or any(m > 0 for m in closing.multipliers.values())
            shown[column] = least > 0 or (least == 0 and strict)
    return shown


def exact_least(bounder: Bounder, box: Sequence[Interval], cell: Cells, closing: Closing) -> mpq:
    """`Bounder.least` in rationals, with the true weights and the true ends of the box."""
    layout, exact = bounder.layout, bounder.fixed.exact
    scales = [two_to(exponent) for exponent in bounder.scales.tolist()]
    total, coefficients = ZERO, defaultdict[int, mpq](mpq)  # of the values, unscaled
    for neuron in reversed(range(len(scales))):
        scale, c = scales[neuron], ZERO
        g = closing.multipliers.get(neuron, ZERO) / scale
        if neuron < layout.count:
            low, high = (exact(ends[neuron, 0]) * scale for ends in (cell.low, cell.high))
            total -= g * (high if g > 0 else low)
            c = coefficients[layout.holders[neuron]]
        if neuron <= len(box):
            spend(8 + cost(total))
            x = box[neuron - 1] if neuron else Interval.of(1)
            total += (Interval(low, high).meet(x) * (c + g)).low
            continue
        if c:
            total += c * exact(cell.offsets[int(c < 0), neuron, 0]) * scale
            g += c * exact(cell.slopes[int(c < 0), neuron, 0])
        spend(8 + cost(total) + (layout.arguments[neuron].cost * cost(g) if g else 0))
        for parent, weight in layout.terms_of(neuron) if g else ():
            coefficients[parent] += g * weight
    return total
