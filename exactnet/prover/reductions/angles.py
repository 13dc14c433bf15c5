"""Equality at an end where an angle is a multiple of pi/4 or pi/6, as tan(x) <= 4x/pi has at pi/4.

The kernel knows sines exactly only at multiples of pi/2. So near that end each angle is measured
from its value there, whose sine and cosine are square roots.
"""

from collections.abc import Sequence

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, floor, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact
from ...kernel.gates import GateName
from ...kernel.terms import variable
from ..algebra.identities import Algebra
from ..algebra.positivity import Argument
from ..points.domain import solved
from ..points.rationals import simplest_between
from ..proof.congruence import Rewriter
from ..proof.derivation import Known, Theorem, added, applied, cases, given, joined_all, law, summed
from ..tactic import Inapplicable, Prover
from .subgoals import deduced

_NEGLIGIBLE = two_to(-100)


def by_angles(prover: Prover, goal: Goal) -> Theorem:
    terms, assumed = prover.terms, list(map(given, goal.hypotheses))
    if goal.dimension == 0 and (angles := _special_angles(prover, goal, Poly.of(0))):
        return Theorem.of(assumed, _measured_from(prover, goal, assumed, angles))
    ends = [(f, c, rest / -c) for f, c, rest in solved(terms, goal.hypotheses, 0)]
    places = [evaluate(terms, end).middle for _, _, end in ends]
    for (fact, slope, end), place in zip(ends, places, strict=True):
        if _touches(prover, goal, end) and (angles := _special_angles(prover, goal, end)):
            reach = min([ONE, *(abs(other - place) for other in places if other != place)])
            side = 1 if slope > 0 else -1
            joint = simplest_between(*sorted(place + side * reach / k for k in (4, 8)))
            sides = cases((variable(0) - joint) * side)
            others = [known for known in assumed if known.fact != fact]
            far = deduced(prover, goal, [*others, sides[0]], goal.facts)
            near = _measured_from(prover, goal, [given(fact), sides[1]], angles)
            return Theorem.of(assumed, joined_all(sides, far, near, goal.facts))
    raise Inapplicable("it touches at no special angle")


def _touches(prover: Prover, goal: Goal, end: Poly) -> bool:
    values = prover.terms.substitute([fact.poly for fact in goal.facts], [end])
    try:
        return any(abs(evaluate(prover.terms, value).low) < _NEGLIGIBLE for value in values)
    except Rejected:
        return True


def _special_angles(prover: Prover, goal: Goal, end: Poly) -> dict[int, Poly]:
    """The sines and cosines that are at such an angle there."""
    terms, algebra, found = prover.terms, Algebra(prover.proof, []), {}
    if any(fact.relation in ("!=", "integer") for fact in goal.facts):
        return {}
    pi = terms.apply("pi")
    for name in terms.reachable(fact.poly for fact in goal.facts)[1]:
        gate, arguments, _ = terms.atoms[name]
        if gate in ("sin", "cos"):
            angle = algebra.expanded(terms.substitute(arguments, [end])[0])[0]
            share = next(iter(angle.coefficients.values()), ZERO)
            if angle == pi * share and share.denominator in (3, 4, 6):
                found[name] = angle
    return found


def _measured_from(
    prover: Prover, goal: Goal, premises: Sequence[Known], angles: dict[int, Poly]
) -> list[Known]:
    terms, rewriter = prover.terms, Rewriter(prover.terms, prover.budget)
    for name, angle in angles.items():
        gate, (z,), _ = terms.atoms[name]
        sine, cosine = terms.apply("sin", z - angle), terms.apply("cos", z - angle)
        factors = (cosine, sine) if gate == "sin" else (-sine, cosine)
        values = [_exact(prover, "sin", angle), _exact(prover, "cos", angle)]
        addition = law(terms, f"{gate}-sum", [angle, z - angle])
        zero = addition.poly + factors[0] * values[0].poly + factors[1] * values[1].poly
        multiples = [(factor, [value]) for factor, value in zip(factors, values, strict=True)]
        rewriter.equations[name] = summed(Fact("=", zero), [(ONE, [addition]), *multiples])
    sames = [rewriter.equation(fact.poly) for fact in goal.facts]
    facts = [Fact(f.relation, f.poly - s.poly) for f, s in zip(goal.facts, sames, strict=True)]
    pairs = zip(deduced(prover, goal, premises, facts), sames, strict=True)
    return [added(known.fact.relation, [(ONE, known), (ONE, same)]) for known, same in pairs]


def _exact(prover: Prover, gate: GateName, angle: Poly) -> Known:
    """From cos(pi/2) = 0, by the addition formulas."""
    terms, value = prover.terms, prover.terms.apply(gate, angle)
    near = evaluate(terms, value).middle
    root = terms.root(Poly.of(mpq(floor(4 * near * near + HALF)))) / (2 if near > 0 else -2)
    right = Fact("=", terms.apply("cos", terms.apply("pi") / 2))
    base = applied(terms, prover.prove(Goal("", 0, (), [right])), [], [])
    lemma = Argument.theorem(prover, Goal("", 0, (right,), [Fact("=", value - root)]))
    return applied(terms, lemma, [], base)[0]
