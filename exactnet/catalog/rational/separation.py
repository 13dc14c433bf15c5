"""Proving that a network is an iterated map, and the lower bounds of Telgarsky's paper."""

from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import mpq

from ...claims.goals import Goals
from ...kernel.arithmetic.numbers import write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, between, domain_facts, equal, reals
from ...kernel.graph import Graph
from ...kernel.rules.cell import Cell
from ...kernel.rules.region import Box
from ...kernel.terms import variable
from ...prover.deviation import settle_with_error
from ...prover.general import PROVED, refute_at
from ...prover.geometry import fails_at
from ...prover.integrals import integral_points
from ...prover.lipschitz import lipschitz_constant
from ...prover.outcomes import GaveUp, NoProof
from ...prover.proof import Proof
from ...prover.search import Search
from ...prover.steps import Steps
from ...statements.theorems import descartes_oscillation as oscillation
from ...statements.theorems import lap_averaging as averaging
from ...statements.theorems import pieces_and_convexity as convexity
from ...statements.theorems.descartes_oscillation import SawtoothDistance, SawtoothForAll
from ...statements.theorems.pieces_and_convexity import INTERVAL
from ..entry import Values

UNIT = [reals(0, 1)]
_MOST_LISTED_LEVELS = 10  # beyond 2^10 laps, the L1 distance is found by averaging
_MOST_UNFAMILIAR_TENTS, _MOST_UNFAMILIAR_PARABOLAS = 14, 9


def prove_sawtooth(goals: Goals, proof: Proof, values: Values) -> str:
    claim, graph = goals.cited, goals.claim.networks["f"]
    if not isinstance(claim, SawtoothDistance):
        constant = mpq(3, 16)
        inequality = SawtoothForAll.inequality(constant)
        Steps(proof, inequality.hypotheses).conclude(inequality.facts, *inequality.hypotheses)
        proof.data["constant"] = write_number(constant)
        return settle_with_error(goals, proof)
    with suppress(NoProof), proof.tentatively():
        _Folding(proof, claim.k).follow(graph, goals.goals[0].facts)
    # An odd denominator keeps a point's orbit short to write, and off the joints of the laps.
    probes = [mpq(top, 101) for top in range(0, 102, 4)]
    verdict = _settle_iterate(goals, proof, probes, claim.k, _MOST_UNFAMILIAR_TENTS)
    if verdict == PROVED and claim.rival is not None and not claim.rival.has_pole:
        g = claim.rival.term(goals)
        integrand = goals.subject(1).polys[0] - g
        if claim.k > _MOST_LISTED_LEVELS:
            proof.data["lipschitz"] = write_number(lipschitz_constant(proof, g, UNIT))
            integrand = averaging.mean_distance(proof.terms, g)
        proof.data["l1"] = integral_points(proof, integrand, UNIT[0])
    return verdict


def prove_logistic(goals: Goals, proof: Proof, values: Values) -> str:
    probes = [mpq(top, 4) for top in range(5)]  # any other orbit doubles in length at each step
    return _settle_iterate(goals, proof, probes, values["k"], _MOST_UNFAMILIAR_PARABOLAS)


def _settle_iterate(goals: Goals, proof: Proof, probes: list[mpq], k: int, most: int) -> str:
    """The general search takes time 2^k, so for a large k only a few points are tried."""
    goal = goals.goals[-1]
    if k <= most or not proof.unproved(goal.hypotheses, goal.facts):
        return settle_with_error(goals, proof)
    for x in probes:
        if fails_at(proof.terms, goal.facts[0], [x], proof.precision):
            return refute_at(goals, proof, [x])
    raise GaveUp(f"a network built in an unfamiliar way is only checked up to k = {most}")


def _schedule(graph: Graph) -> tuple[list[list[int]], dict[int, int]]:
    """The nodes that the output needs, by their longest path, and when each is last read."""
    heights = [0]
    for node in graph.nodes[1:]:
        heights.append(1 + max((heights[parent] for parent, _ in node.edges), default=0))
    (output,) = graph.outputs
    layers: list[list[int]] = [[] for _ in range(heights[output])]
    last_read = {0: 0, output: heights[output] + 1}
    for index in range(output, 0, -1):
        if index in last_read:
            layers[heights[index] - 1].append(index)
            for parent, _ in graph.nodes[index].edges:
                last_read[parent] = max(last_read.get(parent, 0), heights[index])
    return layers, last_read


class _Folding:
    """Keeps each layer's arguments, and the values that skip it, as small templates.

    They are templates in the sawtooth built so far. Whenever they are all symmetric about 1/2,
    they are templates in its next iterate instead.
    """

    def __init__(self, proof: Proof, k: int) -> None:
        self.proof, self.terms, self.left = proof, proof.terms, k
        self.tent = oscillation.sawtooth(self.terms, 1)
        self.in_range = Search(proof).prove(UNIT, between(0, self.tent, 1))
        self.steps, self.iterate = Steps(proof, domain_facts(UNIT)), variable(0)
        self._folds: dict[tuple[Poly, ...], tuple[int, list[Poly]] | None] = {}

    def follow(self, graph: Graph, facts: Sequence[Fact]) -> None:
        terms, steps = self.terms, self.steps
        layers, last_read = _schedule(graph)
        # For each node that is still needed: its template, and the fact that it equals that.
        known = {0: (variable(0), equal(variable(0), variable(0)))}
        for height, layer in enumerate(layers, 1):
            kept = {index: pair for index, pair in known.items() if last_read[index] > height}
            for index in layer:
                _, bias, edges, *_ = graph.nodes[index]
                template = Poly.combination([(w, known[p][0]) for p, w in edges], bias)
                kept[index] = template, steps.combine("=", *([w, known[p][1]] for p, w in edges))
            folded = self._fold([t for t, _ in kept.values()], [link for _, link in kept.values()])
            known = dict(zip(kept, zip(*folded, strict=True), strict=True))
            for index in layer:
                if graph.nodes[index].activation == "relu":
                    template, link = known[index]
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
        steps.conclude(facts, link, *steps.use(last, [self.iterate]))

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


def prove_shallow(goals: Goals, proof: Proof, _: Values) -> str:
    curvature, target = 2 / INTERVAL.high**3, proof.terms.inverse(variable(0))
    for fact in convexity.curvature_facts(proof.terms, target, curvature):
        Search(proof).prove([INTERVAL], [fact])
    proof.data["curvature"] = write_number(curvature)
    if goals.claim.subject is not None:
        proof.data["l1"] = integral_points(proof, goals.subject(1).polys[0] - target, INTERVAL)
    return PROVED
