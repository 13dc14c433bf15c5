"""pieces-and-convexity: a small ReLU network has few pieces, and few pieces miss a convex curve."""

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import floor, power
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.derivative import derivative
from ...kernel.errors import require
from ...kernel.facts import Fact, Range, domain_facts, reals
from ...kernel.rules.theory import Theory
from ...kernel.terms import Terms

NAME = "pieces-and-convexity"


def most_pieces(layers: int, nodes: int) -> mpq:
    """For one input, at most these layers and ReLU nodes, and any weights and skip connections."""
    require(layers >= 1 and nodes >= 0, "a network has a layer")
    return mpq(floor(power(1 + mpq(nodes, layers), layers)))


def curvature_facts(terms: Terms, f: Poly, curvature: mpq) -> list[Fact]:
    """That f is twice differentiable, with f'' >= curvature."""
    require(terms.gates([f]).isdisjoint({"relu", "root"}), "the target must be smooth")
    slope, first = derivative(terms, f, 0)
    bend, second = derivative(terms, slope, 0)
    return [*dict.fromkeys([*first, *second]), Fact(">=", bend - curvature)]


def distance_from_pieces(
    theory: Theory, f: Poly, values: Range, curvature: mpq, pieces: mpq
) -> mpq:
    """A lower bound on the L1 distance from f to any function with so many affine pieces."""
    require(curvature >= 0 and pieces >= 1, "the curvature and the piece count must be positive")
    require(values.low < values.high and not values.integer, "the domain must be an interval")
    require(theory.table.terms.reachable([f])[0] == [0], "the target has one variable")
    facts = curvature_facts(theory.table.terms, f, curvature)
    theory.require(domain_facts([reals(values.low, values.high)]), facts, "the target's curvature")
    return curvature * (values.high - values.low) ** 3 / (32 * pieces**2)
