"""The functional equations of the smooth gates, for identities that no enclosure can show."""

from collections.abc import Callable
from typing import NamedTuple

from ..arithmetic.polynomial import Poly
from ..facts import Fact

Apply = Callable[..., Poly]  # (gate, argument)


class Law(NamedTuple):
    """`zero` is 0 for all real arguments that meet the premises."""

    zero: Callable[..., Poly]
    arity: int = 1
    premises: Callable[..., list[Fact]] = lambda *_: []


def _sin_sum(f: Apply, x: Poly, y: Poly) -> Poly:
    return f("sin", x + y) - f("sin", x) * f("cos", y) - f("cos", x) * f("sin", y)


def _cos_sum(f: Apply, x: Poly, y: Poly) -> Poly:
    return f("cos", x + y) - f("cos", x) * f("cos", y) + f("sin", x) * f("sin", y)


LAWS = {
    "exp-sum": Law(lambda f, x, y: f("exp", x + y) - f("exp", x) * f("exp", y), 2),
    "sin-sum": Law(_sin_sum, 2),
    "cos-sum": Law(_cos_sum, 2),
    "exp-log": Law(lambda f, x: f("exp", f("log", x)) - x, premises=lambda x: [Fact(">", x)]),
    "sigmoid": Law(lambda f, x: f("sigmoid", x) * (1 + f("exp", -x)) - 1),
    "erfc": Law(lambda f, x: f("erfc", x) + f("erf", x) - 1),
    "sin-reflection": Law(lambda f, x: f("sin", x) + f("sin", -x)),
    "cos-reflection": Law(lambda f, x: f("cos", x) - f("cos", -x)),
    "atan-reflection": Law(lambda f, x: f("atan", x) + f("atan", -x)),
    "erf-reflection": Law(lambda f, x: f("erf", x) + f("erf", -x)),
    "sigmoid-reflection": Law(lambda f, x: f("sigmoid", x) + f("sigmoid", -x) - 1),
}
