"""Terms at points: exact where the value is known to be rational, and enclosed elsewhere."""

from collections.abc import Sequence
from functools import cache, partial
from operator import add, mul
from typing import Any

from gmpy2 import mpq

from .arithmetic.interval import Interval
from .arithmetic.numbers import ZERO, bit_size, floor, power
from .arithmetic.polynomial import Poly
from .errors import Rejected, require
from .gates import GateName, Parameter, enclosed_value, exact_value, read_bits
from .powers import rational_value
from .terms import Terms
from .work import cost, spend

PRECISION = 256
Point = Sequence[mpq]
Column = list[Any]  # one mpq or Interval for each point


def evaluate(terms: Terms, poly: Poly, point: Point = (), precision: int = PRECISION) -> Interval:
    if poly.is_constant:
        return Interval.of(poly.constant)
    return Interval.of(Valuation(terms, [point], precision).column(poly)[0])


def evaluate_many(
    terms: Terms, poly: Poly, points: Sequence[Point], precision: int = PRECISION
) -> list[mpq | Interval]:
    return Valuation(terms, points, precision).column(poly)


class _Columns(dict[int, Column]):
    """By unknown. A variable's is made when it is first read."""

    def __init__(self, points: Sequence[Point]) -> None:
        self._points = points

    def __missing__(self, name: int) -> Column:
        require(name < 0, "an atom is read before it has a value")
        try:
            column = self[name] = [point[-1 - name] for point in self._points]
        except IndexError:
            raise Rejected("a term reads a variable that has no value") from None
        return column


class Valuation:
    """Terms at some points. Each atom is evaluated once, when it is first needed."""

    def __init__(self, terms: Terms, points: Sequence[Point], precision: int = PRECISION) -> None:
        self.terms, self.points, self.precision = terms, points, precision
        self._columns = _Columns(points)
        # On a grid, sin(x1) meets the same argument in every row. A cache that outlived this
        # object would make the work count, and so a verdict, depend on what ran before.
        self._enclosed = cache(_enclosed) if len(points) > 1 else _enclosed

    def column(self, poly: Poly) -> Column:
        columns = self._columns
        if poly.reads_atom and any(name >= 0 and name not in columns for name in poly.unknowns()):
            for name in self.terms.reachable([poly])[1]:
                columns[name] = columns.get(name) or self._atom(name)
        return _column(poly, columns, len(self.points))

    def unknown(self, name: int) -> Column:
        return self._columns.get(name) or self.column(Poly.unknown(name))

    def _atom(self, name: int) -> Column:
        atom, count = self.terms.atoms[name], len(self.points)
        gate, arguments, parameter = atom
        inputs = [_column(argument, self._columns, count) for argument in arguments]
        if gate == "bits" and arguments[0].is_constant and Interval not in map(type, inputs[1]):
            # A stored string is unpacked once, or a table's cost would be quadratic in its cells.
            spend(cost(arguments[0].constant))
            whole, width = floor(arguments[0].constant), int(parameter[0])
            return [read_bits(whole, position, width) for position in inputs[1]]
        column = []
        for index, row in enumerate(zip(*inputs, strict=True) if inputs else [()] * count):
            value = _exact(gate, row, parameter, self.precision)
            if value is None:
                value = rational_value(self.terms.atoms, atom, partial(self._rational, index))
            if value is None:
                value = self._enclosed(gate, row, parameter, self.precision)
            column.append(value)
        return column

    def _rational(self, index: int, poly: Poly) -> mpq | None:
        """A term at one of the points, once the atoms that it reads have been evaluated."""
        there = {name: [self._columns[name][index]] for name in poly.unknowns()}
        (value,) = _column(poly, there, 1)
        return value if isinstance(value, mpq) else None


def _column(poly: Poly, columns: dict[int, Column], count: int) -> Column:
    spend(count * len(poly.coefficients))
    if (lone := poly.as_unknown()) is not None:
        return columns[lone]
    if count == 1:  # as below, without a list for each of a network's many weights
        value: Any = poly.constant
        for monomial, coefficient in poly.coefficients.items():
            if monomial:
                term: Any = coefficient
                for name, n in monomial:
                    term = (columns[name][0] if n == 1 else _power(columns[name][0], n)) * term
                value = term + value
        return [value]
    total: Column = []  # empty while it is 0, as a part is while it is 1
    for monomial, coefficient in poly.coefficients.items():
        part: Column = [] if monomial and coefficient == 1 else [coefficient] * count
        for name, n in monomial:
            factors = columns[name] if n == 1 else [_power(v, n) for v in columns[name]]
            part = list(map(mul, factors, part)) if part else factors
        total = list(map(add, part, total)) if total else part
    return total or [ZERO] * count


def _power(value: Any, exponent: int) -> Any:
    return value**exponent if isinstance(value, Interval) else power(value, exponent)


def _exact(
    gate: GateName, row: tuple[Any, ...], parameter: Parameter, precision: int
) -> mpq | None:
    """Each polynomial stage multiplies a number's length, so long ones are enclosed instead."""
    if Interval in map(type, row):
        return None
    multiplies = gate in ("polynomial", "product")
    if multiplies and sum(map(bit_size, row)) * max(len(parameter) - 1, 1) > 128 * precision:
        return None
    if gate == "inverse" and row[0].denominator.bit_length() > 128 * precision:  # as in y + 1/y
        return None
    return exact_value(gate, row, parameter)


def _enclosed(gate: GateName, row: tuple[Any, ...], parameter: Parameter, precision: int) -> Any:
    result = enclosed_value(gate, [Interval.of(value) for value in row], parameter, precision)
    return result.low if result.low == result.high else result
