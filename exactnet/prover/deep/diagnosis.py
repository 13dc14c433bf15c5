"""Saying what is left open: which part, by how much, and where a lemma would help."""

from gmpy2 import context as floats
from gmpy2 import mpfr, mpq

from ...kernel.arithmetic.polynomial import Poly
from .context import Context
from .inequality import Inequality

_LOOSE = 4  # times as wide as the values seen


def diagnosis(side: Inequality, number: int, count: int) -> str:
    side.by_samples()
    part = f"part {number + 1} of its {count} comparisons is open" if count > 1 else "it is open"
    proved = f"is at least {_figure(side.bound.value)}" if side.bound else "has no lower bound"
    seen = f", and the least found is {_figure(side.hunt.found[0][0])}" if side.hunt.found else ""
    return f"{part}. Its margin, which must not be negative, {proved}{seen}. {_advice(side)}"


def _advice(side: Inequality) -> str:
    context, layers = side.context, dict[int, int]()
    atoms = context.terms.reachable([side.goal.poly])[1]
    for name in atoms:
        before = max((layers.get(read, 0) for read in context.terms.reads[name]), default=0)
        layers[name] = before + (name not in context.forms.definitions)
    for name in sorted(atoms, key=layers.__getitem__):
        if name in context.forms.definitions and (excess := _excess(context, name)) is not None:
            return (
                f"A lemma on the block that ends with layer {layers[name]} would help: the range "
                f"proved for its output is {excess}"
            )
    depth = max(layers.values(), default=0)
    return (
        f"A lemma that relates the output of a block of its {depth} layers to its input would help"
    )


def _excess(context: Context, name: int) -> str | None:
    values = [trace.of(Poly.unknown(name)) for trace in context.samples]
    ends, seen = context.ranges.of_base(name).ends, max(values, default=0) - min(values, default=0)
    if ends is None or not seen or ends[1] - ends[0] <= _LOOSE * seen:
        return None
    return f"{_figure((ends[1] - ends[0]) / seen)} times as wide as the values seen"


def _figure(value: mpq) -> str:
    return format(mpfr(value, 53, floats()), ".4g")
