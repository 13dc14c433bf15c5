"""Where to cut a cell: across an input, or at the neuron whose lines cost the bound most."""

import numpy as np

from ...kernel.rules.linear.bounds import Cells
from .network import Array, Model

_ENTRIES = 2**22  # of one array


def input_cuts(model: Model, cells: Cells, sizes: Array, bits: int) -> tuple[Array, Array]:
    """Halve the input that is most to blame. `sizes` are those of the neurons' coefficients.

    A neuron's cost is shared among the inputs by how far they move it. The part of its range that
    no input explains comes from earlier neurons' lines, and is blamed as their costs were.
    """
    inputs, count = model.inputs.stop, len(cells.empty)
    widths = (cells.high - cells.low).astype(np.float32)
    costs = sizes * (cells.offsets[1] - cells.offsets[0]).astype(np.float32)
    slopes = cells.slopes.sum(axis=0).astype(np.float32) * np.float32(2.0 ** -(bits + 1))
    needed, free = slopes.any(axis=1), np.flatnonzero((widths[:inputs] > 1).any(axis=1))
    needed[:inputs] = True
    blame, step = np.zeros((inputs, count)), _ENTRIES // (len(free) * model.count + 1) + 1
    for part in (slice(start, start + step) for start in range(0, count, step)):
        moves = np.empty((model.count, *widths[free, part].shape), np.float32)
        moves[:inputs] = np.eye(inputs)[:, free, None] * (widths[free, part] - 1)
        for layer, matrix in zip(model.layers[1:-1], model.weights[1:-1], strict=True):
            read, own = needed[layer.parents], (layer.neurons, part)
            moved = np.tensordot(matrix[:, read].astype(np.float32), moves[layer.parents[read]], 1)
            direct = np.einsum("jic,jc->ic", np.abs(moved), costs[own] / widths[own])
            inherited = np.maximum(costs[own].sum(axis=0) - direct.sum(axis=0), 0)
            blame[:, part] *= 1 + inherited / (blame[:, part].sum(axis=0) + 1e-30)
            blame[free, part] += direct
            moved *= slopes[layer.neurons, None, part]
            if layer.gate == "product":
                moved += np.roll(moved, len(moved) // 2, axis=0)
            moves[layer.neurons] = moved
    neurons = (np.nan_to_num(blame) + 1e-20 * widths[:inputs]).argmax(axis=0)
    return neurons, _at(neurons, (cells.low[:inputs] + cells.high[:inputs]) >> 1)


def neuron_cuts(model: Model, cells: Cells, coefficients: Array, bits: int) -> tuple[Array, Array]:
    """A ReLU is cut at 0, a floor at a jump, and any other gate in the middle."""
    widths, thresholds = cells.high - cells.low, (cells.low + cells.high) >> 1
    scores = np.abs(coefficients) * (cells.offsets[1] - cells.offsets[0])
    for layer in model.layers:
        own = layer.neurons
        if layer.gate == "relu":
            # Only the upper line is inexact. A lopsided range gains more than its offset suggests.
            balance = np.minimum(np.abs(cells.low[own]), np.abs(cells.high[own])) / widths[own]
            scores[own] *= np.where(coefficients[own] < 0, 1, 0.01) * (2 * balance + 1e-3) ** -0.7
            thresholds[own] = 0
        elif layer.gate == "floor":
            first, last = (cells.low[own] >> bits) + 1, (cells.high[own] - 1) >> bits
            thresholds[own] = (first + last) >> 1 << bits
        elif layer.gate == "product":  # its cost goes to the wider factor
            half = (own.stop - own.start) // 2
            wider = widths[own] >= np.roll(widths[own], half, axis=0)
            scores[own] = np.tile(scores[own][:half], (2, 1)) * wider
    scores[model.inputs] = -1
    inside = (cells.low < thresholds) & (thresholds < cells.high)
    neurons = np.where(inside, scores + cells.loose * 1e-20, -1).argmax(axis=0)
    return neurons, _at(neurons, thresholds)


def _at(neurons: Array, thresholds: Array) -> Array:
    return np.asarray(thresholds[neurons, np.arange(len(neurons))])
