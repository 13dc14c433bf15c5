"""The rule for trained networks: proofs written by hand, near misses, and its arithmetic."""

from base64 import b64encode
from functools import partial
from importlib.util import find_spec, module_from_spec
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest
from campaign.linear import false_linear_claims, linear_bounds
from gmpy2 import mpq
from handwritten import F, P, check

import exactnet as en
from exactnet.kernel import limits
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.errors import Rejected
from exactnet.kernel.rules.linear import bounds, fixed_point, tree
from exactnet.kernel.rules.linear.fixed_point import Columns, FixedPoint
from exactnet.kernel.rules.linear.layers import Layout
from exactnet.kernel.rules.linear.relaxations import Relaxer
from exactnet.kernel.terms import Terms, variables
from exactnet.kernel.work import metered
from exactnet.prover.relaxation.products import BlasFixedPoint

SAVED = sorted((Path(__file__).parent / "linear").glob("*.json"))
ONE = 2**20
BOX = ["x0 + 1 >=", "1 - x0 >="]
RELU = [["relu", P("x0")]]  # neuron 0 is the constant, 1 is x0, and 2 is this ReLU
CLOSE = [0, [1], [], ""]
EXACTLY = [0, ["1"], [], ""]
OPEN = "a leaf leaves a case open"
SHORT = "a linear bound does not rule out its case"


def leaf(*closings):
    return [0, list(closings)]


def slopes(*levels):
    return b64encode(bytes(levels)).decode()


def replayed(show, node, *, assume=(), rows=RELU, box=BOX, neurons=4, **changes):
    sequents = [{"assume": F(*assume), "show": F(*show.split("; "))}]
    lemma = {"box": F(*box), "sequents": sequents, "gates": list(range(len(rows))), "bits": 20}
    lemma |= {"scales": [0] * neurons, "narrowings": [], "tree": node} | changes
    return check(*rows, lemma)


def refused(reason, *arguments, **options):
    with pytest.raises(Rejected, match=reason):
        replayed(*arguments, **options)


def test_a_lemma_assumes_its_box_and_its_own_hypotheses():
    evidence = replayed("x0 - 1/4 >", leaf([0, [2, 1], [], ""]), assume=["t0 - 3/4 >="], neurons=5)
    facts, theory = evidence.table.facts, evidence.theory
    theory.require(facts(F(*BOX, "t0 - 3/4 >=")), facts(F("x0 - 1/4 >")), "it")
    for fewer in (BOX, [BOX[0], "t0 - 3/4 >="]):
        with pytest.raises(Rejected, match="no lemma proves it"):
            theory.require(facts(F(*fewer)), facts(F("x0 - 1/4 >")), "it")


def test_a_margin_of_zero_needs_exact_arithmetic():
    replayed("1001/1000 - t0 >=", leaf(CLOSE))
    refused(SHORT, "1 - t0 >=", leaf(CLOSE))
    on = [0, [], 2, 0, leaf(EXACTLY), leaf(EXACTLY)]
    replayed("1 - t0 >=", on)
    refused(SHORT, "1 - t0 >", on)
    refused(SHORT, "999999999999/1000000000000 - t0 >=", on)


def test_a_weight_of_zero_supplies_no_strictness():
    case = {"assume": ["t0 + 5 >"], "neurons": 5}
    refused(SHORT, "t0 >", leaf([0, ["0", "1"], [], slopes(0)]), **case)
    refused(SHORT, "t0 >", leaf([0, ["0", "0"], [], ""]), **case)
    refused(SHORT, "t0 >", leaf([0, [0, 0], [], ""]), **case)


def test_any_slope_is_sound_and_only_some_are_enough():
    replayed("t0 >=", leaf([0, ["1"], [], slopes(0)]))
    replayed("t0 - x0 >=", leaf([0, ["1"], [], slopes(254)]))
    replayed("t0 - 1/2*x0 + 1/1000 >=", leaf([0, [1], [], slopes(127)]))
    refused(SHORT, "t0 - 1/2*x0 + 1/1000 >=", leaf([0, [1], [], slopes(120)]))
    for level in (0, 60, 127, 254, 255):
        refused(SHORT, "99/100 - t0 >=", leaf([0, [1], [], slopes(level)]))


