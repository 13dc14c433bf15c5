"""Everything that the ties use from inside exactnet, so that a move is mended in one place."""

from types import SimpleNamespace
from unittest.mock import patch

from gmpy2 import mpq

from exactnet.catalog.index import CATALOG
from exactnet.claims import classes
from exactnet.claims.goals import Goals
from exactnet.constructions.arguments import stated
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.derivative import derivative
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import Fact, reals
from exactnet.kernel.gates import GATES
from exactnet.kernel.graph import INPUT, Graph, Node
from exactnet.kernel.lowering import lower
from exactnet.kernel.terms import Terms, variables
from exactnet.network.network import Network
from exactnet.statements import theorems
from exactnet.statements.rational import degree_allowed
from exactnet.statements.theorems import (
    common_denominator,
    descartes_oscillation,
    extraction_induction,
    gradient_bound,
    lap_averaging,
    newman_product,
    pieces_and_convexity,
    sampled_steps,
)
from exactnet.statements.theorems.grid import Grid
from exactnet.statements.theorems.modulus import Moduli

__all__ = [
    "CATALOG",
    "GATES",
    "INPUT",
    "Fact",
    "Graph",
    "Grid",
    "Interval",
    "Network",
    "Node",
    "Poly",
    "Rejected",
    "Terms",
    "classes",
    "common_denominator",
    "degree_allowed",
    "derivative",
    "descartes_oscillation",
    "evaluate",
    "extraction_induction",
    "gradient_bound",
    "lap_averaging",
    "lower",
    "newman_product",
    "pieces_and_convexity",
    "reals",
    "sampled_steps",
    "theorems",
    "variables",
]


def limits(result: str, parameters: dict[str, object]) -> dict[str, int]:
    """The most that each size may be, in a catalogue result's claim."""
    return dict(stated(result, parameters)[1].subject.limits)


def radius_and_tail(result: str, parameters: dict[str, object]) -> list[Interval]:
    """The two rates in a Floor-ReLU approximation claim."""
    claim = stated(result, parameters)[1]
    (bound,), goals = claim.conditions, Goals(claim)
    rates = map(goals.interpreter.constant, (bound.radius, bound.tail))
    return [evaluate(goals.terms, rate) for rate in rates]


def bound_and_slack(result: str, parameters: dict[str, object], near: mpq, far: mpq):
    """What an approximation claim concludes for one output, if its moduli are as given."""
    claim = stated(result, parameters)[1]
    (bound,), moduli = claim.conditions, Moduli(Interval.of(near), Interval.of(far))
    evidence = SimpleNamespace(precision=256, take=lambda _: [None], cite=lambda _: None)
    with patch.object(sampled_steps, "moduli", return_value=moduli):
        return bound.cube, *bound.bound_and_slack(Goals(claim), evidence)


def newman_between(r: int, peak: mpq) -> mpq:
    """The bound between the nodes. It is never the greatest of the three, so hide the others."""
    with patch.object(newman_product, "_error", return_value=Interval.of(0)):
        return newman_product.sup_error(r, peak).high


class Granting:
    """In place of a certificate's evidence. It grants any goal, and keeps the last."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    def require(self, goal) -> None:
        self.hypotheses, self.goals = set(goal.hypotheses), list(goal.facts)

    def cite(self, name: str) -> None:
        pass
