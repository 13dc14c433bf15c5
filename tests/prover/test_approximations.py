"""Each kind of approximation that people bring, against mpmath or a figure worked out by hand."""

import json
import math
from fractions import Fraction

import gmpy2
import pytest
from gmpy2 import mpq
from mpmath import (
    atan,
    cos,
    diff,
    erf,
    erfc,
    exp,
    findroot,
    log,
    mp,
    mpf,
    pi,
    quad,
    sin,
    sqrt,
    tanh,
)

import exactnet as en

GELU = "0.5*x*(1 + erf(x/sqrt(2)))"


def real(value):
    return mpf(int(value.numerator)) / int(value.denominator)


def assert_encloses(enclosure, value):
    low, high = map(real, enclosure)
    assert low * (1 - 1e-13) <= value <= high * (1 + 1e-13)
    assert high - low <= low / 10**6


def summit(error, start):
    """The size of the error at its stationary point near `start`."""
    return abs(error(findroot(lambda x: diff(error, x), mpf(start))))


def figure(reference):
    with gmpy2.context(), mp.workdps(40):  # mpmath rounds, which these tests otherwise trap
        return mpf(reference())


def gelu(x):
    return x * (1 + erf(x / sqrt(2))) / 2


def tanh_gelu_error(x):
    return x * (1 + tanh(sqrt(2 / pi) * (x + mpf("0.044715") * x**3))) / 2 - gelu(x)


def q_error(x):
    divisor = sqrt(2 * pi) * (mpf("0.661") * x + mpf("0.339") * sqrt(x**2 + mpf("5.51")))
    return exp(-(x**2) / 2) / divisor / (erfc(x / sqrt(2)) / 2) - 1


def cubic_exp(x):
    return 1 + x + x**2 / 2 + x**3 / 6


ABSOLUTE = {
    "all of R": (
        "0.5*x*(1 + tanh(sqrt(2/pi)*(x + 0.044715*x^3)))",
        GELU,
        "R",
        lambda: summit(tanh_gelu_error, 2.7),
    ),
    "overflow": (
        "x/(1 + exp(-1.702*x))",
        GELU,
        "[-65504,65504]",
        lambda: summit(lambda x: x / (1 + exp(-mpf("1.702") * x)) - gelu(x), 2.3),
    ),
    "all of float32": ("relu(x)", "log(1 + exp(x))", "[-FLT_MAX,FLT_MAX]", lambda: log(2)),
    "a limit at infinity": ("atan(x)", "0", "[0,inf)", lambda: pi / 2),
    "a peak far out": ("exp(-(x - 1000)^2)/3", "0", "R", lambda: mpf(1) / 3),
    "a damped wave": ("sin(x)/x", "0", "[4,inf)", lambda: summit(lambda x: sin(x) / x, 4.5)),
    "an irrational end": ("x", "sin(x)", "[0,pi/4]", lambda: pi / 4 - sqrt(0.5)),
    "an open end": ("x*log(x) + 1", "0", "(0,1)", lambda: 1),
    "a root at an irrational end": ("sqrt(2 - x^2)", "2", "[0,sqrt(2)]", lambda: 2),
    "a simple zero": ("1 - x^2/6", "sin(x)/x", "[-1,1]", lambda: sin(1) - mpf(5) / 6),
    "a triple zero": (
        "1/6",
        "(asin(x) - x)/x^3",
        "[0,0.5]",
        lambda: 8 * (pi / 6 - 0.5) - mpf(1) / 6,
    ),
    "a zero of order 9": (
        "0",
        "(x - x^3/6 + x^5/120 - x^7/5040 - sin(x))/x^9",
        "[-1,1]",
        lambda: mpf(1) / 362880,
    ),
    "two singularities": ("0", "sin(pi*x)/(x*(1 - x))", "[0,1]", lambda: 4),
    "a singularity at pi": ("0", "sin(x)/(x - pi)", "[3,4]", lambda: 1),
    "a logarithm's limit": ("0", "x*log(x)", "[0,1]", lambda: exp(-1)),
    "a real power at 0": ("x^2", "x^2.25f", "[0,1]", lambda: summit(lambda x: x**2 - x**2.25, 0.6)),
    "an irrational exponent": (
        "x^(1/e)",
        "x",
        "[0,1]",
        lambda: summit(lambda x: x ** exp(-1) - x, 0.2),
    ),
    "a long exponent": (
        "sqrt(x)",
        "pow(x, 0.41666666)",
        "[0,1]",
        lambda: summit(lambda x: sqrt(x) - x ** mpf("0.41666666"), 0.11),
    ),
    "a quantised input": ("tanh(floor(32*x)/32)", "tanh(x)", "[-4,4]", lambda: tanh(mpf(1) / 32)),
    "a quantised output": ("floor(8*tanh(x))/8", "tanh(x)", "[-4,4]", lambda: mpf(1) / 8),
    "a staircase on R": ("round(x)", "x", "R", lambda: 0.5),
    "a jump at an end": ("floor(9*x^2)", "0", "[0,1]", lambda: 9),
    "a narrow bump": ("exp(-1e8*(x - 0.3)^2)", "0", "[0,1]", lambda: 1),
    "an open box": ("x*y", "0", "(0,1)x(0,pi)", lambda: pi),
    "a hill in 3 variables": (
        "exp(-(x - y)^2 - (y - 0.3)^2 - 2*(z - x)^2)*sqrt(2)",
        "0",
        "[0,1]^3",
        lambda: sqrt(2),
    ),
    "a polynomial in 8 variables": (
        "7 - "
        + " - ".join(f"(x{i} - x{i + 1}/3 - 1/7)^2" for i in range(1, 8))
        + " - (x8 - 1/pi)^2",
        "0",
        "[0,1/2]^8",
        lambda: 7,
    ),
}

