"""Operations on single elements, as nodes of the graph. Constants fold away."""

from collections.abc import Iterable, Sequence

from gmpy2 import mpq

from ...errors import BadInput
from ...kernel import limits
from ...kernel.arithmetic.numbers import ONE, ZERO, ceiling, floor, power, require_bits
from ...kernel.arithmetic.polynomial import Poly
from ...network.assembly import Assembly
from .tensors import Element

WORK_LIMIT = 2**25  # terms computed in one import; a long number counts as several
_TERM_BITS = 256
_NODE_TERMS = 16  # a node takes about as much memory as this many terms


class Gates:
    def __init__(self, inputs: int) -> None:
        self.assembly = Assembly(inputs)
        self._work = 0

    def charge(self, terms: int, bits: int = 0) -> None:
        """Account for work before doing it: a small file can describe an enormous network."""
        require_bits(bits)
        self._work += terms * (1 + bits // _TERM_BITS)
        if self._work > WORK_LIMIT:
            raise BadInput(f"the model is too large: it passes the limit of {WORK_LIMIT} terms")

    def relu(self, z: Element) -> Element:
        return self._node("relu", z) if isinstance(z, Poly) else max(z, ZERO)

    def floor(self, z: Element) -> Element:
        return self._node("floor", z) if isinstance(z, Poly) else mpq(floor(z))

    def ceil(self, z: Element) -> Element:
        return self._node("ceil", z) if isinstance(z, Poly) else mpq(ceiling(z))

    def trunc(self, z: Element) -> Element:
        return self._node("trunc", z) if isinstance(z, Poly) else mpq(int(z))

    def leaky_relu(self, z: Element, slope: mpq) -> Element:
        # Two nodes and not one: a bare multiple of z would carry its terms into every later layer.
        return self.relu(z) - self.relu(-z) * slope if slope else self.relu(z)

    def maximum(self, values: Sequence[Element]) -> Element:
        """By a balanced tree of max(a, b) = b + relu(a - b)."""
        if len(values) == 1:
            return values[0]
        middle = len(values) // 2
        a, b = self.maximum(values[:middle]), self.maximum(values[middle:])
        if not isinstance(a, Poly):
            a, b = b, a
        return b + self.relu(a - b)

    def minimum(self, values: Sequence[Element]) -> Element:
        return -self.maximum([-value for value in values])

    def clip(self, z: Element, low: Element | None, high: Element | None) -> Element:
        if isinstance(low, mpq) and isinstance(high, mpq) and low <= high:
            return low + self.relu(z - low) - self.relu(z - high)  # one layer, not two
        z = z if low is None else self.maximum([z, low])
        return z if high is None else self.minimum([z, high])

    def product(self, left: Element, right: Element) -> Element:
        if not isinstance(left, Poly) or not isinstance(right, Poly):
            return left * right
        if left == right:
            return self.power(left, 2)
        self.charge(_NODE_TERMS)
        return self.assembly.product(left, right)

    def power(self, z: Element, exponent: int) -> Element:
        if not isinstance(z, Poly):
            if exponent < 0 and not z:
                raise BadInput("it divides by a constant zero")
            return power(z, exponent) if exponent >= 0 else 1 / power(z, -exponent)
        if exponent in (0, 1):
            return z if exponent else ONE
        if abs(exponent) > limits.DENSE_DEGREE:
            raise BadInput(f"the exponent {exponent} passes the limit of {limits.DENSE_DEGREE}")
        self.charge(abs(exponent))
        monomial = (*[ZERO] * abs(exponent), ONE)
        parts = (monomial, (ONE,)) if exponent > 0 else ((ONE,), monomial)
        return self._node("rational", z, *parts)

    def dot(self, pairs: Iterable[tuple[Element, Element]]) -> Element:
        parts, constant = [], ZERO
        for left, right in pairs:
            if isinstance(left, Poly):
                if isinstance(right, Poly):
                    parts.append((ONE, Poly.of(self.product(left, right))))
                else:
                    parts.append((right, left))
            elif isinstance(right, Poly):
                parts.append((left, right))
            else:
                constant += left * right
        return Poly.combination(parts, constant)

    def _node(self, activation: str, z: Poly, *parts: tuple[mpq, ...]) -> Poly:
        self.charge(_NODE_TERMS)
        return self.assembly.node(activation, z, *parts)
