"""Step functions, however they are spelled. On a bounded argument, a step is one floor."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, two_to
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.errors import Rejected
from ....kernel.facts import Fact, reals
from ....kernel.rules.pieces import joint_pieces
from ...proof.derivation import Known
from ..lemmas import X, Y
from ..ranges.backsubstitution import Ranges
from .linear_forms import Link, linear

_MOST_GATES = 16  # that spell one step
_MOST_PIECES = 16
_FAR = two_to(64)


class Block(NamedTuple):
    """A gate as a template in variable 0, at one direction."""

    template: Poly
    direction: Poly
    size: int


class Jump(NamedTuple):
    """It is `level` where sign * (X - place) >= 0, and `level - height` elsewhere."""

    place: mpq
    sign: mpq
    level: mpq
    height: mpq


class StepFunctions:
    def __init__(self, ranges: Ranges) -> None:
        self.ranges, self.forms, self.terms = ranges, ranges.forms, ranges.forms.terms
        self._blocks: dict[int, Block] = {}
        self._jump = cache(self._find_jump)

    def note(self, name: int) -> None:
        """A ReLU or a floor, after those that it reads."""
        gate, (z,), _ = self.terms.atoms[name]
        if z.degree != 1:
            return
        inner = [(c, self._blocks.get(unknown)) for unknown, c in linear(z)]
        known = [(c, block) for c, block in inner if block]
        size = 1 + sum(block.size for _, block in known)
        is_alike = len(known) == len(inner) and len({block.direction for _, block in known}) == 1
        if is_alike and size <= _MOST_GATES:
            argument = Poly.combination(((c, block.template) for c, block in known), z.constant)
            direction = known[0][1].direction
        else:
            scale = max(linear(z))[1]
            argument, direction, size = X * scale + z.constant, (z - z.constant) / scale, 1
        self._blocks[name] = Block(self.terms.apply(gate, argument), direction, size)

    def as_floor(self, name: int, normal: Callable[[Poly], Link]) -> Known | None:
        """The gate, less a plain floor or a constant, is 0."""
        block = self._blocks.get(name)
        if block is None or block.size == 1 or (jump := self._jump(block.template)) is None:
            return None
        z = (block.direction - jump.place) * jump.sign
        link = normal(z)
        span = self.ranges.span(link.form)
        if span.below is None or span.above is None or span.ends is None:
            return None
        low, high = span.ends
        reach = max(-low, high if span.above.known.is_strict else 2 * high) or ONE
        inside = [Fact(">=", Y + reach), Fact(">", reach - Y)]
        value = self.terms.floor(Y / reach) * jump.height + jump.level
        (spelled,) = self.terms.substitute([block.template], [Y * jump.sign + jump.place])
        rule = self.ranges.lemmas.shared(
            (spelled, reach),
            lambda: self.ranges.lemmas.decided(inside, [Fact("=", spelled - value)]),
        )
        premises = (
            self.forms.conclude(Fact(">=", z + reach), [(ONE, span.below.known), *link.parts()]),
            self.forms.conclude(Fact(">", reach - z), [(ONE, span.above.known), *link.parts(-ONE)]),
        )
        return self.ranges.lemmas.apply(rule, [X, z], *premises)[0]

    def _find_jump(self, template: Poly) -> Jump | None:
        self.forms.budget.spend(2000)
        try:
            found = list(joint_pieces(self.terms, [template], reals(-_FAR, _FAR), _MOST_PIECES))
        except Rejected:
            return None
        levels = [(part, value.constant) for part, (value,) in found]
        jumps = [(part, a, b) for (part, a), (_, b) in pairwise(levels) if a != b]
        if not jumps:
            return Jump(mpq(0), ONE, levels[0][1], mpq(0))
        (part, before, after), *others = jumps
        if others:
            return None
        if part.high_open:
            return Jump(part.high, ONE, after, after - before)
        return Jump(part.high, -ONE, before, before - after)
