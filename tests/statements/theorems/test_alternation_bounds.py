"""How much an alternation gives, and each fact that it owes: one step further must be refused."""

from itertools import product

import pytest
from claims.support import claimed, found, refused
from gmpy2 import mpq
from handwritten import P, proof

from exactnet.claims.evidence import Evidence
from exactnet.claims.goals import Goals
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.statements.given import Given
from exactnet.statements.measured import read_bounds
from exactnet.statements.replay import state

WAVE = "(2*mod(floor(x), 2) - 1)"  # -1 on [0,1), 1 on [1,2), and so on
ZERO = [["0"], ["1"]]


def run(*points, sign=1, pivot=ZERO, **more):
    """A point is a text, or for an integral its start, length and height."""
    items = [[0, *([x] if isinstance(x, str) else x)] for x in points]
    spelled = [[part, *(P(x) if "x" in x else x for x in rest)] for part, *rest in items]
    return {"pivot": pivot, "sign": sign, "points": spelled, **more}


def read(among, *runs, kind="sup", domain="[0,99]", body=f"abs({WAVE} - g(x))", least="1", **more):
    """The bound, and the goals that are left to lemmas, with the terms to read them by."""
    text = f"forall {among}: {kind}(x in {domain}: {body}) >= 0"
    goals = Goals(state("claim", Given({"name": "mine", "claim": text}, {})))
    (case,), table = goals.cases, Evidence(goals.terms, (), proof()).table
    offer = {"least": least, "runs": list(runs), **more}
    return read_bounds(table, 64, case.under, case.measures[0], offer), goals.terms


def broken(among, *runs, at=(), **options):
    """The goals that fail at some point of a grid, where the claim's variables are `at`."""
    bounds, terms = read(among, *runs, **options)
    grid, texts = [mpq(k, 2) for k in range(-2, 13)], set()
    for goal in bounds.goals:
        for rest in product(grid, repeat=goal.dimension - len(at)):
            point = [*map(mpq, at), *rest]

            def holds(fact, point=point):
                return fact.holds_on(evaluate(terms, fact.poly, point))

            if all(map(holds, goal.hypotheses)) and not all(map(holds, goal.facts)):
                texts.add(goal.text)
    return texts


def halves(count, start=0, height="1"):
    return [(str(start + k), "1/2", height) for k in range(count)]


LINE, TWO = "g in polynomials(1)", "g in piecewise(2, degree=0)"
PAIR = "2*x0", "2*x0 + 1"
L1 = {"kind": "integral", "least": "1/2"}


@pytest.mark.parametrize(
    ("among", "runs", "options", "bound"),
    [
        (LINE, [run("0", "1", "2")], {}, 1),
        (LINE, [run(*PAIR, repeats="2")], {}, 1),
        (LINE, [run(*halves(3))], L1, mpq(1, 2)),
        (LINE, [run(*halves(4))], L1, mpq(1, 2)),
        (LINE, [run(*halves(5))], L1, 1),
        (LINE, [run(*[(x, "1/2", "1") for x in PAIR], repeats="4")], L1, mpq(3, 2)),
        (TWO, [run(*PAIR, repeats="2")], {"pieces": "apart"}, 1),
        (TWO, [run(*halves(2, k)) for k in (0, 2, 4)], L1 | {"pieces": "apart"}, 1),
        (TWO, [run(*halves(4)), run(*halves(2, 4))], L1 | {"pieces": "touching"}, mpq(1, 2)),
        ("g in relu_networks(size=1, depth=1)", [run("0", "1", "2", "3")], {}, 1),
        ("g in polynomials(powers=[1])", [run("-2", "2", sign=-1)], {"domain": "R"}, 1),
    ],
)
def test_an_honest_alternation_gives_exactly_its_bound(among, runs, options, bound):
    assert not broken(among, *runs, **options)
    assert read(among, *runs, **options)[0].below[0].constant == bound


APART, TOUCHING = {"pieces": "apart"}, {"pieces": "touching"}
ENOUGH, ALTERNATES = "there are enough points", "the error alternates by so much"
SHARE, INSIDE = "each interval has its share of the integral", "the intervals are in the domain"
NETWORKS = "g in relu_networks(size=2, depth=2)"


