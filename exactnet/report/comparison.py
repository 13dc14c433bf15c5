"""What was claimed, beside what the kernel derived, and the slack between them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from ..enclosure import Enclosure
from .labels import LABELS, label, show_measure
from .notes import note_on
from .numbers import decimal, show

if TYPE_CHECKING:
    from ..result import Result

# The measures that `bound` is about. The first one present is the result's headline.
BOUNDED = ("l1_lower_bound", "sup_error", "error_upper_bound", "error_at_witness")


class Row(NamedTuple):
    key: str
    quantity: str
    claimed: str
    certified: str
    slack: str


def ends(value: mpq | Enclosure) -> Enclosure:
    return value if isinstance(value, Enclosure) else Enclosure(value, value)


def bounded_key(result: Result) -> str | None:
    return next((key for key in BOUNDED if key in result.measured), None)


def budget_mark(result: Result, key: str) -> str:
    """A limit that the paper does not state must not pass for its claim."""
    return " (our budget)" if key in note_on(result).budgets else ""


def rows(result: Result) -> list[Row]:
    """The error or distance first, then the sizes with a limit, then the other measures."""
    order, main = list(LABELS), bounded_key(result)
    keys = sorted(
        (key for key in result.measured if key != "bound" or main is None),
        key=lambda key: (
            key != main,
            "error" not in key,
            key not in result.claimed,
            order.index(key) if key in order else len(order),
        ),
    )
    return [_row(result, key, key == main) for key in keys]


def _row(result: Result, key: str, is_main: bool) -> Row:
    value, claimed, slack = result.measured[key], "", ""
    if is_main and "bound" in result.measured:
        bound, from_below = result.measured["bound"], key == "l1_lower_bound"
        claimed = f"{'≥' if from_below else '≤'} {show(bound)}"
        slack = _slack(ends(value), ends(bound), key)
    elif key in result.claimed:
        spare = result.claimed[key] - ends(value).upper
        claimed = f"≤ {show(result.claimed[key], 'up')}{budget_mark(result, key)}"
        slack = f"{show(spare, 'down')} to spare" if spare else "none"
    relative = "relative " * (result.parameters.get("relative") == "true" and key != "l1_error")
    quantity = label(key).replace("error", f"{relative}error")
    quantity = "least size" if (result.id, key) == ("best", "size") else quantity
    return Row(key, quantity, claimed, show_measure(key, value), slack)


def _slack(value: Enclosure, bound: Enclosure, key: str) -> str:
    """Each ratio is rounded down, so that it understates the gap."""
    if key == "l1_lower_bound":
        return f"{_ratio(value.lower, bound.upper)} times the claim"
    if value.lower > bound.upper:
        over = f": {_ratio(value.lower, bound.upper)} times the bound" if bound.upper else ""
        return f"exceeded{over}"
    if key == "sup_error" and value.lower == bound.upper:
        return "none: the bound is sharp"
    if not value.upper:
        return "all of it: the error is 0"
    ratio = _ratio(bound.lower, value.upper)
    if key == "sup_error":
        return "less than 1%" if ratio == "1" else f"a factor of {ratio}"
    return "not known" if ratio == "1" else f"a factor of at least {ratio}"


def _ratio(top: mpq, bottom: mpq) -> str:
    return decimal(top / bottom, "down", 3)