RELATIVE = {
    "a tail of erfc": (
        "exp(-x^2)/(x*sqrt(pi))*(1 - 1/(2*x^2))",
        "erfc(x)",
        "[8,inf)",
        lambda: 1 - exp(-64) / (8 * sqrt(pi)) * (1 - mpf(1) / 128) / erfc(8),
    ),
    "a ratio's limit at infinity": (
        "exp(-x^2)/(1 + x)",
        "erfc(x)",
        "[0,inf)",
        lambda: sqrt(pi) - 1,
    ),
    "a Gaussian tail": (
        "exp(-x^2/2)/(sqrt(2*pi)*(0.661*x + 0.339*sqrt(x^2 + 5.51)))",
        "erfc(x/sqrt(2))/2",
        "[0,inf)",
        lambda: summit(q_error, 2.6),
    ),
    "erfc below every float": (
        "exp(-x^2)/(x*sqrt(pi))",
        "erfc(x)",
        "[200,1000]",
        lambda: exp(-40000) / (200 * sqrt(pi)) / erfc(200) - 1,
    ),
    "a shared zero": ("x", "atan(x)", "[-1,1]", lambda: 1 / atan(1) - 1),
    "zeros at irrational ends": (
        "(pi^2 - 4*x^2)/(pi^2 + x^2)",
        "cos(x)",
        "[-pi/2,pi/2]",
        lambda: 16 / (5 * pi) - 1,
    ),
    "a range reduction": (
        "2^round(x/log(2))*(1 + R + R^2/2 + R^3/6)".replace("R", "(x - log(2)*round(x/log(2)))"),
        "exp(x)",
        "[-1,1]",
        lambda: 1 - cubic_exp(-log(2) / 2) * sqrt(2),
    ),
}


@pytest.mark.parametrize("name", [*ABSOLUTE, *RELATIVE])
def test_the_sup_error(name):
    *claim, reference = (ABSOLUTE | RELATIVE)[name]
    result = en.error(*claim, relative=name in RELATIVE)
    assert_encloses(result.measured["sup_error"], figure(reference))


