"""Best approximations, against closed forms, published constants and sampling."""

import json
import struct
from functools import partial

import mpmath
import pytest
from gmpy2 import mpq

import exactnet as en
from exactnet.prover.competitors import best
from exactnet.prover.remez import fit

UNIT, BOTH = "[0,1]", "[-1,1]"


def enclosure(result):
    assert result.verdict == "proved", result.reason
    lower, upper = result.measured["best_error"]
    assert upper - lower <= lower / 10**6
    return lower, upper


def agrees_without_a_grid(monkeypatch, ask):
    with monkeypatch.context() as patched:
        patched.setattr(fit, "smooth_fit", lambda *_: None)
        lower, upper = enclosure(ask())
    monkeypatch.delattr(fit, "Grid")
    monkeypatch.delattr(best, "measure_error")
    low, high = enclosure(ask())
    assert low <= upper and lower <= high


@pytest.mark.parametrize(
    ("target", "domain", "among", "error"),
    [
        ("x^6", BOTH, "polynomials(5)", "1/32"),  # Chebyshev
        ("x^6", BOTH, "polynomials(4)", "1/32"),
        ("abs(x)", BOTH, "polynomials(3)", "1/8"),
        ("abs(x)", BOTH, "rational_functions(1, 1)", "1/2"),  # degenerate
        ("x^3", BOTH, "rational_functions(0, 2)", "1"),  # the best is 0
        ("1/(x - 5/4)", BOTH, "polynomials(7)", "1/72"),  # (a - sqrt(a^2 - 1))^n / (a^2 - 1)
        ("x^5", BOTH, "polynomials(powers=[1, 3])", "1/16"),
        ("x^2", UNIT, "piecewise(7)", "1/392"),
        ("sqrt(x)", UNIT, "piecewise(3)", "1/48"),
        ("x^2", UNIT, "relu_networks(size=4, depth=1)", "1/200"),
        ("sin(40*x)", UNIT, "polynomials(6)", "1"),  # it wiggles
        ("sin(40*x)", UNIT, "rational_functions(3, 3)", "1"),
        ("floor(x)", "[0,3]", "polynomials(4)", "1/2"),  # it jumps
        ("sign(x)", BOTH, "rational_functions(6, 5)", "1"),
        ("exp(-x)", "[0,inf)", "polynomials(2)", "1/2"),
        ("sign(x)", "[-1,-1/3] U [1/3,1]", "polynomials(1)", "1/2"),
        ("x", "[0,1/2] U [1/4,1]", "polynomials(0)", "1/2"),
    ],
)
def test_an_error_with_a_closed_form_is_enclosed(target, domain, among, error):
    lower, upper = enclosure(en.best(target, domain, among))
    assert lower <= mpq(error) <= upper


@pytest.mark.parametrize(
    ("target", "domain", "among", "error"),
    [
        ("abs(x)", BOTH, "rational_functions(20, 20)", 4.87596e-6),  # Varga, Ruttan and Carpenter
        ("exp(-x)", "[0,inf)", "rational_functions(8, 8)", 1.17226e-8),  # Carpenter, Ruttan, Varga
        ("exp(-x^2)", "R", "rational_functions(5, 5)", 7.35867e-3),  # the same, of type (2,2)
        ("exp(-x)", "[0,inf)", "rational_functions(4, 2)", 7.35867e-3),
    ],
)
def test_a_published_error_is_met(target, domain, among, error):
    assert float(enclosure(en.best(target, domain, among))[0]) == pytest.approx(error, rel=1e-5)


@pytest.mark.parametrize(
    ("target", "function", "ends", "among", "relative"),
    [
        ("x*log(x)", lambda x: x * mpmath.log(x), (0, 1), "rational_functions(3, 3)", False),
        ("asin(x)", mpmath.asin, (-1, 1), "rational_functions(3, 2)", False),
        (
            "x*sin(12*x)",
            lambda x: x * mpmath.sin(12 * x),
            (0, 1),
            "rational_functions(2, 3)",
            False,
        ),
        ("relu(x)", lambda x: max(x, 0), (-1, 2), "rational_functions(3, 2)", False),
        ("exp(x)", mpmath.exp, (700, 701), "polynomials(6)", False),
        ("sin(x)", mpmath.sin, (0, 1), "polynomials(5)", True),  # the target is 0 at an end
        ("1 - cos(x)", lambda x: 1 - mpmath.cos(x), (-1, 2), "polynomials(5)", True),
        ("log(x/2)", lambda x: mpmath.log(x / 2), (1, 3), "rational_functions(2, 2)", True),
        ("expm1(x)", mpmath.expm1, (-1, 1), "polynomials(powers=[1, 2, 3])", False),
        (
            "floor(x) + exp(x)",
            lambda x: mpmath.floor(x) + mpmath.exp(x),
            (0, 2),
            "piecewise(5)",
            False,
        ),
    ],
)
def test_samples_reach_the_error_and_do_not_pass_it(target, function, ends, among, relative):
    result = en.best(target, ends, among, relative=relative)
    lower, upper = enclosure(result)
    inner = [ends[0] + mpq(ends[1] - ends[0]) * mpq(k, 211) for k in range(1, 211)]
    with mpmath.workprec(1200):

        def real(number):
            return mpmath.mpf(int(number.numerator)) / int(number.denominator)

        def error(x):
            value = function(real(x))
            return abs(real(result.network(x)) - value) / (abs(value) if relative else 1)

        errors = list(map(error, [*inner, *result.worst["x"]]))
        assert real(lower) * (1 - 1e-6) <= max(errors) <= real(upper)


