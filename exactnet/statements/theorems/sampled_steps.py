"""sampled-steps: a step function that is near f at its cells' corners is near f everywhere.

Two points of one cell are at most sqrt(d) / side apart. So if the steps are within `sample error`
of f at the corners, they are within w_f(sqrt(d) / side) + sample error of f on the whole cube,
where w_f is the modulus of continuity.
"""

from collections.abc import Sequence

from gmpy2 import mpq

from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected, require
from ...kernel.terms import Terms
from .grid import Grid

NAME = "sampled-steps"


def check_samples(
    terms: Terms,
    f: Poly,
    grid: Grid,
    values: Sequence[mpq],
    radius: mpq,
    slack: mpq,
    precision: int,
) -> None:
    """Conclude that |f - step| <= w_f(sqrt(d) * radius) + slack on the cube."""
    require(grid.side * radius >= 1, "the cells are too large")
    samples = grid.corner_values(terms, f, precision)
    for number, (sample, value) in enumerate(zip(samples, values, strict=True)):
        miss = abs(sample - value).high if isinstance(sample, Interval) else abs(sample - value)
        if miss > slack:
            raise Rejected(f"the value stored for cell {number} is too far from f")
