"""Numbers, domains and expressions as people type them."""

import re
from fractions import Fraction
from random import Random

import pytest
from campaign.parsers import fuzz_parsers
from campaign.reference import expression
from gmpy2 import mpq
from handwritten import box, parsed
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import fraction

from exactnet.claims import tokens
from exactnet.claims.operations import Operations
from exactnet.claims.stages import gathered
from exactnet.claims.wording import spelled_number
from exactnet.kernel import limits
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import Fact, Range, reals
from exactnet.kernel.terms import Terms, variables
from exactnet.reader.numbers import parse_number
from exactnet.reader.text import parameter
from exactnet.statements.given import Given


def holding(text):
    return Given({"f": parameter("f", text)}, {})


def value(text, *point):
    """The value as an enclosure, or None where the expression is undefined."""
    parameters, x = holding(text), list(map(mpq, point))
    poly, defined = parsed(parameters, len(x))
    terms = parameters.terms
    undefined = any(fact.fails_on(evaluate(terms, fact.poly, x)) for fact in defined)
    return None if undefined else evaluate(terms, poly, x)


def gates(text):
    parameters = holding(text)
    atoms = parameters.terms.reachable([parsed(parameters)[0]])[1]
    return [parameters.terms.atoms[name].gate for name in atoms]


@pytest.mark.parametrize(
    "text",
    [
        *("-x^2", "2^3^2", "2^-x^2", "2^-x*3", "1-x-2", "1-(x-2)", "8/x/2", "x/-2*3", "+x", "--x"),
        *(
            "-2^2",
            "x**3",
            "1e-2*x",
            ".5+2.",
            "x^0",
            "x^300",
            "x^513",
            "x^-2",
            "x^(2/3)",
            "8^(-1/3)",
        ),
        *("min(x,1,-x)", "max(1, x, 2*x)", "abs(1-x)", "relu(1-x)", "floor(-x)", "sqrt(x)", "e^x"),
        *(
            "tanh(x)",
            "erf(x)",
            "log(x)",
            "cos(pi*x)",
            "pi^x",
            "(1/2)^x",
            "x*(1+x*(2+x*(3+x)))",
            "(x+1)*(x-2)",
        ),
        *(
            "x*(1 + 2*x^2 + 3*(x^2)^2)",
            "x^3 + 2*(x^2)^3",
            "x*(x^3)^2",
            "x*(x^2 + 1)^2",
            "(x^2+x)^2 - x^3",
            "sin(x)^2 + x^2",
        ),
        "(1+sin(x))*(sin(x)^3 - 2)",
    ],
)
def test_meaning(text):
    found, wanted = value(text, "7/5"), expression(text, [Fraction(7, 5)])
    assert abs(fraction(found.middle) - wanted) <= abs(wanted) / 2**200


def test_several_variables_and_lookalikes():
    assert value("x1 − 2×x3 ÷ x2", 1, 4, 3).low == mpq(-1, 2)
    assert value("x1", 5).low == 5


@pytest.mark.parametrize(
    ("text", "x"),
    [
        *(("x/x", 0), ("0/x", 0), ("1/x - 1/x", 0), ("(1/x)^0", 0), ("x^-1", 0), ("1/(1/x)", 0)),
        *(("0*log(x)", 0), ("sqrt(x)^2", -1), ("x^(1/3)", -8), ("1/0", 1), ("0^-1", 1)),
        *(("1/(x*(x+1))^2", -1), ("log(abs(x))", 0), ("1/sqrt(x)", 0)),
    ],
)
def test_nothing_cancels_an_undefined_point(text, x):
    assert value(text, x) is None


@pytest.mark.parametrize(
    "text",
    [
        *(
            "sqrt(x)",
            "x^0",
            "x^(3/2)",
            "1/(x^2+1)",
            "1/(abs(x)+1)",
            "1/(abs(x)+cos(x))",
            "1/cos(x)",
        ),
        *("1/(relu(x)+2*relu(1-x))", "1/(x^2+cos(x)^2)", "1/exp(x)", "1/(x*sin(x)+cos(x)*exp(x))"),
    ],
)
def test_defined_at_zero(text):
    assert value(text, 0) is not None


