"""The rational values of powers and logarithms, which no enclosure would ever pin down.

b^z is spelled exp(z * log b), and the logarithm to a base is log z * inverse(log b). So whether
such a gate is rational shows only in the gates that it reads.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import TYPE_CHECKING

from gmpy2 import gcd, iroot, lcm, mpq, mpz, remove

from .arithmetic.numbers import ONE, bit_size, power
from .arithmetic.polynomial import Monomial, Poly
from .work import cost, spend

if TYPE_CHECKING:
    from .terms import Atom

Value = Callable[[Poly], mpq | None]  # a term's value, where it is known to be rational
Logarithm = tuple[mpq, mpq]  # (c, q) stands for c * log q, with q > 0
_LONGEST = 2**17  # bits; a longer value is left to its enclosure


def rational_value(atoms: Sequence[Atom], atom: Atom, value: Value) -> mpq | None:
    """That of a power, of exp of a logarithm, or of a quotient of logarithms."""
    gate, arguments, parameter = atom
    if gate == "power":
        base = value(arguments[0])
        return _power(base, parameter[0]) if base is not None and base > 0 else None
    if gate == "exp":
        found = _logarithm(atoms, arguments[0], value)
        return _power(found[1], found[0]) if found else None
    if gate != "product" or len(arguments[1].coefficients) != 1:
        return None
    ((monomial, scale),) = arguments[1].coefficients.items()
    divisor = _atom(atoms, monomial)
    if divisor is None or divisor.gate != "inverse":
        return None
    bottom = _logarithm(atoms, divisor.arguments[0], value)
    top = _logarithm(atoms, arguments[0], value) if bottom else None
    if top is None or bottom is None or (exponent := _exponent(top[1], bottom[1])) is None:
        return None
    return scale * top[0] * exponent / bottom[0] if bottom[0] else None


def _atom(atoms: Sequence[Atom], monomial: Monomial) -> Atom | None:
    is_atom = len(monomial) == 1 and monomial[0][0] >= 0 and monomial[0][1] == 1
    return atoms[monomial[0][0]] if is_atom else None


def _logarithm(atoms: Sequence[Atom], poly: Poly, value: Value) -> Logarithm | None:
    """A sum of logarithms, as one."""
    parts = []
    for monomial, c in poly.coefficients.items():
        if (part := _summand(atoms, _atom(atoms, monomial), value)) is None:
            return None
        parts.append((c * part[0], part[1]))
    if len(parts) <= 1 or not all(c for c, _ in parts):
        return parts[0] if len(parts) == 1 else None
    unit = mpq(gcd(*(c.numerator for c, _ in parts)), lcm(*(c.denominator for c, _ in parts)))
    if sum(abs(c / unit) * bit_size(q) for c, q in parts) > _LONGEST:
        return None
    return unit, prod((_whole_power(q, (c / unit).numerator) for c, q in parts), start=ONE)


def _summand(atoms: Sequence[Atom], atom: Atom | None, value: Value) -> Logarithm | None:
    """log q, or the product of that and a rational."""
    if atom is not None and atom.gate == "log":
        q = value(atom.arguments[0])
        return (ONE, q) if q is not None and q > 0 else None
    if atom is None or atom.gate != "product":
        return None
    for factor, other in (atom.arguments, atom.arguments[::-1]):
        name = other.as_unknown()
        if name is not None and name >= 0 and atoms[name].gate == "log":
            c, part = value(factor), _summand(atoms, atoms[name], value)
            if c is not None and part is not None:
                return c, part[1]
    return None


def _whole_power(base: mpq, exponent: mpz) -> mpq:
    return power(base if exponent >= 0 else 1 / base, int(abs(exponent)))


def _power(base: mpq, exponent: mpq) -> mpq | None:
    """base^exponent, for base > 0."""
    if base == 1:
        return ONE
    bits, degree = bit_size(base), exponent.denominator
    if degree > bits or (bits - 1) * max(abs(exponent), ONE) > _LONGEST:
        return None
    spend(cost(base))
    top, top_is_exact = iroot(base.numerator, int(degree))
    bottom, bottom_is_exact = iroot(base.denominator, int(degree))
    is_rational = top_is_exact and bottom_is_exact
    return _whole_power(mpq(top, bottom), exponent.numerator) if is_rational else None


def _exponent(number: mpq, base: mpq) -> mpq | None:
    """The rational r with base^r = number. It is worked out from one part of each, and checked."""
    if base == 1 or max(bit_size(number), bit_size(base)) > _LONGEST:
        return None
    spend(cost(number) + cost(base))
    size = _whole_exponent(*(max(q.numerator, q.denominator) for q in (number, base)))
    if size is None:
        return None
    exponent = size if (number > 1) == (base > 1) else -size
    return exponent if _power(base, exponent) == number else None


def _whole_exponent(number: mpz, base: mpz) -> mpq | None:
    """The same for integers with base > 1, by Euclid's algorithm on their exponents."""
    rest, count = remove(number, base)
    if rest == 1:
        return mpq(count)
    inverse = _whole_exponent(base, rest) if rest < base else None
    return count + 1 / inverse if inverse else None
