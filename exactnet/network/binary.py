"""Numbers written in base 2."""

from gmpy2 import mpz

from ..errors import BadInput
from .coerce import to_rational
from .evaluation.program import twos

LONGEST_PERIOD = 2**16


def binary(number: object, places: int | None = None) -> str:
    """The exact binary expansion of a rational, with any repeating bits in brackets.

    `places` pads an expansion that ends with zeros, and cuts a longer one short with "...". An
    irrational number needs it.

    >>> binary("11/16"), binary("-1/3"), binary("5/2", places=4), binary("1/3", places=4)
    ('0.1011', '-0.(01)', '10.1000', '0.0101...')
    """
    if places is not None and (type(places) is not int or not 0 <= places <= 2**26):
        raise BadInput(f"places is a whole number from 0 to 2^26, not {places!r}")
    try:
        value = to_rational(number)
    except BadInput:
        return _leading_bits(number, places)
    top, bottom = abs(value.numerator), value.denominator
    count = twos(bottom) if places is None else places
    leading, rest = (top << count) // bottom, (top << count) % bottom
    digits = leading.digits(2).zfill(count + 1)
    whole, fraction = digits[: len(digits) - count], digits[len(digits) - count :]
    if rest and places is None:
        fraction += f"({_period(rest >> count, bottom >> count)})"
    text = f"{whole}.{fraction}" if fraction else whole
    sign, cut = "-" if value < 0 else "", "..." if rest and places is not None else ""
    return f"{sign}{text}{cut}"


def _leading_bits(number: object, places: int | None) -> str:
    """Of an irrational: those on which both ends of an enclosure agree."""
    from .evaluation.irrational import enclosed

    for guard in (64, 1024):
        around = enclosed(number, (places or 0) + guard)
        if around.width and places is None:
            raise BadInput("the bits of an irrational number never repeat; pass `places`")
        low, high = (binary(end, places) for end in (around.low, around.high))
        if low == high:
            return low
    raise BadInput(f"its first {places} bits cannot be decided")


def _period(top: mpz, odd: mpz) -> str:
    """The bits that repeat in top / odd. There are as many as the order of 2 modulo `odd`."""
    shortest = odd.bit_length()
    power = (mpz(1) << shortest) % odd
    # A long denominator makes each doubling dear, so fewer are tried.
    for length in range(shortest, shortest + min(LONGEST_PERIOD, 2**32 // shortest)):
        if power == 1:
            return (((top << length) - top) // odd).digits(2).zfill(length)
        power = (power << 1) % odd
    raise BadInput(f"its bits repeat only after more than {length} places; pass `places`")
