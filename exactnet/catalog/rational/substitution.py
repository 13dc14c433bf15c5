"""Lemma 1.3: the error of a rational ReLU adds up once for each layer."""

from collections.abc import Sequence
from math import comb

from gmpy2 import mpq

from ...claims.goals import Goals
from ...kernel.arithmetic.numbers import write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, between, domain_facts, reals, within
from ...kernel.graph import Node
from ...kernel.lowering import activate, lower
from ...kernel.terms import variables
from ...prover.cells.search import Search
from ...prover.proof.certificate import Proof
from ...prover.proof.script import Product, Steps
from ...prover.verdict import PROVED
from ...statements.theorems.common_denominator import SingleQuotient, activation_degree
from ..entry import Values
from .newman import relu_error

_MOST_EXPANDED_TERMS = 400


def prove_substitution(claim: Goals, proof: Proof, _: Values) -> str:
    graph, source = claim.claim.networks.values()
    nodes = claim.nodes[: len(graph.nodes)]
    terms, activation = proof.terms, next(n for n in graph.nodes if n.activation == "rational")
    step = relu_error(activation_degree(activation))
    lemma = _node_lemma(proof, activation, step)
    steps = Steps(proof, domain_facts([reals(-1, 1)] * graph.inputs))
    exact = lower(terms, source, variables(graph.inputs)).values
    ranges = [between(-1, value, 1) for value in nodes]
    errors = [
        within(value - ideal, step * level)
        for value, ideal, level in zip(nodes, exact, graph.levels, strict=True)
    ]
    for index, node in enumerate(graph.nodes[graph.inputs :], graph.inputs):
        z, y = (
            Poly.combination([(w, v[p]) for p, w in node.edges], node.bias) for v in (nodes, exact)
        )
        error = step * (graph.levels[index] - (node.activation == "rational"))
        for goals, known in ((between(-1, z, 1), ranges), (within(z - y, error), errors)):
            for side, goal in enumerate(goals):
                steps.weaken(goal, *([abs(w), known[p][side ^ (w < 0)]] for p, w in node.edges))
        if node.activation == "rational":
            steps.use(lemma, [z, y, error])
    upper = step * max(graph.levels[index] for index in graph.outputs)
    goals = [fact for index in graph.outputs for fact in within(nodes[index] - exact[index], upper)]
    for goal in goals:
        steps.derive(goal, *(fact for index in graph.outputs for fact in errors[index]))
    others = [*claim.goals, SingleQuotient.positive(claim)]
    steps.conclude([*goals, *(fact for goal in others for fact in goal.facts)])
    proof.data["error"] = {"upper": write_number(upper)}
    if claim.cited is not None:
        degree = min(claim.sizes["degree"], _MOST_EXPANDED_TERMS)
        proof.data["expand"] = int(comb(degree + graph.inputs, degree) <= _MOST_EXPANDED_TERMS)
    return PROVED


def _node_lemma(proof: Proof, node: Node, step: mpq) -> int:
    """If z in [-1,1] is within e of y, then R(z) is in [-1,1] and within e + step of relu(y)."""
    terms, (z, y, e), defined = proof.terms, variables(3), list[Fact]()
    value, positive = activate(terms, node, z, defined), Fact(">", defined[0].poly)
    own = [positive, *between(-1, value, 1), *within(value - terms.relu(z), step)]
    single = Search(proof).prove([reals(-1, 1)], own)

    steps = Steps(proof, [*between(-1, z, 1), *within(z - y, e)])
    known: list[Product] = [*steps.hypotheses, *steps.use(single, [z])]
    # relu is 1-Lipschitz: relu(a) - relu(b) <= e on either side of a = 0.
    for a, b in ((z, y), (y, z)):
        bounds = steps.gate("relu", b)

        def argue(
            case: Steps, assumption: Fact, a: Poly = a, bounds: Sequence[Fact] = bounds
        ) -> list[Product]:
            side = case.active if assumption.relation == ">=" else case.inactive
            return [side(a, assumption), *bounds, *steps.hypotheses]

        known += steps.split(a, [Fact(">=", e - terms.relu(a) + terms.relu(b))], argue, argue)
    return steps.conclude([*own[:3], *within(value - terms.relu(y), e + step)], *known)
