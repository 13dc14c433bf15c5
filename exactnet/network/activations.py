"""Checks on the activations that callers ask for."""

from gmpy2 import mpq

from ..errors import BadInput
from ..kernel import limits
from .coerce import to_rationals

ROUNDINGS = ("floor", "ceil", "trunc")
PIECEWISE_AFFINE = ("identity", "relu", *ROUNDINGS)


def rational_coefficients(
    numerator: object, denominator: object
) -> tuple[tuple[mpq, ...], tuple[mpq, ...]]:
    """The two coefficient lists of a "rational" node, lowest power first."""
    top = to_rationals(numerator, "the numerator")
    bottom = to_rationals(denominator, "the denominator")
    if not all(0 < len(part) <= limits.DENSE_DEGREE + 1 for part in (top, bottom)):
        raise BadInput(f"a polynomial needs from 1 to {limits.DENSE_DEGREE + 1} coefficients")
    if not any(bottom):
        raise BadInput("the denominator is zero everywhere")
    return top, bottom


def require_input_count(count: object) -> None:
    if type(count) is not int or not 1 <= count <= limits.VARIABLES:
        raise BadInput(f"a network has from 1 to {limits.VARIABLES} inputs, not {count!r}")
