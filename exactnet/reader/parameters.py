"""What a caller passes, be it text, a number, a network or a file, as a recorded parameter."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..errors import BadInput, as_bad_input
from ..kernel.errors import at
from ..kernel.graph import Graph
from .text import domain_text, parameter

if TYPE_CHECKING:
    from ..network.network import Network

_MAY_NAME_FILES = ("branches", "approximant", "target")


def side_parameters(sides: Mapping[str, object], graphs: dict[str, Graph]) -> dict[str, str]:
    """Functions as they are recorded, with any definitions. Their networks go into `graphs`."""
    from .sides import read_sides

    texts = {name: _text(name, value, graphs) for name, value in sides.items() if value is not None}
    with as_bad_input():
        return read_sides(texts)


def recorded_parameter(name: str, value: object, graphs: dict[str, Graph]) -> str:
    text = _text(name, value, graphs)
    with as_bad_input():
        return parameter(name, text)


def as_network(value: object) -> Network:
    from ..formats.load import load
    from ..network.network import Network

    if isinstance(value, Network):
        return value
    if isinstance(value, str | os.PathLike):
        return load(value)
    raise BadInput(f"a network is a Network or a file's path, not a {type(value).__name__}")


def _text(name: str, value: object, graphs: dict[str, Graph]) -> str:
    value = _loaded(value) if name in _MAY_NAME_FILES else value
    if isinstance(value, str):
        return value
    from ..constructions.arguments import parameter_text

    return parameter_text(name, value, graphs)


def _loaded(value: object) -> object:
    """The value, with each file that it names replaced by its network."""
    if isinstance(value, os.PathLike) or _names_file(value):
        return as_network(value)
    if isinstance(value, str) and ";" in value:
        items = [item.strip() for item in value.rstrip("; ").split(";")]
        value = items if any(map(_names_file, items)) else value
    return [_loaded(item) for item in value] if isinstance(value, list | tuple) else value


def _names_file(value: object) -> bool:
    """A text that ends like a network file is one, so a missing file is reported as missing."""
    if not isinstance(value, str):
        return False
    has_suffix = value.lower().endswith((".json", ".onnx", ".graphml")) and (
        ";" not in value or os.path.isfile(value)
    )
    is_name = re.fullmatch(r"[A-Za-z][0-9]*|pi|[0-9.]+", value)
    return has_suffix or (not is_name and os.path.isfile(value))


def domain_parameter(domain: object) -> str:
    """From text, a pair (low, high), or a list of such pairs."""
    text = domain if isinstance(domain, str) else _box(domain)
    with as_bad_input(), at("domain"):
        return domain_text(text)


def _box(domain: object) -> str:
    from ..network.coerce import is_sequence, to_list

    items = to_list(domain, "a domain")
    pairs = items if items and is_sequence(items[0]) else [items]
    ends = ([_end(end) for end in to_list(pair, "an interval")] for pair in pairs)
    return "x".join(f"[{','.join(pair)}]" for pair in ends)


def _end(value: object) -> str:
    if isinstance(value, float) and math.isinf(value):
        return str(value)
    return _text("an interval", value, {})
