"""From a claim's goals to a verdict and the data that it needs. Nothing here knows a paper."""

from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import context, mpfr, mpq

from ..claims.checker import refute
from ..claims.goals import Goals
from ..claims.sequent import Goal
from ..claims.wording import spelled_number
from ..errors import BadInput
from ..kernel.errors import Rejected
from .cells.bends import DEFAULT_EFFORT
from .points.geometry import Point
from .points.sampling import fails_at
from .proof.certificate import Proof, write_point
from .schedule import establish
from .tactic import Counterexample, NoProof, Unconfirmed, Unknown, Vanishing

PROVED, REFUTED = "proved", "refuted"


def shown(point: Sequence[mpq], names: Sequence[str] = (), *, exactly: bool = True) -> str:
    """A point that is only near the place in question is shown to twelve digits."""
    texts = [
        spelled_number(x) if exactly else format(mpfr(x, 53, context()), ".12g") for x in point
    ]
    if 0 < len(names) == len(point) <= 8 and names[0] != "x1":
        return ", ".join(f"{name} = {text}" for name, text in zip(names, texts, strict=True))
    return f"x = {texts[0]}" if len(point) == 1 else f"x = ({', '.join(texts)})"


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


def settle_goals(goals: Goals, proof: Proof, wanted: Sequence[Goal] | None = None) -> str:
    """Prove the claim's goals, or the wanted ones among those that can be refuted."""
    try:
        establish(proof, goals.goals if wanted is None else wanted)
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
    try:
        establish(proof, emptiness, DEFAULT_EFFORT // 8)
        proof.data["vacuous"] = True
    except Counterexample as found:
        for number, case in enumerate(emptiness):
            if fails_at(proof.terms, case, found.point, proof.precision):
                proof.data["example"] = {"case": number, "x": write_point(found.point)}
                return
    except NoProof:
        pass


def settle_claim(goals: Goals, proof: Proof) -> str:
    if settle_goals(goals, proof) == REFUTED:
        return REFUTED
    if goals.emptiness is not None:
        show_hypotheses(goals.emptiness, proof)
    return PROVED
