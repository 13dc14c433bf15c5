"""Irrational points, and sympy expressions in and out."""

import random
import re

import gmpy2
import pytest
import sympy
from oracles import EVERY_ACTIVATION, random_graph
from sympy import Rational, pi, sqrt

import exactnet as en
from exactnet.kernel.graph import ACTIVATIONS
from exactnet.network.evaluation.irrational import enclosed
from exactnet.network.sympy_text import expression_text

x, y = sympy.symbols("x y")


@pytest.fixture(autouse=True)
def sympy_may_round():
    with gmpy2.context():
        yield


def network(formula, inputs=1):
    builder = en.Builder(inputs)
    return builder.build(formula(builder, *builder.inputs))


def test_algebraic_values_agree_with_sympys_own():
    rng, point = random.Random(0), {"x1": sqrt(2) - 1, "x2": sqrt(3) / 2}
    for _ in range(12):
        net = en.Network.from_flat(random_graph(rng, 2, 6, 2, (*EVERY_ACTIVATION, "abs", "round")))
        for found, formula in zip(net(*point.values()), net.to_sympy(), strict=True):
            assert not found.atoms(sympy.Float, sympy.floor, sympy.Max)
            assert abs((found - formula.subs(point)).evalf(30)) < 1e-20


@pytest.mark.parametrize("root", [sqrt(2), "sqrt(2)", "2^(1/2)", sympy.CRootOf(x**2 - 2, 1)])
def test_a_value_on_a_jump_is_decided_exactly(root):
    steps = network(lambda b, t: [b.floor(t * t), b.ceil(t * t), b.sign(t * t - 2), t**4 / 3])
    assert steps(root) == (2, 2, 0, Rational(4, 3))
    with pytest.raises(en.BadInput, match="a pole"):
        network(lambda b, t: 1 / (t * t - 2))(root)


def test_the_extractor_reads_the_bits_of_a_root():
    extractor, root = en.constructions.bit_extractor(2, 3), sqrt(2) / 2
    bits = extractor.evaluate_many([(root, index) for index in range(1, 9)])
    assert f"0.{''.join(map(str, bits))}..." == en.binary(root, 8) == "0.10110101..."
    assert extractor.trace(root, 1).nodes[0]["value"] == root


def test_a_far_bit_needs_a_long_enclosure():
    shifted = network(lambda b, t: b.floor(t * 2**1000))
    assert int(shifted(sqrt(2))) == int(gmpy2.isqrt(2**2001))


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (sympy.cos(pi / 7), "cubic"),
        (sympy.cbrt(2) + sqrt(2), "sextic"),
        (sqrt(3 + 2 * sqrt(2)) - sqrt(2), "one"),
    ],
)
def test_other_algebraic_numbers(value, kind):
    found = network(lambda b, t: b.relu(t) * t - b.floor(10 * t))(value)
    whole = {"cubic": 9, "sextic": 26, "one": 10}[kind]
    assert sympy.minimal_polynomial(found - value**2 + whole, x) == x


@pytest.mark.parametrize(
    ("formula", "point", "wanted"),
    [
        (lambda b, t: b.relu(2 * t), "pi/4", pi / 2),
        (lambda b, t: b.relu(2 * t), pi / 4, pi / 2),
        (lambda b, t: b.tanh(t), sqrt(2), sympy.tanh(sqrt(2))),
        (lambda b, t: t, 2 ** Rational(1, 1000), 2 ** Rational(1, 1000)),
    ],
)
def test_other_irrational_points_give_enclosures(formula, point, wanted):
    low, high = (Rational(str(end)) for end in network(formula)(point))
    assert low < wanted.evalf(80) < high < low + Rational(1, 10**23)


