"""The grammar that claims are printed in. Each error gives the place."""

from dataclasses import replace
from functools import cached_property

from ..kernel import limits
from .expression import Expression, Source, read_expression
from .syntax import (
    MEASURES,
    Among,
    AnySequence,
    Binder,
    Bound,
    Choice,
    Comparison,
    Competitor,
    Connective,
    Declaration,
    Definition,
    Domain,
    Factor,
    Family,
    ForAll,
    Formula,
    Predicate,
    Union,
)
from .tokens import RELATIONS, Text, Token

NO_RELATION = "expected one of < <= = != >= >"
_LOGICAL = {*RELATIONS, "and", "or", "not", "implies", "integer"}
_TELLING = {*_LOGICAL, "(", "[", ")", "]", ",", ".."}
_CLASSES = ("polynomials", "rational_functions", "piecewise", "relu_networks")
_BOUND_DEPTH = 8  # a sum inside a sum takes as much of Python's stack as so many connectives
CLAUSES = (
    "a recursion has the two clauses g(0, x) and g(m+1, x), with its counter first; "
    "to look two steps back, give two first values, such as g(0, x) and g(1, x)"
)
_ONE_COMPETITOR = "a claim has only one competitor"
_CHOICE = "write where(c, a, b), for a if c holds and b if not"
_DOMAINS = "write a domain as [0,1], (0,inf), R, 1..8, Z, [0,1]^3 or [0,1]x[0,2]"


def parse_claim(text: Text) -> tuple[tuple[Declaration, ...], ForAll]:
    """Definitions, each ended by a semicolon, and then the claim.

    >>> print(parse_claim("forall x,y in (0,inf): not x>=y and y<1 implies x<1")[1])
    forall x, y in (0,inf): ((not (x >= y)) and y < 1) implies x < 1
    """
    parser, definitions = _Parser(text), []
    while parser.is_at_declaration:
        definitions.append(parser.declaration())
        parser.expect(";", "a definition ends with a semicolon, and the claim follows")
    claim = parser.for_all()
    parser.finish()
    return tuple(definitions), claim


def parse_expression(text: Text) -> Expression:
    """
    >>> parse_expression("2 ^ -x+ .5*f( x )[1]").text
    '2^-x + 0.5*f(x)[1]'
    """
    parser = _Parser(text)
    expression = read_expression(parser)
    parser.finish()
    return expression


def parse_arguments(text: Text) -> tuple[Expression, ...]:
    parser = _Parser(text)
    arguments = parser.arguments()
    parser.finish()
    return arguments


def parse_declaration(text: Text) -> Declaration:
    parser = _Parser(text)
    definition = parser.declaration()
    parser.finish()
    return definition


def parse_domain(text: Text) -> Domain | Union:
    parser = _Parser(text)
    domain = parser.union()
    if parser.next.kind != "end":
        parser.next.refuse(_DOMAINS)
    return domain


def parse_class(text: Text) -> Among:
    parser = _Parser(text)
    among = parser.among()
    parser.finish()
    return among


