"""What every tactic shares: the budget, and the ways in which it ends without a proof."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gmpy2 import mpq


class NoProof(Exception):
    pass


class Unknown(NoProof):
    """Nothing was learnt."""


class Unconfirmed(Unknown):
    def __init__(self) -> None:
        super().__init__("a suspected counterexample was not confirmed")


class Counterexample(NoProof):
    """A goal fails at this point."""

    def __init__(self, point: Sequence[mpq]) -> None:
        self.point = list(point)
        self.points = [self.point]


class Vanishing(NoProof):
    """A term that must not be zero is zero somewhere on this short segment."""

    def __init__(self, start: Sequence[mpq], end: Sequence[mpq]) -> None:
        self.start, self.end = list(start), list(end)
        self.points = [self.start, self.end]


class Exhausted(Unknown):
    def __init__(self) -> None:
        super().__init__("the search ran out of effort")


class Budget:
    """A unit is about one operation on a short rational, with the Python around it."""

    def __init__(self, units: int) -> None:
        self.left = units

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            raise Exhausted

    @contextmanager
    def freely(self) -> Iterator[None]:
        """For work that finishes what a search has found."""
        left, self.left = self.left, 2**62
        try:
            yield
        finally:
            self.left = left

    @contextmanager
    def at_most(self, units: int) -> Iterator[None]:
        """Spend no more than this inside. Running out there ends the block, and nothing else."""
        kept = max(self.left - units, 0)
        self.left -= kept
        try:
            yield
        except Exhausted:
            if not kept:
                raise
        finally:
            self.left += kept
