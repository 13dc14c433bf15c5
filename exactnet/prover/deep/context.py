"""What follows from one list of hypotheses: normal forms, ranges, surrogates and sample points."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.rules.region import is_affine
from ..points.trace import Trace
from ..proof.certificate import Proof
from ..proof.derivation import Known, added, squeezed
from ..proof.gate_lemmas import is_own_floor
from ..smt.theory import Solved, Solver
from .branches import Branches
from .lemmas import Lemmas
from .normal.blocks import Fans
from .normal.digits import Digits
from .normal.linear_forms import Forms, Link, chained, linear
from .normal.normalise import Normaliser
from .points import scattered
from .polynomial.folds import Folds
from .polynomial.remainder import Surrogates
from .ranges.backsubstitution import Ranges
from .ranges.hulls import relaxation
from .ranges.intervals import End, Span
from .ranges.stages import Stages
from .zero_one import Orders

_SAMPLES = 8
_CONFIRMING = 60_000  # effort, to show that one ReLU keeps to one side
_MOST_DOUBTS = 12  # times that this may fail, beyond those that it succeeds


class Context:
    """Raises Contradiction, at any time, if the hypotheses turn out to be contradictory."""

    def __init__(
        self,
        proof: Proof,
        forms: Forms,
        lemmas: Lemmas,
        hypotheses: Sequence[Known],
        dimension: int,
        *,
        is_eager: bool = False,
    ) -> None:
        self.proof, self.terms, self.forms, self.lemmas = proof, proof.terms, forms, lemmas
        self.budget, self.dimension, self.given = forms.budget, dimension, hypotheses
        self.ranges = Ranges(forms, lemmas)
        self.digits = Digits(proof, self.ranges, is_eager=is_eager)
        self.fans, self.stages = Fans(self.digits), Stages(proof, self.ranges)
        self.normaliser = Normaliser(self.fans)
        self.folds = Folds(proof, self.normaliser)
        self.surrogates = Surrogates(self.folds, self.stages)
        self.ranges.smooth = self.stages.span
        self.fans.sharpen, self.fans.confirm = self._sharpen, self._confirm
        self.hypotheses: list[Known] = []  # in normal form
        self.solved: dict[int, Link] = {}  # the variables that an equation gives
        self._doubts = 0
        if hypotheses:
            self._assume_all(hypotheses)

    def within(self, case: Known, form: Poly) -> Context:
        """For a case that bounds one base. What the form reads apart from that base is kept."""
        terms, (base,) = self.terms, case.poly.unknowns()
        stale, atoms = {base}, terms.reachable([form])[1]
        for name in atoms:
            if not stale.isdisjoint(terms.reads[name]):
                stale.add(name)
        stale.remove(base)
        inner = Context(
            self.proof, self.forms, self.lemmas, (), self.dimension, is_eager=self.digits.is_eager
        )
        inner.given, inner.hypotheses = [*self.given, case], self.hypotheses.copy()
        inner.solved, inner._doubts = self.solved.copy(), _MOST_DOUBTS
        inner.ranges.inherit(self.ranges, stale)
        inner.digits.inherit(self.digits, stale | {base})
        kept = [name for name in atoms if name not in stale]
        inner.normaliser.links = {name: Link(Poly.unknown(name)) for name in kept} | self.solved
        inner.fans.known = {n: fan for n in kept if (fan := self.fans.known.get(n)) and n != base}
        self.budget.spend(200 + 4 * len(atoms))
        inner.assume(case)
        span = inner.ranges.of_base(base)
        if span.ends and span.ends[0] == span.ends[1]:
            inner.normaliser.links[base] = Link(Poly.of(span.ends[0]), squeezed(*span.closed_facts))
        return inner

    def trace(self, point: Sequence[mpq]) -> Trace:
        """At the point, with the solved variables put right."""
        free, point = Trace(self.terms, self.budget, point), list(point)
        for name, link in self.solved.items():
            point[-1 - name] = free.of(link.form)
        return Trace(self.terms, self.budget, point)

    def admits(self, trace: Trace) -> bool:
        return all(trace.holds(known.fact) for known in self.given)

    @cached_property
    def samples(self) -> list[Trace]:
        """Points that meet the hypotheses."""
        tried = map(self.trace, islice(scattered(self.ranges, self.dimension), 4 * _SAMPLES))
        return list(islice(filter(self.admits, tried), _SAMPLES))

    def assume(self, known: Known) -> None:
        """One more fact. If it bounds a direction, later ranges gain from it."""
        known = self.normaliser.known(known)
        if known.fact.relation == "integer" and known.poly.as_unknown() is None:
            known = self.normaliser.known(is_own_floor(self.terms, known))
        self.hypotheses.append(known)
        if known.fact.relation in (">=", ">", "=") and not known.poly.is_constant:
            self.digits.floors.anchor(known.poly)
            self._bound(known)

    @property
    def facts(self) -> list[Known]:
        """The hypotheses, in normal form, for a context that goes on from this one."""
        return self.hypotheses + [k for link in self.solved.values() for _, k in link.parts()]

    @cached_property
    def branches(self) -> Branches:
        return Branches(self.ranges, self.samples)

    @cached_property
    def orders(self) -> Orders:
        return Orders(self.fans, self.hypotheses, self.dimension)

    def solver(self, polys: Sequence[Poly], height: int | None = None) -> Solver:
        return relaxation(self.digits.floors, self.hypotheses, polys, height, self.samples[-1:])

    def _assume_all(self, hypotheses: Sequence[Known]) -> None:
        simple = [k for k in hypotheses if is_affine(k.poly) and k.fact.relation != "!="]
        for known in simple:
            if known.fact.relation == "integer" and (name := known.poly.as_unknown()) is not None:
                self.ranges.whole[name] = known
        bounds = [known for known in simple if known.fact.relation != "integer"]
        for known in bounds:
            if len(known.poly.unknowns()) == 1:
                self._bound(known)
        for index in range(self.dimension):
            span = self.ranges.of_base(-1 - index)
            if span.ends and span.ends[0] == span.ends[1]:
                self._solve(squeezed(*span.closed_facts))
        for known in bounds:
            if known.fact.relation == "=":
                self._solve(self.normaliser.known(known))
        bounds = list(map(self.normaliser.known, bounds))
        for known in bounds:
            if len(known.poly.unknowns()) == 1:
                self._bound(known)
        if relations := [known for known in bounds if len(known.poly.unknowns()) > 1]:
            self.ranges.relate(relations)
        for known in dict.fromkeys((*simple, *hypotheses)):
            self.assume(known)

    def _solve(self, equation: Known) -> None:
        """Put a form in the place of a variable: a real one if possible, and else the last."""
        parts = linear(equation.poly)
        if parts:
            name, c = min(parts, key=lambda part: (part[0] in self.ranges.whole, part[0]))
            x, known = Poly.unknown(name), added("=", [(1 / c, equation)])
            link = Link(x - known.poly, known)
            for other, old in self.solved.items():
                weight = old.form.coefficients.get(((name, 1),), ZERO)
                self.solved[other] = chained(self.forms, Poly.unknown(other), old, weight, x, link)
            self.solved[name] = link
            self.normaliser.links |= self.solved

    def _bound(self, known: Known) -> None:
        base, scale, shift = self.fans.place(known.poly)
        if base is None:
            return
        u, is_equation = Poly.unknown(base), known.fact.relation == "="
        for sign in (ONE, -ONE) if is_equation else (ONE if scale > 0 else -ONE,):
            value = -sign * shift / scale
            goal = Fact(">" if known.is_strict else ">=", u * sign - value)
            end = End(value, self.forms.conclude(goal, [(sign / scale, known)]))
            self.ranges.tighten(base, Span(u, end, None) if sign > 0 else Span(u, None, end))

    def _sharpen(self, name: int) -> None:
        """Peeling cannot see that the terms of a squarer add up to a square."""
        u = Poly.unknown(name)
        if self.surrogates.has_folds(u):
            self.ranges.tighten(name, self.surrogates.span(u))
            reach, ends = self.surrogates.of(u).reach().ends, self.ranges.of_base(name).ends
            if reach and ends and max(reach[0], ends[0]) < min(reach[1], ends[1]):
                self.fans[name].core = max(reach[0], ends[0]), min(reach[1], ends[1])

    def _confirm(self, form: Poly) -> Known | None:
        """form >= 0, tried only if no sample says otherwise."""
        if self._doubts >= _MOST_DOUBTS or any(trace.of(form) < 0 for trace in self.samples):
            return None
        if not self.samples or not self.ranges.of_base(max(form.unknowns())).facts:
            return None
        if self.surrogates.has_folds(form) and (self.surrogates.of(form).reach().low or ZERO) < 0:
            return None
        known = self._by_hulls(form) if self.surrogates.has_folds(form) else self._locally(form)
        self._doubts += -1 if known else 1
        return known

    def _by_hulls(self, form: Poly) -> Known | None:
        """The hulls of a chain's folds often show what its surrogate misses by the error."""
        with self.budget.at_most(4 * _CONFIRMING):
            known = self.solver([form], self._chain_length(form)).lower_bound(form)
            if known is not None and known.poly.constant <= form.constant:
                return self.forms.conclude(Fact(">=", form), [(ONE, known)])
        return None

    def _locally(self, form: Poly) -> Known | None:
        with self.budget.at_most(_CONFIRMING):
            if known := self.branches.prove(form):
                return known
        with self.budget.at_most(_CONFIRMING), suppress(Solved):
            return self.solver([form], 3).prove(Fact(">=", form))
        return None

    def _chain_length(self, form: Poly) -> int:
        (name,) = form.unknowns()
        bases = map(self.forms.base, self.terms.reads[name])
        return 2 + max(self.fans[base].folds for base in bases)
