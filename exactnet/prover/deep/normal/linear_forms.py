"""Linear forms in normal gates.

A normal ReLU is relu(base - knot). Its base is one unknown: a variable, a gate of another kind, or
a name for a longer form. The ReLUs on one base are its fan. Names keep every form short however
deep the network is, and fingerprints tell when two forms are the same once names are written out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, ZERO
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import Fact
from ....kernel.terms import Terms
from ...proof.congruence import Rewriter
from ...proof.derivation import Known, Parts, combination, given, later, unfolded
from ...proof.gate_lemmas import NAME
from ...tactic import Budget, Unknown
from .breakpoints import Shape


def linear(form: Poly) -> list[tuple[int, mpq]]:
    """(unknown, coefficient) for a form of degree one."""
    return [(monomial[0][0], c) for monomial, c in form.coefficients.items() if monomial]


def form_of(coefficients: Iterable[tuple[int, mpq]], constant: mpq = ZERO) -> Poly:
    return Poly({((unknown, 1),): c for unknown, c in coefficients} | {(): constant})


class Fingerprint(NamedTuple):
    """With names written out: a form's slopes along two random lines, and its constant."""

    first: mpq
    second: mpq
    constant: mpq

    @property
    def direction(self) -> mpq | None:
        """What forms share if they differ only in scale and shift. None for a constant."""
        return self.first / self.second if self.second else None

    def ratio(self, other: Fingerprint) -> mpq | None:
        """c, if this form is c times the other plus a constant."""
        is_parallel = self.first * other.second == self.second * other.first
        return self.first / other.first if is_parallel else None


class Forms:
    def __init__(self, terms: Terms, budget: Budget) -> None:
        self.terms, self.budget = terms, budget
        self.definitions: dict[int, Poly] = {}  # of the names
        self.gates: dict[int, tuple[int, mpq]] = {}  # each normal ReLU's base and knot
        self._fingerprints: dict[int, Fingerprint] = {}
        self._equations: dict[int, Known] = {}
        self._random = Random(0)

    def gate(self, base: int, knot: mpq) -> Poly:
        value = self.terms.relu(Poly.unknown(base) - knot)
        self.gates[linear(value)[0][0]] = base, knot
        return value

    def term(self, shape: Shape, base: int) -> Poly:
        gates = [(jump, self.gate(base, knot)) for knot, jump in shape.kinks]
        return Poly.combination([(shape.slope, Poly.unknown(base)), *gates], shape.constant)

    def name(self, form: Poly) -> int:
        ((name, _),) = linear(self.terms.polynomial(NAME, form))
        self.definitions[name], self._fingerprints[name] = form, self.fingerprint(form)
        return name

    def equation(self, name: int) -> Known:
        """name - its definition = 0."""
        if name not in self._equations:
            self._equations[name] = unfolded(self.terms, Poly.unknown(name))
        return self._equations[name]

    def rewriting(self, poly: Poly, replace: Callable[[int], Known | None]) -> Known:
        """poly - an equal term = 0, with no name left. `replace` may give an atom's equation."""

        def equation(name: int) -> Known | None:
            return replace(name) or (self.equation(name) if name in self.definitions else None)

        return Rewriter(self.terms, self.budget, equation).equation(poly)

    def base(self, unknown: int) -> int:
        return self.gates[unknown][0] if unknown in self.gates else unknown

    def kind(self, base: int) -> str:
        if base < 0:
            return "variable"
        return "name" if base in self.definitions else self.terms.atoms[base].gate

    def is_linear(self, polys: Iterable[Poly]) -> bool:
        """Whether the solver knows every gate in these normal forms."""
        kinds = set(map(self.kind, self.terms.reachable(polys)[1]))
        return kinds <= {"name", "relu", "floor"}

    def of_unknown(self, unknown: int) -> Fingerprint:
        if unknown not in self._fingerprints:
            first, second = (mpq(self._random.getrandbits(62)) for _ in range(2))
            self._fingerprints[unknown] = Fingerprint(first, second, ZERO)
        return self._fingerprints[unknown]

    def fingerprint(self, form: Poly) -> Fingerprint:
        first, second, constant = ZERO, ZERO, form.constant
        self.budget.spend(2 + len(form.coefficients))
        for unknown, c in linear(form):
            a, b, shift = self.of_unknown(unknown)
            first, second, constant = first + c * a, second + c * b, constant + c * shift
        return Fingerprint(first, second, constant)

    def expanded(self, form: Poly) -> Poly:
        """With no name left."""
        coefficients = dict(form.coefficients)
        self._write_out(coefficients)
        return Poly(coefficients)

    def conclude(self, goal: Fact, parts: Parts | Callable[[], Parts]) -> Known:
        """A goal that is the sum of the parts and a constant, once names are written out."""
        if goal.is_trivial:
            return given(goal)

        def derive() -> Known:
            summands, gap = (
                list(parts() if callable(parts) else parts),
                dict(goal.poly.coefficients),
            )
            for weight, known in summands:
                for monomial, c in known.poly.coefficients.items():
                    gap[monomial] = gap.get(monomial, ZERO) - weight * c
            summands += [(c, self.equation(name)) for name, c in self._write_out(gap)]
            if any(c for monomial, c in gap.items() if monomial):
                raise Unknown("a step does not follow from its premises")
            return combination(goal, summands)

        return later(goal, derive)

    def _write_out(self, coefficients: dict[Monomial, mpq]) -> list[tuple[int, mpq]]:
        """Replace each name that stands alone, latest first. Returns them, with their weights."""
        heap, replaced = list[int](), []

        def add(monomial: Monomial) -> None:
            if len(monomial) == 1 == monomial[0][1] and monomial[0][0] in self.definitions:
                heappush(heap, -monomial[0][0])

        for monomial in coefficients:
            add(monomial)
        while heap:
            name = -heappop(heap)
            if weight := coefficients.pop(((name, 1),), None):
                replaced.append((name, weight))
                for monomial, c in self.definitions[name].coefficients.items():
                    coefficients[monomial] = coefficients.get(monomial, ZERO) + weight * c
                    add(monomial)
        return replaced


