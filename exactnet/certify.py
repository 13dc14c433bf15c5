"""From a request to a replayed result, in this process."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from .claims.goals import Goals
from .collector import collect_if_much, collector_paused
from .enclosure import Enclosure
from .errors import InvalidCertificate
from .kernel.document import write_json
from .kernel.errors import Rejected
from .kernel.graph import Graph
from .prover.proof.certificate import Proof
from .prover.reasons import announce
from .prover.schedule import GLANCE
from .prover.tactic import Budget, NoProof, Unknown
from .prover.verdict import PROVED, REFUTED, assume, settle_claim
from .request import Request, lowered
from .result import Result
from .statements.replay import FORMAT, OWN

_GLANCE = 400_000  # effort
_ROUGH = (("1", 500_000), ("1/100", 6_000_000))  # (tolerance, effort)


@collector_paused()
def certificate(
    request: Request, effort: int | None = None, *, extras: bool = True, hasty: bool = False
) -> bytes:
    """Search for a proof or a refutation. The bytes mean nothing until they are replayed.

    `effort` and `extras` (the L1 error and the nearest pole) concern `error`. A `hasty` search for
    `best` leaves it to the replay to find out whether it has overlooked a peak.
    """
    if request.id not in OWN:
        from .catalog.entry import Attempt
        from .catalog.index import CATALOG

        attempt = Attempt(request.id, request.given(), request.network)
        verdict = CATALOG[request.id].method(attempt)
        goals, proof = attempt.goals, attempt.proof
    elif request.id == "best":
        from .prover.competitors.best import approximate

        budget = Budget(effort) if effort else Budget.for_claim(0, request.seconds)
        parameters, subject, proof = approximate(
            request.claim(), request.parameters, request.graphs, budget, hasty=hasty
        )
        return _written(replace(request, parameters=parameters), "proved", subject, proof)
    elif found := _at_a_glance(request):
        return found
    else:
        goals = request.goals()
        proof = Proof(goals.terms)
        proof.name_nodes(goals.nodes)
        proof.budget = Budget.for_claim(len(goals.terms.atoms), request.seconds)
        proof.single_precision = request.single_precision
        if request.id == "error":
            from .prover.supremum.error import measure_error
            from .prover.supremum.poles import more_limits

            if points := more_limits(goals, proof):
                request = replace(request, parameters=request.parameters | {"limits": points})
                return certificate(request, effort, extras=extras)
            _prepare(request, goals, proof)
            with proof.budget.limited(effort or proof.budget.left):
                verdict = measure_error(goals, proof, extras=extras)
        else:
            goals, proof, verdict = _settled(request, goals, proof)
    return _written(request, _as_claimed(goals, verdict), goals.claim.graph, proof)


def _as_claimed(goals: Goals, verdict: str) -> str:
    """The claim's verdict, from that of its goals."""
    return {PROVED: REFUTED, REFUTED: PROVED}[verdict] if goals.claim.is_denied else verdict


def _written(request: Request, verdict: str, subject: Graph | None, proof: Proof) -> bytes:
    announce("had ended its search, but the kernel had not replayed the certificate")
    return write_json(
        {
            "format": FORMAT,
            "id": request.id,
            "parameters": request.parameters,
            "verdict": verdict,
            "network": subject and subject.write(),
            "proof": proof.write([g.write() for g in request.graphs.values() if g != subject]),
        }
    )


def _at_a_glance(request: Request) -> bytes | None:
    """Multiplied out, a polynomial has no gate to unfold. A long search needs its gates, though."""
    if (goals := request.expanded_goals()) is None:
        return None
    proof = Proof(goals.terms)
    proof.budget, proof.single_precision = Budget(_GLANCE), request.single_precision
    try:
        _prepare(request, goals, proof)
        verdict = settle_claim(goals, proof, GLANCE)
    except (Unknown, Rejected):
        return None
    if verdict == REFUTED and goals.claim.scope == "all-parameters":
        return None  # the least counters are wanted
    if goals.emptiness is not None and not proof.data:
        return None  # and so is an example, or a proof that there is none
    proof.data["expanded"] = True
    return _written(request, _as_claimed(goals, verdict), None, proof)


@collector_paused()
def settle_at_a_glance(request: Request) -> Result | None:
    """What `settle` would give, if that takes so little effort that it needs no time-out."""
    with suppress(InvalidCertificate):
        if data := _at_a_glance(request):
            return judged(request, data)
    return None


