"""The one place where a caller's number becomes an exact rational."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any

from gmpy2 import mpq, mpz

from ..claims.literals import parse_number
from ..errors import BadInput
from ..kernel.errors import Rejected


def to_rational(value: Any) -> mpq:
    """Convert an int, str, Fraction, Decimal, mpq, sympy rational or numpy scalar.

    A numpy float means its exact binary value. A Python float is accepted only when that value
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
    if isinstance(value, str | Decimal):
        try:
            return parse_number(str(value))
        except Rejected as error:
            raise BadInput(str(error)) from None
    if isinstance(value, numbers.Rational):
        # Through int: mpq refuses the integer types of numpy, sympy and flint.
        return mpq(int(value.numerator), int(value.denominator))
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        if value.dtype.kind == "f":
            return _binary_value(value[()])
        return to_rational(value.item())
    if isinstance(value, float):
        binary, decimal = _binary_value(value), parse_number(repr(float(value)))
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


def is_sequence(value: object) -> bool:
    """Whether `value` is an ordered collection, as opposed to one number."""
    if isinstance(value, str | bytes | Set | Mapping | mpz) or getattr(value, "ndim", 1) == 0:
        return False
    return isinstance(value, Iterable)


def to_list(values: Any, what: str) -> list[Any]:
    if not is_sequence(values):
        raise BadInput(f"{what} must be a list")
    return list(values)


def to_rationals(values: Any, what: str) -> tuple[mpq, ...]:
    """Convert a list of numbers, naming it as `what` in any error."""
    items = to_list(values, what)
    try:
        return tuple(map(to_rational, items))
    except BadInput as error:
        raise BadInput(f"{what}: {error}") from None
