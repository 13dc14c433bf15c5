"""A result's parameters: read strictly, and recorded in one spelling."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from gmpy2 import mpq

from ..claims.claim import VERSION, Claim
from ..claims.expression import Expression, applied
from ..claims.goals import Goals
from ..claims.interpreter import Outputs
from ..claims.parser import parse_expression
from ..kernel import limits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, at, quoted, require
from ..kernel.graph import Graph
from ..kernel.rules.sign import RATIONAL_GATES, as_quotient
from ..kernel.terms import Terms
from ..kernel.work import metered, part


def input_names(dimension: int) -> tuple[str, ...]:
    return ("x",) if dimension == 1 else tuple(f"x{i + 1}" for i in range(dimension))


class Given:
    """Parameters by name. A network is given by its digest, and found in `graphs`.

    `subject` is the network that the verdict is about, once there is one.
    """

    def __init__(
        self,
        texts: Mapping[str, str],
        graphs: Mapping[str, Graph],
        subject: Graph | None = None,
        version: int = VERSION,
    ) -> None:
        self.subject, self.version = subject, version
        self.terms = Terms()  # for looking at parameters; a claim's goals have their own
        self.texts, self._graphs = texts, graphs
        self.parameters: dict[str, str] = {}  # those read so far
        self.values: dict[str, Any] = {}  # likewise, as they were read
        self.graphs: dict[str, Graph] = {}  # likewise

    def __contains__(self, name: str) -> bool:
        return name in self.texts

    @property
    def is_text(self) -> bool:
        """Whether no network comes with it."""
        return not self._graphs and self.subject is None

    def unread(self) -> list[str]:
        return [name for name in self.texts if name not in self.parameters]

    def text(self, name: str) -> str:
        require(name in self.texts, f"the parameter {name} is missing")
        # One printable line, so that no text of a certificate's choosing can pose as a verdict.
        text = " ".join(self.texts[name].split())
        if not text.isprintable():
            bad = next(character for character in text if not character.isprintable())
            raise Rejected(f"{name}: the character {bad!r} has no meaning here")
        self.parameters[name] = self.values[name] = text
        return text

    @contextmanager
    def reading(self, name: str) -> Iterator[Goals]:
        """Name the parameter in any rejection, and limit the work by the length of what it says."""
        size = len(self.texts[name]) + sum(graph.length for graph in self.graphs.values())
        with at(name), metered(size), part(limits.CLAIM_WORK_PER_BYTE):
            yield Goals(Claim((), self.graphs, version=self.version), self.terms)

    def items(self, name: str) -> list[str]:
        return [item.strip() for item in self.text(name).rstrip("; ").split(";")]

    def choice(self, name: str, *options: str) -> str:
        require(self.text(name) in options, f"{name} must be {' or '.join(options)}")
        return self.parameters[name]

    def is_all(self, *names: str) -> bool:
        """Whether every one of these parameters is "all"."""
        count = sum(self.text(name) == "all" for name in names)
        require(count in (0, len(names)), f"give all for each of {' and '.join(names)}, or none")
        return count > 0

    def constant(self, name: str) -> Poly:
        """Any constant expression. A rational one is recorded in lowest terms."""
        text = self.text(name)
        with self.reading(name) as goals:
            value = goals.interpreter.constant(parse_expression(text))
        if value.is_constant:
            self.parameters[name] = str(value.constant)
        return value

    def number(self, name: str) -> mpq:
        value = self.constant(name)
        require(value.is_constant, f"{name} must be a rational number")
        self.values[name] = value.constant
        return value.constant

    def numbers(self, name: str) -> list[mpq]:
        items = self.items(name)
        with self.reading(name) as goals:
            values = [goals.interpreter.constant(parse_expression(item)) for item in items]
        require(all(value.is_constant for value in values), f"{name} must be rational numbers")
        self.values[name] = numbers = [value.constant for value in values]
        self.parameters[name] = "; ".join(map(str, numbers))
        return numbers

    def integer(self, name: str, low: int, high: int) -> int:
        value = self.number(name)
        inside = value.denominator == 1 and low <= value <= high
        require(inside, f"{name} must be an integer from {low} to {high}")
        self.values[name] = int(value)
        return int(value)

    def accuracy(self) -> mpq:
        eps = self.number("eps")
        require(0 < eps <= 1, "eps must be above 0 and at most 1")
        require(eps * 2**1024 >= 1, "eps is below the limit of 2^-1024")
        return eps

    def graph(self, digest: str) -> Graph:
        require(digest in self._graphs, f"the network {quoted(digest)} is missing")
        self.graphs[digest] = self._graphs[digest]
        return self.graphs[digest]

    def parsed(self, name: str) -> list[Expression | str]:
        """A list of expressions and of networks, each as its digest."""
        found: list[Expression | str] = []
        for item in self.items(name):
            with at(name):
                is_network = item.startswith("sha256:") and self.graph(item)
                found.append(item if is_network else parse_expression(item))
        return found

    def expressions(self, name: str, dimension: int) -> tuple[tuple[Expression, ...], Outputs]:
        """A list of functions of x, or of x1, x2, ..., and all their outputs in order."""
        names = input_names(dimension)
        expressions = at_inputs(self.parsed(name), names)
        with self.reading(name) as goals:
            self.values[name] = outputs = goals.outputs(expressions, names)
        return expressions, outputs

    def expression(self, name: str, dimension: int) -> tuple[Expression, Outputs]:
        expressions, outputs = self.expressions(name, dimension)
        require(len(outputs.polys) == 1, f"{name} must be a single expression")
        return expressions[0], outputs

    def polynomial(self, name: str, dimension: int) -> tuple[Expression, Poly]:
        expression, (polys, needs) = self.expression(name, dimension)
        is_polynomial = self.terms.gates(polys) <= RATIONAL_GATES and not needs
        require(is_polynomial, f"{name} must be a polynomial with rational coefficients")
        with self.reading(name):
            self.values[name] = expanded = as_quotient(self.terms, polys[0])[0].numerator
        return expression, expanded


def at_inputs(items: Sequence[Expression | str], names: Sequence[str]) -> tuple[Expression, ...]:
    """Networks are applied to the variables. A lone x may also be called x1."""
    return tuple(
        applied(item, names) if isinstance(item, str) else _with_x(item, names) for item in items
    )


def _with_x(expression: Expression, names: Sequence[str]) -> Expression:
    if names != ("x",) or "x1" not in expression.names:
        return expression
    return parse_expression(re.sub(r"\bx1\b(?![('])", "x", expression.text))
