"""The classes of competitors: their members, and how often a member can cross a pivot.

The counts are those of part 1 of statements/theorems/sign-alternation.md. A size may be a formula.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.numbers import ONE, ZERO, floor, power
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, require
from ..kernel.facts import Fact
from ..kernel.functions import maximum
from ..kernel.graph import Graph
from ..kernel.terms import Terms
from .interpreter import Interpreter
from .syntax import Among
from .values import Scope, Value, Varying, entries

# The ways to give each class its sizes. Those without a keyword take the first way's names.
_SIGNATURES = {
    "polynomials": (("degree",), ("powers",)),
    "rational_functions": (("numerator", "denominator"), ("terms",)),
    "piecewise": (("pieces", "degree"), ("pieces",)),
    "relu_networks": (("size", "depth"), ("width", "depth")),
}
_USAGE = {
    "polynomials": "polynomials(5) or polynomials(powers=[1, 3, 5])",
    "rational_functions": "rational_functions(5, 4) or rational_functions(terms=9)",
    "piecewise": "piecewise(8) or piecewise(8, degree=2)",
    "relu_networks": "relu_networks(size=9, depth=2) or relu_networks(width=4, depth=2)",
}
_FEW_VALUES = 256  # so few that a size is given each of them in turn
_AT_LEAST_ONE = ("terms", "pieces", "depth")


class Pivot(NamedTuple):
    """The quotient with these coefficients, lowest first. They may read the claim's variables."""

    numerator: Sequence[Poly]
    denominator: Sequence[Poly]

    @property
    def powers(self) -> list[int]:
        return [k for k, c in enumerate(self.numerator) if c.coefficients]

    def polynomial_degree(self) -> int:
        require(list(self.denominator) == [Poly.of(1)], "this class needs a polynomial pivot")
        return max(self.powers, default=0)


class Count(NamedTuple):
    """Where the `needs` hold, (g - h) times the pivot's denominator alternates at most so often."""

    changes: Poly
    needs: Sequence[Fact] = ()
    is_one_sided: bool = False  # only on one side of 0
    is_odd: bool = False  # and times x


@dataclass(frozen=True)
class Rational:
    """The greatest degrees. A polynomial's denominator has the degree 0."""

    numerator: Poly
    denominator: Poly

    def count(self, terms: Terms, pivot: Pivot) -> Count:
        changes = self.numerator + (len(pivot.denominator) - 1)
        if pivot.powers:
            changes = maximum(terms, changes, self.denominator + pivot.powers[-1])
        return Count(changes)

    def contains(self, graph: Graph) -> bool:
        top, bottom = (max(powers, default=0) for powers in _powers(graph))
        return top <= _known(self.numerator) and bottom <= _known(self.denominator)


@dataclass(frozen=True)
class Powers:
    powers: tuple[int, ...]  # increasing

    def count(self, terms: Terms, pivot: Pivot) -> Count:
        pivot.polynomial_degree()
        require(set(pivot.powers) <= set(self.powers), "the pivot has a power that the class lacks")
        changes = len(self.powers) - 1
        has_gaps = self.powers[-1] - self.powers[0] > changes
        return Count(Poly.of(changes), (), has_gaps, not has_gaps and self.powers[0] % 2 == 1)

    def contains(self, graph: Graph) -> bool:
        top, bottom = _powers(graph)
        return set(top) <= set(self.powers) and bottom == [0]


@dataclass(frozen=True)
class FewTerms:
    """Quotients with at most so many nonzero coefficients, above and below together."""

    terms: Poly

    def count(self, terms: Terms, pivot: Pivot) -> Count:
        require(pivot.polynomial_degree() == 0, "this class needs a constant pivot")
        return Count(self.terms - 1, is_one_sided=True)

    def contains(self, graph: Graph) -> bool:
        return sum(map(len, _powers(graph))) <= _known(self.terms)


@dataclass(frozen=True)
class Piecewise:
    pieces: Poly
    degree: Poly
    is_continuous: bool = False

    def count(self, terms: Terms, pivot: Pivot) -> Count:
        needs = [Fact(">=", self.degree - pivot.polynomial_degree())]
        jumps = Poly.of(0) if self.is_continuous else self.pieces - 1
        return Count(self.pieces * self.degree + jumps, needs)

    def contains(self, graph: Graph) -> bool:
        """Each step of the input is one breakpoint, and between them every node is a polynomial."""
        degrees, steps = [1], 0
        for node in graph.nodes[1:]:
            parents = [degrees[parent] for parent, _ in node.edges]
            if node.activation == "step" and [parent for parent, _ in node.edges] == [0]:
                degree, steps = 0, steps + 1
            elif node.activation == "rational" and node.denominator == (ONE,):
                degree = max(parents, default=0) * (len(node.numerator) - 1)
            elif node.activation in ("identity", "product"):
                degree = sum(parents) if node.activation == "product" else max(parents, default=0)
            else:
                return False
            degrees.append(degree)
            if degree > limits.DENSE_DEGREE:
                return False
        return degrees[graph.outputs[0]] <= _known(self.degree) and steps < _known(self.pieces)


