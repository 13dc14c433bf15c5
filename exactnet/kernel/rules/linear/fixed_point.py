"""Fixed-point numbers in int64 arrays. The integer n stands for n / 2^bits, or n units.

numpy wraps silently, so the size of every product is bounded in Python's own integers first. A
product is the true one rounded down, however it is computed and whatever shares its array.
Results stay below LARGEST, so that sixteen of them can be added before the next check.
"""

from collections.abc import Callable

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from ...arithmetic.numbers import floor
from ...errors import require
from ...work import spend

Integers = NDArray[np.int64]
Bilinear = Callable[[Integers, Integers], Integers]

LARGEST = 2**58
TOO_LARGE = "a number is too large for fixed-point arithmetic"


def size(numbers: Integers) -> int:
    """The greatest absolute value."""
    spend(2 + numbers.size // 512)
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))


def checked(numbers: Integers) -> Integers:
    require(size(numbers) < LARGEST, TOO_LARGE)
    return numbers


def integers(numbers: list[int]) -> Integers:
    require(max(map(abs, numbers), default=0) < LARGEST, TOO_LARGE)
    return np.array(numbers, np.int64)


def norms(matrix: Integers) -> Integers:
    """The sum of the absolute values in each column."""
    sizes = np.abs(matrix)
    spend(2 + sizes.size // 512)
    require(int(sizes.max(initial=0)) * len(sizes) < LARGEST, TOO_LARGE)
    total: Integers = sizes.sum(axis=0)
    return total


def zeros(*shape: int) -> Integers:
    return np.zeros(shape, np.int64)


class Columns:
    """A matrix with its columns' norms, which bound any inner product with them."""

    def __init__(self, entries: Integers) -> None:
        self.entries, self.norms = entries, norms(entries)
        self.gain = int(self.norms.max(initial=0))


class FixedPoint:
    def __init__(self, bits: int) -> None:
        self.bits, self.one = bits, 1 << bits

    def down(self, value: mpq) -> int:
        return int(floor(value * self.one))

    def up(self, value: mpq) -> int:
        return -self.down(-value)

    def exact(self, units: int | np.int64) -> mpq:
        return mpq(int(units), self.one)

    def times(self, left: Integers, right: Integers) -> Integers:
        """Entry by entry."""
        return self.product(np.multiply, left, size(left), right)

    def dot(self, left: Columns, right: Integers) -> Integers:
        """The inner product of each column with its counterpart."""
        return self.product(_columnwise, left.entries, left.gain, right)

    def matrix_product(self, left: Columns, right: Integers) -> Integers:
        """The inner product of each column of `right` with each column of `left`."""
        spend(left.entries.size * right.shape[1] // 2048)
        return self.product(_all_pairs, left.entries, left.gain, right)

    def product(
        self, multiply: Bilinear, left: Integers, gain: int, right: Integers, word: int = 62
    ) -> Integers:
        """`gain` bounds how much multiplying by `left` can enlarge the entries of `right`.

        Where a word cannot hold that, `right` is taken a few bits at a time, lowest first.
        """
        rest, shift, room = size(right), self.bits, word - gain.bit_length()
        require(room > 0 and (gain * rest) >> shift < LARGEST - 1, TOO_LARGE)
        carry: Integers | int = 0
        while rest >> room and shift:
            step = min(room, shift)
            carry = (multiply(left, right & ((1 << step) - 1)) + carry) >> step
            right, rest, shift = right >> step, (rest >> step) + 1, shift - step
        require(gain * rest <= 1 << word, TOO_LARGE)
        return (multiply(left, right) + carry) >> shift


def _columnwise(left: Integers, right: Integers) -> Integers:
    result: Integers = np.einsum("jr,jr->r", left, right)
    return result


def _all_pairs(left: Integers, right: Integers) -> Integers:
    result: Integers = np.einsum("jr,jv->vr", left, right)  # twice as fast as `@` on integers
    return result
