"""`network F(m)(x)`: that it is a network, and its width, depth and size as terms in m."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, NamedTuple

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, at, require
from ..kernel.facts import Fact
from ..kernel.functions import maximum, minimum
from ..kernel.terms import variables
from .expression import Expression, Operation
from .indexed import plain_ends
from .layout import CARRY, Layout, Loop, laid_out
from .signals import Signals
from .syntax import Comparison, Connective, Family, Formula
from .values import Value, entries, flattened

if TYPE_CHECKING:
    from .interpreter import Interpreter


class Design(NamedTuple):
    """A family's layout. In its weights and counts, variable i + 1 is parameter i."""

    signals: Signals
    inputs: list[int]
    layout: Layout
    may_hide_needs: bool  # behind a choice on a signal, so that one input does not show them all


class Sizes(NamedTuple):
    width: Poly
    depth: Poly
    size: Poly


def design(interpreter: Interpreter, family: Family, parameters: Sequence[Poly] = ()) -> Design:
    """Rejected unless it is a network. What is plain of `parameters` decides how powers read."""
    signals, name = Signals(interpreter.terms), family.name.text
    inputs = [signals.fresh() for _ in family.inputs]
    values = [*variables(len(family.parameters) + 1)[1:], *map(Poly.unknown, inputs)]
    scope = dict(zip((t.text for t in (*family.parameters, *family.inputs)), values, strict=True))
    with interpreter.in_clause(plain_ends(interpreter, parameters)) as needs:
        outputs = entries(interpreter.body(name, family.body, scope))
    with at(f"{name} is not a network of ReLUs and floors"):
        layout = laid_out(signals, list(map(signals.form, outputs)), set(inputs))
    reads_signal = signals.is_signal(*(fact.poly for fact in needs))
    return Design(signals, inputs, layout, reads_signal and interpreter.operations.has_guarded)


def gates(layout: Layout) -> set[str]:
    found: set[str] = set()
    for block in layout.blocks:
        if isinstance(block, Loop):
            found |= gates(block.body)
        else:
            found |= {"relu" if n.gate == CARRY else n.gate for n in block.values()}
    return found


def measured(interpreter: Interpreter, operation: Operation, values: Sequence[Value]) -> Poly:
    """A function may have a smaller network than its layout, so a size is only an upper bound."""
    kind, name = operation.kind, operation.token.text
    family = interpreter.declared.get(name)
    if not isinstance(family, Family):
        what, head = ("family of networks", "(m)(x)") if values else ("network", "(x)")
        raise Rejected(f"{name} is not a {what}; only network {name}{head} = ... has sizes")
    statement = interpreter.statement
    sides = _smaller_sides(statement.formula) if statement and not statement.exists else []
    require(
        any(side.program[-1] is operation for side in sides),
        f"the {kind} of {name} is an upper bound, so it stands alone on the smaller side of a "
        f"conclusion, as in {kind}({name}(m)) <= 2*m",
    )
    found = sizes(interpreter, family, values)
    return {"width": found.width, "depth": found.depth, "size": found.size}[kind]


def sizes(interpreter: Interpreter, family: Family, values: Sequence[Value]) -> Sizes:
    """Those of the layout, which needs its weights and counters to be defined."""
    name, parameters, terms = family.name.text, flattened(values), interpreter.terms
    names = [token.text for token in family.parameters]
    require(
        len(parameters) == len(names),
        f"write {name}({', '.join(names)})" if names else f"{name} has no parameters",
    )
    signals, _, layout, may_hide_needs = design(interpreter, family, parameters)
    scope = {
        token.text: interpreter.sequences.any_input(name, k) if may_hide_needs else Poly.of(0)
        for k, token in enumerate(family.inputs, 1)
    }
    interpreter.body(name, family.body, scope | dict(zip(names, parameters, strict=True)))

    def count(index: int) -> Poly:
        """In a branch that is not chosen, or inside an empty sum, it may be any number."""
        (number,) = terms.substitute([signals.counts[index]], [Poly.of(0), *parameters])
        if not interpreter.counting.is_integer(number):
            number = terms.floor(number)
        return number if interpreter.counting.is_plain(Fact(">=", number)) else terms.relu(number)

    return _sizes(interpreter, signals, layout, count)


def _sizes(
    interpreter: Interpreter, signals: Signals, layout: Layout, count: Callable[[int], Poly]
) -> Sizes:
    terms, times = interpreter.terms, interpreter.operations.times

    def any_of(number: Poly) -> Poly:
        """1, unless this natural number is 0."""
        is_plain = interpreter.counting.is_plain(Fact(">=", number - 1))
        return Poly.of(1) if is_plain else minimum(terms, number, Poly.of(1))

    def copies(source: int) -> Poly:
        return reduce(times, map(count, sorted(signals.indices(Poly.unknown(source)))), Poly.of(1))

    parts = []
    for block in layout.blocks:
        if isinstance(block, Loop):
            rounds, (width, depth, size) = (
                count(block.round),
                _sizes(interpreter, signals, block.body, count),
            )
            parts.append(
                Sizes(times(any_of(rounds), width), times(rounds, depth), times(rounds, size))
            )
        else:
            width = Poly.sum(copies(s) * (2 if n.gate == CARRY else 1) for s, n in block.items())
            parts.append(Sizes(width, any_of(width), width))
    widths = list(dict.fromkeys(part.width for part in parts)) or [Poly.of(0)]
    return Sizes(
        reduce(partial(maximum, terms), widths),
        Poly.sum(part.depth for part in parts),
        Poly.sum(part.size for part in parts),
    )


def _smaller_sides(formula: Formula) -> list[Expression]:
    if isinstance(formula, Connective) and formula.word in ("and", "or", "implies"):
        parts = formula.parts[1:] if formula.word == "implies" else formula.parts
        return [side for part in parts for side in _smaller_sides(part)]
    if not isinstance(formula, Comparison):
        return []
    first, last = formula.relations[0].text, formula.relations[-1].text
    found = [formula.sides[0]] if first in ("<", "<=") else []
    return [*found, formula.sides[-1]] if last in (">", ">=") else found
