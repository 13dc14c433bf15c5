"""Looking for counterexamples: samples, projected gradient ascent, and an exact check."""

from collections.abc import Callable, Sequence

import numpy as np
from gmpy2 import mpq

from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import two_to
from ...kernel.rules.linear.tree import Problem
from ..tactic import Budget, Unknown
from .network import Array, Model

_NEARLY = 2.0**-40  # a margin this close to 0 may be 0 in exact arithmetic
_CLEAR = 2.0**-24  # and one above this is not an error of rounding
_MOST_CHECKS = 24
_ENTRIES = 2**21  # of one array of samples
_LONE_ATTACKS = ((4, 1, 1), (16, 4, 12), (64, 12, 24))  # samples, starts and steps

# Given values for the variables that the network reads, and whether they surely meet a case, it
# raises Counterexample if they make a counterexample.
Confirm = Callable[[dict[int, mpq], bool], None]


class Attack:
    def __init__(self, model: Model, random: np.random.Generator, confirm: Confirm) -> None:
        self.model, self.random, self.confirm = model, random, confirm
        self.best_margin = -np.inf
        self.work = 0.0  # in estimated microseconds
        self._near = _NEARLY  # a point is checked if it misses a case by less
        self._checked: set[bytes] = set()

    @property
    def is_tight(self) -> bool:
        """Whether some point seems to meet a case with nothing to spare."""
        return self.best_margin > -_NEARLY

    def expect(self, margin: float) -> None:
        """A point is known that misses by about twice this. Any nearer miss is to be checked."""
        self.best_margin, self._near = -2 * margin, max(margin, _NEARLY)

    def sample(self, count: int, starts: int, steps: int) -> None:
        """Climb from the best of some random points, for the cases that they come closest to."""
        model = self.model
        count = min(count, max(_ENTRIES // (model.count + model.members.size), 16))
        points = model.sample(self.random, count)
        margins = model.margins(points)
        self.work += model.effort(count)
        cases = np.argsort(-margins.max(axis=1))[: max(starts // 4, 1)]
        best = np.argsort(-margins[cases], axis=1)[:, : max(starts // len(cases), 1)]
        self.climb(points[:, best.ravel()], np.repeat(cases, best.shape[1]), steps)

    def margins(self, points: Array, cases: Array) -> Array:
        """The least slack of each point in its own case."""
        model = self.model
        self.work += model.effort(len(cases))
        slacks = model.slacks(model.run(points)[1])
        return np.asarray(slacks[model.members[cases].T, np.arange(len(cases))].min(axis=0))

    def climb(self, points: Array, cases: Array, steps: int, reach: Array | None = None) -> None:
        """Signed gradient steps with momentum, which shrink from a quarter of `reach`."""
        model, each = self.model, np.arange(len(cases))
        step = (model.high - model.low if reach is None else reach) / 4
        members, heading = model.members[cases].T, np.zeros_like(points)
        heights, peaks = np.full(len(cases), -np.inf), points.copy()
        self.work += 3 * steps * model.effort(len(cases))
        for _ in range(steps):
            arguments, values = model.run(points)
            slacks = model.slacks(values)
            own = slacks[members, each]
            margins = own.min(axis=0)
            np.copyto(peaks, points, where=margins > heights)
            heights = np.maximum(heights, margins)
            weights = np.zeros_like(slacks)
            weights[members[own.argmin(axis=0), each], each] = 1
            gradient = model.gradient(arguments, values, weights[:-1])
            heading = heading / 2 + gradient
            points = np.clip(points + step * np.sign(heading), model.low, model.high)
            step = step * 0.02 ** (1 / steps)
        self.note(peaks, heights)

    def note(self, points: Array, margins: Array) -> None:
        """Check the best of these points exactly, if it looks like a counterexample."""
        best = int(margins.argmax())
        self.best_margin = max(self.best_margin, float(margins[best]))
        if margins[best] > -self._near:
            self._check(points[:, best], float(margins[best]))

    def _check(self, point: Array, margin: float) -> None:
        """A float32 point comes first, so that a runtime can be given the very same one."""
        if margin > _CLEAR and len(self._checked) >= 2 * _MOST_CHECKS:
            raise Unknown("the claim fails without the hypotheses that linear bounds cannot use")
        if point.tobytes() in self._checked or (
            margin < _NEARLY and len(self._checked) >= _MOST_CHECKS
        ):
            return
        self.work += self.model.size
        self._checked.add(point.tobytes())
        model, box = self.model, self.model.problem.box
        powers = np.ldexp(1.0, model.scales[model.inputs])
        low, high, x = (v * powers for v in (model.low[:, 0], model.high[:, 0], point))
        # The float nearest to an end of the box stands for that end.
        ends = zip(x[1:].tolist(), low[1:], high[1:], box, strict=True)
        exact = [r.low if v <= a else r.high if v >= b else mpq(v) for v, a, b, r in ends]
        for candidate in (list(map(_single, exact, box)), exact):
            found = model.margins((np.array([1.0, *map(float, candidate)]) / powers)[:, None]).max()
            if found > -self._near:
                self._confirm(candidate, bool(found > _CLEAR))

    def check_exactly(self, scaled: Sequence[mpq]) -> None:
        exponents = self.model.scales[self.model.inputs][1:].tolist()
        self._confirm([x * two_to(e) for x, e in zip(scaled, exponents, strict=True)], False)

    def _confirm(self, point: Sequence[mpq], is_sure: bool) -> None:
        self.confirm(dict(zip(self.model.problem.layout.variables, point, strict=True)), is_sure)


def attack_alone(problem: Problem, confirm: Confirm, budget: Budget) -> None:
    """For a network that is too large for bounds: ever longer attacks, while the budget lasts."""
    random = np.random.default_rng(0)
    attack = Attack(Model(problem, random, None), random, confirm)
    for count, starts, steps in _LONE_ATTACKS:
        before = attack.work
        attack.sample(count, starts, steps)
        budget.left -= int(attack.work - before)
        if budget.left < 4 * attack.work:
            return


def _single(x: mpq, inside: Interval) -> mpq:
    """A float32 next to x, if the interval has one, and otherwise x."""
    nearest = np.float32(float(x))
    for single in (nearest, *np.nextafter(nearest, np.array([-np.inf, np.inf], np.float32))):
        if np.isfinite(single) and inside.low <= mpq(float(single)) <= inside.high:
            return mpq(float(single))
    return x
