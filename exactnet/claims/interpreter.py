"""What an expression means: its value as terms, given values for its variables."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import partial, reduce
from typing import NamedTuple

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.numbers import floor, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, at, quoted, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact, Range
from ..kernel.functions import FUNCTIONS, maximum, minimum
from ..kernel.lowering import Lowered, lower
from ..kernel.rules.region import is_affine, slopes
from ..kernel.terms import Terms
from ..kernel.work import repeated, spend
from .claim import Claim
from .expression import SIZES, Expression, Operation, lookalike
from .foreign import advice
from .operations import Operations
from .parser import parse_definition
from .syntax import Definition
from .tokens import KEYWORDS, Token

Value = Poly | tuple[Poly, ...]
Scope = Mapping[str, Value]

_SYNONYMS = {
    **{"ln": "log", "fabs": "abs", "fmin": "min", "fmax": "max", "clip": "clamp"},
    **{"arcsin": "asin", "arccos": "acos", "arctan": "atan"},
    **{"arcsinh": "asinh", "arccosh": "acosh", "arctanh": "atanh"},
    **{"rint": "round", "nearbyint": "round", "sgn": "sign", "signum": "sign", "expit": "sigmoid"},
}
_REDUCTIONS = ("max", "min", "sum", "prod")
_ARITIES = {"pow": (2,), "fma": (3,), "chebyshev": (2,), "bit": (2, 3)}
# Functions that are read as if they had been defined so.
_DERIVED = {
    "asinh": "(x) = log(x + sqrt(x^2 + 1))",
    "acosh": "(x) = log(x + sqrt(x^2 - 1))",
    "atanh": "(x) = (log1p(x) - log1p(-x))/2",
    "cot": "(x) = cos(x)/sin(x)",
    "coth": "(x) = 1/tanh(x)",
    "sech": "(x) = 1/cosh(x)",
    "cbrt": "(x) = relu(x)^(1/3) - relu(-x)^(1/3)",
    "rsqrt": "(x) = 1/sqrt(x)",
    "exp10": "(x) = 10^x",
    "hypot": "(x, y) = sqrt(x^2 + y^2)",
    "ldexp": "(x, y) = x*2^y",
}
BUILT_IN = (
    *FUNCTIONS,
    *_DERIVED,
    *_SYNONYMS,
    *_REDUCTIONS,
    *_ARITIES,
    *SIZES,
    "iterate",
    "integer",
)
RESERVED = frozenset((*BUILT_IN, *KEYWORDS, "pi", "e"))
_FEW_VALUES = 1024  # so few that an exponent is given each of them in turn


class Varying(Exception):
    """A constant is needed here. These integer variables must take their values one at a time."""

    def __init__(self, indices: Sequence[int]) -> None:
        self.indices = indices


class Outputs(NamedTuple):
    """The values of some expressions, and what they need; see Operations for the marks."""

    polys: list[Poly]
    needs: dict[Fact, bool]


def entries(value: Value) -> tuple[Poly, ...]:
    return value if isinstance(value, tuple) else (value,)


def paired(*values: Value) -> list[tuple[Poly, ...]]:
    """The entries side by side. A single number goes with every entry of a vector."""
    vectors = list(map(entries, values))
    lengths = sorted({len(vector) for vector in vectors} - {1}) or [1]
    require(len(lengths) == 1, f"vectors of {lengths[0]} and {lengths[-1]} entries do not match")
    spend(lengths[0] * len(vectors))
    return list(zip(*(v * lengths[0] if len(v) == 1 else v for v in vectors), strict=True))


def _each(function: Callable[..., Poly], *values: Value) -> Value:
    if tuple not in map(type, values):
        return function(*values)
    return tuple(function(*row) for row in paired(*values))


class Interpreter:
    """`integers` has a range around each variable that runs over finitely many integers."""

    def __init__(self, claim: Claim, terms: Terms) -> None:
        self.terms, self.networks = terms, claim.networks
        self.operations = Operations(terms, claim.version, claim.expanded)
        self.integers: dict[int, Range] = {}
        self.applications: dict[str, dict[tuple[Poly, ...], Lowered]] = {}
        self._definitions: dict[str, Definition] = {}
        self._constants: dict[str, tuple[Value, dict[Fact, bool]]] = {}
        self._lengths: dict[str, int] = {}  # of each function, with its calls written out
        self._depth = 0
        for name in claim.networks:
            require(name not in RESERVED, f"a network cannot be called {name}, which is built in")
            self.applications[name] = {}
        for definition in claim.definitions:
            self._define(definition)

    def require_new(self, name: Token, scope: Scope) -> None:
        """No name has two meanings, so none can hide another."""
        if name.text in RESERVED:
            name.refuse(f"{name.text} is built in; choose another name")
        if any(name.text in known for known in (scope, self.networks, self._definitions)):
            name.refuse(f"the name {name.text} is already in use")

    def require_known(self, expression: Expression, variables: set[str]) -> None:
        known = (RESERVED, self.networks, self._definitions, variables)
        for _, token, *_ in expression.program:
            if token.kind == "name" and not any(token.text in names for names in known):
                token.refuse(self._unknown(token.text, variables))

    def value(self, expression: Expression, scope: Scope) -> Value:
        (value,) = self.run(expression.program, scope)
        # What a network or a definition gives is left exactly as it is.
        last = expression.program[-1]
        is_own = last.kind in ("call", "iterate") and last.token.text not in RESERVED
        return value if is_own else _each(self.operations.bracketed, value)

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
        require(defined, f"{quoted(expression.text)} is not defined")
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

    def run(self, program: Sequence[Operation], scope: Scope) -> list[Value]:
        """The values that the operations leave."""
        stack: list[Value] = []
        spend(len(program))
        for operation in program:
            kind, token, count, number = operation
            if kind == "number":
                if (name := lookalike(token)) in scope or name in self._constants:
                    repairs = f"write 2*{name} for 2{name}, or rename {name} if this is one number"
                    token.refuse(f"{name} is a name here, so this is ambiguous; {repairs}")
                stack.append(Poly.of(number))
            elif kind == "name":
                stack.append(self._named(token, scope))
            elif kind in SIZES:
                if token.text not in self.networks:
                    token.refuse(f"{token.text} is not a network")
                stack.append(Poly.of(getattr(self.networks[token.text], kind)))
            else:
                try:
                    stack[-count:] = [self._apply(operation, stack[-count:], scope)]
                except Rejected as error:
                    token.refuse(str(error))
        return stack

    def apply_network(self, name: str, arguments: tuple[Poly, ...]) -> Value:
        known = self.applications[name]
        if arguments not in known:
            known[arguments] = lower(self.terms, self.networks[name], arguments)
        outputs, _, defined = known[arguments]
        spend(len(outputs) + len(defined))
        for fact in defined:
            self.operations.need(fact)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def _define(self, definition: Definition) -> None:
        name, scope = definition.name.text, dict[str, Value]()
        for token in (definition.name, *definition.parameters):
            self.require_new(token, scope)
            scope[token.text] = ()
        self.require_known(definition.body, scope.keys() - {name})
        if definition.parameters:
            self._lengths[name] = sum(self._length(o) for o in definition.body.program)
            if self._lengths[name] > limits.CLAIM_WORK:
                definition.name.refuse(f"written out, {name} passes {limits.CLAIM_WORK} operations")
        else:
            self.operations.needs = {}
            self._constants[name] = self.value(definition.body, {}), self.operations.needs
        self._definitions[name] = definition

    def _length(self, operation: Operation) -> int:
        return self._lengths.get(operation.token.text, 1) if operation.kind != "name" else 1

    def _named(self, token: Token, scope: Scope) -> Value:
        name = token.text
        if name in scope:
            return scope[name]
        if name in ("pi", "e"):
            return self.terms.apply("pi") if name == "pi" else self.operations.e
        if name in self._constants:
            value, needs = self._constants[name]
            for fact, defining in needs.items():
                self.operations.need(fact, defining=defining)
            return value
        if name in BUILT_IN or name in self.networks or name in self._definitions:
            token.refuse(f"write {name}(x), with brackets")
        token.refuse(self._unknown(name, set(scope)))

    def _unknown(self, name: str, variables: set[str], *, is_called: bool = False) -> str:
        own = [*sorted(variables), *self.networks, *self._definitions]
        if hint := advice(name, (*BUILT_IN, "pi")):
            return f"unknown name {quoted(name)}; {hint}"
        close = get_close_matches(name.lower(), own[:1000], 1, 3 / 4)
        if close and len(name) > 1:
            return f"unknown name {quoted(name)}; did you mean {close[0]}?"
        if is_called:
            return f"unknown name {quoted(name)}; the functions are {' '.join(sorted(BUILT_IN))}"
        known = f"the names here are {', '.join(own[:12])}" if own else "there is no variable here"
        return f"unknown name {quoted(name)}; {known}"

    def _apply(self, operation: Operation, values: list[Value], scope: Scope) -> Value:
        operations, name = self.operations, operation.token.text
        match operation.kind:
            case "sum":
                return _each(lambda first, *others: first + Poly.sum(others), *values)
            case "negate":
                return _each(Poly.__neg__, *values)
            case "*":
                return _each(operations.times, *values)
            case "/":
                return _each(operations.over, *values)
            case "^":
                return _each(self._power, *values)
            case "index":
                vector = entries(values[0])
                return vector[self.whole(values[1], "an index", 1, len(vector)) - 1]
        values = [_each(operations.bracketed, value) for value in values]
        if operation.kind == "group":
            return values[0]
        if operation.kind == "vector":
            return _flattened(values)
        if name in scope or name in self._constants or name in ("pi", "e"):
            raise Rejected(f"{name} is not a function; write {name}*(...) or {name}[1]")
        if operation.kind == "call":
            return self._call(name, values, scope)
        require(operation.kind == "iterate", "unknown operation")
        count, *arguments = values
        for _ in repeated(self.whole(count, "the count of iterate", 0, limits.CLAIM_WORK)):
            arguments = [self._call(name, arguments, scope)]
        return arguments[0] if len(arguments) == 1 else _flattened(arguments)

    def _call(self, name: str, values: list[Value], scope: Scope) -> Value:
        name, operations = _SYNONYMS.get(name, name), self.operations
        if name in self.networks:
            return self.apply_network(name, _flattened(values))
        if name in self._definitions:
            return self._expand(self._definitions[name], values)
        if name in _DERIVED:
            return self._expand(parse_definition(f"let {name}{_DERIVED[name]}"), values)
        if name in _REDUCTIONS:
            enough = len(values) > 1 or isinstance(values[0], tuple)
            require(enough, f"{name} takes a vector, or two or more arguments")
            polys = _flattened(values)
            is_clear = len(values) in (1, len(polys))
            require(
                is_clear,
                f"{name}(u, v) is ambiguous for vectors; write {name}([u, v]) for one number",
            )
            return self._reduce(name, polys)
        if name not in FUNCTIONS and name not in _ARITIES:
            require(name not in BUILT_IN, f"{name} cannot be used here")
            raise Rejected(self._unknown(name, set(scope), is_called=True))
        counts = _ARITIES.get(name) or (FUNCTIONS[name].arity,)
        wanted = ("one argument", "two arguments", "three arguments")[counts[0] - 1]
        base = "; for a base b, divide by log(b)" if name == "log" else ""
        require(len(values) in counts, f"{name} takes {wanted}{base}")
        special: dict[str, Callable[..., Poly]] = {
            "pow": self._power,
            "fma": lambda a, b, c: operations.times(a, b) + c,
            "chebyshev": lambda n, z: operations.chebyshev(self.whole(n, "a degree", 0, 2000), z),
            "bit": self._bit,
        }
        return _each(special.get(name) or partial(operations.function, name), *values)

    def _expand(self, definition: Definition, values: list[Value]) -> Value:
        name, parameters = definition.name.text, [p.text for p in definition.parameters]
        given: Sequence[Value] = values if len(values) == len(parameters) else _flattened(values)
        require(len(given) == len(parameters), f"{name} takes {len(parameters)} argument(s)")
        require(self._depth < limits.NESTING, "definitions are nested too deeply")
        self._depth += 1
        try:
            with at(f"in {name}"):
                return self.value(definition.body, dict(zip(parameters, given, strict=True)))
        finally:
            self._depth -= 1

    def _reduce(self, name: str, polys: Sequence[Poly]) -> Poly:
        if name == "sum":
            return Poly.sum(polys)
        if name == "prod":
            return reduce(self.operations.times, polys)
        return reduce(partial(maximum if name == "max" else minimum, self.terms), polys)

    def _power(self, base: Poly, exponent: Poly) -> Poly:
        indices = self.terms.reachable([exponent])[0] if self.integers else []
        ranges = [self.integers.get(index) for index in indices]
        if ranges and all(r and r.high - r.low < _FEW_VALUES for r in ranges):
            raise Varying(indices)
        return self.operations.power(base, exponent)

    def _bit(self, number: Poly, position: Poly, width: Poly | None = None) -> Poly:
        """floor(number / 2^position) mod 2^width. The gate reads only positions from 0 up."""
        count = 1 if width is None else self.whole(width, "a width", 1, limits.NUMBER_BITS)
        least = self.least_integer(position)
        if least is None:
            self.operations.need(Fact("integer", position), defining=False)
            self.operations.need(Fact(">=", position), defining=False)
        elif least < 0:
            number, position = number * two_to(int(-least)), position - least
        return self.terms.bits(number, position, count)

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


def _flattened(values: Sequence[Value]) -> tuple[Poly, ...]:
    polys = tuple(poly for value in values for poly in entries(value))
    spend(len(polys))
    return polys
