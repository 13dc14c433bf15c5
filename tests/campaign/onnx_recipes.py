"""A random use of each ONNX operator: its shapes, element types, attributes and opset."""

from math import prod

import numpy as np
import onnx.defs
from onnx import TensorProto as T
from onnx import helper, numpy_helper

RECIPES = {}
NEWEST_OPSET = 24
BIGGEST = 2**63 - 1
_TYPES = {
    **{"float": np.float32, "double": np.float64, "bool": np.bool_},
    **{f"{u}int{n}": np.dtype(f"{u}int{n}").type for u in ("", "u") for n in (8, 16, 32, 64)},
}
_PROTO_TYPES = [helper.np_dtype_to_tensor_dtype(np.dtype(kind)) for kind in _TYPES.values()]


def recipe(*names):
    def register(function):
        RECIPES.update(dict.fromkeys(names, function))
        return function

    return register


class Draw:
    """One node under construction. A recipe adds its inputs in order, and sets its attributes."""

    def __init__(self, operator, rng):
        self.rng, (self.domain, _, self.name) = rng, operator.rpartition(".")
        self.inputs, self.outputs, self.attributes = [], 1, {}
        self.feed, self.constants, self.before, self.after = {}, {}, [], None
        opsets = [v for v in range(7, NEWEST_OPSET + 1) if self.domain or self._schema_at(v)]
        self.opset = rng.choice([v for v in opsets if not self.domain or v >= 13])
        self.schema = self._schema_at(3 if self.domain else self.opset)
        self.kind = self.some_type()

    def _schema_at(self, version):
        try:
            schema = onnx.defs.get_schema(self.name, version, self.domain)
        except onnx.defs.SchemaError:
            return None
        return None if schema.deprecated else schema

    def some_type(self, position=0):
        if not self.schema or len(self.schema.inputs) <= position:
            return np.float32
        allowed = self.schema.inputs[position].types
        kinds = [kind for name, kind in _TYPES.items() if f"tensor({name})" in allowed]
        return (
            np.float32
            if np.float32 in kinds and self.often(0.5)
            else self.pick(*kinds or [np.float32])
        )

    def pick(self, *options):
        return self.rng.choice(options)

    def often(self, chance=0.7):
        return self.rng.random() < chance

    def between(self, low, high):
        return self.rng.randint(low, high)

    def shape(self, least=0, most=3):
        return [self.between(1, 4) for _ in range(self.between(least, most))]

    def stretchable(self, shape):
        return [self.pick(size, size, 1) for size in shape[self.between(0, len(shape)) :]]

    def axis(self, rank):
        return self.between(-rank, rank - 1)

    def axes(self, rank):
        chosen = self.rng.sample(range(rank), self.between(0, rank))
        return [axis - self.pick(0, rank) for axis in chosen]

    def number(self):
        return self.between(-8, 8) / 4

    def numbers(self, count):
        return [self.number() for _ in range(count)]

    def values(self, shape, kind=None, low=-10, high=10):
        """Quarters or small integers, so that sums are exact and ties are common."""
        kind = kind or self.kind
        if np.issubdtype(kind, np.integer):
            limits = np.iinfo(kind)
            if (low, high) == (-10, 10) and self.often(0.3):
                whole = [self.between(limits.min, limits.max) for _ in range(prod(shape))]
                return np.array(whole, kind).reshape(shape)
            low = max(low, limits.min)
        low, high = (0, 1) if kind == np.bool_ else (low, high)
        whole = np.array([self.between(low, high) for _ in range(prod(shape))]).reshape(shape)
        return np.asarray(whole / 4 if np.issubdtype(kind, np.floating) else whole).astype(kind)

    def given(self, array, kind=None):
        """An input of the model."""
        self.inputs.append(name := f"x{len(self.inputs)}")
        self.feed[name] = np.asarray(array, kind)

    def stored(self, array, kind=np.int64):
        self.inputs.append(name := f"c{len(self.inputs)}")
        self.constants[name] = array if isinstance(array, np.ndarray) else np.array(array, kind)

    def data(self, shape, kind=None, **limits):
        """Given or stored, as each takes another path through the reader."""
        array = self.values(shape, kind, **limits)
        self.given(array) if self.often(0.85 if not self.feed else 0.4) else self.stored(array)
        return shape

    def omit(self):
        self.inputs.append("")

    def perhaps(self, array, kind=np.int64):
        self.stored(array, kind) if self.often() else self.omit()

    def has(self, attribute):
        return self.schema is None or attribute in self.schema.attributes

    def set(self, **attributes):
        self.attributes |= {k: v for k, v in attributes.items() if self.has(k) and v != []}

    def vary(self, **attributes):
        """Each is sometimes left to its default."""
        self.set(**{k: v for k, v in attributes.items() if self.often(0.6)})

    def flags(self, *names):
        self.vary(**{name: self.between(0, 1) for name in names})

    def listed(self, name, values):
        """An attribute, which later opsets made an input."""
        self.set(**{name: values}) if self.has(name) else self.stored(values)

    def model(self):
        while self.inputs and not self.inputs[-1]:
            self.inputs.pop()
        outputs = [f"y{k}" for k in range(self.outputs)]
        node = helper.make_node(
            self.name, self.inputs, outputs, domain=self.domain, **self.attributes
        )
        nodes = [*self.before, node]
        if self.after:
            nodes, outputs = [*nodes, self.after], list(self.after.output)
        self.feed["spare"] = np.zeros(1, np.float32)  # so that the network is never empty
        nodes, outputs = [*nodes, helper.make_node("Neg", ["spare"], ["last"])], [*outputs, "last"]
        inputs = [
            helper.make_tensor_value_info(k, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape)
            for k, v in self.feed.items()
        ]
        graph = helper.make_graph(
            nodes,
            "drawn",
            inputs,
            list(map(helper.make_empty_tensor_value_info, outputs)),
            [numpy_helper.from_array(value, name) for name, value in self.constants.items()],
        )
        versions = {"": self.opset, "ai.onnx.ml": 3, "com.microsoft": 1}
        imports = [helper.make_opsetid(*entry) for entry in versions.items()]
        return helper.make_model(graph, ir_version=10, opset_imports=imports)


