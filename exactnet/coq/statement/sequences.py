"""A sequence that the claim leaves arbitrary is a function, over which the theorem ranges."""

from collections.abc import Mapping
from functools import partial

from gmpy2 import mpq

from ..errors import NotCovered
from .syntax import ALWAYS, Law, Symbol, Text, Tree, applied, compare, literal, natural, real
from .values import Typing
from .words import FIRST, number

_LONGEST = 4000


class AnyFunction:
    """It is on nat if every index is a nat, so that no two entries are taken for one."""

    def __init__(self, name: str, number: int, typing: Typing) -> None:
        self.name, self.is_on_nat = name, typing.offer((name, "index"))
        if self.is_on_nat:
            typing.want((name, "index"))
        self.type = "nat -> R" if self.is_on_nat else "R -> R"
        self.symbol = Symbol(partial(self._show, name), gate=("entry", (mpq(number),)), detail=self)
        self.symbol.counts = FIRST if self.is_on_nat else frozenset()
        self.range = ALWAYS  # about real variable 0
        self.values: list[Tree] = []  # in a refutation, from index 0. The last goes on for ever.

    @property
    def law(self) -> Law:
        """That every entry is in the range. The file has that as a hypothesis."""
        return Law(
            self.range.at({real(0): self.symbol(real(0))}), f"exact (range_of_{self.name} _)"
        )

    def pin(self, given: Mapping[int, mpq]) -> None:
        """Make it the counterexample's. Any other entry repeats one of these, so it is in range."""
        if not (given and self.is_on_nat and 0 <= min(given) <= max(given) <= _LONGEST):
            raise NotCovered(f"a refutation that does not give {self.name} at indices 0, 1, 2, ...")
        other = given[max(given)]
        self.values = [number(given.get(index, other)) for index in range(max(given) + 1)]

    def value_at(self, index: int) -> Law:
        value = self.values[min(index, len(self.values) - 1)]
        return Law(compare(self.symbol(natural(literal(index))), "=", value), "reflexivity")

    def entry(self, typing: Typing, index: Tree) -> Tree:
        return self.symbol(typing.count(index, (self.name, "index")) if self.is_on_nat else index)

    def _show(self, name: str, index: Text) -> Text:
        is_sum = self.is_on_nat and (index.level > 10 or index.text.isdigit())
        return applied(name, Text(f"{index.within(0)}%nat") if is_sum else index)
