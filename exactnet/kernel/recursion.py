"""Functions defined by recursion on a counter, and arbitrary sequences.

A recursion is a definition, so a proof may add any that it likes. It cannot be circular: a clause
names the recursion itself only through the gate `previous`, which has no counter to choose.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from .arithmetic.polynomial import Poly
from .errors import Rejected, require
from .facts import Fact, equal
from .gates import GateName, Parameter
from .terms import Terms


class Clause(NamedTuple):
    """Variable 0 is the counter, and the other arguments follow."""

    conditions: tuple[Fact, ...]
    value: Poly

    @property
    def polys(self) -> list[Poly]:
        return [self.value, *(fact.poly for fact in self.conditions)]


class Member(NamedTuple):
    arity: int  # with the counter
    base: Clause
    step: Clause


class Recursion(NamedTuple):
    """Functions that are defined together, for all real arguments.

    Each is its base at the counter `start`, and its step at each greater integer. It is 0 at any
    other counter, and wherever the clause's conditions fail.
    """

    start: int
    members: tuple[Member, ...]


def define(terms: Terms, recursion: Recursion) -> int:
    """Its number. Equal recursions have the same one."""
    arities = [member.arity for member in recursion.members]
    for arity, base, step in recursion.members:
        require("previous" not in terms.gates(base.polys), "a base clause has no previous value")
        indices, atoms = terms.reachable([*base.polys, *step.polys])
        require(max(indices, default=0) < arity, "a clause reads a variable that is no argument")
        for gate, arguments, parameter in map(terms.atoms.__getitem__, atoms):
            if gate == "previous":
                fits = (
                    parameter[0] < len(arities) and len(arguments) + 1 == arities[int(parameter[0])]
                )
                require(fits, "a previous value is not one of this recursion")
    return terms.recursions.number(recursion)


def call(terms: Terms, number: int, member: int, arguments: Sequence[Poly]) -> Poly:
    arity = terms.recursions[number].members[member].arity
    require(len(arguments) == arity, f"the recursion takes {arity} argument(s)")
    return terms.apply("call", *arguments, parameter=(mpq(number), mpq(member)))


def previous(terms: Terms, member: int, arguments: Sequence[Poly]) -> Poly:
    """In a step, a member at the counter before. Anywhere else, nothing is known about it."""
    return terms.apply("previous", *arguments, parameter=(mpq(member),))


def entry(terms: Terms, sequence: int, index: Poly) -> Poly:
    return terms.apply("entry", index, parameter=(mpq(sequence),))


def at_call(
    terms: Terms, number: int, polys: Sequence[Poly], arguments: Sequence[Poly]
) -> list[Poly]:
    """Terms of a clause at these arguments, with each previous value made a call."""

    def apply(gate: GateName, *inner: Poly, parameter: Parameter) -> Poly:
        if gate == "previous":
            return call(terms, number, int(parameter[0]), [arguments[0] - 1, *inner])
        return terms.apply(gate, *inner, parameter=parameter)

    return terms.substitute(polys, arguments, apply)


def counter_past_start(terms: Terms, value: Poly) -> Poly:
    """For a call, its counter minus the recursion's start."""
    _, arguments, parameter = terms.atoms[_name(terms, value, "call")]
    return arguments[0] - terms.recursions[int(parameter[0])].start


def unfolding(terms: Terms, value: Poly, at_start: bool) -> tuple[list[Fact], Fact]:
    """The premises under which a call equals its base or its step, and that equation."""
    _, arguments, (number, member) = terms.atoms[_name(terms, value, "call")]
    _, base, step = terms.recursions[int(number)].members[int(member)]
    past, clause = counter_past_start(terms, value), base if at_start else step
    counted = (
        [Fact("=", past)] if at_start else [Fact("integer", arguments[0]), Fact(">=", past - 1)]
    )
    body, *polys = at_call(terms, int(number), clause.polys, arguments)
    conditions = [Fact(f.relation, p) for f, p in zip(clause.conditions, polys, strict=True)]
    return counted + conditions, equal(value, body)


def entry_range(terms: Terms, value: Poly) -> list[Fact]:
    """That a sequence's entry is in its range, whatever the index is."""
    (number,) = terms.atoms[_name(terms, value, "entry")].parameter
    facts = terms.sequences[int(number)][1]
    polys = terms.substitute([fact.poly for fact in facts], [value])
    return [Fact(fact.relation, poly) for fact, poly in zip(facts, polys, strict=True)]


def _name(terms: Terms, value: Poly, gate: GateName) -> int:
    name = value.as_unknown()
    if name is None or name < 0 or terms.atoms[name].gate != gate:
        raise Rejected(f"expected the gate {gate}")
    return name
