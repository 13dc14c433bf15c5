"""Opening whichever kind of file holds a network."""

import codecs
from pathlib import Path

from ..errors import BadInput
from ..files import PathLike, read_bytes
from ..kernel import limits
from ..kernel.errors import Rejected
from ..network.network import Network
from .network_file import read_network


def load(path: PathLike) -> Network:
    """The network in a network file, a certificate or an ONNX file.

    A name that ends in .onnx is ONNX and one that ends in .json is JSON. Any other file is JSON
    if it starts with a brace.
    """
    data = read_bytes(path, limits.FILE_BYTES)
    if not data:
        raise BadInput(f"{path} is empty")
    suffix = Path(path).suffix.lower()
    braced = data[:1024].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    try:
        if suffix == ".json" or (braced and suffix != ".onnx"):
            return read_network(data)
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
