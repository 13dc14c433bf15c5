"""Plain-language names for the keys of a result's `measured` and `claimed`."""

from gmpy2 import mpq

from ..enclosure import Enclosure
from .numbers import Rounding, show

LABELS = {
    "sup_error": "worst-case error",
    "error_upper_bound": "upper bound on the error",
    "error_lower_bound": "lower bound on the error",
    "error_at_witness": "error at the witness",
    "l1_lower_bound": "lower bound on the L1 distance",
    "best_error": "least error in the class",
    "smaller_error": "lower bound for the size below",
    "sup_lower_bound": "lower bound on the sup",
    "sup_upper_bound": "upper bound on the sup",
    "integral_lower_bound": "lower bound on the integral",
    "integral_upper_bound": "upper bound on the integral",
    "bound": "claimed bound",
    "l1_error": "L1 error",
    "width": "width",
    "depth": "depth",
    "size": "nonlinear nodes",
    "nonzero_parameters": "nonzero parameters",
    "weight_bits": "bits in the longest weight",
    "degree": "degree",
    "activation_degree": "degree of the activation",
    "terms": "terms in p and q",
    "pieces": "affine pieces",
    "crossings": "crossings of 1/2",
    "shattered_points": "points shattered",
    "constant": "C in 1/(C pieces^2)",
    "g_terms": "terms in g",
    "sign_variations": "sign variations of 2p - q",
    "g_crossings": "crossings of 1/2 by g",
    "nearest_pole": "nearest pole outside the domain",
    "tail_start": "first r covered by the tail estimate",
    "tail_constant": "tail estimate, in place of 3/2",
}
_ROUNDING: dict[str, Rounding] = {
    "error_lower_bound": "down",
    "l1_lower_bound": "down",
    "smaller_error": "down",
    "sup_lower_bound": "down",
    "integral_lower_bound": "down",
    "sup_upper_bound": "up",
    "integral_upper_bound": "up",
    "error_upper_bound": "up",
    "tail_constant": "up",
    "constant": "up",
}


def label(key: str) -> str:
    """A statement of the user's own may measure something that has no entry here."""
    return LABELS.get(key, key.replace("_", " "))


def show_measure(key: str, value: mpq | Enclosure) -> str:
    """The value, with a lower bound rounded down and an upper bound rounded up.

    >>> show_measure("error_upper_bound", mpq(1, 3)), show_measure("l1_lower_bound", mpq(2, 3))
    ('0.3333334 (1/3)', '0.6666666 (2/3)')
    """
    return show(value, _ROUNDING.get(key))
