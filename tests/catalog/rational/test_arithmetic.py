"""Section 3 of Telgarsky's paper, and Theorem 1.1 part 1."""

import random
import re
from fractions import Fraction

import pytest
from catalog.support import (
    TINY,
    assert_encloses,
    document,
    ends,
    proved,
    proved_once,
    refused,
    refuted,
    rejected,
    shifted,
    value,
)
from gmpy2 import mpq
from oracles import fraction

import exactnet as en
from exactnet import constructions
from exactnet.network.assembly import Assembly

DIVISION = "theorem-1.1-part-1"
SWITCH = {"f": "x^2", "knots": "0; 1/4; 1/2; 3/4", "branches": "x/2; abs(x - 1/4)", "eps": "1/8"}
# Small instances: the parameters, the target, and each input's range.
CASES = {
    "lemma-3.1": ({"eps": "1/64"}, lambda x: x * x, [(0, 1)]),
    "lemma-3.2": ({"eps": "1/4", "B": 2}, lambda x, y: x * y, [(0, 2)] * 2),
    "lemma-3.3": ({"eps": "1/8", "y": 5}, lambda x: x**5, [(0, 1)]),
    "lemma-3.4": ({"eps": "1/8", "p": "x - 2*x^3"}, lambda x: x - 2 * x**3, [(0, 1)]),
    "lemma-3.5": ({"eps": "1/2", "k": 1, "variant": "doubling"}, lambda x: 1 / x, [("1/2", 1)]),
    "lemma-3.6": ({"eps": "1/16", "a": 1, "b": 2}, lambda x: 1 / x, [(1, 2)]),
    "lemma-3.7": (SWITCH, lambda x: x * x, [("1/4", "1/2")]),
    DIVISION: (
        {"eps": 1, "k": 1, "p": "1-2*x", "q": "(1+x)/2", "variant": "doubling"},
        lambda x: (2 - 4 * x) / (1 + x),
        [(0, 1)],
    ),
}


def check(name, **parameters):
    return proved_once(f"rational/{name}", **parameters)


def upper_bound(result):
    measured = result.measured
    return ends(measured.get("sup_error", measured.get("error_upper_bound")))[1]


@pytest.mark.parametrize("name", CASES)
def test_the_proved_bound_holds_on_every_listed_piece(name):
    parameters, target, box = CASES[name]
    result, rng = check(name, **parameters), random.Random(0)
    assert result.assumes == []
    assert upper_bound(result) <= fraction(result.measured["bound"])
    if len(box) == 1:
        for piece in result.network.pieces(*box[0]):
            for x in (piece.low, (piece.low + piece.high) / 2, piece.high):
                assert abs(fraction(piece(x)) - target(fraction(x))) <= upper_bound(result)
    for _ in range(5):
        shares = [Fraction(rng.randint(0, 97), 97) for _ in box]
        x = [Fraction(a) * t + Fraction(b) * (1 - t) for (a, b), t in zip(box, shares, strict=True)]
        assert abs(value(result.network, *x) - target(*x)) <= upper_bound(result)


@pytest.mark.parametrize("name", CASES)
def test_a_wrong_network_is_refuted(name):
    parameters, target, box = CASES[name]
    result = check(name, **parameters)
    bound = result.measured["bound"]
    x, (output,) = refuted(f"rational/{name}", shifted(result.network, 3 * bound), **parameters)
    assert all(Fraction(a) <= t <= Fraction(b) for (a, b), t in zip(box, x, strict=True))
    assert abs(output - target(*x)) > fraction(bound)


@pytest.mark.parametrize("name", CASES)
def test_a_proof_does_not_carry_over_to_a_smaller_error(name):
    certificate = document(check(name, **CASES[name][0]))
    certificate["proof"]["data"]["error"] = {"upper": "1/1000000000"}
    rejected(certificate, "no lemma proves that the error is within the bound")


