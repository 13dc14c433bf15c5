"""Branch and bound over a box, with linear bounds at the leaves.

Premises: none. The lemma lists `box`, facts that bound single variables, and some sequents.
Conclusion: for each sequent, the box and what the sequent assumes imply what it shows.

Why it is sound: a sequent fails only at a point of the box that meets one of its cases, which
are its hypotheses together with a way for a goal to be false. The tree cuts the box into cells,
z < t and z >= t for the argument z of any neuron, and on the way to each leaf every case is ruled
out or the cell is found empty. The kernel computes every bound on a neuron. The certificate only
chooses cuts, scales, slopes and multipliers, and the bounds hold whatever those are.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from ... import limits
from ...arithmetic.interval import Interval
from ...arithmetic.polynomial import Poly
from ...document import read_index, read_integer, read_list, read_object
from ...errors import require
from ...facts import Fact
from ...terms import Terms
from ...work import part, spend
from ..steps import Lemma
from ..table import Table
from .bounds import Bounder, Cells
from .closing import Closing, Constraint, hold, read_slopes
from .fixed_point import LARGEST, FixedPoint, Integers, integers
from .layers import Layout

# A relation of p to 0, as constraints (sign * p, strict): all of them if it holds, and all those
# of one of the lists if it fails.
_HOLDS = {">=": [(1, False)], ">": [(1, True)], "=": [(1, False), (-1, False)]}
_FAILS = {
    ">=": [[(-1, True)]],
    ">": [[(-1, False)]],
    "=": [[(1, True)], [(-1, True)]],
    "!=": [_HOLDS["="]],
}
_BATCH = 2**17  # neurons times cells that are bounded together; it changes no result


class Problem:
    """The cases to be ruled out on the box, and the network that their constraints read."""

    def __init__(
        self, terms: Terms, box: Sequence[Fact], sequents: Sequence[Lemma], gates: Sequence[int]
    ) -> None:
        cases = [case for sequent in sequents for case in cases_of(sequent)]
        polys = list(dict.fromkeys(poly for case in cases for poly in case))
        self.layout = Layout(terms, polys, gates)
        neurons = {poly: self.layout.count + i for i, poly in enumerate(polys)}
        self.cases = [[Constraint(neurons[p], case[p]) for p in case] for case in cases]
        self.box = _ranges(box, self.layout.variables)


def cases_of(sequent: Lemma) -> Iterator[dict[Poly, bool]]:
    """For each way that the sequent can fail, its constraints and whether each is strict."""
    usable = all(fact.relation in _HOLDS for fact in sequent.hypotheses)
    usable = usable and all(fact.relation in _FAILS for fact in sequent.conclusions)
    require(usable, "linear bounds do not take that relation")
    assumed = [(f.poly, *way) for f in sequent.hypotheses for way in _HOLDS[f.relation]]
    for goal in sequent.conclusions:
        for failure in _FAILS[goal.relation]:
            constraints = [*assumed, *((goal.poly, *way) for way in failure)]
            facts = [Fact(">" if strict else ">=", p * sign) for p, sign, strict in constraints]
            yield {fact.poly: fact.relation == ">" for fact in facts if not fact.is_trivial}


def _ranges(box: Sequence[Fact], variables: Sequence[int]) -> list[Interval]:
    lows, highs = dict[int, mpq](), dict[int, mpq]()
    for relation, poly in box:
        names = poly.unknowns()
        single = len(names) == 1 == poly.degree and min(names) < 0 and relation in _HOLDS
        require(single, "each fact of the box bounds one variable")
        name = min(names)
        slope, index = poly.coefficients[((name, 1),)], -1 - name
        end = -poly.constant / slope
        if slope > 0 or relation == "=":
            lows[index] = max(end, lows.get(index, end))
        if slope < 0 or relation == "=":
            highs[index] = min(end, highs.get(index, end))
    require(all(i in lows and i in highs for i in variables), "the box leaves a variable unbounded")
    return [Interval(lows[index], highs[index]) for index in variables]


class _Branch(NamedTuple):
    node: list[Any]  # [narrow, closings, ...]
    open_cases: frozenset[int]


def check_linear(table: Table, value: object) -> list[Lemma]:
    fields = read_object(
        value, ("box", "sequents", "gates", "bits", "scales", "narrowings", "tree")
    )
    box = table.facts(fields["box"])
    pairs = [read_object(item, ("assume", "show")) for item in read_list(fields["sequents"])]
    sequents = [Lemma(table.facts(pair["assume"]), table.facts(pair["show"])) for pair in pairs]
    with part(limits.LINEAR_WORK_PER_BYTE):
        spend(len(box) * len(sequents) // 4)
        gates = [gate.as_unknown() for gate in table.polys(fields["gates"])]
        problem = Problem(table.terms, box, sequents, [-1 if g is None else g for g in gates])
        exponents = read_list(fields["scales"], len(problem.layout.arguments))
        scales = integers([read_integer(e, -limits.SCALE, limits.SCALE) for e in exponents])
        fixed = FixedPoint(read_integer(fields["bits"], *limits.FIXED_POINT_BITS))
        bounder = Bounder(problem.layout, scales, fixed)
        root = bounder.cells(*bounder.whole(problem.box), integers([0]))
        narrowings = read_list(fields["narrowings"])
        require(len(narrowings) <= len(bounder.layers), "there are more narrowings than layers")
        for narrowing in narrowings:
            root = narrowed(bounder, root, narrowing)
    _check_tree(problem, bounder, root, fields["tree"])
    return [Lemma([*box, *hypotheses], conclusions) for hypotheses, conclusions in sequents]


def narrowed(bounder: Bounder, cell: Cells, narrowing: object) -> Cells:
    """[layer, [[row, side, slopes], ...]] bounds neurons of one layer with slopes of their own."""
    layer, items = read_list(narrowing, 2)
    number = read_integer(layer, 1, len(bounder.layers) - 2)
    neurons, low, high = bounder.layers[number].neurons, cell.low.copy(), cell.high.copy()
    for batch in _batches([read_list(item, 3) for item in read_list(items)], len(low)):
        rows = integers([read_index(row, len(low[neurons])) for row, _, _ in batch])
        upper = integers([read_integer(side, 0, 1) for _, side, _ in batch]) == 1
        copies = bounder.with_slopes(cell, 0 * rows, [read_slopes(item[2]) for item in batch])
        found = bounder.least_arguments(copies, np.arange(len(rows)), number, rows, 1 - 2 * upper)
        np.maximum.at(low[neurons, 0], rows[~upper], found[~upper])
        np.minimum.at(high[neurons, 0], rows[upper], 1 - found[upper])
    return bounder.cells(low, high, integers([0]))


def _check_tree(problem: Problem, bounder: Bounder, root: Cells, tree: object) -> None:
    count = problem.layout.count
    stack = [(0, root.low, root.high, [_Branch(_node(tree), frozenset(range(len(problem.cases))))])]
    while stack:
        depth, low, high, branches = stack.pop()
        require(depth <= limits.TREE_DEPTH, "the tree is too deep")
        with part(limits.LINEAR_WORK_PER_BYTE):
            cells = bounder.cells(low, high, np.flatnonzero([b.node[0] for b in branches]))
            left = _left_open(problem, bounder, cells, branches)
        halves: list[tuple[int, int, int, _Branch]] = []
        for column, branch in enumerate(branches):
            found = _halves(_Branch(branch.node, left[column]), count)
            halves += [(column, *half) for half in found]
            require(found or cells.empty[column] or not left[column], "a leaf leaves a case open")
        for batch in _batches(halves, count):
            *cuts, children = zip(*batch, strict=True)
            stack.append((depth + 1, *cut_bounds(cells, *np.array(cuts, np.int64)), list(children)))


def _halves(branch: _Branch, count: int) -> list[tuple[int, int, _Branch]]:
    """What the rest of a node asks for: a cut, or two trees for the same cell, or nothing."""
    rest, cases = branch.node[2:], branch.open_cases
    if len(rest) == 4:
        cut = read_index(rest[0], count), read_integer(rest[1], 1 - LARGEST, LARGEST - 1)
        return [(*cut, _Branch(_node(node), cases)) for node in rest[2:]]
    if len(rest) == 3:
        spend(len(cases) // 8)
        chosen = {read_integer(case, 0, LARGEST) for case in read_list(rest[0])}
        first, second = (
            _Branch(_node(rest[1]), cases & chosen),
            _Branch(_node(rest[2]), cases - chosen),
        )
        return [(0, LARGEST, first), (0, -LARGEST, second)]  # thresholds that cut nothing off
    return []


def cut_bounds(
    cells: Cells, which: Integers, neurons: Integers, thresholds: Integers
) -> tuple[Integers, Integers]:
    """The bounds of halves of cells: z < threshold in even columns, and the rest in odd ones."""
    low, high = cells.low.take(which, axis=1), cells.high.take(which, axis=1)
    columns = np.arange(len(which))
    np.minimum.at(high, (neurons[::2], columns[::2]), thresholds[::2])
    np.maximum.at(low, (neurons[1::2], columns[1::2]), thresholds[1::2])
    return low, high


def _left_open(
    problem: Problem, bounder: Bounder, cells: Cells, branches: Sequence[_Branch]
) -> list[frozenset[int]]:
    """Check each branch's closings, and return the cases that they leave."""
    left, count = [branch.open_cases for branch in branches], problem.layout.count
    offered = [
        (column, Closing.read(item, problem.cases, count))
        for column, branch in enumerate(branches)
        for item in read_list(branch.node[1])
    ]
    for batch in _batches(offered, len(bounder.scales)):
        columns, closings = zip(*batch, strict=True)
        shown = hold(bounder, problem.box, problem.cases, cells, np.array(columns), closings)
        require(all(shown), "a linear bound does not rule out its case")
        for column, closing in batch:
            spend(4 + len(left[column]) // 64)
            left[column] -= {closing.case}
    return left


def _node(value: object) -> list[Any]:
    node = read_list(value)
    require(len(node) in (2, 5, 6), "a node of the tree has 2, 5 or 6 items")
    read_integer(node[0], 0, 1)
    return node


def _batches(items: list[Any], neurons: int) -> Iterator[list[Any]]:
    """Their length is even, so that the two halves of a cell stay together."""
    length = 2 * (1 + _BATCH // (2 * neurons))
    return (items[start : start + length] for start in range(0, len(items), length))
