"""A recursion at a counter that is not constant: one gate, and a second for its being defined."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.facts import Fact
from ..kernel.recursion import Clause, Member, Recursion, at_call, call, define, previous
from ..kernel.terms import variable, variables
from ..kernel.work import spend
from .counting import Ends
from .operations import Operations
from .values import Value, entries, flattened, shape, shaped

if TYPE_CHECKING:
    from .interpreter import Interpreter

_CLAUSE_WORK = 128  # of reading a clause at variables, apart from its operations
# (which function, its other arguments): its value at the counter before.
Earlier = Callable[[int, Sequence[Value]], Value]
# (which function, the counter, its other arguments, and None for the base): its value.
Clauses = Callable[[int, Poly, Sequence[Value], Earlier | None], Value]


class Use(NamedTuple):
    """A previous value that a step reads, where the conditions of the choices around it hold."""

    which: int
    arguments: tuple[Poly, ...]
    conditions: list[Value]


class Read(NamedTuple):
    """One clause, at the variables."""

    value: Value
    needs: dict[Fact, bool]
    uses: list[Use]


class Meaning(NamedTuple):
    """What one of the kernel's recursions is to the user."""

    names: tuple[str, ...]  # one for each member
    role: str = "value"  # or "defined" or "premises": it is positive where those needs hold


class Lowered(NamedTuple):
    number: int
    start: int
    results: list[Value]  # for each function, its members' numbers, in the shape of its value
    guards: dict[bool, int]  # by the mark of its needs, the recursion that is positive if they hold


def lower(
    interpreter: Interpreter,
    names: Sequence[str],
    start: int,
    like: Sequence[Sequence[Value]],
    clauses: Clauses,
    ends: Mapping[int, Ends] | None = None,
) -> Lowered:
    """Read each function's clauses once, with variables for arguments shaped `like` these.

    `ends` holds of the variables in every call, so the arguments must be passed on unchanged.
    """
    terms, operations, functions = interpreter.terms, interpreter.operations, range(len(names))
    generic = [shaped(variables(len(flattened(v)) + 1)[1:], v) for v in like]

    def read(which: int, is_base: bool) -> Read:
        spend(_CLAUSE_WORK)
        uses, outside = list[Use](), len(operations.conditions)

        def earlier(other: int, arguments: Sequence[Value]) -> Value:
            is_alike = shape(arguments) == shape(like[other])
            require(is_alike, f"the arguments of {names[other]} change their lengths")
            uses.append(Use(other, flattened(arguments), operations.conditions[outside:]))
            polys = [previous(terms, int(j.constant), uses[-1][1]) for j in entries(results[other])]
            return shaped(polys, [results[other]])[0]

        counter = Poly.of(start) if is_base else variable(0)
        with interpreter.in_clause({**(ends or {}), 0: Ends(Poly.of(start + 1))}) as needs:
            value = clauses(which, counter, generic[which], None if is_base else earlier)
            is_plain = interpreter.counting.is_plain
            return Read(value, {f: mark for f, mark in needs.items() if not is_plain(f)}, uses)

    bases = [read(which, True) for which in functions]
    values = [base.value for base in bases]
    results = shaped(list(map(Poly.of, range(len(flattened(values))))), values)
    steps = [read(which, False) for which in functions]
    members, labels = [], []
    for name, arguments, base, step in zip(names, generic, bases, steps, strict=True):
        is_alike = len(entries(base.value)) == len(entries(step.value))
        require(is_alike, f"the two clauses of {name} give vectors of different lengths")
        arity, pairs = (
            len(flattened(arguments)) + 1,
            list(zip(entries(base.value), entries(step.value), strict=True)),
        )
        members += [Member(arity, Clause((), first), Clause((), then)) for first, then in pairs]
        labels += [f"{name}[{i}]" for i in range(1, len(pairs) + 1)] if pairs[1:] else [name]
    number, guards = define(terms, Recursion(start, tuple(members))), {}
    interpreter.meanings.setdefault(number, Meaning(tuple(labels)))
    for mark in (True, False):
        if any(mark in clause.needs.values() for clause in (*bases, *steps)):
            arities = [len(flattened(arguments)) + 1 for arguments in generic]
            parts = zip(arities, bases, steps, strict=True)
            guard = [_guard(operations, number, mark, *part) for part in parts]
            guards[mark] = define(terms, Recursion(start, tuple(guard)))
            meaning = Meaning(tuple(names), "defined" if mark else "premises")
            interpreter.meanings.setdefault(guards[mark], meaning)
    return Lowered(number, start, results, guards)


def _guard(
    operations: Operations, number: int, mark: bool, arity: int, base: Read, step: Read
) -> Member:
    """1 where a clause's needs hold, and those of each previous value that it reads."""
    terms = operations.terms

    def clause(read: Read) -> Clause:
        needs = [fact for fact, own in read.needs.items() if own == mark]
        polys = at_call(terms, number, [fact.poly for fact in needs], variables(arity))
        facts = [Fact(fact.relation, poly) for fact, poly in zip(needs, polys, strict=True)]
        for which, arguments, conditions in read.uses:
            moved = at_call(terms, number, arguments, variables(arity))
            fact = Fact(">", previous(terms, which, moved))
            for holds in reversed(conditions):
                there = at_call(terms, number, entries(holds), variables(arity))
                fact = operations.guarded(fact, tuple(there))
            facts.append(fact)
        return Clause(tuple(dict.fromkeys(facts)), Poly.of(1))

    return Member(arity, clause(base), clause(step))


def called(
    interpreter: Interpreter, lowered: Lowered, which: int, counter: Poly, others: Sequence[Value]
) -> Value:
    """The value of one function. What it needs is noted."""
    terms, arguments = interpreter.terms, [counter, *flattened(others)]
    need_counter(interpreter, counter, lowered.start)
    for mark, guard in lowered.guards.items():
        interpreter.operations.need(Fact(">", call(terms, guard, which, arguments)), defining=mark)
    result = lowered.results[which]
    polys = [call(terms, lowered.number, int(j.constant), arguments) for j in entries(result)]
    return shaped(polys, [result])[0]


def need_counter(interpreter: Interpreter, counter: Poly, start: int) -> None:
    for fact in (Fact("integer", counter), Fact(">=", counter - start)):
        if not interpreter.counting.is_plain(fact):
            interpreter.operations.need(fact, defining=False)
