"""What a user's mypy accepts and catches. mypy fails here if an ignored error goes away."""

from typing import assert_type

import exactnet as en


def accepted() -> None:
    result = en.check("floor-relu/lemma-3.2", N=3, L=2)
    print(result.verdict, result.network("357/512", 1) + 1)
    builder = en.Builder(2)
    x, y = builder.inputs
    network = builder.build(2 * builder.tanh(x) - abs(y) / 3, builder.max(x, y))
    assert_type(network, en.Network)
    first, second = network(1, "1/2")
    print(float(first), en.binary(second), [weights.shape for weights, _ in network.to_layers()])


def caught(result: en.Result, builder: en.Builder) -> None:
    en.chek("rational/newman")  # type: ignore[attr-defined]
    print(result.verdict == "prooved")  # type: ignore[comparison-overlap]
    print(result.network.widht)  # type: ignore[union-attr]
    builder.rleu(0)  # type: ignore[attr-defined]
