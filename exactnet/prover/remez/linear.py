"""Polynomials and small linear systems, in whatever numbers they are given."""

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from operator import mul
from typing import Any

from gmpy2 import mpfr, mpq

Real = Any  # an mpfr at the current context's precision, or an exact number
Coefficients = list[Real]  # lowest first
real: Callable[..., Real] = mpfr  # which the stubs keep out of arithmetic, since it rounds
NOUGHT = real(0)  # adding a number to it rounds that several times as fast as `real` does


def exact(value: Real) -> mpq:
    """Several times as fast as mpq's own conversion."""
    return mpq(*value.as_integer_ratio())


def log2(value: Real) -> float:
    """Of its size, however large or small; or 0, if it has none."""
    if 1e-300 < (size := abs(value)) < 1e300:
        return math.log2(size)
    rough = real(size, 53)
    if not (rough and rough.is_finite()):
        return 0
    mantissa, exponent = rough.as_mantissa_exp()
    return math.log2(int(mantissa)) + int(exponent)


def horner(coefficients: Sequence[Real], u: Real) -> Real:
    total = 0
    for coefficient in reversed(coefficients):
        total = total * u + coefficient
    return total


def plus(left: Sequence[Real], right: Sequence[Real]) -> Coefficients:
    return [a + b for a, b in zip_longest(left, right, fillvalue=0)]


def times(left: Sequence[Real], right: Sequence[Real]) -> Coefficients:
    total: Coefficients = [0] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for j, b in enumerate(right if a else ()):
            total[i + j] += a * b
    return total


def composed(outer: Sequence[Real], inner: Sequence[Real]) -> Coefficients:
    total = list(outer[-1:])
    for coefficient in reversed(outer[:-1]):
        total = plus(times(inner, total), [coefficient])
    return total


def trimmed(coefficients: Sequence[Real]) -> Coefficients:
    """Without leading zeros. The zero polynomial keeps one."""
    degree = max((k for k, c in enumerate(coefficients) if c), default=0)
    return list(coefficients[: degree + 1])


def divided_differences(nodes: Sequence[Real], values: Sequence[Real]) -> Coefficients:
    row, found = list(values), [values[0]]
    for order in range(1, len(nodes)):
        row = [(b - a) / (v - u) for a, b, u, v in zip(row, row[1:], nodes, nodes[order:])]  # noqa: B905
        found.append(row[0])
    return found


def from_newton(nodes: Sequence[Real], differences: Sequence[Real]) -> Coefficients:
    """The polynomial that has these divided differences."""
    total = [differences[-1]]
    for k in reversed(range(len(differences) - 1)):
        node = nodes[k]
        total = [a - node * b for a, b in zip([differences[k], *total], [*total, 0], strict=True)]
    return total


def dot(left: Sequence[Real], right: Sequence[Real]) -> Real:
    """Over the shorter one's length."""
    return sum(map(mul, left, right))


def solver(matrix: Sequence[Sequence[Real]]) -> Callable[[Sequence[Real]], Coefficients]:
    """Crout's factorisation, with partial pivoting. A singular matrix gives infinities."""
    size = len(matrix)
    order = list(range(size))
    lower: list[list[Real]] = [[] for _ in order]  # by rows, without the unit diagonal
    upper: list[list[Real]] = []  # by columns
    for j in range(size):
        column: list[Real] = []
        for i in range(j):
            column.append(matrix[order[i]][j] - dot(lower[i], column))
        rest = [matrix[order[i]][j] - dot(lower[i], column) for i in range(j, size)]
        k = max(range(size - j), key=lambda i: abs(rest[i]))
        rest[0], rest[k] = rest[k], rest[0]
        order[j], order[j + k] = order[j + k], order[j]
        lower[j], lower[j + k] = lower[j + k], lower[j]
        upper.append([*column, rest[0]])
        for row, entry in zip(lower[j + 1 :], rest[1:], strict=True):
            row.append(entry / rest[0])

    def solve(right: Sequence[Real]) -> Coefficients:
        values: list[Real] = []
        for index, row in zip(order, lower, strict=True):
            values.append(right[index] - dot(row, values))
        for j in reversed(range(size)):
            found = values[j] = values[j] / upper[j][j]
            values[:j] = [v - found * entry for v, entry in zip(values, upper[j][:j], strict=False)]
        return values

    return solve