class Residue:
    """A form that is taken apart fan by fan, from the latest back to the variables."""

    def __init__(self, forms: Forms, form: Poly) -> None:
        self.forms, self.constant = forms, ZERO
        self._shares: dict[int, dict[int, mpq]] = {}  # by base
        self._heap: list[int] = []
        self._first = self._second = self._shift = ZERO
        self.add(form)

    @property
    def latest(self) -> int | None:
        while self._heap and not self._shares.get(-self._heap[0]):
            self._shares.pop(-heappop(self._heap), None)
        return -self._heap[0] if self._heap else None

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self._first, self._second, self._shift + self.constant)

    @property
    def form(self) -> Poly:
        shares = self._shares.values()
        return form_of((item for share in shares for item in share.items()), self.constant)

    @property
    def bases(self) -> list[int]:
        return [base for base, share in self._shares.items() if share]

    def coefficient(self, unknown: int) -> mpq:
        return self._shares.get(self.forms.base(unknown), {}).get(unknown, ZERO)

    def add(self, form: Poly, factor: mpq = ONE) -> None:
        self.forms.budget.spend(2 + 3 * len(form.coefficients))
        self.constant += factor * form.constant
        for unknown, c in linear(form):
            base, c = self.forms.base(unknown), c * factor
            if base not in self._shares:
                self._shares[base] = {}
                heappush(self._heap, -base)
            share = self._shares[base]
            if total := share.pop(unknown, ZERO) + c:
                share[unknown] = total
            self._count(unknown, c)

    def share(self, base: int) -> Shape:
        """The terms of one fan."""
        share, gates = self._shares.get(base, {}), self.forms.gates
        kinks = sorted((gates[unknown][1], c) for unknown, c in share.items() if unknown != base)
        return Shape(share.get(base, ZERO), tuple(kinks))

    def take(self, base: int) -> Shape:
        """Remove the terms of one fan."""
        shape, share = self.share(base), self._shares.get(base, {})
        self.forms.budget.spend(8 + 3 * len(share))
        for unknown, c in share.items():
            self._count(unknown, -c)
        share.clear()
        return shape

    def _count(self, unknown: int, c: mpq) -> None:
        first, second, shift = self.forms.of_unknown(unknown)
        self._first += c * first
        self._second += c * second
        if shift:
            self._shift += c * shift


class Link(NamedTuple):
    """`equation` says that some term - form = 0. Writing out names may be enough to show it."""

    form: Poly
    equation: Known | None = None

    def parts(self, weight: mpq = ONE) -> list[tuple[mpq, Known]]:
        return [(weight, self.equation)] if self.equation else []


def chained(forms: Forms, term: Poly, link: Link, weight: mpq, inner: Poly, deeper: Link) -> Link:
    """The term's link, in which a multiple of `inner` is replaced in turn."""
    if deeper.form == inner:
        return link
    form = Poly.combination([(ONE, link.form), (-weight, inner), (weight, deeper.form)])
    return Link(form, forms.conclude(Fact("=", term - form), link.parts() + deeper.parts(weight)))
