from xml.etree import ElementTree

import pytest
from gmpy2 import mpq

import exactnet as en
from exactnet.report.diagram import diagram, is_small
from exactnet.report.error_charts import error_chart
from exactnet.report.figures import figures
from exactnet.report.paper_charts import paper_chart


def curves(result):
    claim = result.finding.claim
    chart, _ = paper_chart(result, claim) or error_chart(result, claim)
    return {series.label: series.curve for panel in chart.panels for series in panel.series}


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
    assert [y for _, y in drawn["network"].runs[0]] == [0, 1, 1, 1]
    assert [y for _, y in drawn["wanted bit"].runs[0]] == [0, 1, 1, 0]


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
    assert ElementTree.fromstring(plot.svg()).tag.endswith("svg")


def test_what_is_too_large_to_plot_gets_a_chart_of_its_limits():
    (plot,) = figures(en.check("rational/newman", r=6000))
    assert "not plotted" in plot.caption[0].text
    assert plot.svg() == plot.svg()


def test_a_diagram_has_every_node_and_edge():
    graph = en.constructions.sawtooth(2).flat
    tags = [element.tag.split("}")[1] for element in ElementTree.fromstring(diagram(graph))]
    assert (tags.count("circle"), tags.count("path")) == (8, 9)
    assert is_small(graph)
    assert not is_small(en.constructions.sawtooth(50).flat)
