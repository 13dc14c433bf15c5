"""Exact arithmetic on terms without variables, with the few identities that let them cancel."""

from collections.abc import Iterator
from functools import cache
from math import prod

from gmpy2 import mpq, remove

from ..arithmetic.interval import Interval
from ..arithmetic.numbers import ONE
from ..arithmetic.polynomial import Poly
from ..evaluation import Valuation
from ..gates import GateName, Parameter, enclosed_value
from ..powers import rational_value
from ..terms import Atom, Terms, constant_of
from ..work import cost, spend

Coefficient = Poly | Interval  # exact, or only enclosed
_LONGEST = 8  # summands of an exact product


def _factors(value: mpq) -> Iterator[tuple[mpq, int]]:
    """Powers whose product is the value: of small primes, and of what they leave."""
    for part, sign in ((value.numerator, 1), (value.denominator, -1)):
        for prime in (2, 3, 5, 7):
            part, count = remove(part, prime)
            yield mpq(prime), sign * count
        yield mpq(part), sign


class Constants:
    """A root here must be of a positive number, and an inverse of one that is not 0."""

    def __init__(self, terms: Terms, precision: int) -> None:
        self.terms, self.precision, self.pi = terms, precision, terms.apply("pi")
        self._column = cache(Valuation(terms, [()], precision).column)

    def enclosed(self, c: Coefficient) -> Interval:
        if isinstance(c, Interval):
            return c
        return Interval.of(c.constant if c.is_constant else self._column(c)[0])

    def plus(self, a: Coefficient, b: Coefficient) -> Coefficient:
        if isinstance(a, Poly) and isinstance(b, Poly):
            return a + b
        return self._shortened(self.enclosed(a) + self.enclosed(b))

    def times(self, a: Coefficient, b: Coefficient) -> Coefficient:
        if isinstance(a, Poly) and isinstance(b, Poly):
            if a.is_constant or b.is_constant:
                return b * a.constant if a.is_constant else a * b.constant
            for top, bottom in ((a, b), (b, a)) if self.terms.simplifies else ():
                quotient = Atom("product", (top, bottom), ())
                if (value := rational_value(self.terms.atoms, quotient, constant_of)) is not None:
                    return Poly.of(value)
            if len(a.coefficients) * len(b.coefficients) <= _LONGEST:
                summands = (a * b).coefficients.items()
                return Poly.combination((c, self._reduced(dict(m))) for m, c in summands)
        return self._shortened(self.enclosed(a) * self.enclosed(b))

    def apply(self, gate: GateName, c: Coefficient, parameter: Parameter = ()) -> Coefficient:
        if isinstance(c, Interval):
            return enclosed_value(gate, [c], parameter, self.precision)
        turns = 2 * c.coefficients.get(next(iter(self.pi.coefficients)), mpq(0))
        if gate in ("sin", "cos") and turns.denominator == 1 and c == self.pi * turns / 2:
            return Poly.of((0, 1, 0, -1)[(turns.numerator + (gate == "cos")) % 4])
        if gate == "atan" and c in (Poly.of(1), Poly.of(-1)):
            return self.pi * c / 4
        if gate == "atan" and self.terms.simplifies and (angle := self._angle(c)):
            return self.pi * angle
        if gate == "inverse" and self.terms.simplifies and (value := self._rationalised(c)):
            return value
        if gate == "inverse" and not c.is_constant:
            monomial, scale = min(c.coefficients.items())
            if len(c.coefficients) > 1:
                return self.terms.inverse(c / scale) / scale
            return prod(
                (self._inverse(name) ** n for name, n in monomial), start=Poly.of(1 / scale)
            )
        if gate in ("log", "root") and c.is_constant and c.constant > 0:
            factors = [(Poly.of(base), n) for base, n in _factors(c.constant)]
            values = [(self.terms.apply(gate, base, parameter=parameter), n) for base, n in factors]
            if gate == "log":
                return Poly.combination((mpq(n), value) for value, n in values)
            degree = int(parameter[0])
            if degree <= _LONGEST:
                whole = prod(base ** (n // degree) for base, n in _factors(c.constant)) * ONE
                return prod((value ** (n % degree) for value, n in values), start=Poly.of(whole))
        return self.terms.apply(gate, c, parameter=parameter)

    def _shortened(self, c: Interval) -> Interval:
        spend(cost(c.low) + cost(c.high))
        return c.rounded(self.precision)

    def _angle(self, tangent: Poly) -> mpq | None:
        """As a multiple of pi. These give asin and acos at 0, and at the sines of pi/6 to pi/3."""
        if self.terms.gates([tangent]) != {"root"}:
            return None
        two, three = self.terms.root(Poly.of(2)), self.terms.root(Poly.of(3))
        tangents = {12: 2 - three, 8: two - 1, 6: three / 3, 3: three}  # of pi over the key
        for divisor, value in tangents.items():
            if tangent in (value, -value):
                return mpq(1 if tangent == value else -1, divisor)
        return None

    def _rationalised(self, c: Poly) -> Coefficient | None:
        """1 / (a + b) as (a - b) / (a^2 - b^2), if that divisor is rational."""
        if len(c.coefficients) != 2:
            return None
        a, b = (Poly({monomial: scale}) for monomial, scale in c.coefficients.items())
        norm = self.times(c, a - b)
        if isinstance(norm, Poly) and norm.is_constant and norm.constant:
            return (a - b) / norm.constant
        return None

    def _inverse(self, name: int) -> Poly:
        gate, arguments, parameter = self.terms.atoms[name]
        if gate == "root" and arguments[0].is_constant:
            return Poly.unknown(name) ** int(parameter[0] - 1) / arguments[0].constant
        return arguments[0] if gate == "inverse" else self.terms.inverse(Poly.unknown(name))

    def _reduced(self, powers: dict[int, int]) -> Poly:
        """The product of these powers, by root(c)^n = c and c * inverse(c) = 1."""
        factor = Poly.of(1)
        for name in powers:
            gate, arguments, parameter = self.terms.atoms[name]
            if gate == "root":
                count, powers[name] = divmod(powers[name], int(parameter[0]))
                factor *= arguments[0] ** count
            elif gate == "inverse" and (base := arguments[0].as_unknown()) in powers:
                count = min(powers[name], powers[base])
                powers[name], powers[base] = powers[name] - count, powers[base] - count
        return factor * Poly({tuple(pair for pair in powers.items() if pair[1]): ONE})
