import random
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from gmpy2 import mpq
from onnx import TensorProto as T
from onnx import helper, numpy_helper

from exactnet.errors import BadInput
from exactnet.formats.load import load
from exactnet.formats.onnx.model import OPERATORS, read_model


def node(operator, inputs="x", outputs="y", **attributes):
    """Names are separated by commas, so that an optional input can be left empty."""
    return helper.make_node(
        operator, inputs.split(",") if inputs else [], outputs.split(","), **attributes
    )


def model(nodes, inputs, constants=None, opset=20, outputs="y", element_type=T.FLOAT):
    graph = helper.make_graph(
        nodes if isinstance(nodes, list) else [nodes],
        "test",
        [helper.make_tensor_value_info(k, element_type, shape) for k, shape in inputs.items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs.split(",")],
        [numpy_helper.from_array(value, name) for name, value in (constants or {}).items()],
    )
    return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", opset)])


def read(proto):
    return read_model(proto.SerializeToString(), Path())


def floats(values):
    return np.array(values, np.float32)


def ints(values):
    return np.array(values, np.int64)


def noise(*shape, seed=0):
    """Odd eighths: never zero, and short enough that float32 sums and products are exact."""
    return floats((2 * np.random.default_rng(seed).integers(-12, 12, shape) + 1) / 8)


def assert_agrees(proto):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(proto.SerializeToString(), options)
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
        found = network(np.concatenate([value.ravel() for value in feed.values()]))
        np.testing.assert_allclose(np.array(found, float).ravel(), expected, 1e-6, 1e-7)


