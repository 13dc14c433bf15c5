"""Bounds on neurons, and on sums of them, over many cells at once.

In each array the neurons run down and the cells, or the sums to be bounded, run across.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arithmetic.interval import Interval
from ...arithmetic.numbers import two_to
from ...errors import require
from ...work import spend
from .fixed_point import LARGEST, Columns, FixedPoint, Integers, checked, integers, norms, zeros
from .layers import Layout
from .relaxations import Relaxer

DEFAULT_SLOPE = 255  # any smaller byte k stands for the slope k / 254
_CHUNK = 2**17  # entries of one array; it changes no result


class Cells(NamedTuple):
    """At every point of a cell, each neuron's argument z has low <= z < high."""

    low: Integers
    high: Integers
    slopes: Integers  # these three are the neurons' `Lines`
    offsets: Integers
    values: Integers
    # By layer, in units. The first is how far off a sum can be if each weight that the layer
    # reads is off by one unit. The second is how far too high, if each factor of its z is one low.
    noise: Integers
    shortage: Integers
    loose: NDArray[np.bool_]  # where a gate's two lines differ
    empty: NDArray[np.bool_]

    def take(self, which: Integers) -> Cells:
        return Cells(*(array.take(which, axis=-1) for array in self))  # type: ignore[arg-type]


