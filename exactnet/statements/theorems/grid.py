"""Step functions on a uniform grid of the unit cube, and their distance from a term."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.evidence import Evidence
from ...claims.sequent import Goal
from ...kernel import limits
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.document import read_integer, read_list, read_tagged
from ...kernel.errors import require
from ...kernel.evaluation import evaluate_many
from ...kernel.facts import Range, equal, reals, within
from ...kernel.rules.cell import Cell
from ...kernel.rules.cover import check_cover
from ...kernel.rules.enclosure import Encloser
from ...kernel.rules.region import Box, is_affine, slopes
from ...kernel.rules.table import Table
from ...kernel.terms import Terms, variable

Block = tuple[range, ...]  # the cells with these indices along each axis
_BATCH = 4096


class Grid(NamedTuple):
    """side^dimension half-open cells; those that touch 1 are closed there.

    Cell (a_1, a_2, ...) has the number a_1 + a_2 side + ... and the corner (a_1, a_2, ...) / side.
    """

    side: int
    dimension: int

    @property
    def cells(self) -> int:
        return int(self.side**self.dimension)

    @property
    def whole(self) -> Block:
        return (range(self.side),) * self.dimension

    def coordinate(self, terms: Terms, x: Poly) -> Poly:
        """The index along one axis. On [0,1], floor(x) corrects it at x = 1 only."""
        return terms.floor(x * self.side) - terms.floor(x)

    def number(self, terms: Terms) -> Poly:
        return Poly.sum(
            self.coordinate(terms, variable(i)) * self.side**i for i in range(self.dimension)
        )

    def block_of(self, number: int) -> Block:
        indices = [number // self.side**i % self.side for i in range(self.dimension)]
        return tuple(range(index, index + 1) for index in indices)

    def closure(self, block: Block) -> list[Range]:
        return [reals(mpq(axis.start, self.side), mpq(axis.stop, self.side)) for axis in block]

    def corner_values(self, terms: Terms, f: Poly, precision: int) -> Iterator[mpq | Interval]:
        """f at every cell's corner, by cell number."""
        axis = [mpq(index, self.side) for index in range(self.side)]
        corners = [corner[::-1] for corner in product(axis, repeat=self.dimension)]
        for start in range(0, len(corners), _BATCH):
            yield from evaluate_many(terms, f, corners[start : start + _BATCH], precision)


def step_values(evidence: Evidence, output: Poly, grid: Grid, lookup: Poly) -> list[mpq]:
    """The value of `output` on each cell, given a lemma that it is lookup(cell number)."""
    terms = evidence.terms
    require(grid.cells <= limits.CELLS, f"more than {limits.CELLS} cells")
    require(terms.reachable([lookup])[0] in ([], [0]), "a lookup reads only the cell number")
    (looked_up,) = terms.substitute([lookup], [grid.number(terms)])
    cube = [reals(0, 1)] * grid.dimension
    evidence.require(Goal.on(cube, [equal(output, looked_up)], "the network is a step function"))
    values = []
    for start in range(0, grid.cells, _BATCH):
        numbers = [[mpq(number)] for number in range(start, min(start + _BATCH, grid.cells))]
        values += evaluate_many(terms, lookup, numbers)
    exact = [value for value in values if isinstance(value, mpq)]
    require(len(exact) == len(values), "a step's value is not rational")
    return exact


def halved(block: Block) -> list[Block]:
    """The two halves across the longest axis."""
    at = max(range(len(block)), key=lambda i: len(block[i]))
    middle = len(block[at]) // 2
    require(middle, "one cell cannot be halved")
    return [
        (*block[:at], half, *block[at + 1 :]) for half in (block[at][:middle], block[at][middle:])
    ]


def linear_distance(
    terms: Terms, f: Poly, grid: Grid, values: Sequence[mpq], block: Block, precision: int
) -> mpq:
    """An upper bound on |f - step| over a block, from one affine enclosure of f there."""
    region = Box.of(grid.closure(block))
    (form,), rest = Cell.of(terms, region, [f]).simplified([f]), Interval.of(0)
    if not is_affine(form):
        encloser = Encloser(terms, region, [form], 1, precision)
        form, rest = encloser.linearised(encloser.enclose(form).model)
    gradient = dict(slopes(form))
    at_centres = [(0, form.constant + rest.middle)]
    for i, axis in enumerate(block):
        slope, stride = gradient.get(i, mpq(0)) / (2 * grid.side), grid.side**i
        shifts = [(index * stride, slope * (2 * index + 1)) for index in axis]
        at_centres = [(n + m, value + shift) for n, value in at_centres for m, shift in shifts]
    within_cell = sum(map(abs, gradient.values()), mpq(0)) / (2 * grid.side) + rest.width / 2
    return max(abs(value - values[number]) for number, value in at_centres) + within_cell


def check_distance(
    table: Table, f: Poly, grid: Grid, values: Sequence[mpq], bound: mpq, tree: object
) -> None:
    """Show |f - step| <= bound on the cube. In preorder, a block is halved or settled."""
    stack = [grid.whole]
    for item in read_list(tree):
        require(stack, "the tree of blocks is too long")
        block, (kind, fields) = stack.pop(), read_tagged(item, ("halve", "linear", "cover"))
        read_list(fields, int(kind != "halve"))
        if kind == "halve":
            stack += reversed(halved(block))
        elif kind == "linear":
            precision = read_integer(fields[0], 2, limits.PRECISION)
            distance = linear_distance(table.terms, f, grid, values, block, precision)
            require(distance <= bound, "a block's affine enclosure is too wide")
        else:
            require(all(len(axis) == 1 for axis in block), "a cover settles one cell")
            number = sum(axis.start * grid.side**i for i, axis in enumerate(block))
            check_cover(table, grid.closure(block), within(f - values[number], bound), fields[0])
    require(not stack, "the tree of blocks is cut short")
