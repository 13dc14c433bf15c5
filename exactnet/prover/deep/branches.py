"""Signs of nested maxima and minima, by reading each ReLU as a choice between two forms."""

from collections.abc import Sequence

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..points.trace import Trace
from ..proof.derivation import Known
from ..proof.gate_lemmas import relu_facts
from .normal.linear_forms import Fingerprint, Residue
from .ranges.backsubstitution import Ranges

_MOST_NESTED = 200


class Branches:
    """It keeps what it finds, as the wires of a network share their branches."""

    def __init__(self, ranges: Ranges, samples: Sequence[Trace]) -> None:
        self.ranges, self.forms, self.samples = ranges, ranges.forms, samples
        self._branches: dict[Fingerprint, Known | None] = {}

    def prove(self, form: Poly, depth: int = 0) -> Known | None:
        """form >= 0. A maximum needs one of its two forms, and a minimum needs both."""
        key = self.forms.fingerprint(form)
        if key not in self._branches:
            is_plausible = depth < _MOST_NESTED and all(t.of(form) >= 0 for t in self.samples)
            self._branches[key] = self._branching(form, depth) if is_plausible else None
        known = self._branches[key]
        return known and self.forms.conclude(Fact(">=", form), [(ONE, known)])

    def _branching(self, form: Poly, depth: int) -> Known | None:
        forms, goal, rest = self.forms, Fact(">=", form), Residue(self.forms, form)
        forms.budget.spend(50 + 8 * len(form.coefficients))
        while (base := rest.latest) is not None and not rest.share(base).kinks:
            if base not in forms.definitions:
                break
            rest.add(forms.definitions[base], rest.take(base).slope)
        if (known := self.ranges.prove(goal)) or base is None or not rest.share(base).kinks:
            return known
        knot, c = rest.share(base).kinks[-1]
        z, value = Poly.unknown(base) - knot, forms.gate(base, knot)
        off = rest.form - value * c
        if c > 0:
            for side, fact in zip((off, off + z * c), relu_facts(z, value), strict=True):
                if known := self.prove(side, depth + 1):
                    return forms.conclude(goal, [(ONE, known), (c, fact)])
            return None
        first = self.prove(off / -c, depth + 1)
        second = first and self.prove(off / -c - z, depth + 1)
        if first is None or second is None:
            return None
        return forms.conclude(
            goal, [(-c, self.ranges.lemmas.relu_at_most(z, value, first, second))]
        )
