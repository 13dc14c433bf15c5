"""What the tests of the results share."""

import json
from fractions import Fraction
from functools import cache

import mpmath
import pytest
from gmpy2 import mpq
from oracles import evaluate_fraction, fraction

import exactnet as en
from exactnet.kernel.graph import Graph

TINY = mpq(1, 2**200)


def proved(result_id, **parameters):
    result = en.check(result_id, **parameters)
    assert result.verdict == "proved", result.reason
    for name, most in result.claimed.items():
        assert result.measured[name] <= most
    return result


proved_once = cache(proved)


def refuted(result_id, network, **parameters):
    """The witness, and the network's outputs there as the Fraction evaluator finds them."""
    result = en.check(result_id, network=network, **parameters)
    assert result.verdict == "refuted", result.reason
    x = [fraction(value) for value in result.witness["x"]]
    return x, evaluate_fraction(network.flat, x)


def refused(reason, result_id, **parameters):
    with pytest.raises(en.BadInput, match=reason) as caught:
        en.check(result_id, **parameters)
    return str(caught.value)


def document(result):
    return json.loads(result.certificate)


def replayed(certificate):
    return en.Result.replayed(json.dumps(certificate).encode())


def rejected(certificate, reason=None):
    with pytest.raises(en.InvalidCertificate, match=reason):
        replayed(certificate)


def value(network, *point):
    (output,) = evaluate_fraction(network.flat, [Fraction(x) for x in point])
    return output


def shape(result):
    return result.measured["width"], result.measured["depth"]


def with_node(network, index, **fields):
    graph, nodes = network.flat, list(network.flat.nodes)
    nodes[index] = nodes[index]._replace(**fields)
    return en.Network.from_flat(Graph(graph.inputs, tuple(nodes), graph.outputs))


def shifted(network, amount):
    """The network with `amount` added to its last output."""
    index = network.flat.outputs[-1]
    return with_node(network, index, bias=network.flat.nodes[index].bias + mpq(amount))


def real(number):
    return mpmath.mpf(int(number.numerator)) / int(number.denominator)


def ends(measure):
    """A measured figure as (lower, upper), whether it is exact or enclosed."""
    return tuple(map(fraction, measure if isinstance(measure, tuple) else (measure, measure)))


def assert_encloses(measure, reference, digits, width="1e-6"):
    """The enclosure is narrow, and holds a reference that is right to so many digits."""
    (lower, upper), reference = ends(measure), Fraction(str(reference))
    slack = reference / 10 ** (digits - 1)
    assert lower - slack <= reference <= upper + slack
    assert upper - lower <= reference * Fraction(width)
