"""Goals that hold whatever value a gate takes in its range, such as 0 < sigmoid(x * y) < 1.

Each such gate becomes a new variable. Its argument, however large or unbounded, then drops out.
"""

from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import Rational
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.gates import GateName
from ...kernel.terms import Terms, variable, variables
from ..algebra.positivity import prove_positivity
from ..proof.certificate import Proof
from ..proof.derivation import Theorem
from ..proof.gate_ranges import RANGES, lemma_in_one_variable
from ..proof.script import Steps
from ..tactic import Counterexample, Inapplicable, Prover, Unknown, Vanishing

_MOST_LIFTED = 8
# The value at 0 of each that is monotone, and its direction.
_MONOTONE: dict[GateName, tuple[Rational, int]] = {
    "exp": (1, 1),
    "sigmoid": (mpq(1, 2), 1),
    "erf": (0, 1),
    "erfc": (1, -1),
    "atan": (0, 1),
}


def by_generalising(prover: Prover, goal: Goal) -> Theorem:
    proof = prover.proof
    terms, steps = proof.terms, Steps(proof, goal.hypotheses)
    polys, lifted = _lifted(terms, [fact.poly for fact in goal.facts], goal.dimension)
    if not 0 < len(lifted) <= _MOST_LIFTED:
        raise Inapplicable("there is no gate whose range would serve")
    pi, ranges, shown = terms.apply("pi"), list[Fact](), list(goal.hypotheses)
    for index, name in enumerate(lifted, goal.dimension):
        (gate, (z,), _), v = terms.atoms[name], variable(index)
        value = terms.apply(gate, variable(0))
        shown += steps.use(lemma_in_one_variable(proof, [], RANGES[gate](value, pi)), [z])
        ranges += RANGES[gate](v, pi)
        if gate in _MONOTONE and (side := _sign(proof, goal, steps, z)):
            start, direction = _MONOTONE[gate]
            beyond = Fact(">=", (value - start) * direction * side)
            lemma = lemma_in_one_variable(proof, [Fact(">=", variable(0) * side)], [beyond])
            shown += steps.use(lemma, [z])
            ranges.append(Fact(">=", (v - start) * direction * side))
    facts = [fact._replace(poly=poly) for fact, poly in zip(goal.facts, polys, strict=True)]
    general = Goal(goal.text, goal.dimension + len(lifted), (*goal.hypotheses, *ranges), facts)
    try:
        lemma = prover.write(prover.prove(general))
    except (Counterexample, Vanishing):  # a counterexample here is none to the goal
        raise Inapplicable("the gates' ranges do not suffice") from None
    known = steps.use(lemma, [*variables(goal.dimension), *map(Poly.unknown, lifted)], *shown)
    return proof.theorem(steps.conclude(goal.facts, *known))


def _lifted(terms: Terms, polys: Sequence[Poly], first: int) -> tuple[list[Poly], list[int]]:
    """The terms with a variable for each outermost gate of known range, and those gates."""
    indices, atoms = terms.reachable(polys)
    needed, varying = (
        {name for poly in polys for name in poly.unknowns()},
        {-1 - i for i in indices},
    )
    for name in atoms:
        if not varying.isdisjoint(terms.reads[name]):
            varying.add(name)
    lifted, kept = [], []
    for name in reversed(atoms):
        if name in needed and name in varying:
            if terms.atoms[name].gate in RANGES:
                lifted.append(name)
            else:
                kept.append(name)
                needed.update(terms.reads[name])
    values = {name: variable(index) for index, name in enumerate(lifted, first)}

    def value(name: int) -> Poly:
        return values[name] if name in values else Poly.unknown(name)

    for name in reversed(kept) if lifted else ():
        gate, arguments, parameter = terms.atoms[name]
        new = (argument.substitute(value) for argument in arguments)
        values[name] = terms.apply(gate, *new, parameter=parameter)
    return [poly.substitute(value) for poly in polys], lifted


def _sign(proof: Proof, goal: Goal, steps: Steps, z: Poly) -> int:
    """The side of 0 that z is shown to keep to, in `steps`; or else 0."""
    for side in (-1, 1):
        with suppress(Unknown), proof.tentatively():
            prove_positivity(proof, goal._replace(facts=[Fact(">=", z * side)]))
            steps.use(len(proof.lemmas) - 1, [])
            return side
    return 0
