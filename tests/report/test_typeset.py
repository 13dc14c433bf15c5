"""A typeset formula, read as a person sees it, means what was checked."""

import math
import random
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import exactnet as en
from book.contents import contents
from exactnet.claims.claim import Claim
from exactnet.claims.parser import parse_claim
from exactnet.report.html import mathml
from exactnet.report.typeset import typeset
from exactnet.request import catalog_request, error_request

SIGNS = {"−": "-", "·": "*", "⌊": "floor(", "⌋": ")", "⌈": "ceil(", "⌉": ")"}
PAIR = en.Network.from_layers([([[1], [-1]], None)]).flat


def formulas(claim):
    if isinstance(claim, str):
        definitions, statement = parse_claim(claim)
        claim = Claim((statement,), {"pair": PAIR} if "pair" in claim else {}, definitions)
    return [block.split("\n")[1] for block in typeset(claim) if block.startswith("```math")]


def seen(node):
    """Only what is visible counts as a bracket: a bar, a raised position, and not an mrow."""
    parts = list(map(seen, node))
    shapes = {"mfrac": "(({})/({}))", "msup": "{}**({})", "msub": "{}{}"}
    if node.tag in shapes:
        return shapes[node.tag].format(*parts)
    return SIGNS.get(node.text, node.text or "") + "".join(parts)


def read(tex):
    text = seen(ElementTree.fromstring(f"<p>{mathml(tex).replace('<wbr>', '')}</p>"))
    while "|" in text:  # a bar closes if it follows a value
        before, _, after = text.partition("|")
        text = before + (")" if re.search(r"[\w)]$", before) else "abs(") + after
    return text


def value(text):
    """By Python's own grammar, in fractions."""
    exact = re.sub(r"(?<![\w.])[0-9.]+(?:e-?[0-9]+)?", r"F('\g<0>')", text.replace("^", "**"))
    names = {"x": Fraction(7, 5), "y1": Fraction(-11, 3), "n": Fraction(2), "F": Fraction}
    whole = {"floor": lambda z: Fraction(math.floor(z)), "ceil": lambda z: Fraction(math.ceil(z))}
    return eval(exact, names | whole)


def expression(rng, depth):
    if not depth:
        return rng.choice(["x", "y1", "3", "0.7", "2.5e-1", "1e2", "1234567890.123456789"])
    shape = rng.choice(
        [
            *("{}+{}", "{}-{}", "{}*{}", "{}/{}", "-{}", "({})", "({})", "{}*-{}", "{}--{}"),
            *(
                "({})^n",
                "({})^-n^2",
                "({})^(n-3)",
                "abs({})",
                "floor({})",
                "ceil({})",
                "max({},{})",
            ),
        ]
    )
    return shape.format(expression(rng, depth - 1), expression(rng, rng.randrange(depth)))


def test_random_expressions_read_as_they_were_written():
    rng, compared = random.Random(0), 0
    for _ in range(500):
        text = expression(rng, rng.randint(1, 5))
        try:
            wanted = value(text)
        except ZeroDivisionError:
            continue
        for tex in formulas(f"{text} = 0"):
            assert value(read(tex).removesuffix("=0")) == wanted, text
            compared += 1
    assert compared > 450


