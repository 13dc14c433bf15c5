"""The explicit sizes behind Section 3's O(.) bounds. A gadget of m levels errs by about 4^-m."""

from bisect import bisect_left
from typing import NamedTuple

from gmpy2 import mpq, mpz

from ..kernel.arithmetic.numbers import ZERO, ceiling, power, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require

MOST_NODES = 600_000
MOST_TERMS = 2**16


class Budget(NamedTuple):
    size: int
    depth: int


def levels(ratio: mpq) -> int:
    """The least m >= 1 with 4^m >= ratio."""
    return max(1, (max(ceiling(ratio) - 1, mpz(0)).bit_length() + 1) // 2)


def square_levels(eps: mpq) -> int:
    return levels(1 / (4 * eps))


def product_levels(side: mpq, eps: mpq) -> int:
    return levels(side * side / eps)


def power_levels(y: int, eps: mpq) -> int:
    return levels((y - 1) / eps)


def switch_levels(height: mpq, eps: mpq) -> int:
    return levels(height / eps)


def product(m: int) -> Budget:
    return Budget(6 * m + 2, m + 2)


def power_budget(y: int, m: int) -> Budget:
    squarings, products = y.bit_length() - 1, y.bit_count() - 1
    size = squarings * (2 * m + 1) + products * (6 * m + 2)
    return Budget(size, squarings * (m + 1) + products * (m + 2))


def polynomial_levels(p: Poly, eps: mpq) -> int:
    weights = (abs(c) * (sum(e for _, e in m) - 1) for m, c in p.coefficients.items() if m)
    return levels(sum(weights, ZERO) / eps)


def polynomial(p: Poly, d: int, eps: mpq) -> Budget:
    """The smaller size of the two constructions, and a depth that covers either."""
    m, s, r = polynomial_levels(p, eps), len(p.coefficients), max(p.degree, 1)
    log = r.bit_length() - 1
    by_factors, by_powers = (r - 1) * (6 * m + 2), d * log * (8 * m + 3) + (d - 1) * (6 * m + 2)
    return Budget(s * min(by_factors, by_powers) + 2, max(r - 1, 2 * log + d - 1) * (m + 2) + 2)


class Series(NamedTuple):
    """The sum of u^i for i < length, which is within `error` of 1/(1 - u) on [0, ratio]."""

    ratio: mpq
    error: mpq
    length: int
    levels: int
    doubling: bool

    @staticmethod
    def of(ratio: mpq, error: mpq, *, doubling: bool) -> "Series":
        def enough(count: int) -> bool:
            return power(ratio, count) / (1 - ratio) <= error / 2

        count = 2
        while not enough(count):
            count *= 2
            require(count <= MOST_TERMS, f"the series needs over {MOST_TERMS} terms")
        if not doubling:
            count = bisect_left(range(count), True, lo=2, key=enough)
        return Series(ratio, error, count, levels(count**2 / error), doubling)

    @staticmethod
    def between(a: mpq, b: mpq, eps: mpq, *, doubling: bool) -> "Series":
        """For 1/x on [a,b], in u = 1 - x/b."""
        return Series.of(1 - a / b, b * eps, doubling=doubling)

    @property
    def budget(self) -> Budget:
        n, m = self.length, self.levels
        if self.doubling:
            doublings = n.bit_length() - 1
            return Budget((doublings - 1) * (8 * m + 3) + 2, doublings * (m + 2) + 1)
        size = 2 * m + 2 + (n - 1) // 2 * (2 * m + 1) + (n - 2) // 2 * (4 * m + 2)
        return Budget(size, ((n - 1).bit_length() - 1) * (2 * m + 3) + 2)


def switch(branches: list[Budget], m: int) -> Budget:
    size = sum(branch.size for branch in branches) + len(branches) * (6 * m + 3) + 2
    return Budget(size, max(1, *(branch.depth for branch in branches)) + m + 2)


class Reciprocal(NamedTuple):
    """1/x on [2^-k, 1], by a switch between k + 1 scaled copies of one series."""

    k: int
    series: Series
    switch_levels: int

    @staticmethod
    def of(k: int, eps: mpq, *, doubling: bool) -> "Reciprocal":
        series = Series.of(mpq(3, 4), two_to(1 - k) * eps / 3, doubling=doubling)
        return Reciprocal(k, series, levels(3 * two_to(k + 1) / eps))

    @property
    def knots(self) -> list[mpq]:
        return [two_to(i - 1 - self.k) for i in range(self.k + 3)]

    @property
    def budget(self) -> Budget:
        size, depth = switch([self.series.budget] * (self.k + 1), self.switch_levels)
        return Budget(size + 2, depth + 2)


class Division(NamedTuple):
    """A quarter of the error each for p, for q, for the reciprocal and for the last product."""

    p_error: mpq
    q_error: mpq
    reciprocal: Reciprocal
    product_levels: int

    @staticmethod
    def of(k: int, eps: mpq, *, doubling: bool) -> "Division":
        reciprocal = Reciprocal.of(k, eps / 4, doubling=doubling)
        m = levels(two_to(k + 3) / eps)
        return Division(two_to(-k) * eps / 4, two_to(-2 * k) * eps / 4, reciprocal, m)

    def budget(self, p: Poly, q: Poly, d: int) -> Budget:
        top, bottom = polynomial(p, d, self.p_error), polynomial(q, d, self.q_error)
        inverse, last = self.reciprocal.budget, product(self.product_levels)
        size = top.size + bottom.size + inverse.size + last.size
        return Budget(size, max(top.depth, bottom.depth + inverse.depth) + last.depth)
