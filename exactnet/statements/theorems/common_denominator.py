"""common-denominator: a rational network is one quotient of polynomials, of bounded degree.

Layer by layer, every value still needed is kept over one denominator. That denominator is
positive wherever the activations' own denominators are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from gmpy2 import mpq

from ...claims.evidence import Evidence
from ...claims.goals import Cited, Goals
from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.document import read_integer
from ...kernel.errors import require
from ...kernel.facts import Fact, reals
from ...kernel.graph import Graph, Node
from ...kernel.lowering import lower
from ...kernel.rules.sign import Quotient
from ...kernel.terms import variables

NAME = "common-denominator"


@dataclass(frozen=True)
class SingleQuotient(Cited):
    """The subject's measured degree is `degree_bound`, which its shape keeps to `most`."""

    most: int

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        graph = goals.claim.networks["f"]
        evidence.require(self.positive(goals))
        evidence.cite(NAME)
        if read_integer(evidence.take("expand"), 0, 1):
            ((p, q),) = collapse(graph)
            found = max(p.degree, q.degree)
            require(found <= self.most, "the expanded quotient has too high a degree")
            evidence.measured |= {
                "degree": found,
                "terms": len(p.coefficients) + len(q.coefficients),
            }

    @staticmethod
    def positive(goals: Goals) -> Goal:
        graph = goals.claim.networks["f"]
        divisors = lower(goals.terms, graph, variables(graph.inputs)).defined
        facts = [Fact(">", fact.poly) for fact in divisors]
        return Goal.on([reals(-1, 1)] * graph.inputs, facts, "every denominator is positive")

    def __str__(self) -> str:
        return f"f is one quotient p/q of degree at most {mpq(self.most)}, with q > 0 there"


def activation_degree(node: Node) -> int:
    return max(len(node.numerator), len(node.denominator)) - 1


def skipped_layers(graph: Graph) -> set[int]:
    """The layers that some earlier value is carried across."""
    levels, skipped = graph.levels, set[int]()
    for index, node in enumerate(graph.nodes):
        end = levels[index] + (node.activation == "identity")
        for parent, _ in node.edges:
            skipped.update(range(levels[parent] + 1, end))
    for index in graph.outputs:
        skipped.update(range(levels[index] + 1, graph.depth + 1))
    return skipped


def degree_bound(graph: Graph) -> int:
    """Each layer multiplies the degree by the sum of its degrees, plus 1 if it is skipped."""
    require(graph.activations <= {"identity", "rational"}, "the network must be rational")
    factors = [0] * (graph.depth + 1)
    for level, node in zip(graph.levels, graph.nodes, strict=True):
        if node.activation == "rational":
            factors[level] += activation_degree(node)
    skipped = skipped_layers(graph)
    return prod(factors[level] + (level in skipped) for level in range(1, graph.depth + 1))


def collapse(graph: Graph) -> list[Quotient]:
    """Each output as p/q, of degree at most `degree_bound`."""
    return collapse_at(graph, variables(graph.inputs))


def collapse_at(graph: Graph, inputs: Sequence[Any]) -> list[Quotient]:
    """The same, with these for the variables. They are of any class that computes as Poly does."""
    require(graph.activations <= {"identity", "rational"}, "the network must be rational")
    ring, skipped = type(inputs[0]), skipped_layers(graph)
    one = ring.of(1)
    tops, bottom = dict(enumerate(inputs)), one

    def argument(node: Node) -> Any:
        return ring.combination([(node.bias, bottom), *((w, tops[p]) for p, w in node.edges)])

    for level in range(graph.depth + 1):
        layer = {i: n for i, n in enumerate(graph.nodes) if graph.levels[i] == level}
        active = {
            i: _activated(node, argument(node), bottom)
            for i, node in layer.items()
            if node.activation == "rational"
        }
        if active:
            carried = bottom if level in skipped else one
            common = prod((q for _, q in active.values()), start=one)
            tops = {i: top * common for i, top in tops.items()} if level in skipped else {}
            for i, (top, _) in active.items():
                tops[i] = prod((q for j, (_, q) in active.items() if j != i), start=top * carried)
            bottom = common * carried
        for i, node in layer.items():
            if node.activation == "identity":
                tops[i] = argument(node)
    return [Quotient(tops[index], bottom) for index in graph.outputs]


def _activated(node: Node, top: Poly, bottom: Poly) -> Quotient:
    """The activation at top / bottom, with both parts multiplied by bottom^degree."""
    parts, scale = [top.of(0), top.of(0)], top.of(1)
    for k in reversed(range(activation_degree(node) + 1)):
        for i, coefficients in enumerate((node.numerator, node.denominator)):
            parts[i] = parts[i] * top + scale * (coefficients[k] if k < len(coefficients) else 0)
        scale = scale * bottom if k else scale
    return Quotient(*parts)
