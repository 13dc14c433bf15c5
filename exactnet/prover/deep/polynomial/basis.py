"""Linear algebra on the forms that a network squares, multiplies or clips.

Three squares such as (x + y)^2 - x^2 - y^2 are one product, and errors add up far more slowly
when it is bounded as one. So the quadratic is rewritten in the basis that makes it shortest.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gmpy2 import isqrt, mpq

from ....kernel.arithmetic.numbers import ONE, ZERO
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.terms import variable
from ...proof.congruence import replaced
from ..normal.linear_forms import Forms, Residue, linear

_NEAR = 3  # how far apart two squares may be, to be tried as a difference of squares


class Echelon:
    """Forms, written out and reduced. Variable i stands for the i-th form that was added."""

    def __init__(self, forms: Forms) -> None:
        self.forms, self.signals = forms, list[Poly]()
        self.captured = Poly.of(0)
        self._rows: dict[int, dict[int, tuple[Poly, Poly]]] = {}  # by base and pivot

    def add(self, form: Poly) -> Poly:
        """The form in terms of itself or, if it depends on them, of earlier ones."""
        own, vector, known = variable(len(self.signals)), self.forms.expanded(form), Poly.of(0)
        self.signals.append(form)
        while not vector.is_constant:
            self.forms.budget.spend(10 + 4 * len(vector.coefficients))
            pivot, c = max(linear(vector), key=lambda part: (self.forms.base(part[0]), part[0]))
            rows = self._rows.setdefault(self.forms.base(pivot), {})
            if pivot not in rows:
                rows[pivot] = vector / c, (own - known) / c
                return own
            vector, known = vector - rows[pivot][0] * c, known + rows[pivot][1] * c
        return known + vector

    def reads(self, base: int) -> bool:
        """Whether some form ends in a ReLU of this fan."""
        return any(pivot != base for pivot in self._rows.get(base, ()))

    def capture(self, rest: Residue, base: int) -> None:
        """Move out of the rest whatever multiples of the forms its share of one fan shows."""
        for pivot, (vector, meaning) in sorted(self._rows.get(base, {}).items(), reverse=True):
            if c := rest.coefficient(pivot):
                rest.add(vector, -c)
                self.captured += meaning * c


def shortest(
    forms: Forms, signals: Sequence[Poly], quadratic: Poly
) -> tuple[list[Poly], list[Poly]]:
    """New signals, and each old one in terms of them, for a quadratic in the old signals."""
    pool = [*signals, *_factors(signals, quadratic)]
    order = sorted(range(len(pool)), key=lambda i: len(forms.expanded(pool[i]).coefficients))
    echelon = Echelon(forms)
    found = {i: echelon.add(pool[i]) for i in order}
    basis, coordinates = echelon.signals, [found[i] for i in range(len(pool))]
    current = quadratic.substitute(lambda name: coordinates[-1 - name])
    for _ in range(2):
        for i, form in enumerate(pool):
            for name, c in linear(coordinates[i]) if len(coordinates[i].unknowns()) > 1 else ():
                own = Poly.unknown(name)
                swap = {name: (own - (coordinates[i] - own * c)) / c}
                forms.budget.spend(20 * len(current.coefficients))
                if _length(trial := replaced(current, swap)) < _length(current):
                    current, basis[-1 - name] = trial, form
                    coordinates = [replaced(poly, swap) for poly in coordinates]
                    break
    return basis, coordinates[: len(signals)]


def partial_derivative(poly: Poly, name: int) -> Poly:
    parts = {}
    for monomial, c in poly.coefficients.items():
        if exponent := dict(monomial).get(name):
            lowered = ((u, e - (u == name)) for u, e in monomial)
            parts[tuple(factor for factor in lowered if factor[1])] = c * exponent
    return Poly(parts)


def _length(quadratic: Poly) -> int:
    return sum(sum(e for _, e in monomial) == 2 for monomial in quadratic.coefficients)


def _factors(signals: Sequence[Poly], quadratic: Poly) -> Iterator[Poly]:
    weights = [quadratic.coefficients.get(((-1 - i, 2),), ZERO) for i in range(len(signals))]
    for i, weight in enumerate(weights):
        for j in range(max(i - _NEAR, 0), i):
            if weight * weights[j] < 0:
                ratio = -weights[j] / weight
                root = mpq(isqrt(ratio.numerator), isqrt(ratio.denominator))
                if root * root == ratio:
                    yield from (signals[i] + signals[j] * (root * sign) for sign in (ONE, -ONE))