class Bounder:
    """Neuron j is held divided by 2^scales[j]. A ReLU commutes with that, and no other gate."""

    def __init__(self, layout: Layout, scales: Integers, fixed: FixedPoint) -> None:
        require(layout.is_small, "the network passes the size limit for linear bounds")
        self.layout, self.layers, self.scales, self.fixed = layout, layout.layers, scales, fixed
        for layer in self.layers:
            scaled = layer.gate not in (None, "relu") and scales[layer.neurons].any()
            require(
                not scaled and not scales[0], "only variables, ReLUs and constraints are scaled"
            )
        self.weights = [layer.rounded(scales, fixed.bits) for layer in self.layers]
        self._holders, self.relaxer = integers(layout.holders), Relaxer(fixed)

    def whole(self, box: Sequence[Interval]) -> tuple[Integers, Integers]:
        """The bounds of the one cell that is the box, before anything is known of the gates."""
        low = zeros(self.layout.count, 1) - (LARGEST - 1)
        high = -low
        ends = [x * two_to(-int(e)) for x, e in zip([Interval.of(1), *box], self.scales)]  # noqa: B905
        low[: len(ends), 0] = integers([self.fixed.down(x.low) for x in ends])
        high[: len(ends), 0] = integers([self.fixed.down(x.high) + 1 for x in ends])
        return low, high

    def cells(self, low: Integers, high: Integers, narrowed: Integers) -> Cells:
        """Cells with these bounds, made narrower layer by layer in the cells listed."""
        (slopes, offsets, values), count = zeros(3, 2, *low.shape), low.shape[1]
        noise, shortage = zeros(2, len(self.layers), count)
        loose, empty = np.zeros(low.shape, np.bool_), np.zeros(count, np.bool_)
        cells = Cells(low, high, slopes, offsets, values, noise, shortage, loose, empty)
        spend(low.size // 16)
        for number, (gate, parameter, own, parents, *_) in enumerate(self.layers):
            noise[number] = self._whole_sum(np.abs(values[:, parents]).max(axis=0))
            if own.start == self.layout.count:
                break  # the constraints need no bounds
            if number and len(narrowed):
                self._narrow(cells, number, narrowed)
            empty |= (low[own] >= high[own]).any(axis=0)
            high[own] = np.maximum(high[own], low[own] + 1)  # any bounds hold on an empty cell
            if gate is None:
                offsets[:, own] = values[:, own] = low[own], high[own]
            else:
                lines = self.relaxer.lines(gate, parameter, low[own], high[own])
                slopes[:, own], offsets[:, own], values[:, own] = lines
                loose[own] = (slopes[0, own] != slopes[1, own]) | (
                    offsets[0, own] != offsets[1, own]
                )
                is_used = (lines.slopes | lines.offsets).any(axis=0)
                shortage[number] = self._whole_sum(np.minimum(low[own], 0) * is_used)
        return cells

    def with_slopes(self, cells: Cells, which: Integers, slopes: Sequence[bytes]) -> Cells:
        """For each i, a copy of cell which[i] whose first loose neurons have slopes[i]."""
        copies, lengths = cells.take(which), integers(list(map(len, slopes)))
        spend(copies.low.size // 16)
        loose = copies.loose
        require((lengths <= loose.sum(axis=0)).all(), "there are more slopes than loose neurons")
        first = loose & (loose.cumsum(axis=0) <= lengths)
        chosen = zeros(*loose.shape) + DEFAULT_SLOPE
        chosen.T[first.T] = np.frombuffer(b"".join(slopes), np.uint8)
        for gate, parameter, neurons, *_ in self.layers:
            given = chosen[neurons] != DEFAULT_SLOPE
            if gate is not None and given.any():
                require(gate != "product", "a product takes no slope")
                slope = np.stack([chosen[neurons][given] * self.fixed.one // 254] * 2)
                low, high = copies.low[neurons][given], copies.high[neurons][given]
                lines = self.relaxer.lines(gate, parameter, low, high, slope)
                copies.slopes[:, neurons][:, given] = lines.slopes
                copies.offsets[:, neurons][:, given] = lines.offsets
        return copies

    def least(self, cells: Cells, multipliers: Integers) -> Integers:
        """In each cell, a lower bound on the sum of multiplier * argument over its constraints.

        A multiplier m on any other neuron adds m (z - high) if m > 0, and m (z - low) if not.
        Neither is positive in the cell, so it can only make the sum smaller.
        """
        count, each = self.layout.count, np.arange(len(cells.empty))
        coefficients, pushes = zeros(count, len(each)), multipliers[:count]
        last, inputs = len(self.layers) - 1, self.layers[0].neurons
        coefficients[inputs] = pushes[inputs]
        everything = np.arange(len(self.weights[last]))
        total = self._pull(cells, each, coefficients, last, everything, multipliers[count:])
        total += self.fixed.dot(Columns(pushes), -np.where(pushes > 0, cells.high, cells.low))
        return total + self._backward(cells, each, coefficients, last, pushes)

    def least_arguments(
        self, cells: Cells, which: Integers, number: int, rows: Integers, signs: Integers
    ) -> Integers:
        """Lower bounds on sign * z, for the given neurons of one layer, each in its cell."""
        layer = self.layers[number]
        coefficients = zeros(layer.neurons.start, len(rows))
        coefficients[layer.parents] = self.weights[number][rows].T * signs
        total = self._backward(cells, which, coefficients, number, None)
        return checked(total - cells.noise[number, which])

    def _narrow(self, cells: Cells, number: int, narrowed: Integers) -> None:
        """Interval arithmetic, and then linear bounds for all but the ReLUs that it decides."""
        layer, weights, fixed = self.layers[number], self.weights[number].T, self.fixed
        low, high = cells.low[layer.neurons], cells.high[layer.neurons]
        least, most = cells.values[:, layer.parents][:, :, narrowed]
        middle = (least + most) >> 1
        centre = fixed.matrix_product(Columns(weights), middle).T
        radius = fixed.matrix_product(Columns(np.abs(weights)), most - middle).T + 2
        radius += cells.noise[number, narrowed]
        # Checked before they are met, as a neuron's first bounds are placeholders and not facts.
        low[:, narrowed] = np.maximum(low[:, narrowed], checked(centre - radius))
        high[:, narrowed] = np.minimum(high[:, narrowed], checked(centre + radius))
        if number == 1:
            return  # it reads only variables
        undecided = ((low < 0) & (high > 0)) | (layer.gate != "relu")
        places, neurons = np.nonzero(undecided[:, narrowed].T)
        step = max(_CHUNK // layer.neurons.start, 64)
        for start in range(0, len(neurons), step):
            rows, which = neurons[start : start + step], narrowed[places[start : start + step]]
            signs = np.repeat([1, -1], len(rows))
            found = self.least_arguments(cells, np.tile(which, 2), number, np.tile(rows, 2), signs)
            low[rows, which] = np.maximum(low[rows, which], found[: len(rows)])
            high[rows, which] = np.minimum(high[rows, which], 1 - found[len(rows) :])

    def _backward(
        self,
        cells: Cells,
        which: Integers,
        coefficients: Integers,
        top: int,
        pushes: Integers | None,
    ) -> Integers:
        """Bound the sum of c * value + push * argument below, over the layers under `top`.

        From the last layer to the first, c h is at least c (slope z + offset), with the line
        under h if c >= 0 and the one over it if not. Then z gives way to the values that it reads.
        """
        fixed, total = self.fixed, zeros(len(which))
        count, width = cells.low.shape
        near = slice(int(which.min()), int(which.max()) + 1)
        # A neuron adds nothing if its lines are 0 in every cell, or its factors in every sum.
        lines = (
            cells.slopes[:, : len(coefficients), near] | cells.offsets[:, : len(coefficients), near]
        )
        needed = np.asarray(lines.any(axis=(0, 2)))
        if pushes is not None:
            needed |= pushes.any(axis=1)
        for number in reversed(range(top)):
            layer = self.layers[number]
            used = coefficients[self._holders[layer.neurons]].any(axis=1)
            if pushes is not None:
                used |= pushes[layer.neurons].any(axis=1)
            rows = np.flatnonzero(needed[layer.neurons] & used)
            neurons = rows + layer.neurons.start
            c = Columns(coefficients[self._holders[neurons]])
            spend(32 + c.entries.size // 128)
            places = (c.entries < 0) * (count * width) + np.add.outer(neurons * width, which)
            total = checked(total + fixed.dot(c, cells.offsets.take(places)))
            if layer.gate is not None:
                g = fixed.product(np.multiply, c.entries, c.gain, cells.slopes.take(places))
                total -= cells.shortage[number, which]  # for rounding g down
                if pushes is not None:
                    g += pushes[neurons]
                total += self._pull(cells, which, coefficients, number, rows, g, needed)
        return checked(total)

    def _pull(
        self,
        cells: Cells,
        which: Integers,
        coefficients: Integers,
        number: int,
        rows: Integers,
        g: Integers,
        needed: NDArray[np.bool_] | None = None,
    ) -> Integers:
        """Add g times the weights of these rows to the coefficients. Returns what that may lose.

        Each weight is short by less than a unit, and so is each sum that is added.
        """
        parents, weights = self.layers[number].parents, self.weights[number][rows]
        read = weights.any(axis=0) if needed is None else weights.any(axis=0) & needed[parents]
        parents, weights = parents[read], weights[:, read]
        factors = Columns(g)
        coefficients[parents] = checked(
            coefficients[parents] + self.fixed.matrix_product(factors, weights)
        )
        return self.fixed.times(-factors.norms - self.fixed.one, cells.noise[number, which])

    def _whole_sum(self, matrix: Integers) -> Integers:
        """A whole number above the sum of the absolute values that each column stands for."""
        return (norms(matrix) >> self.fixed.bits) + 1
