"""The gates that terms are built from: one record each, which every rule reads.

Every gate is total: inverse, log, root and power are 0 outside their domains. A statement that uses
one also claims that its argument stays inside. bits(S, k) is floor(S / 2^k) mod 2^width for an
integer k >= 0, and 0 for any other k.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from gmpy2 import iroot, mpq, mpz

from . import limits
from .arithmetic import interval, series
from .arithmetic.interval import Interval
from .arithmetic.numbers import HALF, ONE, ZERO, bit_size, floor, require_bits, two_to
from .arithmetic.polynomial import Poly
from .errors import Rejected
from .work import cost, is_metered, spend, spend_on

if TYPE_CHECKING:
    from .terms import Terms

GateName = Literal[
    "pi", "relu", "floor", "bits", "product", "polynomial", "inverse", "root", "power",
    "exp", "log", "sin", "cos", "atan", "erf", "erfc", "sigmoid", "call", "previous", "entry",
]  # fmt: skip
# These have no value, enclosure or derivative. See recursion.py for what is known of them.
OPAQUE: frozenset[GateName] = frozenset(("call", "previous", "entry"))
# A polynomial's parameter is its coefficients, lowest first; a root's is its degree; a power's is
# its exponent, which is positive; and that of bits is its width.
Parameter = tuple[mpq, ...]
SQUARE = (ZERO, ZERO, ONE)
_SHORT_WORD = 256


class Gate(NamedTuple):
    """A rule that needs a field refuses a gate for which that field is None."""

    arity: int | None  # None if it varies
    # (arguments, parameter): the value, where it is known to be rational.
    value: Callable[[Sequence[mpq], Parameter], mpq | None]
    # (arguments, parameter, precision): an enclosure of its values on intervals.
    enclosure: Callable[[Sequence[Interval], Parameter, int], Interval] | None
    # (parameter, enclosure of the value, z, count, precision): see arithmetic/series.py.
    series: Callable[[Parameter, Interval, Interval, int, int], series.Series] | None = None
    # (terms, z, the gate at z, parameter): the derivative in its one argument.
    derivative: Callable[[Terms, Poly, Poly, Parameter], Poly] | None = None
    domain: str | None = None  # how z must relate to 0, for the gate to be continuous at z
    parameter: Literal["coefficients", "count", "exponent"] | None = None
    slowness: int = 0  # of MPFR's function, for counting work; 0 for plain arithmetic


def horner(coefficients: Sequence[mpq], z: mpq) -> mpq:
    require_bits(bit_size(z) * (len(coefficients) - 1))
    if is_metered():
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


def _product(factors: Sequence[mpq], _: Parameter) -> mpq:
    require_bits(bit_size(factors[0]) + bit_size(factors[1]))
    return factors[0] * factors[1]


def _root(arguments: Sequence[mpq], degree: Parameter) -> mpq | None:
    z = max(arguments[0], ZERO)
    top, top_is_exact = iroot(z.numerator, int(degree[0]))
    bottom, bottom_is_exact = iroot(z.denominator, int(degree[0]))
    return mpq(top, bottom) if top_is_exact and bottom_is_exact else None


def _enclosed_polynomial(z: Sequence[Interval], coefficients: Parameter, bits: int) -> Interval:
    total = Interval.of(0)
    for coefficient in reversed(coefficients):
        total = (total * z[0] + coefficient).rounded(bits)
        if bit_size(total.high) > limits.EXP_ARGUMENT:  # rounding does not shorten a huge number
            spend(cost(total.high))
    return total


def _analytic(
    at_zero: mpq,
    enclosure: Callable[[Interval, int], Interval],
    coefficients: Callable[[Interval, Interval, int, int], series.Series],
    derivative: Callable[[Terms, Poly, Poly], Poly],
    slowness: int = 1,
) -> Gate:
    """A function that is analytic on the whole line, and known to be rational only at 0."""
    return Gate(
        1,
        lambda z, _: None if z[0] else at_zero,
        lambda z, _, bits: enclosure(z[0], bits),
        lambda _, *rest: coefficients(*rest),
        lambda terms, z, value, _: derivative(terms, z, value),
        slowness=slowness,
    )


def _erf_slope(terms: Terms, z: Poly, _: Poly) -> Poly:
    bell = terms.apply("exp", -terms.polynomial(SQUARE, z))
    return 2 * terms.product(bell, terms.inverse(terms.root(terms.apply("pi"))))


GATES: dict[GateName, Gate] = {
    "pi": Gate(0, lambda *_: None, lambda _, __, bits: interval.pi(bits)),
    "relu": Gate(
        1,
        lambda z, _: max(z[0], ZERO),
        lambda z, *_: Interval(max(z[0].low, ZERO), max(z[0].high, ZERO)),
        # 1 where z > 0, and 0 elsewhere
        derivative=lambda terms, _, value, __: 1 - terms.relu(1 + terms.floor(-value)),
    ),
    "floor": Gate(
        1,
        lambda z, _: mpq(floor(z[0])),
        lambda z, *_: Interval(mpq(floor(z[0].low)), mpq(floor(z[0].high))),
    ),
    "bits": Gate(
        2, lambda z, width: read_bits(floor(z[0]), z[1], int(width[0])), None, parameter="count"
    ),
    "product": Gate(2, _product, lambda z, _, bits: (z[0] * z[1]).rounded(bits)),
    "polynomial": Gate(
        1,
        lambda z, coefficients: horner(coefficients, z[0]),
        _enclosed_polynomial,
        derivative=lambda terms, z, _, p: terms.polynomial([k * c for k, c in enumerate(p)][1:], z),
        parameter="coefficients",
    ),
    "inverse": Gate(
        1,
        lambda z, _: 1 / z[0] if z[0] else ZERO,
        lambda z, _, bits: z[0].inverse().rounded(bits),
        lambda _, *rest: series.power(-ONE, *rest),
        lambda terms, _, value, __: -terms.polynomial(SQUARE, value),
        domain="!=",
    ),
    "root": Gate(
        1,
        _root,
        lambda z, degree, bits: interval.root(z[0], int(degree[0]), bits),
        lambda degree, *rest: series.power(1 / degree[0], *rest),
        lambda terms, z, value, degree: terms.product(value, terms.inverse(z)) / degree[0],
        parameter="count",
        slowness=1,
    ),
    "power": Gate(
        1,
        lambda z, _: ZERO if z[0] <= 0 else ONE if z[0] == 1 else None,
        lambda z, exponent, bits: interval.real_power(z[0], exponent[0], bits),
        lambda exponent, *rest: series.power(exponent[0], *rest),
        lambda terms, z, value, exponent: terms.product(value, terms.inverse(z)) * exponent[0],
        domain=">",
        parameter="exponent",
        slowness=1,
    ),
    "log": Gate(
        1,
        lambda z, _: ZERO if z[0] <= 0 or z[0] == 1 else None,
        lambda z, _, bits: interval.log(z[0], bits),
        lambda _, *rest: series.log(*rest),
        lambda terms, z, *_: terms.inverse(z),
        domain=">",
        slowness=1,
    ),
    "exp": _analytic(ONE, interval.exp, series.exp, lambda _, __, value: value),
    "sin": _analytic(ZERO, interval.sin, series.sin, lambda terms, z, _: terms.apply("cos", z)),
    "cos": _analytic(ONE, interval.cos, series.cos, lambda terms, z, _: -terms.apply("sin", z)),
    "atan": _analytic(
        ZERO,
        interval.atan,
        series.atan,
        lambda terms, z, _: terms.inverse(terms.polynomial((ONE, ZERO, ONE), z)),
    ),
    "erf": _analytic(ZERO, interval.erf, series.erf, _erf_slope, slowness=2),
    "erfc": _analytic(ONE, interval.erfc, series.erfc, lambda *a: -_erf_slope(*a), slowness=2),
    "sigmoid": _analytic(
        HALF,
        interval.sigmoid,
        series.sigmoid,
        lambda terms, _, value: terms.polynomial((ZERO, ONE, -ONE), value),
    ),
    **dict.fromkeys(sorted(OPAQUE), Gate(None, lambda *_: None, None)),
}


# Continuous wherever their arguments are in their domains.
CONTINUOUS: frozenset[GateName] = frozenset((
    "pi", "relu", "product", "polynomial", "inverse", "root", "power",
    "exp", "log", "sin", "cos", "atan", "erf", "erfc", "sigmoid",
))  # fmt: skip


def exponent_of(gate: GateName, parameter: Parameter) -> mpq:
    """That of an inverse, a root or a power."""
    return -ONE if gate == "inverse" else 1 / parameter[0] if gate == "root" else parameter[0]


def exact_value(gate: GateName, arguments: Sequence[mpq], parameter: Parameter) -> mpq | None:
    """The gate's value where it is known to be rational."""
    spend_on(arguments)
    return GATES[gate].value(arguments, parameter)


