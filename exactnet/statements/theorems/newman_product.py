"""newman-product: the worst error of Newman's approximation to |x|, for its irrational nodes.

With a_i = exp(-i / sqrt r) for i = 1..n, n = r - 1, and P(x) the product of (a_i - x) / (a_i + x),
the error at x >= 0 is e(x) = 2 x P / (1 + P). T_m is the product of (1 - a_i) / (1 + a_i), i <= m.
"""

from dataclasses import dataclass
from itertools import accumulate, repeat
from typing import NamedTuple

from gmpy2 import context, mpfr, mpq

from ...claims.deviation import error_measures
from ...claims.evidence import Evidence, Measured, Witness, simplest
from ...claims.goals import Cited, Goals
from ...kernel.arithmetic import interval
from ...kernel.arithmetic.interval import Interval, directed, round_down
from ...kernel.arithmetic.numbers import ONE, read_number
from ...kernel.document import read_list
from ...kernel.errors import require

NAME = "newman-product"
PRECISION = 192
FACTOR = mpq(3, 2)
FIRST_TRUE = 3
_BOUND = (
    "A(x) = x (N(x) - N(-x)) / (N(x) + N(-x)), where N(x) is the product of x + exp(-i/sqrt(r)) "
    "over i = 1..r-1, is within (3/2) exp(-sqrt(r)) of |x| on all of [-1,1]"
)


@dataclass(frozen=True)
class NewmanBound(Cited):
    r: int

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        evidence.cite(NAME)
        error = _checked_error(self.r, evidence.take("peak"))
        evidence.measured |= self._shared() | error_measures(error)

    def refute(self, goals: Goals, evidence: Evidence) -> None:
        """Only the point 1 is accepted. It is the worst one wherever the bound fails."""
        require(read_number(*read_list(evidence.take("x"), 1)) == 1, "the witness must be x = 1")
        error = error_at_one(self.r)
        require(error.low > (FACTOR * decay(self.r)).high, "the bound holds at the witness")
        evidence.measured |= self._shared() | {"error_at_witness": simplest(error)}
        if "peak" in evidence:
            evidence.cite(NAME)
            evidence.measured |= error_measures(
                sup_error(self.r, read_number(evidence.take("peak")))
            )
        elif self.r == 1:
            evidence.measured |= error_measures(error)
        evidence.witness = Witness("it is false that the error is within the bound", [ONE])

    def _shared(self) -> Measured:
        return {"degree": self.r - self.r % 2, "bound": simplest(FACTOR * decay(self.r))}

    def __str__(self) -> str:
        return f"for r = {self.r}, {_BOUND}"


@dataclass(frozen=True)
class NewmanForAll(Cited):
    """The first few r are checked one by one, and the tail estimate takes over after them."""

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        peaks = read_list(evidence.take("peaks"))
        require(len(peaks) <= 1000, "too many base cases")
        for r, peak in enumerate(peaks, FIRST_TRUE):
            _checked_error(r, peak)
        start = FIRST_TRUE + len(peaks)
        constant = tail_constant(start)
        require(constant <= FACTOR, "the tail estimate does not reach the bound")
        evidence.cite(NAME)
        evidence.measured |= {"tail_start": start, "tail_constant": constant}

    def __str__(self) -> str:
        return f"for every r >= {FIRST_TRUE}, {_BOUND}"


def _checked_error(r: int, peak: object) -> Interval:
    error = sup_error(r, read_number(peak))
    require(error.high <= (FACTOR * decay(r)).low, f"the bound is not shown at r = {r}")
    return error


def decay(r: int) -> Interval:
    """exp(-sqrt r)."""
    return interval.exp(-interval.root(Interval.of(r), 2, PRECISION), PRECISION)


