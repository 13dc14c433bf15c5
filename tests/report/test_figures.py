import random
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from campaign.claims import random_claim
from gmpy2 import mpq

import exactnet as en
from exactnet.certify import unknown
from exactnet.claims.goals import Goals
from exactnet.report.chart import Chart, Curve, Panel, Series
from exactnet.report.diagram import diagram, is_small
from exactnet.report.drawing import svg
from exactnet.report.figures import chart, figures
from exactnet.request import error_request

SVG = "{http://www.w3.org/2000/svg}"


def curves(result):
    panels = chart(result, result.finding.goals).panels
    return {series.label: series.curve for panel in panels for series in panel.series}


def span(curve):
    return round(float(curve.runs[0][0][0]), 3), round(float(curve.runs[-1][-1][0]), 3)


def rounded(points):
    return [(round(float(x), 6), round(float(y), 6)) for x, y in points]


def test_jumps_are_drawn_with_their_open_and_closed_ends():
    drawn = curves(en.error("-floor(-2*x)", "x", "[0,1]"))
    steps = drawn["approximant"]
    assert [{y for _, y in run} for run in steps.runs] == [{0}, {1}, {2}]
    assert rounded(steps.closed) == [(0, 0), (0.5, 1)]
    assert rounded(steps.open) == [(0, 1), (0.5, 2)]
    assert len(drawn["target"].runs) == 1


def test_the_papers_network_is_drawn_cell_by_cell():
    result = en.check("floor-relu/theorem-2.1", f="x", N=3, L=1, normalisation="paper")
    steps = curves(result)["network"]
    assert [{y for _, y in run} for run in steps.runs] == [{0}, {mpq(1, 4)}, {mpq(1, 2)}]


def test_samples_are_not_joined_where_the_jumps_are_not_known():
    assert not curves(en.error("floor(1000*x)/1000", "x", "[0,1]", bound=1))["approximant"].joined


def test_no_line_crosses_a_pole():
    left, right = curves(en.error("1/(x^2 - 2)", "x", "[0,2]"))["approximant"].runs
    assert left[-1][0] ** 2 < 2 < right[0][0] ** 2


def test_a_narrow_spike_is_not_stepped_over():
    (run,) = curves(en.error("1/(1 + 10^12*(x - 0.123)^2)", "0", "[0,1]"))["error"].runs
    assert max(y for _, y in run) > 0.99


def test_the_samples_miss_the_points_where_the_squarer_is_exact():
    (run,) = curves(en.check("rational/lemma-3.1", eps="2^-100"))["error"].runs
    assert mpq(1, 2**101) < max(y for _, y in run) <= mpq(1, 2**100)


def test_newmans_sampled_error_approaches_the_certified_one():
    result = en.check("rational/newman", r=100)
    sampled = max(abs(y) for _, y in curves(result)["error"].runs[0])
    assert 0.999 < sampled / result.measured["sup_error"].upper <= 1


def test_a_wrong_bit_is_seen_at_the_witness():
    wrong = en.constructions.bit_fitter("0111", 2, 2)
    drawn = curves(en.check("floor-relu/proposition-2.2", N=2, L=2, bits="0110", network=wrong))
    assert [y for _, y in drawn["f(m)"].runs[0]] == [0, 1, 1, 1]
    assert [y for _, y in drawn["bit(s, 4 - m)"].runs[0]] == [0, 1, 1, 0]


def test_a_witness_that_is_reported_as_an_input_is_drawn_at_its_variables():
    printed, block = curves(en.check("floor-relu/equation-3-as-printed", J=3)).values()
    assert (printed.runs[0][0], block.runs[0][0]) == ((1, 4), (1, mpq(1, 2)))


@pytest.mark.parametrize(
    ("domain", "drawn"),
    [("(0,1]", (0, 1)), ("[-pi/4,sqrt(2))", (-0.785, 1.414)), ("[1,inf)", (1, 6)), ("R", (-5, 5))],
)
def test_an_error_is_drawn_on_any_domain(domain, drawn):
    request = error_request("sin(x)", "0", domain)
    panels = chart(unknown(request, "not tried"), Goals(request.claim())).panels
    assert span(panels[0].series[0].curve) == drawn


def test_an_unbounded_domain_is_drawn_as_far_as_the_witness():
    result = en.error("x/1000", "0", "[0,inf)", bound=1)
    assert span(curves(result)["error"])[1] > result.witness["x"][0] > 1000
    assert "only a part is drawn" in figures(result)[0].caption


def test_a_claim_is_drawn_side_by_side_where_its_hypotheses_hold():
    drawn = curves(en.prove("forall x in [0,2] where x >= 1/2: x/2 <= x^2 + 1/8 <= 5"))
    assert list(drawn) == ["x/2", "x^2 + 1/8", "5"]
    assert span(drawn["5"]) == pytest.approx((0.5, 2), abs=0.01)
    assert all(abs(y - x * x - mpq(1, 8)) * 10**9 < 1 for x, y in drawn["x^2 + 1/8"].runs[0])


