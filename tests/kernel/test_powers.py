"""Powers and logarithms are exact wherever they are rational, and only there."""

import json
from fractions import Fraction
from random import Random

import pytest
import sympy
from gmpy2 import mpq
from handwritten import encode

import exactnet as en
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.terms import Terms, variable


def chain(*activations):
    return en.Network.from_layers([([[1]], None)] * len(activations), list(activations))


@pytest.mark.parametrize(
    ("activations", "x", "value"),
    [
        ("exp2 floor", 3, 8),
        ("exp2 ceil", -3, 1),
        ("exp2", -70, mpq(1, 2**70)),
        ("log2 floor", 2**100, 100),
        ("log2 ceil", "1/8", -3),
        ("log10 floor", 1000, 3),
        ("log10", "0.001", -3),
        ("exp2 sqrt log2", 6, 3),
    ],
)
def test_a_network_has_the_rational_value(activations, x, value):
    found = chain(*activations.split())(x)
    assert type(found) is mpq and found == value


@pytest.mark.parametrize(("activation", "x"), [("exp2", "1/2"), ("log2", 6), ("log10", 20)])
def test_an_irrational_value_stays_an_enclosure(activation, x):
    lower, upper = chain(activation)(x)
    assert 0 < upper - lower < 2**-70


def test_a_wide_enclosure_is_no_float():
    builder = en.Builder(1)
    (x,) = builder.inputs
    undecided = builder.build(builder.floor(builder.sqrt(x) ** 2))(1000001)
    assert undecided == (1000000, 1000001)
    for wide in (undecided, en.Enclosure(mpq(7), mpq(8)), en.Enclosure(mpq(-1), mpq(1))):
        with pytest.raises(ValueError, match="only known to lie"):
            float(wide)
    assert float(en.Enclosure(mpq(127), mpq(129))) == 128


def numbers(random):
    root = Fraction(random.choice([1, 2, 3, 6, 10]), random.choice([1, 1, 2, 5]))
    powers = [root ** random.randint(-6, 6) * random.choice([1, 1, 1, 2]) for _ in range(2)]
    return [mpq(value.numerator, value.denominator) for value in powers]


def exponents(value):
    return sympy.factorrat(sympy.Rational(int(value.numerator), int(value.denominator)))


def values(terms, poly, point):
    """Spelled at the point, and evaluated there. None where that is not a rational."""
    (spelled,) = terms.substitute([poly], list(map(Poly.of, point)))
    found = evaluate(terms, poly, point)
    return [spelled.constant if spelled.is_constant else None, None if found.width else found.low]


