"""Theorem 2.1 and its relatives: choosing the stored values, and the evidence for the bound."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.claim import TIGHT
from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...claims.goals import Goals
from ...constructions.extraction import with_rounding
from ...constructions.staircase import Codes, Layout, quantised, staircase_graph
from ...errors import BadInput
from ...kernel.arithmetic.interval import Interval, root, round_down
from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size, magnitude, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.graph import Graph
from ...prover.points.evaluation import approximate
from ...prover.points.geometry import Point
from ...prover.points.rationals import rounded_up
from ...prover.proof.certificate import Json, Proof, write_point
from ...prover.supremum.cell_maximum import CellMaximum
from ...prover.supremum.maximise import relative, upper_bound
from ...prover.tactic import Counterexample, NoProof, Unknown
from ...prover.verdict import PROVED, REFUTED, assume, shown
from ...statements.theorems.modulus import increment
from ...statements.theorems.sampled_steps import Approximation
from ..entry import Values
from ..lipschitz import gradient, lipschitz_constant, prove_lipschitz, steep_pair, steepest
from .lookup import Lookup
from .staircase import StepDistance

_EFFORT = 3_600_000
_FAINT_BITS = 1024  # more precision, for an f that hardly varies


class Extent(NamedTuple):
    """Proved bounds on f, and points where it comes close to them."""

    low: mpq
    high: mpq
    lowest: Point
    highest: Point


class Approximator:
    """Builds the network for a claim and proves it. Both need the range of f, found only once."""

    def __init__(
        self, goals: Goals, proof: Proof, values: Values, *, root_exponential: bool
    ) -> None:
        claim, subject = goals.cited, goals.claim.subject
        if not isinstance(claim, Approximation) or subject is None:
            raise TypeError("this is not a claim about approximation")
        self.claim, self.proof, self.terms, self.goals = claim, proof, goals.terms, goals
        self.targets, self.layout = (
            claim.targets(goals).polys,
            Layout.of(values, root_exponential=root_exponential),
        )
        self.gate, self.normalisation = subject.gates[1], values["normalisation"]
        proof.precision = 128 + self.layout.word
        self._assume()
        self.extents = [self._extent(f) for f in self.targets]
        self._require_variation()
        self.tables = [self._table(index) for index in range(len(self.targets))]

    def graph(self) -> Graph:
        return with_rounding(staircase_graph(self.layout, self.tables), self.gate)

    def prove(self, goals: Goals) -> str:
        proof, deviation = self.proof, self.claim.deviation(goals)
        with suppress(NoProof), proof.tentatively():
            lookup, steps, moduli = Lookup(proof, self.layout, self.gate), [], []
            lookups = [lookup.prove(table) for table in self.tables]
            if [output for output, _ in lookups] != deviation.approximant.polys:
                raise Unknown("the network is not the usual construction")
            for index, (f, table) in enumerate(zip(self.targets, self.tables, strict=True)):
                distance = StepDistance(proof, f, self.layout.grid, table.values())
                steps.append(
                    {
                        "side": self.layout.grid.side,
                        "lookup": proof.poly(lookups[index][1]),
                        **distance.prove(),
                    }
                )
                moduli.append(self._moduli(index, distance.peak.point))
            proof.data |= {"steps": steps, "moduli": moduli}
            return PROVED
        return self._prove_directly(deviation)

    def _prove_directly(self, deviation: Deviation) -> str:
        """For any network: enclose its error, and compare that with an enclosure of the bound."""
        claim, proof = self.claim, self.proof
        maximum = CellMaximum.of(proof, deviation, TIGHT)
        upper = upper_bound(maximum, relative(TIGHT))
        moduli = [self._moduli(index, maximum.point) for index in range(len(self.targets))]
        proof.data["moduli"] = moduli
        bound, _ = claim.bound_and_slack(self.goals, proof.replayed())
        for point in maximum.nearby_points():
            if deviation.at(At(self.terms, point, proof.precision)).low > bound.high:
                proof.data["x"] = write_point(point)
                return REFUTED
        if upper > bound.low:
            raise Unknown("the error and the bound could not be told apart")
        proof.data["error"] = {
            "upper": write_number(upper),
            **maximum.witness(deviation),
        }
        return PROVED

    def _assume(self) -> None:
        claim, proof = self.claim, self.proof
        premises = self.goals.premises
        for premise in premises[:-1] if claim.lipschitz else premises:
            assume(proof, premise)
        if claim.lipschitz is None:
            return
        mu = self.goals.interpreter.constant(claim.lipschitz)
        try:
            with proof.budget.limited(5 * _EFFORT):
                prove_lipschitz(proof, self.targets[0], claim.cube, mu)
        except NoProof as failure:
            near = failure.point if isinstance(failure, Counterexample) else None
            pair = steep_pair(proof, self.targets[0], claim.cube, mu, near)
            if pair is None:
                raise Unknown("could not decide whether mu is a Lipschitz constant of f") from None
            raise BadInput(
                "mu is not a Lipschitz constant of f: f changes by more than mu times the distance "
                f"from {shown(pair[0])} to {shown(pair[1])}"
            ) from None

    def _extent(self, f: Poly) -> Extent:
        proof, varying = self.proof, f - f.constant
        maxima, spread = self._extremes(varying)
        if spread:
            size = abs(f.constant) + abs(maxima[1].height)
            proof.precision += max(magnitude(size / spread), 0)
        ends = []
        for maximum in maxima:
            # A narrow bump may yet be found, but a constant is not worth much effort.
            with proof.budget.limited(_EFFORT if spread else _EFFORT // 8):
                ends.append(upper_bound(maximum, lambda _: (spread or TIGHT) * TIGHT / 4))
        points = (maximum.point for maximum in maxima)
        return Extent(f.constant - ends[0], f.constant + ends[1], *points)

    def _extremes(self, f: Poly) -> tuple[list[CellMaximum], mpq]:
        """The peaks of -f and f, and how far apart f is seen to be there, which may be 0."""
        proof, cube, usual = self.proof, self.claim.cube, self.proof.precision
        for extra in (0, _FAINT_BITS):
            proof.precision = usual + extra
            maxima = [CellMaximum(proof, cube, [side]) for side in (-f, f)]
            low, high = (evaluate(self.terms, f, m.point, proof.precision) for m in maxima)
            if (high - low).low > (high - low).width * two_to(64):
                return maxima, (high - low).low
        proof.precision = usual
        return [CellMaximum(proof, cube, [side]) for side in (-f, f)], ZERO

    def _require_variation(self) -> None:
        """The bound's second summand pays for rounding, so it must be seen to be positive."""
        gaps = []
        for f, extent in zip(self.targets, self.extents, strict=True):
            low, high = (evaluate(self.terms, f, x, self.proof.precision) for x in extent[2:])
            gaps.append(abs(high - low))
        if not any(gap.low for gap in gaps) and any(
            extent[0] < extent[1] for extent in self.extents
        ):
            raise Unknown("f seems to be constant, but is not seen to be one rational number")

    def _table(self, index: int) -> Codes:
        f, extent, grid, bits = (
            self.targets[index],
            self.extents[index],
            self.layout.grid,
            self.layout.word,
        )
        enclosures = list(grid.corner_values(self.terms, f, self.proof.precision))
        samples = [y.middle if isinstance(y, Interval) else y for y in enclosures]
        low, high = min(samples), max(samples)
        lowest, highest = (evaluate(self.terms, f, x, self.proof.precision) for x in extent[2:])
        # The proof needs two points as far apart in value as any two samples.
        ends = [
            [side.low for side in grid.closure(grid.block_of(samples.index(sample)))]
            if beats
            else x
            for sample, beats, x in (
                (low, low < lowest.low, extent.lowest),
                (high, high > highest.high, extent.highest),
            )
        ]
        self.extents[index] = Extent(extent.low, extent.high, ends[0], ends[1])
        if self.normalisation == "paper":
            if (lowest, highest) != (Interval.of(extent.low), Interval.of(extent.high)):
                raise BadInput(
                    "normalisation=paper needs the least and greatest values of f as rationals"
                )
            spread = extent.high - extent.low
            return quantised(samples, samples[0] - spread, 2 * spread, bits, centred=False)
        if (
            high > low and max(bit_size(low), bit_size(high)) > bits + 64
        ):  # keep the last weights short
            margin = (high - low) * two_to(-bits - 16)
            low, high = -rounded_up(-low, margin), rounded_up(high, margin)
        return quantised(samples, low, high - low, bits, centred=True)

    def _moduli(self, index: int, worst: Point) -> Json:
        claim, proof, f, extent = (
            self.claim,
            self.proof,
            self.targets[index],
            self.extents[index],
        )
        radius = evaluate(
            self.terms, self.goals.interpreter.constant(claim.radius), (), proof.precision
        )
        reach = radius.low if not radius.width else radius.rounded(40).low
        starts, upper = [worst], ["range"]
        with suppress(NoProof, Rejected), proof.tentatively():
            if claim.lipschitz:
                raise Unknown("this bound is stated in mu, so the modulus need not be sharp")
            if claim.dimension == 1:
                box, difference = increment(self.terms, f, radius.high)
                maximum = CellMaximum(proof, box, [-difference, difference], bits=26)
                t, h = maximum.point
                starts.append([t * (1 - h)])
                with proof.budget.limited(_EFFORT):
                    upper = ["increment", write_number(upper_bound(maximum, relative(TIGHT)))]
            else:
                starts.append(steepest(proof, f, claim.cube).point)
                upper = ["lipschitz", write_number(lipschitz_constant(proof, f, claim.cube))]
        pairs = [pair for start in starts for pair in self._pairs(f, start, reach)]
        if claim.dimension == 1 and len(starts) > 1:
            pairs.append((starts[1], [starts[1][0] + min(h, reach)]))
        value = approximate(self.terms, [f], proof.precision)
        near = max(pairs, key=lambda pair: abs(value(pair[0])[0] - value(pair[1])[0]))
        return {
            "near": list(map(write_point, near)),
            "far": list(map(write_point, extent[2:])),
            "range": write_point(extent[:2]),
            "upper": upper,
        }

    def _pairs(self, f: Poly, start: Point, reach: mpq) -> list[tuple[Point, Point]]:
        """Pairs from `start`, at most sqrt(d) * reach apart: along diagonals and the gradient."""
        count = len(start)
        directions: list[Sequence[mpq]] = list(islice(product((ONE, -ONE), repeat=count), 64))
        slopes = gradient(self.proof, f, count)(start)
        if any(slopes):
            mean_square = Interval.of(sum((s * s for s in slopes), ZERO) / count)
            length = root(mean_square, 2, 32).high
            uphill = [round_down(abs(s) / length, 32) * (1 if s > 0 else -1) for s in slopes]
            directions += [uphill, [-u for u in uphill]]
        return [
            (
                start,
                [min(max(x + reach * u, ZERO), ONE) for x, u in zip(start, direction, strict=True)],
            )
            for direction in directions
        ]