@dataclass(frozen=True)
class ReluNetworks:
    """`measure` is "size" or "width", and `most` is the bound on it."""

    measure: str
    most: Poly
    depth: Poly

    def as_pieces(self, terms: Terms, growth: Poly | None) -> tuple[Piecewise, list[Fact]]:
        """A class that holds this one, if the facts hold. A layer multiplies pieces by e^growth."""
        layers = self.depth if self.measure == "size" else Poly.of(1)
        needs = []
        if growth is not None:
            needs = [Fact(">=", layers * terms.apply("exp", growth) - layers - self.most)]
            pieces = terms.apply("exp", growth * self.depth)
        elif self.most.is_constant:
            depth = int(_known(self.depth))
            pieces = Poly.of(floor(power(1 + self.most.constant / layers.constant, depth)))
        else:
            pieces = (1 + self.most / _known(layers)) ** int(_known(self.depth))
        return Piecewise(pieces, Poly.of(1), is_continuous=True), needs

    def contains(self, graph: Graph) -> bool:
        own = graph.size if self.measure == "size" else graph.width
        is_small = own <= _known(self.most) and graph.depth <= _known(self.depth)
        return is_small and graph.activations <= {"relu", "identity"}


FunctionClass = Rational | Powers | FewTerms | Piecewise | ReluNetworks


def read_class(
    interpreter: Interpreter, among: Among, scope: Scope
) -> tuple[FunctionClass, list[Fact]]:
    """The class, and the premises on those of its sizes that are formulas."""
    name, sizes = among.name.text, dict[str, Value]()
    for position, (keyword, expression) in enumerate(among.arguments):
        unnamed = _SIGNATURES[name][0][position:] if name != "relu_networks" else ()
        sizes[keyword or next(iter(unnamed), "")] = interpreter.value(expression, scope)
    if tuple(sorted(sizes)) not in map(tuple, map(sorted, _SIGNATURES[name])):
        among.name.refuse(f"write {_USAGE[name]}")
    if len(sizes) < len(among.arguments):
        among.name.refuse("a size is given twice")
    try:
        return _sized(interpreter, name, sizes)
    except Rejected as error:
        among.name.refuse(str(error))


def require_member(among: FunctionClass, graph: Graph) -> None:
    """That it has no pole is a goal, and is not checked here."""
    is_function = graph.inputs == 1 == len(graph.outputs)
    require(is_function and among.contains(graph), "the competitor is not in the class")


def _sized(
    interpreter: Interpreter, name: str, given: Mapping[str, Value]
) -> tuple[FunctionClass, list[Fact]]:
    if "powers" in given:
        listed = entries(given["powers"])
        powers = {interpreter.whole(k, "a power", 0, limits.DENSE_DEGREE) for k in listed}
        require(len(powers) == len(listed), "a power is listed twice")
        return Powers(tuple(sorted(powers))), []
    sizes, premises = {"degree": Poly.of(1), "denominator": Poly.of(0)}, []
    for key, value in given.items():
        require(len(entries(value)) == 1, f"the {key} is one number; a list needs powers=[...]")
        size = sizes[key] = _by_value(interpreter, entries(value)[0])
        least = int(key in _AT_LEAST_ONE)
        facts = [Fact(">=", size - least), Fact("integer", size)]
        is_wrong = size.is_constant and not all(fact.is_trivial for fact in facts)
        require(not is_wrong, f"the {key} must be an integer, and at least {least}")
        premises += facts if key == "depth" else facts[:1]
    premises = [fact for fact in premises if not interpreter.counting.is_plain(fact)]
    if name == "relu_networks":
        measure = "size" if "size" in sizes else "width"
        return ReluNetworks(measure, sizes[measure], sizes["depth"]), premises
    if name == "piecewise":
        return Piecewise(sizes["pieces"], sizes["degree"]), premises
    if "terms" in sizes:
        return FewTerms(sizes["terms"]), premises
    return Rational(sizes.get("numerator", sizes["degree"]), sizes["denominator"]), premises


def _by_value(interpreter: Interpreter, size: Poly) -> Poly:
    indices = interpreter.terms.reachable([size])[0]
    ranges = [interpreter.integers.get(index) for index in indices]
    if ranges and all(r and r.high - r.low < _FEW_VALUES for r in ranges):
        raise Varying(indices)
    return size


def _known(size: Poly) -> mpq:
    require(size.is_constant, "a size of the class must be a constant here")
    return size.constant


def _powers(graph: Graph) -> tuple[list[int], list[int]]:
    """Those above and below, of a network that is one rational node of the input."""
    node = graph.nodes[-1]
    shape = len(graph.nodes), graph.outputs, node.activation, node.bias, node.edges
    is_quotient = shape == (2, (1,), "rational", ZERO, ((0, ONE),))
    require(is_quotient, "the competitor is not one rational node of the input")
    top, bottom = ([k for k, c in enumerate(p) if c] for p in (node.numerator, node.denominator))
    return top, bottom