@pytest.mark.parametrize("m", range(1, 8))
def test_the_square_exactly(m):
    result = check("lemma-3.1", eps=mpq(1, 4 ** (m + 1)))
    assert (result.measured["size"], result.measured["depth"]) == (2 * m, m)
    assert result.measured["sup_error"] == (mpq(1, 4 ** (m + 1)),) * 2
    pieces = result.network.pieces(0, 1)
    assert len(pieces) == 2**m
    area = sum((p.high - p.low) * (p(p.low) + p(p.high)) / 2 for p in pieces)
    assert area - mpq(1, 3) == mpq(1, 6 * 4**m)


@pytest.mark.parametrize(("B", "m"), [(1, 3), (3, 5), ("3/2", 4)])
def test_the_product_exactly(B, m):
    measured = check("lemma-3.2", eps="1/64", B=B).measured
    assert (measured["size"], measured["depth"]) == (6 * m + 2, m + 2)
    assert measured["sup_error"] == (mpq(B) ** 2 / 4**m,) * 2


def test_side_conditions_are_part_of_the_claim():
    """These networks are well within eps, but miss an exact zero or leave the range."""
    square, product = constructions.squarer("1/64"), constructions.multiplier("1/64")
    assert refuted("rational/lemma-3.1", shifted(square, -TINY), eps="1/50") == ([0], [-TINY])
    x, (output,) = refuted("rational/lemma-3.2", shifted(product, TINY), eps="1/50")
    assert output > 1 or (0 in x and output != 0)
    net = Assembly(1)
    lifted = en.Network.from_flat(net.finish(net.inputs[0] / 2 + mpq(1, 8)))
    assert refuted("rational/lemma-3.1", lifted, eps=1) == ([0], [Fraction(1, 8)])


def test_networks_built_another_way():
    net = Assembly(1)
    ramps = [net.relu(net.inputs[0] - mpq(i, 4)) for i in range(1, 4)]
    chords = en.Network.from_flat(net.finish(net.inputs[0] / 4 + sum(ramps) / 2))
    result = proved("rational/lemma-3.1", network=chords, eps="1/64")
    assert result.measured["sup_error"] == (mpq(1, 64),) * 2
    (x,), (output,) = refuted("rational/lemma-3.1", chords, eps=mpq(1, 64) - TINY)
    assert output - x * x > Fraction(1, 64) - Fraction(1, 2**200)
    proved("rational/lemma-3.3", network=chords, y=2, eps="1/64")
    proved("rational/lemma-3.4", network=chords, p="x^2", eps="1/64")

    net = Assembly(2)
    x, y = net.inputs
    least = en.Network.from_flat(net.finish(x - net.relu(x - y)))
    result = proved("rational/lemma-3.2", network=least, eps="1/3")
    assert_encloses(result.measured["sup_error"], "1/4", 99)

    net = Assembly(1)
    line = en.Network.from_flat(net.finish(3 - 2 * net.inputs[0]))
    proved("rational/lemma-3.5", network=line, k=1, eps="1/5")
    proved("rational/lemma-3.6", network=line, a="1/2", b=1, eps="1/5")
    proved(f"rational/{DIVISION}", network=constructions.power(1, 1), p="x/2", q="1/2", k=1)


def test_a_network_of_the_wrong_kind_is_bad_input():
    refused("size is 8, above", "rational/lemma-3.1", network=constructions.squarer("2^-10"), eps=1)
    refused("uses rational", "rational/lemma-3.1", network=constructions.logistic(1))
    refused("1 input", "rational/lemma-3.2", network=constructions.squarer(1))


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("lemma-3.1", {"eps": 1}),
        ("lemma-3.1", {"eps": "2^-200"}),
        ("lemma-3.2", {"eps": 1}),
        ("lemma-3.2", {"B": "1e9"}),
        ("lemma-3.3", {"y": 1}),
        ("lemma-3.3", {"y": 2, "eps": 1}),
        ("lemma-3.3", {"y": 2**20}),
        ("lemma-3.4", {"p": "0"}),
        ("lemma-3.4", {"p": "-1"}),
        ("lemma-3.4", {"p": "x1 - x2"}),
        ("lemma-3.4", {"p": "x1*x64"}),
        ("lemma-3.4", {"p": "(x1+x2+x3)^3/27"}),
        ("lemma-3.5", {"k": 0}),
        ("lemma-3.5", {"k": 1, "eps": 1}),
        ("lemma-3.6", {"a": 3, "b": 3}),
        ("lemma-3.6", {"a": 3, "b": 3, "variant": "doubling"}),
        ("lemma-3.6", {"a": 100, "b": 200, "eps": 1}),
        ("lemma-3.6", {"a": "1/100", "eps": 1, "variant": "doubling"}),
        ("lemma-3.7", {"f": "1/2", "knots": "0; 1; 2", "branches": "1/2"}),
        (DIVISION, {"k": 0, "eps": 1}),
        (DIVISION, {"k": 0, "p": "0", "q": "1"}),
        (DIVISION, {"k": 1, "p": "-1", "q": "1/2", "eps": 1}),
    ],
)
def test_edge_values(name, parameters):
    result = check(name, **parameters)
    assert upper_bound(result) <= fraction(result.measured["bound"])


