"""Integer directions in which a polyhedron is thin, by the LLL algorithm.

Branching on single variables may never end on an unbounded or slanted polyhedron. Branching
across a thin direction leaves few cases, as in Lenstra's algorithm.
"""

from collections.abc import Sequence
from typing import Any

from gmpy2 import context, mpfr, mpq

from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, bit_size, floor
from ..tactic import Budget
from .simplex import Row

Matrix = list[list[mpq]]
_FLAT, _ENDLESS = mpq(1, 2**20), mpq(2**40)  # stand for widths of zero and of infinity


def thin_directions(
    slabs: Sequence[tuple[Row, mpq]], integers: Sequence[int], budget: Budget
) -> list[Row]:
    """A basis of the integer forms, thinnest first, where each slab's form has that width."""
    others = {column for form, _ in slabs for column in form}.difference(integers)
    place = {column: i for i, column in enumerate([*integers, *sorted(others)])}
    budget.spend(2 * len(place) ** 3)
    # The slabs meet in about the ellipsoid x' A x <= 1, where a form c has width^2 = c' A^-1 c.
    shape = [[_ENDLESS**-2 if i == j else ZERO for j in place] for i in place]
    for form, width in slabs:
        weight = _power_of_two_near(width or _FLAT) ** -2
        for i, a in form.items():
            for j, b in form.items():
                shape[place[i]][place[j]] += weight * a * b
    gram = [row[: len(integers)] for row in _inverse(shape)[: len(integers)]]
    return [
        {column: c for column, c in zip(integers, vector, strict=True) if c}
        for vector in reduced(gram, budget)
    ]


def _power_of_two_near(value: mpq) -> mpq:
    return mpq(1 << value.numerator.bit_length(), 1 << value.denominator.bit_length())


def _identity(size: int) -> Matrix:
    return [[ONE if i == j else ZERO for j in range(size)] for i in range(size)]


def _less(row: list[mpq], factor: mpq, other: list[mpq]) -> list[mpq]:
    return [a - factor * b for a, b in zip(row, other, strict=True)] if factor else row


def _inverse(matrix: Matrix) -> Matrix:
    """Of a positive definite matrix, whose pivots are never zero. Exact entries would grow long."""
    size, bits = len(matrix), 256 + 4 * max(bit_size(c) for row in matrix for c in row)
    with context(precision=bits):
        whole = (row + unit for row, unit in zip(matrix, _identity(size), strict=True))
        rows: list[Any] = [[mpfr(c) for c in row] for row in whole]
        for i in range(size):
            pivot = [c / rows[i][i] for c in rows[i]]
            rows = [pivot if j == i else _less(row, row[i], pivot) for j, row in enumerate(rows)]
    return [list(map(mpq, row[size:])) for row in rows]


def reduced(gram: Matrix, budget: Budget) -> Matrix:
    """The LLL-reduced basis of the integer lattice, under this inner product."""
    size = len(gram)
    basis, mu, norms = _identity(size), _identity(size), list[mpq]()
    for i in range(size):  # Gram-Schmidt
        for j in range(i + 1):
            inner = gram[i][j] - sum((mu[i][k] * mu[j][k] * norms[k] for k in range(j)), ZERO)
            if j < i:
                mu[i][j] = inner / norms[j]
            else:
                norms.append(inner)
    k = 1
    while k < size:
        budget.spend(20 * size + 4 * k * size)
        for j in reversed(range(k)):
            nearest = mpq(floor(mu[k][j] + HALF))
            basis[k], mu[k] = _less(basis[k], nearest, basis[j]), _less(mu[k], nearest, mu[j])
        m = mu[k][k - 1]
        swapped = norms[k] + m * m * norms[k - 1]
        if 4 * swapped >= 3 * norms[k - 1]:
            k += 1
            continue
        basis[k - 1], basis[k] = basis[k], basis[k - 1]
        mu[k - 1][: k - 1], mu[k][: k - 1] = mu[k][: k - 1], mu[k - 1][: k - 1]
        mu[k][k - 1] = m * norms[k - 1] / swapped
        norms[k - 1], norms[k] = swapped, norms[k - 1] * norms[k] / swapped
        for row in mu[k + 1 :]:
            row[k - 1], row[k] = row[k], row[k - 1] - m * row[k]
            row[k - 1] += mu[k][k - 1] * row[k]
        k = max(k - 1, 1)
    return basis
