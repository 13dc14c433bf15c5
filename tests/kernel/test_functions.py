"""Every gate and function record against mpmath, so that none can be half added."""

import math
from fractions import Fraction
from random import Random
from typing import get_args

import mpmath
import pytest
from campaign.comparisons import inside
from campaign.reference import FUNCTION_ORACLES, approximately, gate_value, smooth_gate
from gmpy2 import mpq
from oracles import fraction

from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.derivative import derivative
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.functions import FUNCTIONS
from exactnet.kernel.gates import (
    GATES,
    OPAQUE,
    GateName,
    enclosed_value,
    exact_value,
    taylor_series,
)
from exactnet.kernel.graph import ACTIVATIONS, INPUT, Graph, Node
from exactnet.kernel.lowering import lower
from exactnet.kernel.terms import Terms, variables

PARAMETERS = {
    "exponent": (mpq(3),),
    None: (),
    "count": (mpq(3),),
    "coefficients": (mpq(1, 3), mpq(-2), mpq(5)),
}
SPECIAL = [mpq(k, 2) for k in range(-7, 8)]


def samples(name):
    rng = Random(name)
    return SPECIAL + [mpq(rng.randint(-300, 300), rng.choice([7, 100, 301])) for _ in range(25)]


def test_every_gate_name_has_a_record():
    assert set(get_args(GateName)) == set(GATES)


@pytest.mark.parametrize("gate", [gate for gate in GATES if gate not in OPAQUE])
def test_a_gates_value_and_enclosure(gate):
    record = GATES[gate]
    parameter = PARAMETERS[record.parameter]
    for z in samples(gate):
        arguments = [z, mpq(2)][: record.arity]
        wanted = gate_value(gate, list(map(fraction, arguments)), list(map(fraction, parameter)))
        value = exact_value(gate, arguments, parameter)
        assert value is None or fraction(value) == wanted
        if record.enclosure and (record.domain is None or z > mpq(1, 500)):
            for reach, bits in ((0, 200), (mpq(1, 1000), 3), (mpq(1, 1000), 64)):
                box = [Interval(a - reach, a + reach) for a in arguments]
                found = enclosed_value(gate, box, parameter, bits)
                assert inside(wanted, found)
                assert reach or found.width <= mpq(1 + abs(wanted), 2**150)


@pytest.mark.parametrize("gate", [name for name, record in GATES.items() if record.series])
def test_a_gates_series_and_derivative(gate):
    parameter, terms = PARAMETERS[GATES[gate].parameter], Terms()
    slope, _ = derivative(terms, terms.apply(gate, *variables(1), parameter=parameter), 0)
    for z in (mpq(1, 7), mpq(9, 4), *[mpq(-5, 3)] * (gate not in ("log", "root", "power"))):
        point = taylor_series(gate, parameter, Interval.of(z), 7, 200)
        wide = taylor_series(gate, parameter, Interval(z - mpq(1, 9), z + mpq(1, 5)), 7, 24)
        for k in range(7):
            exact = approximately(lambda z, k=k: mpmath.diff(smooth_gate(gate), z, k), fraction(z))
            assert inside(exact / math.factorial(k), point[k]) and point[k].width < mpq(1, 2**150)
            assert inside(exact / math.factorial(k), wide[k])
            assert k != 1 or inside(exact, evaluate(terms, slope, [z]))


@pytest.mark.parametrize("gate", ["sigmoid", "erfc", "erf", "atan"])
@pytest.mark.parametrize("z", [-(10**30), 10**30])
def test_a_bounded_gate_takes_any_argument(gate, z):
    found = enclosed_value(gate, [Interval.of(z)], (), 64)
    assert inside(approximately(smooth_gate(gate), Fraction(1 if z > 0 else -1) * 10**30), found)
    assert found.width < mpq(1, 2**60)


def test_a_missing_field_is_refused_and_never_guessed():
    with pytest.raises(Rejected, match="floor has no Taylor series"):
        taylor_series("floor", (), Interval.of(1), 3, 64)
    with pytest.raises(Rejected, match="bits has no enclosure"):
        enclosed_value("bits", [Interval.of(1)] * 2, (mpq(1),), 64)
    with pytest.raises(KeyError):
        lower(Terms(), Graph(1, (INPUT, Node("swish", edges=((0, mpq(1)),))), (1,)), variables(1))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_functions_formula_and_domain(name):
    function, terms, (oracle, is_defined) = FUNCTIONS[name], Terms(), FUNCTION_ORACLES[name]
    arguments = variables(function.arity)
    formula, domain = function.formula(terms, *arguments), function.domain(terms, *arguments)
    for z in samples(name):
        point = [z, mpq(-1, 3), mpq(2)][: function.arity]
        fails = any(fact.fails_on(evaluate(terms, fact.poly, point)) for fact in domain)
        assert fails != is_defined(z)
        if not fails:
            found = evaluate(terms, formula, point)
            assert inside(oracle(*map(fraction, point)), found) and found.width < mpq(1, 2**150)


@pytest.mark.parametrize("name", sorted(set(ACTIVATIONS) & set(FUNCTIONS)))
def test_an_activation_is_the_function_of_its_name(name):
    graph, terms = Graph(1, (INPUT, Node(name, mpq(1), ((0, mpq(2)),))), (1,)), Terms()
    z = 2 * variables(1)[0] + 1
    outputs, _, defined = lower(terms, Graph.read(graph.write()), variables(1))
    assert outputs == [FUNCTIONS[name].formula(terms, z)]
    assert defined == FUNCTIONS[name].domain(terms, z)
