"""Measuring variables in a unit, such as the h of "for every h > 0", so that no gate reads it.

With x/h in the place of x, tanh(h x) becomes tanh(x), and h is left in a polynomial, from which it
often cancels. With pi as the unit, ends and touching points such as pi/2 become rational.
"""

from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact
from ...kernel.gates import GATES
from ...kernel.terms import Terms, variable, variables
from ..algebra.identities import Algebra
from ..algebra.positivity import Argument
from ..points.domain import ranges_of
from ..proof.derivation import Known, Theorem, added, given, instance, rewritten, used
from ..tactic import Counterexample, Inapplicable, Prover, Unknown, Vanishing
from .quotients import Clearing

Scales = dict[int, Poly]  # by the index of the variable
_MOST_UNITS = 2


class _Scaled(Clearing):
    is_new = True


def by_scaling(prover: Prover, goal: Goal) -> Theorem:
    choices = list(_choices(prover, goal))[:_MOST_UNITS]
    reason: Unknown = Inapplicable("it has no unit")
    for number, scales in enumerate(choices):
        try:
            with prover.budget.limited(prover.budget.left // (len(choices) - number)):
                return _scaled(prover, goal, scales)
        except Unknown as unknown:
            reason = unknown
    raise reason


def _choices(prover: Prover, goal: Goal) -> Iterator[Scales]:
    terms, ranges = prover.terms, ranges_of(goal)[0]
    if any(fact.relation not in (">=", ">", "=") for fact in goal.facts):
        return
    read, atoms = terms.reachable(fact.poly for fact in goal.facts)
    free = [index for index in read if not ranges[index].integer]
    algebra = Algebra(prover.proof, [])
    curved = [
        a
        for a in map(terms.atoms.__getitem__, atoms)
        if GATES[a.gate].slowness or a.gate == "floor"
    ]
    arguments = [algebra.expanded(atom.arguments[0])[0] for atom in curved]
    lows = {i: (ranges[i].low, ranges[i].low_open) for i in reversed(read)}
    units = [
        i
        for i, (low, is_open) in lows.items()
        if low is not None and (low, is_open) > (ZERO, False)
    ]
    homogeneous = []
    only_scales = all(atom.gate in ("root", "log") for atom in curved)
    for unit in units:
        pairs = {pair for z in arguments for pair in _powers(terms, z, unit)}
        powers = dict(pairs)
        scales = {i: _power(terms, unit, powers[i]) for i in free if powers.get(i)}
        if scales and len(powers) == len(pairs):  # or it would tie another argument
            yield scales
        elif ranges[unit][:2] == (ZERO, None) and only_scales:
            unbounded = [i for i in free if i != unit and not any(ranges[i][:2])]
            homogeneous += [dict.fromkeys(unbounded, variable(unit))] if unbounded else []
    yield from homogeneous[:1]
    gates = prover.profile(goal).gates
    if free and prover.profile(goal).is_interval and "pi" in gates and gates & {"sin", "cos"}:
        yield {0: terms.apply("pi")}


def _powers(terms: Terms, z: Poly, unit: int) -> Iterator[tuple[int, mpq]]:
    """For each monomial in the unit and one other variable, the scale's exponent that frees it."""
    for monomial in z.coefficients:
        exponents: dict[int, int] = {}
        for name, n in monomial:
            if name >= 0 and terms.atoms[name].gate == "inverse":
                for divisor in list(terms.atoms[name].arguments[0].coefficients)[:1]:
                    exponents |= {other: exponents.get(other, 0) - n * k for other, k in divisor}
            else:
                exponents[name] = exponents.get(name, 0) + n
        power = exponents.pop(-1 - unit, 0)
        others = [(name, n) for name, n in exponents.items() if name < 0 and n]
        if len(others) == 1:
            yield -1 - others[0][0], mpq(-power, others[0][1])


def _power(terms: Terms, unit: int, exponent: mpq) -> Poly:
    degree = int(exponent.denominator)
    base = variable(unit) if degree == 1 else terms.root(variable(unit), degree)
    return (base if exponent > 0 else terms.inverse(base)) ** abs(int(exponent.numerator))


def _scaled(prover: Prover, goal: Goal, scales: Scales) -> Theorem:
    terms, same = prover.terms, variables(goal.dimension)
    inner = [x * scales.get(i, ONE) for i, x in enumerate(same)]
    outer = [x * terms.inverse(scales[i]) if i in scales else x for i, x in enumerate(same)]
    hypotheses, facts = (instance(terms, side, inner) for side in (goal.hypotheses, goal.facts))
    try:
        theorem = _Scaled.theorem(prover, Goal(goal.text, goal.dimension, tuple(hypotheses), facts))
    except Counterexample as failure:
        raise Counterexample(
            [evaluate(terms, x, failure.point, 64).middle for x in inner]
        ) from None
    except Vanishing:
        raise Unknown("a term seems to vanish") from None
    assumed, back = list(map(given, goal.hypotheses)), terms.substitute(inner, outer)
    argument = Argument(prover, goal.that("", []), assumed).studied()
    returns = [
        argument.derive(Fact("=", b - x), thoroughly=False) for b, x in zip(back, same, strict=True)
    ]

    def changes(facts: Sequence[Fact]) -> list[Known]:
        """Going there and back changes no term's value."""
        pairs = zip(facts, instance(terms, facts, back), strict=True)
        return [rewritten(new.poly - old.poly, old.poly, back, returns) for old, new in pairs]

    premises = [
        added(known.fact.relation, [(ONE, known), (ONE, change)])
        for known, change in zip(assumed, changes(goal.hypotheses), strict=True)
    ]
    shown = used(theorem, outer, premises, instance(terms, goal.facts, back))
    pairs = zip(shown, changes(goal.facts), strict=True)
    return Theorem.of(assumed, [added(k.fact.relation, [(ONE, k), (-ONE, c)]) for k, c in pairs])
