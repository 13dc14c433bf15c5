"""The one place where a caller's number becomes an exact rational."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any

from gmpy2 import mpq, mpz

from ..errors import BadInput
from ..kernel.errors import Rejected
from ..reader.numbers import parse_number

# The spellings that gmpy2's own parser, which is fast but lenient, reads as ours does.
PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:/[1-9][0-9]*|(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?)")
_MANY_FLOATS = 100


def to_rational(value: Any) -> mpq:
    """Convert an int, str, Fraction, Decimal, mpq, sympy rational or array scalar.

    An array's float means its exact binary value. A Python float is accepted only when that value
    is also the decimal that it prints as.

    >>> print(to_rational("0.1"), to_rational(0.5))
    1/10 1/2
    """
    if type(value) is mpq:
        return value
    if isinstance(value, bool):
        raise BadInput(f"{value} is a truth value, not a number; write {int(value)}")
    if isinstance(value, int | mpz):
        return mpq(value)
    if type(value) is str and PLAIN_NUMBER.fullmatch(value):
        return mpq(value)
    if isinstance(value, str | Decimal):
        try:
            return parse_number(str(value))
        except Rejected as error:
            raise BadInput(str(error)) from None
    if isinstance(value, numbers.Rational) or type(value).__name__ in ("fmpq", "fmpz"):
        # Through int: mpq refuses the integer types of numpy, sympy and flint.
        return mpq(int(value.numerator), int(value.denominator))
    if _is_array(value) and (array := _as_array(value)).ndim == 0:
        return _binary_value(array[()]) if array.dtype.kind == "f" else to_rational(array.item())
    if isinstance(value, float):
        binary, decimal = _binary_value(value), to_rational(repr(float(value)))
        if binary != decimal:
            raise BadInput(
                f'the float {value!r} is ambiguous: write "{value!r}" for {decimal}, '
                f"or Fraction({value!r}) for its binary value {binary}"
            )
        return binary
    raise BadInput(
        f"a value of type {type(value).__name__} is not an exact rational; "
        'use an int, a Fraction or a string such as "1/3"'
    )


def _binary_value(value: Any) -> mpq:
    if value != value or abs(value) == math.inf:
        raise BadInput(f"{value} is not a finite number")
    top, bottom = value.as_integer_ratio()
    return mpq(int(top), int(bottom))


def _is_array(value: object) -> bool:
    """Whether it is a scalar, array or table of numpy, PyTorch, JAX, pandas or the like."""
    return hasattr(value, "__array__") and hasattr(value, "shape")


def _is_numpy_polynomial(value: object) -> bool:
    """These can be iterated, but not over the coefficients of 1, x, x^2, ..."""
    kind = type(value)
    return kind.__name__ == "poly1d" or kind.__module__.startswith("numpy.polynomial.")


def _as_array(value: Any) -> Any:
    import numpy as np

    if hasattr(value, "detach"):  # PyTorch, whose short floats numpy does not know
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    if hasattr(value, "recordmask") and np.ma.is_masked(value):
        raise BadInput("a masked value is missing")
    array = np.asarray(value)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def is_sequence(value: Any) -> bool:
    """Whether `value` is an ordered collection, as opposed to one number."""
    if isinstance(value, list | tuple):
        return True
    if isinstance(value, str | bytes | Set | Mapping | mpz) or getattr(value, "ndim", 1) == 0:
        return False
    if _is_array(value):
        return bool(value.shape)
    return isinstance(value, Iterable) and not _is_numpy_polynomial(value)


def to_list(values: Any, what: str) -> list[Any]:
    """The items, or a matrix's rows. Iterating over a table would give its column names."""
    if not is_sequence(values):
        raise BadInput(f"{what} must be a list")
    if _is_array(values):
        return list(_as_array(values))
    return list(values)


def to_rationals(values: Any, what: str) -> tuple[mpq, ...]:
    """Convert a list of numbers, naming it as `what` in any error."""
    if (whole := whole_array(values, 1)) is not None:
        return tuple(whole)
    items = to_list(values, what)
    try:
        return tuple(map(to_rational, items))
    except BadInput as error:
        raise BadInput(f"{what}: {error}") from None


def whole_array(values: object, rank: int) -> list[mpq] | None:
    """The fast way through an array of finite machine numbers with this many axes."""
    if not _is_array(values):
        return None
    array = _as_array(values)
    if array.ndim != rank or array.dtype.kind not in "fiu" or array.dtype.itemsize > 8:
        return None
    return exact_numbers(array)


def exact_numbers(array: Any) -> list[mpq] | None:
    """The elements of a numpy array of machine numbers, in row-major order, if all are finite."""
    import numpy as np

    flat = array.ravel()
    if flat.dtype.kind != "f":
        return list(map(mpq, flat.tolist()))
    if not np.isfinite(flat).all():
        return None
    digits = np.finfo(flat.dtype).nmant + 1
    mantissas, exponents = np.frexp(flat.astype(np.float64))
    if flat.size < _MANY_FLOATS or exponents.max() > digits:
        return list(map(mpq, flat.tolist()))
    # gmpy2 makes a rational from two integers three times as fast as from a float.
    shifts = digits - exponents
    powers = np.array([1 << k for k in range(shifts.max() + 1)], object)
    tops = np.ldexp(mantissas, digits).astype(np.int64)
    return list(map(mpq, tops.tolist(), powers[shifts].tolist()))


def to_coefficients(values: Any, what: str) -> tuple[mpq, ...]:
    """A polynomial's coefficients from the constant term up, as a list gives them."""
    kind = type(values).__name__
    if kind == "Poly" and len(getattr(values, "gens", ())) == 1:  # sympy's
        return to_rationals(values.all_coeffs()[::-1], what)
    if not _is_numpy_polynomial(values):
        return to_rationals(values, what)
    if kind == "poly1d":
        return to_rationals(values.coeffs[::-1], what)
    if kind != "Polynomial" or tuple(values.domain) != tuple(values.window):
        raise BadInput(
            f"{what}: the coefficients of this {kind} are not those of 1, x, x^2, ...; "
            "pass its .convert(kind=numpy.polynomial.Polynomial), which rounds them"
        )
    return to_rationals(values.coef, what)
