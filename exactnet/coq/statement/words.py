"""The words of checker/Vocabulary.v and of Coq's library, each with its law.

A law spells a word as the kernel does, so that the statement meets the certificate's lemmas.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

from gmpy2 import mpq

from ...kernel.gates import GateName, Parameter
from ..errors import NotCovered
from .syntax import (
    INVERSE,
    MULTIPLY,
    POWER,
    Law,
    Printer,
    Symbol,
    Text,
    Tree,
    applied,
    as_tree,
    compare,
    infix,
    literal,
    natural,
)

FIRST = frozenset({0})
SECOND = frozenset({1})
_ONE, _TWO = as_tree(1), as_tree(2)


def word(name: str, arity: int = 1, counts: frozenset[int] = frozenset()) -> Symbol:
    return Symbol(partial(applied, name), arity, counts)


def spelled(symbol: Symbol, formula: Callable[..., Tree], script: str) -> Symbol:
    """Give it the law that it equals this formula of its arguments."""
    parameters = symbol.parameters
    symbol.law = Law(compare(symbol(*parameters), "=", formula(*parameters)), script)
    return symbol


def abbreviation(tree: Tree, arity: int) -> Symbol:
    """A symbol that is printed as this tree in its real arguments."""
    return Symbol(lambda *texts: Printer((), texts)(tree), arity)


def number(value: mpq) -> Tree:
    top, bottom = as_tree(int(value.numerator)), value.denominator
    if bottom > 2**10 and int(bottom).bit_count() == 1:
        return top / raised(as_tree(2), bottom.bit_length() - 1)
    return top if bottom == 1 else top / int(bottom)


def raised(base: Tree, exponent: int) -> Tree:
    return RAISED(base, natural(literal(exponent)))


def _function(constructor: str, name: str, gate: GateName | None = None) -> Symbol:
    """One that a network may have as its activation."""
    parameter = (mpq(2),) if gate == "root" else ()
    native = f"(Function {constructor})"
    return Symbol(partial(applied, name), native=native, gate=gate and (gate, parameter))


RELU = _function("Relu", "relu", "relu")
FLOOR = _function("Floor", "floor", "floor")
SQRT = _function("Sqrt", "sqrt", "root")
EXP = _function("Exp", "exp", "exp")
LOG = _function("Log", "ln", "log")
SIN = _function("Sin", "sin", "sin")
COS = _function("Cos", "cos", "cos")
ATAN = _function("Atan", "atan", "atan")
SIGMOID = _function("Sigmoid", "sigmoid", "sigmoid")
PI = Symbol(lambda: Text("PI"), 0, gate=("pi", ()))

ABS = spelled(_function("Abs", "Rabs"), lambda z: RELU(z) + RELU(-z), "by_cases")
MAX = spelled(word("Rmax", 2), lambda a, b: b + RELU(a - b), "by_cases")
MIN = spelled(word("Rmin", 2), lambda a, b: b - RELU(b - a), "by_cases")
STEP = spelled(_function("Step", "step"), lambda z: FLOOR(RELU(1 - RELU(-z))), "apply step_formula")

# By the kernel's name for each.
ACTIVATIONS = {
    **{"relu": RELU, "floor": FLOOR, "abs": ABS, "step": STEP},
    "ceil": spelled(_function("Ceil", "ceil"), lambda z: -FLOOR(-z), "reflexivity"),
    "sign": spelled(_function("Sign", "sign"), lambda z: STEP(z) - STEP(-z), "reflexivity"),
    "trunc": spelled(
        _function("Trunc", "trunc"),
        lambda z: FLOOR(RELU(z)) - FLOOR(RELU(-z)),
        "apply trunc_formula",
    ),
    "round": spelled(
        _function("Round", "round"),
        lambda z: FLOOR(z / 2 + as_tree(1) / 4) - FLOOR(as_tree(1) / 4 - z / 2),
        "apply round_formula",
    ),
    **{"sqrt": SQRT, "exp": EXP, "log": LOG, "sin": SIN, "cos": COS, "atan": ATAN},
    "sigmoid": SIGMOID,
    "tanh": spelled(
        _function("Tanh", "tanh"), lambda z: _TWO * SIGMOID(_TWO * z) - 1, "apply tanh_formula"
    ),
    "softplus": spelled(
        _function("Softplus", "softplus"),
        lambda z: RELU(z) - LOG(SIGMOID(RELU(z) + RELU(-z))),
        "apply softplus_formula",
    ),
}
# How the argument must compare with 0.
DOMAINS = {"sqrt": ">=", "log": ">"}

# How the kernel spells a power depends on its arguments; see evidence/spelling.py.
RAISED = Symbol(lambda a, n: infix(a, "^", n, POWER), 2, SECOND, native="Power")
INVERSE_RAISED = Symbol(lambda a, n: INVERSE.show(RAISED.show(a, n)), 2, SECOND)
INTEGER_POWER = Symbol(lambda a, k: applied("powerRZ", a, applied("Int_part", k)), 2)
REAL_POWER = spelled(word("Rpower", 2), lambda a, e: EXP(e * LOG(a)), "reflexivity")

# The functions of one argument that a claim may call.
FUNCTIONS: dict[str, Callable[[Tree], Tree]] = {
    **ACTIVATIONS,
    "exp2": lambda z: REAL_POWER(_TWO, z),
    "expm1": lambda z: EXP(z) - 1,
    "log1p": lambda z: LOG(_ONE + z),
    "log2": lambda z: LOG(z) / LOG(_TWO),
    "log10": lambda z: LOG(z) / LOG(as_tree(10)),
    "tan": spelled(word("tan"), lambda z: SIN(z) / COS(z), "reflexivity"),
    "sinh": spelled(word("sinh"), lambda z: (EXP(z) - EXP(-z)) / 2, "reflexivity"),
    "cosh": spelled(word("cosh"), lambda z: (EXP(z) + EXP(-z)) / 2, "reflexivity"),
    "asin": spelled(
        word("arcsin"), lambda z: _TWO * ATAN(z / (_ONE + SQRT(1 - raised(z, 2)))), "reflexivity"
    ),
    "acos": spelled(
        word("arccos"),
        lambda z: as_tree(4) * ATAN(SQRT(1 - z) / (SQRT(_TWO) + SQRT(_ONE + z))),
        "reflexivity",
    ),
}


def needs(name: str, z: Tree) -> list[tuple[Tree, str]]:
    """The terms that must compare so with 0, for that function to be defined at z."""
    if name in ("asin", "acos"):
        return [(z + 1, ">="), (1 - z, ">=")]
    if name in ("tan", "log1p"):
        return [(COS(z), "<>") if name == "tan" else (_ONE + z, ">")]
    sign = DOMAINS.get("log" if name in ("log2", "log10") else name)
    return [(z, sign)] if sign else []


def polynomial(coefficients: Sequence[mpq]) -> Symbol:
    return _polynomial(tuple(coefficients))


@cache
def _polynomial(coefficients: Parameter) -> Symbol:
    text = Text(rationals(coefficients))
    show, native = partial(applied, "horner", text), f"(Polynomial {text.text})"
    return Symbol(show, native=native, gate=("polynomial", coefficients))


def rationals(values: Sequence[mpq]) -> str:
    return f"[{'; '.join(map(rational, values))}]%Q"


def rational(value: mpq) -> str:
    """In Coq's scope Q. A long numeral is read far faster in hexadecimal."""
    top, bottom = map(numeral, (value.numerator, value.denominator))
    return top if bottom == "1" else f"{top}#{bottom}"


