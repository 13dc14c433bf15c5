"""Sparse polynomials with rational coefficients, in unknowns that are named by integers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import repeat

from gmpy2 import mpq

from .. import limits
from ..errors import Rejected, require
from ..work import cost, is_metered, spend
from .numbers import ONE, ZERO, Rational, bit_size, exact, require_bits

Monomial = tuple[tuple[int, int], ...]  # (unknown, exponent) pairs, sorted by unknown


class Poly:
    """An immutable polynomial. Zero coefficients are never stored, so `==` is identity."""

    __slots__ = ("_cost", "_hash", "coefficients")

    def __init__(self, coefficients: Mapping[Monomial, mpq]) -> None:
        if all(coefficients.values()):
            self.coefficients = dict(coefficients)
        else:
            self.coefficients = {monomial: c for monomial, c in coefficients.items() if c}
        self._hash: int | None = None
        self._cost = 0

    @staticmethod
    def of(value: Poly | Rational) -> Poly:
        return value if isinstance(value, Poly) else Poly({(): exact(value)})

    @staticmethod
    @lru_cache(maxsize=2**14)
    def unknown(name: int) -> Poly:
        return Poly({((name, 1),): ONE})

    @staticmethod
    def combination(parts: Iterable[tuple[mpq, Poly]], constant: mpq = ZERO) -> Poly:
        """constant + the sum of weight * polynomial."""
        total: dict[Monomial, mpq] = {(): constant}
        is_counted = is_metered()
        for weight, part in parts:
            if is_counted:
                spend(part.cost + len(part.coefficients) * cost(weight))
            for monomial, c in part.coefficients.items():
                if old := total.get(monomial):
                    if is_counted:  # the sums so far count too, as their denominators can pile up
                        spend(cost(old))
                    total[monomial] = old + weight * c
                else:
                    total[monomial] = weight * c
        if not total[()]:
            del total[()]
        return Poly(total)

    @staticmethod
    def sum(parts: Iterable[Poly]) -> Poly:
        return Poly.combination(zip(repeat(ONE), parts))

    @property
    def constant(self) -> mpq:
        return self.coefficients.get((), ZERO)

    @property
    def is_constant(self) -> bool:
        return not any(self.coefficients)

    @property
    def degree(self) -> int:
        highest = 0
        for monomial in self.coefficients:
            degree = monomial[0][1] if len(monomial) == 1 else sum([e for _, e in monomial])
            highest = degree if degree > highest else highest
        return highest

    @property
    def bits(self) -> int:
        return max(map(bit_size, self.coefficients.values()), default=0)

    @property
    def cost(self) -> int:
        """The work of one pass over the terms."""
        if not self._cost:
            total = 1
            for monomial, c in self.coefficients.items():
                total += cost(c) + len(monomial) // 4
            self._cost = total
        return self._cost

    def unknowns(self) -> set[int]:
        names = set()
        for monomial in self.coefficients:
            for name, _ in monomial:
                names.add(name)
        return names

    @property
    def reads_atom(self) -> bool:
        """Whether an unknown is not negative, as the names of atoms are."""
        for monomial in self.coefficients:  # noqa: SIM110
            if monomial and monomial[-1][0] >= 0:
                return True
        return False

    def as_unknown(self) -> int | None:
        """The unknown's name, if this polynomial is one unknown and nothing more."""
        if len(self.coefficients) != 1:
            return None
        ((monomial, c),) = self.coefficients.items()
        return monomial[0][0] if len(monomial) == 1 == monomial[0][1] == c else None

    def substitute(self, value_of: Callable[[int], Poly]) -> Poly:
        parts = []
        for monomial, c in self.coefficients.items():
            product = None
            for name, exponent in monomial:
                factor = value_of(name) if exponent == 1 else value_of(name) ** exponent
                product = factor if product is None else product * factor
            if product is not None:
                parts.append((c, product))
        return Poly.combination(parts, self.constant)

    def __add__(self, other: Poly | Rational) -> Poly:
        other, total = Poly.of(other), self.coefficients.copy()
        if is_metered():
            spend(len(total) // 8 + other.cost)
        for monomial, c in other.coefficients.items():
            total[monomial] = total[monomial] + c if monomial in total else c
        return Poly(total)

    def __neg__(self) -> Poly:
        if is_metered():
            spend(self.cost)
        return Poly({monomial: -c for monomial, c in self.coefficients.items()})

    def __sub__(self, other: Poly | Rational) -> Poly:
        other, total = Poly.of(other), self.coefficients.copy()
        if is_metered():
            spend(len(total) // 8 + other.cost)
        for monomial, c in other.coefficients.items():
            total[monomial] = total[monomial] - c if monomial in total else -c
        return Poly(total)

    def __rsub__(self, other: Rational) -> Poly:
        return -self + other

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            factor = exact(other)
            if is_metered():
                spend(self.cost + len(self.coefficients) * cost(factor))
            return Poly({monomial: factor * c for monomial, c in self.coefficients.items()})
        work = self.cost * len(other.coefficients) + other.cost * len(self.coefficients)
        if work >= limits.TERM_PAIRS >> 4:  # below this, neither limit can be reached
            pairs, bits = len(self.coefficients) * len(other.coefficients), self.bits + other.bits
            require_bits(bits)
            small = pairs <= limits.TERM_PAIRS and pairs * bits <= limits.EXPANDED_BITS
            require(small, "a polynomial product passes the size limit")
        spend(work)
        total: dict[Monomial, mpq] = {}
        for left, a in self.coefficients.items():
            for right, b in other.coefficients.items():
                monomial = _monomial_product(left, right)
                total[monomial] = total[monomial] + a * b if monomial in total else a * b
        return Poly(total)

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, divisor: Rational) -> Poly:
        return self * (1 / exact(divisor))

    def __pow__(self, exponent: int) -> Poly:
        if exponent <= 1:
            require(exponent >= 0, "a polynomial has no negative power")
            return self if exponent else Poly.of(ONE)
        if exponent <= limits.DEGREE and (name := self.as_unknown()) is not None:
            spend(2)
            return Poly({((name, exponent),): ONE})
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.coefficients == other.coefficients

    def __hash__(self) -> int:
        if self._hash is None:
            # Hashing an mpq takes a modular inverse; its two parts hash far faster.
            items = self.coefficients.items()
            self._hash = hash(frozenset([(m, c.numerator, c.denominator) for m, c in items]))
        return self._hash

    def __repr__(self) -> str:
        return f"Poly({self.coefficients})"


def _monomial_product(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right or left[-1][0] < right[0][0]:
        return left + right
    if right[-1][0] < left[0][0]:
        return right + left
    exponents = dict(left)
    for name, exponent in right:
        exponents[name] = exponents.get(name, 0) + exponent
        if exponents[name] > limits.DEGREE:
            raise Rejected("a monomial's degree passes the limit")
    return tuple(sorted(exponents.items()))
