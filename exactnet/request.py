"""A checked, complete description of what to prove, from which a certificate is made."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .catalog.index import find
from .claims.wording import spelled_number
from .constructions.arguments import parameter_text
from .errors import BadInput, as_bad_input
from .formats.load import load
from .kernel.document import write_json
from .kernel.errors import quoted
from .kernel.graph import Graph
from .network.coerce import is_sequence, to_list, to_rationals
from .network.network import Network
from .statements.claim import Claim
from .statements.given import Given
from .statements.replay import state
from .statements.substitution import norm

_MAY_NAME_FILES = ("branches", "approximant", "target")
_NAME_LENGTH = 60


@dataclass(frozen=True)
class Request:
    """Parameters are in their recorded spelling, so equal requests give equal certificates."""

    id: str
    parameters: dict[str, str]
    graphs: dict[str, Graph] = field(default_factory=dict, repr=False)  # named by the parameters
    network: Graph | None = field(default=None, repr=False)  # the user's, in place of ours

    def claim(self) -> Claim:
        return state(self.id, Given(self.parameters, self.graphs))

    @property
    def stem(self) -> str:
        """A file name: readable as far as is safe, then a digest of the whole request."""
        whole = write_json([self.id, self.parameters, self.network and self.network.digest])
        simple = [
            f"{name}={text}"
            for name, text in self.parameters.items()
            if re.fullmatch("[0-9]{1,8}|all", text) and self.id != "error"
        ]
        readable = "_".join([self.id.replace("/", "_"), *simple])[:_NAME_LENGTH]
        return f"{readable}_{hashlib.sha256(whole).hexdigest()[:16]}"


def catalog_request(
    result_id: str, parameters: Mapping[str, object], network: object = None
) -> Request:
    """Fill in the defaults and refuse bad input, before anything is built."""
    entry, graphs = find(result_id), dict[str, Graph]()
    for name in parameters:
        if name not in entry.defaults:
            raise BadInput(
                f"{result_id} has no parameter {quoted(name)}; it takes {', '.join(entry.defaults)}"
            )
    texts = {name: _text(name, value, graphs) for name, value in parameters.items()}
    given = None if network is None else _network(network)
    if entry.subject is None:
        return _checked(result_id, entry.completed(texts), graphs, given.flat if given else None)
    subject = entry.subject() if given is None else given.flat
    if given is not None and entry.subject() is not None:
        _require_small_norms(given)
    if subject is not None:
        texts["network"], graphs[subject.digest] = subject.digest, subject
    return _checked(result_id, entry.completed(texts), graphs, None)


def error_request(
    approximant: object,
    target: object,
    domain: object,
    bound: object = None,
    *,
    relative: bool = False,
    tolerance: object = None,
) -> Request:
    given = {"approximant": approximant, "target": target, "bound": bound, "tolerance": tolerance}
    graphs: dict[str, Graph] = {}
    texts = {name: _text(name, value, graphs) for name, value in given.items() if value is not None}
    texts |= {"domain": _domain(domain), "relative": "true" if relative else "false"}
    return _checked("error", texts, graphs, None)


def _checked(
    result_id: str, texts: dict[str, str], graphs: dict[str, Graph], network: Graph | None
) -> Request:
    given = Given(texts, graphs)
    with as_bad_input():
        claim = state(result_id, given)
    if network is not None and not claim.activations:
        raise BadInput(f"{result_id} is not about a network, with these parameters")
    return Request(result_id, given.parameters, given.graphs, network)


def _network(value: object) -> Network:
    if isinstance(value, Network):
        return value
    if isinstance(value, str | os.PathLike):
        return load(value)
    raise BadInput(f"a network is a Network or a file's path, not a {type(value).__name__}")


def _text(name: str, value: object, graphs: dict[str, Graph]) -> str:
    return parameter_text(name, _loaded(value) if name in _MAY_NAME_FILES else value, graphs)


def _loaded(value: object) -> object:
    """The value, with each file that it names replaced by its network."""
    if isinstance(value, os.PathLike) or _names_file(value):
        return _network(value)
    if isinstance(value, str) and ";" in value:
        value = [item.strip() for item in value.rstrip("; ").split(";")]
    return [_loaded(item) for item in value] if isinstance(value, list | tuple) else value


def _names_file(value: object) -> bool:
    """A text that ends like a network file is one, so a missing file is reported as missing."""
    if not isinstance(value, str):
        return False
    has_suffix = value.lower().endswith((".json", ".onnx")) and (
        ";" not in value or os.path.isfile(value)
    )
    return has_suffix or (
        not re.fullmatch(r"x[0-9]*|e|pi|[0-9.]+", value) and os.path.isfile(value)
    )


def _domain(domain: object) -> str:
    """Text, a pair (low, high), or a list of such pairs."""
    if isinstance(domain, str):
        return domain
    items = to_list(domain, "a domain")
    pairs = items if items and is_sequence(items[0]) else [items]
    return "x".join(f"[{','.join(map(str, to_rationals(pair, 'an interval')))}]" for pair in pairs)


def _require_small_norms(network: Network) -> None:
    for name, node in zip(network.names, network.flat.nodes, strict=True):
        if norm(node) > 1:
            raise BadInput(
                f"node {name!r} has |a|_1 + |b| = {spelled_number(norm(node))}, above 1; "
                "exactnet.constructions.rescaled gives a network that meets this hypothesis"
            )