@recipe(
    *[
        "Abs",
        "Acos",
        "Acosh",
        "Asin",
        "Asinh",
        "Atan",
        "Atanh",
        "Ceil",
        "Celu",
        "Cos",
        "Cosh",
        "Elu",
        "Erf",
        "Exp",
        "Floor",
        "Gelu",
    ],
    *[
        "HardSigmoid",
        "HardSwish",
        "Identity",
        "IsInf",
        "IsNaN",
        "LeakyRelu",
        "Log",
        "Mish",
        "Neg",
        "Not",
        "Reciprocal",
    ],
    *[
        "Relu",
        "Round",
        "Selu",
        "Shrink",
        "Sigmoid",
        "Sign",
        "Sin",
        "Sinh",
        "Size",
        "Softplus",
        "Softsign",
        "Sqrt",
        "Swish",
        "Tan",
    ],
    *("Tanh", "ThresholdedRelu", "ai.onnx.ml.Binarizer"),
)
def elementwise(d):
    d.data(d.shape(0, 2), **d.pick({}, {"low": 4}, {"low": -3, "high": 3}))
    d.vary(
        **{name: d.number() for name in ("alpha", "beta", "gamma", "bias", "lambd", "threshold")}
    )
    d.vary(approximate=d.pick("none", "tanh"))
    d.flags("detect_negative", "detect_positive")


@recipe(
    *[
        "Add",
        "Sub",
        "Mul",
        "And",
        "Or",
        "Xor",
        "Equal",
        "Greater",
        "GreaterOrEqual",
        "Less",
        "LessOrEqual",
        "PRelu",
    ]
)
def binary(d):
    shape = d.shape()
    d.data(shape if d.name == "PRelu" else d.stretchable(shape))
    d.data(d.stretchable(shape))


@recipe("Div", "Mod")
def division(d):
    shape = d.data(d.shape())
    divisor = d.values(d.stretchable(shape), low=-5, high=5)
    divisor[divisor == 0] = 2
    d.given(divisor) if d.often(0.5) else d.stored(divisor)
    d.flags("fmod")


@recipe("Pow")
def power(d):
    shape = d.data(d.shape(0, 2), low=d.pick(-10, 0, 1))
    d.data(
        d.stretchable(shape), d.some_type(1) if d.opset >= 12 else None, low=d.pick(-3, 0), high=4
    )


@recipe("Max", "Min", "Sum", "Mean")
def variadic(d):
    shape = d.shape()
    for _ in range(d.between(1, 3)):
        d.data(shape if d.opset < 8 else d.stretchable(shape))


@recipe("Clip")
def clip(d):
    d.data(d.shape())
    d.vary(min=d.number(), max=d.number())
    for _ in range(2 if d.opset >= 11 else 0):
        d.data([]) if d.often() else d.omit()


@recipe("Where")
def where(d):
    shape, d.kind = d.shape(), d.some_type(1)
    for kind in (np.bool_, None, None):
        d.data(d.stretchable(shape), kind)


@recipe("Cast", "CastLike")
def cast(d):
    target = d.pick(*_PROTO_TYPES)
    is_unsigned = np.issubdtype(helper.tensor_dtype_to_np_dtype(target), np.unsignedinteger)
    is_float = np.issubdtype(d.kind, np.floating)
    d.data(d.shape(), low=-3 if is_unsigned and is_float else -10)
    d.set(to=target)
    if d.name == "CastLike":
        d.data([], helper.tensor_dtype_to_np_dtype(target).type)


