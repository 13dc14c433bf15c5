"""Claims about trained networks, from the statement to the replay."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from campaign.linear import linear_claims_against_z3
from gmpy2 import mpq

import exactnet as en
from exactnet.kernel import limits
from exactnet.prover import tactic
from exactnet.prover.relaxation.affine import feasible_point
from exactnet.prover.relaxation.pivoting import deepest_point


def layers(*sizes, seed=0):
    rng = np.random.default_rng(seed)
    return [
        (np.float32(rng.normal(size=(b, a)) * (2 / a) ** 0.5), np.float32(rng.normal(size=b) / 3))
        for a, b in zip(sizes, sizes[1:], strict=False)  # noqa: RUF007
    ]


def run(weights, points, activation=lambda z: np.maximum(z, 0)):
    for matrix, bias in weights[:-1]:
        points = activation(points @ matrix.T.astype(float) + bias)
    return points @ weights[-1][0].T.astype(float) + weights[-1][1]


def samples(inputs, low=-1, high=1):
    return (
        np.clip(np.random.default_rng(1).uniform(-1.5, 1.5, (20_000, inputs)), -1, 1)
        * (high - low)
        / 2
        + (high + low) / 2
    )


def is_linear_proof(result):
    return result.verdict == "proved" and b'"narrowings"' in result.certificate


WEIGHTS = layers(4, 12, 12, 3)
NETWORK = en.Network.from_layers(WEIGHTS)


def test_random_graphs_agree_with_z3():
    tally = linear_claims_against_z3(Random(0), 12)
    assert tally["proved"] > 20 and tally["refuted"] > 8 and not tally["unknown"]


@pytest.mark.parametrize(("inputs", "depth"), [(4, 2), (40, 1), (30, 3)])
def test_a_sup_error_is_enclosed_and_decides_the_bounds_beside_it(inputs, depth):
    weights = layers(inputs, *[8] * depth, 1)
    network, box = en.Network.from_layers(weights), f"[-1,1]^{inputs}"
    result = en.error(network, "0", box)
    lower, upper = result.measured["sup_error"]
    assert is_linear_proof(result) and upper - lower <= lower / 10**6
    assert (
        abs(network(result.worst["x"])) >= lower >= abs(run(weights, samples(inputs))).max() - 1e-5
    )
    assert is_linear_proof(en.error(network, "0", box, upper * mpq(101, 100)))
    wrong = en.error(network, "0", box, lower * mpq(9999, 10000))
    assert abs(network(wrong.witness["x"])) > lower * mpq(9999, 10000)


@pytest.mark.parametrize("box", ["[-pi/4,pi/4]^4", "(0,1)^4"])
def test_ends_that_are_irrational_or_open(box):
    low, high = (-np.pi / 4, np.pi / 4) if "pi" in box else (0, 1)
    result, seen = en.error(NETWORK, "0;0;0", box), abs(run(WEIGHTS, samples(4, low, high))).max()
    assert is_linear_proof(result) and seen <= result.measured["sup_error"].upper < seen * 1.05


def test_a_relative_error_and_a_smooth_target():
    weights, x = layers(4, 8, 1), samples(4)
    target = 5 + x[:, 0] * x[:, 1] + np.sin(x[:, 2])
    result = en.error(
        en.Network.from_layers(weights), "5 + x1*x2 + sin(x3)", "[-1,1]^4", relative=True
    )
    seen = abs(run(weights, x)[:, 0] / target - 1).max()
    assert is_linear_proof(result) and seen <= result.measured["sup_error"].upper < seen * 1.05


@pytest.mark.parametrize(
    ("name", "function"),
    [("tanh", np.tanh), ("sigmoid", lambda z: 1 / (1 + np.exp(-z))), ("floor", np.floor)],
)
@pytest.mark.parametrize("inputs", [4, 30])
def test_other_activations(name, function, inputs):
    weights = layers(inputs, 8, 6, 1, seed=2)
    network, found = en.Network.from_layers(weights, name), run(weights, samples(inputs), function)
    claim = f"forall x in [-1,1]^{inputs}: f(x) <= {{:.6f}}".format
    assert is_linear_proof(
        en.prove(claim(found.max() + np.ptp(found) * (inputs / 20 + 0.05)), f=network)
    )
    assert en.prove(claim(found.max() - 1e-3), f=network).verdict == "refuted"


@pytest.mark.parametrize(
    "ball",
    [
        "x in [0.24,0.26]^4",
        "x in (0.24,0.26)^4",
        "x in R^4 where max(abs(x - 0.25)) <= 0.01",
        "x in [0,1]^4 where sum(abs(x - 0.25)) <= 0.02",
        "x in [0,1]^4 where sum((x - 0.25)^2) <= 0.0002",
        "x in [pi/13,pi/12]^4",
    ],
)
def test_robustness_however_it_is_spelled(ball):
    second, best = np.argsort(run(WEIGHTS, np.full(4, 0.25)))[-2:] + 1
    assert is_linear_proof(en.prove(f"forall {ball}: f(x)[{best}] = max(f(x))", f=NETWORK))
    assert en.prove(f"forall {ball}: f(x)[{second}] >= max(f(x))", f=NETWORK).verdict == "refuted"


def test_a_bound_that_is_attained_is_proved_but_not_strictly():
    """Each witness is a new maximum, and the last is exact."""
    claim, point = "forall x in [-0.1,0.1]^4: f(x)[1] {} {}".format, [0] * 4
    for _ in range(40):
        result = en.prove(claim("<=", NETWORK(point)[0]), f=NETWORK)
        if result.verdict != "refuted":
            break
        point = result.witness["x"]
    assert is_linear_proof(result)
    strict = en.prove(claim("<", NETWORK(point)[0]), f=NETWORK)
    assert NETWORK(strict.witness["x"])[0] == NETWORK(point)[0]


def test_a_witness_is_whole_where_it_must_be():
    result = en.prove("forall x in (-3..3)^4: f(x)[1] <= f(x)[2]", f=NETWORK)
    assert result.verdict == "refuted" and all(x.denominator == 1 for x in result.witness["x"])


@pytest.fixture(scope="module")
def pruned():
    """Three neurons of each layer are off on [-1,1]^5, and the copy leaves them out."""
    weights = layers(5, 14, 14, 14, 2)
    for _, bias in weights[:-1]:
        bias[:3] -= 10
    kept = [(m[3 * (i < 3) :, 3 * (i > 0) :], b[3 * (i < 3) :]) for i, (m, b) in enumerate(weights)]
    return en.Network.from_layers(weights), kept


def test_a_pruned_copy_is_equal_where_the_pruned_neurons_are_off(pruned):
    whole, copy = pruned[0], en.Network.from_layers(pruned[1])
    assert is_linear_proof(en.prove("forall x in [-1,1]^5: f(x) = g(x)", f=whole, g=copy))
    assert tuple(en.error(whole, copy, "[-1,1]^5").measured["sup_error"]) == (0, 0)
    x = en.prove("forall x in [-9,9]^5: f(x) = g(x)", f=whole, g=copy).witness["x"]
    assert whole(x) != copy(x)


def test_a_pruned_copy_with_one_changed_weight_is_near_but_not_equal(pruned):
    weights = [(matrix.copy(), bias) for matrix, bias in pruned[1]]
    weights[-1][0][0] += np.float32(2**-20)
    networks = {"f": pruned[0], "g": en.Network.from_layers(weights)}
    assert en.prove("forall x in [-1,1]^5: f(x) = g(x)", **networks).verdict == "refuted"
    assert is_linear_proof(en.prove("forall x in [-1,1]^5: abs(f(x) - g(x)) <= 1e-3", **networks))


def test_weights_of_very_different_sizes():
    (first, bias), (second, last) = layers(5, 10, 1)
    scales = np.float32(2.0 ** np.arange(-40, 60, 10))
    network = en.Network.from_layers(
        [(first * scales[:, None], bias * scales), (second / scales, last)]
    )
    plain = en.error(en.Network.from_layers(layers(5, 10, 1)), "0", "[-1,1]^5").measured[
        "sup_error"
    ]
    scaled = en.error(network, "0", "[-1,1]^5").measured["sup_error"]
    assert scaled.lower <= plain.upper and plain.lower <= scaled.upper


def test_running_out_of_effort_says_how_far_it_got(monkeypatch):
    monkeypatch.setattr(tactic, "CLAIM_BUDGET", 30_000)
    weights = layers(30, 40, 40, 1)
    network = en.Network.from_layers(weights)
    rough = en.error(network, "0", "[-1,1]^30")
    lower, upper = (rough.measured[f"error_{end}_bound"] for end in ("lower", "upper"))
    assert rough.verdict == "unknown" and abs(run(weights, samples(30))).max() < lower < upper
    result = en.prove(f"forall x in [-1,1]^30: abs(f(x)) <= {lower * mpq(11, 10)}", f=network)
    assert result.verdict == "unknown" and "fall short by up to about" in result.reason


def test_the_programs_in_floats_and_in_rationals_give_points_and_duals_that_agree():
    rng, zero, outcomes = Random(0), 1e-12, set()
    for _ in range(60):
        exact = np.array([[mpq(rng.randint(-9, 12), 16) for _ in range(4)] for _ in range(5)])
        sides = np.array([mpq(rng.randint(0, 2), 4) for _ in range(3)])
        rows, widths = exact.astype(float), sides.astype(float)
        depth, x, duals = deepest_point(rows, widths)
        least, summed = min(rows[:, 0] + rows[:, 1:] @ x), duals @ rows
        assert all(x >= -zero) and all(x <= widths + zero) and all(duals >= -zero)
        assert abs(depth - least * (1 if least > 0 else 2)) <= zero
        assert abs(summed[0] + np.maximum(summed[1:], 0) @ widths - depth) <= zero
        is_met, x, duals = feasible_point(exact, sides, [True] * 5, sides)
        outcomes.add(is_met)
        assert is_met == (depth > zero)
        if is_met:
            assert all(x >= 0) and all(x <= sides) and min(exact[:, 0] + exact[:, 1:] @ x) > 0
        else:
            summed = duals @ exact
            assert all(duals >= 0) and any(duals)
            assert summed[0] + np.maximum(summed[1:], 0) @ sides <= 0
    assert outcomes == {True, False}


@pytest.mark.parametrize("limit", ["NEURONS", "MATRIX_ENTRIES"])
def test_a_network_too_large_for_bounds_is_still_searched_for_a_witness(monkeypatch, limit):
    weights = layers(40, 60, 60, 1)
    beyond = f"{run(weights, samples(40)).max() + 0.5:.2f}"  # so no random point is a witness
    monkeypatch.setattr(limits, limit, 50)
    f = en.Network.from_layers(weights)
    result = en.prove(f"forall x in [-1,1]^40: f(x) < {beyond}", f=f)
    assert result.verdict == "refuted" and f(result.witness["x"]) >= Fraction(beyond)
