"""ReLU gadgets for arithmetic on [0,1].

Each takes the function that makes a ReLU, so the same recipe builds a graph and names its terms
in a proof. A gadget of m levels errs by about 4^-m.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Generic, NamedTuple, TypeVar

from gmpy2 import mpq

from ..kernel.arithmetic.numbers import HALF, Rational, two_to
from ..kernel.arithmetic.polynomial import Monomial, Poly
from ..statements.budgets import Division, Reciprocal, Series, polynomial_levels

Relu = Callable[[Poly], Poly]
T = TypeVar("T")


def tooth(relu: Relu, t: Poly) -> Poly:
    """The tent map, for t <= 1."""
    return 2 * relu(t) - 4 * relu(t - HALF)


def teeth(relu: Relu, x: Poly, m: int) -> list[Poly]:
    """x and its first m iterates under the tent map."""
    iterates = [x]
    for _ in range(m):
        iterates.append(tooth(relu, iterates[-1]))
    return iterates


def square(relu: Relu, x: Poly, m: int) -> Poly:
    """The interpolant of x^2 at the multiples of 2^-m."""
    iterates = enumerate(teeth(relu, x, m))
    return Poly.combination((-two_to(-2 * i) if i else mpq(1), t) for i, t in iterates)


def clip(relu: Relu, z: Poly, low: Rational = 0, high: Rational = 1) -> Poly:
    if low == high:
        return Poly.of(low)
    span = mpq(high) - low
    return low + span * relu(1 - relu(1 - (z - low) / span))


def polarised(relu: Relu, x: Poly, y: Poly, m: int) -> Poly:
    both, first, second = (square(relu, z / 2, m) for z in (x + y, x, y))
    return 2 * (both - first - second)


def product(relu: Relu, x: Poly, y: Poly, m: int) -> Poly:
    return clip(relu, polarised(relu, x, y, m))


class Multiplier(NamedTuple, Generic[T]):
    """How to square and multiply some kind of value, and the order in which powers do so."""

    square: Callable[[T], T]
    multiply: Callable[[T, T], T]

    def power(self, x: T, exponent: int) -> T:
        result = x
        for digit in f"{exponent:b}"[1:]:
            result = self.square(result)
            result = self.multiply(result, x) if digit == "1" else result
        return result

    def powers(self, x: T, count: int) -> list[T]:
        """x^1 to x^count, each exactly as `power` would make it."""
        found = [x]
        for n in range(2, count + 1):
            found.append(self.multiply(found[-1], x) if n % 2 else self.square(found[n // 2 - 1]))
        return found

    def monomial(self, xs: Sequence[T], monomial: Monomial, *, by_powers: bool) -> T:
        factors = [(xs[-1 - name], exponent) for name, exponent in reversed(monomial)]
        if by_powers:
            return reduce(self.multiply, (self.power(x, exponent) for x, exponent in factors))
        return reduce(self.multiply, (x for x, exponent in factors for _ in range(exponent)))


def multiplier(relu: Relu, m: int) -> Multiplier[Poly]:
    return Multiplier(lambda x: relu(square(relu, x, m)), lambda x, y: product(relu, x, y, m))


def polynomial(
    relu: Relu,
    xs: Sequence[Poly],
    p: Poly,
    eps: mpq,
    ends: tuple[Rational, Rational],
    *,
    by_powers: bool,
) -> Poly:
    make = multiplier(relu, polynomial_levels(p, eps))
    parts = [(c, make.monomial(xs, m, by_powers=by_powers)) for m, c in p.coefficients.items() if m]
    return clip(relu, Poly.combination(parts, p.constant), *ends)


def series(relu: Relu, u: Poly, plan: Series) -> Poly:
    """Nearly 1/(1 - u)."""
    make = multiplier(relu, plan.levels)
    if plan.doubling:
        mean, power = (1 + u) / 2, u  # the partial sum over its number of terms
        for _ in range(plan.length.bit_length() - 2):
            power = make.square(power)
            mean = (mean + make.multiply(mean, power)) / 2
        total = mean * plan.length
    else:
        total = 1 + Poly.sum(make.powers(u, plan.length - 1))
    return clip(relu, total, 1, 1 / (1 - plan.ratio))


def hats(relu: Relu, x: Poly, knots: Sequence[mpq]) -> list[Poly]:
    """For each inner knot, the function that is 1 there and falls to 0 at its neighbours."""
    ramps = [relu(x - knot) for knot in knots]
    rises = [(ramps[i] - ramps[i + 1]) / (knots[i + 1] - knots[i]) for i in range(len(knots) - 1)]
    return [rises[i] - rises[i + 1] for i in range(len(knots) - 2)]


def switch(
    relu: Relu, x: Poly, knots: Sequence[mpq], branches: Sequence[Poly], height: mpq, m: int
) -> Poly:
    pairs = zip(hats(relu, x, knots), branches, strict=True)
    return Poly.combination((height, product(relu, hat, g / height, m)) for hat, g in pairs)


def reciprocal(relu: Relu, x: Poly, plan: Reciprocal) -> Poly:
    if plan.k == 0:
        return Poly.of(1)
    branches = [series(relu, 1 - x / top, plan.series) / top for top in plan.knots[2:]]
    joined = switch(relu, x, plan.knots, branches, two_to(plan.k + 1), plan.switch_levels)
    return clip(relu, joined, 1, two_to(plan.k))


def signed_product(relu: Relu, top: Poly, inverse: Poly, plan: Division) -> Poly:
    """top * inverse, for top in [-1,1] and inverse in [1,2^k]."""
    most = two_to(plan.reciprocal.k)
    return 2 * most * product(relu, (top + 1) / 2, inverse / most, plan.product_levels) - inverse
