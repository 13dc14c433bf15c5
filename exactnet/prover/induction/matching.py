"""Finding the arguments at which a lemma speaks of the gates of a case."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from ...kernel.arithmetic.numbers import power
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.gates import OPAQUE
from ...kernel.terms import variable, variables
from ..algebra.identities import cofactor
from ..algebra.products.case import Case
from ..algebra.products.powers import exponents, is_power
from ..algebra.products.rewriter import Rewriter

Binding = dict[int, Poly]  # by the index of a lemma's variable
_MOST_FOUND, _MOST_KEPT = 64, 8
_FIRST = 256  # a lemma's variables are numbered from here, clear of the goal's


class Matcher:
    """A variable that no gate determines takes its default, if it has one."""

    def __init__(self, case: Case, facts: Sequence[Fact], defaults: Sequence[Poly | None]) -> None:
        self.case, self.terms, self._defaults = case, case.terms, defaults
        terms, own = case.terms, [variable(_FIRST + i) for i in range(len(defaults))]
        plain = Rewriter(terms, case.budget)
        self._polys = list(map(plain.normal, terms.substitute([f.poly for f in facts], own)))
        gates = [n for n in reversed(terms.reachable(self._polys)[1]) if self._reads(n)]
        self._calls = [n for n in gates if terms.atoms[n].gate in OPAQUE and not is_power(terms, n)]
        self.has_calls = bool(self._calls)
        self._anchors = [*self._calls, *(name for name in gates if name not in self._calls)]
        floors = [name for name in gates if terms.atoms[name].gate == "floor"]
        self._counted = [*self._calls, *floors] if self._calls else self._anchors
        self._present = {*case.calls(), *case.atoms()}

    def arguments(self, given: Mapping[int, Poly]) -> list[list[Poly]]:
        """Those that bring the fewest new gates come first."""
        found: dict[tuple[Poly, ...], None] = {}
        for first in self._calls or self._anchors:
            starts = self._matches(first, dict(given))
            rest = [name for name in self._anchors if name != first]
            bindings = (whole for start in starts for whole in self._completed(start, rest))
            for binding in islice(bindings, _MOST_FOUND):
                found[tuple(binding[i] for i in range(len(self._defaults)))] = None
        novelties = {item: self.novelty(item) for item in found}
        least = min(novelties.values(), default=0)
        ranked = sorted(found, key=novelties.__getitem__)[:_MOST_KEPT]
        return [
            list(i)
            for i in ranked
            if novelties[i] == least or (self.has_calls and not self.novelty(i, of_calls=True))
        ]

    def novelty(self, arguments: Sequence[Poly], *, of_calls: bool = False) -> int:
        """How many of the lemma's calls and floors, or else of its gates, the case lacks."""
        binding = dict(enumerate(arguments))
        names = self._calls if of_calls else self._counted
        return sum(not self._is_present(self._moved(Poly.unknown(n), binding)) for n in names)

    def _is_present(self, poly: Poly) -> bool:
        return all(name < 0 or name in self._present for name in poly.unknowns())

    def _reads(self, name: int) -> bool:
        return bool(self._free(Poly.unknown(name)))

    def _free(self, poly: Poly) -> list[int]:
        below = self.case.rewriter.below(poly.unknowns())
        return sorted(-1 - name - _FIRST for name in below if -1 - name >= _FIRST)

    def _moved(self, poly: Poly, binding: Binding) -> Poly:
        own = [binding.get(i) or variable(_FIRST + i) for i in range(len(self._defaults))]
        self.case.budget.spend(100)
        (moved,) = self.terms.substitute([poly], [*variables(_FIRST), *own])
        return self.case.rewriter.normal(moved)

    def _completed(self, binding: Binding, anchors: Sequence[int]) -> Iterator[Binding]:
        for position, name in enumerate(anchors):
            is_open = set(self._free(Poly.unknown(name))) - binding.keys()
            if is_open and (matches := list(self._matches(name, binding))):
                for match in matches:
                    yield from self._completed(match, anchors[position + 1 :])
                if name not in self._calls:  # a later gate may say better what a call is to be
                    return
        defaults = {i: term for i, term in enumerate(self._defaults) if term is not None}
        if len(whole := defaults | binding) == len(self._defaults):
            yield whole

    def _matches(self, name: int, binding: Binding) -> Iterator[Binding]:
        gate, arguments, parameter = self.terms.atoms[name]
        for other in sorted(self._present):
            target = self.terms.atoms[other]
            if (target.gate, target.parameter) == (gate, parameter):
                gaps = [a - b for a, b in zip(arguments, target.arguments, strict=True)]
                yield from self._solutions(gaps, binding)

    def _solutions(self, gaps: Sequence[Poly], binding: Binding) -> Iterator[Binding]:
        """The bindings that make each gap 0."""
        moved = [self._in_exponents(self._moved(gap, binding)) for gap in gaps]
        if not all(self._free(gap) or self.case.show(Fact("=", gap)) for gap in moved):
            return
        left = sorted(filter(self._free, moved), key=lambda gap: len(self._free(gap)))
        if not left:
            yield binding
            return
        for gap in left:
            index, *others = self._free(gap)
            if not others and (value := self._root(gap, index)) is not None:
                yield from self._solutions([g for g in left if g != gap], binding | {index: value})
                return
        for index, value in self._guesses(left[0]):
            yield from self._solutions(left, binding | {index: value})

    def _in_exponents(self, gap: Poly) -> Poly:
        """For u b^x - u b^y, that is x - y."""
        if len(gap.coefficients) != 2 or not self._free(gap):
            return gap
        (top, c), (bottom, d) = gap.coefficients.items()
        quotient = self.case.rewriter.quotient(top, bottom)
        powers, others = exponents(self.terms, quotient or ())
        for base, exponent in powers.items() if len(powers) == 1 and not others else ():
            for shift in (0, 1, -1, 2, -2):
                if power(base.value, shift) == -c / d:
                    return exponent + shift
        return gap

    def _root(self, gap: Poly, index: int) -> Poly | None:
        """For a gap that is linear in the variable."""
        rewriter, name = self.case.rewriter, -1 - _FIRST - index
        slope = cofactor(gap, name)
        rest = gap - slope * Poly.unknown(name)
        if not slope.coefficients or self._free(slope) or self._free(rest):
            return None
        ((monomial, c), *others) = slope.coefficients.items()
        value = -rest * self.terms.inverse(slope) if others else -rest / c
        for factor, exponent in () if others else monomial:
            is_inverse = factor >= 0 and self.terms.atoms[factor].gate == "inverse"
            term = Poly.unknown(factor)
            value *= (
                self.terms.atoms[factor].arguments[0] if is_inverse else self.terms.inverse(term)
            ) ** exponent
        return rewriter.normal(value)

    def _guesses(self, gap: Poly) -> Iterator[tuple[int, Poly]]:
        """For one of several variables: its default, or a factor of the target."""
        free = self._free(gap)
        index = next((i for i in free if self._defaults[i] is not None), None)
        if index is not None:
            yield index, self.case.rewriter.normal(self._defaults[index] or Poly.of(0))
        else:
            known = [name for name in sorted(gap.unknowns()) if not self._reads(name)]
            yield from ((free[0], Poly.unknown(name)) for name in known[:4])
