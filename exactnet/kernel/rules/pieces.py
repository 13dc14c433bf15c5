"""The intervals between the breakpoints of terms in variable 0, found in one sweep.

A piecewise affine function is a list of segments, each running from its own cut to the next one's.
A cut (x, after) lies just before the point x or just after it, which settles open and closed ends.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

from gmpy2 import mpq

from .. import limits
from ..arithmetic.numbers import ONE, ZERO, ceiling, floor, longest, require_bits
from ..arithmetic.polynomial import Poly
from ..errors import require
from ..facts import Range
from ..terms import Terms
from ..work import spend
from .region import is_affine

Cut = tuple[mpq, bool]
Function = list[tuple[Cut, mpq, mpq]]  # start, slope, intercept
Piece = tuple[Range, list[Poly]]
_SEGMENT_BITS = 1024  # roughly the memory that a segment takes apart from its digits


class Sweep:
    """`functions` has the variable, and each ReLU or floor of a sum of those it already has."""

    def __init__(self, terms: Terms, values: Range, most: int | None = None) -> None:
        self.terms, self.most = terms, limits.PIECES if most is None else most
        self.start, self.end = (values.low, values.low_open), (values.high, not values.high_open)
        self.functions: dict[int, Function] = {-1: [(self.start, ONE, ZERO)]}
        self._bits = {-1: longest(values[:2])}  # of the longest number in each function
        self._cuts, self._stored = [self.start, self.end], 0

    def add(self, name: int) -> bool:
        """Sweep this atom, if it is of that kind."""
        gate, arguments, _ = self.terms.atoms[name]
        if gate not in ("relu", "floor") or self._split(arguments[0])[1].coefficients:
            return False
        bits = arguments[0].bits + max(self._bits[read] for read in self.terms.reads[name])
        require_bits(bits)
        z, function = self.combined(arguments[0]), Function()
        for start, end, slope, intercept in self.spans(z):
            left, right = slope * start[0] + intercept, slope * end[0] + intercept
            if gate == "relu":
                sides = [(slope, intercept), (ZERO, ZERO)]
                first, second = sides if left > 0 or (left == 0 and right > 0) else sides[::-1]
                parts = [((-intercept / slope, False), *second)] if left * right < 0 else []
            else:
                # An open end at the top of the range stops short of an integer there.
                k = ceiling(left) - 1 if slope < 0 and start[1] else floor(left)
                last = ceiling(right) - 1 if slope > 0 and not end[1] else floor(right)
                self._require_room(len(function) + int(abs(last - k)), bits)
                # Rising, a level n starts where z = n. Falling, it starts just after z = n + 1.
                first, falls = (ZERO, mpq(k)), slope < 0
                levels = range(k - 1, last - 1, -1) if falls else range(k + 1, last + 1)
                parts = [(((n + falls - intercept) / slope, falls), ZERO, mpq(n)) for n in levels]
            if not function or function[-1][1:] != first:
                function.append((start, *first))
            function += parts
            self._cuts += map(itemgetter(0), parts)
        self._require_room(len(function), bits)
        self._stored += len(function) * (bits + _SEGMENT_BITS)
        self._bits[name] = longest([v for (x, _), *line in function for v in (x, *line)])
        self.functions[name] = function
        return True

    def spans(self, function: Function) -> Iterator[tuple[Cut, Cut, mpq, mpq]]:
        ends = [*(segment[0] for segment in function[1:]), self.end]
        for (start, slope, intercept), end in zip(function, ends, strict=True):
            yield start, end, slope, intercept

    def combined(self, linear: Poly) -> Function:
        """Pass the cuts of all the summands in order, adding the change that each one makes."""
        changes = [(self.start, ZERO, linear.constant)]
        for monomial, weight in linear.coefficients.items():
            slope = intercept = ZERO
            for name, _ in monomial:
                spend(len(self.functions[name]) * (1 + (self._bits[name] >> 10)))
                for cut, m, c in self.functions[name]:
                    changes.append((cut, weight * (m - slope), weight * (c - intercept)))
                    slope, intercept = m, c
        changes.sort(key=itemgetter(0))
        result, slope, intercept = Function(), ZERO, ZERO
        for cut, group in groupby(changes, key=itemgetter(0)):
            for _, m, c in group:
                slope, intercept = slope + m, intercept + c
            result.append((cut, slope, intercept))
        return result

    def pieces(self, polys: Sequence[Poly]) -> Iterator[tuple[Piece, bool]]:
        """With each piece, whether another gate's argument has become affine there."""
        terms, (indices, atoms) = self.terms, self.terms.reachable(polys)
        require(indices in ([], [0]), "a variable has no range")
        changing = set[int]()
        for name in atoms:
            if self.add(name) or not changing.isdisjoint(terms.reads[name]):
                changing.add(name)
        curved = sorted(changing - self.functions.keys())
        outer = {z: self._split(z) for name in curved for z in terms.atoms[name].arguments}
        outer |= {poly: self._split(poly) for poly in polys}
        inside = {name for _, rest in outer.values() for name in rest.unknowns()}
        linear = [
            *(form for form, _ in outer.values()),
            *map(Poly.unknown, inside & changing - {*curved}),
        ]
        pending = {form: self.combined(form)[::-1] for form in linear}
        current = dict[Poly, Poly]()
        known = {name: Poly.unknown(name) for name in inside - changing}

        def value(poly: Poly) -> Poly:
            form, rest = outer[poly]
            return current[form] + rest.substitute(
                lambda n: known.get(n) or current[Poly.unknown(n)]
            )

        cuts = [cut for cut, _ in groupby(sorted(self._cuts))]
        self._require_room(len(cuts) - 1, 0)
        for start, end in pairwise(cuts):
            for form, segments in pending.items():
                if segments and segments[-1][0] == start:
                    _, slope, intercept = segments.pop()
                    current[form] = Poly({(): intercept, ((-1, 1),): slope})
            bends = False
            for name in curved:
                gate, arguments, parameter = terms.atoms[name]
                z = list(map(value, arguments))
                known[name] = terms.apply(gate, *z, parameter=parameter)
                bends |= gate in ("relu", "floor") and is_affine(z[0]) and not z[0].is_constant
            yield (Range(start[0], end[0], start[1], not end[1]), list(map(value, polys))), bends

    def _split(self, poly: Poly) -> tuple[Poly, Poly]:
        """The part that is a sum of known functions, and the rest."""
        items = poly.coefficients.items()
        rest = {
            m: c for m, c in items if m and (m != ((m[0][0], 1),) or m[0][0] not in self.functions)
        }
        return Poly({m: c for m, c in items if m not in rest}), Poly(rest)

    def _require_room(self, count: int, bits: int) -> None:
        spend(count * (1 + (bits >> 10)))
        require(count <= self.most, f"it has more than {self.most} pieces")
        room = limits.EXPANDED_BITS - self._stored
        require(count * (bits + _SEGMENT_BITS) <= room, "the pieces pass the memory limit")


def joint_pieces(
    terms: Terms, polys: Sequence[Poly], values: Range, most: int | None = None
) -> Iterator[Piece]:
    """From left to right, each interval with terms that equal `polys` there."""
    whole = Sweep(terms, values, most)
    stack, count = [whole.pieces(polys)], 0
    while stack:
        piece, bends = next(stack[-1], (None, False))
        if piece is None:
            stack.pop()
        elif bends:
            stack.append(Sweep(terms, piece[0], most).pieces(piece[1]))
        else:
            count += 1
            require(count <= whole.most, f"it has more than {whole.most} pieces")
            yield piece


def pieces(
    terms: Terms, poly: Poly, values: Range, most: int | None = None
) -> Iterator[tuple[Range, Poly]]:
    return ((part, polys[0]) for part, polys in joint_pieces(terms, [poly], values, most))
