"""A bit string on its way through the extractor of Lemma 3.2, layer by layer.

Each level of the network takes (0.t, m), picks the block of t that holds bit m, and hands on that
block with the position of the bit inside it. Three levels narrow eight bits down to one.
"""

from collections import defaultdict

import sympy

import exactnet as en

N, L = 2, 3
BITS, M = "10110010", 7
LAYERS_PER_LEVEL = 7

extractor = en.constructions.bit_extractor(N, L)
traced = extractor.trace(f"0b0.{BITS}", M)

layers = defaultdict(list)
for name, level in zip(extractor.names, extractor.flat.levels, strict=True):
    if traced.nodes[name]["activation"] != "identity":
        layers[level].append(traced.nodes[name])

for level, nodes in layers.items():
    if level % LAYERS_PER_LEVEL == 0:
        length = N ** (L - level // LAYERS_PER_LEVEL)
        string, position = (node["value"] for node in nodes)
        print(f"\nWanted: bit {position} of {en.binary(string, places=length)}")
    else:
        values = (f"{node['activation']} {en.binary(node['value'])}" for node in nodes)
        print(f"  layer {level:2}: {', '.join(values)}")
print(f"\nThe output is {extractor(f'0b0.{BITS}', M)}, and bit {M} of {BITS} is {BITS[M - 1]}.")

root = sympy.sqrt(2) / 2
found = "".join(str(extractor(root, m)) for m in range(1, N**L + 1))
print(f"From {root} = {en.binary(root, places=N**L)} it reads {found}.")