@recipe("Constant")
def constant(d):
    values = {
        "value": numpy_helper.from_array(d.values(d.shape(), d.pick(*_TYPES.values()))),
        **{"value_float": d.number(), "value_floats": d.numbers(2)},
        **{"value_int": d.between(-9, 9), "value_ints": d.shape(1)},
    }
    d.set(**dict([d.pick(*(item for item in values.items() if d.has(item[0])))]))


@recipe("ConstantOfShape")
def constant_of_shape(d):
    d.stored(d.shape())
    d.vary(value=numpy_helper.from_array(d.values([1], d.pick(*_TYPES.values()))))


@recipe("EyeLike")
def eye_like(d):
    d.data(d.shape(2, 2))
    d.vary(k=d.between(-4, 4), dtype=d.pick(*_PROTO_TYPES))


@recipe("Range")
def arange(d):
    for _ in range(3):
        d.stored(d.values([], low=-9))


@recipe("Dropout")
def dropout(d):
    d.data(d.shape())
    d.vary(ratio=0.25, seed=3)
    if d.opset >= 12:
        d.perhaps(0.5, np.float32)
        d.perhaps(False, np.bool_)


@recipe("MatMul")
def matmul(d):
    batch, inner = d.shape(0, 2), d.between(1, 4)
    d.data(d.pick([inner], [*d.stretchable(batch), d.between(1, 3), inner]))
    d.data(d.pick([inner], [*d.stretchable(batch), inner, d.between(1, 3)]))


def _gemm_shapes(d):
    (m, k, n), flips = d.shape(3, 3), (d.between(0, 1), d.between(0, 1))
    d.set(transA=flips[0], transB=flips[1])
    return [m, k][:: 1 - 2 * flips[0]], [k, n][:: 1 - 2 * flips[1]], [m, n]


@recipe("Gemm")
def gemm(d):
    a, b, result = _gemm_shapes(d)
    for shape in (a, b, d.stretchable(result))[: 3 if d.opset < 11 else d.between(2, 3)]:
        d.data(shape)
    d.vary(alpha=d.number(), beta=d.number())


@recipe("Einsum")
def einsum(d):
    sizes, batch, terms = {c: d.between(1, 3) for c in "ijkA"}, d.shape(0, 2), []
    for _ in range(d.between(1, 3)):
        letters = [d.pick(*sizes) for _ in range(d.between(1, 3))]
        place = d.between(0, len(letters))
        shape = [sizes[c] if d.often(0.95) else 1 for c in letters]
        if batch:
            letters[place:place], shape[place:place] = ["..."], [d.pick(n, n, 1) for n in batch]
        terms.append("".join(letters))
        d.data(shape)
    kept = [c for c in sizes if c in "".join(terms) and d.often(0.5)] + (["..."] if batch else [])
    d.rng.shuffle(kept)
    d.set(equation=",".join(terms) + d.pick("", "->" + "".join(kept)))


_REDUCTIONS = ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]


@recipe(*(f"Reduce{name}" for name in _REDUCTIONS))
def reduction(d):
    shape = d.data(d.shape(0, 2 if "Prod" in d.name else 3), **d.pick({}, {"low": 1}, {"high": 4}))
    if d.often():
        d.listed("axes", d.axes(len(shape)))
    d.flags("keepdims", "noop_with_empty_axes")


@recipe("ArgMax", "ArgMin", "Hardmax", "Softmax", "LogSoftmax", "LpNormalization", "Flatten")
def along_an_axis(d):
    d.vary(axis=d.axis(len(d.data(d.shape(1), low=-2, high=2))), p=d.between(1, 2))
    d.flags("keepdims", "select_last_index")


@recipe("CumSum")
def cumulative_sum(d):
    d.stored(d.axis(len(d.data(d.shape(1)))), d.pick(np.int32, np.int64))
    d.flags("exclusive", "reverse")


@recipe("TopK")
def top_k(d):
    shape = d.data([d.between(1, 9), d.between(1, 3)], low=-3, high=3)
    axis, d.outputs = d.axis(2), 2
    count = d.between(1, shape[axis])
    d.set(axis=axis, k=count)
    d.flags("largest", "sorted")
    if d.opset >= 10:
        d.stored([count])


@recipe("BatchNormalization", "InstanceNormalization", "GroupNormalization", "LRN")
def by_channel(d):
    groups = d.between(1, 2)
    shape = d.data([d.between(1, 2), groups * d.between(1, 2), *d.shape(2 * (d.name == "LRN"), 2)])
    d.set(num_groups=groups, size=d.between(1, 5))
    d.vary(epsilon=0.25, momentum=0.5, alpha=0.5, beta=d.pick(0.5, 0.3), bias=2.0)
    d.flags("spatial")
    each = shape[1:] if d.attributes.get("spatial") == 0 else shape[1:2]
    each = [groups] if d.name == "GroupNormalization" and d.opset < 21 else each
    for low in {"BatchNormalization": (-9, -9, -9, 1), "LRN": ()}.get(d.name, (-9, -9)):
        d.data(each, low=low)


