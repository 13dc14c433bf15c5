"""Sparse polynomials with rational coefficients, in unknowns that are named by integers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from gmpy2 import mpq

from . import limits
from .errors import require
from .numbers import ONE, ZERO, Rational, bit_size, exact, require_bits

Monomial = tuple[tuple[int, int], ...]  # (unknown, exponent) pairs, sorted by unknown


class Poly:
    """An immutable polynomial. Zero coefficients are never stored, so `==` is identity."""

    __slots__ = ("_hash", "coefficients")

    def __init__(self, coefficients: Mapping[Monomial, mpq]) -> None:
        self.coefficients = {monomial: c for monomial, c in coefficients.items() if c}
        self._hash: int | None = None

    @staticmethod
    def of(value: Poly | Rational) -> Poly:
        return value if isinstance(value, Poly) else Poly({(): exact(value)})

    @staticmethod
    def unknown(name: int) -> Poly:
        return Poly({((name, 1),): ONE})

    @staticmethod
    def combination(parts: Iterable[tuple[mpq, Poly]], constant: mpq = ZERO) -> Poly:
        """constant + the sum of weight * polynomial."""
        total: dict[Monomial, mpq] = {(): constant}
        for weight, part in parts:
            for monomial, c in part.coefficients.items():
                if monomial in total:
                    total[monomial] += weight * c
                else:
                    total[monomial] = weight * c
        return Poly(total)

    @staticmethod
    def sum(parts: Iterable[Poly]) -> Poly:
        return Poly.combination((ONE, part) for part in parts)

    @property
    def constant(self) -> mpq:
        return self.coefficients.get((), ZERO)

    @property
    def is_constant(self) -> bool:
        return not any(self.coefficients)

    @property
    def degree(self) -> int:
        return max((sum(e for _, e in monomial) for monomial in self.coefficients), default=0)

    @property
    def bits(self) -> int:
        return max(map(bit_size, self.coefficients.values()), default=0)

    def unknowns(self) -> set[int]:
        return {name for monomial in self.coefficients for name, _ in monomial}

    def substitute(self, value_of: Callable[[int], Poly]) -> Poly:
        parts = []
        for monomial, c in self.coefficients.items():
            if monomial:
                product = value_of(monomial[0][0]) ** monomial[0][1]
                for name, exponent in monomial[1:]:
                    product *= value_of(name) ** exponent
                parts.append((c, product))
        return Poly.combination(parts, self.constant)

    def __add__(self, other: Poly | Rational) -> Poly:
        total = self.coefficients.copy()
        for monomial, c in Poly.of(other).coefficients.items():
            total[monomial] = total[monomial] + c if monomial in total else c
        return Poly(total)

    def __neg__(self) -> Poly:
        return Poly({monomial: -c for monomial, c in self.coefficients.items()})

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __rsub__(self, other: Rational) -> Poly:
        return -self + other

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            factor = exact(other)
            return Poly({monomial: factor * c for monomial, c in self.coefficients.items()})
        pairs, bits = len(self.coefficients) * len(other.coefficients), self.bits + other.bits
        require_bits(bits)
        require(
            pairs <= limits.TERM_PAIRS and pairs * bits <= limits.EXPANDED_BITS,
            "a polynomial product passes the size limit",
        )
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
        require(exponent >= 0, "a polynomial has no negative power")
        if exponent <= 1:
            return self if exponent else Poly.of(1)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.coefficients == other.coefficients

    def __hash__(self) -> int:
        if self._hash is None:
            # Hashing an mpq takes a modular inverse; its two parts hash far faster.
            items = self.coefficients.items()
            self._hash = hash(frozenset((m, c.numerator, c.denominator) for m, c in items))
        return self._hash

    def __repr__(self) -> str:
        return f"Poly({self.coefficients})"


def _monomial_product(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    exponents = dict(left)
    for name, exponent in right:
        exponents[name] = exponents.get(name, 0) + exponent
        require(exponents[name] <= limits.DEGREE, f"a degree passes {limits.DEGREE}")
    return tuple(sorted(exponents.items()))
