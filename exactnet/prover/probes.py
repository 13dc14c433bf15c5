"""Measuring a goal, so that the schedule can tell which tactics suit it. This imports little."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from ..claims.sequent import Goal
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.facts import FALSE, Fact
from ..kernel.gates import GATES, OPAQUE
from ..kernel.rules.sign import RATIONAL_GATES
from ..kernel.terms import Terms
from .points.domain import Ends, ranges_of, solved
from .proof.certificate import Proof
from .proof.gate_lemmas import arguments_of

_BRANCHING = ("relu", "floor", "bits")
_WIDE = 4  # directions among gates that read the same things
_MANY_STAGES = 10  # rational gates in a row
_FEW_GATES, _MOST_UNFOLDED = 64, 400
_DEEPEST = 96  # layers, for linear bounds; their work grows with the square of the number


class Density(IntEnum):
    """How well linear bounds suit a goal."""

    NONE = 0
    SPARSE = 1  # they are tried if nothing else succeeds
    DENSE = 2  # briefly at first, too
    HUGE = 3  # it is too large for anything else


class Profile:
    def __init__(self, proof: Proof, goal: Goal) -> None:
        self.proof, self.terms, self.goal = proof, proof.terms, goal
        self.dimension, self.has_lemmas = goal.dimension, bool(proof.offered)
        self.polys = [fact.poly for fact in (*goal.hypotheses, *goal.facts)]
        self.atoms = self.terms.reachable(self.polys)[1]
        self.gates = {self.terms.atoms[name].gate for name in self.atoms}
        self.is_small = len(self.atoms) <= _FEW_GATES
        self.is_opaque = not self.gates.isdisjoint(OPAQUE)
        self.is_equation = all(fact.relation == "=" for fact in goal.facts)

    @cached_property
    def is_smooth(self) -> bool:
        """Whether a fact has a gate that takes irrational values."""
        return any(GATES[g].slowness for g in self.terms.gates(f.poly for f in self.goal.facts))

    @cached_property
    def is_piecewise_linear(self) -> bool:
        return self.gates <= {"relu", "floor"} and is_piecewise_linear(self.terms, self.polys)

    @property
    def is_polynomial(self) -> bool:
        """Whether it is a small one, which algebra may prove faster than points can be tried."""
        is_small = len(self.atoms) <= _FEW_GATES // 2 and len(self.polys) <= _FEW_GATES // 2
        return is_small and self.gates <= {"product", "polynomial"}

    @property
    def is_curved(self) -> bool:
        """Whether it is not piecewise linear, though its values can be worked out."""
        return not (self.is_piecewise_linear or self.is_opaque)

    @cached_property
    def domain(self) -> tuple[list[Ends], list[Fact]]:
        return ranges_of(self.goal)

    @property
    def is_box(self) -> bool:
        """Whether each variable has a finite range. There may be other hypotheses too."""
        return all(ends.finite for ends in self.domain[0])

    @cached_property
    def is_real_box(self) -> bool:
        """Whether its hypotheses are finite ranges of real variables, and no more."""
        hypotheses = self.goal.hypotheses
        if len(hypotheses) < 2 * self.dimension or any(f.relation[0] != ">" for f in hypotheses):
            return False
        return self.is_box and not self.domain[1]

    @property
    def is_interval(self) -> bool:
        """Its ends may be irrational or infinite."""
        others = self.domain[1]
        return self.dimension == 1 and len(list(solved(self.terms, others, 0))) == len(others)

    @property
    def is_slanted(self) -> bool:
        return bool(self.domain[1]) and not self.is_interval

    @property
    def has_equations(self) -> bool:
        """Whether a hypothesis is an equation that does more than fix one variable."""
        return any(fact.relation == "=" for fact in self.domain[1])

    @property
    def has_curved_edges(self) -> bool:
        return not is_piecewise_linear(self.terms, (fact.poly for fact in self.domain[1]))

    @property
    def has_bystanders(self) -> bool:
        """Whether a hypothesis ties the facts' variables to one that they do not read."""
        facts = self.terms.reachable(fact.poly for fact in self.goal.facts)[0]
        return 0 < len(facts) < self.dimension and self.is_slanted

    @property
    def has_values(self) -> bool:
        """Whether it is small, and floating point can evaluate it."""
        return self.is_curved and self.is_small and self.dimension > 0 and "bits" not in self.gates

    @property
    def suits_cells(self) -> bool:
        """Whether they come before algebra. No cell shows a smooth equation."""
        is_hopeless = self.is_opaque or (self.is_equation and self.is_smooth)
        return not is_hopeless and (self.is_box or self.is_interval)

    @cached_property
    def selectors(self) -> list[int]:
        """The integer variables, and the floors."""
        whole = [-1 - i for i, ends in enumerate(self.domain[0]) if ends.integer and ends.finite]
        return [*whole, *(name for name in self.atoms if self.terms.atoms[name].gate == "floor")]

    @cached_property
    def steps(self) -> dict[int, Poly]:
        """The gates that are 1 where a term is not negative and 0 elsewhere, with those terms."""
        return {n: z for n in self.atoms if (z := step_argument(self.terms, n)) is not None}

    @property
    def has_counter(self) -> bool:
        """Whether an integer variable has no constant end on some side."""
        return any(ends.integer and not ends.finite for ends in self.domain[0])

    @property
    def is_countable(self) -> bool:
        """Whether the step of an induction would be of a size to search."""
        return self.dimension <= _FEW_GATES and len(self.atoms) <= _MOST_UNFOLDED

    @cached_property
    def branchings(self) -> int:
        return sum(self.terms.atoms[name].gate in ("relu", "floor") for name in self.atoms)

    @cached_property
    def outline(self) -> Outline:
        return outline(self.terms, self.polys)

    @property
    def is_constructed(self) -> bool:
        return not self.is_opaque and self.outline.has_structure

    @property
    def is_deep(self) -> bool:
        return not self.is_opaque and self.outline.is_deep

    @property
    def has_few_cells(self) -> bool:
        """Whether a constructed network's cells are worth listing."""
        is_shallow = self.dimension == 2 and not self.is_deep
        return self.is_constructed and self.outline.depth > 0 and (self.dimension < 2 or is_shallow)

    @cached_property
    def density(self) -> Density:
        return density(self.proof, self.goal)


