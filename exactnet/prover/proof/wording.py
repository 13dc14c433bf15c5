"""Terms and facts in the claim language, with the user's names. Dots stand for what is cut."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from gmpy2 import context, mpfr, mpq

from ...claims.recursions import Meaning
from ...claims.sequent import Goal
from ...claims.wording import spelled_number
from ...kernel.arithmetic.bernstein import sparse
from ...kernel.arithmetic.numbers import ONE, bit_size
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.facts import Fact
from ...kernel.gates import GateName, Parameter
from ...kernel.terms import Terms, variable
from .gate_lemmas import arguments_of

_MOST_FACTS = 2
_INDEXED = re.compile(r"(sum|prod|max|min)\((\S+) in ")
_INDICES = 2**16  # the first of the variables that stand for the indices of sums


class Room(NamedTuple):
    """How much of a term is shown. One of more than `length` characters is shown less deeply."""

    depth: int
    summands: int
    length: int


IN_A_REASON = Room(4, 6, 160)


def spelled_facts(
    terms: Terms, goal: Goal, facts: Sequence[Fact], meanings: Mapping[int, Meaning] | None = None
) -> str:
    """They are in the goal's variables. `meanings` has the names of recursions."""
    speller = Speller(terms, named_variables(goal), meanings or {})
    texts = list(map(speller.fact, facts[:_MOST_FACTS]))
    return " and ".join([*texts, "..."] if facts[_MOST_FACTS:] else texts)


def named_variables(goal: Goal) -> dict[Poly, str]:
    shown = goal.shown or [variable(index) for index in range(len(goal.names))]
    return dict(zip(shown, goal.names, strict=False))


def figure(value: mpq, digits: int) -> str:
    return format(mpfr(value, 53, context()), f".{digits}g")


def fresh_name(wanted: str, taken: Sequence[str]) -> str:
    return next(name for n in count() if (name := wanted + "'" * n) not in taken)


