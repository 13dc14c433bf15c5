"""A model means what onnxruntime computes. Where the standard says otherwise, it is refused."""

import numpy as np
import onnx.defs
import pytest
from campaign.onnx_recipes import RECIPES
from campaign.onnx_runtime import compare_operator
from onnx import AttributeProto, helper
from onnx import TensorProto as T
from onnx_models import assert_agrees, floats, ints, model, node, noise, read

import exactnet as en
from exactnet.errors import BadInput
from exactnet.formats.onnx import gates
from exactnet.formats.onnx.analysis import GUARD
from exactnet.formats.onnx.forecast import least_work
from exactnet.formats.onnx.operators import FLOAT_ONLY, OPERATORS

ONE, ROW = {"x": [1]}, {"x": [1, 1, 8]}
NOT_RUN = {GUARD, "Erfc", "Expm1", "Log1p", "ai.onnx.ml.ZipMap"}  # these are tested by hand


@pytest.mark.parametrize("operator", sorted(OPERATORS.keys() - NOT_RUN))
def test_random_uses_agree_with_onnxruntime(operator):
    agreed = (seed for seed in range(100) if compare_operator(operator, seed) == "agree")
    assert len(list(zip(range(5), agreed, strict=False))) == 5


def test_an_operator_that_the_standard_keeps_to_floats_takes_no_integers():
    for name in OPERATORS.keys() & RECIPES.keys() - FLOAT_ONLY:
        if (
            "." not in name
            and "Quantize" not in name
            and (schema := onnx.defs.get_schema(name)).inputs
        ):
            assert any("int" in kind or "bool" in kind for kind in schema.inputs[0].types), name
    with pytest.raises(BadInput, match=r"Sigmoid.*only for float"):
        read(model(node("Sigmoid"), ONE, element_type=T.INT32))


def nearest(size, transform="asymmetric", **attributes):
    resize = node("Resize", "x,,,s", coordinate_transformation_mode=transform, **attributes)
    return model(resize, {"x": [size[0]]}, {"s": ints(size[1:])})


def test_the_nearest_element_is_the_runtimes():
    assert read(nearest((14, 2), nearest_mode="floor"))(range(1, 15)) == (1, 7)
    assert_agrees(nearest((20, 6), "half_pixel"))
    assert_agrees(nearest((6, 20), "half_pixel", nearest_mode="round_prefer_ceil"))


def test_an_integer_tensor_holds_only_integers():
    shrink = model(node("Shrink", bias=1.5, lambd=1.0), {"x": [3]}, element_type=T.INT32)
    assert read(shrink)(-7, 7, 3) == (-5, 5, 1)


def test_a_sum_that_a_runtime_saturates_has_no_value():
    network = read(model(node("ReduceSum"), {"x": [2]}, element_type=T.INT32))
    assert network(2**30, 2**30 - 1) == 2**31 - 1 and network(-(2**31), 0) == -(2**31)
    for point in ((2**30, 2**30), (-(2**31), -1)):
        with pytest.raises(BadInput, match="pole"):
            network(point)
    assert en.prove("forall x in [0,9]^2: f(x) <= 18", f=network)
    assert not en.prove("forall x in [0,2^30]^2: f(x) >= 0", f=network)


def test_a_quantised_sum_rounds_a_tie_after_adding_its_zero_point():
    constants = {"one": floats(1), "two": floats(2), "zero": np.int8(0), "odd": np.int8(3)}
    add = node("com.microsoft.QLinearAdd", "x,one,zero,zero,one,zero,two,odd")
    assert read(model(add, ONE, constants, element_type=T.INT8))(1) == 4


def stump(outputs, **attributes):
    operator = "TreeEnsembleClassifier" if "," in outputs else "TreeEnsembleRegressor"
    shape = {
        **{"nodes_treeids": [0] * 3, "nodes_nodeids": [0, 1, 2], "nodes_featureids": [0] * 3},
        **{"nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"], "nodes_values": [0.0] * 3},
        **{"nodes_truenodeids": [1, 0, 0], "nodes_falsenodeids": [2, 0, 0]},
    }
    prefix = "class" if "," in outputs else "target"
    leaves = zip(
        ("nodeids", "ids", "weights"), zip(*attributes.pop("leaves"), strict=True), strict=True
    )
    attributes |= {f"{prefix}_{name}": column for name, column in leaves}
    attributes[f"{prefix}_treeids"] = [0] * len(attributes[f"{prefix}_ids"])
    tree = node(f"ai.onnx.ml.{operator}", "x", outputs, **shape, **attributes)
    return model(tree, {"x": [2, 1]}, outputs=outputs)


