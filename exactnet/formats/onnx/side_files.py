"""Weights that a model keeps in a file beside it."""

from pathlib import Path

from onnx import TensorProto, external_data_helper

from ...errors import BadInput
from ...kernel import limits


def load_side_file(tensor: TensorProto, folder: Path) -> None:
    """Move the tensor's bytes into it, if they are in a side file."""
    if tensor.data_location != TensorProto.EXTERNAL:
        return
    location = external_data_helper.ExternalDataInfo(tensor).location
    folder = folder.resolve()
    path = (folder / location).resolve()
    if not path.is_relative_to(folder):
        raise BadInput(f"the side file {location!r} is outside the model's folder")
    if not path.is_file():
        raise BadInput(f"the side file {location!r} is missing; keep it beside the model")
    if path.stat().st_size > limits.FILE_BYTES:
        raise BadInput(f"the side file {location!r} passes {limits.FILE_BYTES} bytes")
    external_data_helper.load_external_data_for_tensor(tensor, str(folder))
    tensor.data_location = TensorProto.DEFAULT
