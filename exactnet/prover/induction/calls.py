"""What a goal's calls of recursions are, and what counts them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.terms import Terms, variable
from ..points.domain import bounds_in_order, ranges_of


def name_of(term: Poly) -> int:
    return max(term.unknowns())


def is_guard(terms: Terms, state: Poly) -> bool:
    """Whether the call only says that another is defined."""
    number, member = terms.atoms[name_of(state)].parameter
    _, base, step = terms.recursions[int(number)].members[int(member)]
    return base.value == step.value == Poly.of(1)


def moved_arguments(terms: Terms, number: int) -> set[int]:
    """The places, after the counter, at which a step does not just pass its argument on."""
    polys = [poly for member in terms.recursions[number].members for poly in member.step.polys]
    atoms = map(terms.atoms.__getitem__, terms.reachable(polys)[1])
    earlier = (atom.arguments for atom in atoms if atom.gate == "previous")
    return {i for arguments in earlier for i, z in enumerate(arguments) if z != variable(i + 1)}


def calls_in(terms: Terms, polys: Sequence[Poly]) -> Iterator[int]:
    """Those whose counters are not constant, inner ones first."""
    for name in terms.reachable(polys)[1]:
        if terms.atoms[name].gate == "call" and not terms.atoms[name].arguments[0].is_constant:
            yield name


def counters_of(terms: Terms, goal: Goal) -> list[int]:
    """The integers that a counter, an index or an exponent reads, and any that has no upper end."""
    polys = [fact.poly for fact in (*goal.hypotheses, *goal.facts)]
    atoms = [terms.atoms[name] for name in terms.reachable(polys)[1]]
    read = [atom.arguments[0] for atom in atoms if atom.gate in ("call", "entry", "exp")]
    passed = [z for atom in atoms if atom.gate == "call" for z in atom.arguments[1:]]
    ranges, others = ranges_of(goal)
    indices, bounds = set(terms.reachable(read)[0]), bounds_in_order(terms, others, goal.dimension)
    bounded = [index for index, ends in enumerate(ranges) if ends.low is not None]
    for index in (*terms.reachable(passed)[0], *bounded):
        if ranges[index].high is None and all(slope > 0 for _, slope, _ in bounds[index]):
            indices.add(index)
    return [index for index in sorted(indices) if ranges[index].integer]