@pytest.mark.parametrize(
    ("goal", "among", "runs", "options"),
    [
        ("the least error is not negative", LINE, [run("0", "1", "2")], {"least": "-1"}),
        (ENOUGH, LINE, [run("0", "1")], {}),
        (ENOUGH, "g in polynomials(3)", [run(*PAIR, repeats="2")], {}),
        (ENOUGH, "g in piecewise(2)", [run(*"0123")], {}),
        (
            ENOUGH,
            "g in rational_functions(0, 2)",
            [run(*"012", pivot=[["1/9"], ["1"]])],
            {"least": "1/2"},
        ),
        (ENOUGH, LINE, [run(*"012", pivot=[["0"], ["1", "1"]])], {}),
        (ENOUGH, NETWORKS, [run(*"01234")], {}),
        (ENOUGH, "g in relu_networks(width=2, depth=2)", [run(*"0123456789")], {}),
        (ENOUGH, TWO, [run("0", "1")], APART),
        (ENOUGH, TWO, [run("0", "1"), run("2")], APART),
        ("no layer multiplies the pieces by more", NETWORKS, [run(*"01234")], {"growth": "1/2"}),
        ("the repeats can be counted", LINE, [run(*PAIR, repeats="3/2")], {}),
        (
            "the repeats can be counted",
            TWO,
            [run(*PAIR, repeats="0"), run(*PAIR, repeats="2")],
            APART,
        ),
        ("the repeats are in order", LINE, [run("0", "1", repeats="2")], {}),
        ("the repeats are in order", TWO, [run("x0", "x0 + 1", repeats="2")], APART),
        (
            "the repeats are in order",
            LINE,
            [run(("2*x0", "1/2", "1"), ("2*x0 + 1", "3/2", "1"), repeats="2")],
            L1,
        ),
        ("the runs are in order", TWO, [run("0", "1"), run("1", "2", sign=-1)], APART),
        ("the runs are in order", TWO, [run(*PAIR, repeats="2"), run("2", "3")], APART),
        (
            "the runs are in order",
            TWO,
            [run(*halves(2)), run(("5/4", "1/2", "1"), ("2", "1/2", "1"), sign=-1)],
            L1 | TOUCHING,
        ),
        ("the intervals are in order", LINE, [run(("1/2", "-1/2", "1"), *halves(2, 1))], L1),
        ("the intervals are in order", LINE, [run(("0", "3/2", "1"), *halves(2, 1))], L1),
        (SHARE, LINE, [run(*halves(3))], L1 | {"least": "2/3"}),
        (SHARE, LINE, [run(("1/2", "-1/2", "-1"), *halves(2, 1))], L1),
        (INSIDE, LINE, [run(*halves(3))], L1 | {"domain": "[0,9/4]"}),
        (INSIDE, LINE, [run(*halves(3))], L1 | {"domain": "[1/4,9]"}),
        (INSIDE, LINE, [run(*PAIR, repeats="3")], {"domain": "[0,4]"}),
        (ALTERNATES, LINE, [run(*halves(3, height="2"))], L1),
        (ALTERNATES, LINE, [run(*halves(2), ("2", "1", "1"))], L1),
        (ALTERNATES, LINE, [run(*PAIR, repeats="2", sign=-1)], {}),
        (ALTERNATES, LINE, [run(*PAIR, repeats="2")], {"body": f"abs({WAVE}*step(2 - x) - g(x))"}),
        (
            ALTERNATES,
            LINE,
            [run(*PAIR, repeats="2")],
            {"body": f"abs({WAVE} - (x + 1)*g(x))", "least": "2"},
        ),
        (ALTERNATES, LINE, [run(*PAIR, repeats="2")], {"body": f"abs({WAVE} - (x - 3/2)*g(x))"}),
        (ALTERNATES, LINE, [run(*PAIR, repeats="3", pivot=[["0"], ["0", "1"]])], {}),
        (
            "the points are on one side of 0",
            "g in rational_functions(terms=1)",
            [run("-1", "0", sign=-1)],
            {"domain": "R", "side": 1},
        ),
        (
            "the points are on one side of 0",
            "g in rational_functions(terms=1)",
            [run("0", "1")],
            {"domain": "R", "side": -1},
        ),
        (
            "the target is continuous",
            "g in piecewise(1, degree=0)",
            [run("0", "2")],
            TOUCHING | {"body": "abs(1/(x - 1) - g(x))"},
        ),
        (
            "the weight is not negative",
            LINE,
            [run(*"012")],
            {"body": f"(3 - x)*abs({WAVE} - g(x))"},
        ),
    ],
)
def test_a_broken_alternation_owes_a_false_fact(goal, among, runs, options):
    assert goal in broken(among, *runs, **options)


