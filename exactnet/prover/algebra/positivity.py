"""Inequalities as sums of squares and of products of hypotheses.

This needs no bounds and no slack, so it reaches what covers cannot: x^2 + y^2 >= 2xy on the
plane. Reciprocals are cleared, roots squared away, logarithms exponentiated and a few ReLUs split.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.terms import variable
from ..points.geometry import Point
from ..points.sampling import fails_at, points
from ..proof.certificate import Proof
from ..proof.gate_ranges import RANGES, lemma_in_one_variable
from ..proof.script import Product, Steps
from ..tactic import Budget, Unknown
from .identities import Algebra, cofactor, is_reflected, lone_gates
from .squares import derive_from_squares

_MOST_GATES = 200
_FEW_GATES = 12  # besides products and polynomials; so few that each is studied
_MOST_DEGREE = 8
_SEARCHES = 24  # for sums of squares, in all the cases of one goal
_X = variable(0)


def prove_positivity(proof: Proof, goal: Goal) -> None:
    atoms = proof.terms.reachable([fact.poly for fact in (*goal.hypotheses, *goal.facts)])[1]
    if len(atoms) > _MOST_GATES or any(fact.relation == "integer" for fact in goal.facts):
        raise Unknown("this is no small polynomial inequality")
    _by_cases(proof, goal, Budget(_SEARCHES + len(goal.facts)), is_case=False)


def _by_cases(proof: Proof, goal: Goal, effort: Budget, *, is_case: bool) -> None:
    argument = _Argument(proof, goal, effort)
    try:
        with proof.tentatively():
            argument.study_all()
            if is_case and argument.undecided:
                raise Unknown("another ReLU must be split")
            argument.conclude()
        return
    except Unknown:
        if not argument.undecided:
            raise

    def case(steps: Steps, side: Fact) -> list[Product]:
        _by_cases(proof, goal._replace(hypotheses=(*goal.hypotheses, side)), effort, is_case=True)
        steps.use(len(proof.lemmas) - 1, [])
        return []

    steps = Steps(proof, goal.hypotheses)
    steps.split(argument.undecided[0], goal.facts, case, case)
    steps.conclude(goal.facts)


class _Argument:
    """One lemma. `known` holds expanded facts, and `undecided` the arguments of open ReLUs."""

    def __init__(self, proof: Proof, goal: Goal, effort: Budget) -> None:
        self.proof, self.terms, self.goal, self.effort = proof, proof.terms, goal, effort
        self.steps = Steps(proof, goal.hypotheses)
        self.known, self.undecided = list[Fact](), list[Poly]()
        polys = [fact.poly for fact in (*goal.hypotheses, *goal.facts)]
        self.algebra, self._studied = Algebra(self.steps, polys), set[int]()
        self._reciprocals: dict[int, Fact] = {}  # z * v - 1 = 0, for a positive gate v
        self._gates = [
            name
            for name in self.terms.reachable(polys)[1]
            if self.terms.atoms[name].gate not in ("product", "polynomial")
        ]
        self._is_small = len(self._gates) <= _FEW_GATES

    def study_all(self) -> None:
        """Inner gates first, so that what is decided of them simplifies the outer ones."""
        waiting = [fact for fact in self.goal.hypotheses if fact.relation != "integer"]
        for name in self._gates:
            ready = [fact for fact in waiting if max(fact.poly.unknowns(), default=-1) < name]
            waiting = [fact for fact in waiting if fact not in ready]
            self._know(ready)
            self._study_factors(name)
            self._study_in(Poly.unknown(name))
        self._know(waiting)

    def conclude(self) -> None:
        self._exponentiate_hypotheses()
        for fact in self.goal.facts:
            if fact.relation != "!=":
                self.derive(fact)
            elif not self._shows(Fact(">", fact.poly)):
                self.derive(Fact(">", -fact.poly))
        self.steps.conclude(self.goal.facts)

    def derive(self, goal: Fact) -> None:
        poly, used = self.algebra.expanded(goal.poly)
        self._derive_expanded(Fact(goal.relation, poly))
        self.algebra.restore(goal.relation, poly, used)

    def _derive_expanded(self, goal: Fact) -> None:
        relation, poly = goal
        if poly.degree > _MOST_DEGREE * (4 if relation == "=" else 1):
            raise Unknown("a polynomial's degree is too high")
        cleared = self._reciprocals.keys() - poly.unknowns()
        known = [fact for fact in self.known if cleared.isdisjoint(fact.poly.unknowns())]
        with suppress(Unknown):
            self.steps.derive(goal, *known)
            return
        names = {self.terms.atoms[name].gate: name for name in sorted(poly.unknowns()) if name >= 0}
        if divisors := poly.unknowns() & self._reciprocals.keys():
            self._clear(goal, max(divisors))
            return
        has_log = self._is_small and "log" in names and poly.degree == 1
        has_root = names.get("root") in self.algebra.squares
        if relation == "=" and (has_log or has_root):
            for side in (poly, -poly):
                self.derive(Fact(">=", side))
            self.steps.derive(goal)
        elif has_log:
            self._exponentiate(goal, lone_gates(poly)[names["log"]])
        elif not (has_root and self._square(goal, names["root"])):
            self.effort.spend(1)
            derive_from_squares(self.steps, goal, known)

    def _clear(self, goal: Fact, name: int) -> None:
        """rest + v * part = v * (z * rest + part) - rest * (z * v - 1), for v = 1/z."""
        inverts, positive = self._reciprocals[name], Fact(">", Poly.unknown(name))
        z, part = cofactor(inverts.poly, name), cofactor(goal.poly, name)
        rest = goal.poly - positive.poly * part
        cleared = Fact(goal.relation, z * rest + part)
        self.derive(cleared)
        self.steps.combine(goal.relation, [positive, cleared], [-rest, inverts])

    def _square(self, goal: Fact, name: int) -> bool:
        """u + v >= 0, where one of them has the root, as u >= 0 and u^2 - v^2 >= 0."""
        with_root = cofactor(goal.poly, name) * Poly.unknown(name)
        for u, v in ((goal.poly - with_root, with_root), (with_root, goal.poly - with_root)):
            needs = [Fact(">=", u), Fact(goal.relation, u * u - v * v)]
            if v.coefficients and all(map(self._seems, needs)) and all(map(self._shows, needs)):
                self.steps.use(_larger_by_square(self.proof, goal.relation), [u, v])
                return True
        return False

    def _exponentiate(self, goal: Fact, weight: mpq) -> None:
        """p >= 0 as exp(p) >= 1, in which the logarithms cancel."""
        p = goal.poly / abs(weight)
        self.algebra.note_units(p)
        self._study_in(self.terms.apply("exp", p))
        self._exponentiate_hypotheses()
        self.derive(Fact(goal.relation, self.terms.apply("exp", p) - 1))
        sign, beyond = self._exp_signs(goal.relation)
        (shown,) = self.steps.use(lemma_in_one_variable(self.proof, [beyond], [sign]), [p])
        self.steps.derive(goal, shown)

    def _exponentiate_hypotheses(self) -> None:
        """From p >= 0, exp(p) >= 1, wherever that speaks of the exponentials that are there."""
        units, gates = self.algebra.units, {self.terms.atoms[name].gate for name in self._studied}
        for fact in self.goal.hypotheses if "exp" in gates else ():
            monomials = fact.poly.coefficients
            if (
                fact.relation in (">=", ">")
                and not fact.poly.constant
                and monomials.keys() <= units.keys()
            ):
                scale = max((units[m] / abs(c) for m, c in monomials.items()), default=ONE)
                sign, beyond = self._exp_signs(fact.relation)
                lemma = lemma_in_one_variable(self.proof, [sign], [beyond])
                (known,) = self.steps.use(lemma, [fact.poly * scale], fact)
                self._study_in(known.poly)
                self._know([self._without_reciprocals(self.algebra.fact(known))])

    def _without_reciprocals(self, fact: Fact) -> Fact:
        while names := fact.poly.unknowns() & self._reciprocals.keys():
            inverts = self._reciprocals[name := max(names)]
            z, part = cofactor(inverts.poly, name), cofactor(fact.poly, name)
            self.derive(Fact(">", z))
            fact = self.steps.combine(fact.relation, [fact, Fact(">", z)], [-part, inverts])
        return fact

    def _exp_signs(self, relation: str) -> tuple[Fact, Fact]:
        return Fact(relation, _X), Fact(relation, self.terms.apply("exp", _X) - 1)

    def _study_factors(self, name: int) -> None:
        """Under a root or a logarithm, a product is seen to be positive factor by factor."""
        gate, arguments, _ = self.terms.atoms[name]
        for inner in lone_gates(arguments[0]) if self._is_small and gate in ("log", "root") else ():
            kind, factors, _ = self.terms.atoms[inner]
            signs = [Fact(">", factor) for factor in factors]
            if kind == "product" and all(map(self._shows, signs)):
                self._know([self.steps.combine(">", signs)])

    def _study_in(self, poly: Poly) -> None:
        for name in sorted(self.algebra.expanded(poly)[0].unknowns()):
            if name >= 0 and name not in self._studied:
                self._studied.add(name)
                self._study(name)

    def _study(self, name: int) -> None:
        steps, algebra = self.steps, self.algebra
        gate, arguments, parameter = self.terms.atoms[name]
        z = arguments[0] if arguments else Poly.of(0)
        if gate == "relu":
            self._study_relu(name, z)
        elif gate == "inverse" and self._shows(Fact(">", z)):
            inverts, positive = steps.gate(gate, z)
            self._reciprocals[name] = inverts
            self._know([inverts, positive])
        elif not self._is_small:
            return
        elif gate == "log" and self._shows(Fact(">", z)):
            algebra.positive.add(z)
        elif gate == "root" and parameter[0] == 2 and self._shows(Fact(">=", z)):
            algebra.squares[name] = steps.combine("=", steps.unfold(name), steps.active(z))
            relation = ">" if self._seems(Fact(">", z)) and self._shows(Fact(">", z)) else ">="
            sign = [Fact(relation, _X)], [Fact(relation, self.terms.root(_X))]
            self._know(steps.use(lemma_in_one_variable(self.proof, *sign), [z]))
        elif gate in RANGES:
            ranges = RANGES[gate](self.terms.apply(gate, _X), self.terms.apply("pi"))
            self._know(steps.use(lemma_in_one_variable(self.proof, [], ranges), [z]))
            if gate == "sigmoid":
                self._note_reciprocal(name, steps.law(gate, z))
            elif gate == "exp" and is_reflected(z):
                self._note_reciprocal(name, steps.combine("=", [-1, steps.law("exp-sum", z, -z)]))

    def _study_relu(self, name: int, z: Poly) -> None:
        sides = [fact for fact in self.goal.hypotheses if fact.poly in (z, -z)]
        self._know([fact for fact in sides if fact.relation != "integer"])
        decided = self._is_small and any(
            self._shows(Fact(">=", side), plainly=True) for side in (z, -z)
        )
        facts = self.steps.gate("relu", z)
        if decided:
            self.algebra.equations[name] = facts[-1]
            self.known = list(map(self.algebra.fact, self.known))
            return
        self._know(facts)
        self.undecided += [z] if self._is_small and not sides else []

    def _note_reciprocal(self, name: int, inverts: Fact) -> None:
        self._study_in(cofactor(inverts.poly, name))
        self._reciprocals[name] = inverts

    def _know(self, facts: Sequence[Fact]) -> None:
        self.known += [fact for fact in map(self.algebra.fact, facts) if fact not in self.known]

    def _shows(self, fact: Fact, *, plainly: bool = False) -> bool:
        """Try to derive it. `plainly` means from a linear combination of what is known."""
        if not self._seems(fact):
            return False
        with suppress(Unknown):
            self.steps.derive(fact, *self.known) if plainly else self.derive(fact)
            return True
        return False

    def _seems(self, fact: Fact) -> bool:
        goal = self.goal.that("", [fact])
        return not any(fails_at(self.terms, goal, point, 64) for point in self._samples)

    @cached_property
    def _samples(self) -> list[Point]:
        return list(points(self.terms, self.goal, 24))


def _larger_by_square(proof: Proof, relation: str) -> int:
    """The lemma that u >= 0 and u^2 - v^2 >= 0 give u + v >= 0; or the same with >."""
    u, v = variable(0), variable(1)
    premises = sign, squares = Fact(">=", u), Fact(relation, u * u - v * v)
    steps, goal = Steps(proof, premises), Fact(relation, u + v)

    def failing(case: Steps, below: Fact) -> list[Product]:
        gap = case.derive(Fact(below.relation, u - v), sign, below)
        false = case.combine(">", squares, [below, gap])
        return [[case.at_least(Poly.of(-1), []), below], false]

    cases = [lambda *_: [], failing]
    steps.split(
        u + v if relation == ">=" else -u - v, [goal], *cases[:: 1 if relation == ">=" else -1]
    )
    return steps.conclude([goal])
