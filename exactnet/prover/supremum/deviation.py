"""Choosing the solver for a sup error, in any number of variables."""

from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...claims.goals import Goals
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ZERO, read_number, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.rules.region import Box
from ..points.domain import box_of, hull
from ..points.evaluation import approximate
from ..points.geometry import Point
from ..points.peaks import sampled
from ..points.sampling import simple_point
from ..probes import Density, density, outline
from ..proof.certificate import Proof, write_point
from ..tactic import CLAIM_BUDGET, Counterexample, Unknown
from ..verdict import PROVED, REFUTED, establish, refute_at, settle_claim
from .cell_maximum import CellMaximum
from .maximise import Maximum, settle_by

_MANY_GATES = 200
_FEW_CELLS, _LISTABLE_CELLS = 2**11, 2**17  # along one variable, by a rough count
_MANY_STAGES = 20  # rational gates in a row


def _sampled_worst(proof: Proof, deviation: Deviation) -> Point:
    """A plainly wrong network is found out by a few samples, long before its cells are listed."""
    errors, count = (
        approximate(proof.terms, deviation.errors, proof.precision),
        len(proof.terms.atoms),
    )

    def height(point: Sequence[mpq]) -> mpq:
        return max(map(abs, errors(point)))

    return sampled(
        height, Box.of(box_of(deviation.domain)), max(5, min(97, 10**5 // count)) | 1
    ).point


def settle_deep(goals: Goals, deviation: Deviation, proof: Proof) -> str | None:
    """For a constructed network. None if the error should be left to the other methods."""
    shape, budget = outline(proof.terms, deviation.errors), proof.budget
    is_shallow = not shape.is_deep and (deviation.domain.dimension == 1 or shape.depth < 4)
    is_small = is_shallow and shape.stages < _MANY_STAGES
    if is_small or not shape.has_structure or len(deviation.cases) > 1:
        return None
    from .deep_maximum import DeepMaximum

    is_listable, is_rough = not shape.is_deep, budget.left < CLAIM_BUDGET // 4
    try:
        with proof.tentatively(), budget.limited(budget.left * 3 // 4):
            maximum = DeepMaximum(proof, deviation, goals.tolerance)
            if shape.stages < _MANY_STAGES and maximum.has_few_cells(_FEW_CELLS):
                return None  # listing them also gives the L1 error
            is_listable = is_listable or maximum.has_few_cells(_LISTABLE_CELLS)
            must_be_tight = is_listable and not is_rough
            with budget.limited(budget.left // (6 if must_be_tight else 1)):
                if deviation.bound is not None:
                    return settle_by(maximum, goals, deviation)
                maximum.search()
                verdict = settle_by(maximum, goals, deviation)
            upper = read_number(proof.data["error"]["upper"])
            if must_be_tight and upper > maximum.height * (1 + goals.tolerance):
                raise Unknown("the error was not enclosed tightly")
            return verdict
    except (Unknown, Rejected) as failure:
        if not is_listable:
            raise Unknown(str(failure)) from None
    return None


def _settle_dense(goals: Goals, deviation: Deviation, proof: Proof) -> str:
    """With a bound, just that is proved, as a tight enclosure may cost far more."""
    import numpy as np

    from .linear_maximum import LinearMaximum

    with np.errstate(all="ignore"):
        maximum = LinearMaximum(proof, deviation)
        maximum.search()
        if deviation.bound is not None:
            return settle_bound(goals, deviation, proof, maximum)
        maximum.merge()
        return settle_by(maximum, goals, deviation)


def settle_deviation(goals: Goals, proof: Proof, *, is_own: bool = False) -> str:
    """A paper's result reports the true error beside its bound. A user's own does not."""
    if (deviation := goals.deviation) is None:
        return PROVED
    if (verdict := settle_deep(goals, deviation, proof)) is not None:
        return verdict
    if density(proof, deviation.within(ZERO), for_maximum=True) >= Density.DENSE:
        with suppress(Rejected), proof.tentatively():
            return _settle_dense(goals, deviation, proof)
    if deviation.bound is None:
        return settle_by(CellMaximum.of(proof, deviation, goals.tolerance), goals, deviation)
    maximum = None
    # Its cells decide the gates of a relative error's scale, which the bound 0 does not read.
    drops_scale = deviation.relative and deviation.bound == Poly.of(0)
    if _is_closed_box(deviation.domain) and not (deviation.cases[1:] or drops_scale):
        if len(proof.terms.atoms) > _MANY_GATES:
            with suppress(Unknown):
                return refute_at(goals, proof, _sampled_worst(proof, deviation))
        with suppress(Unknown), proof.tentatively():
            maximum = CellMaximum.of(proof, deviation, goals.tolerance)
            if not is_own or all(piece.is_flat for piece in maximum.pieces):
                return settle_by(maximum, goals, deviation, tight=True)
            with suppress(Unknown), proof.budget.limited(proof.budget.left // 64):
                return settle_by(maximum, goals, deviation)
    return settle_bound(goals, deviation, proof, maximum)


def settle_bound(
    goals: Goals, deviation: Deviation, proof: Proof, maximum: Maximum | None = None
) -> str:
    """Decide the bound, or else 0, as any other claim. Only a `maximum` knows a bad point."""
    bound = evaluate(proof.terms, deviation.bound or Poly.of(0), (), proof.precision).low
    try:
        establish(proof, [case.within(bound) for case in deviation.cases])
    except Counterexample as failure:
        return refute_at(goals, proof, failure.point)
    inner = hull(proof.terms, deviation.cases[0].domain, 64, outer=False)
    lower = maximum.witness(deviation) if maximum else {"x": write_point(map(simple_point, inner))}
    proof.data["error"] = {"upper": write_number(bound), **lower}
    return PROVED


def _is_closed_box(domain: Goal) -> bool:
    with suppress(Unknown):
        return not any(values.low_open or values.high_open for values in box_of(domain))
    return False


def settle_with_error(goals: Goals, proof: Proof) -> str:
    """For a claim that may bound a sup error, besides its other goals."""
    return REFUTED if settle_claim(goals, proof) == REFUTED else settle_deviation(goals, proof)
