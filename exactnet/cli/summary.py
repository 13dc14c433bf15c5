"""Many results, a row each."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..report.labels import label
from ..report.notes import note_on
from ..report.numbers import Rounding, decimal
from ..report.wording import USUAL, verdict, witness
from ..result import Enclosure, Result
from .detail import title
from .names import readable
from .terminal import clipped, table

_ID_COLUMN = 32
_DIGITS = 3


def summary(results: Sequence[Result]) -> list[str]:
    rows = [(_title(result), verdict(result), _finding(result)) for result in results]
    figures = any(_distance(result) or _sizes(result) for result in results)
    return table([("Result", "Verdict", "Certified (claimed)" if figures else ""), *rows])


def _title(result: Result) -> str:
    """The id and the parameters, packed into as few lines as they fit."""
    if result.id == "claim":
        return title(result)
    lines = [result.id]
    for name, text in result.parameters.items():
        if (name, text) not in USUAL:
            item = clipped(f"{name}={readable(text, {}).replace(' ', '')}", _ID_COLUMN - 2)
            if len(lines[-1]) + len(item) < _ID_COLUMN:
                lines[-1] += f" {item}"
            else:
                lines.append(f"  {item}")
    return "\n".join(lines)


def _finding(result: Result) -> str:
    if result.witness:
        return f"fails at {witness(result)}" if any(result.witness.values()) else ""
    if result.verdict == "unknown":
        return readable(result.reason or "", {})
    lines = [*_distance(result), *_sizes(result)]
    if result.scope == "all-parameters":
        lines.insert(0, f"holds for {note_on(result).covers or 'all parameters'}")
    return "\n".join(lines)


def _distance(result: Result) -> list[str]:
    measured = result.measured
    bound = f" ({_short(measured['bound'], 'up')})" if "bound" in measured else ""
    for key in ("sup_error", "error_upper_bound"):
        if key in measured:
            return [f"error <= {_short(measured[key], 'up')}{bound}"]
    if "l1_lower_bound" in measured:
        bound = f" ({_short(measured['bound'], 'down')})" if "bound" in measured else ""
        return [f"L1 distance >= {_short(measured['l1_lower_bound'], 'down')}{bound}"]
    return []


def _sizes(result: Result) -> list[str]:
    shown = [
        f"{'nodes' if key == 'size' else label(key)} "
        f"{_short(result.measured[key], 'up', 6)} ({_short(most, 'up', 6)})"
        for key, most in result.claimed.items()
        if key in ("width", "depth", "size", "degree") and key in result.measured
    ]
    return [", ".join(shown[start : start + 2]) for start in range(0, len(shown), 2)]


def _short(value: mpq | Enclosure, rounding: Rounding, digits: int = _DIGITS) -> str:
    if isinstance(value, Enclosure):
        value = value.upper if rounding == "up" else value.lower
    return decimal(value, rounding, digits)
