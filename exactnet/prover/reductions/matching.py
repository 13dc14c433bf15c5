"""Finding the places in a network at which a user's lemma applies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.rules.region import is_affine
from ...kernel.rules.steps import Lemma
from ...kernel.terms import Atom, Terms, variable
from ..proof.congruence import replaced
from ..tactic import Budget

Solution = dict[int, Poly]  # a term of the network for each variable of the lemma
_MOST_MISSES = 3  # among the first gates of a block, before any has been found


class Matcher:
    def __init__(self, terms: Terms, budget: Budget, polys: Sequence[Poly]) -> None:
        self.terms, self.budget = terms, budget
        self.atoms = {terms.atoms[name]: name for name in terms.reachable(polys)[1]}
        self.matched: set[int] = set()  # the gates that some lemma speaks for
        self._layers: dict[tuple[object, ...], list[int]] = {}
        self._depths: dict[int, int] = {}
        for name in self.atoms.values():
            reads = (self._depths.get(read, 0) for read in terms.reads[name])
            self._depths[name] = 1 + max(reads, default=0)
            self._layers.setdefault(self._layer(name, self._depths[name]), []).append(name)

    def places(self, lemma: Lemma, nodes: Sequence[Poly]) -> Iterator[tuple[int, list[Poly]]]:
        """The depth of each block that has most of the lemma's gates, and the block's inputs."""
        indices, pattern = self.terms.reachable([fact.poly for fact in lemma.conclusions])
        own = set(self.terms.reachable(nodes)[1])  # the others only say things about the network
        pattern = [name for name in pattern if name in own] or pattern
        anchors, inverse = self._anchors(pattern)
        for depth in sorted(set(self._depths.values())) if anchors else ():
            for images in self._choices(anchors, depth, pattern, inverse):
                solution = self._solution(inverse, images)
                yield depth, [solution.get(-1 - i, variable(i)) for i in range(max(indices) + 1)]

    def _layer(self, name: int, depth: int) -> tuple[object, ...]:
        return self.terms.atoms[name].gate, self.terms.atoms[name].parameter, depth

    def _anchors(self, pattern: list[int]) -> tuple[list[int], Solution]:
        """First gates whose arguments fix the variables, and the variables in those arguments."""
        anchors, inverse = list[int](), Solution()
        first = [
            n for n in pattern if len(z := self.terms.atoms[n].arguments) == 1 and is_affine(z[0])
        ]
        for name in sorted(first, key=lambda name: len(self.terms.reads[name])):
            rest = replaced(self.terms.atoms[name].arguments[0], inverse) - Poly.unknown(
                len(anchors)
            )
            if free := [(m[0][0], c) for m, c in rest.coefficients.items() if m and m[0][0] < 0]:
                solved = {free[0][0]: Poly.unknown(free[0][0]) - rest / free[0][1]}
                inverse = {x: replaced(value, solved) for x, value in inverse.items()} | solved
                anchors.append(name)
        return anchors, inverse

    def _solution(self, inverse: Solution, images: Sequence[int]) -> Solution:
        arguments = {i: self.terms.atoms[name].arguments[0] for i, name in enumerate(images)}
        return {x: replaced(value, arguments) for x, value in inverse.items()}

    def _choices(
        self, anchors: list[int], depth: int, pattern: list[int], inverse: Solution
    ) -> Iterator[Sequence[int]]:
        """Gates in the same order as the lemma's are tried first, as copies are usually so."""
        rows = [self._layers.get(self._layer(name, depth), []) for name in anchors]
        for first in rows[0]:
            ordered = [first + name - anchors[0] for name in anchors]
            is_there = all(name in row for name, row in zip(ordered, rows, strict=True))
            if is_there and self._fits(pattern, self._solution(inverse, ordered)):
                yield ordered
            elif 1 < len(anchors) <= 3:
                for others in product(*rows[1:]):
                    images = [first, *others]
                    if len(set(images)) == len(images) and self._fits(
                        pattern, self._solution(inverse, images)
                    ):
                        yield images

    def _fits(self, pattern: list[int], solution: Solution) -> bool:
        values, found, misses = dict(solution), list[int](), 0
        for name in pattern:
            gate, arguments, parameter = self.terms.atoms[name]
            image = None
            if all(read in values or read < 0 for read in self.terms.reads[name]):
                moved = tuple(replaced(argument, values) for argument in arguments)
                self.budget.spend(10 + sum(4 * len(poly.coefficients) for poly in moved))
                image = self.atoms.get(Atom(gate, moved, parameter))
            if image is not None:
                values[name] = Poly.unknown(image)
                found.append(image)
            elif (misses := misses + 1) > max(_MOST_MISSES, len(found)):
                return False
        if len(found) <= misses:
            return False
        self.matched.update(found)
        return True
