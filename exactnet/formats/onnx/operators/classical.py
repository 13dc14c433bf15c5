"""The domain ai.onnx.ml, in which scikit-learn's linear models, trees and scalers are written."""

import math
from collections.abc import Callable
from functools import partial

from gmpy2 import mpq

from ....errors import BadInput
from ....kernel.arithmetic.numbers import ONE, ZERO
from ..affine import Element, total
from ..call import Call, Operator
from ..gates import NODE_TERMS, Gates
from ..messages import TensorProto as T
from ..tensors import Tensor
from .arithmetic import real_power
from .indexing import gather
from .logic import COMPARISONS
from .matrices import multiply
from .normalisation import divided_by_norm
from .reductions import first_greatest, reduced, softmax

_BRANCHES: dict[bytes, Callable[[Gates, Element], Element]] = {
    b"BRANCH_LEQ": COMPARISONS["LessOrEqual"],
    b"BRANCH_LT": COMPARISONS["Less"],
    b"BRANCH_GTE": COMPARISONS["GreaterOrEqual"],
    b"BRANCH_GT": COMPARISONS["Greater"],
    b"BRANCH_EQ": Gates.is_zero,
    b"BRANCH_NEQ": lambda gates, z: 1 - gates.is_zero(z),
}


def _samples(call: Call) -> Tensor:
    """The input as a matrix, with one row for each sample."""
    if call[0].rank not in (1, 2):
        raise BadInput("its input must be a vector or a matrix")
    return call[0].reshaped(-1, call[0].shape[-1]).typed(T.FLOAT)


def _plus(call: Call, x: Tensor, offsets: Tensor) -> Tensor:
    if offsets.size not in (0, x.shape[1]):
        raise BadInput(f"it has {offsets.size} offset(s) for {x.shape[1]} score(s)")
    return call.map(lambda z, offset: z + offset, x, offsets) if offsets.size else x


def _transformed(call: Call, scores: Tensor) -> Tensor:
    transform = call.choice("post_transform", "NONE", "LOGISTIC", "SOFTMAX")
    if transform == "NONE":
        return scores
    if transform == "LOGISTIC":
        return call.map(partial(call.gates.apply, "sigmoid"), scores)
    return call.along(partial(softmax, call.gates), scores, [1])


def _regression(call: Call, scores: Tensor) -> Tensor:
    call.choice("post_transform", "NONE")  # runtimes disagree on the others
    return scores


def _labels(call: Call, name: str) -> Tensor:
    if strings := call.listed("classlabels_strings", bytes):
        if len(set(strings)) < len(strings):
            raise BadInput("a label is listed twice")
        return Tensor.from_numbers(range(len(strings)), T.STRING)
    return Tensor.from_numbers(call.listed(name, int), T.INT64)


def _winners(call: Call, labels: Tensor, scores: Tensor) -> Tensor:
    if scores.shape[1] != labels.size:
        raise BadInput(f"it has {labels.size} labels for {scores.shape[1]} scores")
    best = reduced(call, lambda gates, row: gates.index_of(first_greatest(gates, row)), scores, [1])
    return gather(call, labels, best.reshaped(-1).typed(T.INT64), 0)


def _linear_scores(call: Call) -> Tensor:
    x = _samples(call)
    weights = call.numbers("coefficients").reshaped(-1, x.shape[1])
    return _plus(
        call, multiply(call, x, weights.holding(weights.values.T)), call.numbers("intercepts")
    )


def _linear_regressor(call: Call) -> Tensor:
    scores = _linear_scores(call)
    return _regression(call, scores.reshaped(scores.shape[0], call.integer("targets", 1)))


def _linear_classifier(call: Call) -> list[Tensor]:
    scores = _linear_scores(call)
    return [_winners(call, _labels(call, "classlabels_ints"), scores), _transformed(call, scores)]


def _svm_regressor(call: Call) -> Tensor:
    x, gates, count = _samples(call), call.gates, call.integer("n_supports", 0)
    kind = call.choice("kernel_type", "LINEAR", "POLY", "RBF", "SIGMOID")
    gamma, offset, degree = call.numbers("kernel_params").elements or [ZERO] * 3
    vectors = call.numbers("support_vectors").reshaped(count, x.shape[1])
    if count and kind == "RBF":
        gaps = call.map(lambda z, v: gates.shared(z) - v, x.reshaped(-1, 1, x.shape[1]), vectors)
        distances = reduced(call, Gates.squares, gaps, [2]).reshaped(-1, count)
        x = call.map(lambda z: gates.apply("exp", z * -gamma), distances)
    elif count:
        kernels: dict[str, Callable[[Element], Element]] = {
            "LINEAR": lambda z: z,
            "POLY": lambda z: real_power(gates, z * gamma + offset, degree),
            "SIGMOID": lambda z: gates.apply("tanh", z * gamma + offset),
        }
        x = call.map(kernels[kind], multiply(call, x, vectors.holding(vectors.values.T)))
    y = _plus(
        call, multiply(call, x, call.numbers("coefficients").reshaped(-1, 1)), call.numbers("rho")
    )
    if call.integer("one_class", 0):
        y = call.map(lambda z: gates.is_positive(z) * 2 - 1, y)
    return _regression(call, y)


