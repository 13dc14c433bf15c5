"""Each test fails if one guard is dropped or loosened, or one enclosure's wrong end is used."""

import json
from random import Random

import pytest
from gmpy2 import mpq, mpz
from handwritten import F, P, check, cover, encode, error_certificate, proof

import exactnet as en
from exactnet.claims.deviation import Deviation, error_measures
from exactnet.claims.evidence import At
from exactnet.claims.interpreter import Outputs
from exactnet.claims.sequent import Goal
from exactnet.kernel import limits
from exactnet.kernel.arithmetic import interval
from exactnet.kernel.arithmetic.bernstein import (
    PLACE_BITS,
    dense,
    least_on_box,
    near_root,
    value_range,
)
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.arithmetic.roots import common_factor
from exactnet.kernel.arithmetic.taylor import Arithmetic, Model
from exactnet.kernel.errors import Rejected, quoted
from exactnet.kernel.evaluation import evaluate, evaluate_many
from exactnet.kernel.facts import Fact, Range, reals
from exactnet.kernel.gates import horner, read_bits
from exactnet.kernel.graph import Graph
from exactnet.kernel.rules.cell import Cell
from exactnet.kernel.rules.enclosure import Encloser
from exactnet.kernel.rules.integral import absolute_integral, part_integral
from exactnet.kernel.rules.points import along, meets_zero
from exactnet.kernel.rules.region import Box
from exactnet.kernel.rules.sign import as_quotient, check_sign, sign_conditions
from exactnet.kernel.terms import Terms, variables
from exactnet.prover.cells.bends import next_bend
from exactnet.statements import own
from exactnet.statements.given import Given
from exactnet.statements.replay import replay

X, Y = variables(2)
UNIT = reals(0, 1)
ZERO, ONE = mpq(0), mpq(1)


def test_a_slanted_cell_keeps_a_box_around_all_of_it():
    cell = Box.of([UNIT, UNIT]).where(mpq(1, 2) - X - Y, strict=False)
    assert cell.ranges == (reals(0, mpq(1, 2)),) * 2


def test_exp_reaches_zero_when_only_its_lower_end_is_past_the_cap():
    assert interval.exp(Interval(mpq(-2 * limits.EXP_ARGUMENT), ZERO), 64).low == 0


def test_erfc_and_sigmoid_reach_zero_when_only_one_end_is_past_the_cap():
    z = Interval(mpq(0), mpq(2**17))
    assert interval.erfc(z, 64).low == 0 == interval.sigmoid(-z, 64).low


def test_powers_are_evaluated_at_many_points_as_at_one():
    assert evaluate_many(Terms(), X**3 + X, [[mpq(2)], [mpq(3)]]) == [10, 30]


@pytest.mark.parametrize("row", [[1, 2, 3], [3, 2, 1], [-9, -7, -6], [-1, 1, 4]])
def test_the_search_for_a_root_stays_inside_the_interval(row):
    place, _ = near_root([mpz(1000 * c) for c in row])
    assert 0 <= place <= 2**PLACE_BITS


@pytest.mark.parametrize("relation", [">", "!="])
@pytest.mark.parametrize("ends", [(-1, 1), (-1, 0), (0, 1)])
def test_an_open_end_does_not_hide_a_zero_elsewhere_in_the_range(relation, ends):
    low, high = map(mpq, ends)
    assert not Fact(relation, X).holds_on(Range(low, high, low != 0, high != 0))


@pytest.mark.parametrize(
    ("relation", "low", "high"),
    [("!=", "0", "1"), ("!=", "-1", "0"), ("integer", "1/2", "3/2"), ("integer", "1", "1")],
)
def test_a_fact_does_not_fail_on_an_enclosure_where_it_may_hold(relation, low, high):
    assert not Fact(relation, X).fails_on(Interval(mpq(low), mpq(high)))


