"""Sums of squares that add up to 0, found exactly through their Gram matrices.

Each block is a weight times b' X b, for a basis b of polynomials and a matrix X that must be
positive semidefinite. That the blocks cancel is a linear system in the entries.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, floor, magnitude, two_to
from ..proof.derivation import Known
from ..smt.simplex import Bound, Tableau
from .ring import Ring, Sparse, add_multiple, times

_ROUNDINGS = (2, 5, 8, 12, 18, 26, 36)  # binary places
_MOST_REDUCTIONS = 4
_CONSTANT = [{0: ONE}]


class Block(NamedTuple):
    factors: tuple[Known, ...]
    weight: Sparse  # their product
    basis: list[Sparse]  # a constant comes last, so that a square of it can remain


class Square(NamedTuple):
    """scale * root^2 * the block's weight."""

    block: Block
    scale: mpq
    root: Sparse


Entry = tuple[int, int, int]  # a block, a row, and a column that is at least the row
Triangle = list[list[Sparse]]  # for each column of a block, what its entries add to the sum


class Gram:
    """Basis elements that no solution can use are left out, as a Newton polytope would show."""

    def __init__(self, ring: Ring, blocks: Sequence[Block]) -> None:
        self.ring = ring
        triangles = [self._triangle(block) for block in blocks]
        used = _usable(triangles)
        self.blocks: list[Block] = []
        self.entries: list[Entry] = []
        self.shares: list[Sparse] = []
        for block, triangle, kept in zip(blocks, triangles, used, strict=True):
            for column, j in enumerate(kept):
                for row in range(column + 1):
                    self.entries.append((len(self.blocks), row, column))
                    self.shares.append(triangle[j][kept[row]])
            if kept:
                self.blocks.append(
                    Block(block.factors, block.weight, [block.basis[i] for i in kept])
                )

    def _triangle(self, block: Block) -> Triangle:
        ring, (_, weight, basis), columns = self.ring, block, Triangle()
        ring.budget.spend((2 + len(weight)) * sum(map(len, basis)) ** 2)
        if basis == _CONSTANT:
            return [[ring.reduced(weight)]]
        for j, right in enumerate(basis):
            half = times(weight, right)
            column = [times(half, right)]
            if j:
                half = {monomial: c + c for monomial, c in half.items()}
                column = [times(half, left) for left in basis[:j]] + column
            columns.append(list(map(ring.reduced, column)) if ring.equations else column)
        return columns

    @cached_property
    def rows(self) -> list[Sparse]:
        """For each monomial, the combination of entries that must vanish."""
        return _transposed(self.shares)

    def by_guessing(self) -> list[Square] | None:
        """The first entry is 1, and every other that the system leaves free is 0."""
        return self._squares(self._solved({0: ONE}))

    def by_simplex(self, wanted: Sequence[bool], *, pairs: bool) -> list[Square] | None:
        """With squares of single basis elements, some of them in the wanted blocks.

        With `pairs`, also those of their sums and differences, which give the means' inequality.
        """
        shares = dict(zip(self.entries, self.shares, strict=True))
        columns: list[tuple[int, Sparse, Sparse]] = []  # a block, a root, and its square's share
        for (k, i, j), share in shares.items():
            basis = self.blocks[k].basis
            if i == j:
                columns.append((k, basis[i], share))
            for sign in (ONE, -ONE) if pairs and i != j else ():
                root, total = basis[i].copy(), shares[k, i, i].copy()
                add_multiple(root, sign, basis[j])
                add_multiple(total, sign, share)
                add_multiple(total, ONE, shares[k, j, j])
                columns.append((k, root, total))
        columns = list(compress(columns, _usable([[[share]] for _, _, share in columns])))
        counted = {n: ONE for n, (k, _, _) in enumerate(columns) if wanted[k]}
        if not counted:
            return None
        tableau = Tableau(self.ring.budget)
        bounds = [Bound(tableau.add_column(ZERO), False, ZERO, False, None) for _ in columns]
        for row in _transposed([share for _, _, share in columns]):
            column = tableau.add_row(row)
            bounds += [Bound(column, is_upper, ZERO, False, None) for is_upper in (False, True)]
        bounds.append(Bound(tableau.add_row(counted), False, ONE, False, None))
        if any(map(tableau.restrict, bounds)) or tableau.check():
            return None
        return [
            Square(self.blocks[k], scale, root)
            for (k, root, _), scale in zip(columns, tableau.values, strict=False)
            if scale
        ]

    def by_solver(self, reductions: int = _MOST_REDUCTIONS) -> list[Square] | None:
        """Round a floating-point solution. If all are singular, go to the face that they lie in."""
        from .semidefinite import solve  # numpy and scipy take long to import

        sizes = [len(block.basis) for block in self.blocks]
        self.ring.budget.spend(solver_cost(sizes, len(self.rows)))
        if (solution := solve(sizes, self.rows)) is None:
            return None
        for values in self._roundings(solution.entries) if solution.is_interior else ():
            if found := self._squares(values):
                return found
        for face in solution.faces(self.ring.budget) if reductions else ():
            smaller = Gram(self.ring, list(map(_restricted, self.blocks, face)))
            if smaller.blocks and (
                found := smaller.by_guessing() or smaller.by_solver(reductions - 1)
            ):
                return found
        return None

    def _roundings(self, entries: Sequence[float]) -> Iterator[Sparse]:
        """Each is rounded in proportion to the diagonal entries in its row and column."""
        values = [mpq(x / entries[0]) for x in entries]
        pairs = list(zip(self.entries, values, strict=True))
        sizes = {(k, i): magnitude(x or ONE) for (k, i, j), x in pairs if i == j}
        for places in _ROUNDINGS:
            steps = (two_to((sizes[k, i] + sizes[k, j]) // 2 - places) for k, i, j in self.entries)
            rounded = (floor(x / step + HALF) * step for x, step in zip(values, steps, strict=True))
            yield self._solved(dict(enumerate(rounded)))

    @cached_property
    def _echelon(self) -> dict[int, Sparse]:
        """Some entries, each in terms of the free ones and of those that come after it here."""
        solved: dict[int, Sparse] = {}
        order: dict[int, int] = {}
        for original in sorted(self.rows, key=len):
            row = original.copy()
            while known := row.keys() & solved.keys():
                n = min(known, key=order.__getitem__)
                self.ring.budget.spend(len(solved[n]) + len(row) // 8)
                add_multiple(row, row.pop(n), solved[n])
            if row:
                pivot = min(row, key=self._preference)
                scale = -1 / row.pop(pivot)
                order[pivot], solved[pivot] = len(solved), {n: c * scale for n, c in row.items()}
        return solved

    def _preference(self, n: int) -> tuple[bool, bool, int, bool]:
        """For a pivot. The first entry stays free, then a constant, then those in many rows."""
        share, (_, i, j) = self.shares[n], self.entries[n]
        return n == 0, not any(share), len(share), i != j

    def _solved(self, free: Sparse) -> Sparse:
        values = free.copy()
        for pivot, row in reversed(self._echelon.items()):
            self.ring.budget.spend(1 + len(row) // 2)
            values[pivot] = sum((c * values[n] for n, c in row.items() if n in values), ZERO)
        return values

    def _squares(self, values: Sparse) -> list[Square] | None:
        """By completing each square in turn. None unless each matrix is positive semidefinite."""
        matrices: list[list[Sparse]] = [[{} for _ in block.basis] for block in self.blocks]
        for n, value in values.items():
            k, i, j = self.entries[n]
            if value < 0 and i == j:
                return None
            if value:
                matrices[k][i][j] = value
        squares = []
        for block, matrix in zip(self.blocks, matrices, strict=True):
            for i, row in enumerate(matrix):
                if not row:
                    continue
                if (scale := row.get(i, ZERO)) <= 0:
                    return None
                self.ring.budget.spend(len(row) ** 2)
                root: Sparse = {}
                for j, c in row.items():
                    add_multiple(root, c / scale, block.basis[j])
                    if j > i:
                        add_multiple(
                            matrix[j], -c / scale, {l: x for l, x in row.items() if l >= j}
                        )
                squares.append(Square(block, scale, root))
        return squares or None


def solver_cost(sizes: Sequence[int], rows: int) -> int:
    """Some twenty factorisations, in which each block's entries form a dense matrix."""
    counts = [size * (size + 1) // 2 for size in sizes]
    dense = rows**3 + sum(count * (count + min(rows, 4 * count)) ** 2 for count in counts)
    return 2000 + 60 * sum(counts) + dense // 800


def _transposed(columns: Sequence[Sparse]) -> list[Sparse]:
    rows: dict[int, Sparse] = {}
    for n, column in enumerate(columns):
        for monomial, c in column.items():
            rows.setdefault(monomial, {})[n] = c
    return list(rows.values())


def _usable(triangles: Sequence[Triangle]) -> list[list[int]]:
    """For each block, the basis elements that a solution may use.

    A monomial that only diagonal entries of one sign give can cancel only if they are 0.
    """
    usable = [list(range(len(triangle))) for triangle in triangles]
    while True:
        signs, crossed = (set[int](), set[int]()), set[int]()
        for triangle, kept in zip(triangles, usable, strict=True):
            for count, j in enumerate(kept):
                column = triangle[j]
                for monomial, c in column[j].items():
                    signs[c > ZERO].add(monomial)
                if count:
                    crossed.update(*map(column.__getitem__, kept[:count]))
        if not (lonely := (signs[0] ^ signs[1]) - crossed):
            return usable
        usable = [
            kept and [j for j in kept if lonely.isdisjoint(triangle[j][j])]
            for triangle, kept in zip(triangles, usable, strict=True)
        ]


def _restricted(block: Block, vectors: Sequence[Sparse]) -> Block:
    basis: list[Sparse] = [{} for _ in vectors]
    for element, vector in zip(basis, vectors, strict=True):
        for i, c in vector.items():
            add_multiple(element, c, block.basis[i])
    return block._replace(basis=basis)
