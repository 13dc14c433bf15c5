"""The sizes and constants that the catalogue claims are those of the Coq statements."""

from itertools import product

import pytest
from coq.examples import ACCURACIES, CUBIC, DIVISOR, LINEAR, SPARSE, VARIANTS, polynomial
from coq.internals import (
    bound_and_slack,
    degree_allowed,
    descartes_oscillation,
    limits,
    newman_product,
    pieces_and_convexity,
    radius_and_tail,
    reals,
)
from coq.reader import real
from coq.session import CoqError
from gmpy2 import mpq

FINE = [*ACCURACIES, mpq(1, 4), mpq(1, 2**20), mpq(1, 2**20 + 1)]
SIZES = [(1, 1, 1), (1, 2, 3), (2, 3, 2), (3, 1, 2), (30, 2, 1)]
APPROXIMATION = {"f": "x1", "variant": "paper", "normalisation": "paper"}
POSITIVE = "ltac:(lia)"


def budget(result: str, **parameters) -> tuple[int, int]:
    most = limits(f"rational/{result}", parameters)
    return most["size"], most["depth"]


def degree(parts) -> int:
    return max(sum(exponents) for _, exponents in parts)


def has_shape(coq, proof: str, rounding: str, d: int, outputs: int, most, rest="_") -> None:
    shape = f"within_shape {rounding} {d} {outputs} {most['width']} {most['depth']} net"
    coq.run(f"Check ({proof} {POSITIVE} {POSITIVE} {POSITIVE} : exists net, {shape} /\\ {rest})")


def test_a_wrong_width_is_noticed(coq):
    proof = "floor_relu_theorem_1_1_holds 1%nat 1%nat 1%nat (fun _ => 0)"
    has_shape(coq, proof, "Floor", 1, 1, {"width": 18, "depth": 67})
    with pytest.raises(CoqError, match="expected to have type"):
        has_shape(coq, proof, "Floor", 1, 1, {"width": 17, "depth": 67})


@pytest.mark.parametrize(("N", "L"), [(1, 1), (2, 3), (5, 2)])
def test_extraction_sizes(coq, N, L):
    """The catalogue allows the paper's width 2N + 2, which is one more than Coq needs."""
    sizes, both = {"N": N, "variant": "paper"}, f"{N}%nat {L}%nat"
    fitting = f"floor_relu_proposition_2_2_holds {both} (fun _ => true) {POSITIVE}"
    for result, parameters, proof, inputs, spare in [
        ("lemma-3.1", {"J": L}, f"floor_relu_lemma_3_1_holds {both}", 2, 0),
        ("lemma-3.2", {"L": L}, f"floor_relu_lemma_3_2_holds {both} {POSITIVE}", 2, 1),
        ("proposition-2.2", {"L": L, "bits": "1" * N**L}, fitting, 1, 1),
        ("vc-dimension", {"L": L}, fitting, 1, 1),
    ]:
        most = limits(f"floor-relu/{result}", sizes | parameters)
        shape = f"floor_relu {inputs} {most['width'] - spare} {most['depth']} net"
        coq.run(f"Check ({proof} {POSITIVE} : exists net, {shape} /\\ _)")


@pytest.mark.parametrize(("d", "N", "L"), SIZES)
@pytest.mark.parametrize(
    ("result", "rounding"), [("theorem-2.1", "Floor"), ("ceiling", "Ceil"), ("truncation", "Trunc")]
)
def test_theorem_2_1(coq, reader, result, rounding, d, N, L):
    claim = f"floor-relu/{result}", APPROXIMATION | {"d": d, "N": N, "L": L}
    name = result.replace("-", "_").replace(".", "_")
    proof = f"floor_relu_{name}_holds {d}%nat {N}%nat {L}%nat (fun _ => 0)"
    radius, tail = f"(/ INR {N} ^ {L})", f"(/ 2 ^ ({N} * {L}))"
    has_shape(coq, proof, rounding, d, 1, limits(*claim), f"approximates net _ _ _ {radius} {tail}")
    assert radius_and_tail(*claim) == [reader.number(radius), reader.number(tail)]


@pytest.mark.parametrize(("d", "N", "L"), SIZES)
def test_theorem_1_1_and_its_corollaries(coq, reader, d, N, L):
    sizes, both = APPROXIMATION | {"d": d, "N": N, "L": L}, f"{N}%nat {L}%nat"
    claim = "floor-relu/theorem-1.1", sizes
    proof = f"floor_relu_theorem_1_1_holds {d}%nat {both} (fun _ => 0)"
    has_shape(coq, proof, "Floor", d, 1, limits(*claim))
    assert limits("floor-relu/corollary-1.2", sizes | {"mu": 1}) == limits(*claim)
    for rate in radius_and_tail(*claim):
        assert reader.agrees(f"rate {N} {L}", rate)

    most = limits("floor-relu/corollary-4.2", sizes | {"f": "x1; x1; x1"})
    proof = f"floor_relu_corollary_4_2_holds {d}%nat 3%nat {both} (fun _ _ => 0)"
    has_shape(coq, proof, "Floor", d, 3, most)

    claim = "floor-relu/corollary-1.3", APPROXIMATION | {"d": d, "W": L}
    most = reader.count(f"most_parameters (Nat.max {d} 23) (64 * {d} * {L} + 3)")
    assert limits(*claim)["nonzero_parameters"] == most
    for rate in radius_and_tail(*claim):
        assert reader.agrees(f"rate 2 {L}", rate)


