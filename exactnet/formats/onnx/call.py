"""What an operator is given. An input or attribute that it does not read is refused afterwards."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from gmpy2 import mpq

from ...errors import BadInput
from .affine import Element
from .gates import Gates
from .messages import GraphProto, TensorProto
from .tensors import Tensor, element_count

Value = Tensor | tuple[Tensor, ...]  # a tuple is an ONNX sequence
_Kind = TypeVar("_Kind")
# Past this many terms, an affine map is not folded into the next one.
_FOLDING_LIMIT = 2**18


@dataclass(frozen=True)
class Call:
    """One node of the model, with its inputs already computed."""

    gates: Gates
    inputs: Sequence[Value | None]  # None where an optional input is left out
    attributes: dict[str, Any]
    wanted: Sequence[bool]  # for each output, whether anything reads it
    opset: int
    folder: Path
    run_graph: Callable[[GraphProto, Sequence[Value]], list[Value]]
    read: set[int | str] = field(default_factory=set)

    def __getitem__(self, position: int) -> Tensor:
        tensor = self.optional(position)
        if tensor is None:
            raise BadInput(f"input {position + 1} is missing")
        return tensor

    def value(self, position: int) -> Value | None:
        self.read.add(position)
        return self.inputs[position] if position < len(self.inputs) else None

    def optional(self, position: int) -> Tensor | None:
        value = self.value(position)
        if isinstance(value, tuple):
            raise BadInput(f"input {position + 1} is a sequence, where a tensor is needed")
        return value

    def every_input(self) -> list[Tensor]:
        return [self[position] for position in range(max(len(self.inputs), 1))]

    def with_inputs(self, *inputs: Tensor | None) -> Call:
        """For running another operator, with the same attributes, as a part of this one."""
        return replace(self, inputs=inputs)

    def attribute(self, name: str, kind: type[_Kind], default: _Kind | None = None) -> _Kind:
        self.read.add(name)
        value = self.attributes.get(name, default)
        if not isinstance(value, kind):
            fault = "is missing" if value is None else "has the wrong type"
            raise BadInput(f"the attribute {name!r} {fault}")
        return value

    def listed(self, name: str, kind: type[_Kind]) -> list[_Kind]:
        """A list attribute, which is empty if it is absent."""
        values = self.attribute(name, list, [])
        if values and not isinstance(values[0], kind):
            raise BadInput(f"the attribute {name!r} has the wrong type")
        return values

    def integer(self, name: str, default: int | None = None) -> int:
        return self.attribute(name, int, default)

    def number(self, name: str, default: float) -> mpq:
        """A float attribute. These are float32, and so are their defaults."""
        value = self.attribute(name, float, float(np.float32(default)))
        if not math.isfinite(value):
            raise BadInput(f"{name}: {value} is not a finite number")
        return mpq(value)

    def numbers(self, name: str) -> Tensor:
        tensor = Tensor.from_numbers(self.listed(name, float), TensorProto.FLOAT)
        tensor.constants(name)
        return tensor

    def tensor(self, name: str) -> Tensor:
        return Tensor.from_proto(self.attribute(name, TensorProto), self.folder)

    def choice(self, name: str, *options: str) -> str:
        """A text attribute. The first option is the default."""
        text = self.attribute(name, bytes, options[0].encode()).decode(errors="replace")
        if text not in options:
            raise BadInput(f"{name}={text!r} is not supported")
        return text

    def integers(self, name: str, position: int | None = None) -> list[int] | None:
        """A list that is an attribute or, in later opsets, the input at `position`."""
        tensor = None if position is None else self.optional(position)
        if tensor is not None:
            return tensor.integers(name)
        return self.listed(name, int) if name in self.attributes else None

    def refuse_if(self, disputed: object, case: str) -> None:
        """A verdict must hold for the model as its standard defines it, and as it runs."""
        if disputed:
            raise BadInput(f"ONNX and onnxruntime do not agree on {case}")

    def wants(self, position: int) -> bool:
        return position < len(self.wanted) and self.wanted[position]

    def map(self, function: Callable[..., Any], *tensors: Tensor) -> Tensor:
        """Apply `function` element by element, broadcasting. The type is the first tensor's."""
        shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors))
        terms, bits = (sum(tensor.profile[k] for tensor in tensors) for k in (0, 1))
        self.gates.charge(element_count(shape) * terms, bits)
        columns = [np.broadcast_to(tensor.values, shape).flat for tensor in tensors]
        return Tensor.of(map(function, *columns), shape, tensors[0].type)

    def rows(self, x: Tensor, axes: Sequence[int]) -> list[list[Any]]:
        """The elements that differ only along these axes, as one list each."""
        self.gates.charge(x.size * x.profile.terms, x.profile.bits)
        moved = np.moveaxis(x.values, axes, range(x.rank - len(axes), x.rank))
        kept, spanned = moved.shape[: x.rank - len(axes)], moved.shape[x.rank - len(axes) :]
        rows: list[list[Any]] = moved.reshape(math.prod(kept), math.prod(spanned)).tolist()
        return rows

    def along(
        self,
        function: Callable[[list[Any]], Sequence[Element]],
        x: Tensor,
        axes: Sequence[int],
        sizes: Sequence[int] | None = None,
    ) -> Tensor:
        """Replace each of `rows` by another list, so that those axes get these sizes."""
        return self.from_rows(list(map(function, self.rows(x, axes))), x, axes, sizes)

    @staticmethod
    def from_rows(
        rows: Sequence[Sequence[Element]],
        x: Tensor,
        axes: Sequence[int],
        sizes: Sequence[int] | None = None,
    ) -> Tensor:
        kept = [size for axis, size in enumerate(x.shape) if axis not in axes]
        shape = (*kept, *([x.shape[axis] for axis in axes] if sizes is None else sizes))
        made = Tensor.of((element for row in rows for element in row), shape, x.type)
        return made.holding(np.moveaxis(made.values, range(len(kept), x.rank), axes))

    def lean(self, x: Tensor, reads: int, *, folded_terms: int = 2) -> Tensor:
        """x, whose elements are about to be read so many times in all.

        Folding them into their readers keeps a network strictly layered, but multiplies their
        terms. So in a large layer, elements of more than `folded_terms` get nodes of their own.
        """
        terms = x.profile.terms
        if x.profile.is_constant or terms <= folded_terms or reads * terms <= _FOLDING_LIMIT:
            return x
        return self.map(self.gates.single, x)


class Operator(NamedTuple):
    run: Callable[[Call], Value | list[Value] | list[Tensor]]
    # What it can be given. Only an operator that just moves elements about takes anything.
    takes: Literal["numbers", "infinities", "anything"] = "numbers"
    overflows: bool = False  # whether integer results can leave their type's range
    via: int | None = None  # the float type in which onnxruntime works out integer results
    ignores: tuple[str, ...] = ()  # attributes that have no bearing on the exact result