@pytest.mark.parametrize("seed", range(8))
def test_random_polynomials(seed):
    rng = random.Random(seed)
    parts = [(Fraction(rng.randint(-3, 3), 9), rng.randint(0, 6), rng.randint(0, 3)) for _ in "abc"]
    text = " + ".join(f"({c})*x1^{i}*x2^{j}" for c, i, j in parts)
    result = check("lemma-3.4", p=text, d=2, eps=rng.choice(["1", "1/10", "2^-10"]))
    for x, y in (
        (Fraction(rng.randint(0, 7), 7), Fraction(rng.randint(0, 5), 5)) for _ in range(5)
    ):
        exact = sum(c * x**i * y**j for c, i, j in parts)
        assert abs(value(result.network, x, y) - exact) <= upper_bound(result)


def test_large_coefficients_get_more_levels():
    """T_8(2x - 1) stays in [-1,1] and touches both ends at irrational points."""
    chebyshev = "128*(2*x-1)^8 - 256*(2*x-1)^6 + 160*(2*x-1)^4 - 32*(2*x-1)^2 + 1"
    z = 2 * Fraction(5, 13) - 1
    exact = 128 * z**8 - 256 * z**6 + 160 * z**4 - 32 * z**2 + 1
    assert abs(value(check("lemma-3.4", p=chebyshev).network, "5/13") - exact) <= 2**-10


@pytest.mark.parametrize(
    "parameters",
    [{"p": "8*x*(1-x) - 1", "q": "1/2 + (3*x-1)^2/8"}, {"p": "x1*x2", "q": "(1 + x1*x2^2)/2"}],
)
def test_tight_hypotheses_are_proved(parameters):
    assert check(DIVISION, k=1, eps=1, variant="doubling", **parameters).measured["bound"] == 1


@pytest.mark.parametrize(
    ("name", "parameters", "hypothesis", "fails"),
    [
        ("lemma-3.4", {"p": "x + 2^-200"}, "-1 <= p(x", lambda x: x == 1),
        ("lemma-3.4", {"p": "5*x*(x-1)"}, "-1 <= p(x", lambda x: 5 * x * (x - 1) < -1),
        (DIVISION, {"p": "x1+x2", "q": "1"}, "-1 <= p(x", lambda x, y: x + y > 1),
        (DIVISION, {"p": "x", "q": "x"}, "<= q(x) <= 1", lambda x: x < Fraction(1, 4)),
        (DIVISION, {"p": "x", "q": "1/4 + x"}, "<= q(x) <= 1", lambda x: x > Fraction(3, 4)),
        (
            "lemma-3.7",
            SWITCH | {"branches": "x/2; x"},
            "h(x) <= g(x)[2] + 1/8",
            lambda x: x - x * x > Fraction(1, 8),
        ),
        (
            "lemma-3.7",
            SWITCH | {"branches": "x/2 - 1/16; x - 1/4"},
            "0 <= g(x)[1] <= 1",
            lambda x: x < Fraction(1, 8),
        ),
    ],
)
def test_a_false_hypothesis_is_shown_with_a_point(name, parameters, hypothesis, fails):
    message = refused(re.escape(hypothesis), f"rational/{name}", **parameters)
    assert fails(*map(Fraction, message.split("fails at x = ")[1].strip("()").split(", ")))


