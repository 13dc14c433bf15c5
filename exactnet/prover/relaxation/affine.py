"""Deciding a case on a cell where every gate keeps to one line, by linear programming."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ZERO, two_to
from ...kernel.rules.linear.bounds import Bounder, Cells
from ..smt.simplex import Bound, Tableau
from ..tactic import Budget
from .network import Array, Model
from .pivoting import deepest_point

_EFFORT = 10_000_000  # for one exact program


class Solution(NamedTuple):
    is_met: bool  # whether the case is met at `point`; otherwise `multipliers` rule it out
    point: Array
    multipliers: dict[int, Any]


def feasible_point(
    rows: Array, widths: Array, strict: Sequence[bool], first: Array
) -> tuple[bool, Array, Array]:
    """Whether some 0 <= x <= widths has b + a.x >= 0, or > 0 if strict, for each row (b, a).

    Also that x, or else weights with which the rows add up to one that no x meets. The
    search starts at `first`.
    """
    tableau, duals = Tableau(Budget(_EFFORT)), np.full(len(rows), ZERO)
    for width, x in zip(widths, first, strict=True):
        column = tableau.add_column(x)
        tableau.restrict(Bound(column, False, ZERO, False, None))
        tableau.restrict(Bound(column, True, mpq(width), False, None))
    for number, (constant, *slopes) in enumerate(rows.tolist()):
        column = tableau.add_row({j: c for j, c in enumerate(slopes) if c})
        tableau.restrict(Bound(column, False, -constant, strict[number], number))
    conflict = tableau.check()
    for weight, bound in conflict or ():
        if bound.reason is not None:
            duals[bound.reason] = weight
    return conflict is None, np.array(tableau.values[: len(widths)], object), duals


class AffineCells:
    def __init__(self, model: Model, bounder: Bounder) -> None:
        self.model, self.bounder = model, bounder

    def solve(
        self, cell: Cells, directions: Array, case: int, near: Array | None = None
    ) -> Solution:
        """`directions` marks the neurons that were cut to make the cell, as in `Dual`.

        It is solved in floats; or exactly, if the point that those gave is `near`.
        """
        exact = near is not None
        model, constraints = self.model, self.model.problem.cases[case]

        def real(units: Array) -> Array:
            if exact:
                return np.asarray(units[..., 0].astype(object) * self.bounder.fixed.exact(1))
            return np.asarray(units[..., 0] / self.bounder.fixed.one)

        box = self._exact_box if exact else (model.low[:, 0], model.high[:, 0])
        low, high = real(cell.low), real(cell.high)
        start, end = np.maximum(low[model.inputs], box[0]), np.minimum(high[model.inputs], box[1])
        cut = np.flatnonzero(directions)
        neurons = [*(c.neuron for c in constraints), *cut.tolist()]
        signs = np.array([1] * len(constraints) + (-directions[cut]).tolist())
        forms = self._forms(neurons, real(cell.slopes)[0], real(cell.offsets)[0], exact=exact)
        forms[len(constraints) :, 0] -= np.where(directions > 0, high, low)[cut]
        forms[:, 0] = forms @ start
        forms *= signs[:, None].astype(forms.dtype)
        widths = np.maximum(end - start, start * 0)[1:]
        if near is not None:
            corner = np.where((2 * near > start + end)[1:], widths, widths * 0)
            strict = [c.strict for c in constraints] + (directions[cut] > 0).tolist()
            is_met, step, duals = feasible_point(forms, widths, strict, corner)
        else:
            depth, step, duals = deepest_point(forms, widths)
            is_met = depth >= 0
        pairs = zip(neurons, signs.tolist(), duals, strict=True)
        multipliers = {neuron: -sign * max(dual, dual * 0) for neuron, sign, dual in pairs}
        return Solution(is_met, np.concatenate([start[:1], start[1:] + step]), multipliers)

    def _forms(
        self, neurons: Sequence[int], slopes: Array, offsets: Array, *, exact: bool
    ) -> Array:
        """These neurons' arguments, as coefficients of 1 and of the variables."""
        model, weights = self.model, self._exact_weights if exact else self.model.weights
        zero = ZERO if exact else 0.0
        c = np.full((len(neurons), len(model.scales)), zero)
        for layer, matrix in zip(model.layers[:0:-1], weights[:0:-1], strict=True):
            g = c[:, layer.neurons].copy()
            if layer.gate is not None:
                c[:, 0] += g @ offsets[layer.neurons]
                g *= slopes[layer.neurons]
            for row, neuron in enumerate(neurons):
                if layer.neurons.start <= neuron < layer.neurons.stop:
                    g[row, neuron - layer.neurons.start] = zero + 1
            rows, columns = np.flatnonzero(g.any(axis=1)), np.flatnonzero(g.any(axis=0))
            if len(rows):
                c[np.ix_(rows, layer.parents)] += g[np.ix_(rows, columns)] @ matrix[columns]
        return c[:, model.inputs]

    @cached_property
    def _powers(self) -> Array:
        return np.array([two_to(exponent) for exponent in self.model.scales.tolist()], object)

    @cached_property
    def _exact_box(self) -> tuple[Array, Array]:
        ends = [(mpq(1), mpq(1)), *((x.low, x.high) for x in self.model.problem.box)]
        low, high = np.array(ends, object).T / self._powers[self.model.inputs]
        return low, high

    @cached_property
    def _exact_weights(self) -> list[Array]:
        matrices = []
        for layer in self.model.layers:
            matrix = np.full(layer.shape, ZERO, object)
            matrix[layer.rows, layer.columns] = np.array(layer.weights, object)
            matrices.append(
                matrix * self._powers[layer.parents] / self._powers[layer.neurons, None]
            )
        return matrices
