"""Each operator, drawn at random, means what onnxruntime computes or is refused by name."""

import math
from collections import Counter
from pathlib import Path
from random import Random

import onnx.printer
import onnxruntime

from exactnet.errors import BadInput
from exactnet.formats.onnx.model import read_model
from exactnet.formats.onnx.operators import OPERATORS

from .onnx_recipes import RECIPES, Draw
from .reference import expect


def run_by_runtime(proto, feed):
    """Each output tensor, or None if onnxruntime does not run the model."""
    onnxruntime.set_default_logger_severity(4)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        results = onnxruntime.InferenceSession(proto.SerializeToString(), options).run(None, feed)
    except Exception:
        return None
    # The recipes' string labels spell their own positions.
    tensors = [t for result in results for t in (result if isinstance(result, list) else [result])]
    return [t.astype(int) if t.dtype == object else t for t in tensors]


def compare_operator(operator, seed):
    """What became of one draw. A difference raises, and shows the model."""
    draw = Draw(operator, Random(f"{operator} {seed}"))
    RECIPES[operator](draw)
    proto = draw.model()
    try:
        network = read_model(proto.SerializeToString(), Path())
    except BadInput as refusal:
        expect("node" in str(refusal), f"{refusal} names no operator")
        return "refused"
    expected = run_by_runtime(proto, draw.feed)
    if expected is None:
        return "not run by onnxruntime"
    wanted = [y for tensor in expected for y in tensor.ravel().tolist()]
    is_defined = all(math.isfinite(y) for y in wanted)
    try:
        found = network([x for array in draw.feed.values() for x in (array + 0).ravel().tolist()])
        found = found if len(network.outputs) > 1 else [found]
    except BadInput:
        found = None
    if found is None:
        agrees = not is_defined or _is_past_a_float(operator, draw, expected[0])
    else:
        shapes = [port.shape for port in network.signature.outputs]
        agrees = shapes == [t.shape for t in expected] and all(map(_is_close, found, wanted))
    if not agrees:
        shown = [onnx.printer.to_text(proto), draw.feed, expected, network.signature.outputs, found]
        expect(False, "\n".join(map(str, [f"{operator}, seed {seed}:", *shown])))
    return "undefined in both" if found is None else "agree"


def _is_past_a_float(operator, draw, result):
    """Large integers have no value in the operators that onnxruntime computes through floats."""
    arrays = [*draw.feed.values(), *draw.constants.values(), result]
    is_large = any((abs(array.astype(float)) > 2**14).any() for array in arrays)
    return OPERATORS[operator].via and result.dtype.kind in "iu" and is_large


def _is_close(ours, theirs):
    """An integer must be exactly right."""
    if isinstance(theirs, int):
        return ours == theirs
    middle = sum(ours) / 2 if isinstance(ours, tuple) else ours
    return math.isclose(middle, theirs, rel_tol=1e-4, abs_tol=1e-4)


def onnx_operators(rng, count):
    first = rng.randrange(10**9)
    seeds = range(first, first + count)
    return Counter(compare_operator(operator, seed) for operator in RECIPES for seed in seeds)