def numeral(n: object) -> str:
    text = f"{n:#x}"
    return text if len(text) > 40 else str(n)


@cache
def root(degree: int) -> Symbol:
    if degree == 2:
        return SQRT
    return Symbol(partial(applied, "root", Text(str(degree))), gate=("root", (mpq(degree),)))


@cache
def real_power(exponent: mpq) -> Symbol:
    text = Printer((), ())(number(exponent))
    return Symbol(lambda z: applied("real_power", z, text), gate=("power", (exponent,)))


@cache
def bits(width: int) -> Symbol:
    return Symbol(partial(applied, "bits", Text(str(width))), 2, gate=("bits", (mpq(width),)))


_PLAIN = {s.gate: s for s in (MULTIPLY, INVERSE, PI, *ACTIVATIONS.values()) if s.gate}


def of_gate(gate: GateName, parameter: Parameter) -> Symbol:
    """The word for one of the kernel's gates."""
    if gate == "polynomial":
        return polynomial(parameter)
    if gate == "root":
        return root(int(parameter[0]))
    if gate == "power":
        return real_power(parameter[0])
    if gate == "bits":
        return bits(int(parameter[0]))
    if (gate, parameter) not in _PLAIN:
        raise NotCovered(f"the function {gate}")
    return _PLAIN[gate, parameter]
