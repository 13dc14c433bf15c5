"""What is typed means what it looks like, or is refused with its cause and its place."""

from random import Random

import pytest
from gmpy2 import mpq

import exactnet as en
from exactnet.claims.parser import parse_claim
from exactnet.claims.words import RESERVED
from exactnet.kernel.errors import Rejected
from exactnet.reader.foreign import own_spelling
from exactnet.reader.lexer import typed_tokens
from exactnet.reader.text import claim_tokens, plain_claim
from exactnet.request import claim_request

NEGATION = en.Network.from_layers([([[-1]], None)])
BREAKS = ["\n", "\r", "\r\n", "\v", "\f", "\x85", "\u2028", "\u2029"]


def printed(text, **networks):
    return claim_request(text, networks).parameters["claim"]


@pytest.mark.parametrize(
    "claim",
    [
        "0.1011₂ = 11/16 and 1011₂ = 11 and .1₂ = 1/2",
        "17₈ = 15 and 0.1₃ = 1/3 and 8^0.1₃ = 2",
        "10.8₁₆ = 33/2 and 12₁₀ = 12 and 1/0.1₃ = 3",
        "forall x₁, x₁₀ in [2,2]: x1 + x10 = 4",
        "10⁻³ = 1/1000 and 2¹⁰ = 1024 and -2² = -4",
    ],
)
def test_subscripts_and_superscripts(claim):
    assert en.prove(claim)


def test_a_binary_fraction_is_not_read_as_a_decimal():
    assert en.prove("0.1011₂ < 1/2").verdict == "refuted"
    assert en.error("0.1011₂", "0", "[0,1]").measured["sup_error"].upper == mpq(11, 16)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("x·y", "sum(x*y)"),
        ("1 - 2·x⋅y/3", "1 - sum(2*x*y)/3"),
        ("-x·-y^2 + a·x[1]", "sum(-x*-y^2) + a*x[1]"),
        ("(x - y)·(x + y)·a", "sum((x - y)*(x + y))*a"),
        ("x·y·x·y", "sum(sum(x*y)*x*y)"),
        ("exp(x·[1, 2])", "exp(sum(x*[1, 2]))"),
        ("a×x", "a*x"),
        ("x*y", "x*y"),
        ("(x > 0)·abs(y)", "sum(where(x > 0, 1, 0)*abs(y))"),
    ],
)
def test_a_dot_between_vectors_is_the_dot_product(typed, read):
    binders = "forall x, y in R^2, a in R"
    assert printed(f"{binders}: {typed} <= 1") == f"{binders}: {read} <= 1"


def test_a_dot_product_is_found_through_definitions_and_in_an_error():
    assert en.prove("∀ x ∈ [0,1]^2: x·x ≤ 1").verdict == "refuted"
    assert en.prove("let q(v) = v·v; q([1, 2]) = 5")
    assert en.error("[x, 1]·[1, 2]", "x", "[0,1]").measured["sup_error"].upper == 2


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("∀ x ∈ [0,1]^2: x×x ≤ 1", "column 17: × between vectors"),
        ("let q(v) = v·v; q([1, 2]) = q(2)", "only in some uses"),
        ("[1]·[1, 2] = 3", "differ in length"),
        ("0.12₂ < 1", "2 is not a digit in base 2"),
        ("1₂0 < 1", "a subscript ends a name"),
        ("(101)₂ < 1", "column 6: a subscript ends a name"),
        ("1e3₂ < 1", "a subscript ends a name"),
        ("forall x in [0,1]^2: x²[1] = x[1]²", "column 23: the index comes before the power"),
        ("forall x in [0,1]^2: x^2[1] = 0", "column 25: a number has no entries"),
        ("(-8)^(1/3) = -2", "column 5: .*write cbrt"),
        ("pow(-32, 0.2) = -2", "write cbrt"),
        ("forall x in [-8,8]: x^(2/3) >= 0", r"write cbrt.*fails at x = -"),
        ("forall x in R: sin⁻¹(x) <= 2", "such as asin"),
        ("forall x in R: exists y in R: y > x", "column 23: exists only begins a claim"),
        ("exists x in R: ∀ y ∈ ℝ: y > x", "column 16: exists only begins a claim"),
        ("forall x in R: x = 0 or (∃ y ∈ ℝ: x*y = 1)", "exists only begins a claim"),
        ("forall x in R: x > 0 ? x : 0 >= 0", "column 22: put a choice in brackets"),
        ("forall x in R: (x > 0 ? x) >= 0", "with a colon"),
        ("forall x in R: where(x > 0, x) >= 0", r"write where\(c, a, b\)"),
        ("forall x in R: abs(x > 0) >= 0", "a comparison has brackets of its own"),
        ("forall x in R:\n  M_PI_2*x**2 + sinf(x, 1) >= 0", "line 2, column 17: sin takes one"),
        ("1 = 1 /* and 1 = 2", "this comment is never closed"),
        ("forall x in R: jax.nn.gelu(x) >= -1", "approximates gelu"),
    ],
)
def test_the_true_cause_is_named(claim, message):
    with pytest.raises(en.BadInput, match=message):
        en.prove(claim)


