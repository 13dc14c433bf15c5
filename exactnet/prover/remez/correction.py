"""The differential correction algorithm of Cheney and Loeb: slow, but sure to converge."""

from collections.abc import Iterator, Sequence
from functools import reduce

from gmpy2 import get_context

from ..tactic import Budget
from .levelled import Form
from .linear import Coefficients, Real, dot, horner, plus, real, times
from .peaks import Grid, Pole, Quotient, Sample, merged, operations

_MOST_ROUNDS = 60
_MOST_SIZE = 48  # of a reference
_MOST_SAMPLES = 400
_SLACK = 2.0**-40


def corrections(
    grid: Grid, form: Form, start: Quotient, gaps: Sequence[Real]
) -> Iterator[Quotient]:
    """Quotients of the form with ever smaller errors, and no pole that samples show."""
    quotient, count = start, len(form.powers)
    samples = grid.samples[:: 1 + len(grid.samples) // _MOST_SAMPLES]
    if (scale := _growing(grid, form))[1:]:
        quotient = Quotient([0], scale)
    # The mean of q is kept at 1. A measure that moved with q would let it stall at a pole.
    shares = [(s.u, 1 / horner(scale, s.u) / len(samples)) for s in samples]
    means = [sum(u**k * share for u, share in shares) for k in range(form.poles + 1)]
    level, mean = _highest(grid, quotient, samples), [*[0] * count, *means, 0]
    for _ in range(_MOST_ROUNDS if form.size <= _MOST_SIZE else 0):
        rows = list(_constraints(form, quotient, samples, level))
        rows += [[0] * count + [-(u**k) for k in range(form.poles + 1)] + [0] for u in gaps]
        *solution, gain = _least_last(rows, mean, grid.budget)
        if not gain < -(2.0**-30):
            return
        # The whole step may bring a spike between the samples, which then get a new one there.
        for share in (real(1), real(3) / 4, real(1) / 4):
            pairs = zip(quotient, (form.dense(solution[:count]), solution[count:]), strict=True)
            found = Quotient(*(plus(times(a, [1 - share]), times(b, [share])) for a, b in pairs))
            if (height := _highest(grid, found, samples)) < level:
                quotient, level = found, height
                yield quotient
                break


def _highest(grid: Grid, quotient: Quotient, samples: list[Sample]) -> Real:
    """The greatest error. Its highest peaks, or a pole's place, are added to the samples."""
    try:
        peaks = grid.peaks(quotient, samples, real(2) ** -12)
        top = max(abs(error) for _, error in peaks)
        seen = max(abs(quotient.error(sample)) for sample in samples)
        new = [sample for sample, error in peaks if abs(error) > seen]
    except Pole as pole:
        top, new = real("inf"), list(pole.args)
    samples[:] = merged(samples, new)
    return top


def _growing(grid: Grid, form: Form) -> Coefficients:
    """A positive denominator that grows towards an infinite end as fast as any may."""
    first, last = grid.rows[0][0].u, grid.rows[-1][-1].u
    left, right = grid.spans[0].far, grid.spans[-1].far
    factor = [1, 0, 1] if left and right else [1 - first, 1] if right else [1 + last, -1]
    count = form.poles // (len(factor) - 1) if left or right else 0
    return reduce(times, [factor] * count, [real(1)])


def _constraints(
    form: Form, old: Quotient, samples: Sequence[Sample], level: Real
) -> Iterator[Coefficients]:
    """The rows for |weight (value q - p)| / level - q <= gain * old q."""
    for _, u, value, weight in samples:
        unit = 1 / real(horner(old.denominator, u))
        tops = [unit * u**k for k in form.powers]
        bottoms = [unit * u**k for k in range(form.poles + 1)]
        for scale in (weight / level, -weight / level):
            yield [*(-scale * t for t in tops), *((scale * value - 1) * b for b in bottoms), -1]


def _least_last(rows: Sequence[Coefficients], unit: Coefficients, budget: Budget) -> Coefficients:
    """The z with the least last entry, where row . z <= 0 for each row and unit . z = 1.

    The dual simplex method, from the corner of a huge box. `edges` leave the current vertex, each
    along all of its constraints but one.
    """
    size, huge = len(unit), real(2) ** (get_context().precision // 3)
    point = [-huge] * size
    edges = [[real(i == j) for j in range(size)] for i in range(size)]
    costs = [huge**-1 * (1 + real(i) / size) for i in range(size - 1)] + [real(1)]
    fixed = [([-c for c in unit], -1), (unit, 1)]
    working: list[tuple[Coefficients, int]] = fixed
    for _ in range(80 * size):
        budget.spend(operations(size * (len(working) + 3 * size)))
        row, bound = max(working, key=lambda pair: dot(pair[0], point) - pair[1])
        if (excess := dot(row, point) - bound) < _SLACK:
            # Only the rows that are violated more than their neighbours are looked at for a while.
            budget.spend(operations(size * len(rows)))
            excesses = [dot(row, point) for row in rows]
            tops = (
                i
                for i, e in enumerate(excesses)
                if e == max(excesses[max(i - 2, i % 2) : i + 3 : 2])
            )
            worst = sorted((i for i in tops if excesses[i] >= _SLACK), key=lambda i: -excesses[i])
            if not worst:
                break
            working = fixed + [(rows[i], 0) for i in worst[: 2 * size]]
            continue
        slopes = [dot(row, edge) for edge in edges]
        if not (falling := [i for i in range(size) if slopes[i] < 0]):
            break
        k = min(falling, key=lambda i: costs[i] / -slopes[i])
        pivot, cost = [entry / -slopes[k] for entry in edges[k]], costs[k] / -slopes[k]
        point = [a + excess * b for a, b in zip(point, pivot, strict=True)]
        for i, slope in enumerate(slopes):
            edges[i] = [a + slope * b for a, b in zip(edges[i], pivot, strict=True)]
            costs[i] += slope * cost
        edges[k], costs[k] = pivot, cost
    return point
