"""A term read as a network: whatever reads an input is a signal, and the rest are weights.

A signal is a weighted sum of sources. A source is an input, a gate, or a value that a loop keeps.
Sources, rounds and indices are all named as unknowns are.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from ..kernel import limits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, require
from ..kernel.recursion import Member, at_call, call, previous
from ..kernel.terms import Atom, Terms, variable, variables
from ..kernel.work import spend

GATES = ("relu", "floor")
_SIGNAL = 0  # among what a term reads, which are otherwise rounds and indices, and so negative
_ONE = Poly.of(1)


class Summand(NamedTuple):
    """weight * source, added up over these indices. With no source, it is a bias."""

    weight: Poly
    source: int | None
    indices: frozenset[int] = frozenset()


Form = tuple[Summand, ...]


class State(NamedTuple):
    """A value that a loop keeps. `round` counts the rounds that are over, from 0."""

    round: int
    first: Poly
    next: Poly


def alone(source: int) -> Form:
    return (Summand(_ONE, source),)


def sources(forms: Iterable[Form]) -> list[int]:
    found = [summand.source for form in forms for summand in form if summand.source is not None]
    spend(1 + len(found) // 4)
    return found


class Signals:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.counts: dict[int, Poly] = {}  # of each index's values, and of each loop's rounds
        self.states: dict[int, State] = {}
        self.results: dict[int, int] = {}  # for a source that a loop leaves, its state
        self._rounds: dict[tuple[Poly, frozenset[int]], int] = {}
        self._around: dict[int, frozenset[int]] = {}  # for each round, those of the outer loops
        self._reads: dict[int, frozenset[int]] = {}
        self._forms: dict[int, Form] = {}
        self._tails: dict[tuple[int, tuple[Poly, ...]], list[Poly]] = {}
        self._unused, self._depth = count(limits.VARIABLES), 0

    def fresh(self, reads: Iterable[int] = ()) -> int:
        """A new source."""
        name = -1 - next(self._unused)
        self._reads[name] = frozenset((_SIGNAL, *reads))
        return name

    def reads(self, *polys: Poly) -> frozenset[int]:
        """The rounds and indices that the terms depend on, and whether they are signals."""
        known, names = self._reads, [name for poly in polys for name in poly.unknowns()]
        stack = list(names)
        while stack:
            name = stack[-1]
            inner = self.terms.reads[name] if name >= 0 and name not in known else ()
            spend(1 + len(inner) // 8)
            if missing := [other for other in inner if other not in known]:
                stack += missing
            else:
                known.setdefault(stack.pop(), frozenset().union(*map(known.__getitem__, inner)))
        return frozenset().union(*map(known.__getitem__, names))

    def indices(self, *polys: Poly) -> frozenset[int]:
        """Those of the parallel sums around these terms. There is a copy for each value."""
        return self.reads(*polys) - {_SIGNAL} - self._around.keys()

    def form(self, poly: Poly) -> Form:
        weights: dict[tuple[int | None, frozenset[int]], Poly] = {}
        for monomial, c in poly.coefficients.items():
            signals = [pair for pair in monomial if self.is_signal(Poly.unknown(pair[0]))]
            require(sum(power for _, power in signals) <= 1, "it multiplies two signals")
            scale = Poly({tuple(pair for pair in monomial if pair not in signals): c})
            parts = self._opened(signals[0][0]) if signals else (Summand(_ONE, None),)
            for weight, source, indices in parts:
                weights[source, indices] = scale * weight + weights.get((source, indices), 0)
        return tuple(Summand(w, *key) for key, w in weights.items() if w.coefficients)

    def is_signal(self, *polys: Poly) -> bool:
        return _SIGNAL in self.reads(*polys)

    def _opened(self, name: int) -> Form:
        if name not in self._forms:
            require(self._depth < limits.NESTING, "its weights and sums are nested too deeply")
            self._depth += 1
            self._forms[name] = alone(name) if name < 0 else self._open(name)
            self._depth -= 1
        return self._forms[name]

    def _open(self, name: int) -> Form:
        atom = self.terms.atoms[name]
        if atom.gate == "product":
            return self.form(atom.arguments[0] * atom.arguments[1])
        if atom.gate == "call":
            return self._called(name, atom)
        require(atom.gate != "polynomial", "it multiplies two signals")
        require(atom.gate != "inverse", "it divides by a signal")
        require(atom.gate != "entry", "a signal is used as an index")
        advice = "write let in place of network, which is only needed for sizes"
        require(atom.gate in GATES, f"a signal goes through a smooth function; {advice}")
        return alone(name)

    def _called(self, name: int, atom: Atom) -> Form:
        terms, (counter, *others) = self.terms, atom.arguments
        number, which = map(int, atom.parameter)
        start, members = terms.recursions[number]
        advice = "parameters have brackets of their own, as in network F(m)(x)"
        require(not self.is_signal(counter), f"a signal is used as a counter; {advice}")
        if self.reads(counter):
            return self._joined(name, atom)
        if not _keeps_arguments(terms, members):
            (final,) = at_call(terms, number, [members[which].base.value], self._tail(atom))
            return self.form(final)
        if (summed := self._parallel(atom)) is not None:
            return summed
        during = Poly.unknown(self._round(counter - start, self.reads(*others))) + start
        (self.results[name],) = sources([self.form(call(terms, number, which, [during, *others]))])
        return alone(name)

    def _joined(self, name: int, atom: Atom) -> Form:
        """A recursion whose counter moves with a loop is a state of that loop."""
        terms, (counter, *others) = self.terms, atom.arguments
        number, which = map(int, atom.parameter)
        start, members = terms.recursions[number]
        ahead, own = counter.constant - start, (counter - counter.constant).as_unknown()
        if own is None or own not in self._around or ahead < 0 or ahead.denominator != 1:
            raise Rejected("the number of rounds or terms of an inner loop or sum varies")
        is_fixed = self.reads(*others) & self._around.keys() <= self._around[own]
        require(
            is_fixed and _keeps_arguments(terms, members),
            "an inner loop starts afresh, each time with another number of rounds",
        )
        _, base, step = members[which]
        if ahead:
            return self.form(*at_call(terms, number, [step.value], atom.arguments))
        (first,) = at_call(terms, number, [base.value], [Poly.of(start), *others])
        (then,) = at_call(terms, number, [step.value], [counter + 1, *others])
        self.states[name] = State(own, first, then)
        return alone(name)

    def _parallel(self, atom: Atom) -> Form | None:
        """A recursion that only adds a term, unless that term reads a recursion at the index."""
        terms, (counter, *others) = self.terms, atom.arguments
        number, which = map(int, atom.parameter)
        start, members = terms.recursions[number]
        arity, base, step = members[which]
        added = step.value - previous(terms, which, variables(arity)[1:])
        if "previous" in terms.gates([added]):
            return None
        index = self._counter(counter - start)
        (term,) = at_call(terms, number, [added], [Poly.unknown(index) + start + 1, *others])
        for gate, arguments, _ in map(terms.atoms.__getitem__, terms.reachable([term])[1]):
            if gate == "call" and index in self.reads(arguments[0]) and self.is_signal(*arguments):
                return None
        (first,) = at_call(terms, number, [base.value], [Poly.of(start), *others])
        summed = (part._replace(indices=part.indices | {index}) for part in self.form(term))
        return (*self.form(first), *summed)

    def _tail(self, atom: Atom) -> list[Poly]:
        """The arguments with which a tail call reaches its base. Those that change are states."""
        terms, (counter, *others), number = self.terms, atom.arguments, int(atom.parameter[0])
        start, members = terms.recursions[number]
        if (number, atom.arguments) in self._tails:
            return self._tails[number, atom.arguments]
        name = members[0].step.value.as_unknown()
        passed = terms.atoms[name].arguments if name is not None and name >= 0 else ()
        is_tail = len(passed) == len(others) and all(
            member.step.value == previous(terms, which, passed)
            for which, member in enumerate(members)
        )
        require(is_tail, "a recursion must keep its other arguments, or be a tail call")
        outside = self.reads(*others)
        own = self._round(counter - start, outside)
        changed = [i for i, argument in enumerate(passed) if argument != variable(i + 1)]
        states = {i: self.fresh({own, *outside}) for i in changed}
        during = [Poly.unknown(states[i]) if i in states else z for i, z in enumerate(others)]
        following = at_call(terms, number, passed, [counter - Poly.unknown(own), *during])
        final = [Poly.of(start), *others]
        for i, state in states.items():
            self.states[state] = State(own, others[i], following[i])
            result = self.fresh(outside)
            self.results[result], final[i + 1] = state, Poly.unknown(result)
        self._tails[number, atom.arguments] = final
        return final

    def _round(self, rounds: Poly, reads: frozenset[int]) -> int:
        """Loops of one length in one place count their rounds together, so they can run as one."""
        key = rounds, frozenset(reads & self._around.keys())
        if key not in self._rounds:
            self._rounds[key] = own = self._counter(rounds)
            self._around[own] = key[1]
        return self._rounds[key]

    def _counter(self, values: Poly) -> int:
        name = self.fresh()
        self._reads[name], self.counts[name] = frozenset([name]), values
        return name


def _keeps_arguments(terms: Terms, members: Sequence[Member]) -> bool:
    """Whether each step reads its previous values only at its own arguments."""
    for arity, _, step in members:
        for gate, arguments, _ in map(terms.atoms.__getitem__, terms.reachable([step.value])[1]):
            if gate == "previous" and list(arguments) != variables(arity)[1:]:
                return False
    return True
