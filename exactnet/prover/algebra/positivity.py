"""Inequalities by algebra, which needs no bounds and no slack: x^2 + y^2 >= 2xy on the plane.

Reciprocals are cleared, roots squared away, logarithms exponentiated and a few ReLUs split. What is
left is a polynomial, in unknowns of which some polynomial facts are known.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Self

from gmpy2 import mpq

from ...claims.evidence import At
from ...claims.sequent import Goal
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import FALSE, Fact
from ...kernel.terms import variable
from ..cells.tactic import lemma_in_one_variable
from ..points.sampling import inside
from ..points.trace import Trace
from ..proof.derivation import (
    Known,
    Summand,
    Theorem,
    added,
    applied,
    by_contradiction,
    cases,
    given,
    joined,
    joined_all,
    law,
    rounded,
    squeezed,
    summed,
    unfolded,
)
from ..proof.gate_lemmas import RANGES, active, floor_facts, inactive, inverse_facts, relu_facts
from ..tactic import Inapplicable, Prover, Unknown
from .identities import Algebra, cofactor, is_reflected, lone_gates, negated
from .orthant import by_coefficients
from .polynomials import derived
from .ring import MOST_DEGREE, quotient

_MOST_GATES = 200
_FEW_GATES = 16  # besides products and polynomials; so few that each is studied
_BRIEF = 3000
_SAMPLES = 24
_SLACK = mpq(1, 2**30)  # of the bounds on an irrational constant
_MOVES = [(mpq(a, 8), mpq(b, 8)) for a, b in ((0, 0), (1, 0), (7, 0), (9, 0), (64, 1), (-8, -1))]
_X = variable(0)


def by_positivity(prover: Prover, goal: Goal) -> Theorem:
    return Argument.theorem(prover, goal)


def by_brief_positivity(prover: Prover, goal: Goal) -> Theorem:
    with suppress(Unknown), prover.budget.limited(_BRIEF):
        return Argument.theorem(prover, goal, thoroughly=False)
    raise Inapplicable("it is not plain at a glance")


def by_positivity_everywhere(prover: Prover, goal: Goal) -> Theorem:
    """Briefly, and with no hypothesis. A sum of squares needs no cells, however wide the box."""
    return by_brief_positivity(prover, goal._replace(hypotheses=()))


class Argument:
    """What is known in one case, multiplied out. `undecided` holds the arguments of open ReLUs."""

    def __init__(self, prover: Prover, goal: Goal, assumed: Sequence[Known]) -> None:
        self.prover, self.terms, self.budget = prover, prover.terms, prover.budget
        self.goal = goal._replace(hypotheses=tuple(known.fact for known in assumed))
        self.assumed, self.undecided, self._studied = assumed, list[Poly](), set[int]()
        self.given = len(goal.hypotheses)  # the other assumptions are those of cases
        self.known: list[Known] = []  # from the hypotheses
        self.defining: dict[int, list[Known]] = {}  # what is known of each gate
        self.positives: dict[Poly, Known] = {}  # factors that may be cancelled
        self.has_cancelled = False  # a divisor or a factor of the goal
        # For a gate v: that z > 0, that sign * v * z = 1, that sign * v > 0; and the sign.
        self._reciprocals: dict[int, tuple[Known, Known, Known, int]] = {}
        polys = [fact.poly for fact in (*self.goal.hypotheses, *goal.facts)]
        self.algebra = Algebra(prover.proof, polys)
        self._gates = [
            name
            for name in self.terms.reachable(polys)[1]
            if self.terms.atoms[name].gate not in ("product", "polynomial")
        ]
        self._is_small = len(self._gates) <= _FEW_GATES

    @classmethod
    def theorem(cls, prover: Prover, goal: Goal, *, thoroughly: bool = True) -> Theorem:
        is_whole = any(fact.relation == "integer" for fact in goal.facts)
        if is_whole or len(prover.profile(goal).atoms) > _MOST_GATES:
            raise Inapplicable
        assumed = [given(fact) for fact in goal.hypotheses]
        return Theorem.of(assumed, cls._by_cases(prover, goal, assumed, thoroughly), goal.facts)

    @classmethod
    def _by_cases(
        cls, prover: Prover, goal: Goal, assumed: Sequence[Known], thoroughly: bool
    ) -> list[Known]:
        argument = cls(prover, goal, assumed).studied()
        if not argument.undecided:
            return [argument._concluded(fact, thoroughly=thoroughly) for fact in goal.facts]
        if len(assumed) == argument.given:
            with suppress(Unknown):
                return [argument._concluded(fact, thoroughly=False) for fact in goal.facts]
        sides = cases(argument.undecided[0])
        above, below = (cls._by_cases(prover, goal, [*assumed, side], thoroughly) for side in sides)
        return joined_all(sides, above, below, goal.facts)

    def finish(self, goal: Fact, *, thoroughly: bool) -> Known:
        """Derive a fact that has been multiplied out and has no reciprocal."""
        known = self.relevant(goal.poly)
        if self._needs_more(goal, known):
            raise Unknown("it needs more of its functions than their ranges")
        return derived(goal, known, self.budget, self.prover.proof.failed, thoroughly=thoroughly)

    def _needs_more(self, goal: Fact, known: Sequence[Known]) -> bool:
        """Whether it fails at a sample once one unknown moves, and the gates do not follow."""
        facts = [other.fact for other in known]
        names = goal.poly.unknowns().union(*(fact.poly.unknowns() for fact in facts))
        if all(name < 0 or name in self.algebra.powers for name in names):
            return False
        tied = {name for fact in facts if fact.relation == "=" for name in fact.poly.unknowns()}
        for at in self._samples[:: 1 + len(self._samples) // 4]:
            trace = Trace(self.terms, self.budget, at.point)
            trace.values |= {name: at.value(Poly.unknown(name)).middle for name in names}
            for name in sorted(names - tied, reverse=True):
                value, bounds = trace.values[name], [f for f in facts if name in f.poly.unknowns()]
                self.budget.spend(len(_MOVES) * (10 + goal.poly.cost))
                for scale, shift in _MOVES:
                    trace.values[name] = value * scale + shift
                    if trace.of(goal.poly) < -_SLACK and all(map(trace.holds, bounds)):
                        return True
                trace.values[name] = value
        return False

    def premises(self) -> list[Known]:
        """The hypotheses for a subgoal."""
        return [*self.known, *(k for k in self.assumed if k.fact.relation == "integer")]

    def relevant(self, poly: Poly) -> list[Known]:
        """The facts that a chain of shared unknowns links to the term; or all, for a constant."""
        found: list[Known] = []
        waiting = [(known.poly.unknowns(), known) for known in self.known]
        names = poly.unknowns() or {name for read, _ in waiting for name in read}
        seen: set[int] = set()
        while new := names - seen:
            seen |= new
            linked = [known for read, known in waiting if read & new or not read]
            waiting = [pair for pair in waiting if pair[1] not in linked]
            linked += [known for name in sorted(new) for known in self.defining.get(name, ())]
            found += linked
            names.update(*(known.poly.unknowns() for known in linked))
        return found

    def derive(self, goal: Fact, *, thoroughly: bool) -> Known:
        poly, used = self._study_in(goal.poly)
        known = self._derive_expanded(Fact(goal.relation, poly), thoroughly)
        return summed(goal, [(ONE, [known]), *negated(used)])

    def _concluded(self, fact: Fact, *, thoroughly: bool) -> Known:
        self.has_cancelled = False
        if fact.relation == ">=" and (whole := self._successor(fact.poly)):
            with suppress(Unknown), self.budget.limited(self.budget.left * 3 // 4):
                return self.derive(fact, thoroughly=thoroughly)
            return rounded(self.derive(Fact(">", whole.poly), thoroughly=False), whole)
        if fact.relation != "!=":
            return self.derive(fact, thoroughly=thoroughly)
        signs = [Fact(">", fact.poly), Fact(">", -fact.poly)]
        for sign in filter(self._seems, signs):
            with suppress(Unknown):
                return self.derive(sign, thoroughly=thoroughly)
        outer, inner = cases(fact.poly), cases(-fact.poly)
        zero = type(self)(self.prover, self.goal, [*self.assumed, outer[0], inner[0]]).studied()
        false = zero.derive(FALSE, thoroughly=thoroughly)
        return joined(outer, joined(inner, false, inner[1], fact), outer[1], fact)

    def _successor(self, poly: Poly) -> Known | None:
        """That the term plus 1 is an integer, if its coefficients and its unknowns are."""
        whole = {k.poly.as_unknown(): k for k in self.assumed if k.fact.relation == "integer"}
        if not (whole and poly.unknowns() <= whole.keys()) or poly.degree > MOST_DEGREE:
            return None
        items = (poly := poly + 1).coefficients.items()
        if any(c.denominator > 1 for _, c in items):
            return None
        summands = [(c, [whole[name] for name, n in m for _ in range(n)]) for m, c in items]
        return summed(Fact("integer", poly), summands)

    def _derive_expanded(self, goal: Fact, thoroughly: bool) -> Known:
        relation, poly = goal
        if divisors := poly.unknowns() & self._reciprocals.keys():
            self.has_cancelled |= self.terms.atoms[max(divisors)].gate == "inverse"
            return self._clear(goal, max(divisors), thoroughly)
        for factor, positive in self.positives.items():
            if rest := quotient(poly, factor, self.budget):
                self.has_cancelled = True
                known = self._derive_expanded(Fact(relation, rest), thoroughly)
                return summed(goal, [(ONE, [positive, known])])
        names = {self.terms.atoms[name].gate: name for name in sorted(poly.unknowns()) if name >= 0}
        weight = lone_gates(poly).get(names.get("log", -1)) if poly.degree == 1 else None
        has_root = self.algebra.powers.get(names.get("root", -1), (0,))[0] == 2
        if not (has_root or (weight and self._is_small)):
            return self.finish(goal, thoroughly=thoroughly)
        with suppress(Unknown):
            return self.finish(goal, thoroughly=False)
        if relation == "=":
            sides = (Fact(">=", side) for side in (poly, -poly))
            return squeezed(*(self._derive_expanded(side, thoroughly) for side in sides))
        with suppress(Unknown), self.budget.limited(self.budget.left // 2):
            if weight:
                return self._exponentiate(goal, weight, thoroughly)
            return self._square(goal, names["root"], thoroughly)
        return self.finish(goal, thoroughly=thoroughly)

    def _cleared(self, poly: Poly, name: int) -> tuple[Poly, Poly, Poly]:
        """For poly = rest + part / z: the rest, the part, and z * poly."""
        divisor, _, _, sign = self._reciprocals[name]
        part = cofactor(poly, name)
        rest = poly - part * Poly.unknown(name)
        self.budget.spend(2 * rest.cost * divisor.poly.cost)
        return rest, part * sign, divisor.poly * rest + part * sign

    def _clear(self, goal: Fact, name: int, thoroughly: bool) -> Known:
        """rest + v * part = v * (z * rest + part) - rest * (z * v - 1), for v = 1/z."""
        _, inverts, positive, _ = self._reciprocals[name]
        rest, _, cleared = self._cleared(goal.poly, name)
        known = self.derive(Fact(goal.relation, cleared), thoroughly=thoroughly)
        return summed(goal, [(ONE, [positive, known]), (-rest, [inverts])])

    def without_reciprocals(self, known: Known) -> Known:
        known = self.algebra.fact(known)
        while names := known.poly.unknowns() & self._reciprocals.keys():
            divisor, inverts, _, _ = self._reciprocals[max(names)]
            _, part, cleared = self._cleared(known.poly, max(names))
            summands = [(Poly.of(1), [known, divisor]), (-part, [inverts])]
            known = self.algebra.fact(summed(Fact(known.fact.relation, cleared), summands))
        return known

    def _square(self, goal: Fact, name: int, thoroughly: bool) -> Known:
        """u + v >= 0, where one of them has the root, as u >= 0 and u^2 - v^2 >= 0."""
        with_root = cofactor(goal.poly, name) * Poly.unknown(name)
        for u, v in ((goal.poly - with_root, with_root), (with_root, goal.poly - with_root)):
            self.budget.spend(2 * (u.cost**2 + v.cost**2))
            needs = [Fact(">=", u), Fact(goal.relation, u * u - v * v)]
            if v.coefficients and all(map(self._seems, needs)):
                sign, squares = (self.derive(need, thoroughly=thoroughly) for need in needs)
                return by_contradiction(goal, partial(_not_smaller, sign, squares))
        raise Unknown("a root cannot be squared away")

    def _exponentiate(self, goal: Fact, weight: mpq, thoroughly: bool) -> Known:
        """p >= 0 as exp(p) >= 1, in which the logarithms cancel."""
        p = goal.poly / abs(weight)
        self.algebra.note_units(p)
        self._study_in(self.terms.apply("exp", p))
        self._exponentiate_hypotheses()
        beyond = Fact(goal.relation, self.terms.apply("exp", p) - 1)
        known = self.derive(beyond, thoroughly=thoroughly)

        def refute(denial: Known) -> Known:
            relation = denial.fact.relation
            below = Fact(relation, 1 - self.terms.apply("exp", _X))
            sign = added(relation, [(1 / abs(weight), denial)])
            (short,) = self._instance([Fact(relation, -_X)], [below], p, sign)
            return added(">", [(ONE, known), (ONE, short)])

        return by_contradiction(goal, refute)

    def _exponentiate_hypotheses(self) -> None:
        """From p >= 0, exp(p) >= 1, wherever that speaks of the exponentials that are there."""
        units, gates = self.algebra.units, {self.terms.atoms[name].gate for name in self._studied}
        for known in self.assumed if "exp" in gates else ():
            relation, monomials = known.fact.relation, known.poly.coefficients
            if relation in (">=", ">") and () not in monomials and monomials.keys() <= units.keys():
                scale = max((units[m] / abs(c) for m, c in monomials.items()), default=ONE)
                sign = added(relation, [(scale, known)])
                beyond = Fact(relation, self.terms.apply("exp", _X) - 1)
                self._know(*self._instance([Fact(relation, _X)], [beyond], sign.poly, sign))

    def _instance(
        self, hypotheses: list[Fact], facts: list[Fact], z: Poly, *premises: Known
    ) -> list[Known]:
        """Of a lemma in one variable, which is proved only if it is used."""
        proof = partial(lemma_in_one_variable, self.prover.proof, hypotheses, facts)
        return applied(self.terms, Theorem(hypotheses, facts, proof), [z], premises)

    def studied(self) -> Self:
        """Inner gates first, so that what is decided of them simplifies the outer ones."""
        waiting = [known for known in self.assumed if known.fact.relation != "integer"]
        lasts = {known: self._last_gate(known.poly) for known in waiting if self._gates}
        for name in self._gates:
            ready = [known for known in waiting if lasts[known] < name]
            waiting = [known for known in waiting if known not in ready]
            for known in ready:
                self._know(known)
            self._study_factors(name)
            self._study_in(Poly.unknown(name))
        for known in waiting:
            self._know(known)
        self._exponentiate_hypotheses()
        return self

    def _last_gate(self, poly: Poly) -> int:
        return max(set(self._gates).intersection(self.terms.reachable([poly])[1]), default=-1)

    def plainly(self, known: Known) -> Known:
        """The same fact multiplied out, with no reciprocal and no positive factor."""
        if known.fact.relation == "integer":
            return known
        self._study_in(known.poly)
        known = self.without_reciprocals(known)
        for factor, positive in self.positives.items():
            while (rest := quotient(known.poly, factor, self.budget)) and not rest.is_constant:
                inverts, inverse = inverse_facts(self.terms, positive)
                summands = [(Poly.of(1), [known, inverse]), (-rest, [inverts])]
                known = summed(Fact(known.fact.relation, rest), summands)
        return known

    def _know(self, known: Known) -> None:
        known = self.plainly(known)
        facts = [other.fact for other in self.known]
        if known.fact not in facts and not known.fact.is_trivial:
            opposite = Fact(">=", -known.poly)
            if known.fact.relation == ">=" and opposite in facts:
                known = squeezed(known, self.known.pop(facts.index(opposite)))
            self.known.append(known)

    def _define(self, name: int, facts: Sequence[Known]) -> None:
        self.defining[name] = list(map(self.without_reciprocals, facts))

    def _study_factors(self, name: int) -> None:
        """A product is seen to be positive factor by factor."""
        kind, arguments, _ = self.terms.atoms[name]
        if self._is_small and kind in ("inverse", "log", "root"):
            for factor in list(self._factors(arguments[0]))[::-1]:
                self.positive(factor, thoroughly=False)

    def _factors(self, z: Poly) -> Iterator[Poly]:
        for inner in lone_gates(z) if len(z.coefficients) == 1 else ():
            kind, factors, parameter = self.terms.atoms[inner]
            if kind == "product" or (kind == "polynomial" and not any(parameter[:-1])):
                for factor in factors:
                    yield factor
                    yield from self._factors(factor)

    def positive(self, z: Poly, *, thoroughly: bool) -> Known | None:
        """Whatever is shown to be positive may be cancelled from then on."""
        if (known := self.shown(Fact(">", z), thoroughly=thoroughly)) is not None:
            factor = self.without_reciprocals(known)
            if not factor.poly.is_constant:
                self.positives.setdefault(factor.poly, factor)
        return known

    def _study_in(self, poly: Poly) -> tuple[Poly, list[Summand]]:
        """Multiply it out. What is learnt of the gates that are left may let that go further."""
        used: list[Summand] = []
        while True:
            poly, more = self.algebra.expanded(poly)
            used += more
            if not (new := sorted(n for n in poly.unknowns() - self._studied if n >= 0)):
                return poly, used
            for name in (name for name in new if name not in self._studied):
                self._studied.add(name)
                self.study(name)

    def study(self, name: int) -> None:
        terms, value = self.terms, Poly.unknown(name)
        kind, arguments, parameter = terms.atoms[name]
        z = arguments[0] if arguments else Poly.of(0)
        if kind == "relu":
            self._study_relu(name, z)
        elif kind == "inverse":
            self._study_inverse(name, z)
        elif not self._is_small:
            return
        elif kind == "floor":
            self._define(name, floor_facts(z, value)[1:])
        elif kind == "log" and (positive := self.shown(Fact(">", z), thoroughly=True)):
            self.algebra.positive[z] = positive
        elif kind == "root":
            self._study_root(name, z, int(parameter[0]))
        elif kind in RANGES:
            ranges = RANGES[kind](terms.apply(kind, _X), terms.apply("pi"))
            self._define(name, known := self._instance([], ranges, z))
            if kind == "sigmoid":
                inverts, sum_ = law(terms, kind, [z]), 1 + terms.apply("exp", -z)
                self._note_reciprocal(
                    name, self.derive(Fact(">", sum_), thoroughly=False), inverts, known[0]
                )
            elif kind == "exp" and is_reflected(z):
                inverts = added("=", [(-ONE, law(terms, "exp-sum", [z, -z]))])
                self._note_reciprocal(name, self._instance([], ranges, -z)[0], inverts, known[0])
            elif kind == "cos" and name in self.algebra.powers:
                self.defining[name] = [self.algebra.powers[name][1]]
        if self._is_small and name not in self._reciprocals and not terms.reachable([value])[0]:
            self._study_constant(name)

    def _study_constant(self, name: int) -> None:
        value = Poly.unknown(name)
        with suppress(Rejected):
            near = (evaluate(self.terms, value, (), 64) * Interval(1 - _SLACK, 1 + _SLACK)).rounded(
                24
            )
            bounds = [Fact(">", value - near.low), Fact(">", near.high - value)]
            equations = [k for k in self.defining.get(name, ()) if k.fact.relation == "="]
            if near.width:
                self.defining[name] = [*equations, *self._instance([], bounds, _X)]

    def _study_relu(self, name: int, z: Poly) -> None:
        value = Poly.unknown(name)
        for side, equation in ((z, active), (-z, inactive)) if self._is_small else ():
            sides = (k for k in self.assumed if k.poly == side and k.fact.relation != "integer")
            if sign := next(sides, None) or self.shown(Fact(">=", side), thoroughly=False):
                self.algebra.equations[name] = equation(z, value, sign)
                return
        self._define(name, relu_facts(z, value))
        if self._is_small:
            self.undecided.append(z)

    def _study_inverse(self, name: int, z: Poly) -> None:
        thoroughly = self._is_small and not self.undecided
        if divisor := self.positive(z, thoroughly=thoroughly):
            self._note_reciprocal(name, divisor, *inverse_facts(self.terms, divisor))
        elif self._is_small and (divisor := self.positive(-z, thoroughly=thoroughly)):
            inverse = self.terms.inverse(_X)
            lemma = [Fact("=", _X * inverse - 1), Fact(">", -inverse)]
            inverts, negative = self._instance([Fact(">", -_X)], lemma, z, divisor)
            self._note_reciprocal(name, divisor, inverts, negative, -1)
        elif self._is_small and not any(self._seems(Fact(">", side)) for side in (z, -z)):
            sides = [side for side in (z, -z) if Fact(">=", side) not in self.goal.hypotheses]
            self.undecided += sides[:1]

    def _note_reciprocal(
        self, name: int, divisor: Known, inverts: Known, positive: Known, sign: int = 1
    ) -> None:
        self._study_in(divisor.poly)
        self._reciprocals[name] = divisor, inverts, positive, sign
        self.algebra.note_inverse(name, self.algebra.fact(inverts))

    def _study_root(self, name: int, z: Poly, degree: int) -> None:
        sign = self.shown(Fact(">", z), thoroughly=False) or self.shown(
            Fact(">=", z), thoroughly=not self.undecided
        )
        root = self.terms.root(_X, degree)
        if sign is None:
            self._define(name, self._instance([], [Fact(">=", root)], z))
            return
        parts = unfolded(self.terms, Poly.unknown(name)), active(z, self.terms.relu(z), sign)
        equation, relation = added("=", [(ONE, part) for part in parts]), sign.fact.relation
        (value,) = self._instance([Fact(relation, _X)], [Fact(relation, root)], z, sign)
        self._define(name, [equation, value])
        self.algebra.powers[name] = degree, equation
        if value.is_strict:
            self.positives[value.poly] = value

    def shown(self, fact: Fact, *, thoroughly: bool) -> Known | None:
        """A side condition. With `thoroughly`, the whole prover may be asked."""
        poly, used = self.algebra.expanded(fact.poly)
        with suppress(Unknown):
            plain = Fact(fact.relation, poly)
            known = by_coefficients(plain, self.relevant(poly), self.budget, cuts=False)
            return summed(fact, [(ONE, [known]), *negated(used)])
        if not self._seems(fact):
            return None
        with suppress(Unknown), self.budget.limited(self.budget.left // 4):
            return self.derive(fact, thoroughly=False)
        if not thoroughly:
            return None
        premises = self.premises()
        wanted = Goal("", self.goal.dimension, tuple(known.fact for known in premises), [fact])
        if theorem := self.prover.attempt(wanted, self.budget.left // 4):
            return applied(self.terms, theorem, [], premises)[0]
        return None

    def _seems(self, fact: Fact) -> bool:
        self.budget.spend(len(self._samples) * (20 + 10 * len(self._gates) + 2 * fact.poly.cost))
        for at in self._samples:
            with suppress(Rejected):
                if at.fails(fact):
                    return False
        return True

    @cached_property
    def _samples(self) -> list[At]:
        self.budget.spend(_SAMPLES * (40 + 20 * len(self.assumed)))
        return list(inside(self.terms, self.goal, _SAMPLES))


def _not_smaller(sign: Known, squares: Known, denial: Known) -> Known:
    """0 > 0, from u >= 0, u^2 - v^2 >= 0 and -u - v > 0; or with the two relations exchanged."""
    gap = added(denial.fact.relation, [(mpq(2), sign), (ONE, denial)])
    return summed(FALSE, [(ONE, [squares]), (ONE, [denial, gap])])
