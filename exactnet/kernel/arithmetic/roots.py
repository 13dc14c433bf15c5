"""Counting the real roots of a polynomial exactly. Coefficients are listed lowest first."""

from collections.abc import Sequence
from itertools import pairwise

from gmpy2 import mpq, mpz

from .. import limits
from ..errors import require
from ..work import cost, spend_apart
from .bernstein import bernstein, halves
from .numbers import ZERO, bit_size


def sign_variations(values: Sequence[mpq] | Sequence[mpz]) -> int:
    signs = [value > 0 for value in values if value]
    return sum(a != b for a, b in pairwise(signs))


def divide(top: Sequence[mpq], bottom: Sequence[mpq]) -> tuple[list[mpq], list[mpq]]:
    """Quotient and remainder. The divisor's last coefficient is nonzero; zero is the empty list."""
    rest, quotient = list(top), [ZERO] * max(len(top) - len(bottom) + 1, 0)
    for shift in reversed(range(len(quotient))):
        factor = quotient[shift] = rest[shift + len(bottom) - 1] / bottom[-1]
        spend_apart(cost(factor) * len(bottom) if factor else 1)
        for i, c in enumerate(bottom if factor else ()):
            rest[shift + i] -= factor * c
    while rest and not rest[-1]:
        rest.pop()
    return quotient, rest


def common_factor(left: Sequence[mpq], right: Sequence[mpq]) -> list[mpq]:
    while any(right):
        work = len(right) ** 2 * max(map(bit_size, right))
        require(work <= limits.ROW_WORK >> 8, "a polynomial is too large to count its roots")
        left, right = [c / right[-1] for c in right], divide(left, right)[1]
    return list(left)


def roots_by_multiplicity(coefficients: Sequence[mpq], low: mpq, high: mpq) -> list[int]:
    """Entry j counts the distinct roots strictly between low and high of multiplicity above j."""
    require(coefficients[-1], "the zero polynomial has roots everywhere")
    counts = []
    while len(coefficients) > 1:
        repeated = common_factor(coefficients, [k * c for k, c in enumerate(coefficients)][1:])
        counts.append(_simple_roots(divide(coefficients, repeated)[0], low, high))
        coefficients = repeated
    return counts


def sign_changes(coefficients: Sequence[mpq], low: mpq, high: mpq) -> int:
    """The number of roots of odd multiplicity strictly between low and high."""
    counts = roots_by_multiplicity(coefficients, low, high)
    return sum(counts[::2]) - sum(counts[1::2])


def has_root(coefficients: Sequence[mpq], low: mpq, high: mpq) -> bool:
    """Whether there is a root in the closed interval."""
    row, _ = bernstein(coefficients, low, high)
    return not row[0] or not row[-1] or any(roots_by_multiplicity(coefficients, low, high))


def _simple_roots(square_free: Sequence[mpq], low: mpq, high: mpq) -> int:
    """By Descartes' rule a Bernstein row with 0 or 1 sign variations has that many inner roots."""
    count, stack = 0, [(bernstein(square_free, low, high)[0], 0)]
    while stack:
        row, depth = stack.pop()
        if sign_variations(row) <= 1:
            count += sign_variations(row)
        else:
            require(depth < limits.BISECTIONS, "two roots are too close to separate")
            left, right = halves(row)
            count += left[-1] == 0
            stack += [(left, depth + 1), (right, depth + 1)]
    return count