@pytest.mark.parametrize(
    ("claim", "tex"),
    [
        ("2*e - 3 = 2e-3", r"2 \cdot e - 3 = 2 \cdot 10^{-3}"),
        ("0x1p-3^2 > pi", r"(\texttt{0x1p-3})^{2} > \pi"),
        ("x1 + x_1 != x[1]", r"{x_{1}} + \mathrm{x\_1} \ne x[1]"),
        ("ab = a*b", r"\mathrm{ab} = a \cdot b"),
        ("a'^2 = sqrt(a)^2", r"({a'})^{2} = (\sqrt{a})^{2}"),
        ("sin(x)^2 = abs(f(x)[1])^2", r"(\mathrm{sin}(x))^{2} = |f(x)[1]|^{2}"),
        ("a/b/c = 1", r"\Bigl( \frac{a}{b} \Bigr) / c = 1"),
        ("iterate(g, n + 1)(x)^2 = depth(g)", r"(g^{\circ (n + 1)}(x))^{2} = \mathrm{depth}(g)"),
        ("sum(k in 1..n: k + 1)*2 = 0", r"\Bigl( \sum_{k=1}^{n} (k + 1) \Bigr) \cdot 2 = 0"),
        ("prod(k in 1..n: k) + 1 = 0", r"\Bigl( \prod_{k=1}^{n} k \Bigr) + 1 = 0"),
        ("max(k in 1..n: a[k]) - 1 = 0", r"(\max_{k=1, \ldots, n} a[k]) - 1 = 0"),
        ("factorial(n + 1) = binomial(x, 2)", r"(n + 1)! = \binom{x}{2}"),
        ("depth(F(m, 2)) = F(m, 2)(x)", r"\mathrm{depth}(F(m, 2)) = F(m, 2)(x)"),
        ("where(x < 4, 1, 0)*x = 0", r"\mathbf{1}[x < 4] \cdot x = 0"),
        (
            "exists x in [0,1] U [2,3]: x > 0",
            r"\exists x \in [0, 1] \cup [2, 3] : \quad x > 0",
        ),
        (
            "forall g in piecewise(8, degree=2): integral(x in [0,1]: g(x) + 1) > sup(t in R: t)",
            r"\forall g \in \mathrm{piecewise}(8, \mathrm{degree} = 2) : \quad "
            r"\int_{0}^{1} (g(x) + 1) \, dx > \sup_{t \in \mathbb{R}} t",
        ),
        ("not a < 1 and b < 1", r"(\text{not }(a < 1)) \text{ and } b < 1"),
        (
            "a < 1 implies b < 1 implies integer(c)",
            r"a < 1 \Rightarrow (b < 1 \Rightarrow \mathrm{integer}(c))",
        ),
        ("forall n in 0.5..3: n > 0", r"\forall n \in \mathbb{Z} \cap [0.5, 3] : \quad n > 0"),
        (
            "forall n in (1..3)^2: n > 0",
            r"\forall n \in (\mathbb{Z} \cap [1, 3])^{2} : \quad n > 0",
        ),
        (
            "forall x in (-inf,1] x R: x < 2",
            r"\forall x \in ({-\infty}, 1] \times \mathbb{R} : \quad x < 2",
        ),
    ],
)
def test_what_could_be_misread(claim, tex):
    assert formulas(claim) == [tex]
    assert "\\" not in mathml(tex)


def test_each_kind_of_declaration():
    text = (
        "sequence a in [-1,1]; let g(0, x) = x; let g(m+1, x) = a[m]; network F(m)(x) = g(m, x); "
        "let h(x) = where(x < 0, 2, where(x < 1, x, 3)); let factorial(n) = n; factorial(2) = 2"
    )
    assert formulas(text) == [
        r"\text{let } a \text{ be any sequence in } [{-1}, 1]",
        r"\text{let } g(0, x) = x",
        r"\text{let } g(m + 1, x) = a[m]",
        r"\text{network } F(m)(x) = g(m, x)",
        r"\text{let } h(x) = \left\{ \begin{array}{ll} {2} & \text{if } x < 0 \\ "
        r"{x} & \text{else if } x < 1 \\ {3} & \text{otherwise} \end{array} \right.",
        r"\text{let } \mathrm{factorial}(n) = n",
        r"\mathrm{factorial}(2) = 2",
    ]


def test_an_entrywise_operation_does_not_look_like_a_norm_or_a_dot_product():
    (tex,) = formulas("forall x, y in R^2: abs(x*y) + abs(pair(1)) <= abs(x[1])*abs(sum(y))")
    assert tex.endswith(
        r"\mathrm{abs}(x \odot y) + \mathrm{abs}(\mathrm{pair}(1)) "
        r"\le |x[1]| \cdot |\mathrm{sum}(y)|"
    )
    assert "|" not in formulas("let g(v) = abs(v); forall x in R^2: g(x) >= 0")[0]
    assert "|" not in formulas("let g(v) = abs(v); g([1, 2]) >= 0")[0]
    assert "|" not in formulas("let g(v) = abs(v); 0 < 2*g(2*[1, 2])")[0]
    assert "|" not in formulas(error_request("x; 1", "x; 2", "[0,1]").claim())[0]


def test_an_error_is_one_formula():
    request = error_request("t", "1 - t", "(0,1/4]", "1 + pi", relative=True)
    assert formulas(request.claim()) == [
        r"\forall t \in \Bigl( 0, \frac{1}{4} \Bigr] : "
        r"\quad |t - (1 - t)| \le (1 + \pi) \cdot |1 - t|"
    ]


@pytest.mark.parametrize(
    "claim",
    ["x" + " + x" * 600 + " = 0", "2^" * 5 + "2 = 0", "floor(" * 200 + "x" + ")" * 200 + "=0"],
)
def test_what_is_too_long_or_too_deep_is_left_as_text(claim):
    assert formulas(claim) == []


def test_a_number_that_is_only_described_is_left_as_text():
    assert formulas(catalog_request("floor-relu/proposition-2.2", {"L": 7}).claim()) == []


def test_the_book_is_typeset_unless_it_has_only_a_cited_sentence():
    for stem, request in contents().items():
        claim = request.claim()
        is_cited = all(hasattr(condition, "confirm") for condition in claim.conditions)
        assert bool(formulas(claim)) != is_cited, stem
        assert not any("\\" in mathml(tex) for tex in formulas(claim)), stem
