"""Single moves that close an obligation: a sign by Bernstein coefficients, or an enclosure."""

from collections.abc import Sequence
from math import comb

from ...kernel import limits
from ...kernel.arithmetic.bernstein import dense, least_on_box
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Fact, Range
from ...kernel.rules.enclosure import Encloser
from ...kernel.rules.region import Box, Region
from ...kernel.rules.sign import RATIONAL_GATES, sign_conditions
from ...kernel.terms import Terms, variable
from ..points.geometry import centre, probe
from ..proof.certificate import Json, Proof
from ..tactic import Counterexample, Unknown, Vanishing
from .bernstein import in_variable, real_roots, sign_tree, square_factor

_TOUCHING_DEPTH = 40  # a deeper tree probably circles a double root


def expanded_degree(terms: Terms, poly: Poly) -> int | None:
    """A bound on the degree as a rational function, or None if the term is not one."""
    indices, atoms = terms.reachable([poly])
    degrees = {-1 - index: (1, 0) for index in indices}  # numerator, denominator

    def of(term: Poly) -> tuple[int, int]:
        parts = [
            [sum(degrees[name][side] * e for name, e in monomial) for side in (0, 1)]
            for monomial in term.coefficients
        ]
        bottom = sum(below for _, below in parts)
        return max((above + bottom - below for above, below in parts), default=0), bottom

    for name in atoms:
        gate, arguments, parameter = terms.atoms[name]
        if gate not in RATIONAL_GATES:
            return None
        (top, bottom), power = of(arguments[0]), len(parameter) - 1
        if gate == "product":
            other = of(arguments[1])
            degrees[name] = top + other[0], bottom + other[1]
        else:
            degrees[name] = (
                (bottom, top) if gate == "inverse" else (max(top, bottom) * power, bottom * power)
            )
    return max(of(poly))


def sign_move(
    proof: Proof, region: Region, goal: Fact, precision: int, *, attained: bool
) -> Json | None:
    """In one variable this decides the goal, unless one of its divisors vanishes.

    If the bound is thought to be `attained`, double roots are suspected sooner.
    """
    conditions = sign_conditions(proof.terms, goal, region.ranges)
    reasons = []
    for position, condition in enumerate(conditions, 1):
        names = condition.poly.unknowns()
        if len(names) != 1:
            least = least_on_box(condition.poly, region.ranges)
            if not condition._replace(poly=Poly.of(least)).is_trivial:
                return None
            reasons.append(["0"])
            continue
        index = -1 - min(names)
        is_goal = position > len(conditions) - 1 - (goal.relation == "=")
        try:
            reasons.append(_reason(proof, condition, index, region.ranges[index], attained))
        except Counterexample as failure:
            if isinstance(region, Box):
                point = centre(region)
                point[index] = failure.point[0]
                probe(proof.terms, region, goal, [point], precision)
            return None
        except Vanishing as zero:
            if not is_goal or len(region.ranges) > 1:
                return None
            raise Counterexample(zero.start) if zero.start == zero.end else zero from None
    return ["sign", reasons]


def _reason(proof: Proof, condition: Fact, index: int, values: Range, attained: bool) -> Json:
    coefficients, strict = dense(condition.poly), condition.relation == ">"
    depth = (
        _TOUCHING_DEPTH // 3
        if attained and not strict
        else _TOUCHING_DEPTH + len(coefficients) // 8
    )
    try:
        return [sign_tree(coefficients, values, strict=strict, depth=depth)]
    except Unknown:
        if strict:
            for low, high in real_roots(coefficients, values.low, values.high):
                missing = (values.low_open and high == values.low) or (
                    values.high_open and low == values.high
                )
                if not missing:
                    raise Vanishing([low], [high]) from None
            return [sign_tree(coefficients, values, strict=True, depth=limits.BISECTIONS)]
    root, rest = square_factor(coefficients)
    tree = sign_tree(rest, values, strict=False, depth=limits.BISECTIONS)
    return [tree, *(proof.poly(in_variable(part, variable(index))) for part in (root, rest))]


def enclosure_cost(terms: Terms, atoms: Sequence[int], dimension: int, order: int) -> int:
    """Roughly the work of one enclosure, in units of a few hundred integer operations."""
    size, cost = comb(dimension + order, order), 50 + 5 * dimension
    for name in atoms:
        gate, _, parameter = terms.atoms[name]
        products = {"relu": 0, "floor": 0, "product": 1, "polynomial": len(parameter)}.get(
            gate, order
        )
        cost += 5 + len(terms.reads[name]) * (size + 8) // 16 + products * (2 + size**2 // 100)
        cost += len(parameter) ** 2 // 8 + len(parameter) ** 3 // 50_000
    return cost


def enclose_move(
    terms: Terms, region: Region, goals: Sequence[Fact], order: int, precision: int
) -> Json | None:
    try:
        encloser = Encloser(terms, region, [goal.poly for goal in goals], order, precision)
    except Rejected:
        return None
    if all(goal.holds_on(encloser.bounds(encloser.enclose(goal.poly))) for goal in goals):
        return ["enclose", order, precision, [""] * len(goals)]
    return None
