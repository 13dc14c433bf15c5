"""A formula's goals fail at exactly the points where Python finds the formula false."""

from itertools import product

import pytest
from claims.support import claimed, refused
from gmpy2 import mpq

from exactnet.claims.claim import Claim
from exactnet.claims.evidence import At
from exactnet.claims.goals import Goals
from exactnet.claims.parser import parse_expression
from exactnet.claims.sequent import Goal
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.errors import Rejected
from exactnet.kernel.facts import reals
from exactnet.kernel.graph import INPUT, Graph, Node
from exactnet.statements import own
from exactnet.statements.given import Given

POINTS = list(product(range(-2, 3), repeat=3))


def relu(parent, weight):
    return Node("relu", mpq(0), ((parent, mpq(weight)),))


# x -> (relu(x), relu(-x), relu(relu(x))), of width 2, depth 2 and size 3.
FORK = Graph(1, (INPUT, relu(0, 1), relu(0, -1), relu(1, 1)), (1, 2, 3))
CHAIN = Graph(1, (INPUT, relu(0, 1), relu(1, 1), relu(2, 1)), (3,))


def goals_of(text, **networks):
    texts = {"name": "mine", "claim": text}
    if networks:
        texts["networks"] = "; ".join(f"{name} = {g.digest}" for name, g in networks.items())
    return Goals(own.claim(Given(texts, {graph.digest: graph for graph in networks.values()})))


def fails(goals, point, among):
    x = At(goals.terms, list(map(mpq, point)), 64)
    return any(all(map(x.holds, g.hypotheses)) and any(map(x.fails, g.facts)) for g in among)


MEANINGS = {
    "a = b = c": lambda a, b, c: a == b == c,
    "a <= b = c": lambda a, b, c: a <= b == c,
    "a != b <= c": lambda a, b, c: a != b <= c,
    "a > b >= c": lambda a, b, c: a > b >= c,
    "a <= b > c": lambda a, b, c: a <= b > c,
    "abs(a) <= b": lambda a, b, c: abs(a) <= b,
    "a <= abs(b)": lambda a, b, c: a <= abs(b),
    "max(a, b) < c": lambda a, b, c: max(a, b) < c,
    "max(-a, abs(b)) <= c": lambda a, b, c: max(-a, abs(b)) <= c,
    "max(abs([a, b])) <= c": lambda a, b, c: max(abs(a), abs(b)) <= c,
    "a <= min(abs([b, c]))": lambda a, b, c: a <= min(abs(b), abs(c)),
    "abs(a) <= min(b, c)": lambda a, b, c: abs(a) <= min(b, c),
    "iterate(abs, 0)(a) <= b": lambda a, b, c: a <= b,
    "iterate(max, 1)(a, b) <= c": lambda a, b, c: max(a, b) <= c,
    "iterate(max, 0)(a, b) >= c": lambda a, b, c: a >= c and b >= c,
    "fma(a, b, c) > 0": lambda a, b, c: a * b + c > 0,
    "chebyshev(2, a + b) <= c": lambda a, b, c: 2 * (a + b) ** 2 - 1 <= c,
    "b*c/a > 0": lambda a, b, c: a != 0 and b * c / a > 0,
    "a^(1/34) >= 0": lambda a, b, c: a >= 0,
    "a^(-1/34) < 1": lambda a, b, c: a > 1,
    "f(a) <= b": lambda a, b, c: abs(a) <= b,
    "sum(f(a)) = b": lambda a, b, c: 2 * max(a, 0) + max(-a, 0) == b,
}


@pytest.mark.parametrize("formula", MEANINGS)
def test_the_counterexamples_are_those_of_the_formula(formula):
    goals = goals_of(f"forall a, b, c in R: {formula}", f=FORK)
    wanted = [point for point in POINTS if not MEANINGS[formula](*point)]
    assert [point for point in POINTS if fails(goals, point, goals.goals)] == wanted


@pytest.mark.parametrize(("graph", "sizes"), [(FORK, [2, 2, 3]), (CHAIN, [1, 3, 3])])
def test_each_size_is_the_networks_own(graph, sizes):
    goals = goals_of("forall x in R^3: x != [width(f), depth(f), size(f)]", f=graph)
    points = map(list, product((1, 2, 3), repeat=3))
    assert [point for point in points if fails(goals, point, goals.goals)] == [sizes]


@pytest.mark.parametrize(
    ("binder", "position", "outside"),
    [
        ("k in R", "k", "1/2"),
        ("k in Z", "k/2", "1"),
        ("k in 0..3", "k/2", "1"),
        ("k in 0..3", "k/2 + 1", "1"),
        ("k in 0..3", "k^2/2 + k", "1"),
        ("k in 0..3", "k - relu(2*k)", "1"),
    ],
)
def test_a_bit_at_a_doubtful_position_gives_neither_verdict(binder, position, outside):
    """The gate is 0 there, which is not the value of the formula for a bit."""
    goals = goals_of(f"forall {binder}: bit(7, {position}) <= 1")
    assert fails(goals, [outside], goals.premises)
    assert not fails(goals, [outside], goals.goals)


