"""Numbers as people type them. A decimal means exactly what it says."""

import re

from gmpy2 import mpq, mpz

from ..kernel.arithmetic.numbers import bit_size, power
from ..kernel.errors import Rejected, quoted, require

DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
EXPONENT_LIMIT = 10**6
_POWER_BITS = 2**22  # enough for 10^EXPONENT_LIMIT
_POWER = rf"({DECIMAL})(?: *(?:\^|\*\*) *(?:([+-]?[0-9]+)|\(([+-]?[0-9]+)\)))?"
_NUMBER = re.compile(rf"([+-]?) *{_POWER}(?: */ *{_POWER})?")


def parse_number(text: str) -> mpq:
    """Read 3, -1/3, 0.1, 1e-9 or 2^-64.

    >>> print(parse_number("-0.1"), parse_number("3/2^4"))
    -1/10 3/16
    """
    match = _NUMBER.fullmatch(text.strip().replace("−", "-"))
    if match is None:
        raise Rejected(f"{quoted(text)} is not a number; write 3, -1/3, 0.1, 1e-9 or 2^-64")
    sign, *parts = match.groups()
    value = _raised(parse_decimal(parts[0]), parts[1] or parts[2] or "1")
    if parts[3] is not None:
        divisor = _raised(parse_decimal(parts[3]), parts[4] or parts[5] or "1")
        require(divisor, f"{quoted(text)} divides by zero")
        value /= divisor
    return -value if sign == "-" else value


def parse_decimal(text: str) -> mpq:
    """The value of a text that matches DECIMAL."""
    digits, _, exponent = text.lower().partition("e")
    whole, _, fraction = digits.partition(".")
    value = mpq(mpz(whole + fraction, 10)) / power(mpq(10), len(fraction))
    return value * _raised(mpq(10), exponent or "0")


def _raised(base: mpq, exponent_text: str) -> mpq:
    exponent = mpz(exponent_text.lstrip("+"), 10)
    require(abs(exponent) <= EXPONENT_LIMIT, f"an exponent passes the limit of {EXPONENT_LIMIT}")
    require(base or exponent >= 0, "zero has no negative power")
    if exponent == 1:
        return base
    require((bit_size(base) - 1) * abs(exponent) <= _POWER_BITS, "a power passes the size limit")
    value = power(base, int(abs(exponent)))
    return value if exponent >= 0 else 1 / value
