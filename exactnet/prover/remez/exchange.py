"""Remez's exchange, from several starts, keeping the best bound found on each side."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ZERO, magnitude
from ..tactic import Unknown
from .correction import corrections
from .levelled import Form, levelled
from .linear import Real, divided_differences, from_newton, horner, real
from .peaks import Grid, Peak, Pole, Quotient, Sample, alternating, height, operations
from .target import short

log = logging.getLogger("exactnet.progress")
_MOST_STEPS = 400
_PATIENCE = 8  # steps that narrow neither bound
_DAMPINGS = (0, 1 / 2, 3 / 4, 15 / 16)


class Noise(Exception):
    """The error is too small to be seen at the precision of the target's values."""

    def __init__(self, quotient: Quotient) -> None:
        self.quotient = quotient


class Exchange:
    """`best` has the least error so far. The errors of `pivot` at `points` bound all others below.

    A denominator must also be positive at the `gaps`, which are values of u outside the domain,
    and must hardly change across each of the `bridges`, which span the target's jumps.
    """

    def __init__(
        self, grid: Grid, form: Form, tolerance: mpq, bits: int, *, is_quiet: bool = False
    ) -> None:
        self.grid, self.form, self.tolerance, self._is_quiet = grid, form, real(tolerance), is_quiet
        self.gaps: Sequence[Real] = ()
        self.bridges: Sequence[tuple[Real, Real]] = ()
        self.best = self.pivot = Quotient([0], [1])
        self.peaks: list[Peak] = []
        self.points: list[Peak] = []
        self.upper, self.lower = real("inf"), real(0)
        size = max(abs(sample.value) * sample.weight for row in grid.rows for sample in row)
        self._noise = size / tolerance / 2 ** (bits - 24)

    @property
    def is_done(self) -> bool:
        return bool(self.upper <= self.lower * (1 + self.tolerance))

    def run(self) -> None:
        """A best approximation may have a lower type, and then alternates less often."""
        powers, poles = self.form
        if all(len(row) == 1 for row in self.grid.rows) and len(self.grid.rows) <= len(powers):
            _, nodes, values, _ = zip(*self.grid.samples, strict=True)
            raise Noise(Quotient(from_newton(nodes, divided_differences(nodes, values)), [1]))
        if self.bridges and powers and not any(span.far for span in self.grid.spans):
            self._from_starts(Form(powers))  # which may be as near to a jump as anything is
        for defect in range(0 if self.is_done else min(len(powers), poles + 1)):
            self._from_starts(Form(powers[: len(powers) - defect], poles - defect))
            if self.is_done or len(self.best.denominator) > 1:
                break
        if not self.is_done:
            self._offer(Quotient([0], [1]), (), self.tolerance / 16)
        if poles and not self.is_done:
            self._from_corrections()

    def _from_starts(self, form: Form) -> None:
        for reference in self._references(form):
            with suppress(Pole):
                self.descend(form, levelled(form, reference, None, self.tolerance / 64), reference)
            if self.is_done:
                return

    def _from_corrections(self) -> None:
        """Each has no pole, and is better than the last, until one alternates often enough."""
        powers, poles = self.form
        for quotient in corrections(self.grid, self.form, self.best, self.gaps):
            if self.is_done:
                return
            with suppress(Pole):
                peaks = self._offer(quotient, (), real(2) ** -12)
                for defect in range(min(len(powers), poles + 1, 3)):
                    form = Form(powers[: len(powers) - defect], poles - defect)
                    chosen = alternating(peaks, form.size)
                    if len(chosen) == form.size and 4 * min(map(height, chosen)) > self.upper:
                        reference = [peak.sample for peak in chosen]
                        near = None if defect else quotient.denominator
                        self.descend(
                            form, levelled(form, reference, near, self.tolerance), reference
                        )
                        break

    def descend(self, form: Form, quotient: Quotient, reference: Sequence[Sample]) -> None:
        peaks, idle, level = self._offer(quotient, reference, real(2) ** -8), 0, 0
        for _ in range(_MOST_STEPS):
            chosen, bounds = alternating(peaks, form.size), (self.lower, self.upper)
            top, least = max(map(height, peaks)), min(map(height, chosen))
            spread = min(top / least - 1, 1) if len(chosen) == form.size else 1
            if self.is_done or idle > _PATIENCE or spread < self.tolerance / 4:
                return
            if len(chosen) < form.size:  # the level was 0
                reference = _with_highest(reference, peaks)
                quotient = levelled(form, reference, None, self.tolerance / 64)
                peaks, idle = self._offer(quotient, reference, real(2) ** -8), idle + 1
                continue
            reference = [peak.sample for peak in chosen]
            # Where many peaks are about as high, the level creeps, and they must be told apart.
            accuracy = max(min(spread**4, abs(1 - level / least)) / 2**10, self.tolerance / 16)
            level = least
            quotient, peaks = self._step(form, quotient, chosen, accuracy)
            is_worse = max(map(height, peaks)) >= top and (self.lower, self.upper) == bounds
            idle += is_worse

    def _step(
        self, form: Form, quotient: Quotient, chosen: Sequence[Peak], accuracy: Real
    ) -> tuple[Quotient, list[Peak]]:
        """A full step may bring in a pole. A damped one leaves the errors partly as they were."""
        for damping in _DAMPINGS:
            reference = [
                sample._replace(weight=sample.weight / abs(real(error, 53)) ** damping)
                for sample, error in (chosen if damping else ())
            ] or [peak.sample for peak in chosen]
            with suppress(Pole):
                found = levelled(form, reference, quotient.denominator, self.tolerance / 64)
                return found, self._offer(found, [peak.sample for peak in chosen], accuracy)
        raise Pole

    def _offer(self, quotient: Quotient, reference: Sequence[Sample], accuracy: Real) -> list[Peak]:
        divisor = partial(horner, quotient.denominator)
        is_steep = any(abs(divisor(a) / divisor(b) - 1) > self.tolerance for a, b in self.bridges)
        if is_steep or not all(divisor(u) > 0 for u in self.gaps):
            raise Pole
        if all(abs(quotient.error(s)) <= self._noise for row in self.grid.rows for s in row):
            raise Noise(quotient)
        peaks = self.grid.peaks(quotient, reference, accuracy)
        if not peaks:
            raise Unknown("the target is too small or too large for the search's floating point")
        top, chosen = max(map(height, peaks)), alternating(peaks, self._needed(quotient))
        least = min(map(height, chosen)) if len(chosen) == self._needed(quotient) else 0
        if accuracy > self.tolerance / 8 and top < max(least, self.lower) * (1 + 4 * accuracy):
            return self._offer(quotient, [peak.sample for peak in chosen], self.tolerance / 16)
        if top * (1 + 2 * accuracy) < self.upper:
            self.best, self.peaks, self.upper = quotient, peaks, top * (1 + 2 * accuracy)
        if least > self.lower:
            self.pivot, self.points, self.lower = quotient, chosen, least
        self.grid.budget.spend(operations(self.form.size**2 + self.form.poles**3))
        if not self._is_quiet:
            report(self.lower, self.upper)
        return peaks

    def _needed(self, quotient: Quotient) -> int:
        """How often its error must alternate, to bound the whole form's below."""
        powers, poles = self.form
        if powers and self.form.has_gaps:
            return self.form.size
        if not powers:
            return 1
        top, bottom = (len(part) - 1 for part in quotient)
        return max(powers[-1] + bottom, poles + top if any(quotient.numerator) else 0) + 2

    def _references(self, form: Form) -> Iterator[list[Sample]]:
        for start in [_greedy, _chebyshev] if form.poles else [_chebyshev]:
            if len(reference := start(self.grid, form.size)) == form.size:
                yield reference