@pytest.mark.parametrize(
    ("power", "outside"), [("x^pi", -1), ("x^-pi", 0), ("x^sin(pi)", 0), ("x^relu(sin(pi))", 0)]
)
def test_a_real_power_of_a_doubtful_base_gives_neither_verdict(power, outside):
    """sin(pi) is 0, though its enclosure does not show it, and 0^0 is not 0."""
    goals = goals_of(f"forall x in R: {power} >= 0")
    assert fails(goals, [outside], goals.premises)
    assert not fails(goals, [outside], goals.goals)


@pytest.mark.parametrize(
    ("term", "value"), [("chebyshev(2, x^2 + x)", 2 * 6**2 - 1), ("x^-2", mpq(1, 4))]
)
def test_multiplying_out_keeps_a_value(term, value):
    goals = Goals(Claim((), expanded=True))
    (poly,) = goals.outputs([parse_expression(term)], ["x"]).polys
    assert At(goals.terms, [mpq(2)], 64).value(poly) == Interval.of(value)


@pytest.mark.parametrize("binder", ["k in 0..4", "j in 4..4, k in 0..j"])
def test_a_bit_below_the_point_is_read_at_a_falling_position(binder):
    goals = goals_of(f"forall {binder}: bit(0b10.101, 1 - k) = 0")
    points = ([4, k][-goals.goals[0].dimension :] for k in range(5))
    assert [int(fails(goals, point, goals.goals)) for point in points] == [1, 0, 1, 0, 1]


@pytest.mark.parametrize(
    ("domain", "members"),
    [
        ("-inf..0", [-1, 0]),
        ("1..inf", [1, 2]),
        ("t..1", [0, 1]),
        ("(-inf,0]", [-1, -0.5, 0]),
    ],
)
def test_a_domain_with_one_constant_end_keeps_its_members(domain, members):
    goals = goals_of(f"forall t in R, k in {domain}: 1 = 2")
    assert [k for k in (-1, -0.5, 0, 1, 2) if fails(goals, [-0.5, k], goals.goals)] == members


@pytest.mark.parametrize("first", ["R", "[0,1]"])
def test_the_end_of_a_range_must_be_shown_to_be_defined(first):
    forged = claimed(f"forall x in {first}, y in [0,1/x]: y = y", "proved")
    refused(forged, "no lemma proves that the range of y is defined")


def test_one_empty_side_makes_a_box_empty():
    with pytest.raises(Rejected, match="the domain is empty"):
        Goal.on([reals(0, 1), reals(1, 0)], [], "")


def test_a_named_constant_is_undefined_if_its_expression_is():
    refused(claimed("let c = 1/0; c = 0", "proved"), "no lemma proves that each expression is")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("forall x in [0, [1, 2]]: x <= 1", "expected a number, not a vector"),
        ("[1, 2][[1, 2]] = 1", "an index must be constant"),
        ("[1, 2][3/2] = 1", "an index must be from 1 to 2"),
        ("iterate(abs, 1/2)(-1) = -1", "the count of iterate must be from"),
        ("iterate(abs, 1, 2)(3) = 1", "to close the bracket"),
        ("max(1]2) = 2", r"expected '\)'"),
        ("let g(s, t) = s; g(1, 2, 3) = 1", "g takes 2 argument"),
        ("width(f + 1 = 1", r"write width\(f\)"),
        ("width(2) = 1", r"write width\(f\)"),
        ("forall x in R: size(x) = 1", "x is not a network"),
        ("forall x in R: sin(pi)^x > 0", "a base that is not positive"),
        ("forall x in [0,0): 1 = 2", "is empty"),
        ("forall j in 1..2, k in 0..sqrt(j)^2: 2^j*2^k < 16", "the range of k is not clear"),
        ("forall j in 1..2, k in sqrt(j)^2..3: 2^j*2^k > 0", "the range of k is not clear"),
        ("0x1p128f > 0", "too large for float32"),
        ("0x1.ffffffp127f > 0", "too large for float32"),
    ],
)
def test_a_text_without_one_meaning_is_given_none(text, reason):
    with pytest.raises(Rejected, match=reason):
        goals_of(text, f=CHAIN)


def test_a_network_cannot_pose_as_a_function():
    with pytest.raises(Rejected, match="a network cannot be called sin"):
        goals_of("sin(2) = 2", sin=CHAIN)
