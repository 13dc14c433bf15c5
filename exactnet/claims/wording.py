"""Numbers as a claim's text shows them: exactly, and as they can be typed."""

from gmpy2 import mpq, mpz


def spelled_number(value: mpq) -> str:
    """2^-10 rather than 1/1024, and 0.021887 rather than 21887/1000000."""
    top, bottom = value.numerator, value.denominator
    twos = bottom.bit_scan1() or 0
    if abs(top) == 1 and bottom >> twos == 1 and twos >= 8:
        return f"{'-' * (top < 0)}2^-{twos}"
    places = len(str(bottom)) + twos if 10 <= bottom < 10**400 and bottom % 5 == 0 else 0
    scaled = value * mpz(10) ** places
    if not places or scaled.denominator != 1:
        return str(value)
    digits = str(abs(scaled)).rstrip("0")
    exponent = len(str(abs(scaled))) - 1 - places
    if exponent < -4:
        text = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{exponent}"
    else:
        digits = "0" * max(-exponent, 0) + digits
        text = f"{digits[: max(exponent, 0) + 1]}.{digits[max(exponent, 0) + 1 :]}"
    return "-" * (top < 0) + text
