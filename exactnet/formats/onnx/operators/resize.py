"""Resize and Upsample, one axis at a time."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq, mpz

from ....errors import BadInput
from ....kernel.arithmetic.numbers import HALF, ONE, ZERO, ceiling, floor
from ..affine import Element, total
from ..call import Call, Operator
from ..messages import TensorProto
from ..tensors import Tensor, element_count, nearest_float


class _Axis(NamedTuple):
    old: int
    new: int
    scale: mpq
    # The runtime's rounding, to float32, where it decides which element is nearest.
    rounded: Callable[[mpq], mpq]

    def centred(self, x: int) -> mpq:
        return self.rounded((x + HALF) / self.scale) - HALF


# Where element x of the result lies in the input.
_COORDINATES: dict[str, Callable[[_Axis, int], mpq]] = {
    "half_pixel": _Axis.centred,
    "half_pixel_symmetric": lambda a, x: a.centred(x) + (a.old - a.new / a.scale) / 2,
    "pytorch_half_pixel": lambda a, x: a.centred(x) if a.new > 1 else ZERO,
    "tf_half_pixel_for_nn": lambda a, x: a.centred(x) + HALF,
    "align_corners": lambda a, x: mpq(x * (a.old - 1), max(a.new - 1, 1)),
    "asymmetric": lambda a, x: a.rounded(x / a.scale),
}
_TIE = mpq(1, 10**6)  # onnxruntime takes a coordinate this near to a half for a tie
_DOUBT = mpq(1, 10**3)  # more than rounding can move a coordinate
_NEAREST: dict[str, Callable[[mpq], mpz]] = {
    "round_prefer_floor": lambda x: ceiling(x - HALF - _TIE),
    "round_prefer_ceil": lambda x: floor(x + HALF + _TIE),
    "floor": floor,
    "ceil": ceiling,
}


def _single(value: mpq) -> mpq:
    return nearest_float(value, TensorProto.FLOAT)


def _cubic(distance: mpq, a: mpq) -> mpq:
    if distance <= 1:
        return ((a + 2) * distance - (a + 3)) * distance**2 + 1
    return (((distance - 5) * distance + 8) * distance - 4) * a


def _targets(call: Call, is_old: bool, is_nearest: bool) -> dict[int, _Axis]:
    x = call[0]
    if "scales" in call.attributes:
        scales: Tensor | None = call.numbers("scales")
    else:
        _roi, scales = call.optional(1), call.optional(1 if is_old else 2)
    sizes, listed = call.optional(3), call.integers("axes")
    axes = list(map(x.axis, listed or range(x.rank)))
    if not x.size:
        raise BadInput("its input is empty")
    rounded = _single if is_nearest else mpq
    if sizes is not None and sizes.size:
        pairs = zip(axes, sizes.integers("the sizes"), strict=True)
        return {
            k: _Axis(x.shape[k], new, rounded(mpq(new, x.shape[k])), rounded) for k, new in pairs
        }
    if scales is None or min(scales.constants("the scales"), default=ZERO) <= 0:
        raise BadInput("it needs sizes, or positive scales")
    return {
        k: _Axis(x.shape[k], int(_single(x.shape[k] * scale)), scale, rounded)
        for k, scale in zip(axes, scales.elements, strict=True)
    }


def _resize(call: Call, *, is_old: bool) -> Tensor:
    x, mode = call[0], call.choice("mode", "nearest", "linear", "cubic")
    transform = call.choice("coordinate_transformation_mode", *_COORDINATES)
    coordinate = _COORDINATES["asymmetric" if is_old else transform]
    nearest, a = call.choice("nearest_mode", *_NEAREST), call.number("cubic_coeff_a", -0.75)
    inside_only = call.integer("exclude_outside", 0)
    call.choice("keep_aspect_ratio_policy", "stretch")
    if call.integer("antialias", 0) or (x.is_integer and mode != "nearest"):
        raise BadInput("antialias, and the interpolation of integers, are not supported")

    def taps(axis: _Axis, position: int) -> list[tuple[int, mpq]]:
        at = coordinate(axis, position)
        if mode == "nearest":
            rounding = ("ceil" if axis.scale < 1 else "floor") if is_old else nearest
            if transform == "half_pixel_symmetric" and axis.new != axis.old * axis.scale:
                sides = {_NEAREST[rounding](at + shift) for shift in (-_DOUBT, _DOUBT)}
                call.refuse_if(len(sides) > 1, f"the nearest element under {transform}")
            weights = {int(_NEAREST[rounding](at)): ONE}
        elif mode == "linear":
            weights = {k: 1 - abs(at - k) for k in range(floor(at), floor(at) + 2)}
        else:
            weights = {k: _cubic(abs(at - k), a) for k in range(floor(at) - 1, floor(at) + 3)}
        if inside_only and mode != "nearest":
            weights = {k: weight for k, weight in weights.items() if 0 <= k < axis.old}
        whole = sum(weights.values())
        return [(min(max(k, 0), axis.old - 1), w / whole) for k, w in weights.items()]

    targets = _targets(call, is_old, mode == "nearest")
    is_copied = all(axis.new == axis.old for axis in targets.values())  # by onnxruntime
    for number, axis in targets.items():
        if axis.scale != 1:
            call.refuse_if(is_copied, "a scale other than 1 that keeps every size")
            count = element_count((x.size // axis.old, axis.new))
            x, rows = call.lean(x, 4 * count), [taps(axis, k) for k in range(axis.new)]
            call.gates.charge(4 * count * x.profile.terms)
            x = call.along(partial(_weighted, rows), x, [number], [axis.new])
    return x


def _weighted(rows: list[list[tuple[int, mpq]]], values: list[Element]) -> list[Element]:
    return [total([values[k] * weight for k, weight in row]) for row in rows]


OPERATORS = {
    # extrapolation_value concerns only tf_crop_and_resize, which is refused.
    "Resize": Operator(
        lambda call: _resize(call, is_old=call.opset < 11), ignores=("extrapolation_value",)
    ),
    "Upsample": Operator(lambda call: _resize(call, is_old=True)),
}
