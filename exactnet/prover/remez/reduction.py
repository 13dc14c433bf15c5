"""Simpler problems with the same best approximation: known zeros, growth and symmetry taken out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from gmpy2 import get_context, mpq

from ...kernel.arithmetic.numbers import ONE, ZERO, magnitude, two_to
from ..points.rationals import simplest_between
from ..tactic import Unknown
from .levelled import Form
from .linear import (
    NOUGHT,
    Coefficients,
    Real,
    composed,
    exact,
    horner,
    log2,
    plus,
    real,
    times,
    trimmed,
)
from .peaks import Quotient, Sample
from .target import Span, Target

_LONGEST_ZERO = 2**64  # the denominator


@dataclass(frozen=True)
class Reduction:
    """The approximant is offset + factor r(u), where r has the form, and u is x or (x - centre)^2.

    The factor vanishes at the `zeros`, with their multiplicities, as a relative error demands.
    """

    target: Target
    spans: Sequence[Span]
    form: Form
    offset: Sequence[mpq] = (ZERO,)
    factor: Sequence[mpq] = (ONE,)
    centre: mpq | None = None
    zeros: Sequence[tuple[mpq, int]] = ()
    unbounded: int | None = None  # the least power in a numerator whose error grows without limit

    @staticmethod
    def of(target: Target, spans: Sequence[Span], form: Form) -> "Reduction":
        least = form.powers[0]
        found = Reduction(target, spans, Form([k - least for k in form.powers], form.poles))
        found = found._times(ZERO, least, 0)
        if found.form.has_gaps:
            return found._one_side()
        for hole in dict.fromkeys(target.holes):
            if order := found._order(hole):
                if hole.denominator > _LONGEST_ZERO:
                    raise Unknown(
                        f"the target seems to be 0 at an irrational point near {float(hole):.6g}, "
                        "so rational coefficients leave an unbounded relative error"
                    )
                zeros = [*found.zeros, (hole, order)]
                found = replace(found, zeros=zeros)._times(hole, order, order)
        found = found._bounded()
        found._require_bounded()
        return found

    def sample(self, x: mpq) -> Sample:
        value, weight = self.target.at(x)
        if any(self.offset):
            value -= horner(self.offset, x)
        if len(self.factor) > 1:
            factor = real(horner(self.factor, x))
            value, weight = value / factor, weight * abs(factor)
        return Sample(x, self.variable(x), value, weight)

    def values(self, places: Sequence[Real]) -> list[Real]:
        """Those of `sample`, at floats, where there is no offset. At a hole, it is the limit."""
        target, low, high = self.target, self.spans[0].low, self.spans[-1].high
        holes = {*target.holes, *([] if self.factor[0] else [ZERO])}
        bits = get_context().precision + 64 * bool(holes)
        found = target.values(places, bits)
        if self.factor[1:]:
            factor = [NOUGHT + c for c in self.factor]
            found = [value / horner(factor, x) for value, x in zip(found, places, strict=True)]
        for hole in holes:  # beside one, several terms of a series may cancel
            near, least = NOUGHT + (high - low) / 2**8, two_to(magnitude(high - low) - target.bits)
            inside = hole + (least if 2 * hole < low + high else -least)
            for k in (k for k, x in enumerate(places) if abs(x - hole) < near):
                x = exact(places[k]) if abs(places[k] - hole) > least else inside
                (value,) = target.values([x], bits + 5 * max(-magnitude(x - hole), 0))
                found[k] = value / horner(self.factor, x)
        return found

    def variable(self, x: mpq) -> Real:
        u = x if self.centre is None else (x - self.centre) ** 2
        bits = u.numerator.bit_length()
        return real(u, bits) if bits > get_context().precision else NOUGHT + u

    def gaps(self) -> list[Real]:
        """Values of u between the intervals of the domain."""
        pairs = [(a.high, b.low) for a, b in pairwise(self.spans) if a.part != b.part]
        if self.centre is not None and self.spans[0].low - self.centre > self.target.wide_margin:
            pairs.append((self.centre, self.spans[0].low))
        inner = (x for low, high in pairs for x in (low, *Span(low, high, 0).spread(32)))
        return list(map(self.variable, inner))

    def bridges(self) -> list[tuple[Real, Real]]:
        """Values of u at each jump, and beside it."""
        steps = (-self.target.margin, self.target.margin)
        return [(self.variable(x), self.variable(x + s)) for x in self.target.jumps for s in steps]

    def restored(self, quotient: Quotient) -> Quotient:
        """The approximant itself, with exact coefficients in x."""
        top, bottom = (list(map(exact, side)) for side in quotient)
        if self.centre is not None:
            square = times([-self.centre, ONE], [-self.centre, ONE])
            top, bottom = composed(top, square), composed(bottom, square)
        top = plus(times(self.offset, bottom), times(self.factor, top))
        return Quotient([mpq(c) for c in trimmed(top)], [mpq(c) for c in trimmed(bottom)])

    def mirrored(self, points: Sequence[mpq]) -> list[mpq]:
        images = [] if self.centre is None else [2 * self.centre - x for x in points]
        return sorted({*points, *images})

    def _times(self, root: mpq, order: int, lost: int) -> "Reduction":
        """With this power of x - root in the factor, and a numerator of `lost` fewer degrees."""
        factor: Coefficients = list(self.factor)
        for _ in range(order):
            factor = times(factor, [-root, ONE])
        powers = self.form.powers[: max(len(self.form.powers) - lost, 0)]
        # Dividing by the factor makes values cancel, so the samples go no nearer than they must.
        target = self.target
        needed = target.wide_margin * two_to(128 - target.bits)
        margin = target.margin if root in target.holes else needed
        spans = list(_without(self.spans, root, margin)) if order else self.spans
        return replace(self, factor=factor, spans=spans, form=self.form._replace(powers=powers))

    def _one_side(self) -> "Reduction":
        side = 1 if self.spans[-1].high >= -self.spans[0].low else -1
        spans = _without(self.spans, ZERO, ZERO)
        return replace(self, spans=[s for s in spans if (s.low + s.high) * side > 0] or self.spans)

    def _order(self, hole: mpq) -> int:
        """How fast the weight grows towards it."""
        step = self.target.margin
        for side in (1, -1):
            if any(span.low <= hole + 2 * side * step <= span.high for span in self.spans):
                near, far = (self.sample(hole + k * side * step).weight for k in (1, 2))
                return max(math.ceil(log2(near / far) - 0.1), 0)
        return 0

    def _bounded(self) -> "Reduction":
        """Towards infinity, the approximant must grow as the target does, and no faster."""
        ends = [span.high if span.far > 0 else span.low for span in self.spans if span.far]
        if not ends or not self.form.powers:
            return self
        found, (powers, poles) = self, self.form
        growth = math.floor(
            log2(self.sample(ends[-1] / 2).weight / self.sample(ends[-1]).weight) + 0.1
        )
        for _ in range(len(powers)):
            half, whole = (found.sample(ends[-1] / k) for k in (2, 1))
            degree = round(log2(whole.value / half.value))
            if not max(growth, 0) < degree < len(powers):
                break
            leading = mpq(whole.value) / whole.x**degree
            ends_of = sorted(leading * (1 + side * mpq(1, 2**40)) for side in (1, -1))
            term = times(found.factor, [*[ZERO] * degree, simplest_between(*ends_of)])
            found = replace(found, offset=plus(found.offset, term))
            poles = min(poles, len(powers) - 1 - degree)
        poles -= poles % 2 if ends[1:] else 0  # an odd denominator has a real zero
        form = Form(powers[: max(poles + growth + 1, 0)], poles)
        return replace(found, form=form, unbounded=len(form.powers) + len(self.factor) - 1)

    def _require_bounded(self) -> None:
        """Between two scales near a hole, or far out, the error of 0 must have settled."""
        margin, tests = self.target.margin, list[tuple[str, mpq, mpq]]()
        for span in self.spans:
            for end, side in ((span.low, 1), (span.high, -1)):
                if span.far == -side:
                    tests.append(("towards infinity", end, end / 2 ** (magnitude(end) // 2)))
                elif end - side * margin in self.target.holes:
                    inner = end + side * margin * 2**32
                    tests.append((f"near {float(end - side * margin):.6g}", end, inner))
        for place, *points in tests:
            last, earlier = (abs(s.value) * s.weight for s in map(self.sample, points))
            if last > 32 and last > earlier * 1.05:
                raise Unknown(f"the error of every member seems to be unbounded {place}")

    def symmetric(self) -> "Reduction":
        """An even or odd target, perhaps plus one term of the other parity, is solved in x^2."""
        spans, (powers, poles) = self.spans, self.form
        if powers and self.form.has_gaps:
            return self
        centre = (spans[0].low + spans[-1].high) / 2
        images = sorted((2 * centre - s.high, 2 * centre - s.low) for s in spans)
        half = [s for s in _without(spans, centre, ZERO) if centre <= s.low and centre < s.high]
        if (
            not (powers and half)
            or spans[0].far + spans[-1].far
            or images != [(s.low, s.high) for s in spans]
        ):
            return self
        hints = [x for x in self.target.hints if spans[0].low < x < spans[-1].high]
        points = [*hints, *(x for span in half[:32] for x in span.spread(7)[:12])]
        pairs = [(self.sample(x), self.sample(2 * centre - x)) for x in points if x != centre]
        small = max(abs(a.value) * a.weight for a, _ in pairs) / 2 ** (self.target.bits - 32)
        if any(abs(a.weight - b.weight) * abs(a.value) > small for a, b in pairs):
            return self
        for parity in (0, 1):
            # Twice the part of the other parity, over the power of x - centre that it may be.
            others = [
                (a.value - b.value * (-1) ** parity, (a.x - centre) ** (1 - parity))
                for a, b in pairs
            ]
            size = mpq(others[-1][0] / others[-1][1])
            size = size if abs(others[-1][0]) * pairs[-1][0].weight > small else ZERO
            misses = (
                abs(v - size * t) * a.weight for (v, t), (a, _) in zip(others, pairs, strict=True)
            )
            if max(misses) <= 4 * small and (not size or len(powers) > poles + 1 - parity):
                term = [size / 2] if parity else [-centre * size / 2, size / 2]
                form = Form(range((len(powers) + 1 - parity) // 2), poles // 2)
                offset = plus(self.offset, times(self.factor, term))
                found = replace(self, spans=half, form=form, offset=offset, centre=centre)
                return found._times(centre, parity, 0)
        return self


def _without(spans: Sequence[Span], point: mpq, margin: mpq) -> Iterator[Span]:
    for span in spans:
        if not span.low <= point <= span.high:
            yield span
            continue
        if span.low < point - margin:
            yield span._replace(high=point - margin, far=min(span.far, 0))
        if point + margin < span.high:
            yield span._replace(low=point + margin, far=max(span.far, 0))
