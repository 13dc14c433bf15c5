"""Points with irrational coordinates, given as sympy numbers or as text such as "pi/4"."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from gmpy2 import mpq

from ...claims.claim import Claim
from ...claims.interpreter import Interpreter
from ...errors import BadInput
from ...kernel import limits
from ...kernel.arithmetic.interval import Interval
from ...kernel.errors import Rejected, quoted
from ...kernel.evaluation import evaluate
from ...kernel.graph import Graph
from ...kernel.terms import Terms
from ...kernel.work import metered, part
from ...reader.text import read_expression
from ..activations import PIECEWISE_AFFINE
from ..coerce import to_rational
from ..sympy_text import expression_text, is_sympy
from .direct import DirectEvaluator

_EXACT_ACTIVATIONS = {*PIECEWISE_AFFINE, "rational", "product"}
_ALGEBRAIC_GATES = {"root", "product", "inverse", "polynomial"}


class Constant:
    """A constant expression. Called with a precision, it gives an enclosure."""

    def __init__(self, text: str) -> None:
        self._terms = Terms()
        try:
            with metered(len(text)), part(limits.CLAIM_WORK_PER_BYTE):
                reader = Interpreter(Claim(()), self._terms)
                self.poly = reader.constant(read_expression(text))
        except Rejected as error:
            raise BadInput(f"{quoted(text)} is not a number: {error}") from None

    def __call__(self, precision: int) -> Interval:
        try:
            return evaluate(self._terms, self.poly, (), precision)
        except Rejected as error:
            raise BadInput(str(error)) from None

    @property
    def is_algebraic(self) -> bool:
        return self._terms.gates([self.poly]) <= _ALGEBRAIC_GATES

    def to_sympy(self) -> Any:
        """For an algebraic one."""
        from .algebraic import sympy_number

        return sympy_number(self._terms, self.poly)


def coordinate(value: Any) -> Any:
    """An mpq if the value is plainly rational. Otherwise a Constant, or a sympy number."""
    if isinstance(value, Constant):
        return value
    if is_sympy(value) and not (value.is_Rational or value.is_Float):
        if value.free_symbols or not value.is_number or value.is_real is False:
            raise BadInput(f"the sympy expression {quoted(str(value))} is not a real number")
        return value if value.is_algebraic else Constant(expression_text(value))
    try:
        return to_rational(value)
    except BadInput:
        if not isinstance(value, str) or not any(c.isalpha() or c in "()+*^√" for c in value):
            raise
    constant = Constant(value)
    return constant.poly.constant if constant.poly.is_constant else constant


def enclosed(value: object, precision: int) -> Interval:
    """Around any number that can be a coordinate."""
    x = coordinate(value)
    if isinstance(x, mpq):
        return Interval.of(x)
    if isinstance(x, Constant):
        return x(precision)
    from .algebraic import enclosure

    return enclosure(x, precision)


def approximately(value: object) -> mpq:
    """For the end of a plot, where even the float 0.1 will do."""
    return (
        to_rational(repr(float(value))) if isinstance(value, float) else enclosed(value, 64).middle
    )


def values_at(
    graph: Graph, names: Sequence[Hashable], direct: DirectEvaluator, point: Sequence[Any]
) -> list[Any]:
    """The outputs as exact sympy numbers where that can be done, and as enclosures elsewhere."""
    is_algebraic = all(x.is_algebraic for x in point if isinstance(x, Constant))
    is_exact = is_algebraic and graph.activations <= _EXACT_ACTIVATIONS
    if is_exact:
        from .algebraic import NumberField, has_small_degree

        numbers = [x.to_sympy() if isinstance(x, Constant) else x for x in point]
        if has_small_degree(numbers):
            return NumberField(numbers).outputs(graph, names)
    return direct([x if isinstance(x, mpq) else partial(enclosed, x) for x in point])
