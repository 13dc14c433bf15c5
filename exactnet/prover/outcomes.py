"""The ways in which a search ends without a proof."""

from collections.abc import Sequence

from gmpy2 import mpq


class NoProof(Exception):
    pass


class GaveUp(NoProof):
    """Nothing was learnt."""


class Unconfirmed(GaveUp):
    def __init__(self) -> None:
        super().__init__("a suspected counterexample was not confirmed")


class Violation(NoProof):
    """A goal fails at this point."""

    def __init__(self, point: Sequence[mpq]) -> None:
        self.point = list(point)
        self.points = [self.point]


class Vanishing(NoProof):
    """A term that must not be zero is zero somewhere on this short segment."""

    def __init__(self, start: Sequence[mpq], end: Sequence[mpq]) -> None:
        self.start, self.end = list(start), list(end)
        self.points = [self.start, self.end]