@recipe("LayerNormalization", "RMSNormalization")
def by_layer(d):
    shape = d.data(d.shape(1))
    d.set(axis=(axis := d.axis(len(shape))))
    d.vary(epsilon=0.25)
    for _ in range(d.between(1, 2) if d.name == "LayerNormalization" else 1):
        d.data(d.pick(shape[axis:], d.stretchable(shape)))


def _window(d, channels):
    """The input's shape and the kernel's. Strides may pass the kernel, and pads may too."""
    kernel = [d.between(1, 3) for _ in range(d.pick(1, 1, 2, 2, 3))]
    longest = 8 if len(kernel) < 3 else 4
    d.vary(strides=[d.between(1, 4) for _ in kernel], dilations=[d.between(1, 2) for _ in kernel])
    d.vary(auto_pad=d.pick("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"))
    if d.attributes.get("auto_pad", "NOTSET") == "NOTSET":
        d.vary(pads=[d.between(0, k - d.pick(0, 1, 1, 1)) for k in kernel * 2])
    return [d.pick(1, 1, 2), channels, *(d.between(1, longest) for _ in kernel)], kernel


def _convolution(d):
    groups, depth, filters = d.between(1, 2), d.between(1, 2), d.between(1, 2)
    shape, kernel = _window(d, groups * depth)
    d.set(group=groups)
    d.vary(kernel_shape=kernel)
    sides = [groups * depth, filters] if "Transpose" in d.name else [groups * filters, depth]
    return shape, [*sides, *kernel], [groups * filters]


@recipe("Conv", "ConvTranspose")
def convolution(d):
    shapes = _convolution(d)
    for shape in shapes[: d.between(2, 3)]:
        d.data(shape)
    strides = d.attributes.get("strides", [1] * (len(shapes[0]) - 2))
    d.vary(output_padding=[d.between(0, stride - 1) for stride in strides])
    if d.often(0.3):
        pairs = zip(shapes[0][2:], strides, strict=True)
        d.set(output_shape=[max(size * stride + d.between(-2, 2), 1) for size, stride in pairs])


@recipe("AveragePool", "MaxPool", "LpPool")
def pool(d):
    shape, kernel = _window(d, d.between(1, 2))
    d.data(shape)
    d.set(kernel_shape=kernel)
    d.vary(p=d.between(1, 3))
    d.flags("ceil_mode", "count_include_pad", "storage_order")


@recipe("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool")
def global_pool(d):
    d.data(d.shape(3, 4))
    d.vary(p=d.between(1, 3))


@recipe("Resize", "Upsample")
def resize(d):
    spatial = [d.between(1, d.pick(5, 15)) for _ in range(d.pick(1, 2, 2))]
    shape = d.data([*d.pick([], [1, d.between(1, 2)]), *spatial])
    fixed, axes = len(shape) - len(spatial), range(len(shape))
    d.vary(
        mode=d.pick("nearest", "nearest", "linear", "cubic" if d.opset > 10 else "linear"),
        nearest_mode=d.pick("floor", "ceil", "round_prefer_floor", "round_prefer_ceil"),
        cubic_coeff_a=d.pick(-0.5, -0.75),
        coordinate_transformation_mode=d.pick(
            *("half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"),
            "half_pixel_symmetric" if d.opset >= 19 else "tf_half_pixel_for_nn",
        ),
    )
    if d.attributes.get("mode") == "cubic":
        d.flags("exclude_outside")
    if d.has("axes") and d.often(0.3):
        axes = d.rng.sample(range(fixed, len(shape)), len(spatial))
        d.set(axes=[axis - d.pick(0, len(shape)) for axis in axes])
    choices = (1.0, 1.1, 1.5, 2.0, 3.0, 7 / 3, *([0.3, 0.5, 0.6, 0.75] if d.opset >= 10 else []))
    scales = [1.0 if axis < fixed else d.pick(*choices) for axis in axes]
    d.set(scales=scales)
    if d.opset >= 11:
        d.stored([], np.float32) if d.opset < 13 or d.often(0.3) else d.omit()
    if d.opset >= 11 and d.often(0.5):
        d.stored([], np.float32) if d.opset < 13 else d.omit()
        d.stored([shape[axis] if axis < fixed else d.between(1, 12) for axis in axes])
    elif d.opset >= 9:
        d.stored(scales, np.float32)


