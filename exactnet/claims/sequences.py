"""Sequences that a claim leaves arbitrary, and the values that a refutation gives to them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from gmpy2 import mpq

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import at, quoted, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact
from ..kernel.recursion import entry
from ..kernel.terms import variable
from ..kernel.work import spend
from .ranges import range_facts, require_inhabited
from .syntax import AnySequence

if TYPE_CHECKING:
    from .interpreter import Interpreter

_ENTRY = re.compile(r"(.+)\[(0|-?[1-9][0-9]{0,17})\]")
_INPUT = "the input of "  # no user's name has a space


class Entries(tuple[Poly, ...]):
    """A sequence's name, on its way to the index that follows it."""

    name: str

    def __new__(cls, name: str) -> Entries:
        self = super().__new__(cls)
        self.name = name
        return self


class Sequences:
    """`pinned` is what is left of the instance once the declared sequences have taken theirs."""

    def __init__(self, interpreter: Interpreter, instance: Mapping[str, mpq]) -> None:
        self._interpreter, self.pinned = interpreter, dict(instance)
        self._inputs = {key: self.pinned.pop(key) for key in instance if key.startswith(_INPUT)}
        self.numbers: dict[str, int] = {}
        self.given: dict[tuple[str, int], mpq] = {}

    @property
    def readers(self) -> set[str]:
        """The names whose values depend on a sequence."""
        found = set(self.numbers)
        for name, declaration in self._interpreter.declared.items() if found else ():
            spend(1 + sum(1 for part in declaration.expressions for _ in part.operations))
            if not found.isdisjoint(declaration.names):
                found.add(name)
        return found

    def declare(self, sequence: AnySequence) -> None:
        interpreter, name, factor = self._interpreter, sequence.name.text, sequence.range
        terms = interpreter.terms
        low, high = (end and interpreter.constant(end) for end in (factor.low, factor.high))
        with at(sequence.name.place):
            require_inhabited(terms, factor, low, high)  # or else its range would prove anything
        facts = tuple(range_facts(factor, low, variable(0), high))
        self.numbers[name] = terms.sequences.number((name, facts))
        spend(len(self.pinned))
        matches = filter(None, map(_ENTRY.fullmatch, self.pinned))
        for index in sorted(int(match[2]) for match in matches if match[1] == name):
            value = self.given[name, index] = self.pinned.pop(f"{name}[{index}]")
            is_inside = all(fact.holds_on(evaluate(terms, fact.poly, [value])) for fact in facts)
            require(is_inside, f"the instance puts {quoted(f'{name}[{index}]')} outside its range")

    def any_input(self, family: str, index: int) -> Poly:
        """A number about which nothing is known, unless a refutation gives it a value."""
        terms, name = self._interpreter.terms, _INPUT + family
        if (value := self._inputs.get(f"{name}[{index}]")) is None:
            return entry(terms, terms.sequences.number((name, ())), Poly.of(index))
        self.given[name, index] = value
        return Poly.of(value)

    def entry(self, name: str, index: Poly) -> Poly:
        interpreter = self._interpreter
        if not interpreter.counting.is_integer(index):
            interpreter.operations.need(Fact("integer", index), defining=False)
        elif index.is_constant and (name, int(index.constant)) in self.given:
            return Poly.of(self.given[name, int(index.constant)])
        return entry(interpreter.terms, self.numbers[name], index)
