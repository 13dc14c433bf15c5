"""The activations, on rationals and on enclosures."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any

from gmpy2 import mpfr, mpq

from ..errors import BadInput
from ..kernel import limits
from ..kernel.arithmetic.interval import Interval, directed
from ..kernel.arithmetic.numbers import ZERO, bit_size, ceiling, floor, require_bits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact, Range
from ..kernel.functions import FUNCTIONS
from ..kernel.graph import ACTIVATIONS, Node
from ..kernel.terms import Terms, variable
from .coerce import to_coefficients

Real = mpq | Interval

# The activations with whole values, and then all that have affine pieces.
STEPS: dict[str, Callable[[mpq], mpq]] = {
    "floor": lambda z: mpq(floor(z)),
    "ceil": lambda z: mpq(ceiling(z)),
    "trunc": lambda z: mpq(int(z)),
    "round": lambda z: mpq(floor((2 * z + 1) / 4) - floor((1 - 2 * z) / 4)),
    "step": lambda z: mpq(int(z >= 0)),
    "sign": lambda z: mpq((z > 0) - (z < 0)),
}
PIECEWISE_AFFINE: dict[str, Callable[[mpq], mpq]] = {
    "identity": lambda z: z,
    "relu": lambda z: z if z > 0 else ZERO,
    "abs": abs,
    **STEPS,
}

# The commonest smooth ones go straight to MPFR, which is several times as fast as their formulas.
# Each rises. It takes a context that rounds towards the wanted side, and the opposite one.
_RISING: dict[str, Callable[[Any, Any, mpfr], mpfr]] = {
    "tanh": lambda near, far, z: near.tanh(z),
    "sigmoid": lambda near, far, z: near.div(1, far.add(1, far.exp(far.minus(z)))),
    "softplus": lambda near, far, z: near.log1p(near.exp(z)),
    "exp": lambda near, far, z: near.exp(z),
    "expm1": lambda near, far, z: near.expm1(z),
    "erf": lambda near, far, z: near.erf(z),
}
_MODERATE = 1000  # past this, their values are long, and the kernel's limits apply


class Undecided(Rejected):
    """An enclosure is too wide to show whether an activation is defined."""


def activate(node: Node, z: Real, precision: int) -> Real:
    """The activation of any node but a product. Raises Rejected where it is undefined."""
    if node.activation == "rational":
        return _quotient(node.numerator, node.denominator, z, precision)
    return function_value(node.activation, z, precision)


def function_value(name: str, z: Real, precision: int) -> Real:
    """A named function: exact where its value is known to be rational, and enclosed elsewhere."""
    if isinstance(z, mpq) and name in PIECEWISE_AFFINE:
        return PIECEWISE_AFFINE[name](z)
    if name == "identity":
        return z
    low, high = (z, z) if isinstance(z, mpq) else (z.low, z.high)
    if name in _RISING and low > -_MODERATE and high < _MODERATE:
        (down, up), rising = directed(precision), _RISING[name]
        low = mpq(rising(down, up, mpfr(low, precision, down)))
        high = mpq(rising(up, down, mpfr(high, precision, up)))
        return low if low == high else Interval(low, high)
    terms, formula, domain = _lowered(name)
    point: list[Any] = [z]  # the kernel's evaluation takes enclosures too
    for fact in domain:
        value = evaluate(terms, fact.poly, point, precision)
        require(not fact.fails_on(value), f"{name} is undefined at this point")
        if not fact.holds_on(Range(value.low, value.high)):
            raise Undecided(f"its argument is too near the edge of the domain of {name}")
    return simplest(evaluate(terms, formula, point, precision))


def simplest(value: Interval) -> Real:
    return value.low if value.low == value.high else value


@cache
def _lowered(name: str) -> tuple[Terms, Poly, list[Fact]]:
    terms, function = Terms(), FUNCTIONS[name]
    return terms, function.formula(terms, variable(0)), function.domain(terms, variable(0))


def _quotient(top: Sequence[mpq], bottom: Sequence[mpq], z: Real, precision: int) -> Real:
    divisor = _polynomial(bottom, z, precision)
    if isinstance(divisor, mpq):
        require(divisor, "a pole: its denominator is zero at this point")
        return _polynomial(top, z, precision) * (1 / divisor)
    if divisor.low <= 0 <= divisor.high:
        raise Undecided("its denominator cannot be told from zero")
    return simplest((divisor.inverse() * _polynomial(top, z, precision)).rounded(precision))


def _polynomial(coefficients: Sequence[mpq], z: Real, precision: int) -> Real:
    require_bits(length(z) * (len(coefficients) - 1))
    value: Real = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        value = value * z + coefficient
        if isinstance(value, Interval):
            value = simplest(value.rounded(precision))
    return value


def length(value: Real) -> int:
    """The bits in its longest part."""
    if isinstance(value, Interval):
        return max(bit_size(value.low), bit_size(value.high))
    return bit_size(value)


def require_activation(name: object, known: Sequence[str] = ACTIVATIONS) -> None:
    if not isinstance(name, str) or name not in known:
        close = get_close_matches(str(name).lower(), known, 1, 0.9)
        advice = f"write {close[0]!r}" if close else f"choose from {', '.join(known)}"
        raise BadInput(f"unknown activation {name!r}; {advice}")


def rational_coefficients(
    numerator: object, denominator: object
) -> tuple[tuple[mpq, ...], tuple[mpq, ...]]:
    """The two coefficient lists of a "rational" node, lowest power first."""
    top = to_coefficients(numerator, "the numerator")
    bottom = to_coefficients(denominator, "the denominator")
    if not all(0 < len(part) <= limits.DENSE_DEGREE + 1 for part in (top, bottom)):
        raise BadInput(f"a polynomial needs from 1 to {limits.DENSE_DEGREE + 1} coefficients")
    if not any(bottom):
        raise BadInput("the denominator is zero everywhere")
    return top, bottom


def require_input_count(count: object) -> None:
    if type(count) is not int or not 1 <= count <= limits.VARIABLES:
        raise BadInput(f"a network has from 1 to {limits.VARIABLES} inputs, not {count!r}")