@pytest.mark.parametrize(
    ("target", "domain", "degree", "relative"),
    [
        ("exp(x)", UNIT, 0, False),
        ("-log(3 + x)", "[-1,2]", 14, True),
        ("1/(1 + x^2)", "[-3,3]", 8, True),
        ("atan(x) + 3/2", "[-pi/4,pi/4]", 20, False),
        ("2^(x/4)", "[-1/2,1/2]", 30, True),  # the first precision is too low
        ("1e30*erf(x)", "[1,2)", 7, False),
        ("exp(x)", "[700,720]", 9, False),
    ],
)
def test_a_smooth_target_needs_no_grid_and_agrees_with_one(
    monkeypatch, target, domain, degree, relative
):
    ask = partial(en.best, target, domain, f"polynomials({degree})", relative=relative)
    agrees_without_a_grid(monkeypatch, ask)


@pytest.mark.parametrize(
    ("target", "domain", "among", "relative", "tolerance"),
    [
        ("log(1 + x)", "[-1/4,1/2]", "polynomials(7)", True, None),
        ("sin(pi*x)", "[-1,0]", "polynomials(6)", True, None),  # a zero at each end
        ("exp(x) - 1 - x", "[0,1/2]", "polynomials(5)", True, None),  # it cancels beside its zero
        ("sin(x)/x", "[-1,2]", "polynomials(6)", False, None),
        ("sin(x)", "[-pi/4,pi/4]", "polynomials(powers=[1, 3, 5, 7])", True, None),
        ("sin(x) - x", "[-1,1/2]", "polynomials(powers=[3, 5, 7])", False, None),
        ("exp(x)", "[1,2]", "polynomials(powers=[0, 2, 4])", False, None),
        ("expm1(x)", UNIT, "polynomials(powers=[1, 2, 3, 4])", False, None),
        ("cos(x)", UNIT, "polynomials(7)", True, "1e-20"),
    ],
)
def test_zeros_gaps_and_fine_tolerances_need_no_grid_either(
    monkeypatch, target, domain, among, relative, tolerance
):
    ask = partial(en.best, target, domain, among, relative=relative, tolerance=tolerance)
    agrees_without_a_grid(monkeypatch, ask)


def test_a_target_in_the_class_has_no_relative_error():
    result = en.best("x^5 + x", "[1,2]", "polynomials(6)", relative=True)
    assert enclosure(result) == (0, 0)


def test_powers_that_all_vanish_at_0_are_fitted_across_it():
    lower, _ = enclosure(en.best("sqrt(4 + x)", BOTH, "polynomials(powers=[3, 4, 5])"))
    assert lower > 2  # the error at 0


@pytest.mark.parametrize(
    ("target", "relative", "zeros"),
    [("sin(x)", False, [0, 2, 4, 6]), ("cos(x)", True, [1, 3, 5]), ("cosh(x) + x", False, [3, 5])],
)
def test_a_symmetric_target_has_exact_zeros(target, relative, zeros):
    found = en.best(target, BOTH, "polynomials(7)", relative=relative).coefficients["numerator"]
    assert [k for k, c in enumerate(found) if not c] == zeros


def test_a_peak_that_the_series_misses_is_found():
    lower, _ = enclosure(en.best("exp(x) + exp(-10^8*(x - 0.3172)^2)", UNIT, "polynomials(4)"))
    assert 0.499 < lower <= 0.501


def test_a_narrow_peak_that_samples_miss_is_found():
    lower, _ = enclosure(en.best("exp(-10^8*(x - 0.3172)^2)", UNIT, "polynomials(2)"))
    assert 0.499 < lower <= 0.5


@pytest.mark.parametrize(
    ("target", "domain", "among"),
    [
        ("x^2/3 + 1", BOTH, "polynomials(4)"),
        ("(x^2 - 1)/(x^3 - 1)", "[-1,0]", "rational_functions(1, 2)"),
        ("abs(x)", UNIT, "polynomials(1)"),
        ("ceil(x) + x", "(0,3]", "piecewise(3)"),
        ("abs(x - 1/2)", UNIT, "relu_networks(size=1, depth=1)"),
        ("x^3", "[1,1]", "polynomials(1)"),
    ],
)
def test_a_target_in_the_class_is_its_own_best(target, domain, among):
    assert tuple(en.best(target, domain, among).measured["best_error"]) == (0, 0)


