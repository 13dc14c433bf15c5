"""RNN, GRU and LSTM, unrolled over their fixed number of steps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....errors import BadInput
from ....kernel.arithmetic.numbers import ZERO
from ..affine import Array, Element, as_array, combinations
from ..call import Call, Operator
from ..gates import NODE_TERMS
from ..tensors import Tensor, element_count

Vector = list[Element]
_ACTIVATIONS = {b"Relu": "relu", b"Sigmoid": "sigmoid", b"Tanh": "tanh"}


class _Cell(NamedTuple):
    """One direction's parameters. Each array has a first axis for the gate."""

    call: Call
    activations: list[str]
    input_weights: Array
    state_weights: Array
    input_biases: Array
    state_biases: Array

    def from_input(self, gate: int, x: Vector) -> Array:
        mixed: Array = as_array(combinations(self.input_weights[gate], x)) + self.input_biases[gate]
        return mixed

    def from_state(self, gate: int, h: Vector) -> Array:
        mixed: Array = as_array(combinations(self.state_weights[gate], h)) + self.state_biases[gate]
        return mixed

    def activated(self, which: int, values: Array | Vector) -> Vector:
        return [self.call.gates.apply(self.activations[which], z) for z in values]

    def gate(self, gate: int, which: int, x: Vector, h: Vector) -> Vector:
        return self.activated(which, self.from_input(gate, x) + self.from_state(gate, h))

    def times(self, left: Vector, right: Array | Vector) -> Array:
        return as_array(map(self.call.gates.product, left, right))


def _rnn_step(cell: _Cell, x: Vector, h: Vector) -> list[Vector]:
    return [cell.gate(0, 0, x, h)]


def _gru_step(cell: _Cell, x: Vector, h: Vector) -> list[Vector]:
    update, reset = cell.gate(0, 0, x, h), cell.gate(1, 0, x, h)
    if cell.call.integer("linear_before_reset", 0):
        recalled = cell.times(reset, cell.from_state(2, h))
    else:
        recalled = cell.from_state(2, list(cell.times(reset, h)))
    fresh = cell.activated(1, cell.from_input(2, x) + recalled)
    return [list(cell.times([1 - z for z in update], fresh) + cell.times(update, h))]


def _lstm_step(cell: _Cell, x: Vector, h: Vector, memory: Vector) -> list[Vector]:
    if cell.call.integer("input_forget", 0):
        raise BadInput("input_forget is not supported")
    admit, emit, keep = (cell.gate(gate, 0, x, h) for gate in range(3))
    memory = list(cell.times(keep, memory) + cell.times(admit, cell.gate(3, 1, x, h)))
    return [list(cell.times(emit, cell.activated(2, memory))), memory]


def _cells(call: Call, gates: int, directions: int, defaults: list[bytes]) -> list[_Cell]:
    size = call.integer("hidden_size", call[2].shape[-1])
    zeros = Tensor(np.full((directions, 2 * gates * size), ZERO, object), call[0].type)
    tensors = call[1], call[2], call.optional(3) or zeros
    for tensor in tensors:
        tensor.constants("its weights")
    w, r = (t.values.reshape(directions, gates, size, t.shape[-1]) for t in tensors[:2])
    biases = tensors[2].values.reshape(directions, 2, gates, size)
    names, count = call.listed("activations", bytes) or defaults * directions, len(defaults)
    if len(names) < count * directions or not _ACTIVATIONS.keys() >= set(names):
        raise BadInput("its activations must be Relu, Sigmoid or Tanh")
    if (w.shape[-1], r.shape[-1]) != (call[0].shape[-1], size):
        raise BadInput(f"its weights do not suit {list(call[0].shape)}")
    known = [_ACTIVATIONS[name] for name in names]
    return [
        _Cell(call, known[count * d : count * (d + 1)], w[d], r[d], *biases[d])
        for d in range(directions)
    ]


def _recurrent(step: Callable[..., list[Vector]], gates: int, *defaults: bytes) -> Operator:
    def run(call: Call) -> list[Tensor]:
        direction = call.choice("direction", "forward", "reverse", "bidirectional")
        senses = {"forward": [1], "reverse": [-1], "bidirectional": [1, -1]}[direction]
        cells = _cells(call, gates, len(senses), list(defaults))
        batch_first = call.integer("layout", 0)

        def time_first(values: Array) -> Array:
            return values.swapaxes(0, 1) if batch_first else values

        x = time_first(call.map(call.gates.shared, call[0]).values)
        (length, batch, width), size = x.shape, call[2].shape[-1]
        lengths = call.optional(4)
        if lengths is not None and set(lengths.integers("sequence_lens")) != {length}:
            raise BadInput("every sequence must have the full length")
        shape = (len(cells), batch, size)
        count = element_count((length, *shape))
        call.gates.charge(count * gates * (width + size + NODE_TERMS))
        states = [np.full(shape, ZERO, object) for _ in range(2 if step is _lstm_step else 1)]
        for position, state in enumerate(states, 5):
            if (initial := call.optional(position)) is not None:
                state[...] = time_first(initial.values)
        outputs = np.empty((length, *shape), object)
        for number, sample in np.ndindex(shape[:2]):
            for time in range(length)[:: senses[number]]:
                before = [list(state[number, sample]) for state in states]
                after = step(cells[number], list(x[time, sample]), *before)
                for state, values in zip(states, after, strict=True):
                    state[number, sample] = as_array(map(call.gates.single, values))
                outputs[time, number, sample] = states[0][number, sample]
        outputs = np.moveaxis(outputs, 2, 0) if batch_first else outputs
        return [Tensor(values, call[0].type) for values in (outputs, *map(time_first, states))]

    return Operator(run)


OPERATORS = {
    "GRU": _recurrent(_gru_step, 3, b"Sigmoid", b"Tanh"),
    "LSTM": _recurrent(_lstm_step, 4, b"Sigmoid", b"Tanh", b"Tanh"),
    "RNN": _recurrent(_rnn_step, 1, b"Tanh"),
}
