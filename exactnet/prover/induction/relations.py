"""Polynomial equations that some columns of numbers satisfy, by elimination modulo a prime."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain, combinations_with_replacement

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ..algebra.products.rewriter import Rewriter
from .runs import is_exact

_PRIME = 2**61 - 1
_GREATEST = 2**12  # numerator or denominator of a coefficient
_SPARE_ROWS = 4
_MOST_RELATIONS, _MOST_SUMMANDS = 4, 9


def relations(
    rewriter: Rewriter,
    columns: Mapping[Poly, Sequence[mpq]],
    wanted: set[int],
    degree: int,
    *,
    alone: bool,
) -> Iterator[Poly]:
    """Each term of `columns` is one monomial. An equation must read a wanted unknown.

    With `alone`, those are multiplied by nothing. The search stops once each has an equation.
    """
    exact = {
        next(iter(term.coefficients)): column
        for term, column in columns.items()
        if 2 * sum(map(is_exact, column)) > len(column)
    }
    rows = [r for r in dict.fromkeys(zip(*exact.values(), strict=True)) if all(map(is_exact, r))]
    residues = {feature: [_residue(row[i]) for row in rows] for i, feature in enumerate(exact)}
    # Each has its pivot, then a column with 1 there, followed by the monomials that make it up.
    basis: list[tuple[int, list[int]]] = []
    monomials, leads, found = list[Monomial](), list[Monomial](), set[object]()
    single = [feature for feature in exact if alone and feature[0][0] in wanted]
    products = _monomials(rewriter, [f for f in exact if f not in single], leads, degree)
    for monomial, factors in chain(((feature, (feature,)) for feature in single), products):
        if len(basis) + _SPARE_ROWS >= len(rows) or len(found) >= min(len(wanted), _MOST_RELATIONS):
            return
        vector = [1] * len(rows)
        for factor in factors:
            vector = [a * b % _PRIME for a, b in zip(vector, residues[factor], strict=True)]
        vector += [0] * len(basis)
        rewriter.budget.spend(len(basis) * len(vector) // 12 + len(vector))
        for pivot, other in basis:
            if scale := vector[pivot] % _PRIME:
                vector[: len(other)] = [a - scale * b for a, b in zip(vector, other, strict=False)]
        vector = [entry % _PRIME for entry in vector]
        place = next((i for i in range(len(rows)) if vector[i]), None)
        if place is not None:
            scale = pow(vector[place], -1, _PRIME)
            basis.append((place, [entry * scale % _PRIME for entry in (*vector, 1)]))
            monomials.append(monomial)
            continue
        leads.append(monomial)
        weights = [weight for weight in map(_rational, vector[len(rows) :]) if weight is not None]
        if len(weights) == len(monomials):
            poly = Poly({**dict(zip(monomials, weights, strict=True)), monomial: ONE})
            is_wanted = poly.unknowns() & wanted and len(poly.coefficients) <= _MOST_SUMMANDS
            shape = _without_units(rewriter, poly)
            has_factor = set.intersection(*(set(dict(m)) for m in shape)) and len(shape) > 1
            if is_wanted and not has_factor and shape not in found:
                found.add(shape)
                yield poly


def _monomials(
    rewriter: Rewriter, features: list[Monomial], leads: list[Monomial], most: int
) -> Iterator[tuple[Monomial, tuple[Monomial, ...]]]:
    """Products by their number of factors, with no multiple of one that has led an equation."""
    seen = set()
    for degree in range(most + 1):
        for factors in combinations_with_replacement(features, degree):
            monomial = reduce(rewriter.product, factors) if factors else ()
            if monomial not in seen and all(rewriter.quotient(monomial, m) is None for m in leads):
                seen.add(monomial)
                yield monomial, factors


def _without_units(rewriter: Rewriter, poly: Poly) -> frozenset[Monomial]:
    """It is the same for an equation and its multiples by powers."""
    return frozenset(
        tuple(p for p in m if p[0] not in rewriter.reciprocals) for m in poly.coefficients
    )


def _residue(value: mpq) -> int:
    return int(value.numerator) * pow(int(value.denominator), _PRIME - 2, _PRIME) % _PRIME


def _rational(residue: int) -> mpq | None:
    """The short fraction that has this residue, by Euclid's algorithm."""
    old, new = (_PRIME, 0), (residue, 1)
    while new[0] > _GREATEST:
        count = old[0] // new[0]
        old, new = new, (old[0] - count * new[0], old[1] - count * new[1])
    return mpq(*new) if abs(new[1]) <= _GREATEST else None
