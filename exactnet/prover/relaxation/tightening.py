"""Narrowing the neurons' bounds on the whole box, with slopes optimised for each bound."""

from base64 import b64encode

import numpy as np

from ...kernel.rules.linear.bounds import Bounder, Cells
from ...kernel.rules.linear.layers import Layer
from ...kernel.rules.linear.tree import narrowed
from ..proof.certificate import Json
from .dual import Choice, Dual
from .network import Array, Model

_STEPS, _RATE = 12, 0.4
_ENTRIES = 2**19  # of one array
_MOST_WORK = 10_000_000  # microseconds
_WORTHWHILE = 1 / 200  # of a neuron's range


def narrow(model: Model, bounder: Bounder, root: Cells) -> tuple[Cells, list[Json], float]:
    """The narrower cell, the narrowings that lead the kernel to it, and the work that it took."""
    narrowings, work, step = list[Json](), 0.0, _ENTRIES // model.count
    for number, layer in list(enumerate(model.layers))[2:-1]:
        rows, items = np.flatnonzero(root.loose[layer.neurons]), []
        if work > _MOST_WORK:
            break
        for start in range(0, len(rows), step):
            some = np.tile(rows[start : start + step], 2)
            dual = Dual(model, bounder, root, 0 * some, np.zeros((model.count, 1), np.int8), number)
            items += _items(dual, root, model.layers[number], some, bounder.fixed.one)
            work += dual.work
        if items:
            narrowings.append([number, items])
            root = narrowed(bounder, root, narrowings[-1])
    return root, narrowings, work


def _items(dual: Dual, root: Cells, layer: Layer, rows: Array, one: int) -> list[Json]:
    """`rows` lists some neurons twice: for their lower bounds, and then for their upper ones."""
    sides = np.repeat([0, 1], len(rows) // 2)
    weights = np.zeros((layer.shape[0], len(rows)), dual.slopes.dtype)
    weights[rows, np.arange(len(rows))] = 2 * sides - 1
    choice = Choice(dual.default_shares.copy(), 0 * dual.default_shares, weights)
    outcome = dual.improve(choice, None, _STEPS, _RATE, 0 if layer.gate == "relu" else np.inf)
    low, high = (ends[layer.neurons, 0][rows] / one for ends in (root.low, root.high))
    gains = outcome.bounds - np.where(sides, -high, low)
    better = np.flatnonzero(gains > _WORTHWHILE * (high - low))
    slopes = dual.slope_bytes(choice.shares, outcome.coefficients, better)
    found = zip(rows[better].tolist(), sides[better].tolist(), slopes, strict=True)
    return [[row, side, b64encode(given).decode()] for row, side, given in found]
