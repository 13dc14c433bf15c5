import mpmath
import pytest
from gmpy2 import mpq

from exactnet.kernel.errors import Rejected
from exactnet.kernel.theorems import newman
from exactnet.prover.tactics.newman import peak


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
