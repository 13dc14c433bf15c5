"""Bounding Taylor models in several variables from below, by completing their squares."""

from collections.abc import Sequence
from math import comb, sqrt
from operator import mul
from typing import NamedTuple

from gmpy2 import isqrt, mpq, mpz

from ...kernel.arithmetic.numbers import ZERO, floor, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.arithmetic.taylor import DEGREE_MASK, Model, key_of
from ...kernel.rules.least import Minorant, lowered
from ...kernel.rules.region import Region
from ...kernel.terms import Terms
from ..points.geometry import Point, length
from ..probes import is_piecewise_linear
from ..proof.certificate import Json
from ..tactic import Unknown
from .closers import expanded_degree

_SWEEPS = 40
_MOST_TERMS = 500  # of a polynomial's model that is not cut short
_MOST_SQUARES = 16
_MOST_RATIO = 64  # of how far two variables have been cut
Matrix = list[list[float]]


class Bound(NamedTuple):
    """A lower bound, the squares that show it, and a point where the term may be least."""

    least: mpq
    squares: Json
    point: Point | None = None


def order_for(terms: Terms, polys: Sequence[Poly], accuracy: int) -> int:
    indices, atoms = terms.reachable(polys)
    gates, count = {terms.atoms[name].gate for name in atoms}, len(indices)
    if is_piecewise_linear(terms, polys):
        return 1
    if gates <= {"product", "polynomial"}:
        degree = max(expanded_degree(terms, poly) or 1 for poly in polys)
        if degree <= 12 and comb(count + degree, degree) <= _MOST_TERMS:
            return degree
    if count <= 3:
        return min(3 + accuracy // 12, 8 if count == 2 else 5)
    return 3 if count <= 8 else 2 if count <= _MOST_SQUARES else 1


def work_of(minorant: Minorant) -> int:
    """Roughly what it took, and what bounding with it will, in units of effort."""
    return 100 + sum(8 + len(part.model.coefficients) // 2 for part in minorant.known.values())


def lower_bound(minorant: Minorant, poly: Poly, enough: mpq = ZERO) -> Bound:
    """No effort is made to pass `enough`."""
    enclosure, unit = minorant.enclose(poly), minorant.arithmetic.unit
    if (least := minorant.plain_least(enclosure)) > enough:
        return Bound(least, [])
    model, keys = minorant.on_lowest_faces(enclosure.model), list(map(key_of, minorant.indices))
    if (least := max(minorant.least(model), least)) > enough:
        return Bound(least, [])
    quadratic = lowered(model, 3)
    size = max(map(abs, quadratic.values())) or mpz(1)
    slopes = [int(quadratic.get(key, 0)) / int(size) for key in keys]
    if len(keys) > _MOST_SQUARES:
        return Bound(
            least, [], _point(minorant, enclosure.model, model, [-(s > 0) or 1 for s in slopes])
        )
    form = [[int(quadratic.get(a + b, 0)) / int(size << (a != b)) for b in keys] for a in keys]
    place = _lowest(slopes, form)
    point = _point(minorant, enclosure.model, model, place)
    value = sum(
        t * (s + sum(map(mul, row, place))) for t, s, row in zip(place, slopes, form, strict=True)
    )
    # Squares cannot lift the bound above the quadratic's own minimum.
    if mpq(value) * size + quadratic[0] <= enough * unit:
        return Bound(least, [], point)
    roots = _square_roots(form)
    place = _lowest(
        slopes,
        [[sum(r[i] * r[j] for r in roots) for j in range(len(keys))] for i in range(len(keys))],
    )
    rows = ([-sum(map(mul, root, place)), *root] for root in roots)
    scale = isqrt(size * unit)
    forms = [[floor(mpq(c) * scale) for c in row] for row in rows]
    squares = [Model(dict(zip([0, *keys], row, strict=True)), mpz(0)) for row in forms]
    if (sharper := minorant.least(model, squares)) > least:
        return Bound(sharper, [[write_number(mpq(c)) for c in row] for row in forms], point)
    return Bound(least, [], point)


def _square_roots(form: Matrix) -> Matrix:
    """Linear forms whose squares add up to the quadratic form, but for a larger diagonal."""
    rest, roots, left = [row.copy() for row in form], Matrix(), list(range(len(form)))
    while left:
        k = max(left, key=lambda i: rest[i][i])
        left.remove(k)
        if (pivot := max([rest[k][k], *(abs(rest[k][j]) for j in left)])) > 0:
            root = [rest[k][j] / sqrt(pivot) if j in left else 0.0 for j in range(len(form))]
            root[k] = sqrt(pivot)
            roots.append(root)
            for i in left:
                rest[i] = [c - root[i] * r for c, r in zip(rest[i], root, strict=True)]
    return roots


def _lowest(slopes: Sequence[float], form: Matrix) -> list[float]:
    """A local minimum of a quadratic on the cube [-1, 1], by coordinate descent."""
    place = [0.0] * len(slopes)
    for _ in range(_SWEEPS):
        moved = 0.0
        for i, row in enumerate(form):
            slope = slopes[i] + 2 * (sum(map(mul, row, place)) - row[i] * place[i])
            if slope or row[i]:
                t = -slope / (2 * row[i]) if abs(slope) < 2 * row[i] else -1.0 if slope > 0 else 1.0
                moved, place[i] = max(moved, abs(t - place[i])), t
        if moved < 1e-5:
            break
    return place


def _point(minorant: Minorant, whole: Model, model: Model, place: Sequence[float]) -> Point:
    """A variable that the model has lost is at the end where the whole model is lower."""
    point = [(values.low + values.high) / 2 for values in minorant.region.ranges]
    for index, t in zip(minorant.indices, place, strict=True):
        low, high, *_ = minorant.region.ranges[index]
        if key_of(index) not in model.coefficients and (
            slope := whole.coefficients.get(key_of(index))
        ):
            t = -1 if slope > 0 else 1
        point[index] += mpq(round(t * 2**24), 2**25) * (high - low)
    return point


def blamed(terms: Terms, minorant: Minorant, poly: Poly) -> dict[int, float]:
    """For each variable, roughly its share in how loose the term's lower bound is."""
    shares, model = dict.fromkeys(minorant.indices, 0.0), minorant.enclose(poly).model
    size = int(model.norm + model.radius) or 1

    def spread(part: Model, weight: float, total: int, degree: int) -> None:
        sizes = [
            (k, int(abs(c))) for k, c in part.coefficients.items() if k & DEGREE_MASK >= degree
        ]
        for index in shares:
            mask = DEGREE_MASK << 8 * (index + 1)
            shares[index] += weight * (sum([c for k, c in sizes if k & mask]) / total)

    def pass_on(term: Poly, weight: float, total: int) -> None:
        for monomial, c in term.coefficients.items():
            for name in (name for name, _ in monomial if name >= 0):
                part = min(abs(c) * minorant.known[name].model.radius / total, mpq(1))
                weights[name] = weights.get(name, 0.0) + weight * float(part)

    weights: dict[int, float] = {}
    spread(minorant.on_lowest_faces(model), 1.0, size, 2)
    pass_on(poly, 1.0, size)
    while weights:
        name = max(weights)
        weight = weights.pop(name)
        for argument in terms.atoms[name].arguments if weight > max(shares.values()) / 64 else ():
            inner = minorant.enclose(argument).model
            total = int(inner.norm - abs(inner.coefficients.get(0, mpz(0))) + inner.radius) or 1
            spread(inner, weight, total, 1)
            pass_on(argument, weight, total)
    return shares


def cut_index(shares: dict[int, float], region: Region, whole: Region) -> int:
    """The variable most to blame, unless another has been cut very much less."""
    left = {
        i: length(region.ranges[i]) / length(whole.ranges[i])
        for i in shares
        if length(region.ranges[i])
    }
    if not left:
        raise Unknown("a cell could not be settled, however small")
    chosen, longest = max(left, key=shares.__getitem__), max(left, key=left.__getitem__)
    is_lagging = left[longest] > left[chosen] * (_MOST_RATIO if shares[longest] else _MOST_RATIO**2)
    return longest if is_lagging or not shares[chosen] else chosen
