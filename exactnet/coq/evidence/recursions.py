"""Tying the kernel's recursions to the statement's Fixpoints and sums.

A call of the kernel's stands for the statement's own function. Its clauses, which the step `unfold`
uses, then become lemmas: they follow from the equations of that function.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import cast

from gmpy2 import mpq

from ...claims.counting import powers
from ...claims.recursions import Meaning
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.recursion import call, counter_past_start, define, entry, entry_range, unfolding
from ...kernel.terms import variable, variables
from ..errors import NotCovered
from ..statement import words
from ..statement.clauses import Clauses, Recursion
from ..statement.sequences import AnyFunction
from ..statement.syntax import Law, Printer, Symbol, Tree, applied, compare, every, implies, real
from . import laws, linear
from .atoms import Atoms, Logic
from .derivation import Derivation, Lemma, lemma_of, naturals
from .equality import Spellings
from .rewriting import Rewriter, use
from .spelling import Speller
from .tableau import deduce


class Recursions:
    def __init__(self, atoms: Atoms, spellings: Spellings, meanings: Mapping[int, Meaning]) -> None:
        self._atoms, self._terms, self._spellings, self._meanings = (
            atoms,
            atoms.terms,
            spellings,
            meanings,
        )
        self._links: dict[Symbol, tuple[Law, int]] = {}  # and how far ahead the kernel's counter is
        self._owned: set[int] = set()
        self._clauses: dict[
            tuple[Symbol, bool], Lemma
        ] = {}  # by the kernel's gate, and whether a base
        self._ranges: dict[Symbol, Lemma] = {}
        self._power_link: Law | None = None

    def link(self, proof: Derivation, symbol: Symbol, arguments: Sequence[Poly]) -> list[Logic]:
        """That the symbol is the kernel's gate or, for a predicate, that the gate tests it."""
        if symbol not in self._links:
            recursion = cast(Clauses, symbol.detail).recursion
            self._identify(
                recursion, recursion.guards if symbol.is_predicate else recursion.members
            )
        law, ahead = self._links[symbol]
        results = proof.given(law, arguments[0] + ahead, *arguments[1:])
        if symbol.is_predicate:
            return results
        return [proof.combine("=", [(-1, [fact])]) for fact in cast(list[Fact], results)]

    def power(self, proof: Derivation, name: int) -> Poly:
        """The kernel's term for a power whose exponent is a count."""
        (base, exponent), law = self._atoms.arguments(name), self._own_powers()
        (fact,) = laws.facts(proof, law, exponent, base)
        return Poly.unknown(name) - fact.poly

    def unfold(self, proof: Derivation, name: int) -> None:
        """Make known what the kernel's step gives for a call or an entry."""
        symbol, atom = self._atoms.symbol(name), Poly.unknown(name)
        if isinstance(symbol.detail, AnyFunction):
            use(proof, self._range(symbol, symbol.detail), self._atoms.arguments(name))
            return
        number = int(self._terms.atoms[name].parameter[0])
        if self._terms.recursions[number] == powers(self._terms):
            self._own_powers()
        key = symbol, proof.knows(Fact("=", counter_past_start(self._terms, atom)))
        if key not in self._clauses:
            raise NotCovered("a recursion that only a lemma mentions, and the claim does not")
        use(proof, self._clauses[key], self._atoms.arguments(name))

    def _own_powers(self) -> Law:
        if self._power_link is None:
            number = define(self._terms, powers(self._terms))
            gate = self._gate(number, 0)
            gate.show = lambda n, base: words.RAISED.show(base, applied("whole", n))
            self._power_link = Law(
                compare(words.RAISED(real(1), real(0)), "=", gate(real(0), real(1))), "same"
            )
            self._owned.add(number)
            self._prove_clauses(number, 0, Clauses(Recursion("power", 0), *laws.POWER_CLAUSES), 0)
        return self._power_link

    def _gate(self, number: int, member: int) -> Symbol:
        return self._atoms.of_gate("call", (mpq(number), mpq(member)))

    def _identify(self, recursion: Recursion, symbols: Sequence[Symbol]) -> None:
        """Find the kernel's recursion whose clauses these symbols meet."""
        role, arities = (
            "defined" if symbols[0].is_predicate else "value",
            [s.arity for s in symbols],
        )
        for number, meaning in sorted(
            self._meanings.items(), key=lambda item: recursion.name not in item[1].names
        ):
            own = self._terms.recursions[number]
            if (
                number in self._owned
                or meaning.role != role
                or [m.arity for m in own.members] != arities
            ):
                continue
            ahead = own.start - recursion.start
            self._owned.add(number)
            for member, symbol in enumerate(symbols):
                self._links[symbol] = _stand_for(self._gate(number, member), symbol, ahead), ahead
            with suppress(NotCovered):
                for member, symbol in enumerate(symbols):
                    self._prove_clauses(number, member, symbol.detail, ahead, symbol)
                return
            self._owned.remove(number)
            for member, symbol in enumerate(symbols):
                del self._links[symbol]
                self._atoms.forget(gate := self._gate(number, member))
                self._clauses = {
                    key: lemma for key, lemma in self._clauses.items() if key[0] is not gate
                }
        what = "the conditions for being defined" if role == "defined" else "the clauses"
        raise NotCovered(f"{what} of {recursion.name}, which the kernel states in another way")

    def _prove_clauses(
        self, number: int, member: int, clauses: Clauses, ahead: int, own: Symbol | None = None
    ) -> None:
        gate, start = self._gate(number, member), clauses.recursion.start
        n, *others = arguments = variables(gate.arity)
        for is_base in (True, False):
            premises, equation = unfolding(
                self._terms, call(self._terms, number, member, arguments), is_base
            )
            lemma = lemma_of(self._atoms, premises, [equation])
            proof, spellings = lemma.proof, self._spellings
            spellings.learn([fact.poly for fact in (*premises, equation)])
            if is_base:
                values, count = {-1: Poly.of(start + ahead)}, Poly.of(start)
                known = proof.given(clauses.base, *others)
            else:
                values, count = {}, n - ahead
                for fact in (*naturals([count - 1]), Fact(">=", count - 1 - start)):
                    linear.derive(proof, fact, premises)
                known = proof.given(clauses.step, *others, counts=[count - 1])
            if own:
                known += self.link(proof, own, [count, *others])
            else:
                known += proof.given(cast(Law, self._power_link), count, *others)
            rewriter = Rewriter(proof, values)
            given = [rewriter.fact(fact) for fact in premises[1 if is_base else 0 :]]
            goal = Fact("=", rewriter.term(equation.poly))
            speller = Speller(proof, spellings, self)
            head = (
                self._atoms.apply(own, count, *others)
                if own
                else self._atoms.apply(words.RAISED, *others, count)
            )
            self._conclude(speller, head, known, given, goal)
            proof.equal(goal, equation.poly)
            proof.show([equation])
            self._clauses[gate, is_base] = lemma

    def _conclude(
        self, speller: Speller, head: Poly, known: list[Logic], given: list[Fact], goal: Fact
    ) -> None:
        proof, name = speller.proof, head.as_unknown()
        if name is not None and name >= 0 and self._atoms.symbol(name).is_predicate:
            deduce(speller, [*given, *known], [goal], opened=[name])
            return
        clause, link = cast(list[Fact], known)
        # The head cancels, which leaves the kernel's gate less the statement's clause.
        gap = speller.fact(proof.combine("=", [(1, [clause]), (-1, [link])]))
        proof.equal(gap, self._spellings.equate(proof, gap.poly, goal.poly))

    def _range(self, symbol: Symbol, sequence: AnyFunction) -> Lemma:
        if symbol not in self._ranges:
            number = int((symbol.gate or ("entry", (mpq(0),)))[1][0])
            facts = entry_range(self._terms, entry(self._terms, number, variable(0)))
            lemma = self._ranges[symbol] = lemma_of(self._atoms, [], facts)
            known = lemma.proof.given(sequence.law, variable(0))
            deduce(Speller(lemma.proof, self._spellings, self), known, facts)
            lemma.proof.show(facts)
        return self._ranges[symbol]


def _stand_for(gate: Symbol, symbol: Symbol, ahead: int) -> Law:
    """Give the kernel's gate its meaning, and say so as a law."""
    count, *others = parameters = list(map(real, range(symbol.arity)))
    meant: Tree = symbol(count - ahead if ahead else count, *others)
    own = gate(*parameters)
    if not symbol.is_predicate:
        gate.show = lambda *texts: Printer((), texts)(meant)
        return Law(compare(own, "=", meant), "same")
    gate.show = lambda *texts: applied("indicator", Printer((), texts)(meant))
    both = every(implies(meant, compare(own, "=", 1)), implies(compare(own, ">", 0), meant))
    return Law(both, "apply indicator_is_test")
