"""A small linear program in floating point. The exact one is in smt/simplex.py."""

import numpy as np

from .network import Array

_ZERO = 1e-11  # numbers no larger are taken for 0


def deepest_point(rows: Array, widths: Array) -> tuple[float, Array, Array]:
    """Maximise t - 2u, over 0 <= x <= widths, 0 <= t <= 1 and u >= 0.

    Each row (b, a) asks for b + a.x + u >= t. So x is where the least slack is greatest, whatever
    its sign. Returns the maximum, x and the rows' dual multipliers.
    """
    count, inputs = len(rows), len(widths)
    start = max(-rows[:, 0].min(), 0) + 1  # u is start - v, so that the origin is feasible
    # Each line of the table reads: its slack = last entry - the others times (x, t, v).
    table = np.zeros((count + inputs + 3, inputs + 3))
    table[:count, :inputs], table[:count, -1] = -rows[:, 1:], rows[:, 0] + start
    table[:count, inputs : inputs + 2] = 1
    table[count + np.arange(inputs + 2), np.arange(inputs + 2)] = 1
    table[count:-1, -1] = [*widths, 1, start]
    table[-1, inputs:] = -1, -2, -2 * start
    outside, inside = np.arange(inputs + 2), inputs + 2 + np.arange(len(table) - 1)
    for step in range(20 * len(table)):
        improving = np.flatnonzero(table[-1, :-1] < -_ZERO)
        if not len(improving):
            break
        # The steepest column at first, and later Bland's rule, which cannot cycle.
        keys = table[-1, improving] if step < 5 * len(table) else outside[improving]
        column = improving[keys.argmin()]
        limiting = np.flatnonzero(table[:-1, column] > _ZERO)
        if not len(limiting):
            break
        ratios = table[limiting, -1] / table[limiting, column]
        ties = limiting[ratios == ratios.min()]
        row = ties[inside[ties].argmin()]
        pivot, factors = table[row, column], table[:, column].copy()
        table[:, column] = 0
        table[row, column], factors[row] = 1, 0
        table[row] /= pivot
        changed = np.flatnonzero(factors)
        table[changed] -= np.outer(factors[changed], table[row])
        inside[row], outside[column] = outside[column], inside[row]
    values, duals = np.zeros((2, len(inside) + len(outside)))
    values[inside], duals[outside] = table[:-1, -1], table[-1, :-1]
    return table[-1, -1], values[:inputs], duals[inputs + 2 :][:count]
