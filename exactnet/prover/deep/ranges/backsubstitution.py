"""Bounds on normal forms, by peeling off one fan at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, ZERO, ceiling, floor
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import FALSE, Fact
from ...points.rationals import spacing
from ...proof.derivation import Known, Parts, combination, later
from ...proof.gate_lemmas import at_least_zero, floor_facts
from ...smt.theory import Solved, Solver
from ..lemmas import Lemmas
from ..normal.breakpoints import Shape
from ..normal.linear_forms import Fingerprint, Forms, Residue, form_of, linear
from .intervals import End, Span, stronger, summed


class Contradiction(Exception):
    def __init__(self, false: Known) -> None:
        self.false = false


class _Sum:
    """A lower bound that is being added up."""

    def __init__(self) -> None:
        self.value, self.is_strict = ZERO, False
        self.parts: list[Callable[[], Parts]] = []

    def add(self, weight: mpq, end: End) -> None:
        self.value += weight * end.value
        self.is_strict |= end.known.is_strict
        self.parts.append(lambda: [(weight, end.known)])

    def end(self, forms: Forms, form: Poly, constant: mpq) -> End:
        goal = Fact(">" if self.is_strict else ">=", form - (self.value + constant))
        known = forms.conclude(goal, lambda: [part for some in self.parts for part in some()])
        return End(self.value + constant, known)


class Ranges:
    def __init__(self, forms: Forms, lemmas: Lemmas) -> None:
        self.forms, self.lemmas = forms, lemmas
        self.whole: dict[int, Known] = {}  # the unknowns that are integers
        self.directions: dict[mpq | None, int] = {}  # the names
        self._children: dict[int, list[int]] = {}
        self._shapes: dict[int, tuple[int, Shape]] = {}  # each child's parent, and its function
        self.relations: list[Known] = []  # hypotheses that are linear in several variables
        # For a form whose latest gate is neither a ReLU nor a floor.
        self.smooth: Callable[[Poly], Span] = Span
        self._spans: dict[int, Span] = {}
        self._solver: Solver | None = None

    def inherit(self, outer: Ranges, stale: set[int]) -> None:
        """Start from what a wider context knows, but for the unknowns that may now be narrower."""
        self.whole, self.relations, self._solver = (
            outer.whole.copy(),
            outer.relations,
            outer._solver,
        )
        self.directions = {key: base for key, base in outer.directions.items() if base not in stale}
        self._spans = {base: span for base, span in outer._spans.items() if base not in stale}

    def add_child(self, name: int, parent: int, shape: Shape) -> None:
        self._shapes[name] = parent, shape
        self._children.setdefault(parent, []).append(name)

    def of_base(self, base: int) -> Span:
        if base not in self._spans:
            self._spans[base] = self._first_span(base)
        return self._spans[base]

    def tighten(self, base: int, span: Span) -> None:
        """Raises Contradiction if no value is left."""
        span = self._spans[base] = self.of_base(base).meet(self.rounded(span))
        if span.ends is not None:
            is_open = any(known.is_strict for known in span.facts)
            if (span.ends[0], is_open) > (span.ends[1], False):
                raise Contradiction(combination(FALSE, [(ONE, known) for known in span.facts]))
        for child in self._children.get(base, ()):
            if (old := self._spans.pop(child, None)) is not None:
                self._spans[child] = self._first_span(child).meet(old)

    def relate(self, relations: list[Known]) -> None:
        """Call this once the variables have their own bounds."""
        names = sorted({name for known in relations for name in known.poly.unknowns()})
        own = [known for name in names for known in self.of_base(name).facts]
        self.relations = relations
        self._solver = Solver(self.forms.terms, self.forms.budget, [*own, *relations])
        with suppress(Solved):
            raise Contradiction(self._solver.refute([]))
        for name in names:
            x = Poly.unknown(name)
            self.tighten(name, Span(x, self._by_program(x), self._by_program(-x)))

    def span(self, form: Poly) -> Span:
        return Span(form, self.lower(form), self.lower(-form))

    def lower(self, form: Poly) -> End | None:
        end = self._peeled(form, opens_floors=False)
        if len(parts := linear(form)) > 1 and any(self.forms.kind(u) == "floor" for u, _ in parts):
            end = stronger(end, self._peeled(form, opens_floors=True))
        return end and self._rounded(form, end)

    def prove(self, goal: Fact) -> Known | None:
        return self.settled(goal, self.lower(goal.poly))

    def settled(self, goal: Fact, end: End | None) -> Known | None:
        """The inequality, if a lower bound on its term is enough."""
        if end is None or end.strength < (ZERO, goal.relation == ">"):
            return None
        return self.forms.conclude(goal, [(ONE, end.known)])

    def rounded(self, span: Span) -> Span:
        below = span.below and self._rounded(span.poly, span.below)
        return Span(span.poly, below, span.above and self._rounded(-span.poly, span.above))

    def is_integer(self, form: Poly) -> bool:
        is_whole = all(c.denominator == 1 for c in form.coefficients.values())
        return is_whole and self.step(form) is not None

    def integer(self, form: Poly) -> Known:
        """For a form with whole coefficients, in unknowns that are integers."""
        return combination(Fact("integer", form), [(c, self.whole[u]) for u, c in linear(form)])

    def step(self, form: Poly) -> mpq | None:
        """If all its unknowns are integers, the distance between a form's values."""
        parts = linear(form)
        if parts and all(unknown in self.whole for unknown, _ in parts):
            return spacing([c for _, c in parts])
        return None

    def fraction(self, name: int) -> Span:
        """Of z - floor(z), for a floor gate."""
        (z,), value = self.forms.terms.atoms[name].arguments, Poly.unknown(name)
        _, below, near = floor_facts(z, value)
        return self.rounded(Span(z - value, End(ZERO, below), End(-ONE, near)))

    def _first_span(self, base: int) -> Span:
        u, kind, forms = Poly.unknown(base), self.forms.kind(base), self.forms
        if base in self._shapes:
            parent, shape = self._shapes[base]
            inner = self.lemmas.shape_span(shape, self.of_base(parent))
            forms.budget.spend(40 + 6 * len(shape.kinks))
            return summed(forms, u, [(ONE, inner)])
        if kind == "name":
            return summed(forms, u, [(ONE, self.span(forms.definitions[base]))])
        if kind == "floor":
            inner = self.span(forms.terms.atoms[base].arguments[0])
            return self.rounded(summed(forms, u, [(ONE, inner), (-ONE, self.fraction(base))]))
        return Span(u) if kind == "variable" else self.smooth(u)

    def _rounded(self, form: Poly, end: End) -> End:
        step = self.step(form)
        if step is None:
            return end
        level = (end.value - form.constant) / step
        least = floor(level) + 1 if end.known.is_strict else ceiling(level)
        if least == level:
            return end
        value = form.constant + step * least
        goal = Fact(">=", form - value)

        def derive() -> Known:
            whole = (form - value) / step
            known = at_least_zero(whole, [(1 / step, end.known)], [(ONE, self.integer(whole))])
            return combination(goal, [(step, known)])

        return End(value, later(goal, derive))

    def _peeled(self, form: Poly, *, opens_floors: bool) -> End | None:
        forms, total, loose = self.forms, _Sum(), list[tuple[int, mpq]]()
        rest = Residue(forms, form)
        while (base := rest.latest) is not None:
            kind = forms.kind(base)
            if self._is_finished_by_name(rest, total):
                break
            if kind not in ("name", "floor", "variable") and self._is_finished_by_stage(
                rest, total
            ):
                break
            shape = rest.take(base)
            if kind == "variable" and not shape.kinks:
                loose.append((base, shape.slope))
                continue
            own, is_opened = (
                forms.of_unknown(base),
                opens_floors and kind == "floor" and not shape.kinks,
            )
            if (ratio := rest.fingerprint.ratio(own)) is not None:  # a function of this base alone
                constant = rest.fingerprint.constant - ratio * own.constant
                shape, rest = (
                    shape._replace(slope=shape.slope + ratio),
                    Residue(forms, Poly.of(constant)),
                )
            elif passed := shape.slope if is_opened else self._passed(base, shape, rest):
                shape = shape._replace(slope=shape.slope - passed)
                self._pass_down(base, passed, rest, total, loose)
            if not self._add_shape(base, shape, total):
                return None
        return total.end(forms, form, rest.constant) if self._add_variables(loose, total) else None

    def _is_finished_by_name(self, rest: Residue, total: _Sum) -> bool:
        """If the rest is a multiple of a name, use its span."""
        found = rest.fingerprint
        name = self.directions.get(found.direction)
        if name is None or name not in self._spans:
            return False
        own: Fingerprint = self.forms.of_unknown(name)
        scale = found.first / own.first
        if (end := self._spans[name].end(scale)) is None:
            return False
        total.add(abs(scale), end)
        rest.constant = found.constant - scale * own.constant
        return True

    def _is_finished_by_stage(self, rest: Residue, total: _Sum) -> bool:
        end = self.smooth(rest.form).below if 1 < len(rest.bases) <= 8 else None
        if end is not None:
            total.add(ONE, end)
            rest.constant = ZERO
        return end is not None

    def _passed(self, base: int, shape: Shape, rest: Residue) -> mpq:
        """The multiple of the base that is better bounded together with the rest."""
        forms, kind, span = self.forms, self.forms.kind(base), self.of_base(base)
        passed = ZERO
        if kind in ("name", "floor"):
            inner = linear(forms.terms.atoms[base].arguments[0])
            forms.budget.spend(2 * len(inner))
            votes = Counter(-rest.coefficient(unknown) / c for unknown, c in inner)
            absent = votes.pop(ZERO, 0)
            if not shape.kinks:
                is_shared = votes or any(rest.share(forms.base(u)) != Shape(ZERO) for u, _ in inner)
                passed = shape.slope if is_shared else ZERO
            elif votes and (best := votes.most_common(1)[0])[1] >= absent:
                passed = best[0]
        elif kind != "variable":
            return ZERO
        # On an unbounded side, what stays must not fall.
        if span.low is None:
            passed = max(passed, shape.slope)
        return passed if span.high is not None else min(passed, shape.slopes[-1])

    def _pass_down(
        self, base: int, passed: mpq, rest: Residue, total: _Sum, loose: list[tuple[int, mpq]]
    ) -> None:
        if base < 0:
            loose.append((base, passed))
            return
        rest.add(self.forms.terms.atoms[base].arguments[0], passed)
        if self.forms.kind(base) == "floor" and (end := self.fraction(base).end(-passed)):
            total.add(abs(passed), end)

    def _add_shape(self, base: int, shape: Shape, total: _Sum) -> bool:
        if not shape.kinks:
            end = self.of_base(base).end(shape.slope) if shape.slope else None
            if end is not None:
                total.add(abs(shape.slope), end)
            return end is not None or not shape.slope
        span = self.of_base(base)
        least = shape.least(span.low, span.high)
        if least is not None:
            self.forms.budget.spend(10 + 3 * len(shape.kinks))
            total.value += least
            total.parts.append(partial(self.lemmas.shape_parts, shape, span, least))
        return least is not None

    def _add_variables(self, loose: list[tuple[int, mpq]], total: _Sum) -> bool:
        if self._solver is not None and len(loose) > 1:
            related = self._solver.program.monomials
            inside = [(name, c) for name, c in loose if ((name, 1),) in related]
            if len(inside) > 1 and (end := self._by_program(form_of(inside))):
                total.add(ONE, end)
                loose = [(name, c) for name, c in loose if ((name, 1),) not in related]
        return all(self._add_shape(name, Shape(c), total) for name, c in loose)

    def _by_program(self, form: Poly) -> End | None:
        known = self._solver and self._solver.lower_bound(form)
        return End(form.constant - known.poly.constant, known) if known else None
