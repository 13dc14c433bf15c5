"""The L1 error: cut points for exact integrals, or else a curve's frames, cut further."""

import heapq
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

from gmpy2 import mpq, mpz

from ...claims.checker import rational_interval
from ...claims.claim import TIGHT
from ...claims.deviation import Deviation
from ...kernel import limits
from ...kernel.arithmetic.numbers import ZERO, magnitude, read_number, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Range
from ...kernel.rules.integral import part_integral, smooth_parts
from ...kernel.rules.model import Frame
from ..cells.closers import enclosure_cost, expanded_degree
from ..cells.models import frame_for, within_allowance
from ..points.evaluation import approximate
from ..points.geometry import cut_point, length
from ..points.rationals import bisected, simplest_between
from ..proof.certificate import Json, Proof, write_point
from ..tactic import NoProof, Unknown
from .curve import Curve
from .leaves import Leaf

_PIECEWISE_POLYNOMIAL = {"relu", "floor", "product", "polynomial"}
_EXACT_DEGREE = 16
_MOST_PIECES = 2**14
_MOST_STEPS = 6000  # of the floors together; the replay models each
_MOST_CUTS = 120
_EIGHTHS = [-7, -2, 3, 6]  # where a model is sampled
_EFFORT = 100_000  # past it, the enclosure is left wider


class TooManyPieces(Unknown):
    pass


def has_l1(deviation: Deviation) -> bool:
    domain = deviation.domain
    return domain.dimension == 1 == len(deviation.errors) and len(domain.hypotheses) == 2


def add_l1(deviation: Deviation, proof: Proof, curve: Curve | None) -> None:
    """Add the data for the figure, or else the reason why there is none."""
    try:
        with proof.tentatively():
            proof.data |= _l1_data(deviation, proof, curve)
    except (NoProof, Rejected) as failure:
        if Poly.sum(end.poly for end in deviation.domain.hypotheses) != Poly.of(0):
            proof.data["no_l1"] = "pieces" if isinstance(failure, TooManyPieces) else "models"


def _l1_data(deviation: Deviation, proof: Proof, curve: Curve | None) -> Json:
    """That of a short piecewise polynomial can be exact."""
    (error,), terms = deviation.errors, proof.terms
    if not (upper := read_number(proof.data["error"]["upper"])):
        return {"zero_l1": True}
    if terms.gates([error]) <= _PIECEWISE_POLYNOMIAL:
        parts = [leaf.errors[0] for leaf in curve.leaves()[:16]] if curve else []
        if all((expanded_degree(terms, part) or 0) <= _EXACT_DEGREE for part in parts):
            with suppress(Rejected):
                values = rational_interval(deviation.domain)
                return {"l1": integral_points(proof, error, values, upper, _MOST_PIECES)}
    area = Area(curve or Curve(proof, deviation, TIGHT), 20 if deviation.bound is None else 6)
    with suppress(Unknown):
        area.refine()
    return {"frames": area.data()}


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
    return simplest_between(*bisected(lambda x: value([x])[0] * first > 0, a, b, (b - a) / 2**32))


class Part(NamedTuple):
    """Roughly what a frame adds to the integral, and to the width of its enclosure."""

    frame: Frame
    area: mpq
    width: mpq


class Area:
    def __init__(self, curve: Curve, bits: int) -> None:
        """The enclosure's width is to be about 2^-bits of it."""
        self.curve, self.bits, self._parts = curve, bits, dict[Leaf, Part | None]()
        if sum(self.curve.refiner.steps(leaf) for leaf in self._leaves()) > _MOST_STEPS:
            raise TooManyPieces(f"the integrand has over {_MOST_STEPS} steps")

    def refine(self) -> None:
        """Cut the coarsest leaves, for as long as the effort allows."""
        heap, numbers = list[tuple[bool, mpq, int, Leaf]](), count()
        area, width, new = ZERO, ZERO, self._leaves()
        for _ in range(_MOST_CUTS if self.bits > 16 else _MOST_CUTS // 8):
            for leaf in new:
                part = self._parts[leaf] = self._part(leaf)
                heapq.heappush(
                    heap, (bool(part), -part.width if part else ZERO, next(numbers), leaf)
                )
                area, width = (area + part.area, width + part.width) if part else (area, width)
            allowed = area * two_to(-self.bits - 2)
            if not heap or (heap[0][0] and width <= allowed):
                return
            leaf = heapq.heappop(heap)[-1]
            part = self._parts.pop(leaf)
            if leaf.children:
                return
            if part is None and leaf.ratios:
                raise Unknown("only an expansion encloses the integrand")
            area, width = (area - part.area, width - part.width) if part else (area, width)
            is_resolved = part and part.width < part.area / 8
            shortfall = magnitude(part.width / allowed) if part and is_resolved and allowed else 0
            new = [leaf for leaf in self.curve.refine(leaf, shortfall) if length(leaf.values)]
            new = [leaf] if any(child.supposed for child in new) else new

    def data(self) -> Json:
        leaves, frames = self._leaves(), []
        if not leaves:
            raise Unknown("the domain is one point")
        for leaf in leaves:
            if (part := self._parts.get(leaf) or self._part(leaf)) is None:
                raise Unknown("the integrand could not be enclosed")
            frames.append([write_number(part.frame.high), *part.frame[2:]])
        bits = self.bits + 4  # each change of sign takes a share of the width
        return {"low": write_number(leaves[0].values.low), "bits": bits, "frames": frames}

    def _leaves(self) -> list[Leaf]:
        nodes = [node for roots in self.curve.roots.values() for r in roots for node in r.nodes()]
        if not all(node.chart.is_plain for node in nodes):
            raise Unknown("the integrand is singular at an irrational end")
        # A sliver counts whole, and not by the values that are supposed for its floor.
        last = (n for n in nodes if not n.supposed and all(c.supposed for c in n.children))
        leaves = (leaf for leaf in last if length(leaf.values))
        return sorted(leaves, key=lambda leaf: leaf.values.low)

    def _part(self, leaf: Leaf) -> Part | None:
        (low, high), (error,) = leaf.values[:2], leaf.errors
        frame = leaf.fit if isinstance(leaf.fit, Frame) else self.curve.refiner.frame(leaf)
        if (steps := self.curve.refiner.steps(leaf)) > 1:
            decay = max(magnitude(steps / (high - low)), 3)
            return Part(frame_for(low, high, frame.precision - 12, 0, 0, decay), ZERO, ZERO)
        with suppress(Rejected), within_allowance():
            ball = self.curve.refiner.modeller(frame).plain(error).ball
            places = [abs(k) for k in _EIGHTHS] if frame.anchor else _EIGHTHS
            mean = mpq(sum(abs(_at_eighths(ball.coefficients, k)) for k in places), len(places))
            unit = two_to(ball.exponent) * (high - low)
            return Part(frame, max(mean - ball.radius, ZERO) * unit, 2 * ball.radius * unit)
        return None


def _at_eighths(coefficients: list[mpz], count: int) -> mpz:
    value = mpz(0)
    for c in reversed(coefficients):
        value = (value * count >> 3) + c
    return value
