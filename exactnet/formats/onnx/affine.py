"""Affine forms in the nodes made so far, held as the edges of the node that will read them.

A model has millions of edges, so they are never copied where they can be shared.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress
from operator import itemgetter
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from ...kernel.arithmetic.numbers import ONE, ZERO

Edges = tuple[tuple[int, mpq], ...]
Array = NDArray[Any]  # of elements


class Affine:
    """bias + sum(weight * node), with at least one edge, by increasing node, and no zero weight."""

    __slots__ = ("bias", "edges")

    def __init__(self, edges: Edges, bias: mpq = ZERO) -> None:
        self.edges, self.bias = edges, bias

    @staticmethod
    def node(index: int) -> Affine:
        return Affine(((index, ONE),))

    def __add__(self, other: Element | int) -> Element:
        if isinstance(other, Affine):
            return total((self, other))
        return Affine(self.edges, self.bias + other) if other else self

    def __sub__(self, other: Element | int) -> Element:
        return self + -other

    def __rsub__(self, other: mpq | int) -> Element:
        return -self + other

    def __neg__(self) -> Affine:
        return Affine(tuple([(node, -weight) for node, weight in self.edges]), -self.bias)

    def __mul__(self, factor: mpq | int) -> Element:
        if factor == 1:
            return self
        if not factor:
            return ZERO
        edges = tuple([(node, weight * factor) for node, weight in self.edges])
        return Affine(edges, self.bias * factor)

    def __truediv__(self, divisor: mpq | int) -> Element:
        return self * (ONE / divisor)

    __radd__ = __add__
    __rmul__ = __mul__


Element = mpq | Affine


def parts(z: Element) -> tuple[mpq, Edges]:
    return (z.bias, z.edges) if isinstance(z, Affine) else (z, ())


def total(elements: Iterable[Element]) -> Element:
    weights: dict[int, mpq] = {}
    constant = ZERO
    for element in elements:
        bias, edges = parts(element)
        constant += bias
        for node, weight in edges:
            weights[node] = weights[node] + weight if node in weights else weight
    edges = tuple(sorted(filter(itemgetter(1), weights.items())))
    return Affine(edges, constant) if edges else constant


def combinations(matrix: Array, elements: Sequence[Element]) -> list[Element]:
    """matrix @ elements, for a matrix of constants."""
    forms = list(map(parts, elements))
    biases = [ZERO] * len(matrix)
    if biased := [column for column, (bias, _) in enumerate(forms) if bias]:
        biases = matrix[:, biased].dot(as_array([forms[column][0] for column in biased])).tolist()
    terms = sorted([(node, k, w) for k, (_, edges) in enumerate(forms) for node, w in edges])
    if not terms:
        return list(biases)
    nodes, columns, factors = zip(*terms, strict=True)
    weights = matrix.take(columns, axis=1)
    if factors.count(ONE) < len(factors):
        weights = weights * as_array(factors)
    if len(set(nodes)) < len(nodes):
        distinct, starts = np.unique(nodes, return_index=True)
        nodes, weights = distinct.tolist(), np.add.reduceat(weights, starts, axis=1)
    results: list[Element] = []
    for row, bias in zip(weights.tolist(), biases, strict=True):
        edges = tuple(compress(zip(nodes, row, strict=True), row))
        results.append(Affine(edges, bias) if edges else bias)
    return results


def as_array(elements: Iterable[Any]) -> Array:
    return np.fromiter(elements, object)
