"""Proof by contradiction: products of facts in each case, and the choice of where to split."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from ....kernel.arithmetic.numbers import ONE, ZERO, ceiling
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import FALSE, Fact
from ...proof.derivation import (
    Known,
    absurd,
    added,
    by_contradiction,
    cases,
    combination,
    joined,
    multiples,
    product,
    squeezed,
)
from ...proof.gate_lemmas import floor_facts
from ...tactic import Unknown
from ..identities import cofactor
from ..polynomials import derived
from . import integers, powers
from .case import Case
from .cuts import Cuts
from .gates import Gates, alike
from .linear import Model, value_in

_DEEPEST = 40  # splits, one inside another
_MOST_RESOLVENTS = 4
_ONE_PREMISE = 300_000
# Another way to find 0 > 0, from a case that has nothing left to split and the goal's negation.
Closer = Callable[[Case, Known], Known | None]


class Unrefuted(Unknown):
    def __init__(self) -> None:
        super().__init__("no product of the facts shows it")


def ancestors(knowns: Iterable[Known]) -> set[Known]:
    """All that these facts were derived from, and themselves."""
    found = set(knowns)
    stack = list(found)
    while stack:
        fresh = [premise for premise in stack.pop().premises if premise not in found]
        found.update(fresh)
        stack += fresh
    return found


class Search:
    """`patience` is how many splits on signs and small integers may lie inside one another."""

    def __init__(
        self,
        theory: Gates,
        patience: int = 1,
        closer: Closer | None = None,
        doubts: Callable[[Case], Iterator[Poly]] | None = None,
    ) -> None:
        self.theory, self.patience, self.closer = theory, patience, closer
        self._doubts = doubts or _doubts
        self._negation: Known | None = None

    def prove(self, case: Case, goal: Fact) -> Known:
        """Raises Unrefuted at the first case in which the goal's negation survives."""
        relation, poly = goal
        if case.false:
            return absurd(case.false, goal)
        if known := case.show(goal):
            return known
        if relation == "=":
            return squeezed(*(self.prove(case, Fact(">=", side)) for side in (poly, -poly)))
        if relation == "integer":
            whole, below, _ = floor_facts(poly, case.terms.floor(poly))
            zero = squeezed(below, self.prove(case, Fact(">=", -below.poly)))
            return combination(goal, [(ONE, whole), (ONE, zero)])
        self._negation = None
        if relation == "!=":
            outer, inner = cases(poly), cases(-poly)
            false = self._refute(case.extended([outer[0], inner[0]]), self.patience, 0)
            return joined(outer, joined(inner, false, inner[1], Fact(">", poly)), outer[1], goal)
        if poly.is_constant:
            return absurd(self._refute(case, self.patience, 0), goal)

        def refute(negation: Known) -> Known:
            self._negation = negation
            return self._refute(case.extended([negation]), self.patience, 0)

        return by_contradiction(goal, refute)

    def with_premises(self, case: Case) -> Case:
        """The case with each pending premise that can be proved, so that all goals share them."""
        tried: set[Fact] = set()
        while not case.false and (fresh := [p for p in _open_premises(case) if p not in tried]):
            tried.add(fresh[0])
            if (
                max(case.rewriter.normal(fresh[0].poly).unknowns(), default=0) < 0
                and fresh[0].poly.degree == 1
            ):
                continue  # the simplex has had its say
            with case.budget.at_most(_ONE_PREMISE), suppress(Unrefuted):
                known = Search(self.theory, 0).prove(case.without_pending(), fresh[0])
                case = case.extended([known])
        return case

    def _refute(self, case: Case, patience: int, depth: int) -> Known:
        if false := case.false or case.linear.contradiction(briefly=True):
            return false
        premise = next(_open_premises(case), None)
        split = _boundary(case, premise) if premise else _entangled_relu(case)
        if split is None:
            case = _with_comparisons(case, self.theory)
        if case.false:
            return case.false
        facts, goal = _strengthened(case, self.theory), self._negation
        focus = case.rewriter.normal(goal.poly).unknowns() if goal else set()
        facts += _resolvents(case.rewriter.simplified(goal), facts) if goal and not split else ()
        doubts = self._doubts(case) if split is None and patience else iter(())
        doubt = next(doubts, None)
        cuts = Cuts(case.rewriter, facts, focus)
        if false := cuts.refute(thoroughly=split is None and doubt is None):
            return false
        model = cuts.linear.model()
        split = split or _disagreement(case, model)
        if split is None:
            false = None if doubt else _by_squares(case, goal) or _by_clearing(case, facts, focus)
            if not false and self.closer and goal and patience == self.patience:
                false = self.closer(case, goal)
            if false:
                return false
            split, patience = doubt, patience - 1
        if split is None or depth >= _DEEPEST:
            raise Unrefuted
        # Where a premise holds, the refutation may turn out not to need it.
        first = int(premise.relation in (">", "!=") if premise else value_in(model, split) < 0)
        sides = cases(split)
        found = [self._refute(_assuming(case, sides[first]), patience, depth + 1)]
        if sides[first] not in ancestors(found):
            return found[0]
        other = self._refute(_assuming(case, sides[1 - first]), patience, depth + 1)
        found.insert(1 - first, other)
        return joined(sides, found[0], found[1], FALSE)


