"""Choosing cut points that make the enclosure of an L1 distance tight."""

import heapq
from contextlib import suppress
from itertools import islice

from gmpy2 import mpq

from ...claims.claim import TIGHT
from ...kernel import limits
from ...kernel.arithmetic.numbers import ZERO, magnitude
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Range
from ...kernel.rules.integral import part_integral, smooth_parts
from ..cells.closers import enclosure_cost
from ..points.evaluation import approximate
from ..points.geometry import cut_point
from ..points.rationals import simplest_between
from ..proof.certificate import Json, Proof, write_point
from ..tactic import Unknown

_EFFORT = 100_000  # past it, the enclosure is left wider


class TooManyPieces(Unknown):
    pass


def integral_points(
    proof: Proof,
    poly: Poly,
    values: Range,
    scale: mpq = ZERO,
    most_pieces: int = limits.PIECES,
    *,
    signed: bool = False,
) -> Json:
    """Cut the part with the widest enclosure until the sum is tight. `scale` is about max|poly|."""
    terms, order = proof.terms, min(8 + max(-magnitude(scale), 0) // 3, 30)
    # Entries are (bounded, -width, low, high, lower end, piece); an unbounded part comes first.
    heap: list[tuple[bool, mpq, mpq, mpq, mpq, Poly]] = []
    points, lower, width = [], ZERO, ZERO

    def add(piece: Poly, low: mpq, high: mpq) -> None:
        nonlocal lower, width
        entry = (False, ZERO, low, high, ZERO, piece)
        with suppress(Rejected):
            part = part_integral(terms, piece, low, high, order, proof.precision, signed=signed)
            part = part.rounded(96) if part.width else part
            entry = (True, -part.width, low, high, part.low, piece)
        lower, width = lower + entry[4], width - entry[1]
        heapq.heappush(heap, entry)

    parts = list(islice(smooth_parts(terms, poly, values), most_pieces + 1))
    if len(parts) > most_pieces:
        raise TooManyPieces(f"the integrand has over {most_pieces} pieces")
    for low, high, piece in parts:
        add(piece, low, high)
    costs = (enclosure_cost(terms, terms.reachable([e[-1]])[1], 1, order) for e in heap[:16])
    for _ in range(_EFFORT // max(costs, default=1) + 4 * len(heap)):
        if not heap or (heap[0][0] and width <= abs(lower) * TIGHT / 2):
            break
        _, narrowness, low, high, counted, piece = heapq.heappop(heap)
        lower, width = lower - counted, width + narrowness
        points.append(_cut(proof, piece, low, high))
        add(piece, low, points[-1])
        add(piece, points[-1], high)
    if heap and not heap[0][0]:
        raise Unknown("the integrand could not be enclosed")
    return {"order": order, "points": write_point(sorted(points))}


def _cut(proof: Proof, piece: Poly, low: mpq, high: mpq) -> mpq:
    """Near a change of sign well inside the part, if there is one, and else near the middle."""
    value, margin = approximate(proof.terms, [piece], proof.precision), (high - low) / 2**16
    a, b = low + margin, high - margin
    first, last = value([a])[0], value([b])[0]
    if first * last >= 0:
        return cut_point(Range(low, high))
    if piece.degree == 1 and piece.unknowns() == {-1}:
        return -piece.constant / piece.coefficients[((-1, 1),)]
    for _ in range(32):
        middle = (a + b) / 2
        a, b = (middle, b) if value([middle])[0] * first > 0 else (a, middle)
    return simplest_between(a, b)
