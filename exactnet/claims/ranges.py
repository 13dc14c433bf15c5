"""An interval, once its ends are terms."""

from dataclasses import replace

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, quoted, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact
from ..kernel.terms import Terms
from .syntax import Factor

End = Poly | None  # None is infinite


def range_facts(factor: Factor, low: End, x: Poly, high: End) -> list[Fact]:
    facts = [] if low is None else [Fact(">" if factor.low_open else ">=", x - low)]
    facts += [] if high is None else [Fact(">" if factor.high_open else ">=", high - x)]
    return [*facts, Fact("integer", x)] if factor.integer else facts


def require_inhabited(terms: Terms, factor: Factor, low: End, high: End) -> None:
    if low is None or high is None:
        return
    if factor.integer:
        low = -terms.floor(-low)
    gap = Fact(">" if factor.low_open or factor.high_open else ">=", high - low)
    if not gap.holds_on(length := evaluate(terms, gap.poly)):
        plain = quoted(str(replace(factor, power=None)))
        require(not gap.fails_on(length), f"{plain} is empty")
        raise Rejected(f"{plain} may be empty: its ends cannot be told apart")