def report(lower: Real, upper: Real) -> None:
    if log.isEnabledFor(logging.INFO):
        ends = (format(real(end), ".7g") for end in (lower, upper))
        log.info("the least error seems to be from %s to %s", *ends)


def _with_highest(reference: Sequence[Sample], peaks: Sequence[Peak]) -> list[Sample]:
    new = max(peaks, key=height).sample
    old = min(reference, key=lambda sample: abs(sample.x - new.x))
    return [new if sample is old else sample for sample in reference]


def _chebyshev(grid: Grid, count: int) -> list[Sample]:
    """Slightly skewed, since a symmetric target may have the level 0 on a symmetric reference."""
    lengths = [mpq(8) if span.far else span.high - span.low for span in grid.spans]
    points, total = set[mpq](), sum(lengths, ZERO)
    for k in range(count):
        angle = math.pi / 2 * (k / (count - 1) if k < count - 1 else 1 - 0.1 / count)
        place = total * short(math.sin(angle) ** 2)
        for span, length in zip(grid.spans, lengths, strict=True):
            if place <= length:
                x = span.high - length + place if span.far < 0 else span.low + place
                bits = 40 + max(magnitude(x) - magnitude(length), 0)
                points.add(min(max(short(x, bits), span.low), span.high))
                break
            place -= length
    if len(points) < count:  # the domain is a few points
        return grid.samples[:count]
    return list(map(grid.sample, sorted(points)))


def _greedy(grid: Grid, count: int) -> list[Sample]:
    """The nodes of Thiele's continued fraction, each where the last fraction was worst.

    They crowd towards a singularity much as the best approximation's peaks do.
    """
    samples, nodes = grid.samples, list[Sample]()
    # At each sample, value q - p and q, for the last two fractions p/q.
    rows = [(s, -real(1), real(0), s.value, real(1)) for s in samples]
    node = max(samples, key=lambda sample: abs(sample.value) * sample.weight)
    last = None
    while len(nodes) < count and rows:
        nodes.append(node)
        _, residual, _, older, _ = next(row for row in rows if row[0] is node)
        term = -(1 if last is None else node.u - last) * older / residual
        rows = [
            (s, term * r + factor * r0, term * q + factor * q0, r, q)
            for s, r, q, r0, q0 in rows
            if s is not node
            for factor in [1 if last is None else s.u - last]
        ]
        last = node.u
        if rows:
            node = max(rows, key=lambda row: abs(row[1] / row[2]) * row[0].weight)[0]
    return sorted(nodes, key=lambda sample: sample.x)
