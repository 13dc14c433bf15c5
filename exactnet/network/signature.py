"""The tensors that a model takes and gives, which its network holds flattened and in order."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

Shape = tuple[int, ...]


class Port(NamedTuple):
    name: str
    shape: Shape
    whole: tuple[int, int] | None = None  # for an integer input, its least and greatest value

    def __str__(self) -> str:
        return f"{self.name} {list(self.shape)}"


class Signature(NamedTuple):
    inputs: tuple[Port, ...] = ()
    outputs: tuple[Port, ...] = ()

    def integer_inputs(self) -> Iterator[tuple[int, tuple[int, int]]]:
        """The position and range of each input that must be whole."""
        start = 0
        for port in self.inputs:
            if port.whole:
                yield from ((start + offset, port.whole) for offset in range(prod(port.shape)))
            start += prod(port.shape)
