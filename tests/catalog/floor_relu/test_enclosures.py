"""Each figure takes the safe end of an enclosure. A low precision sets the two ends far apart."""

import mpmath
import pytest
from catalog.support import TINY, document, proved_once, real, rejected, replayed
from gmpy2 import mpq
from handwritten import Eager
from statements.theorems.theories import term

import exactnet as en
from exactnet.claims.goals import Goals
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.numbers import write_number
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import between, reals, within
from exactnet.kernel.graph import INPUT, Graph, Node
from exactnet.kernel.terms import Terms, variables
from exactnet.prover.cells.search import Search
from exactnet.prover.proof.certificate import Proof
from exactnet.statements.given import Given
from exactnet.statements.replay import state
from exactnet.statements.theorems import common_denominator as degree
from exactnet.statements.theorems import descartes_oscillation as oscillation
from exactnet.statements.theorems import newman_product as newman
from exactnet.statements.theorems import pieces_and_convexity as convexity
from exactnet.statements.theorems.modulus import increment, moduli

UNIT = reals(0, 1)
RADIUS = Interval(mpq(1, 4), mpq(1, 3))


def evidence_of(terms, *lemmas, precision=8, **data):
    proof = Proof(terms)
    for domain, facts in lemmas:
        for fact in facts:
            Search(proof).prove(domain, [fact])
    proof.precision, proof.data = precision, data
    return Eager(terms, (), proof.write([]))


def moduli_of_a_sum(d, **changes):
    """f = 1 + x1 + ... + xd, with lemmas for its range, its gradient and its increments."""
    terms, cube = Terms(), [UNIT] * d
    f = 1 + Poly.sum(variables(d))
    lemmas = [(cube, between(1, f, d + 1))]
    if d == 1:
        box, difference = increment(terms, f, RADIUS.high)
        lemmas.append((box, within(difference, RADIUS.high)))
    offer = {
        "near": [["0"] * d, ["1/4"] * d],
        "far": [["0"] * d, ["1"] * d],
        "range": ["1", str(d + 1)],
        "upper": ["range"],
    }
    evidence = evidence_of(terms, *lemmas)
    return moduli(evidence, offer | changes, f, d, RADIUS), list(evidence.table.cited)


@pytest.mark.parametrize(
    ("d", "upper", "most"),
    [
        (1, ["range"], 1),
        (1, ["increment", "1/3"], mpq(1, 3)),
        (1, ["lipschitz", "2"], mpq(2, 3)),
        (4, ["lipschitz", "2"], mpq(4, 3)),
        (4, ["lipschitz", "7"], 4),
    ],
)
def test_the_moduli_of_a_sum(d, upper, most):
    (near, far), assumes = moduli_of_a_sum(d, upper=upper)
    assert (near, far) == (Interval(mpq(d, 4), most), Interval.of(d))
    assert assumes == ["gradient-bound"] * (upper[0] == "lipschitz")


def test_the_diagonal_of_a_cell_is_rounded_up():
    (near, _), _ = moduli_of_a_sum(2, upper=["lipschitz", "3"])
    assert 2 < near.high**2 < mpq(21, 10)


@pytest.mark.parametrize(
    ("d", "changes", "reason"),
    [
        (1, {"near": [["0"], [write_number(mpq(1, 4) + TINY)]]}, "too far apart"),
        (2, {"near": [["1/2", "1/2"], ["1/4", write_number(mpq(3, 4) + TINY)]]}, "too far apart"),
        (1, {"far": [["0"], ["2"]]}, "outside the domain"),
        (1, {"range": ["1", write_number(2 - TINY)]}, "f stays in its range"),
        (1, {"upper": ["lipschitz", write_number(1 - TINY)]}, "this Lipschitz constant"),
        (1, {"upper": ["increment", "1/4"]}, "increments are so bounded"),
        (2, {"upper": ["increment", "1"]}, "increments are for one input"),
        (1, {"upper": ["range", "1"]}, "expected . items"),
        (1, {"upper": ["lipschitz", "1", "1"]}, "expected . items"),
    ],
)
def test_forged_moduli(d, changes, reason):
    with pytest.raises(Rejected, match=reason):
        moduli_of_a_sum(d, **changes)


