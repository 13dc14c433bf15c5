"""Facts as a reason shows them: in the user's names, and cut short where they are long."""

import re
from collections.abc import Mapping, Sequence

from gmpy2 import context, mpfr, mpq

from ...claims.recursions import Meaning
from ...claims.sequent import Goal
from ...claims.wording import spelled_number
from ...kernel.arithmetic.bernstein import sparse
from ...kernel.arithmetic.numbers import ONE, bit_size
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.facts import Fact
from ...kernel.terms import Terms, variable

_DEEPEST, _MOST_SUMMANDS, _MOST_FACTS = 4, 6, 2
_LONGEST = 160  # characters of one term, beyond which it is shown less deeply
_INDEXED = re.compile(r"(\w+\(\w+ in -?\d+\.\.)[^:]*(:.*)")  # around the upper limit


def spelled_facts(
    terms: Terms, goal: Goal, facts: Sequence[Fact], meanings: Mapping[int, Meaning] | None = None
) -> str:
    """They are in the goal's variables. `meanings` has the names of recursions."""
    shown = goal.shown or [variable(index) for index in range(len(goal.names))]
    speller = _Speller(terms, dict(zip(shown, goal.names, strict=False)), meanings or {})
    texts = list(map(speller.fact, facts[:_MOST_FACTS]))
    return " and ".join([*texts, "..."] if facts[_MOST_FACTS:] else texts)


def figure(value: mpq, digits: int) -> str:
    return format(mpfr(value, 53, context()), f".{digits}g")


class _Speller:
    def __init__(
        self, terms: Terms, names: dict[Poly, str], meanings: Mapping[int, Meaning]
    ) -> None:
        self.terms, self.names, self.meanings = terms, names, meanings

    def fact(self, fact: Fact) -> str:
        if guarded := self._guarded(fact):
            return guarded
        if fact.relation == "integer":
            return f"integer({self._fitted(fact.poly)})"
        left = Poly({m: c for m, c in fact.poly.coefficients.items() if c > 0})
        return f"{self._fitted(left)} {fact.relation} {self._fitted(left - fact.poly)}"

    def _fitted(self, poly: Poly) -> str:
        texts = (self._sum(poly, depth) for depth in range(_DEEPEST, -1, -1))
        return next((text for text in texts if len(text) <= _LONGEST), "...")

    def _sum(self, poly: Poly, depth: int, inner: Poly | None = None) -> str:
        """`inner` takes the place of every unknown, if it is given."""
        summands, text = sorted(poly.coefficients.items(), key=lambda item: not item[0]), ""
        for monomial, c in summands[:_MOST_SUMMANDS]:
            sign = (" + " if c > 0 else " - ") if text else "" if c > 0 else "-"
            text += sign + self._product(monomial, abs(c), depth, inner)
        return f"{text} + ..." if summands[_MOST_SUMMANDS:] else text or "0"

    def _product(self, monomial: Monomial, c: mpq, depth: int, inner: Poly | None) -> str:
        number = spelled_number(c) if bit_size(c) <= 64 else figure(c, 6)
        factors = [] if c == ONE and monomial else [number]
        for name, exponent in monomial:
            if exponent > 1 or inner is not None:
                base = self._factor(Poly.unknown(name) if inner is None else inner, depth)
                factors.append(f"{base}^{exponent}" if exponent > 1 else base)
            else:
                factors.append(self._unknown(name, depth))
        return "*".join(factors)

    def _factor(self, poly: Poly, depth: int) -> str:
        name, text = poly.as_unknown(), self._sum(poly, depth)
        is_plain = name is not None and (name < 0 or len(self.terms.atoms[name].parameter) == 0)
        return text if is_plain and (text.endswith(")") or "*" not in text) else f"({text})"

    def _unknown(self, name: int, depth: int) -> str:
        if name < 0:
            return self.names.get(Poly.unknown(name), f"x{-name}")
        gate, arguments, parameter = self.terms.atoms[name]
        if not arguments:
            return gate
        if not depth:
            return "(...)"
        if gate == "product":
            return "*".join(self._factor(z, depth - 1) for z in arguments)
        if gate == "polynomial":
            text = self._sum(sparse(parameter), depth - 1, arguments[0])
            return f"({text})" if sum(map(bool, parameter)) > 1 or text[0] == "-" else text
        if gate in ("inverse", "root", "power"):
            exponent = -ONE if gate == "inverse" else parameter[0] ** (-1 if gate == "root" else 1)
            return f"{self._factor(arguments[0], depth - 1)}^({exponent})"
        if gate == "exp" and (power := self._as_power(arguments[0])):
            return "^".join(self._operand(z, depth) for z in power)
        if gate == "entry":
            return f"{self.terms.sequences[int(parameter[0])][0]}[{self._sum(arguments[0], depth)}]"
        if gate == "call":
            return self._call(name, depth)
        return f"{gate}({', '.join(self._sum(z, depth - 1) for z in arguments)})"

    def _operand(self, poly: Poly, depth: int) -> str:
        text = self._sum(poly, depth - 1)
        return text if re.fullmatch(r"\w+", text) else f"({text})"

    def _as_power(self, z: Poly) -> tuple[Poly, Poly] | None:
        """The base and the exponent, if this is the logarithm of a power."""
        atoms, name = self.terms.atoms, z.as_unknown()
        if name is not None and name >= 0 and atoms[name].gate == "product":
            exponent, factor = atoms[name].arguments
            inner = factor.as_unknown()
            if inner is not None and inner >= 0 and atoms[inner].gate == "log":
                return atoms[inner].arguments[0], exponent
        return None

    def _call(self, name: int, depth: int) -> str:
        _, (count, *others), (number, member) = self.terms.atoms[name]
        label = self.meanings[int(number)].names[int(member)] if number in self.meanings else "call"
        counter, rest = self._sum(count, depth), [self._sum(z, depth - 1) for z in others]
        if label == "power":
            return "^".join(self._operand(z, depth) for z in (*others, count))
        if indexed := _INDEXED.fullmatch(label):  # its other arguments are the names that it reads
            at = "" if all(text in label for text in rest) else f" at ({', '.join(rest)})"
            return f"{indexed[1]}{counter}{indexed[2]}{at}"
        if label.startswith("iterate("):
            return f"{label[:-1]}, {counter})({', '.join(rest)})"
        return (
            f"{label}({', '.join([*rest, counter] if label == 'binomial' else [counter, *rest])})"
        )

    def _guarded(self, fact: Fact) -> str | None:
        """A recursion that is positive just where another is defined."""
        name = fact.poly.as_unknown()
        if name is None or name < 0 or self.terms.atoms[name].gate != "call":
            return None
        meaning = self.meanings.get(int(self.terms.atoms[name].parameter[0]))
        is_guard = meaning is not None and meaning.role != "value"
        return f"defined({self._call(name, _DEEPEST)})" if is_guard else None
