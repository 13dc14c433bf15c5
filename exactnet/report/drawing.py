"""Charts as SVG, through matplotlib. This is the only place where exact numbers become floats."""

import io
import math
from collections.abc import Sequence
from typing import Any

import matplotlib
from gmpy2 import mpq
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ..kernel.arithmetic.numbers import ONE, ZERO
from .chart import Bars, Chart, Panel, Point, Series
from .numbers import decimal

COLOURS = {
    "approximant": "#1f6fc4",
    "target": "#22272e",
    "error": "#c8412b",
    "bound": "#2f8a4c",
    "rival": "#c98500",
}
# On top of matplotlib's defaults, so that a user's own settings cannot switch on TeX.
STYLE: Any = {
    **matplotlib.rcParamsDefault,
    "font.size": 10.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "svg.hashsalt": "exactnet",
}
del STYLE["backend"]
_WIDTH, _PANEL_HEIGHT = 6.2, 2.2  # inches
_MOST_END_MARKS = 40


def _log10(value: mpq) -> float:
    return math.log10(int(value.numerator)) - math.log10(int(value.denominator))


class _Scale:
    """Brings any exact values into the range of floats, and says in the axis label how."""

    def __init__(self, values: Sequence[mpq], logarithmic: bool) -> None:
        positive = [value for value in values if value > 0]
        self.logarithmic = logarithmic and bool(positive) and max(positive) > 20 * min(positive)
        self.is_vast = any(abs(_log10(value)) > 999 for value in positive)
        self.is_whole = all(value.denominator == 1 for value in values)
        low, high = min(values, default=ZERO), max(values, default=ZERO)
        size = max(abs(low), abs(high))
        self.origin = low if ZERO < high - low < size / 10**4 else ZERO
        size = high - low if self.origin else size
        power = math.floor(_log10(size)) if size else 0
        self.power = 0 if -3 < power < 5 else power
        self.unit = mpq(10) ** self.power if self.power >= 0 else ONE / mpq(10) ** -self.power

    def __call__(self, value: mpq) -> float:
        if self.logarithmic:
            return _log10(value) if value > 0 else math.nan
        return float((value - self.origin) / self.unit)

    def describe(self, axis: Any, label: str) -> None:
        if self.logarithmic and self.is_vast:
            label = f"log10 of {label}"
            axis.set_major_formatter("{x:.0f}")
            axis.set_tick_params(labelsize=8)
        elif self.logarithmic:
            axis.set_major_formatter(FuncFormatter(lambda power, _: _power_of_ten(power)))
        else:
            label += f" above {decimal(self.origin, 'nearest')}" if self.origin else ""
            label += f" (×1e{self.power})" if self.power else ""
        whole = self.logarithmic or self.is_whole
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1))
        axis.set_label_text(label)


def _power_of_ten(power: float) -> str:
    return f"{10**power:g}" if -3 <= power <= 3 else f"1e{power:.0f}"


def svg(chart: Chart | Bars) -> bytes:
    with matplotlib.rc_context(STYLE):
        return saved(_bars(chart) if isinstance(chart, Bars) else _chart(chart))


def saved(figure: Figure) -> bytes:
    """Without the date, so that equal figures give equal bytes."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()


def _chart(chart: Chart) -> Figure:
    height = _PANEL_HEIGHT * len(chart.panels) + 1
    figure = Figure((_WIDTH, height))
    # Fixed margins: an automatic layout would double the time of a long sweep's pages.
    figure.subplots_adjust(0.135, 0.55 / height, 0.97, 1 - 0.38 / height, hspace=0.3)
    rows = figure.subplots(len(chart.panels), sharex=True, squeeze=False)[:, 0]
    across = _Scale([x for panel in chart.panels for x, _ in _points(panel)], chart.logarithmic)
    for axes, panel in zip(rows, chart.panels, strict=True):
        _panel(axes, panel, across)
        if chart.mark is not None:
            label = chart.mark[0] if axes is rows[0] else None
            axes.axvline(across(chart.mark[1]), color="#7a4fb3", ls=":", lw=1.4, label=label)
        handles, labels = axes.get_legend_handles_labels()
        once = dict(zip(labels, handles, strict=True))
        axes.legend(
            once.values(),
            once.keys(),
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=len(once),
            borderaxespad=0,
            columnspacing=1.1,
            handlelength=1.5,
            handletextpad=0.5,
            fontsize=9.5,
        )
    across.describe(rows[-1].xaxis, chart.label)
    return figure


def _points(panel: Panel) -> list[Point]:
    return [point for series in panel.series for run in series.curve.runs for point in run]


def _panel(axes: Axes, panel: Panel, across: _Scale) -> None:
    values = sorted(y for _, y in _points(panel))
    if panel.has_pole:
        values = values[len(values) // 25 : len(values) - len(values) // 25]
    values += [-panel.band, panel.band] if panel.band else []
    up = _Scale(values, panel.logarithmic)
    low, high = min(values), max(values)
    reach = 3 * (high - low) or abs(high) or ONE  # beyond the frame, but within a float's range

    def placed(points: Sequence[Point]) -> tuple[list[float], list[float]]:
        return (
            [across(x) for x, _ in points],
            [up(min(max(y, low - reach), high + reach)) for _, y in points],
        )

    for series in panel.series:
        for run in series.curve.runs:
            axes.plot(*placed(run), label=series.label, **_look(series, len(run)))
        if len(series.curve.open) <= _MOST_END_MARKS:
            colour = COLOURS[series.role]
            for ends, fill in ((series.curve.open, "white"), (series.curve.closed, colour)):
                axes.plot(*placed(ends), "o", ms=4, mec=colour, mfc=fill)
    if panel.band:
        shade: Any = {"facecolor": "#e0f1e4", "edgecolor": COLOURS["bound"], "linewidth": 0.6}
        axes.axhspan(up(-panel.band), up(panel.band), label=panel.band_label, zorder=0, **shade)
    if panel.has_pole and low < high:
        margin = (up(high) - up(low)) / 10
        axes.set_ylim(up(low) - margin, up(high) + margin)
    up.describe(axes.yaxis, panel.label)


def _look(series: Series, count: int) -> dict[str, Any]:
    look: dict[str, Any] = {"color": COLOURS[series.role]}
    if series.curve.joined:
        dashed = series.role in ("target", "bound")
        return look | {"lw": 1.1 if dashed else 1.5, "ls": "--" if dashed else "-"}
    size = 4.5 if count <= 70 else 2
    if series.role == "target":  # a ring, so that a dot at the same place shows through it
        return look | {"ls": "", "marker": "o", "mfc": "none", "ms": size * 1.8, "mew": size / 6}
    return look | {"ls": "", "marker": "o", "ms": size, "mew": 0}


def _bars(bars: Bars) -> Figure:
    figure = Figure((_WIDTH, 1 + 0.45 * len(bars.shares)), layout="constrained")
    axes = figure.subplots()
    percentages = [float(min(share, mpq(2)) * 100) for _, share in bars.shares]
    drawn = axes.barh([name for name, _ in bars.shares], percentages, 0.55)
    axes.bar_label(
        drawn, [f"{decimal(100 * share, 'up', 3)}%" for _, share in bars.shares], padding=3
    )
    axes.axvline(100, color=COLOURS["bound"], ls="--", lw=1.1)
    axes.set(xlim=(0, 1.2 * max(100, *percentages)), xlabel="certified, in % of claimed")
    axes.invert_yaxis()
    return figure