@pytest.mark.parametrize(("reach", "most"), [(mpq(1, 3), mpq(1, 3)), (mpq(3), 1)])
def test_the_increments_cover_every_near_pair(reach, most):
    terms = Terms()
    box, difference = increment(terms, term(terms, "x^2"), reach)
    assert box == [UNIT, reals(0, most)]
    for t, y in ((0, 0), (mpq(1, 3), mpq(1, 4)), (1, mpq(3, 4))):
        found = evaluate(terms, difference, [mpq(t), mpq(1, 4)])
        assert found == Interval.of((y + mpq(1, 4)) ** 2 - y**2)


class Checked:
    """The cited part of a claim, giving back what it records in the evidence."""

    def __init__(self, goals):
        self.goals, self.terms = goals, goals.terms
        self.targets = goals.cited.targets(goals).polys

    def bound_and_slack(self, evidence):
        return self.goals.cited.bound_and_slack(self.goals, evidence)

    def confirm(self, evidence):
        self.goals.cited.confirm(self.goals, evidence)
        self.worst = evidence.worst
        return evidence.measured

    def refute(self, evidence):
        self.goals.cited.refute(self.goals, evidence)
        return evidence.witness, evidence.measured


def constant_against(result_id, c, f, *, precision=8, data, **sizes):
    """A claim about the constant network c, and lemmas that bound f."""
    texts = {"variant": "paper", "normalisation": "midpoint", "d": "1", "f": f}
    texts |= {name: str(size) for name, size in sizes.items()}
    d, count = int(texts["d"]), f.count(";") + 1
    graph = Graph(d, (INPUT,) * d + (Node("identity", mpq(c)),), (d,) * count)
    goals = Goals(state(f"floor-relu/{result_id}", Given(texts, {}, graph)))
    lemmas = [
        ([UNIT], between(0, target, 1) + within(target, 1) + within(target, 2))
        for target in goals.cited.targets(goals).polys
    ]
    return Checked(goals), evidence_of(goals.terms, *lemmas, precision=precision, **data)


def loose(near, far):
    return {
        "near": [["0"], [near]],
        "far": [["0"], [far]],
        "range": ["0", "1"],
        "upper": ["range"],
    }


def one_step(**changes):
    steps = {"side": 1, "lookup": [], "upper": "2", "blocks": [["linear", 64]]}
    return steps | {"cell": 0, "x": ["1"]} | changes


def test_the_slack_is_the_least_that_the_second_summand_can_be():
    data = {"moduli": [loose("1/8", "1/2"), loose("1/8", "1")]}
    claim, evidence = constant_against("corollary-4.2", 0, "x; x/4", N=3, L=2, data=data)
    tail = evaluate(claim.terms, claim.goals.interpreter.constant(claim.goals.cited.tail), (), 8)
    bound, slack = claim.bound_and_slack(evidence)
    assert slack == tail.low < tail.high
    assert bound == Interval(mpq(1, 8) + tail.low, 1 + 2 * tail.high)


def test_a_pair_of_points_shows_only_the_lower_end_of_its_rise():
    claim, evidence = constant_against("theorem-2.1", 0, "sin(x)", N=1, L=1, data={})
    near, far = moduli(evidence, loose("1/4", "1"), claim.targets[0], 1, RADIUS)
    assert 0.24 < real(near.low) < mpmath.sin(0.25)
    assert 0.83 < real(far.low) < mpmath.sin(1)


def test_the_lipschitz_bound_grows_with_the_root_of_the_dimension():
    offer = loose("0", "0") | dict.fromkeys(("near", "far"), [["0"] * 4] * 2)
    claim, evidence = constant_against(
        "corollary-1.2", 0, "0", d=4, mu=5, N=7, L=1, data={"moduli": [offer]}
    )
    assert claim.bound_and_slack(evidence) == (Interval.of(mpq(30, 7)), 0)
    assert list(evidence.table.cited) == ["gradient-bound"]


