"""Reading the terms, facts and ranges that a proof mentions."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import cast

from .. import limits
from ..arithmetic.numbers import read_number
from ..arithmetic.polynomial import Poly
from ..document import read_index, read_integer, read_list, read_tagged
from ..errors import Rejected, quoted, require
from ..facts import RELATIONS, Fact, Range
from ..gates import GATES, GateName
from ..graph import read_coefficients
from ..recursion import Clause, Member, Recursion, call, define, entry, previous
from ..terms import Terms, variable
from ..work import spend
from .least import Memory
from .model import Modeller

_ONE = Poly.of(1)
_TAGS = frozenset(("term", "node", "recursion", *GATES))


class Table:
    """The numbered terms of a proof. Naming a term asserts nothing about it."""

    def __init__(self, terms: Terms, nodes: Sequence[Poly]) -> None:
        self.terms, self._nodes = terms, nodes
        self.rows: list[Poly] = []
        self.cited: dict[str, None] = {}  # the theorems that the proof has leaned on, in order
        # Lemmas and integrals share their models.
        self.modeller = cache(partial(Modeller, terms))
        self.enclosures: Memory = {}

    def add(self, row: object) -> None:
        """["node", j] is the network's node j, and ["term", p] is p. Other rows are gates."""
        tag, fields = read_tagged(row, _TAGS)
        if tag == "term":
            self.rows.append(self.poly(*read_list(fields, 1)))
            return
        if tag == "node":
            self.rows.append(self._nodes[read_index(read_list(fields, 1)[0], len(self._nodes))])
            return
        if tag == "recursion":
            self.rows.append(Poly.of(define(self.terms, self._recursion(fields))))
            return
        gate = cast(GateName, tag)
        arity, kind = GATES[gate].arity, GATES[gate].parameter
        if arity is None:
            self.rows.append(self._opaque(gate, fields))
            return
        read_list(fields, arity + 1 if kind else arity)
        parameter = read_coefficients(fields[-1]) if kind else ()
        if kind == "count":
            size, *extra = parameter
            whole = not extra and size.denominator == 1
            require(whole and 1 <= size <= limits.NUMBER_BITS, f"{gate} takes a positive integer")
        if kind == "exponent":
            require(len(parameter) == 1 and parameter[0] > 0, f"{gate} takes a positive number")
        arguments = [self.poly(field) for field in fields[:arity]]
        self.rows.append(self.terms.apply(gate, *arguments, parameter=parameter))

    def poly(self, value: object) -> Poly:
        """A row's number, or summands [coefficient, reference, exponent, reference, ...]."""
        if type(value) is int:
            row = self.rows[read_index(value, len(self.rows))]
            spend(row.cost // 8)  # for comparing it
            return row
        parts = []
        for summand in read_list(value):
            if not len(read_list(summand)) % 2:
                raise Rejected("a summand is a coefficient and then pairs")
            part = _ONE
            for k in range(1, len(summand), 2):
                base, exponent = self._reference(summand[k]), summand[k + 1]
                if read_integer(exponent, 1, limits.DEGREE) > 1:
                    base **= exponent
                part = base if k == 1 else part * base
            parts.append((read_number(summand[0]), part))
        return Poly.combination(parts)

    def polys(self, value: object) -> list[Poly]:
        return [self.poly(item) for item in read_list(value)]

    def facts(self, value: object) -> list[Fact]:
        tagged = [read_tagged(item, RELATIONS) for item in read_list(value)]
        return [Fact(relation, self.poly(*read_list(rest, 1))) for relation, rest in tagged]

    def _recursion(self, fields: list[object]) -> Recursion:
        """Its start and members. A member is [arity, base, step], and a clause [facts, term]."""
        start, items = read_list(fields, 2)
        members = []
        for arity, *pairs in (read_list(item, 3) for item in read_list(items)):
            clauses = (read_list(pair, 2) for pair in pairs)
            base, step = (Clause(tuple(self.facts(f)), self.poly(value)) for f, value in clauses)
            members.append(Member(read_integer(arity, 1, limits.VARIABLES), base, step))
        return Recursion(read_integer(start, -limits.DEGREE, limits.DEGREE), tuple(members))

    def _opaque(self, gate: GateName, fields: list[object]) -> Poly:
        """A call names its recursion by a constant term, such as the row that defines it."""
        terms = self.terms
        if gate == "entry":
            sequence, index = read_list(fields, 2)
            return entry(terms, read_index(sequence, len(terms.sequences)), self.poly(index))
        if gate == "previous":
            member, arguments = read_list(fields, 2)
            return previous(terms, read_index(member, limits.VARIABLES), self.polys(arguments))
        which, member, arguments = read_list(fields, 3)
        named = self.poly(which)
        is_whole = named.is_constant and named.constant.denominator == 1
        number = read_index(int(named.constant) if is_whole else None, len(terms.recursions))
        member = read_index(member, len(terms.recursions[number].members))
        return call(terms, number, member, self.polys(arguments))

    def _reference(self, reference: object) -> Poly:
        """A row's number, or "x3" for variable 3."""
        if isinstance(reference, str):
            return _variable(reference)
        return self.rows[read_index(reference, len(self.rows))]


@lru_cache(maxsize=2**10)
def _variable(reference: str) -> Poly:
    digits = reference[1:]
    if not (reference[:1] == "x" and digits.isascii() and digits.isdigit() and len(digits) < 6):
        raise Rejected(f"{quoted(reference)} is not a variable")
    return variable(int(digits))


def read_domain(value: object) -> list[Range]:
    """Ranges, each ["real", low, high] or ["integer", low, high].

    A range is closed, unless it ends with its brackets: "(]", "[)" or "()".
    """
    domain = []
    for item in read_list(value):
        kind, fields = read_tagged(item, ("real", "integer"))
        brackets = fields.pop() if fields[2:] in (["(]"], ["[)"], ["()"]) else "[]"
        low, high = map(read_number, read_list(fields, 2))
        domain.append(Range(low, high, "(" in brackets, ")" in brackets, kind == "integer"))
    return domain
