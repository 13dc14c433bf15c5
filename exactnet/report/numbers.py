"""Exact numbers as short decimals that never claim more than is known."""

import math
from collections.abc import Sequence
from typing import Literal

from gmpy2 import mpq, mpz

from ..enclosure import Enclosure
from ..kernel.arithmetic.numbers import bit_size

Rounding = Literal["down", "up", "nearest"]
DIGITS = 7
_SHORT_BITS = 40
_SHORT_TEXT = 16


def decimal(value: mpq, rounding: Rounding, digits: int = DIGITS) -> str:
    """`value` to so many significant digits. "down" is towards minus infinity.

    >>> decimal(mpq(2, 3), "down", 3), decimal(mpq(2, 3), "up", 3), decimal(mpq(2) ** 1000, "up", 3)
    ('0.666', '0.667', '1.08e301')
    """
    if value == 0:
        return "0"
    longer, exponent, exact = _leading_digits(abs(value), digits + 1)
    leading, following = divmod(longer, 10)
    if rounding == "nearest":
        leading += following >= 5
    elif (following or not exact) and (rounding == "up") == (value > 0):
        leading += 1
    exponent += len(str(leading)) - digits  # 999 may have become 1000
    text, sign = str(leading).rstrip("0"), "-" * (value < 0)
    if not -5 < exponent < max(digits, DIGITS):
        return f"{sign}{text[0]}.{text[1:]}".rstrip(".") + f"e{exponent}"
    whole = max(exponent, 0) + 1
    text = ("0" * max(-exponent, 0) + text).ljust(whole, "0")
    return f"{sign}{text[:whole]}.{text[whole:]}".rstrip(".")


def _leading_digits(value: mpq, digits: int) -> tuple[int, int, bool]:
    """The first digits, the first one's power of ten, and whether nothing follows them."""
    # On integers alone: reducing a fraction of 2^24 bits would take seconds.
    top, bottom = value.numerator, value.denominator
    exponent = (top.bit_length() - bottom.bit_length()) * 301029995664 // 10**12 - 2
    shift = digits - 1 - exponent
    scale = mpz(10) ** abs(shift)
    top, bottom = (top * scale, bottom) if shift >= 0 else (top, bottom * scale)
    leading = int(top // bottom)
    divides = bottom * leading == top
    surplus = len(str(leading)) - digits
    leading, dropped = divmod(leading, 10**surplus)
    return leading, exponent + surplus, divides and not dropped


def short_exact(value: mpq) -> str | None:
    """The exact value as it can be typed, if that is short: 7, 3/32, 2^-64 or 1e-141."""
    top, bottom = abs(value.numerator), value.denominator
    power = top.bit_length() - bottom.bit_length()
    if int(top).bit_count() == 1 == int(bottom).bit_count() and not -8 < power < 20:
        return f"{'-' * (value < 0)}2^{power}"
    if bottom == 1 and bit_size(value) <= _SHORT_BITS:
        return str(value)
    if bottom % 5 == 0 and (text := decimal(value, "down", 12)) == decimal(value, "up", 12):
        return text
    if bit_size(value) <= _SHORT_BITS and len(str(value)) <= _SHORT_TEXT:
        return str(value)
    return None


def briefly_exact(value: mpq) -> str | None:
    """As `short_exact`, if that is no longer than a rounded decimal."""
    exact = short_exact(value)
    return exact if exact and len(exact) <= DIGITS else None


def show(
    value: mpq | int | Enclosure, rounding: Rounding | None = None, digits: int = DIGITS
) -> str:
    """A number or an enclosure. Give `rounding` where the number is a lower or an upper bound.

    >>> show(mpq(3, 32)), show(mpq(1, 3)), show(mpq(1, 3), "up"), show(mpq(2) ** -64, "up")
    ('0.09375 (3/32)', '1/3 (about 0.3333333)', '0.3333334 (1/3)', '5.421011e-20 (2^-64)')
    >>> show(Enclosure(mpq(1, 3), mpq(2, 3)))
    '[0.3333333, 0.6666667]'
    """
    lower, upper = value if isinstance(value, Enclosure) else (mpq(value), mpq(value))
    low, high = decimal(lower, "down", digits), decimal(upper, "up", digits)
    if lower != upper:
        return f"[{low}, {high}]"
    exact = short_exact(lower)
    if exact is not None and exact.lstrip("-").isdigit():
        return exact
    if low == high or rounding is not None:
        text = high if rounding == "up" else low
        return text if exact in (None, text) else f"{text} ({exact})"
    if exact is None:
        return f"[{low}, {high}]"
    return (
        f"{exact} (about {decimal(lower, 'nearest', digits)})" if {"/", "^"} & set(exact) else exact
    )


def show_point(point: Sequence[mpq]) -> str:
    """Inputs, exactly where they are short. A long one is marked as approximate.

    >>> show_point([mpq(1, 2)]), show_point([mpq(1, 3), mpq(2**70 + 1, 2**71)])
    ('1/2', '(1/3, about 0.5)')
    """
    texts = [
        str(x) if math.inf in (x, -x) else short_exact(x) or f"about {decimal(x, 'nearest', 10)}"
        for x in point
    ]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