def test_an_error_is_proved_below_the_lower_end_of_the_bound():
    def confirmed(upper):
        data = {"moduli": [loose("1/2", "1/2")], "error": {"upper": write_number(mpq(upper))}}
        claim, evidence = constant_against("theorem-2.1", 0, "x", N=1, L=1, data=data)
        return claim.confirm(evidence)

    assert confirmed(1)["bound"] == Interval(mpq(1), mpq(2))
    with pytest.raises(Rejected, match="not within the bound"):
        confirmed(2)


def test_a_witness_must_pass_the_upper_end_of_the_bound():
    def refutation(c, x):
        data = {"moduli": [loose("1/2", "1/2")], "x": [x]}
        claim, evidence = constant_against("theorem-2.1", c, "sin(x)", N=1, L=1, data=data)
        return claim.refute(evidence)

    witness, measured = refutation(2 + TINY, "0")
    assert (witness.x, measured["error_at_witness"], measured["bound"].high) == ([0], 2 + TINY, 2)
    for c, x in ((2, "0"), (mpq("2.8414709848"), "1")):  # just short of 2 + sin(1)
        with pytest.raises(Rejected, match="not seen to pass"):
            refutation(c, x)


def test_the_cells_are_measured_against_the_lower_end_of_the_radius():
    def confirmed(precision):  # the radius is 3^-sqrt(2), just above 1/5
        data = {"moduli": [loose("0", "0")], "steps": [one_step(side=5, cell=4)]}
        claim, evidence = constant_against(
            "theorem-1.1", 0, "0", N=3, L=2, precision=precision, data=data
        )
        return claim.confirm(evidence)

    assert confirmed(64)["error_upper_bound"] == 2
    with pytest.raises(Rejected, match="the cells are too large"):
        confirmed(3)


def test_the_worst_output_gives_the_point_and_any_gives_the_upper_end():
    steps = [one_step(upper="3", x=["1/4"]), one_step()]
    data = {"moduli": [loose("1", "1")] * 2, "steps": steps}
    claim, evidence = constant_against("corollary-4.2", 0, "x; sin(x)", N=1, L=1, data=data)
    claim.confirm(evidence)
    error, x, approached = claim.worst
    assert (error.high, x, approached) == (3, [1], False)
    assert "sampled-steps" in evidence.table.cited
    assert 0.8 < real(error.low) < mpmath.sin(1)


@pytest.mark.parametrize(
    ("f", "changes", "reason"),
    [
        ("x", {"upper": write_number(1 - TINY)}, "too wide"),
        ("x", {"blocks": []}, "cut short"),
        ("x", {"side": 0}, "integer"),
        ("1/2 + x/2", {}, "cell 0 is too far from f"),
    ],
)
def test_forged_steps(f, changes, reason):
    data = {"moduli": [loose("0", "1/2")], "steps": [one_step(**changes)]}
    claim, evidence = constant_against("theorem-2.1", 0, f, N=1, L=1, data=data)
    with pytest.raises(Rejected, match=reason):
        claim.confirm(evidence)


@pytest.mark.parametrize(("x", "approached"), [("0", False), ("1/4", False), ("1/2", True)])
def test_only_the_open_side_of_a_cell_is_approached(x, approached):
    data = {"moduli": [loose("0", "1")], "steps": [one_step(side=2, x=[x])]}
    claim, evidence = constant_against("theorem-2.1", 0, "x", N=2, L=1, data=data)
    claim.confirm(evidence)
    assert claim.worst == (Interval(mpq(x), mpq(2)), [mpq(x)], approached)


