"""Proving that Theorem 2.1's network looks its output up in the stored strings."""

from collections.abc import Sequence

from gmpy2 import mpq

from ...constructions.extraction import with_rounding
from ...constructions.staircase import Codes, Layout, carried_layers, cell_indices
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, between, domain_facts, equal, reals
from ...kernel.lowering import lower
from ...kernel.rules.cover import Obligation
from ...kernel.rules.region import Box
from ...kernel.terms import variable
from ...network.assembly import Assembly
from ...prover.cells.search import Search
from ...prover.proof.certificate import Proof
from ...prover.proof.script import Steps
from ...statements.theorems.grid import Grid
from .extraction import extractor_lemma


class Lookup:
    """One lemma for the extractor serves every string, so the network is never run on a cell."""

    def __init__(self, proof: Proof, layout: Layout, gate: str) -> None:
        self.proof, self.terms, self.layout = proof, proof.terms, layout
        self.word = layout.word if layout.compact else 1
        self.extractor, _ = extractor_lemma(proof, layout.stages, layout.N, self.word, gate)
        self.axis = _axis_lemma(proof, layout.grid, gate)
        self.carry = _carry_lemma(proof, 0 if layout.compact else carried_layers(layout))
        self.number = layout.grid.number(self.terms)

    def prove(self, table: Codes) -> tuple[Poly, Poly]:
        """Add the lemma output = lookup(cell number), and return those two terms."""
        layout, side = self.layout, self.layout.grid.side
        self.steps = steps = Steps(self.proof, domain_facts([reals(0, 1)] * layout.d))
        axes = [steps.use(self.axis, [variable(i)]) for i in range(layout.d)]
        link, *self.about_number = (
            steps.combine(facts[0].relation, *([side**i, fact] for i, fact in enumerate(facts)))
            for facts in zip(*axes, strict=True)
        )
        strings = table.strings(layout)
        if layout.compact:
            lookup, total, _ = self._read(strings[0][0], link)
        else:
            lookup, total = self._read_digits(strings, link)
        (looked_up,) = self.terms.substitute([lookup], [self.number])
        steps.conclude([steps.combine("=", [table.scale, total])])
        output = table.offset + table.scale * (total.poly + looked_up)
        return output, table.offset + table.scale * lookup

    def _read(self, string: mpq, link: Fact) -> tuple[Poly, Fact, Fact]:
        """`link` says that the position is 1 + the cell number. The lookup, and two facts."""
        steps, position = self.steps, link.poly + self.number + 1
        steps.weaken(Fact("integer", position), link, self.about_number[-1])
        reads, not_negative = steps.use(
            self.extractor, [string, position], link, *self.about_number
        )
        bits = self.layout.stages[0].bits
        lookup = self.terms.bits(Poly.of(string), bits - self.word * (variable(0) + 1), self.word)
        same = steps.rewrite(lookup, [position - 1], [self.number])
        return lookup, steps.combine("=", reads, same), not_negative

    def _read_digits(self, strings: Sequence[tuple[mpq, mpq]], link: Fact) -> tuple[Poly, Fact]:
        steps, terms, count = self.steps, self.terms, self.layout.N
        link, lookup, total = self._passed(link), Poly.of(0), Poly.of(0)
        summed = equal(total, 0)  # that the running sum is the lookup so far
        for start in range(0, len(strings), count):
            read = [
                (w, *self._read(s, self._passed(link))) for s, w in strings[start : start + count]
            ]
            position = link.poly + self.number + 1
            link = steps.combine("=", link, self._carried(position, link, *self.about_number)[0])
            carried, not_negative = self._carried(total)
            collected = steps.combine(">=", not_negative, *([w, sign] for w, _, _, sign in read))
            parts = [summed, carried, steps.active(collected.poly)]
            summed = steps.combine("=", *parts, *([w, fact] for w, _, fact, _ in read))
            lookup += Poly.combination((w, part) for w, part, _, _ in read)
            link, total = self._passed(link), terms.relu(collected.poly)
        return lookup, summed

    def _passed(self, link: Fact) -> Fact:
        """The link, one ReLU further on."""
        position = link.poly + self.number + 1
        return self.steps.combine("=", link, self.steps.active(position, link, *self.about_number))

    def _carried(self, value: Poly, *premises: Fact) -> list[Fact]:
        return self.steps.use(self.carry, [value], *premises)


def _carry_lemma(proof: Proof, layers: int) -> int:
    """A chain of ReLUs passes on a value that is not negative."""
    steps, value, links = Steps(proof, [Fact(">=", variable(0))]), variable(0), []
    for _ in range(layers):
        links.append(steps.active(value))
        value = proof.terms.relu(value)
    return steps.conclude([steps.combine("=", *links), Fact(">=", value)])


def _axis_lemma(proof: Proof, grid: Grid, gate: str) -> int:
    """The network's cell index equals the grid's, which is an integer from 0 to side - 1."""
    terms, x, last, unit = proof.terms, variable(0), grid.side - 1, [reals(0, 1)]
    net = Assembly(1)
    graph = with_rounding(net.finish(*cell_indices(net, grid.side, net.inputs)), gate)
    (found,), wanted = lower(terms, graph, [x]).outputs, grid.coordinate(terms, x)
    capped = last - terms.relu(last - grid.side * x)
    goals = [equal(found, wanted), equal(terms.floor(capped), wanted), *between(0, capped, last)]
    # Left of the last cell both sides are the same floor, so the cells need not be listed.
    search = Search(proof)
    cut, parts = search.cut(Obligation.of(terms, Box.of(unit), goals), grid.side * x - last)
    agree = proof.add_cover(
        unit, goals, [cut, *(move for part in parts for move in search.solve(part))]
    )

    steps = Steps(proof, domain_facts(unit))
    same, *known = steps.use(agree, [x])
    is_whole, *rounding = steps.gate("floor", capped)
    whole = steps.combine("integer", is_whole, [-1, known[0]])
    steps.at_least(wanted, [whole], *known, *rounding)
    return steps.conclude([same, *between(0, wanted, last), whole], *known, *rounding)
