"""What an operator is given, and how it declares the attributes that it understands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from ...errors import BadInput
from ...network.coerce import to_rational
from .gates import Gates
from .tensors import Element, Tensor, element_count


@dataclass(frozen=True)
class Call:
    """One node of the model, with its inputs already computed."""

    gates: Gates
    inputs: list[Tensor | None]  # None where an optional input is left out
    attributes: dict[str, Any]
    output_count: int

    def __getitem__(self, position: int) -> Tensor:
        tensor = self.optional(position)
        if tensor is None:
            raise BadInput(f"input {position + 1} is missing")
        return tensor

    def optional(self, position: int) -> Tensor | None:
        return self.inputs[position] if position < len(self.inputs) else None

    def every_input(self) -> list[Tensor]:
        return [self[position] for position in range(len(self.inputs))]

    def number(self, name: str, default: float) -> mpq:
        """A float attribute. These are float32, and so are their defaults."""
        try:
            return to_rational(np.float32(self.attributes.get(name, default)))
        except BadInput as error:
            raise BadInput(f"{name}: {error}") from None

    def integers(self, name: str, position: int) -> list[int] | None:
        """A list that early opsets give as an attribute and later ones as an input."""
        tensor = self.optional(position)
        return self.attributes.get(name) if tensor is None else tensor.integers(name)

    def map(self, function: Callable[..., Element], *tensors: Tensor) -> Tensor:
        """Apply `function` element by element, broadcasting. The type is the first tensor's."""
        shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors))
        terms, bits = sum(t.terms for t in tensors), sum(t.bits for t in tensors)
        self.gates.charge(element_count(shape) * terms, bits)
        columns = [np.broadcast_to(tensor.values, shape).flat for tensor in tensors]
        return Tensor.of(map(function, *columns), shape, tensors[0].type)


class Operator(NamedTuple):
    run: Callable[[Call], Tensor | list[Tensor]]
    attributes: tuple[str, ...] = ()
