"""Giving a leaf its bands, by a model or an expansion, and refining it where they are too wide."""

from contextlib import suppress
from functools import partial
from itertools import islice

from gmpy2 import mpq, mpz

from ...claims.approach import Towards
from ...kernel.arithmetic.balls import Ball
from ...kernel.arithmetic.numbers import ONE, ZERO, floor, magnitude, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.arithmetic.scales import UNIT
from ...kernel.errors import Rejected, require
from ...kernel.evaluation import evaluate
from ...kernel.facts import within
from ...kernel.rules.cover import apply_move
from ...kernel.rules.expansion import Approach
from ...kernel.rules.model import Frame, Modeller
from ...kernel.rules.pieces import Piece, joint_pieces
from ...kernel.rules.region import is_affine
from ...kernel.terms import variable
from ..cells.bends import next_bend
from ..cells.models import MOST_BITS, Expansion, Fit, Fitter, frame_for, within_allowance
from ..cells.search import Search
from ..cells.singularities import Landmarks, breakpoint_in, middle
from ..points.geometry import length
from ..tactic import NoProof, Unknown
from .heights import Height, Ratio
from .leaves import Leaf, paired

_MOST_DEPTH = 200
_MOST_HASTE = 4
_WIDE_ORDER, _SHALLOW = 32, 6  # on a wide leaf, a high order costs less than the cuts that it saves
_WIDE = 6  # no series of a step-like function converges on half of this
_SLIVER_BITS = 40  # a leaf so short, for its place, holds a jump or a pole
_FEW_STEPS = 4  # of a floor, so few that they are cut before anything is modelled
_SWEPT_STEPS = 48  # and so few that they are all cut at once
_COUNTS = (4, 4, 6, 10, 14, 18)  # of an expansion's terms, as it fails again and again
_MOST_NEAR_TERMS = 10
_MANY_BITS = 200  # of cancellation, which an expansion may undo exactly


class Unbounded(Unknown):
    def __init__(self, towards: Towards) -> None:
        super().__init__("the error is unbounded")
        self.towards = towards


