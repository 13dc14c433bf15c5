"""sign-alternation: a competitor with few changes of sign cannot follow a target with many.

Where the claim has d variables, the variable d counts the repeats of a run of intervals.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.classes import (
    Count,
    FewTerms,
    FunctionClass,
    Piecewise,
    Pivot,
    Powers,
    Rational,
    ReluNetworks,
)
from ...claims.intervals import bounding
from ...claims.misfit import Misfit
from ...claims.sequent import Goal
from ...kernel import limits
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ceiling, read_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.document import read_index, read_integer, read_list, read_object
from ...kernel.errors import Rejected, require
from ...kernel.evaluation import Valuation
from ...kernel.facts import Fact, between
from ...kernel.gates import GATES
from ...kernel.rules.table import Table
from ...kernel.terms import Terms, variable, variables
from ...kernel.work import part as allowance

NAME = "sign-alternation"
_ZERO, _ONE = Poly.of(0), Poly.of(1)
_CONTINUOUS = {"pi", "relu", "product", "polynomial", "root", "power", "exp", "sin", "cos"}
_CONTINUOUS |= {"atan", "erf", "erfc", "sigmoid"}
_CONTINUOUS_INSIDE = {"inverse", "log"}  # their domains


class Stretch(NamedTuple):
    """An interval in this part of the domain, all over which the pivot's error has this height."""

    part: int
    start: Poly
    length: Poly
    height: Poly


class Run(NamedTuple):
    """The intervals, for each of so many repeats. `sign` is that of the first."""

    pivot: Pivot
    sign: int
    stretches: list[Stretch]
    repeats: Poly


class Miss(NamedTuple):
    """The pivot's denominator, twist * B, and the pivot's error r."""

    bottom: Poly
    tilt: Poly
    residual: Poly


