"""Charts as SVG. Positions are worked out in exact numbers, so no value is too large to draw."""

import math
from collections.abc import Sequence
from typing import Any

from gmpy2 import mpq

from ..kernel.arithmetic.numbers import ONE, ZERO, ceiling, floor
from .chart import Chart, Panel, Point
from .html import render
from .numbers import decimal

COLOURS = {
    "approximant": "#1f6fc4",
    "target": "#22272e",
    "error": "#c8412b",
    "bound": "#2f8a4c",
    "rival": "#c98500",
}
_LEFT, _RIGHT, _TOP, _BOTTOM = 84, 536, 30, 190  # of a panel's frame
_LEGEND = 66  # characters


def _log10(value: mpq) -> mpq:
    return mpq(math.log10(int(value.numerator)) - math.log10(int(value.denominator)))


class _Axis:
    """From values to pixels, with ticks at round numbers."""

    def __init__(
        self, values: Sequence[mpq], label: str, logarithmic: bool, start: int, end: int
    ) -> None:
        positive = [value for value in values if value > 0] if logarithmic else []
        self._is_log = bool(positive) and max(positive) > 20 * min(positive)
        low, high = min(positive or values), max(values)
        low, high = (_log10(low), _log10(high)) if self._is_log else (min(values), high)
        margin = (high - low) / 20 or abs(high) / 2 or ONE
        low, high = low - margin, high + margin
        self._low, self._start, self._scale = low, start, 10 * (end - start) / (high - low)

        unit = mpq(10) ** int(floor(_log10((high - low) / 6)))
        step = next(unit * n for n in (1, 2, 5, 10, 20) if 6 * unit * n >= high - low)
        if self._is_log or (high - low > 1 and all(value.denominator == 1 for value in values)):
            step = max(step, ONE)
        ticks = [step * n for n in range(ceiling(low / step), floor(high / step) + 1)]
        origin = ticks[0] if abs(ticks[0]) > 10**4 * step and not self._is_log else ZERO
        self.label = f"{label}, above {decimal(origin, 'nearest', 12)}" if origin else label
        self.ticks = [(self._pixel(tick), self._tick(tick - origin)) for tick in ticks]

    def __call__(self, value: mpq) -> float:
        if not self._is_log:
            return self._pixel(value)
        return self._pixel(_log10(value)) if value > 0 else 2000

    def _pixel(self, value: mpq) -> float:
        tenths = int((value - self._low) * self._scale)
        return (10 * self._start + max(-20_000, min(tenths, 20_000))) / 10

    def _tick(self, value: mpq) -> str:
        if self._is_log and abs(value) > 3:
            return f"1e{value}"
        return decimal(mpq(10) ** int(value) if self._is_log else value, "nearest", 5)


def svg(chart: Chart) -> str:
    places = [x for panel in chart.panels for x, _ in _points(panel)]
    places += [chart.mark[1]] if chart.mark and not chart.logarithmic else []
    across = _Axis(places, chart.label, chart.logarithmic, _LEFT, _RIGHT)
    frame = {"left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM}
    panels = [(panel, _upward(panel)) for panel in chart.panels]
    return render(
        "chart.svg",
        chart=chart,
        across=across,
        panels=panels,
        colours=COLOURS,
        path=_path,
        legend=_legend,
        **frame,
    )


def bars(shares: Sequence[tuple[str, mpq]]) -> str:
    """For each quantity, its certified value as a share of the claimed one."""
    rows = [
        (name, int(200 * min(share, mpq(3, 2))), decimal(100 * share, "up", 3))
        for name, share in shares
    ]
    return render("bars.svg", rows=rows, colours=COLOURS)


def _points(panel: Panel) -> list[Point]:
    return [point for series in panel.series for run in series.curve.runs for point in run]


def _upward(panel: Panel) -> _Axis:
    values = [y for _, y in _points(panel)]
    if panel.has_pole:
        values.sort()
        inner = values[len(values) // 25 : len(values) - len(values) // 25]
        values = inner if values[-1] - values[0] > 4 * (inner[-1] - inner[0]) > 0 else values
    values += [-panel.band[1], panel.band[1]] if panel.band else []
    return _Axis(values, panel.label, panel.logarithmic, _BOTTOM, _TOP)


def _path(points: Sequence[Point], across: _Axis, up: _Axis, joined: bool) -> str:
    """A dot is a line of length 0, with round ends."""
    pairs = [f"{across(x):g} {up(y):g}" for x, y in points]
    return f"M{' '.join(pairs)}h0" if joined else "".join(f"M{pair}h0" for pair in pairs)


def _legend(panel: Panel, mark: tuple[str, Any] | None) -> list[tuple[str, str, str]]:
    """Each entry's colour, sign and label. The longest labels are cut until all fit."""
    signs = {(True, True): "– –", (True, False): "—", (False, True): "○", (False, False): "●"}
    entries = [
        (COLOURS[role], signs[curve.joined, role in ("target", "bound")], label)
        for label, role, curve in panel.series
    ]
    entries += [("#b5dcbf", "■", panel.band[0])] if panel.band else []
    entries += [("#7a4fb3", "¦", mark[0])] if mark else []
    entries, most = list(dict.fromkeys(entries)), _LEGEND
    while most > 4 and sum(min(len(label), most) + 5 for *_, label in entries) > _LEGEND:
        most -= 1
    return [
        (c, sign, label if len(label) <= most else f"{label[: most - 1]}…")
        for c, sign, label in entries
    ]
