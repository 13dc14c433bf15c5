"""Choosing the line through a domain along which a claim is drawn, and saying which it is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from ..claims.interpreter import Interpreter
from ..claims.syntax import Factor
from ..claims.values import Scope
from ..enclosure import Enclosure
from ..kernel.arithmetic.numbers import ZERO, ceiling, floor
from ..kernel.evaluation import evaluate
from .chart import SAMPLED, Series
from .wording import point as named

if TYPE_CHECKING:
    from ..result import Result

MOST_OUTPUTS = 4
UNBOUNDED = " The domain is unbounded, and only a part is drawn."


class Coordinate(NamedTuple):
    name: str
    factor: Factor
    low: mpq  # of the part that is drawn
    high: mpq
    value: mpq  # where it is held while another varies

    @property
    def is_open(self) -> tuple[bool, bool]:
        return self.factor.low_open, self.factor.high_open

    @property
    def is_bounded(self) -> bool:
        return bool(self.factor.low and self.factor.high)


def coordinates(
    interpreter: Interpreter,
    name: str,
    factors: Sequence[Factor],
    scope: Scope,
    given: Iterator[mpq],
    index: int = 0,
) -> Iterator[Coordinate]:
    """An irrational end is rounded inward, and an infinite one is put well past the given value."""
    for factor in factors:
        left, right, power = (
            end and evaluate(interpreter.terms, interpreter.scalar(end, scope), (), 64)
            for end in (factor.low, factor.high, factor.power)
        )
        anchor = left.high if left else right.low if right else ZERO
        for _ in range(int(power.low) if power else 1):
            value = next(given, None)
            reach = max(
                mpq(5), 4 * abs(anchor), 2 * abs((anchor if value is None else value) - anchor)
            )
            low, high = (
                left.high if left else anchor - reach,
                right.low if right else anchor + reach,
            )
            usual = low + (high - low) * mpq((7 + 6 * index) % 10, 10)  # unlike its neighbours
            if factor.integer:
                low, high = mpq(ceiling(low)), mpq(floor(high))
                usual = max(low, mpq(floor(usual)))
            yield Coordinate(name, factor, low, high, usual if value is None else value)
            index += 1


def marked(result: Result) -> tuple[str, list[mpq]]:
    if result.witness is not None and "pole" in result.witness:
        pole = result.witness["pole"]
        return "singularity", [pole.lower] if isinstance(pole, Enclosure) else pole[0]
    worst = result.worst if "sup_error" in result.measured else None
    fields = result.witness or worst or result.example or {}
    finite = [x for x in fields.get("x", []) if isinstance(x, mpq)]
    return "counterexample" if result.witness else "worst point", finite


def held_fixed(axis: str, values: Sequence[mpq], names: Sequence[str]) -> str:
    if len(values) > 5:
        return f", as {axis} varies with the other variables held fixed"
    return f", as {axis} varies with {named(values, names)}" if values else ""


def remarks(series: Sequence[Series]) -> str:
    if not series[0].curve.joined:
        return f" The samples are not joined, since there may be jumps between them. {SAMPLED}"
    has_jumps = any(each.curve.open for each in series)
    return (
        f" At a jump, the filled end is the value taken. {SAMPLED}" if has_jumps else f" {SAMPLED}"
    )
