"""Writing a network in the format that its file's extension names."""

from pathlib import Path

from ..errors import BadInput
from ..files import PathLike, write_atomically
from ..network.network import Network


def save(network: Network, path: PathLike) -> None:
    try:
        data = _written(network, Path(path).suffix.lower())
    except BadInput as error:
        raise BadInput(f"cannot save {path}: {error}") from None
    write_atomically(path, data)


def _written(network: Network, suffix: str) -> bytes:
    if suffix == ".onnx":
        try:
            from .onnx.export import write_model
        except ModuleNotFoundError:
            raise BadInput("to write ONNX, run: pip install 'exactnet[onnx]'") from None
        return write_model(network.flat)
    if suffix == ".graphml":
        from .graphml import write_graphml

        return write_graphml(network)
    if suffix in (".dot", ".gv"):
        from .dot import write_dot

        return write_dot(network)
    from .network_file import write_network

    return write_network(network)
