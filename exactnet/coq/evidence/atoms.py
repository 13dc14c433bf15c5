"""The checker's terms, kept in the kernel's own table.

`apply` and the lowering do exactly what checker/Terms.v, Formulas.v and Networks.v do. A gate that
the kernel does not have is stored as a call with a negative number.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.gates import GateName, Parameter
from ...kernel.graph import Graph
from ...kernel.terms import Atom, Terms
from ..errors import NotCovered
from ..statement import words
from ..statement.syntax import INVERSE, MULTIPLY, Symbol, Text, Tree
from ..statement.values import constant

TRUTH = Fact(">=", Poly.of(0))
RING: frozenset[GateName] = frozenset(("product", "polynomial"))
_FOLDED = {*RING, "inverse", "relu", "floor"}  # at constants, by the checker as by the kernel
_OPPOSITES = {"=": "!=", "!=": "=", "integer": "fractional", "fractional": "integer"}


class Junction(NamedTuple):
    every: bool
    first: Logic
    second: Logic


Logic = Fact | Junction


def opposite(fact: Fact) -> Fact:
    if fact.relation in _OPPOSITES:
        return Fact(_OPPOSITES[fact.relation], fact.poly)
    return fact.negated()


def negation(logic: Logic) -> Logic:
    if isinstance(logic, Fact):
        return opposite(logic)
    return Junction(not logic.every, negation(logic.first), negation(logic.second))


def conjuncts(logic: Logic) -> list[Logic]:
    if isinstance(logic, Junction) and logic.every:
        return [*conjuncts(logic.first), *conjuncts(logic.second)]
    return [logic]


def facts_in(logic: Logic) -> Iterator[Fact]:
    stack = [logic]
    while stack:
        if isinstance(part := stack.pop(), Fact):
            yield part
        else:
            stack += [part.second, part.first]


class Atoms:
    def __init__(self, terms: Terms, symbols: Iterable[Symbol] = ()) -> None:
        self.terms = terms
        self._looked_up: list[int] = []
        self._own: list[Symbol] = []
        self._numbers: dict[Symbol, int] = {}
        self._of_gate = {symbol.gate: symbol for symbol in symbols}

    def take(self) -> list[int]:
        """The atoms that have been looked up since the last call. The table must hold them all."""
        taken, self._looked_up = self._looked_up, []
        return taken

    def of_gate(self, gate: GateName, parameter: Parameter) -> Symbol:
        key = gate, parameter
        if key not in self._of_gate:
            if gate == "call":  # recursions.py says what it stands for
                arity = self.terms.recursions[int(parameter[0])].members[int(parameter[1])].arity
                self._of_gate[key] = Symbol(_unidentified, arity, gate=key)
            else:
                self._of_gate[key] = words.of_gate(gate, parameter)
        return self._of_gate[key]

    def forget(self, gate: Symbol) -> None:
        """Take back what one of the kernel's calls was thought to stand for."""
        gate.show = _unidentified

    def is_kernels(self, name: int) -> bool:
        gate, _, parameter = self.terms.atoms[name]
        return gate != "call" or parameter[0] >= 0

    def symbol(self, name: int) -> Symbol:
        gate, _, parameter = self.terms.atoms[name]
        if self.is_kernels(name):
            return self.of_gate(gate, parameter)
        return self._own[-1 - int(parameter[0])]

    def arguments(self, name: int) -> tuple[Poly, ...]:
        return self.terms.atoms[name].arguments

    def apply(self, symbol: Symbol, *arguments: Poly) -> Poly:
        if (
            symbol is words.RAISED
            and arguments[1].is_constant
            and arguments[1].constant.denominator == 1
        ):
            base, n = arguments[0], max(int(arguments[1].constant), 0)
            if base.is_constant:
                return Poly.of(base.constant**n)
            return self.apply(words.polynomial([*[ZERO] * n, ONE]), base)
        value = None
        if symbol.gate:
            gate, parameter = symbol.gate
            value = self.terms.apply(gate, *arguments, parameter=parameter)
            name = value.as_unknown()
            if (
                name is not None
                and name >= 0
                and self.terms.atoms[name] == Atom(gate, arguments, parameter)
            ):
                self._looked_up.append(name)
                return value
            if gate in _FOLDED and (any(z.is_constant for z in arguments) or gate == "polynomial"):
                return value
        if self._numbers.setdefault(symbol, len(self._own)) == len(self._own):
            self._own.append(symbol)
        value = self.terms.apply("call", *arguments, parameter=(mpq(-1 - self._numbers[symbol]),))
        self._looked_up += value.unknowns()
        return value

    def substitute(
        self, polys: Sequence[Poly], images: Mapping[int, Poly], reads: Sequence[int]
    ) -> list[Poly]:
        values = dict(images)
        for name in reads:
            arguments = (z.substitute(values.__getitem__) for z in self.arguments(name))
            values[name] = self.apply(self.symbol(name), *arguments)
        return [poly.substitute(values.__getitem__) for poly in polys]

    def run(self, graph: Graph, inputs: Sequence[Poly]) -> tuple[list[Poly], Logic]:
        """A network's outputs, and when it is defined."""
        values, needs = list(inputs), list[Fact]()
        for node in graph.nodes[graph.inputs :]:
            z = Poly.combination([(w, values[parent]) for parent, w in node.edges], node.bias)
            if node.activation == "product":
                z = (
                    self.apply(MULTIPLY, *(values[parent] * w for parent, w in node.edges))
                    + node.bias
                )
            elif node.activation == "rational":
                top, bottom = (
                    self.apply(words.polynomial(p), z) for p in (node.numerator, node.denominator)
                )
                needs.append(Fact("!=", bottom))
                z = self.apply(MULTIPLY, top, self.apply(INVERSE, bottom))
            elif node.activation != "identity":
                if node.activation in words.DOMAINS:
                    needs.append(Fact(words.DOMAINS[node.activation], z))
                z = self.apply(words.ACTIVATIONS[node.activation], z)
            values.append(z)
        defined: Logic = TRUTH
        for need in reversed(needs):
            defined = defined if need == TRUTH else Junction(True, need, defined)
        return [values[index] for index in graph.outputs], defined