def test_the_other_variables_stay_at_the_witness():
    result = en.prove("forall k in 1..3, x in [k,k + 1]^2: x[1] + x[2] + k < 11")
    assert result.witness["x"] == [3, 4, 4]
    (run,) = curves(result)["x[1] + x[2] + k"].runs
    assert {y - x for x, y in run} == {7}
    assert "k = 3, the rest of x = 4" in figures(result)[0].caption


@pytest.mark.parametrize(
    "claim",
    [
        "1 < 2",
        "forall x in [0,1] where x > 2: x < 0",
        "forall x, y in [0,1] where x = y: x <= y",
        "forall x in [0,3] where integer(x): floor(x) = x",
        "forall n in 1..9: integer(n)",
    ],
)
def test_no_plot_where_none_makes_sense(claim):
    result = en.prove(claim)
    assert (result.verdict, figures(result)) == ("proved", [])


def test_a_proved_comparison_holds_at_every_point_that_is_drawn():
    rng, drawn = random.Random(1), 0
    for _ in range(40):
        claim = random_claim(rng)[0]
        result = en.prove(f"{claim.rpartition(':')[0]}: {rng.choice(['x', 'floor(x)', '-x'])} <= 1")
        if result and figures(result):
            (panel,) = chart(result, result.finding.goals).panels
            assert all(y <= 1 for run in panel.series[0].curve.runs for _, y in run), claim
            drawn += 1
    assert drawn > 3


def test_points_are_drawn_where_the_ticks_say():
    line = Curve([[(mpq(0), mpq(10) ** 400), (mpq(10), 3 * mpq(10) ** 400)]])
    picture = ElementTree.fromstring(
        svg(Chart("<x>", [Panel("y", [Series("a", "error", line)])], ""))
    )
    ticks = {label.text: label.attrib for label in picture.iter(f"{SVG}text")}
    (drawn,) = (p.get("d") for p in picture.iter(f"{SVG}path") if p.get("stroke-width") == "1.8")
    wanted = [ticks["0"]["x"], ticks["1e400"]["y"], ticks["10"]["x"], ticks["3e400"]["y"]]
    assert list(map(float, drawn[1:-2].split())) == list(map(float, wanted))
    assert "<x>" in ticks


@pytest.mark.parametrize(
    "claim",
    [
        ("x*2^2000", "x", "[0,1]"),
        ("x + 1e-500", "x", "[1e400,1.00000001e400]"),
        ("1/(x1 - x2)", "0", "[0,1]^2"),
        ("log(x)", "x", "[-1,1]"),
        ("x", "x", "[0,1]"),
    ],
)
def test_awkward_functions_are_drawn(claim):
    (plot,) = figures(en.error(*claim))
    assert ElementTree.fromstring(plot.svg).tag.endswith("svg")


def test_what_is_too_large_to_plot_gets_a_chart_of_its_limits():
    (plot,) = figures(en.check("rational/newman", r=6000))
    assert "not plotted" in plot.caption
    assert "worst-case error" in plot.svg


def test_a_diagram_has_every_node_and_edge():
    graph = en.constructions.sawtooth(2).flat
    tags = [element.tag.split("}")[1] for element in ElementTree.fromstring(diagram(graph))]
    assert (tags.count("circle"), tags.count("path")) == (8, 9)
    assert is_small(graph)
    assert not is_small(en.constructions.sawtooth(50).flat)


def test_a_diagram_names_any_activation():
    network = en.Network.from_layers([([[2]], None), ([[1]], None)], ["tanh", "identity"])
    _, drawing = figures(en.prove("forall x in [0,1]: g(x) <= 1", g=network))
    assert ">tanh<" in drawing.svg
    assert drawing.caption.startswith("The network g,")


@pytest.mark.parametrize(
    ("target", "domain", "among", "count"),
    [
        ("abs(x)", "[-1,1]", "rational_functions(4, 4)", 10),
        ("sign(x)", "[-1,-0.1] U [0.1,1]", "rational_functions(3, 2)", 7),
        ("exp(-x)", "[0,inf)", "rational_functions(2, 2)", 5),  # the sixth stands for infinity
    ],
)
def test_a_best_error_is_drawn_on_its_domain_with_its_alternation(target, domain, among, count):
    result = en.best(target, domain, among)
    *errors, marks = chart(result, result.finding.goals).panels[1].series
    low, high = result.measured["best_error"]
    (peaks,) = marks.curve.runs
    assert len(peaks) == count
    assert all(y * z < 0 for (_, y), (_, z) in pairwise(peaks))
    assert all(low <= abs(y) <= high for _, y in peaks)
    drawn = [point for series in errors for run in series.curve.runs for point in run]
    assert all(abs(y) <= high and abs(x) < 1000 for x, y in drawn)
