"""Newman's enclosures, proved again in Coq from the numbers that Python's rounding gives.

The `interval` tactic computes with Coq's machine integers. Only these ties use it.
"""

from math import exp, prod, sqrt

import pytest
from coq.internals import newman_between, newman_product
from coq.reader import real
from coq.session import CoqError
from gmpy2 import mpq

CLOSE = """cbv -[Rplus Rminus Rmult Rdiv Ropp Rinv IZR INR pow Rabs sqrt exp Rle Rlt];
    rewrite ?INR_IZR_INZ; cbv [Z.of_nat Pos.of_succ_nat Pos.succ];
    repeat split; interval with (i_prec 160)"""


@pytest.fixture(scope="module", autouse=True)
def interval_tactic(coq):
    coq.run("From Interval Require Tactic")
    coq.run("Module Intervals")
    coq.run("Import Interval.Tactic")
    coq.run(f"Ltac close := {CLOSE}")
    coq.run("End Intervals")


def peak(r: int) -> mpq:
    """A point near the greatest error below the last node. It is off by enough to test the rise."""
    nodes = [exp(-i / sqrt(r)) for i in range(1, r)]

    def error(x: float) -> float:
        size = prod((a - x) / (a + x) for a in nodes)
        return x * size / (1 + size)

    return mpq(max((nodes[-1] * i / 400 for i in range(1, 400)), key=error))


def prove_within(coq, r: int, bound: mpq) -> None:
    gaps = "[lia|]" + "; destruct j as [|j]; try lia; try solve [Intervals.close]" * (r - 1)
    coq.prove(
        f"newman_within {r} {real(bound)}",
        f"""apply (newman_enclosure_holds {r}%nat {real(peak(r))});
        [ lia | Intervals.close | Intervals.close | Intervals.close
        | intros j Hj; destruct j as [|j]; {gaps} | Intervals.close ]""",
    )


@pytest.mark.parametrize("r", [2, 3, 4, 9, 14])
def test_sup_error(coq, reader, r):
    """The worst point is 1 up to r = 12, and near the peak after that."""
    found, x = newman_product.sup_error(r, peak(r)), real(peak(r))
    prove_within(coq, r, found.high)
    worst = f"newman_at_one {r}" if r <= 12 else f"newman_e {r} {x}"
    coq.prove(f"{real(found.low)} <= {worst}", "Intervals.close")
    assert reader.agrees(worst, found.low)
    assert reader.agrees(worst if r <= 12 else f"{worst} / (1 - newman_rise {r} {x})", found.high)


@pytest.mark.parametrize("r", [3, 4, 5, 10])
def test_bound_between_the_nodes(reader, r):
    gaps = (f"newman_between {r} {j}" for j in range(1, r - 1))
    worst, found = max(gaps, key=lambda gap: reader.number(gap).low), newman_between(r, peak(r))
    assert reader.number(worst).high <= found
    assert reader.agrees(worst, found)


def test_a_bound_that_is_too_low_is_refused(coq):
    with pytest.raises(CoqError, match="Numerical evaluation failed"):
        prove_within(coq, 3, newman_product.sup_error(3, peak(3)).low - mpq(1, 2**100))


@pytest.mark.parametrize("r", [1, 2, 3, 8])
def test_error_at_one_and_decay(reader, r):
    for name, found in (
        ("newman_at_one", newman_product.error_at_one(r)),
        ("decay", newman_product.decay(r)),
    ):
        exact = reader.number(f"{name} {r}")
        assert found.low <= exact.low and exact.high <= found.high
        assert reader.agrees(f"{name} {r}", found)


@pytest.mark.parametrize("start", [3, 4, 5, 6, 30])
def test_tail_constant(coq, reader, start):
    found = newman_product.tail_constant(start)
    coq.prove(
        f"newman_C {start} * decay {start} ^ 2 < 1 /\\ tail_constant {start} <= {real(found)}",
        "split; [Intervals.close | apply Rmax_lub; [lra | Intervals.close]]",
    )
    assert reader.agrees(f"tail_constant {start}", found)
