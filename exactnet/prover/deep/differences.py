"""Claims about two copies of a network, such as that it is monotone or Lipschitz.

Where a form holds f(u) - f(v) for matching fans, that is s (u - v) for some s between f's extreme
slopes. So the form is not negative if two simpler ones are not. Of the forms that then differ
only in s, the extreme two imply the rest, so a chain never needs more than two at a time.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..points.trace import Trace
from ..proof.derivation import Known
from .normal.blocks import Fans
from .normal.breakpoints import Shape
from .normal.linear_forms import Residue

Piece = tuple[int, mpq | None, mpq | None]  # a base, and the ends of an interval


class Steep(Exception):
    """The claim seems to fail when the bases keep to these pieces."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces


@dataclass(eq=False)
class _Need:
    """A form that must be shown. It is `change` plus the part of the goal not yet reached."""

    change: Poly
    source: _Need | None = None
    pieces: list[Piece] = field(default_factory=list)
    known: Known | None = None

    @property
    def path(self) -> list[Piece]:
        pieces, need = list[Piece](), self
        while need.source is not None:
            pieces, need = pieces + need.pieces, need.source
        return pieces

    def shown(self) -> Known:
        if self.known is None:
            raise AssertionError("every need is met before the proof is written")
        return self.known


class SlopeBounds:
    def __init__(self, fans: Fans, goal: Fact) -> None:
        self.fans, self.forms, self.relation = fans, fans.forms, goal.relation
        self.goal = goal
        self._own = Residue(self.forms, goal.poly)  # the part not yet reached
        reached = self.forms.terms.reachable([goal.poly])
        unknowns = (*(-1 - index for index in reached[0]), *reached[1])
        self._bases = sorted({self.forms.base(unknown) for unknown in unknowns})
        self._unreached = Poly.of(0)  # a short name for that part

    def prove(
        self, finish: Callable[[Fact], Known | None], samples: Sequence[Trace]
    ) -> Known | None:
        """`finish` shows what is left once matching fans are gone. Raises Steep if it cannot."""
        forms, names = self.forms, [Poly.of(0)]
        shares = [forms.term(self._own.share(base), base) for base in self._bases]
        if not any(
            self._counterpart(self._own, Residue(forms, Poly.of(0)), b) for b in self._bases[-8:]
        ):
            return None
        for share in shares:
            form = names[-1] + share
            names.append(Poly.unknown(forms.name(form)) if len(form.coefficients) > 8 else form)
        root = _Need(Poly.of(self.goal.poly.constant))
        needs = [root]
        names.pop()
        for base, share in zip(self._bases[::-1], shares[::-1], strict=True):
            self._own.take(base)
            self._unreached = names.pop()
            for need in needs:
                need.change += share
            before, needs = set(needs), self._step(needs, base)
            for need in needs:
                if need not in before and not all(
                    trace.holds(self._fact(need)) for trace in samples
                ):
                    raise Steep(need.path)
        for need in needs:
            need.known = finish(self._fact(need))
            if need.known is None:
                raise Steep(need.path)
        return forms.conclude(self.goal, [(ONE, root.shown())])

    def _fact(self, need: _Need) -> Fact:
        return Fact(self.relation, need.change + self._unreached)

    def _counterpart(self, own: Residue, change: Residue, base: int) -> tuple[int, Shape] | None:
        """The latest other fan whose gates have the opposite weights, and this one's gates."""

        def kinks(name: int, sign: int) -> dict[mpq, mpq]:
            total = dict(own.share(name).kinks)
            for knot, jump in change.share(name).kinks:
                total[knot] = total.get(knot, ZERO) + jump
            return {knot: sign * jump for knot, jump in total.items() if jump}

        if wanted := kinks(base, 1):
            place = self._bases.index(base)
            for other in reversed(self._bases[:place]):
                self.forms.budget.spend(2)
                is_alike = (
                    self.fans[other].folds == self.fans[base].folds
                    and self.fans[other].knots >= wanted.keys()
                )
                if is_alike and kinks(other, -1) == wanted:
                    return other, Shape(ZERO, tuple(sorted(wanted.items())))
        return None

    def _step(self, needs: list[_Need], base: int) -> list[_Need]:
        forms, found, gap = self.forms, [], None
        for need in needs:
            forms.budget.spend(5)
            if not any(forms.base(unknown) == base for unknown in need.change.unknowns()):
                found.append(need)
            elif counterpart := self._counterpart(self._own, Residue(forms, need.change), base):
                gap = Poly.unknown(base) - Poly.unknown(counterpart[0])
                found += self._by_slopes(need, base, *counterpart)
            else:
                need.change = self._written_out(need.change, base)
                found.append(need)
        return found if gap is None else self._extremes(found, gap)

    def _written_out(self, form: Poly, name: int) -> Poly:
        c = form.coefficients.get(((name, 1),))
        if c is None or name not in self.forms.definitions:
            return form
        return form - self.forms.equation(name).poly * c

    def _by_slopes(self, need: _Need, base: int, other_base: int, shape: Shape) -> list[_Need]:
        forms, fact, (u, v) = self.forms, self._fact(need), map(Poly.unknown, (base, other_base))
        forms.budget.spend(150 + 10 * len(shape.kinks))
        rest = need.change - forms.term(shape, base) + forms.term(shape, other_base)
        slopes, ends, parts = shape.slopes, [None, *shape.knots, None], []
        for slope in (min(slopes), max(slopes)):
            change = self._written_out(self._written_out(rest + (u - v) * slope, base), other_base)
            low, high = ends[slopes.index(slope)], ends[slopes.index(slope) + 1]
            parts.append((slope, _Need(change, need, [(base, low, high), (other_base, low, high)])))
        size, unreached = abs(shape.kinks[0][1]), self._unreached

        def derive() -> list[tuple[mpq, Known]]:
            premises = [
                forms.conclude(
                    Fact(self.relation, (rest + unreached + (u - v) * slope) / size),
                    [(1 / size, part.shown())],
                )
                for slope, part in parts
            ]
            return [
                (size, self.fans.ranges.lemmas.difference(shape.scaled(1 / size), u, v, *premises))
            ]

        need.known = forms.conclude(fact, derive)
        return [part for _, part in parts]

    def _extremes(self, needs: list[_Need], gap: Poly) -> list[_Need]:
        """Of those that differ by multiples of the gap, keep the two ends."""
        along, kept = self.forms.fingerprint(gap), []
        lines: dict[tuple[mpq, mpq], list[tuple[mpq, _Need]]] = {}
        for need in needs:
            first, second, constant = self.forms.fingerprint(need.change)
            t = first / along.first
            lines.setdefault((second - t * along.second, constant - t * along.constant), []).append(
                (t, need)
            )
        for line in lines.values():
            line.sort(key=lambda item: item[0])
            (start, first_need), (end, last_need) = line[0], line[-1]
            ends = [first_need] if start == end else [first_need, last_need]
            kept += ends
            for t, need in line:
                if need not in ends:
                    share = (t - start) / (end - start) if start < end else ZERO
                    need.known = self._mean(self._fact(need), ends, [1 - share, share])
        return kept

    def _mean(self, fact: Fact, needs: list[_Need], weights: list[mpq]) -> Known:
        pairs = list(zip(weights, needs, strict=False))
        return self.forms.conclude(fact, lambda: [(weight, need.shown()) for weight, need in pairs])
