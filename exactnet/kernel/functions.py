"""The named functions: one record each, as a formula in gates and the domain where it holds.

Expressions may call any of them, and a network may use any of one argument as an activation.
Saved proofs spell these formulas term by term, so an equal formula is not a harmless change.
"""

from collections.abc import Callable
from typing import NamedTuple

from gmpy2 import mpq

from .arithmetic.numbers import HALF, ONE, ZERO
from .arithmetic.polynomial import Poly
from .facts import Fact, between
from .gates import GateName
from .terms import Terms


class Function(NamedTuple):
    """Both fields take the terms, and then the arguments."""

    formula: Callable[..., Poly]
    domain: Callable[..., list[Fact]] = lambda *_: []
    arity: int = 1


def maximum(terms: Terms, a: Poly, b: Poly) -> Poly:
    return b + terms.relu(a - b)


def minimum(terms: Terms, a: Poly, b: Poly) -> Poly:
    return b - terms.relu(b - a)


def _gate(name: GateName) -> Callable[[Terms, Poly], Poly]:
    return lambda terms, z: terms.apply(name, z)


def _logarithm(base: int) -> Function:
    return Function(
        lambda t, z: t.product(t.apply("log", z), t.inverse(t.apply("log", Poly.of(base)))),
        lambda _, z: [Fact(">", z)],
    )


def _step(terms: Terms, z: Poly) -> Poly:
    """1 where z > 0, and 0 elsewhere. z occurs once, so an enclosure of it gives an exact value."""
    return 1 - terms.floor(terms.relu(1 - terms.relu(z)))


def _asin(terms: Terms, z: Poly) -> Poly:
    """tan(a/2) = sin a / (1 + cos a), which stays finite at both ends."""
    cosine = terms.root(terms.polynomial((ONE, ZERO, -ONE), z))
    return 2 * terms.apply("atan", terms.product(z, terms.inverse(1 + cosine)))


def _acos(terms: Terms, z: Poly) -> Poly:
    """The same identity for half the angle, whose sine and cosine are sqrt((1 -+ z)/2)."""
    divisor = terms.root(Poly.of(2)) + terms.root(1 + z)
    return 4 * terms.apply("atan", terms.product(terms.root(1 - z), terms.inverse(divisor)))


FUNCTIONS: dict[str, Function] = {
    "relu": Function(Terms.relu),
    "abs": Function(Terms.absolute),
    "sign": Function(lambda t, z: _step(t, z) - _step(t, -z)),
    "step": Function(lambda t, z: 1 - _step(t, -z)),  # 1 from 0 upwards
    "clamp": Function(lambda t, z, low, high: minimum(t, maximum(t, z, low), high), arity=3),
    "floor": Function(Terms.floor),
    "ceil": Function(lambda t, z: -t.floor(-z)),
    "trunc": Function(lambda t, z: t.floor(t.relu(z)) - t.floor(t.relu(-z))),
    # A tie goes to the even side.
    "round": Function(lambda t, z: t.floor(z / 2 + mpq(1, 4)) - t.floor(mpq(1, 4) - z / 2)),
    "sqrt": Function(Terms.root, lambda _, z: [Fact(">=", z)]),
    "exp": Function(_gate("exp")),
    "exp2": Function(lambda t, z: t.apply("exp", t.product(z, t.apply("log", Poly.of(2))))),
    "expm1": Function(lambda t, z: t.apply("exp", z) - 1),
    "log": Function(_gate("log"), lambda _, z: [Fact(">", z)]),
    "log2": _logarithm(2),
    "log10": _logarithm(10),
    "log1p": Function(lambda t, z: t.apply("log", 1 + z), lambda _, z: [Fact(">", 1 + z)]),
    "sin": Function(_gate("sin")),
    "cos": Function(_gate("cos")),
    "tan": Function(
        lambda t, z: t.product(t.apply("sin", z), t.inverse(t.apply("cos", z))),
        lambda t, z: [Fact("!=", t.apply("cos", z))],
    ),
    "asin": Function(_asin, lambda _, z: between(-1, z, 1)),
    "acos": Function(_acos, lambda _, z: between(-1, z, 1)),
    "atan": Function(_gate("atan")),
    "sinh": Function(lambda t, z: (t.apply("exp", z) - t.apply("exp", -z)) * HALF),
    "cosh": Function(lambda t, z: (t.apply("exp", z) + t.apply("exp", -z)) * HALF),
    "tanh": Function(lambda t, z: 2 * t.apply("sigmoid", 2 * z) - 1),
    "erf": Function(_gate("erf")),
    "erfc": Function(_gate("erfc")),
    "sigmoid": Function(_gate("sigmoid")),
    # log(1 + exp(z)), in a form that cannot overflow.
    "softplus": Function(
        lambda t, z: t.relu(z) - t.apply("log", t.apply("sigmoid", t.absolute(z)))
    ),
}
