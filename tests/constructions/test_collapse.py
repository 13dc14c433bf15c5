import random

import pytest
from oracles import random_graph

import exactnet as en
from exactnet.network.coerce import to_rational
from exactnet.statements.theorems import common_denominator


@pytest.mark.parametrize("inputs", [1, 2, 4])
def test_a_collapsed_network_has_the_kernels_own_quotient(inputs):
    rng = random.Random(inputs)
    for _ in range(25):
        graph = random_graph(
            rng, inputs, 5 if inputs == 1 else 3, 1, ("rational", "rational", "identity")
        )
        found = en.constructions.collapse(en.Network.from_flat(graph))
        for poly, wanted in zip(found, common_denominator.collapse(graph)[0], strict=True):
            assert {
                tuple(sorted((-1 - i, n) for i, n in enumerate(powers) if n)): to_rational(c)
                for powers, c in poly.as_dict().items()
            } == wanted.coefficients


def test_a_quotient_that_is_too_large_is_refused():
    with pytest.raises(en.BadInput, match="too large"):
        en.constructions.collapse(en.compose(*[en.constructions.newman(101)] * 2))
