"""Proving facts on a whole domain by cutting it into cells and settling each.

A cover is a list of moves in preorder. Each move takes the next open obligation and replaces it
by those that imply it. The kernel makes the parts, so none can be left out.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from gmpy2 import mpq, mpz

from .. import limits
from ..arithmetic.bernstein import PLACE_BITS, Band, check_row, has_high_valleys
from ..arithmetic.interval import Interval
from ..arithmetic.numbers import ZERO, bit_size, floor, read_number, require_bits
from ..arithmetic.polynomial import Poly
from ..arithmetic.scales import UNIT
from ..arithmetic.taylor import Model, key_of
from ..derivative import GRADIENT_BOUND, derivative
from ..document import read_index, read_integer, read_list, read_tagged, read_text
from ..errors import Rejected, require
from ..evaluation import Valuation
from ..facts import Domain, Fact, Range, integers
from ..terms import Terms, variable, variables
from ..work import cost, part, spend
from .cell import Cell
from .enclosure import Encloser
from .expansion import Expander, approach_to
from .least import Minorant
from .model import read_frame
from .pieces import Piece, joint_pieces
from .region import Box, Region
from .sign import check_sign, sign_conditions
from .table import Table


class Obligation(NamedTuple):
    """That every goal holds at every point of the cell at which the assumed facts hold."""

    cell: Cell
    goals: Sequence[Fact]
    assumed: Sequence[Fact] = ()

    @staticmethod
    def of(
        terms: Terms, region: Region, goals: Sequence[Fact], assumed: Sequence[Fact] = ()
    ) -> "Obligation":
        return Obligation(Cell.of(terms, region, [goal.poly for goal in goals]), goals, assumed)

    def simplified(self) -> list[Fact]:
        return _with_polys(self.goals, self.cell.simplified([goal.poly for goal in self.goals]))


def check_cover(
    table: Table, domain: Domain, goals: Sequence[Fact], moves: object, assumed: Sequence[Fact] = ()
) -> None:
    with part(limits.MOVE_WORK_PER_BYTE):
        stack = [Obligation.of(table.terms, Box.of(domain), goals, assumed)]
    for number, move in enumerate(read_list(moves)):
        try:
            require(stack, "nothing is left to prove")
            # Each derivative is larger than the last, so slopes draw on one shared allowance.
            is_slope = read_list(move)[:1] == ["slope"]
            with nullcontext() if is_slope else part(limits.MOVE_WORK_PER_BYTE):
                stack += reversed(apply_move(table, stack.pop(), move))
        except Rejected as error:
            raise Rejected(f"move {number}: {error}") from None
    require(not stack, "the cover is cut short")


def apply_move(table: Table, obligation: Obligation, move: object) -> list[Obligation]:
    name, fields = read_tagged(move, _MOVES)
    rule, field_count = _MOVES[name]
    return rule(table, obligation, *read_list(fields, field_count))


def _cut(table: Table, todo: Obligation, form: object) -> list[Obligation]:
    """The part where an affine form is negative, then the rest. An empty part is dropped."""
    return [todo._replace(cell=cell) for cell in todo.cell.cut(table.poly(form))]


def _pieces(table: Table, todo: Obligation) -> list[Obligation]:
    """The intervals between all the breakpoints of one real variable, from left to right."""
    ranges = todo.cell.region.ranges
    require(len(ranges) == 1 and not ranges[0].integer, "pieces need one real variable")
    pieces = joint_pieces(table.terms, [goal.poly for goal in todo.simplified()], ranges[0])
    return [on_piece(table.terms, todo, piece) for piece in pieces]


def on_piece(terms: Terms, todo: Obligation, piece: Piece) -> Obligation:
    return Obligation.of(terms, Box((piece[0],)), _with_polys(todo.goals, piece[1]), todo.assumed)


def _divide(table: Table, todo: Obligation, index: object, bases: object) -> list[Obligation]:
    """Write an integer variable in a mixed base, with a new variable for each lower digit.

    Division with remainder shows that every value of the old variable is reached.
    """
    ranges = list(todo.cell.region.ranges)
    position = read_index(index, len(ranges))
    require(ranges[position].integer, "only an integer variable has digits")
    arguments, digits, place = variables(len(ranges)), [], mpq(1)
    for base in map(read_number, read_list(bases)):
        require(base >= 1 and base.denominator == 1, "a base is a positive integer")
        require(len(ranges) < limits.VARIABLES, f"more than {limits.VARIABLES} variables")
        digits.append((place, variable(len(ranges))))
        ranges.append(integers(0, base - 1))
        place *= base
        require_bits(bit_size(place))
        spend(cost(place))
    ranges[position] = integers(*(floor(end / place) for end in ranges[position][:2]))
    arguments[position] = Poly.combination([(place, variable(position)), *digits])
    goals = todo.simplified()
    polys = table.terms.substitute([goal.poly for goal in goals], arguments)
    return [Obligation.of(table.terms, Box.of(ranges), _with_polys(goals, polys))]


def _branch(table: Table, todo: Obligation, which: object, level: object) -> list[Obligation]:
    """Fix an undecided gate, once its argument is shown to keep to that branch.

    For a floor, `level` is its value. For a ReLU it is 1 for the active branch, or else 0.
    """
    cell, k, name = todo.cell, read_number(level), _undecided(table, todo, which)
    gate, z = table.terms.atoms[name].gate, cell.undecided[name][0]
    if gate == "relu" and k in (0, 1):
        needs, value = [Fact(">=", z if k else -z)], z * k
    elif gate == "floor" and k.denominator == 1:
        needs, value = Range(k, k + 1, high_open=True).facts(z), Poly.of(k)
    else:
        raise Rejected("the gate has no such branch")
    return [
        Obligation.of(table.terms, cell.region, needs),
        todo._replace(cell=cell.assuming(name, value)),
    ]


def _either(table: Table, todo: Obligation, which: object, level: object) -> list[Obligation]:
    """Once a floor is shown to be `level` or one more, the goals with each of the two values."""
    cell, k, name = todo.cell, read_number(level), _undecided(table, todo, which)
    is_floor = table.terms.atoms[name].gate == "floor"
    require(is_floor and k.denominator == 1, "the gate has no such branch")
    needs = Range(k, k + 2, high_open=True).facts(cell.undecided[name][0])
    cases = [todo._replace(cell=cell.assuming(name, Poly.of(value))) for value in (k, k + 1)]
    return [Obligation.of(table.terms, cell.region, needs), *cases]


def _undecided(table: Table, todo: Obligation, which: object) -> int:
    name = table.poly(which).as_unknown()
    if name is None or name not in todo.cell.undecided:
        raise Rejected("expected an undecided gate")
    return name


def _each(table: Table, todo: Obligation) -> list[Obligation]:
    """Prove the goals one by one."""
    region = todo.cell.region
    return [Obligation.of(table.terms, region, [goal], todo.assumed) for goal in todo.simplified()]


def _contradict(table: Table, todo: Obligation, which: object) -> list[Obligation]:
    """Nothing is left to prove on a cell where an assumed fact fails throughout."""
    fact = todo.assumed[read_index(which, len(todo.assumed))]
    return [Obligation.of(table.terms, todo.cell.region, [fact.negated()])]


def _slope(table: Table, todo: Obligation, index: object, rising: object) -> list[Obligation]:
    """A term that is monotone in a variable is least on a face of the cell's closed box.

    This settles bounds that are attained, where every enclosure is too wide.
    """
    (goal,), terms = _single(todo), table.terms
    require(goal.relation in (">=", ">"), "a slope only shows an inequality")
    box = [Range(values.low, values.high) for values in todo.cell.region.ranges]
    position, rises = read_index(index, len(box)), read_integer(rising, 0, 1)
    slope, conditions = derivative(terms, goal.poly, position)
    table.cited[GRADIENT_BOUND] = None
    monotone = [*conditions, Fact(">=", slope if rises else -slope)]
    arguments, face = variables(len(box)), box.copy()
    end = box[position].low if rises else box[position].high
    arguments[position], face[position] = Poly.of(end), Range(end, end)
    on_face = _with_polys([goal], terms.substitute([goal.poly], arguments))
    return [
        Obligation.of(terms, Box.of(box), monotone),
        Obligation.of(terms, Box.of(face), on_face),
    ]


def _run(_: Table, todo: Obligation) -> list[Obligation]:
    """Every goal has become affine, and its exact range shows it."""
    for number, goal in enumerate(todo.simplified()):
        require(todo.cell.shows(goal), f"running the terms does not show goal {number}")
    return []


def _evaluate(table: Table, todo: Obligation, precision: object) -> list[Obligation]:
    """The cell is one point, and the goals hold there."""
    ranges, bits = todo.cell.region.ranges, read_integer(precision, 2, limits.PRECISION)
    require(all(values.low == values.high for values in ranges), "the cell is not one point")
    valuation = Valuation(table.terms, [[values.low for values in ranges]], bits)
    for number, goal in enumerate(todo.simplified()):
        holds = goal.holds_on(Interval.of(valuation.column(goal.poly)[0]))
        require(holds, f"evaluating the terms does not show goal {number}")
    return []


def _sign(table: Table, todo: Obligation, reasons: object) -> list[Obligation]:
    """The goal has become a rational function, and Bernstein coefficients show its sign.

    A reason is [tree], or [tree, S, W] for a polynomial S^2 W >= 0, where the tree is for W.
    """
    (goal,), ranges = _single(todo), todo.cell.region.ranges
    conditions = sign_conditions(table.terms, goal, ranges)
    for condition, reason in zip(conditions, read_list(reasons, len(conditions)), strict=True):
        if len(read_list(reason)) != 1:
            root, rest = map(table.poly, read_list(reason, 3)[1:])
            require(condition.relation == ">=", "a square factor cannot show strictness")
            require(root * root * rest == condition.poly, "the factors do not multiply back")
            condition = Fact(">=", rest)
        check_sign(condition, ranges, read_text(reason[0]))
    return []


def _enclose(
    table: Table, todo: Obligation, order: object, precision: object, trees: object
) -> list[Obligation]:
    """Taylor models show every goal."""
    goals = todo.simplified()
    encloser = Encloser(
        table.terms,
        todo.cell.region,
        [goal.poly for goal in goals],
        read_integer(order, 1, limits.TAYLOR_ORDER),
        read_integer(precision, 2, limits.PRECISION),
    )
    for goal, tree in zip(goals, read_list(trees, len(goals)), strict=True):
        encloser.check(goal, read_text(tree))
    return []


def _least(
    table: Table, todo: Obligation, order: object, precision: object, reasons: object
) -> list[Obligation]:
    """Taylor models show every inequality, each less some squares of affine forms.

    A form lists integers in the model's units: its constant, and then a slope for each variable.
    """
    goals, bits = todo.simplified(), read_integer(precision, 2, limits.PRECISION)
    polys, degree = [goal.poly for goal in goals], read_integer(order, 1, limits.TAYLOR_ORDER)
    minorant = Minorant(table.terms, todo.cell.region, polys, degree, bits, table.enclosures)
    keys = [0, *map(key_of, minorant.indices)]
    for goal, forms in zip(goals, read_list(reasons, len(goals)), strict=True):
        require(goal.relation in (">=", ">"), "a lower bound only shows an inequality")
        rows = (
            [floor(read_number(c)) for c in read_list(form, len(keys))] for form in read_list(forms)
        )
        squares = [Model(dict(zip(keys, row, strict=True)), mpz(0)) for row in rows]
        enclosure = minorant.enclose(goal.poly)
        if not goal.holds_on(Interval.of(minorant.plain_least(enclosure))):
            least = minorant.least(minorant.on_lowest_faces(enclosure.model), squares)
            require(goal.holds_on(Interval.of(least)), "the enclosure is too wide")
    return []


def _model(
    table: Table, todo: Obligation, anchor: object, order: object, precision: object, trees: object
) -> list[Obligation]:
    """Models in one variable show every goal, except at their anchor."""
    goals, index, (low, high, *_) = _on_line(table, todo)
    modeller = table.modeller(index, read_frame(low, high, anchor, order, precision))
    for goal, tree in zip(goals, read_list(trees, len(goals)), strict=True):
        _check_band(goal, modeller.band(modeller.reduced(goal.poly).ball), tree)
    side = -modeller.frame.anchor
    return at_end(table, todo, index, modeller.origin, side) if side else []


def _expand(
    table: Table,
    todo: Obligation,
    centre: object,
    far: object,
    count: object,
    bits: object,
    trees: object,
) -> list[Obligation]:
    """Expansions show every goal, except at their centre. The cell lies on one side of it."""
    goals, index, (low, high, *_) = _on_line(table, todo)
    approach, least = approach_to(read_number(centre), bool(read_integer(far, 0, 1)), low, high)
    count, bits = (
        read_integer(count, 2, limits.MODEL_ORDER),
        read_integer(bits, 2, limits.PRECISION),
    )
    expander = Expander(table.terms, index, approach, count, bits)
    for goal, tree in zip(goals, read_list(trees, len(goals)), strict=True):
        z = expander.expand(goal.poly)
        _check_band(goal, expander.band(z, next(iter(z), UNIT), least), tree)
    return at_end(table, todo, index, approach.centre, approach.side) if approach.side else []


def _on_line(table: Table, todo: Obligation) -> tuple[list[Fact], int, Range]:
    """The goals, the one variable that they read, and its range."""
    goals, ranges = todo.simplified(), todo.cell.region.ranges
    index, *others = table.terms.reachable([goal.poly for goal in goals])[0] or [0]
    require(not others, "expected goals in one variable")
    return goals, index, ranges[index] if ranges else Range(ZERO, ZERO)


def _check_band(goal: Fact, band: Band, tree: object) -> None:
    """The band is that of the goal's term, times a positive function."""
    signs = {">=": [1], ">": [1], "=": [1, -1], "!=": [1 if band.row[0] > 0 else -1]}
    require(goal.relation in signs, "a sign does not show that a term is an integer")
    for row in map(band.lower, signs[goal.relation]):
        if not isinstance(tree, list):
            check_row(row, read_text(tree), goal.relation in (">", "!="))
        elif not has_high_valleys(row, [read_integer(t, 0, (1 << PLACE_BITS) - 1) for t in tree]):
            check_row(row, "", goal.relation in (">", "!="))