@pytest.mark.parametrize(
    "name", ["all of R", "a triple zero", "a tail of erfc", "a hill in 3 variables"]
)
def test_a_bound_on_either_side_of_the_truth(name):
    *claim, reference = (ABSOLUTE | RELATIVE)[name]
    truth = Fraction(str(figure(reference)))
    for factor, verdict in ((Fraction(10001, 10000), "proved"), (Fraction(9999, 10000), "refuted")):
        assert en.error(*claim, truth * factor, relative=name in RELATIVE).verdict == verdict


@pytest.mark.parametrize(
    "claim",
    [
        ("atan(x)", "0", "R", "pi/2"),
        ("relu(x)", "softplus(x)", "R", "log(2)"),
        ("round(127*tanh(x))/127", "tanh(x)", "[-0.1,0.1]", "1/254"),
        ("relu(2*x/(2 + x) - log(1 + x))", "0", "[0,inf)", 0),
        ("relu(x1*x2 - x1^2 - x2^2 - x3^2 + x3*x4 - x4^2 - 0.001)", "0", "[-1,1]^4", 0),
    ],
)
def test_a_bound_with_little_or_no_slack(claim):
    assert en.error(*claim).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "towards"),
    [
        (("x", "0", "[0,inf)"), math.inf),
        (("0", "log(x)", "(0,1]"), 0),
        (("x", "tanh(x)", "(-inf,0]"), -math.inf),
    ],
)
def test_an_unbounded_error_is_refuted(claim, towards):
    result = en.error(*claim)
    assert (result.verdict, result.witness) == ("refuted", {"towards": [towards]})
    assert json.loads(json.dumps(result.to_json()))["witness"] == {"towards": [str(towards)]}
    assert "x" in en.error(*claim, 100).witness


@pytest.mark.parametrize("target", ["abs(x)/x", "sin(x)/x^2", "sin(1/x)"])
def test_a_singularity_that_is_not_removable_is_refuted(target):
    result = en.error("0", target, "[-1,1]")
    assert (result.verdict, result.witness["x"]) == ("refuted", [0])
    assert "removable" not in result.reason


def test_an_approximant_takes_no_limit():
    result = en.error("sin(x)/x", "1", "[-1,1]")
    assert result.verdict == "refuted"
    assert result.reason.endswith("the approximant is defined; the singularity is removable")


def test_a_singularity_that_cannot_be_placed_is_not_called_a_pole():
    result = en.error("1", "sin(x^2 - 2)/(x^2 - 2)", "[1,2]")
    assert result.verdict == "unknown"
    assert "removable" in result.reason


@pytest.mark.parametrize(
    ("claim", "integral"),
    [
        (("0", "cos(9*x)", "[0,pi/2]"), lambda: 1),
        (("1", "sin(x)/x", "[0,1]"), lambda: 1 - quad(lambda x: sin(x) / x, [0, 1])),
        (("sqrt(x)", "0", "[0,4]"), lambda: mpf(16) / 3),
        (
            ("cos(floor(8*x)/8)", "cos(x)", "[0,1]"),
            lambda: sum(cos(mpf(k) / 8) for k in range(8)) / 8 - sin(1),
        ),
    ],
)
def test_the_l1_error(claim, integral):
    assert_encloses(en.error(*claim).measured["l1_error"], integral())
    low, high = en.error(*claim, 100).measured["l1_error"]
    assert (
        real(low) <= integral() * (1 + 1e-12)
        and integral() <= real(high) * (1 + 1e-12) <= 2 * integral()
    )


def test_a_composition_in_horner_form_is_not_expanded():
    text = "x"
    for _ in range(2):
        text = (
            f"(1e-40 + {text}*(35 + {text}*{text}*(-35 + {text}*{text}*(21 - 5*{text}*{text})))/16)"
        )
    result = en.error(text, "1", "[0.5,1]")
    assert max(len(row[-1]) for row in json.loads(result.certificate)["proof"]["terms"]) <= 8
    y = Fraction(1, 2)
    for _ in range(2):
        y = Fraction(1, 10**40) + y * (35 - 35 * y**2 + 21 * y**4 - 5 * y**6) / 16
    assert_encloses(result.measured["sup_error"], real(1 - y))


