"""Choosing slopes and multipliers by gradient ascent on the bound that the kernel will compute.

Each column is one bound: a case in a cell. The bound is reached at a corner of the cell, with
every gate replaced by one of its two lines, and running that linear network gives the gradient.
"""

from typing import Any, NamedTuple

import numpy as np

from ...kernel.rules.linear.bounds import DEFAULT_SLOPE, Bounder, Cells
from .network import Array, Model

_LEVELS = DEFAULT_SLOPE - 1  # of a slope that a certificate can spell
_MOMENTUM, _MEMORY, _DECAY = 0.6, 0.9, 0.3


class Choice(NamedTuple):
    shares: Array  # a ReLU's lower slope; for another gate, the slope as a share of the usual one
    pushes: Array  # the sizes of the multipliers on neurons that have been cut
    weights: Array  # of the constraints


class Outcome(NamedTuple):
    bounds: Array
    corners: Array
    coefficients: Array  # of each neuron's value


class _Stage(NamedTuple):
    gate: str | None
    neurons: slice
    parents: Array
    matrix: Array
    hull: Array | None  # the kernel's `Corners`, for a gate that is neither a ReLU nor a product


class Dual:
    """Column i is in cell which[i]. Neurons that are 0 in every cell are left out.

    `directions` has 1 where a neuron's argument was cut from above, and -1 from below. The sums
    that are bounded are over the layer `top`, which is usually that of the constraints.
    """

    def __init__(
        self,
        model: Model,
        bounder: Bounder,
        cells: Cells,
        which: Array,
        directions: Array,
        top: int,
    ) -> None:
        self.model, bits, layers = model, bounder.fixed.bits, model.layers[: top + 1]
        dtype: Any = np.float32 if bits <= 30 else np.float64

        def real(units: Array) -> Array:
            return np.asarray((units.astype(dtype) * dtype(2.0**-bits)).take(which, axis=-1))

        needed = np.asarray(
            (cells.slopes | cells.offsets).any(axis=(0, 2)) | directions.any(axis=1)
        )
        needed[layers[-1].neurons.start :] = False
        for layer in layers[:-1]:
            needed[layer.neurons] |= layer.gate != "relu"
        self.kept = np.flatnonzero(needed)
        numbers: Array = np.cumsum(needed) - 1
        self.stages = []
        for layer, matrix in zip(layers[1:], model.weights[1:], strict=False):
            hull, read, own = None, needed[layer.parents], layer.neurons
            if layer is not layers[-1]:
                matrix = matrix[needed[own]]
                if layer.gate and layer.gate not in ("relu", "product"):
                    ends = cells.low[own], cells.high[own]
                    hull = real(
                        np.stack(bounder.relaxer.corners(layer.gate, layer.parameter, *ends))
                    )
            start, matrix = int(needed[: own.start].sum()), matrix[:, read].astype(dtype)
            neurons, parents = slice(start, start + len(matrix)), numbers[layer.parents[read]]
            self.stages.append(_Stage(layer.gate, neurons, parents, matrix, hull))

        self.slopes, self.offsets = (real(a[:, self.kept]) for a in (cells.slopes, cells.offsets))
        self.loose = cells.loose[self.kept][:, which]
        self.adjustable, self.is_relu = self.loose.copy(), np.zeros((len(self.kept), 1), bool)
        self.adjustable &= (self.slopes[0] >= 0) & (self.slopes[0] <= 1)
        self.usual, self.default_shares = self.slopes[0].copy(), self.slopes[0].copy()
        self.steepest = np.ones((len(self.kept), 1), dtype)
        for gate, neurons, *_ in self.stages[:-1]:
            self.is_relu[neurons] = gate == "relu"
            self.adjustable[neurons] &= gate != "product"
            if gate in ("relu", "floor"):
                self.usual[neurons] = 1
            else:
                self.default_shares[neurons], self.steepest[neurons] = 1, 4
        entries = sum(stage.matrix.size for stage in self.stages)
        corners = sum(stage.hull[0, ..., 0].size for stage in self.stages if stage.hull is not None)
        self.work = corners * len(cells.empty) / 8  # in estimated microseconds
        column = len(self.kept) / 90 + corners / 250 + entries / 30_000
        self._step_work = 30 * len(layers) + len(which) * column
        self.directions: Array | None = None
        if directions.any():
            self.directions = directions[self.kept][:, which].astype(dtype)
            low, high = real(cells.low[self.kept]), real(cells.high[self.kept])
            self.ends = np.where(self.directions > 0, high, low)

    def start(self, earlier: Choice) -> Choice:
        """A choice for all the neurons, with NaN for no share, as one for those that are kept."""
        shares, dtype = earlier.shares[self.kept], self.slopes.dtype
        shares = np.where(self.adjustable & ~np.isnan(shares), shares, self.default_shares)
        parts = shares, earlier.pushes[self.kept], earlier.weights
        return Choice(*(part.astype(dtype) for part in parts))

    def widened(self, array: Array, fill: float = 0) -> Array:
        """With a row for every neuron again."""
        result = np.full((self.model.count, array.shape[1]), fill, array.dtype)
        result[self.kept] = array
        return result

    def evaluate(self, choice: Choice) -> tuple[Outcome, Choice]:
        """The lower bounds on minus the weighted sums, and their gradient."""
        (*stages, last), inputs = self.stages, self.model.inputs
        self.work += self._step_work
        c = np.zeros_like(choice.shares)
        c[last.parents] = last.matrix.T @ -choice.weights
        pushes = None if self.directions is None else choice.pushes * self.directions
        lines = []
        for stage in reversed(stages):
            own = c[stage.neurons]
            if stage.gate == "product":
                own[len(own) // 2 :] = own[: len(own) // 2]
            lines.append(self._line(stage, own < 0, choice.shares[stage.neurons]))
            g = own * lines[-1][0]
            c[stage.parents] += stage.matrix.T @ (
                g if pushes is None else g + pushes[stage.neurons]
            )

        z, h, turning = np.zeros((3, *c.shape), c.dtype)
        h[inputs] = np.where(c[inputs] < 0, self.offsets[1, inputs], self.offsets[0, inputs])
        for stage, (slope, offset, contact) in zip(stages, reversed(lines), strict=True):
            neurons = stage.neurons
            argument = np.matmul(stage.matrix, h[stage.parents], out=z[neurons])
            h[neurons] = slope * argument + offset
            if stage.gate == "relu":
                turning[neurons] = np.maximum(c[neurons], 0) * argument
            elif stage.gate == "product":
                h[neurons] += np.roll(h[neurons], len(argument) // 2, axis=0)
            else:
                turning[neurons] = c[neurons] * (argument - contact)
        sums, excess = last.matrix @ h[last.parents], choice.pushes
        bounds = -(choice.weights * sums).sum(axis=0)
        if self.directions is not None:
            excess = (z - self.ends) * self.directions
            bounds += (choice.pushes * excess).sum(axis=0)
        return Outcome(bounds, h[inputs], c), Choice(
            turning * self.adjustable, excess, -sums - bounds
        )

    def _line(self, stage: _Stage, over: Array, shares: Array) -> tuple[Array, Array, Array | None]:
        """The slope and offset of the line that is used, and the z at which it meets the hull."""
        slopes, offsets = self.slopes[:, stage.neurons], self.offsets[:, stage.neurons]
        if stage.gate == "relu":
            return shares + over * (slopes[1] - shares), over * offsets[1], None
        if stage.hull is None:
            return slopes[0], np.where(over, offsets[1], offsets[0]), None
        levels = self._levels(shares, stage.neurons)
        slope = np.where(levels == DEFAULT_SLOPE, slopes[0], levels / _LEVELS)
        z, below, above = stage.hull
        signs = 1 - 2 * over.astype(z.dtype)
        gaps = (below + over * (above - below) - slope * z) * signs
        nearest = gaps.argmin(axis=0)[None]
        offset, contact = (np.take_along_axis(a, nearest, 0)[0] for a in (gaps, z))
        return slope, offset * signs, contact

    def _levels(self, shares: Array, neurons: slice) -> Array:
        """The byte that spells each slope."""
        levels = np.minimum(np.rint(_LEVELS * shares * self.usual[neurons]), _LEVELS)
        change = np.abs(shares - self.default_shares[neurons]) * self.usual[neurons]
        return np.where(
            self.adjustable[neurons] & (2 * _LEVELS * change > 1), levels, DEFAULT_SLOPE
        )

    def improve(
        self, choice: Choice, allowed: Array | None, steps: int, rate: float, enough: float
    ) -> Outcome:
        """Steps in the manner of Adam, in place, on each column until its bound is `enough`.

        A step may lower a bound, so each column is left at its best.

        `allowed` marks the constraints that may have weight. Without it, no weight changes.
        """
        outcome, gradient = self.evaluate(choice)
        moving: list[tuple[int, Any, Any]] = [(0, 1, self.steepest)]  # (part, pace, ceiling)
        if self.directions is not None:
            sizes = np.abs(outcome.coefficients)
            moving.append((1, 0.7 * (sizes + sizes.mean(axis=0)), np.inf))
        if allowed is not None and allowed.sum(axis=0).max() > 1:
            moving.append((2, allowed / 2, allowed))
        moments = [np.zeros((2, *choice[part].shape), choice.shares.dtype) for part, *_ in moving]
        best, highest = [choice[part].copy() for part, *_ in moving], outcome.bounds
        for step in range(1, steps + 1):
            going = outcome.bounds <= enough
            if not going.any():
                break
            unbiased = (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
            lengths = going * np.float32(rate * _DECAY ** (step / steps) * unbiased)
            for (part, pace, ceiling), (mean, square) in zip(moving, moments, strict=True):
                values, slope = choice[part], gradient[part]
                mean += (1 - _MOMENTUM) * (slope - mean)
                square += (1 - _MEMORY) * (slope * slope - square)
                values += mean / np.sqrt(square + 1e-30) * (pace * lengths)
                np.minimum(np.maximum(values, 0, out=values), ceiling, out=values)
                if part == 2:  # the weights keep their sum of 1
                    values += 1e-9 * ceiling
                    values /= values.sum(axis=0) + 1e-30
            outcome, gradient = self.evaluate(choice)
            higher = outcome.bounds > highest
            highest = np.where(higher, outcome.bounds, highest)
            for (part, *_), kept in zip(moving, best, strict=True):
                kept += higher * (choice[part] - kept)
        if (outcome.bounds == highest).all():
            return outcome
        for (part, *_), kept in zip(moving, best, strict=True):
            choice[part][:] = kept
        return self.evaluate(choice)[0]

    def slope_bytes(self, shares: Array, coefficients: Array, columns: Array) -> list[bytes]:
        """The kernel's spelling of the slopes in these columns."""
        levels = np.where(
            self.is_relu & (coefficients <= 0), DEFAULT_SLOPE, self._levels(shares, slice(None))
        )
        pairs = zip(levels.T[columns].astype(np.uint8), self.loose.T[columns], strict=True)
        return [row[loose].tobytes().rstrip(bytes([DEFAULT_SLOPE])) for row, loose in pairs]
