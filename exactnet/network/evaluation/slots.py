"""Where each node's value is kept while a graph runs, so that a deep chain needs little memory."""

from collections.abc import Iterable

from ...kernel import limits
from ...kernel.arithmetic.numbers import require_bits
from ...kernel.errors import require
from ...kernel.graph import Graph


def assign_slots(graph: Graph) -> list[int]:
    """A slot for each node, reused once its last reader has run. Input i has slot i."""
    last_read = list(range(len(graph.nodes)))
    for index, node in enumerate(graph.nodes):
        for parent, _ in node.edges:
            last_read[parent] = index
    for index in graph.outputs:
        last_read[index] = len(graph.nodes)
    slots = list(range(graph.inputs))
    count = graph.inputs
    free: list[int] = []
    for index, node in enumerate(graph.nodes[graph.inputs :], graph.inputs):
        free += [slots[parent] for parent, _ in node.edges if last_read[parent] == index]
        if not free:
            free.append(count)
            count += 1
        slots.append(free[-1] if last_read[index] == index else free.pop())
    return slots


def require_room(sizes: Iterable[int]) -> None:
    """Refuse stored values of these bit sizes before GMP can run out of memory and abort."""
    sizes = list(sizes)
    require_bits(max(sizes))
    require(
        sum(sizes) <= limits.EXPANDED_BITS,
        f"the values pass the limit of {limits.EXPANDED_BITS} bits in all",
    )
