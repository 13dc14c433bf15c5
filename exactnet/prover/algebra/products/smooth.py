"""The ranges and slopes of smooth gates. The whole prover shows each when a proof uses it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import permutations

from gmpy2 import mpq

from ....claims.sequent import Goal
from ....kernel.arithmetic.numbers import ONE
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact
from ....kernel.gates import GateName, Parameter
from ....kernel.terms import variables
from ...cells.tactic import lemma_in_one_variable
from ...proof.derivation import Theorem
from ...proof.gate_lemmas import RANGES
from ...tactic import Prover
from .case import Case, Finding
from .powers import exponents

_X, _Y = variables(2)
# The steepest rise and the steepest fall of each.
_SLOPES: dict[GateName, tuple[mpq, mpq]] = {
    "sigmoid": (mpq(1, 4), mpq(0)),
    "atan": (ONE, mpq(0)),
    "erf": (mpq(113, 100), mpq(0)),
    "sin": (ONE, ONE),
    "cos": (ONE, ONE),
}
_MOST_COMPARED = 4
_ONE_LEMMA = 5_000_000


class Smooth:
    """Only ranges are used without `has_slopes`, since the proof of a slope may come back here."""

    def __init__(self, prover: Prover, *, has_slopes: bool) -> None:
        self.prover, self.terms, self._has_slopes = prover, prover.terms, has_slopes
        self._ranges, self._slopes = cache(self._range_theorems), cache(self._slope_theorem)
        inverse = self.terms.inverse(_X)
        self.negative_inverse = self._covered([Fact(">", -_X)], [Fact("=", _X * inverse - 1)])

    def findings(self, case: Case, names: Sequence[int]) -> Iterator[Finding]:
        kinds: dict[GateName, list[Poly]] = {}
        for name in names:
            kind, arguments, parameter = self.terms.atoms[name]
            for theorem in self._ranges(kind, parameter) if kind in (*RANGES, "root") else ():
                yield from case.once(theorem, arguments)
            is_curved = kind in _SLOPES or (kind == "log" and not arguments[0].is_constant)
            if is_curved or (kind == "exp" and not exponents(self.terms, ((name, 1),))[0]):
                kinds.setdefault(kind, []).append(arguments[0])
        for kind, places in kinds.items() if self._has_slopes else ():
            known = Poly.of(int(kind == "log"))  # where its value is rational
            for pair in permutations([*places[:_MOST_COMPARED], known], 2):
                yield from case.once(
                    self._slopes(kind), [pair[0] - pair[1]] if kind == "exp" else pair
                )

    def _range_theorems(self, kind: GateName, parameter: Parameter) -> list[Theorem]:
        value = self.terms.apply(kind, _X, parameter=parameter)
        if kind == "root":
            return [self._covered([Fact(sign, _X)], [Fact(sign, value)]) for sign in (">=", ">")]
        ranges = [] if kind == "exp" else RANGES[kind](value, self.terms.apply("pi"))
        return [self._covered([], ranges)] if ranges else []

    def _slope_theorem(self, kind: GateName) -> Theorem:
        """How far the gate at x may lie above the gate at y."""
        terms, hypotheses = self.terms, list[Fact]()
        rise = terms.apply(kind, _X) - terms.apply(kind, _Y)
        if kind == "exp":  # at their difference
            most, rise = terms.apply(kind, _X), 1 + _X
        elif kind == "log":
            most, hypotheses = (
                terms.product(_X - _Y, terms.inverse(_Y)),
                [Fact(">", _X), Fact(">", _Y)],
            )
        else:
            most = terms.relu(_X - _Y) * _SLOPES[kind][0] + terms.relu(_Y - _X) * _SLOPES[kind][1]
        goal = Goal("", 1 if kind == "exp" else 2, tuple(hypotheses), [Fact(">=", most - rise)])

        def write() -> int:
            with self.prover.budget.freely(), self.prover.budget.limited(_ONE_LEMMA):
                return self.prover.write(self.prover.prove(goal))

        return Theorem(goal.hypotheses, goal.facts, write)

    def _covered(self, hypotheses: list[Fact], facts: list[Fact]) -> Theorem:
        write = partial(lemma_in_one_variable, self.prover.proof, hypotheses, facts)
        return Theorem(hypotheses, facts, write)
