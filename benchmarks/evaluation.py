"""Exact evaluation, against plain loops over the graph."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Any

import mpmath
import numpy
from gmpy2 import mpq, mpz

import exactnet as en

from .timing import Row, require_agreement, timed

FUNCTIONS = {"floor": lambda z: z // 1, "tanh": mpmath.tanh}


def plain_loop(network: en.Network, number: Callable[[int, int], Any]) -> Callable[..., list[Any]]:
    """An evaluator in another number type. Flattening and conversion are done here, untimed."""

    def converted(value: mpq) -> Any:
        return number(int(value.numerator), int(value.denominator))

    graph, zero = network.flat, number(0, 1)
    nodes = [
        (node.activation, converted(node.bias), [(p, converted(w)) for p, w in node.edges])
        for node in graph.nodes[graph.inputs :]
    ]

    def evaluate(point: Sequence[Any]) -> list[Any]:
        values = list(point)
        for activation, z, edges in nodes:
            for parent, weight in edges:
                z += weight * values[parent]
            if activation == "relu":
                z = z if z > 0 else zero
            elif activation != "identity":
                z = FUNCTIONS[activation](z)
            values.append(z)
        return [values[index] for index in graph.outputs]

    return evaluate


def _compare(
    work: str,
    network: en.Network,
    points: list[list[mpq]],
    peers: list[str],
    *,
    singly: bool = False,
) -> Iterator[Row]:
    """Times are for all the points or, if they are evaluated `singly`, the mean for one."""

    def run() -> list[Any]:
        return [network(*point) for point in points] if singly else network.evaluate_many(points)

    (ours, answers), count = timed(run, repeats=20), len(points) if singly else 1
    expected = [list(answer) if isinstance(answer, tuple) else [answer] for answer in answers]
    for peer in peers:
        number: Any = {"mpq loop": mpq, "Fraction loop": Fraction}[peer]
        evaluate = plain_loop(network, number)
        inputs = [[number(int(x.numerator), int(x.denominator)) for x in p] for p in points]
        theirs, found = timed(lambda loop=evaluate, inputs=inputs: list(map(loop, inputs)), 20)
        require_agreement(found == expected, work)
        yield Row(work, peer, ours / count, theirs / count)


def extractor_query() -> Iterator[Row]:
    # Fraction's gcd is quadratic, so it gets the shorter string.
    for levels, peers in (
        (24, ["mpq loop"]),
        (20, ["mpq loop"]),
        (16, ["mpq loop", "Fraction loop"]),
    ):
        count, random = 2**levels, Random(0)
        string = mpq(random.getrandbits(count) | 1, mpz(1) << count)
        # The cost depends on the index, so it is averaged over several.
        points = [[string, mpq(random.randint(1, count))] for _ in range(16)]
        work = f"One query of the bit extractor, 2^{levels} bits"
        yield from _compare(
            work, en.constructions.bit_extractor(2, levels), points, peers, singly=True
        )


def _dense(activation: str) -> tuple[en.Network, list[list[mpq]]]:
    """A network of ACAS Xu's shape with float32 weights, and 1,000 points."""
    random, sizes = numpy.random.default_rng(0), [5, *[50] * 6, 5]
    layers = [
        (
            random.normal(0, n**-0.5, (m, n)).astype("float32"),
            random.normal(0, 0.1, m).astype("float32"),
        )
        for n, m in pairwise(sizes)
    ]
    inputs = random.uniform(-1, 1, (1000, 5)).astype("float32")
    points = [[mpq(*x.as_integer_ratio()) for x in point] for point in inputs]
    return en.Network.from_layers(layers, activation), points


def dense_network() -> Iterator[Row]:
    (network, points), work = _dense("relu"), "Dense 5-50x6-5 ReLU network"
    yield from _compare(f"{work}, 1,000 points", network, points, ["mpq loop"])
    yield from _compare(f"{work}, 100 points", network, points[:100], ["Fraction loop"])


def smooth_network() -> Iterator[Row]:
    """The peer gives 128-bit approximations, where ours are enclosures."""
    (network, points), work = _dense("tanh"), "Dense 5-50x6-5 tanh network, 20 points"
    ours, enclosures = timed(lambda: network.evaluate_many(points[:20]))
    with mpmath.workprec(128):
        evaluate = plain_loop(network, lambda top, bottom: mpmath.mpf(top) / bottom)
        inputs = [[mpmath.mpf(float(x)) for x in point] for point in points[:20]]
        theirs, found = timed(lambda: list(map(evaluate, inputs)))
    require_agreement(
        numpy.allclose([list(map(float, row)) for row in enclosures], numpy.array(found, float)),
        work,
    )
    yield Row(work, "mpmath loop", ours, theirs)
