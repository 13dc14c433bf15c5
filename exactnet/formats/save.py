"""Writing a network in the format that its file's extension names."""

from collections.abc import Callable
from pathlib import Path

from ..errors import BadInput
from ..files import PathLike
from ..outputs import Kind, write
from .network_file import Labelled as Labelled
from .network_file import is_our_network, write_network


def save(network: Labelled, path: PathLike, *, overwrite: bool = False) -> None:
    kind, written = file_format(path)
    try:
        data = written(network)
    except BadInput as error:
        raise BadInput(f"cannot save {path}: {error}") from None
    write(path, data, kind, overwrite=overwrite)


def file_format(path: PathLike) -> tuple[Kind, Callable[[Labelled], bytes]]:
    """The kind of file that this name asks for, and its writer."""
    suffix = Path(path).suffix.lower()
    if suffix == ".gz":
        raise BadInput(f"cannot save {path}: a network is saved uncompressed; leave out .gz")
    if suffix == ".onnx":
        try:
            from .onnx.export import is_our_model, write_model
        except ModuleNotFoundError:
            advice = "to write ONNX, run: pip install 'exactnet[onnx]'"
            raise BadInput(f"cannot save {path}: {advice}") from None
        return Kind("ONNX model", is_our_model), lambda network: write_model(network.flat)
    if suffix == ".graphml":
        from .graphml import is_our_graphml, write_graphml

        return Kind("GraphML file", is_our_graphml), write_graphml
    if suffix in (".dot", ".gv"):
        from .dot import is_our_dot, write_dot

        return Kind("drawing", is_our_dot), write_dot
    return Kind("network file", is_our_network), write_network
