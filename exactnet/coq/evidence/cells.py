"""A part of a cover's domain, on which each ReLU or floor that keeps to one branch is replaced."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import floor
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, domain_facts
from ...kernel.rules.region import Box, Region, is_affine, slopes
from ...kernel.terms import variable
from ..errors import Unproved
from . import laws, linear
from .derivation import Derivation
from .rewriting import Rewriter, chained, equated, replaced

BRANCHING = ("relu", "floor", "bits")


class Cell:
    """In `proof`, the `constraints` that describe the region are known.

    An atom is in `values` once all that it reads is decided, and in `undecided`, with its
    arguments, if only its own branch is not.
    """

    def __init__(
        self,
        proof: Derivation,
        region: Region,
        constraints: Sequence[Fact],
        waiting: Sequence[int],
        values: Mapping[int, Poly] | None = None,
    ) -> None:
        self.proof, self.region, self.constraints = proof, region, constraints
        self._rewriter = Rewriter(proof, values)
        self.values, self.waiting = self._rewriter.values, list[int]()
        self.undecided: dict[int, tuple[Poly, ...]] = {}
        blocked = set[int]()
        for name in waiting:
            if not (blocked.isdisjoint(proof.terms.reads[name]) and self._decide(name)):
                blocked.add(name)
                self.waiting.append(name)

    @staticmethod
    def of(proof: Derivation, box: Box, given: Sequence[Fact], polys: Sequence[Poly]) -> Cell:
        """The box's facts follow from the given ones, once integers' bounds are rounded."""
        return Cell(proof, box, _box_facts(proof, box, given), proof.terms.reachable(polys)[1])

    def within(self, proof: Derivation, polys: Sequence[Poly] | None = None) -> Cell:
        """This cell in a case of its derivation, or for these terms alone."""
        waiting = self.waiting
        if polys is not None:
            waiting = [name for name in proof.terms.reachable(polys)[1] if name not in self.values]
        return Cell(proof, self.region, self.constraints, waiting, self.values)

    def cut(self, form: Poly) -> Iterator[Cell]:
        """The parts where form < 0 and where form >= 0, unless empty. This ends the derivation."""
        above, below = laws.split(self.proof, form)
        for proof, fact in ((below, Fact(">", -form)), (above, Fact(">=", form))):
            region = self.region.where(fact.poly, strict=fact.relation == ">")
            given = [*self.constraints, linear.rounded(proof, fact)]
            if region is None:
                if not linear.contradict(proof, given):
                    raise Unproved("a cell that is empty")
                continue
            if isinstance(region, Box):
                given = _box_facts(proof, region, given)
            yield Cell(proof, region, given, self.waiting, self.values)

    def simplified(self, poly: Poly) -> Poly:
        """An equal term, which becomes known to be one."""
        return Rewriter(self.proof, self.values).term(poly)

    def derive(self, fact: Fact) -> Fact:
        """An affine fact that holds throughout."""
        if fact.relation == "integer" and not self.proof.knows(fact):
            whole = self._whole_part(fact.poly)
            value = whole + self.region.bounds(fact.poly - whole).low
            self.derive(Fact("=", fact.poly - value))
            return self.proof.equal(
                linear.derive(self.proof, Fact("integer", value), ()), fact.poly
            )
        return linear.derive(self.proof, fact, self.constraints)

    def derive_box(self) -> None:
        """Make the facts of a box around the region known."""
        for index, values in enumerate(self.region.ranges):
            for fact in values._replace(integer=False).facts(variable(index)):
                self.derive(fact)

    def at_centre(self, poly: Poly) -> mpq:
        """Roughly its value, at the centre of the box."""
        centre = [(values.low + values.high) / 2 for values in self.region.ranges]
        return evaluate(self.proof.terms, poly, centre).middle

    def _decide(self, name: int) -> bool:
        proof, gate = self.proof, self.proof.terms.atoms[name].gate
        if gate not in BRANCHING:
            self._rewriter.term(Poly.unknown(name))
            return True
        olds = proof.atoms.arguments(name)
        z, *others = (old.substitute(lambda u: self.values.get(u, Poly.unknown(u))) for old in olds)
        value = self._bits(name, z, others[0]) if others else self._branch(gate, z)
        if value is None:
            self.undecided[name] = (z, *others)
            return False
        atom = proof.congruent(name, [replaced(proof, old, self.values) for old in olds])
        if (inner := atom.as_unknown()) is not None and atom != value:
            if others:
                self._fix_bits(inner, value)
            else:
                self._fix(gate, z, value)
        self.values[name] = chained(proof, Poly.unknown(name), atom, value)
        return True

    def _branch(self, gate: str, z: Poly) -> Poly | None:
        """A ReLU's or a floor's value, from the region or else from what is known of z."""
        knows = self.proof.knows
        if is_affine(z):
            whole = self._whole_part(z) if gate == "floor" else Poly.of(0)
            rest = self.region.bounds(z - whole)
            if gate == "relu" and (rest.low >= 0 or rest.high <= 0):
                return z if rest.low >= 0 else Poly.of(0)
            k = floor(rest.low)
            if gate == "floor" and (rest.high < k + 1 or (rest.high == k + 1 and rest.high_open)):
                return whole + k
        if gate == "relu":
            return z if knows(Fact(">=", z)) else Poly.of(0) if knows(Fact(">=", -z)) else None
        k = floor(self.at_centre(z))
        levels = (Poly.of(level) for level in (k, k - 1, k + 1))
        return next(
            (n for n in levels if knows(Fact(">=", z - n)) and knows(Fact(">", n + 1 - z))), None
        )

    def _fix(self, gate: str, z: Poly, value: Poly) -> None:
        if gate == "relu":
            self.derive(Fact(">=", z if value == z else -z))
            self.proof.given(laws.RELU_ACTIVE if value == z else laws.RELU_IDLE, z)
            return
        for fact in (Fact("integer", value), Fact(">=", z - value), Fact(">", value + 1 - z)):
            self.derive(fact)
        self.proof.given(laws.FLOOR_VALUE, z, value)

    def _bits(self, name: int, number: Poly, position: Poly) -> Poly | None:
        values = self.region.bounds(position) if is_affine(position) else None
        if (
            values is None
            or values.low != values.high
            or values.low < 0
            or values.low.denominator > 1
        ):
            return None
        place = 2 ** int(self.proof.terms.atoms[name].parameter[0])
        shifted = number / 2 ** int(values.low)
        low, high = (self._branch("floor", z) for z in (shifted, shifted / place))
        return None if low is None or high is None else low - high * place

    def _fix_bits(self, name: int, value: Poly) -> None:
        proof, (number, position) = self.proof, self.proof.atoms.arguments(name)
        count = Poly.of(self.region.bounds(position).low)
        self.derive(Fact("=", position - count))
        (fixed,) = (atom := proof.congruent(name, [number, count])).unknowns()
        width = int((proof.atoms.symbol(name).gate or ("bits", (1,)))[1][0])
        floors = equated(proof, laws.bits_at(width), fixed, number, counts=[count])
        self.within(proof, [floors]).simplified(floors)
        chained(proof, Poly.unknown(name), atom, floors, value)

    def _whole_part(self, form: Poly) -> Poly:
        ranges = self.region.ranges
        parts = (
            (c, variable(i)) for i, c in slopes(form) if c.denominator == 1 and ranges[i].integer
        )
        return Poly.combination(parts)


def _box_facts(proof: Derivation, box: Box, given: Sequence[Fact]) -> list[Fact]:
    facts = domain_facts(box.ranges)
    if not all(map(proof.knows, facts)):
        given = [linear.rounded(proof, fact) for fact in given]
    return [linear.derive(proof, fact, given) for fact in facts]