def test_a_certificate_must_prove_its_hypotheses():
    certificate = document(check("lemma-3.4", p="x"))
    certificate["parameters"]["p"] = "x + 2^-200"
    rejected(certificate, "no lemma proves that -1 <= p")


def test_a_switch_between_network_files_for_a_curved_f(tmp_path):
    """Outside its own interval the first branch leaves [0,B], which must not matter."""
    paths = []
    for number, (slope, bias) in enumerate([(1, 0), (mpq(1, 2), mpq(2, 5)), (0, 1)]):
        net = Assembly(1)
        (x,) = net.inputs
        output = slope * x + bias + 100 * net.relu(x - 1) * (number == 0)
        paths.append(tmp_path / f"branch{number}.json")
        en.Network.from_flat(net.finish(output)).save(paths[-1])
    parameters = {"f": "sin(x)", "knots": "0; 1/2; 1; 3/2; 2", "eps": "1/5", "B": 2}
    result = proved("rational/lemma-3.7", branches="; ".join(map(str, paths)), **parameters)
    assert result.measured["bound"] == mpq(3, 5)
    assert abs(value(result.network, "5/4") - 0.9489846) <= upper_bound(result)
    networks = [en.load(path) for path in paths]
    again = proved("rational/lemma-3.7", branches=networks, **parameters)
    assert again.certificate == result.certificate


@pytest.mark.parametrize(
    ("reason", "name", "parameters"),
    [
        ("eps must be above 0 and at most 1", "lemma-3.1", {"eps": 2}),
        ("below the limit", "lemma-3.1", {"eps": "2^-5000"}),
        ("B must be from 1", "lemma-3.2", {"B": "1/2"}),
        ("y must be an integer", "lemma-3.3", {"y": 0}),
        ("must be a polynomial", "lemma-3.4", {"p": "x^2/x"}),
        ("must be a polynomial", "lemma-3.4", {"p": "x/pi"}),
        ("needs 285,541,884 nodes", "lemma-3.5", {"k": 64, "eps": "2^-1024"}),
        ("0 < a <= b", "lemma-3.6", {"a": 2, "b": 1}),
        ("0 < a <= b", "lemma-3.6", {"a": 0}),
        ("needs over 65536 terms", "lemma-3.6", {"a": "1e-30"}),
        ("increase strictly", "lemma-3.7", SWITCH | {"knots": "0; 1/4; 1/4; 1"}),
        ("4 knots need 2 branches", "lemma-3.7", SWITCH | {"branches": "x"}),
        ("must be a ReLU", "lemma-3.7", SWITCH | {"branches": "x^2; x^2"}),
        ("h.x. is defined", "lemma-3.7", SWITCH | {"f": "x^3/x"}),
    ],
)
def test_bad_requests(reason, name, parameters):
    refused(reason, f"rational/{name}", **parameters)


@pytest.mark.parametrize(
    ("name", "parameters", "size", "pieces", "error"),
    [
        ("lemma-3.5", {"k": 2, "eps": "2^-4"}, 1008, 3135, "0.01539"),
        ("lemma-3.6", {"a": "1/2", "b": 1, "eps": "2^-10"}, 227, 711, "5.287e-5"),
    ],
)
def test_reference_reciprocals_piece_by_piece(name, parameters, size, pieces, error):
    result = check(name, variant="doubling", **parameters)
    listed = result.network.pieces(parameters.get("a", "1/4"), 1)
    assert (result.measured["size"], len(listed)) == (size, pieces)
    # The gap from 1/x is greatest at an end of a piece, or where the slopes agree.
    seen = 0
    for piece in listed:
        touch = mpq(float(-piece.slope) ** -0.5) if piece.slope < 0 else piece.low
        for x in (piece.low, piece.high, min(max(touch, piece.low), piece.high)):
            seen = max(seen, abs(piece(x) - 1 / x))
    assert_encloses(seen, error, 4)
    assert fraction(seen) <= upper_bound(result)
