"""Gathering a polynomial in one quantity into a single gate, by exact identities.

One gate has a sharp range, where a sum of powers has a very loose one. That is what lets a
composition of polynomial stages be bounded without expanding it.
"""

from operator import add

from gmpy2 import mpq

from ..kernel.arithmetic.numbers import ONE, ZERO, longest, require_bits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.terms import Terms
from ..kernel.work import cost, spend

_DEGREE = 1024


def gathered(terms: Terms, poly: Poly) -> Poly:
    """An equal term. If all of `poly` is a polynomial in one unknown, it becomes one gate."""
    bases = [_base(terms, name) for name in poly.unknowns()]
    base = max((name for name in bases if name is not None), default=None)
    if base is None or (coefficients := _coefficients(terms, poly, base)) is None:
        return poly
    return terms.polynomial(coefficients, Poly.unknown(base))


def is_stage(terms: Terms, poly: Poly) -> bool:
    """Whether it is affine in one polynomial of degree 3 or more.

    Left so, it is a step of Horner's rule in that polynomial, which then never gets expanded.
    """
    name, *others = poly.unknowns() or [-1]
    is_polynomial = not others and _base(terms, name) is not None
    return is_polynomial and len(terms.atoms[name].parameter) > 3


def multiplied(terms: Terms, left: Poly, right: Poly) -> Poly:
    """The product, as one gate if both sides are polynomials in one unknown."""
    if left.is_constant or right.is_constant:
        return left * right
    if len(names := left.unknowns() | right.unknowns()) <= 4:
        bases = {min(names)}  # if it is a variable, which is a polynomial in nothing else
        if min(names) >= 0:
            bases = names | {base for name in names if (base := _base(terms, name)) is not None}
        for base in sorted(bases, reverse=True):
            a = _coefficients(terms, left, base)
            b = a and _coefficients(terms, right, base)
            if a and b and len(a) + len(b) <= _DEGREE:
                return terms.polynomial(_product(a, b), Poly.unknown(base))
    return terms.product(left, right)


def _product(left: list[mpq], right: list[mpq]) -> list[mpq]:
    if left[-1] == 1 and right[-1] and not any(left[:-1]):  # a step of Horner's rule
        return left[:-1] + right
    a, b = ([(k, c) for k, c in enumerate(side) if c] for side in (left, right))
    spend(len(b) * sum(cost(c) for _, c in a) + len(a) * sum(cost(c) for _, c in b))
    require_bits(longest(left) + longest(right))
    total = [ZERO] * (a[-1][0] + b[-1][0] + 1 if a and b else 1)
    for i, c in a:
        for j, d in b:
            total[i + j] += c * d
    return total


def _base(terms: Terms, name: int) -> int | None:
    """The unknown u, if the atom is a polynomial gate applied to u itself."""
    if name < 0 or terms.atoms[name].gate != "polynomial":
        return None
    return terms.atoms[name].arguments[0].as_unknown()


def _coefficients(terms: Terms, poly: Poly, base: int) -> list[mpq] | None:
    """`poly` as a polynomial in the unknown `base`, if it visibly is one."""
    linear = ((base, 1),)
    total = [poly.constant, poly.coefficients.get(linear, ZERO)]
    for monomial, weight in poly.coefficients.items():
        if not monomial or monomial == linear:
            continue
        if len(monomial) > 1 or monomial[0][1] > 1:
            return None
        name = monomial[0][0]
        inner, own = _base(terms, name), terms.atoms[name].parameter if name >= 0 else ()
        if inner is not None and inner != base and _is_square_of(terms, inner, base):
            own = tuple(d for c in own for d in (c, ZERO))[:-1]  # odd stages are written in x^2
        elif inner != base:
            return None
        spend(len(own) // 8)
        row = own if weight == 1 else [c and weight * c for c in own]
        total = [*map(add, total, row), *total[len(row) :], *row[len(total) :]]
    return total


def _is_square_of(terms: Terms, name: int, base: int) -> bool:
    return _base(terms, name) == base and terms.atoms[name].parameter == (ZERO, ZERO, ONE)
