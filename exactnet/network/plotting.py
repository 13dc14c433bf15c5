"""A network's outputs as a matplotlib figure. Values are exact until they are drawn."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

import numpy as np
from gmpy2 import mpq
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import BadInput
from .pieces import Piece

if TYPE_CHECKING:
    from .network import Network

# Primes, so that the samples do not all fall on the teeth of a sawtooth.
_STEPS, _PLANE_STEPS = 997, 97
_MOST_PIECES, _MOST_MARKED = 4096, 64
_MOST_OUTPUTS = 12


class _ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        """Jupyter draws a plain Figure only once pyplot has been used."""
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


def plot(network: Network, low: mpq, high: mpq, axes: Axes | None) -> Figure:
    """See `Network.plot`."""
    inputs, outputs = network.flat.inputs, len(network.flat.outputs)
    if inputs > 2 or outputs > (_MOST_OUTPUTS if inputs == 1 else 1):
        raise BadInput(
            f"a plot shows one input and up to {_MOST_OUTPUTS} outputs, or two inputs and one "
            f"output, not {inputs} and {outputs}; fix the others with a Builder"
        )
    if low >= high:
        raise BadInput("the low end must be below the high end")
    axes = axes or _ShownFigure(figsize=(6, 3.6), layout="constrained").add_subplot()
    try:
        (_curves if inputs == 1 else _heat_map)(axes, network, low, high)
    except OverflowError:
        raise BadInput("a value is too large to draw") from None
    figure: Any = axes.figure
    return figure.figure if isinstance(figure.figure, Figure) else figure


def _samples(network: Network, points: Sequence[Sequence[mpq]]) -> Any:
    """A row of floats for each point. Where the network is undefined, they are NaN."""
    count = len(network.flat.outputs)

    def at(point: Sequence[mpq]) -> Any:
        with suppress(BadInput):
            return network(point)
        return math.nan if count == 1 else [math.nan] * count

    try:
        values = network.evaluate_many(points)
    except BadInput:
        values = list(map(at, points))
        if all(np.isnan(_floats(values, count)[:, 0])):
            raise
    return _floats(values, count)


def _floats(values: list[Any], count: int) -> Any:
    return np.array([list(map(float, row if count > 1 else [row])) for row in values])


def _ticks(low: mpq, high: mpq, steps: int) -> list[mpq]:
    return [low + (high - low) * k / steps for k in range(steps + 1)]


def _curves(axes: Axes, network: Network, low: mpq, high: mpq) -> None:
    count = len(network.flat.outputs)
    try:
        exact = [network.pieces(low, high, output=k, limit=_MOST_PIECES) for k in range(count)]
    except BadInput:  # it is curved, or has too many pieces to draw
        xs = _ticks(low, high, _STEPS)
        axes.plot(list(map(float, xs)), _samples(network, [[x] for x in xs]))
        axes.set_xlabel(f"x ({_STEPS + 1} samples)")
        lines = list(axes.lines[-count:])
    else:
        lines = [_draw_pieces(axes, pieces) for pieces in exact]
        axes.set_xlabel("x")
    if count > 1:
        axes.legend(lines, [f"output {k + 1}" for k in range(count)])
    axes.grid(alpha=0.3)


def _draw_pieces(axes: Axes, pieces: list[Piece]) -> Any:
    """A jump is a gap, with a full dot at the end that owns the point and a hollow one opposite."""
    corners: list[tuple[Any, Any]] = [(pieces[0].low, pieces[0](pieces[0].low))]
    dots: dict[bool, list[tuple[mpq, mpq]]] = {False: [], True: []}
    for left, right in pairwise(pieces):
        x = right.low
        corners.append((x, left(x)))
        if left(x) != right(x):
            corners += [(math.nan, math.nan), (x, right(x))]
            dots[left.high_closed].append((x, left(x)))
            dots[right.low_closed].append((x, right(x)))
    corners.append((pieces[-1].high, pieces[-1](pieces[-1].high)))
    (line,) = axes.plot(*np.array(corners, float).T)
    for is_closed, points in dots.items():
        if 0 < len(points) <= _MOST_MARKED:
            colour = line.get_color()
            fill = colour if is_closed else "white"
            axes.plot(*np.array(points, float).T, "o", color=colour, markerfacecolor=fill, ms=4)
    return line


def _heat_map(axes: Axes, network: Network, low: mpq, high: mpq) -> None:
    ticks = _ticks(low, high, _PLANE_STEPS)
    values = _samples(network, [(x1, x2) for x2, x1 in product(ticks, ticks)])
    sides = list(map(float, ticks))
    mesh = axes.pcolormesh(sides, sides, values.reshape(len(ticks), -1), rasterized=True)
    axes.figure.colorbar(mesh, ax=axes)
    axes.set(xlabel="x1", ylabel="x2", aspect="equal")
