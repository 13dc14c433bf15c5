"""Checking a claim's definitions, recursions, sequences and families, and making them known."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..kernel import limits
from ..kernel.errors import at
from ..kernel.work import spend
from .clauses import Group, grouped
from .expression import Expression, Operation
from .parser import CLAUSES
from .syntax import AnySequence, Declaration, Definition, Family
from .tokens import Token
from .values import Value

if TYPE_CHECKING:
    from .interpreter import Interpreter


def is_clause(declaration: Declaration) -> bool:
    if not isinstance(declaration, Definition):
        return False
    return declaration.start is not None or declaration.successor


def declare(interpreter: Interpreter, declarations: Sequence[Declaration]) -> None:
    """A recursion is known once it, and those that it calls, have both their clauses."""
    recursive = {d.name.text for d in declarations if is_clause(d)}
    waiting: dict[tuple[str, bool], Definition] = {}
    missing: set[tuple[str, bool]] = set()  # the clauses that those are waiting for
    for declaration in declarations:
        name = declaration.name
        if isinstance(declaration, Definition) and name.text in recursive:
            key = name.text, declaration.start is None
            interpreter.require_new(name, {})
            if key in waiting or not (declaration.parameters or declaration.start is not None):
                name.refuse(f"{name.text} has one base clause and one step, and no more: {CLAUSES}")
            waiting[key] = declaration
            missing.discard(key)
            for other in recursive & {name.text, *declaration.names}:
                keys = () if other in interpreter.groups else ((other, True), (other, False))
                missing.update(wanted for wanted in keys if wanted not in waiting)
            if not missing:
                _define_recursions(interpreter, list(waiting.values()), {n for n, _ in waiting})
                waiting = {}
        elif isinstance(declaration, AnySequence):
            interpreter.require_new(name, {})
            interpreter.sequences.declare(declaration)
            interpreter.declared[name.text] = declaration
        else:
            _define(interpreter, declaration)
    for (name_text, is_step), clause in waiting.items():
        if (name_text, not is_step) not in waiting:
            other = "a base clause, such as g(0, x)" if is_step else "a step, such as g(m+1, x)"
            clause.name.refuse(f"{name_text} also needs {other}")


def _define_recursions(
    interpreter: Interpreter, clauses: list[Definition], names: set[str]
) -> None:
    for clause in clauses:
        interpreter.require_new(clause.name, {})  # it may have been taken while the clause waited
        _require_sound(interpreter, clause.parameters, clause.body, names)
    for pairs in grouped(clauses):
        group = Group(interpreter, pairs)
        interpreter.groups |= dict.fromkeys(group.names, group)
        interpreter.declared |= {step.name.text: step for _, step in pairs}


def _require_sound(
    interpreter: Interpreter, parameters: Sequence[Token], body: Expression, own: set[str]
) -> None:
    """The parameters are new names, and the body reads only those, `own`, and known ones."""
    spend(len(own) // 8)
    scope: dict[str, Value] = dict.fromkeys(own, ())
    for token in parameters:
        interpreter.require_new(token, scope)
        scope[token.text] = ()
    interpreter.require_known(body, set(scope))


def _define(interpreter: Interpreter, definition: Definition | Family) -> None:
    name = definition.name.text
    inputs = definition.inputs if isinstance(definition, Family) else ()
    _require_sound(
        interpreter, (definition.name, *definition.parameters, *inputs), definition.body, set()
    )
    if any(o.token[:2] == ("name", name) for o in definition.body.operations):
        definition.name.refuse(f"{name} calls itself, so it needs a base clause: {CLAUSES}")
    if definition.parameters or inputs:
        interpreter.lengths[name] = _length(interpreter, definition.body.program)
        if interpreter.lengths[name] > limits.CLAIM_WORK:
            definition.name.refuse(f"written out, {name} passes {limits.CLAIM_WORK} operations")
    else:
        interpreter.operations.needs = {}
        interpreter.constants[name] = (
            interpreter.value(definition.body, {}),
            interpreter.operations.needs,
        )
    if isinstance(definition, Family):
        from .families import design, gates

        with at(definition.name.place):
            interpreter.families[name] = gates(design(interpreter, definition).layout)
    interpreter.declared[name] = definition


def _length(interpreter: Interpreter, program: Sequence[Operation]) -> int:
    """Calls that are plainly the same count once, as they are read once."""
    lengths: dict[object, int] = {}
    for end, operation in enumerate(program, 1):
        span = program[end - 1 - operation.arity : end]
        is_plain = all(argument.kind == "name" for argument in span[:-1])
        key = tuple(o.token.text for o in span) if operation.arity and is_plain else end
        lengths[key] = interpreter.lengths.get(operation.token.text, 1) if operation.arity else 1
    return sum(lengths.values())
