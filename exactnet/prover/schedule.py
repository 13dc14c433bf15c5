"""Choosing a method for each goal. Any that fails leaves the goal to the next."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from ..claims.sequent import Goal
from ..kernel.arithmetic.numbers import ZERO
from ..kernel.errors import Rejected
from ..kernel.facts import Fact
from ..kernel.gates import GATES
from ..kernel.rules.steps import Lemma
from ..kernel.terms import Terms
from .cells.bends import DEFAULT_EFFORT
from .points.domain import ranges_of, solved
from .points.sampling import fails_at, try_points
from .probes import Outline, outline
from .proof.certificate import Proof
from .reductions.substitution import Boxing
from .relaxation.suitability import Suitability, allowance, suitability
from .smt.tactic import decide, is_piecewise_linear
from .tactic import Counterexample, NoProof, Unknown

_FEW_GATES = 24
# Adds lemmas for the goal, or raises NoProof.
Tactic = Callable[[Proof, Goal, int], object]


def establish(proof: Proof, goals: Sequence[Goal], effort: int = DEFAULT_EFFORT) -> None:
    """Add lemmas for all the goals. If one is left open, a later one may still be refuted."""
    goals = [goal for goal in goals if proof.unproved(goal.hypotheses, goal.facts)]
    for goal in () if proof.single_precision else goals:
        try_points(proof, goal)
    goals = [part for goal in goals for part in _parts(proof, goal)]
    goals = [goal for goal in goals if not _is_shown_by_calculus(proof, goal, effort)]
    goals, undecided = _after_linear_bounds(proof, goals, effort)
    for goal in _gathered(proof, goals):
        if goal.defining and len(goal.facts) > 2 and _outline(proof, goal).has_structure:
            with suppress(NoProof, Rejected), proof.tentatively():
                _by_brief_structure(proof, goal, effort)  # one pass through the stages serves all
        # A divisor is only meaningful once those inside it are known not to vanish.
        for facts in [[fact] for fact in goal.facts] if goal.defining else [goal.facts]:
            try:
                if facts := proof.unproved(goal.hypotheses, facts):
                    _attempt(proof, goal._replace(facts=facts), effort)
            except Unknown as failure:
                undecided = undecided or Unknown(f"could not decide whether {goal.text}: {failure}")
                effort //= 4
                break
    if undecided is not None:
        raise undecided


def structure_effort(proof: Proof, effort: int, gates: int) -> int:
    """Reading a large network is paid for apart. A time-out beyond a minute is used in full."""
    return effort * 8 * max(int(proof.seconds or 0), 60) // 60 + effort // 4000 * gates


def _outline(proof: Proof, goal: Goal) -> Outline:
    return outline(proof.terms, [fact.poly for fact in (*goal.hypotheses, *goal.facts)])


def _parts(proof: Proof, goal: Goal) -> list[Goal]:
    """Facts of different kinds may each need another method. A network's facts share their work."""
    if goal.defining or len(goal.facts) == 1 or _outline(proof, goal).gates > _FEW_GATES:
        return [goal]
    kinds: dict[object, list[Fact]] = {}
    for fact in goal.facts:
        relation = ">=" if fact.relation == ">" else fact.relation
        kinds.setdefault((relation, frozenset(proof.terms.gates([fact.poly]))), []).append(fact)
    return [goal._replace(facts=facts) for facts in kinds.values()]


def _is_shown_by_calculus(proof: Proof, goal: Goal, effort: int) -> bool:
    """A smooth identity, or a goal about two points, has no margin for any search to find."""
    is_equation = all(fact.relation == "=" for fact in goal.facts)
    if (is_equation or goal.dimension > 1) and _is_smooth(proof.terms, goal):
        with suppress(Unknown, Rejected), proof.tentatively():
            (_by_laws if is_equation else _by_slopes)(proof, goal, effort)
            return True
    return False


def _is_smooth(terms: Terms, goal: Goal) -> bool:
    """Whether it has a gate that takes irrational values."""
    return any(GATES[gate].slowness for gate in terms.gates(fact.poly for fact in goal.facts))


def _gathered(proof: Proof, goals: list[Goal]) -> list[Goal]:
    """Goals about a constructed network share their work if they differ only in an index."""
    groups: dict[object, list[Goal]] = {}
    for number, goal in enumerate(goals):
        key = number if goal.defining else (goal.text, goal.dimension, goal.hypotheses)
        groups.setdefault(key, []).append(goal)
    found = []
    for group in groups.values():
        whole = group[0]._replace(facts=[fact for goal in group for fact in goal.facts])
        found += [whole] if group[1:] and _outline(proof, whole).has_structure else group
    return found


