"""The names that are built in."""

from ..kernel.functions import FUNCTIONS
from .expression import SIZES
from .tokens import KEYWORDS

SYNONYMS = {
    **{"ln": "log", "fabs": "abs", "fmin": "min", "fmax": "max", "clip": "clamp"},
    **{"arcsin": "asin", "arccos": "acos", "arctan": "atan"},
    **{"arcsinh": "asinh", "arccosh": "acosh", "arctanh": "atanh"},
    **{"rint": "round", "nearbyint": "round", "sgn": "sign", "signum": "sign", "expit": "sigmoid"},
}
REDUCTIONS = ("max", "min", "sum", "prod")
ARITIES = {
    **{"pow": (2,), "fma": (3,), "chebyshev": (2,), "bit": (2, 3)},
    **{"factorial": (1,), "binomial": (2,), "dot": (2,), "atan2": (2,)},
}
# Functions that are read as if they had been defined so, with none but reserved names.
DERIVED = {
    "asinh": "(x) = log(x + sqrt(x^2 + 1))",
    "acosh": "(x) = log(x + sqrt(x^2 - 1))",
    "atanh": "(x) = (log1p(x) - log1p(-x))/2",
    "cot": "(x) = cos(x)/sin(x)",
    "coth": "(x) = 1/tanh(x)",
    "sech": "(x) = 1/cosh(x)",
    "cbrt": "(x) = relu(x)^(1/3) - relu(-x)^(1/3)",
    "rsqrt": "(x) = 1/sqrt(x)",
    "exp10": "(x) = 10^x",
    "hypot": "(x, y) = sqrt(x^2 + y^2)",
    "ldexp": "(x, y) = x*2^y",
    "mod": "(x, y) = x - y*floor(x/y)",
    "norm": "(x) = sqrt(sum([x^2]))",
    "silu": "(x) = x*sigmoid(x)",
    "gelu": "(x) = x*(1 + erf(x/sqrt(2)))/2",
    # By half the angle from the vertical. At the origin the gates give 0, as C and NumPy do.
    "atan2": "(y, x) = where(y < 0, -1, 1)*(pi/2 - 2*atan(x/(hypot(x, y) + abs(y))))"
    " - where(x^2 + y^2 > 0, 0, pi/2)",
}
BUILT_IN = tuple(
    dict.fromkeys(
        (*FUNCTIONS, *DERIVED, *SYNONYMS, *REDUCTIONS, *ARITIES, *SIZES, "iterate", "integer")
    )
)
# Saved claims may use these as their own names, so a user's own name comes first. Every word that
# is added to the language belongs here.
YIELDING = frozenset(
    ("step", "mod", "dot", "norm", "silu", "gelu", "atan2", "factorial", "binomial")
)
RESERVED = frozenset((*BUILT_IN, *KEYWORDS, "pi", "e")) - YIELDING
