"""Lemmas named by `using` are found in a network's blocks, and chained."""

from fractions import Fraction as F
from random import Random

import zoo

import exactnet as en


def block(inputs, activation="tanh"):
    """A small network with arbitrary weights, whose outputs are near 1/2."""
    random = Random(0)

    def mix(values):
        return sum(F(random.randint(-999, 999), 1024) * value for value in values)

    def construction(b, *xs):
        hidden = [getattr(b, activation)(mix([*xs, 1])) for _ in range(5)]
        return [mix(hidden) / 10 + F(1, 2) for _ in xs]

    return zoo.network(inputs, construction)


def test_a_range_is_carried_through_every_copy():
    g = block(2, "relu")
    stays = en.prove("forall t in [0,1]^2, i in 1..2: 0.1 <= g(t)[i] <= 0.9", g=g)
    f = en.compose(*[g] * 12)
    claim = "forall x in [0.1,0.9]^2: {} <= f(x)[2] <= 0.9"
    assert en.prove(claim.format("0.1"), f=f, using=[stays])
    assert en.prove(claim.format("0.8"), f=f, using=[stays]).verdict == "refuted"


def test_a_contraction_is_chained_through_two_copies():
    g = block(1, "relu")
    lemmas = [
        en.prove("forall t in [0,1]: 0 <= g(t) <= 1", g=g),
        en.prove("forall s, t in [0,1]: abs(g(s) - g(t)) <= abs(s - t)/2", g=g),
    ]
    claim = "forall x, y in [0,1]: abs(f(x) - f(y)) <= 2^-8*abs(x - y)"
    assert en.prove(claim, f=en.compose(*[g] * 8), using=lemmas)


def test_an_error_bound_is_chained_through_squares():
    g = zoo.network(1, lambda b, x: (b.exp(x / 16) + b.exp(-x / 16) - 2) * 255)
    near = en.prove("forall t in [0,1]: abs(g(t) - t^2) <= 0.004", g=g)
    claim = "forall x, y in [0,1]: abs(2*g((x + y)/2) - g(x)/2 - g(y)/2 - x*y) <= 0.012"
    result = en.prove(claim, g=g, using=[near])
    assert result and result.certificate.count(b'"use"') >= 3


def test_a_lemma_is_not_used_outside_its_domain():
    g = zoo.network(1, lambda b, x: 2 * b.relu(x))
    small = en.prove("forall t in [0,1]: g(t) <= 2", g=g)
    assert en.prove("forall x in [0,1]: g(g(x)) <= 2", g=g, using=[small]).verdict == "refuted"