def test_an_argument_that_touches_zero_is_not_crept_up_on():
    result = en.error("(x + x^2)/(2 + abs(3*x^2) + abs(x^4))", "relu(x)/5", "[-3,3]")
    assert "sup_error" in result.measured
    assert result.certificate.count(b'"cut"') < 40


def test_many_knots_take_one_sweep():
    n = 200
    ramps = [[1]] * n, [Fraction(-i, n) for i in range(n)]
    network = en.Network.from_layers(
        [ramps, ([[Fraction(1, n), *[Fraction(2, n)] * (n - 1)]], [0])]
    )
    result = en.error(network, "x^2", "[0,1]")
    assert result.measured["sup_error"] == (mpq(1, 4 * n * n),) * 2
    assert result.measured["l1_error"] == (mpq(1, 6 * n * n),) * 2
    assert b'"cut"' not in result.certificate


@pytest.mark.parametrize(
    "claim",
    [
        "x in R: exp(x) >= 1 + x",
        "x in R: 0 < sigmoid(x) < 1",
        "x in R: abs(atan(x)) < pi/2",
        "x in (0,1]: log(x) <= 0",
        "x in (0,pi): 0 < sin(x) < x",
        "x in (0,pi/2): tan(x) > x",
        "x in (0,inf): (1 + 1/x)^x < e",
        "x in (0,inf): erfc(x) < exp(-x^2)/(x*sqrt(pi))",
        "x in (-1,inf): abs(x)/(1 + abs(x)) <= abs(log(1 + x))",
        "x in [0,inf): 8*sqrt(3)*x/(3*sqrt(3) + sqrt(75 + 80*x^2)) <= atan(x)",
        "x in [-65504,65504]: 0 < 1/(1 + exp(-x^3)) < 1",
        "x in [0,1]: x^2.2f <= x^2",
        "x in [0,1]: x^pi <= x <= x^(1/pi)",
        "x in R: sigmoid(exp(exp(x))) < 1",
        "x, y in R: exp(-x^2 - y^2) <= 1",
        "x, y in R: exp(x - y) >= 1 + x - y",
        "x, y in R: abs(sin(x*y)*atan(x)) < 1.571",
        "x in R^4: 0 < exp(x[1])/sum(exp(x)) < 1",
        "x in [-1,1]^8: x[1]*x[2]*x[3] + x[4]*x[5]^2 - x[6]*x[7]*x[8]/2 + x[1]*x[4] >= -3.501",
    ],
)
def test_prove_decides_the_same_kinds(claim):
    assert en.prove(f"forall {claim}").verdict == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "x in R: exp(x) > 1 + x",
        "x in [0,1]: x^pi > 0",
        "x, y in R: exp(-x^2 - y^2) < 1",
        "x, y in R: exp(x - y) >= 1 + 1.001*(x - y)",
        "x, y in R: abs(atan(x*y)) < 1.57",
        "x in (0,inf): log(x) < 1000",
        "x in (0,1): log(x) > -100",
        "x in (0,3.1416): sin(x) > 0",
        "x in (0,1]: sin(x) < x - 1e-30*x",
        "x in [-1,1]^8: x[1]*x[2]*x[3] + x[4]*x[5]^2 - x[6]*x[7]*x[8]/2 + x[1]*x[4] >= -3.499",
    ],
)
def test_prove_refutes_their_near_misses(claim):
    assert en.prove(f"forall {claim}").verdict == "refuted"


def test_a_hexadecimal_coefficient_keeps_its_suffix_beside_a_variable_f():
    assert en.error("f*0x1p-1f", "f/2", "[0,1]", bound=0)