@pytest.mark.parametrize(
    ("r", "verdict", "decay", "reason"),
    [
        (3, "proved", Interval(mpq(1, 6), mpq(1)), "not shown at r = 3"),
        (2, "refuted", Interval(mpq(0), mpq(1)), "holds at the witness"),
        (1, "refuted", Interval.of(mpq(2, 3)), "holds at the witness"),
    ],
)
def test_newmans_verdicts_need_the_whole_enclosure_of_the_bound(
    monkeypatch, r, verdict, decay, reason
):
    certificate = document(en.check("rational/newman", r=r))
    assert replayed(certificate).verdict == verdict
    monkeypatch.setattr(newman, "decay", lambda _: decay)
    rejected(certificate, reason)


@pytest.mark.parametrize(
    ("r", "name", "reason"), [(3, "sup_error", "not shown"), (2, "error_at_one", "holds at the")]
)
def test_newmans_verdicts_need_the_whole_enclosure_of_the_error(monkeypatch, r, name, reason):
    certificate = document(en.check("rational/newman", r=r))
    monkeypatch.setattr(newman, name, lambda *_: Interval(mpq(0), mpq(2)))
    rejected(certificate, reason)


def test_newmans_base_cases_are_limited_in_number():
    certificate = document(proved_once("rational/newman", r="all"))
    for count, reason in ((1000, "below the last node"), (1001, "too many base cases")):
        certificate["proof"]["data"]["peaks"] = ["0"] * count
        rejected(certificate, reason)


@pytest.mark.parametrize(
    ("name", "parameters", "theorem", "function", "claimed"),
    [
        ("theorem-1.2", {"k": 3}, oscillation, "distance_from_sawtooth", mpq(1, 64)),
        ("corollary-1.4", {"k": 3}, oscillation, "distance_from_logistic", mpq(1, 128)),
        (
            "proposition-1.5",
            {"layers": 1, "nodes": 1},
            convexity,
            "distance_from_pieces",
            mpq(1, 4 * 27648),
        ),
    ],
)
def test_a_cited_distance_is_compared_with_the_claimed_one(
    monkeypatch, name, parameters, theorem, function, claimed
):
    certificate = document(proved_once(f"rational/{name}", **parameters))
    monkeypatch.setattr(theorem, function, lambda *_: claimed)
    assert replayed(certificate).measured["bound"] == claimed
    monkeypatch.setattr(theorem, function, lambda *_: claimed - TINY)
    rejected(certificate, "below the claimed one")


def test_an_expanded_quotient_is_measured_and_compared_with_the_claimed_degree(monkeypatch):
    result = proved_once("rational/theorem-1.1-part-2", eps=1)
    certificate, most, (x,) = document(result), result.claimed["degree"], variables(1)
    monkeypatch.setattr(degree, "collapse", lambda _: [(x + 1, x**most + x + 1)])
    measured = replayed(certificate).measured
    assert (measured["degree"], measured["terms"]) == (most, 5)
    monkeypatch.setattr(degree, "collapse", lambda _: [(x ** (most + 1), x)])
    rejected(certificate, "too high a degree")


def test_a_rivals_distance_keeps_both_ends_of_its_enclosure():
    certificate = document(proved_once("rational/theorem-1.2", k=3))
    certificate["parameters"]["g"] = "x"
    for constant, slack in (("1", mpq(1, 16)), ("8", mpq(1, 2))):
        certificate["proof"]["data"] = {"lipschitz": constant, "l1": {"order": 8, "points": []}}
        result = replayed(certificate)
        measured = result.measured
        assert result.assumes == ["descartes-oscillation", "lap-averaging", "gradient-bound"]
        lower = max(mpq(1, 3) - slack, measured["l1_lower_bound"])
        assert measured["l1_error"] == (lower, mpq(1, 3) + slack)


@pytest.mark.parametrize(
    ("name", "parameters", "theorem"),
    [
        ("newman", {"r": 2}, "newman-product"),
        ("newman", {"r": 3}, "newman-product"),
        ("theorem-1.2", {"k": "all"}, "descartes-oscillation"),
        ("corollary-1.4", {"k": 3}, "descartes-oscillation"),
    ],
)
def test_a_verdict_names_the_theorem_that_it_rests_on(name, parameters, theorem):
    assert en.check(f"rational/{name}", **parameters).assumes == [theorem]
