"""What the cited theorems' Python asks for and concludes is what Coq's statements do."""

from itertools import product

import pytest
from coq.internals import (
    GATES,
    Fact,
    Granting,
    Grid,
    Interval,
    Poly,
    Rejected,
    derivative,
    descartes_oscillation,
    evaluate,
    extraction_induction,
    gradient_bound,
    lap_averaging,
    pieces_and_convexity,
    reals,
    sampled_steps,
    variables,
)
from coq.reader import family, real
from gmpy2 import mpq

X, Y = variables(2)
POINTS = [mpq(n, 7) for n in (-9, -2, 0, 1, 3, 7, 11)]
STEPS = {"block": 5, "open gate": 4, "early gate": 4, "late gate": 4, "index": 4}
COEFFICIENTS = (mpq(1), mpq(-2), mpq(0), mpq(5, 3))


@pytest.fixture
def evidence(reader):
    return Granting(reader.terms)


# descartes-oscillation and lap-averaging


@pytest.mark.parametrize("k", [1, 2, 3, 6])
def test_oscillation_distances(reader, k):
    assert descartes_oscillation.sawtooth(reader.terms, k) == reader.read(f"sawtooth {k} x0", 1)
    assert set(descartes_oscillation.UNIT.facts(X)) == reader.read("0 <= x0 <= 1", 1)
    for t in (1, 2, 5, 16):
        found = descartes_oscillation.distance_from_sawtooth(k, mpq(t))
        assert Poly.of(found) == reader.read(f"sawtooth_distance {k} {t}")
        found = descartes_oscillation.distance_from_logistic(k, mpq(t))
        assert Poly.of(found) == reader.read(f"logistic_distance {k} {t}")


def test_the_inequality_for_every_k_covers_theorem_1_2(reader):
    """Its variables are 2^-k and t/2^k. They are greatest at k = 3 and t = 2^(k-2)."""
    goal = descartes_oscillation.SawtoothForAll.inequality(mpq(3, 16))
    ranges = "0 <= x0 <= / 2 ^ 3 /\\ 0 <= x1 <= INR (2 ^ (3 - 2)) / 2 ^ 3"
    assert set(goal.hypotheses) == reader.read(ranges, 2)
    ((relation, gap),) = goal.facts
    assert relation == ">="
    for k, t in product([3, 4, 7], [1, 2]):
        expected = reader.number(f"sawtooth_distance {k} {t} - (3 / 16 + / 2 ^ ({k} + 2))")
        assert evaluate(reader.terms, gap, [mpq(1, 2**k), mpq(t, 2**k)]) == expected


@pytest.mark.parametrize("k", [1, 2, 3])
def test_logistic_map(reader, k):
    for x in POINTS:
        found = evaluate(reader.terms, descartes_oscillation.logistic(reader.terms, k), [x])
        assert found == reader.number(f"logistic {k} {real(x)}")


def test_lap_averaging(reader, evidence):
    for c in POINTS:
        found = lap_averaging.mean_distance(reader.terms, Poly.of(c))
        assert found == reader.read(f"mean_distance {real(c)}")
    for k, mu in product([1, 3, 8], [mpq(0), mpq(3, 2), mpq(40)]):
        slack = reader.read(f"averaging_slack {k} {real(mu)}").constant
        found = lap_averaging.distance(evidence, X, k, mu, Interval.of(1))
        assert found == Interval(1 - slack, 1 + slack)
        assert evidence.hypotheses == reader.read("0 <= x0 <= 1", 1)
        assert evidence.goals == gradient_bound.lipschitz_facts(reader.terms, X, 1, Poly.of(mu))


# pieces-and-convexity


def test_most_pieces(reader):
    for layers, nodes in product([1, 2, 3, 7], [0, 1, 5, 12, 100]):
        found = pieces_and_convexity.most_pieces(layers, nodes)
        assert Poly.of(found) == reader.read(f"most_pieces {layers} {nodes}")


def test_distance_from_pieces(reader, evidence):
    for c, (a, b), n in product([mpq(0), mpq(128, 27)], [(-2, 3), (mpq(1, 2), mpq(3, 4))], [1, 7]):
        found = pieces_and_convexity.distance_from_pieces(evidence, X**4, reals(a, b), c, mpq(n))
        assert Poly.of(found) == reader.read(f"pieces_distance {real(c)} {real(a)} {real(b)} {n}")
        assert evidence.hypotheses == reader.read(f"{real(a)} <= x0 <= {real(b)}", 1)
        assert set(evidence.goals) == reader.read(f"{real(c)} <= 12 * x0 * x0", 1)


# sampled-steps


@pytest.mark.parametrize("side", [1, 2, 5])
def test_cells(reader, side):
    grid = Grid(side, 2)
    for x in (mpq(i, 10) for i in range(11)):
        found = grid.coordinate(reader.terms, Poly.of(x))
        assert found == Poly.of(reader.count(f"cell {side} {real(x)}"))


