"""The greatest error in one variable, by branch and bound on models.

The domain is cut into leaves, each with a model of the error or an expansion at one end. The same
models then prove the upper bound, and give the L1 error.
"""

import heapq
from contextlib import suppress
from itertools import count, pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...claims.sequent import Goal
from ...kernel import limits
from ...kernel.arithmetic.interval import Interval, round_down
from ...kernel.arithmetic.numbers import ZERO, magnitude
from ...kernel.errors import Rejected
from ...kernel.evaluation import Valuation
from ...kernel.facts import Fact, Range
from ...kernel.rules.cover import Obligation
from ...kernel.rules.model import Frame
from ...kernel.rules.steps import Lemma
from ...kernel.terms import variable
from ..cells.boxing import Boxing
from ..cells.models import Doubt, Expansion, sized, within_allowance
from ..cells.search import Search
from ..probes import is_piecewise_linear
from ..proof.certificate import Json, Proof
from ..proof.writer import Transcript
from ..smt.tactic import decide
from ..tactic import Unknown
from .gluing import Span, glue
from .heights import Height
from .leaves import Leaf, bounded, is_point, paired, roots_for
from .refinement import Refiner

_SHARES = [mpq(15, 16), mpq(9, 16), mpq(3, 32), mpq(11, 32), mpq(23, 32)]  # where to sample
_MODERATE = 2**64
_MOST_EXTENSIONS = 14  # of one tail


class Peak(NamedTuple):
    """The error reaches this height at, or beside, a point of the leaf. None is infinite."""

    height: mpq
    place: mpq | None
    leaf: Leaf