@pytest.mark.parametrize(
    ("sizes", "is_enough"),
    [("size=2*n, depth=2", 2), ("width=n, depth=2", 2), ("size=n, depth=1", 8)],
)
def test_a_network_of_varying_size_has_all_its_pieces(sizes, is_enough):
    """Eleven points are enough against nine pieces, and no more."""
    among, points = f"n in 1..inf, g in relu_networks({sizes})", run(*map(str, range(11)))
    assert not broken(among, points, at=[is_enough])
    assert broken(among, points, at=[is_enough + 1]) == {ENOUGH}


def test_against_a_varying_degree_half_the_spare_intervals_are_missed():
    bounds, terms = read("n in 0..inf, g in polynomials(n)", run(*halves(8)), **L1)
    assert evaluate(terms, bounds.below[0], [mpq(3)]).low == 1


def test_a_negative_weight_gives_no_bound_of_zero():
    text = "forall g in polynomials(1): sup(x in [0,1]: (x - 2)*abs(x^2 - g(x))) >= 0"
    refused(claimed(text, "proved", cases=[[None]]), "the weight is not negative")
    plain = text.replace("(x - 2)*", "")
    assert found(claimed(plain, "proved", cases=[[None]])).witness is None
    refused(claimed(plain.replace(">=", ">"), "proved", cases=[[None]]), "no lemma proves")


def test_repeats_start_after_the_last_interval_of_the_one_before():
    close = run(*(f"2*x0 + {k}" for k in range(4)), repeats="2")
    assert "the repeats are in order" in broken(LINE, close)
    lengths = ("1/2", "1/2", "1/2", "3/2")
    long = run(*((f"4*x0 + {k}", length, "1") for k, length in enumerate(lengths)), repeats="2")
    assert "the repeats are in order" in broken(LINE, long, **L1)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"domain": "[0,2)"}, "a point lies outside the domain"),
        ({"body": f"abs({WAVE} - (3 - 2*x)*g(x))"}, "does not alternate"),
    ],
)
def test_listed_points_are_checked_at_once(options, reason):
    with pytest.raises(Rejected, match=reason):
        read(LINE, run(*"012"), **options)


def test_an_irrational_point_is_not_taken_for_its_rational_part():
    text = f"forall {LINE}: sup(x in [0,3]: abs({WAVE} - g(x))) >= 1"
    offer = {"least": "1", "runs": [run("0", "1", "2")]}
    offer["runs"][0]["points"][2][1] = P("t0 + 2")
    refused(claimed(text, "proved", ["pi"], cases=[[offer]]), "the intervals are in the domain")


def test_a_pivot_keeps_its_coefficients_that_are_formulas():
    among, pivot = f"t in [0,9], {LINE}", [["0", P("x0")], ["1"]]
    assert not broken(among, run(*"012", pivot=pivot), at=[0])
    assert broken(among, run(*"012", pivot=pivot), at=[1]) == {ALTERNATES}


def test_the_sign_of_a_pivots_denominator_is_taken_at_each_point():
    pivot = [["0"], ["3", "-2"]]
    with pytest.raises(Rejected, match="does not alternate"):
        read("g in polynomials(0)", run(*"012", pivot=pivot))


def test_a_bound_on_a_body_is_multiplied_by_the_length_of_the_domain():
    text = "integral(x in [1,2] U [4,6]: 5) >= 0"
    goals = Goals(state("claim", Given({"name": "mine", "claim": text}, {})))
    (case,), table = goals.cases, Evidence(goals.terms, (), proof()).table
    bounds = read_bounds(table, 64, case.under, case.measures[0], {"least": "5"})
    assert bounds.below[0].constant == 15


def test_only_odd_powers_are_twisted():
    """An even power follows these two points exactly."""
    with pytest.raises(Rejected, match="does not alternate"):
        read("g in polynomials(powers=[2])", run("-2", "2", sign=-1), domain="R")


def test_given_powers_need_a_polynomial_pivot():
    with pytest.raises(Rejected, match="needs a polynomial pivot"):
        read("g in polynomials(powers=[0])", run("0", "1", pivot=[["0"], ["1", "1"]]))
