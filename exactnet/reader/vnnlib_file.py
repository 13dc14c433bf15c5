"""A `.vnnlib` file and its networks, as a request."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from gmpy2 import mpq

from ..claims.parser import parse_claim
from ..enclosure import Enclosure
from ..errors import BadInput
from ..files import PathLike, read_unpacked, unpacked_name
from ..kernel import limits
from ..kernel.arithmetic.numbers import floor
from ..kernel.errors import Rejected, quoted, require
from ..kernel.work import metered, part
from ..request import Request, statement_request
from ..result import Result
from .vnnlib import Declared, Query, Tensor, Translated, Wiring, read_query, translated

if TYPE_CHECKING:
    from ..network.network import Network
    from ..network.signature import Port, Shape

    Loader = Callable[[PathLike, tuple[Shape, ...]], Network]

T = TypeVar("T")

_FILE_BYTES = 16 * limits.TEXT_LENGTH


class Asked(NamedTuple):
    """A query's request, and what is needed to answer in the query's own terms."""

    request: Request
    query: Query
    translation: Translated
    wirings: dict[str, Wiring]
    networks: dict[str, Network]  # by label

    def answered(self, result: Result) -> Result:
        """A witness gets `assignment`, the value of each variable, and in version 2.0 `tensors`.

        A result that only shows a network to be undefined is neither answer, and raises BadInput.
        """
        if result.verdict == "refuted" and re.search("is defined( and|$)", result.reason or ""):
            raise BadInput("the network is undefined at a point that meets the query's bounds")
        if not result.witness or "x" not in result.witness:
            return result
        whole = self.translation.whole
        x = [mpq(floor(v)) if k in whole else v for k, v in enumerate(result.witness["x"])]
        values, networks = self._values(x), self.query.networks.values()
        tensors = [tensor for network in networks for tensor in (*network.inputs, *network.outputs)]
        assignment = {name: values[name] for tensor in tensors for name in tensor.variables}
        witness = result.witness | {"x": x, "assignment": assignment}
        if self.query.has_tensors:
            witness["tensors"] = {tensor.name: list(tensor.shape) for tensor in tensors}
        return replace(result, witness=witness)

    def _values(self, x: list[mpq]) -> dict[str, mpq]:
        """An irrational output is given as the lower end of a narrow enclosure."""
        values = {name: x[place] for name, place in self.translation.places.items()}
        for inputs, outputs, label, _ in self.wirings.values():
            found = self.networks[label]([values[name] for name in inputs])
            for name, y in zip(outputs, [found] if len(outputs) == 1 else found, strict=True):
                values[name] = y.lower if isinstance(y, Enclosure) else y
        return values


def is_query(path: PathLike) -> bool:
    return unpacked_name(path).suffix.lower() == ".vnnlib"


def query_request(path: PathLike, given: Mapping[str, object], load: Loader | None = None) -> Asked:
    """A network that is given alone needs no name, if the query is about only one."""
    try:
        text = read_unpacked(path, _FILE_BYTES).decode("utf-8-sig")
        with metered(len(text)), part(limits.ALGEBRA_WORK_PER_BYTE):
            query = read_query(text)
        sources, networks = _matched(query, given), dict[str, "Network"]()
        for declared in query.networks.values():
            if declared.label not in networks:
                networks[declared.label] = _network(sources[declared.label], declared, load)
        wirings = {name: _wiring(name, n, networks[n.label]) for name, n in query.networks.items()}
        with metered(len(text)), part(limits.ALGEBRA_WORK_PER_BYTE):
            translation = translated(query, wirings)
        files = [file for file in (path, *sources.values()) if isinstance(file, str | os.PathLike)]
        name = "_".join(unpacked_name(file).stem for file in files)
        name = re.sub(r"^\W|[^\w.-]", "_", name)[:100]
        definitions, statement = parse_claim(translation.claim)
        request = statement_request(statement, definitions, networks, name, ())
    except UnicodeDecodeError:
        raise BadInput(f"{path}: it is not UTF-8 text") from None
    except Rejected as error:
        raise BadInput(f"{path}: {error}") from None
    return Asked(replace(request, single_precision=True), query, translation, wirings, networks)


def _matched(query: Query, networks: Mapping[str, T]) -> dict[str, T]:
    """What was given for each of the claim's networks."""
    labels = list(dict.fromkeys(network.label for network in query.networks.values()))
    if len(labels) == 1 == len(networks):
        return {labels[0]: next(iter(networks.values()))}
    given: dict[str, T] = {}
    for name, value in networks.items():
        require(name in query.networks, f"it declares no network called {quoted(name)}")
        same = given.setdefault(query.networks[name].label, value) == value
        require(same, f"{name} is declared equal to another network, but is given another file")
    for name, network in query.networks.items():
        advice = "MODEL.onnx" if len(labels) == 1 else f"{name}=MODEL.onnx"
        require(network.label in given, f"a network is missing; add --network {advice}")
    return given


