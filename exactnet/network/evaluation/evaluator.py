"""Choosing the fastest exact way to evaluate a graph: packed lanes, integers, then rationals."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial

from gmpy2 import mpq

from ...errors import BadInput
from ...kernel.errors import Rejected
from ...kernel.graph import Graph
from ..activations import PIECEWISE_AFFINE, Real
from .direct import DirectEvaluator
from .lanes import run_packed
from .program import Program, compile_program, run, twos
from .slots import assign_slots

FEWEST_LANES = 4
# Points are packed a block at a time, so one very long number slows only its own block.
BLOCK = 2048
SHORT_EXPONENT = 256
MANY_EDGES = 2**15


class Evaluator:
    """All three methods give the same values. Only the last one refuses a point."""

    def __init__(self, graph: Graph, names: Sequence[Hashable]) -> None:
        self._graph, self._names, self._slots = graph, names, assign_slots(graph)
        self._program = lru_cache(maxsize=8)(partial(_compile, graph, self._slots))
        self._has_run = False

    @cached_property
    def directly(self) -> DirectEvaluator:
        return DirectEvaluator(self._graph, self._names, self._slots)

    def at(self, point: Sequence[mpq]) -> Sequence[Real]:
        if self._is_first_of_many_weights():
            return DirectEvaluator(self._graph, self._names, self._slots, once=True)(point)
        program = self._program(_exponents([point]))
        if program is not None:
            with suppress(Rejected):
                return run(program, point)
        return self.directly(point)

    def _is_first_of_many_weights(self) -> bool:
        """Compiling a large trained network costs more than one point does, and far more memory."""
        if self._has_run:
            return False
        self._has_run, graph = True, self._graph
        edges = sum(len(node.edges) for node in graph.nodes)
        is_dense = edges > max(MANY_EDGES, 16 * len(graph.nodes))
        return is_dense and graph.activations <= PIECEWISE_AFFINE.keys()

    def at_each(self, points: Sequence[Sequence[mpq]]) -> list[Sequence[Real]]:
        results: list[Sequence[Real]] = []
        for start in range(0, len(points), BLOCK):
            block = points[start : start + BLOCK]
            program = self._program(_exponents(block)) if len(block) >= FEWEST_LANES else None
            if program is not None:
                with suppress(Rejected):
                    results += run_packed(program, block)
                    continue
            for point in block:
                try:
                    results.append(self.at(point))
                except BadInput as error:
                    raise BadInput(f"point {len(results) + 1}: {error}") from None
        return results


def _compile(graph: Graph, slots: Sequence[int], exponents: tuple[int, ...]) -> Program | None:
    try:
        return compile_program(graph, slots, exponents)
    except Rejected:
        return None


def _exponents(points: Sequence[Sequence[mpq]]) -> tuple[int, ...]:
    """For each input, a power of two that clears the even part of its denominators.

    They are rounded up, and the short ones made equal, so that similar points share a program.
    A long one stays apart: a stored bit string must not lengthen the index beside it.
    """
    columns = zip(*points, strict=True)
    exact = [max([twos(value.denominator) for value in column]) for column in columns]
    coarse = [exponent + -exponent % 32 for exponent in exact]
    shared = max([exponent for exponent in coarse if exponent <= SHORT_EXPONENT], default=0)
    return tuple(max(exponent, shared) for exponent in coarse)