def step_argument(terms: Terms, name: int) -> Poly | None:
    """z, if the gate is floor(relu(1 - relu(-z))), as `step` and `where` are spelled."""
    level = arguments_of(terms, Poly.unknown(name), "floor")
    ramp = level and arguments_of(terms, level[0], "relu")
    opposite = ramp and arguments_of(terms, 1 - ramp[0], "relu")
    return -opposite[0] if opposite else None


def is_piecewise_linear(terms: Terms, polys: Iterable[Poly]) -> bool:
    polys = list(polys)
    atoms = [terms.atoms[name] for name in terms.reachable(polys)[1]]
    return all(atom.gate in ("relu", "floor") for atom in atoms) and all(
        poly.degree <= 1 for poly in (*polys, *(atom.arguments[0] for atom in atoms))
    )


class Outline(NamedTuple):
    gates: int
    depth: int  # the most ReLUs and floors on one path
    stages: int  # the same for rational gates
    is_trained: bool

    @property
    def has_structure(self) -> bool:
        """Whether it is too large, or too deep, for its cells to be the first thing to try."""
        is_large = self.depth >= 4 or (self.depth >= 1 and self.gates >= 24)
        return not self.is_trained and (is_large or self.stages >= _MANY_STAGES)

    @property
    def is_deep(self) -> bool:
        """Whether its cells may be far too many to list."""
        return not self.is_trained and self.depth >= 14


