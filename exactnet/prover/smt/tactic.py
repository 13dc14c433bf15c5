"""The tactic that decides piecewise-linear sequents, and tries others with gates as unknowns."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import prod

from ...claims.sequent import Goal
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, between
from ...kernel.rules.steps import Lemma
from ..points.sampling import refute_among, try_points
from ..probes import is_piecewise_linear
from ..proof.certificate import Proof
from ..proof.derivation import Known, Theorem, added, applied, given, product, unfolded
from ..proof.gate_lemmas import relu_facts
from ..proof.writer import Transcript
from ..tactic import Counterexample, Inapplicable, Prover
from .theory import Solved, Solver

_SHORT = 16  # summands of a product that is multiplied out
_CONSTANT_BITS, _CONSTANT_EFFORT = 64, 500_000


def by_simplex(prover: Prover, goal: Goal) -> Theorem:
    profile = prover.profile(goal)
    known = [] if profile.is_piecewise_linear else list(_about_curved_gates(prover, profile.polys))
    try:
        return _decided(prover.proof, Lemma(goal.hypotheses, goal.facts), known)
    except Solved as solution:
        point = [solution.values.get(-1 - index, ZERO) for index in range(goal.dimension)]
    if profile.is_piecewise_linear:
        if profile.is_polynomial:  # a simple witness, if there is one
            try_points(prover.proof, goal)
        raise Counterexample(point)
    refute_among(prover.proof, goal, [] if profile.is_opaque else [point])
    raise Inapplicable("it is not piecewise linear")


def decide(proof: Proof, goals: Sequence[Lemma], effort: int | None = None) -> None:
    """Prove each piecewise-linear sequent, or raise Counterexample at a point where one fails.

    The point has a value for each variable up to the last that the sequent mentions.
    """
    groups: dict[tuple[Fact, ...], list[Fact]] = {}
    for hypotheses, conclusions in goals:
        groups.setdefault(tuple(hypotheses), []).extend(conclusions)
    with proof.budget.limited(proof.budget.left if effort is None else effort):
        for sequent in groups.items():
            try:
                Transcript(proof).write(_decided(proof, Lemma(*sequent), []))
            except Solved as solution:
                polys = [fact.poly for facts in sequent for fact in facts]
                if not is_piecewise_linear(proof.terms, polys):
                    raise Inapplicable("it is not piecewise linear") from None
                count = max(proof.terms.reachable(polys)[0], default=-1) + 1
                point = [solution.values.get(-1 - index, ZERO) for index in range(count)]
                raise Counterexample(point) from None


def _decided(proof: Proof, sequent: Lemma, known: Sequence[Known]) -> Theorem:
    assumed = list(map(given, sequent.hypotheses))
    solver = Solver(proof.terms, proof.budget, [*assumed, *known])
    return Theorem.of(assumed, list(map(solver.prove, sequent.conclusions)), sequent.conclusions)


def _about_curved_gates(prover: Prover, polys: Sequence[Poly]) -> Iterator[Known]:
    """Short products are multiplied out, and irrational constants are enclosed."""
    terms, (indices, atoms) = prover.terms, prover.terms.reachable(polys)
    varying = {-1 - index for index in indices}
    bends = (name for name in atoms if terms.atoms[name].gate in ("relu", "floor"))
    read = {u for name in bends for u in terms.reads[name]}.union(*(p.unknowns() for p in polys))
    for name in atoms if indices else ():
        (gate, arguments, parameter), value = terms.atoms[name], Poly.unknown(name)
        if varying.isdisjoint(terms.reads[name]):
            yield from _enclosed(prover, value) if name in read else ()
            continue
        varying.add(name)
        size = prod(len(z.coefficients) for z in arguments)
        is_square = gate == "polynomial" and len(parameter) == 3
        constants = [z for z in arguments if varying.isdisjoint(z.unknowns())]
        if gate == "product" and constants:
            (other,) = {*arguments} - {*constants}
            yield from _scaled(prover, value, constants[0], other)
        elif (gate == "product" and size <= _SHORT) or (is_square and size**2 <= _SHORT):
            yield unfolded(terms, value)


def _enclosed(prover: Prover, constant: Poly) -> list[Known]:
    """Its two bounds, which are only proved if they are used."""
    with suppress(Rejected):
        values = evaluate(prover.terms, constant, (), 2 * _CONSTANT_BITS)
        slack = (abs(values.high) or ONE) / 2**_CONSTANT_BITS
        values = Interval(values.low - slack, values.high + slack).rounded(_CONSTANT_BITS)
        facts = between(values.low, constant, values.high)

        def prove() -> int:
            with prover.budget.limited(_CONSTANT_EFFORT):  # writing has no limit of its own
                return prover.write(prover.prove(Goal("", 0, (), facts)))

        return applied(prover.terms, Theorem((), facts, prove), (), ())
    return []


def _scaled(prover: Prover, value: Poly, constant: Poly, z: Poly) -> Iterator[Known]:
    """A constant times z, where z is the difference of two terms that are not negative."""
    sides, bounds = relu_facts(z, prover.terms.relu(z)), _enclosed(prover, constant)
    equation = unfolded(prover.terms, value)
    for sign in (1, -1) if bounds else ():
        pairs = zip(bounds[::sign], sides, strict=True)
        parts = [(ONE, product(">=", Poly.of(1), *pair)) for pair in pairs]
        yield added(">=", [*parts, (ONE * sign, equation)])