class Speller:
    def __init__(
        self,
        terms: Terms,
        names: Mapping[Poly, str],
        meanings: Mapping[int, Meaning],
        room: Room = IN_A_REASON,
    ) -> None:
        self.terms, self.names, self.meanings, self.room = terms, names, meanings, room
        self._unknown = cache(self._spelled)

    def fact(self, fact: Fact) -> str:
        if call := self.guarded(fact):
            return f"defined({call})"
        if fact.relation == "integer":
            return f"integer({self.term(fact.poly)})"
        left = Poly({m: c for m, c in fact.poly.coefficients.items() if c > 0})
        if left.is_constant and not fact.poly.is_constant:
            sign = fact.relation.replace(">", "<")
            return f"{self.term(left - fact.poly)} {sign} {self.term(left)}"
        return f"{self.term(left)} {fact.relation} {self.term(left - fact.poly)}"

    def term(self, poly: Poly) -> str:
        texts = (self._sum(poly, depth) for depth in range(self.room.depth, -1, -1))
        return next((text for text in texts if len(text) <= self.room.length), "...")

    def _sum(self, poly: Poly, depth: int, inner: Poly | None = None) -> str:
        """`inner` takes the place of every unknown, if it is given."""
        summands = sorted(poly.coefficients.items(), key=lambda item: (item[1] < 0, not item[0]))
        text, mirrored = "", set[Monomial]()
        for monomial, c in summands[: self.room.summands]:
            if monomial in mirrored:
                continue
            sign = (" + " if c > 0 else " - ") if text else "" if c > 0 else "-"
            mirror = self._mirror(monomial) if inner is None and depth else None
            if mirror and poly.coefficients.get(mirror) == c:
                mirrored.add(mirror)
                (z,) = self.terms.atoms[monomial[0][0]].arguments
                text += sign + self._quotient(abs(c), [f"abs({self._sum(z, depth - 1)})"], [])
            else:
                text += sign + self._product(monomial, abs(c), depth, inner)
        return f"{text} + ..." if summands[self.room.summands :] else text or "0"

    def _mirror(self, monomial: Monomial) -> Monomial | None:
        """For relu(z), relu(-z)."""
        if not (arguments := arguments_of(self.terms, Poly({monomial: ONE}), "relu")):
            return None
        return next(iter(self.terms.relu(-arguments[0]).coefficients))

    def _product(self, monomial: Monomial, c: mpq, depth: int, inner: Poly | None) -> str:
        above, below = list[str](), list[str]()
        for name, exponent in monomial:
            base = Poly.unknown(name) if inner is None else inner
            if exponent > 1:
                above.append(f"{self._operand(base, depth)}^{exponent}")
            else:
                for factor, is_divisor in self._factors(base, depth):
                    (below if is_divisor else above).append(self._factor(factor, depth))
        return self._quotient(c, above, below)

    def _factors(self, poly: Poly, depth: int) -> Iterator[tuple[Poly, bool]]:
        """Each with whether it divides."""
        if depth and (factors := arguments_of(self.terms, poly, "product")):
            for factor in factors:
                yield from self._factors(factor, depth - 1)
        else:
            divisors = arguments_of(self.terms, poly, "inverse") if depth else ()
            yield (divisors[0], True) if divisors else (poly, False)

    def _quotient(self, c: mpq, above: list[str], below: list[str]) -> str:
        if bit_size(c) > self.room.length:
            above = [f"({figure(c, 6)}...)", *above]
        elif "/" in spelled_number(c):
            above = above if c.numerator == 1 else [str(c.numerator), *above]
            below = [str(c.denominator), *below]
        elif c != ONE:
            above = [spelled_number(c), *above]
        top = "*".join(above) or "1"
        return f"{top}/({'*'.join(below)})" if below[1:] else "/".join([top, *below])

    def _factor(self, poly: Poly, depth: int) -> str:
        name = poly.as_unknown()
        return self._operand(poly, depth - 1) if name is None else self._unknown(name, depth)

    def _operand(self, poly: Poly, depth: int) -> str:
        """As it may stand beside any operator."""
        name = poly.as_unknown()
        text = self._sum(poly, max(depth, 0)) if name is None else self._unknown(name, depth)
        return text if _is_closed(text) else f"({text})"

    def _spelled(self, name: int, depth: int) -> str:
        """It is closed, or else a power."""
        if name < 0:
            return self.names.get(Poly.unknown(name), f"x{-name}")
        if not self.terms.atoms[name].arguments:
            return self.terms.atoms[name].gate
        text = self._gate(name, depth - 1) if depth > 0 else "(...)"
        return text if len(text) <= 2 * self.room.length else "(...)"

    def _gate(self, name: int, depth: int) -> str:
        gate, arguments, parameter = self.terms.atoms[name]
        if gate in ("product", "inverse"):
            return f"({self._product(((name, 1),), ONE, depth + 1, None)})"
        if gate == "polynomial":
            text = self._sum(sparse(parameter), depth, arguments[0])
            return text if parameter[-1] == 1 == sum(map(bool, parameter)) else f"({text})"
        if gate == "root" and parameter[0] == 2:
            return f"sqrt({self._sum(arguments[0], depth)})"
        if gate in ("root", "power"):
            exponent = 1 / parameter[0] if gate == "root" else parameter[0]
            return self._power(arguments[0], Poly.of(exponent), depth)
        if gate == "exp" and (power := self._as_power(arguments[0])):
            return self._power(*power, depth)
        if gate == "entry":
            return f"{self.terms.sequences[int(parameter[0])][0]}[{self._sum(arguments[0], depth)}]"
        if gate == "call":
            return self._call(name, depth)
        inside = ", ".join([*(self._sum(z, depth) for z in arguments), *map(str, parameter)])
        return f"{'bit' if gate == 'bits' else gate}({inside})"

    def _power(self, base: Poly, exponent: Poly, depth: int) -> str:
        return f"{self._operand(base, depth)}^{self._operand(exponent, depth)}"

    def _as_power(self, z: Poly) -> tuple[Poly, Poly] | None:
        """The base and the exponent, if this is the logarithm of a power."""
        for name in (n for n in z.unknowns() if all((n, 1) in m for m in z.coefficients)):
            rests = {tuple(p for p in m if p[0] != name): c for m, c in z.coefficients.items()}
            if bases := arguments_of(self.terms, Poly.unknown(name), "log"):
                return bases[0], Poly(rests)
            factors = arguments_of(self.terms, Poly.unknown(name), "product")
            for one, other in zip(factors, factors[::-1], strict=True):
                if power := self._as_power(other):
                    return power[0], Poly(rests) * one * power[1]
        return None

    def _call(self, name: int, depth: int) -> str:
        _, arguments, (number, member) = self.terms.atoms[name]
        meaning = self.meanings.get(int(number))
        label = meaning.names[int(member)] if meaning else f"recursion{number}_{member}"
        if label == "power":
            return self._power(arguments[1], arguments[0], depth)
        indexed = _INDEXED.match(label)
        if indexed and (text := self._indexed(indexed[1], indexed[2], name, depth)):
            return text
        counter, *rest = (self._sum(z, depth) for z in arguments)
        if indexed:  # its other arguments are the names that it reads
            return f"({label} up to {counter}{', at ' if rest else ''}{', '.join(rest)}...)"
        function, bracket, entry = label.partition("[")
        if function.startswith("iterate("):
            return f"{function[:-1]}, {counter})({', '.join(rest)}){bracket}{entry}"
        inside = ", ".join([*rest, counter] if label == "binomial" else [counter, *rest])
        return f"{function}({inside}){bracket}{entry}"

    def _indexed(self, kind: str, letter: str, name: int, depth: int) -> str | None:
        """Its body is read from the recursion, so that it has the arguments of this call."""
        terms = self.terms
        _, (last, *others), (number, member) = terms.atoms[name]
        start, members = terms.recursions[int(number)]
        step = members[int(member)].step
        if self.meanings[int(number)].role != "value":
            return None

        def apply(gate: GateName, *inner: Poly, parameter: Parameter) -> Poly:
            is_earlier = gate == "previous"
            return Poly.of(1) if is_earlier else terms.apply(gate, *inner, parameter=parameter)

        index = variable(_INDICES + len(self.names))
        # A step is the new term times the previous value, or else plus something that reads it.
        parts = (Poly({monomial: c}) for monomial, c in step.value.coefficients.items())
        new = Poly.sum(p for p in parts if kind == "prod" or "previous" not in terms.gates([p]))
        (body,) = terms.substitute([new], [index, *others], apply)
        letter = fresh_name(letter, list(self.names.values()))
        inner = Speller(terms, {**self.names, index: letter}, self.meanings, self.room)
        limits = f"{start + (kind in ('sum', 'prod'))}..{self._sum(last, depth)}"
        return f"{kind}({letter} in {limits}: {inner._sum(body, depth)})"

    def guarded(self, fact: Fact) -> str | None:
        """The call, if the fact says that one is defined: that its guard is positive."""
        if fact.relation != ">" or not arguments_of(self.terms, fact.poly, "call"):
            return None
        name = max(fact.poly.unknowns())
        meaning = self.meanings.get(int(self.terms.atoms[name].parameter[0]))
        is_guard = meaning is not None and meaning.role != "value"
        return self._call(name, self.room.depth) if is_guard else None


def _is_closed(text: str) -> bool:
    """Whether it has no operator outside its brackets."""
    depth = 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if not depth and character in "+-*/^":
            return False
    return True
