"""Every operator that can be read, by its name, which starts with any domain but the default."""

from . import (
    activations,
    arithmetic,
    classical,
    constants,
    control,
    indexing,
    logic,
    matrices,
    normalisation,
    quantised,
    recurrent,
    reductions,
    resize,
    shapes,
    windows,
)

_FAMILIES = (
    *(activations, arithmetic, classical, constants, control, indexing, logic, matrices),
    *(normalisation, quantised, recurrent, reductions, resize, shapes, windows),
)
OPERATORS = {name: operator for family in _FAMILIES for name, operator in family.OPERATORS.items()}
