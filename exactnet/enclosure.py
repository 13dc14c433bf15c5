"""How an irrational number is handed to a caller."""

from typing import NamedTuple, NoReturn

from gmpy2 import mpq

NEGLIGIBLE = mpq(1, 2**400)  # ends that are so close agree, even if 0 lies between them
_WIDE = mpq(1, 8)  # of the value


class Enclosure(NamedTuple):
    """The true value lies between these two.

    `float` gives the midpoint. It raises ValueError if the ends differ by more than an eighth.
    """

    lower: mpq
    upper: mpq

    def __float__(self) -> float:
        size = min(abs(self.lower), abs(self.upper))
        if self.upper - self.lower > max(size * _WIDE, NEGLIGIBLE):
            _refuse(self)
        return float((self.lower + self.upper) / 2)


class WideEnclosure(Enclosure):
    """An output that no precision narrowed, as at a jump. Its midpoint may be no value at all."""

    __slots__ = ()

    def __float__(self) -> float:
        _refuse(self)


def _refuse(enclosure: Enclosure) -> NoReturn:
    lower, upper = enclosure
    raise ValueError(
        f"the value is only known to lie from {float(lower):.17g} to {float(upper):.17g}; "
        "use .lower and .upper"
    )
