"""What an expression means: its value as terms, given values for its variables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial, reduce
from typing import NamedTuple, cast

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.numbers import floor, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, at, quoted, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact, Range
from ..kernel.functions import FUNCTIONS, maximum, minimum
from ..kernel.lowering import Lowered, lower
from ..kernel.recursion import call, define
from ..kernel.rules.region import is_affine, slopes
from ..kernel.terms import Terms
from ..kernel.work import repeated, spend
from .choices import Choosing
from .claim import Claim
from .clauses import Group
from .counting import Counting, Ends, powers
from .declarations import declare, is_clause
from .expression import SIZES, Expression, Operation, lookalike
from .indexed import binomial, factorial, indexed, iterated
from .namespace import Namespace
from .operations import Operations
from .parser import parse_declaration
from .recursions import Meaning, need_counter
from .sequences import Entries, Sequences
from .syntax import AnySequence, Connective, Definition, Family, ForAll
from .tokens import Misread, Token
from .values import Scope, Value, Varying, each, entries, flattened
from .words import ARITIES, BUILT_IN, DERIVED, REDUCTIONS, RESERVED, SYNONYMS

_FEW_VALUES = 1024  # so few that an exponent or a count is given each of them in turn
_FEW_COUNTERS = 32  # in place of that, for a claim with recursions or sums
Outcome = tuple[Value, dict[Fact, bool]]  # with what it needs


class Outputs(NamedTuple):
    """The values of some expressions, and what they need; see Operations for the marks."""

    polys: list[Poly]
    needs: dict[Fact, bool]


class Interpreter(Namespace):
    """`integers` has a range around each variable that runs over finitely many integers."""

    def __init__(self, claim: Claim, terms: Terms) -> None:
        super().__init__(claim)
        self.terms = terms
        self.operations = Operations(terms, claim.version, claim.expanded)
        self.integers: dict[int, Range] = {}
        self.applications: dict[str, dict[tuple[Poly, ...], Lowered]] = {
            name: {} for name in claim.networks
        }
        self.counting, self.version = Counting(terms, {}), claim.version
        self.meanings: dict[int, Meaning] = {}  # of the recursions, by number
        self.sequences = Sequences(self, claim.instance)
        self.families: dict[str, set[str]] = {}  # the gates of each
        self.statement: ForAll | None = None  # that is being read
        self.groups: dict[str, Group] = {}
        self._few_values = _FEW_COUNTERS if _has_counters(claim) else _FEW_VALUES
        self.constants: dict[str, Outcome] = {}
        self.lengths: dict[str, int] = {}  # of each function, with its calls written out
        # Within one outermost call, a function is read once for each list of arguments.
        self._calls: dict[object, Outcome] = {}
        self._depth = 0
        declare(self, claim.definitions)

    def value(self, expression: Expression, scope: Scope) -> Value:
        (value,) = self.run(expression.program, scope)
        if isinstance(value, Poly) and not value.reads_atom:
            return value
        # What a network or a definition gives is left exactly as it is.
        last = expression.program[-1]
        is_own = last.kind in ("call", "iterate", "member") and last.token.text not in RESERVED
        return value if is_own else each(self.operations.bracketed, value)

    def scalar(self, expression: Expression, scope: Scope) -> Poly:
        first, *others = entries(self.value(expression, scope))
        if others:
            expression.program[-1].token.refuse("expected a number, not a vector")
        return first

    def constant(self, expression: Expression) -> Poly:
        """An expression without variables, which must be seen to be defined."""
        needs = self.operations.needs = {}
        poly = self.scalar(expression, {})
        defined = all(fact.holds_on(evaluate(self.terms, fact.poly)) for fact in needs)
        if not defined:
            raise Rejected(f"{quoted(expression.text)} is not defined")
        return poly

    def whole(self, value: Value, what: str, low: int, high: int) -> int:
        """A value that must be a known integer."""
        poly, *others = entries(value)
        indices = self.terms.reachable([poly])[0]
        if indices and set(indices) <= self.integers.keys():
            raise Varying(indices)
        require(
            poly.is_constant and not others, f"{what} must be constant, or run over a range a..b"
        )
        n = poly.constant
        require(n.denominator == 1 and low <= n <= high, f"{what} must be from {low} to {high}")
        return int(n)

    def counted(
        self,
        counters: Sequence[Poly],
        written_out: Callable[..., Value],
        as_gate: Callable[[], Value],
    ) -> Value:
        """A recursion is written out at constant counters, and at each of a few."""
        if all(map(self.operations.is_fixed, counters)):
            values = [evaluate(self.terms, counter) for counter in counters]
            whole = all(
                Fact("integer", c).holds_on(v) for c, v in zip(counters, values, strict=True)
            )
            if whole:
                return written_out(*(int(value.low) for value in values))
        indices = self.terms.reachable(counters)[0]
        if self._are_few(indices, self._few_values):
            raise Varying(indices)
        try:
            return as_gate()
        except Rejected:  # a clause may need its counter as a constant
            if self._are_few(indices, limits.CASES):
                raise Varying(indices) from None
            raise

    @contextmanager
    def in_clause(self, ends: Mapping[int, Ends]) -> Iterator[dict[Fact, bool]]:
        """Inside, the variables are a recursion's arguments. Gives the needs of what is read."""
        outer = self.integers, self.counting
        self.integers, self.counting = {}, Counting(self.terms, ends, in_clause=True)
        try:
            with self.operations.apart() as needs:
                yield needs
        finally:
            self.integers, self.counting = outer

    def body(self, name: str, expression: Expression, scope: Scope) -> Value:
        """The value of what a name is defined as."""
        with self._nested(4 if name in self.groups else 1), at(f"in {name}"):
            return self.value(expression, scope)

    @contextmanager
    def _nested(self, levels: int) -> Iterator[None]:
        """The levels are in proportion to the frames on Python's stack."""
        require(self._depth + levels <= limits.NESTING, "definitions are nested too deeply")
        self._depth += levels
        try:
            yield
        finally:
            self._depth -= levels

    def run(self, program: Sequence[Operation], scope: Scope) -> list[Value]:
        """The values that the operations leave."""
        stack: list[Value] = []
        spend(len(program))
        for operation in program:
            kind, token, count, number, _, _ = operation
            if kind == "number":
                if (name := lookalike(token)) in scope or name in self.constants:
                    repairs = f"write 2*{name} for 2{name}, or rename {name} if this is one number"
                    token.refuse(f"{name} is a name here, so this is ambiguous; {repairs}")
                stack.append(Poly.of(number))
            elif kind == "name":
                stack.append(self._named(token, scope, is_indexed=bool(number)))
            elif kind in SIZES and token.text in self.networks and not count:
                stack.append(Poly.of(getattr(self.networks[token.text], kind)))
            else:
                try:
                    first = len(stack) - count
                    stack[first:] = [self._apply(operation, stack[first:], scope)]
                except Misread:
                    raise  # it has a place of its own, inside this operation
                except Rejected as error:
                    token.refuse(str(error))
        return stack

    def is_layered(self, network: Expression, scope: Scope) -> bool:
        *parameters, (kind, token, *_) = network.program
        if kind == "name" and token.text in self.networks:
            return not any(self.networks[token.text].carried)
        family = self.declared.get(token.text)
        if kind not in ("name", "call") or not isinstance(family, Family):
            token.refuse("write layered(f), for a network f")
        from .families import sizes

        sizes(self, family, self.run(parameters, scope))  # which lays it out in layers, or refuses
        return True

    def apply_network(self, name: str, arguments: tuple[Poly, ...]) -> Value:
        known = self.applications[name]
        if arguments not in known:
            known[arguments] = lower(self.terms, self.networks[name], arguments)
        outputs, _, defined = known[arguments]
        spend(len(outputs) + len(defined))
        for fact in defined:
            self.operations.need(fact)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def _recalled(self, value: Value, needs: dict[Fact, bool]) -> Value:
        spend(len(needs) // 4)
        for fact, defining in needs.items():
            self.operations.need(fact, defining=defining)
        return value

    def _named(self, token: Token, scope: Scope, *, is_indexed: bool) -> Value:
        """A parameter comes first, as it may have been named before what is declared later."""
        name = token.text
        if name in scope:
            return scope[name]
        if name in ("pi", "e"):
            return self.terms.apply("pi") if name == "pi" else self.operations.e
        if name in self.constants:
            return self._recalled(*self.constants[name])
        if name in self.sequences.numbers:
            if not is_indexed:
                token.refuse(f"{name} is a sequence; write {name}[k] for an entry")
            return Entries(name)
        if name in BUILT_IN or name in self.networks or name in self.declared:
            token.refuse(f"write {name}(x), with brackets, or iterate({name}, m)(x) to repeat it")
        token.refuse(self._unknown(name, set(scope)))

    def _apply(self, operation: Operation, values: list[Value], scope: Scope) -> Value:
        operations, name = self.operations, operation.token.text
        match operation.kind:
            case "group":
                return each(operations.bracketed, *values)
            case "sum":
                return each(_sum, *values)
            case "negate":
                return each(Poly.__neg__, *values)
            case "*":
                return each(operations.times, *values)
            case "/":
                return each(operations.over, *values)
            case "^":
                return each(self._power, *values)
            case "index" if isinstance(values[0], Entries):
                return each(partial(self.sequences.entry, values[0].name), values[1])
            case "bound" if operation.bound and name in REDUCTIONS:
                with self._nested(4):
                    return indexed(self, name, operation.bound, scope)
            case "where" if operation.choice:
                require(self.version >= 3, "formats 1 and 2 have no choices")  # see approach.py
                condition = operation.choice.condition
                with self._nested(2 + condition.depth if isinstance(condition, Connective) else 2):
                    value = partial(self.value, scope=scope)
                    return Choosing(operations, value).chosen(operation.choice)
            case "bound":
                raise Rejected(f"{name} cannot be used here")
            case "width" | "depth" | "size":
                from .families import measured

                return measured(self, operation, values)
            case "index":
                vector = entries(values[0])
                return vector[self.whole(values[1], "an index", 1, len(vector)) - 1]
        values = [each(operations.bracketed, value) for value in values]
        if operation.kind == "vector":
            return flattened(values)
        if name in scope or name in self.constants or name in ("pi", "e"):
            raise Rejected(f"{name} is not a function; write {name}*(...) or {name}[1]")
        if operation.kind == "call":
            return self._call(name, values, scope)
        if operation.kind == "member":
            return self._member(
                name, values[: int(operation.value)], values[int(operation.value) :]
            )
        require(operation.kind == "iterate", "unknown operation")
        return self._iterate(name, *values)

    def _iterate(self, name: str, count: Value, *arguments: Value) -> Value:
        if isinstance(count, tuple):
            require(len(count) == 1, "the count of iterate is a number, not a vector")
        start = arguments[0] if len(arguments) == 1 else flattened(arguments)
        if self.version < 3 or entries(count)[0].is_constant:
            values = list(arguments)
            for _ in repeated(self.whole(count, "the count of iterate", 0, limits.CLAIM_WORK)):
                values = [self._call(name, values, {})]
            return values[0] if len(values) == 1 else start
        with self._nested(3):
            return iterated(
                self,
                f"iterate({name})",
                entries(count)[0],
                [start],
                lambda _, __, last: self._call(name, [last], {}),
                lambda given: given[0],
            )

    def _member(self, name: str, parameters: list[Value], inputs: list[Value]) -> Value:
        family = self.declared.get(name)
        if not isinstance(family, Family):
            raise Rejected(f"an operator is missing; write {name}(...)*(...) for a product")
        scope = _given(name, family.parameters, parameters) | _given(name, family.inputs, inputs)
        return self.body(name, family.body, scope)

    def _call(self, name: str, values: list[Value], scope: Scope) -> Value:
        name, operations = SYNONYMS.get(name, name), self.operations
        if name in self.networks:
            return self.apply_network(name, flattened(values))
        if name in self.groups:
            return self.groups[name].value(name, values)
        known = _derived(name) if name in DERIVED and name not in ARITIES else None
        match self.declared.get(name, known):
            case Definition(_, parameters, body):
                key = name, tuple(values), self.counting
                if not self._depth:
                    self._calls = {}
                if key not in self._calls:
                    with operations.apart() as needs:
                        value = self.body(name, body, _given(name, parameters, values))
                    self._calls[key] = value, needs
                return self._recalled(*self._calls[key])
            case Family(_, parameters):
                require(not parameters, f"write {name}(m)(x), with the parameters first")
                return self._member(name, [], values)
            case AnySequence():
                raise Rejected(f"{name} is a sequence; write {name}[k] for an entry")
        if name in REDUCTIONS:
            enough = len(values) > 1 or isinstance(values[0], tuple)
            require(enough, f"{name} takes a vector, or two or more arguments")
            polys = flattened(values)
            is_clear = len(values) in (1, len(polys))
            require(
                is_clear,
                f"{name}(u, v) is ambiguous for vectors; write {name}([u, v]) for one number",
            )
            return self.reduced(name, polys)
        if name not in FUNCTIONS and name not in ARITIES:
            require(name not in BUILT_IN, f"{name} cannot be used here")
            raise Rejected(self._unknown(name, set(scope)))
        counts = ARITIES.get(name) or (FUNCTIONS[name].arity,)
        wanted = ("one argument", "two arguments", "three arguments")[counts[0] - 1]
        base = "; for a base b, divide by log(b)" if name == "log" else ""
        require(len(values) in counts, f"{name} takes {wanted}{base}")
        if name == "dot":
            require(len({len(entries(v)) for v in values}) == 1, "dot takes vectors of one length")
            return Poly.sum(entries(each(operations.times, *values)))
        if name not in ARITIES:
            return each(partial(operations.function, name), *values)
        special: dict[str, Callable[..., Poly]] = {
            "factorial": partial(factorial, self),
            "binomial": partial(binomial, self),
            "atan2": self._angle,
            "pow": self._power,
            "fma": lambda a, b, c: operations.times(a, b) + c,
            "chebyshev": lambda n, z: operations.chebyshev(self.whole(n, "a degree", 0, 2000), z),
            "bit": self._bit,
        }
        return each(special.get(name) or partial(operations.function, name), *values)

    def reduced(self, name: str, polys: Sequence[Poly]) -> Poly:
        if name == "sum":
            # In groups, as denominators grow: a long sum then adds few long numbers.
            while len(polys) > 256 and all(poly.is_constant for poly in polys):
                polys = [Poly.sum(polys[at : at + 16]) for at in range(0, len(polys), 16)]
            return Poly.sum(polys)
        if name == "prod":
            return reduce(self.operations.times, polys)
        return reduce(partial(maximum if name == "max" else minimum, self.terms), polys)

    def _are_few(self, indices: Sequence[int], few: int) -> bool:
        ranges = [self.integers.get(index) for index in indices]
        return bool(ranges) and all(r and r.high - r.low < few for r in ranges)

    def _power(self, base: Poly, exponent: Poly) -> Poly:
        if exponent.is_constant:
            return self.operations.power(base, exponent)
        indices = self.terms.reachable([exponent])[0] if self.integers else []
        if self._are_few(indices, self._few_values):
            raise Varying(indices)
        operations, counting = self.operations, self.counting
        if self.version < 3 or operations.is_fixed(exponent) or not counting.is_integer(exponent):
            return operations.power(base, exponent)
        if operations.is_fixed(base) and evaluate(self.terms, base).low > 0:
            return operations.power(base, exponent)
        if counting.is_natural(-exponent):
            return operations.over(Poly.of(1), self._natural_power(base, -exponent))
        # A clause cannot see how its counter compares with its other arguments.
        if counting.in_clause or counting.is_natural(exponent):
            return self._natural_power(base, exponent)
        return operations.power(base, exponent)

    def _natural_power(self, base: Poly, exponent: Poly) -> Poly:
        need_counter(self, exponent, 0)
        number = define(self.terms, powers(self.terms))
        self.meanings.setdefault(number, Meaning(("power",)))
        return call(self.terms, number, 0, [exponent, base])

    def _angle(self, y: Poly, x: Poly) -> Poly:
        with self.operations.apart():  # it is defined everywhere
            return self.scalar(_derived("atan2").body, {"y": y, "x": x})

    def _bit(self, number: Poly, position: Poly, width: Poly | None = None) -> Poly:
        """floor(number / 2^position) mod 2^width. The gate reads only positions from 0 up."""
        count = 1 if width is None else self.whole(width, "a width", 1, limits.NUMBER_BITS)
        least, counting = self.least_integer(position), self.counting
        unbounded = (counting.ends.keys() - self.integers.keys()) if self.version >= 3 else set()
        is_counted = counting.in_clause or unbounded.intersection(
            self.terms.reachable([number, position])[0]
        )
        if is_counted:  # no step knows the gate
            self.operations.need(Fact("integer", position), defining=False)
            low, high = (self._shifted(number, position + more) for more in (0, count))
            return low - high * two_to(count)
        if least is None:
            self.operations.need(Fact("integer", position), defining=False)
            self.operations.need(Fact(">=", position), defining=False)
        elif least < 0:
            number, position = number * two_to(int(-least)), position - least
        return self.terms.bits(number, position, count)

    def _shifted(self, number: Poly, places: Poly) -> Poly:
        operations = self.operations
        return self.terms.floor(operations.times(number, operations.power(Poly.of(2), -places)))

    def least_integer(self, form: Poly) -> mpq | None:
        """A lower bound on a term, if it plainly is an integer."""
        if not is_affine(form) or any(c != floor(c) for c in form.coefficients.values()):
            return None
        least = form.constant
        for index, slope in slopes(form):
            if index not in self.integers:
                return None
            least += min(slope * end for end in self.integers[index][:2])
        return least


@cache
def _derived(name: str) -> Definition:
    return cast(Definition, parse_declaration(f"let {name}{DERIVED[name]}"))


def _sum(first: Poly, *others: Poly) -> Poly:
    return first + (others[0] if len(others) == 1 else Poly.sum(others))


def _given(name: str, parameters: Sequence[Token], values: Sequence[Value]) -> dict[str, Value]:
    """A vector stands for one parameter, or else its entries stand for several."""
    given = values if len(values) == len(parameters) else flattened(values)
    require(len(given) == len(parameters), f"{name} takes {len(parameters)} argument(s)")
    return dict(zip((parameter.text for parameter in parameters), given, strict=True))


def _has_counters(claim: Claim) -> bool:
    statements = [condition for condition in claim.conditions if isinstance(condition, ForAll)]
    expressions = [
        e for statement in statements if statement.holders for e in statement.expressions
    ]
    expressions += [d.body for d in claim.definitions if not isinstance(d, AnySequence)]
    return any(map(is_clause, claim.definitions)) or any(e.bound_names for e in expressions)
