"""Proving that a network is the sawtooth, one tooth at a time, and the lower bounds that follow."""

from contextlib import suppress

from gmpy2 import mpq

from ...kernel.cell import Cell
from ...kernel.facts import Fact, between, domain_facts, equal
from ...kernel.graph import Graph
from ...kernel.numbers import write_number
from ...kernel.polynomial import Poly
from ...kernel.region import Box
from ...kernel.terms import variable
from ...kernel.theorems import averaging, convexity, oscillation
from ...network.splice import is_layered
from ...statements.separation import UNIT, SawtoothForAll, SawtoothSeparation
from ...statements.shallow import INTERVAL, ShallowLowerBound
from ..general import PROVED, settle
from ..integrals import integral_points
from ..outcomes import GaveUp, NoProof
from ..proof import Proof
from ..search import Search
from ..steps import Steps
from .lipschitz import lipschitz_constant

_MOST_LISTED_LEVELS = 10  # beyond 2^10 laps, the L1 distance is found by averaging


def prove_sawtooth(claim: SawtoothSeparation | SawtoothForAll, proof: Proof) -> str:
    if isinstance(claim, SawtoothForAll):
        constant = mpq(3, 16)
        hypotheses, conclusions = claim.inequality(constant)
        Steps(proof, hypotheses).conclude(conclusions, *hypotheses)
        proof.data["constant"] = write_number(constant)
        return settle(claim, proof)
    if claim.graph is not None and is_layered(claim.graph):
        with suppress(NoProof), proof.tentatively():
            _Folding(proof, claim.k).follow(claim.graph, claim)
    verdict = settle(claim, proof)
    if verdict == PROVED and claim.rival is not None:
        integrand = claim.output - claim.rival
        if claim.k > _MOST_LISTED_LEVELS:
            proof.data["lipschitz"] = write_number(lipschitz_constant(proof, claim.rival, UNIT))
            integrand = averaging.mean_distance(proof.terms, claim.rival)
        proof.data["l1"] = integral_points(proof, integrand, UNIT[0])
    return verdict


class _Folding:
    """Keeps each layer's arguments as small templates in the sawtooth built so far.

    Whenever they are all symmetric about 1/2, they are templates in its next iterate instead.
    """

    def __init__(self, proof: Proof, k: int) -> None:
        self.proof, self.terms, self.left = proof, proof.terms, k
        self.tent = oscillation.sawtooth(self.terms, 1)
        self.in_range = Search(proof).prove(UNIT, between(0, self.tent, 1))
        self.steps, self.iterate = Steps(proof, domain_facts(UNIT)), variable(0)
        self._folds: dict[tuple[Poly, ...], tuple[int, list[Poly]] | None] = {}

    def follow(self, graph: Graph, claim: SawtoothSeparation) -> None:
        terms, steps = self.terms, self.steps
        layers: dict[int, list[int]] = {}
        for index, node in enumerate(graph.nodes[1:], 1):
            layers.setdefault(graph.levels[index] + (node.activation == "identity"), []).append(
                index
            )
        # For each node: its template, and the fact that the node equals it.
        known = {0: (variable(0), equal(variable(0), variable(0)))}
        for _, layer in sorted(layers.items()):
            nodes = [graph.nodes[index] for index in layer]
            templates = [
                Poly.combination([(w, known[p][0]) for p, w in n.edges], n.bias) for n in nodes
            ]
            links = [steps.combine("=", *([w, known[p][1]] for p, w in n.edges)) for n in nodes]
            templates, links = self._fold(templates, links)
            for index, node, template, link in zip(layer, nodes, templates, links, strict=True):
                known[index] = template, link
                if node.activation == "relu":
                    (ideal,) = terms.substitute([template], [self.iterate])
                    link = steps.rewrite(terms.relu(variable(0)), [link.poly + ideal], [ideal])
                    known[index] = terms.relu(template), link
        template, link = known[graph.outputs[0]]
        (template,), (link,) = self._fold([template], [link])
        if self.left > 1:
            raise GaveUp("the network does not fold often enough")
        last = Search(self.proof).prove(
            UNIT, [equal(template, self.tent if self.left else variable(0))]
        )
        steps.conclude(claim.goals[0].facts, link, *steps.use(last, [self.iterate]))

    def _fold(self, templates: list[Poly], links: list[Fact]) -> tuple[list[Poly], list[Fact]]:
        while self.left and (fold := self._folded(tuple(templates))) is not None:
            lemma, templates = fold
            pairs = zip(links, self.steps.use(lemma, [self.iterate]), strict=True)
            links = [self.steps.combine("=", *pair) for pair in pairs]
            self.iterate, self.left = (
                self.steps.use(self.in_range, [self.iterate])[0].poly,
                self.left - 1,
            )
        return templates, links

    def _folded(self, templates: tuple[Poly, ...]) -> tuple[int, list[Poly]] | None:
        if templates not in self._folds:
            terms, self._folds[templates] = self.terms, None
            if len(terms.reachable(templates)[1]) > 16:
                raise GaveUp("the layers do not repeat")
            halves = terms.substitute(templates, [variable(0) / 2])
            halves = Cell.of(terms, Box.of(UNIT), halves).simplified(halves)
            goals = list(map(equal, templates, terms.substitute(halves, [self.tent])))
            with suppress(NoProof), self.proof.tentatively():
                self._folds[templates] = Search(self.proof).prove(UNIT, goals), halves
        return self._folds[templates]


def prove_shallow(claim: ShallowLowerBound, proof: Proof) -> str:
    curvature = 2 / INTERVAL.high**3
    for fact in convexity.curvature_facts(proof.terms, claim.target, curvature):
        Search(proof).prove([INTERVAL], [fact])
    proof.data["curvature"] = write_number(curvature)
    if claim.concrete is not None:
        proof.data["l1"] = integral_points(proof, claim.output - claim.target, INTERVAL)
    return PROVED