def _floats(call: Call, name: str) -> Tensor:
    """Doubles come in an attribute of their own."""
    wide = f"{name}_as_tensor"
    tensor = call.tensor(wide) if wide in call.attributes else call.numbers(name)
    tensor.constants(name)
    return tensor


class _Forest:
    def __init__(self, call: Call, prefix: str, count: int) -> None:
        """`count` is the number of targets or classes."""
        self._call, self._count = call, count
        keys = list(
            zip(*(call.listed(f"nodes_{k}ids", int) for k in ("tree", "node")), strict=True)
        )
        columns = [call.listed(f"nodes_{k}ids", int) for k in ("feature", "truenode", "falsenode")]
        modes, values = call.listed("nodes_modes", bytes), _floats(call, "nodes_values").elements
        self._nodes = dict(zip(keys, zip(modes, values, *columns, strict=True), strict=True))
        if len(self._nodes) < len(keys) or min(columns[0], default=0) < 0:
            raise BadInput("a node is listed twice, or tests a negative feature")
        self.roots = {tree: (tree, node) for tree, node in reversed(keys)}  # a tree's first node
        self._leaves: dict[tuple[int, int], list[tuple[int, mpq]]] = {
            key: [] for key, mode in zip(keys, modes, strict=True) if mode == b"LEAF"
        }
        self.weights = _floats(call, f"{prefix}_weights").elements
        places = [call.listed(f"{prefix}_{k}ids", int) for k in ("tree", "node", "")]
        for tree, node, target, weight in zip(*places, self.weights, strict=True):
            if (tree, node) not in self._leaves or not 0 <= target < count:
                raise BadInput(f"a weight of node {node} of tree {tree} has no leaf or no target")
            self._leaves[tree, node].append((target, weight))
        is_repeated = any(len(leaf) > 1 for leaf in self._leaves.values())
        call.refuse_if(count == 1 and is_repeated, "several weights for a leaf's one target")

    def scores_every_target(self) -> bool:
        """Whether each has a tree in which every leaf names it. onnxruntime skips any other."""
        named: dict[int, set[int]] = {}
        for (tree, _), leaf in self._leaves.items():
            targets = {target for target, _ in leaf}
            named[tree] = named.get(tree, targets) & targets
        return len(set().union(*named.values())) == self._count

    def has_positive_winner(self) -> bool:
        silent = {tree for (tree, _), leaf in self._leaves.items() if not any(w for _, w in leaf)}
        return min(self.weights, default=0) >= 0 and len(silent) < len(self.roots)

    def sums(self) -> Tensor:
        """For each sample and target, the sum over the trees of the weight at the leaf reached."""
        call = self._call
        return call.along(
            self._sums, call.map(call.gates.shared, _samples(call)), [1], [self._count]
        )

    def _sums(self, sample: list[Element]) -> list[Element]:
        gates = self._call.gates
        summands: list[list[Element]] = [[] for _ in range(self._count)]
        waiting: list[tuple[tuple[int, int], Element]] = [(key, ONE) for key in self.roots.values()]
        while waiting:
            key, is_reached = waiting.pop()
            gates.charge(NODE_TERMS)
            if key in self._leaves:
                for target, weight in self._leaves[key]:
                    summands[target].append(is_reached * weight)
                continue
            if key not in self._nodes or self._nodes[key][0] not in _BRANCHES:
                raise BadInput(f"node {key[1]} of tree {key[0]} is missing, or has an unknown mode")
            mode, threshold, feature, if_true, if_false = self._nodes[key]
            passes = gates.all_of([is_reached, _BRANCHES[mode](gates, sample[feature] - threshold)])
            fails = gates.shared(is_reached - passes)
            waiting += [((key[0], if_true), passes), ((key[0], if_false), fails)]
        return list(map(total, summands))


def _tree_regressor(call: Call) -> Tensor:
    count, base = call.integer("n_targets"), _floats(call, "base_values")
    forest = _Forest(call, "target", count)
    is_skipped = count > 1 and any(base.elements) and not forest.scores_every_target()
    call.refuse_if(is_skipped, "the base value of a target that the leaves do not name")
    sums = forest.sums()
    if call.choice("aggregate_function", "SUM", "AVERAGE") == "AVERAGE":
        sums = call.map(lambda z: z / max(len(forest.roots), 1), sums)
    return _regression(call, _plus(call, sums, base))