def test_an_assumed_integer_cannot_be_contradicted_by_a_sign():
    lemma = cover(["real -2 -1"], ["0 >"], ["contradict", 0], ["run"])
    with pytest.raises(Rejected, match="not an integer is not one fact"):
        check(lemma | {"assume": F("x0 integer")})


def test_a_product_of_two_variables_is_not_run_as_an_affine_form():
    with pytest.raises(Rejected, match="does not show goal 0"):
        check(cover(["real -1 1", "real 1 2"], ["x0*x1 >="], ["run"]))


def test_the_digits_of_a_square_are_not_read_from_its_base():
    lemma = cover(["real 5/4 7/4"], ["t0 - 1 ="], ["run"])
    check(["bits", P("x0"), P("0"), ["1"]], lemma)
    with pytest.raises(Rejected, match="does not show goal 0"):
        check(["bits", P("x0^2"), P("0"), ["1"]], lemma)


def test_an_enclosure_that_straddles_zero_does_not_show_nonzero():
    with pytest.raises(Rejected, match="too wide"):
        check(cover(["real 0 1"], ["x0^2 - 1/4 !="], ["enclose", 2, 64, [""]]))


def test_a_polynomial_range_holds_every_value():
    random = Random(0)
    for _ in range(200):
        coefficients = [mpq(random.randint(-9, 9)) for _ in range(7)]
        found = value_range(coefficients, Interval(-ONE, ONE), random.randint(1, 5))
        values = [horner(coefficients, mpq(k, 16)) for k in range(-16, 17)]
        assert found.low <= min(values)
        assert max(values) <= found.high


@pytest.mark.parametrize(
    "use",
    [
        lambda: check(cover(["real 0 1"], ["x0 + x1 >="], ["run"])),
        lambda: evaluate(Terms(), X + Y, [ONE]),
        lambda: along(Terms(), X + Y, [ZERO], [ONE], UNIT),
        lambda: Encloser(Terms(), Box.of([UNIT]), [X + Y], 1, 64),
        lambda: check_sign(Fact(">=", X + Y), [UNIT], "0"),
    ],
)
def test_one_variable_with_a_range_does_not_excuse_another(use):
    with pytest.raises(Rejected, match=r"no range|no value"):
        use()


def test_a_sign_is_not_read_from_a_gate():
    with pytest.raises(Rejected, match="in the variables"):
        check_sign(Fact(">=", X + Terms().relu(X)), [UNIT], "0")


def test_dense_degrees_are_limited():
    terms = Terms()
    with pytest.raises(Rejected, match="a degree passes"):
        dense(X ** (limits.DENSE_DEGREE + 1))
    with pytest.raises(Rejected, match="a degree passes"):
        as_quotient(terms, terms.polynomial([ZERO, ZERO, ONE], X**limits.DENSE_DEGREE))


def test_an_integrand_may_mix_a_variable_with_a_gate():
    terms = Terms()
    found = part_integral(terms, X + terms.apply("exp", X), ZERO, ONE, 12, 64)
    assert mpq("2.21828") < found.low <= found.high < mpq("2.21829")  # e - 1/2


def test_a_network_with_a_pole_fails_even_if_no_output_reads_it():
    builder = en.Builder(1)
    (x,) = builder.inputs
    builder.rational(x, [1], [0, 1])
    network = builder.build(builder.apply(en.constructions.newman(9), x))
    result = en.check("rational/newman-network", r=9, network=network)
    assert (result.verdict, result.witness["x"]) == ("refuted", [0])


def test_a_divisor_that_only_might_be_zero_is_no_pole():
    evidence = proof(fails=0, pole=[["1"], ["2"]])
    with pytest.raises(Rejected, match=r"no divisor .* is seen to vanish"):
        replay(error_certificate("1/(exp(x)-e+2^-200)", "0", "[1,2]", "refuted", evidence))


