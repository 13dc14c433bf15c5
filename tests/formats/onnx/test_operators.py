"""Each operator against onnxruntime."""

import math
import random
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto as T
from onnx import helper, numpy_helper
from onnx_models import approximate, assert_agrees, floats, ints, model, node, noise, read

from exactnet.formats.onnx.analysis import GUARD
from exactnet.formats.onnx.operators import OPERATORS
from exactnet.formats.onnx.steps import operator_name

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

IMAGE = {"x": [1, 2, 3, 4]}
POSITIVE = node("Abs", "x", "p")
TRUTHS = [node("Greater", "x,z", "a"), node("Less", "x,zero", "b")]
ZERO = {"zero": floats(0)}
CASES += [
    *(
        model(node(name), {"x": [9]}, opset=22)
        for name in [
            "Asinh",
            "Atan",
            "Celu",
            "Cos",
            "Cosh",
            "Elu",
            "Erf",
            "Exp",
            "Gelu",
            "HardSigmoid",
            "HardSwish",
            "Mish",
            "Reciprocal",
            "Selu",
            "Shrink",
            "Sigmoid",
            "Sign",
            "Sin",
            "Sinh",
            "Softplus",
            "Softsign",
            "Tan",
            "Tanh",
            "ThresholdedRelu",
            "IsNaN",
            "IsInf",
            "Size",
        ]
    ),
    *(model([POSITIVE, node(name, "p")], X) for name in ("Log", "Sqrt", "ReduceLogSum")),
    *(
        model([node("Softsign", "x", "s"), node(name, "s")], X)
        for name in ("Acos", "Asin", "Atanh")
    ),
    model([node("Cosh", "x", "s"), node("Acosh", "s")], X),
    model([node("Mul", "x,c", "halves"), node("Round", "halves")], CUBE, {"c": floats(4)}),
    model(node("Gelu", approximate="tanh"), X),
    model(node("Swish", alpha=1.5), X, opset=24),
    *(model(node(name, alpha=0.75), X) for name in ("Celu", "Elu", "Selu", "HardSigmoid")),
    model(node("ThresholdedRelu", alpha=-0.375), CUBE),
    *(
        model(node("Shrink", lambd=t, bias=b), CUBE)
        for t, b in [(0.625, 0.625), (1.0, 2.0), (-1.0, 1.0)]
    ),
    *(model(node("PRelu", inputs), {**X, "z": [3]}, {"c": noise(3)}) for inputs in ("x,c", "x,z")),
    *(model(node(name, "x,z,c"), XZ, {"c": noise(3)}) for name in ("Sum", "Mean")),
    model(node("Mod", "x,z", fmod=1), XZ),
    model([TO_INT, node("Mod", "i,c")], X, {"c": ints([2, -2, 3])}),
    model([node("Relu", "x", "p"), node("Pow", "p,c")], X, {"c": floats([0.5, 1.25, 0.3])}),
    model([POSITIVE, node("Pow", "p,c")], X, {"c": floats([-0.5, -1.25, -0.3])}),
    model(node("Pow", "c,x"), X, {"c": floats([2, 0.5, 1])}),
    model(node("Clip", "x,a,b"), X, {"a": floats(-np.inf), "b": floats(1)}),
    *(
        model(node(name, "x,c"), X, {"c": floats([bound, 0, 1])})
        for name, bound in [("Min", np.inf), ("Max", -np.inf), ("Less", np.inf), ("Equal", -np.inf)]
    ),
    *(
        model([node("Floor", "x", "f"), node("Floor", "z", "g"), node(name, "f,g")], XZ)
        for name in ("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual")
    ),
    *(model([*TRUTHS, node(name, "a,b")], XZ, ZERO) for name in ("And", "Or", "Xor")),
    model([*TRUTHS, node("Not", "a")], XZ, ZERO),
    *(model([*TRUTHS, node("Where", inputs)], XZ, ZERO) for inputs in ("a,x,z", "b,zero,z")),
    *(model([TO_INT, node("Cast", "i", to=kind)], X) for kind in (T.UINT8, T.FLOAT, T.BOOL)),
    model(node("CastLike", "x,c"), X, {"c": ints(0)}),
    model(node("Cast", "c", to=T.FLOAT16), X, {"c": floats([0.1, 3e-8, 2049, -1e-5, 65519])}),
    model(
        node("ConstantOfShape", "c", value=numpy_helper.from_array(ints([7]))),
        X,
        {"c": ints([2, 1])},
    ),
    model(node("EyeLike", k=1), X),
    model(node("Range", "a,b,c"), X, {"a": ints(5), "b": ints(-2), "c": ints(-3)}),
    model(node("NonZero", "c"), X, {"c": floats([[0, 1], [2, 0]])}),
    *(
        model(
            node("Einsum", inputs, equation=equation),
            {"x": [2, 3, 3], "z": [3, 3]},
            {"c": noise(3, 2)},
        )
        for inputs, equation in [
            ("x,c", "bij,jk->kbi"),
            ("x,z,c", "...j,jk,kl->...l"),
            ("x", "bii->b"),
            ("z,c", "ji,ia"),
        ]
    ),
]
# Moving elements about.
CASES += [
    *(
        model(
            node("Pad", "x,p,v", mode=mode), CUBE, {"p": ints([0, 1, 2, 0, 2, -1]), "v": floats(7)}
        )
        for mode in ("constant", "reflect", "edge", "wrap")
    ),
    model(node("Pad", pads=[1, 0, 0, 2], value=0.5), X, opset=10),
    model(node("Pad", "x,p,,a"), CUBE, {"p": ints([1, 2]), "a": ints([-2])}),
    model(node("Tile", "x,c"), X, {"c": ints([2, 3])}),
    *(model(node("Trilu", "x,k", upper=upper), CUBE, {"k": ints(1)}) for upper in (0, 1)),
    *(
        model(node("DepthToSpace", blocksize=2, mode=m), {"x": [1, 8, 1, 2]})
        for m in ("DCR", "CRD")
    ),
    model(node("SpaceToDepth", blocksize=2), {"x": [1, 2, 2, 4]}),
    *(model([TO_INT, node("Gather", "c,i", axis=1)], X, {"c": noise(2, 3, 2)}),),
    model([TO_INT, node("Gather", "x,i", axis=1)], X),
    model([TO_INT, node("GatherElements", "x,i", axis=1)], X),
    model(node("GatherElements", "x,c"), X, {"c": ints([[1, -2]])}),
    *(
        model(node("GatherND", "x,c", batch_dims=b), CUBE, {"c": ints([[1, 0], [-1, 2]])})
        for b in (0, 1)
    ),
    *(
        model(
            node("ScatterElements", "x,c,z", axis=1, reduction=r),
            {**X, "z": [2, 2]},
            {"c": ints([[0, -1], [2, 1]])},
        )
        for r in ("none", "add", "mul", "max", "min")
    ),
    model(node("ScatterND", "x,c,z"), {**CUBE, "z": [2, 4]}, {"c": ints([[0, 1], [1, 2]])}),
    model([TO_INT, node("OneHot", "i,d,v", axis=1)], X, {"d": ints(2), "v": floats([-1, 3])}),
]
# Reductions and normalisations.
CHANNELS = {"s": noise(2), "b": noise(2, seed=1), "m": noise(2, seed=2), "v": floats([0.5, 3])}
CASES += [
    *(
        proto
        for name in ["L1", "L2", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]
        for proto in (
            model(node(f"Reduce{name}", "x,c", keepdims=0), CUBE, {"c": ints([-1, 0])}),
            model(node(f"Reduce{name}", axes=[1]), X, opset=11),
        )
    ),
    *(model(node("ReduceSum", noop_with_empty_axes=noop), X) for noop in (0, 1)),
    model([TO_INT, node("ReduceMean", "i,c")], X, {"c": ints([1])}),
    *(
        model(node("CumSum", "x,c", exclusive=e, reverse=r), {"x": [2, 7]}, {"c": ints(1)})
        for e in (0, 1)
        for r in (0, 1)
    ),
    *(
        model(
            [node("Floor", "x", "f"), node(name, "f", axis=1, select_last_index=last)],
            {"x": [3, 8]},
        )
        for name in ("ArgMax", "ArgMin")
        for last in (0, 1)
    ),
    *(
        model(
            [node("Floor", "x", "f"), node("TopK", "f,k", "y,w", largest=largest)],
            {"x": [2, 6]},
            {"k": ints([4])},
            outputs="y,w",
        )
        for largest in (0, 1)
    ),
    *(
        model(node(name, axis=1), CUBE, opset=v)
        for name in ("Softmax", "LogSoftmax", "Hardmax")
        for v in (11, 13)
    ),
    model(node("Softmax", axis=0), X),
    *(
        model([node("Add", "x,c", "m"), node("Softmax", "m")], CUBE, {"c": floats([mask, 0, 0, 0])})
        for mask in (-np.inf, -1e9)
    ),
    model(node("BatchNormalization", "x,s,b,m,v", epsilon=0.25), IMAGE, CHANNELS),
    model(node("BatchNormalization", "x,s,b,m,v", momentum=0.5), {"x": [3, 2]}, CHANNELS, opset=9),
    model(node("InstanceNormalization", "x,s,b"), IMAGE, CHANNELS),
    model(
        node("GroupNormalization", "x,s,b", num_groups=2),
        {"x": [1, 4, 2]},
        {"s": noise(4), "b": noise(4)},
        opset=21,
    ),
    model(node("LayerNormalization", "x,s,b", axis=1), CUBE, {"s": noise(3, 4), "b": noise(3, 4)}),
    model(node("RMSNormalization", "x,s"), X, {"s": noise(3)}, opset=23),
    *(
        model([node("Relu", "x", "r"), node("LpNormalization", "r", p=p, axis=0)], CUBE)
        for p in (1, 2)
    ),
    model(node("LRN", size=3, alpha=0.5), {"x": [1, 4, 1, 2]}),
    *(model(node(f"Global{kind}Pool"), IMAGE) for kind in ("Average", "Max", "Lp")),
    model(node("AveragePool", kernel_shape=[2, 2]), IMAGE),
    *(model(node("LpPool", kernel_shape=[2, 2], p=p), IMAGE) for p in (2, 3)),
    model(
        node("ConvTranspose", "x,w", output_shape=[6, 7], strides=[2, 2]),
        IMAGE,
        {"w": noise(2, 1, 3, 3)},
    ),
    *(
        model(
            node("Resize", "x,,s", mode=mode, coordinate_transformation_mode=transform),
            IMAGE,
            {"s": floats([1, 1, 1.7, 0.6])},
        )
        for mode in ("nearest", "linear", "cubic")
        for transform in (
            "half_pixel",
            "half_pixel_symmetric",
            "pytorch_half_pixel",
            "align_corners",
            "asymmetric",
        )
    ),
    *(
        model(node("Resize", "x,,,s", nearest_mode=mode, axes=[3, 2]), IMAGE, {"s": ints([2, 5])})
        for mode in ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    ),
    model(
        node("Resize", "x,,s", mode="cubic", exclude_outside=1, cubic_coeff_a=-0.5),
        IMAGE,
        {"s": floats([1, 1, 2, 2])},
    ),
    model(node("Resize", "x,s"), IMAGE, {"s": floats([1, 1, 2, 0.6])}, opset=10),
    model(node("Upsample", mode="linear", scales=[1.0, 1.0, 2.0, 1.5]), IMAGE, opset=8),
]
# Quantisation. With the scale 1/4, every odd eighth is a tie.
BYTES = np.random.default_rng(0).integers(0, 20, 99).astype(np.uint8)
GRIDS = {"s": floats(0.25), "z": np.uint8(7), "t": floats(0.37), "u": np.uint8(120)}
GRIDS = {name: np.array(value) for name, value in GRIDS.items()}
QUANTISED = node("QuantizeLinear", "x,s,z", "q")
CASES += [
    *(
        model(
            [
                node(f"{domain}QuantizeLinear", "x,s,z", "q", axis=0),
                node(f"{domain}DequantizeLinear", "q,s,z", axis=0),
            ],
            CUBE,
            {"s": floats([0.25, 0.013]), "z": np.array([1, -100], np.int8)},
        )
        for domain in ("", "com.microsoft.")
    ),
    model(
        node("QuantizeLinear", "x,s", axis=1, block_size=2),
        X,
        {"s": floats([[0.25, 0.1], [1, 0.01]])},
        opset=21,
    ),
    model(node("DynamicQuantizeLinear", "x", "y,s,z"), {"x": [3]}, outputs="y,s,z"),
    *(
        model(
            [QUANTISED, node(name, inputs, **attributes)],
            IMAGE,
            GRIDS | {"w": BYTES[:8].reshape(shape), "b": np.array([50, -70], np.int32)},
        )
        for name, inputs, shape, attributes in [
            ("MatMulInteger", "q,w,z,z", (4, 2), {}),
            ("ConvInteger", "q,w,z,z", (2, 2, 2, 1), {"pads": [1, 0, 1, 0]}),
            ("QLinearMatMul", "q,s,z,w,s,z,t,u", (4, 2), {}),
            ("QLinearConv", "q,s,z,w,s,z,t,u,b", (2, 2, 2, 1), {"pads": [1, 0, 1, 0]}),
            ("com.microsoft.QLinearAdd", "q,s,z,w,s,z,t,u", (2, 1, 4), {}),
            ("com.microsoft.QLinearMul", "q,s,z,w,s,z,t,u", (2, 1, 4), {}),
            ("com.microsoft.QLinearConcat", "t,u,q,s,z,w,s,z", (1, 2, 1, 4), {"axis": 2}),
            ("com.microsoft.QLinearAveragePool", "q,s,z,t,u", -1, {"kernel_shape": [2, 2]}),
            ("com.microsoft.QLinearGlobalAveragePool", "q,s,z,t,u", -1, {"channels_last": 0}),
            ("com.microsoft.QLinearLeakyRelu", "q,s,z,t,u", -1, {"alpha": 0.5}),
            ("com.microsoft.QLinearSigmoid", "q,s,z,t,u", -1, {}),
        ]
    ),
    model(
        [QUANTISED, node("com.microsoft.QLinearSoftmax", "q,s,z,t,u", axis=1, opset=13)],
        X,
        GRIDS | {"t": floats(1 / 256), "u": np.array(0, np.uint8)},
    ),
    model(
        [QUANTISED, node("com.microsoft.QGemm", "q,s,z,w,s,z,b,t,u", transB=1, alpha=2.0)],
        X,
        GRIDS | {"w": BYTES[:6].reshape(2, 3), "b": np.array([50, -70], np.int32)},
    ),
]


