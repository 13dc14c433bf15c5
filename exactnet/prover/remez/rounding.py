"""Coefficients that are floats: a near vector of their lattice, after Brisebarre and Chevillard."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import HALF, ZERO, floor, magnitude, two_to
from ..smt.lll import reduced
from ..tactic import Exhausted, Unknown
from .fit import Fit, floating
from .linear import Real, dot, horner, real
from .peaks import Grid, Pole, Quotient, Sample, height
from .target import Span, Target, short

Format = tuple[int, int, int]  # the significand's bits; the exponents of the least and of overflow
_MOST_REDUCED = 32  # coefficients


def nearest_float(value: mpq, form: Format) -> mpq:
    unit = _unit(value, form)
    found = floor(value / unit + HALF) * unit
    if abs(found) >= two_to(form[2]):
        raise Unknown("a coefficient is too large for this type of float")
    return found


def rounded(target: Target, spans: Sequence[Span], found: Fit, form: Format) -> Fit:
    """The better of rounding each coefficient alone, and letting each make up for the others."""
    exact = found.approximant
    with floating(2 * target.bits + 64 * len(target.holes)):
        grid = Grid(
            lambda x: Sample(x, real(x), *target.at(x)), spans, 8 * sum(map(len, exact)), target
        )
        if exact.denominator[1:]:
            grid.grade(sum(map(len, exact)))
        known = [grid.sample(x) for x in found.points if any(s.low <= x <= s.high for s in spans)]
        candidates = [Quotient(*([nearest_float(c, form) for c in side] for side in exact))]
        with suppress(Exhausted):
            candidates += _from_lattice(target, exact, known or grid.samples, form)
        options = []
        for candidate in candidates:
            with suppress(Pole):
                peaks = grid.peaks(candidate, known, real(2) ** -40)
                top = max(peaks, key=height, default=None)
                options.append(
                    (
                        mpq(height(top)) if top else ZERO,
                        top.sample.x if top else found.worst,
                        candidate,
                    )
                )
    if not options:
        raise Unknown("rounding the coefficients puts a pole in the domain")
    upper, worst, candidate = min(options, key=lambda option: option[0])
    return found._replace(approximant=candidate, upper=upper, worst=worst)


def _from_lattice(
    target: Target, exact: Quotient, samples: Sequence[Sample], form: Format
) -> Iterator[Quotient]:
    """Each coefficient moves by whole units, so that the errors at the samples change least."""
    fixed = next(k for k, c in enumerate(exact.denominator) if c)
    free = [(s, k) for s in (0, 1) for k, c in enumerate(exact[s]) if c and (s, k) != (1, fixed)]
    if not 1 < len(free) <= _MOST_REDUCED:
        return
    between = [(a.x + b.x) / 2 for a, b in zip(samples, samples[1:], strict=False)]  # noqa: RUF007
    inner = [x for x in between if any(span.low <= x <= span.high for span in target.spans)]
    beside = [x for span in target.spans for x in span[:2] if target.holes]
    effects = [_effects(target, exact, x) for x in {*(s.x for s in samples), *inner, *beside}]
    sides = [[nearest_float(c, form) for c in side] for side in exact]
    units = [_unit(sides[s][k] or exact[s][k], form) for s, k in free]
    columns = [
        [effect[s] * x**k * unit for x, *effect in effects]
        for (s, k), unit in zip(free, units, strict=True)
    ]
    shifts = [(sides[s][k] - exact[s][k]) / unit for (s, k), unit in zip(free, units, strict=True)]
    columns.append([dot(row, shifts) for row in zip(*columns, strict=True)])
    # Kannan's embedding: the last vector is so long that it is only ever reduced by the others.
    exact_columns = [[short(entry, 192) for entry in column] for column in columns]
    gram = [[dot(a, b) for b in exact_columns] for a in exact_columns]
    gram[-1][-1] += 4 * sum(gram[i][i] for i in range(len(gram)))
    steps = reduced(gram, target.budget)[-1]
    for (s, k), unit, step in zip(free, units, steps, strict=False):
        sides[s][k] = nearest_float(sides[s][k] + step * steps[-1] * unit, form)
    yield Quotient(*sides)


def _effects(target: Target, exact: Quotient, x: mpq) -> tuple[Real, Real, Real]:
    """The point, and how fast the error there changes with the numerator and the denominator."""
    place = real(x)
    top, bottom = (horner(side, place) for side in exact)
    weight = target.at(x)[1] / bottom
    return place, weight, -weight * top / bottom


def _unit(value: mpq, form: Format) -> mpq:
    exponent = magnitude(value) + (abs(value) >= two_to(magnitude(value)))
    return two_to(max(exponent - form[0], form[1]))