X = {"x": [2, 3]}
XZ = {"x": [2, 1, 3], "z": [4, 1]}
CUBE = {"x": [2, 3, 4]}
TO_INT = node("Cast", "x", "i", to=T.INT64)
CASES = [
    *(model(node(name), X, opset=v) for v in (8, 20) for name in ("Abs", "Ceil", "Floor", "Neg")),
    *(model(node(name), X) for name in ("Relu", "LeakyRelu", "Identity", "Dropout", "Clip", "Max")),
    *(
        model(node(name, inputs), XZ, {"c": noise(3)})
        for name in ("Add", "Sub", "Mul", "Div", "Min", "Max")
        for inputs in ("x,z", "x,x", "x,c", "c,z", "c,c")
    ),
    *(model(node(name, "c,x,z"), XZ, {"c": noise()}) for name in ("Min", "Max")),
    model(node("Add", "x,c"), {"x": []}, {"c": noise()}),
    model(node("LeakyRelu", alpha=-2.5), X),
    model(node("Pow", "x,c"), X, {"c": floats([[0, 1, 2], [-1, -2, 5]])}, opset=8),
    model(node("Pow", "x,c"), X, {"c": ints(3)}),
    model(node("Clip", min=-1.0, max=0.5), X, opset=9),
    model(node("Clip", max=0.5), X, opset=9),
    *(
        model(node("Clip", inputs), {**X, "z": []}, {"a": floats(-1), "b": floats(1.5)})
        for inputs in ("x,a,b", "x,b,a", "x,,b", "x,a", "x,z,b")
    ),
    model(node("Dropout", "x", "y,mask", ratio=0.3), X, opset=10),
    model(node("Dropout", "x,r,t"), X, {"r": floats(0.5), "t": np.array(False)}),
    model([TO_INT, node("Div", "i,c")], X, {"c": ints([2, -2, 1])}),
    model(
        [node("Div", "a,b", "q"), node("Cast", "q", to=T.FLOAT)],
        X,
        {"a": ints([-11, 11]), "b": ints(3)},
    ),
    model(node("Cast", to=T.DOUBLE), X),
    model(node("Cast", "c", to=T.INT32), X, {"c": floats([-2.7, 2.7])}),
    model(node("Cast", "c", to=T.BOOL), X, {"c": floats([-0.5, 0])}),
    model(node("Constant", "", value=numpy_helper.from_array(noise(2, 2))), X, opset=8),
    model(node("Constant", "", value_float=0.1), X),
    model(node("Constant", "", value_ints=[1, -2]), X),
    *(
        model(node("MatMul", inputs), {"x": a, "z": b}, {"a": noise(*a), "b": noise(*b, seed=1)})
        for a, b in [([3], [3]), ([3], [2, 3, 2]), ([2, 3], [3]), ([2, 1, 2, 3], [3, 3, 2])]
        for inputs in ("x,b", "a,z", "x,z")
    ),
    *(
        model(
            node("Gemm", "x,b,c", transA=a, transB=b, alpha=0.5, beta=-3.0),
            {"x": [3, 2] if a else [2, 3]},
            {"b": noise(4, 3) if b else noise(3, 4), "c": noise(*c)},
        )
        for a, b, c in [(0, 0, [4]), (0, 1, [2, 1]), (1, 0, []), (1, 1, [2, 4])]
    ),
    model(node("Gemm", "a,x"), X, {"a": noise(4, 2)}),
    model(node("Conv", "x,w"), {"x": [1, 2, 4], "w": [2, 2, 2]}),
    model(node("MaxPool", "x", "y,unread", kernel_shape=[2]), CUBE),
    model(node("Concat", "x,c,x", axis=-1), X, {"c": noise(2, 1)}),
    model(node("Reshape", "x,c"), CUBE, {"c": ints([0, -1, 2])}),
    *(model(node("Flatten", axis=axis), CUBE) for axis in (0, 1, -1, 3)),
    model(node("Squeeze"), {"x": [1, 2, 1]}),
    model(node("Squeeze", axes=[-1]), {"x": [1, 2, 1]}, opset=11),
    model(node("Squeeze", "x,c"), {"x": [1, 2, 1]}, {"c": ints([0])}),
    model(node("Unsqueeze", axes=[0, 3]), X, opset=8),
    model(node("Unsqueeze", "x,c"), X, {"c": ints([-1, 1])}),
    model(node("Transpose"), CUBE),
    model(node("Transpose", perm=[1, 2, 0]), CUBE),
    model(node("Expand", "x,c"), {"x": [2, 1]}, {"c": ints([2, 1, 3])}),
    model(node("Shape", start=-2), CUBE),
    model(node("Gather", "x,c", axis=1), CUBE, {"c": ints([[0, -1], [1, 1]])}),
    model(node("Gather", "x,c"), {"x": [3]}, {"c": ints(1)}),
    model(node("Slice", starts=[1, -3], ends=[9, -1], axes=[0, 2]), CUBE, opset=9),
    *(
        model(
            node("Slice", "x,s,e,a,t"),
            CUBE,
            {"s": ints([s]), "e": ints([e]), "a": ints([-1]), "t": ints([t])},
        )
        for s, e, t in [(0, 2**63 - 1, 2), (-1, -(2**63), -1), (9, 0, -2), (-9, -9, -1)]
    ),
    model(node("Split", "x", "y,w", axis=1, split=[1, 2]), X, opset=11, outputs="w,y"),
    model(node("Split", "x", "y,w"), X, opset=13, outputs="w,y"),
    model(node("Split", "x", "y,w", axis=1, num_outputs=2), X, outputs="w,y"),
]


@pytest.mark.parametrize("proto", CASES, ids=lambda proto: proto.graph.node[-1].op_type)
def test_operator_agrees_with_onnxruntime(proto):
    assert_agrees(proto)


def test_every_operator_is_compared():
    assert {n.op_type for proto in CASES for n in proto.graph.node} == set(OPERATORS)


