"""Poles of piecewise rational functions of one variable, as opposed to mere zeros of a divisor."""

from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from ..kernel.arithmetic.bernstein import dense
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.arithmetic.roots import common_factor, divide, has_root
from ..kernel.errors import Rejected
from ..kernel.facts import Range, reals
from ..kernel.rules.pieces import pieces
from ..kernel.rules.sign import RATIONAL_GATES, as_quotient
from ..kernel.terms import Terms
from .interpreter import Outputs


def quotients(
    terms: Terms, polys: Sequence[Poly], values: Range
) -> Iterator[tuple[Range, list[mpq], list[mpq]]]:
    """Numerator and denominator on each piece with a length. Rejected if one is not rational."""
    for poly in polys:
        for part, piece in pieces(terms, poly, values):
            (top, bottom), divisors = as_quotient(terms, piece)
            if part.low < part.high and all(divisor.coefficients for divisor in divisors):
                yield part, dense(top), dense(bottom)


def lowest_denominator(top: list[mpq], bottom: list[mpq]) -> list[mpq]:
    return divide(bottom, common_factor(bottom, top))[0]


def has_pole(terms: Terms, polys: Sequence[Poly], low: mpq, high: mpq) -> bool:
    """Whether some output is unbounded near a point of [low, high]."""
    for part, top, bottom in quotients(terms, polys, reals(low - 1, high + 1)):
        ends = max(part.low, low), min(part.high, high)
        if ends[0] > ends[1] or not has_root(bottom, *ends):
            continue
        shared = not any(top) or has_root(top, *ends)
        if not shared or has_root(lowest_denominator(top, bottom), *ends):
            return True
    return False


def is_removable(terms: Terms, function: Outputs, low: mpq, high: mpq) -> bool:
    """Whether it is one rational function, undefined at single points, with no pole there."""
    divisors = [fact.poly for fact in function.needs if fact.relation == "!="]
    if len(divisors) < len(function.needs):
        return False
    if not terms.gates([*divisors, *function.polys]) <= RATIONAL_GATES:
        return False
    try:
        isolated = all(
            as_quotient(terms, divisor)[0].numerator.coefficients for divisor in divisors
        )
        return isolated and not has_pole(terms, function.polys, low, high)
    except Rejected:  # too large to expand; a refutation stands without this remark
        return False
