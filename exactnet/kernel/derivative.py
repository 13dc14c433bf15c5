"""Partial derivatives of terms, as terms."""

from collections.abc import Callable

from .arithmetic.numbers import ONE, ZERO
from .arithmetic.polynomial import Poly
from .errors import Rejected
from .facts import Fact
from .terms import Terms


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
        gate, arguments, _ = terms.atoms[name]
        inner = [_chain(terms, argument, slopes.__getitem__) for argument in arguments]
        if gate == "pi":
            slopes[name] = Poly.of(0)
        elif gate == "product":
            left, right = arguments
            slopes[name] = terms.product(inner[0], right) + terms.product(left, inner[1])
        else:
            slopes[name] = terms.product(_outer(terms, name), inner[0])
        if gate in ("inverse", "log"):
            conditions.append(Fact("!=" if gate == "inverse" else ">", arguments[0]))
    return _chain(terms, poly, slopes.__getitem__), conditions


def _chain(terms: Terms, poly: Poly, slope_of: Callable[[int], Poly]) -> Poly:
    parts = []
    for monomial, c in poly.coefficients.items():
        for name, exponent in monomial:
            lowered = tuple((n, e - (n == name)) for n, e in monomial if (n, e) != (name, 1))
            parts.append((c * exponent, terms.product(Poly({lowered: ONE}), slope_of(name))))
    return Poly.combination(parts)


def _outer(terms: Terms, name: int) -> Poly:
    """The derivative of an atom's gate, at the atom's argument."""
    gate, (z, *_), parameter = terms.atoms[name]
    value, square = Poly.unknown(name), (ZERO, ZERO, ONE)
    match gate:
        case "relu":  # 1 where z > 0, and 0 elsewhere
            return 1 - terms.relu(1 + terms.floor(-value))
        case "polynomial":
            return terms.polynomial([k * c for k, c in enumerate(parameter)][1:], z)
        case "inverse":
            return -terms.polynomial(square, value)
        case "root":
            return terms.product(value, terms.inverse(z)) / parameter[0]
        case "exp":
            return value
        case "log":
            return terms.inverse(z)
        case "sin":
            return terms.apply("cos", z)
        case "cos":
            return -terms.apply("sin", z)
        case "erf":
            bell = terms.apply("exp", -terms.polynomial(square, z))
            return 2 * terms.product(bell, terms.inverse(terms.root(terms.apply("pi"))))
    raise Rejected(f"the gate {gate} has no derivative")
