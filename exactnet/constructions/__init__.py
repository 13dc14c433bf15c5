"""The papers' networks, as plain functions. Building one proves nothing; `check` does that."""

from .named_floor_relu import approximator, bit_extractor, bit_fitter, block_extractor, cell_index
from .named_rational import (
    collapse,
    divider,
    logistic,
    multiplier,
    newman,
    polynomial,
    power,
    rationalised,
    reciprocal,
    rescaled,
    sawtooth,
    series_reciprocal,
    squarer,
    switch,
)

__all__ = [
    "approximator",
    "bit_extractor",
    "bit_fitter",
    "block_extractor",
    "cell_index",
    "collapse",
    "divider",
    "logistic",
    "multiplier",
    "newman",
    "polynomial",
    "power",
    "rationalised",
    "reciprocal",
    "rescaled",
    "sawtooth",
    "series_reciprocal",
    "squarer",
    "switch",
]