def test_a_shared_zero_is_not_unshared_because_the_ends_are():
    ends = [cover([f"real {x} {x}"], ["x0 !="], ["run"]) for x in (-1, 1)]
    evidence = proof(*ends, target_zero={"output": 0, "segment": [["-1"], ["1"]]})
    with pytest.raises(Rejected, match="that the error is not 0"):
        replay(error_certificate("2*x", "x", "[-1,1]", "refuted", evidence, relative="true"))


def test_the_bound_is_compared_with_the_upper_end():
    lemma = cover(["real 0 1"], ["x0 + 1 >=", "1 - x0 >="], ["run"])
    evidence = proof(lemma, error={"upper": "1", "x": ["0"]})
    with pytest.raises(Rejected, match="not within the claimed bound"):
        replay(error_certificate("x", "0", "[0,1]", "proved", evidence, bound="1/2"))


def test_the_lower_end_stays_below_the_truth_at_low_precision():
    lemma = cover(["real 0 1"], ["t0 + 4 >=", "4 - t0 >="], ["enclose", 1, 64, ["", ""]])
    error = {"upper": "4", "x": ["1"]}
    evidence = proof(["exp", [["1", "x0", 1]]], lemma, precision=4, error=error)
    finding = replay(error_certificate("exp(x)", "0", "[0,1]", "proved", evidence))
    assert 2 < finding.evidence.measured["error_lower_bound"] < mpq("2.71828")


def test_the_error_of_several_outputs_is_the_greatest():
    terms, zeros = Terms(), Outputs([Poly.of(0)] * 2, {})
    deviation = Deviation(terms, Goal.on([UNIT], [], ""), Outputs([X, 2 * X], {}), zeros)
    assert deviation.at(At(terms, [ONE], 64)) == Interval.of(2)
    assert deviation.approaching([ONE], [ZERO]) == 2


def test_a_relative_error_is_left_out_where_the_target_may_be_zero():
    terms = Terms()
    target = terms.apply("exp", X) - terms.apply("exp", X * 0 + 1)
    sides = Outputs([X], {}), Outputs([target], {})
    deviation, point = Deviation(terms, Goal.on([UNIT], [], ""), *sides, True), At(terms, [ONE], 64)
    assert not deviation.is_measurable_at(point)
    assert deviation.at(point).low == 0


def test_tightness_is_relative_to_the_lower_end():
    assert "sup_error" not in error_measures(Interval(ONE, mpq(2)), mpq(1, 2))


@pytest.mark.parametrize("width", [1, 256, 257, 1000])
def test_bits_are_read_alike_at_every_width(width):
    whole = 3**900
    for position in (0, 5, 700, 2000):
        wanted = whole // 2**position % 2**width
        assert read_bits(mpz(whole), mpq(position), width) == wanted


def test_a_gate_may_follow_a_stored_string():
    terms = Terms()
    assert evaluate(terms, terms.relu(terms.bits(Poly.of(6), X) - 2 * X), [ONE]) == Interval.of(0)
    with pytest.raises(Rejected, match="bits has no enclosure"):
        evaluate(terms, terms.bits(Poly.of(6), terms.apply("exp", X)), [ONE])


def test_a_new_corner_lies_only_on_the_faces_that_its_edge_does():
    square = Box.of([UNIT._replace(low_open=True), UNIT])
    cell = square.where(mpq(3, 2) - 2 * X - Y, strict=False)
    assert cell.bounds(X) == Range(ZERO, mpq(3, 4), low_open=True)


def test_a_cut_adds_corners_on_edges_only():
    assert len(Box.of([UNIT] * 3).where(1 - 2 * sum(variables(3)), strict=False).corners) == 4


def test_a_floor_is_cut_at_its_middle_step_and_only_if_it_is_affine():
    terms = Terms()

    def bend(poly, values):
        return next_bend(Cell.of(terms, Box.of([values]), [poly]))

    assert bend(terms.floor(X), reals(0, 8)) == X - 5
    assert bend(terms.floor(X), reals(0, 8)._replace(high_open=True)) == X - 4
    assert bend(terms.floor(X), reals(0, 9)._replace(high_open=True)) == X - 5
    assert bend(terms.floor(X * X), reals(0, 8)) is None


