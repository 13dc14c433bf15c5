"""Merging a network with its pruned copy.

Bounded side by side, two copies of a network cancel nothing. But once the pruned ReLUs are shown
to be off, each later neuron has the same argument as its twin. All that is derived by steps.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.rules.steps import Lemma
from ..proof.certificate import Proof
from ..proof.congruence import of_gate
from ..proof.derivation import Known, Theorem, combination, given, used
from ..proof.gate_lemmas import inactive
from ..proof.writer import Transcript
from ..tactic import Budget, Unknown
from .network import Array
from .solver import Solver

_SAMPLES = 256
_ATTEMPTS = 12


class _NotAlwaysOff(Unknown):
    """A ReLU that was off at every sample is on at this point."""

    def __init__(self, values: dict[int, mpq]) -> None:
        self.values = values


def merged(solver: Solver, budget: Budget) -> "Merger | None":
    """If merging helps with the solver's sequents, prove what it needs."""
    model, proof = solver.model, solver.proof
    points = model.sample(np.random.default_rng(1), _SAMPLES)

    def confirm(values: dict[int, mpq], _: bool) -> None:
        raise _NotAlwaysOff(values)

    for _ in range(_ATTEMPTS):
        merger = Merger(solver, points)
        if not merger.helps(solver.sequents):
            break
        try:
            if merger.signs:
                with budget.at_most(budget.left // 2):
                    Solver(proof, solver.box, [Lemma([], list(merger.signs))], confirm).solve(
                        budget
                    )
        except _NotAlwaysOff as awake:
            ranges = zip(model.problem.layout.variables, model.problem.box, strict=True)
            point = [ONE, *(awake.values.get(index, x.low) for index, x in ranges)]
            scaled = np.ldexp(list(map(float, point)), -model.scales[model.inputs])[:, None]
            solver.attack.note(scaled, model.margins(scaled).max(axis=0))
            points = np.hstack([points, scaled])
        except Unknown:
            break
        else:
            merger.derive()
            return merger
    return None


class Merger:
    """The points suggest which ReLUs are off and which gates are twins. `signs` must be proved."""

    def __init__(self, solver: Solver, points: Array) -> None:
        model, self.proof, self.gates = solver.model, solver.proof, solver.gates
        self.terms, self._box = self.proof.terms, list(map(given, solver.box))
        arguments = np.ldexp(model.run(points)[0], model.scales[:, None])
        sums, tops = np.abs(arguments).sum(axis=1), arguments.max(axis=1)
        self._marks: dict[int, object] = {}  # equal for twins
        self._off: set[int] = set()
        for name in self.gates:
            gate, _, parameter = self.terms.atoms[name]
            neuron = model.problem.layout.neuron_of[((name, 1),)]
            self._marks[name] = gate, parameter, np.float32(sums[neuron]), np.float32(tops[neuron])
            if gate == "relu" and tops[neuron] <= 0:
                self._off.add(name)
        self.signs: dict[Fact, int] = {}  # that an argument is at most 0, with its ReLU
        self._replacement: dict[int, int] = {}  # an equal atom, which is not itself replaced
        self._equations: dict[int, Known] = {}
        self._zeros: dict[int, Known] = {}

    def helps(self, sequents: Sequence[Lemma]) -> bool:
        """Whether there are twins, or some goal is tight and reads only ReLUs that are off."""
        if any(fact.relation == "!=" for sequent in sequents for fact in sequent.conclusions):
            return False  # no step rewrites that relation
        live = [mark for name, mark in self._marks.items() if name not in self._off]
        if len(set(live)) < len(live):
            self._find_twins()
        for sequent in sequents:
            for fact in sequent.conclusions:
                poly = self._replaced(fact.poly)
                if not poly.constant and poly.unknowns() <= self._off:
                    self._need_off(poly)
        return bool(self._replacement or self.signs)

    def _find_twins(self) -> None:
        first: dict[object, int] = {}
        for name in self.gates:
            gate, arguments, parameter = self.terms.atoms[name]
            if len(arguments) != 1:
                continue
            z, twin = self._replaced(arguments[0]), first.get(self._marks[name])
            if twin is not None:
                gap = z - self._replaced(self.terms.atoms[twin].arguments[0])
                if not gap.constant and gap.unknowns() <= self._off:
                    self._need_off(gap)
                    self._replacement[name] = self._replacement.get(twin, twin)
                    continue
            first[self._marks[name]] = name
            if z != arguments[0] and not z.is_constant:  # it has no twin, but reads some
                (other,) = self.terms.apply(gate, z, parameter=parameter).unknowns()
                self._replacement[name] = other
                if name in self._off:
                    self._off.add(other)

    def derive(self) -> None:
        """From `signs`: that each ReLU there is 0, and that each atom equals its replacement."""
        for sign, name in self.signs.items():
            known = _cited(self.proof, self._box, sign)
            self._zeros[name] = inactive(-sign.poly, Poly.unknown(name), known)
        for name, other in self._replacement.items():
            (z,), (new,) = self.terms.atoms[name].arguments, self.terms.atoms[other].arguments
            self._equations[name] = of_gate(self.terms, name, [self._zero(z - new)])

    def simplified(self, sequent: Lemma) -> Lemma:
        def simpler(fact: Fact) -> Fact:
            summands = self._replaced(fact.poly).coefficients.items()
            kept = {m: c for m, c in summands if not m or m[0][0] not in self._zeros}
            return Fact(fact.relation, Poly(kept))

        return Lemma(*(list(map(simpler, side)) for side in sequent))

    def conclude(self, sequents: Sequence[Lemma]) -> None:
        """Add a lemma for each sequent, once its simplified form is trivial or has one."""
        for sequent in sequents:
            own, (assume, show) = list(map(given, sequent.hypotheses)), self.simplified(sequent)
            known = [*self._box, *map(self._converted, own, assume)]
            found = [given(f) if f.is_trivial else _cited(self.proof, known, f) for f in show]
            shown = list(map(self._converted, found, sequent.conclusions))
            Transcript(self.proof).write(Theorem.of([*self._box, *own], shown))

    def _converted(self, known: Known, fact: Fact) -> Known:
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


def _cited(proof: Proof, known: Sequence[Known], fact: Fact) -> Known:
    """The fact, by the latest lemma that concludes it from what is known."""
    by_fact = {premise.fact: premise for premise in known}
    for number, (hypotheses, conclusions) in reversed(list(enumerate(proof.lemmas))):
        if fact in conclusions and by_fact.keys() >= set(hypotheses):
            rule = Theorem(hypotheses, conclusions, partial(int, number))
            premises = [by_fact[hypothesis] for hypothesis in hypotheses]
            return used(rule, [], premises, conclusions)[list(conclusions).index(fact)]
    raise Unknown("a lemma is missing")
