"""What is known of a symbol that is defined by recursion on its first argument."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from .syntax import Law, Symbol, Tree, counter, literal, natural, real, successor

PREVIOUS = natural(counter(0))  # in a step, whose own counter is NEXT
NEXT = natural(successor(counter(0)))


@dataclass(eq=False)
class Recursion:
    """Symbols that are defined together, in the order that the kernel has them."""

    name: str
    start: int
    members: list[Symbol] = field(default_factory=list)
    guards: list[Symbol] = field(
        default_factory=list
    )  # that they are defined, unless they always are

    @property
    def past_start(self) -> tuple[Tree, ...]:
        """The premise of a step."""
        return (Tree("UpTo", (literal(self.start), counter(0))),) if self.start else ()


class Clauses(NamedTuple):
    """The base's variables are the other arguments. The step's also include the previous count."""

    recursion: Recursion
    base: Law
    step: Law


def other_arguments(symbol: Symbol) -> list[Tree]:
    return [real(index) for index in range(symbol.arity - 1)]