def recurrent(name, gates, direction, **attributes):
    count, states = 2 if direction == "bidirectional" else 1, ",k" if name == "LSTM" else ""
    shapes = {"w": (2 * gates, 3), "r": (2 * gates, 2), "b": (4 * gates,), "h": (2, 2), "k": (2, 2)}
    weights = {k: noise(count, *shape, seed=ord(k)) / 4 for k, shape in shapes.items()}
    outputs = "y,last,memory" if states else "y,last"
    cell = node(
        name, f"x,w,r,b,,h{states}", outputs, hidden_size=2, direction=direction, **attributes
    )
    return model(cell, {"x": [3, 2, 3]}, weights, outputs=outputs)


def body(nodes, inputs, outputs):
    """Inputs and outputs give each name its element type and shape."""
    ends = (
        [helper.make_tensor_value_info(k, *v) for k, v in part.items()]
        for part in (inputs, outputs)
    )
    return helper.make_graph(nodes, "body", *ends)


ROW, TURN, FLAG = (T.FLOAT, [3]), (T.INT64, []), (T.BOOL, [])
CASES += [
    recurrent("RNN", 1, "reverse", activations=["Relu"]),
    recurrent("GRU", 3, "forward"),
    recurrent("GRU", 3, "bidirectional", linear_before_reset=1),
    recurrent("LSTM", 4, "bidirectional"),
    *(
        model(
            node(
                "If",
                "c",
                then_branch=body([node("Relu", "x", "r")], {}, {"r": ROW}),
                else_branch=body([node("Neg", "x", "n")], {}, {"n": ROW}),
            ),
            {"x": [3]},
            {"c": np.array(truth)},
        )
        for truth in (False, True)
    ),
    model(
        node(
            "Loop",
            "n,c,x",
            "y,w",
            body=body(
                [
                    node("Less", "i,two", "more"),
                    node("Mul", "h,x", "next"),
                    node("Neg", "h", "seen"),
                ],
                {"i": TURN, "going": FLAG, "h": ROW},
                {"more": FLAG, "next": ROW, "seen": ROW},
            ),
        ),
        {"x": [3]},
        {"n": ints(9), "c": np.array(True), "two": ints(2)},
        outputs="y,w",
    ),
    model(
        node(
            "Scan",
            "c,x",
            "y,w",
            num_scan_inputs=1,
            scan_input_directions=[1],
            scan_output_axes=[1],
            body=body(
                [node("Max", "h,row", "next"), node("Neg", "next", "seen")],
                {"h": ROW, "row": ROW},
                {"next": ROW, "seen": ROW},
            ),
        ),
        X,
        {"c": noise(3)},
        outputs="y,w",
    ),
    model(
        [node("SplitToSequence", "x,c", "s", axis=1), node("SequenceAt", "s,k")],
        X,
        {"c": ints(2), "k": ints(-1)},
    ),
    model(
        [
            node("SplitToSequence", "x", "s", keepdims=0),
            node("ConcatFromSequence", "s", axis=1, new_axis=1),
        ],
        X,
    ),
    model(
        [
            node("SequenceEmpty", "", "e"),
            node("SequenceInsert", "e,x", "s"),
            node("SequenceLength", "s"),
        ],
        X,
    ),
    model(
        [
            node("SequenceConstruct", "x,x", "e"),
            node("SequenceInsert", "e,c,k", "s"),
            node("ConcatFromSequence", "s", axis=0),
        ],
        X,
        {"c": noise(1, 3), "k": ints(-1)},
    ),
]