def _assuming(case: Case, side: Known) -> Case:
    opposite = None if side.is_strict else case.show(Fact(">=", -side.poly))
    return case.extended([side, squeezed(side, opposite)] if opposite else [side])


def _open_premises(case: Case) -> Iterator[Fact]:
    """The first of each implication that is not shown, unless one of them is seen to fail."""
    for implication in list(case.pending):
        left = [premise for premise in implication.premises if not case.show(premise)]
        if any(_fails(case, premise) for premise in left):
            case.pending.remove(implication)
        elif left:
            # A premise about a call may well follow from another implication.
            yield min(left, key=lambda fact: "call" in case.terms.gates([fact.poly]))


def _fails(case: Case, premise: Fact) -> bool:
    relation, poly = premise
    if relation != "integer":
        return bool(case.show(premise.negated()))
    return bool(case.show(Fact(">", poly - case.terms.floor(poly))))


def _boundary(case: Case, premise: Fact) -> Poly:
    """The term on whose sign to split. The premise is nearer to holding where it is >= 0, or < 0 if
    the premise is strict."""
    relation, poly = premise
    if relation == "integer":
        return case.terms.floor(poly) - poly
    if relation == "=":
        return -poly if case.show(Fact(">=", poly)) else poly
    if relation == "!=":
        return poly if case.show(Fact(">=", -poly)) else -poly
    return poly if relation == ">=" else -poly


def _entangled_relu(case: Case) -> Poly | None:
    """The argument of an innermost ReLU or divisor that the simplex cannot deal with alone."""
    atoms, below = case.terms.atoms, case.rewriter.below
    names = [name for name in case.atoms() if name not in case.rewriter.rules]
    nonlinear = {n for m in case.monomials() if len(m) > 1 or m[0][1] > 1 for n, _ in m}
    for name in names:
        if atoms[name].gate not in ("relu", "floor"):
            nonlinear.update(case.terms.reads[name] if atoms[name].gate != "call" else ())
    inside = below(
        n for name in names if atoms[name].gate == "call" for n in case.terms.reads[name]
    )
    tangled = below(nonlinear) | {name for name in inside if name >= 0}
    for name in names:
        kind, arguments, _ = atoms[name]
        if kind == "relu" and (name in tangled or nonlinear & arguments[0].unknowns()):
            return arguments[0]
        is_open = kind == "inverse" and ("inverse", name) not in case.done
        if is_open and arguments[0].unknowns() and not case.show(Fact("=", arguments[0])):
            return arguments[0] if case.show(Fact(">=", -arguments[0])) else -arguments[0]
    return None


def _disagreement(case: Case, model: Model) -> Poly | None:
    """A difference of arguments, if two calls differ in the model though all theirs agree."""
    atoms = case.terms.atoms
    for first, second in alike(case):
        gaps = [a - b for a, b in zip(atoms[first].arguments, atoms[second].arguments, strict=True)]
        difference = case.rewriter.normal(Poly.unknown(first) - Poly.unknown(second))
        if value_in(model, difference) and not any(value_in(model, gap) for gap in gaps):
            for gap in gaps:
                if not case.show(Fact("=", gap)):
                    return -gap if case.show(Fact(">=", gap)) else gap
    return None


def _doubts(case: Case) -> Iterator[Poly]:
    """Whether a counter has its least value; or a factor has that, or is not negative."""
    factors = _factors(case)
    counters = (case.terms.atoms[max(call.unknowns())].arguments[0] for call in case.unfolded_to)
    inner = sorted((n for n in case.rewriter.below(factors) if n < 0), reverse=True)
    for name in (
        *(n for counter in counters for n in sorted(case.rewriter.normal(counter).unknowns())),
        *factors,
        *inner,
    ):
        term = Poly.unknown(name)
        if name in factors and not (case.show(Fact(">=", term)) or case.show(Fact(">=", -term))):
            yield term
        for side in (term, -term) if case.is_whole(name) else ():
            if bound := case.linear.lower_bound(side):
                yield side - ceiling(-bound.poly.constant) - 1


