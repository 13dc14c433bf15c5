"""Running terms on a region: each ReLU or floor that keeps to one branch there is replaced."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gmpy2 import mpq

from ..arithmetic.numbers import ceiling, floor, two_to
from ..arithmetic.polynomial import Poly
from ..errors import require
from ..facts import Fact
from ..terms import Terms, variable
from ..work import spend
from .region import Region, is_affine, slopes

_BRANCHING = ("relu", "floor", "bits")


class Cell:
    """A region, with a simpler equal value there for each atom that can be given one.

    `waiting` lists the other atoms in order. Those whose own arguments are all known are
    `undecided`, and map to those arguments.
    """

    def __init__(
        self,
        terms: Terms,
        region: Region,
        values: dict[int, Poly],
        waiting: list[int],
        known_arguments: dict[int, tuple[Poly, ...]],
    ) -> None:
        self.terms, self.region, self.values = terms, region, values
        self.waiting: list[int] = []
        self.undecided: dict[int, tuple[Poly, ...]] = {}
        blocked: set[int] = set()
        spend(len(waiting) // 2 + len(values) // 8)
        for name in waiting:
            if blocked.isdisjoint(terms.reads[name]):
                gate, arguments, parameter = terms.atoms[name]
                if gate not in _BRANCHING and _are_unchanged(terms.reads[name], values):
                    values[name] = Poly.unknown(name)
                    continue
                arguments = known_arguments.get(name) or tuple(
                    argument.substitute(values.__getitem__) for argument in arguments
                )
                if gate not in _BRANCHING:
                    values[name] = terms.apply(gate, *arguments, parameter=parameter)
                    continue
                value = self._decide(gate, arguments, parameter)
                if value is not None:
                    values[name] = value
                    continue
                self.undecided[name] = arguments
            blocked.add(name)
            self.waiting.append(name)

    @staticmethod
    def of(terms: Terms, region: Region, polys: Sequence[Poly]) -> Cell:
        indices, atoms = terms.reachable(polys)
        require(all(i < len(region.ranges) for i in indices), "a variable has no range")
        return Cell(terms, region, {-1 - i: variable(i) for i in indices}, atoms, {})

    def cut(self, form: Poly) -> list[Cell]:
        """The nonempty ones of the parts where form < 0 and where form >= 0, in that order."""
        require(is_affine(form) and not form.is_constant, "a cut must be along an affine form")
        require(-min(form.unknowns()) <= len(self.region.ranges), "a variable has no range")
        parts = self.region.where(-form, strict=True), self.region.where(form, strict=False)
        return [
            Cell(self.terms, part, self.values.copy(), self.waiting, self.undecided)
            for part in parts
            if part is not None
        ]

    def assuming(self, name: int, value: Poly) -> Cell:
        """This cell with one more atom's value, which the caller has justified."""
        waiting = [other for other in self.waiting if other != name]
        return Cell(self.terms, self.region, {**self.values, name: value}, waiting, self.undecided)

    def simplified(self, polys: Sequence[Poly]) -> list[Poly]:
        """Terms that equal `polys` on this cell."""
        values = self.values.copy() if self.waiting else self.values
        for name in self.waiting:
            gate, arguments, parameter = self.terms.atoms[name]
            arguments = tuple(argument.substitute(values.__getitem__) for argument in arguments)
            if gate == "bits":
                arguments = self._window(arguments[0], arguments[1], int(parameter[0])) or arguments
            values[name] = self.terms.apply(gate, *arguments, parameter=parameter)
        return [
            poly if _are_unchanged(poly.unknowns(), values) else poly.substitute(values.__getitem__)
            for poly in polys
        ]

    def shows(self, fact: Fact) -> bool:
        """Whether a simplified fact is affine, and true throughout the cell."""
        if not is_affine(fact.poly):
            return False
        if fact.relation == "integer":
            return fact.holds_on(self.region.bounds(fact.poly - self._whole_part(fact.poly)))
        return fact.holds_on(self.region.bounds(fact.poly))

    def _decide(
        self, gate: str, arguments: tuple[Poly, ...], parameter: tuple[mpq, ...]
    ) -> Poly | None:
        z = arguments[0]
        if gate == "bits":
            window = self._window(z, arguments[1], int(parameter[0]))
            one_position = window is not None and self.region.bounds(window[1]).high == 0
            return window[0] if window is not None and one_position else None
        if not is_affine(z):
            return None
        if gate == "floor":
            return self._floor(z)
        values = self.region.bounds(z)
        return z if values.low >= 0 else Poly.of(0) if values.high <= 0 else None

    def _whole_part(self, form: Poly) -> Poly:
        """The terms that are an integer times an integer variable."""
        return Poly.combination(
            (slope, variable(index))
            for index, slope in slopes(form)
            if slope.denominator == 1 and self.region.ranges[index].integer
        )

    def _floor(self, form: Poly) -> Poly | None:
        """floor(whole + rest) = whole + k, if the rest stays in [k, k + 1)."""
        whole = self._whole_part(form)
        rest = self.region.bounds(form - whole)
        k = floor(rest.low)
        return whole + k if rest.high < k + 1 or (rest.high == k + 1 and rest.high_open) else None

    def _window(self, number: Poly, position: Poly, width: int) -> tuple[Poly, Poly] | None:
        """Arguments for bits with the digits that it cannot read on this cell removed.

        For integers 0 <= low <= k <= high, bits(S, k) only reads the digits of S from `low` up
        to high + width. So it is bits(W, k - low), where W is made of those digits.
        """
        if not (is_affine(number) and self.shows(Fact("integer", position))):
            return None
        positions = self.region.bounds(position)
        low, high = int(ceiling(positions.low)), int(floor(positions.high))
        if not 0 <= low <= high:
            return None
        from_low = self._floor(number / two_to(low))
        beyond = self._floor(number / two_to(high + width))
        if from_low is None or beyond is None:
            return None
        return from_low - beyond * two_to(high + width - low), position - low


def _are_unchanged(names: Collection[int], values: dict[int, Poly]) -> bool:
    spend(1 + len(names))
    return all(values[name].as_unknown() == name for name in names)