def classical(name, outputs="y", inputs="x", **attributes):
    operator = node(f"ai.onnx.ml.{name}", inputs, outputs, **attributes)
    return model(operator, {"x": [4, 3]}, {"c": ints([2, 0])}, outputs=outputs)


def trees(prefix, targets, weights):
    """Two trees of two tests each."""
    modes = ["BRANCH_LEQ", "BRANCH_GT", *["LEAF"] * 3, "BRANCH_GTE", "BRANCH_LT", *["LEAF"] * 3]
    return {
        "nodes_treeids": [0] * 5 + [1] * 5,
        "nodes_nodeids": [*range(5)] * 2,
        "nodes_featureids": [0, 1, 0, 0, 0, 2, 0, 0, 0, 0],
        "nodes_modes": modes,
        "nodes_values": [0.375, -0.125, 0, 0, 0, -1.125, 0.625, 0, 0, 0],
        "nodes_truenodeids": [1, 3, 0, 0, 0] * 2,
        "nodes_falsenodeids": [2, 4, 0, 0, 0] * 2,
        f"{prefix}_treeids": [0, 0, 0, 1, 1, 1],
        f"{prefix}_nodeids": [2, 3, 4] * 2,
        f"{prefix}_ids": targets,
        f"{prefix}_weights": weights,
    }


