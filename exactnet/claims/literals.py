"""The spellings of a number. A decimal means exactly what it says."""

from gmpy2 import mpq, mpz

from ..kernel.arithmetic.numbers import bit_size, floor, power, two_to
from ..kernel.errors import require

_MANTISSA = r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)"  # in 1..8, the dots make a range
_HEXADECIMAL = r"0[xX](?:[0-9a-fA-F]+(?:\.(?!\.)[0-9a-fA-F]*)?|\.[0-9a-fA-F]+)"
SHIFT = r"[+-]?[0-9]+"
# Only a number with a point or an exponent takes a suffix: f for float32, or L, which is ignored.
LITERAL = (
    r"(?=[0-9.])"  # which spares every other character the choices that follow
    r"(?:[0-9]+(?![0-9.xXbBeE])"  # likewise, for an integer
    rf"|{_HEXADECIMAL}(?:[pP]{SHIFT}[fFlL]?)?|0[bB](?:[01]+(?:\.(?!\.)[01]*)?|\.[01]+)(?![0-9])"
    rf"|(?!0[bB]){_MANTISSA}[bB]{SHIFT}|{_MANTISSA}[eE]{SHIFT}[fFlL]?"
    rf"|(?=[0-9]*\.(?!\.)){_MANTISSA}[fFlL]?|[0-9]+)"
)
EXPONENT_LIMIT = 10**6
_POWER_BITS = 2**22  # enough for 10^EXPONENT_LIMIT


def parse_literal(text: str) -> mpq:
    """The value of a text that matches LITERAL."""
    whole, _, fraction = text.partition(".")
    if (whole + fraction).isdigit() and len(fraction) < 100:
        return mpq(mpz(whole + fraction, 10), 10 ** len(fraction))
    if is_single(text):
        return _nearest_single(parse_literal(text[:-1]))
    text = text.lower().removesuffix("l")
    if text.startswith(("0x", "0b")):
        digits, _, exponent = text[2:].partition("p")
        base, scale = 16 if text[1] == "x" else 2, 2
    else:
        digits, mark, exponent = text.partition("b" if "b" in text else "e")
        base, scale = 10, 2 if mark == "b" else 10
    whole, _, fraction = digits.partition(".")
    value = mpq(mpz(whole + fraction, base))
    if len(fraction) + len(exponent) < 100 and abs(shift := int(exponent or 0)) < 100:
        return value * mpq(scale) ** shift / mpz(base) ** len(fraction)  # far below every limit
    if fraction:
        value /= power(mpq(base), len(fraction))
    return value * raised(mpq(scale), exponent) if exponent else value


def is_single(text: str) -> bool:
    """Whether a literal has the suffix f. In 0x1f, that letter is a digit."""
    return text[-1] in "fF" and (text[1] not in "xX" or "p" in text.lower())


def _nearest_single(value: mpq) -> mpq:
    """The nearest float32 to a value that is not negative. A tie goes to the even one."""
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    if value < two_to(exponent):
        exponent -= 1
    unit = two_to(max(exponent - 23, -149))
    rounded = (floor(value / unit / 2 + mpq(1, 4)) - floor(mpq(1, 4) - value / unit / 2)) * unit
    require(rounded < two_to(128), "a number with the suffix f is too large for float32")
    return rounded


def raised(base: mpq, exponent_text: str) -> mpq:
    exponent = mpz(exponent_text.lstrip("+"), 10)
    require(abs(exponent) <= EXPONENT_LIMIT, f"an exponent passes the limit of {EXPONENT_LIMIT}")
    require(base or exponent >= 0, "zero has no negative power")
    if exponent == 1:
        return base
    require((bit_size(base) - 1) * abs(exponent) <= _POWER_BITS, "a power passes the size limit")
    value = power(base, int(abs(exponent)))
    return value if exponent >= 0 else 1 / value
