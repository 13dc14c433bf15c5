"""What the operators and named functions mean, on single terms."""

from collections.abc import Iterator
from contextlib import contextmanager

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.bernstein import shifted
from ..kernel.arithmetic.interval import round_down
from ..kernel.arithmetic.numbers import ONE, ZERO, power, require_bits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact
from ..kernel.functions import FUNCTIONS, Function
from ..kernel.gates import OPAQUE
from ..kernel.terms import Terms
from .stages import gathered, is_stage, multiplied
from .values import Value, entries

_ONE_GATE_DEGREE = 256
_ROOT_DEGREE = 32  # past it, a power is one gate, and not a power of a root
_ODD_ROOT = "an odd root of a negative number is ambiguous; write cbrt(x), or sign(x)*abs(x)^p"
_FIRST_FUNCTIONS = FUNCTIONS | {
    "tanh": Function(lambda t, z: 1 - 2 * t.inverse(t.apply("exp", 2 * z) + 1))
}


class Operations:
    """Builds terms, and collects in `needs` the facts under which they mean what they say.

    Where a fact marked True fails, the expression is undefined. One marked False is a premise:
    where it fails, the expression may well have a value that its term does not give. A fact is
    kept even if its term later cancels, so x/x stays undefined at 0.
    """

    def __init__(self, terms: Terms, version: int, expanded: bool) -> None:
        self.terms, self.is_first, self.expanded = terms, version == 1, expanded
        self.version = version
        self.functions = _FIRST_FUNCTIONS if self.is_first else FUNCTIONS
        terms.simplifies = version >= 3
        self.needs: dict[Fact, bool] = {}
        self.conditions: list[Value] = []  # of the choices around what is being read: each 1 or 0
        self.has_guarded = False  # whether a choice has spared any need so far
        self.e = terms.apply("exp", Poly.of(1))

    def need(self, fact: Fact, *, defining: bool = True) -> None:
        if not fact.is_trivial:
            self.needs[fact] = defining or self.needs.get(fact, False)

    @contextmanager
    def apart(self, *conditions: Value) -> Iterator[dict[Fact, bool]]:
        """Collect the needs of what is read inside on their own."""
        outer = self.needs, self.conditions
        self.needs, self.conditions = {}, [*self.conditions, *conditions]
        try:
            yield self.needs
        finally:
            self.needs, self.conditions = outer

    def guarded(self, fact: Fact, holds: Value) -> Fact:
        """That the fact is true where a condition is 1."""
        first, *others = entries(holds)
        require(
            not others,
            "a choice by a vector cannot guard a divisor, a root or a logarithm; choose by entry",
        )
        require(fact.relation != "=", "an equation cannot be guarded")  # all else holds of 1
        self.has_guarded = True
        return fact._replace(poly=1 + self.times(first, fact.poly - 1))

    def is_fixed(self, poly: Poly) -> bool:
        """Whether it is one number, though perhaps an irrational one."""
        indices, atoms = self.terms.reachable([poly])
        return not indices and OPAQUE.isdisjoint(self.terms.atoms[name].gate for name in atoms)

    def bracketed(self, poly: Poly) -> Poly:
        if not poly.reads_atom:
            return poly
        is_kept = self.expanded or (not self.is_first and is_stage(self.terms, poly))
        return poly if is_kept else gathered(self.terms, poly)

    def times(self, left: Poly, right: Poly) -> Poly:
        return left * right if self.expanded else multiplied(self.terms, left, right)

    def over(self, left: Poly, right: Poly) -> Poly:
        return self.times(left, self._inverse(right))

    def function(self, name: str, *arguments: Poly) -> Poly:
        for fact in self.functions[name].domain(self.terms, *arguments):
            if fact.relation != ">=":
                self._require_factors_nonzero(fact.poly)
            self.need(fact)
        return self.functions[name].formula(self.terms, *arguments)

    def power(self, base: Poly, exponent: Poly) -> Poly:
        if base == self.e:
            return self.terms.apply("exp", exponent)
        if not exponent.is_constant:
            # Calling (-1)^floor(x) or 0^x undefined would refute claims that a reader finds true.
            if not self.is_fixed(base):
                is_fixed = not self.is_first and self.is_fixed(exponent)
                if is_fixed and (least := evaluate(self.terms, exponent).low) > 0:
                    return self._irrational_power(base, exponent, least)
                self.need(Fact(">", base), defining=False)
                logarithm = self.terms.apply("log", base)
            else:
                positive = evaluate(self.terms, base).low > 0
                require(positive, "a base that is not positive needs a rational exponent")
                logarithm = self.function("log", base)
            return self.terms.apply("exp", self.terms.product(exponent, logarithm))
        top, bottom = exponent.constant.numerator, exponent.constant.denominator
        is_long = bottom > _ROOT_DEGREE or (bottom > 1 and abs(top) > _ONE_GATE_DEGREE)
        if bottom > 1:  # a reader may well give (-8)^(1/3) the value -2
            is_clear = self.version < 3 or bottom % 2 == 0
            is_negative = base.is_constant and base.constant < 0
            require(is_clear or not is_negative, _ODD_ROOT)
            self.need(Fact(">=", base), defining=is_clear)
        if is_long and not self.is_first:  # such as 2^-58.45, or x^0.4166667
            return self._real_power(base, exponent.constant)
        if bottom > 1:
            require(bottom <= limits.DENSE_DEGREE, f"a root passes degree {limits.DENSE_DEGREE}")
            base = self.terms.root(base, int(bottom))
        if base.is_constant:
            require_bits(top.bit_length() << 21)
            raised = Poly.of(power(base.constant, int(abs(top))))
        elif self.expanded:
            require(abs(top) <= limits.DEGREE, f"an exponent passes {limits.DEGREE}")
            raised = base ** int(abs(top))
        else:
            require(abs(top) <= limits.DENSE_DEGREE, f"an exponent passes {limits.DENSE_DEGREE}")
            raised = self._raised(base, int(abs(top)))
        return raised if top >= 0 else self._inverse(raised)

    def chebyshev(self, degree: int, z: Poly) -> Poly:
        """T_n(z). Each coefficient follows from the one two places above it."""
        coefficients = [ZERO] * degree + [mpq(2 ** max(degree - 1, 0))]
        for k in range(degree - 2, -1, -2):
            coefficients[k] = coefficients[k + 2] * (k + 2) * (k + 1) / (k * k - degree * degree)
        names = z.unknowns()
        if len(names) != 1 or z.degree > 1 or degree > _ONE_GATE_DEGREE:
            return self.terms.polynomial(coefficients, z)
        # In the unknown itself, a sum of them gathers into one gate.
        (name,) = names
        row, scale = shifted(coefficients, z.constant, z.coefficients[((name, 1),)])
        return self.terms.polynomial([mpq(c, scale) for c in row], Poly.unknown(name))

    def _irrational_power(self, base: Poly, exponent: Poly, least: mpq) -> Poly:
        """A rational power is split off, which makes it 0 at 0."""
        self.need(Fact(">=", base), defining=False)
        terms, part = self.terms, round_down(least, 4)
        rest = terms.apply("exp", terms.product(exponent - part, terms.apply("log", base)))
        return terms.product(terms.apply("power", base, parameter=(part,)), rest)

    def _real_power(self, base: Poly, exponent: mpq) -> Poly:
        raised = self.terms.apply("power", base, parameter=(abs(exponent),))
        return raised if exponent > 0 else self._inverse(raised)

    def _inverse(self, z: Poly) -> Poly:
        self._require_factors_nonzero(z)
        self.need(Fact("!=", z))
        return self.terms.inverse(z)

    def _require_factors_nonzero(self, z: Poly) -> None:
        """Implied by z != 0. A factor changes sign at a zero that its square only touches."""
        stack, seen = [z], set[int]()
        while stack:
            poly = stack.pop()
            name = max(poly.unknowns(), default=-1)
            if name < 0 or name in seen or poly.constant or poly.degree > 1:
                continue
            seen.add(name)
            gate, arguments, parameter = self.terms.atoms[name]
            alone = len(poly.coefficients) == 1
            if gate == "relu":
                vanishes = (
                    poly == self.terms.absolute(arguments[0]) * poly.coefficients[((name, 1),)]
                )
            else:
                vanishes = alone and (
                    gate in ("product", "root", "power")
                    or (gate == "polynomial" and not parameter[0])
                )
            if vanishes:  # wherever one of its arguments does
                for factor in arguments:
                    self.need(Fact("!=", factor))
                stack += arguments

    def _raised(self, base: Poly, exponent: int) -> Poly:
        if exponent <= _ONE_GATE_DEGREE:
            coefficients: list[mpq] = [ZERO] * exponent
            return self.terms.polynomial([*coefficients, ONE], base)
        square = self._raised(self._raised(base, exponent // 2), 2)
        return self.terms.product(square, base) if exponent % 2 else square
