"""Facts about exp, log, roots and the trigonometric functions, which hold with a margin.

Interval shows that each smooth part lies above a polynomial, and the checker's own rule for signs
does the rest. Where that will not do, the cell is halved, or plain intervals show the whole fact.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from gmpy2 import mpq

from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import floor, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range, between, reals
from ...kernel.gates import GATES
from ...kernel.rules.enclosure import Encloser
from ...kernel.rules.region import Box, is_affine, slopes
from ...kernel.rules.sign import RATIONAL_GATES
from ...kernel.terms import Terms, variable
from ..errors import NotCovered, Unproved
from ..statement.syntax import Law, compare
from ..statement.words import SQRT
from . import intervals, laws, linear
from .atoms import opposite
from .cells import Cell
from .derivation import Derivation
from .signs import Signs

_ORDERS, _ORDERS_IN_A_BOX = (4, 7, 10, 14, 20, 28), (2, 4, 6)
_RANGED = {symbol.gate[0] for symbol in laws.RANGES if symbol.gate}
_COMPOSED_ORDER = 10
_BITS = 320  # of the models that are made here
_HALVINGS, _HALVINGS_OF_A_BOX = 48, 4
_EVALUATIONS = 6000  # of a gate, each of which takes Interval a few milliseconds


def prove_on(cell: Cell, goal: Fact, depth: int = 0) -> None:
    """Make the goal known in the cell's derivation."""
    proof, terms = cell.proof, cell.proof.terms
    intervals.require_enclosable(terms, goal.poly)
    ranges = {-1 - i: cell.region.ranges[i] for i in terms.reachable([goal.poly])[0]}
    if goal.relation == "!=":
        goal = Fact(">", goal.poly if cell.at_centre(goal.poly) > 0 else -goal.poly)
    if goal.relation not in (">=", ">"):
        raise _no_margin(terms, goal.poly)
    if _by_intervals(cell, goal, ranges, 1) or _as_positive_root(cell, goal):
        return
    wide = [name for name, values in ranges.items() if values.low < values.high]
    margin, is_box = _margin(terms, goal.poly, cell.region.ranges), len(ranges) > 1
    parts = _smooth_parts(terms, goal.poly)
    for order in (_ORDERS_IN_A_BOX if is_box else _ORDERS) if parts and wide and margin > 0 else ():
        with suppress(NotCovered, Rejected):
            attempt = proof.inside()
            _by_models(cell.within(attempt), goal, parts, order, margin)
            proof.have([goal], attempt)
            return
    if is_box and not (parts and margin > 0 and depth < _HALVINGS_OF_A_BOX):
        if _by_intervals(cell, goal, ranges, _EVALUATIONS // len(terms.reachable([goal.poly])[1])):
            return
        raise NotCovered("a smooth claim in several variables with so thin a margin")
    if not wide or margin < 0 or depth == _HALVINGS:
        raise _no_margin(terms, goal.poly)
    name = max(wide, key=lambda name: ranges[name].high - ranges[name].low)
    inner = proof.inside()
    for part in cell.within(inner).cut(
        Poly.unknown(name) - (ranges[name].low + ranges[name].high) / 2
    ):
        prove_on(part, goal, depth + 1)
    proof.have([goal], inner)


def prove_by_ranges(proof: Derivation, hypotheses: Sequence[Fact], goals: Sequence[Fact]) -> bool:
    """Make the goals known, if they follow from such facts as exp > 0. Those need no margin."""
    atoms, names = (
        proof.atoms,
        {name for goal in goals for name in goal.poly.unknowns() if name >= 0},
    )
    if not names or any(atoms.terms.atoms[name].gate not in _RANGED for name in names):
        return False
    known = list(hypotheses)
    for name in names:
        if law := laws.RANGES.get(atoms.symbol(name)):
            known += laws.facts(proof, law, *atoms.arguments(name))
    known = [fact for fact in known if fact.relation in (">=", ">", "=")]
    return all(goal.relation != "integer" and linear.follows(proof, goal, known) for goal in goals)


def prove_on_box(proof: Derivation, hypotheses: Sequence[Fact], goals: Sequence[Fact]) -> bool:
    """Make smooth goals known, if they hold on all of a box that the affine hypotheses give."""
    terms, polys = proof.terms, [goal.poly for goal in goals]
    affine = [f for f in hypotheses if f.relation in (">=", ">") and is_affine(f.poly)]
    count = max(terms.reachable([*polys, *(f.poly for f in affine)])[0], default=-1) + 1
    ends: dict[tuple[int, bool], mpq] = {}  # by the variable, and whether it is the upper one
    for fact in affine * count:
        for index, slope in slopes(fact.poly):
            others = [(c, (i, c > 0)) for i, c in slopes(fact.poly) if i != index]
            if all(key in ends for _, key in others):
                rest = sum((c * ends[key] for c, key in others), fact.poly.constant)
                ends.setdefault((index, slope < 0), -rest / slope)
    if len(ends) < 2 * count or not any(GATES[gate].slowness for gate in terms.gates(polys)):
        return False
    with suppress(NotCovered, Rejected):
        box = Box.of([reals(ends[i, False], ends[i, True]) for i in range(count)])
        for goal in goals:
            prove_on(Cell.of(proof, box, affine, []), goal)
        return True
    return False


def refute_constants(proof: Derivation, facts: Sequence[Fact]) -> None:
    """End the derivation, in which these facts are known: each reads no variable; one is false."""
    for fact in facts:
        intervals.require_enclosable(proof.terms, fact.poly)
        if fact.relation in (">=", ">", "=") and fact.fails_on(
            evaluate(proof.terms, fact.poly, (), 2048)
        ):
            prove_on(Cell.of(proof, Box.of([]), [], []), opposite(fact))
            proof.clash(fact)
            return
    raise _no_margin(proof.terms, *(fact.poly for fact in facts))


def _as_positive_root(cell: Cell, goal: Fact) -> bool:
    """A square root has no margin beside an open end at which it vanishes."""
    proof, name = cell.proof, goal.poly.as_unknown()
    if name is None or name < 0 or goal.relation != ">" or proof.atoms.symbol(name) is not SQRT:
        return False
    (z,) = proof.atoms.arguments(name)
    if not proof.terms.gates([z]) <= RATIONAL_GATES:
        return False
    cell.derive_box()
    Signs(proof, cell.region.ranges).prove(Fact(">", z))
    return bool(proof.given(laws.POSITIVE_ROOT, z))


def _no_margin(terms: Terms, *polys: Poly) -> NotCovered:
    gates = sorted(terms.gates(polys) - {*RATIONAL_GATES, "relu", "floor"})
    return NotCovered(
        f"a claim about {' and '.join(gates)} with no margin, or on an infinite domain"
    )


def _margin(terms: Terms, poly: Poly, ranges: Sequence[Range]) -> mpq:
    """Its least value at a few points, which is 0 where it may be 0 or has no value."""
    indices = terms.reachable([poly])[0]
    steps, found = 16 if len(indices) == 1 else 2 if len(indices) < 5 else 0, []
    for shares in product(range(steps + 1), repeat=len(indices)):
        point = [values.low for values in ranges]
        for index, share in zip(indices, shares, strict=True):
            point[index] += (ranges[index].high - ranges[index].low) * mpq(share, steps or 1)
        try:
            values = evaluate(terms, poly, point, _BITS)
        except Rejected:
            return mpq(0)
        found.append(values.low if values.low > 0 else min(values.high, mpq(0)))
    return min(found)


def _by_intervals(cell: Cell, goal: Fact, ranges: dict[int, Range], most_boxes: int) -> bool:
    box = {name: Interval(values.low, values.high) for name, values in ranges.items()}
    law = intervals.plain_law(cell.proof.atoms, goal, box, most_boxes)
    if law is not None:
        for name, values in box.items():
            _require_within(cell, Poly.unknown(name), values)
        cell.proof.given(law, *map(Poly.unknown, box))
    return law is not None


def _smooth_parts(terms: Terms, poly: Poly) -> dict[Poly, Poly]:
    """The summands that are not rational, as a term in variable 0 for each rational argument.

    There are none unless all can be written so.
    """
    parts: dict[Poly, Poly] = {}
    for name in poly.unknowns():
        atom, (indices, atoms) = Poly.unknown(name), terms.reachable([Poly.unknown(name)])
        if {terms.atoms[inner].gate for inner in atoms} <= RATIONAL_GATES:
            continue
        gate, arguments, parameter = terms.atoms[name]
        if len(indices) <= 1:
            z = variable(min(indices or terms.reachable([poly])[0], default=0))
            (own,) = terms.substitute([atom], [variable(0)] * (max(indices, default=0) + 1))
        elif len(arguments) == 1 and terms.gates(arguments) <= RATIONAL_GATES:
            z, own = arguments[0], terms.apply(gate, variable(0), parameter=parameter)
        else:
            return {}
        parts[z] = own * poly.coefficients[((name, 1),)] + parts.get(z, 0)
    return parts


def _by_models(cell: Cell, goal: Fact, parts: dict[Poly, Poly], order: int, margin: mpq) -> None:
    proof, terms = cell.proof, cell.proof.terms
    spans = {z: _span(cell, z) for z in parts}
    models = [_model(proof, own, spans[z], order) for z, own in parts.items()]
    if sum(2 * error for _, error in models) >= margin:
        raise Unproved("a model that is too coarse")
    gaps = []
    for z, (law, _) in zip(parts, models, strict=True):
        _require_within(cell, z, spans[z])
        gaps += laws.facts(proof, law, z)
    rest = Fact(goal.relation, goal.poly - Poly.sum(gap.poly for gap in gaps))
    if not terms.gates([rest.poly]) <= RATIONAL_GATES:
        raise Unproved("a model of another spelling")
    cell.derive_box()
    Signs(proof, cell.region.ranges).prove(rest)
    proof.combine(goal.relation, [(1, [fact]) for fact in (rest, *gaps)])


def _span(cell: Cell, z: Poly) -> Interval:
    """An interval around the term's values, with a margin unless it is affine."""
    if is_affine(z):
        return Interval(*Box(cell.region.ranges).bounds(z)[:2])
    values = Encloser(cell.proof.terms, Box(cell.region.ranges), [z], 4, 64).enclose(z).values
    return (values + Interval(-values.width, values.width) * mpq(1, 32)).rounded(16)


def _require_within(cell: Cell, z: Poly, values: Interval) -> None:
    for fact in between(values.low, z, values.high):
        if is_affine(z):
            cell.derive(fact)
        else:
            cell.derive_box()
            Signs(cell.proof, cell.region.ranges).prove(fact)


def _model(proof: Derivation, own: Poly, span: Interval, order: int) -> tuple[Law, mpq]:
    """That a term in variable 0 is above a polynomial on the span; and by about how much."""
    terms, x = proof.terms, variable(0)
    read = intervals.as_interval_reads(terms, own)
    encloser = Encloser(terms, Box.of([reals(span.low, span.high)]), [read, x], order, _BITS)
    atoms = terms.reachable([read])[1]
    first = {name: terms.atoms[name].arguments[0] for name in atoms if terms.atoms[name].arguments}
    arguments = {name: encloser.enclose(z).values for name, z in first.items()}
    if not (span.width and intervals.is_analytic(terms, read, arguments)):
        raise Unproved("a model across a bend")
    # Interval composes two models in time that grows as the cube of their order.
    if order > _COMPOSED_ORDER and any(
        GATES[terms.atoms[n].gate].series and not is_affine(z)
        for n, z in first.items()
        if terms.reachable([z])[0]
    ):
        raise Unproved("a model that takes longer than those of two halves")
    coefficients, radius = encloser.as_polynomial(encloser.enclose(read).model)
    size = sum(abs(encloser.known[name].values).high for name in atoms) * max(
        map(abs, own.coefficients.values())
    )
    exponent = max(_exponent(radius) + 2, _exponent(size) - 8 * order)
    unit = two_to(exponent - 8)
    below = [floor(c / unit) * unit for c in coefficients]
    below[0] -= two_to(exponent)
    gap = own - terms.polynomial(below, (x - span.middle) * (2 / span.width))
    bits = max(_exponent(size) - exponent, 0) + 24 + max(_exponent(abs(span).high / span.width), 0)
    script = f"by_model (pick 0 xs 0) {bits}%positive {order}%nat"
    conclusion = compare(intervals.tree_of(proof.atoms, gap, [-1]), ">=", 0)
    return Law(conclusion, script, intervals.inside([span])), two_to(exponent)


def _exponent(value: mpq) -> int:
    """Of a power of two that is above the value, and near it."""
    return value.numerator.bit_length() - value.denominator.bit_length() + 1 if value else -_BITS
