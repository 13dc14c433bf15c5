"""The approximant whose errors at a reference have one size and alternating signs."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from gmpy2 import get_context

from .linear import Coefficients, Real, divided_differences, dot, from_newton, horner, real, solver
from .peaks import Pole, Quotient, Sample

_MOST_BITS = 2**15
_EIGENVECTORS = 5  # that are tried, where there is no denominator to start from


class Form(NamedTuple):
    """A numerator with these powers of u, over a denominator of this degree."""

    powers: Sequence[int]
    poles: int = 0

    @property
    def size(self) -> int:
        """Of a reference."""
        return len(self.powers) + self.poles + 1

    @property
    def has_gaps(self) -> bool:
        return self.powers[-1] - self.powers[0] >= len(self.powers)

    def dense(self, coefficients: Sequence[Real]) -> Coefficients:
        """With zeros for the powers that it lacks."""
        known = dict(zip(self.powers, coefficients, strict=True))
        return [known.get(k, 0) for k in range(self.powers[-1] + 1)]


def levelled(
    form: Form, reference: Sequence[Sample], near: Coefficients | None, accuracy: Real
) -> Quotient:
    """Raises the context's precision until the errors are level. `near` is a like denominator."""
    context = get_context()
    precision = context.precision
    for _ in range(3):
        try:
            quotient, level = _solved(form, reference, near)
            errors = (quotient.error(sample) * (-1) ** i for i, sample in enumerate(reference))
            if all(abs(error - level) <= abs(level) * accuracy for error in errors):
                return quotient
        except FloatingPointError:
            quotient = Quotient([], [])
        context.precision = min(context.precision * 3 // 2 + 64, _MOST_BITS)
    context.precision = precision
    if form.poles:
        raise Pole
    return quotient  # the level is about 0


def _solved(
    form: Form, reference: Sequence[Sample], near: Coefficients | None
) -> tuple[Quotient, Real]:
    nodes, values = [s.u for s in reference], [s.value for s in reference]
    swings = [(-1) ** i / sample.weight for i, sample in enumerate(reference)]
    if form.has_gaps:
        rows = [[*(u**k for k in form.powers), s] for u, s in zip(nodes, swings, strict=True)]
        *solution, level = solver(rows)(values)
        return Quotient(form.dense(solution), [1]), level
    if not form.poles:
        own, unit = divided_differences(nodes, values), divided_differences(nodes, swings)
        level = own[-1] / unit[-1]
        differences = [a - level * b for a, b in zip(own[:-1], unit, strict=False)]
        return Quotient(from_newton(nodes, differences), [1]), level
    pencil = _Pencil(nodes, values, swings, form.poles)
    for denominator, level in pencil.eigenvectors(near):
        divisors = [horner(denominator, u) for u in nodes]
        if all(divisor * divisors[0] > 0 for divisor in divisors):
            degree, last = len(form.powers) - 1, len(nodes) - 1
            chosen = [k * last // max(degree, 1) for k in range(degree + 1)]
            tops = [(values[i] - level * swings[i]) * divisors[i] / divisors[0] for i in chosen]
            places = [nodes[i] for i in chosen]
            numerator = from_newton(places, divided_differences(places, tops))
            return Quotient(numerator, [c / divisors[0] for c in denominator]), level
    raise Pole


class _Pencil:
    """(value - level swing) q is a numerator if its high divided differences vanish.

    That says A q = level B q, for two Hankel matrices of which B is definite. At most one
    eigenvector keeps its sign on the reference.
    """

    def __init__(
        self, nodes: Sequence[Real], values: Sequence[Real], swings: Sequence[Real], poles: int
    ) -> None:
        weights = [1 / prod(u - v for v in nodes if v is not u) for u in nodes]
        if weights[0] * swings[0] < 0:
            weights = [-weight for weight in weights]
        self._a, self._b, self._size = list[Real](), list[Real](), poles + 1
        for _ in range(2 * poles + 1):
            self._a.append(dot(weights, values))
            self._b.append(dot(weights, swings))
            weights = [weight * u for weight, u in zip(weights, nodes, strict=True)]
        self._scales = [moment**-0.5 for moment in self._b[::2]]  # they make B's diagonal 1

    def eigenvectors(self, near: Coefficients | None) -> Iterator[tuple[Coefficients, Real]]:
        """That nearest to a given one, or else a few with the least levels."""
        if near is not None:
            yield self._refined(near, self._level(near), [])
            return
        found: list[Coefficients] = []
        for _ in range(min(self._size, _EIGENVECTORS)):
            vector, level = self._refined(self._scales, real(0), found)
            found.append(vector)
            yield vector, level

    def _refined(
        self, vector: Coefficients, level: Real, others: Sequence[Coefficients]
    ) -> tuple[Coefficients, Real]:
        """Inverse iteration, whose shift is moved to the Rayleigh quotient every few steps."""
        scales, indices = self._scales, range(self._size)
        for _ in range(8):
            level *= 1 + real(2) ** -60  # an exact one would make the matrix singular
            moments = [a - level * b for a, b in zip(self._a, self._b, strict=True)]
            solve = solver([[moments[i + j] * scales[i] for j in indices] for i in indices])
            image = self._times(self._b, vector)
            for _ in range(4):
                vector = solve([entry * scale for entry, scale in zip(image, scales, strict=True)])
                for other in others:
                    shadow = self._times(self._b, other)
                    share = dot(vector, shadow) / dot(other, shadow)
                    vector = [a - share * b for a, b in zip(vector, other, strict=True)]
                image, before = self._times(self._b, vector), level
                level = dot(vector, self._times(self._a, vector)) / dot(vector, image)
                if abs(level - before) * 2**120 < abs(level):
                    return vector, level
        raise FloatingPointError

    def _level(self, vector: Coefficients) -> Real:
        top, bottom = (dot(vector, self._times(moments, vector)) for moments in (self._a, self._b))
        return top / bottom

    def _times(self, moments: list[Real], vector: Coefficients) -> Coefficients:
        return [dot(moments[i:], vector) for i in range(self._size)]
