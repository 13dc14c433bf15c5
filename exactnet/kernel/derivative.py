"""Partial derivatives of terms, as terms."""

from collections.abc import Callable

from .arithmetic.numbers import ONE
from .arithmetic.polynomial import Poly
from .errors import Rejected
from .facts import Fact
from .gates import GATES
from .terms import Terms
from .work import spend

GRADIENT_BOUND = "gradient-bound"  # the cited theorem by which these derivatives bound a change


def derivative(terms: Terms, poly: Poly, index: int) -> tuple[Poly, list[Fact]]:
    """The derivative in variable `index`, and the facts under which it is one.

    On a box where the facts hold, `poly` is continuous, and these derivatives give its slope at
    all but finitely many points of any segment. The slope of a ReLU or root is taken as 0 at 0.
    The proof of gradient-bound shows why that is harmless.
    """
    indices, atoms = terms.reachable([poly])
    slopes = {-1 - other: Poly.of(int(other == index)) for other in indices}
    conditions = []
    for name in atoms:
        gate, arguments, parameter = terms.atoms[name]
        inner = [_chain(terms, argument, slopes.__getitem__) for argument in arguments]
        if gate == "pi":
            slopes[name] = Poly.of(0)
        elif gate == "product":
            left, right = arguments
            slopes[name] = terms.product(inner[0], right) + terms.product(left, inner[1])
        elif (rule := GATES[gate].derivative) is not None:
            outer = rule(terms, arguments[0], Poly.unknown(name), parameter)
            slopes[name] = terms.product(outer, inner[0])
        else:
            raise Rejected(f"the gate {gate} has no derivative")
        if (relation := GATES[gate].domain) is not None:
            conditions.append(Fact(relation, arguments[0]))
    return _chain(terms, poly, slopes.__getitem__), conditions


def _chain(terms: Terms, poly: Poly, slope_of: Callable[[int], Poly]) -> Poly:
    parts = []
    for monomial, c in poly.coefficients.items():
        for i, (name, exponent) in enumerate(monomial):
            slope = slope_of(name)
            spend(len(monomial) // 4 + slope.cost // 8)  # each product stores what both sides read
            lowered = monomial[:i] + ((name, exponent - 1),) * (exponent > 1) + monomial[i + 1 :]
            parts.append((c * exponent, terms.product(Poly({lowered: ONE}), slope)))
    return Poly.combination(parts)