def _unidentified(*_: Text) -> Text:
    raise NotCovered("a recursion that only a lemma mentions, and the claim does not")


class Lowering:
    """Trees at these values of their variables. `counted` has each nat that was an argument."""

    def __init__(self, atoms: Atoms, counts: Sequence[Poly], reals: Sequence[Poly]) -> None:
        self._atoms, self._counts, self._reals = atoms, counts, reals
        self.counted: dict[Tree, Poly] = {}

    def term(self, tree: Tree) -> Poly:
        kind = tree.kind
        if kind in ("Counter", "Real"):
            return (self._counts if kind == "Counter" else self._reals)[int(tree.value)]
        if kind in ("Literal", "Integer", "Decimal"):
            return Poly.of(constant(tree) or 0)
        parts = list(map(self.term, tree.parts))
        if kind == "Natural" and not parts[0].is_constant:
            self.counted[tree.parts[0]] = parts[0]
        if symbol := tree.symbol or {"Times": MULTIPLY, "Raised": words.RAISED}.get(kind):
            return self._atoms.apply(symbol, *parts)
        return -parts[0] if kind == "Negate" else Poly.sum(parts) + (kind == "Next")

    def formula(self, tree: Tree) -> Logic:
        match tree.kind:
            case "Always":
                return TRUTH
            case "Holds":
                return Fact(">", self.term(tree))
            case "IsInteger":
                return Fact("integer", self.term(tree.parts[0]))
            case "Not":
                return negation(self.formula(tree.parts[0]))
            case "Compare" | "UpTo":
                left, right = map(self.term, tree.parts)
                sign = (tree.value or "<=").replace("<>", "!=")
                return Fact(sign.replace("<", ">"), right - left if "<" in sign else left - right)
        first, second = map(self.formula, tree.parts)
        return Junction(
            tree.kind == "And", negation(first) if tree.kind == "Implies" else first, second
        )
