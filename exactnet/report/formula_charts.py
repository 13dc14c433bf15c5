"""The sides of a claim's comparisons, as one variable runs over its domain."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from ..claims.claim import Claim
from ..claims.interpreter import Interpreter
from ..claims.logic import Reading, cases, joined
from ..claims.syntax import Comparison, Connective, ForAll, Formula
from ..claims.values import Value, entries
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected
from ..kernel.evaluation import evaluate
from ..kernel.facts import FALSE, Fact
from ..kernel.limits import CLAIM_WORK
from ..kernel.terms import Terms, variable
from ..kernel.work import metered, part
from .chart import Chart, Curve, Panel, Role, Series, dots
from .curves import Grid, Line, NoPlot, source
from .slices import MOST_OUTPUTS, UNBOUNDED, Coordinate, coordinates, held_fixed, marked, remarks

if TYPE_CHECKING:
    from ..result import Result

_MOST_PANELS, _MOST_INTEGERS = 2, 32
_ROLES: Sequence[Role] = ("approximant", "target", "rival", "error")


class _Side(NamedTuple):
    """One entry of one side."""

    panel: int
    label: str
    role: Role
    poly: Poly


class _Slice:
    """A statement in which all the variables but one are held at a point, or at usual values."""

    def __init__(self, claim: Claim, statement: ForAll, point: list[mpq]) -> None:
        self._interpreter = interpreter = Interpreter(claim, Terms())
        self.conditions, self._comparisons = _parts(statement)
        if any(b.domain.parts[1:] for b in statement.binders):
            raise NoPlot
        domains = {name.text: b.domain.parts[0] for b in statement.binders for name in b.names}
        if statement.witness:  # each of its expressions is a multiple of one variable
            ones = dict.fromkeys(domains, Poly.of(1))
            scales = (interpreter.scalar(shown, ones).constant for shown in statement.witness)
            point = [x / scale for x, scale in zip(point, scales, strict=False)]
        self._scope, self.box, given = dict[str, Value](), list[Coordinate](), iter(point)
        for name, domain in domains.items():
            found = list(
                coordinates(interpreter, name, domain.factors, self._scope, given, len(self.box))
            )
            values = tuple(Poly.of(coordinate.value) for coordinate in found)
            self._scope[name] = values[0] if domain.is_scalar else values
            self.box += found

        ends = [e for domain in domains.values() for f in domain.factors for e in f.expressions]
        compared = {name for c in self._comparisons for side in c.sides for name in side.names}
        movable = compared.difference(*(end.names for end in ends))
        free = [c for c in self.box if c.name in movable and c.low < c.high]
        if not free:
            raise NoPlot
        self.varied = varied = next((c for c in free if not c.factor.integer), free[-1])
        self._position = [c is varied for c in self.box if c.name == varied.name].index(True)
        is_scalar = domains[varied.name].is_scalar
        self.axis = varied.name if is_scalar else f"{varied.name}[{self._position + 1}]"

    def along_reals(self, through: mpq | None) -> tuple[list[_Side], list[Curve], bool]:
        """The sides, their curves, and whether those stop anywhere."""
        with metered(0), part(0):
            sides, facts = self._at(variable(0))
        if any(fact.relation in ("=", "integer") for fact in facts):
            raise NoPlot
        terms, varied = self._interpreter.terms, self.varied
        line = Line(varied.low, varied.high, is_open=varied.is_open)
        functions = source(terms, [side.poly for side in sides], bits=512)
        grid = Grid(terms, line, [functions], facts, [] if through is None else [through])
        return sides, list(map(grid.curve, grid.columns(functions))), bool(facts)

    def along_integers(self, around: mpq | None) -> tuple[list[_Side], list[Curve], bool]:
        """The value at `around` comes first, then as many more as the limit on work allows."""
        low, high, terms = int(self.varied.low), int(self.varied.high), self._interpreter.terms
        centre, rows = low if around is None else int(around), []
        near = range(max(low, centre - _MOST_INTEGERS), min(high, centre + _MOST_INTEGERS) + 1)
        with suppress(Rejected), metered(0), part(0, CLAIM_WORK):
            for n in map(mpq, sorted(near, key=lambda n: abs(n - centre))[:_MOST_INTEGERS]):
                sides, facts = self._at(Poly.of(n))
                if all(fact.holds_on(evaluate(terms, fact.poly)) for fact in facts):
                    rows.append([(n, evaluate(terms, side.poly).low) for side in sides])
        if len(rows) < 2:
            raise NoPlot
        return sides, list(map(dots, zip(*sorted(rows), strict=True))), False

    def _at(self, t: Poly) -> tuple[list[_Side], list[Fact]]:
        """The sides, and the facts under which the hypotheses hold and the sides are defined."""
        interpreter, name = self._interpreter, self.varied.name
        vector = list(entries(self._scope[name]))
        vector[self._position] = t
        scope = {**self._scope, name: t if self.axis == name else tuple(vector)}
        reading = Reading(interpreter, total=False)
        options = cases(joined(True, [reading.formula(each, scope) for each in self.conditions]))
        hypotheses = min(options, key=self._fails_at_the_point, default=[FALSE])
        needs = interpreter.operations.needs = {}
        sides = list[_Side]()
        drawn = [c.sides for c in self._comparisons if any(name in s.names for s in c.sides)]
        for panel, expressions in enumerate(drawn[:_MOST_PANELS]):
            roles = cycle(_ROLES)
            for side in expressions:
                role = next(roles) if name in side.names else "bound"
                polys = entries(interpreter.value(side, scope))[:MOST_OUTPUTS]
                sides += [_Side(panel, side.text, role, poly) for poly in polys]
        return sides, [*hypotheses, *needs]

    def _fails_at_the_point(self, facts: Sequence[Fact]) -> bool:
        terms, point = self._interpreter.terms, [self.varied.value]
        return any(fact.fails_on(evaluate(terms, fact.poly, point)) for fact in facts)


def formula_chart(result: Result, claim: Claim, statement: ForAll) -> Chart:
    mark, point = marked(result)
    view = _Slice(claim, statement, point)
    varied = view.varied
    along = view.along_integers if varied.factor.integer else view.along_reals
    sides, curves, stops = along(varied.value if point and mark != "singularity" else None)
    series: list[list[Series]] = [[] for _ in range(sides[-1].panel + 1)]
    for side, curve in zip(sides, curves, strict=True):
        series[side.panel].append(Series(side.label, side.role, curve))
    held = [c for c in view.box if c is not varied]
    names = [f"the rest of {c.name}" if c.name == varied.name else c.name for c in held]
    caption = f"The sides of {'each' if series[1:] else 'the'} comparison"
    caption += held_fixed(view.axis, [c.value for c in held], names)
    caption += ", where the hypotheses hold." if view.conditions else "."
    caption += "" if varied.is_bounded else UNBOUNDED
    caption += " The dots are only examples." if varied.factor.integer else remarks(series[0])
    panels = [Panel("value", each, has_pole=stops) for each in series]
    return Chart(view.axis, panels, caption, (mark, varied.value) if result.witness else None)


def _parts(statement: ForAll) -> tuple[list[Formula], list[Comparison]]:
    """Its hypotheses, and the comparisons in its conclusion."""
    conditions, formula = [statement.where] if statement.where else [], statement.formula
    while isinstance(formula, Connective) and formula.word == "implies":
        conditions, formula = [*conditions, formula.parts[0]], formula.parts[1]
    formulas = [formula]
    for formula in formulas:
        formulas += formula.parts if isinstance(formula, Connective) else ()
    return conditions, [formula for formula in formulas if isinstance(formula, Comparison)]
