"""The main proof: from the theorem's negation to 0 > 0."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE
from ...kernel.terms import variable
from ...statements.replay import Finding
from ..statement.statement import Statement, fixed_coordinates
from ..statement.syntax import ALWAYS, Law, Tree, negation
from ..statement.values import entries
from . import atoms as logic
from . import laws
from .atoms import Atoms, Lowering
from .derivation import Derivation, naturals
from .equality import Spellings
from .lemmas import Lemmas
from .recursions import Recursions
from .spelling import Speller
from .tableau import Branch
from .witnesses import witness

SUPPOSED = "suppose"  # the script of the law that a refutation supposes; the writer makes it


class Theorem(NamedTuple):
    """`formula` holds for all values of its variables, which are these unknowns in the proof."""

    formula: Tree
    counts: Sequence[Poly]
    reals: Sequence[Poly]
    proof: Derivation
    looked_up: Sequence[int]
    by_witness: bool  # the formula is False, and the statement's opposite is supposed


def prove(finding: Finding, statement: Statement, document: Mapping[str, Any]) -> Theorem:
    """`document` is the certificate's proof."""
    goals, table = finding.goals, finding.evidence.table
    atoms = Atoms(goals.terms, [s.symbol for s in statement.definitions.sequences.values()])
    stated = (
        fact for goal in (*goals.goals, *goals.premises) for fact in (*goal.hypotheses, *goal.facts)
    )
    spellings = Spellings(goals.terms, (fact.poly for fact in stated))
    for deviation in goals.deviations:
        spellings.learn([*deviation.errors, *deviation.target.polys])
    recursions = Recursions(atoms, spellings, goals.interpreter.meanings)
    general = negation(statement.body) if statement.existential else statement.body
    if (finding.verdict == "proved") == statement.existential:
        proof = Derivation(atoms, [logic.TRUTH])
        values, known = witness(finding, document["data"], proof)
        counts, reals = _sorted(statement, values)
        known += proof.given(Law(general, SUPPOSED), *reals, counts=counts)
        Branch(Speller(proof, spellings, recursions)).refute(known)
        return Theorem(negation(ALWAYS), [], [], proof, [], True)

    lemmas = Lemmas(atoms, table, document["lemmas"], recursions.unfold)
    spellings.learn(
        [fact.poly for lemma in lemmas.stated for fact in (*lemma.hypotheses, *lemma.conclusions)]
    )
    # The kernel numbers the variables in turn, and leaves out those that it fixes.
    names = [name for own in statement.variables for name in own.coordinates]
    fixed = fixed_coordinates(finding)
    order = {name: index for index, name in enumerate(sorted(names, key=fixed.__contains__))}
    counts, reals = _sorted(statement, {name: variable(order[name]) for name in names})
    lowering = Lowering(atoms, counts, reals)
    known = [*naturals(counts), *logic.conjuncts(logic.negation(lowering.formula(general)))]
    looked_up, proof = atoms.take(), Derivation(atoms, known)
    proof.count(lowering, counts)
    sides = [name for side in _sides(general) for name in lowering.term(side).unknowns()]
    branch = Branch(Speller(proof, spellings, recursions), lemmas, sides)
    branch.refute(known, [order[name] for name in names if name in fixed])
    proof.show([FALSE])
    return Theorem(general, counts, reals, proof, looked_up, False)


def _sorted(statement: Statement, values: Mapping[str, Poly]) -> tuple[list[Poly], list[Poly]]:
    """The values of the counts, and those of the reals."""
    counts, reals = list[Poly](), list[Poly]()
    for own in statement.variables:
        for name, tree in zip(own.coordinates, entries(own.value), strict=True):
            (counts if tree.kind == "Natural" else reals).append(values[name])
    return counts, reals


def _sides(formula: Tree) -> Iterator[Tree]:
    """The maxima, minima and absolute values that a comparison has outermost."""
    stack = [side for tree in formula.walk() if tree.kind == "Compare" for side in tree.parts]
    while stack:
        if (side := stack.pop()).symbol in laws.EXTREMES:
            yield side
            stack += side.parts
