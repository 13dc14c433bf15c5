"""Writing a network as formulas, and joining networks together."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

from ..errors import BadInput
from ..kernel import limits
from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.arithmetic.polynomial import Poly
from .activations import rational_coefficients, require_input_count
from .assembly import Assembly
from .coerce import is_sequence, to_list, to_rational, to_rationals
from .network import Network
from .splice import SQUARE, is_layered, splice_layered


class Signal:
    """An affine combination of a builder's nodes.

    Sums and multiples add no node: they fold into the weights of whichever node reads them.
    A product or quotient of two signals, or a power of one, does add nodes.
    """

    __slots__ = ("_builder", "_earlier", "_last")
    __array_ufunc__ = None  # so that numpy hands over its scalars unconverted

    def __init__(self, builder: Builder, last: Poly, earlier: Signal | None = None) -> None:
        # A sum is a chain of summands until it is read, so that a long `sum` takes linear time.
        self._builder, self._last, self._earlier = builder, last, earlier

    @property
    def _form(self) -> Poly:
        if self._earlier is not None:
            parts, link = [self._last], self._earlier
            while link._earlier is not None:
                parts.append(link._last)
                link = link._earlier
            self._last, self._earlier = link._last + Poly.sum(parts), None
        return self._last

    def __add__(self, other: object) -> Signal:
        if isinstance(other, Signal) and other._earlier is not None and self._earlier is None:
            return other + self
        return Signal(self._builder, self._builder._form(other), self)

    def __sub__(self, other: object) -> Signal:
        return Signal(self._builder, -self._builder._form(other), self)

    def __rsub__(self, other: object) -> Signal:
        return -self + other

    def __neg__(self) -> Signal:
        return Signal(self._builder, -self._form)

    def __mul__(self, other: object) -> Signal:
        return self._builder.product(self, other)

    def __truediv__(self, other: object) -> Signal:
        return self * self._builder._reciprocal(other)

    def __rtruediv__(self, other: object) -> Signal:
        return self._builder._reciprocal(self) * other

    def __pow__(self, exponent: int) -> Signal:
        if type(exponent) is not int or abs(exponent) > limits.DENSE_DEGREE:
            raise BadInput(f"an exponent is an int of size at most {limits.DENSE_DEGREE}")
        power = [0] * abs(exponent) + [1]
        return self._builder.rational(self, *((power, [1]) if exponent >= 0 else ([1], power)))

    def __pos__(self) -> Signal:
        return self

    def __abs__(self) -> Signal:
        return self._builder.abs(self)

    def __floor__(self) -> Signal:
        return self._builder.floor(self)

    def __ceil__(self) -> Signal:
        return self._builder.ceil(self)

    def __trunc__(self) -> Signal:
        return self._builder.trunc(self)

    def __round__(self) -> Signal:
        return self._builder.round(self)

    def __lt__(self, other: object) -> NoReturn:
        raise BadInput(
            "a signal has no value to compare; for max and min, use builder.max and builder.min"
        )

    __radd__ = __add__
    __rmul__ = __mul__
    __le__ = __gt__ = __ge__ = __lt__


def _activation(name: str) -> Callable[[Builder, object], Signal]:
    def add_node(builder: Builder, z: object) -> Signal:
        return Signal(builder, builder._assembly.node(name, builder._form(z)))

    add_node.__name__, add_node.__doc__ = name, f"One node for {name}(z)."
    return add_node


class Builder:
    """Makes a network from formulas in its inputs. Each activation called adds one node.

    >>> builder = Builder(1)
    >>> (x,) = builder.inputs
    >>> hat = builder.build(2 * builder.relu(x) - 4 * builder.relu(x - "1/2"))
    >>> print(hat("1/3"), hat.width, hat.depth)
    2/3 2 1
    """

    def __init__(self, inputs: int = 1) -> None:
        require_input_count(inputs)
        self._assembly = Assembly(inputs)
        self.inputs = tuple(Signal(self, form) for form in self._assembly.inputs)

    relu = _activation("relu")
    floor = _activation("floor")
    ceil = _activation("ceil")
    trunc = _activation("trunc")
    round = _activation("round")
    sign = _activation("sign")
    step = _activation("step")
    sqrt = _activation("sqrt")
    exp = _activation("exp")
    exp2 = _activation("exp2")
    expm1 = _activation("expm1")
    log = _activation("log")
    log2 = _activation("log2")
    log10 = _activation("log10")
    log1p = _activation("log1p")
    sin = _activation("sin")
    cos = _activation("cos")
    tan = _activation("tan")
    asin = _activation("asin")
    acos = _activation("acos")
    atan = _activation("atan")
    sinh = _activation("sinh")
    cosh = _activation("cosh")
    tanh = _activation("tanh")
    erf = _activation("erf")
    erfc = _activation("erfc")
    sigmoid = _activation("sigmoid")
    softplus = _activation("softplus")

    def abs(self, z: object) -> Signal:
        """Two ReLU nodes: relu(z) + relu(-z)."""
        return self.relu(z) + self.relu(Signal(self, -self._form(z)))

    def max(self, *values: object) -> Signal:
        """The greatest of some signals and numbers, or of one list. Each comparison is a ReLU."""
        return Signal(self, self._greatest(self._forms(values)))

    def min(self, *values: object) -> Signal:
        """The least, as `max` gives the greatest."""
        return Signal(self, -self._greatest([-form for form in self._forms(values)]))

    def clamp(self, z: object, low: object, high: object) -> Signal:
        return self.min(self.max(z, low), high)

    def rational(
        self, z: object, numerator: Iterable[object], denominator: Iterable[object] = (1,)
    ) -> Signal:
        """One node for numerator(z) / denominator(z). Coefficients start at the constant term."""
        parts = rational_coefficients(numerator, denominator)
        return Signal(self, self._assembly.node("rational", self._form(z), *parts))

    def polynomial(self, z: object, coefficients: Iterable[object]) -> Signal:
        """One node for coefficients[0] + coefficients[1] * z + ..."""
        return self.rational(z, coefficients)

    def product(self, left: object, right: object) -> Signal:
        first, second = self._form(left), self._form(right)
        if first.is_constant:
            return Signal(self, second * first.constant)
        if second.is_constant:
            return Signal(self, first * second.constant)
        if first == second:
            return Signal(self, self._assembly.node("rational", first, *SQUARE))
        return Signal(self, self._assembly.product(first, second))

    def affine(
        self, signals: Iterable[object], weights: Iterable[object], bias: object = 0
    ) -> Signal:
        """bias + sum(weight * signal), in time proportional to the number of terms."""
        forms = [self._form(signal) for signal in to_list(signals, "signals")]
        factors = to_rationals(weights, "weights")
        if len(forms) != len(factors):
            raise BadInput(f"{len(forms)} signals need {len(forms)} weights, not {len(factors)}")
        return Signal(self, Poly.combination(zip(factors, forms, strict=True), to_rational(bias)))

    def apply(self, network: Network, *arguments: object) -> Any:
        """Add a copy of `network`. Returns its output signal, or a tuple where it has several."""
        _require_networks([network])
        _require_fit(len(arguments), network)
        forms = self._assembly.apply(network.flat, [self._form(value) for value in arguments])
        signals = tuple(Signal(self, form) for form in forms)
        return signals[0] if len(signals) == 1 else signals

    def build(self, *outputs: object) -> Network:
        """The network of every node added so far. The builder can still be used afterwards."""
        if not outputs:
            raise BadInput("a network needs at least one output")
        return Network.from_flat(self._assembly.finish(*self._forms(outputs)))

    def _greatest(self, forms: list[Poly]) -> Poly:
        """By a balanced tree of max(a, b) = b + relu(a - b)."""
        if len(forms) == 1:
            return forms[0]
        middle = len(forms) // 2
        a, b = self._greatest(forms[:middle]), self._greatest(forms[middle:])
        if a.is_constant:
            a, b = b, a
        if (a - b).is_constant:
            return a if (a - b).constant > 0 else b
        return b + self._assembly.relu(a - b)

    def _forms(self, values: Sequence[object]) -> list[Poly]:
        """Several arguments, or one list of them."""
        listed = len(values) == 1 and is_sequence(values[0])
        forms = [self._form(value) for value in (to_list(values[0], "") if listed else values)]
        if not forms:
            raise BadInput("give at least one signal")
        return forms

    def _reciprocal(self, z: object) -> Signal:
        form = self._form(z)
        if not form.is_constant:
            return self.rational(z, (ONE,), (ZERO, ONE))
        if not form.constant:
            raise BadInput("division by zero")
        return Signal(self, Poly.of(1 / form.constant))

    def _form(self, value: object) -> Poly:
        if not isinstance(value, Signal):
            return Poly.of(to_rational(value))
        if value._builder is not self:
            raise BadInput("this signal belongs to another builder")
        return value._form


def compose(*networks: Network) -> Network:
    """compose(f, g, h) is x -> f(g(h(x))). Strictly layered networks give a strictly layered one.

    >>> builder = Builder(1)
    >>> halve = builder.build(builder.floor(builder.inputs[0] / 2))
    >>> print(compose(halve, halve, halve)(25))
    3
    """
    _require_networks(networks)
    assembly = Assembly(networks[-1].flat.inputs)
    values, below = assembly.inputs, assembly.inputs[0]
    for network in reversed(networks):
        _require_fit(len(values), network)
        values, below = _add_copy(assembly, network, values, below)
    return Network.from_flat(assembly.finish(*values))


def stack(*networks: Network, shared_inputs: bool = True) -> Network:
    """The networks side by side, with all their outputs in order.

    They read the same inputs, or each its own with `shared_inputs=False`. Strictly layered
    networks of equal depth give a strictly layered one.
    """
    assembly, outputs = _side_by_side(networks, shared_inputs)
    return Network.from_flat(assembly.finish(*(value for part in outputs for value in part)))


def combine(networks: Iterable[Network], weights: Iterable[object], bias: object = 0) -> Network:
    """x -> bias + sum(weight * network(x)), output by output. It is layered when `stack` is."""
    assembly, outputs = _side_by_side(to_list(networks, "networks"), shared_inputs=True)
    factors, constant = to_rationals(weights, "weights"), to_rational(bias)
    if len(factors) != len(outputs):
        raise BadInput(f"{len(outputs)} networks need {len(outputs)} weights, not {len(factors)}")
    if len(set(map(len, outputs))) > 1:
        raise BadInput("the networks have different numbers of outputs")
    columns = zip(*outputs, strict=True)
    sums = [Poly.combination(zip(factors, column, strict=True), constant) for column in columns]
    return Network.from_flat(assembly.finish(*sums))


def _side_by_side(
    networks: Sequence[Network], shared_inputs: bool
) -> tuple[Assembly, list[list[Poly]]]:
    _require_networks(networks)
    counts = [network.flat.inputs for network in networks]
    if shared_inputs and len(set(counts)) > 1:
        raise BadInput("the networks have different numbers of inputs")
    total = counts[0] if shared_inputs else sum(counts)
    require_input_count(total)
    assembly = Assembly(total)
    outputs, start = [], 0
    for network, count in zip(networks, counts, strict=True):
        inputs = assembly.inputs[start : start + count]
        outputs.append(_add_copy(assembly, network, inputs, inputs[0])[0])
        start += 0 if shared_inputs else count
    return assembly, outputs


def _add_copy(
    assembly: Assembly, network: Network, arguments: list[Poly], below: Poly
) -> tuple[list[Poly], Poly]:
    if is_layered(network.flat):
        return splice_layered(assembly, network.flat, arguments, below)
    return assembly.apply(network.flat, arguments), below


def _require_networks(networks: Sequence[object]) -> None:
    if not networks:
        raise BadInput("give at least one network")
    for network in networks:
        if not isinstance(network, Network):
            raise BadInput(f"expected a Network, not a {type(network).__name__}")


def _require_fit(count: int, network: Network) -> None:
    if count != network.flat.inputs:
        raise BadInput(f"cannot feed {count} values to a network that takes {network.flat.inputs}")
