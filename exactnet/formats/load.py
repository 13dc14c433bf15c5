"""Opening whichever kind of file holds a network."""

import codecs
import operator
from collections.abc import Sequence
from pathlib import Path

from ..errors import BadInput
from ..files import PathLike, read_unpacked, unpacked_name
from ..kernel import limits
from ..kernel.errors import Rejected
from ..network.network import Network
from ..network.signature import Shape


def load(path: PathLike, *, shapes: Sequence[Sequence[int]] | None = None) -> Network:
    """The network in a network file, a certificate, an ONNX model or a GraphML file.

    A name that ends in .onnx is ONNX and one that ends in .json is JSON. Any other file is JSON
    if it starts with a brace, and GraphML if it starts with <. Any may be packed as .gz.

    `shapes` has one shape for each input tensor of an ONNX model, and fixes its open axes.
    """
    if shapes is None:
        return load_fitted(path, ())
    try:
        wanted = [tuple(map(operator.index, shape)) for shape in shapes]
    except TypeError:
        raise BadInput("shapes is a list with a shape for each input, as in [(1, 28)]") from None
    network = load_fitted(path, wanted)
    if not network.signature.inputs or [p.shape for p in network.signature.inputs] != wanted:
        found = ", ".join(map(str, network.signature.inputs))
        reason = f"its inputs are {found}" if found else "it is not an ONNX model"
        raise BadInput(f"{path} cannot take these shapes: {reason}")
    return network


def load_fitted(path: PathLike, shapes: Sequence[Shape]) -> Network:
    """As `load`, but the shapes are only consulted where a model leaves an axis open."""
    data = read_unpacked(path, limits.FILE_BYTES)
    if not data:
        raise BadInput(f"{path} is empty")
    suffix = unpacked_name(path).suffix.lower()
    if suffix not in (".json", ".onnx"):
        first = data[:1024].removeprefix(codecs.BOM_UTF8).lstrip()[:1]
        suffix = {b"{": ".json", b"<": ".graphml"}.get(first, suffix)
    try:
        # The first release wrote JSON under any name, and no ONNX model starts like that.
        if suffix == ".json" or data.startswith(b'{"format":'):
            from .network_file import read_network

            return Network.from_flat(*read_network(data))
        if suffix == ".graphml":
            from .graphml import read_graphml

            return Network.from_flat(*read_graphml(data))
        if suffix in (".dot", ".gv"):
            raise BadInput("a DOT file is only a drawing; save the network as .json or .graphml")
        return _read_onnx(data, Path(path).parent, shapes)
    except (BadInput, Rejected) as error:
        raise BadInput(f"{path}: {error}") from None


def _read_onnx(data: bytes, folder: Path, shapes: Sequence[Shape]) -> Network:
    try:
        from .onnx.model import read_model
    except ModuleNotFoundError:
        raise BadInput(
            "it is not a JSON network; to read ONNX, run: pip install 'exactnet[onnx]'"
        ) from None
    return read_model(data, folder, shapes)
