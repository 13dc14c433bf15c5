"""How an irrational number is handed to a caller."""

from typing import NamedTuple

from gmpy2 import mpq


class Enclosure(NamedTuple):
    """The true value lies between these two. `float` gives the midpoint."""

    lower: mpq
    upper: mpq

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)
