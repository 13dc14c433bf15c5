"""Terms: polynomials in variables and in atoms, where an atom is a gate applied to terms.

Equal atoms are stored once. So two subgraphs with the same weights are the same term, whatever
their nodes are called, and two that differ by one weight are not. Variable i is the unknown
-1 - i, and atoms are numbered from 0, each after those it reads.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from gmpy2 import mpq

from . import limits
from .arithmetic.numbers import require_bits
from .arithmetic.polynomial import Poly
from .errors import require
from .gates import GateName, Parameter, exact_value
from .powers import rational_value
from .work import cost, is_metered, spend

if TYPE_CHECKING:
    from .facts import Fact
    from .recursion import Recursion

_Item = TypeVar("_Item")


def variable(index: int) -> Poly:
    return Poly.unknown(-1 - index)


def variables(count: int) -> list[Poly]:
    return [variable(index) for index in range(count)]


def constant_of(poly: Poly) -> mpq | None:
    return poly.constant if poly.is_constant else None


class Atom(NamedTuple):
    gate: GateName
    arguments: tuple[Poly, ...]
    parameter: Parameter


class Numbered(list[_Item]):
    """A list that holds equal items once."""

    def __init__(self) -> None:
        self._numbers: dict[_Item, int] = {}

    def number(self, item: _Item) -> int:
        if self._numbers.setdefault(item, len(self)) == len(self):
            self.append(item)
        return self._numbers[item]


class Terms:
    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self.reads: list[tuple[int, ...]] = []  # the unknowns in each atom's arguments
        self._names: dict[Atom, int] = {}
        # Whether exp2(3) is spelled 8, and acos(0) pi/2 in a limit. Formats 1 and 2 do neither.
        self.simplifies = True
        self.recursions: Numbered[Recursion] = Numbered()
        # Each has a name, and facts on variable 0 that some number meets. Only a claim adds one.
        self.sequences: Numbered[tuple[str, tuple[Fact, ...]]] = Numbered()

    def apply(self, gate: GateName, *arguments: Poly, parameter: Parameter = ()) -> Poly:
        """The term gate(arguments). Rational constants are worked out at once."""
        if gate == "product" and (arguments[0].is_constant or arguments[1].is_constant):
            return arguments[0] * arguments[1]
        if gate == "polynomial" and len(parameter) <= 2:
            return Poly.sum(c * arguments[0] ** i for i, c in enumerate(parameter))
        reads: list[int] = []
        for argument in arguments:
            reads += argument.unknowns()
        if not reads:
            value = exact_value(gate, [argument.constant for argument in arguments], parameter)
            if value is not None:
                return Poly.of(value)
        atom = Atom(gate, arguments, parameter)
        if self.simplifies and (value := rational_value(self.atoms, atom, constant_of)) is not None:
            return Poly.of(value)
        spend(4 + sum(map(cost, parameter)) // 2 if parameter and is_metered() else 4)
        require(len(self.atoms) < limits.TERMS, "the number of terms passes the limit")
        name = self._names.setdefault(atom, len(self.atoms))
        if name == len(self.atoms):
            self.atoms.append(atom)
            self.reads.append(tuple(reads))
        return Poly.unknown(name)

    def relu(self, z: Poly) -> Poly:
        return self.apply("relu", z)

    def floor(self, z: Poly) -> Poly:
        return self.apply("floor", z)

    def absolute(self, z: Poly) -> Poly:
        return self.relu(z) + self.relu(-z)

    def inverse(self, z: Poly) -> Poly:
        return self.apply("inverse", z)

    def product(self, left: Poly, right: Poly) -> Poly:
        return self.apply("product", left, right)

    def polynomial(self, coefficients: Sequence[mpq], z: Poly) -> Poly:
        return self.apply("polynomial", z, parameter=tuple(coefficients))

    def root(self, z: Poly, degree: int = 2) -> Poly:
        return self.apply("root", z, parameter=(mpq(degree),))

    def bits(self, number: Poly, position: Poly, width: int = 1) -> Poly:
        require_bits(width)
        return self.apply("bits", number, position, parameter=(mpq(width),))

    def reachable(self, polys: Iterable[Poly]) -> tuple[list[int], list[int]]:
        """The indices of the variables, and the atoms in order, that `polys` depend on."""
        seen = {name for poly in polys for monomial in poly.coefficients for name, _ in monomial}
        found = list(seen)
        for name in found:  # the list grows
            if name >= 0:
                for read in self.reads[name]:
                    if read not in seen:
                        seen.add(read)
                        found.append(read)
        names = sorted(seen)
        spend(len(names))
        count = bisect_left(names, 0)
        return [-1 - name for name in reversed(names[:count])], names[count:]

    def gates(self, polys: Iterable[Poly]) -> set[GateName]:
        return {self.atoms[name].gate for name in self.reachable(polys)[1]}

    def substitute(
        self,
        polys: Sequence[Poly],
        arguments: Sequence[Poly],
        apply: Callable[..., Poly] | None = None,
    ) -> list[Poly]:
        """Replace variable i by arguments[i] everywhere, all at once. Later variables stay."""
        apply = apply or self.apply
        indices, atoms = self.reachable(polys)
        values = {-1 - i: arguments[i] if i < len(arguments) else variable(i) for i in indices}
        for name in atoms:
            gate, old, parameter = self.atoms[name]
            new = [argument.substitute(values.__getitem__) for argument in old]
            values[name] = apply(gate, *new, parameter=parameter)
        return [poly.substitute(values.__getitem__) for poly in polys]