def outline(terms: Terms, polys: Iterable[Poly]) -> Outline:
    """A trained network has layers of unrelated gates, or at least many unrelated weights."""
    depths, stages = dict[int, int](), dict[int, int]()
    layers: dict[frozenset[int], list[mpq]] = {}
    sizes, atoms = set[tuple[int, int]](), terms.reachable(polys)[1]
    for name in atoms:
        (gate, arguments, _), reads = terms.atoms[name], terms.reads[name]
        for found, kinds in ((depths, _BRANCHING), (stages, RATIONAL_GATES)):
            found[name] = (gate in kinds) + max((found.get(read, 0) for read in reads), default=0)
        if len(arguments) == 1 and len(reads) > 1:
            weights = [
                c for monomial, c in sorted(arguments[0].coefficients.items())[-3:] if monomial
            ]
            layers.setdefault(frozenset(reads), []).append(abs(weights[0] / weights[-1]))
            sizes.add(_odd_parts(weights[0] / weights[-1]))
    count = sum(len(reads) * len(ratios) for reads, ratios in layers.items())
    wide = sum(len(reads) * len(r) for reads, r in layers.items() if len(set(r)) >= _WIDE)
    gates = sum(map(len, layers.values()))
    is_trained = 2 * wide > count or (count >= 8 * gates and 10 * len(sizes) > 9 * gates > 0)
    return Outline(
        len(atoms), max(depths.values(), default=0), max(stages.values(), default=0), is_trained
    )


def _odd_parts(value: mpq) -> tuple[int, int]:
    top, bottom = (
        int(abs(n) >> (n.bit_scan1() or 0)) for n in (value.numerator, value.denominator)
    )
    return top, bottom


def density(proof: Proof, goal: Goal, *, for_maximum: bool = False) -> Density:
    if goal.dimension == 0 or any(fact.relation == "integer" for fact in goal.facts):
        return Density.NONE
    names = (name for fact in (*goal.facts, *goal.hypotheses) for name in fact.poly.unknowns())
    wants_point = list(goal.facts) == [FALSE]
    key = "linear", frozenset(names), wants_point, for_maximum
    if key not in proof.notes:  # a claim's goals tend to read the same gates
        proof.notes[key] = _rank(proof, *key[1:])
    return Density(proof.notes[key])


def _rank(proof: Proof, names: frozenset[int], wants_point: bool, for_maximum: bool) -> Density:
    """A trained network is known by its many weights, and by how many each gate has."""
    terms, polys = proof.terms, list(map(Poly.unknown, names))
    variables, atoms = terms.reachable(polys)
    if len(atoms) < 4 or any(GATES[terms.atoms[name].gate].enclosure is None for name in atoms):
        return Density.NONE
    depths = dict.fromkeys((-1 - index for index in variables), 0)
    for name in atoms:
        depths[name] = 1 + max(map(depths.__getitem__, terms.reads[name]), default=0)
    if max(depths.values()) > _DEEPEST:
        return Density.NONE
    weights, inputs = sum(len(terms.reads[name]) for name in atoms), len(variables)
    if proof.single_precision and len(atoms) >= 100:  # a VNN-LIB query is about a trained network
        return Density.HUGE
    if outline(terms, polys).has_structure:
        return Density.DENSE if inputs > 3 and not for_maximum else Density.SPARSE
    if inputs <= 2:  # the linear pieces are few, and listing them gives the exact maximum
        many = 32 if not for_maximum else 64 if inputs == 2 else 400
        is_wide = len(atoms) >= many and (inputs == 2 or weights >= 8 * len(atoms))
        if is_wide or (len(atoms) >= 16 and "sigmoid" in terms.gates(polys) and inputs == 2):
            return Density.DENSE
        return Density.SPARSE if len(atoms) >= 16 else Density.NONE
    if weights >= 2000 and weights >= 8 * len(atoms):
        return Density.HUGE
    if wants_point and inputs > 3:
        return Density.DENSE  # a point is wanted, and the attack is good at finding one
    is_dense = weights >= 2 * len(atoms) and weights >= (24 if inputs > 3 else 100)
    return Density.DENSE if is_dense else Density.SPARSE
