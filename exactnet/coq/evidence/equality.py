"""Proving that two spellings of a term are equal.

A term's fingerprint is its value modulo a prime at a random point, where a gate that is not a
product or a polynomial is a random function. So terms have one fingerprint if multiplying out
makes them the same, and otherwise almost never. A mistake could only make the export fail.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random

from gmpy2 import mpq

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.terms import Terms
from ..errors import NotCovered
from .atoms import RING
from .derivation import Derivation
from .rewriting import chained, replaced

_PRIME = 0x1F2D3C4B5A69788721  # of no special form, so that it divides no weight
_TERMS = 20_000


class Fingerprints:
    def __init__(self, terms: Terms, seed: int = 0) -> None:
        self._terms, self._random = terms, Random(seed)
        self._variables: dict[int, int] = {}
        self._atoms: list[int] = []
        self._firsts: dict[object, int] = {}
        self._twins: list[int] = []

    def __call__(self, poly: Poly) -> int:
        total = 0
        for monomial, c in poly.coefficients.items():
            part = _residue(c)
            for name, n in monomial:
                part = part * pow(self._unknown(name), n, _PRIME) % _PRIME
            total += part
        return total % _PRIME

    def first(self, name: int) -> int:
        """The first atom with the same gate, whose arguments have the same fingerprints."""
        self._unknown(name)
        return self._twins[name]

    def _unknown(self, name: int) -> int:
        if name < 0:
            if name not in self._variables:
                self._variables[name] = self._random.randrange(_PRIME)
            return self._variables[name]
        for new in range(len(self._atoms), name + 1):
            gate, arguments, parameter = self._terms.atoms[new]
            values = tuple(map(self, arguments))
            self._twins.append(first := self._firsts.setdefault((gate, parameter, values), new))
            if first < new:
                value = self._atoms[first]
            elif gate == "product":
                value = values[0] * values[1]
            elif gate == "polynomial":
                value = 0
                for c in reversed(parameter):
                    value = (value * values[0] + _residue(c)) % _PRIME
            else:
                value = self._random.randrange(_PRIME)
            self._atoms.append(value % _PRIME)
        return self._atoms[name]


def _residue(value: mpq) -> int:
    top = int(value.numerator % _PRIME)
    return top if value.denominator == 1 else top * pow(int(value.denominator % _PRIME), -1, _PRIME)


class Spellings:
    """Knows how the kernel spells the terms that it has."""

    def __init__(self, terms: Terms, polys: Iterable[Poly]) -> None:
        self._terms, self.fingerprint, self._again = (
            terms,
            Fingerprints(terms),
            Fingerprints(terms, 1),
        )
        self._known: set[Poly] = set()
        self._positions: set[Poly] = set()
        self._spelled: dict[int, Poly] = {}
        self.learn(list(polys))

    def learn(self, polys: Sequence[Poly]) -> None:
        """These are the kernel's, with all that is inside them."""
        inner: list[Poly] = []
        for name in self._terms.reachable(polys)[1]:
            gate, arguments, _ = self._terms.atoms[name]
            inner += [*arguments, Poly.unknown(name)]
            if gate == "bits":
                self._positions.add(arguments[1])
        for poly in (*inner, *polys):
            self._known.add(poly)
            self._spelled.setdefault(self.fingerprint(poly), poly)

    def shifts(self, position: Poly) -> list[int]:
        """How far the positions of the kernel's bits are beyond this one."""
        gaps = (known - position for known in self._positions)
        return sorted({int(gap.constant) for gap in gaps if gap.is_constant})

    def has(self, poly: Poly) -> bool:
        return self.fingerprint(poly) in self._spelled

    def respelled(self, proof: Derivation, poly: Poly) -> Poly:
        """The kernel's term that equals it, if there is one. That becomes known."""
        if poly in self._known or poly.is_constant:
            return poly
        if self.fingerprint(poly) == self._again(poly):
            return self._reduced(proof, poly)
        return self.equate(proof, poly, self._spelled.get(self.fingerprint(poly), poly))

    def equate(self, proof: Derivation, left: Poly, right: Poly) -> Poly:
        """The right one, which has the same fingerprint, and becomes known to equal the left."""
        if self._reduced(proof, left - right).coefficients:
            raise NotCovered("a term that the kernel spells in another way")
        return right

    def _reduced(self, proof: Derivation, poly: Poly) -> Poly:
        """Multiply out from the top down, so that equal parts cancel before they are reached."""
        forms, first, atoms = [poly], self.fingerprint.first, self._terms.atoms
        while True:
            names = (u for u in forms[-1].unknowns() if u >= 0)
            name = max((u for u in names if first(u) < u or atoms[u].gate in RING), default=None)
            if name is None:
                return chained(proof, *forms)
            if first(name) < name:
                pairs = zip(atoms[name].arguments, atoms[first(name)].arguments, strict=True)
                value = proof.congruent(name, [self.equate(proof, *pair) for pair in pairs])
            else:
                value = proof.unfold(name)
            forms.append(replaced(proof, forms[-1], {name: value}))
            if len(forms[-1].coefficients) > _TERMS:
                raise NotCovered("a polynomial that is too large to multiply out")