def orthants(case: Case, margins: int) -> Iterator[Poly]:
    """The sign of every factor, and only then whether an integer one has each small size."""
    for margin in range(margins):
        for name in _factors(case):
            term = Poly.unknown(name)
            sides = [side for side in (term, -term) if case.show(Fact(">=", side))]
            if not sides:
                yield term
            elif margin and case.is_whole(name) and not case.show(Fact(">=", sides[0] - margin)):
                yield sides[0] - margin


def _factors(case: Case) -> list[int]:
    nonlinear = (m for m in case.monomials() if len(m) > 1 or m[0][1] > 1)
    return sorted({name for monomial in nonlinear for name, _ in monomial}, reverse=True)


def _with_comparisons(case: Case, theory: Gates) -> Case:
    found = list(powers.comparisons(case, theory.laws)) if theory.laws else []
    return case.extended(found) if found else case


def _strengthened(case: Case, theory: Gates) -> list[Known]:
    """The facts, the bounds that they imply for each factor, and which monomials are integers."""
    facts = list(case.facts.values())
    for name in _factors(case):
        for side in (Poly.unknown(name), -Poly.unknown(name)):
            bound = case.linear.lower_bound(side)
            if bound and case.is_whole(name):
                least = ceiling(-bound.poly.constant)
                is_beyond = bound.is_strict and least == -bound.poly.constant
                bound = case.linear.show(Fact(">=", side - least - is_beyond)) or bound
            facts += [bound] if bound else []
    return facts + [known for known, _ in integers.monomial_facts(case, theory.laws)]


def _resolvents(goal: Known, facts: Sequence[Known]) -> list[Known]:
    """Sums of the negated goal and one other fact in which an unknown cancels."""
    found, names = [], goal.poly.unknowns()
    for known in (known for known in facts if known.fact.relation in (">=", ">")):
        for monomial, c in (
            known.poly.coefficients.items() if len(known.poly.unknowns()) > 1 else ()
        ):
            weight = -goal.poly.coefficients.get(monomial, ZERO) / c
            if weight > 0 and (goal.poly + known.poly * weight).unknowns() < names:
                found.append(added(goal.fact.relation, [(ONE, goal), (weight, known)]))
                break
    return found[:_MOST_RESOLVENTS]


def _by_squares(case: Case, goal: Known | None) -> Known | None:
    """For a square of more than two terms, which no tangent finds."""
    negation = goal and case.rewriter.simplified(goal)
    if negation is None or negation.poly.degree < 2:
        return None
    names = negation.poly.unknowns()
    others = (k for k in case.facts.values() if k.fact.relation != "integer")
    facts = [k for k in others if k.poly.unknowns() <= names and k.fact != negation.fact]
    with case.budget.at_most(_ONE_PREMISE), suppress(Unknown):
        shown = derived(negation.fact.negated(), facts, case.budget, set(), thoroughly=False)
        return combination(FALSE, [(ONE, shown), (ONE, negation)])
    return None


def _by_clearing(case: Case, facts: Sequence[Known], focus: set[int]) -> Known | None:
    """With no reciprocal left: each fact times its own denominators, and times all of them."""
    atoms = case.terms.atoms
    inverses = [
        name
        for name in sorted({n for known in facts for n in known.poly.unknowns()}, reverse=True)
        if ("inverse", name) in case.done and atoms[name].gate == "inverse"
    ]
    if focus.isdisjoint(inverses):
        return None
    focus = case.rewriter.below(focus)
    plain = [k for k in facts if k.fact.relation in (">=", ">", "=")]
    own, common = plain, [k for k in plain if len(k.poly.unknowns()) > 1]
    for name in inverses:
        most = max(_degree(known.poly, name) for known in plain)
        own = [_cleared(case, known, name, _degree(known.poly, name)) for known in own]
        common = [_cleared(case, known, name, most) for known in common]
    whole = [known for known in facts if known.fact.relation == "integer"]
    for cleared in (own, own + common):
        if false := Cuts(case.rewriter, whole + cleared, focus).refute(thoroughly=True):
            return false
    return None


def _degree(poly: Poly, name: int) -> int:
    return max((dict(monomial).get(name, 0) for monomial in poly.coefficients), default=0)


def _cleared(case: Case, known: Known, name: int, count: int) -> Known:
    """The fact times this power of what the gate inverts."""
    (z,), relation = case.terms.atoms[name].arguments, known.fact.relation
    positive = case.show(Fact(">", z)) if count else None
    for _ in range(count) if positive else ():
        inverts = Known(
            Fact("=", z * Poly.unknown(name) - 1), "gate", ("inverse", z), [positive or known]
        )
        scaled = product(relation, Poly.of(1), known, positive or known)
        parts: Sequence[tuple[Poly, Known]] = [
            (Poly.of(1), scaled),
            (-cofactor(known.poly, name), inverts),
        ]
        known = case.rewriter.simplified(multiples(relation, parts))
    return known