def at_end(table: Table, todo: Obligation, index: int, end: mpq, side: int) -> list[Obligation]:
    """The goals on what the cell holds of that end of a variable's range."""
    face = todo.cell.region.where((end - variable(index)) * side, strict=False)
    return [Obligation.of(table.terms, face, todo.simplified(), todo.assumed)] if face else []


def _single(todo: Obligation) -> list[Fact]:
    require(len(todo.goals) == 1, "this move takes one goal at a time")
    return todo.simplified()


def _with_polys(facts: Sequence[Fact], polys: Sequence[Poly]) -> list[Fact]:
    return [Fact(fact.relation, poly) for fact, poly in zip(facts, polys, strict=True)]


_MOVES: dict[str, tuple[Callable[..., list[Obligation]], int]] = {
    "cut": (_cut, 1),
    "pieces": (_pieces, 0),
    "divide": (_divide, 2),
    "branch": (_branch, 2),
    "either": (_either, 2),
    "each": (_each, 0),
    "contradict": (_contradict, 1),
    "slope": (_slope, 2),
    "run": (_run, 0),
    "evaluate": (_evaluate, 1),
    "sign": (_sign, 1),
    "enclose": (_enclose, 3),
    "least": (_least, 3),
    "model": (_model, 4),
    "expand": (_expand, 5),
}