def test_an_even_root_of_a_negative_number_is_still_undefined():
    assert en.prove("(-4)^(1/2) = 2").verdict == "refuted"


def test_an_error_points_at_the_text_as_typed():
    with pytest.raises(en.BadInput, match="target: column 16: sin takes one"):
        en.error("x", "np.exp(x)**2 + np.sin(x, 1)", "[0,1]")


@pytest.mark.parametrize("end", BREAKS)
def test_a_comment_ends_with_its_line(end, tmp_path):
    claim = f"forall x in [0,1]: x >= 0 # so; far{end} and x > 2"
    assert en.prove(claim).verdict == "refuted"
    (tmp_path / "a.claims").write_bytes(f"# one{end}claim a: {claim}".encode())
    assert en.prove_file(tmp_path / "a.claims")["a"].verdict == "refuted"
    assert en.error(f"x # so; far{end} + 1", "x", "[0,1]").measured["sup_error"].upper == 1


@pytest.mark.parametrize("text", ["2**2 = 4", "1 == 1", "∀ x ∈ R: x = x", "1 = 1;", "1 = 1 # one"])
def test_the_trusted_parser_takes_only_the_printed_grammar(text):
    assert en.prove(text)
    with pytest.raises(Rejected, match="column"):
        parse_claim(text)


def test_parameters_are_recorded_in_the_printed_grammar():
    result = en.error("x − x³/6", "np.sin(x)", "[−π/4,π/4]", "2**-4.5")
    recorded = [result.parameters[name] for name in ("approximant", "target", "domain", "bound")]
    assert recorded == ["x - x^3/6", "sin(x)", "[-pi/4,pi/4]", "2^-4.5"]


class TestEverythingGivenIsUsed:
    @pytest.mark.parametrize(
        ("claim", "keywords", "message"),
        [
            ("1 = 1", {"f": NEGATION}, "nothing uses the network 'f'"),
            ("net(1) = -1", {"net": NEGATION, "f": NEGATION}, "'f'; the networks in use are net"),
            ("let g(t) = f(t); 1 = 1", {"f": NEGATION}, "nothing uses the network 'f'"),
            ("0.5f < 1", {"f": NEGATION}, "nothing uses the network 'f'"),
            ("let g(f) = f; g(1) = 1", {"f": NEGATION}, "nothing uses the network 'f'"),
            ("1 = 1", {"timout": 5}, "did you mean timeout"),
            ("1 = 1", {"name": NEGATION}, "name is what the claim is called"),
        ],
    )
    def test_in_a_claim(self, claim, keywords, message):
        with pytest.raises(en.BadInput, match=message):
            en.prove(claim, **keywords)

    def test_in_a_file(self, tmp_path):
        NEGATION.save(tmp_path / "net.json")
        path = tmp_path / "a.claims"
        path.write_text('network net = "net.json"\nclaim a: net(1) = -1\nclaim b: 1 = 1')
        assert all(en.prove_file(path, net=NEGATION).values())
        for names, keywords in [
            ((), {"f": NEGATION}),
            (("b",), {"net": NEGATION}),
            ((), {"jobs": 2}),
        ]:
            with pytest.raises(en.BadInput, match="nothing uses the network"):
                en.prove_file(path, *names, **keywords)

    def test_in_an_error_or_a_check(self):
        with pytest.raises(en.BadInput, match="relative is True or False"):
            en.error("x", "x", "[1,2]", relative="false")
        with pytest.raises(en.BadInput, match="column 1: nothing uses this value of t"):
            en.error("t = x^2; x", "x", "[0,1]")
        with pytest.raises(en.BadInput, match="has no parameter 'timout'"):
            en.check("rational/newman", timout=5)