def test_samples_are_accepted_exactly_under_the_hypotheses(reader):
    side, slack, tiny = 3, mpq(1, 10), mpq(1, 2**100)
    corners = [f"corner {side} (digit {side} {number})" for number in range(side**2)]
    exact = [reader.read(f"{corner} 0%nat + 5 * {corner} 1%nat").constant for corner in corners]

    def check(radius, misses):
        values = [value + miss for value, miss in zip(exact, misses, strict=True)]
        sampled_steps.check_samples(
            reader.terms, X + 5 * Y, Grid(side, 2), values, radius, slack, 128
        )

    for miss in (slack, -slack):
        check(mpq(1, side), [miss] * len(exact))
    with pytest.raises(Rejected, match="too large"):
        check(mpq(1, side) - tiny, [0] * len(exact))
    for number, sign in product(range(len(exact)), (1, -1)):
        with pytest.raises(Rejected, match=f"cell {number} "):
            check(mpq(1, side), [sign * (slack + tiny) * (i == number) for i in range(len(exact))])


# extraction-induction


def test_no_step_is_left_out(reader):
    assert set(extraction_induction.steps(reader.terms, nested=True)) == set(STEPS)


@pytest.mark.parametrize(("step", "inputs"), STEPS.items())
def test_extraction_step(coq, reader, step, inputs):
    name, names = f"{step.replace(' ', '_')}_step", " ".join(f"x{i}" for i in range(inputs))
    coq.run(f"Check ({name}_true : forall {names}, {name} {names})")
    opened = f"eval cbv delta [{name} gate_step] beta zeta in ({name} {names})"
    sides = [
        reader.read(f"ltac:(match {opened} with ?A -> ?B => exact {side} end)", inputs)
        for side in "AB"
    ]
    lemma = extraction_induction.steps(reader.terms, nested=True)[step]
    assert [set(lemma.hypotheses), set(lemma.conclusions)] == sides


# gradient-bound


def gate_cases():
    """Each gate that has a derivative, with a parameter, and the Coq constructor for it."""
    yield "relu", (), "ReluOf"
    yield "polynomial", COEFFICIENTS, "GateOf (polynomial_gate [1; -2; 0; 5 / 3])"
    yield "power", (mpq(7, 50),), "GateOf (power_gate (7 / 50))"
    for degree in (2, 3):
        yield "root", (mpq(degree),), f"RootOf {degree}"
    for name, gate in GATES.items():
        if gate.derivative is not None and name not in ("relu", "polynomial", "power", "root"):
            yield name, (), f"GateOf {name}_gate"


@pytest.mark.parametrize(("gate", "parameter", "constructor"), list(gate_cases()))
def test_gate_has_coqs_slope_and_domain(coq, reader, gate, parameter, constructor):
    """A new gate fails here until Statements.v has it in `kernel_gates`."""
    terms, needed = reader.terms, set()
    f, term = terms.apply(gate, 2 * X, parameter=parameter), f"({constructor} (Sum X X))"
    term = term.replace("X", "(Input 0)")
    slope, conditions = derivative(terms, f, 0)
    if constructor.startswith("GateOf"):
        record = constructor.removeprefix("GateOf ")
        listed = f"In {record} (kernel_gates [1; -2; 0; 5 / 3] (7 / 50))"
        coq.prove(listed, "repeat first [left; reflexivity | right]")
        needed = reader.read(f"gate_domain {record} (2 * x0)", 1)
    assert set(conditions) == needed
    for x in POINTS:
        if not any(fact.fails_on(evaluate(terms, fact.poly, [x])) for fact in needed):
            at = f"{term} (fun _ => {real(x)})"
            assert reader.agrees(f"term_at {at}", evaluate(terms, f, [x]))
            assert reader.agrees(f"partial 0 {at}", evaluate(terms, slope, [x]))


@pytest.mark.parametrize("constant", ["5 / 2", "3 * sqrt 2"])
def test_lipschitz_facts(reader, constant):
    terms, mu = reader.terms, reader.read(constant)
    f = terms.product(terms.apply("sin", X * X * Y), terms.relu(Y)) + terms.apply("log", X + 2)
    wave = "GateOf sin_gate (Product (Product (Input 0) (Input 0)) (Input 1))"
    term = f"""(Sum (Product ({wave}) (ReluOf (Input 1)))
                    (GateOf log_gate (Sum (Input 0) (Constant 2))))"""
    *conditions, slack = gradient_bound.lipschitz_facts(terms, f, 2, mu)
    assert set(conditions) == {Fact(">=", mu), Fact(">", X + 2)}
    assert slack.relation == ">="
    for x in product(POINTS[::2], repeat=2):
        gradient = f"sum 2 (fun i => partial i {term} {family(map(real, x))} ^ 2)"
        assert reader.agrees(f"({constant}) ^ 2 - {gradient}", evaluate(terms, slack.poly, x))


def test_only_a_multiple_of_a_square_root_is_squared_exactly(reader):
    terms, two = reader.terms, Poly.of(2)
    *_, slack = gradient_bound.lipschitz_facts(terms, X, 1, 3 * terms.root(two))
    assert slack.poly == Poly.of(17)
    for mu, constant in [
        (terms.root(two, 3), "root 3 2"),
        (terms.root(two) + 1, "root 2 2 + 1"),
    ]:
        *_, slack = gradient_bound.lipschitz_facts(terms, X, 1, mu)
        assert reader.agrees(f"({constant}) ^ 2 - 1", evaluate(terms, slack.poly))