@pytest.mark.parametrize("seed", range(60))
def test_windows_agree_with_onnxruntime(seed):
    rng = random.Random(seed)
    rank = rng.choice((1, 2, 2, 3))
    kernel = [rng.randint(1, 3 if rank < 3 else 2) for _ in range(rank)]
    sizes = [2 * k - 1 + rng.randint(0, 3) for k in kernel]
    attributes = {"strides": [rng.randint(1, 3) for _ in kernel]}
    mode = rng.choice(("NOTSET", "NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"))
    if mode == "NOTSET":
        attributes["pads"] = [rng.randrange(k) for k in kernel * 2]
        attributes["dilations"] = [rng.randint(1, 2) for _ in kernel]
    else:
        attributes["auto_pad"] = mode
        # With a longer stride onnxruntime pads by a negative amount.
        attributes["strides"] = list(map(min, attributes["strides"], kernel))
    if seed % 2:
        groups = rng.randint(1, 2)
        weights = {"w": noise(4, 2 // groups, *kernel), "b": noise(4)}
        operator = node("Conv", "x,w,b", group=groups, **attributes)
    else:
        ceil_mode = int(mode == "NOTSET" and rng.random() < 0.6)
        weights, operator = (
            {},
            node("MaxPool", kernel_shape=kernel, ceil_mode=ceil_mode, **attributes),
        )
    assert_agrees(model(operator, {"x": [rng.randint(1, 2), 2, *sizes]}, weights, opset=22))


def exported():
    """As exporters write models: a symbolic batch, any node order, weights listed as inputs."""
    nodes = [
        node("Gemm", "r,v,c"),
        node("Relu", "s", "r"),
        node("Add", "m,z", "s"),
        node("MatMul", "f,w", "m"),
        node("Flatten", "x", "f"),
    ]
    weights = {"w": noise(4, 3), "v": noise(3, 2), "c": noise(2)}
    return model(nodes, {"x": ["N", 2, 2], "w": [4, 3], "z": [None, 3]}, weights, outputs="y,r")


def test_an_exported_model_folds_into_strict_layers():
    assert_agrees(exported())
    network = read(exported())
    network.flat.require_layered()
    assert (len(network.inputs), len(network.outputs), network.size) == (7, 5, 3)


def test_side_files(tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    path, side = tmp_path / "models" / "net.onnx", tmp_path / "models" / "weights"
    onnx.save(exported(), path, save_as_external_data=True, location="weights", size_threshold=0)
    monkeypatch.chdir(path.parent)
    assert load(path) == load("net.onnx") == read(exported())
    (tmp_path / "outside").write_bytes(side.read_bytes())
    side.write_bytes(side.read_bytes()[:-4])
    with pytest.raises(BadInput, match="tensor 'c'"):
        load(path)
    side.unlink()
    with pytest.raises(BadInput, match="'weights' is missing"):
        load(path)
    side.symlink_to(tmp_path / "outside")
    for location in ("weights", "../outside", str(tmp_path / "outside")):
        proto = onnx.load(path, load_external_data=False)
        proto.graph.initializer[0].external_data[0].value = location
        path.write_bytes(proto.SerializeToString())
        with pytest.raises(BadInput, match="outside the model's folder"):
            load(path)


def test_gemm_with_every_attribute_is_exact():
    gemm = node("Gemm", "x,b,c", transB=1, alpha=2.0, beta=0.5)
    network = read(model(gemm, {"x": [1, 2]}, {"b": floats([[1, 2], [3, 4]]), "c": floats([1, 1])}))
    assert network(1, 0) == (mpq(5, 2), mpq(13, 2))


def test_division_by_three_is_exact():
    nodes = [node("Sub", "one,x", "d"), node("Div", "d,three")]
    assert read(model(nodes, {"x": [1]}, {"one": floats(1), "three": floats(3)}))(0) == mpq(1, 3)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_weight_that_is_not_finite_is_refused(value):
    with pytest.raises(BadInput, match="tensor 'w': it holds a NaN or an infinity"):
        read(model(node("Mul", "x,w"), X, {"w": floats([1, value, 1])}))


def test_weights_are_their_binary_values():
    tenth = mpq(13421773, 2**27)
    one = {"x": [1]}
    assert read(model(node("Mul", "x,w"), one, {"w": floats(0.1)}))(1) == tenth
    assert read(model(node("Cast", "w", to=T.FLOAT), one, {"w": np.array(0.1)}))(1) == tenth
    assert read(model(node("Cast", "w", to=T.FLOAT), one, {"w": ints(2**24 + 1)}))(1) == 2**24
    assert read(model(node("LeakyRelu"), one))(-1) == -mpq(5368709, 2**29)
    assert read(model(node("Cast", to=T.FLOAT16), one))("1/3") == mpq(1, 3)
    for element_type, value in ((T.FLOAT16, mpq(819, 2**13)), (T.BFLOAT16, mpq(205, 2**11))):
        weight = np.array(0.1).astype(helper.tensor_dtype_to_np_dtype(element_type))
        proto = model(node("Mul", "x,w"), one, {"w": weight}, element_type=element_type)
        assert read(proto)(1) == value


def test_a_quotient_keeps_its_pole():
    with pytest.raises(BadInput, match="pole"):
        read(model(node("Div", "x,x"), {"x": [1]}))(0)


SQUARINGS = [node("Mul", f"c{i},c{i}", f"c{i + 1}") for i in range(100)]
REFUSED = {
    "operators 'Sigmoid', 'Tanh'": model([node("Tanh", "x", "t"), node("Sigmoid", "t")], X),
    "operator 'custom.Relu'": model(node("Relu", domain="custom"), X),
    "unsupported attribute 'alpha'": model(node("Relu", alpha=1.0), X),
    "Clip node 'y'.*attribute: min": model(node("Clip", min=0.0), X),
    "opset 6": model(node("Relu"), X, opset=6),
    "opset 999": model(node("Relu"), X, opset=999),
    "alpha: nan": model(node("LeakyRelu", alpha=float("nan")), X),
    "exponent must be a whole number": model(node("Pow", "x,c"), X, {"c": floats(0.5)}),
    "exponent must not depend": model(node("Pow", "x,x"), X),
    "exponent 1000000 passes": model(node("Pow", "x,c"), X, {"c": floats(1e6)}),
    "constant zero": model(node("Div", "x,c"), X, {"c": floats([1, 0, 1])}),
    "training_mode": model(node("Dropout", "x,,t"), X, {"t": np.array(True)}),
    "output 2, 'y'": model(node("MaxPool", "x", "m,y", kernel_shape=[2]), CUBE),
    "FLOAT to BOOL": model(node("Cast", to=T.BOOL), X),
    "INT64 to INT8": model([TO_INT, node("Cast", "i", to=T.INT8)], X),
    "INT64 to FLOAT": model([TO_INT, node("Cast", "i", to=T.FLOAT)], X),
    "type STRING": model(node("Cast", to=T.STRING), X),
    "overflows INT64": model(node("Mul", "c,c"), X, {"c": ints(2**40)}),
    "mix the types": model(node("Div", "x,c"), X, {"c": ints(2)}),
    "Add node 'y'.*broadcast": model(node("Add", "x,c"), X, {"c": noise(2)}),
    "cannot multiply": model(node("MatMul", "x,x"), X),
    "do not suit": model(node("Conv", "x,w"), CUBE, {"w": noise(1, 2, 2)}),
    "larger than its padded input": model(node("MaxPool", kernel_shape=[5]), CUBE),
    "axis 1 has no fixed size": model(node("Relu"), {"x": [1, "length"]}),
    "declared shape": model(node("Relu"), {"x": None}),
    "'z' is never defined": model(node("Relu", "z"), X),
    "'y' is defined twice": model([node("Relu"), node("Neg")], X),
    "cycle": model([node("Relu", "y", "r"), node("Add", "x,r")], X),
    "65536 inputs": model(node("Relu"), {"x": [1, 300, 300]}),
    "limit of 4194304 elements": model(node("Expand", "x,c"), X, {"c": ints([10**9, 1, 1])}),
    "too large": model(
        [node("Expand", "x,c", "e"), node("MatMul", "e,e")], {"x": [1]}, {"c": ints([400, 400])}
    ),
    "a number passes": model(SQUARINGS, X, {"c0": floats(2)}, outputs="c100"),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_refusals_give_their_reason_in_one_line(reason):
    with pytest.raises(BadInput, match=reason) as refusal:
        read(REFUSED[reason])
    assert "\n" not in str(refusal.value)


def test_a_damaged_model_is_read_or_refused_but_never_crashes():
    data, rng = exported().SerializeToString(), random.Random(0)
    refused = 0
    for _ in range(400):
        damaged = bytearray(data)
        damaged[rng.randrange(len(data))] = rng.randrange(256)
        try:
            read_model(bytes(damaged), Path())
        except BadInput:
            refused += 1
    assert refused > 100
    with pytest.raises(BadInput, match="damaged"):
        read_model(data[: len(data) // 2], Path())
