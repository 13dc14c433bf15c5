"""Small ONNX models, and their comparison with onnxruntime."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto as T
from onnx import helper, numpy_helper

from exactnet.formats.onnx.model import read_model


def node(operator, inputs="x", outputs="y", **attributes):
    """Names are separated by commas, so that an optional input can be left empty."""
    domain, _, name = operator.rpartition(".")
    return helper.make_node(
        name, inputs.split(",") if inputs else [], outputs.split(","), domain=domain, **attributes
    )


def model(nodes, inputs, constants=None, opset=20, outputs="y", element_type=T.FLOAT):
    graph = helper.make_graph(
        nodes if isinstance(nodes, list) else [nodes],
        "test",
        [helper.make_tensor_value_info(k, element_type, shape) for k, shape in inputs.items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs.split(",")],
        [numpy_helper.from_array(value, name) for name, value in (constants or {}).items()],
    )
    versions = {"": opset, "ai.onnx.ml": 3, "com.microsoft": 1}
    imports = [helper.make_opsetid(*entry) for entry in versions.items()]
    return helper.make_model(graph, ir_version=10, opset_imports=imports)


def read(proto):
    return read_model(proto.SerializeToString(), Path())


def floats(values):
    return np.array(values, np.float32)


def ints(values):
    return np.array(values, np.int64)


def noise(*shape, seed=0):
    """Odd eighths: never zero, and short enough that float32 sums and products are exact."""
    return floats((2 * np.random.default_rng(seed).integers(-12, 12, shape) + 1) / 8)


def runtime(proto):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(proto.SerializeToString(), options)


def approximate(network, point):
    outputs = network(point)
    return np.array(list(map(float, outputs if len(network.outputs) > 1 else [outputs])))


def assert_agrees(proto):
    session = runtime(proto)
    # Read the shapes too, since flat outputs alone would hide a wrong one.
    shaped = onnx.ModelProto.FromString(proto.SerializeToString())
    for output in proto.graph.output:
        shaped.graph.node.append(node("Shape", output.name, f"{output.name}.shape"))
        shaped.graph.output.append(helper.make_empty_tensor_value_info(f"{output.name}.shape"))
    network = read(shaped)
    for seed in range(3):
        feed = {
            value.name: noise(
                *(d if isinstance(d, int) else 1 for d in value.shape), seed=[seed, k, 1]
            )
            for k, value in enumerate(session.get_inputs())
        }
        results = session.run(None, feed)
        expected = np.concatenate([*(r.ravel() for r in results), *(r.shape for r in results)])
        found = approximate(network, np.concatenate([value.ravel() for value in feed.values()]))
        np.testing.assert_allclose(found, expected, 2e-5, 2e-6)
