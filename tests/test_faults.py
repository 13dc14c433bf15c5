"""Inputs that invite a wrong verdict, a wrong figure or a misleading remark."""

import pytest
from handwritten import cover, error_certificate, proof

import exactnet as en
from exactnet.catalog.index import CATALOG
from exactnet.claims.evidence import At
from exactnet.cli.main import main
from exactnet.kernel.graph import INPUT, Graph, Node
from exactnet.prover.points.sampling import points


@pytest.mark.parametrize("base", ["(1-sqrt(5))/2", "-2", "0", "3-pi"])
def test_a_power_of_a_base_that_is_not_positive_is_never_refuted(base):
    with pytest.raises(en.BadInput, match="base that is not positive"):
        en.error(f"({base})^floor(x)", "0", "[1,3]", bound=100)


@pytest.mark.parametrize(
    ("approximant", "domain", "pole"),
    [
        ("1/(1+1/x)", "[1,2]", -1),
        ("(x^2-4)/(x-2)", "[0,1]", None),
        ("(x-2)/((x-2)*(x+9))", "[0,1]", -9),
        ("(x-2)/(x-2)^2", "[0,1]", 2),
        ("0/(x-2) + 1/(x+7)", "[0,1]", -7),
        ("1/relu(x+2)", "[0,1]", -2),
        ("relu(1-x)/(x-2)", "[0,1]", None),
    ],
)
def test_the_nearest_pole_is_a_pole(approximant, domain, pole):
    assert en.error(approximant, "0", domain).measured.get("nearest_pole") == pole


def test_no_error_is_reported_where_a_side_may_be_undefined():
    evidence = proof(precision=2, fails=1, x=["3"])
    data = error_certificate("sqrt(x-pi)", "1", "[3,4]", "refuted", evidence, bound="1/2")
    result = en.Result.replayed(data)
    assert result.verdict == "refuted" and "error_at_witness" not in result.measured


def test_the_sentence_says_all_that_can_be_refuted():
    builder = en.Builder(1)
    (x,) = builder.inputs
    valley = builder.build(builder.relu(2 * x - 1) + builder.relu(1 - 2 * x))
    result = en.check("rational/theorem-1.2", k="all", network=valley)
    assert result.verdict == "refuted" and "f(x) = tent(x)" in result.statement


@pytest.mark.parametrize("approximant", ["x + 0/relu(x)", "x + 0/floor(x)", "x + 0*log(x)"])
def test_a_gap_with_a_length_is_not_removable(approximant):
    result = en.error(approximant, "x", "[-1,1]")
    assert result.verdict == "refuted" and "removable" not in result.reason


def test_an_undecided_bound_leaves_no_certificate(tmp_path, little_effort):
    arguments = ["atan(tan(x))", "--target", "x", "--domain", "[0,1]", "--bound", "0"]
    assert main(["error", *arguments, "--out", str(tmp_path)]) == 3
    assert not list(tmp_path.iterdir())


def test_a_result_is_true_only_if_proved():
    assert en.error("x", "0", "[0,1]", bound=1) and not en.error("x", "0", "[0,1]", bound="1/2")


def test_a_slope_move_cites_its_theorem():
    slope = cover(["real 0 1"], ["x0 + 1 >="], ["slope", 0, 1], ["run"], ["run"])
    data = error_certificate("x", "x", "[0,1]", "proved", proof(slope, error={"upper": "0"}))
    assert en.Result.replayed(data).assumes == ["gradient-bound"]


def test_a_networks_role_is_told():
    tent = en.constructions.sawtooth(1)
    assert en.error("1 - abs(2*x - 1)", tent, "[0,1]").roles(tent) == ["the target"]
    assert en.error(tent, "0", "[0,1]").roles(tent) == ["the approximant"]


def test_a_missing_key_is_found_before_any_lemma_is_replayed():
    broken = cover(["real 0 1"], ["x0 - 5 >="], ["run"])
    with pytest.raises(en.InvalidCertificate, match="gives no 'error'"):
        en.Result.replayed(error_certificate("x", "x", "[0,1]", "proved", proof(broken)))


def test_six_inputs_are_decided():
    builder = en.Builder(6)
    a, b, c, d, e, f = builder.inputs

    def most(p, q):
        return q + builder.relu(p - q)

    tournament = builder.build(most(most(most(a, b), most(c, d)), most(e, f)))
    assert en.error(tournament, "max(x1,x2,x3,x4,x5,x6)", "[-1,1]^6", bound=0)


def _best_constants(result_id):
    """For each output, the middle of the target's range, as far as samples show it."""
    goals = en.check(result_id).finding.goals
    deviation = goals.deviation or goals.cited.deviation(goals)
    samples = [At(goals.terms, x, 64) for x in points(goals.terms, deviation.domain, 40)]
    values = [[x.value(t).low for x in samples] for t in deviation.target.polys]
    return deviation.domain.dimension, [(min(v) + max(v)) / 2 for v in values]


@pytest.mark.parametrize(
    "result_id",
    [
        name
        for name in CATALOG
        if any(key in CATALOG[name].defaults for key in ("f", "eps"))
        and CATALOG[name].subject is None
    ],
)
def test_the_defaults_refute_the_best_constant(result_id):
    inputs, constants = _best_constants(result_id)
    nodes = tuple(Node("identity", c) for c in constants)
    graph = Graph(inputs, (INPUT,) * inputs + nodes, tuple(range(inputs, inputs + len(nodes))))
    assert en.check(result_id, network=en.Network.from_flat(graph)).verdict == "refuted"
