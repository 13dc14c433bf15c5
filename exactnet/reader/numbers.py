"""One number as people type it, in a file of points, a weight or an option."""

import re

from gmpy2 import mpq

from ..claims.literals import LITERAL, SHIFT, parse_literal, raised
from ..kernel.errors import Rejected, quoted, require

_POWER = rf"({LITERAL})(?: *(?:\^|\*\*) *(?:({SHIFT})|\(({SHIFT})\)))?"
_NUMBER = re.compile(rf"([+-]?) *{_POWER}(?: */ *{_POWER})?")


def parse_number(text: str) -> mpq:
    """Read 3, -1/3, 0.1, 1e-9, 2^-64, 0x1.8p-3, 0b0.1011, 1b-9 or 0.1f.

    >>> print(parse_number("-0.1"), parse_number("3/2^4"))
    -1/10 3/16
    """
    match = _NUMBER.fullmatch(text.strip().replace("−", "-"))
    if match is None:
        raise Rejected(f"{quoted(text)} is not a number; write 3, -1/3, 0.1, 1e-9 or 2^-64")
    sign, *parts = match.groups()
    value = raised(parse_literal(parts[0]), parts[1] or parts[2] or "1")
    if parts[3] is not None:
        divisor = raised(parse_literal(parts[3]), parts[4] or parts[5] or "1")
        require(divisor, f"{quoted(text)} divides by zero")
        value /= divisor
    return -value if sign == "-" else value
