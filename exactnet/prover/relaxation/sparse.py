"""A matrix held as its nonzero entries, for a network whose dense layers would not fit."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_COST = 100  # of an entry in a product, where one of a dense matrix costs 1


class Sparse(NamedTuple):
    """Entry k lies at `rows[k]` and `columns[k]`.

    >>> matrix = Sparse((2, 3), np.array([0, 0]), np.array([0, 2]), np.array([1.0, 5.0]))
    >>> (matrix @ np.ones((3, 1))).tolist(), (matrix.T @ np.ones((2, 1))).tolist()
    ([[6.0], [0.0]], [[1.0], [0.0], [5.0]])
    """

    shape: tuple[int, int]
    rows: Array
    columns: Array
    entries: Array

    @property
    def size(self) -> int:
        """That of a dense matrix whose products take as long."""
        return _COST * len(self.entries)

    @property
    def T(self) -> Sparse:
        return Sparse(self.shape[::-1], self.columns, self.rows, self.entries)

    def __matmul__(self, other: Array) -> Array:
        products = (self.entries * column[self.columns] for column in np.ascontiguousarray(other.T))
        return np.stack([np.bincount(self.rows, each, self.shape[0]) for each in products], axis=1)
