"""The tactic that decides piecewise-linear sequents."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.rules.steps import Lemma
from ...kernel.terms import Terms
from ..probes import is_piecewise_linear
from ..proof.certificate import Proof
from ..proof.derivation import Known, Theorem, given, unfolded
from ..proof.writer import Transcript
from ..tactic import Budget, Counterexample, Inapplicable, Prover
from .theory import Solved, Solver

DEFAULT_EFFORT = 40_000_000
_SHORT = 16  # summands


def by_simplex(prover: Prover, goal: Goal) -> Theorem:
    try:
        return _decided(prover.terms, prover.budget, Lemma(goal.hypotheses, goal.facts))
    except Counterexample as failure:
        padding = [ZERO] * (goal.dimension - len(failure.point))
        raise Counterexample(failure.point + padding) from None


def decide(proof: Proof, goals: Sequence[Lemma], effort: int = DEFAULT_EFFORT) -> None:
    """Prove each sequent, or raise Counterexample at a point where one fails.

    The point has a value for each variable up to the last that the sequent mentions.
    """
    groups: dict[tuple[Fact, ...], list[Fact]] = {}
    for hypotheses, conclusions in goals:
        groups.setdefault(tuple(hypotheses), []).extend(conclusions)
    with proof.budget.limited(effort):
        for sequent in groups.items():
            Transcript(proof).write(_decided(proof.terms, proof.budget, Lemma(*sequent)))


def _decided(terms: Terms, budget: Budget, sequent: Lemma) -> Theorem:
    assumed = list(map(given, sequent.hypotheses))
    polys = [fact.poly for facts in sequent for fact in facts]
    solver = Solver(terms, budget, [*assumed, *_products(terms, polys)])
    try:
        return Theorem.of(
            assumed, list(map(solver.prove, sequent.conclusions)), sequent.conclusions
        )
    except Solved as solution:
        if not is_piecewise_linear(terms, polys):
            raise Inapplicable("it is not piecewise linear") from None
        count = max(terms.reachable(polys)[0], default=-1) + 1
        raise Counterexample([solution.values.get(-1 - i, ZERO) for i in range(count)]) from None


def _products(terms: Terms, polys: Iterable[Poly]) -> Iterator[Known]:
    """Short products are multiplied out, so that 2*x*y is seen to be twice x*y."""
    for name in terms.reachable(polys)[1]:
        gate, arguments, parameter = terms.atoms[name]
        size = prod(len(z.coefficients) for z in arguments)
        is_square = gate == "polynomial" and len(parameter) == 3
        if (gate == "product" and size <= _SHORT) or (is_square and size**2 <= _SHORT):
            yield unfolded(terms, Poly.unknown(name))