@recipe("RNN", "GRU", "LSTM")
def recurrent(d):
    gates, count = {"RNN": (1, 1), "GRU": (3, 2), "LSTM": (4, 3)}[d.name]
    length, batch, width, size = (d.between(1, 2) for _ in range(4))
    d.vary(direction=d.pick("forward", "reverse", "bidirectional"))
    senses = 2 if d.attributes.get("direction") == "bidirectional" else 1
    d.set(hidden_size=size)
    d.vary(activations=[d.pick("Relu", "Sigmoid", "Tanh") for _ in range(count * senses)])
    d.flags("linear_before_reset")
    d.data([length, batch, width], low=-4, high=4)
    for last in (width, size):
        d.stored(d.values([senses, gates * size, last], low=-4, high=4))
    d.perhaps(d.values([senses, 2 * gates * size], low=-4, high=4))
    d.perhaps([length] * batch, np.int32)
    d.outputs = 3 if d.name == "LSTM" else 2
    for _ in range(d.outputs - 1):
        d.data([senses, batch, size], low=-4, high=4) if d.often() else d.omit()


@recipe("Reshape")
def reshape(d):
    shape = d.data(d.shape(1))
    new = d.pick(shape[::-1], [prod(shape)], [1, *shape], shape)
    d.stored([d.pick(size, size, size, -1, 0) for size in new])
    d.flags("allowzero")


@recipe("Squeeze", "Unsqueeze")
def squeeze(d):
    shape = d.data([d.pick(1, 1, 2) for _ in range(d.between(0, 4))])
    if d.name == "Unsqueeze":
        d.listed("axes", d.axes(len(shape) + 1))
    elif d.often():
        d.listed("axes", [axis for axis in d.axes(len(shape)) if shape[axis] == 1])


@recipe("Transpose", "Shape")
def transpose(d):
    rank = len(d.data(d.shape()))
    d.vary(perm=d.rng.sample(range(rank), rank), start=d.between(-5, 5), end=d.between(-5, 5))


@recipe("Concat")
def concat(d):
    shape = d.shape(1)
    d.set(axis=(axis := d.axis(len(shape))))
    for _ in range(d.between(1, 3)):
        shape[axis] = d.between(0, 3)
        d.data([*shape])


@recipe("Expand", "Tile")
def expand(d):
    shape = d.shape()
    if d.name == "Tile":
        d.stored([d.between(1, 2) for _ in d.data(shape)])
    else:
        d.data(d.stretchable(shape))
        d.stored(d.stretchable(shape))


@recipe("Slice")
def sliced(d):
    rank = len(d.data(d.shape(1)))
    axes = d.axes(rank) or [0]
    far = (BIGGEST, -BIGGEST, -BIGGEST - 1, 2**31 - 1, -(2**31), 10**9)
    for name in ("starts", "ends"):
        d.listed(name, [d.between(-5, 5) if d.often() else d.pick(*far) for _ in axes])
    d.listed("axes", axes)
    if d.opset >= 10:
        d.perhaps([d.pick(1, 2, -1, -1, -2) for _ in axes])


def _parts(d, length):
    cuts = sorted(d.between(0, length) for _ in range(d.between(0, 2)))
    return np.diff([0, *cuts, length]).tolist()


@recipe("Split")
def split(d):
    shape = d.data([d.between(1, 7), *d.shape(0, 1)])
    d.set(axis=(axis := d.axis(len(shape))))
    d.outputs = len(parts := _parts(d, shape[axis]))
    d.listed("split", parts) if d.often(0.5) else d.set(num_outputs=d.outputs)


@recipe("Pad")
def pad(d):
    rank = len(d.data(d.shape(1)))
    axes = d.axes(rank) if d.opset >= 18 and d.often(0.4) else None
    d.listed("pads", [d.between(d.pick(-2, 0), 3) for _ in range(2 * len(axes or range(rank)))])
    modes = ("constant", "reflect", "edge", "wrap" if d.opset >= 19 else "edge")
    d.vary(mode=d.pick(*modes), value=d.number())
    if d.opset >= 11:
        d.data([]) if d.often() else d.omit()
    if axes:
        d.stored(axes)


@recipe("Trilu")
def trilu(d):
    d.data(d.shape(2))
    d.perhaps(d.between(-4, 4))
    d.flags("upper")


@recipe("DepthToSpace", "SpaceToDepth")
def blocks(d):
    side, (n, c, h, w) = d.between(1, 2), (d.between(1, 2) for _ in range(4))
    d.data([n, c * side**2, h, w] if d.name == "DepthToSpace" else [n, c, h * side, w * side])
    d.set(blocksize=side)
    d.vary(mode=d.pick("DCR", "CRD"))


@recipe("Gather", "GatherElements", "ScatterElements")
def gather(d):
    shape = d.data(d.shape(1))
    d.set(axis=(axis := d.axis(len(shape))))
    places = d.shape(0, 2) if d.name == "Gather" else [d.between(1, size) for size in shape]
    indices = d.values(places, d.pick(np.int32, np.int64), -shape[axis], shape[axis] - 1)
    d.given(indices) if "Gather" in d.name and d.often(0.4) else d.stored(indices)
    if d.name == "ScatterElements":
        d.data(places)
        d.vary(reduction=d.pick("none", "add", "mul", "max", "min"))


