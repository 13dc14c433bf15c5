"""A problem's network in floating point, which guides the search and proves nothing."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...kernel import limits
from ...kernel.errors import Rejected
from ...kernel.gates import GateName
from ...kernel.rules.linear.layers import Layer
from ...kernel.rules.linear.tree import Problem
from ..points.floats import GATES
from .sparse import Array as Array
from .sparse import Sparse

_SCALE_SAMPLES = 64


def _bell(z: Array) -> Array:
    return np.asarray(2 / math.sqrt(math.pi) * np.exp(-z * z))


# Of each gate of one argument, from z, its value there and its parameter. A floor is given the
# slope of the staircase as a whole.
_SLOPES: dict[GateName, Callable[..., Any]] = {
    "relu": lambda z, *_: z > 0,
    "floor": lambda *_: 1,
    "pi": lambda *_: 0,
    "polynomial": lambda z, _, p: np.polyval(np.polyder(p[::-1]), z),
    "inverse": lambda _, h, __: -h * h,
    "root": lambda z, h, p: h / (p[0] * z),
    "power": lambda z, h, p: h * p[0] / z,
    "exp": lambda _, h, __: h,
    "log": lambda z, *_: 1 / z,
    "sin": lambda z, *_: np.cos(z),
    "cos": lambda z, *_: -np.sin(z),
    "atan": lambda z, *_: 1 / (1 + z * z),
    "erf": lambda z, *_: _bell(z),
    "erfc": lambda z, *_: -_bell(z),
    "sigmoid": lambda _, h, __: h * (1 - h),
}


class Model:
    """Neuron j is held divided by 2^scales[j], which is chosen to make it about 1 in size.

    Arrays have a row for each neuron and a column for each point. Row 0 of a point is 1.
    A network that is too large for linear bounds is sparse and unscaled, and can only be attacked.
    """

    def __init__(self, problem: Problem, random: np.random.Generator, scales: Array | None) -> None:
        self.problem, self.layers, self.count = problem, problem.layout.layers, problem.layout.count
        self.inputs, is_dense = self.layers[0].neurons, problem.layout.is_small
        try:
            self.weights: list[Any] = list(map(_matrix if is_dense else _sparse, self.layers))
            ends = [(1.0, 1.0), *((float(x.low), float(x.high)) for x in problem.box)]
        except OverflowError:
            raise Rejected("a number is too large for a search in floating point") from None
        self.low, self.high = np.array(ends).T[:, :, None]
        self.scales = np.zeros(self.layers[-1].neurons.stop, np.int64)
        if is_dense:
            self._scale(self._typical_exponents(random) if scales is None else scales)
        # For each case its constraints, numbered from 0 and padded with one that always holds.
        rows = [[c.neuron - self.count for c in case] for case in problem.cases]
        longest, spare = max(map(len, rows)) + 1, self.layers[-1].shape[0]
        self.members = np.array([row + [spare] * (longest - len(row)) for row in rows])
        self.size = sum(matrix.size for matrix in self.weights)
        kinds = [(layer.gate, layer.shape[0]) for layer in self.layers]
        self.is_piecewise_linear = all(gate in (None, "relu", "floor") for gate, _ in kinds)
        self.effort_of_lines = sum(count * _effort_of_lines(gate) for gate, count in kinds)

    def _scale(self, scales: Array) -> None:
        self.scales, powers = scales, np.ldexp(1.0, scales)
        for layer, matrix in zip(self.layers, self.weights, strict=True):
            matrix *= powers[layer.parents] / powers[layer.neurons, None]
        self.low, self.high = (end / powers[self.inputs, None] for end in (self.low, self.high))

    def effort(self, points: int) -> float:
        """About how many microseconds a run takes."""
        return 10 * len(self.layers) + points * (self.count / 200 + self.size / 20_000)

    def influential_inputs(self) -> float:
        """A count of the inputs in which one that moves the neurons little counts little."""
        reach = np.zeros(len(self.scales))
        for layer, matrix in zip(self.layers, self.weights, strict=True):
            reach[layer.parents] += np.abs(matrix).sum(axis=0)
        reach = reach[self.inputs] * (self.high - self.low)[:, 0]
        return float(reach.sum() ** 2 / ((reach**2).sum() + 1e-300))

    def sample(self, random: np.random.Generator, count: int) -> Array:
        """Random points of the box. Extremes often lie on its faces, so many points do too."""
        spread = random.choice([1.0, 1.5, 4.0], count)
        shares = np.clip(0.5 + (random.random((len(self.low), count)) - 0.5) * spread, 0, 1)
        shares[:, 0] = 0.5
        return np.asarray(self.low + shares * (self.high - self.low))

    def run(self, points: Array) -> tuple[Array, Array]:
        """Every neuron's argument, and its value."""
        arguments, values = np.empty((2, self.layers[-1].neurons.stop, points.shape[1]))
        arguments[self.inputs] = values[self.inputs] = points
        for layer, matrix in zip(self.layers[1:], self.weights[1:], strict=True):
            z = arguments[layer.neurons] = matrix @ values[layer.parents]
            values[layer.neurons] = _value(layer, z)
        return arguments, values

    def slacks(self, values: Array) -> Array:
        """By how much each constraint is met, with a last row for the one that always is."""
        met = np.nan_to_num(values[self.count :], nan=-np.inf)
        return np.concatenate([met, np.full((1, values.shape[1]), 2.0**20)])

    def margins(self, points: Array) -> Array:
        """For each case and point, the least slack. It is positive at a counterexample."""
        return np.asarray(self.slacks(self.run(points)[1])[self.members].min(axis=1))

    def gradient(self, arguments: Array, values: Array, weights: Array) -> Array:
        """Of a weighted sum of the constraints, at each point that was run."""
        pulls = np.zeros_like(values)
        pulls[self.count :] = weights
        for layer, matrix in zip(self.layers[:0:-1], self.weights[:0:-1], strict=True):
            z, pull = arguments[layer.neurons], pulls[layer.neurons]
            if layer.gate == "product":
                pull = np.tile(pull[: len(z) // 2], (2, 1)) * np.roll(z, len(z) // 2, axis=0)
            elif layer.gate is not None:
                pull = pull * _SLOPES[layer.gate](z, values[layer.neurons], _parameter(layer))
            pulls[layer.parents] += matrix.T @ pull
        return np.nan_to_num(pulls[self.inputs])

    def _typical_exponents(self, random: np.random.Generator) -> Array:
        """A sum that cancels is given the size of its summands, which sets its rounding error."""
        samples = np.nan_to_num(self.run(self.sample(random, _SCALE_SAMPLES)))
        sizes, values = np.abs(samples).max(axis=2)
        sizes[self.inputs] = np.maximum(-self.low, self.high)[:, 0]
        exponents = np.zeros(len(sizes), np.int64)
        for layer, matrix in zip(self.layers, self.weights, strict=True):
            if layer.gate in (None, "relu"):
                reach = np.maximum(values, sizes / 2)[layer.parents]
                summands = (np.abs(matrix) * reach).max(axis=1, initial=0)
                size = np.maximum(sizes[layer.neurons], summands)
                # A variable that is always 0 has no size, and must not swell the others.
                exponents[layer.neurons] = np.where(size > 0, np.frexp(size)[1], -64)
        exponents[0] = 0
        if np.abs(exponents).max() > limits.SCALE // 2:
            raise Rejected("a number is too large or too small for a search in floating point")
        return exponents


def _effort_of_lines(gate: GateName | None) -> float:
    """About how many microseconds the kernel takes over one neuron in one cell."""
    if gate in (None, "relu", "floor", "product"):
        return 0.08
    return 30 if gate in ("inverse", "log", "root", "power") else 1


def _matrix(layer: Layer) -> Array:
    matrix = np.zeros(layer.shape)
    matrix[layer.rows, layer.columns] = list(map(float, layer.weights))
    return matrix


def _sparse(layer: Layer) -> Sparse:
    return Sparse(layer.shape, layer.rows, layer.columns, np.array(list(map(float, layer.weights))))


def _parameter(layer: Layer) -> list[float]:
    return list(map(float, layer.parameter))


def _value(layer: Layer, z: Array) -> Array:
    if layer.gate is None:
        return z
    if layer.gate == "product":
        return z * np.roll(z, len(z) // 2, axis=0)
    if layer.gate == "pi":
        return np.full_like(z, math.pi)
    return np.asarray(GATES[layer.gate](_parameter(layer), z))