class Refiner:
    """Models keep `bits` of their summands. Heights are worked out to `height_bits`."""

    def __init__(self, search: Search, height_bits: int) -> None:
        self.search, self.proof, self.terms = search, search.proof, search.proof.terms
        self.bits, self.height_bits = 64, height_bits
        self._fitters: dict[tuple[Poly, ...], Fitter] = {}
        self._bounded: set[Towards] = set()

    def fitter(self, leaf: Leaf) -> Fitter:
        if (fitter := self._fitters.get(key := tuple(leaf.polys))) is None:
            landmarks = Landmarks(self.terms, leaf.polys, 0, divisors=leaf.scales)
            fitter = self._fitters[key] = Fitter(self.proof, landmarks, self.bits)
        fitter.bits = self.bits
        return fitter

    def modeller(self, frame: Frame) -> Modeller:
        return self.proof.table.modeller(0, frame)

    def frame(self, leaf: Leaf, anchor: int = 0) -> Frame:
        low, high = leaf.values[:2]
        frame = frame_for(low, high, self.bits + leaf.extra, leaf.depth, anchor, leaf.decay)
        if leaf.decay or leaf.depth > _SHALLOW:
            return frame
        return frame._replace(order=max(frame.order, min(self.bits, _WIDE_ORDER)))

    def steps(self, leaf: Leaf) -> mpq:
        """About how many pieces the floors with affine arguments give it."""
        atoms = self._landmarks_of(leaf).atoms
        forms = (a.arguments[0] for a in atoms if a.gate == "floor" and is_affine(a.arguments[0]))
        slopes = (abs(form.coefficients[((-1, 1),)]) for form in forms)
        return max(slopes, default=ZERO) * length(leaf.values)

    def sweep(self, root: Leaf) -> None:
        """Simplify a new tree's terms, and list its pieces if it has many gates."""
        if not root.tail:
            root.polys = [fact.poly for fact in root.obligation().simplified()]
            self._add_pieces(root, self.search.swept(root.obligation()) or [])

    def smooth_parts(self, leaf: Leaf) -> list[Leaf]:
        """The leaf, or else the parts between its few breakpoints."""
        stack, parts = [leaf], []
        while stack:
            leaf = stack.pop()
            if (bend := self._bend(leaf)) is not None and self.steps(leaf) <= _FEW_STEPS:
                stack += self._cut(leaf, bend)
            else:
                parts.append(leaf)
        return parts

    def fit(self, leaf: Leaf) -> list[Height]:
        """Give the leaf its bands, and return first bounds from them. There may be none."""
        leaf.frame, leaf.fit, leaf.ratios, (low, high) = None, None, [], leaf.values[:2]
        self.search.spend(20)
        if any(
            error.coefficients and not scale.coefficients for error, scale in paired(leaf.polys)
        ):
            raise Unknown("the target is 0 on an interval")
        fitter, counts = self.fitter(leaf), [_COUNTS[min(leaf.tries, len(_COUNTS) - 1)]]
        if leaf.tail:
            self._try(leaf, Expansion(Approach(ZERO, leaf.tail, True, 1 / abs(low)), ZERO, *counts))
        elif low == high or leaf.is_flat:
            return [self._at_end(leaf, share) for share in (ZERO, ONE)]
        else:
            near = [min(counts[0], _MOST_NEAR_TERMS)]
            for fit in fitter.fits(leaf.values, leaf.depth, partial(self.frame, leaf), near):
                if leaf.ratios and isinstance(fit, Expansion):
                    continue
                self._try(leaf, fit)
                if leaf.ratios and not self._is_bent(leaf):
                    break
            if not leaf.ratios and high - low < two_to(-_SLIVER_BITS - 8) * abs(high + low):
                raise Unknown("the error seems to have a pole")
            if self.bits + leaf.extra > _MANY_BITS:
                for fit in islice(fitter.far_fits(leaf.values, 16, counts), 1):
                    self._try(leaf, fit)
        heights = [ratio.crude() for ratio in leaf.ratios]
        if heights and _is_sliver(leaf) and isinstance(leaf.fit, Frame) and not leaf.fit.anchor:
            # At a jump, the error at one point may pass all that lies beside it.
            with suppress(Rejected):
                heights += [self._at_end(leaf, share)._replace(upper=ZERO) for share in (ZERO, ONE)]
        return heights

    def refine(self, leaf: Leaf, shortfall: int) -> list[Leaf]:
        """The leaves to fit in place of a finite one, whose bands are so many bits too wide."""
        if leaf.depth > _MOST_DEPTH or not length(leaf.values):
            raise Unknown("a cell could not be settled, however small")
        if isinstance(leaf.fit, Frame) and leaf.decay:
            leaf.decay = 0
            return [leaf]
        if leaf.frame and leaf.extra < MOST_BITS and self._is_rounded(leaf, leaf.frame):
            leaf.extra = 2 * leaf.extra + min(max(shortfall, 16), 128)
            return [leaf]
        if (bend := self._bend(leaf)) is not None:
            if self.steps(leaf) > _SWEPT_STEPS or len(leaf.obligation().cell.waiting) > 64:
                return self._cut(leaf, bend)
            return self._add_pieces(leaf, list(joint_pieces(self.terms, leaf.polys, leaf.values)))
        if self._suppose(leaf):
            return leaf.children
        parts = self._cut(leaf, variable(0) - self._cut_point(leaf))
        if isinstance(leaf.fit, Frame) and self._is_far_off(leaf, leaf.fit, shortfall):
            halves = [(part, variable(0) - middle(*part.values[:2])) for part in parts]
            return [quarter for part, form in halves for quarter in self._cut(part, form)]
        return parts

    def _is_far_off(self, leaf: Leaf, frame: Frame, shortfall: int) -> bool:
        """Whether halves would fail too. Halving gains about a bit for each order."""
        if shortfall:
            return shortfall > frame.order * 5 // 4
        gates = self._landmarks_of(leaf).gates
        return length(leaf.values) > _WIDE and bool(gates & {"erf", "erfc", "sigmoid"})

    def _add_pieces(self, leaf: Leaf, pieces: list[Piece]) -> list[Leaf]:
        leaf.moves = [["pieces"]] if pieces else []
        for values, polys in pieces:
            child = leaf.add_child(values, polys)
            child.decay = max(1 - magnitude(length(values) / max(ONE, length(leaf.values) / 16)), 0)
        return leaf.children

    def _cut(self, leaf: Leaf, form: Poly) -> list[Leaf]:
        move, parts = self.search.cut(leaf.obligation(), form)
        leaf.moves, leaf.ratios = [move], []
        return [leaf.add_cell(todo) for todo in parts]

    def _suppose(self, leaf: Leaf) -> bool:
        """On a sliver around an irrational jump, take each of the floor's two values in turn."""
        if not (isinstance(leaf.fit, Frame) and _is_sliver(leaf)):
            return False
        todo, modeller = leaf.obligation(), self.modeller(leaf.fit)
        for name, (z, *_) in todo.cell.undecided.items():
            with suppress(NoProof, Rejected):
                values = modeller.values(modeller.plain(z))
                if self.terms.atoms[name].gate == "floor" and floor(values.low) < floor(
                    values.high
                ):
                    level = write_number(mpq(floor(values.low)))
                    move = ["either", self.proof.poly(Poly.unknown(name)), level]
                    side, *cases = apply_move(self.proof.table, todo, move)
                    leaf.moves = [move, *self.search.settle(side)]
                    for case in cases:
                        leaf.add_cell(case).supposed = True
                    return True
        return False

    def _at_end(self, leaf: Leaf, share: mpq) -> Height:
        point, sizes = [leaf.values.high if share else leaf.values.low], []
        for pair in paired(leaf.polys):
            size, unit = (evaluate(self.terms, poly, point, self.proof.precision) for poly in pair)
            sizes.append(abs(size) * unit.inverse() if unit.low > 0 else size * 0)
        return Height(max(size.low for size in sizes), max(size.high for size in sizes), share)

    def _try(self, leaf: Leaf, fit: Fit) -> None:
        """The leaf takes the fit's bands, unless it has better ones."""
        fitter, earlier = self.fitter(leaf), (leaf.frame, leaf.fit, leaf.ratios)
        fitter.pay_for(fit)
        if isinstance(fit, Expansion):
            self._expand(leaf, fit)
            return
        leaf.frame = fit
        with suppress(Rejected), within_allowance():
            modeller = self.modeller(fit)
            leaf.fit, leaf.ratios = fit, [self._ratio(modeller, *p) for p in paired(leaf.polys)]
        if earlier[2] and (leaf.fit is not fit or not self._is_analytic(leaf, fit)):
            leaf.frame, leaf.fit, leaf.ratios = earlier

    def _is_bent(self, leaf: Leaf) -> bool:
        """A ReLU whose argument touches 0 at an end is only decided from there."""
        if not (leaf.depth and isinstance(leaf.fit, Frame) and not leaf.fit.anchor):
            return False
        return "relu" in self._landmarks_of(leaf).gates and not self._is_analytic(leaf, leaf.fit)

    def _is_analytic(self, leaf: Leaf, frame: Frame) -> bool:
        return all(self.modeller(frame).model(error).analytic for error in leaf.errors)

    def has_room(self, leaf: Leaf, frame: Frame, bound: mpq) -> bool:
        """Whether the bound is so far above the leaf's that its own models must show it."""
        modeller, room = self.modeller(frame), bound - (leaf.upper or ZERO)
        for (error, scale), ratio in zip(paired(leaf.polys), leaf.ratios, strict=True):
            is_plain = not (frame.anchor or any(modeller.model(p).growth for p in (error, scale)))
            if is_plain and 16 * ratio.noise + bound * two_to(16 - frame.precision) < room:
                continue
            power = modeller.reduced(scale).power if ratio.scale else 0
            least = ratio.scale.values.low if ratio.scale else ONE
            for goal in within(error, scale * bound):
                (_, radius, exponent, _), own, growth, *_ = modeller.reduced(goal.poly)
                if own != power or growth or 2 * radius * two_to(exponent) >= room * least:
                    return False
        return True

    def _ratio(self, modeller: Modeller, error: Poly, scale: Poly) -> Ratio:
        if (scale.is_constant and scale.constant == 1) or not error.coefficients:
            return Ratio(modeller.band(modeller.plain(error).ball), None, self.height_bits)
        bottom = modeller.reduced(scale)
        require(abs(bottom.ball.coefficients[0]) > bottom.ball.radius, "the target may be 0")
        balls = modeller.in_units(modeller.reduced(error, bottom.power), bottom).ball, bottom.ball
        count = max(len(ball.coefficients) for ball in balls)
        above, below = (modeller.band(_padded(ball, count)) for ball in balls)
        require(min(below.row) > 2 * below.radius, "the target may be 0")
        return Ratio(above, below, self.height_bits)

    def _expand(self, leaf: Leaf, fit: Expansion) -> None:
        (approach, least, _), terms, leaf.tries = fit, self.terms, leaf.tries + 1
        try:
            with within_allowance():
                expander, ratios = self.fitter(leaf).expander(fit), []
                for error, scale in paired(leaf.polys):
                    z = expander.expand(terms.product(error, terms.inverse(scale)))
                    ratios.append(Ratio(expander.band(z, UNIT, least), None, self.height_bits))
        except Rejected:
            if not least and leaf.tries > 1:
                end = None if approach.far else approach.centre
                self._require_bounded(leaf, leaf.chart.towards(end, approach.side))
            return
        if not leaf.ratios or max(r.noise for r in ratios) < max(r.noise for r in leaf.ratios):
            leaf.fit, leaf.ratios = fit, ratios

    def _require_bounded(self, leaf: Leaf, towards: Towards) -> None:
        if towards not in self._bounded:
            self._bounded.add(towards)
            with suppress(Rejected), within_allowance():
                if leaf.case.near(towards) is None:
                    raise Unbounded(towards)

    def _is_rounded(self, leaf: Leaf, frame: Frame) -> bool:
        """Whether the models' radii may be mostly rounding, which no cut would lessen."""
        modeller, (indices, atoms) = self.modeller(frame), self.terms.reachable(leaf.polys)
        with suppress(Rejected), within_allowance():
            names = [*atoms, *(-1 - index for index in indices)]
            parts = [
                model.ball for n in names if not (model := modeller.model(Poly.unknown(n))).growth
            ]
            largest = max((part.norm.bit_length() + part.exponent for part in parts), default=0)
            for model in map(modeller.model, leaf.errors):
                coefficients, radius, exponent, _ = model.ball
                is_short = model.analytic and len(coefficients) <= frame.order // 2
                is_faint = radius.bit_length() + exponent <= largest - frame.precision + 10
                is_lost = bool(leaf.ratios) or radius << 8 > model.ball.norm
                if radius and is_lost and (is_short or (is_faint and not model.growth)):
                    return True
        return False

    def _landmarks_of(self, leaf: Leaf) -> Landmarks:
        return self.fitter(leaf).landmarks

    def _bend(self, leaf: Leaf) -> Poly | None:
        branches = self._landmarks_of(leaf).gates & {"relu", "floor"}
        return next_bend(leaf.obligation().cell) if branches and not leaf.tail else None

    def _cut_point(self, leaf: Leaf) -> mpq:
        low, high = leaf.values[:2]
        if isinstance(leaf.fit, Expansion) and leaf.fit.approach.far:
            centre, side, _, reach = leaf.fit.approach
            if low < (beyond := centre + 2 * side / reach) < high:
                return beyond
        if isinstance(leaf.fit, Frame):
            if self._is_analytic(leaf, leaf.fit) and not leaf.fit.anchor:
                return middle(low, high)
            if (near := breakpoint_in(self.modeller(leaf.fit), leaf.errors)) is not None:
                return near
        precision, haste = self.fitter(leaf).precision(leaf.depth), min(leaf.depth, _MOST_HASTE)
        return self._landmarks_of(leaf).cut(low, high, precision, haste)


def _is_sliver(leaf: Leaf) -> bool:
    return length(leaf.values) <= (1 + abs(leaf.values.low)) * two_to(-_SLIVER_BITS)


def _padded(ball: Ball, count: int) -> Ball:
    zeros = [mpz(0)] * (count - len(ball.coefficients))
    return ball._replace(coefficients=ball.coefficients + zeros)
