"""Comparing two values of an increasing gate by comparing its arguments."""

from ...claims.sequent import Goal
from ...kernel.facts import Fact
from ...kernel.rules.region import is_affine
from ...kernel.terms import variables
from ..algebra.identities import lone_gates
from ..proof.derivation import Known, Theorem, added, applied, given
from ..tactic import Inapplicable, Prover
from .subgoals import deduced

_INCREASING = ("exp", "sigmoid", "atan", "erf")


def by_order(prover: Prover, goal: Goal) -> Theorem:
    assumed = list(map(given, goal.hypotheses))
    return Theorem.of(assumed, [_compared(prover, goal, assumed, fact) for fact in goal.facts])


def _compared(prover: Prover, goal: Goal, assumed: list[Known], fact: Fact) -> Known:
    terms, weights = prover.terms, lone_gates(fact.poly)
    is_difference = len(fact.poly.coefficients) == len(weights) == 2 and not sum(weights.values())
    if not is_difference or fact.relation not in (">=", ">"):
        raise Inapplicable("it does not compare two values of a function")
    less, greater = (terms.atoms[name] for name in sorted(weights, key=weights.__getitem__))
    arguments, (u, v) = [*greater.arguments, *less.arguments], variables(2)
    if less.gate != greater.gate or less.gate not in _INCREASING or all(map(is_affine, arguments)):
        raise Inapplicable("it does not compare two values of a function")
    order = deduced(prover, goal, assumed, [Fact(fact.relation, arguments[0] - arguments[1])])
    rise = Fact(fact.relation, terms.apply(less.gate, u) - terms.apply(less.gate, v))
    lemma = prover.prove(Goal(goal.text, 2, (Fact(fact.relation, u - v),), [rise]))
    (known,) = applied(terms, lemma, arguments, order)
    return added(fact.relation, [(max(weights.values()), known)])
