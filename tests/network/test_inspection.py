import json
import math
import random
import re
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from oracles import EVERY_ACTIVATION, fraction, node_values, random_graph, random_point

import exactnet as en


def test_a_trace_gives_every_node_its_value():
    rng = random.Random(0)
    for _ in range(30):
        graph, point = random_graph(rng, activations=EVERY_ACTIVATION), random_point(rng, 2)
        network = en.Network.from_flat(graph, "abcdefghij")
        try:
            expected = dict(zip("abcdefghij", node_values(graph, point), strict=True))
        except ZeroDivisionError:
            continue
        traced = network.trace(*point)
        assert {name: fraction(value) for name, value in traced.nodes(data="value")} == expected
        assert en.Network(traced, network.inputs, network.outputs) == network
        assert "value" not in network.graph.nodes["a"]


@pytest.mark.parametrize(
    ("number", "places", "text"),
    [
        (0, None, "0"),
        (-6, None, "-110"),
        ("1/8", None, "0.001"),
        ("1/3", None, "0.(01)"),
        ("1/7", None, "0.(001)"),
        ("-2.1", None, "-10.0(0011)"),
        ("1/2", 3, "0.100"),
        ("7/8", 2, "0.11..."),
        ("7/2", 0, "11..."),
    ],
)
def test_binary_expansions(number, places, text):
    assert en.binary(number, places) == text


def test_a_binary_expansion_reads_back_and_is_the_shortest():
    for bottom in range(1, 130):
        value = Fraction(1000, bottom)
        whole, start, cycle = re.fullmatch(r"(\d+)\.?(\d*)\(?(\d*)\)?", en.binary(value)).groups()
        tail = Fraction(int(cycle, 2), 2 ** len(cycle) - 1) if cycle else 0
        assert (int(whole + start, 2) + tail) / Fraction(2 ** len(start)) == value
        assert not cycle or (cycle + cycle).find(cycle, 1) == len(cycle)
        assert not start or start[-1] != (cycle or "0")[-1]


def test_a_very_long_period_is_refused():
    with pytest.raises(en.BadInput, match="repeat only after more than"):
        en.binary("1e-30")


def built(formula, inputs=1):
    builder = en.Builder(inputs)
    return builder.build(formula(builder, *builder.inputs))


def test_a_plot_has_the_exact_corners_and_marks_who_owns_a_jump():
    figure = built(lambda b, x: b.floor(x) + b.relu(x - "1/4")).plot(0.0, "3/2")
    curve, hollow, full = (line.get_xydata().tolist() for line in figure.axes[0].lines)
    assert curve[:3] + curve[4:] == [[0, 0], [0.25, 0], [1, 0.75], [1, 1.75], [1.5, 2.25]]
    assert math.isnan(curve[3][0]) and (hollow, full) == ([[1, 0.75]], [[1, 1.75]])
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_curved_network_is_sampled_and_left_blank_where_undefined():
    (axes,) = built(lambda b, x: [b.sqrt(x), x]).plot(-1, "pi").axes
    xs, roots = axes.lines[0].get_data()
    assert np.isnan(roots[xs < 0]).all() and np.allclose(roots[xs > 0] ** 2, xs[xs > 0])
    assert "samples" in axes.get_xlabel() and len(axes.get_legend().texts) == 2


def test_two_inputs_make_a_heat_map():
    heights = built(lambda b, x, y: x + 10 * y, 2).plot(0, 1).axes[0].collections[0].get_array()
    assert heights[[0, 0, -1], [0, -1, 0]].tolist() == [0, 1, 10]


@pytest.mark.parametrize(
    ("network", "ends", "reason"),
    [
        (built(lambda b, *x: sum(x), 3), (0, 1), "not 3 and 1"),
        (built(lambda b, x: x), (1, 1), "must be below"),
        (built(lambda b, x: x * 2**2000), (0, 1), "too large to draw"),
        (built(lambda b, x: b.log(x)), (-2, -1), "log is undefined"),
    ],
)
def test_plots_that_cannot_be_drawn(network, ends, reason):
    with pytest.raises(en.BadInput, match=reason):
        network.plot(*ends)


def test_jupyter_draws_a_small_network_and_only_names_a_large_one():
    drawing = ElementTree.fromstring(built(lambda b, x: b.tanh(x) + b.relu(x))._repr_svg_())
    assert len(drawing.findall(".//{*}circle")) == 4 and "tanh" in drawing.itertext()
    assert en.constructions.sawtooth(100)._repr_svg_() is None


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = json.loads((Path(__file__).parents[2] / "examples/tour.ipynb").read_bytes())
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert (names["result"].verdict, names["too_tight"].verdict) == ("proved", "refuted")
    assert (names["every_size"].verdict, names["best"].verdict) == ("proved", "proved")
    assert float(names["best"].measured["best_error"]) == pytest.approx(1 / 512)
