"""Parameters that several ties share."""

from coq.reader import listed, real
from gmpy2 import mpq

VARIANTS = [("paper", "false"), ("doubling", "true")]
ACCURACIES = [mpq(1), mpq(1, 3), mpq(1, 16), mpq(1, 1000)]

# Each polynomial as text, and as (coefficient, exponents) for each term.
CUBIC = "x1^3*x2^2 - x2^4/2 - x1*x2/4", [(1, (3, 2)), ("-1/2", (0, 4)), ("-1/4", (1, 1))]
SPARSE = "x1^13*x2^7*x3/2 + x3 - 1/2", [("1/2", (13, 7, 1)), (1, (0, 0, 1)), ("-1/2", (0, 0, 0))]
LINEAR = "x1/2 - x2/3", [("1/2", (1, 0)), ("-1/3", (0, 1))]
DIVISOR = "1/2 + x1*x2^2/2", [("1/2", (0, 0)), ("1/2", (1, 2))]


def polynomial(parts) -> str:
    def monomial(exponents):
        return listed(f"({i}%nat, {e}%positive)" for i, e in enumerate(exponents) if e)

    return listed(f"({real(c)}, {monomial(exponents)})" for c, exponents in parts)