@pytest.mark.parametrize(
    ("point", "reason"),
    [
        (sympy.I, "not a real number"),
        (x, "not a real number"),
        ("sqrt(-1)", "is not defined"),
        ("half", "'half' is not a number"),
        (sympy.EulerGamma, "EulerGamma cannot be used"),
    ],
)
def test_what_is_not_a_real_number_is_refused(point, reason):
    with pytest.raises(en.BadInput, match=reason):
        network(lambda b, t: t)(point)


def random_expression(rng, depth):
    if not depth:
        return rng.choice([x, x, y, pi, Rational(rng.randint(-5, 5), rng.randint(1, 3))])
    a, b = (random_expression(rng, rng.randrange(depth)) for _ in range(2))
    positive = a**2 + Rational(1, 3)
    powers = [positive**e for e in (-1, -2, Rational(-1, 2), Rational(2, 3), sympy.sin(b))]
    return rng.choice([a + b, a - b, a * b, -a, b / positive, a**3, sympy.atan(a), *powers])


def assert_same_value(expression):
    point = {x: Rational(7, 5), y: Rational(-2, 3)}
    text = expression_text(expression)
    for name, value in point.items():
        text = re.sub(rf"\b{name}\b", f"({value})", text)
    found = Rational(str(enclosed(text, 128).middle))
    assert abs(found - expression.subs(point).evalf(40)) < 1e-25 * (1 + abs(found)), text


def test_random_expressions_keep_their_value_as_text():
    rng = random.Random(0)
    for _ in range(60):
        assert_same_value(random_expression(rng, 3))


def test_every_sympy_function_that_is_read_keeps_its_value():
    names = "exp log sin cos tan cot sec csc atan sinh cosh tanh coth sech csch asinh acosh erf"
    for name in f"{names} erfc floor ceiling sign Abs frac Heaviside".split():
        assert_same_value(y / getattr(sympy, name)(x + Rational(1, 3)))
    for function in (sympy.asin, sympy.acos, sympy.atanh):
        assert_same_value(function(y) ** 2)
    for expression in (sympy.Mod(y, x), sympy.Max(x, y, 1), sympy.Min(0, y), sympy.Max(0, y)):
        assert_same_value(sympy.GoldenRatio * expression - sympy.E)
    assert expression_text(0.375 * x**2.0) == "3*x^2/8"


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        (0.1 * x, "Float 0.1.* is ambiguous"),
        (sympy.Symbol("e") * x, "cannot be called 'e'"),
        (sympy.Symbol("x + 1"), "cannot be called"),
        (x + sympy.Symbol("x", real=True), "same name"),
        (sympy.Function("sin")(x), "has no definition"),
        (sympy.gamma(x), "gamma cannot be used"),
        (x + sympy.I, "ImaginaryUnit cannot be used"),
    ],
)
def test_expressions_that_would_change_their_meaning_are_refused(expression, reason):
    with pytest.raises(en.BadInput, match=reason):
        en.error(expression, 0, "[0,1]")


def test_sympy_is_accepted_wherever_an_expression_is():
    assert en.error(x - x**3 / 6, sympy.sin(x), (-pi / 4, pi / 4), bound=pi / 1000)
    assert en.error(sympy.Poly(x**2, x), [x], "[0,1]").measured["sup_error"].upper == 0.25
    assert en.check("floor-relu/theorem-2.1", f=x**2, N=2, L=2, variant="compact")
    assert en.constructions.approximator(x**2, 1, 2, 2) == en.constructions.approximator(
        "x^2", 1, 2, 2
    )


def test_to_sympy_reads_back():
    hat = en.constructions.sawtooth(2)
    assert en.error(hat.to_sympy(), hat, "[0,1]", bound=0)
    second = network(lambda b, s, t: b.floor(t), 2)
    assert en.error(second.to_sympy(), second, "[0,1]x[0,3]", bound=0)
    for name in set(ACTIVATIONS) - {"rational", "product"}:
        net = en.Network.from_layers([([["1/2"]], [0])], [name])
        assert_same_value(net.to_sympy())
