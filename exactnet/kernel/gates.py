"""What each gate means.

Every gate is total: inverse, log and root are 0 outside their domains. A statement that uses one
also claims that its argument stays inside. bits(S, k) is floor(S / 2^k) mod 2^width for an
integer k >= 0, and 0 for any other k.
"""

from collections.abc import Sequence

from gmpy2 import iroot, mpq, mpz

from .arithmetic import interval
from .arithmetic.interval import Interval
from .arithmetic.numbers import ONE, ZERO, bit_size, floor, require_bits, two_to
from .errors import Rejected
from .work import cost, spend

# A polynomial's parameter is its coefficients, lowest first; a root's is its degree; and that of
# bits is its width.
Parameter = tuple[mpq, ...]

ARITY = {
    "pi": 0,
    **dict.fromkeys(("relu", "floor", "inverse", "polynomial", "root"), 1),
    **dict.fromkeys(("exp", "log", "sin", "cos", "erf"), 1),
    "product": 2,
    "bits": 2,
}
_SHORT_WORD = 256
_RATIONAL_POINTS = {
    "exp": (ZERO, ONE),
    "log": (ONE, ZERO),
    "sin": (ZERO, ZERO),
    "cos": (ZERO, ONE),
    "erf": (ZERO, ZERO),
}


def horner(coefficients: Sequence[mpq], z: mpq) -> mpq:
    require_bits(bit_size(z) * (len(coefficients) - 1))
    spend(cost(z, len(coefficients)) * len(coefficients) + sum(map(cost, coefficients)))
    total = ZERO
    for coefficient in reversed(coefficients):
        total = total * z + coefficient
    return total


def read_bits(whole: mpz, position: mpq, width: int) -> mpq:
    """bits(whole, position). A short word is read in place, however long the number is."""
    if position < 0 or position.denominator != 1:
        return ZERO
    start = min(int(position.numerator), whole.bit_length())  # beyond it, every bit is the sign
    if width <= _SHORT_WORD:
        spend(1 + width // 8)
        return mpq(sum(whole.bit_test(start + i) << i for i in range(width)))
    spend(cost(mpq(whole)))
    return mpq((whole >> start) % two_to(width).numerator)


def exact_value(gate: str, arguments: Sequence[mpq], parameter: Parameter) -> mpq | None:
    """The gate's value where it is known to be rational."""
    if gate == "pi":
        return None
    z = arguments[0]
    spend(sum(map(cost, arguments)))
    match gate:
        case "relu":
            return z if z > 0 else ZERO
        case "floor":
            return mpq(floor(z))
        case "bits":
            return read_bits(floor(z), arguments[1], int(parameter[0]))
        case "inverse":
            return 1 / z if z else ZERO
        case "product":
            require_bits(bit_size(z) + bit_size(arguments[1]))
            return z * arguments[1]
        case "polynomial":
            return horner(parameter, z)
        case "root" | "log" if z <= 0:
            return ZERO
        case "root":
            top, top_is_exact = iroot(z.numerator, int(parameter[0]))
            bottom, bottom_is_exact = iroot(z.denominator, int(parameter[0]))
            return mpq(top, bottom) if top_is_exact and bottom_is_exact else None
    point, value = _RATIONAL_POINTS[gate]
    return value if z == point else None


def enclosed_value(
    gate: str, arguments: Sequence[Interval], parameter: Parameter, precision: int
) -> Interval:
    """An enclosure of the gate's values on the given intervals."""
    if gate == "pi":
        return interval.pi(precision)
    z = arguments[0]
    require_bits(max(bit_size(z.low), bit_size(z.high)) * max(len(parameter), 1))
    spend(_enclosure_cost(gate, z, parameter, precision))
    match gate:
        case "relu":
            return Interval(max(z.low, ZERO), max(z.high, ZERO))
        case "floor":
            return Interval(mpq(floor(z.low)), mpq(floor(z.high)))
        case "inverse":
            return z.inverse().rounded(precision)
        case "product":
            return (z * arguments[1]).rounded(precision)
        case "polynomial":
            total = Interval.of(0)
            for coefficient in reversed(parameter):
                total = (total * z + coefficient).rounded(precision)
            return total
        case "root":
            return interval.root(z, int(parameter[0]), precision)
        case "exp":
            return interval.exp(z, precision)
        case "log":
            return interval.log(z, precision)
        case "erf":
            return interval.erf(z, precision)
        case "sin" | "cos":
            return interval.wave(gate, z, precision)
    raise Rejected(f"the gate {gate} has no enclosure")


def _enclosure_cost(gate: str, z: Interval, parameter: Parameter, precision: int) -> int:
    blocks = 1 + precision // 256
    if gate in ("relu", "floor", "inverse", "product", "polynomial"):
        return (4 * blocks + cost(z.low) + cost(z.high)) * (len(parameter) + 1)
    # For erf, MPFR sums a series whose length grows with the argument.
    return (32 * blocks if gate == "erf" else 8) * blocks**2 + cost(z.low) + cost(z.high)
