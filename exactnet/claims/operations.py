"""What the operators and functions of an expression mean."""

from functools import reduce

from gmpy2 import mpq

from ..kernel import functions, limits
from ..kernel.arithmetic.numbers import ONE, ZERO, power, require_bits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.facts import Fact
from ..kernel.terms import Terms
from .stages import multiplied

FUNCTIONS = (
    *("abs", "relu", "min", "max", "floor", "sqrt"),
    *("exp", "log", "sin", "cos", "tanh", "erf"),
)
_ONE_GATE_DEGREE = 256


class Operations:
    """Builds terms, and collects in `defined` the facts under which they mean what they say.

    A fact is kept even if its term later cancels, so x/x stays undefined at 0.
    """

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.defined: dict[Fact, None] = {}
        self.e = terms.apply("exp", Poly.of(1))

    def binary(self, symbol: str, left: Poly, right: Poly) -> Poly:
        match symbol:
            case "*":
                return multiplied(self.terms, left, right)
            case "/":
                return multiplied(self.terms, left, self._inverse(right))
        return self._power(left, right)

    def function(self, name: str, arguments: list[Poly]) -> Poly:
        terms, z = self.terms, arguments[0]
        if name in ("min", "max"):
            require(len(arguments) >= 2, f"{name} takes two or more arguments")
            sign = 1 if name == "max" else -1
            return reduce(lambda a, b: b + sign * terms.relu(sign * (a - b)), arguments)
        require(len(arguments) == 1, f"{name} takes one argument")
        match name:
            case "abs":
                return terms.absolute(z)
            case "sqrt":
                return self._root(z, 2)
            case "tanh":
                return 1 - 2 * terms.inverse(terms.apply("exp", 2 * z) + 1)
            case "log":
                self._require_factors_nonzero(z)
                self.defined[Fact(">", z)] = None
        return functions.FUNCTIONS[name].formula(terms, z)

    def _inverse(self, z: Poly) -> Poly:
        self._require_factors_nonzero(z)
        self.defined[Fact("!=", z)] = None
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
                    gate in ("product", "root") or (gate == "polynomial" and not parameter[0])
                )
            if vanishes:  # wherever one of its arguments does
                self.defined.update(dict.fromkeys(Fact("!=", factor) for factor in arguments))
                stack += arguments

    def _root(self, z: Poly, degree: int) -> Poly:
        self.defined[Fact(">=", z)] = None
        return self.terms.root(z, degree)

    def _power(self, base: Poly, exponent: Poly) -> Poly:
        if base == self.e:
            return self.terms.apply("exp", exponent)
        if not exponent.is_constant:
            require(
                not self.terms.reachable([base])[0],
                "a variable's exponent must be a rational number; write exp(b*log(a)) for a^b",
            )
            # Calling (-1)^floor(x) or 0^x undefined would refute claims that a reader finds true.
            positive = not base.is_constant or base.constant > 0
            require(positive, "a base that is not positive needs a rational exponent")
            return self.terms.apply(
                "exp", self.terms.product(exponent, self.function("log", [base]))
            )
        top, bottom = exponent.constant.numerator, exponent.constant.denominator
        require(bottom <= limits.DENSE_DEGREE, f"a root passes degree {limits.DENSE_DEGREE}")
        base = base if bottom == 1 else self._root(base, int(bottom))
        if base.is_constant:
            require_bits(top.bit_length() << 21)
            raised = Poly.of(power(base.constant, int(abs(top))))
        else:
            require(abs(top) <= limits.DENSE_DEGREE, f"an exponent passes {limits.DENSE_DEGREE}")
            raised = self._raised(base, int(abs(top)))
        return raised if top >= 0 else self._inverse(raised)

    def _raised(self, base: Poly, exponent: int) -> Poly:
        if exponent <= _ONE_GATE_DEGREE:
            coefficients: list[mpq] = [ZERO] * exponent
            return self.terms.polynomial([*coefficients, ONE], base)
        square = self._raised(self._raised(base, exponent // 2), 2)
        return self.terms.product(square, base) if exponent % 2 else square
