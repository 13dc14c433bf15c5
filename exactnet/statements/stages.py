"""Gathering a polynomial in one quantity into a single gate, by exact identities.

One gate has a sharp range, where a sum of powers has a very loose one. That is what lets a
composition of polynomial stages be bounded without expanding it.
"""

from itertools import zip_longest

from gmpy2 import mpq

from ..kernel.numbers import ZERO
from ..kernel.polynomial import Poly
from ..kernel.terms import Terms

_DEGREE = 1024


def gathered(terms: Terms, poly: Poly) -> Poly:
    """An equal term. If all of `poly` is a polynomial in one unknown, it becomes one gate."""
    bases = [_base(terms, name) for name in poly.unknowns()]
    base = max((name for name in bases if name is not None), default=None)
    if base is None or (coefficients := _coefficients(terms, poly, base)) is None:
        return poly
    return terms.polynomial(coefficients, Poly.unknown(base))


def multiplied(terms: Terms, left: Poly, right: Poly) -> Poly:
    """The product, as one gate if one side is affine in the unknown that the other is built on."""
    for line, other in ((left, right), (right, left)):
        if len(line.unknowns()) == 1 and not other.is_constant:
            (base,) = line.unknowns()
            a, b = _coefficients(terms, line, base), _coefficients(terms, other, base)
            if a is not None and b is not None and len(b) <= _DEGREE:
                pairs = zip([*b, ZERO], [ZERO, *b], strict=True)
                return terms.polynomial([a[0] * c + a[1] * d for c, d in pairs], Poly.unknown(base))
    return terms.product(left, right)


def _base(terms: Terms, name: int) -> int | None:
    """The unknown u, if the atom is a polynomial gate applied to u itself."""
    if name < 0 or terms.atoms[name].gate != "polynomial":
        return None
    base = terms.reads[name][0]
    return base if terms.atoms[name].arguments[0] == Poly.unknown(base) else None


def _coefficients(terms: Terms, poly: Poly, base: int) -> list[mpq] | None:
    """`poly` as a polynomial in the unknown `base`, if it visibly is one."""
    if poly.degree > 1:
        return None
    total = [poly.constant, poly.coefficients.get(((base, 1),), ZERO)]
    for name in poly.unknowns() - {base}:
        if _base(terms, name) != base:
            return None
        pairs = zip_longest(total, terms.atoms[name].parameter, fillvalue=ZERO)
        total = [c + poly.coefficients[((name, 1),)] * d for c, d in pairs]
    return total
