"""Operations on single elements, as nodes of the graph. Rational constants fold away."""

from collections.abc import Callable, Sequence

from gmpy2 import mpq

from ...errors import BadInput
from ...kernel import limits
from ...kernel.arithmetic.numbers import ONE, ZERO, power, require_bits
from ...kernel.evaluation import PRECISION
from ...kernel.graph import INPUT, Graph, Node
from ...network.activations import function_value
from .affine import Affine, Element, parts, total

WORK_LIMIT = 2**25  # terms computed in one import; a long number counts as several
NODE_TERMS = 16  # a node takes about as much memory as this many terms
_TERM_BITS = 256
_FORECAST_AT = 2**21  # terms, which take about as long as a forecast
_FEW_EDGES = 4


class Gates:
    """The graph under construction."""

    def __init__(self, inputs: int, forecast: Callable[[], float]) -> None:
        """`forecast` gives the least work that the whole model will take."""
        self._forecast, self._checkpoint = forecast, _FORECAST_AT
        self._inputs, self._nodes, self._work = inputs, [INPUT] * inputs, 0
        self._singles: dict[Affine, Element] = {}
        self._truths: set[int] = set()  # nodes that are always 0 or 1
        self._choices: dict[Affine, list[Element]] = {}  # for an index, which value it has
        self.approximate = False  # while a constant is worked out as a runtime would

    def finish(self, outputs: Sequence[Element]) -> Graph:
        """The graph, with one identity node for each output."""
        last = [Node("identity", *parts(z)) for z in outputs]
        indices = range(len(self._nodes), len(self._nodes) + len(last))
        return Graph(self._inputs, (*self._nodes, *last), tuple(indices))

    def charge(self, terms: int, bits: int = 0) -> None:
        """Account for work before doing it: a small file can describe an enormous network."""
        require_bits(bits)
        self._work += terms * (1 + bits // _TERM_BITS)
        if self._work > self._checkpoint:
            if self._work > WORK_LIMIT or self._forecast() > WORK_LIMIT:
                raise BadInput(f"the model is too large: it passes the limit of {WORK_LIMIT} terms")
            self._checkpoint = WORK_LIMIT

    def apply(self, activation: str, z: Element) -> Element:
        """An irrational constant is a node with no parents."""
        if isinstance(z, Affine):
            return self._add(Node(activation, z.bias, z.edges))
        value = function_value(activation, z, PRECISION)
        if isinstance(value, mpq):
            return value
        return value.middle if self.approximate else self._add(Node(activation, z))

    def relu(self, z: Element) -> Element:
        return self.apply("relu", z)

    def single(self, z: Element) -> Element:
        """The same value as a constant or a multiple of one node."""
        if isinstance(z, mpq) or (len(z.edges) == 1 and not z.bias):
            return z
        if z not in self._singles:
            self._singles[z] = self.apply("identity", z)
        return self._singles[z]

    def shared(self, z: Element) -> Element:
        """The same value in few terms, for one that is about to be used several times."""
        return self.single(z) if len(parts(z)[1]) > _FEW_EDGES else z

    def leaky_relu(self, z: Element, slope: Element) -> Element:
        # Two nodes and not one: a bare multiple of z would carry its terms into every later layer.
        return self.relu(z) - self.product(self.relu(-z), slope) if slope else self.relu(z)

    def absolute(self, z: Element) -> Element:
        return self.leaky_relu(z, -ONE)

    def maximum(self, values: Sequence[Element]) -> Element:
        """By a balanced tree of max(a, b) = b + relu(a - b)."""
        if len(values) == 1:
            return values[0]
        middle = len(values) // 2
        a, b = self.maximum(values[:middle]), self.maximum(values[middle:])
        if not isinstance(a, Affine):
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
        if isinstance(right, mpq):
            return left * right
        if isinstance(left, mpq):
            return right * left
        if parts(left) == parts(right):
            return self.power(left, 2)
        first, second = self._as_edge(left), self._as_edge(right)
        if first[0] == second[0]:  # a graph has at most one edge between two nodes
            return self.rational(left, (ZERO, ZERO, second[1] / first[1]))
        return self._add(Node("product", ZERO, tuple(sorted((first, second)))))

    def quotient(self, top: Element, bottom: Element) -> Element:
        return self.product(top, self.power(bottom, -1))

    def power(self, z: Element, exponent: int) -> Element:
        if isinstance(z, mpq):
            if exponent < 0 and not z:
                raise BadInput("it divides by a constant zero")
            return power(z, exponent) if exponent >= 0 else 1 / power(z, -exponent)
        if exponent in (0, 1):
            return z if exponent else ONE
        if abs(exponent) > limits.DENSE_DEGREE:
            raise BadInput(f"the exponent {exponent} passes the limit of {limits.DENSE_DEGREE}")
        self.charge(abs(exponent))
        monomial = (*[ZERO] * abs(exponent), ONE)
        return self.rational(z, monomial) if exponent > 0 else self.rational(z, (ONE,), monomial)

    def rational(
        self, z: Element, top: tuple[mpq, ...], bottom: tuple[mpq, ...] = (ONE,)
    ) -> Element:
        if isinstance(z, Affine):
            return self._add(Node("rational", z.bias, z.edges, top, bottom))
        above, below = (sum(c * z**k for k, c in enumerate(part)) for part in (top, bottom))
        return mpq(above) / below

    def squares(self, values: Sequence[Element]) -> Element:
        return total([self.power(z, 2) for z in values])

    # A truth value is 1 or 0.

    def is_positive(self, z: Element) -> Element:
        """z occurs once in this formula, so even an enclosure of it gives an exact answer."""
        return 1 - self._truth(self.apply("floor", self.relu(1 - self.relu(z))))

    def is_zero(self, z: Element) -> Element:
        return 1 - self.is_positive(self.absolute(z))

    def all_of(self, truths: Sequence[Element]) -> Element:
        if not all(truths):
            return ZERO
        open_ = [truth for truth in truths if isinstance(truth, Affine)]
        if len(open_) <= 1:
            return open_[0] if open_ else ONE
        return self._truth(self.relu(total(open_) - (len(open_) - 1)))

    def select(self, truth: Element, if_true: Element, if_false: Element) -> Element:
        if isinstance(truth, mpq):
            return if_true if truth else if_false
        return self.product(truth, if_true) + self.product(1 - truth, if_false)

    def index_of(self, truths: list[Element]) -> Element:
        """The position of the one truth that holds."""
        index = total([truth * position for position, truth in enumerate(truths)])
        if isinstance(index, Affine):
            self._choices[index] = truths
        return index

    def known_choices(self, index: Element) -> list[Element] | None:
        """The truths that `index_of` made this from, if it did."""
        return self._choices.get(index) if isinstance(index, Affine) else None

    def equals_each(self, whole: Element, values: range) -> list[Element]:
        """Whether an integer is each of some consecutive ones: second differences of ramps."""
        self.charge(len(values) * NODE_TERMS)
        whole = self.shared(whole)
        ramps = [self.relu(whole - k) for k in range(values.start - 1, values.stop + 1)]
        return [total((a, b * -2, c)) for a, b, c in zip(ramps, ramps[1:], ramps[2:], strict=False)]

    def wrapped(self, z: Element, low: int, high: int) -> Element:
        """An integer, brought into a type's range by dropping its high bits."""
        if self._stays_within(z, low, high):
            return z
        z, count = self.shared(z), high - low + 1
        return z - self.apply("floor", (z - low) / count) * count

    def defined_within(self, z: Element, low: int, high: int) -> Element:
        """An integer, with a pole wherever it leaves this range."""
        if self._stays_within(z, low, high):
            return z
        z = self.shared(z)
        for room in (z - (low - 1), high + 1 - z):
            self.power(self.relu(room), -1)
        return z

    def _stays_within(self, z: Element, low: int, high: int) -> bool:
        bias, edges = parts(z)
        if not all(node in self._truths for node, _ in edges):
            return False
        least = bias + sum(weight for _, weight in edges if weight < 0)
        return low <= least and least + sum(abs(weight) for _, weight in edges) <= high

    def _truth(self, z: Element) -> Element:
        self._truths.update(node for node, _ in parts(z)[1])
        return z

    def _add(self, node: Node) -> Affine:
        self.charge(NODE_TERMS)
        self._nodes.append(node)
        return Affine.node(len(self._nodes) - 1)

    def _as_edge(self, z: Affine) -> tuple[int, mpq]:
        if len(z.edges) > 1 or z.bias:
            z = self._add(Node("identity", z.bias, z.edges))
        return z.edges[0]