@recipe("GatherND", "ScatterND")
def gather_nd(d):
    shape = d.data(d.shape(1))
    batch = d.between(0, len(shape) - 1) if d.has("batch_dims") else 0
    depth, leading = d.between(1, len(shape) - batch), [*shape[:batch], *d.shape(0, 2)]
    columns = [d.values(leading, np.int64, -n, n - 1) for n in shape[batch : batch + depth]]
    d.stored(np.stack(columns, -1))
    d.set(batch_dims=batch)
    if d.name == "ScatterND":
        d.data([*leading, *shape[depth:]])
        d.vary(reduction=d.pick("none", "add", "mul", "max", "min"))


@recipe("OneHot")
def one_hot(d):
    kinds = [d.pick(np.float32, np.int64)] * 3
    kinds[d.between(0, 2)] = d.pick(np.float32, np.int64, np.int32)
    d.vary(axis=d.axis(len(d.data(d.shape(1, 2), kinds[0], low=-6, high=6)) + 1))
    d.stored(d.pick(3, [4], 2.5), kinds[1])
    d.stored(d.values([2], kinds[2]))


@recipe("NonZero")
def non_zero(d):
    d.stored(d.values(d.shape(), low=-1, high=1))


def _graph(nodes, inputs, outputs):
    values = [helper.make_tensor_value_info(*item) for item in inputs]
    return helper.make_graph(
        nodes, "body", values, list(map(helper.make_empty_tensor_value_info, outputs))
    )


@recipe("If")
def branch(d):
    d.stored(d.pick(True, False, [True]), np.bool_)
    d.feed["x"] = d.values(d.shape(), np.float32)
    for side, name in (("then", "Relu"), ("else", "Neg")):
        d.set(**{f"{side}_branch": _graph([helper.make_node(name, ["x"], [side])], [], [side])})


@recipe("Loop")
def loop(d):
    d.opset = max(d.opset, 9)
    d.stored(d.between(-1, 4))
    d.perhaps(d.often(0.9), np.bool_)
    shape, d.outputs = d.data(d.shape(), np.float32), 2
    d.constants["most"] = np.array(d.between(0, 5))
    nodes = [
        d.pick(("Less", ["turn", "most"], ["again"]), ("Identity", ["going"], ["again"])),
        *[("Add", ["state", "state"], ["next"]), ("Neg", ["state"], ["item"])],
    ]
    inputs = [("turn", T.INT64, []), ("going", T.BOOL, []), ("state", T.FLOAT, shape)]
    d.set(body=_graph([helper.make_node(*n) for n in nodes], inputs, ["again", "next", "item"]))


@recipe("Scan")
def scan(d):
    shape, d.outputs = d.data(d.shape(0, 2), np.float32), 2
    axis = d.between(0, len(shape))
    d.data([*shape[:axis], d.between(1, 3), *shape[axis:]], np.float32)
    nodes = [("Sub", ["item", "state"], ["next"]), ("Relu", ["next"], ["out"])]
    inputs = [(name, T.FLOAT, shape) for name in ("state", "item")]
    d.set(body=_graph([helper.make_node(*n) for n in nodes], inputs, ["next", "out"]))
    d.set(num_scan_inputs=1, scan_input_axes=[axis - d.pick(0, len(shape) + 1)])
    d.vary(scan_input_directions=[d.between(0, 1)], scan_output_directions=[d.pick(0, 0, 1)])
    d.vary(scan_output_axes=[d.axis(len(shape) + 1)])


@recipe(*(f"Sequence{name}" for name in ("At", "Construct", "Empty", "Insert", "Length")))
@recipe("ConcatFromSequence")
def sequence(d):
    shape, d.kind = d.shape(1), d.pick(np.float32, np.int64)
    for _ in range(0 if d.name == "SequenceEmpty" else d.between(1, 3)):
        d.data(shape)
    if d.name not in ("SequenceConstruct", "SequenceEmpty"):
        d.before, d.inputs = [helper.make_node("SequenceConstruct", d.inputs, ["s"])], ["s"]
        d.inputs += [""] * 3  # so that later names are new
    if d.name == "SequenceInsert":
        d.data(shape)
    if d.name == "SequenceAt" or (d.name == "SequenceInsert" and d.often()):
        d.stored(d.between(-4, 4))
    d.inputs = [name for name in d.inputs if name]
    d.set(axis=d.axis(len(shape)))
    d.flags("new_axis")
    if d.name == "SequenceEmpty":
        d.after = helper.make_node("SequenceLength", ["y0"], ["z"])


