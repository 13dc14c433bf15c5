"""Opening whichever kind of file holds a network."""

import codecs
from pathlib import Path

from ..errors import BadInput
from ..files import PathLike, read_bytes
from ..kernel import limits
from ..kernel.errors import Rejected
from ..network.network import Network


def load(path: PathLike) -> Network:
    """The network in a network file, a certificate, an ONNX model or a GraphML file.

    A name that ends in .onnx is ONNX and one that ends in .json is JSON. Any other file is JSON
    if it starts with a brace, and GraphML if it starts with <.
    """
    data = read_bytes(path, limits.FILE_BYTES)
    if not data:
        raise BadInput(f"{path} is empty")
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", ".onnx"):
        first = data[:1024].removeprefix(codecs.BOM_UTF8).lstrip()[:1]
        suffix = {b"{": ".json", b"<": ".graphml"}.get(first, suffix)
    try:
        # The first release wrote JSON under any name, and no ONNX model starts like that.
        if suffix == ".json" or data.startswith(b'{"format":'):
            from .network_file import read_network

            return read_network(data)
        if suffix == ".graphml":
            from .graphml import read_graphml

            return read_graphml(data)
        if suffix in (".dot", ".gv"):
            raise BadInput("a DOT file is only a drawing; save the network as .json or .graphml")
        return _read_onnx(data, Path(path).parent)
    except (BadInput, Rejected) as error:
        raise BadInput(f"{path}: {error}") from None


def _read_onnx(data: bytes, folder: Path) -> Network:
    try:
        from .onnx.model import read_model
    except ModuleNotFoundError:
        raise BadInput(
            "it is not a JSON network; to read ONNX, run: pip install 'exactnet[onnx]'"
        ) from None
    return read_model(data, folder)