def test_irrational_coefficients_leave_a_negligible_error():
    result = en.best("pi*x", UNIT, "polynomials(3)")
    assert result and 0 < result.measured["best_error"].upper < mpq(1, 10**60)


@pytest.mark.parametrize(
    ("target", "among", "error", "size"),
    [
        ("(2*x - 1)^6", "polynomials", "1/32", 4),
        ("x^2", "polynomials", 0, 2),
        ("x^2", "piecewise", "1/800", 10),
        ("x^3", "piecewise(degree=2)", "1/800", 3),
        ("sqrt(x)", "rational_functions", "1e-3", 4),
    ],
)
def test_the_least_size_is_found(target, among, error, size):
    result = en.best(target, UNIT, among, error=error)
    assert result and result.measured["size"] == size
    assert result.measured["best_error"].upper <= mpq(error) < result.measured["smaller_error"]


@pytest.mark.parametrize(("kind", "code"), [("float32", "f"), ("float64", "d")])
def test_rounded_coefficients_are_floats_and_lose_little(kind, code):
    result = en.best("exp(x)", UNIT, f"polynomials({6 if code == 'f' else 11})", round=kind)
    for c in result.coefficients["numerator"]:
        assert mpq(struct.unpack(code, struct.pack(code, float(c)))[0]) == c
    lower, upper = result.measured["best_error"]
    assert result and lower < upper < 8 * lower


@pytest.mark.parametrize(
    ("among", "options"),
    [
        ("rational_functions(2, 2)", {}),
        ("polynomials(3)", {"round": "float32"}),
        ("piecewise(3, degree=2)", {}),
        ("relu_networks(size=2, depth=1)", {}),
    ],
)
def test_error_reads_the_formula_back(among, options):
    result = en.best("exp(t)", BOTH, among, **options)
    assert en.error(result.formula, "exp(t)", BOTH, result.measured["best_error"].upper)
    assert json.loads(json.dumps(result.to_json()))["formula"] == result.formula


def test_the_alternation_points_are_given():
    assert en.best("x^2", UNIT, "polynomials(1)").alternation == [0, mpq(1, 2), 1]


def test_bounds_that_do_not_meet_are_given_as_unknown(tmp_path):
    result = en.best("exp(x)", BOTH, "polynomials(powers=[0, 1, 3])")
    lower, upper = result.measured["best_error"]
    assert result.verdict == "unknown" and 0 < lower < upper < 0.272
    result.save(tmp_path / "bounds.json")
    assert en.verify(tmp_path / "bounds.json").measured["best_error"] == (lower, upper)


@pytest.mark.parametrize(
    ("question", "options", "reason"),
    [
        (("exp(x)", "[0,inf)", "polynomials(3)"), {}, "unbounded towards infinity"),
        (("log(x)", "(0,1]", "polynomials(3)"), {}, "unbounded near 0"),
        (("sin(x)", "[1,4]", "polynomials(3)"), {"relative": True}, "irrational point"),
        (("exp(-4^(24*x))", "[1,2]", "polynomials(3)"), {"relative": True}, "too small or"),
        (("sign(x)", BOTH, "polynomials"), {"error": "1/2"}, "jumps by more than"),
        (("exp(x)", UNIT, "polynomials"), {"error": 0}, "not seen to be in the class"),
        (("exp(x)", "[99,100]", "polynomials(1)"), {"round": "float32"}, "too large"),
    ],
)
def test_a_question_with_no_answer_gets_its_reason(question, options, reason):
    result = en.best(*question, **options)
    assert result.verdict == "unknown" and reason in result.reason


@pytest.mark.parametrize(
    ("question", "options", "reason"),
    [
        (("x", UNIT, "splines(3)"), {}, "the classes are"),
        (("x", UNIT, "polynomials(-1)"), {}, "at least 0"),
        (("x", UNIT, "polynomials([1, 3])"), {}, "a list needs powers"),
        (("x", UNIT, "polynomials(powers=[1, 1])"), {}, "listed twice"),
        (("x", UNIT, "polynomials(1, degree=2)"), {}, "given twice"),
        (("x", UNIT, "rational_functions(3)"), {}, "write rational_functions"),
        (("x", UNIT, 3), {}, "among is a string"),
        ((abs, UNIT, "polynomials(1)"), {}, "target is a Python function"),
        (("x", UNIT, "polynomials"), {"error": -1}, "cannot be negative"),
        (("x", UNIT, "polynomials(1)"), {"round": "half"}, "float32 or float64"),
        (("x^2", UNIT, "relu_networks(size=1, depth=1)"), {"round": "float32"}, "round is for"),
        (("exp(x)", UNIT, "polynomials(10^6)"), {}, "over 512 coefficients"),
        (("x*y", "[0,1]^2", "polynomials(1)"), {}, "one input"),
        (("1/x", BOTH, "polynomials(1)"), {}, "undefined at x = 0"),
    ],
)
def test_bad_input_is_refused(question, options, reason):
    with pytest.raises(en.BadInput, match=reason):
        en.best(*question, **options)
