"""The built-in recursions: sums and their relatives, iterates, factorials and binomials."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, require
from ..kernel.facts import Fact
from ..kernel.work import repeated
from .clauses import require_short
from .counting import Ends
from .recursions import Earlier, called, lower, need_counter
from .syntax import Bound
from .values import Scope, Value, each, entries, flattened

if TYPE_CHECKING:
    from .interpreter import Interpreter

_EMPTY = {"sum": Poly.of(0), "prod": Poly.of(1)}  # max and min need a term


def indexed(interpreter: Interpreter, kind: str, bound: Bound, scope: Scope) -> Value:
    """The sum, prod, max or min. A body that is a vector is taken entry by entry."""
    factor, advice = (
        bound.domain.factors[0],
        f"write {kind}(k in 1..n: ...), with two finite limits",
    )
    if not (bound.domain.is_finite_range and factor.low and factor.high):
        raise Rejected(f"{advice}; over an interval, write sup or integral")
    interpreter.require_new(bound.name, scope)
    low, high = (interpreter.scalar(end, scope) for end in (factor.low, factor.high))

    def written_out(first: int, last: int) -> Value:
        need_counter(interpreter, Poly.of(last), first - (kind in _EMPTY))
        if last < first:
            return _EMPTY.get(kind, Poly.of(0))
        require_short(last - first)
        scopes = (
            {**scope, bound.name.text: Poly.of(first + k)} for k in repeated(last - first + 1)
        )
        parts = [interpreter.value(bound.body, inner) for inner in scopes]
        return each(lambda *polys: interpreter.reduced(kind, polys), *parts)

    def as_gate() -> Value:
        """Its free names are arguments, so that a lemma about it holds at any values of them."""
        tokens = (operation.token for operation in bound.body.operations)
        free = list(dict.fromkeys(t.text for t in tokens if t.kind == "name" and t.text in scope))
        varying = [n for n in free if not all(poly.is_constant for poly in entries(scope[n]))]
        if varying != free:
            with suppress(Rejected):  # a constant may be needed as one, as an index is
                return _over_range(interpreter, kind, bound, scope, low, high, free)
        return _over_range(interpreter, kind, bound, scope, low, high, varying)

    return interpreter.counted([low, high], written_out, as_gate)


def _over_range(
    interpreter: Interpreter,
    kind: str,
    bound: Bound,
    scope: Scope,
    low: Poly,
    high: Poly,
    free: Sequence[str],
) -> Value:
    """A recursion on the upper limit; or, if the lower one varies, on the number of terms."""
    arguments, first = [scope[name] for name in free], 1
    if low.is_constant and low.constant.denominator == 1 and abs(low.constant) < 2**20:
        first = int(low.constant)
    else:
        if not interpreter.counting.is_integer(low):
            interpreter.operations.need(Fact("integer", low), defining=False)
        arguments, high = [*arguments, low - 1], high - low + 1

    def clause(_: int, counter: Poly, others: Sequence[Value], earlier: Earlier | None) -> Value:
        if earlier is None and kind in _EMPTY:
            return _EMPTY[kind]
        index = counter + Poly.sum(flattened(others[len(free) :]))
        # Any other name in scope is a constant, or is not read.
        inner = {**scope, **dict(zip(free, others, strict=False)), bound.name.text: index}
        term = interpreter.value(bound.body, inner)
        if earlier is None:
            return term
        reason = f"where its limits vary, {kind} takes numbers and not vectors"
        require(len(entries(term)) == 1, reason)
        return each(lambda *polys: interpreter.reduced(kind, polys), earlier(0, others), term)

    start, name = first - (kind in _EMPTY), f"{kind}({bound})"
    lowered = lower(
        interpreter, [name], start, [arguments], clause, plain_ends(interpreter, arguments)
    )
    return called(interpreter, lowered, 0, high, arguments)


def plain_ends(interpreter: Interpreter, arguments: Sequence[Value]) -> dict[int, Ends]:
    """What is plain of the arguments, for the variables that stand for them."""
    counting, ends = interpreter.counting, {}
    for index, poly in enumerate(flattened(arguments), 1):
        least = counting.least(poly)
        ends[index] = Ends(
            None if least is None else Poly.of(least), None, counting.is_integer(poly)
        )
    return ends


def iterated(
    interpreter: Interpreter,
    name: str,
    count: Poly,
    arguments: Sequence[Value],
    step: Callable[[Poly, Sequence[Value], Value], Value],
    first: Callable[[Sequence[Value]], Value],
) -> Value:
    """A recursion from 0 that keeps its arguments. `step` takes the counter, them, and the last."""

    def written_out(n: int) -> Value:
        need_counter(interpreter, Poly.of(n), 0)
        require_short(n)
        value = first(arguments)
        for k in repeated(n):
            value = step(Poly.of(k + 1), arguments, value)
        return value

    def clause(_: int, counter: Poly, others: Sequence[Value], earlier: Earlier | None) -> Value:
        return first(others) if earlier is None else step(counter, others, earlier(0, others))

    def as_gate() -> Value:
        return called(
            interpreter, lower(interpreter, [name], 0, [arguments], clause), 0, count, arguments
        )

    return interpreter.counted([count], written_out, as_gate)


def factorial(interpreter: Interpreter, n: Poly) -> Poly:
    def step(k: Poly, _: Sequence[Value], last: Value) -> Value:
        return each(partial(interpreter.operations.times, k), last)

    return entries(iterated(interpreter, "factorial", n, [], step, lambda _: Poly.of(1)))[0]


def binomial(interpreter: Interpreter, top: Poly, count: Poly) -> Poly:
    """top (top - 1) ... (top - count + 1) / count!, for any real top."""
    operations = interpreter.operations

    def step(k: Poly, tops: Sequence[Value], last: Value) -> Value:
        return each(lambda a, b: operations.over(operations.times(a - k + 1, b), k), tops[0], last)

    return entries(iterated(interpreter, "binomial", count, [top], step, lambda _: Poly.of(1)))[0]
