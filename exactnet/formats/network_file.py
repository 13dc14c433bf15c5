"""The network inside a JSON network file or certificate."""

from ..kernel.document import parse_json, read_list, read_object
from ..kernel.errors import quoted, require
from ..kernel.graph import Graph
from ..network.network import Network
from ..network.storage import FORMAT, read_name
from ..statements.replay import FORMATS, KEYS


def read_network(data: bytes) -> Network:
    """Parse a network file, or take the network from a certificate without replaying its proof."""
    document = parse_json(data)
    found = document.get("format") if isinstance(document, dict) else None
    require(isinstance(found, str), "this JSON is neither a network file nor a certificate")
    if found in FORMATS:
        fields = read_object(document, KEYS)
        network, proof = fields["network"], fields["proof"]
        if fields["id"] == "claim" and isinstance(proof, dict) and proof.get("graphs"):
            network, *others = read_list(proof["graphs"])
            require(not others, "this certificate has several networks")
        require(network is not None, "this certificate has no network")
        return Network.from_flat(Graph.read(network))
    require(found == FORMAT, f"unknown format {quoted(str(found))}; expected {FORMAT!r}")
    fields = read_object(document, ("format", "network"), optional=("names",))
    names = map(read_name, read_list(fields["names"])) if "names" in fields else None
    return Network.from_flat(Graph.read(fields["network"]), names)
