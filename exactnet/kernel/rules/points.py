"""What single points and segments show: lower bounds, failures and undefined values."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..arithmetic.bernstein import dense
from ..arithmetic.numbers import ONE, ZERO
from ..arithmetic.polynomial import Poly
from ..arithmetic.roots import has_root
from ..errors import require
from ..evaluation import evaluate
from ..facts import Range, reals
from ..gates import CONTINUOUS
from ..terms import Terms, variable
from .cell import Cell
from .region import Box
from .sign import RATIONAL_GATES, as_quotient


def along(terms: Terms, poly: Poly, start: Sequence[mpq], end: Sequence[mpq], t: Range) -> Poly:
    """The term at start + t (end - start), simplified for t in the given range."""
    line = [a + (b - a) * variable(0) for a, b in zip(start, end, strict=True)]
    require(all(i < len(line) for i in terms.reachable([poly])[0]), "a variable has no value")
    restricted = terms.substitute([poly], line)
    return Cell.of(terms, Box.of([t]), restricted).simplified(restricted)[0]


def limit(terms: Terms, poly: Poly, start: Sequence[mpq], side: Sequence[mpq]) -> mpq:
    """The limit at `start`, coming from `side`, of a term that is a rational function between."""
    piece = along(terms, poly, start, side, Range(ZERO, ONE, low_open=True))
    quotient, divisors = as_quotient(terms, piece)
    require(all(divisor.coefficients for divisor in divisors), "the term divides by zero")
    top, bottom = dense(quotient.numerator), dense(quotient.denominator)
    order = next(k for k, c in enumerate(bottom) if c)
    require(not any(top[:order]), "the limit is infinite")
    return top[order] / bottom[order] if order < len(top) else ZERO


def meets_zero(
    terms: Terms, poly: Poly, start: Sequence[mpq], end: Sequence[mpq], precision: int
) -> bool:
    """Whether, somewhere on the segment, the term is 0 or one of its gates is undefined."""
    piece = along(terms, poly, start, end, reals(0, 1))
    gates = terms.gates([piece])
    if not gates <= CONTINUOUS:
        return False
    first, last = (evaluate(terms, piece, [t], precision) for t in (ZERO, ONE))
    if (first * last).high <= 0:  # the intermediate value theorem
        return True
    return gates <= RATIONAL_GATES and has_root(
        dense(as_quotient(terms, piece)[0].numerator), ZERO, ONE
    )
