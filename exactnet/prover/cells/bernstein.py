"""Finding Bernstein bisection trees, square factors and roots of a polynomial in one variable."""

from collections.abc import Sequence
from math import prod
from typing import Any

from gmpy2 import mpq

from ...kernel.arithmetic.bernstein import bernstein, dense, doubtful_place, halves, passes, sparse
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.arithmetic.roots import common_factor, divide, sign_variations
from ...kernel.facts import Range
from ...kernel.gates import horner
from ..points.rationals import bisected, simplest_between
from ..tactic import Counterexample, Unknown

_LONG_ROW = 20
_CLUSTER_BITS = 32  # roots that so many halvings do not part may be one multiple root
_EUCLID_LENGTH = 24  # up to here, finding common factors takes less time than importing sympy


def sign_tree(coefficients: Sequence[mpq], values: Range, *, strict: bool, depth: int) -> str:
    """A tree that shows the sign. A violation is a point of the closed interval."""
    row, _ = bernstein(coefficients, values.low, values.high)
    if len(row) > _LONG_ROW:  # the kernel's own halving stops far sooner at each minimum
        if (share := doubtful_place(row, strict, depth + len(row) // 4)) is None:
            return ""
        if horner(coefficients, x := values.low + share * (values.high - values.low)) < 0:
            raise Counterexample([x])
    marks, stack = [], [(row, values, 0)]
    while stack:
        row, (low, high, low_open, high_open, _), level = stack.pop()
        if passes(row, strict, low_open, high_open):
            marks.append("0")
            continue
        for end, value, is_open in ((low, row[0], low_open), (high, row[-1], high_open)):
            if value < 0 or (strict and value == 0 and not is_open):
                raise Counterexample([end])
        if level >= depth:
            raise Unknown("a polynomial touches zero")
        marks.append("1")
        (left, right), middle = halves(row), (low + high) * HALF
        stack.append((right, Range(middle, high, False, high_open), level + 1))
        stack.append((left, Range(low, middle, low_open, False), level + 1))
    return "".join(marks)


def square_factor(coefficients: Sequence[mpq]) -> tuple[list[mpq], list[mpq]]:
    """S and a square-free W with S^2 W equal to the polynomial."""
    if len(coefficients) > _EUCLID_LENGTH:
        poly = _to_sympy(coefficients)
        square = prod((f ** (n // 2) for f, n in poly.sqf_list()[1]), start=poly.one)
        return _from_sympy(square), _from_sympy(poly.exquo(square * square))
    root, rest = [ONE], list(coefficients)
    while len(repeated := _repeated(rest)) > 1:
        factor = divide(repeated, _repeated(repeated))[0]  # each multiple root, once
        root = dense(sparse(root) * sparse(factor))
        rest = divide(divide(rest, factor)[0], factor)[0]
    return root, rest


def differentiated(coefficients: Sequence[mpq]) -> list[mpq]:
    return [k * c for k, c in enumerate(coefficients)][1:]


def _repeated(coefficients: Sequence[mpq]) -> list[mpq]:
    return common_factor(coefficients, differentiated(coefficients))


def real_roots(coefficients: Sequence[mpq], low: mpq, high: mpq) -> list[tuple[mpq, mpq]]:
    """Narrow isolating intervals for the roots in [low, high]. A short root is found exactly."""
    found = {(end, end) for end in (low, high) if not horner(coefficients, end)}
    stack = [(bernstein(coefficients, low, high)[0], low, high)] if low < high else []
    is_square_free, cluster = False, (high - low) / 2**_CLUSTER_BITS
    while stack:
        row, a, b = stack.pop()
        if sign_variations(row) == 1 and row[0] and row[-1]:
            found.add(_narrowed(coefficients, a, b))
        elif sign_variations(row):
            if b - a < cluster and not is_square_free:  # common factors cost too much to ask sooner
                root, rest = square_factor(coefficients)
                if root[1:]:
                    return real_roots(dense(sparse(root) * sparse(rest)), low, high)
                is_square_free = True
            (left, right), middle = halves(row), (a + b) * HALF
            found.update([(middle, middle)] * (not left[-1]))
            stack += [(left, a, middle), (right, middle, b)]
    return sorted(found)


def root_bound(coefficients: Sequence[mpq]) -> mpq:
    """Cauchy's bound on the size of every root, as a power of two."""
    ratio = max(map(abs, coefficients)) / abs(coefficients[-1])
    return mpq(2 << (ratio.numerator // ratio.denominator).bit_length())


def in_variable(coefficients: Sequence[mpq], x: Poly) -> Poly:
    return Poly.combination((c, x**k) for k, c in enumerate(coefficients) if c)


def _narrowed(coefficients: Sequence[mpq], low: mpq, high: mpq) -> tuple[mpq, mpq]:
    """Around the one root inside, and narrow beside both that root and the interval."""
    if low < 0 < high and not coefficients[0]:
        return ZERO, ZERO
    length = min(high - low, ONE)
    while high - low > (width := min(length, max(-low, high)) / 2**64):
        low, high = bisected(lambda x: horner(coefficients, x) < 0, low, high, width)
        for x in (simplest_between(low, high), low, high):
            if not horner(coefficients, x):
                return x, x
    return low, high


def _to_sympy(coefficients: Sequence[mpq]) -> Any:
    import sympy

    # Only plain ints cross over: sympy may read a gmpy2 number as a float.
    rationals = [sympy.Rational(int(c.numerator), int(c.denominator)) for c in coefficients]
    return sympy.Poly(rationals[::-1], sympy.Symbol("x"), domain="QQ")


def _from_sympy(poly: Any) -> list[mpq]:
    return [mpq(int(c.p), int(c.q)) for c in reversed(poly.all_coeffs())]
