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
# On integers, either the standard does not define these, or runtimes round them in their own ways.
FLOAT_ONLY = {
    *(
        name
        for family in (activations, normalisation, recurrent, windows)
        for name in family.OPERATORS
    ),
    *("Hardmax", "LogSoftmax", "Softmax", "Mean", "Reciprocal", "Sum", "IsInf", "IsNaN", "Dropout"),
    *("ReduceLogSum", "ReduceLogSumExp"),
} - {"MaxPool", "PRelu", "Relu", "Shrink", "Sign"}
