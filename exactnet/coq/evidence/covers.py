"""A lemma that is proved by a cover. Its cuts are followed, and its leaves are proved afresh."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import HALF, floor, read_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Domain, Fact, Range, domain_facts
from ...kernel.rules.cover import Obligation, apply_move
from ...kernel.rules.region import Box, is_affine
from ...kernel.rules.sign import RATIONAL_GATES
from ...kernel.rules.table import Table
from ...kernel.terms import variable, variables
from ..errors import NotCovered, Unproved
from . import laws, linear, smooth
from .cells import BRANCHING, Cell
from .derivation import Derivation, lemma_of
from .rewriting import use
from .signs import Signs

_CELLS, _BISECTIONS = 20_000, 60  # that a leaf may be cut into, and how often in a row
_BENDS = 4


class Move(NamedTuple):
    """One of the cover's moves, with the kernel's obligation and the moves for its parts."""

    obligation: Obligation
    name: str
    fields: Sequence[Any]
    parts: Sequence[Move]

    def walk(self) -> Iterator[Move]:
        yield self
        for part in self.parts:
            yield from part.walk()


def prove_cover(
    proof: Derivation,
    table: Table,
    domain: Domain,
    goals: Sequence[Fact],
    assumed: Sequence[Fact],
    moves: Sequence[Any],
) -> None:
    box, rest = Box.of(domain), iter(moves)

    def read(obligation: Obligation) -> Move:
        move = next(rest)
        return Move(
            obligation, move[0], move[1:], list(map(read, apply_move(table, obligation, move)))
        )

    cell = Cell.of(proof, box, domain_facts(domain), [goal.poly for goal in goals])
    _Cover(table).prove(cell, goals, read(Obligation.of(table.terms, box, goals, assumed)))


class _Cover:
    def __init__(self, table: Table) -> None:
        self._table, self._terms, self._left = table, table.terms, _CELLS

    def prove(self, cell: Cell, goals: Sequence[Fact], move: Move) -> None:
        """The goals become known in the cell's derivation."""
        if move.name == "cut" and len(cell.undecided) <= _BENDS and self._is_on_line(cell, goals):
            with suppress(NotCovered):  # it is decided at once, with no need of the cuts
                self._leaf(cell, goals, move)
                return
        follow = {
            "cut": self._cut,
            "pieces": self._pieces,
            "each": self._each,
            "divide": self._divide,
            "branch": self._branch,
            "either": self._branch,
            "contradict": self._contradict,
        }.get(move.name, self._leaf)
        inner = cell.proof.inside()
        follow(cell.within(inner), goals, move)
        cell.proof.have(goals, inner)

    def _is_on_line(self, cell: Cell, goals: Sequence[Fact]) -> bool:
        """Whether they are rational in one variable, but for ReLUs of affine forms."""
        gates = {name: self._terms.atoms[name].gate for name in cell.waiting}
        bends = {
            name
            for name, (z, *_) in cell.undecided.items()
            if gates[name] == "relu" and is_affine(z)
        }
        if any(gate in BRANCHING for name, gate in gates.items() if name not in bends):
            return False
        indices, atoms = self._terms.reachable([cell.simplified(goal.poly) for goal in goals])
        return len(indices) <= 1 and all(
            self._terms.atoms[a].gate in {*RATIONAL_GATES, "relu"} for a in atoms
        )

    def _cut(self, cell: Cell, goals: Sequence[Fact], move: Move) -> None:
        for part, rest in zip(cell.cut(self._table.poly(move.fields[0])), move.parts, strict=True):
            self.prove(part, goals, rest)

    def _pieces(self, cell: Cell, goals: Sequence[Fact], move: Move) -> None:
        if len(move.parts) == 1:
            self.prove(cell, goals, move.parts[0])
            return
        half = len(move.parts) // 2
        start = move.parts[half].obligation.cell.region.ranges[0]
        halves, form = [move.parts[:half], move.parts[half:]], variable(0) - start.low
        parts = cell.cut(-form if start.low_open else form)
        for part, rest in zip(parts, halves[::-1] if start.low_open else halves, strict=True):
            self._pieces(part, goals, move._replace(parts=rest))

    def _each(self, cell: Cell, goals: Sequence[Fact], move: Move) -> None:
        for goal, rest in zip(goals, move.parts, strict=True):
            simple = Fact(goal.relation, cell.simplified(goal.poly))
            self.prove(cell.within(cell.proof, [simple.poly]), [simple], rest)
            cell.proof.equal(simple, goal.poly)

    def _contradict(self, cell: Cell, _: Sequence[Fact], move: Move) -> None:
        fact = move.obligation.assumed[move.fields[0]]
        self.prove(cell.within(cell.proof, [fact.poly]), [fact.negated()], move.parts[0])
        cell.proof.clash(fact)

    def _branch(self, cell: Cell, goals: Sequence[Fact], move: Move) -> None:
        """Once the argument's bounds are known, the cell decides the gate by itself."""
        first, *rest = move.parts
        needs = first.obligation.goals
        self.prove(cell.within(cell.proof, [need.poly for need in needs]), needs, first)
        cases = laws.split(cell.proof, needs[0].poly - 1)[::-1] if rest[1:] else [cell.proof]
        for case, part in zip(cases, rest, strict=True):
            self.prove(cell.within(case), goals, part)

    def _divide(self, cell: Cell, goals: Sequence[Fact], move: Move) -> None:
        """The goals for all digits are a lemma, which is used at the variable's own digits."""
        proof, (part,), position = cell.proof, move.parts, move.fields[0]
        ranges, count = part.obligation.cell.region.ranges, len(cell.region.ranges)
        cell.derive_box()
        arguments, number, place = variables(count), Poly.of(0), 1
        given = list(cell.constraints)
        for index, base in enumerate(map(read_number, move.fields[1]), count):
            arguments[position], digit, given = _divided(proof, arguments[position], base, given)
            arguments.append(digit)
            number, place = number + variable(index) * place, place * int(base)
        simple = [Fact(goal.relation, cell.simplified(goal.poly)) for goal in goals]
        written = [*variables(position), number + variable(position) * place]
        polys = self._terms.substitute([goal.poly for goal in simple], written)
        wanted = [Fact(goal.relation, poly) for goal, poly in zip(goals, polys, strict=True)]
        lemma = lemma_of(proof.atoms, domain_facts(ranges), wanted)
        self.prove(Cell.of(lemma.proof, Box(ranges), lemma.hypotheses, polys), wanted, part)
        lemma.proof.show(wanted)
        for fact in ranges[position].facts(arguments[position]):
            linear.derive(proof, fact, given)
        for fact, goal in zip(use(proof, lemma, arguments), goals, strict=True):
            proof.equal(fact, goal.poly)

    def _leaf(self, cell: Cell, goals: Sequence[Fact], move: Move) -> None:
        signs = (inner.fields[0] for inner in move.walk() if inner.name == "sign")
        roots = [
            self._table.poly(reason[1]) for reasons in signs for reason in reasons if reason[1:]
        ]
        for goal in goals:
            simple = Fact(goal.relation, cell.simplified(goal.poly))
            if self._terms.gates([simple.poly]) <= {*RATIONAL_GATES, *BRANCHING}:
                self._settle(cell.within(cell.proof, [simple.poly]), simple, roots, _BISECTIONS)
            else:
                smooth.prove_on(cell, simple)
            cell.proof.equal(simple, goal.poly)

    def _settle(self, cell: Cell, goal: Fact, roots: Sequence[Poly], depth: int) -> None:
        """A piecewise rational goal. Around an irrational breakpoint it needs a margin."""
        proof, simple = cell.proof, Fact(goal.relation, cell.simplified(goal.poly))
        self._left -= 1
        if not self._left:
            raise NotCovered(f"an enclosure that comes to more than {_CELLS} exact cells")
        cell = cell.within(proof, [simple.poly])
        if is_affine(simple.poly):
            cell.derive(simple)
        elif not cell.waiting:
            cell.derive_box()
            Signs(proof, cell.region.ranges, roots).prove(simple)
        else:
            inner = proof.inside()
            self._decide(cell.within(inner), simple, roots, depth)
            proof.have([simple], inner)
        proof.equal(simple, goal.poly)

    def _decide(self, cell: Cell, goal: Fact, roots: Sequence[Poly], depth: int) -> None:
        """Settle the goal on each side of some gate's next breakpoint."""
        name, (z, *others) = min(
            cell.undecided.items(), key=lambda item: not is_affine(item[1][-1])
        )
        gate = self._terms.atoms[name].gate
        if others:
            raise NotCovered("the function bit, at digits that a cell leaves open")
        if is_affine(z):
            values = cell.region.bounds(z)
            level = max(floor((values.low + values.high) / 2), floor(values.low) + 1)
            for part in cell.cut(z - level if gate == "floor" else z):
                self._settle(part, goal, roots, depth)
            return
        with suppress(Unproved):
            attempt = cell.proof.inside()
            self._on_each_branch(cell.within(attempt), goal, gate, z, roots)
            cell.proof.have([goal], attempt)
            return
        ranges = [cell.region.ranges[i] for i in self._terms.reachable([goal.poly])[0]]
        widest = max(ranges, key=lambda values: values.high - values.low)
        if not depth or widest.low == widest.high:
            raise Unproved("a branch at an irrational point, where the claim has no margin")
        for part in cell.cut(
            variable(cell.region.ranges.index(widest)) - (widest.low + widest.high) / 2
        ):
            self._settle(part, goal, roots, depth - 1)

    def _on_each_branch(
        self, cell: Cell, goal: Fact, gate: str, z: Poly, roots: Sequence[Poly]
    ) -> None:
        cell.derive_box()
        signs, proof = Signs(cell.proof, cell.region.ranges, roots), cell.proof
        if gate == "floor":
            level = floor(cell.at_centre(z) + HALF)
            for fact in Range(mpq(level - 1), mpq(level + 1), high_open=True).facts(z):
                signs.prove(fact)
            z -= level
        for fact in (Fact(">=", z), Fact(">=" if gate == "relu" else ">", -z)):
            with suppress(Unproved):
                signs.prove(fact)
                break
        if proof.knows(Fact(">=", z)) or proof.knows(Fact(">=", -z)) or proof.knows(Fact(">", -z)):
            self._settle(cell.within(proof), goal, roots, 0)
            return
        for case, fact in zip(laws.split(proof, z), (Fact(">=", z), Fact(">", -z)), strict=True):
            case.combine(">=", [(1, [fact])])
            part = cell.within(case)
            simple = Fact(goal.relation, part.simplified(goal.poly))
            if linear.follows(case, simple, [*cell.constraints, fact]):
                case.equal(simple, goal.poly)
            else:
                self._settle(part, goal, roots, 0)


def _divided(
    proof: Derivation, x: Poly, base: mpq, given: Sequence[Fact]
) -> tuple[Poly, Poly, list[Fact]]:
    """The quotient, the remainder and the quotient's bounds. The remainder's become known."""
    whole, *bounds = laws.facts(proof, laws.FLOOR_BOUNDS, x / base)
    quotient, digit = whole.poly, x - whole.poly * base
    linear.derive(proof, Fact(">=", digit), bounds)
    linear.derive(proof, Fact("integer", digit), ())
    linear.derive(proof, Fact("integer", base - digit), ())
    proof.given(laws.ROUND, linear.derive(proof, Fact(">", base - digit), bounds).poly)
    ends = []
    for fact in given:
        if fact.relation == ">=" and fact.poly.unknowns() == x.unknowns():
            slope = fact.poly.coefficients[((max(x.unknowns()), 1),)]
            end = proof.combine(
                ">" if slope > 0 else ">=", [(1, [fact]), (abs(slope) * base, [bounds[slope > 0]])]
            )
            ends.append(linear.rounded(proof, end))
    return quotient, digit, ends
