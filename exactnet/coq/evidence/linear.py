"""Facts that follow linearly from given ones, with each monomial taken as an unknown."""

from collections.abc import Iterable, Mapping, Sequence

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO, floor
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE, Fact
from ...prover.proof.derivation import given
from ...prover.smt.farkas import Program, Reason, farkas_parts
from ...prover.tactic import Budget, Exhausted
from ..errors import Unproved
from . import laws
from .derivation import Derivation, Summand

_LINEAR = (">=", ">", "=")
_EFFORT = 10**7


def derive(proof: Derivation, fact: Fact, facts: Sequence[Fact]) -> Fact:
    if not follows(proof, fact, facts):
        raise Unproved("a linear step")
    return fact


def follows(proof: Derivation, fact: Fact, facts: Sequence[Fact]) -> bool:
    """Make it known, if it follows from the given facts, which are known."""
    z = fact.poly
    if proof.knows(fact):
        return True
    if fact.relation == "!=":
        return any(follows(proof, Fact(">", side), facts) for side in (z, -z))
    if fact.relation == "integer":
        return _is_integer(proof, z)
    if fact.relation == "=":
        both = all(follows(proof, Fact(">=", side), facts) for side in (z, -z))
        return both and bool(proof.given(laws.SQUEEZE, z))
    denial = fact.negated()
    weights = _farkas([denial, *_connected(z, facts)])
    if weights is None:
        return False
    if denial in weights and not proof.knows(denial):
        summands = _summands(weights, 1 / weights[denial])
        proof.combine(fact.relation, [summand for summand in summands if denial not in summand[1]])
    else:
        absurd = proof.inside()
        absurd.combine(">", _summands(weights))
        proof.have([fact], absurd)
    return True


def contradict(proof: Derivation, facts: Sequence[Fact]) -> bool:
    """Make 0 > 0 known, if the given facts imply it."""
    found = _farkas([fact for fact in facts if fact.relation in _LINEAR])
    return found is not None and proof.combine(">", _summands(found)) == FALSE


def rounded(proof: Derivation, fact: Fact) -> Fact:
    """A bound on one unknown that is known to be an integer, made as tight as that allows."""
    (name, *others), poly = fact.poly.unknowns() or [0], fact.poly
    slope = poly.coefficients.get(((name, 1),))
    is_bound = slope and not others and poly.degree == 1 and fact.relation in (">=", ">")
    if not (slope and is_bound and proof.knows(Fact("integer", Poly.unknown(name)))):
        return fact
    poly = poly / abs(slope)
    ceiling = floor(poly.constant) + 1 if fact.relation == ">=" else -floor(-poly.constant)
    positive = poly - poly.constant + ceiling
    if Fact(">=", positive - 1) == fact:
        return fact
    proof.combine(">", [(1 / abs(slope), [fact]), (ceiling - poly.constant, [])])
    _is_integer(proof, positive)
    return laws.facts(proof, laws.ROUND, positive)[0]


def _is_integer(proof: Derivation, poly: Poly) -> bool:
    """If its coefficients are integers, and its unknowns are known to be."""
    summands = [
        (c, [Fact("integer", Poly.unknown(name)) for name, n in monomial for _ in range(n)])
        for monomial, c in poly.coefficients.items()
    ]
    is_plain = all(c.denominator == 1 and all(map(proof.knows, facts)) for c, facts in summands)
    return is_plain and bool(proof.combine("integer", summands))


def _connected(poly: Poly, facts: Iterable[Fact]) -> list[Fact]:
    """The facts that share a monomial with it, or with one of those, and so on."""
    rest, found = [fact for fact in facts if fact.relation in _LINEAR], list[Fact]()
    monomials = poly.coefficients.keys() - {()}
    while near := [fact for fact in rest if not monomials.isdisjoint(fact.poly.coefficients)]:
        rest = [fact for fact in rest if monomials.isdisjoint(fact.poly.coefficients)]
        found += near
        monomials |= {monomial for fact in near for monomial in fact.poly.coefficients if monomial}
    return found


def _farkas(facts: Sequence[Fact]) -> dict[Fact, mpq] | None:
    """Multipliers by which the facts add up to a false one about a constant."""
    program = Program(Budget(_EFFORT), {})
    for fact in facts:
        if fact.poly.is_constant and not fact.is_trivial:
            return {fact: -ONE if fact.poly.constant > 0 else ONE}
    inequalities = (fact for fact in facts if not fact.poly.is_constant)
    bounds = (
        bound for fact in inequalities for bound in program.bounds(fact, Reason.of(given(fact)))
    )
    try:
        clash = (
            next(filter(None, map(program.tableau.restrict, bounds)), None)
            or program.tableau.check()
        )
    except Exhausted:
        return None
    weights: dict[Fact, mpq] = {}
    for weight, known in farkas_parts(clash or [], {}):
        weights[known.fact] = weights.get(known.fact, ZERO) + weight
    return weights or None


def _summands(weights: Mapping[Fact, mpq], scale: mpq = ONE) -> list[Summand]:
    """With the constant that makes their sum 0."""
    constant = -sum((weight * fact.poly.constant for fact, weight in weights.items()), ZERO)
    return [(constant * scale, []), *((weight * scale, [fact]) for fact, weight in weights.items())]