def test_a_push_uses_the_cut_and_gains_nothing_without_one():
    below, above = leaf([0, [1], [2, 1], ""]), leaf(CLOSE)
    replayed("t0 - x0 + 1/100 >=", [0, [], 2, 0, below, above])
    refused(SHORT, "t0 - x0 + 1/100 >=", [0, [], 2, 0, above, above])
    for neuron in range(3):
        for push in (1, -1, 5, -5):
            refused(SHORT, "1/2 - t0 >=", leaf([0, [1], [neuron, push], ""]))
            refused(SHORT, "1/2 - t0 >=", leaf([0, ["1"], [neuron, str(push)], ""]))


def test_a_negative_push_is_measured_from_the_low_end():
    refused(SHORT, "x0 - 1/2 >=", leaf([0, [1], [1, -1], ""]), rows=[], neurons=3)


def test_a_push_is_paid_for_though_others_in_its_batch_leave_that_neuron_alone():
    pushed, plain = [0, [0, 1], [2, -1], ""], [1, [0, 1], [], ""]
    options = {"assume": ["t0 + 5 >="], "box": ["x0 - 1 >=", "2 - x0 >="], "neurons": 6}
    replayed("x0 - 1/2 >=; x0 >=", leaf([0, [0, 1], [], ""], plain), **options)
    refused(SHORT, "x0 - 3/2 >=; x0 >=", leaf(pushed, plain), **options)


