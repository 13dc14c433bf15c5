"""pieces-and-convexity: a small ReLU network has few pieces, and few pieces miss a convex curve."""

from dataclasses import dataclass
from itertools import groupby

from gmpy2 import mpq

from ...claims.evidence import Evidence, shortened
from ...claims.goals import Cited, Goals
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import HALF, floor, power, read_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.derivative import derivative
from ...kernel.errors import require
from ...kernel.facts import Fact, Range, reals
from ...kernel.rules.pieces import pieces
from ...kernel.terms import Terms, variable

NAME = "pieces-and-convexity"
INTERVAL = reals(HALF, mpq(3, 4))
PRINTED_CONSTANT = 27648


@dataclass(frozen=True)
class ShallowDistance(Cited):
    """The paper's m < (27648 eps)^(-1/(2l)) / 2 says that eps < 1 / (27648 (2m)^(2l))."""

    layers: int
    nodes: int
    is_concrete: bool = False  # about the subject alone, and not about every such network

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        target, count = goals.terms.inverse(variable(0)), most_pieces(self.layers, self.nodes)
        if self.is_concrete:
            (output,) = goals.subject(1).polys
            parts = pieces(goals.terms, output, INTERVAL)
            count = mpq(sum(1 for _ in groupby(form for r, form in parts if r.low < r.high)))
            error = evidence.integral("l1", output - target, INTERVAL)
            evidence.measured["l1_error"] = shortened(error)
        curvature = read_number(evidence.take("curvature"))
        distance = distance_from_pieces(evidence, target, INTERVAL, curvature, count)
        claimed = 1 / (PRINTED_CONSTANT * power(mpq(2 * self.nodes), 2 * self.layers))
        require(distance >= claimed, "the distance is below the claimed one")
        evidence.measured |= {"pieces": count, "l1_lower_bound": distance, "bound": claimed}
        evidence.measured["constant"] = 1 / (distance * count**2)

    def __str__(self) -> str:
        subject = "f, with one input" if self.is_concrete else "every ReLU network with one input"
        return (
            f"{subject} and at most l = {self.layers} layers and m = {self.nodes} nodes in all is "
            "at least 1 / (27648 (2m)^(2l)) away from 1/x in L1 on [1/2,3/4]"
        )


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
    evidence: Evidence, f: Poly, values: Range, curvature: mpq, pieces: mpq
) -> mpq:
    """A lower bound on the L1 distance from f to any function with so many affine pieces."""
    require(curvature >= 0 and pieces >= 1, "the curvature and the piece count must be positive")
    require(values.low < values.high and not values.integer, "the domain must be an interval")
    require(evidence.terms.reachable([f])[0] == [0], "the target has one variable")
    facts = curvature_facts(evidence.terms, f, curvature)
    evidence.require(Goal.on([reals(values.low, values.high)], facts, "the target is so curved"))
    evidence.cite(NAME)
    return curvature * (values.high - values.low) ** 3 / (32 * pieces**2)