class Alternation:
    """Every member's sup or integral is at least `bound`, if lemmas show the `goals`.

    The misfit reads the variables of the `parts`. `needs` must hold at the points. After a replay,
    `runs`, `changes` (V) and `pieces` (K, if each piece has its own run) outline the proof.
    """

    def __init__(
        self,
        table: Table,
        precision: int,
        under: Goal,
        parts: Sequence[Goal],
        misfit: Misfit,
        among: FunctionClass,
        offer: object,
        *,
        is_integral: bool = False,
    ) -> None:
        self._table, self._terms, self._precision = table, table.terms, precision
        self._under, self._parts, self._misfit = under, parts, misfit
        self.is_integral, self.goals = is_integral, list[Goal]()
        fields = read_object(offer, ("least", "runs"), optional=("pieces", "side", "growth"))
        self.least = self._term(fields["least"])
        self.runs = [self._run(item) for item in read_list(fields["runs"])]
        require(self.runs, "an alternation needs a run of points")
        self._side = read_integer(fields.get("side", 0), -1, 1)
        self._show(under, "the least error is not negative", [Fact(">=", self.least)])
        if isinstance(among, ReluNetworks):
            growth = self._term(fields["growth"]) if "growth" in fields else None
            among, needs = among.as_pieces(self._terms, growth)
            self._show(under, "no layer multiplies the pieces by more", needs)
        else:
            require("growth" not in fields, "only networks have a growth")
        self.pieces: Poly | None = None
        with allowance(limits.MOVE_WORK_PER_BYTE):  # one for all the points
            if "pieces" in fields:
                points, free = self._in_each_piece(among, fields["pieces"])
            else:
                points, free = self._as_one(among), _ONE
        spare = points - self.changes - 1
        self._show(under, "there are enough points", [Fact(">=", spare - 1), Fact(">=", free - 1)])
        missed = Poly.of(ceiling(spare.constant / 2)) if spare.is_constant else spare / 2
        self.bound = self.least * missed * free if is_integral else self.least
        table.cited[NAME] = None

    @property
    def points(self) -> list[mpq]:
        """Where the intervals start, if they are listed as numbers."""
        starts = [stretch.start for run in self.runs for stretch in run.stretches]
        is_listed = all(start.is_constant for start in starts)
        return [start.constant for start in starts] if is_listed else []

    def _as_one(self, among: Rational | Powers | FewTerms | Piecewise) -> Poly:
        """Part 2 of the theorem. Gives M."""
        run, *others = self.runs
        require(not others, "one alternation is one run")
        is_even = run.repeats == _ONE or len(run.stretches) % 2 == 0
        require(is_even, "a run that is repeated needs an even number of points")
        reads = self._terms.reachable([*run.pivot.numerator, *run.pivot.denominator])[0]
        require(self._under.dimension not in reads, "one alternation has one pivot")
        count = among.count(self._terms, run.pivot)
        self.changes = count.changes
        self._check(run, count, ">=")
        return run.repeats * len(run.stretches)

    def _in_each_piece(self, among: FunctionClass, spacing: object) -> tuple[Poly, Poly]:
        """Part 3 of the theorem. Gives M, and N - K + 1."""
        require(spacing in ("apart", "touching"), "the pieces' runs are apart or touching")
        if not isinstance(among, Piecewise):
            raise Rejected("this class has no pieces")
        if spacing == "touching" and not (among.is_continuous or self.is_integral):
            self._require_continuity()
        relation, end = ">" if spacing == "apart" else ">=", None
        self.pieces, self.changes = among.pieces, among.degree
        for run in self.runs:
            self._check(run, Piecewise(_ONE, among.degree).count(self._terms, run.pivot), relation)
            if end is not None:
                gap = self._at(run.stretches[0].start, _ZERO) - end
                self._show(self._under, "the runs are in order", [Fact(relation, gap)])
            end = self._at(run.stretches[-1].start + run.stretches[-1].length, run.repeats - 1)
        points = min(len(run.stretches) for run in self.runs)
        return Poly.of(points), Poly.sum(run.repeats for run in self.runs) - among.pieces + 1

    def _require_continuity(self) -> None:
        require(len(self._parts) == 1, "runs that touch need one interval")
        names = self._terms.reachable(self._misfit[:2])[1]
        atoms = [self._terms.atoms[name] for name in names]
        is_allowed = {atom.gate for atom in atoms} <= _CONTINUOUS | _CONTINUOUS_INSIDE
        require(is_allowed, "runs that touch need a continuous target, or a continuous competitor")
        inside = [Fact(GATES[g].domain or "", z[0]) for g, z, _ in atoms if g in _CONTINUOUS_INSIDE]
        self._show(self._parts[0], "the target is continuous", inside)

    def _check(self, run: Run, count: Count, relation: str) -> None:
        """`relation` is that of the gap between two repeats."""
        under, each, stretches = self._under, self._under, run.stretches
        self._show(under, "the pivot is in the class", count.needs)
        require(bool(self._side) == count.is_one_sided, "a side of 0 is missing, or is not wanted")
        if run.repeats != _ONE:
            facts = [Fact("integer", run.repeats), Fact(">=", run.repeats - 1)]
            self._show(under, "the repeats can be counted", facts)
            each, i = self._counting(run.repeats), variable(under.dimension)
            gap = self._at(stretches[0].start, i + 1) - stretches[-1].start - stretches[-1].length
            earlier = self._counting(run.repeats - 1)
            self._show(earlier, "the repeats are in order", [Fact(relation, gap)])
        ends = [s.start for s in stretches]
        if self.is_integral:  # otherwise the intervals are points
            ends = [end for s in stretches for end in (s.start, s.start + s.length)]
        steps = [Fact(">=", b - a) for a, b in pairwise(ends)]
        self._show(each, "the intervals are in order", steps)
        sided = [Fact(">=", end * self._side) for end in (ends[0], ends[-1])]
        self._show(each, "the points are on one side of 0", sided)
        listed: dict[tuple[int, Poly], list[tuple[mpq, int]]] = {}  # to evaluate together
        for index, stretch in enumerate(stretches):
            sign, (number, start, length, height) = run.sign * (-1) ** index, stretch
            if self.is_integral:
                facts = [Fact(">=", length * height - self.least), Fact(">=", height)]
                self._show(each, "each interval has its share of the integral", facts)
            if not each.dimension and start.is_constant and length == _ZERO:
                listed.setdefault((number, height), []).append((start.constant, sign))
            else:
                self._check_stretch(each, stretch, run.pivot, sign, count.is_odd)
        for (number, height), points in listed.items():
            if height.is_constant:
                part = self._parts[number]
                self._check_points(part, points, height.constant, run.pivot, count.is_odd)
            else:
                self._check_points_at_formula(number, points, height, run.pivot, count.is_odd)

    def _check_points(
        self, part: Goal, points: Sequence[tuple[mpq, int]], height: mpq, pivot: Pivot, is_odd: bool
    ) -> None:
        """What `_check_stretch` shows, for numbers, each with its sign."""
        offset, slope, needs = self._misfit
        values = Valuation(self._terms, [[x] for x, _ in points], self._precision)
        inside = [*bounding(part, 1), *bounding(part, -1)]
        require(_all_hold(values, inside), "a point lies outside the domain")
        require(_all_hold(values, needs), "the error is not defined at a point")
        miss = _miss(self._terms, offset, slope, pivot, variable(0), is_odd)
        for (_, sign), *row in zip(points, *map(values.column, miss), strict=True):
            bottom, tilt, residual = map(Interval.of, row)
            is_turned = (tilt * residual * sign).low >= 0 and abs(residual).low >= height
            require(is_turned and abs(bottom).low > 0, "the error does not alternate by so much")

    def _check_points_at_formula(
        self, part: int, points: Sequence[tuple[mpq, int]], height: Poly, pivot: Pivot, is_odd: bool
    ) -> None:
        """The same, for a height that may cancel against the error, or need a lemma.

        Evaluation comes first, as it encloses the long values that substitution would work out.
        """
        terms, own = self._terms, self._parts[part]
        offset, slope, needs = self._misfit
        inside = [*bounding(own, 1), *bounding(own, -1)]
        miss = _miss(terms, offset, slope, pivot, variable(0), is_odd)
        for sign in dict.fromkeys(sign for _, sign in points):
            alike = [[x] for x, other in points if other == sign]
            facts = [*inside, *needs, *_missing(terms, miss, sign, height)]
            if not _all_hold(Valuation(terms, alike, self._precision), facts):
                for (x,) in alike:
                    at = Stretch(part, Poly.of(x), _ZERO, height)
                    self._check_stretch(self._under, at, pivot, sign, is_odd)

    def _check_stretch(
        self, each: Goal, at: Stretch, pivot: Pivot, sign: int, is_odd: bool
    ) -> None:
        terms, own = self._terms, self._parts[at.part]
        offset, slope, needs = self._misfit
        inside = [*bounding(own, 1), *bounding(own, -1)]
        for end in (at.start, at.start + at.length):
            facts = [fact._replace(poly=self._at(fact.poly, end)) for fact in inside]
            self._show(each, "the intervals are in the domain", facts)
        share = variable(each.dimension)
        if at.length != _ZERO:
            hypotheses = (*each.hypotheses, *between(0, share, 1))
            each = Goal("", each.dimension + 1, hypotheses, ())
        x = at.start + at.length * share
        offset, slope = self._at(offset, x), self._at(slope, x)
        facts = [fact._replace(poly=self._at(fact.poly, x)) for fact in needs]
        facts += _missing(terms, _miss(terms, offset, slope, pivot, x, is_odd), sign, at.height)
        self._show(each, "the error alternates by so much", facts)

    def _counting(self, repeats: Poly) -> Goal:
        dimension, i = self._under.dimension, variable(self._under.dimension)
        counted = (*between(0, i, repeats - 1), Fact("integer", i))
        return Goal("", dimension + 1, (*self._under.hypotheses, *counted), ())

    def _at(self, poly: Poly, value: Poly) -> Poly:
        """With this value for the variable after the claim's own."""
        return self._terms.substitute([poly], [*variables(self._under.dimension), value])[0]

    def _show(self, under: Goal, text: str, facts: Sequence[Fact]) -> None:
        self.goals += open_goals(self._terms, self._precision, under.that(text, facts))

    def _run(self, value: object) -> Run:
        fields = read_object(value, ("pivot", "sign", "points"), optional=("repeats",))
        repeats = self._term(fields["repeats"]) if "repeats" in fields else _ONE
        counters, stretches = int(repeats != _ONE), []
        for item in read_list(fields["points"]):
            number, *numbers = read_list(item, 4 if self.is_integral else 2)
            start, *size = (self._term(term, counters) for term in numbers)
            index = read_index(number, len(self._parts))
            stretches.append(Stretch(index, start, *(size or (_ZERO, self.least))))
        top, bottom = (
            [self._term(c, counters) for c in read_list(side)]
            for side in read_list(fields["pivot"], 2)
        )
        sign = read_integer(fields["sign"], -1, 1)
        require(sign and stretches and top and bottom, "a run needs a sign, points and a pivot")
        return Run(Pivot(top, bottom), sign, stretches, repeats)

    def _term(self, value: object, counters: int = 0) -> Poly:
        return read_term(self._table, value, self._under.dimension + counters)