def _network(source: object, declared: Declared, load: Loader | None) -> Network:
    from ..formats.load import load_fitted
    from ..network.network import Network

    if isinstance(source, str | os.PathLike):
        return (load or load_fitted)(source, tuple(tensor.shape for tensor in declared.inputs))
    if not isinstance(source, Network):
        raise BadInput(f"a network is a Network or a file's path, not a {type(source).__name__}")
    return source


def _wiring(name: str, declared: Declared, network: Network) -> Wiring:
    flat, signature = network.flat, network.signature
    inputs = _variables("input", declared.inputs, signature.inputs)
    outputs = _variables("output", declared.outputs, signature.outputs)
    require(
        (len(inputs), len(outputs)) == (flat.inputs, len(flat.outputs)),
        f"it declares {len(inputs)} input(s) and {len(outputs)} output(s), but the network "
        f"{name} has {flat.inputs} and {len(flat.outputs)}",
    )
    whole = {inputs[index]: limit for index, limit in signature.integer_inputs()}
    return Wiring(inputs, outputs, declared.label, whole)


def _variables(side: str, tensors: list[Tensor], ports: Sequence[Port]) -> list[str]:
    """In the model's order. Only an ONNX model has ports, against which tensors are checked."""
    if not ports:
        is_named = len(tensors) > 1 and any(tensor.port is not None for tensor in tensors)
        require(not is_named, f"its {side}s have ONNX names, but the network is not ONNX")
    elif not _is_one_vector(tensors):
        tensors = _in_order_of(ports, side, tensors)
    return [name for tensor in tensors for name in tensor.variables]


def _is_one_vector(tensors: list[Tensor]) -> bool:
    """Whether they are version 1.0's X_0, X_1, ..., which run through all of a model's tensors."""
    return tensors[0].variables[0] == f"{tensors[0].name}_0"


def _in_order_of(ports: Sequence[Port], side: str, tensors: list[Tensor]) -> list[Tensor]:
    listed = f"the model's {side}s are {', '.join(map(str, ports))}"
    require(len(tensors) == len(ports), f"it declares {', '.join(map(str, tensors))}, but {listed}")
    if any(tensor.port is not None for tensor in tensors):
        named = {tensor.port: tensor for tensor in tensors}
        for port in ports:
            require(
                port.name in named, f"no {side} has the ONNX name {quoted(port.name)}; {listed}"
            )
        tensors = [named[port.name] for port in ports]
    for tensor, port in zip(tensors, ports, strict=True):
        require(
            _has_same_order(tensor.shape, port.shape),
            f"the {side} {tensor} stands for the model's {port}, which has another shape",
        )
    return tensors


def _has_same_order(one: Shape, other: Shape) -> bool:
    """Axes of size 1 do not matter, and a vector can only be the other tensor flattened."""
    short, long = sorted(([size for size in shape if size != 1] for shape in (one, other)), key=len)
    return short in (long, [prod(long)])
