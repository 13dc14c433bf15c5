"""A sequence that the claim leaves arbitrary is a function, over which the theorem ranges."""

from functools import partial

from gmpy2 import mpq

from .syntax import ALWAYS, Law, Symbol, Text, Tree, applied, real
from .values import Typing
from .words import FIRST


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

    @property
    def law(self) -> Law:
        """That every entry is in the range. The file has that as a hypothesis."""
        return Law(
            self.range.at({real(0): self.symbol(real(0))}), f"exact (range_of_{self.name} _)"
        )

    def entry(self, typing: Typing, index: Tree) -> Tree:
        return self.symbol(typing.count(index, (self.name, "index")) if self.is_on_nat else index)

    def _show(self, name: str, index: Text) -> Text:
        is_sum = self.is_on_nat and (index.level > 10 or index.text.isdigit())
        return applied(name, Text(f"{index.within(0)}%nat") if is_sum else index)