def test_a_double_zero_is_found_through_every_rational_gate():
    terms = Terms()
    square = terms.polynomial([ZERO, ZERO, ONE], X - mpq(1, 3))
    assert meets_zero(terms, terms.product(square, terms.inverse(X + 1)), [ZERO], [ONE], 64)


def test_a_cut_point_may_not_repeat():
    with pytest.raises(Rejected, match="must increase"):
        absolute_integral(Terms(), X, UNIT, [mpq(1, 2)] * 2, 2, 64)


def test_a_network_without_weights_has_no_bits():
    graph = Graph.read({"inputs": 1, "nodes": [], "outputs": [0]})
    assert graph.measurements()["weight_bits"] == 0


def test_a_refuted_side_condition_reports_no_error():
    network = en.constructions.squarer("1/4")
    document = json.loads(en.check("rational/lemma-3.1", eps="1/4", network=network).certificate)
    document["network"]["nodes"][-1][1] = "-1/1000"
    document |= {"verdict": "refuted", "proof": proof(fails=0, x=["0"])}
    finding = replay(encode(document))
    assert finding.evidence.witness.x == [0]
    assert finding.evidence.measured.keys().isdisjoint({"bound", "error_at_witness"})
    # Where two conditions fail at one point, either may be the one that is named.
    document["network"]["nodes"][-1][1] = "-1"
    document["proof"] = proof(fails=len(finding.goals.goals), x=["0"])
    assert replay(encode(document)).evidence.measured["error_at_witness"] == 1


def test_a_long_name_is_cut_short_in_a_message():
    assert quoted("\n" + "a" * 999) == "'\\n" + "a" * 59 + "'"


def test_a_width_equal_to_the_tolerance_is_tight():
    assert "sup_error" in error_measures(Interval(ONE, mpq(3, 2)), mpq(1, 2))


def test_the_least_tolerance():
    def claim(tolerance):
        texts = {"approximant": "x", "target": "0", "domain": "[0,1]", "relative": "false"}
        return own.error(Given(texts | {"tolerance": tolerance}, {})).conditions[0]

    assert claim("1e-100").tolerance == mpq(1, 10**100)
    with pytest.raises(Rejected, match="tolerance must be"):
        claim("0.99e-100")


def test_the_least_coefficient_on_a_box_is_that_of_the_true_degree():
    assert least_on_box((2 * X - 1) ** 2 * Y, [UNIT, UNIT]) == -1


def test_a_model_has_a_coefficient_for_each_order():
    encloser = Encloser(Terms(), Box.of([reals(-1, 1)]), [X], 2, 64)
    assert encloser.as_polynomial(encloser.enclose(X).model) == ([0, 1, 0], 0)


def test_a_product_of_exactly_one_unit_is_kept():
    half = Model({0: mpz(2)}, mpz(0))
    assert Arithmetic(1, 2).product(half, half).coefficients == {0: 1}


def test_an_enclosure_of_no_width_becomes_exact():
    terms = Terms()
    third = terms.inverse(terms.floor(terms.apply("exp", X)) + 1)
    assert evaluate(terms, third, [ONE]) == Interval.of(mpq(1, 3))


def test_a_common_factor_is_monic():
    assert common_factor(dense(X * X - 1), dense(3 * X + 3)) == [1, 1]


def test_a_sign_is_taken_away_from_the_open_ends():
    inside, hump = Range(ZERO, ONE, low_open=True, high_open=True), X * (1 - X)
    assert sign_conditions(Terms(), Fact("!=", hump), [inside]) == [Fact(">", hump)]


def test_a_claim_may_name_its_network_and_nothing_else():
    result = en.check("rational/proposition-1.5", network=en.constructions.sawtooth(1))
    assert list(replay(result.certificate).given.parameters) == ["network"]
