"""ONNX's protobuf messages, and the arrays that they store."""

from __future__ import annotations

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from numpy.typing import NDArray

from ...errors import BadInput
from ...kernel import limits


def _message_classes() -> Any:
    """The onnx package's generated module alone. The whole package takes half a second to load."""
    name = "onnx.onnx_ml_pb2"
    package = find_spec("onnx")
    if package is None:
        raise ModuleNotFoundError("No module named 'onnx'", name="onnx")
    if name in sys.modules:
        return sys.modules[name]
    spec = PathFinder.find_spec(name, package.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if TYPE_CHECKING:
    from onnx import AttributeProto, GraphProto, ModelProto, NodeProto, TensorProto
else:
    _classes = _message_classes()
    AttributeProto, GraphProto = _classes.AttributeProto, _classes.GraphProto
    ModelProto, NodeProto = _classes.ModelProto, _classes.NodeProto
    TensorProto = _classes.TensorProto

__all__ = ["AttributeProto", "GraphProto", "ModelProto", "NodeProto", "TensorProto"]

T = TensorProto
# For each element type: how `raw_data` holds it, and the field that is used otherwise.
_STORAGE: dict[int, tuple[str, str]] = {
    T.FLOAT: ("<f4", "float_data"),
    T.DOUBLE: ("<f8", "double_data"),
    T.FLOAT16: ("<u2", "int32_data"),  # as bits
    T.BFLOAT16: ("<u2", "int32_data"),  # likewise
    T.BOOL: ("u1", "int32_data"),
    T.INT4: ("u1", "int32_data"),  # two to a byte
    T.UINT4: ("u1", "int32_data"),
    T.INT8: ("i1", "int32_data"),
    T.UINT8: ("u1", "int32_data"),
    T.INT16: ("<i2", "int32_data"),
    T.UINT16: ("<u2", "int32_data"),
    T.INT32: ("<i4", "int32_data"),
    T.UINT32: ("<u4", "uint64_data"),
    T.INT64: ("<i8", "int64_data"),
    T.UINT64: ("<u8", "uint64_data"),
}
_ATTRIBUTE_FIELDS: dict[int, str] = {
    AttributeProto.FLOAT: "f",
    AttributeProto.INT: "i",
    AttributeProto.STRING: "s",
    AttributeProto.TENSOR: "t",
    AttributeProto.GRAPH: "g",
    AttributeProto.FLOATS: "floats",
    AttributeProto.INTS: "ints",
    AttributeProto.STRINGS: "strings",
}


def parsed_model(data: bytes) -> ModelProto:
    """An empty model, if the data is not one."""
    model = ModelProto()
    try:
        model.ParseFromString(data)
    except (DecodeError, UnicodeDecodeError):
        model.Clear()
    return model


def type_name(element_type: int) -> str:
    known = element_type in T.DataType.values()
    return T.DataType.Name(element_type) if known else str(element_type)


def require_supported(element_type: int) -> None:
    if element_type not in _STORAGE:
        raise BadInput(f"the element type {type_name(element_type)} is not supported")


def attribute_value(attribute: AttributeProto) -> Any:
    if attribute.type not in _ATTRIBUTE_FIELDS:
        raise BadInput(f"unsupported attribute {attribute.name!r}")
    if attribute.ref_attr_name:
        raise BadInput(f"the attribute {attribute.name!r} refers to a function's, but is in none")
    field = _ATTRIBUTE_FIELDS[attribute.type]
    value = getattr(attribute, field)
    return value if len(field) == 1 else list(value)


def stored_numbers(tensor: TensorProto, count: int, folder: Path) -> NDArray[Any]:
    """The `count` elements, in a flat array of a type that holds them exactly."""
    require_supported(tensor.data_type)
    kind, (layout, field) = tensor.data_type, _STORAGE[tensor.data_type]
    if tensor.data_location == T.EXTERNAL:
        array = np.frombuffer(_side_file_bytes(tensor, folder), layout)
    elif tensor.HasField("raw_data"):
        array = np.frombuffer(tensor.raw_data, layout)
    else:
        array = np.array(getattr(tensor, field)).astype(layout)
    if kind == T.FLOAT16:
        array = array.view("<f2")
    elif kind == T.BFLOAT16:  # the upper half of a float32
        array = (array.astype(np.uint32) << 16).view(np.float32)
    elif kind == T.BOOL:
        array = np.minimum(array, 1)
    elif kind in (T.INT4, T.UINT4) and array.size == (count + 1) // 2:
        array = np.stack([array & 15, array >> 4], axis=1).ravel()[:count].astype(np.int8)
        array = (array ^ 8) - 8 if kind == T.INT4 else array
    if array.size != count:
        raise BadInput(f"it holds {array.size} numbers, where its shape needs {count}")
    return array


def _side_file_bytes(tensor: TensorProto, folder: Path) -> bytes:
    entries: dict[str, str] = {entry.key: entry.value for entry in tensor.external_data}
    location, folder = entries.get("location", ""), folder.resolve()
    path = (folder / location).resolve()
    if not path.is_relative_to(folder):
        raise BadInput(f"the side file {location!r} is outside the model's folder")
    if not path.is_file():
        raise BadInput(f"the side file {location!r} is missing; keep it beside the model")
    size = path.stat().st_size
    if size > limits.FILE_BYTES:
        raise BadInput(f"the side file {location!r} passes {limits.FILE_BYTES} bytes")
    offset = int(entries.get("offset", 0))
    length = int(entries.get("length", size - offset))
    if not 0 <= offset <= offset + length <= size:
        raise BadInput(f"the side file {location!r} is cut short")
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(length)
