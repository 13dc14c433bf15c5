"""A sympy expression as text in our own grammar, by walking its tree. Nothing is rounded or run."""

from typing import Any

from gmpy2 import mpq, mpz

from ..claims.words import RESERVED
from ..errors import BadInput
from .coerce import to_rational

# How tightly a text binds.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_CONSTANTS = {
    "Pi": "pi",
    "Exp1": "e",
    "GoldenRatio": "((1 + sqrt(5))/2)",
    "Infinity": "inf",
    "NegativeInfinity": "-inf",
}
_SAME_NAME = (
    *("exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "erf"),
    *("erfc", "floor", "sign", "exp2", "expm1", "log1p", "log2", "log10", "fma"),
)
_CALLS = {
    **{name: name for name in _SAME_NAME},
    **{"Abs": "abs", "ceiling": "ceil", "Max": "max", "Min": "min", "chebyshevt": "chebyshev"},
}
# Functions that the grammar lacks. Each argument arrives as an atom.
_FORMULAS = {
    "cot": "cos({0})/sin({0})",
    "sec": "1/cos({0})",
    "csc": "1/sin({0})",
    "coth": "1/tanh({0})",
    "sech": "1/cosh({0})",
    "csch": "1/sinh({0})",
    "asinh": "log({0} + sqrt({0}^2 + 1))",
    "acosh": "log({0} + sqrt({0}^2 - 1))",
    "atanh": "(log1p({0}) - log1p(-{0}))/2",
    "frac": "{0} - floor({0})",
    "Mod": "{0} - {1}*floor({0}/{1})",
    "Heaviside": "relu(sign({0})) + {1}*(1 - abs(sign({0})))",
}


def is_sympy(value: object) -> bool:
    """Whether it is one sympy expression. Asking does not import sympy."""
    return hasattr(value, "free_symbols") and not getattr(value, "is_Matrix", False)


def expression_text(expression: Any) -> str:
    """
    >>> import sympy
    >>> x = sympy.Symbol("x")
    >>> expression_text(sympy.Max(0, x) / (2 * x**2 + 2) - sympy.sqrt(x) / 3)
    '-sqrt(x)/3 + relu(x)/(2*x^2 + 2)'
    """
    names = [str(getattr(symbol, "name", symbol)) for symbol in expression.free_symbols]
    if len(set(names)) < len(names):
        raise BadInput("two different sympy symbols have the same name")
    return _written(expression.as_expr() if expression.is_Poly else expression)[0]


def _at_least(binding: int, expression: Any) -> str:
    text, own = _written(expression)
    return text if own >= binding else f"({text})"


def _written(expression: Any) -> tuple[str, int]:
    kind, arguments = type(expression).__name__, expression.args
    if expression.is_Rational or expression.is_Float:
        value = _number(expression)
        return str(value), _ATOM if value >= 0 and value.denominator == 1 else _PRODUCT
    if expression.is_Symbol:
        if not expression.name.isidentifier() or expression.name in RESERVED:
            raise BadInput(f"a variable cannot be called {expression.name!r}")
        return expression.name, _ATOM
    if expression.is_Add:
        # A constant goes last, as people write it. Sorting in full would be slow.
        first, *rest = (_at_least(_PRODUCT, a) for a in sorted(arguments, key=_is_number))
        return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in rest), _SUM
    if expression.is_Mul or (expression.is_Pow and _is_reciprocal(expression)):
        return _product(arguments if expression.is_Mul else [expression]), _PRODUCT
    if expression.is_Pow:
        return _power(*arguments)
    if type(expression).__module__ in (None, "sympy.core.function"):  # a user's Function("sin")
        raise BadInput(f"the sympy function {kind} has no definition")
    if kind in _CONSTANTS:
        return _CONSTANTS[kind], _ATOM
    if kind == "Max" and len(arguments) == 2 and 0 in arguments:
        return f"relu({_written(arguments[arguments[0] == 0])[0]})", _ATOM
    if kind in _CALLS:
        return f"{_CALLS[kind]}({', '.join(_written(a)[0] for a in arguments)})", _ATOM
    if kind in _FORMULAS:
        return _FORMULAS[kind].format(*(_at_least(_ATOM, a) for a in arguments)), _SUM
    raise BadInput(f"sympy's {kind} cannot be used in an expression")


def _is_number(expression: Any) -> bool:
    return bool(expression.is_Number)


def _is_reciprocal(power: Any) -> bool:
    return _is_number(power.exp) and bool(power.exp < 0)


def _number(number: Any) -> mpq:
    """A Float is taken as a Python float is: only if it prints as its exact value."""
    if number.is_Rational:
        return to_rational(number)
    sign, mantissa, exponent, _ = number._mpf_
    if abs(exponent) < 2**20:
        value = mpq(mpz(int(mantissa))) * mpq(2) ** int(exponent) * (-1 if sign else 1)
        if any(
            text[-1].isdigit() and to_rational(text) == value
            for text in (str(number), repr(float(number)))
        ):
            return value
    raise BadInput(
        f"the sympy Float {number} is ambiguous; write it with sympy.Rational, or pass the "
        "expression through sympy.nsimplify(..., rational=True) to mean its decimals"
    )


def _product(factors: Any) -> str:
    scale, above, below = mpq(1), [], []
    for factor in factors:
        if factor.is_Rational or factor.is_Float:
            scale *= _number(factor)
        elif factor.is_Pow and _is_reciprocal(factor):
            text, binding = _power(factor.base, -factor.exp)
            below.append(text if binding > _PRODUCT else f"({text})")
        else:
            above.append(_at_least(_POWER, factor))
    if abs(scale.numerator) != 1 or not above:
        above.insert(0, str(abs(scale.numerator)))
    if scale.denominator != 1:
        below.insert(0, str(scale.denominator))
    return ("-" if scale < 0 else "") + "/".join(["*".join(above), *below])


def _power(base: Any, exponent: Any) -> tuple[str, int]:
    value = _number(exponent) if exponent.is_Rational or exponent.is_Float else None
    if value == 1:
        return _written(base)
    if value == mpq(1, 2):
        return f"sqrt({_written(base)[0]})", _ATOM
    return f"{_at_least(_ATOM, base)}^{_at_least(_ATOM, exponent)}", _POWER
