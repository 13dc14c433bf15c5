"""The exact sign of a rational function of the variables, on a box."""

from collections.abc import Sequence
from typing import NamedTuple

from .. import limits
from ..arithmetic.bernstein import check_tree, dense, least_on_box, sparse
from ..arithmetic.polynomial import Poly
from ..errors import Rejected, require
from ..evaluation import evaluate
from ..facts import Fact, Range
from ..terms import Terms, variable

RATIONAL_GATES = {"product", "polynomial", "inverse"}
_ONE = Poly.of(1)


class Quotient(NamedTuple):
    numerator: Poly
    denominator: Poly

    def times(self, other: "Quotient") -> "Quotient":
        bottom = (
            other.denominator if self.denominator is _ONE else self.denominator * other.denominator
        )
        return Quotient(self.numerator * other.numerator, bottom)


def as_quotient(terms: Terms, poly: Poly) -> tuple[Quotient, list[Poly]]:
    """Expand a term as a quotient of polynomials in the variables. Nothing is cancelled.

    The two are equal wherever the returned divisors are all nonzero, and the denominator is a
    product of those divisors.
    """
    indices, atoms = terms.reachable([poly])
    values = {-1 - index: Quotient(variable(index), _ONE) for index in indices}
    divisors = []
    for name in atoms:
        gate, arguments, parameter = terms.atoms[name]
        require(gate in RATIONAL_GATES, f"the gate {gate} is left, and is not rational")
        z, *others = (_expand(argument, values) for argument in arguments)
        if gate == "product":
            values[name] = z.times(others[0])
        elif gate == "inverse":
            divisors.append(z.numerator)
            values[name] = Quotient(z.denominator, z.numerator)
        elif z.denominator == _ONE and z.numerator == variable(0):  # the usual case, at once
            values[name] = Quotient(sparse(parameter), _ONE)
        else:
            degree = max(z.numerator.degree, z.denominator.degree) * (len(parameter) - 1)
            require(degree <= limits.DENSE_DEGREE, f"a degree passes {limits.DENSE_DEGREE}")
            top, bottom = Poly.of(parameter[-1]), _ONE
            for coefficient in reversed(parameter[:-1]):
                bottom *= z.denominator
                top = top * z.numerator + bottom * coefficient
            values[name] = Quotient(top, bottom)
    return _expand(poly, values), divisors


def _expand(poly: Poly, values: dict[int, Quotient]) -> Quotient:
    if all(values[name].denominator is _ONE for name in poly.unknowns()):
        return Quotient(poly.substitute(lambda name: values[name].numerator), _ONE)
    # Grouping by denominator makes the result independent of the order of the summands.
    groups: dict[Poly, list[Poly]] = {}
    for monomial, coefficient in poly.coefficients.items():
        part = Quotient(Poly.of(coefficient), _ONE)
        for name, exponent in monomial:
            top, bottom = values[name]
            part = part.times(Quotient(top**exponent, bottom**exponent))
        groups.setdefault(part.denominator, []).append(part.numerator)
    total = Quotient(Poly.of(0), _ONE)
    for bottom, tops in groups.items():
        numerator = total.numerator * bottom + Poly.sum(tops) * total.denominator
        total = Quotient(numerator, total.denominator * bottom)
    return total


def sign_conditions(terms: Terms, fact: Fact, ranges: Sequence[Range]) -> list[Fact]:
    """Facts about polynomials in the variables that together imply `fact` on the box.

    Each divisor must keep the sign that it has at the centre. Then so does the denominator.
    """
    (numerator, denominator), divisors = as_quotient(terms, fact.poly)
    centre = [(values.low + values.high) / 2 for values in ranges]

    def upright(poly: Poly, like: Poly) -> Poly:
        return poly if like is _ONE or evaluate(terms, like, centre).low > 0 else -poly

    divisors = sorted(set(divisors), key=lambda divisor: sorted(divisor.coefficients.items()))
    conditions = [Fact(">", upright(divisor, divisor)) for divisor in divisors]
    match fact.relation:
        case "!=":
            return [*conditions, Fact(">", upright(numerator, numerator))]
        case "=":
            return [*conditions, Fact(">=", numerator), Fact(">=", -numerator)]
        case ">=" | ">":
            return [*conditions, Fact(fact.relation, upright(numerator, denominator))]
    raise Rejected("a sign does not show that a term is an integer")


def check_sign(fact: Fact, ranges: Sequence[Range], tree: str) -> None:
    """Show that a polynomial in the variables is >= 0 or > 0. Only one variable takes a tree."""
    names, strict = fact.poly.unknowns(), fact.relation == ">"
    require(all(name < 0 for name in names), "expected a polynomial in the variables")
    require(all(-name <= len(ranges) for name in names), "a variable has no range")
    if len(names) == 1:
        check_tree(dense(fact.poly), ranges[-1 - min(names)], tree, strict=strict)
    else:
        require(tree == "0", "only a polynomial in one variable is bisected by a tree")
        least = least_on_box(fact.poly, ranges)
        require(least > 0 if strict else least >= 0, "the coefficients do not show the sign")
