"""What a model means as a whole, and what is refused."""

import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import onnx
import pytest
from gmpy2 import mpq
from onnx import TensorProto as T
from onnx import helper, numpy_helper
from onnx_models import assert_agrees, floats, ints, model, node, noise, read

import exactnet as en
from exactnet.errors import BadInput
from exactnet.formats.load import load
from exactnet.formats.onnx.model import read_model

X, CUBE, ONE = {"x": [2, 3]}, {"x": [2, 3, 4]}, {"x": [1]}
TO_INT = node("Cast", "x", "i", to=T.INT64)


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
    with pytest.raises(BadInput, match=r"'w'.* holds (a NaN|an infinity)"):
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


@pytest.mark.parametrize("raw", [True, False])
@pytest.mark.parametrize(
    "name",
    [
        "FLOAT",
        "DOUBLE",
        "FLOAT16",
        "BFLOAT16",
        "BOOL",
        "INT4",
        "UINT4",
        "INT8",
        "UINT8",
        "INT16",
        "UINT16",
        "INT32",
        "UINT32",
        "INT64",
        "UINT64",
    ],
)
def test_every_element_type_is_read_however_it_is_stored(name, raw):
    kind = getattr(T, name)
    values = [1, 0, 1] if name == "BOOL" else [13, 0, 7] if "U" in name[0] else [-8, 0, 7]
    values = [1.5, -0.0078125, 256] if "FLOAT" in name or name == "DOUBLE" else values
    array = np.array(values).astype(helper.tensor_dtype_to_np_dtype(kind))
    tensor = numpy_helper.from_array(array) if raw else helper.make_tensor("", kind, [3], values)
    assert read(model(node("Constant", "", value=tensor), ONE))(0) == tuple(map(mpq, values))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_many_floats_are_read_exactly(dtype):
    limits = np.finfo(dtype)
    for extremes in ([0, limits.smallest_subnormal, -limits.tiny], [limits.max, 1, -0.0]):
        weights = np.array([*np.random.default_rng(0).normal(size=200), *extremes], dtype)
        found = read(model(node("Identity", "w"), ONE, {"w": weights}))(0)
        assert found == tuple(mpq(*float(weight).as_integer_ratio()) for weight in weights)


@pytest.mark.parametrize(
    ("dtype", "operator", "x", "constant"),
    [
        (np.uint8, "Sub", 5, 128),
        (np.int8, "Add", 100, 100),
        (np.int16, "Mul", -300, 300),
        (np.int32, "Mul", 70_000, 70_000),
        (np.uint64, "Sub", 0, 1),
    ],
)
def test_integers_wrap_as_at_run_time(dtype, operator, x, constant):
    kind, c = helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), np.array([constant], dtype)
    ufunc = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply}[operator]
    network = read(model(node(operator, "x,c"), ONE, {"c": c}, element_type=kind))
    assert network(x) == int(ufunc(np.array([x], dtype), c)[0])


def test_an_integer_input_takes_only_whole_numbers():
    nodes = [node("Mul", "x,x", "s"), node("Sub", "x,s")]
    network = read(model(nodes, ONE, element_type=T.INT32))
    assert en.error(network, 0, "[0,1]", bound=0).verdict == "proved"
    for use in (network, network.trace, lambda x: network.evaluate_many(np.array([x]))):
        for x in (0.5, 2**31):
            with pytest.raises(BadInput, match="input 1 takes only whole numbers"):
                use(x)


@pytest.mark.parametrize(
    ("nodes", "count"),
    [
        ([node("Mul", "length,c", "m")], 7),
        ([node("Mul", "length,c", "n"), node("Floor", "n", "m")], 7),
        ([node("Sqrt", "length", "m")], 3),
    ],
)
def test_arithmetic_that_fixes_a_shape_rounds_as_at_run_time(nodes, count):
    before = [node("Shape", "x", "s"), node("Cast", "s", "length", to=T.FLOAT)]
    after = [node("Cast", "m", "end", to=T.INT64), node("Slice", "x,start,end")]
    proto = model([*before, *nodes, *after], {"x": [10]}, {"c": floats(0.7), "start": ints([0])})
    assert len(read(proto).outputs) == count
    assert_agrees(proto)


def test_other_arithmetic_on_constants_is_not_rounded():
    nodes = [node("Div", "one,three", "third"), node("Mul", "x,third", "m"), node("Floor", "m")]
    network = read(model(nodes, ONE, {"one": floats(1), "three": floats(3)}))
    assert (network(3), network(3 - mpq(1, 2**40))) == (1, 0)


def test_an_empty_axis_is_empty():
    assert read(model(node("Concat", "e,x", axis=0), {"e": [0], **ONE}))(5) == 5
    assert len(read(model(node("Relu"), {"x": [0, 3]})).inputs) == 3


def test_an_infinite_bound_is_no_bound():
    network = read(model(node("Clip", "x,a,b"), ONE, {"a": floats(0), "b": floats(np.inf)}))
    assert (network(2), network(-2), network.size) == (2, 0, 1)


def test_batch_normalisation_keeps_its_irrational_factor():
    constants = {"one": floats([1]), "zero": floats([0]), "v": floats([1.5])}
    layer = node("BatchNormalization", "x,one,zero,zero,v", epsilon=0.5)
    low, high = read(model(layer, {"x": [1, 1]}, constants))(2)
    assert 0 < low**2 < 2 < high**2 < 2 + mpq(1, 2**80)


