"""A power, in the plainest of Coq's forms that has its meaning."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gmpy2 import mpq

from ..errors import NotCovered
from . import words
from .syntax import INVERSE, Tree, as_tree
from .values import LARGEST_LITERAL, as_natural, constant, is_positive

if TYPE_CHECKING:
    from .expressions import Reader

_ROOT_DEGREE, _ROOT_POWER = 32, 256  # past these the kernel does not take a power of a root


def power(reader: Reader, base: Tree, exponent: Tree) -> Tree:
    value, typing = constant(exponent), reader.typing
    if base == words.EXP(as_tree(1)):
        return words.EXP(exponent)
    if as_natural(exponent):
        return words.RAISED(base, typing.count(exponent))
    opposite = _opposite(exponent)
    if value is not None and opposite and as_natural(opposite):
        return _inverse(reader, words.RAISED(base, typing.count(opposite)))
    if value is not None:
        raised = _rational_power(reader, base, abs(value))
        return raised if value > 0 else _inverse(reader, raised)
    is_exponential = constant(base) is not None and is_positive(base)
    is_counted = reader.definitions.has_natural_powers and not is_exponential
    if opposite and (as_natural(opposite) or is_counted):
        count = typing.count(opposite)
        reader.need(words.RAISED(base, count), "<>")
        return words.INVERSE_RAISED(base, count)
    if is_counted:
        return words.RAISED(base, exponent)
    if reader.definitions.has_fixed_variables and not is_exponential:
        return words.INTEGER_POWER(base, exponent)
    return words.REAL_POWER(base, exponent)


def _opposite(tree: Tree) -> Tree | None:
    """Its negative, if all its summands have a minus sign."""
    if tree.kind == "Negate":
        return tree.parts[0]
    if tree.kind == "Add":
        first, second = map(_opposite, tree.parts)
        return first + second if first and second else None
    return as_tree(-tree.value) if tree.kind == "Integer" and tree.value < 0 else None


def _inverse(reader: Reader, tree: Tree) -> Tree:
    reader.need(tree, "<>")
    return INVERSE(tree)


def _rational_power(reader: Reader, base: Tree, exponent: mpq) -> Tree:
    top, bottom = int(exponent.numerator), int(exponent.denominator)
    if bottom > 1:
        reader.need(base, ">=")
        if bottom > _ROOT_DEGREE or top > _ROOT_POWER:
            return words.real_power(exponent)(base)
        base = words.root(bottom)(base)
    if top > LARGEST_LITERAL:
        raise NotCovered(f"an exponent above {LARGEST_LITERAL}")
    return base if top == 1 else words.raised(base, top)