def _after_linear_bounds(
    proof: Proof, goals: list[Goal], effort: int
) -> tuple[list[Goal], Unknown | None]:
    """Goals about trained networks are tried together. Returns the goals for other tactics."""
    ranks = [suitability(proof, goal) for goal in goals]
    least = Suitability.NONE if proof.single_precision else Suitability.FIRST
    chosen = [goal for goal, rank in zip(goals, ranks, strict=True) if rank >= least]
    if not chosen:
        return goals, None
    from .relaxation.tactic import prove_linear

    is_large = Suitability.ONLY in ranks
    try:
        prove_linear(proof, chosen, allowance(proof, effort if is_large else effort // 32))
    except Rejected:
        pass
    except Unknown as failure:
        if is_large:
            left = [goal for goal in chosen if proof.unproved(goal.hypotheses, goal.facts)]
            small = [g for g, rank in zip(goals, ranks, strict=True) if rank < Suitability.FIRST]
            return small, Unknown(f"could not decide whether {(left or chosen)[0].text}: {failure}")
    return [goal for goal in goals if proof.unproved(goal.hypotheses, goal.facts)], None


def _attempt(proof: Proof, goal: Goal, effort: int) -> None:
    reason = diagnosis = ""
    for tactic in _ordered(proof, goal):
        try:
            with proof.tentatively():
                tactic(proof, goal, effort)
            return
        except Counterexample as failure:
            precisions = (proof.precision, 4 * proof.precision, 2**13)
            if any(fails_at(proof.terms, goal, failure.point, bits) for bits in precisions):
                raise
            reason = "a suspected counterexample was not confirmed"
        except (Unknown, Rejected) as failure:
            reason = reason if tactic in (_by_positivity, _by_lifting, _by_slopes) else str(failure)
            diagnosis = reason if tactic is _by_structure else diagnosis
    raise Unknown(diagnosis or reason)


def _ordered(proof: Proof, goal: Goal) -> list[Tactic]:
    shape, tactics = _outline(proof, goal), _tactics(proof.terms, goal)
    if shape.is_deep:
        return [_by_structure, _by_positivity, _by_brief_covers]
    if suitability(proof, goal) in (Suitability.LAST, Suitability.FIRST):
        tactics.insert(len(tactics) - 1, _by_linear_bounds)
    if shape.has_structure:
        others: list[Tactic] = [
            partial(_with_less_effort, t) for t in tactics if t is not _by_simplex
        ]
        early: list[Tactic] = (
            [_by_brief_structure, others[-1]] if goal.dimension <= 2 and shape.depth else []
        )
        return [*early, _by_structure, *others[: len(others) - bool(early)]]
    if proof.offered or "bits" in proof.terms.gates(fact.poly for fact in goal.facts):
        return [_by_brief_structure, *tactics]
    return tactics


def _tactics(terms: Terms, goal: Goal) -> list[Tactic]:
    if is_piecewise_linear(terms, [fact.poly for fact in (*goal.hypotheses, *goal.facts)]):
        return [_by_simplex, _by_covers]
    ranges, others = ranges_of(goal)
    if all(fact.relation == "=" for fact in goal.facts) and _is_smooth(terms, goal):
        return [_by_positivity, _by_covers]
    if goal.dimension == 1 and len(list(solved(terms, others, 0))) == len(others):  # an interval
        has_floor = "floor" in terms.gates(fact.poly for fact in goal.facts)
        first: list[Tactic] = [_by_brief_simplex] if has_floor else []
        if ranges[0].finite or others:
            return [*first, _by_covers, _by_positivity, _by_lifting]
        return [*first, _by_brief_covers, _by_lifting, _by_covers, _by_positivity]
    sheared: list[Tactic] = [_by_sheared_covers] if others else []
    slopes: list[Tactic] = [] if _is_smooth(terms, goal) else [_by_slopes]  # or else it came first
    if all(ends.finite for ends in ranges):
        return [_by_brief_covers, _by_positivity, *slopes, _by_lifting, *sheared, _by_covers]
    return [_by_positivity, *slopes, _by_lifting, _by_brief_covers, *sheared, _by_covers]


def _with_less_effort(tactic: Tactic, proof: Proof, goal: Goal, effort: int) -> None:
    tactic(proof, goal, effort // 4)


def _by_structure(proof: Proof, goal: Goal, effort: int) -> None:
    from .deep.tactic import Prover

    prover = Prover(
        proof, structure_effort(proof, effort, _outline(proof, goal).gates), goal.dimension
    )
    prover.prove(Lemma(goal.hypotheses, goal.facts))


def _by_brief_structure(proof: Proof, goal: Goal, effort: int) -> None:
    _by_structure(proof, goal, effort // 8)


def _by_simplex(proof: Proof, goal: Goal, effort: int) -> None:
    try:
        decide(proof, [Lemma(goal.hypotheses, goal.facts)], 4 * effort)
    except Counterexample as failure:
        raise Counterexample(
            failure.point + [ZERO] * (goal.dimension - len(failure.point))
        ) from None


def _by_brief_simplex(proof: Proof, goal: Goal, effort: int) -> None:
    """A floor's definition may be all that is needed, whatever its argument is."""
    _by_simplex(proof, goal, effort // 256)


def _by_linear_bounds(proof: Proof, goal: Goal, effort: int) -> None:
    from .relaxation.tactic import prove_linear

    prove_linear(proof, [goal], allowance(proof, effort // 2))


def _by_positivity(proof: Proof, goal: Goal, _: int) -> None:
    from .algebra.positivity import prove_positivity

    prove_positivity(proof, goal)


def _by_laws(proof: Proof, goal: Goal, _: int) -> None:
    from .algebra.identities import prove_identities

    prove_identities(proof, goal.facts)


def _by_slopes(proof: Proof, goal: Goal, effort: int) -> None:
    from .reductions.derivative import prove_by_slopes

    if effort < DEFAULT_EFFORT // 8:  # a slope's slope is the last that is tried
        raise Unknown("the search ran out of effort")
    # A smooth goal comes here before covers, which are quicker where it is merely 0 on a face.
    any_bound = not _is_smooth(proof.terms, goal)
    prove_by_slopes(proof, goal, lambda g: establish(proof, [g], effort // 4), any_bound=any_bound)


def _by_lifting(proof: Proof, goal: Goal, effort: int) -> None:
    from .reductions.generalise import prove_by_lifting

    prove_by_lifting(proof, goal, effort // 64)


def _by_covers(proof: Proof, goal: Goal, effort: int) -> None:
    Boxing(proof, effort).prove(goal)


def _by_brief_covers(proof: Proof, goal: Goal, effort: int) -> None:
    Boxing(proof, effort // 64).prove(goal)


def _by_sheared_covers(proof: Proof, goal: Goal, effort: int) -> None:
    Boxing(proof, effort // 8, shear=True).prove(goal)
