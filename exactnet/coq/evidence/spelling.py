"""From the statement's terms to the kernel's: each word and definition gives way to its law."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..statement import words
from ..statement.clauses import Clauses
from ..statement.expressions import Selection
from ..statement.networks import Network
from ..statement.sequences import AnyFunction
from ..statement.syntax import Law, Symbol, compare, literal, natural, real
from . import laws
from .atoms import Logic
from .derivation import Derivation, naturals
from .equality import Spellings
from .rewriting import Rewriter, chained, equated

if TYPE_CHECKING:
    from .recursions import Recursions

_SHIFTS = 1024  # how far below 0 the position of a bit may start


class Speller(Rewriter):
    def __init__(
        self,
        proof: Derivation,
        spellings: Spellings,
        recursions: Recursions,
        values: Mapping[int, Poly] | None = None,
    ) -> None:
        super().__init__(proof, values)
        self.spellings, self.recursions = spellings, recursions
        self._runs: dict[tuple[Network, tuple[Poly, ...]], list[Poly]] = {}

    def within(self, proof: Derivation, values: Mapping[int, Poly] | None = None) -> Speller:
        """In a case of its derivation, where these variables are known to have these values."""
        return Speller(proof, self.spellings, self.recursions, {**self.values, **(values or {})})

    def argument(self, poly: Poly) -> Poly:
        proof, value = self.proof, self.term(poly)
        value = chained(proof, poly, value, self.spellings.respelled(proof, value))
        for fact in naturals([poly]) if not value.is_constant else ():
            if proof.knows(fact):
                proof.equal(fact, value)
        return value

    def reduced(self, name: int) -> Poly:
        atom, symbol = Poly.unknown(name), self.atoms.symbol(name)
        value = None if symbol.is_predicate else self._expanded(symbol, name)
        if value is not None:
            return chained(self.proof, atom, value, self.argument(value))
        if self.atoms.is_kernels(name):
            return self.spellings.respelled(self.proof, atom)
        return super().reduced(name)

    def meaning(self, name: int) -> list[Logic]:
        """What a predicate says at these arguments, which have their final forms."""
        symbol, arguments = self.atoms.symbol(name), self.atoms.arguments(name)
        if isinstance(symbol.detail, Network):
            return self.proof.domain(symbol.detail, arguments)
        if isinstance(symbol.detail, Clauses):
            return self._recursive(symbol, symbol.detail, arguments)
        return self._given(symbol.law, symbol, arguments) if symbol.law else []

    def _expanded(self, symbol: Symbol, name: int) -> Poly | None:
        """What its law says that it equals, if it has one for these arguments."""
        arguments, detail = self.atoms.arguments(name), symbol.detail
        if symbol in (words.RAISED, words.INVERSE_RAISED, words.INTEGER_POWER, words.REAL_POWER):
            return self._power(symbol, name, *arguments)
        if symbol.gate and symbol.gate[0] == "bits":
            return self._bits(name, int(symbol.gate[1][0]), *arguments)
        if isinstance(detail, Network | Selection):
            return self._entry(symbol, name, *arguments)
        if isinstance(detail, AnyFunction) and detail.values and arguments[0].is_constant:
            return equated(self.proof, detail.value_at(int(arguments[0].constant)), name)
        if isinstance(detail, Clauses):
            results = self._recursive(symbol, detail, arguments)
        else:
            results = self._given(symbol.law, symbol, arguments) if symbol.law else []
        return next(
            (Poly.unknown(name) - fact.poly for fact in results if isinstance(fact, Fact)), None
        )

    def _given(self, law: Law, symbol: Symbol, arguments: Sequence[Poly]) -> list[Logic]:
        counts = [z for position, z in enumerate(arguments) if position in symbol.counts]
        reals = (z for position, z in enumerate(arguments) if position not in symbol.counts)
        return self.proof.given(law, *reals, counts=counts)

    def _recursive(
        self, symbol: Symbol, clauses: Clauses, arguments: Sequence[Poly]
    ) -> list[Logic]:
        """It is written out at a constant counter, and elsewhere it is the kernel's gate."""
        count, *others = arguments
        if not count.is_constant:
            return self.recursions.link(self.proof, symbol, arguments)
        past = count.constant - clauses.recursion.start
        if past < 0 or past.denominator != 1:
            return []
        return self.proof.given(
            clauses.step if past else clauses.base, *others, counts=[count - 1] if past else []
        )

    def _entry(self, symbol: Symbol, name: int, index: Poly, *items: Poly) -> Poly | None:
        network = symbol.detail if isinstance(symbol.detail, Network) else None
        i = index.constant
        if not index.is_constant or i not in range(
            1, len(network.graph.outputs if network else items) + 1
        ):
            return None
        if network:
            if (network, items) not in self._runs:
                self._runs[network, items] = self.proof.run(network, items)
            return self._runs[network, items][int(i) - 1]
        entry = symbol(natural(literal(int(i))), *map(real, range(len(items))))
        return equated(
            self.proof, Law(compare(entry, "=", real(int(i) - 1)), "reflexivity"), name, *items
        )

    def _power(self, symbol: Symbol, name: int, base: Poly, exponent: Poly) -> Poly | None:
        proof, n = self.proof, exponent.constant
        is_exponential = base.is_constant and base.constant > 0
        if symbol in laws.AT_INTEGERS:
            if exponent.is_constant and n.denominator == 1 and (is_exponential or not symbol.law):
                return equated(
                    proof, laws.AT_INTEGERS[symbol][n < 0], name, base, counts=[Poly.of(abs(n))]
                )
            return symbol.law and equated(proof, symbol.law, name, base, exponent)
        if is_exponential and not exponent.is_constant:
            law = laws.POWER_AS_EXP if symbol is words.RAISED else laws.INVERSE_POWER_AS_EXP
            return equated(proof, law, name, base, counts=[exponent])
        if symbol is words.INVERSE_RAISED:
            return equated(proof, laws.INVERSE_POWER, name, base, exponent)
        return self.recursions.power(proof, name)

    def _bits(self, name: int, width: int, number: Poly, position: Poly) -> Poly | None:
        """The kernel has the gate itself, the gate from position 0 up, or two floors."""
        proof, atom = self.proof, Poly.unknown(name)
        if self.spellings.has(atom) or (not self.atoms.is_kernels(name) and position.constant >= 0):
            return None
        shifts = (
            [int(-position.constant)] if position.is_constant else self.spellings.shifts(position)
        )
        for shift in (shift for shift in shifts if 0 < shift <= _SHIFTS):
            moved = self.terms.bits(number * 2**shift, position + shift, width)
            if position.is_constant or self.spellings.has(moved):
                return equated(
                    proof, laws.bits_shifted(width), name, number, position, counts=[Poly.of(shift)]
                )
        return (
            None
            if position.is_constant
            else equated(proof, laws.bits_as_floors(width), name, number, position)
        )