def test_the_bound_from_the_moduli(coq, reader):
    """The slack is the bound's second summand, which is the whole bound at near = 0."""
    near, far, sizes = mpq(1, 7), mpq(5, 3), APPROXIMATION | {"d": 2, "N": 3, "L": 2}
    formula = "near + 2 * far * tail"
    coq.prove(
        f"""forall net j d f radius tail, approximates net j d f radius tail = forall near far,
        modulus_le d f (sqrt (INR d) * radius) near -> modulus_le d f (sqrt (INR d)) far ->
        forall x, in_cube d 0 1 x -> Rabs (nth j (run_at net d x) 0 - f x) <= {formula}""",
        "reflexivity",
    )
    cube, bound, slack = bound_and_slack("floor-relu/theorem-1.1", sizes, near, far)
    assert cube == [reals(0, 1)] * 2
    for first, found in ((near, bound), (0, slack)):
        arguments = f"{real(first)} {real(far)} (rate 3 2)"
        assert reader.agrees(f"(fun near far tail => {formula}) {arguments}", found)

    formula = "3 * mu * sqrt (INR d) * rate N L"
    coq.run(
        f"""Check (floor_relu_corollary_1_2_holds : forall d N L f mu, _ -> _ -> _ -> _ ->
        exists net, _ /\\ forall x, _ -> _ <= {formula})"""
    )
    _, bound, _ = bound_and_slack("floor-relu/corollary-1.2", sizes | {"mu": 5}, near, far)
    assert reader.agrees(f"(fun mu d N L => {formula}) 5 2%nat 3%nat 2%nat", bound)


def test_printed_constants(coq):
    factor = newman_product.FACTOR
    coq.run(
        f"""Check (rational_newman_holds : forall r, _ ->
        newman_within r ({factor.numerator} / {factor.denominator} * decay r)
        <-> ({newman_product.FIRST_TRUE} <= r)%nat)"""
    )
    low, high = (
        f"({end.numerator} / {end.denominator})" for end in pieces_and_convexity.INTERVAL[:2]
    )
    coq.run(
        f"""Check (rational_proposition_1_5_holds : forall l m g eps, _ -> _ -> _ -> _ ->
        INR m < Rpower ({pieces_and_convexity.PRINTED_CONSTANT} * eps) _ / 2 ->
        exists I, is_RInt _ {low} {high} I /\\ _)"""
    )
    coq.prove(f"{real(descartes_oscillation.SAWTOOTH_GAP)} <= 3 / 16", "lra")
    coq.prove(f"{real(descartes_oscillation.LOGISTIC_GAP)} <= 61 / 1000", "lra")


def test_degree_allowed(reader):
    for layers, eps in product([1, 2, 5, 100], FINE):
        expected = reader.count(f"degree_allowed {layers} {real(eps)}")
        assert degree_allowed(layers, eps) == expected


@pytest.mark.parametrize("eps", FINE)
def test_product_budgets(reader, eps):
    assert budget("lemma-3.1", eps=eps) == reader.count(f"square_budget {real(eps)}")
    for B in (1, 5):
        expected = reader.count(f"product_budget (levels ({B} * {B} / {real(eps)}))")
        assert budget("lemma-3.2", eps=eps, B=B) == expected
    for y in (1, 2, 13, 255, 1024):
        assert budget("lemma-3.3", eps=eps, y=y) == reader.count(f"power_budget {y} {real(eps)}")
    for text, parts in (CUBIC, SPARSE, LINEAR):
        d = len(parts[0][1])
        expected = reader.count(
            f"polynomial_budget {d} {degree(parts)} {polynomial(parts)} {real(eps)}"
        )
        assert budget("lemma-3.4", eps=eps, d=d, p=text) == expected


@pytest.mark.parametrize("eps", FINE)
def test_switch_budget(reader, eps):
    branches = ["relu(relu(x) - 1/2)", "relu(x - 1)", "1/2"]
    found = budget("lemma-3.7", eps=eps, B=3, f=0, knots=range(5), branches=branches)
    assert found == reader.count(f"switch_budget 3 3 2 (levels (3 / {real(eps)}))")


@pytest.mark.parametrize(("variant", "doubling"), VARIANTS)
@pytest.mark.parametrize("eps", FINE)
def test_division_budgets(reader, variant, doubling, eps):
    shared = {"eps": eps, "variant": variant}
    for a, b in [(mpq(1, 2), mpq(1)), (mpq(1), mpq(7))]:
        expected = reader.count(f"series_budget {doubling} {real(1 - a / b)} {real(b * eps)}")
        assert budget("lemma-3.6", a=a, b=b, **shared) == expected
    polynomials = f"{degree(CUBIC[1])} {degree(DIVISOR[1])}"
    polynomials += f" {polynomial(CUBIC[1])} {polynomial(DIVISOR[1])}"
    for k in (0, 1, 5):
        expected = reader.count(f"reciprocal_budget {doubling} {k} {real(eps)}")
        assert budget("lemma-3.5", k=k, **shared) == expected
        expected = reader.count(f"division_budget {doubling} 2 {k} {polynomials} {real(eps)}")
        assert (
            budget("theorem-1.1-part-1", k=k, d=2, p=CUBIC[0], q=DIVISOR[0], **shared) == expected
        )
