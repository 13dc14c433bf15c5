import mpmath
import pytest
from gmpy2 import RoundUp, mpq

from exactnet.catalog.rational.newman import peak
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.errors import Rejected
from exactnet.statements.theorems import newman_product as newman


def real(number):
    return mpmath.mpf(int(number.numerator)) / int(number.denominator)


def error_function(r):
    """Straight from the definition of A."""
    nodes = [mpmath.exp(-i / mpmath.sqrt(r)) for i in range(1, r)]

    def error(x):
        plus, minus = (mpmath.fprod(sign * x + a for a in nodes) for sign in (1, -1))
        return abs(abs(x) - x * (plus - minus) / (plus + minus))

    return error


def sampled_sup(r):
    error, depth = error_function(r), mpmath.sqrt(r) + 5
    return max(error(mpmath.exp(-depth * i / 250)) for i in range(251))


@pytest.mark.parametrize("r", [2, 3, 4, 5, 8, 12, 13, 14, 30])
def test_the_enclosure_holds_every_sample_and_is_reached(r):
    with mpmath.workdps(50):
        enclosure, error = newman.sup_error(r, peak(r)), error_function(r)
        low, high, sampled = real(enclosure.low), real(enclosure.high), sampled_sup(r)
        assert low * 0.999 <= sampled <= high
        assert low <= max(error(1), error(real(peak(r)))) <= high
        at_one = newman.error_at_one(r)
        assert abs(real(at_one.middle) - error(1)) < 1e-45
        assert abs(real(newman.decay(r).middle) - mpmath.exp(-mpmath.sqrt(r))) < 1e-45


@pytest.mark.parametrize("r", [3, 13, 30])
def test_a_poor_peak_widens_the_enclosure_or_is_refused(r):
    sharp, accepted = newman.sup_error(r, peak(r)), 0
    for share in (mpq(i, 200) for i in range(150, 251)):
        try:
            loose = newman.sup_error(r, peak(r) * share)
        except Rejected as error:
            assert "too far from the maximum" in str(error)
        else:
            accepted += 1
            assert loose.low <= sharp.high and sharp.low <= loose.high
    assert 1 < accepted < 101


@pytest.mark.parametrize("share", [mpq(99, 100), mpq(101, 100)])
def test_a_peak_on_either_side_of_the_maximum_still_bounds_it(share):
    x = peak(30)
    with mpmath.workdps(50):
        assert error_function(30)(real(x)) <= real(newman.sup_error(30, x * share).high)


@pytest.mark.parametrize("start", [3, 4, 5, 9, 40])
def test_the_tail_constant_serves_every_later_r(start):
    constant = newman.tail_constant(start)
    assert constant >= 1
    for r in (*range(start, start + 25), 1000):
        assert newman.sup_error(r, peak(r)).high <= constant * newman.decay(r).low


@pytest.mark.parametrize(
    ("r", "x", "reason"),
    [
        (1, "1/10", "needs a node"),
        (9, "0", "below the last node"),
        (9, "-1/100", "below the last node"),
        (9, "7/100", "below the last node"),
        (9, "1/10000", "too far from the maximum"),
    ],
)
def test_each_hypothesis_is_needed(r, x, reason):
    with pytest.raises(Rejected, match=reason):
        newman.sup_error(r, mpq(x))


def test_the_tail_does_not_start_too_early():
    with pytest.raises(Rejected, match="does not start this early"):
        newman.tail_constant(1)
    assert newman.tail_constant(4) > mpq(3, 2) >= newman.tail_constant(5)


def true_nodes(r):
    return [mpmath.exp(-i / mpmath.sqrt(r)) for i in range(r)]


@pytest.mark.parametrize("r", [2, 3, 7])
def test_the_nodes_are_rounded_outward(r):
    below, above = newman._sides(r)
    with mpmath.workdps(100):
        for low, node, high in zip(below.nodes, true_nodes(r), above.nodes, strict=True):
            assert real(mpq(low)) <= node <= real(mpq(high))


@pytest.mark.parametrize("r", [3, 4, 5, 6, 9])
def test_the_bound_between_the_nodes(monkeypatch, r):
    """It is never the greatest of the three bounds here, so the other two are set to 0."""
    x, n = peak(r), r - 1
    monkeypatch.setattr(newman, "_error", lambda *_: Interval.of(0))
    with mpmath.workdps(50):
        a, found = true_nodes(r), real(newman.sup_error(r, x).high)
        T = [mpmath.fprod((1 - b) / (1 + b) for b in a[1 : m + 1]) for m in range(r)]
        sizes = {j: T[j] * T[n - j] for j in range(1, n)}
        wanted = max(2 * a[j] * U / (1 + (-1) ** (n - j) * U) for j, U in sizes.items())
        assert wanted <= found < wanted * (1 + mpmath.mpf("1e-25"))
        assert max(map(error_function(r), mpmath.linspace(a[n], a[1], 40))) <= found


@pytest.mark.parametrize("greater", ["at one", "at the peak"])
def test_the_greater_error_gives_both_ends(monkeypatch, greater):
    def error(x, *_):
        return Interval(mpq(2), mpq(3)) if (x == 1) == (greater == "at one") else Interval.of(0)

    x = peak(5)
    monkeypatch.setattr(newman, "_error", error)
    enclosure = newman.sup_error(5, x)
    assert enclosure.low == 2
    assert 3 <= enclosure.high < mpq(301, 100)


def test_the_slope_at_the_peak_counts_from_its_far_end(monkeypatch):
    x, steepness = peak(5), newman._Side.steepness

    def loose_below(side, x):
        return steepness(side, x) if side.out.round == RoundUp else mpq(0)

    monkeypatch.setattr(newman._Side, "steepness", loose_below)
    with pytest.raises(Rejected, match="too far from the maximum"):
        newman.sup_error(5, x)


@pytest.mark.parametrize("start", [2, 3, 5])
def test_the_tail_constant_is_its_formula_rounded_up(start):
    with mpmath.workdps(60):
        s = mpmath.sqrt(start)
        u = mpmath.exp(-s)
        C = mpmath.exp(1 + (2 * s + 1) * u)
        assert 0 < real(newman.tail_constant(start)) - 2 * C * u / (1 - C * u * u) < 1e-25


def test_the_tail_needs_its_product_to_be_surely_below_one(monkeypatch):
    monkeypatch.setattr(newman, "decay", lambda _: Interval(mpq(1, 10), mpq(3, 10)))
    with pytest.raises(Rejected, match="does not start this early"):
        newman.tail_constant(5)


def test_a_long_peak_is_cut_to_a_number_that_a_float_holds_exactly(monkeypatch):
    x, convert, exact = peak(5) * mpq(3**30 + 1, 3**30), newman._float, []

    def watched(value):
        exact.append(mpq(convert(value)) == value)
        return convert(value)

    monkeypatch.setattr(newman, "_float", watched)
    newman.sup_error(5, x)
    assert set(exact) == {True}
