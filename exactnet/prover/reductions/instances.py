"""Using the lemmas that a claim names: at each block in turn, with the blocks left unopened."""

from __future__ import annotations

from contextlib import suppress

from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.rules.sign import RATIONAL_GATES
from ...kernel.rules.steps import Lemma
from ...kernel.terms import variables
from ..proof.derivation import Known, Theorem, applied, given, instance
from ..smt.theory import Solved, Solver
from ..tactic import Inapplicable, NoProof, Prover
from .generalise import Cut
from .matching import Matcher
from .subgoals import Subgoal, deduced

_ONE_STEP = 300_000  # effort, for one hypothesis of a lemma
_MOST_GENERAL = 8  # variables


def by_lemmas(prover: Prover, goal: Goal) -> Theorem:
    chain = Chain(prover, goal)
    if not chain.facts:
        raise Inapplicable("no lemma applies")
    shown = {f: known for f in goal.facts if (known := chain.follows(f) or chain.generally(f))}
    if left := [fact for fact in goal.facts if fact not in shown]:
        shown |= zip(left, deduced(prover, goal, [*chain.assumed, *chain.facts], left), strict=True)
    return Theorem.of(chain.assumed, [shown[fact] for fact in goal.facts], goal.facts)


class Chain:
    """`facts` are the conclusions of the offered lemmas, wherever their hypotheses follow."""

    def __init__(self, prover: Prover, goal: Goal) -> None:
        self.prover, self.terms, self.budget, self.goal = prover, prover.terms, prover.budget, goal
        self.assumed, self.facts = list(map(given, goal.hypotheses)), list[Known]()
        matcher = Matcher(
            self.terms, self.budget, [f.poly for f in (*goal.facts, *goal.hypotheses)]
        )
        places = []
        for lemma, nodes in prover.proof.offered:
            rule, count = prover.proof.recall(*lemma), self._count(lemma)
            places += [(0, rule, variables(count))] if count <= goal.dimension else []
            with self.budget.at_most(self.budget.left // 8):
                places += [(depth, rule, values) for depth, values in matcher.places(lemma, nodes)]
        self._hidden = matcher.matched
        self._solver = Solver(self.terms, self.budget, self.assumed, window=self)
        for _, rule, arguments in sorted(places, key=lambda place: place[0]):
            self._apply(rule, arguments)

    def __contains__(self, name: object) -> bool:
        """The gates that the solver may look into."""
        return name not in self._hidden

    def follows(self, goal: Fact) -> Known | None:
        with self.budget.at_most(max(_ONE_STEP, self.budget.left // 16)), suppress(Solved):
            return self._solver.prove(goal)
        return None

    def generally(self, goal: Fact) -> Known | None:
        """With a variable for each term that a lemma bounds on both sides, in a block's place."""
        bounds, outputs = self._two_sided(), dict[int, Poly]()
        for term in bounds:
            if inside := [name for name in term.unknowns() if name in self._hidden]:
                bent = [n for n in inside if self.terms.atoms[n].gate not in RATIONAL_GATES]
                outputs.setdefault(max(bent or inside), term)
        cut = Cut(self.terms, self.budget, self.goal.dimension, ())
        for name in sorted(outputs):
            cut.add(outputs[name], name)
        general = cut.general(goal)
        read = [cut.arguments[index] for index in self.terms.reachable([general.poly])[0]]
        if general == goal or len(read) > _MOST_GENERAL or not all(map(bounds.__contains__, read)):
            return None
        premises = [known for term in read for known in bounds[term]]
        hypotheses = tuple(cut.general(known.fact) for known in premises)
        whole = Goal(self.goal.text, len(cut.arguments), hypotheses, [general])
        with suppress(NoProof), self.budget.limited(self.budget.left // 8):
            return Subgoal(self.prover, whole, premises, cut.arguments).prove()[0]
        return None

    def _two_sided(self) -> dict[Poly, tuple[Known, Known]]:
        """Terms without their constants, narrowest first, each with its bound below and above."""
        sides: dict[Poly, Known] = {}
        for known in (*self.assumed, *self.facts):
            if known.fact.relation in (">=", ">") and known.poly.degree == 1:
                term = known.poly - known.poly.constant
                if term not in sides or known.poly.constant < sides[term].poly.constant:
                    sides[term] = known
        pairs = [(term, (known, sides[-term])) for term, known in sides.items() if -term in sides]
        return dict(sorted(pairs, key=lambda item: sum(known.poly.constant for known in item[1])))

    def _count(self, lemma: Lemma) -> int:
        return (
            max(self.terms.reachable([f.poly for facts in lemma for f in facts])[0], default=-1) + 1
        )

    def _apply(self, rule: Theorem, arguments: list[Poly]) -> None:
        premises = []
        for fact in instance(self.terms, rule.hypotheses, arguments):
            if (known := self.follows(fact)) is None:
                return
            premises.append(known)
        conclusions = applied(self.terms, rule, arguments, premises)
        self.budget.spend(100 + 20 * sum(len(known.poly.coefficients) for known in conclusions))
        self.facts += conclusions
        self._solver.assume(conclusions)
