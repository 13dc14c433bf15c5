"""From a claim's goals to a verdict and the data that it needs. Nothing here knows a paper."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import context, mpfr, mpq

from ..claims.checker import refute
from ..claims.goals import Goals
from ..claims.sequent import Goal
from ..claims.wording import spelled_number
from ..errors import BadInput
from ..kernel.errors import Rejected
from .points.geometry import Point
from .points.sampling import fails_at, points
from .probes import Density, density
from .proof.certificate import Proof, write_point
from .reasons import announce_attempt, reason
from .schedule import GLANCE, TABLE, Row, Scheduler, trace
from .tactic import Counterexample, Exhausted, NoProof, Open, Unconfirmed, Unknown, Vanishing

_FEW_CASES, _BRIEF = 8, 20_000
PROVED, REFUTED = "proved", "refuted"


def shown(point: Sequence[mpq], names: Sequence[str] = (), *, exactly: bool = True) -> str:
    """A point that is only near the place in question is shown to twelve digits."""
    texts = [
        spelled_number(x) if exactly else format(mpfr(x, 53, context()), ".12g") for x in point
    ]
    if 0 < len(names) == len(point) <= 8 and names[0] != "x1":
        return ", ".join(f"{name} = {text}" for name, text in zip(names, texts, strict=True))
    return f"x = {texts[0]}" if len(point) == 1 else f"x = ({', '.join(texts)})"


def establish(proof: Proof, goals: Sequence[Goal], table: Sequence[Row] = TABLE) -> None:
    """Add lemmas for all the goals. If one is left open, a later one may still be refuted."""
    if not goals:
        return
    prover, budget = Scheduler(proof, table), proof.budget
    texts, is_glance = Counter(goal.text for goal in goals), table is GLANCE
    whole = {goal.text: goal for goal in goals if texts[goal.text] == 1}
    goals = [goal for goal in goals if proof.unproved(goal.hypotheses, goal.facts)]
    with suppress(Exhausted), budget.limited(budget.left // 4):
        for goal in () if is_glance else goals:
            budget.spend(prover.try_points(goal))
    goals, undecided = [part for goal in goals for part in prover.parts(goal)], None
    if not is_glance:
        goals, undecided = _after_linear_bounds(prover, goals)
        goals = _gathered(prover, goals)
    for goal in goals:
        try:
            with budget.limited(budget.left if goal is goals[-1] else budget.left * 7 // 8):
                prover.settle(goal, is_part=goal != whole.get(goal.text))
        except Open as failure:
            undecided = undecided or failure
            if budget.left <= 0 or is_glance:
                break
    if undecided is not None:
        is_part = undecided.goal != whole.get(undecided.goal.text)
        raise Unknown(reason(proof, undecided, is_part=is_part))


def _gathered(prover: Scheduler, goals: list[Goal]) -> list[Goal]:
    """Goals about a constructed network share their work if they differ only in an index."""
    groups: dict[object, list[Goal]] = {}
    for number, goal in enumerate(goals):
        key = number if goal.defining else (goal.text, goal.dimension, goal.hypotheses)
        groups.setdefault(key, []).append(goal)
    found = []
    for group in groups.values():
        whole = group[0]._replace(facts=[fact for goal in group for fact in goal.facts])
        found += [whole] if group[1:] and prover.profile(whole).is_constructed else group
    return found


def _after_linear_bounds(prover: Scheduler, goals: list[Goal]) -> tuple[list[Goal], Open | None]:
    """Goals about trained networks are tried together. Returns the goals for the schedule."""
    proof, budget = prover.proof, prover.budget
    ranks = [density(proof, goal) for goal in goals]
    least = Density.NONE if proof.single_precision else Density.DENSE
    chosen = [goal for goal, rank in zip(goals, ranks, strict=True) if rank >= least]
    is_huge = Density.HUGE in ranks
    if not (is_huge or chosen[1:] or (chosen and proof.single_precision)):
        return goals, None
    from .relaxation.tactic import prove_linear

    before, outcome = budget.left, "refuted"
    announce_attempt(proof, chosen[0], {}, "linear bounds", is_part=False)
    try:
        with budget.limited(budget.left * 15 // 16 if is_huge else budget.left // 32):
            prove_linear(proof, chosen, budget)
        outcome = "proved"
    except (Unknown, Rejected) as failure:
        outcome = f"failed: {failure}"
        if is_huge and isinstance(failure, Unknown):
            left = [goal for goal in chosen if proof.unproved(goal.hypotheses, goal.facts)]
            small = [g for g, rank in zip(goals, ranks, strict=True) if rank < Density.DENSE]
            return small, Open((left or chosen)[0], {"linear bounds": failure})
    finally:
        trace(0, "linear bounds", outcome, before - budget.left)
    return [goal for goal in goals if proof.unproved(goal.hypotheses, goal.facts)], None


def assume(proof: Proof, premise: Goal) -> None:
    """Prove a premise. A false one is the request's fault, not the claim's."""
    try:
        establish(proof, [premise])
    except (Counterexample, Vanishing) as failure:
        exact, names = isinstance(failure, Counterexample), () if premise.shown else premise.names
        place = f"{'at' if exact else 'near'} {shown(failure.points[0], names, exactly=exact)}"
        raise BadInput(f"the result needs that {premise.text}, which fails {place}") from None
    except Unknown:
        raise Unknown(f"could not decide whether {premise.text}") from None


def refute_at(goals: Goals, proof: Proof, point: Sequence[mpq]) -> str:
    """Record a witness, at the least precision that shows it."""
    refutable = goals.refutable
    for precision in (proof.precision, 4 * proof.precision, 2**13):
        for number, goal in enumerate(refutable):
            if fails_at(proof.terms, goal, list(point), precision):
                proof.data, proof.precision = {"fails": number, "x": write_point(point)}, precision
                return REFUTED
    raise Unconfirmed


def settle_goals(
    goals: Goals, proof: Proof, wanted: Sequence[Goal] | None = None, table: Sequence[Row] = TABLE
) -> str:
    """Prove the claim's goals, or the wanted ones among those that can be refuted."""
    try:
        establish(proof, goals.goals if wanted is None else wanted, table)
    except Counterexample as failure:
        return refute_at(goals, proof, failure.point)
    except Vanishing as zero:
        return _refute_on(goals, proof, sorted(zero.points))
    return PROVED