def _settled(request: Request, goals: Goals, proof: Proof) -> tuple[Goals, Proof, str]:
    """A claim with counters is refuted in one of its instances, which has a proof of its own."""
    terms = goals.terms
    if goals.cases is not None:
        from .prover.competitors.measured import settle_measured

        _prepare(request, goals, proof)
        return settle_measured(goals, proof, lowered)
    if not (terms.recursions or terms.sequences or goals.claim.scope == "all-parameters"):
        _prepare(request, goals, proof)
        return goals, proof, settle_claim(goals, proof)
    from .prover.induction.instances import Instances

    instances = Instances(goals, proof.budget, partial(lowered, charge=proof.budget.spend))
    instances.check_premises()
    is_opaque = bool(terms.recursions or terms.sequences)  # so no tactic can try a point
    if is_opaque and (found := instances.by_sampling()):
        return *found, REFUTED
    try:
        with proof.budget.limited(proof.budget.left * 3 // 4):
            _prepare(request, goals, proof)
            verdict = settle_claim(goals, proof)
    except Unknown as failure:
        if found := instances.by_proving() or instances.at_suspects(proof.suspects):
            return *found, REFUTED
        raise Unknown(f"{failure}{instances.summary()}") from None
    if verdict != REFUTED and is_opaque and proof.data.keys().isdisjoint(("example", "vacuous")):
        proof.data |= instances.example()
    found = instances.by_sampling() if verdict == REFUTED else None  # at lesser counters
    return *(found or (goals, proof)), verdict


def _prepare(request: Request, goals: Goals, proof: Proof) -> None:
    proof.meanings = goals.interpreter.meanings
    if request.using:
        from .using import offer_lemmas

        offer_lemmas(request, goals, proof)
    for premise in goals.premises:
        assume(proof, premise)


def unknown(request: Request, reason: str, bounds: Result | None = None) -> Result:
    """No verdict. `bounds` is a replayed result with the best enclosure of the error so far."""
    blank = Result.undecided(request.id, request.parameters, request.claim(), reason)
    if bounds is None:
        return blank
    if request.id == "best":
        return replace(bounds, verdict="unknown", reason=reason)
    measured = dict(bounds.measured)
    if isinstance(rough := measured.pop("sup_error", None), Enclosure):
        measured |= {"error_lower_bound": rough.lower, "error_upper_bound": rough.upper}
    found = replace(blank, measured=measured, worst=bounds.worst, variables=bounds.variables)
    if "bound" in request.parameters:  # the certificate would say "proved", of a looser claim
        return found
    return replace(found, certificate=bounds.certificate, finding=bounds.finding)


def judged(request: Request, data: bytes) -> Result:
    """Replay a certificate made for this request. Rough bounds on an error leave it unknown."""
    collect_if_much()
    result = Result.replayed(data)
    finding = result.finding
    about = finding is not None and request.network in (None, finding.goals.claim.graph)
    # The search finds where a target needs its limit, and the statement then says so.
    asked = {name: text for name, text in result.parameters.items() if name != "limits"}
    if (result.id, asked) != (request.id, request.parameters) or not about:
        raise InvalidCertificate("the certificate answers another request")
    if (
        request.id == "error"
        and "bound" not in request.parameters
        and "error_upper_bound" in result.measured
    ):
        return unknown(request, "the error was not enclosed to the tolerance asked for", result)
    if request.id == "best" and not _is_tight(result):
        reason = "the least error was not enclosed to the tolerance asked for"
        return replace(result, verdict="unknown", reason=reason)
    return result


def _is_tight(best: Result) -> bool:
    """Rounded coefficients leave a gap, and so does a target that only irrational ones reach."""
    lower, upper = best.measured["best_error"]
    tolerance = best.finding.goals.tolerance if best.finding else 0
    is_small = not lower and upper * 2**200 <= 1
    return bool("round" in best.parameters or is_small or upper - lower <= tolerance * lower)


def rough_bounds(request: Request, keep: Callable[[bytes], object]) -> None:
    """Hand over ever better certificates for the size of a user's error, whatever the bound."""
    parameters = {name: text for name, text in request.parameters.items() if name != "bound"}
    for tolerance, effort in _ROUGH:
        with suppress(NoProof, Rejected):
            loose = replace(request, parameters={**parameters, "tolerance": tolerance})
            keep(certificate(loose, effort, extras=False))


@collector_paused()
def settle(request: Request) -> Result:
    """Prove or refute. Whatever stops the search or the replay gives "unknown"."""
    try:
        with suppress(InvalidCertificate):
            if request.id == "best":
                return judged(request, certificate(request, hasty=True))
        return judged(request, certificate(request))
    except (NoProof, Rejected) as failure:
        reason = str(failure) or "no tactic succeeded"
    except InvalidCertificate as failure:
        reason = f"the kernel did not accept the proof that was found ({failure})"
    found: list[bytes] = []
    if request.id in ("error", "best"):
        rough_bounds(request, found.append)
    for data in reversed(found):
        with suppress(InvalidCertificate):
            bounds = Result.replayed(data)
            return unknown(request, reason, bounds if bounds.verdict == "proved" else None)
    return unknown(request, reason)