@pytest.mark.parametrize(
    "divisor", ["sqrt(x) + 1", "sqrt(x)*cos(x) + 1", "x*sin(x) - 2", "relu(x) + cos(x)", "exp(x)^2"]
)
def test_a_divisor_needs_its_factors_to_be_nonzero_but_not_its_summands(divisor):
    assert value(f"1/({divisor})", 0) is not None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "column 1: expected a number"),
        ("x +", "column 4: expected a number"),
        ("()", "column 2: expected a number"),
        ("2x", "column 2: an operator is missing|is not a function"),
        ("x (1)", "is not a function"),
        ("1 2", "an operator is missing|is not a function"),
        ("sin x", r"write sin\(x\), with brackets"),
        ("1+(x", "column 3: this bracket is never closed"),
        ("x)", "this bracket was never opened"),
        ("0,5", "a comma only separates arguments"),
        ("(1,2)", "a comma only separates arguments"),
        ("sin(x,1)", "sin takes one argument"),
        ("max(x)", "max takes a vector, or two or more"),
        ("y", "the names here are x"),
        ("x2", "the names here are x"),
        ("tann(x)", "did you mean tan"),
        ("__import__('os')", "has no meaning here"),
        ("|x|", r"write abs\(x\)"),
        ("x!", "write not"),
        ("x\a", "'.x07' has no meaning"),
        ("(-1)^floor(x)", "a base that is not positive"),
        ("0^x", "a base that is not positive"),
        ("x^10001", "an exponent passes 10000"),
        ("1^(2^40)", "a number passes the limit"),
        ("1e1000001", "column 1: an exponent passes the limit"),
        ("-" * 2002 + "x", "nested more than 2000 deep"),
        ("1" * (2**21 + 1), "passes 2097152 characters"),
        ("x; x", "must be a single expression"),
        ("sha256:00", "the network .* is missing"),
        *((f"x{bad}", "has no meaning here") for bad in ("\x1b[2J", "\0", "\u202e", "\ud800")),
    ],
    ids=lambda text: re.sub("[^a-z0-9]", "_", text[:20]),
)
def test_refusals(text, reason):
    with pytest.raises(Rejected, match=f"^f.*{reason}") as refusal:
        value(text, 1)
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize(
    ("text", "count", "reason"),
    [
        ("x", 2, "the names here are x1, x2"),
        ("y", 2, "unknown name 'y'"),
        ("x", 0, "there is no var"),
    ],
)
def test_advice_on_variables(text, count, reason):
    with pytest.raises(Rejected, match=reason):
        parsed(holding(text), count)


@pytest.mark.parametrize(
    ("divisor", "factors"),
    [
        ("(x - 1/3)^2 * sin(x)", 3),
        ("sin(x)^2 * (sin(x)^2 * cos(x))", 4),
        ("sin(x)^2 * x", 3),
        ("abs(x - 1/3)", 1),
        ("abs(x - 1/3) + 1", 0),
        ("x * sin(x) + 1", 0),
    ],
)
def test_each_factor_of_a_divisor_is_looked_at_once(divisor, factors):
    _, defined = parsed(holding(f"1/({divisor})"))
    assert len(defined) == 1 + factors


def test_the_first_atom_is_treated_like_any_other():
    terms, (x,) = Terms(), variables(1)
    square = terms.polynomial([mpq(0), mpq(0), mpq(1)], x)
    assert gathered(terms, square + x) == terms.polynomial([mpq(0), mpq(1), mpq(1)], x)
    operations = Operations(terms, 3, False)
    operations.over(x, square)
    assert Fact("!=", x) in operations.needs


def test_gathering_prefers_the_outermost_stage():
    assert gates("(x^2 + 1) * (x^2 + 1)") == gates("(x^2)^3 + x^2") == ["polynomial"] * 2


def test_gathering_stops_at_a_long_polynomial():
    long = " * ".join(f"(x^255 + {k}*x)" for k in range(4))
    assert gates(f"{long} * (x^2 + 1)") == ["polynomial"]
    assert "product" in gates(f"{long} * (x^3 + 1)")
    assert gates("x^256") == ["polynomial"]
    assert gates("(x + x^2) * (x^3 + x^4)") == ["polynomial"]


def test_the_limits_on_text_are_exact(monkeypatch):
    monkeypatch.setattr(limits, "TEXT_LENGTH", 3)
    assert [token.column for token in tokens.tokens(" x ")] == [2, 3]
    with pytest.raises(Rejected, match="passes 3 characters"):
        list(tokens.tokens("x + "))
    monkeypatch.undo()
    assert value("(" * 2000 + "x" + ")" * 2000, 1).low == 1
    assert parse_number("1^1000000") == 1
    assert parse_number("16^1000000") == 2**4_000_000
    assert parse_number(f"{2**64}^65536") == 2**2**22
    with pytest.raises(Rejected, match="a power passes"):
        parse_number(f"{2**64}^65537")


def test_a_decimal_is_shown_up_to_400_places():
    assert spelled_number(mpq(1, 10**399)) == "1e-399"
    assert spelled_number(mpq(1, 10**400)) == f"1/{10**400}"


def test_a_polynomial_stage_is_one_gate():
    assert gates("1 + x*(2 + x*(3 + x))") == gates("x^5 - 2*x^3 + x") == ["polynomial"]
    assert gates("x*(x^2)^3") == ["polynomial"]
    assert gates("sin(x)^2 * (sin(x) + 1)") == ["sin", "polynomial"]
    assert gates("sin(x)^3 - sin(x)") == ["sin", "polynomial"]


def test_long_expressions_take_work_in_proportion(monkeypatch):
    """Work is limited by the length of the text, so a quadratic parser would be refused."""
    monkeypatch.setattr(limits, "PART_WORK", 0)
    horner, stages = "1", "x"
    for k in range(200):
        horner = f"({horner})*x + {k}"
    for _ in range(8):
        stages = f"(1.5*{stages} - 0.5*{stages}^3 + 0*{stages}^5)"
    assert value(horner, 1).low == 1 + sum(range(200))
    assert len(stages) > 75_000 and value(stages, 1).low == 1
    assert value("+".join(f"relu(x-{k})" for k in range(3000)), 3).low == 6


