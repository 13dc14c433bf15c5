"""Expressions as C and Python spell them, and the advice for what cannot be read."""

import mpmath
import pytest

import exactnet as en


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("expf(x) + sinl(x)*powf(x, 2.f);", "exp(x) + sin(x)*pow(x, 2.f)"),
        ("std::exp(x)*std::numbers::pi", "exp(x)*pi"),
        ("np.maximum(np.abs(x), math.e)", "max(abs(x), e)"),
        ("torch.nn.functional.relu(x) + Math.SQRT2", "relu(x) + sqrt(2)"),
        ("x/M_PI_2 + M_LN2^2", "x/(pi/2) + log(2)^2"),
        ("x.^2 .* x", "x^2*x"),
    ],
)
def test_a_foreign_spelling_is_printed_as_it_was_read(typed, read):
    assert f"a = {read} and" in en.error(typed, "0", "[0,1]", 100).statement


def test_a_long_double_is_its_decimal():
    assert en.prove("0.1L = 1/10 and 0x1.8p1L = 3 and FLT_MAX = 2^128 - 2^104")
    with pytest.raises(en.BadInput, match="ambiguous"):
        en.prove("forall L in [0,1]: 0.5L <= 1")


@pytest.mark.parametrize(
    ("text", "function"),
    [
        *(
            (f"{name}(x)", getattr(mpmath, name))
            for name in ("asinh", "atanh", "cot", "coth", "sech")
        ),
        ("acosh(1 + x)", lambda x: mpmath.acosh(1 + x)),
        ("cbrt(-x)", lambda x: -mpmath.exp(mpmath.log(x) / 3)),
        ("rsqrt(x)", lambda x: x**-0.5),
        ("exp10(x)", lambda x: 10**x),
        ("hypot(x, 2)", lambda x: mpmath.hypot(x, 2)),
        ("ldexp(x, 3)", lambda x: 8 * x),
        ("x^2.5f + pow(x, 0.41666666)", lambda x: x**2.5 + x**0.41666666),
    ],
)
def test_a_function_has_its_value(text, function):
    low, high = en.error(text, "-9", "[0.75,0.75]").measured["sup_error"]
    assert float(low) - 1e-12 <= 9 + function(mpmath.mpf(0.75)) <= float(high) + 1e-12


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("roundf(x)", "rounds ties"),
        ("std::round(x)", "rounds ties"),
        ("np.max(x, 0)", "an axis"),
        ("np.euler_gamma*x", "not a known constant"),
        ("mish(x)", r"write x\*tanh"),
        ("sigmod(x)", "did you mean sigmoid"),
        ("Exp(x)", "did you mean exp"),
        ("PI*x", "write pi for PI"),
        ("1f*x", "write 1.0f"),
        ("1.5d-3*x", "not a suffix"),
        ("log(x, 2)", r"divide by log\(b\)"),
        ("(float)x", "leave out casts"),
        ("x.exp()", r"write exp\(x\)"),
    ],
)
def test_the_advice_fits_the_slip(text, advice):
    with pytest.raises(en.BadInput, match=advice):
        en.error(text, "0", "[0,1]")


@pytest.mark.parametrize("name", ["erfinv", "erfi", "sqr", "sinc", "lgamma", "expint"])
def test_another_function_is_never_offered_as_a_repair(name):
    with pytest.raises(en.BadInput, match="unknown name") as refusal:
        en.error(f"{name}(x)", "0", "[0,1]")
    assert "did you mean" not in str(refusal.value)
