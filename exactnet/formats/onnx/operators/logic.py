"""Comparisons, truth values and Where. A truth value is 1 or 0."""

import math
from collections.abc import Callable
from typing import Any

from gmpy2 import mpq

from ....errors import BadInput
from ....kernel.arithmetic.numbers import ZERO
from ..affine import Affine, Element
from ..analysis import GUARD
from ..call import Call, Operator
from ..gates import Gates
from ..messages import TensorProto
from ..tensors import Tensor, common_type
from .arithmetic import binary

# Each is about the difference of its two sides.
COMPARISONS: dict[str, Callable[[Gates, Element], Element]] = {
    "Equal": Gates.is_zero,
    "Greater": Gates.is_positive,
    "GreaterOrEqual": lambda gates, z: 1 - gates.is_positive(-z),
    "Less": lambda gates, z: gates.is_positive(-z),
    "LessOrEqual": lambda gates, z: 1 - gates.is_positive(z),
}


def _difference(a: Any, b: Any) -> Any:
    """a - b, or just its sign if either is infinite."""
    if not isinstance(a, float) and not isinstance(b, float):
        return a - b
    a, b = (side if isinstance(side, float) else 0.0 for side in (a, b))
    return mpq((a > b) - (a < b))


def _comparison(holds: Callable[[Gates, Element], Element]) -> Operator:
    def run(call: Call) -> Tensor:
        truths = binary(call, lambda a, b: holds(call.gates, _difference(a, b)))
        return truths.typed(TensorProto.BOOL)

    return Operator(run, "infinities")


def _truths(tensor: Tensor) -> Tensor:
    if tensor.type != TensorProto.BOOL:
        raise BadInput("it needs a BOOL tensor")
    return tensor


def _connective(formula: Callable[[Element, Element, Element], Element]) -> Operator:
    """`formula` takes a, b, and "a and b"."""

    def run(call: Call) -> Tensor:
        truths = _truths(call[0]), _truths(call[1])
        return call.map(lambda a, b: formula(a, b, call.gates.all_of([a, b])), *truths)

    return Operator(run)


def _where(call: Call) -> Tensor:
    def select(truth: Element, if_true: Any, if_false: Any) -> Element:
        if isinstance(truth, Affine) and float in (type(if_true), type(if_false)):
            raise BadInput("whether it chooses an infinity depends on the inputs")
        return call.gates.select(truth, if_true, if_false)

    chosen = call.map(select, _truths(call[0]), call[1], call[2])
    return chosen.typed(common_type(call[1], call[2]))


def _guard(call: Call) -> Tensor:
    """An argument where its branch is taken, and a harmless one elsewhere: see `guarded`."""
    truths, argument, exponent = _truths(call[0]), call[1], call.optional(2)
    taken, harmless = call.integer("taken"), call.number("harmless", 1)
    if exponent is not None and all(
        isinstance(e, mpq) and e >= 0 and e.denominator == 1 for e in exponent.elements
    ):
        return argument
    return call.map(
        lambda z, truth: call.gates.select(truth if taken else 1 - truth, z, harmless),
        argument,
        truths,
    )


def _is_nan(call: Call) -> Tensor:
    return call.map(lambda _: ZERO, call[0]).typed(TensorProto.BOOL)


def _is_inf(call: Call) -> Tensor:
    signs = {"detect_negative": -math.inf, "detect_positive": math.inf}
    sought = [value for name, value in signs.items() if call.integer(name, 1)]
    truths = call.map(lambda z: mpq(int(isinstance(z, float) and z in sought)), call[0])
    return truths.typed(TensorProto.BOOL)


OPERATORS = {
    **{name: _comparison(holds) for name, holds in COMPARISONS.items()},
    GUARD: Operator(_guard),
    "And": _connective(lambda a, b, both: both),
    "IsInf": Operator(_is_inf, "infinities"),
    "IsNaN": Operator(_is_nan, "infinities"),
    "Not": Operator(lambda call: call.map(lambda z: 1 - z, _truths(call[0]))),
    "Or": _connective(lambda a, b, both: a + b - both),
    "Where": Operator(_where, "infinities"),
    "Xor": _connective(lambda a, b, both: a + b - both * 2),
}