class _Parser(Source):
    def __init__(self, text: Text) -> None:
        super().__init__(text)
        self._depth = 0

    @cached_property
    def _holds(self) -> dict[int, set[str]]:
        """What each opening bracket holds tells a formula, an interval and a sum apart."""
        holds: dict[int, set[str]] = {}
        opened: list[set[str]] = [set()]
        for position, (_, text, _, _) in enumerate(self.tokens):
            if text not in _TELLING:
                continue
            if text in ("(", "["):
                opened.append(holds.setdefault(position, set()))
            elif text not in (")", "]"):
                opened[-1].add("formula" if text in _LOGICAL else text)
            elif len(opened) > 1:
                inner = opened.pop()
                if "formula" in inner and "," not in inner:  # a choice holds a formula, and is none
                    opened[-1].add("formula")
        return holds

    @property
    def is_at_declaration(self) -> bool:
        is_named = self.next.text in ("sequence", "network") and self.ahead(1).kind == "name"
        return is_named or self.next.text == "let"

    def declaration(self) -> Declaration:
        if self.accept("sequence"):
            name = self._name()
            self.expect("in", f"write sequence {name.text} in [-1,1], or in 0..1 or R")
            factor = self._factor()
            if factor.power:
                self.next.refuse("the entries of a sequence are numbers, not vectors")
            return AnySequence(name, factor)
        if self.accept("network"):
            return self._family()
        self.expect("let")
        return self._definition()

    def bound(self) -> Bound:
        self._descend(_BOUND_DEPTH)
        is_measure, name = self.ahead(-2).text in MEASURES, self._name()
        self.expect("in")
        domain, *others = (self.union() if is_measure else self.domain()).parts
        self.expect(":", "expected a colon, as in sum(k in 1..n: k^2)")
        body = read_expression(self)
        self.expect(")")
        self._depth -= _BOUND_DEPTH
        return Bound(name, domain, body, tuple(others))

    def choice(self) -> Choice:
        self._descend()
        self.expect("(", _CHOICE)
        condition, values = self.formula(), list[Expression]()
        for _ in range(2):
            self.expect(",", _CHOICE)
            values.append(read_expression(self))
        self.expect(")", _CHOICE)
        self._depth -= 1
        return Choice(condition, *values)

    def arguments(self) -> tuple[Expression, ...]:
        if not self.accept("("):
            return ()
        self._descend(_BOUND_DEPTH)
        found = [read_expression(self)]
        while self.accept(","):
            found.append(read_expression(self))
        self.expect(")")
        self._depth -= _BOUND_DEPTH
        return tuple(found)

    def _definition(self) -> Definition:
        name, parameters, start, successor = self._name(), tuple[Token, ...](), None, False
        if self.accept("("):
            if self.next.kind == "name":
                parameters, successor = (self.take(),), self.accept("+", "1")
            else:
                sign, digits = -1 if self.accept("-") else 1, self.take()
                if not (digits.text.isdigit() and len(digits.text) < 8):
                    digits.refuse(CLAUSES)
                start = sign * int(digits.text)
            parameters += self._names() if self.accept(",") else ()
            self.expect(")", CLAUSES if self.next.text in ("+", "-", "*") else "")
        self.expect("=", "write let K = 2^30, or let g(t) = 1 - t")
        return Definition(name, parameters, read_expression(self), start, successor)

    def _family(self) -> Family:
        name, lists = self._name(), list[tuple[Token, ...]]()
        while len(lists) < 2 and self.accept("("):
            lists.append(self._names())
            self.expect(")")
        if not (lists and self.accept("=")):
            name.refuse(f"write network {name.text}(m)(x) = ..., with the parameters first")
        return Family(name, lists[0] if lists[1:] else (), lists[-1], read_expression(self))

    def for_all(self) -> ForAll:
        exists = self.next.text == "exists" and self.ahead(1).kind == "name"
        if not self.accept("exists" if exists else "forall"):
            return ForAll((), None, self.formula())
        bound = [self._binder()]
        while self.accept(","):
            bound.append(self._binder())
        binders = tuple(binder for binder in bound if isinstance(binder, Binder))
        competitors = (binder for binder in bound if isinstance(binder, Competitor))
        competitor = next(competitors, None)
        for other in competitors:
            other.name.refuse(_ONE_COMPETITOR)
        where = self.formula() if self.accept("where") else None
        self.expect(":", "expected a colon, as in forall x in [0,1] where x > 0: x <= 1")
        return ForAll(binders, where, self.formula(), exists=exists, competitor=competitor)

    def among(self) -> Among:
        name, arguments = self.take(), list[tuple[str, Expression]]()
        if name.text not in _CLASSES:
            name.refuse(f"the classes are {', '.join(_CLASSES)}")
        while self.accept("," if arguments else "("):
            keyword = self._name().text if self.ahead(1).text == "=" else ""
            if keyword:
                self.take()
            arguments.append((keyword, read_expression(self)))
        if arguments:
            self.expect(")")
        return Among(name, tuple(arguments))

    def union(self) -> Domain | Union:
        parts = [self.domain()]
        while self.accept("U"):
            parts.append(self.domain())
        return Union(tuple(parts)) if parts[1:] else parts[0]

    def domain(self) -> Domain:
        factors = [self._factor()]
        while self.next.text in ("x", "X", "*") and self.ahead(1).text in ("[", "(", "R", "Z"):
            self.take()
            factors.append(self._factor())
        return Domain(tuple(factors))

    def formula(self) -> Formula:
        self._descend()
        found = self._joined("or")
        if self.accept("implies"):
            found = self._connected("implies", found, self.formula())
        self._depth -= 1
        return found

    def _connected(self, word: str, *parts: Formula) -> Connective:
        found = Connective(word, parts)
        if found.depth >= limits.NESTING // 2:  # printing may put two brackets around each level
            self.next.refuse(f"a formula is nested more than {limits.NESTING // 2 - 1} deep")
        return found

    def _descend(self, levels: int = 1) -> None:
        self._depth += levels
        if self._depth > limits.NESTING:
            self.next.refuse(f"a formula is nested more than {limits.NESTING // levels} deep")

    def _joined(self, word: str) -> Formula:
        parts: list[Formula] = []
        while not parts or self.accept(word):
            parts.append(self._joined("and") if word == "or" else self._literal())
        return parts[0] if len(parts) == 1 else self._connected(word, *parts)

    def _literal(self) -> Formula:
        if self.accept("not"):
            self._descend()
            negated = self._literal()
            self._depth -= 1
            return self._connected("not", negated)
        if self.accept("integer", "("):
            found: Formula = Predicate("integer", read_expression(self))
        elif self._opens("formula"):
            self.take()
            found = self.formula()
        else:
            return self._comparison()
        self.expect(")")
        return found

    def _comparison(self) -> Formula:
        sides, relations = [read_expression(self)], list[Token]()
        while self.next.text in RELATIONS:
            if self.next.text == "!=" and any(sign.text == "!=" for sign in relations):
                self.next.refuse("a chain of != is ambiguous; join the pairs with and")
            relations.append(self.take())
            sides.append(read_expression(self))
        if relations:
            return Comparison(tuple(sides), tuple(relations))
        # Only here is `layered` told from a function of that name, which a relation would follow.
        *argument, last = (o for o in sides[0].program if o.kind != "group")
        if (last.kind, last.token.text, last.arity) != ("call", "layered", 1):
            self.next.refuse(NO_RELATION)
        depth = sides[0].text.index("layered(")
        text = sides[0].text[depth + len("layered(") : -depth - 1]
        return Predicate("layered", Expression(text, tuple(argument)))

    def _binder(self) -> Binder | Competitor:
        names = self._names()
        self.expect("in", f"expected a domain, as in {names[-1].text} in (0,inf), R or 1..8")
        if not self._is_at_class():
            return Binder(names, self.union())
        for other in names[1:]:
            other.refuse(_ONE_COMPETITOR)
        return Competitor(names[0], self.among())

    def _is_at_class(self) -> bool:
        """A name that starts no range: a user's own may, as in piecewise(1)..9."""
        if self.next.text not in _CLASSES and (self.next.kind, self.ahead(1).text) != ("name", "("):
            return False
        depth = 0
        for token in self.tokens[self.position :]:
            depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
            if not depth and token.text in (",", ":", "where", ".."):
                return token.text != ".."
        return True

    def _names(self) -> tuple[Token, ...]:
        names = [self._name()]
        while self.accept(","):
            names.append(self._name())
        return tuple(names)

    def _name(self) -> Token:
        if self.next.kind != "name":
            self.next.refuse("expected a name")
        return self.take()

    def _opens(self, content: str) -> bool:
        return self.next.text == "(" and content in self._holds[self.position]

    def _factor(self) -> Factor:
        start = self.next
        if start.text in ("R", "Z") and self.ahead(1).text not in ("..", "+", "-"):
            whole = self.take().text == "Z"
            factor = Factor(None, None, True, True, whole)
        elif (start.text == "[" and ".." not in self._holds[self.position]) or self._opens(","):
            self.take()
            low, high = self._ends(",")
            if self.next.text not in (")", "]"):
                self.next.refuse(_DOMAINS)
            high_open = self.take().text == ")" or high is None
            factor = Factor(low, high, start.text == "(" or low is None, high_open)
        else:
            bracketed = self.accept("[") or (self._opens("..") and self.accept("("))
            low, high = self._ends("..")
            factor = Factor(low, high, low is None, high is None, integer=True)
            if bracketed:
                self.expect("]" if start.text == "[" else ")")
        if self.accept("^"):
            return replace(factor, power=read_expression(self, single=True))
        return factor

    def _ends(self, separator: str) -> tuple[Expression | None, Expression | None]:
        low = None if self.accept("-", "inf") else read_expression(self)
        self.expect(separator, _DOMAINS)
        is_infinite = self.accept("inf") or self.accept("+", "inf")
        return low, None if is_infinite else read_expression(self)