@recipe("SplitToSequence")
def split_to_sequence(d):
    shape = d.data([d.between(1, 7), *d.shape(0, 1)])
    d.set(axis=(axis := d.axis(len(shape))))
    d.perhaps(d.pick(_parts(d, shape[axis]), d.between(1, 3), 1))
    d.flags("keepdims")


def _scale(d, kind, shape=()):
    """Powers of two keep a runtime's arithmetic exact, and make ties common."""
    d.stored(np.asarray(2.0 ** d.values(list(shape), np.int64, -2, 1), np.float32))
    d.stored(d.values(list(shape), kind, -5, 5))


def _quantised(d, shape, kind, along=()):
    d.data(shape, kind)
    _scale(d, kind, d.pick((), along))


@recipe(
    *(f"{domain}{name}uantizeLinear" for domain in ("", "com.microsoft.") for name in ("Q", "Deq"))
)
def quantise(d):
    kind = d.pick(np.uint8, np.int8, *([np.int16, np.uint16] if d.opset >= 21 else []))
    shape = d.data(d.shape(1), np.float32 if d.name[0] == "Q" else kind)
    axis, block = d.axis(len(shape)), d.between(1, 3) if not d.domain and d.often(0.3) else 0
    d.set(axis=axis)
    if block and d.has("block_size"):
        d.set(block_size=block)
        shape = [*shape]
        shape[axis] = -(-shape[axis] // block)
        _scale(d, kind, shape)
    else:
        _scale(d, kind, d.pick((), (1,), (shape[axis],) if d.has("axis") else ()))
    if d.often(0.2):
        d.inputs.pop()
    if d.name[0] == "Q" and not d.domain:
        d.vary(output_dtype=helper.np_dtype_to_tensor_dtype(np.dtype(kind)))


@recipe("DynamicQuantizeLinear")
def dynamic_quantise(d):
    """The span is 255 quarters, or nothing, so that the scale is exact."""
    low, d.outputs = d.between(-255, 0), 3
    values = d.values([4], low=low, high=low + 255)
    d.given(np.append(values, [low / 4, (low + 255) / 4]) * d.pick(0, 1, 1, 1), np.float32)


@recipe("MatMulInteger", "ConvInteger")
def integer_product(d):
    m, k, n = d.shape(3, 3)
    shapes = _convolution(d)[:2] if d.name == "ConvInteger" else ([m, k], [k, n])
    kinds = d.pick((np.uint8, np.uint8), (np.int8, np.int8), (np.uint8, np.int8))
    for shape, kind in zip(shapes, kinds, strict=True):
        d.data(shape, kind, low=-9, high=9)
    each = ([], shapes[1][:1]) if d.name == "ConvInteger" else ([m], [n])
    for shape, kind in zip(each, kinds, strict=True):
        d.perhaps(d.values(d.pick([], [], shape), kind, -5, 5))


@recipe("QLinearConv", "QLinearMatMul", "com.microsoft.QGemm")
def quantised_product(d):
    kind, (m, k, n) = d.pick(np.uint8, np.int8), d.shape(3, 3)
    a, b, each = [m, k], [k, n], [n]
    if d.name == "QLinearConv":
        a, b, each = _convolution(d)
    elif d.name == "QGemm":
        a, b, (_, *each) = _gemm_shapes(d)
        d.vary(alpha=d.pick(0.5, 2.0))
    for shape, along in ((a, ()), (b, each)):
        d.data(shape, kind, low=-9, high=9)
        _scale(d, kind, d.pick((), along))
    if d.name == "QGemm":
        d.perhaps(d.values(each, np.int32, -9))
    if d.name != "QGemm" or d.often():
        _scale(d, kind)
    if d.name == "QLinearConv":
        d.perhaps(d.values(each, np.int32, -9))


_QLINEAR = ["Add", "Mul", "Sigmoid", "LeakyRelu", "Softmax", "AveragePool", "GlobalAveragePool"]


@recipe(*(f"com.microsoft.QLinear{name}" for name in _QLINEAR))
def quantised_operator(d):
    kind, shape = d.pick(np.uint8, np.int8), d.shape(4 if "Pool" in d.name else 1, 4)
    if d.name == "QLinearAveragePool":
        shape, kernel = _window(d, d.between(1, 2))
        d.attributes.pop("dilations", None)
        d.set(kernel_shape=kernel)
        d.flags("ceil_mode", "count_include_pad")
    _quantised(d, shape, kind)
    if d.name in ("QLinearAdd", "QLinearMul"):
        _quantised(d, d.stretchable(shape), kind)
    _scale(d, kind)
    if d.name == "QLinearLeakyRelu":
        d.set(alpha=d.number())
    if d.name == "QLinearSoftmax":
        d.constants["c3"] = np.array(d.pick(1 / 256, 1 / 128), np.float32)
        d.constants["c4"] = np.array(np.iinfo(kind).min + d.pick(0, 0, 3), kind)
        d.set(opset=d.pick(11, 13))
        d.vary(axis=d.axis(len(shape)))


@recipe("com.microsoft.QLinearConcat")
def quantised_concat(d):
    kind, shape = d.pick(np.uint8, np.int8), d.shape(1)
    _scale(d, kind)
    d.set(axis=d.axis(len(shape)))
    for _ in range(d.between(1, 3)):
        _quantised(d, shape, kind)


def _samples(d):
    return d.data([*d.pick([], [d.between(1, 4)], [3]), d.between(1, 3)], low=-4, high=4)[-1]


def _transform(d):
    if "Classifier" in d.name or d.often(0.1):
        d.vary(post_transform=d.pick("NONE", "LOGISTIC", "SOFTMAX"))


def _labels(d, name):
    count, d.outputs = d.between(2, 3), 2
    labels = d.pick(list(range(count)), d.rng.sample(range(-2, 9), count))
    d.set(**{name: labels} if d.often() else {"classlabels_strings": list("012"[:count])})
    return count


@recipe("ai.onnx.ml.Scaler", "ai.onnx.ml.Normalizer", "ai.onnx.ml.Imputer")
def preprocessing(d):
    count = d.pick(1, _samples(d))
    d.set(offset=d.numbers(count), scale=d.numbers(count), norm=d.pick("MAX", "L1", "L2"))
    d.set(imputed_value_floats=d.numbers(count), replaced_value_float=d.pick(np.nan, np.nan, 0.0))


@recipe("ai.onnx.ml.ArrayFeatureExtractor")
def feature_extractor(d):
    width = d.data(d.shape(1))[-1]
    d.data(d.shape(0, 2), np.int64, low=d.pick(0, 0, -1), high=width - 1)


@recipe("ai.onnx.ml.OneHotEncoder")
def one_hot_encoder(d):
    d.data(d.shape(1, 2), low=-6, high=6)
    d.set(cats_int64s=[d.between(-2, 3) for _ in range(3)])
    d.flags("zeros")


@recipe("ai.onnx.ml.LinearRegressor", "ai.onnx.ml.LinearClassifier")
def linear_model(d):
    width = _samples(d)
    count = _labels(d, "classlabels_ints") if "Classifier" in d.name else d.between(1, 3)
    count = d.pick(count, count, 1)
    d.set(coefficients=d.numbers(width * count), targets=count)
    d.set(intercepts=d.numbers(d.pick(count, count, count, 1, 0)))
    d.flags("multi_class")
    _transform(d)


@recipe("ai.onnx.ml.SVMRegressor")
def support_vectors(d):
    width, count = _samples(d), d.between(0, 3)
    d.set(n_supports=count, support_vectors=d.numbers(count * width), rho=d.numbers(1))
    d.set(
        coefficients=d.numbers(count or width), kernel_params=[0.25, d.number(), d.pick(2.0, 3.0)]
    )
    d.vary(kernel_type=d.pick("LINEAR", "POLY", "RBF", "SIGMOID"))
    d.flags("one_class")
    _transform(d)


@recipe("ai.onnx.ml.TreeEnsembleRegressor", "ai.onnx.ml.TreeEnsembleClassifier")
def trees(d):
    width, is_classifier = _samples(d), "Classifier" in d.name
    count = _labels(d, "classlabels_int64s") if is_classifier else d.between(1, 3)
    targets, low = d.pick([0], [count - 1], range(count), range(count)), d.pick(-4, 0)
    is_sparse, nodes, leaves = d.often(0.3), [], []
    for tree in range(d.between(1, 3)):
        tests = d.between(0, 3)
        for node in range(2 * tests + 1):
            mode = f"BRANCH_{d.pick('LEQ', 'LEQ', 'LT', 'GTE', 'GT', 'EQ', 'NEQ')}"
            children = d.rng.sample([2 * node + 1, 2 * node + 2], 2) if node < tests else [0, 0]
            test = [mode if node < tests else "LEAF", d.between(0, width - 1), d.number()]
            nodes.append([tree, node, *test, *children])
            chosen = [d.pick(*targets) for _ in range(d.between(1, 2))] if is_sparse else targets
            leaves += [[tree, node, k, d.between(low, 4) / 4] for k in chosen if node >= tests]
    columns = "treeids", "nodeids", "modes", "featureids", "values", "truenodeids", "falsenodeids"
    d.set(**{f"nodes_{name}": [row[k] for row in nodes] for k, name in enumerate(columns)})
    prefix, columns = (
        "class" if is_classifier else "target",
        ("treeids", "nodeids", "ids", "weights"),
    )
    d.set(**{f"{prefix}_{name}": [row[k] for row in leaves] for k, name in enumerate(columns)})
    d.set(n_targets=count)
    d.vary(
        base_values=d.numbers(d.pick(count, count, 1)), aggregate_function=d.pick("SUM", "AVERAGE")
    )
    _transform(d)