class Curve:
    """`roots` has, for each interval of the domain, its trees from left to right."""

    def __init__(self, proof: Proof, deviation: Deviation, tolerance: mpq) -> None:
        self.proof, self.terms, self.deviation = proof, proof.terms, deviation
        self.tolerance, self.end_bits = tolerance, 36 - magnitude(tolerance)
        self.refiner = Refiner(Search(proof), self.end_bits)
        self.ceiling: mpq | None = None  # a bound that is all that needs to be shown
        self.roots = {case: roots_for(case, self.end_bits) for case in deviation.cases}
        self._heap: list[tuple[bool, mpq, int, int, Leaf]] = []
        self._numbers, self.sampled, self.cancelling = count(), ZERO, ZERO
        for root in (root for roots in self.roots.values() for root in roots if not root.tail):
            self.refiner.sweep(root)
            self._sample(root)
            self.peak = Peak(ZERO, root.values.low, root)

    def leaves(self) -> list[Leaf]:
        roots = (root for roots in self.roots.values() for root in roots)
        return [leaf for root in roots for leaf in root.nodes() if not leaf.children]

    @property
    def threshold(self) -> mpq:
        """A leaf that cannot pass this needs no more work."""
        return max(self.peak.height * (1 + self.tolerance * 5 / 8), self.ceiling or ZERO)

    def climb(self) -> None:
        """Refine until the peak is within the tolerance, or the ceiling is decided."""
        self._enter([leaf for leaf in self.leaves() if leaf.upper is None])
        while self._heap and (self.ceiling is None or self.peak.height <= self.ceiling):
            leaf = heapq.heappop(self._heap)[-1]
            if leaf.children or (leaf.upper is not None and leaf.upper <= self.threshold):
                continue
            if self.proof.expected and leaf.ratios and isinstance(leaf.fit, Frame):
                self._believe(leaf, self.proof.expected)
            elif leaf.ratios and not leaf.is_sharp:
                self._try_limit(leaf)
                self.sharpen(leaf, self.threshold, self.tolerance / 4)
                self._push(leaf)
            else:
                self.refine(leaf, self._shortfall(leaf))

    def sharpen(self, leaf: Leaf, enough: mpq, tolerance: mpq) -> None:
        self.refiner.search.spend(sum(len(ratio.error.row) ** 2 for ratio in leaf.ratios) // 2)
        leaf.is_sharp = True
        self._record(leaf, [ratio.sharp(enough, tolerance) for ratio in leaf.ratios])

    def refine(self, leaf: Leaf, shortfall: int) -> list[Leaf]:
        """Replace a leaf whose bands are so many bits too wide, and return the new ones."""
        return self._enter(
            self._extended(leaf) if leaf.tail else self.refiner.refine(leaf, shortfall)
        )

    def prove(self, bound: mpq, *, attained: bool = False) -> None:
        """Add the lemmas for this bound. A leaf whose own bands fail is left to the search."""
        accuracy = max(-magnitude(max(bound - self.peak.height, bound * self.tolerance)), 0)
        search = Search(self.proof, min(accuracy, self.refiner.bits), attained=attained)
        for case, roots in self.roots.items():
            goal = case.within(bound)
            if is_point(case):  # its facts read no variable
                search.prove([], goal.facts)
                continue
            spans = []
            for root in roots:
                if root.tail:
                    spans.append(Span(self._tail_lemma(root, goal)))
                    continue
                moves = [
                    m for n in root.nodes() for m in n.moves or self._closing(n, bound, search)
                ]
                facts = bounded([fact.poly for fact in root.obligation().goals], bound)
                lemma, (_, origin, side) = (
                    self.proof.add_cover([root.values], facts, moves),
                    root.chart,
                )
                spans.append(
                    Span(lemma, None if root.chart.is_plain else (variable(0) - origin) * side)
                )
            joints = [
                b.values.low if b.chart.is_plain else a.values.high for a, b in pairwise(roots)
            ]
            glue(self.proof, goal, spans, joints)

    def _believe(self, leaf: Leaf, height: mpq) -> None:
        """If the error is known to be no higher, the leaf's bands need only be narrow enough."""
        upper = height + 2 * max(ratio.noise for ratio in leaf.ratios)
        if upper <= self.threshold:
            leaf.upper, leaf.is_sharp = upper, True
        else:
            self.refine(leaf, self._shortfall(leaf))

    def _sample(self, root: Leaf) -> None:
        """A first idea of the error's size, and of how much cancels in it."""
        low, high = root.values[:2]
        if high - low > 64 and low < 8 and high > -8:
            low, high = max(low, mpq(-16)), min(high, mpq(16))
        for tried, share in enumerate(_SHARES if root.chart.is_plain else ()):
            # Where very much cancels at one point, another may show a greater error.
            if self.sampled and (tried > 1 or self.cancelling < self.sampled * _MODERATE):
                return
            x = low + share * (high - low)
            leaf = next((leaf for leaf in root.children if x < leaf.values.high), root)
            valuation = Valuation(self.terms, [[x]], 128)
            for error, scale in paired(leaf.polys):
                with suppress(Rejected):
                    size, cancelling = sized(valuation, error)
                    if unit := Interval.of(valuation.column(scale)[0]).low:
                        self.sampled = max(self.sampled, size / abs(unit))
                        self.cancelling = max(self.cancelling, cancelling / abs(unit))

    def _enter(self, leaves: list[Leaf]) -> list[Leaf]:
        height = max(self.sampled, self.peak.height, self.proof.expected or ZERO)
        slack = height * self.tolerance
        if self.ceiling is not None:
            slack = max(slack, min(self.ceiling - height, height / 256 or self.ceiling))
        if slack:
            self.refiner.bits = max(magnitude(self.cancelling) - magnitude(slack), 0) + 4
            # A witness must show the error through all that cancels.
            needed = min(self.refiner.bits + 64, limits.PRECISION)
            self.proof.precision = max(self.proof.precision, needed)
        parts = [part for leaf in leaves for part in self.refiner.smooth_parts(leaf)]
        for leaf in parts:
            leaf.upper, leaf.is_sharp = None, False
            if heights := self.refiner.fit(leaf):
                self._record(leaf, heights)
            self._push(leaf)
        return parts

    def _push(self, leaf: Leaf) -> None:
        """Leaves that are about as high count as equal, and then the deepest goes first."""
        rough = round_down(leaf.upper or ZERO, 3 - magnitude(self.tolerance))
        rank = 1 if leaf.tail else -leaf.depth
        entry = leaf.upper is not None, -rough, rank, next(self._numbers), leaf
        heapq.heappush(self._heap, entry)

    def _record(self, leaf: Leaf, heights: list[Height]) -> None:
        leaf.upper, best = max(height.upper for height in heights), max(heights)
        if best.lower > self.peak.height and not leaf.supposed:
            self.peak = Peak(best.lower, leaf.point(best.share), leaf)
        elif best.lower > self.threshold and leaf.is_sharp:
            raise Unknown("the error at a jump could not be told from that beside it")

    def _try_limit(self, leaf: Leaf) -> None:
        """An expansion's limit is exact, however wide its band."""
        if isinstance(leaf.fit, Expansion) and not leaf.fit.least and not leaf.supposed:
            place = leaf.point(ZERO)
            with suppress(Rejected), within_allowance():
                limit = leaf.case.near(leaf.chart.towards(place, leaf.fit.approach.side))
                if limit is not None and limit.low > self.peak.height:
                    self.peak = Peak(limit.low, place, leaf)

    def _shortfall(self, leaf: Leaf) -> int:
        noise = max((ratio.noise for ratio in leaf.ratios), default=ZERO)
        if not noise or leaf.upper is None or noise > leaf.upper / 8:
            return 0
        room = self.threshold - max(self.peak.height, self.proof.expected or ZERO)
        return magnitude(noise) - magnitude(max(room, noise / 2**64))

    def _extended(self, tail: Leaf) -> list[Leaf]:
        """The tail starts further out, and what it leaves is a new tree."""
        if tail.depth > _MOST_EXTENSIONS:
            raise Unknown("the error could not be bounded towards infinity")
        if tail.depth >= 2 and self._is_staircase(tail):
            tail.upper = ZERO  # its steps go on for ever, so it is left to the floors' definitions
            return []
        near, roots = tail.values.low, self.roots[tail.case]
        far = near * max(abs(near) / 8, mpq(4))
        values = Range(min(near, far), max(near, far), high_open=True)
        root = Leaf(tail.case, tail.chart, values, tail.polys)
        self.refiner.sweep(root)
        tail.values, tail.depth = Range(far, far), tail.depth + 1
        roots.insert(1 if tail.tail < 0 else len(roots) - 1, root)
        return [*(root.children or [root]), tail]

    def _is_staircase(self, tail: Leaf) -> bool:
        return "floor" in self.terms.gates(tail.polys) and is_piecewise_linear(
            self.terms, tail.polys
        )

    def _tail_lemma(self, tail: Leaf, goal: Goal) -> int:
        reach = abs(tail.values.low)
        far = Fact(">=" if tail.tail > 0 else ">", tail.tail * variable(0) - reach)
        if self._is_staircase(tail):
            with suppress(Unknown), self.proof.tentatively():
                decide(self.proof, [Lemma([far], goal.facts)], self.proof.budget.left // 2)
                return Transcript(self.proof).write(self.proof.recall([far], goal.facts))
        return Boxing(self.proof).prove_tail(goal._replace(hypotheses=(far,)), tail.tail, reach)

    def _closing(self, leaf: Leaf, bound: mpq, search: Search) -> list[Json]:
        def todo() -> Obligation:
            cell, goals, _ = leaf.obligation()
            return Obligation(cell, bounded([goal.poly for goal in goals], bound))

        if leaf.upper is not None and leaf.upper <= bound:
            if leaf.is_flat:
                return [["run"]]
            fit, fitter, facts = leaf.fit, self.refiner.fitter(leaf), bounded(leaf.polys, bound)
            with suppress(Rejected, Doubt), within_allowance():
                if fit is not None:
                    if not (isinstance(fit, Frame) and self.refiner.has_room(leaf, fit, bound)):
                        fitter.check(fit, facts)
                    move = fitter.move(fit, len(facts))
                    move[-1] = [places for ratio in leaf.ratios for places in ratio.valleys()]
                    is_whole = isinstance(fit, Frame) and not fit.anchor
                    return [move] if is_whole else [move, *search.at_anchor(todo(), move, 0)]
        if search.attained and (
            moves := search.by_signs(leaf.obligation().cell.region, bounded(leaf.polys, bound))
        ):
            return moves
        return search.solve(todo()) if leaf.obligation().cell.undecided else search.settle(todo())
