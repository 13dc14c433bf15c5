"""A result's parameters: read strictly, and recorded in one spelling."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from gmpy2 import mpq

from ..claims.expression import Function, parse_expression
from ..claims.literals import parse_number
from ..kernel import limits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, at, quoted, require
from ..kernel.facts import Range, reals
from ..kernel.graph import Graph
from ..kernel.lowering import lower
from ..kernel.rules.sign import RATIONAL_GATES, as_quotient
from ..kernel.terms import Terms, variables
from ..kernel.work import cost, metered, part, spend

_FACTOR = re.compile(r"\s*\[([^\[\],]*),([^\[\],]*)\]\s*(?:(?:\^|\*\*)\s*([0-9]{1,6})\s*)?")
_TIMES = re.compile(r"(?<=[\]0-9\s])[x×*X](?=\s*\[)")


class Given:
    """Parameters by name. A network is given by its digest, and found in `graphs`."""

    def __init__(self, texts: Mapping[str, str], graphs: Mapping[str, Graph]) -> None:
        self.terms = Terms()
        self._texts, self._graphs = texts, graphs
        self.parameters: dict[str, str] = {}  # those read so far
        self.graphs: dict[str, Graph] = {}  # likewise

    def __contains__(self, name: str) -> bool:
        return name in self._texts

    def unread(self) -> list[str]:
        return [name for name in self._texts if name not in self.parameters]

    def text(self, name: str) -> str:
        require(name in self._texts, f"the parameter {name} is missing")
        # One printable line, so that no text of a certificate's choosing can pose as a verdict.
        text = " ".join(self._texts[name].split())
        if not text.isprintable():
            bad = next(character for character in text if not character.isprintable())
            raise Rejected(f"{name}: the character {bad!r} has no meaning here")
        self.parameters[name] = text
        return text

    @contextmanager
    def _parsing(self, name: str) -> Iterator[None]:
        """Name the parameter in any rejection, and limit the work by the length of its text."""
        with at(name), metered(len(self._texts[name])), part(limits.CLAIM_WORK_PER_BYTE):
            yield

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

    def number(self, name: str) -> mpq:
        text = self.text(name)
        with self._parsing(name):
            value = parse_number(text)
        self.parameters[name] = str(value)
        return value

    def numbers(self, name: str) -> list[mpq]:
        items = self.items(name)
        with self._parsing(name):
            values = [parse_number(item) for item in items]
        self.parameters[name] = "; ".join(map(str, values))
        return values

    def integer(self, name: str, low: int, high: int) -> int:
        value = self.number(name)
        inside = value.denominator == 1 and low <= value <= high
        require(inside, f"{name} must be an integer from {low} to {high}")
        return int(value)

    def accuracy(self) -> mpq:
        eps = self.number("eps")
        require(0 < eps <= 1, "eps must be above 0 and at most 1")
        require(eps * 2**1024 >= 1, "eps is below the limit of 2^-1024")
        return eps

    def domain(self, name: str) -> list[Range]:
        """[-1,1], [0,1]x[0,2] or [0,1]^3."""
        domain: list[Range] = []
        factors = _TIMES.split(self.text(name))
        with self._parsing(name):
            for factor in factors:
                match = _FACTOR.fullmatch(factor)
                if match is None:
                    raise Rejected("write closed intervals, as [-1,1], [0,1]x[0,2] or [0,1]^3")
                low, high = parse_number(match[1]), parse_number(match[2])
                count = int(match[3] or 1)
                require(low <= high and count, f"{quoted(factor.strip())} is empty")
                require(len(domain) + count <= limits.VARIABLES, "too many inputs")
                spend(count * (cost(low) + cost(high)))
                domain += [reals(low, high)] * count
        return domain

    def graph(self, digest: str) -> Graph:
        require(digest in self._graphs, "a network that the claim names is missing")
        self.graphs[digest] = self._graphs[digest]
        return self.graphs[digest]

    def functions(self, name: str, dimension: int) -> Function:
        """A list of expressions and networks, with all their outputs in order."""
        items, found = self.items(name), dict[str, Function]()
        with at(name), part(limits.CLAIM_WORK_PER_BYTE):
            for item in dict.fromkeys(item for item in items if item.startswith("sha256:")):
                outputs, _, defined = lower(self.terms, self.graph(item), variables(dimension))
                found[item] = Function(outputs, defined)
        with self._parsing(name):
            for item in items:
                found[item] = found.get(item) or parse_expression(self.terms, item, dimension)
        spend(sum(len(found[item].outputs) for item in items))
        outputs = [output for item in items for output in found[item].outputs]
        defined = [fact for item in dict.fromkeys(items) for fact in found[item].defined]
        return Function(outputs, [fact for fact in defined if not fact.is_trivial])

    def function(self, name: str, dimension: int) -> tuple[Poly, Function]:
        function = self.functions(name, dimension)
        require(len(function.outputs) == 1, f"{name} must be a single expression")
        return function.outputs[0], function

    def polynomial(self, name: str, dimension: int) -> Poly:
        value, function = self.function(name, dimension)
        is_polynomial = self.terms.gates([value]) <= RATIONAL_GATES and not function.defined
        require(is_polynomial, f"{name} must be a polynomial with rational coefficients")
        with self._parsing(name):
            return as_quotient(self.terms, value)[0].numerator