def _tree_classifier(call: Call) -> list[Tensor]:
    labels, base = _labels(call, "classlabels_int64s"), _floats(call, "base_values")
    forest = _Forest(call, "class", labels.size)
    if labels.size > 2:
        is_plain = base.size or forest.scores_every_target() or forest.has_positive_winner()
        call.refuse_if(not is_plain, "whether a class that the leaves do not name can win")
        scores = _plus(call, forest.sums(), base)
        return [_winners(call, labels, scores), _transformed(call, scores)]
    # Two classes share one score. It is a probability if no weight is negative, or else a margin.
    is_probability = min(forest.weights, default=0) >= 0
    transform = call.choice("post_transform", "NONE", "LOGISTIC", "SOFTMAX")
    is_shared = labels.size == 2 and set(call.listed("class_ids", int)) == {0} and base.size <= 1
    call.refuse_if(not is_shared, "two classes that each have a score")
    is_plain = transform == "NONE" or (transform == "LOGISTIC" and not is_probability)
    call.refuse_if(not is_plain, f"{transform} of the one score of two classes")
    sums, both = forest.sums(), ONE if is_probability else ZERO
    score = _plus(call, sums.holding(sums.values[:, :1]), base)
    scores = call.along(lambda row: [both - row[0], row[0]], score, [1], [2])
    return [_winners(call, labels, scores), _transformed(call, scores)]


def _scaler(call: Call) -> Tensor:
    parameters = call.numbers("offset"), call.numbers("scale")
    return call.map(lambda z, offset, scale: (z - offset) * scale, call[0], *parameters).typed(
        T.FLOAT
    )


def _normalizer(call: Call) -> Tensor:
    norm = call.choice("norm", "MAX", "L1", "L2").title()
    return divided_by_norm(call, _samples(call), norm, 1).reshaped(*call[0].shape)


def _binarizer(call: Call) -> Tensor:
    threshold = call.number("threshold", 0)
    return call.map(lambda z: call.gates.is_positive(z - threshold), call[0])


def _imputer(call: Call) -> Tensor:
    if call[0].is_integer or not math.isnan(call.attribute("replaced_value_float", float, 0.0)):
        raise BadInput("it is read only where it replaces NaN, which no real number is")
    return call[0]


def _array_feature_extractor(call: Call) -> Tensor:
    x = call[0].reshaped(1, -1) if call[0].rank == 1 else call[0]
    if any(isinstance(index, mpq) and index < 0 for index in call[1].elements):
        raise BadInput("an index is negative")
    return gather(call, x, call[1].reshaped(-1), x.axis(-1))


def _one_hot_encoder(call: Call) -> Tensor:
    x, gates, categories = call[0], call.gates, call.listed("cats_int64s", int)

    def row(single: list[Element]) -> list[Element]:
        whole = gates.shared(single[0] if x.is_integer else gates.apply("trunc", single[0]))
        return [gates.equals_each(whole, range(k, k + 1))[0] for k in categories]

    if len(set(categories)) < len(categories):
        raise BadInput("a category is listed twice")
    if not call.integer("zeros", 1):
        raise BadInput("zeros=0 is not supported")
    return call.along(row, x.reshaped(*x.shape, 1), [x.rank], [len(categories)]).typed(T.FLOAT)


_LABELS = ("classlabels_int64s", "classlabels_strings")
_STATISTICS = ("nodes_hitrates", "nodes_hitrates_as_tensor", "nodes_missing_value_tracks_true")
_OPERATORS = {
    "ArrayFeatureExtractor": Operator(_array_feature_extractor, "anything"),
    "Binarizer": Operator(_binarizer),
    "Imputer": Operator(_imputer, ignores=("imputed_value_floats",)),
    "LinearClassifier": Operator(_linear_classifier, ignores=("multi_class",)),
    "LinearRegressor": Operator(_linear_regressor),
    "Normalizer": Operator(_normalizer),
    "OneHotEncoder": Operator(_one_hot_encoder),
    "SVMRegressor": Operator(_svm_regressor),
    "Scaler": Operator(_scaler),
    "TreeEnsembleClassifier": Operator(_tree_classifier, ignores=_STATISTICS),
    "TreeEnsembleRegressor": Operator(_tree_regressor, ignores=_STATISTICS),
    "ZipMap": Operator(lambda call: call[0], ignores=_LABELS),  # the values, in the labels' order
}
OPERATORS = {f"ai.onnx.ml.{name}": operator for name, operator in _OPERATORS.items()}