@pytest.mark.parametrize(("z", "cut"), [("x0", -ONE // 2), ("-x0", ONE // 2)])
def test_a_relu_that_is_off_in_one_cell_still_counts_in_the_other(z, cut):
    node = [0, [], 1, cut, [1, [CLOSE]], [1, [CLOSE]]]
    replayed("11/10 - t0 >=", node, rows=[["relu", P(z)]])
    refused(SHORT, "9/10 - t0 >=", node, rows=[["relu", P(z)]])


def test_an_input_that_only_part_of_a_layer_reads_still_counts():
    options = {"rows": [*RELU, ["relu", P("x1")]], "box": [*BOX, "x1 + 1 >=", "1 - x1 >="]}
    replayed("21/10 - t0 - t1 >=", leaf(CLOSE), neurons=6, **options)
    refused(SHORT, "19/10 - t0 - t1 >=", leaf(CLOSE), neurons=6, **options)


def test_a_short_weight_beside_a_long_one_is_not_lengthened_until_the_long_one_wraps():
    replayed("2 - t0 >=", leaf([0, [1, 2**50], [], ""]), assume=["x0 >="], neurons=5)


def test_a_floor_is_cut_with_its_jump_on_the_upper_side():
    stairs = {"rows": [["floor", P("x0")]], "box": ["x0 - 1/2 >=", "1 - x0 >="]}
    replayed("x0 - t0 >=", [0, [], 2, ONE, leaf(CLOSE), leaf([0, ["1"], [2, "-1"], ""])], **stairs)
    refused(SHORT, "1/2 - t0 >=", leaf(CLOSE), **stairs)
    refused(SHORT, "1/2 - t0 >=", [0, [], 2, ONE, leaf(CLOSE), leaf(CLOSE)], **stairs)
    refused(OPEN, "1/2 - t0 >=", [0, [], 2, ONE, leaf(CLOSE), leaf()], **stairs)


def test_the_lower_side_of_a_cut_is_open_and_the_upper_is_closed():
    """On [0,1] no point has x0 < 0, and one point has x0 <= 0."""
    nothing, at_least = leaf([0, ["0"], [2, "1"], ""]), leaf([0, ["1"], [2, "-1"], ""])
    replayed("t0 >=", [0, [], 2, 0, nothing, at_least], box=["x0 >=", BOX[1]])
    refused(SHORT, "t0 >", [0, [], 2, 0, nothing, at_least], box=["x0 >=", BOX[1]])


def test_every_case_is_closed_on_the_way_to_every_leaf():
    both, other = "2 - t0 >=; t0 + 2 >=", [1, [1], [], ""]
    replayed(both, [0, [CLOSE], 1, 0, leaf(other), leaf(other)], neurons=5)
    replayed(both, [0, [], [1], leaf(other), leaf(CLOSE)], neurons=5)
    for node in (
        leaf(CLOSE),
        leaf(CLOSE, CLOSE),
        [0, [CLOSE], 1, 0, leaf(other), leaf()],
        [0, [], 1, 0, leaf(CLOSE, other), leaf(other)],
        [0, [], [1], leaf(CLOSE), leaf(other)],
        [0, [], [], leaf(), leaf(CLOSE)],
    ):
        refused(OPEN, both, node, neurons=5)


def test_an_equation_fails_in_two_ways():
    refused(OPEN, "t0 =", leaf([1, ["1"], [], slopes(0)]), neurons=5)
    replayed("t0 =", leaf(EXACTLY, [1, ["1"], [], ""]), box=[BOX[0], "-1/2 - x0 >="], neurons=5)
    replayed("t0 + 1 !=", leaf([0, [0, 1], [], slopes(0)]), neurons=5)
    refused(SHORT, "t0 !=", leaf([0, ["0", "1"], [], slopes(0)]), neurons=5)


def test_only_an_empty_cell_needs_no_closing():
    replayed("2 - t0 >=", [0, [], 1, 2 * ONE, leaf(CLOSE), leaf()])
    refused(OPEN, "2 - t0 >=", [0, [], 1, ONE, leaf(CLOSE), leaf()])  # x0 = 1 is left
    refused(OPEN, "2 - t0 >=", [0, [], 0, ONE, leaf(CLOSE), leaf()])


def test_the_tightest_facts_make_the_box():
    replayed("3/5 - t0 >=", leaf(CLOSE), box=[*BOX, "1 - 2*x0 >", "7 - x0 >="])
    replayed("t0 - 2/5 >=", leaf(CLOSE), box=["x0 + 3 >=", "1 - 2*x0 =", "x0 + 4 >="])
    refused(SHORT, "2/5 - t0 >=", leaf(CLOSE), box=["2*x0 - 1 ="])


def test_a_bound_on_a_neuron_is_computed_and_never_believed():
    rows = [*RELU, ["relu", P("t0 - 1/2*x0 + 1/100")]]
    deep, goal = {"rows": rows, "neurons": 5}, "t0 - 1/2*x0 - t1 + 1/50 >="
    refused(SHORT, goal, leaf(CLOSE), **deep)
    replayed(goal, leaf(CLOSE), narrowings=[[2, [[0, 0, slopes(127)]]]], **deep)
    for items in ([[0, 1, slopes(127)]], [[0, 0, slopes(0)]]):
        refused(SHORT, goal, leaf(CLOSE), narrowings=[[2, items]], **deep)
    refused("expected 3 items", goal, leaf(CLOSE), narrowings=[[2, [[0, 0, "", 0]]]], **deep)
    refused("unknown key 'bounds'", goal, leaf(CLOSE), bounds=[[3, 0, ONE]], **deep)


@pytest.mark.parametrize(
    ("reason", "changes"),
    [
        ("a constraint's weight is negative", {"node": leaf([0, [-1], [], ""])}),
        ("a constraint's weight is negative", {"node": leaf([0, ["-1"], [], ""])}),
        (
            "a constraint's weight is negative",
            {"assume": ["x0 >="], "neurons": 5, "node": leaf([0, [-1, 1], [], ""])},
        ),
        ("expected 1 items", {"node": leaf([0, [], [], ""])}),
        ("expected an integer", {"node": leaf([0, [2**58], [], ""])}),
        ("expected an integer", {"node": leaf([0, [True], [], ""])}),
        ("points to nothing", {"node": leaf([1, [1], [], ""])}),
        ("points to nothing", {"node": leaf([0, [1], [3, 1], ""])}),
        ("points to nothing", {"node": [0, [], 3, 0, leaf(CLOSE), leaf(CLOSE)]}),
        ("points to nothing", {"node": [0, [], -1, 0, leaf(CLOSE), leaf(CLOSE)]}),
        ("pairs of a neuron", {"node": leaf([0, [1], [2], ""])}),
        ("base 64", {"node": leaf([0, [1], [], "A"])}),
        ("base 64", {"node": leaf([0, [1], [], "é"])}),
        ("more slopes than loose", {"node": leaf([0, [1], [], slopes(0, 0)])}),
        ("2, 5 or 6 items", {"node": [0, [CLOSE], 1]}),
        ("expected an integer from 0 to 1", {"node": [2, [CLOSE]]}),
        ("expected an integer from 16", {"bits": 15}),
        ("expected an integer from 16", {"bits": 47}),
        ("expected an integer from 1 to 1", {"narrowings": [[2, []]]}),
        ("expected 4 items", {"neurons": 3}),
        ("only variables, ReLUs and constraints", {"scales": [1, 0, 0, 0]}),
        ("only variables, ReLUs", {"rows": [["floor", P("x0")]], "scales": [0, 0, 1, 0]}),
        (
            "only variables, ReLUs",
            {
                "show": "9 - t0 - t1 >=",
                "rows": [["floor", P("x0")], ["floor", P("2*x0")]],
                "scales": [0, 0, 0, 1, 0],
            },
        ),
        ("gates listed are not those", {"gates": []}),
        ("gates listed are not those", {"gates": [0, 0]}),
        ("gates listed are not those", {"gates": [P("2*t0")]}),
        ("leaves a variable unbounded", {"box": BOX[:1]}),
        ("leaves a variable unbounded", {"box": BOX[1:]}),
        ("bounds one variable", {"box": [*BOX, "x0 + x1 >="]}),
        ("bounds one variable", {"box": [*BOX, "t0 >="]}),
        ("bounds one variable", {"box": [*BOX, "x0^2 + x0 >="]}),
        ("bounds one variable", {"box": [*BOX, "x0 !="]}),
        ("do not take that relation", {"assume": ["x0 !="]}),
        ("do not take that relation", {"show": "t0 >=; t0 integer"}),
        ("affine in its gates", {"show": "2 - t0^2 >="}),
        ("affine in its gates", {"rows": [["relu", P("x0^2")]]}),
        ("the gate bits", {"rows": [["bits", P("x0"), P("0"), ["1"]]]}),
        ("not separated from zero", {"rows": [["inverse", P("x0")]]}),
        (
            "a product takes no slope",
            {
                "rows": [["product", P("x0"), P("x0 + 1")]],
                "neurons": 5,
                "node": leaf([0, [1], [], "AA=="]),
            },
        ),
    ],
)
def test_refusals(reason, changes):
    refused(reason, **{"show": "2 - t0 >=", "node": leaf(CLOSE)} | changes)


def test_limits(monkeypatch):
    node = leaf(CLOSE)
    for _ in range(3):
        node = [0, [], [0], node, leaf()]
    monkeypatch.setattr(limits, "TREE_DEPTH", 3)
    replayed("2 - t0 >=", node)
    refused("too deep", "2 - t0 >=", [0, [], [0], node, leaf()])
    for name, enough in (("NEURONS", 4), ("MATRIX_ENTRIES", 3)):
        monkeypatch.setattr(limits, name, enough - 1)
        refused("size limit for linear bounds", "2 - t0 >=", node)
        monkeypatch.setattr(limits, name, enough)
    monkeypatch.setattr(limits, "TOTAL_WORK", 300)
    with metered(0):
        refused("the work passes the limit", "2 - t0 >=", node)


@pytest.mark.parametrize("exponent", [*range(12, 48, 3), 64, 200])
def test_a_product_that_would_wrap_proves_nothing(exponent):
    """In int64, 2^44 * 2^20 is 0, and the ReLU would seem to be 0 too."""
    rows = (
        [["relu", P(f"{2**exponent}*x0")], ["relu", P(f"{2**exponent}*t0")]]
        if exponent < 99
        else None
    )
    changes = {"rows": rows, "neurons": 5} if rows else {"scales": [0, exponent, -exponent, 0]}
    refused(f"{SHORT}|too large", f"1/2 - t{int(bool(rows))} >=", leaf(CLOSE), **changes)


@pytest.mark.parametrize("arithmetic", [FixedPoint, BlasFixedPoint])
def test_a_product_is_the_true_one_rounded_down_or_is_refused(arithmetic):
    rng, answered = Random(0), 0

    def matrix(rows, columns):
        top = 2 ** rng.randint(1, 57)
        pick = rng.choice([lambda: rng.randint(-top, top), lambda: top, lambda: -top])
        return np.array([[pick() for _ in range(columns)] for _ in range(rows)], object)

    for _ in range(150):
        fixed, rows = arithmetic(rng.randint(16, 46)), rng.choice([1, 3, 40])
        left, right = matrix(rows, 21), matrix(rows, 21)
        a, b = left.astype(np.int64), right.astype(np.int64)
        for name, exact in (
            ("times", left * right),
            ("dot", (left * right).sum(axis=0)),
            ("matrix_product", right.T @ left),
        ):
            try:
                found = getattr(fixed, name)(a if name == "times" else Columns(a), b)
            except Rejected as error:
                assert "too large" in str(error)
                assert rows * abs(left).max() * max(abs(right).max() >> fixed.bits, 1) >= 2**54
            else:
                answered += 1
                assert found.tolist() == (exact >> fixed.bits).tolist()
                assert abs(found).max() < fixed_point.LARGEST
    assert answered > 300


def test_a_sum_of_sizes_that_would_wrap_is_refused():
    with pytest.raises(Rejected, match="too large"):
        Columns(np.full((128, 1), 2**57))


@pytest.mark.parametrize("large", [2**58, -(2**58)])
def test_one_number_without_room_for_sums_is_refused_among_small_ones(large):
    with pytest.raises(Rejected, match="too large"):
        fixed_point.integers([0, large])


@pytest.mark.parametrize("gate", ["relu", "floor"])
def test_lines_of_any_slope_pass_either_side_of_a_gate(gate):
    """Ends lie a unit or so from the jumps, where rounding the wrong way would show."""
    rng, one = Random(0), 2**16
    for _ in range(300):
        low, high = sorted(rng.randint(-3, 3) * one + rng.choice([-1, 0, 1, 999]) for _ in range(2))
        chosen = [rng.randint(0, 2 * one) for _ in range(2)]
        arrays = np.array([low]), np.array([high + 1]), np.array(chosen)[:, None]
        below, above = Relaxer(FixedPoint(16)).lines(gate, (), *arrays).offsets[:, 0].tolist()
        jumps = [k * one - mpq(side, 2**30) for k in range(-3, 4) for side in (0, 1)]
        for z in [mpq(low), mpq(high), *(z for z in jumps if low <= z <= high)]:
            value = max(z, 0) if gate == "relu" else z // one * one
            assert chosen[0] * z / one + below <= value <= chosen[1] * z / one + above


@pytest.mark.parametrize(
    "coefficients",
    [
        *[(0, 0, 1), (0, 0, -1), (0, 0, 9, -1), (0, "1/3", 0, 0), (0, "2/3", 0, "1/9999")],
        *product([f"{2**n}/3" for n in (33, 35, 37, 39)], (999, -999), ("1/7", "-1/7")),
    ],
    ids=str,
)
def test_the_corners_of_a_curve_and_the_edges_between_them_pass_either_side(coefficients):
    """A wide piece magnifies the rounding of its slope, and a large value that of its ends."""
    parameter, one = tuple(map(mpq, coefficients)), 2**16
    for low, high in ((one, 2 * one), (4 * one, 8 * one), (-90 * one, 99 * one)):
        ends = np.array([low]), np.array([high])
        corners = Relaxer(FixedPoint(16)).corners("polynomial", parameter, *ends)
        starts, stops = np.split(np.stack(corners)[:, :, 0].T, 2)
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
            for share in (0, mpq(1, 2), 1):
                z, under, over = (a + (b - a) * share for a, b in zip(start, stop, strict=True))
                value = sum(c * mpq(z, one) ** k for k, c in enumerate(parameter))
                assert under <= value * one <= over


def test_the_planes_of_a_product_hold_at_its_corners():
    rng, one = Random(0), 2**16
    for _ in range(300):
        ends = np.sort([rng.sample(range(-3 * one, 3 * one), 2) for _ in range(2)])
        lines = Relaxer(FixedPoint(16)).lines("product", (), ends[:, :1], ends[:, 1:])
        (p, q), (below, above) = lines.slopes[0, :, 0].tolist(), lines.offsets[:, 0, 0].tolist()
        for a, b in product(*ends.tolist()):
            assert below * one <= a * b - p * a - q * b <= above * one
            assert lines.values[0, 0, 0] * one <= a * b <= lines.values[1, 0, 0] * one


def test_no_point_breaks_a_bound():
    assert linear_bounds(Random(0), 40)["graphs"] >= 38


def test_a_proof_does_not_carry_over_to_a_bound_that_is_just_too_low():
    assert false_linear_claims(Random(0), 4)["rejected"] >= 150


def test_the_rounding_is_part_of_the_format():
    """Saved proofs count loose neurons and compare with 0, so a unit's change may break them."""
    terms, (x, y) = Terms(), variables(2)
    first = [terms.apply(g, x / 3 - y + mpq(1, 7)) for g in ("relu", "floor", "sigmoid", "erf")]
    second = terms.product(first[0] - first[2], first[1] + first[3])
    last = terms.inverse(terms.relu(second - first[0] / 5) + 1)
    layout = Layout(terms, [last], terms.reachable([last])[1])
    bounder = bounds.Bounder(layout, np.zeros(12, np.int64), FixedPoint(16))
    box = [Interval(mpq(-1), mpq(1)), Interval(mpq(-1, 10), mpq(7, 10))]
    cell = bounder.cells(*bounder.whole(box), np.array([0]))
    assert cell.low[6:, 0].tolist() == [-58364, -41964, -117466, -32115, 65529]
    assert cell.high[6:, 0].tolist() == [37766, -3733, 38352, 75219, 140761]
    assert bounder.least(cell, np.eye(12, 1, -11, np.int64) << 16).tolist() == [30478]


def test_so_is_the_rounding_of_a_narrowing():
    terms, (x,) = Terms(), variables(1)
    last = terms.relu(x / 2 - terms.relu(x))
    bounder = bounds.Bounder(Layout(terms, [last], [0, 1]), np.zeros(5, np.int64), FixedPoint(16))
    cell = bounder.cells(*bounder.whole([Interval(mpq(-1), mpq(1))]), np.array([0]))
    assert cell.high[3, 0] > 2**14  # its true top is 0
    assert tree.narrowed(bounder, cell, [2, [[0, 1, slopes(127)]]]).high[3, 0] == 9


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_a_saved_proof_replays_in_batches_of_any_size(path, monkeypatch):
    assert b'"tree"' in path.read_bytes() and en.verify(path).verdict == "proved"
    monkeypatch.setattr(tree, "_BATCH", 100)
    monkeypatch.setattr(bounds, "_CHUNK", 1)
    assert en.verify(path).verdict == "proved"


def test_the_lines_are_the_same_where_numpys_default_integer_has_32_bits(monkeypatch):
    arguments = "sigmoid", (), np.array([[-(2**42)]]), np.array([[2**43]])
    expected = Relaxer(FixedPoint(40)).lines(*arguments)
    monkeypatch.setattr(np, "arange", partial(np.arange, dtype=np.int32))
    spec = find_spec(Relaxer.__module__)
    spec.loader.exec_module(narrow := module_from_spec(spec))
    assert np.array_equal(narrow.Relaxer(FixedPoint(40)).lines(*arguments), expected)
