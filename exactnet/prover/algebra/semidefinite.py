"""The floating-point side of sums of squares: the solver's answer, and the face that it lies in."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import mul

import clarabel
import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray
from scipy.sparse import csc_matrix

from ...kernel.arithmetic.numbers import ONE, ZERO
from ..points.floats import Array, rounded
from ..points.rationals import simplest_between
from ..smt.lll import reduced
from ..tactic import Budget
from .ring import Sparse

Face = list[list[Sparse]]  # for each block, vectors that span its range

_ACCURACY = 1e-12
_NEGLIGIBLE = 1e-9  # a least eigenvalue, where the mean is 1
_TOLERANCES = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 4e-2)  # for reading rationals
_SMALL, _GAP = 1e-2, 30  # an eigenvalue that may be 0, and its least ratio to the next
_LENGTHS = (1e2, 1e4)
_LARGEST_LATTICE = 24


class Solution:
    """Matrices of the greatest rank. They are `scales` times `matrices` times `scales`."""

    def __init__(self, matrices: list[Array], scales: list[Array], least: float) -> None:
        self.matrices, self.scales, self.is_interior = matrices, scales, least > _NEGLIGIBLE

    @property
    def entries(self) -> list[float]:
        pairs = zip(self.matrices, self.scales, strict=True)
        return [x for m, s in pairs for x in (m * np.outer(s, s))[np.tril_indices(len(s))].tolist()]

    def faces(self, budget: Budget) -> Iterator[Face]:
        """Guesses at the matrices' ranges, each smaller than the whole."""
        tried = [[[{i: ONE} for i in range(len(scales))] for scales in self.scales]]
        for face in self._guesses(tried[0], budget):
            if list(map(len, face)) not in [list(map(len, other)) for other in tried]:
                tried.append(face)
                yield face

    def _guesses(self, whole: Face, budget: Budget) -> Iterator[Face]:
        spectra = [(w.clip(_ACCURACY), v) for w, v in map(np.linalg.eigh, self.matrices)]
        blocks = list(zip(spectra, self.scales, strict=True))
        levels = np.sort(np.concatenate([values for values, _ in spectra]))
        gaps = [(b / a, a) for a, b in pairwise(levels) if a < _SMALL and b > _GAP * a]
        for _, cut in sorted(gaps, reverse=True)[:1]:
            spans = [_rational_span(v[:, w > cut].T, scales) for (w, v), scales in blocks]
            if None not in spans:
                yield [span or [] for span in spans]
        # A range may be irrational. A rational solution then lies in a smaller face.
        if all(len(scales) <= _LARGEST_LATTICE or w[0] > _SMALL for (w, _), scales in blocks):
            lattices = [_short_vectors(w, v, scales, budget) for (w, v), scales in blocks]
            for most in _LENGTHS:
                yield [[v for length, v in lattice if length < most] for lattice in lattices]
        # A range that is not recognised may be clearer once the others are exact.
        for _, cut in sorted(gaps, reverse=True)[:2]:
            spans = [_rational_span(v[:, w > cut].T, scales) for (w, v), scales in blocks]
            yield [old if new is None else new for new, old in zip(spans, whole, strict=True)]