def doubling_loop(turns, stop):
    inputs = [("i", T.INT64, []), ("c", T.BOOL, []), ("s", T.FLOAT, [1])]
    body = helper.make_graph(
        [node("Less", "i,stop", "again"), node("Add", "s,s", "next")],
        "body",
        [helper.make_tensor_value_info(*item) for item in inputs],
        list(map(helper.make_empty_tensor_value_info, ("again", "next"))),
    )
    return model(node("Loop", "n,,x", body=body), ONE, {"n": ints(turns), "stop": ints(stop)})


TWO, THREE = {"classlabels_int64s": [0, 1]}, {"classlabels_int64s": [0, 1, 2]}
BACK = {"s": ints([-1]), "a": ints([0]), "t": ints([-1])}
DISPUTED = [
    stump("l,y", leaves=[(1, 0, 0.75), (1, 1, 0.25), (2, 0, 0.25), (2, 1, 0.75)], **TWO),
    stump("l,y", leaves=[(1, 1, 0.75), (2, 1, 0.25)], **TWO),
    stump("l,y", leaves=[(1, 0, -0.25), (2, 0, 0.25)], post_transform="SOFTMAX", **TWO),
    stump("l,y", leaves=[(1, 2, -1.0), (2, 1, 1.0)], **THREE),
    stump("y", leaves=[(1, 0, 1.0), (2, 1, 1.0)], n_targets=2, base_values=[1.0, 1.0]),
    stump("y", leaves=[(1, 0, 1.0), (1, 0, 2.0), (2, 0, 1.0)], n_targets=1),
    doubling_loop(5, 1),
    *(
        model(node("Slice", "x,s,e,a,t"), {"x": [4]}, BACK | {"e": ints([end])})
        for end in (2**31 - 1, 2**63 - 1)
    ),
    model(node("Conv", "x,w", auto_pad="SAME_UPPER", strides=[4]), ROW, {"w": noise(1, 1, 1)}),
    model(
        node("ConvTranspose", "x,w", auto_pad="SAME_UPPER", strides=[4]), ROW, {"w": noise(1, 1, 1)}
    ),
    model(node("MaxPool", auto_pad="SAME_LOWER", kernel_shape=[1], strides=[4]), ROW),
    model(node("MaxPool", auto_pad="SAME_UPPER", kernel_shape=[2], dilations=[2]), ROW),
    model(node("AveragePool", auto_pad="VALID", kernel_shape=[3], strides=[2], ceil_mode=1), ROW),
    model(node("Resize", "x,,s", mode="linear"), {"x": [5]}, {"s": floats([1.1])}),
    nearest((5, 3), "half_pixel_symmetric", nearest_mode="floor"),
    model(node("Squeeze", "x,none"), ROW, {"none": ints([])}),
    model(node("NonZero", "c"), ONE, {"c": floats(1)}),
    model(node("SplitToSequence", "x,c", keepdims=0), ONE, {"c": ints(1)}),
    model(node("OneHot", "x,n,v"), ONE, {"n": ints(3), "v": floats([0, 1])}, opset=10),
]


@pytest.mark.parametrize("proto", DISPUTED, ids=lambda proto: proto.graph.node[0].op_type)
def test_a_disputed_use_is_refused_by_name(proto):
    with pytest.raises(BadInput, match=f"{proto.graph.node[0].op_type} node .* do not agree on"):
        read(proto)


@pytest.mark.parametrize(
    "proto",
    [
        doubling_loop(2, 1),
        stump("l,y", leaves=[(1, 2, 1.0), (2, 1, 1.0)], **THREE),
        model(node("Conv", "x,w", auto_pad="SAME_UPPER", strides=[2]), ROW, {"w": noise(1, 1, 1)}),
        model(node("Slice", "x,s,e,a,t"), {"x": [4]}, BACK | {"e": ints([-(2**63)])}),
    ],
)
def test_its_undisputed_neighbour_is_read(proto):
    assert_agrees(proto)


def refer(operator, name, outer):
    operator.attribute.add(name=name, ref_attr_name=outer, type=AttributeProto.FLOAT)
    return operator


