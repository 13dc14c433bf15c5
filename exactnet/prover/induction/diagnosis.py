"""The step that an induction could not make, in the user's names."""

from functools import partial

from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.gates import GateName, Parameter
from ...kernel.recursion import unfolding
from ...kernel.terms import Terms, variable, variables
from ..algebra.products.powers import is_power
from ..proof.certificate import Proof
from ..proof.derivation import instance
from ..proof.gate_lemmas import arguments_of
from ..proof.wording import spelled_facts
from .calls import is_guard
from .conjecture import Counter, Stuck


def diagnosis(proof: Proof, goal: Goal, counter: Counter, stuck: Stuck) -> str:
    terms, count = proof.terms, variable(counter.variable)
    spelled = partial(spelled_facts, terms, goal, meanings=proof.meanings)
    name = spelled([Fact("integer", count)]).removeprefix("integer(").removesuffix(")")
    if stuck.level is not None:
        where = spelled([Fact("=", counter.measure - stuck.level)])
        return f"where {where}, it could not show {spelled([stuck.fact])}"
    earlier = variables(goal.dimension)
    earlier[counter.variable] -= 1
    assumed = spelled(instance(terms, [stuck.fact], earlier))
    return (
        f"in the step from {name} - 1 to {name}, it could not get from {assumed} to "
        f"{spelled(_unfolded(terms, stuck.fact, counter.variable))}; "
        "if that needs more than the claim says, state it as a claim and offer it with using"
    )


def _unfolded(terms: Terms, fact: Fact, index: int) -> list[Fact]:
    """With its step in the place of each call that the variable counts. A guard gives its needs."""
    if arguments_of(terms, fact.poly, "call") and is_guard(terms, fact.poly):
        return unfolding(terms, fact.poly, False)[0][2:] or [fact]

    def apply(gate: GateName, *arguments: Poly, parameter: Parameter) -> Poly:
        value = terms.apply(gate, *arguments, parameter=parameter)
        is_counted = gate == "call" and index in terms.reachable(arguments[:1])[0]
        if not is_counted or is_power(terms, max(value.unknowns())):
            return value
        return value - unfolding(terms, value, False)[1].poly

    return [Fact(fact.relation, *terms.substitute([fact.poly], [], apply))]