def test_a_branch_need_not_be_defined_where_it_is_not_taken():
    constants = {"zero": floats(0), "one": floats(1)}
    sinc = [node("Sin", "x", "s"), node("Div", "s,x", "q"), node("Equal", "x,zero", "t")]
    assert read(model([*sinc, node("Where", "t,one,q")], ONE, constants))(0) == 1
    root = [node("Sqrt", "x", "r"), node("Log", "r", "l"), node("Greater", "x,zero", "t")]
    assert_agrees(model([*root, node("Where", "t,l,x")], X, constants))
    also_read = read(model([*root, node("Where", "t,l,x")], ONE, constants, outputs="y,r"))
    with pytest.raises(BadInput, match="sqrt is undefined"):
        also_read(-1)


def test_a_comparison_of_irrational_values_is_exact():
    nodes = [node("Exp", "x", "e"), node("Greater", "e,c")]
    assert read(model(nodes, ONE, {"c": floats([1, 2.5, 3])}))(1) == (1, 1, 0)


def test_an_index_out_of_range_has_no_value():
    network = read(model(node("Gather", "c,x"), ONE, {"c": floats([5, 6])}, element_type=T.INT64))
    assert network.evaluate_many([-2, -1, 0, 1]) == [5, 6, 5, 6]
    with pytest.raises(BadInput, match="pole"):
        network(2)


def test_a_string_label_is_its_position():
    nodes = [node("ArgMax", "x", "best"), node("Gather", "labels,best")]
    network = read(model(nodes, {"x": [3]}, {"labels": np.array(["cat", "dog", "eel"], object)}))
    assert network(0, 1, 5) == 2


def test_a_models_own_functions_are_expanded():
    proto = model(node("mine.Double"), ONE)
    proto.opset_import.append(helper.make_opsetid("mine", 1))
    double = [node("Add", "a,a", "b")]
    proto.functions.append(
        helper.make_function("mine", "Double", "a", "b", double, proto.opset_import)
    )
    assert read(proto)(4) == 8


def test_a_large_convolution_reads_each_pooled_value_once_and_shares_its_weights():
    nodes = [
        node("MaxPool", "x", "p", kernel_shape=[2, 2], strides=[2, 2]),
        node("Conv", "p,w", "c"),
        node("Relu", "c"),
    ]
    proto = model(nodes, {"x": [1, 8, 16, 16]}, {"w": noise(40, 8, 3, 3)})
    tracemalloc.start()
    edges = sum(len(node.edges) for node in read(proto).flat.nodes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    products = 40 * 6 * 6 * 8 * 3 * 3
    assert edges < 1.2 * products and peak < 120 * products
    assert_agrees(proto)


def test_the_onnx_package_is_not_imported_and_still_works_afterwards(tmp_path):
    onnx.save(exported(), tmp_path / "net.onnx")
    script = """
import sys, exactnet
first = exactnet.load("net.onnx")
print("onnx" in sys.modules)
import onnx
onnx.save(onnx.shape_inference.infer_shapes(onnx.load("net.onnx")), "net.onnx")
print(exactnet.load("net.onnx") == first)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert printed.split() == [b"False", b"True"]


SQUARINGS = [node("Mul", f"c{i},c{i}", f"c{i + 1}") for i in range(100)]
REFUSED = {
    "operators 'Bernoulli', 'Det'": model([node("Det", "x", "t"), node("Bernoulli", "t")], X),
    "operator 'custom.Relu'": model(node("custom.Relu"), X),
    "unsupported attribute 'alpha'": model(node("Relu", alpha=1.0), X),
    "Clip node 'y'.*attribute 'min'": model(node("Clip", min=0.0), X),
    "opset 6": model(node("Relu"), X, opset=6),
    "opset 999": model(node("Relu"), X, opset=999),
    "alpha: nan": model(node("LeakyRelu", alpha=float("nan")), X),
    "its input 3, 'x', is not supported": model(node("Add", "x,x,x"), X),
    "input 2 is missing": model(node("Add", "x"), X),
    "'axis' is missing": model(node("Concat", "x,x"), X),
    "'axis' has the wrong type": model(node("Concat", "x,x", axis=0.0), X),
    "mode='area' is not supported": model(node("Resize", mode="area"), X),
    "BatchNormalization.*training_mode": model(node("BatchNormalization", training_mode=1), X),
    "catch a NaN or an infinity from Sqrt": model([node("Sqrt", "x", "r"), node("IsNaN", "r")], X),
    "an output is infinite": model(node("Add", "x,c"), X, {"c": floats(np.inf)}),
    "chooses an infinity": model(
        [node("Less", "x,c", "t"), node("Where", "t,x,d")], X, {"c": floats(0), "d": floats(np.inf)}
    ),
    "'c' holds strings": model(node("Equal", "c,c"), X, {"c": np.array(["a"], object)}),
    "sqrt is undefined": model(node("Sqrt", "c"), X, {"c": floats(-1)}),
    "the shape must not depend": model([TO_INT, node("Reshape", "x,i")], ONE),
    "overflows FLOAT16": model(node("Cast", "c", to=T.FLOAT16), X, {"c": floats(65520)}),
    "only if the base is a constant": model(node("Pow", "x,x"), X),
    "exponent 1000000 passes": model(node("Pow", "x,c"), X, {"c": floats(1e6)}),
    "constant zero": model(node("Div", "x,c"), X, {"c": floats([1, 0, 1])}),
    "training_mode": model(node("Dropout", "x,,t"), X, {"t": np.array(True)}),
    "output 2, 'y'": model(node("MaxPool", "x", "m,y", kernel_shape=[2]), CUBE),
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