def with_functions(call, *functions):
    """Leak has the default slope 1/2. Each other function is a name, its attributes and a node."""
    proto = model(call, ONE)
    proto.opset_import.append(helper.make_opsetid("my", 1))
    leak = refer(node("LeakyRelu", "a", "b"), "alpha", "slope")
    for name, plain, defaults, body in [("Leak", [], {"slope": 0.5}, [leak]), *functions]:
        given = [helper.make_attribute(*item) for item in defaults.items()]
        proto.functions.append(
            helper.make_function("my", name, "a", "b", body, proto.opset_import, plain, given)
        )
    return proto


HANDS_ON = [refer(node("my.Leak", "a", "b"), "slope", "rate")]


@pytest.mark.parametrize(
    ("call", "functions", "slope"),
    [
        (node("my.Leak"), [], 0.5),
        (node("my.Leak", slope=0.25), [], 0.25),
        (node("my.Outer"), [("Outer", [], {}, [node("my.Leak", "a", "b")])], 0.5),
        (node("my.Outer"), [("Outer", [], {"rate": 2.0}, HANDS_ON)], 2),
        (node("my.Outer", rate=3.0), [("Outer", ["rate"], {}, HANDS_ON)], 3),
    ],
)
def test_a_functions_default_attributes_are_used(call, functions, slope):
    assert read(with_functions(call, *functions))(-1) == -slope


def doubled(level):
    inner = f"my.F{level - 1}" if level else "Neg"
    return f"F{level}", [], {}, [node(inner, "a", "t"), node(inner, "t", "b")]


TWICE = node("LeakyRelu", alpha=0.5)
TWICE.attribute.append(helper.make_attribute("alpha", 2.0))
REFUSED = {
    "has no attribute 'slop'": with_functions(node("my.Leak", slop=0.25)),
    "'rate', which may be absent": with_functions(node("my.O"), ("O", ["rate"], {}, HANDS_ON)),
    "defined twice": with_functions(node("my.Leak"), ("Leak", [], {}, [node("Neg", "a", "b")])),
    "call themselves": with_functions(node("my.O"), ("O", [], {}, [node("my.O", "a", "b")])),
    "expand past the limit": with_functions(node("my.F40"), *map(doubled, range(41))),
    "refers to a function's": model(refer(node("LeakyRelu"), "alpha", "slope"), ONE),
    "an attribute is given twice": model(TWICE, ONE),
    "unsupported operator": model(node(GUARD, "x,x", taken=1), ONE, element_type=T.BOOL),
    "sorted=0": model(node("TopK", "x,k", "y,i", sorted=0), ROW, {"k": ints([2])}),
    "1 offset": model(
        node("ai.onnx.ml.LinearRegressor", coefficients=[1.0, 2.0], intercepts=[1.0], targets=2),
        ONE,
    ),
    "no leaf or no target": stump("y", leaves=[(0, 0, 1.0)], n_targets=1),
    "category is listed twice": model(node("ai.onnx.ml.OneHotEncoder", cats_int64s=[1, 1]), ONE),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_would_be_dropped_is_refused(reason):
    with pytest.raises(BadInput, match=reason):
        read(REFUSED[reason])


def convolutions(count, side):
    nodes = []
    for k in range(count):
        nodes += [
            node("Conv", f"t{k},w", f"c{k}", pads=[1] * 4),
            node("Relu", f"c{k}", f"t{k + 1}"),
        ]
    return model(
        nodes, {"t0": ["n", 16, side, side]}, {"w": noise(16, 16, 3, 3)}, outputs=f"t{count}"
    )


@pytest.fixture
def nodes_made(monkeypatch):
    made, add = [], gates.Gates._add
    monkeypatch.setattr(gates.Gates, "_add", lambda self, n: (made.append(self), add(self, n))[1])
    return made


def test_a_model_past_the_limit_is_refused_before_its_layers_are_built(nodes_made):
    with pytest.raises(BadInput, match="too large"):
        read(convolutions(14, 32))
    assert len(nodes_made) <= 16 * 32 * 32


def test_the_forecast_is_close_below_the_work(nodes_made):
    read(proto := convolutions(3, 8))
    assert 0.8 < least_work(proto, {"t0": (1, 16, 8, 8)}) / nodes_made[0]._work <= 1
