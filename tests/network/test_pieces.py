import random
from itertools import pairwise

import pytest
from gmpy2 import mpq
from oracles import evaluate_fraction, fraction, random_graph, random_number

from exactnet.errors import BadInput
from exactnet.network.builder import Builder, compose
from exactnet.network.network import Network


def network(formula):
    builder = Builder()
    return builder.build(formula(builder, *builder.inputs))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (lambda b, x: b.relu(x) - b.relu(-x), "[-1, 1]: 1*x"),
        (lambda b, x: b.relu(1 - 2 * x), "[-1, 1/2): -2*x + 1; [1/2, 1]: 0"),
        (lambda b, x: b.floor(x), "[-1, 0): -1; [0, 1): 0; [1, 1]: 1"),
        (lambda b, x: b.ceil(x), "[-1, -1]: -1; (-1, 0]: 0; (0, 1]: 1"),
        (lambda b, x: b.trunc(x), "[-1, -1]: -1; (-1, 1): 0; [1, 1]: 1"),
        (lambda b, x: b.floor(x / 2) + b.floor(-x / 2), "[-1, 0): -1; [0, 0]: 0; (0, 1]: -1"),
    ],
)
def test_open_and_closed_ends(formula, expected):
    assert "; ".join(map(str, network(formula).pieces(-1, 1))) == expected


def test_pieces_tile_the_interval_match_the_oracle_and_cannot_be_merged():
    rng = random.Random(0)

    def small(rng):
        return random_number(rng, (1, 1, 2, 3), 3)

    kinds = ("identity", "relu", "abs", "floor", "ceil", "trunc", "round", "sign")
    for _ in range(400):
        graph = random_graph(rng, 1, rng.randint(1, 7), 2, kinds, number=small)
        low, high = sorted((small(rng), small(rng)))
        output = rng.randrange(2)
        pieces = Network.from_flat(graph).pieces(low, high, output=output)
        assert (pieces[0].low, pieces[-1].high) == (low, high)
        assert low in pieces[0] and high in pieces[-1]
        for left, right in pairwise(pieces):
            x = right.low
            assert left.high == x and left.high_closed != right.low_closed
            assert (left.slope, left.intercept) != (right.slope, right.intercept)
            if left(x) == right(x):
                assert x in right and left.low < x < right.high
        for piece in pieces:
            assert (piece.low + piece.high) / 2 in piece
            for share in (0, mpq(1, 10**9), mpq(2, 5), 1 - mpq(1, 10**9), 1):
                x = piece.low + share * (piece.high - piece.low)
                if x in piece:
                    assert fraction(piece(x)) == evaluate_fraction(graph, [x])[output]


def test_the_sawtooth_doubles_its_pieces_up_to_the_limit():
    hat = network(lambda b, x: 2 * b.relu(x) - 4 * b.relu(x - "1/2"))
    assert len(compose(*[hat] * 8).pieces(0, 1)) == 256
    with pytest.raises(BadInput, match="more than 100 pieces"):
        compose(*[hat] * 100).pieces(0, 1, limit=100)


@pytest.mark.parametrize(
    ("subject", "ends", "reason"),
    [
        (network(lambda b, x: b.floor(x * 2**200)), (0, 1), "node 1: it has more than"),
        (network(lambda b, x: b.floor(x * 10**5 + "3^-999999")), (0, 1), "memory limit"),
        (network(lambda b, x: x), (5, 4), "empty"),
        (network(lambda b, x: x**2), (0, 1), "node 1 is a rational node"),
        (Network.from_layers([([[1, 1]], None)]), (0, 1), "one input"),
        (Network.from_layers([([[1], [1]], None)]), (0, 1), "choose an output"),
    ],
)
def test_refusals(subject, ends, reason):
    with pytest.raises(BadInput, match=reason):
        subject.pieces(*ends)
