"""A small linear program, by the simplex method on an array of floats or of rationals."""

from typing import Any

import numpy as np

from .network import Array


def deepest_point(
    rows: Array, widths: Array, strict: Array, penalty: Any, zero: Any
) -> tuple[Any, Array, Array]:
    """Maximise t - penalty u, over 0 <= x <= widths, 0 <= t <= 1 and u >= 0.

    Each row (b, a) asks for b + a.x + u >= 0, or >= t if it is strict. Returns the maximum, x and
    the rows' dual multipliers. Numbers no larger than `zero` are taken for 0.
    """
    count, inputs = len(rows), len(widths)
    one = zero * 0 + 1
    start = max(-rows[:, 0].min(), 0) + one  # u is start - v, so that the origin is feasible
    # Each line of the table reads: its slack = last entry - the others times (x, t, v).
    table = np.full((count + inputs + 3, inputs + 3), zero * 0, rows.dtype)
    table[:count, :inputs], table[:count, -1] = -rows[:, 1:], rows[:, 0] + start
    table[np.flatnonzero(strict), inputs], table[:count, inputs + 1] = one, one
    table[count + np.arange(inputs + 2), np.arange(inputs + 2)] = one
    table[count:-1, -1] = [*widths, one, start]
    table[-1, inputs:] = -one, -penalty, -penalty * start
    outside, inside = np.arange(inputs + 2), inputs + 2 + np.arange(len(table) - 1)
    for step in range(20 * len(table)):
        improving = np.flatnonzero(table[-1, :-1] < -zero)
        if not len(improving):
            break
        # The steepest column at first, and later Bland's rule, which cannot cycle.
        keys = table[-1, improving] if step < 5 * len(table) else outside[improving]
        column = improving[keys.argmin()]
        limiting = np.flatnonzero(table[:-1, column] > zero)
        if not len(limiting):
            break
        ratios = table[limiting, -1] / table[limiting, column]
        ties = limiting[ratios == ratios.min()]
        row = ties[inside[ties].argmin()]
        pivot, factors = table[row, column], table[:, column].copy()
        table[:, column] = zero * 0
        table[row, column], factors[row] = one, zero * 0
        table[row] /= pivot
        changed = np.flatnonzero(factors)
        table[changed] -= np.outer(factors[changed], table[row])
        inside[row], outside[column] = outside[column], inside[row]
    values, duals = np.full((2, len(inside) + len(outside)), zero * 0, rows.dtype)
    values[inside], duals[outside] = table[:-1, -1], table[-1, :-1]
    return table[-1, -1], values[:inputs], duals[inputs + 2 :][:count]
