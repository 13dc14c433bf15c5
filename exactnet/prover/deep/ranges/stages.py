"""Ranges through smooth gates. A stage that reads one base is bounded as a whole."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import prod
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.bernstein import least_on_box
from ....kernel.arithmetic.numbers import ONE
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.errors import Rejected, require
from ....kernel.facts import Range, between, domain_facts, reals
from ....kernel.rules.enclosure import Encloser
from ....kernel.rules.region import Box
from ....kernel.rules.sign import RATIONAL_GATES
from ....kernel.terms import variable
from ...cells.closers import enclose_move, enclosure_cost, expanded_degree
from ...proof.certificate import Json, Proof
from ...proof.derivation import Theorem, unfolded
from ...tactic import Unknown
from ..univariate import Extremes, extremes, range_rule
from .backsubstitution import Ranges
from .intervals import End, Span, is_wild, shortened, summed, times

_MOST_GATES = 24  # in one stage
_MOST_DEGREE = 128
_PRECISION = 128


class Stage(NamedTuple):
    """A term in variable 0, at a base."""

    template: Poly
    base: int


class Stages:
    def __init__(self, proof: Proof, ranges: Ranges) -> None:
        self.proof, self.terms, self.ranges = proof, proof.terms, ranges
        self.forms, self.lemmas = ranges.forms, ranges.lemmas
        self._bounds: dict[tuple[Poly, mpq, mpq], tuple[Extremes, Theorem] | None] = {}

    def span(self, form: Poly) -> Span:
        """For a form whose latest unknown is a smooth gate."""
        stage = self.stage(form)
        if stage is not None and (found := self.bounds(stage)) is not None:
            return self._applied(form, found[1], [self.ranges.of_base(stage.base)])
        name = form.as_unknown()
        if name is None or self.forms.kind(name) == "bits":
            return Span(form)
        gate, arguments, _ = self.terms.atoms[name]
        if gate == "product":
            both = times(*map(self.ranges.span, arguments))
            return summed(
                self.forms, form, [(ONE, both)], lambda: [(ONE, unfolded(self.terms, form))]
            )
        if not self.terms.reachable([form])[0]:
            with suppress(Rejected):
                return self._applied(form, self._enclosed(form, []), [])
        return Span(form)

    def stage(self, form: Poly, others: Sequence[int] = ()) -> Stage | None:
        """Go back until all that the form reads comes through one base.

        It may also read the other unknowns, which become the template's later variables.
        """
        forms, terms, inside = self.forms, self.terms, list[int]()
        frontier = form.unknowns().difference(others)
        if not frontier:
            return None
        while not inside or len({forms.base(unknown) for unknown in frontier}) > 1:
            plain = (u for u in frontier if u >= 0 and others and {*terms.reads[u]} <= {*others})
            name = max(plain, default=max(frontier))
            if forms.kind(name) in ("variable", "floor", "bits") or len(inside) > _MOST_GATES:
                return None
            inside.append(name)
            frontier.remove(name)
            frontier.update(read for read in terms.reads[name] if read not in others)
            if not frontier:
                return None
        base = forms.base(max(frontier))
        values = {name: variable(i) for i, name in enumerate((base, *others))}
        for name in sorted({*frontier, *inside} - {base}):
            gate, arguments, parameter = terms.atoms[name]
            moved = [argument.substitute(values.__getitem__) for argument in arguments]
            values[name] = terms.apply(gate, *moved, parameter=parameter)
        forms.budget.spend(30 * len(values))
        return Stage(form.substitute(values.__getitem__), base)

    def image(self, template: Poly, span: Span) -> Span:
        """Of a term in variable 0, at the span's term."""
        found = span.ends and self._on_interval(template, *span.ends)
        if not found:
            raise Unknown("a stage has no bounds")
        return self._applied(self.terms.substitute([template], [span.poly])[0], found[1], [span])

    def bounds(self, stage: Stage) -> tuple[Extremes, Theorem] | None:
        ends = self.ranges.of_base(stage.base).ends
        return ends and self._on_interval(stage.template, *ends)

    def polynomial(self, template: Poly, spans: Mapping[int, Span], most: int) -> Span:
        """The polynomial at the spans' terms, if it has at most so many Bernstein coefficients."""
        names, poly = (
            sorted(template.unknowns()),
            template.substitute(lambda name: spans[name].poly),
        )
        used = [spans[name] for name in names]
        box = [reals(*span.ends) for span in used if span.ends and not is_wild(*span.ends)]
        degrees = dict.fromkeys(names, 0)
        for monomial in template.coefficients:
            degrees |= {name: max(degrees[name], exponent) for name, exponent in monomial}
        count = prod(degree + 1 for degree in degrees.values())
        if not names or len(box) < len(names) or (count > most and len(box) > 1):
            return Span(poly) if names else Span.constant(poly.constant)
        template = template.substitute(lambda name: variable(names.index(name)))
        if len(box) == 1:
            found = self._on_interval(template, *box[0][:2])
            return self._applied(poly, found[1], used) if found else Span(poly)
        self.forms.budget.spend(40 * count * len(names))
        low, high = (shortened(least_on_box(side, box)) for side in (template, -template))
        goals = between(low, template, -high)
        moves: Json = [["each"], ["sign", [["0"]]], ["sign", [["0"]]]]
        rule = Theorem(domain_facts(box), goals, lambda: self.proof.add_cover(box, goals, moves))
        return self._applied(poly, rule, used)

    def _applied(self, poly: Poly, rule: Theorem, spans: list[Span]) -> Span:
        premises = [known for span in spans for known in span.closed_facts]
        below, above = self.lemmas.apply(rule, [span.poly for span in spans], *premises)
        low, high = poly.constant - below.poly.constant, poly.constant + above.poly.constant
        return Span(poly, End(low, below), End(-high, above))

    def _on_interval(self, template: Poly, low: mpq, high: mpq) -> tuple[Extremes, Theorem] | None:
        key = template, low, high
        if is_wild(low, high):
            return None
        if key not in self._bounds:
            try:
                self._bounds[key] = self._bounded(template, low, high)
            except Rejected:
                self._bounds[key] = None
        return self._bounds[key]

    def _bounded(self, template: Poly, low: mpq, high: mpq) -> tuple[Extremes, Theorem] | None:
        if not self._is_piecewise_rational(template):
            rule = self._enclosed(template, [reals(low, high)])
            least, most = (fact.poly.constant for fact in rule.conclusions)
            return Extremes(
                template.constant - least, template.constant + most, low, high, ()
            ), rule
        found = extremes(self.terms, template, low, high, self.forms.budget)
        return found and (found, range_rule(self.proof, template, reals(low, high), found))

    def _is_piecewise_rational(self, template: Poly) -> bool:
        terms, values = self.terms, {-1: variable(0)}
        for name in terms.reachable([template])[1]:
            gate, arguments, parameter = terms.atoms[name]
            moved = [argument.substitute(values.__getitem__) for argument in arguments]
            if gate == "relu" and arguments[0].unknowns() == {-1}:
                values[name] = moved[0]
            elif gate in RATIONAL_GATES:
                values[name] = terms.apply(gate, *moved, parameter=parameter)
            else:
                return False
        return (
            expanded_degree(terms, template.substitute(values.__getitem__)) or 0
        ) <= _MOST_DEGREE

    def _enclosed(self, template: Poly, box: list[Range]) -> Theorem:
        atoms = self.terms.reachable([template])[1]
        self.forms.budget.spend(max(2000, 2 * enclosure_cost(self.terms, atoms, len(box), 1)))
        encloser = Encloser(self.terms, Box.of(box), [template], 1, _PRECISION)
        values = encloser.bounds(encloser.enclose(template))
        slack = max(ONE, abs(values.low), abs(values.high)) / 2 ** (_PRECISION // 2)
        goals = between(values.low - slack, template, values.high + slack)
        move = enclose_move(self.terms, Box.of(box), goals, 1, _PRECISION)
        require(move, "the stage has no enclosure")
        return Theorem(domain_facts(box), goals, lambda: self.proof.add_cover(box, goals, [move]))
