"""The tactic that decides piecewise-linear sequents."""

from collections.abc import Iterable, Sequence

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.rules.steps import Lemma
from ...kernel.terms import Terms
from ..proof.certificate import Proof
from ..proof.derivation import Theorem, given
from ..proof.writer import Transcript
from ..tactic import Budget, Counterexample, Unknown
from .theory import Solved, Solver

DEFAULT_EFFORT = 40_000_000


def is_piecewise_linear(terms: Terms, polys: Iterable[Poly]) -> bool:
    polys = list(polys)
    atoms = [terms.atoms[name] for name in terms.reachable(polys)[1]]
    return all(atom.gate in ("relu", "floor") for atom in atoms) and all(
        poly.degree <= 1 for poly in (*polys, *(atom.arguments[0] for atom in atoms))
    )


def decide(proof: Proof, goals: Sequence[Lemma], effort: int = DEFAULT_EFFORT) -> None:
    """Prove each sequent, or raise Counterexample at a point where one fails.

    The point has a value for each variable up to the last that the sequent mentions.
    """
    transcript, meter, groups = (
        Transcript(proof),
        Budget(effort),
        dict[tuple[Fact, ...], list[Fact]](),
    )
    for hypotheses, conclusions in goals:
        groups.setdefault(tuple(hypotheses), []).extend(conclusions)
    for hypotheses, conclusions in groups.items():
        assumed = list(map(given, hypotheses))
        solver, polys = (
            Solver(proof.terms, meter, assumed),
            [f.poly for f in (*hypotheses, *conclusions)],
        )
        try:
            shown = [solver.prove(goal) for goal in conclusions]
        except Solved as solution:
            if not is_piecewise_linear(proof.terms, polys):
                raise Unknown("the claim is not piecewise linear") from None
            count = max(proof.terms.reachable(polys)[0], default=-1) + 1
            point: list[mpq] = [solution.values.get(-1 - i, ZERO) for i in range(count)]
            raise Counterexample(point) from None
        transcript.write(Theorem.of(assumed, shown, conclusions))