def enclosed_value(
    gate: GateName, arguments: Sequence[Interval], parameter: Parameter, precision: int
) -> Interval:
    """An enclosure of the gate's values on the given intervals."""
    record, blocks = GATES[gate], 1 + precision // 256
    if record.enclosure is None:
        raise Rejected(f"the gate {gate} has no enclosure")
    for z in arguments[:1]:
        require_bits(max(bit_size(z.low), bit_size(z.high)) * max(len(parameter), 1))
        ends = cost(z.low) + cost(z.high)
        if record.slowness:
            spend(8 * blocks**2 * (4 * blocks) ** (record.slowness - 1) + ends)
        else:
            spend((4 * blocks + ends) * (len(parameter) + 1))
    return record.enclosure(arguments, parameter, precision)


def taylor_series(
    gate: GateName, parameter: Parameter, z: Interval, count: int, precision: int
) -> series.Series:
    """The first `count` coefficients, for count >= 2. Rejected if z meets a singularity."""
    coefficients = GATES[gate].series
    if coefficients is None:
        raise Rejected(f"the gate {gate} has no Taylor series")
    value = enclosed_value(gate, [z], parameter, precision)
    spend(4 * count * (cost(z.low) + cost(z.high) + precision // 256))
    return coefficients(parameter, value, z, count, precision)
