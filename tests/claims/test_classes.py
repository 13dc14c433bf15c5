"""Who is a member of a class, and what is read as a competitor's error."""

from itertools import product

import pytest
from claims.support import claimed, refused
from gmpy2 import mpq

from exactnet.claims.classes import require_member
from exactnet.claims.goals import Goals
from exactnet.claims.misfit import read_misfit
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.graph import Graph
from exactnet.statements.given import Given
from exactnet.statements.replay import state


def read(among, body="abs(g(x))"):
    text = f"forall g in {among}: sup(x in [0,1]: {body}) >= 0"
    goals = Goals(state("claim", Given({"name": "mine", "claim": text}, {})))
    return goals.terms, goals.cases[0].measures[0]


def node(activation, *parents):
    return [activation, "0", [[parent, "1"] for parent in parents]]


def quotient(top, bottom="1", parents=(0,)):
    return [*node("rational", *parents), list(top), list(bottom)]


def graph(*nodes, inputs=1, outputs=None):
    outputs = outputs or [inputs - 1 + len(nodes)]
    return Graph.read({"inputs": inputs, "nodes": list(nodes), "outputs": outputs})


STEP, SQUARE, RELU = node("step", 0), quotient("001"), node("relu", 0)
TWO_LAYERS = graph(RELU, RELU, node("relu", 1, 2))


@pytest.mark.parametrize(
    ("member", "smallest", "too_small"),
    [
        (graph(quotient("101")), "polynomials(2)", ["polynomials(1)"]),
        (graph(quotient("101")), "polynomials(powers=[0, 2])", ["polynomials(powers=[1, 2])"]),
        (
            graph(quotient("11", "101")),
            "rational_functions(1, 2)",
            ["rational_functions(0, 2)", "rational_functions(1, 1)", "polynomials(powers=[0, 1])"],
        ),
        (
            graph(quotient("11", "101")),
            "rational_functions(terms=4)",
            ["rational_functions(terms=3)", "piecewise(9, degree=9)"],
        ),
        (graph(STEP, node("product", 0, 1)), "piecewise(2)", ["piecewise(1)"]),
        (
            graph(SQUARE, node("product", 0, 1)),
            "piecewise(1, degree=3)",
            ["piecewise(9, degree=2)"],
        ),
        (graph(SQUARE, node("identity", 0, 1)), "piecewise(1, degree=2)", ["piecewise(9)"]),
        (
            graph(SQUARE, quotient("001", parents=(0, 1))),
            "piecewise(1, degree=4)",
            ["piecewise(9, degree=3)"],
        ),
        (
            TWO_LAYERS,
            "relu_networks(size=3, depth=2)",
            ["relu_networks(size=2, depth=9)", "relu_networks(size=9, depth=1)"],
        ),
        (TWO_LAYERS, "relu_networks(width=2, depth=2)", ["relu_networks(width=1, depth=9)"]),
    ],
)
def test_a_function_is_in_no_smaller_class(member, smallest, too_small):
    require_member(read(smallest)[1].among, member)
    for among in too_small:
        with pytest.raises(Rejected, match="not in the class"):
            require_member(read(among)[1].among, member)


@pytest.mark.parametrize(
    ("among", "other"),
    [
        ("piecewise(9, degree=9)", graph(SQUARE, node("step", 1))),
        ("piecewise(9, degree=9)", graph(RELU)),
        ("piecewise(9, degree=9)", graph(*(quotient("001", parents=[k]) for k in range(15)))),
        ("piecewise(9, degree=9)", graph(SQUARE, outputs=[0, 1])),
        ("relu_networks(size=9, depth=9)", graph(RELU, inputs=2)),
        ("polynomials(2)", graph(SQUARE, quotient("001", parents=(1,)))),
    ],
)
def test_a_function_of_another_kind_is_no_member(among, other):
    with pytest.raises(Rejected, match=r"not in the class|not one rational node"):
        require_member(read(among)[1].among, other)


@pytest.mark.parametrize(
    "body",
    [
        "abs(x^2 - g(x))",
        "3*abs(2*g(x) - x)",
        "abs(x - g(x))/abs(x + 1/3)",
        "(x - 1)*abs(1 - x*g(x))",
        "abs(2*x*(1 - x*(g(x) + 3)) + g(x))",
        "-abs(x - g(x))",
        "relu(x - g(x))",
        "abs(x - g(x)) - 1",
        "x*abs(x - g(x)) - 1",
        "-(x*abs(x - g(x)))",
        "abs(x - g(x))^2",
        "exp(x - g(x))",
        "abs(g(x)*(g(x) + x))",
        "abs(x - floor(g(x)))",
        "g(x)*abs(x - g(x))",
    ],
)
def test_an_error_is_read_rightly_or_refused(body):
    terms, measure = read("polynomials(1)", body)
    try:
        offset, slope, needs = read_misfit(terms, measure.body, 1)
    except Rejected as error:
        assert "a competitor's error is" in str(error) and not body.startswith(("3", "(", "abs(2"))
        return
    assert 1 not in terms.reachable([offset, slope, *(fact.poly for fact in needs)])[0]
    for point in product(map(mpq, (-2, "1/2", 3)), repeat=2):
        a, b, error = (evaluate(terms, poly, point).low for poly in (offset, slope, measure.body))
        if all(fact.holds_on(evaluate(terms, fact.poly, point)) for fact in needs):
            assert error == abs(a + b * point[1])


@pytest.mark.parametrize(
    ("binders", "reason"),
    [
        ("g in polynomials(-1)", "at least 0"),
        ("g in polynomials(1/2)", "must be an integer"),
        ("g in piecewise(0)", "at least 1"),
        ("g in polynomials(powers=[1, 1])", "listed twice"),
        ("g in polynomials(1, degree=2)", "given twice"),
        ("g in relu_networks(1, 2)", "write relu_networks"),
        ("d in [1,2], g in relu_networks(size=1, depth=d)", "has valid sizes"),
        ("n in 0..inf, g in polynomials(1/n^2)", "has valid sizes"),
        ("g in R, g in polynomials(1)", "already in use"),
    ],
)
def test_a_class_needs_valid_sizes(binders, reason):
    text = f"forall {binders}: sup(x in [0,1]: abs(g(x))) >= 0"
    refused(claimed(text, "proved", cases=[[None]]), reason)