def test_typed_numbers():
    texts = [
        "3",
        "-1/3",
        "0.1",
        "1e-9",
        "2^-64",
        " + .5 ",
        "3/2**(2)",
        "−2^2",
        "1E+2",
        "0^0",
        "010",
    ]
    wanted = ["3", "-1/3", "1/10", f"1/{10**9}", f"1/{2**64}", "1/2", "3/4", "-4", "100", "1", "10"]
    assert [str(parse_number(text)) for text in texts] == wanted


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *((bad, "is not a number") for bad in ("", "1 0", "1e3x", "1e1.5", "0x", "nan", "1_0")),
        *((bad, "is not a number") for bad in ("--1", "1/-2", "٣", "1\0", "1,5", "2^2^2")),
        ("1/0", "divides by zero"),
        ("0^-1", "zero has no negative power"),
        ("2^-1000001", "an exponent passes the limit"),
        ("1e999999^2", "a power passes the size limit"),
    ],
)
def test_malformed_numbers(text, reason):
    with pytest.raises(Rejected, match=reason):
        parse_number(text)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.integers(-(10**7), 10**7), st.integers(0, 12), st.integers(0, 12), st.sampled_from([1, 3])
)
def test_a_claim_shows_each_number_exactly(top, twos, fives, other):
    number = mpq(top, 2**twos * 5**fives * other)
    assert Fraction(expression(spelled_number(number), ())) == fraction(number)


def test_numbers_are_shown_as_they_would_be_typed():
    texts = ["2^-10", "-2^-8", "1/128", "0.021887", "-1200.1", "1e-9", "-1.5e-5", "0.0001", "1/15"]
    texts += ["0.1", "2^-9"]
    assert [spelled_number(parse_number(text)) for text in texts] == texts


def test_domains():
    assert box("[-1, 1/2]^2 x [5,5]") == [reals(-1, mpq(1, 2))] * 2 + [reals(5, 5)]
    assert box("(0,1]×[0,2)") == [Range(0, 1, low_open=True), Range(0, 2, high_open=True)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *((bad, "write a domain as") for bad in ("0,1", "[0,1", "[0,1,2]", "[0,1][0,1]")),
        *((empty, "is empty") for empty in ("[5,4]", "(1,1]", "[pi,3]")),
        ("[0,1]^0", "must be from 1 to"),
        ("[0,1]^65536x[0,1]", "more than 65536 variables"),
        ("[0,log(-1)]", "is not defined"),
        ("1..3", "real intervals"),
    ],
)
def test_malformed_domains(text, reason):
    with pytest.raises(Rejected, match=f"^(domain: )?.*{reason}"):
        box(text)


def test_parameters_are_recorded_in_one_spelling():
    parameters = Given({"n": "2^3", "eps": "0.5", "k": "1e0;\n.5;", "v": "b", "spare": ""}, {})
    assert (parameters.integer("n", 8, 8), parameters.accuracy()) == (8, mpq(1, 2))
    assert (parameters.numbers("k"), parameters.choice("v", "a", "b")) == ([1, mpq(1, 2)], "b")
    assert parameters.parameters == {"n": "8", "eps": "1/2", "k": "1; 1/2", "v": "b"}
    assert parameters.unread() == ["spare"]


def test_the_ends_of_a_parameters_range():
    assert [Given({"eps": t}, {}).accuracy() for t in ("1", "2^-1024")] == [1, mpq(1, 2**1024)]
    assert [holding(text).is_all("f") for text in ("all", "1")] == [True, False]


def test_a_polynomial_parameter_is_expanded():
    x, y = variables(2)
    assert holding("(x1 + x2)^2/2").polynomial("f", 2)[1] == (x + y) ** 2 / 2


@pytest.mark.parametrize(
    ("text", "read", "reason"),
    [
        ("1", lambda p: p.text("g"), "the parameter g is missing"),
        ("c", lambda p: p.choice("f", "a", "b"), "f must be a or b"),
        ("all", lambda p: p.is_all("f", "one"), "give all for each"),
        *(
            (bad, lambda p: p.integer("f", 1, 2), "integer from 1 to 2")
            for bad in ("0", "3", "3/2")
        ),
        *((bad, Given.accuracy, "eps must be above 0 and at most 1") for bad in ("0", "1.01")),
        ("1 + pi", lambda p: p.number("f"), "f must be a rational number"),
        ("0; 1 + pi", lambda p: p.numbers("f"), "f must be rational numbers"),
        ("2^-1025", Given.accuracy, "eps is below the limit"),
        *((bad, lambda p: p.polynomial("f", 1), "must be a polynomial") for bad in ("x/x", "pi")),
    ],
)
def test_bad_parameters(text, read, reason):
    with pytest.raises(Rejected, match=reason):
        read(Given({"f": text, "eps": text, "one": "1"}, {}))


def test_random_text_is_refused_cleanly_or_read_correctly():
    tally = fuzz_parsers(Random(1), 2000)
    assert tally["read"] > 500 < tally["rejected"]
