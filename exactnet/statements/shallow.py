"""Telgarsky, Proposition 1.5: small ReLU networks cannot approximate 1/x."""

from itertools import groupby

from gmpy2 import mpq

from ..claims.deviation import shortened
from ..claims.evidence import Evidence, Measured
from ..kernel.arithmetic.numbers import HALF, power, read_number
from ..kernel.errors import require
from ..kernel.facts import reals
from ..kernel.graph import Graph
from ..kernel.rules.cell import pieces
from ..kernel.terms import variable
from .claim import Claim
from .given import Given
from .theorems import pieces_and_convexity as convexity

INTERVAL = reals(HALF, mpq(3, 4))
PRINTED_CONSTANT = 27648


class ShallowLowerBound(Claim):
    """The paper's m < (27648 eps)^(-1/(2l)) / 2 says that eps < 1 / (27648 (2m)^(2l))."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.target, self.concrete = self.terms.inverse(variable(0)), None
        if "network" in given:
            self.concrete = given.graph(given.text("network"))
            self.activations = ("relu",)
            self.layers, self.node_count = max(self.concrete.depth, 1), max(self.concrete.size, 1)
            subject = f"The given ReLU network, with l = {self.layers} and m = {self.node_count},"
        else:
            self.layers = given.integer("layers", 1, 10**4)
            self.node_count = given.integer("nodes", 1, 10**9)
            subject = (
                f"Every ReLU network with one input and at most l = {self.layers} layers and m = "
                f"{self.node_count} nodes in all"
            )
        self.text = f"{subject} is at least 1 / (27648 (2m)^(2l)) away from 1/x in L1 on [1/2,3/4]."

    def state(self, graph: Graph) -> None:
        require(graph == self.concrete, "the network is not the one that the claim names")
        (self.output,) = self.run(graph, [INTERVAL])

    def confirm(self, evidence: Evidence) -> Measured:
        measured = super().confirm(evidence)
        count = convexity.most_pieces(self.layers, self.node_count)
        if self.concrete is not None:
            parts = pieces(self.terms, self.output, INTERVAL)
            forms = (form for values, form in parts if values.low < values.high)
            count = mpq(sum(1 for _ in groupby(forms)))
            measured["l1_error"] = shortened(
                evidence.integral("l1", self.output - self.target, INTERVAL)
            )
        curvature = read_number(evidence.take("curvature"))
        distance = convexity.distance_from_pieces(
            evidence.theory, self.target, INTERVAL, curvature, count
        )
        claimed = 1 / (PRINTED_CONSTANT * power(mpq(2 * self.node_count), 2 * self.layers))
        require(distance >= claimed, "the distance is below the claimed one")
        evidence.cite(convexity.NAME)
        constant = 1 / (distance * count**2)
        return measured | {
            "pieces": count,
            "l1_lower_bound": distance,
            "bound": claimed,
            "constant": constant,
        }
