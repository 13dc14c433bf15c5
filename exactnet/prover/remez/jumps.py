"""No quotient comes nearer to a jump than half its height. Newman's quotients show that."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, magnitude, two_to
from .levelled import Form
from .linear import Coefficients, composed, plus, times
from .peaks import Quotient
from .target import Span, Target, short

_MOST_DEGREE = 24


class Jump(NamedTuple):
    """The pivot's error alternates at the points, by nearly `level`."""

    level: mpq
    pivot: Quotient
    points: list[mpq]


def highest_jump(target: Target, spans: Sequence[Span], form: Form, tolerance: mpq) -> Jump | None:
    """Among those that have the domain on both sides.

    With N the product of x + a, for sizes a that lie very far apart, (N(x) - N(-x))/(N(x) + N(-x))
    is in turn nearly 0 and huge between them.
    """
    degree, margin, found = max(form.powers[-1], form.poles), target.margin, []
    for x in target.jumps if degree <= _MOST_DEGREE else ():
        if spans[0].low < x < spans[-1].high:
            (left, weight), (right, other) = target.at(x - margin), target.at(x + margin)
            level = abs(right - left) / (1 / weight + 1 / other)
            middle = (left * weight + right * other) / (weight + other)
            found.append((mpq(level), x, short(middle, target.bits), short((right - left) / 2)))
    if not found:
        return None
    (level, x, middle, half), ratio = max(found), two_to(magnitude(tolerance) - 10)
    product: Coefficients = [ONE]
    for k in range(degree):
        product = times(product, [margin * ratio ** (2 * k + 1), ONE])
    odd, even = ([c * (k % 2 == parity) for k, c in enumerate(product)] for parity in (1, 0))
    top = plus(times(odd, [half]), times(even, [middle]))
    pivot = Quotient(*(composed(side, [-x, ONE]) for side in (top, even)))
    points = [x + side * margin * ratio ** (2 * k) for k in range(degree + 1) for side in (-1, 1)]
    return Jump(level * (1 - tolerance / 4), pivot, sorted(points))
