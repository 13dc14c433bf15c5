"""Taylor coefficients of the smooth gates: coefficient k encloses g^(k)(z) / k! for every z."""

from gmpy2 import mpq

from .arithmetic import interval
from .arithmetic.interval import Interval
from .gates import Parameter, enclosed_value
from .work import cost, spend


def series(
    gate: str, parameter: Parameter, z: Interval, count: int, precision: int
) -> list[Interval]:
    """The first `count` coefficients. For inverse, log and root, z must exclude zero."""
    value = enclosed_value(gate, [z], parameter, precision)
    spend(4 * count * (cost(z.low) + cost(z.high) + precision // 256))
    if gate in ("log", "erf"):
        slope = _derivative_series(gate, z, count - 1, precision)
        return [value] + [c * mpq(1, k + 1) for k, c in enumerate(slope)]
    if gate in ("inverse", "root"):
        # z^a has the coefficients binomial(a, k) z^(a - k).
        exponent = mpq(-1) if gate == "inverse" else 1 / parameter[0]
        result, reciprocal = [value], z.inverse().rounded(precision)
        for k in range(1, count):
            result.append((result[-1] * reciprocal * ((exponent - k + 1) / k)).rounded(precision))
        return result
    if gate == "exp":
        cycle = [value]
    else:
        other = interval.wave("cos" if gate == "sin" else "sin", z, precision)
        first = other if gate == "sin" else -other
        cycle = [value, first, -value, -first]
    result, factor = [], mpq(1)
    for k in range(count):
        result.append(cycle[k % len(cycle)] * factor)
        factor /= k + 1
    return result


def _derivative_series(gate: str, z: Interval, count: int, precision: int) -> list[Interval]:
    if gate == "log":
        return series("inverse", (), z, count, precision)
    # y = erf' = 2 exp(-z^2) / sqrt(pi) solves y' = -2 z y, which gives the recurrence.
    root_pi = interval.root(interval.pi(precision), 2, precision)
    before, result = Interval.of(0), [interval.exp(-(z**2), precision) * root_pi.inverse() * 2]
    for k in range(1, count):
        following = ((z * result[-1] + before) * mpq(-2, k)).rounded(precision)
        before = result[-1]
        result.append(following)
    return result