SIX, SHARES = noise(6).tolist(), [0.125, 0.5, 0.25, 0.0625, 0.375, 0.5]
CASES += [
    classical("Scaler", offset=[1.0, 2.0, 3.0], scale=[0.5, 2.0, -1.0]),
    classical("Binarizer", threshold=0.375),
    classical("Imputer", imputed_value_floats=[1.0], replaced_value_float=np.nan),
    classical("ArrayFeatureExtractor", inputs="x,c"),
    classical("OneHotEncoder", cats_int64s=[-1, 0, 2]),
    *(classical("Normalizer", norm=norm) for norm in ("MAX", "L1", "L2")),
    classical("LinearRegressor", coefficients=SIX, intercepts=[1.0, 2.0], targets=2),
    *(
        classical(
            "LinearClassifier",
            "y,w",
            coefficients=SIX,
            intercepts=[1.0, 2.0],
            classlabels_ints=[7, 3],
            post_transform=transform,
        )
        for transform in ("NONE", "LOGISTIC", "SOFTMAX")
    ),
    *(
        classical(
            "SVMRegressor",
            kernel_type=kind,
            kernel_params=[0.125, 0.5, 2.0],
            n_supports=2,
            support_vectors=SIX,
            coefficients=[1.0, -2.0],
            rho=[0.5],
        )
        for kind in ("LINEAR", "POLY", "RBF", "SIGMOID")
    ),
    *(
        classical(
            "TreeEnsembleRegressor",
            n_targets=2,
            base_values=[1.0, 2.0],
            aggregate_function=function,
            **trees("target", [0, 0, 0, 1, 1, 1], SIX),
        )
        for function in ("SUM", "AVERAGE")
    ),
    classical(
        "TreeEnsembleClassifier",
        "y,w",
        classlabels_int64s=[0, 1],
        **trees("class", [0] * 6, SHARES),
    ),
    classical(
        "TreeEnsembleClassifier",
        "y,w",
        classlabels_int64s=[0, 1],
        post_transform="LOGISTIC",
        base_values=[0.5],
        **trees("class", [0] * 6, SIX),
    ),
    classical(
        "TreeEnsembleClassifier",
        "y,w",
        classlabels_int64s=[4, 5, 9],
        **trees("class", [0, 1, 2, 2, 0, 1], SHARES),
    ),
]
# onnxruntime does not run these, or does not give an array.
BY_HAND = {
    "Erfc": (node("Erfc"), math.erfc),
    "Expm1": (node("Expm1"), math.expm1),
    "Log1p": (node("Log1p"), math.log1p),
    "ai.onnx.ml.ZipMap": (node("ai.onnx.ml.ZipMap", classlabels_strings=["a", "b"]), float),
}