def read_term(table: Table, value: object, dimension: int) -> Poly:
    """A number, or a term in the first variables."""
    if isinstance(value, str):
        return Poly.of(read_number(value))
    poly = table.poly(value)
    reads = [] if poly.is_constant else table.terms.reachable([poly])[0]
    require(all(index < dimension for index in reads), "a term reads a variable that it may not")
    return poly


def open_goals(terms: Terms, precision: int, goal: Goal) -> list[Goal]:
    """The goal, without those facts about constants that are seen to hold; or nothing."""
    constants, facts = Valuation(terms, [[]], precision), []
    for fact in (fact for fact in goal.facts if not fact.is_trivial):
        indices, atoms = terms.reachable([fact.poly])
        has_value = not indices and all(GATES[terms.atoms[a].gate].enclosure for a in atoms)
        if not (has_value and _all_hold(constants, [fact])):
            facts.append(fact)
    return [goal._replace(facts=facts)] if facts else []


def _all_hold(values: Valuation, facts: Sequence[Fact]) -> bool:
    """Whether they are seen to, at every point. The work counts against the caller's allowance."""
    return all(f.holds_on(Interval.of(value)) for f in facts for value in values.column(f.poly))


def _miss(terms: Terms, offset: Poly, slope: Poly, pivot: Pivot, x: Poly, is_odd: bool) -> Miss:
    top, bottom = (_value(terms, coefficients, x) for coefficients in pivot)
    residual = offset + terms.product(slope, terms.product(top, terms.inverse(bottom)))
    tilt = terms.product(terms.product(bottom, x) if is_odd else bottom, slope)
    return Miss(bottom, tilt, residual)


def _missing(terms: Terms, miss: Miss, sign: int, height: Poly) -> list[Fact]:
    """That sign * twist * B * r >= 0 and |r| >= height, where the pivot has no pole."""
    bottom, tilt, residual = miss.bottom, miss.tilt * sign, miss.residual
    if tilt.is_constant and tilt.constant:
        return [Fact(">=", (residual if tilt.constant > 0 else -residual) - height)]
    far = terms.absolute(residual) - height
    return [Fact("!=", bottom), Fact(">=", terms.product(tilt, residual)), Fact(">=", far)]


def _value(terms: Terms, coefficients: Sequence[Poly], x: Poly) -> Poly:
    """Coefficients that are formulas are multiplied out, so that an interpolant's error cancels."""
    if all(c.is_constant for c in coefficients):
        return terms.polynomial([c.constant for c in coefficients], x)
    total = _ZERO
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total
