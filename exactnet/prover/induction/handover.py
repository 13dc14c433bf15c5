"""Giving the whole prover what is left once the recursions are out of the way."""

from __future__ import annotations

from contextlib import suppress

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE
from ...kernel.gates import OPAQUE
from ..algebra.products.case import Case
from ..algebra.products.implication import Implication
from ..algebra.products.powers import exponents, is_power
from ..algebra.products.tactic import Arithmetic
from ..proof.congruence import Rewriter
from ..proof.derivation import Known, Theorem, combination, given
from ..reductions.generalise import Cut
from ..reductions.subgoals import Subgoal, deduced
from ..tactic import Counterexample, Hopeless, NoProof, Prover

_ONE_CASE = 1_500_000
_MOST_HYPOTHESES = 16


def by_exponentials(arithmetic: Arithmetic, goal: Goal) -> Theorem | None:
    """If each call is b^n for a positive b, the goal about exp(n log b), where n may be real."""
    prover, terms = arithmetic.prover, arithmetic.terms
    polys = [fact.poly for fact in (*goal.hypotheses, *goal.facts)]
    names = [name for name in terms.reachable(polys)[1] if terms.atoms[name].gate in OPAQUE]
    if not names or not all(is_power(terms, name) for name in names):
        return None
    assumed = list(map(given, goal.hypotheses))
    case, equations = arithmetic.case().extended(assumed, watched=polys), {}
    plain = [known for known in assumed if "call" not in terms.gates([known.poly])]
    for name in names:
        law = Implication.of(terms, arithmetic.laws.as_exponential(), terms.atoms[name].arguments)
        try:
            with prover.budget.limited(_ONE_CASE):
                premises = [
                    case.show(f) or deduced(prover, goal, plain, [f])[0] for f in law.premises
                ]
        except NoProof:
            return None
        equations[name] = law.derive(premises)[0]
    rewriter = Rewriter(terms, prover.budget, equations.get)
    sames = [rewriter.equation(fact.poly) for fact in goal.facts]
    facts = [f._replace(poly=f.poly - same.poly) for f, same in zip(goal.facts, sames, strict=True)]
    if any(fact.relation == "!=" for fact in facts):
        return None
    try:
        with prover.budget.limited(prover.budget.left // 2):
            shown = deduced(prover, goal, list(map(rewriter.known, assumed)), facts)
    except Counterexample as failure:
        prover.proof.suspects.append((goal, failure.point))
        raise Hopeless("it seems to fail, but that was not confirmed") from None
    except NoProof:
        return None
    triples = zip(goal.facts, shown, sames, strict=True)
    return Theorem.of(assumed, [combination(f, [(ONE, k), (ONE, same)]) for f, k, same in triples])


def close(prover: Prover, case: Case, negation: Known) -> Known | None:
    """0 > 0, by proving the goal that was negated. Each call and each power becomes a variable."""
    terms, below = prover.terms, case.rewriter.below
    negation = case.rewriter.simplified(negation)
    read = below(negation.poly.unknowns())
    others = [k for k in case.facts.values() if k.fact != negation.fact]
    others.sort(key=lambda known: len(below(known.poly.unknowns()) - read))
    premises = [known for known in others if below(known.poly.unknowns()) & read][:_MOST_HYPOTHESES]
    indices, atoms = terms.reachable(known.poly for known in (negation, *premises))
    hidden = [
        Poly.unknown(name)
        for name in reversed(atoms)
        if terms.atoms[name].gate in (*OPAQUE, "floor") or exponents(terms, ((name, 1),))[0]
    ]
    cut = Cut(terms, prover.budget, max(indices, default=-1) + 1, hidden)
    hypotheses = tuple(cut.general(known.fact) for known in premises)
    goal = Goal("", len(cut.arguments), hypotheses, [cut.general(negation.fact.negated())])
    with prover.budget.at_most(_ONE_CASE), suppress(NoProof):
        (shown,) = Subgoal(prover, goal, premises, cut.arguments).prove()
        return combination(FALSE, [(ONE, shown), (ONE, negation)])
    return None