@pytest.mark.parametrize("name", BY_HAND)
def test_operator_agrees_with_its_formula(name):
    operator, formula = BY_HAND[name]
    found = approximate(read(model(operator, {"x": [1, 2]})), [0.5, -0.25])
    np.testing.assert_allclose(found, [formula(0.5), formula(-0.25)], 1e-14)


@pytest.mark.parametrize("proto", CASES, ids=lambda proto: proto.graph.node[-1].op_type)
def test_operator_agrees_with_onnxruntime(proto):
    assert_agrees(proto)


def test_every_operator_is_compared():
    compared = {operator_name(n) for proto in CASES for n in proto.graph.node}
    assert compared | BY_HAND.keys() == OPERATORS.keys() - {GUARD}


@pytest.mark.parametrize("seed", range(100))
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
    if seed % 4 == 3:
        groups, attributes["output_padding"] = rng.randint(1, 2), [0] * rank
        if mode == "NOTSET":
            attributes["output_padding"] = list(map(rng.randrange, attributes["strides"]))
        weights = {"w": noise(2, 2, *kernel), "b": noise(2 * groups)}
        operator = node("ConvTranspose", "x,w,b", group=groups, **attributes)
    elif seed % 4 == 1:
        groups = rng.randint(1, 2)
        weights = {"w": noise(4, 2 // groups, *kernel), "b": noise(4)}
        operator = node("Conv", "x,w,b", group=groups, **attributes)
    else:
        ceil_mode = int(mode == "NOTSET" and rng.random() < 0.6)
        if seed % 4:
            attributes["count_include_pad"] = rng.randint(0, 1)
        name, weights = "AveragePool" if seed % 4 else "MaxPool", {}
        operator = node(name, kernel_shape=kernel, ceil_mode=ceil_mode, **attributes)
    assert_agrees(model(operator, {"x": [rng.randint(1, 2), 2, *sizes]}, weights, opset=22))


def test_the_manual_lists_every_operator():
    manual = (Path(__file__).parents[3] / "docs/onnx.md").read_text()
    names = {name.rpartition(".")[2] for name in OPERATORS.keys() - {GUARD}}
    assert {name for name in names if f"`{name}`" not in manual} == set()
