"""What every tactic shares: its shape, the prover that it may call, the budget and the outcomes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gmpy2 import mpq

if TYPE_CHECKING:
    from ..claims.sequent import Goal
    from .probes import Profile
    from .proof.certificate import Proof
    from .proof.derivation import Theorem

# Gives a theorem that assumes some of the goal's hypotheses and shows its facts, or raises NoProof.
Tactic = Callable[["Prover", "Goal"], "Theorem"]

CLAIM_BUDGET = 50_000_000  # about a minute
_UNITS_PER_SECOND = 1_500_000  # more than are spent, so that a time-out is used in full
_UNITS_PER_GATE, _MOST_FOR_GATES = 750, 25_000_000  # for reading a network


class Prover(ABC):
    """What a tactic may ask. Whatever it spends comes out of `budget`."""

    def __init__(self, proof: Proof) -> None:
        self.proof, self.terms, self.budget = proof, proof.terms, proof.budget

    @abstractmethod
    def prove(self, goal: Goal) -> Theorem:
        """Run the whole schedule. The theorem has exactly the goal's hypotheses and facts."""

    @abstractmethod
    def profile(self, goal: Goal) -> Profile:
        """The goal's measurements, each worked out once."""

    @abstractmethod
    def refute(self, goal: Goal, point: Sequence[mpq]) -> None:
        """Raise Counterexample if the kernel's own evaluation shows that the goal fails there."""

    @abstractmethod
    def write(self, theorem: Theorem) -> int:
        """The number of the theorem's lemma. It is lost if the attempt in hand fails."""

    def attempt(self, goal: Goal, units: int) -> Theorem | None:
        """For a guess, which may be false or too hard."""
        try:
            with self.budget.limited(units):
                return self.prove(goal)
        except NoProof:
            return None


class NoProof(Exception):
    pass


class Unknown(NoProof):
    """Nothing was learnt."""


class Inapplicable(Unknown):
    """The goal is not of the tactic's kind, so the tactic goes unmentioned in a reason."""


class Hopeless(Unknown):
    """The goal is false, but has no witness that the kernel takes. No other tactic need try."""


class Open(Unknown):
    """The schedule could not decide a goal. `tried` has each tactic's name and its failure."""

    def __init__(self, goal: Goal, tried: dict[str, Unknown]) -> None:
        super().__init__("a subgoal is open")
        self.goal, self.tried = goal, tried
        self.spelled = ""  # its facts, once a reason has needed them


class Exhausted(Unknown):
    def __init__(self) -> None:
        super().__init__("the search ran out of effort")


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


class Budget:
    """The limit on a search. It counts work and never time, so a request always ends the same way.

    A unit is about one operation on a short rational with the Python around it: a microsecond.
    """

    def __init__(self, units: int) -> None:
        self.left = units
        self._spare = max(units, CLAIM_BUDGET) // 2  # for all the work that is done `freely`
        self.shortfalls = 0  # how often it has run out. A failure without one would only recur.

    @staticmethod
    def for_claim(gates: int, seconds: float | None = None) -> Budget:
        longest = max(CLAIM_BUDGET, int((seconds or 0) * _UNITS_PER_SECOND))
        return Budget(longest + min(_UNITS_PER_GATE * gates, _MOST_FOR_GATES))

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            self.shortfalls += 1
            raise Exhausted

    @contextmanager
    def freely(self) -> Iterator[None]:
        """For work that finishes what a search has found. It has one allowance of its own."""
        left, spare = self.left, self._spare
        self.left = spare
        try:
            yield
        finally:
            self._spare -= spare - self.left
            self.left = left

    @contextmanager
    def limited(self, units: int) -> Iterator[None]:
        """Only so much is left inside."""
        kept = max(self.left - units, 0)
        self.left -= kept
        try:
            yield
        finally:
            self.left += kept

    @contextmanager
    def at_most(self, units: int) -> Iterator[None]:
        """Spend no more than this inside. Running out there ends the block, and nothing else."""
        is_all = units >= self.left
        try:
            with self.limited(units):
                yield
        except Exhausted:
            if is_all:
                raise