def test_powers_and_logarithms_agree_with_prime_factors():
    random, terms, x, y = Random(1), Terms(), variable(0), variable(1)
    log_x, log_y = terms.apply("log", x), terms.apply("log", y)
    for _ in range(300):
        (a, b), r = numbers(random), mpq(random.randint(-7, 7), random.choice([1, 2, 3, 4]))
        raised = {p: r * int(n) for p, n in exponents(a).items()}
        is_rational = all(n.denominator == 1 for n in raised.values())
        power = sympy.prod(sympy.Integer(p) ** int(n) for p, n in raised.items())
        wanted = mpq(str(power)) if is_rational else None
        assert values(terms, terms.apply("exp", terms.product(y, log_x)), [a, r]) == [wanted] * 2
        if r > 0:
            assert values(terms, terms.apply("power", x, parameter=(r,)), [a]) == [wanted] * 2
        if b != 1:
            top, bottom = exponents(a), exponents(b)
            ratios = {mpq(int(top.get(p, 0)), int(n)) for p, n in bottom.items()}
            wanted = ratios.pop() if len(ratios) == 1 and top.keys() <= bottom.keys() else None
            assert values(terms, terms.product(log_x, terms.inverse(log_y)), [a, b]) == [wanted] * 2


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("log(8)/log(4) = 3/2", "log(8)/log(4) > 3/2"),
        ("exp(log(2)/2 + log(8)/2) = 4", "exp(log(2)/2 + log(7)/2) = 4"),
        ("(2^40)^(1/40) = 2", "(2^40 + 1)^(1/40) = 2"),
        ("forall x in [0,4): 2^floor(x) <= 8", "forall x in [0,4]: 2^floor(x) <= 8"),
        ("forall x in [0,3]: exp2(x) <= 8", "forall x in [0,3]: exp2(x) < 8"),
        ("forall x in [0,1/2]: 4^x <= 2", "forall x in [0,1/2]: 4^x < 2"),
        ("forall x in [1,1000]: log10(x) <= 3", "forall x in [1,1000]: log10(x) < 3"),
        ("forall x in [4,8): floor(log2(x)) = 2", "forall x in [4,8]: floor(log2(x)) = 2"),
        ("forall x in [1,2], y in [1,3]: x^y <= 8", "forall x in [1,2], y in [1,3]: x^y < 8"),
        (
            "forall s in 0..63, j in 0..5: floor(s/exp2(j)) - 2*floor(s/exp2(j + 1)) = bit(s, j)",
            "forall s in 0..63, j in 0..5: floor(s/exp2(j)) - 2*floor(s/exp2(j + 1)) = bit(s, 0)",
        ),
    ],
)
def test_claims_that_are_tight_at_a_rational_value(true, false):
    assert [en.prove(claim).verdict for claim in (true, false)] == ["proved", "refuted"]


def test_an_older_format_keeps_its_spelling():
    document = json.loads(en.prove("exp2(3) = 8").certificate)
    assert not document["proof"]["lemmas"]
    with pytest.raises(en.InvalidCertificate, match="no lemma proves"):
        en.Result.replayed(encode(document | {"format": "exactnet-certificate/2"}))


def _log(terms, z):
    return terms.apply("log", z)


@pytest.mark.parametrize(
    ("exponent", "x", "value"),
    [
        (lambda t, x: _log(t, x) + 2 * _log(t, x + 1), 2, 18),
        (lambda t, x: _log(t, x) - _log(t, x + 1) / 2, 3, mpq(3, 2)),
        (lambda t, x: t.product(_log(t, x), x), 3, 27),
        (lambda t, x: t.product(x, _log(t, x)), 3, 27),
        (lambda t, x: t.product(x, t.product(x, _log(t, x))), 2, 16),
        (lambda t, x: _log(t, x), -3, 1),  # the gate is 0 outside its domain
        (lambda t, x: _log(t, x), 0, 1),
        (lambda t, x: _log(t, x) + _log(t, x + 5), -3, 2),
        (lambda t, x: _log(t, x) + _log(t, x + 5), 0, 5),
        (lambda t, x: t.product(x, _log(t, x)), -1, 1),
    ],
)
def test_an_exponential_of_logarithms_has_their_product(exponent, x, value):
    terms = Terms()
    poly = terms.apply("exp", exponent(terms, variable(0)))
    for found in evaluate(terms, poly, [mpq(x)]), spelled_at(terms, poly, x):
        assert found.low <= value <= found.high


def spelled_at(terms, poly, x):
    return evaluate(terms, terms.substitute([poly], [Poly.of(x)])[0])


def test_the_square_of_a_logarithm_is_not_a_logarithm():
    terms = Terms()
    found = evaluate(terms, terms.apply("exp", _log(terms, Poly.of(2)) ** 2))
    assert 1.6168 < found.low <= found.high < 1.6169


@pytest.mark.parametrize("x", [-8, -1, 0])
def test_a_real_power_is_zero_outside_its_domain(x):
    terms = Terms()
    poly = terms.apply("power", variable(0), parameter=(mpq(1, 3),))
    for found in evaluate(terms, poly, [mpq(x)]), spelled_at(terms, poly, x):
        assert found.low == found.high == 0
