"""The recursions that a user defines: which belong together, and their values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..kernel import limits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, require
from ..kernel.facts import Fact
from ..kernel.work import spend
from .counting import Counting
from .recursions import Earlier, Lowered, called, lower, need_counter
from .syntax import Definition
from .values import Value, flattened, shape

if TYPE_CHECKING:
    from .interpreter import Interpreter

_Call = tuple[int, int, tuple[Value, ...]]  # which function, the counter and the other arguments
_Known = dict[_Call, tuple[Value, dict[Fact, bool]]]


class Pending(Exception):
    """This call must be written out first. Python's stack would not hold a long recursion."""


def grouped(clauses: Sequence[Definition]) -> list[list[tuple[Definition, Definition]]]:
    """Each base with its step, in groups that call each other. A group calls only earlier ones."""
    bases = {c.name.text: c for c in clauses if c.start is not None}
    steps = {c.name.text: c for c in clauses if c.start is None}
    reach = {
        name: {name} | (steps[name].names | bases[name].names) & bases.keys() for name in bases
    }
    for middle in reach:
        spend(len(reach))
        for name in reach:
            if middle in reach[name]:
                spend(len(reach[middle]) // 32)
                reach[name] |= reach[middle]
    groups: dict[frozenset[str], list[tuple[Definition, Definition]]] = {}
    for name in sorted(steps, key=lambda name: len(reach[name])):
        groups.setdefault(frozenset(reach[name]), []).append((bases[name], steps[name]))
    return list(groups.values())


class Group:
    """Functions that call each other, in the order of their steps."""

    def __init__(
        self, interpreter: Interpreter, pairs: list[tuple[Definition, Definition]]
    ) -> None:
        self.pairs, self.names = pairs, [base.name.text for base, _ in pairs]
        self.start = pairs[0][0].start or 0
        for base, step in pairs:
            if len(step.parameters) != len(base.parameters) + 1:
                step.name.refuse(f"the two clauses of {step.name.text} differ in their arguments")
            if base.start != self.start:
                base.name.refuse("recursions that call each other must start at the same counter")
        self._interpreter = interpreter
        self._lowered: dict[tuple[int, ...], Lowered] = {}
        self._unrolled: dict[Counting, _Known] = {}  # what is plain depends on the ranges
        # For each clause that is being read, what a call means inside it.
        self._inside: dict[Counting, Callable[[int, Poly, Sequence[Value]], Value]] = {}
        self._is_lowering = False

    def value(self, name: str, values: Sequence[Value]) -> Value:
        interpreter, which = self._interpreter, self.names.index(name)
        count = len(self.pairs[which][1].parameters)
        counter, *others = values if len(values) == count else flattened(values)
        require(len(others) + 1 == count, f"{name} takes {count} argument(s)")
        if isinstance(counter, tuple):
            raise Rejected(f"the counter of {name} is a number, not a vector")
        if inside := self._inside.get(interpreter.counting):
            return inside(which, counter, others)
        return interpreter.counted(
            [counter],
            lambda n: self._unroll((which, n, tuple(others))),
            lambda: called(interpreter, self._lower(others), which, counter, others),
        )

    def clause(
        self, which: int, counter: Poly, others: Sequence[Value], earlier: Earlier | None
    ) -> Value:
        """The base, or with `earlier` the step. It may read an earlier function at its counter."""
        interpreter, definition = self._interpreter, self.pairs[which][earlier is not None]

        def inside(other: int, asked: Poly, arguments: Sequence[Value]) -> Value:
            if earlier is not None and asked == counter - 1:
                return earlier(other, arguments)
            is_smaller = other < which and asked == counter
            require(is_smaller, f"{definition.head} may call {self.names[other]} {_at(definition)}")
            return self.clause(other, counter, arguments, earlier)

        own = [] if earlier is None else [counter - 1 if definition.successor else counter]
        scope = dict(zip((p.text for p in definition.parameters), [*own, *others], strict=True))
        context = interpreter.counting
        outer, self._inside[context] = self._inside.get(context), inside
        try:
            return interpreter.body(definition.name.text, definition.body, scope)
        finally:
            del self._inside[context]
            if outer:
                self._inside[context] = outer

    def _lower(self, others: Sequence[Value]) -> Lowered:
        reason = "it calls itself inside a sum whose limits vary; pass that value to the sum"
        require(not self._is_lowering, reason)
        key = shape(others) if any(shape(others)) else ()
        require(not key or not self.pairs[1:], "recursions that call each other take no vectors")
        if key not in self._lowered:
            like = [others if key else [Poly.of(0)] * len(b.parameters) for b, _ in self.pairs]
            self._is_lowering = True
            try:
                self._lowered[key] = lower(
                    self._interpreter, self.names, self.start, like, self.clause
                )
            finally:
                self._is_lowering = False
        return self._lowered[key]

    def _unroll(self, wanted: _Call) -> Value:
        interpreter = self._interpreter
        known = self._unrolled.setdefault(interpreter.counting, {})
        if wanted[1] < self.start:  # the premise fails, unless nothing reads this value
            need_counter(interpreter, Poly.of(wanted[1]), self.start)
            return Poly.of(0)
        require_short(wanted[1] - self.start)

        def found(key: _Call) -> Value:
            if key not in known:
                raise Pending(key)
            value, needs = known[key]
            spend(len(needs) // 8)
            for fact, defining in needs.items():
                interpreter.operations.need(fact, defining=defining)
            return value

        stack = [] if wanted in known else [wanted]
        while stack:
            which, n, others = stack[-1]
            require_short(len(known))

            def earlier(other: int, arguments: Sequence[Value], n: int = n) -> Value:
                return found((other, n - 1, tuple(arguments)))

            try:
                with interpreter.operations.apart() as needs:
                    step = earlier if n > self.start else None
                    value = self.clause(which, Poly.of(n), others, step)
                known[stack.pop()] = value, needs
            except Pending as pending:
                stack.append(pending.args[0])
        return found(wanted)


def require_short(count: int) -> None:
    require(count <= limits.UNROLLED, f"written out, it passes {limits.UNROLLED} steps")


def _at(clause: Definition) -> str:
    if clause.start is not None:
        return "nowhere: a base clause gives its value outright"
    counter = clause.parameters[0].text
    return f"only at {counter if clause.successor else f'{counter} - 1'}"
