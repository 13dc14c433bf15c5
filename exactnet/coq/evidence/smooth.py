"""Facts about exp, log, roots and the trigonometric functions, which need an enclosure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.rules.sign import RATIONAL_GATES
from ...kernel.terms import Terms
from ..errors import NotCovered
from .cells import BRANCHING, Cell
from .derivation import Derivation

if TYPE_CHECKING:
    from .covers import Move


def prove_on(cell: Cell, goal: Fact, move: Move) -> None:
    """Make the goal known in the cell's derivation. The move is the certificate's reason for it."""
    raise _refusal(cell.proof.terms, [goal.poly])


def refute_constants(proof: Derivation, facts: Sequence[Fact]) -> None:
    """End the derivation. These facts are known and read no variable, and one is false."""
    raise _refusal(proof.terms, [fact.poly for fact in facts])


def _refusal(terms: Terms, polys: Sequence[Poly]) -> NotCovered:
    gates = sorted(terms.gates(polys) - {*RATIONAL_GATES, *BRANCHING})
    return NotCovered(f"an enclosure of {' and '.join(gates)}")
