"""Exact linear feasibility, for finding the multipliers of a combination."""

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ZERO


def nonnegative_solution(rows: list[list[mpq]]) -> list[mpq] | None:
    """An x >= 0 with row[:-1] . x = row[-1] for each row, by phase one of the simplex method."""
    count = len(rows[0]) - 1
    rows = [row if row[-1] >= 0 else [-c for c in row] for row in rows]
    basis = [count + i for i in range(len(rows))]  # an artificial variable for each row
    cost = [sum(column, ZERO) for column in zip(*rows, strict=True)]
    while cost[-1]:
        # Bland's rule: the least index enters and the least leaves, so it never cycles.
        entering = next((j for j in range(count) if cost[j] > 0), None)
        if entering is None:
            return None
        ratios = [(r[-1] / r[entering], basis[i], i) for i, r in enumerate(rows) if r[entering] > 0]
        leaving = min(ratios)[2]
        pivot = [c / rows[leaving][entering] for c in rows[leaving]]
        *rows, cost = (
            [c - row[entering] * p for c, p in zip(row, pivot, strict=True)]
            if row[entering]
            else row
            for row in (*rows, cost)
        )
        rows[leaving], basis[leaving] = pivot, entering
    values = {j: row[-1] for j, row in zip(basis, rows, strict=True)}
    return [values.get(j, ZERO) for j in range(count)]