def test_a_long_chain_of_lemmas_is_read_without_recursion(tmp_path):
    from exactnet.reader.claims_file import file_requests

    lines = ["claim c0: 0 = 0", *(f"claim c{k + 1} using c{k}: {k} = {k}" for k in range(1200))]
    (tmp_path / "a.claims").write_text("\n".join(lines))
    (request,) = file_requests(tmp_path / "a.claims", ["c1200"], {})
    assert request.using[0].parameters["name"] == "c1199"


@pytest.mark.parametrize(
    ("code", "same"),
    [
        ("t = 1/(1 + x); t*t + t", "(1/(1 + x))*(1/(1 + x)) + 1/(1 + x)"),
        ("let p(t) = t - t^3; let c = 2; c*p(x)", "2*(x - x^3)"),
        ("let t = x^2; 1 - t", "1 - x^2"),
        (
            "const float x2 = x*x; float p = 3; p = p*x2 + 2; p *= 1 + x; return p;",
            "(3*x^2 + 2)*(1 + x)",
        ),
        ("t = x*x\nt = t + 1  # again\nreturn (t + 1)*t", "(x^2 + 2)*(x^2 + 1)"),
        ("x = x/2; x = x + 1; x*x", "(x/2 + 1)^2"),
        ("t = x*x; p(t) = 1 + t; p(t) + p(1)", "3 + x^2"),
        ("y = x - x^3/6", "x - x^3/6"),
        ("p(x) = 1 - x", "1 - x"),
        ("t = x == 1 ? 1 : x; t", "x"),
        ("t = 2*x; sum(k in 1..2: t^k)", "2*x + 4*x^2"),
        ("t = x + 1; t; 2*t", "x + 1; 2*x + 2"),
    ],
)
def test_code_in_an_error_means_what_it_computes(code, same):
    assert en.error(code, same, "[0,1]", 0)
    assert en.error(same, code, "[0,1]", 0)


def test_the_two_sides_share_a_let_and_not_an_assignment(tmp_path):
    assert en.error("let p(t) = t^2; p(x)", "p(x) + 1", "[0,1]").measured["sup_error"].upper == 1
    result = en.error("x = 2*x; t = x; t", "t = 3*x; t", "[0,1]")
    result.save(tmp_path / "a.json")
    assert tuple(en.verify(tmp_path / "a.json").measured["sup_error"]) == (1, 1)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("t = 2*x; t(1 + x)", r"t is not a function; write t\*"),
        ("t = 2*x; let p(x) = t + x; p(1)", "t varies"),
        ("let t 2; t", "write let K"),
        ("int n = 2*x; n", "an operator is missing"),
    ],
)
def test_code_with_another_reading_is_refused(code, message):
    with pytest.raises(en.BadInput, match=message):
        en.error(code, "x", "[0,1]")


def in_full(text):
    return str(parse_claim(claim_tokens(typed_tokens(text), ()))[1])


def test_a_plain_claim_is_what_the_whole_reader_makes_of_it():
    random, plain = Random(0), 0
    words = ["x", "E", "if", "all", "oo", "2", "1.", ".5", "2b1", "pi", "(x)", "[x, 1]", "ln(x)"]
    signs = [
        "+",
        "-",
        "*",
        "/",
        "^",
        "**",
        ".^",
        ".*",
        "<",
        "<=",
        "=",
        "==",
        "=>",
        "and",
        "[1]",
        "",
    ]
    domains = ["R", "Z", "[0,1]", "(0,inf)", "1..3", "1...3", "R^2", "[0,1] U [2,3]", "(0,oo)"]
    for _ in range(4000):
        formula = " ".join(f"{random.choice(words)}{random.choice(signs)} " for _ in "ab")
        text = f"forall x, {random.choice(words[1:5])} in {random.choice(domains)}: {formula}1"
        if statement := plain_claim(text, ()):
            plain += 1
            assert str(statement) == in_full(text), text
    assert 100 < plain < 3000


def test_no_reserved_word_is_respelled():
    assert all(own_spelling(word, True) == word == own_spelling(word, False) for word in RESERVED)
