"""What a certificate offers in support of a claim."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import read_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_integer, read_list, read_object
from ..kernel.errors import at, require
from ..kernel.facts import Domain, Fact, Range, domain_facts
from ..kernel.rules.integral import absolute_integral
from ..kernel.rules.region import Box
from ..kernel.rules.table import Table
from ..kernel.rules.theory import Theory
from ..kernel.terms import Terms

Measure = int | mpq | Interval
Measured = dict[str, Measure]


class Condition(NamedTuple):
    """The facts hold at every point of the domain."""

    text: str
    domain: Domain
    facts: Sequence[Fact]
    inputs: Sequence[Poly] = ()  # the network's inputs, where they are not just the variables


class Evidence:
    """A proof's lemmas, already replayed, and the data that the statement asks it for."""

    def __init__(self, terms: Terms, nodes: Sequence[Poly], proof: dict[str, Any]) -> None:
        self.terms, self.table = terms, Table(terms, nodes)
        self.theory = Theory(self.table)
        self.precision = read_integer(proof["precision"], 2, limits.PRECISION)
        self.assumes: list[str] = []
        require(isinstance(proof["data"], dict), "the proof's data must be an object")
        self._data = dict(proof["data"])
        for number, row in enumerate(read_list(proof["terms"])):
            with at(f"term {number}"):
                self.table.add(row)
        for number, lemma in enumerate(read_list(proof["lemmas"])):
            with at(f"lemma {number}"):
                self.theory.add(lemma)

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def take(self, key: str) -> Any:
        require(key in self._data, f"the proof gives no {key!r}")
        return self._data.pop(key)

    def finish(self) -> None:
        read_object(self._data, ())

    def cite(self, theorem: str) -> None:
        if theorem not in self.assumes:
            self.assumes.append(theorem)

    def require(self, condition: Condition) -> None:
        Box.of(condition.domain)  # on an empty domain, anything would hold
        self.theory.require(domain_facts(condition.domain), condition.facts, condition.text)

    def integral(self, key: str, poly: Poly, values: Range) -> Interval:
        """Enclose the integral of |poly|, with the cut points given under `key`."""
        fields = read_object(self.take(key), ("order", "points"))
        order = read_integer(fields["order"], 1, limits.TAYLOR_ORDER)
        points = [read_number(point) for point in read_list(fields["points"])]
        return absolute_integral(self.terms, poly, values, points, order, self.precision)
