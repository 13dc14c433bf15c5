"""The places where real arithmetic, node by node, would not mean what the model means."""

from collections import Counter
from collections.abc import Collection, Sequence
from graphlib import TopologicalSorter
from heapq import heappop, heappush

from ...errors import BadInput
from .steps import Step
from .tensors import INTEGER_RANGES

GUARD = "(guard)"  # an operator of our own: see `guarded`

_SIZES = {"Shape", "Size"}
_COMPARISONS = {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"}
_JUMPS = {"Ceil", "Floor", "Mod", "Range", "Round", "Sign", *_COMPARISONS}
# The operators that can be undefined, each with the position of the input that decides it.
_PARTIAL = {"Div": 1, "Mod": 1} | dict.fromkeys(
    ("Acos", "Acosh", "Asin", "Atanh", "Log", "Log1p", "Pow", "Reciprocal", "Sqrt"), 0
)
_ELEMENTWISE = {*_PARTIAL, *_COMPARISONS, GUARD} | {
    *("Abs", "Add", "And", "Asinh", "Atan", "Cast", "Ceil", "Clip", "Cos", "Cosh", "Erf", "Exp"),
    *("Expm1", "Floor", "Identity", "Max", "Min", "Mul", "Neg", "Not", "Or", "Relu", "Round"),
    *("Sigmoid", "Sign", "Sin", "Sinh", "Softplus", "Sub", "Tan", "Tanh", "Where"),
}
_NAN_TESTS = {"IsInf", "IsNaN", "ai.onnx.ml.Imputer"}


def constant_names(steps: Sequence[Step], sources: Collection[str]) -> set[str]:
    """The tensors that do not depend on the inputs' values, given the sources that do not."""
    constants = set(sources)
    for step in steps:
        if step.operator in _SIZES or constants.issuperset(step.reads):
            constants.update(step.outputs)
    return constants


def rounded_names(steps: Sequence[Step], constants: set[str]) -> set[str]:
    """The constants that are rounded as a runtime rounds them, since they decide an integer.

    In float32, 10 * 0.7 is 7. In real arithmetic it is just below, and would cut a shape short.
    """
    rounded: set[str] = set()
    for step in reversed(steps):
        is_constant = constants.issuperset(step.reads) and step.operator not in _SIZES
        to_integer = step.operator == "Cast" and step.attributes.get("to") in [*INTEGER_RANGES]
        jumps = to_integer or step.operator in _JUMPS
        if is_constant and (jumps or rounded.intersection(step.outputs)):
            rounded.update(step.reads)
        elif step.operator in ("Resize", "Upsample"):
            rounded.update(constants.intersection(step.inputs[1:]))
    return rounded


def guarded(steps: list[Step], outputs: Sequence[str], constants: set[str]) -> list[Step]:
    """The steps, changed so that a branch of Where need not be defined where it is not taken.

    A runtime discards the NaN in where(x > 0, sqrt(x), 0), but every node of a network must have
    a value. So the root is given a harmless argument wherever x <= 0.
    """
    positions = {name: k for k, step in enumerate(steps) for name in step.outputs}
    reads = Counter([*outputs, *(name for step in steps for name in step.reads)])
    found = [
        (steps[k], where.inputs[0], side == 1)
        for where in steps
        if where.operator == "Where" and len(where.inputs) == 3
        for side in (1, 2)
        for k in _private_steps(where.inputs[side], steps, positions, reads)
        if _can_be_undefined(steps[k], constants)
    ]
    if not found:
        return steps
    for number, (step, condition, taken) in enumerate(found):
        position, name = _PARTIAL[step.operator], f"\0guard {number}"
        exponent = step.inputs[1:] if step.operator == "Pow" else []
        attributes = {"taken": int(taken), "harmless": 0.0 if step.operator == "Atanh" else 1.0}
        inputs = [condition, step.inputs[position], *exponent]
        step.inputs[position], positions[name] = name, len(steps)
        steps = [*steps, Step(GUARD, step.name, inputs, [name], attributes)]
    needs = {k: [positions[n] for n in s.reads if n in positions] for k, s in enumerate(steps)}
    return [steps[k] for k in TopologicalSorter(needs).static_order()]


def _private_steps(
    branch: str, steps: Sequence[Step], positions: dict[str, int], reads: Counter[str]
) -> list[int]:
    """The elementwise steps whose results reach nothing but this branch."""
    private, seen, waiting = [], Counter([branch]), [(-positions.get(branch, -1), branch)]
    while waiting:  # latest first, so that a step's readers have all been met
        _, name = heappop(waiting)
        if name not in positions or seen[name] < reads[name]:
            continue
        step = steps[positions[name]]
        if step.operator in _ELEMENTWISE:
            private.append(positions[name])
            for source in step.reads:
                if not seen[source]:
                    heappush(waiting, (-positions.get(source, -1), source))
                seen[source] += 1
    return private


def _can_be_undefined(step: Step, constants: set[str]) -> bool:
    position = _PARTIAL.get(step.operator, len(step.inputs))
    return position < len(step.inputs) and step.inputs[position] not in constants


def refuse_nan_tests(steps: Sequence[Step], constants: set[str]) -> None:
    """No real number is a NaN, so a test for one is false, unless it is there to catch a pole."""
    doubtful: dict[str, Step] = {}
    for step in steps:
        cause = next((doubtful[name] for name in step.reads if name in doubtful), None)
        if cause is not None and step.operator in _NAN_TESTS:
            raise BadInput(f"{step}: it would catch a NaN or an infinity from {cause}")
        cause = step if _can_be_undefined(step, constants) else cause
        if cause is not None and step.operator not in _SIZES:
            doubtful.update(dict.fromkeys(step.outputs, cause))