@np.errstate(all="ignore")
def solve(sizes: Sequence[int], rows: Sequence[Sparse]) -> Solution | None:
    """Matrices whose entries make each row vanish, with the least eigenvalue as great as may be.

    The entries of each upper triangle are numbered by columns, as Clarabel numbers them. It is
    given the dual, whose multipliers are the matrices less that eigenvalue.
    """
    triangles = [np.tril_indices(size) for size in sizes]
    starts = np.cumsum([0, *sizes])
    left, right = (
        np.concatenate([start + pair[side] for start, pair in zip(starts, triangles, strict=False)])
        for side in (0, 1)
    )
    row = np.repeat(np.arange(len(rows)), [len(r) for r in rows])
    entry = np.array([n for r in rows for n in r], dtype=np.intp)
    values = np.array([rounded(c) for r in rows for c in r.values()])
    scales = _balancing(row, left[entry], right[entry], values, starts[-1])
    is_diagonal = (left == right).astype(float)
    stretch = np.where(left == right, 1, np.sqrt(2))
    values *= (scales[left] * scales[right] / stretch)[entry]
    values /= np.sqrt(np.bincount(row, values**2))[row]
    if not np.isfinite(values).all():
        return None
    # One more row says that the mean eigenvalue is 1.
    diagonal = np.flatnonzero(is_diagonal)
    row = np.concatenate([row, np.full(len(diagonal), len(rows))])
    entry, values = np.append(entry, diagonal), np.append(values, np.ones(len(diagonal)))
    traces = np.bincount(row, values * is_diagonal[entry])
    count = len(traces)
    positions = np.append(np.zeros(count, np.intp), 1 + entry), np.append(np.arange(count), row)
    matrix = csc_matrix((np.append(traces, -values), positions), shape=(1 + len(left), count))
    objective, bounds = np.zeros(count), np.zeros(1 + len(left))
    objective[-1], bounds[0] = starts[-1], 1
    cones = [clarabel.PSDTriangleConeT(n) if n > 1 else clarabel.NonnegativeConeT(1) for n in sizes]
    problem = csc_matrix((count, count)), objective, matrix, bounds, [clarabel.ZeroConeT(1), *cones]
    try:
        answer = clarabel.DefaultSolver(*problem, _settings()).solve()
    except BaseException as error:  # Rust's panic, where LAPACK fails, is no Exception
        if type(error).__name__ == "PanicException":
            return None
        raise
    least, entries = -answer.z[0], np.array(answer.z[1:]) / stretch
    if "Solved" not in str(answer.status) or least < -1e-5 or not np.isfinite(entries).all():
        return None
    matrices = [np.zeros((size, size)) for size in sizes]
    parts = np.split(entries + least * is_diagonal, np.cumsum([len(t[0]) for t in triangles]))
    for square, (i, j), part in zip(matrices, triangles, parts, strict=False):
        square[i, j] = square[j, i] = part
    return Solution(matrices, np.split(scales, starts[1:-1]), least)


def _settings() -> clarabel.DefaultSettings:
    settings = clarabel.DefaultSettings()
    settings.verbose = settings.chordal_decomposition_enable = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _ACCURACY
    settings.max_threads, settings.max_iter = 1, 50
    return settings


def _balancing(
    row: NDArray[np.intp],
    left: NDArray[np.intp],
    right: NDArray[np.intp],
    values: Array,
    count: int,
) -> Array:
    """A scale for each basis element, which brings the sizes within each row together."""
    logs, scales = np.log(np.abs(values)), np.zeros(count)
    lengths = np.bincount(row)
    uses = np.maximum(np.bincount(left, minlength=count) + np.bincount(right, minlength=count), 1)
    for _ in range(24):
        sizes = logs + scales[left] + scales[right]
        sizes -= (np.bincount(row, sizes) / lengths)[row]
        scales -= (np.bincount(left, sizes, count) + np.bincount(right, sizes, count)) / uses / 2
    return np.exp(scales)


def _short_vectors(
    values: Array, vectors: Array, scales: Array, budget: Budget
) -> list[tuple[float, Sparse]]:
    """A basis of integer vectors v, with v' X^-1 v for each. That is small only in X's range."""
    if values[0] > _SMALL:
        return [(0, {i: ONE}) for i in range(len(values))]
    factor = vectors.T / np.sqrt(values)[:, None] / scales * scales.min()
    columns = [[mpq(x) for x in column] for column in factor.T.tolist()]
    gram = [[sum(map(mul, a, b), ZERO) for b in columns] for a in columns]
    return [
        (float(np.sum((factor @ list(map(float, v))) ** 2)), {i: c for i, c in enumerate(v) if c})
        for v in reduced(gram, budget)
    ]


def _rational_span(vectors: Array, scales: Array) -> list[Sparse] | None:
    """The reduced echelon form of the rescaled vectors, if its entries are near short rationals."""
    vectors, pivots = vectors.copy(), []
    for i in range(len(vectors)):
        best, pivot = divmod(int(np.abs(vectors[i:]).argmax()), len(scales))
        vectors[[i, i + best]] = vectors[[i + best, i]]
        pivot_row = vectors[i] / vectors[i, pivot]
        vectors -= np.outer(vectors[:, pivot], pivot_row)
        vectors[i] = pivot_row
        pivots.append(pivot)
    for tolerance in _TOLERANCES:
        span = []
        for pivot, vector in sorted(zip(pivots, vectors.tolist(), strict=True)):
            found = {
                j: _rational(x * ratio, tolerance * ratio)
                for j, (x, ratio) in enumerate(zip(vector, scales / scales[pivot], strict=True))
                if abs(x) > tolerance
            }
            if not all(found.values()):
                break
            span.append(found)
        else:
            return span
    return None


def _rational(x: float, tolerance: float) -> mpq:
    """A rational so short that it would hardly be this near by chance; or else 0."""
    value = simplest_between(mpq(float(x - tolerance)), mpq(float(x + tolerance)))
    return value if int(value.denominator) ** 2 * tolerance < 0.05 else mpq(0)
