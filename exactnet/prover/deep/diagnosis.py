"""Saying what is left open: which part, by how much, and where a lemma would help."""

from ...kernel.arithmetic.polynomial import Poly
from ..proof.wording import figure
from .context import Context
from .inequality import Inequality

_LOOSE = 4  # times as wide as the values seen


def diagnosis(side: Inequality, number: int, count: int, *, is_deep: bool) -> str:
    """Only a deep network has blocks on which a lemma could help."""
    side.by_samples()
    part = f"in part {number + 1} of its {count} comparisons, the" if count > 1 else "the"
    proved = f"is at least {figure(side.bound.value, 4)}" if side.bound else "has no lower bound"
    seen = (
        f", and the least found is {figure(side.search.found[0][0], 4)}"
        if side.search.found
        else ""
    )
    advice = f"; {_advice(side)}" if is_deep else ""
    return f"{part} margin, which must not be negative, {proved}{seen}{advice}"


def _advice(side: Inequality) -> str:
    context, layers = side.context, dict[int, int]()
    atoms = context.terms.reachable([side.goal.poly])[1]
    for name in atoms:
        before = max((layers.get(read, 0) for read in context.terms.reads[name]), default=0)
        layers[name] = before + (name not in context.forms.definitions)
    for name in sorted(atoms, key=layers.__getitem__):
        if name in context.forms.definitions and (excess := _excess(context, name)) is not None:
            return (
                f"a lemma on the block that ends with layer {layers[name]} would help: the range "
                f"proved for its output is {excess}"
            )
    depth = max(layers.values(), default=0)
    return (
        f"a lemma that relates the output of a block of its {depth} layers to its input would help"
    )


def _excess(context: Context, name: int) -> str | None:
    values = [trace.of(Poly.unknown(name)) for trace in context.samples]
    ends, seen = context.ranges.of_base(name).ends, max(values, default=0) - min(values, default=0)
    if ends is None or not seen or ends[1] - ends[0] <= _LOOSE * seen:
        return None
    return f"{figure((ends[1] - ends[0]) / seen, 4)} times as wide as the values seen"
