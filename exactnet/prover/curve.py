"""The greatest error in one variable, by branch and bound on models.

The domain is cut into leaves, each with a model of the error or an expansion at one end. The same
models then prove the upper bound, and give the L1 error.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from gmpy2 import mpq, mpz

from ..claims.deviation import Deviation
from ..kernel.arithmetic.balls import Ball
from ..kernel.arithmetic.interval import round_down
from ..kernel.arithmetic.numbers import ONE, ZERO, floor, magnitude, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.arithmetic.scales import UNIT
from ..kernel.errors import Rejected, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact, Range, within
from ..kernel.rules.cover import Obligation
from ..kernel.rules.expansion import Approach, Expander, approach_to
from ..kernel.rules.model import Frame, Modeller
from ..kernel.rules.region import Box, is_affine
from ..kernel.terms import variable
from .bends import next_bend
from .boxing import Boxing
from .gluing import closed, glue, hull
from .heights import Height, Ratio
from .line import (
    MOST_BITS,
    Doubt,
    Landmarks,
    breakpoint_in,
    expand_move,
    frame_for,
    middle,
    model_move,
    sized,
    within_allowance,
)
from .outcomes import GaveUp
from .proof import Json, Proof
from .sampling import simple_point
from .search import Search

_MOST_DEPTH = 200
_POLE_BITS = 48  # a leaf so short for its place, and still without a model, holds a pole
_FEW_STEPS = 4  # of a floor, so few that they are cut before anything is modelled
_COUNTS = (4, 4, 6, 10, 14, 18)  # of an expansion's terms, as it fails again and again


class Unbounded(GaveUp):
    def __init__(self, approach: Approach) -> None:
        super().__init__("the error is unbounded")
        self.approach = approach


class Expansion(NamedTuple):
    approach: Approach
    least: mpq
    size: int


@dataclass(eq=False)
class Leaf:
    """An interval, with the errors and then their scales as they simplify there.

    A `tail` runs from its one point to infinity, on that side. Once cut, a leaf has `children`.
    """

    case: Deviation
    values: Range
    polys: list[Poly]
    depth: int = 0
    tail: int = 0
    decay: int = 3
    extra: int = 0  # bits, for cancellation that the samples did not show
    todo: Obligation | None = None
    fit: Frame | Expansion | None = None
    tries: int = 0  # of expansions, here and on the leaves that it was cut from
    ratios: list[Ratio] = field(default_factory=list)
    upper: mpq | None = None
    is_sharp: bool = False
    move: Json = None
    children: list[Leaf] = field(default_factory=list)

    @property
    def errors(self) -> list[Poly]:
        return self.polys[: len(self.polys) // 2]

    def pairs(self) -> Iterator[tuple[Poly, Poly]]:
        return zip(self.errors, self.polys[len(self.errors) :], strict=True)

    def leaves(self) -> Iterator[Leaf]:
        stack = [self]
        while stack:
            leaf = stack.pop()
            stack += reversed(leaf.children)
            if not leaf.children:
                yield leaf

    def point(self, share: mpq) -> mpq | None:
        """Where its bands are at this share of their way. None is infinite."""
        low, high = self.values[:2]
        if isinstance(self.fit, Expansion):
            (centre, side, far, reach), least, _ = self.fit
            s = least + share * (reach - least)
            return (centre + side / s if s else None) if far else centre + side * s
        if self.fit is not None and self.fit.anchor > 0:
            return high + share * (low - high)
        return low + share * (high - low)


class Peak(NamedTuple):
    height: mpq
    x: mpq | None
    leaf: Leaf


class Curve:
    """`spans` has, for each interval of the domain, the roots of its trees from left to right."""

    def __init__(self, proof: Proof, deviation: Deviation, tolerance: mpq, effort: int) -> None:
        self.proof, self.terms, self.deviation = proof, proof.terms, deviation
        self.tolerance, self.search = tolerance, Search(proof, effort)
        self.end_bits = 36 - magnitude(tolerance)
        self.ceiling: mpq | None = None  # a bound that is all that needs to be shown
        self.spans: dict[Deviation, list[Leaf]] = {}
        self._heap: list[tuple[bool, mpq, int, int, Leaf]] = []
        self._numbers, self._landmarks = count(), dict[tuple[Poly, ...], Landmarks]()
        self._bounded: set[Approach] = set()
        for case in deviation.cases:
            self.spans[case] = self._roots(case)
        self.peak, self._cancelling = Peak(ZERO, None, self.spans[deviation.cases[0]][0]), ZERO
        self.sampled = max(self._sample(case) for case in deviation.cases)

    def leaves(self) -> list[Leaf]:
        return [leaf for roots in self.spans.values() for root in roots for leaf in root.leaves()]

    @property
    def inside(self) -> mpq:
        """A point of the domain."""
        (ends,) = hull(self.terms, self.deviation.cases[0].domain, self.end_bits, outer=False)
        return simple_point(ends)

    @property
    def threshold(self) -> mpq:
        """A leaf that cannot pass this needs no more work."""
        return max(self.peak.height * (1 + self.tolerance * 5 / 8), self.ceiling or ZERO)

    def climb(self) -> None:
        """Refine until the peak is within the tolerance, or the ceiling is decided."""
        for leaf in self.leaves():
            if leaf.upper is None:
                self._enter(leaf)
        while self._heap and (self.ceiling is None or self.peak.height <= self.ceiling):
            leaf = heapq.heappop(self._heap)[-1]
            if leaf.children or (leaf.upper is not None and leaf.upper <= self.threshold):
                continue
            if leaf.ratios and not leaf.is_sharp:
                self.sharpen(leaf, self.threshold, self.tolerance / 4)
                self._push(leaf)
            else:
                self.refine(leaf, self._shortfall(leaf))

    def sharpen(self, leaf: Leaf, enough: mpq, tolerance: mpq) -> None:
        self.search.spend(sum(len(ratio.error.row) ** 2 for ratio in leaf.ratios) // 2)
        self._record(leaf, [ratio.sharp(enough, tolerance) for ratio in leaf.ratios])
        leaf.is_sharp = True

    def refine(self, leaf: Leaf, shortfall: int) -> list[Leaf]:
        """Replace a leaf whose models are so many bits too coarse, and return the new ones."""
        if leaf.depth > _MOST_DEPTH:
            raise GaveUp("a cell could not be settled, however small")
        if leaf.decay == 3 and leaf.extra < MOST_BITS and self._is_rounded(leaf):
            leaf.extra, parts = 2 * leaf.extra + max(shortfall, 16), [leaf]
        elif leaf.decay > 3 and isinstance(leaf.fit, Frame):
            leaf.decay, parts = 3, [leaf]
        elif leaf.tail:
            parts = self._extended(leaf)
        else:
            parts = self._cut(leaf, self._cut_form(leaf))
            if isinstance(leaf.fit, Frame) and shortfall > leaf.fit.order * 5 // 4:
                halves = [(p, variable(0) - middle(*p.values[:2])) for p in parts if _has_length(p)]
                parts = [p for p in parts if not _has_length(p)]
                parts += [quarter for part, form in halves for quarter in self._cut(part, form)]
        return [new for part in parts for new in self._enter(part)]

    def prove(self, bound: mpq, effort: int, *, attained: bool = False) -> None:
        """Add the lemmas for this bound. A leaf whose own model fails is left to the search."""
        accuracy = max(-magnitude(max(bound - self.peak.height, bound * self.tolerance)), 0)
        search = Search(self.proof, effort, min(accuracy, self._bits()), attained=attained)
        for case, roots in self.spans.items():
            goal, lemmas = case.within(bound), []
            if _is_point(case):  # its facts read no variable
                search.prove([], goal.facts)
                continue
            for root in roots:
                if root.tail:
                    reach = abs(root.values.low)
                    lemmas.append(Boxing(self.proof, effort).prove_tail(goal, root.tail, reach))
                    continue
                moves, stack = [], [root]
                while stack:
                    leaf = stack.pop()
                    stack += reversed(leaf.children)
                    moves += [leaf.move] if leaf.children else self._closing(leaf, bound, search)
                lemmas.append(self.proof.add_cover([root.values], goal.facts, moves))
            glue(self.proof, goal, lemmas, [root.values.low for root in roots[1:]])

    def modeller(self, frame: Frame) -> Modeller:
        return self.proof.table.modeller(0, frame)

    def frame(self, leaf: Leaf, anchor: int = 0) -> Frame:
        low, high = leaf.values[:2]
        return frame_for(low, high, self._bits() + leaf.extra, leaf.depth, anchor, leaf.decay)

    def obligation(self, leaf: Leaf) -> Obligation:
        if leaf.todo is None:
            goals = [Fact(">=", poly) for poly in leaf.polys]
            leaf.todo = Obligation.of(self.terms, Box((leaf.values,)), goals)
        return leaf.todo

    def _roots(self, case: Deviation) -> list[Leaf]:
        (ends,), polys = hull(self.terms, case.domain, self.end_bits, outer=True), [*case.errors]
        polys += case.scales
        known = max((abs(end) for end in ends[:2] if end is not None), default=ZERO)
        reach = two_to(max(int(floor(known).bit_length()), 1) + 1)
        low, high = (
            -reach if ends.low is None else ends.low,
            reach if ends.high is None else ends.high,
        )
        core = Leaf(
            case, Range(low, high, ends.low_open, ends.high_open or ends.high is None), polys
        )
        left = [Leaf(case, Range(low, low), polys, tail=-1)] if ends.low is None else []
        right = [Leaf(case, Range(high, high), polys, tail=1)] if ends.high is None else []
        return [*left, self._swept(core), *right]

    def _swept(self, root: Leaf) -> Leaf:
        todo = self.obligation(root)
        root.polys = [fact.poly for fact in todo.simplified()]
        if pieces := self.search.swept(todo):
            root.move, decay = ["pieces"], max(len(pieces).bit_length() - 2, 3)
            root.children = [Leaf(root.case, part, polys, decay=decay) for part, polys in pieces]
        return root

    def _sample(self, case: Deviation) -> mpq:
        """A first idea of the error's size, and of how much cancels in it."""
        (ends,), found = hull(self.terms, case.domain, self.end_bits, outer=False), ZERO
        low, high = closed(ends, mpq(4))[:2]
        if high - low > 64 and low < 8 and high > -8:
            low, high = max(low, mpq(-16)), min(high, mpq(16))
        leaves = [leaf for root in self.spans[case] for leaf in root.leaves() if not leaf.tail]
        for share in (mpq(15, 16), mpq(9, 16), mpq(3, 32), mpq(11, 32), mpq(23, 32)):
            x = low + share * (high - low)
            leaf = next((leaf for leaf in leaves if x < leaf.values.high), leaves[-1])
            for error, scale in leaf.pairs():
                with suppress(Rejected):
                    size, cancelling = sized(self.terms, error, [x], 128)
                    if unit := evaluate(self.terms, scale, [x], 128).low:
                        found = max(found, size / unit)
                        self._cancelling = max(self._cancelling, cancelling / unit)
            if found and share == mpq(9, 16):
                break
        return found

    def _bits(self) -> int:
        """How many bits of the summands the models should keep."""
        height = max(self.sampled, self.peak.height)
        slack = height * self.tolerance
        if self.ceiling is not None:
            slack = max(slack, min(self.ceiling - height, height / 256 or self.ceiling))
        return max(magnitude(self._cancelling) - magnitude(slack), 0) + 10 if slack else 64

    def _enter(self, leaf: Leaf) -> list[Leaf]:
        """Model a new leaf, or else the parts between its few breakpoints."""
        stack, entered = [leaf], []
        while stack:
            leaf = stack.pop()
            if (bend := self._bend(leaf, _FEW_STEPS)) is not None:
                stack += self._cut(leaf, bend)
                continue
            leaf.fit, leaf.ratios, leaf.upper, leaf.is_sharp = None, [], None, False
            self._fit(leaf)
            self._push(leaf)
            entered.append(leaf)
        return entered

    def _push(self, leaf: Leaf) -> None:
        """Leaves that are about as high count as equal, and then the deepest goes first."""
        rough = round_down(leaf.upper or ZERO, 3 - magnitude(self.tolerance))
        entry = leaf.upper is not None, -rough, -leaf.depth, next(self._numbers), leaf
        heapq.heappush(self._heap, entry)

    def _record(self, leaf: Leaf, heights: list[Height]) -> None:
        leaf.upper, best = max(height.upper for height in heights), max(heights)
        if best.lower > self.peak.height or (self.peak.x is None and not self.peak.height):
            self.peak = Peak(max(best.lower, ZERO), leaf.point(best.share), leaf)

    def _fit(self, leaf: Leaf) -> None:
        """Give the leaf its bands and a first upper bound, if it can have any."""
        low, high = leaf.values[:2]
        self.search.spend(20)
        if leaf.tail:
            self._expand(leaf, Approach(ZERO, leaf.tail, True, 1 / abs(low)), ZERO)
        elif low == high or all(_is_flat(error, scale) for error, scale in leaf.pairs()):
            self._record(leaf, [self._at_end(leaf, share) for share in (ZERO, ONE)])
        elif not self._model(leaf, 0):
            landmarks = self.landmarks(leaf)
            for anchor in landmarks.anchors(low, high, self._precision(leaf)):
                if self._model(leaf, anchor):
                    return
                self._expand(leaf, *approach_to(low if anchor < 0 else high, False, low, high))
            for centre in () if leaf.ratios else landmarks.far_centres(low, high):
                self._expand(leaf, *approach_to(centre, True, low, high))
            if not leaf.ratios and high - low < two_to(-_POLE_BITS) * abs(high + low):
                raise GaveUp("the error seems to have a pole")

    def _precision(self, leaf: Leaf) -> int:
        return 2 * self._bits() + 64 + 2 * leaf.depth

    def _at_end(self, leaf: Leaf, share: mpq) -> Height:
        point, sizes = [leaf.values.high if share else leaf.values.low], []
        for error, scale in leaf.pairs():
            size, unit = (
                evaluate(self.terms, p, point, self.proof.precision) for p in (error, scale)
            )
            sizes.append(abs(size) * unit.inverse() if unit.low > 0 else size * 0)
        return Height(max(size.low for size in sizes), max(size.high for size in sizes), share)

    def _model(self, leaf: Leaf, anchor: int) -> bool:
        frame = self.frame(leaf, anchor)
        self.search.spend(100 + frame.order * (len(self.landmarks(leaf).atoms) + 2))
        with suppress(Rejected), within_allowance():
            self._offer(leaf, frame, [self._ratio(self.modeller(frame), *p) for p in leaf.pairs()])
            return True
        return False

    def _ratio(self, modeller: Modeller, error: Poly, scale: Poly) -> Ratio:
        if scale == Poly.of(1) or not error.coefficients:
            return Ratio(modeller.band(modeller.plain(error).ball), None, self.end_bits)
        top, bottom = modeller.reduced(error), modeller.reduced(scale)
        require(top.power >= bottom.power, "the relative error is not seen to be bounded")
        balls = modeller.balls.shifted(top.ball, top.power - bottom.power), bottom.ball
        length = max(len(ball.coefficients) for ball in balls)
        above, below = (modeller.band(_padded(ball, length)) for ball in balls)
        require(min(below.row) > 2 * below.radius, "the target is not separated from zero")
        return Ratio(above, below, self.end_bits)

    def _expand(self, leaf: Leaf, approach: Approach, least: mpq) -> None:
        counts, terms = _COUNTS if approach.far else _COUNTS[:3], self.terms
        size = counts[min(leaf.tries, len(counts) - 1)]
        leaf.tries += 1
        self.search.spend(6 * size**2 * (len(self.landmarks(leaf).atoms) + 2))
        try:
            with within_allowance():
                expander, bands = Expander(terms, 0, approach, size, self._bits() + 64), []
                for error, scale in leaf.pairs():
                    ratio = terms.product(error, terms.inverse(scale))
                    bands.append(expander.band(expander.expand(ratio), UNIT, least))
        except Rejected:
            if not least and leaf.tries > 1:
                self._require_bounded(leaf, Approach(*approach[:3]))
            return
        ratios = [Ratio(band, None, self.end_bits) for band in bands]
        self._offer(leaf, Expansion(approach, least, size), ratios)

    def _offer(self, leaf: Leaf, fit: Frame | Expansion, ratios: list[Ratio]) -> None:
        """Take these bands, unless the leaf has sharper ones."""
        if not leaf.ratios or max(r.noise for r in ratios) < max(r.noise for r in leaf.ratios):
            leaf.fit, leaf.ratios = fit, ratios
            self._record(leaf, [ratio.crude() for ratio in ratios])

    def _require_bounded(self, leaf: Leaf, approach: Approach) -> None:
        if approach not in self._bounded:
            self._bounded.add(approach)
            with suppress(Rejected), within_allowance():
                if leaf.case.near(approach) is None:
                    raise Unbounded(approach)

    def _is_rounded(self, leaf: Leaf) -> bool:
        """Whether the models' radii are mostly rounding, which smaller leaves would not lessen."""
        if not isinstance(leaf.fit, Frame):
            return False
        models = list(map(self.modeller(leaf.fit).model, leaf.errors))
        return all(m.analytic and len(m.ball.coefficients) <= leaf.fit.order // 2 for m in models)

    def _shortfall(self, leaf: Leaf) -> int:
        noise = max((ratio.noise for ratio in leaf.ratios), default=ZERO)
        if not noise or leaf.upper is None or noise > leaf.upper / 8:
            return 0
        return magnitude(noise) - magnitude(max(self.threshold - self.peak.height, noise / 2**64))

    def landmarks(self, leaf: Leaf) -> Landmarks:
        if (key := tuple(leaf.polys)) not in self._landmarks:
            self._landmarks[key] = Landmarks(self.terms, leaf.polys, 0, [])
        return self._landmarks[key]

    def _bend(self, leaf: Leaf, most_steps: int | None = None) -> Poly | None:
        branching = (atom.gate in ("relu", "floor") for atom in self.landmarks(leaf).atoms)
        if leaf.tail or not any(branching):
            return None
        cell = self.obligation(leaf).cell
        for name, (z, *_) in cell.undecided.items() if most_steps else ():
            if self.terms.atoms[name].gate == "floor" and is_affine(z):
                low, high, *_ = cell.region.bounds(z)
                if high - low > _FEW_STEPS:
                    return None
        return next_bend(cell)

    def _cut_form(self, leaf: Leaf) -> Poly:
        low, high = leaf.values[:2]
        if low == high:
            raise GaveUp("the error at a point could not be enclosed")
        if (bend := self._bend(leaf)) is not None:
            return bend
        if isinstance(leaf.fit, Expansion) and leaf.fit.approach.far:
            centre, side, _, reach = leaf.fit.approach
            if low < (beyond := centre + 2 * side / reach) < high:
                return variable(0) - beyond
        if isinstance(leaf.fit, Frame):
            modeller = self.modeller(leaf.fit)
            if all(modeller.model(error).analytic for error in leaf.errors) and not leaf.fit.anchor:
                return variable(0) - middle(low, high)
            if (x := breakpoint_in(modeller, leaf.errors)) is not None:
                return variable(0) - x
        return variable(0) - self.landmarks(leaf).cut(low, high, self._precision(leaf))

    def _cut(self, leaf: Leaf, form: Poly) -> list[Leaf]:
        leaf.move, parts = self.search.cut(self.obligation(leaf), form)
        for todo in parts:
            polys, values = [fact.poly for fact in todo.simplified()], todo.cell.region.ranges[0]
            child = Leaf(leaf.case, values, polys, leaf.depth + 1, todo=todo)
            child.tries, child.extra = leaf.tries, leaf.extra
            leaf.children.append(child)
        leaf.ratios = []
        return leaf.children.copy()

    def _extended(self, tail: Leaf) -> list[Leaf]:
        """The tail starts further out, and what it leaves is a new tree."""
        near, roots = tail.values.low, self.spans[tail.case]
        far = near * max(abs(near) / 32, mpq(2))
        values = Range(min(near, far), max(near, far), high_open=True)
        root = self._swept(Leaf(tail.case, values, tail.polys))
        tail.values, tail.depth = Range(far, far), tail.depth + _MOST_DEPTH // 12
        roots.insert(1 if tail.tail < 0 else len(roots) - 1, root)
        return [*root.leaves(), tail]

    def _closing(self, leaf: Leaf, bound: mpq, search: Search) -> list[Json]:
        def facts(polys: list[Poly]) -> list[Fact]:
            pairs = zip(polys[: len(polys) // 2], polys[len(polys) // 2 :], strict=True)
            return [fact for error, scale in pairs for fact in within(error, scale * bound)]

        def todo() -> Obligation:
            cell, goals, _ = self.obligation(leaf)
            return Obligation(cell, facts([goal.poly for goal in goals]))

        fit, is_below = leaf.fit, leaf.upper is not None and leaf.upper <= bound
        if is_below and all(_is_flat(error, scale) for error, scale in leaf.pairs()):
            return [["run"]]
        with suppress(Rejected, Doubt), within_allowance():
            if is_below and isinstance(fit, Frame):
                move = model_move(self.modeller(fit), facts(leaf.polys))
                return [move, *search.at_anchor(todo(), move, 0)] if fit.anchor else [move]
            if is_below and isinstance(fit, Expansion):
                place = leaf.values, fit.approach.centre, fit.approach.far, fit.size
                move = expand_move(self.terms, 0, *place, self._bits() + 64, facts(leaf.polys))
                return [move, *search.at_anchor(todo(), move, 0)]
        return search.settle(todo()) if self._is_smooth(leaf) else search.solve(todo())

    def _is_smooth(self, leaf: Leaf) -> bool:
        return leaf.todo is None or not leaf.todo.cell.undecided


def _is_point(case: Deviation) -> bool:
    return any(fact.relation == "=" for fact in case.domain.hypotheses)


def _is_flat(error: Poly, scale: Poly) -> bool:
    return is_affine(error) and scale.is_constant


def _has_length(leaf: Leaf) -> bool:
    return leaf.values.low < leaf.values.high


def _padded(ball: Ball, length: int) -> Ball:
    zeros = [mpz(0)] * (length - len(ball.coefficients))
    return ball._replace(coefficients=ball.coefficients + zeros)
