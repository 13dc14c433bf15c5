"""Newman's bound: all that a certificate needs is a point near the error's first peak."""

from bisect import bisect_left
from itertools import accumulate, count, repeat
from math import prod
from operator import mul
from typing import Any

import gmpy2
from gmpy2 import mpq

from ...claims.goals import Goals
from ...kernel.arithmetic.interval import round_down
from ...kernel.arithmetic.numbers import write_number
from ...kernel.errors import Rejected
from ...prover.proof.certificate import Proof
from ...prover.verdict import PROVED, REFUTED
from ...statements.theorems import newman_product as newman
from ...statements.theorems.newman_product import FACTOR, FIRST_TRUE
from ..entry import Values

_BITS = 96


def peak(r: int) -> mpq:
    """The zero of e'/e below the last node, by the secant method in units of that node."""
    with gmpy2.context(precision=_BITS + 32) as context:
        root: Any = context.sqrt(gmpy2.mpfr(r))
        ratio: Any = context.exp(-1 / root)
        # Nodes more than 2^_BITS times the last one make no difference.
        shares = [*accumulate(repeat(ratio, min(r - 2, int(root * _BITS))), mul, initial=ratio**0)]

        def slope(t: Any) -> Any:
            scaled = [t * share for share in shares]
            product = prod((1 - s) / (1 + s) for s in scaled)
            return 1 - sum(2 * s / (1 - s * s) for s in scaled) / (1 + product)

        a, b = (guess / sum(shares) for guess in (0.6, 0.64))
        at_a, at_b = slope(a), slope(b)
        while abs(at_b) > 2.0**-_BITS and at_a != at_b:
            a, at_a, b = b, at_b, b - at_b * (b - a) / (at_b - at_a)
            at_b = slope(b)
        last: Any = context.exp(-(r - 1) / root)
        return round_down(mpq(b * last), _BITS)


def prove_newman(_: Goals, proof: Proof, values: Values) -> str:
    if values["r"] == "all":
        start = next(r for r in count(FIRST_TRUE) if _tail_starts(r))
        proof.data["peaks"] = [write_number(peak(r)) for r in range(FIRST_TRUE, start)]
        return PROVED
    if values["r"] > 1:
        proof.data["peak"] = write_number(peak(values["r"]))
    if values["r"] >= FIRST_TRUE:
        return PROVED
    proof.data["x"] = ["1"]
    return REFUTED


def _tail_starts(r: int) -> bool:
    try:
        return newman.tail_constant(r) <= FACTOR
    except Rejected:
        return False


def relu_error(r: int) -> mpq:
    """What the rational ReLU will be shown to err by: half of Newman's error, and 1% to spare."""
    return -round_down(-newman.sup_error(r, peak(r)).high * mpq(101, 200), 12)


def least_odd_degree(error: mpq, most: int) -> int | None:
    """The least odd r whose rational ReLU is this close."""
    degrees = range(3, most + 1, 2)
    position = bisect_left(degrees, True, key=lambda r: relu_error(r) <= error)
    return degrees[position] if position < len(degrees) else None
