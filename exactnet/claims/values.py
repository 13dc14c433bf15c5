"""The value of an expression: one term, or a vector of them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from typing import cast

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.work import spend

Value = Poly | tuple[Poly, ...]
Scope = Mapping[str, Value]


class Varying(Exception):
    """A constant is needed here. These integer variables must take their values one at a time."""

    def __init__(self, indices: Sequence[int]) -> None:
        self.indices = indices


def entries(value: Value) -> tuple[Poly, ...]:
    return value if isinstance(value, tuple) else (value,)


def paired(*values: Value) -> list[tuple[Poly, ...]]:
    """The entries side by side. A single number goes with every entry of a vector."""
    if all(map(isinstance, values, repeat(Poly))):
        spend(len(values))
        return [cast("tuple[Poly, ...]", values)]
    vectors = list(map(entries, values))
    lengths = sorted({len(vector) for vector in vectors} - {1}) or [1]
    require(len(lengths) == 1, f"vectors of {lengths[0]} and {lengths[-1]} entries do not match")
    spend(lengths[0] * len(vectors))
    return list(zip(*(v * lengths[0] if len(v) == 1 else v for v in vectors), strict=True))


def each(function: Callable[..., Poly], *values: Value) -> Value:
    if tuple not in map(type, values):
        return function(*values)
    return tuple(function(*row) for row in paired(*values))


def flattened(values: Sequence[Value]) -> tuple[Poly, ...]:
    polys = tuple(poly for value in values for poly in entries(value))
    spend(len(polys))
    return polys


def shaped(polys: Sequence[Poly], like: Sequence[Value]) -> list[Value]:
    """The terms, grouped as those of `like` are."""
    rest = iter(polys)
    return [tuple(next(rest) for _ in v) if isinstance(v, tuple) else next(rest) for v in like]


def shape(values: Sequence[Value]) -> tuple[int, ...]:
    """The length of each vector, and 0 for each number."""
    return tuple(len(value) if isinstance(value, tuple) else 0 for value in values)
