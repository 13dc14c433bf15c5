"""A network that is proved to read every bit, and float64 reading the wrong one from it."""

import math

import networkx as nx

import exactnet as en

ACTIVATIONS = {"relu": lambda z: max(z, 0.0), "floor": math.floor, "identity": lambda z: z}
BITS = "101100101"


def in_float64(network: en.Network, *point: float) -> float:
    graph, values = network.graph, dict(zip(network.inputs, point, strict=True))
    for node in nx.topological_sort(graph):
        if node not in values:
            z = float(graph.nodes[node]["bias"])
            for parent, _, weight in graph.in_edges(node, data="weight"):
                z += float(weight) * values[parent]
            values[node] = ACTIVATIONS[graph.nodes[node]["activation"]](z)
    return values[network.outputs[0]]


result = en.check("floor-relu/lemma-3.2", N=3, L=2)
print(f"{result.verdict}: {result.statement}")

s = int(BITS, 2) / 2 ** len(BITS)  # nine bits, so float64 holds the input exactly
for m in range(1, len(BITS) + 1):
    exact, rounded = result.network(s, m), in_float64(result.network, s, m)
    if exact != rounded:
        print(f"bit {m} of {BITS}: exact evaluation gives {exact}, float64 gives {rounded:g}")
print(f"The cause: in float64, 7 * (1/3) - 1/3 is {7 * (1 / 3) - 1 / 3!r}, whose floor is not 2.")
