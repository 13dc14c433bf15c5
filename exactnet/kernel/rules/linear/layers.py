"""Terms laid out as a network: numbered neurons, in layers that read only earlier ones.

Neuron 0 is the constant 1, and the variables follow. Then comes one neuron for each argument of
each gate, and last one for each constraint. The graph may have any shape: a layer is just the
gates of one kind at one depth.
"""

from collections.abc import Sequence
from itertools import chain, groupby
from math import prod
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ... import limits
from ...arithmetic.polynomial import Monomial, Poly
from ...errors import require
from ...gates import CONTINUOUS, GateName, Parameter
from ...terms import Terms
from ...work import spend
from .fixed_point import Integers, integers, zeros


class Layer(NamedTuple):
    gate: GateName | None  # None for the variables, and for the constraints
    parameter: Parameter
    neurons: slice
    parents: Integers  # the neurons that it reads, in order
    # Its nonzero weights, each at a row (a neuron of the layer) and a column (one of `parents`).
    rows: Integers
    columns: Integers
    weights: list[mpq]

    @property
    def shape(self) -> tuple[int, int]:
        return self.neurons.stop - self.neurons.start, len(self.parents)

    def rounded(self, scales: Integers, bits: int) -> Integers:
        """The weights in fixed point, rounded down, when neuron j is divided by 2^scales[j]."""
        shifts = bits + scales[self.parents][self.columns] - scales[self.neurons][self.rows]
        matrix = zeros(*self.shape)
        matrix[self.rows, self.columns] = integers(
            [
                int(
                    (w.numerator << k) // w.denominator
                    if k >= 0
                    else w.numerator // (w.denominator << -k)
                )
                for w, k in zip(self.weights, shifts.tolist(), strict=True)
            ]
        )
        return matrix


class Layout:
    def __init__(self, terms: Terms, constraints: Sequence[Poly], order: Sequence[int]) -> None:
        """`order` lists the atoms, so that no neuron's number depends on how atoms are numbered."""
        self.variables, atoms = terms.reachable(constraints)
        require(sorted(order) == atoms, "the gates listed are not those that the sequents read")
        self.layers: list[Layer] = []
        self.arguments: list[Poly] = []
        self.holders: list[int] = []  # for each neuron, the one that holds its gate's value
        self.neuron_of: dict[Monomial, int] = {(): 0}
        for index in self.variables:
            self.neuron_of[((-1 - index, 1),)] = len(self.neuron_of)
        self._add(None, (), [Poly.of(0)] * len(self.neuron_of))

        depths = {-1 - index: 0 for index in self.variables}
        for name in atoms:
            depths[name] = 1 + max(map(depths.__getitem__, terms.reads[name]), default=0)

        def kind(name: int) -> tuple[int, GateName, Parameter]:
            return depths[name], terms.atoms[name].gate, terms.atoms[name].parameter

        for (_, gate, parameter), group in groupby(sorted(order, key=kind), kind):
            require(gate in CONTINUOUS | {"floor"}, f"linear bounds do not take the gate {gate}")
            names, start = list(group), len(self.arguments)
            arguments = [terms.atoms[name].arguments or (Poly.of(0),) for name in names]
            # A layer of products has all its left factors, and then all its right ones.
            self._add(gate, parameter, list(chain(*zip(*arguments, strict=True))))
            self.holders[start:] = list(range(start, start + len(names))) * len(arguments[0])
            self.neuron_of |= {((name, 1),): start + i for i, name in enumerate(names)}
        self.count = len(self.arguments)  # of the neurons before the constraints
        self._add(None, (), constraints)

    def _add(self, gate: GateName | None, parameter: Parameter, arguments: Sequence[Poly]) -> None:
        lengths = [len(z.coefficients) for z in arguments]
        spend(16 + sum(z.cost for z in arguments))
        monomials = chain.from_iterable(z.coefficients for z in arguments)
        read = list(map(self.neuron_of.get, monomials))
        require(None not in read, "linear bounds need every term to be affine in its gates")
        parents, columns = np.unique(np.array(read, np.int64), return_inverse=True)
        rows = np.repeat(np.arange(len(arguments)), lengths)
        weights = list(chain.from_iterable(z.coefficients.values() for z in arguments))
        neurons = slice(len(self.arguments), len(self.arguments) + len(arguments))
        self.layers.append(Layer(gate, parameter, neurons, parents, rows, columns, weights))
        self.arguments += arguments
        self.holders += range(neurons.start, neurons.stop)

    @property
    def is_small(self) -> bool:
        """Whether its layers may be held as dense matrices."""
        entries = sum(prod(layer.shape) for layer in self.layers)
        return len(self.arguments) <= limits.NEURONS and entries <= limits.MATRIX_ENTRIES

    def terms_of(self, neuron: int) -> list[tuple[int, mpq]]:
        """The neuron's argument, as pairs of a parent and its weight."""
        return [(self.neuron_of[m], w) for m, w in self.arguments[neuron].coefficients.items()]
