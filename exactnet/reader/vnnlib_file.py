"""A `.vnnlib` file and its networks, as a request."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ..claims.parser import parse_claim
from ..errors import BadInput
from ..files import PathLike, read_bytes
from ..kernel import limits
from ..kernel.errors import Rejected, quoted, require
from ..kernel.graph import Graph
from ..kernel.work import metered, part
from ..request import Request, loaded, statement_request
from ..result import Result
from .vnnlib import Query, read_query

T = TypeVar("T")

_FILE_BYTES = 16 * limits.TEXT_LENGTH


def query_request(
    path: PathLike, networks: Mapping[str, object], load: Callable[[Any], Graph] = loaded
) -> tuple[Request, Query]:
    """A network that is given alone needs no name, if the query is about only one."""
    try:
        text = read_bytes(path, _FILE_BYTES).decode("utf-8-sig")
        with metered(len(text)), part(limits.ALGEBRA_WORK_PER_BYTE):
            query = read_query(text)
        given = matched(query, networks)
        graphs = {label: load(value) for label, value in given.items()}
        for name, (inputs, outputs, label) in query.networks.items():
            declared, found = (len(inputs), len(outputs)), graphs[label]
            require(
                declared == (found.inputs, len(found.outputs)),
                f"it declares {declared[0]} input(s) and {declared[1]} output(s), but the network "
                f"{name} has {found.inputs} and {len(found.outputs)}",
            )
        files = [value for value in (path, *given.values()) if isinstance(value, str | Path)]
        name = re.sub(r"^\W|[^\w.-]", "_", "_".join(Path(file).stem for file in files))[:100]
        definitions, statement = parse_claim(query.claim)
        request = statement_request(statement, definitions, graphs, name, (), lambda graph: graph)
    except UnicodeDecodeError:
        raise BadInput(f"{path}: it is not UTF-8 text") from None
    except Rejected as error:
        raise BadInput(f"{path}: {error}") from None
    return replace(request, single_precision=True), query


def answering(result: Result) -> Result:
    """The result, unless it only shows that a network is undefined, which is neither answer."""
    if result.verdict == "refuted" and re.search("is defined( and|$)", result.reason or ""):
        raise BadInput("the network is undefined at a point that meets the query's input bounds")
    return result


def matched(query: Query, networks: Mapping[str, T]) -> dict[str, T]:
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
