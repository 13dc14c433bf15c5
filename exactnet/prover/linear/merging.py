"""Merging a network with its pruned copy.

Bounded side by side, two copies of a network cancel nothing. But once the pruned ReLUs are shown
to be off, each later neuron has the same argument as its twin. All that is derived by steps.
"""

from collections.abc import Sequence

import numpy as np

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.rules.steps import Lemma
from ...kernel.terms import Terms, variable
from ..gate_facts import inactive
from ..inference import Known, combination, rewritten
from .model import Model

_SAMPLES = 256


class Merger:
    """Samples suggest which ReLUs are off and which gates are twins. `signs` must be proved."""

    def __init__(self, terms: Terms, model: Model, gates: Sequence[int]) -> None:
        self.terms, self.gates = terms, gates
        arguments = model.run(model.sample(np.random.default_rng(1), _SAMPLES))[0]
        arguments = np.ldexp(arguments, model.scales[:, None])
        sums, tops = np.abs(arguments).sum(axis=1).astype(np.float32), arguments.max(axis=1)
        place = model.problem.layout.neuron_of
        neurons = {name: place[((name, 1),)] for name in gates}
        self._off = {
            n for n, i in neurons.items() if terms.atoms[n].gate == "relu" and tops[i] <= 0
        }
        self._marks = {
            n: (terms.atoms[n].gate, sums[i], np.float32(tops[i])) for n, i in neurons.items()
        }
        self.signs: dict[Fact, int] = {}  # that an argument is at most 0, with its ReLU
        self._replacement: dict[int, int] = {}  # an equal atom, which is not itself replaced
        self._equations: dict[int, Known] = {}
        self._zeros: dict[int, Known] = {}

    def helps(self, sequents: Sequence[Lemma]) -> bool:
        """Find the twins, if there are any, or if some goal reads only ReLUs that are off."""
        reads = [fact.poly.unknowns() for sequent in sequents for fact in sequent.conclusions]
        is_constant = any(names and names <= self._off for names in reads)
        live = [mark for name, mark in self._marks.items() if name not in self._off]
        if len(set(live)) == len(live) and not is_constant:
            return False
        first: dict[object, int] = {}
        for name in self.gates:
            gate, arguments, parameter = self.terms.atoms[name]
            if len(arguments) != 1:
                continue
            z, twin = self._replaced(arguments[0]), first.get(self._marks[name])
            if twin is not None and self.terms.atoms[twin].parameter == parameter:
                gap = z - self._replaced(self.terms.atoms[twin].arguments[0])
                if not gap.constant and gap.unknowns() <= self._off:
                    self._need_off(gap)
                    self._replacement[name] = self._replacement.get(twin, twin)
                    continue
            first[self._marks[name]] = name
            if z != arguments[0] and not z.is_constant and self._replacement:
                (other,) = self.terms.apply(gate, z, parameter=parameter).unknowns()
                self._replacement[name] = other
                self._off |= {other} if name in self._off else set()
        return bool(self._replacement) or is_constant

    def simplified(self, fact: Fact) -> Fact:
        poly = self._replaced(fact.poly)
        if poly.unknowns() <= self._off:
            self._need_off(poly)
            poly = Poly.of(poly.constant)
        return Fact(fact.relation, poly)

    def derive(self, signs: Sequence[Known]) -> None:
        """Given `signs`, that each ReLU there is 0, and that each atom equals its replacement."""
        self._zeros = {
            name: inactive(-sign.poly, Poly.unknown(name), sign)
            for name, sign in zip(self.signs.values(), signs, strict=True)
        }
        for name, other in self._replacement.items():
            gate, (z,), parameter = self.terms.atoms[name]
            equal = self._zero(z - self.terms.atoms[other].arguments[0])
            template = self.terms.apply(gate, variable(0), parameter=parameter)
            difference = Poly.unknown(name) - Poly.unknown(other)
            self._equations[name] = rewritten(difference, template, [z], [equal])

    def converted(self, known: Known, fact: Fact) -> Known:
        """A fact from its simplified form, or the other way round."""
        if known.fact == fact:
            return known
        return combination(fact, [(ONE, known), (ONE, self._zero(fact.poly - known.poly))])

    def _zero(self, poly: Poly) -> Known:
        """That a term is 0, as it is once its atoms are replaced and those that are off dropped."""
        parts = [
            (c, self._equations[monomial[0][0]])
            for monomial, c in poly.coefficients.items()
            if monomial and monomial[0][0] in self._equations
        ]
        rest = self._replaced(poly).coefficients.items()
        return combination(Fact("=", poly), [*parts, *((c, self._zeros[m[0][0]]) for m, c in rest)])

    def _need_off(self, poly: Poly) -> None:
        for name in sorted(poly.unknowns()):
            self.signs[Fact(">=", -self.terms.atoms[name].arguments[0])] = name

    def _replaced(self, poly: Poly) -> Poly:
        if self._replacement.keys().isdisjoint(poly.unknowns()):
            return poly
        return poly.substitute(lambda name: Poly.unknown(self._replacement.get(name, name)))