def _refute_on(goals: Goals, proof: Proof, segment: list[Point]) -> str:
    for number in range(len(goals.refutable)):
        proof.data = {"fails": number, "pole": list(map(write_point, segment))}
        with suppress(Rejected):
            refute(goals, proof.replayed())
            return REFUTED
    raise Unknown("a term seems to vanish, but that was not confirmed")


def show_hypotheses(emptiness: Sequence[Goal], proof: Proof) -> None:
    """Give a point that meets the hypotheses, or show that there is none, if either is found."""
    for case in emptiness[:1]:
        if _note_example([case], proof, next(points(proof.terms, case, 1))):
            return
    try:
        _try_small_points(emptiness, proof)
        with proof.budget.limited(proof.budget.left // 8):
            establish(proof, emptiness)
        proof.data["vacuous"] = True
    except Counterexample as found:
        _note_example(emptiness, proof, found.point)
    except NoProof:
        pass


def _note_example(cases: Sequence[Goal], proof: Proof, point: Point) -> bool:
    for number, case in enumerate(cases):
        if fails_at(proof.terms, case, point, proof.precision):
            proof.data["example"] = {"case": number, "x": write_point(point)}
            return True
    return False


def _try_small_points(emptiness: Sequence[Goal], proof: Proof) -> None:
    """Few samples meet an equation, and a proof that nothing does would be sought in vain."""
    prover = Scheduler(proof)
    for case in emptiness[:_FEW_CASES]:
        if (profile := prover.profile(case)).has_equations and profile.has_values:
            from .points.varieties import by_small_points

            with suppress(Unknown), proof.budget.limited(_BRIEF):
                by_small_points(prover, case)


def settle_claim(goals: Goals, proof: Proof, table: Sequence[Row] = TABLE) -> str:
    """`table` is for the verdict. The search for an example has all tactics."""
    if settle_goals(goals, proof, table=table) == REFUTED:
        return REFUTED
    if goals.emptiness is not None:
        show_hypotheses(goals.emptiness, proof)
    return PROVED
