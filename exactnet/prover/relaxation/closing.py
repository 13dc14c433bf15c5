"""From bounds found in floating point to closings that the kernel has accepted."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np
from gmpy2 import mpq

from ...kernel.arithmetic.numbers import write_number
from ...kernel.rules.linear.bounds import Bounder, Cells
from ...kernel.rules.linear.closing import Closing, hold
from ..proof.certificate import Json
from .affine import AffineCells
from .attack import Attack
from .dual import Choice, Dual, Outcome
from .network import Array

_SHORT = 10  # bits of a multiplier, where they are enough
_EXACT_TRIES = 32  # that may fail, beyond a few for each that succeeds


class Closer:
    def __init__(self, attack: Attack, bounder: Bounder) -> None:
        self.attack, self.model, self.bounder = attack, attack.model, bounder
        self.noise = 2.0 ** (8 - bounder.fixed.bits)  # about what rounding costs a bound
        self.work = 0.0
        self._affine, self._exact_tries = AffineCells(self.model, bounder), _EXACT_TRIES

    def from_bounds(
        self, cells: Cells, which: Array, cases: Array, dual: Dual, choice: Choice, outcome: Outcome
    ) -> dict[int, Closing]:
        """By column. Short multipliers are tried first, then long ones, then exact arithmetic."""
        bounds, found = outcome.bounds, dict[int, Closing]()
        columns = np.flatnonzero(bounds > -self.noise)
        if not len(columns):
            return found
        slopes = dual.slope_bytes(choice.shares, outcome.coefficients, columns)
        plain = dual.evaluate(choice._replace(shares=dual.default_shares))[0].bounds > self.noise
        pushes = choice.pushes * (0 if dual.directions is None else dual.directions)
        multipliers = np.concatenate([dual.widened(pushes), -choice.weights]).T[columns]
        offers = {}
        for column, own, given in zip(columns.tolist(), multipliers, slopes, strict=True):
            neurons = np.flatnonzero(own)
            numbers = dict(zip(neurons.tolist(), own[neurons].tolist(), strict=True))
            offers[column] = int(cases[column]), numbers, given
        short = {
            column: self._rounded(case, numbers, b"" if plain[column] else given, _SHORT)
            for column, (case, numbers, given) in offers.items()
            if bounds[column] > 0
        }
        found |= self._accepted(cells, which, short)
        bits = self.bounder.fixed.bits
        long = {i: self._rounded(*offers[i], bits) for i in short if i not in found}
        found |= self._accepted(cells, which, long)
        for column in offers:
            if column not in found and bounds[column] < self.noise and self._exact_tries > 0:
                closing = self._rounded(*offers[column], _SHORT, exact=True)
                found |= self._accepted(cells, which, {column: closing})
                self._exact_tries += 3 if column in found else -1
        return found

    def on_affine_cell(self, cell: Cells, directions: Array, case: int) -> Closing | None:
        """Where no gate is loose, a linear program gives a closing or a counterexample."""
        first = np.zeros(1, np.int64)
        self.work += 1000 + self.model.inputs.stop**2
        is_met, point, multipliers = self._affine.solve(cell, directions, case)
        closing = self._rounded(case, multipliers, b"", self.bounder.fixed.bits)
        if not is_met and self._accepted(cell, first, {0: closing}):
            return closing
        self.attack.note(point[:, None], self.model.margins(point[:, None])[case])
        self.work += 2000 + len(multipliers) * (self.model.size / 8 + 10 * len(point) ** 2)
        is_met, point, multipliers = self._affine.solve(cell, directions, case, point)
        closing = Closing(case, multipliers, b"", True)
        if not is_met and self._accepted(cell, first, {0: closing}):
            return closing
        self.attack.check_exactly(point[1:].tolist())
        return None

    def written(self, closing: Closing) -> Json:
        def spelled(number: Any) -> Any:
            return write_number(mpq(number)) if closing.exact else number

        case, multipliers, slopes, _ = closing
        weights = [spelled(-multipliers[c.neuron]) for c in self.model.problem.cases[case]]
        pushes = [(n, spelled(m)) for n, m in multipliers.items() if m and n < self.model.count]
        flat = [item for pair in pushes for item in pair]
        return [case, weights, flat, b64encode(slopes).decode()]

    def _rounded(
        self,
        case: int,
        numbers: Mapping[int, float],
        slopes: bytes,
        bits: int,
        *,
        exact: bool = False,
    ) -> Closing:
        largest = max(map(abs, numbers.values()), default=0) or 1
        unit = largest / 2**bits if len(numbers) > 1 else largest
        whole = {neuron: n for neuron, m in numbers.items() if (n := round(m / unit))}
        unused = {constraint.neuron: 0 for constraint in self.model.problem.cases[case]}
        return Closing(case, {**unused, **whole}, slopes, exact)

    def _accepted(
        self, cells: Cells, which: Array, closings: dict[int, Closing]
    ) -> dict[int, Closing]:
        if not closings:
            return {}
        problem, offered = self.model.problem, list(closings.values())
        self.work += sum(self.model.size / 3 if closing.exact else 15 for closing in offered)
        holds = hold(
            self.bounder, problem.box, problem.cases, cells, which[list(closings)], offered
        )
        return {i: closing for (i, closing), ok in zip(closings.items(), holds, strict=True) if ok}
