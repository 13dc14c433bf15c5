"""Reading a competitor's error as |A + B g|, where A and B do not read g."""

from typing import NamedTuple

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, require
from ..kernel.facts import Fact
from ..kernel.terms import Atom, Terms, variable

_DEPTH = 8  # of the products that are looked into
_FORMS = "a competitor's error is abs(f - g(x)), perhaps times or over a weight"


class Misfit(NamedTuple):
    """The error is |offset + slope g|, wherever the `needs` hold."""

    offset: Poly
    slope: Poly
    needs: list[Fact]


def read_misfit(terms: Terms, error: Poly, index: int) -> Misfit:
    """The competitor's value is the variable with this index."""
    needs: list[Fact] = []
    inside = _inside(terms, error, needs, _DEPTH)
    require(index not in terms.reachable(fact.poly for fact in needs)[0], _FORMS)
    return Misfit(*_affine(terms, inside, index, _DEPTH), needs)


def _inside(terms: Terms, size: Poly, needs: list[Fact], depth: int) -> Poly:
    """A term whose absolute value is `size`, if the facts hold that are added to `needs`."""
    name = max(size.unknowns(), default=-1)
    factor = size.coefficients.get(((name, 1),), 0)
    if name >= 0 and factor > 0 and depth:
        gate, arguments, _ = terms.atoms[name]
        if gate == "relu" and size == terms.absolute(arguments[0]) * factor:
            return -arguments[0] * factor
        if gate in ("product", "inverse") and size == Poly.unknown(name) * factor:
            inner = [_inside(terms, argument, needs, depth - 1) for argument in arguments]
            return terms.apply(gate, *inner) * factor
    needs.append(Fact(">=", size))
    return size


def _affine(terms: Terms, poly: Poly, index: int, depth: int) -> tuple[Poly, Poly]:
    offsets, slopes = [], []
    for monomial, c in poly.coefficients.items():
        summand = Poly({monomial: c})
        if index not in terms.reachable([summand])[0]:
            offsets.append(summand)
        elif summand == variable(index) * c:
            slopes.append(Poly.of(c))
        else:
            factors = _product(terms, summand / c, depth).arguments
            weight, inner = sorted(factors, key=lambda z: index in terms.reachable([z])[0])
            require(index not in terms.reachable([weight])[0], _FORMS)
            offset, slope = _affine(terms, inner, index, depth - 1)
            offsets.append(terms.product(offset, weight) * c)
            slopes.append(terms.product(slope, weight) * c)
    return Poly.sum(offsets), Poly.sum(slopes)


def _product(terms: Terms, poly: Poly, depth: int) -> Atom:
    name = poly.as_unknown()
    if name is None or name < 0 or terms.atoms[name].gate != "product" or not depth:
        raise Rejected(_FORMS)
    return terms.atoms[name]
