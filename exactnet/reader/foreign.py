"""Names as C, NumPy and their relatives spell them. One is only read if its meaning is certain."""

import re
from collections.abc import Iterable

from ..kernel.errors import Rejected, require

_LIBRARIES = (
    "std|numbers|np|numpy|jnp|jax|math|Math|torch|tf|nn|functional|F|scipy|special|linalg|mpmath"
)
QUALIFIED = rf"(?:(?:{_LIBRARIES})(?:::|\.))+[A-Za-z_][A-Za-z_0-9]*"
_ARRAYS = {"np", "numpy", "jnp", "jax", "torch", "tf"}
_WITH_SUFFIX = re.compile(
    "(fabs|fmin|fmax|fma|floor|ceil|trunc|round|rint|nearbyint|sqrt|rsqrt|cbrt|hypot|pow|ldexp"
    "|exp(?:2|10|m1)?|log(?:2|10|1p)?|a?(?:sin|cos|tan)h?|atan2|erfc?)[fl]"
)
_CONSTANTS = {
    **{"M_PI": "pi", "M_PI_2": "(pi/2)", "M_PI_4": "(pi/4)", "M_1_PI": "(1/pi)", "M_E": "e"},
    **{"M_2_PI": "(2/pi)", "M_2_SQRTPI": "(2/sqrt(pi))", "M_LN2": "log(2)", "M_LN10": "log(10)"},
    **{"M_SQRT2": "sqrt(2)", "M_SQRT1_2": "sqrt(1/2)", "M_LOG2E": "log2(e)"},
    **{"M_LOG10E": "log10(e)", "FLT_MAX": "0x1.fffffep127", "FLT_MIN": "0x1p-126"},
    **{"DBL_MAX": "0x1.fffffffffffffp1023", "DBL_MIN": "0x1p-1022"},
    **dict.fromkeys(("INFINITY", "Infinity", "infinity", "Inf", "infty", "oo"), "inf"),
    **{"π": "pi", "ℝ": "R", "ℤ": "Z"},
}
_WORDS = {"AND": "and", "OR": "or", "NOT": "not", "Forall": "forall", "∃": "exists", "∪": "U"}
_FUNCTIONS = {
    **{"power": "pow", "absolute": "abs", "maximum": "max", "minimum": "min"},
    **{"arctan2": "atan2", "comb": "binomial"},
    **{"Σ": "sum", "∑": "sum", "Π": "prod", "∏": "prod", "∫": "integral"},
}
_FORMULAS = {
    **{"swish": "silu(x)", "heaviside": "step(x), which is 1 at 0", "fmod": "a - b*trunc(a/b)"},
    **{"elu": "where(x > 0, x, expm1(x))", "leaky_relu": "max(x, 0.01*x)"},
    **{"softmax": "exp(x)/sum(exp(x))", "frac": "x - floor(x)"},
    **{"mish": "x*tanh(softplus(x))", "softsign": "x/(1 + abs(x))", "logit": "log(x/(1 - x))"},
    **{"square": "x^2", "sqr": "x^2", "sec": "1/cos(x)", "csc": "1/sin(x)"},
    **{"erfcx": "exp(x^2)*erfc(x)", "sinpi": "sin(pi*x)", "cospi": "cos(pi*x)"},
    **{"sinc": "sin(x)/x or sin(pi*x)/(pi*x)", "lg": "log2(x) or log10(x)"},
    **dict.fromkeys(("float", "double"), "x, as all arithmetic is exact"),
}


def own_spelling(word: str, is_called: bool) -> str:
    """The text that stands for a name, which may have a library's name before it."""
    if word in _WORDS:
        return _WORDS[word]
    *libraries, name = re.split(r"::|\.", word)
    if not is_called:
        if not libraries:
            return _CONSTANTS.get(name, name)
        if name.lower() in ("pi", "e", "inf"):
            return name.lower()
        if f"M_{name.upper()}" not in _CONSTANTS:
            raise Rejected(f"{word} is not a known constant")
        return _CONSTANTS[f"M_{name.upper()}"]
    stem = match[1] if (match := _WITH_SUFFIX.fullmatch(name)) else name
    ties_differ = stem == "round" and (stem != name or {"std", "Math"} & {*libraries})
    require(not ties_differ, f"{word} rounds ties unlike round, which takes the even side")
    is_along_axis = stem in ("max", "min", "sum", "prod") and _ARRAYS & {*libraries}
    require(not is_along_axis, f"a second argument of {word} is an axis; write {stem}(...)")
    require(stem != "norm" or "std" not in libraries, f"{word} is the square of norm")
    require(
        stem != "gelu" or "jax" not in libraries, f"{word} approximates gelu; write its formula"
    )
    return _FUNCTIONS.get(stem, stem)


def is_constant(word: str) -> bool:
    return word in _CONSTANTS or word in ("pi", "e")


def advice(name: str, built_in: Iterable[str]) -> str | None:
    """For an unknown name. A similar name is only offered for a slip of the keys.

    Many a function is one letter from another, as asinh is from sinh.
    """
    if name in _FORMULAS:
        return f"write {_FORMULAS[name]}"
    typed = name.lower()
    single = re.sub(r"(.)\1", r"\1", typed)
    for known in built_in:
        shorter = {known[:i] + known[i + 1 :] for i in range(1, len(known))}
        if known in (typed, single) or (
            len(typed) > 3 and (typed in shorter or sorted(typed) == sorted(known))
        ):
            return f"did you mean {known}?"
    return None
