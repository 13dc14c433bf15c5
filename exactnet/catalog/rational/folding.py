"""Following a sawtooth whose layers repeat, in half the time and memory of the general tactic."""

from collections.abc import Sequence
from contextlib import suppress

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, between, domain_facts, equal, reals
from ...kernel.graph import Graph
from ...kernel.rules.cell import Cell
from ...kernel.rules.region import Box
from ...kernel.terms import variable
from ...prover.cells.search import Search
from ...prover.proof.certificate import Proof
from ...prover.proof.script import Steps
from ...prover.tactic import NoProof, Unknown
from ...statements.theorems import descartes_oscillation as oscillation

UNIT = [reals(0, 1)]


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


class Folding:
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
            raise Unknown("the network does not fold often enough")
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
                raise Unknown("the layers do not repeat")
            halves = terms.substitute(templates, [variable(0) / 2])
            halves = Cell.of(terms, Box.of(UNIT), halves).simplified(halves)
            goals = list(map(equal, templates, terms.substitute(halves, [self.tent])))
            with suppress(NoProof), self.proof.tentatively():
                self._folds[templates] = Search(self.proof).prove(UNIT, goals), halves
        return self._folds[templates]
