"""The limit on a search. It counts work and never time, so a request always ends the same way."""

from collections.abc import Iterator
from contextlib import contextmanager

from .outcomes import GaveUp


class Exhausted(GaveUp):
    def __init__(self) -> None:
        super().__init__("the search ran out of effort")


class Effort:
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