class _Side(NamedTuple):
    """Arithmetic that errs one way (`out`), with a_0..a_n rounded that way and the other."""

    out: context
    back: context
    nodes: list[mpfr]
    nodes_back: list[mpfr]

    def partial_products(self) -> list[mpfr]:
        """T_0..T_n. Each factor falls as its node grows."""
        out, back = self.out, self.back
        factors = (out.div(out.sub(1, a), back.add(1, a)) for a in self.nodes_back[1:])
        return list(accumulate(factors, out.mul, initial=_float(ONE)))

    def product(self, x: mpfr) -> mpq:
        """P(x), for x below every node. Each factor grows with its node."""
        out, total = self.out, _float(ONE)
        for a in self.nodes[1:]:
            total = out.mul(total, out.div(out.sub(a, x), self.back.add(a, x)))
        return mpq(total)

    def steepness(self, x: mpfr) -> mpq:
        """-P'/P, the sum of 1 / (a - x) + 1 / (a + x). Each summand falls as its node grows."""
        out, back, total = self.out, self.back, _float(mpq(0))
        for a in self.nodes_back[1:]:
            total = out.add(total, out.add(out.div(1, back.sub(a, x)), out.div(1, back.add(a, x))))
        return mpq(total)


def error_at_one(r: int) -> Interval:
    low, high = (mpq(side.partial_products()[-1]) for side in _sides(r))
    return _error(ONE, Interval(low, high), r - 1)


def sup_error(r: int, peak: mpq) -> Interval:
    """Enclose the sup over [-1,1]. `peak` should be near the maximum of e on (0, a_n)."""
    require(r >= 2, "Newman's product needs a node")
    (below, above), n = _sides(r), r - 1
    products = above.partial_products()
    at_one = _error(ONE, Interval(mpq(below.partial_products()[n]), mpq(products[n])), n)

    # Between the nodes a_(j+1) and a_j, P has the sign (-1)^(n-j) and |P| <= T_j T_(n-j).
    up, down, between = above.out, above.back, _float(mpq(0))
    for j in range(1, n):
        most = up.mul(products[j], products[n - j])
        divisor = down.sub(1, most) if (n - j) % 2 else down.add(1, most)
        between = max(between, up.div(up.mul(above.nodes[j], most), divisor))

    # Below a_n, log e is concave, so it stays under its tangent at the peak.
    x = round_down(peak, PRECISION - 2)
    require(0 < x < mpq(below.nodes[n]), "the peak must lie below the last node")
    product = Interval(below.product(_float(x)), above.product(_float(x)))
    steepness = Interval(below.steepness(_float(x)), above.steepness(_float(x)))
    rise = abs(1 / x - steepness * (product + 1).inverse()).high * mpq(above.nodes[n])
    require(rise < 1, "the peak is too far from the maximum")
    at_peak = _error(x, product, 0)

    upper = max(at_one.high, 2 * mpq(between), at_peak.high / (1 - rise))
    return Interval(max(at_one.low, at_peak.low), upper).rounded(PRECISION // 2)


def tail_constant(start: int) -> mpq:
    """A c such that the sup error is at most c exp(-sqrt r) for every r >= start."""
    s, u = interval.root(Interval.of(start), 2, PRECISION), decay(start)
    c = interval.exp((2 * s + 1) * u + 1, PRECISION)
    require(start >= 2 and (c * u * u).high < 1, "the tail estimate does not start this early")
    return max(ONE, (2 * c * u * (1 - c * u * u).inverse()).rounded(PRECISION // 2).high)


def _error(x: mpq, size: Interval, negative_factors: int) -> Interval:
    """|e(x)| from |P(x)|."""
    return 2 * x * size * (1 + (-size if negative_factors % 2 else size)).inverse()


def _sides(r: int) -> tuple[_Side, _Side]:
    down, up = directed(PRECISION)
    ratio = interval.exp(-interval.root(Interval.of(r), 2, PRECISION).inverse(), PRECISION)
    low, high = (
        list(accumulate(repeat(_float(end), r - 1), side.mul, initial=_float(ONE)))
        for side, end in ((down, ratio.low), (up, ratio.high))
    )
    return _Side(down, up, low, high), _Side(up, down, high, low)


def _float(value: mpq) -> mpfr:
    """A number of at most PRECISION significant bits, exactly."""
    return mpfr(value, PRECISION, directed(PRECISION)[0])
