"""From a request to a replayed result."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from .catalog.entry import take_network
from .catalog.index import CATALOG
from .collector import collector_paused
from .errors import InvalidCertificate
from .kernel.document import write_json
from .kernel.errors import Rejected
from .prover.bends import DEFAULT_EFFORT
from .prover.error import measure_error
from .prover.outcomes import NoProof
from .prover.proof import Proof
from .request import Request, catalog_request, error_request
from .result import Enclosure, Result
from .statements.error import ErrorClaim
from .statements.replay import FORMAT

_ROUGH = (("1", 20_000), ("1/100", DEFAULT_EFFORT // 8))  # (tolerance, effort)


@collector_paused()
def certificate(request: Request, effort: int = DEFAULT_EFFORT, *, extras: bool = True) -> bytes:
    """Search for a proof or a refutation. The bytes mean nothing until they are replayed.

    `effort` and `extras` (the L1 error and the nearest pole) concern a user's own claim.
    """
    claim = request.claim()
    proof = Proof(claim.terms)
    if isinstance(claim, ErrorClaim):
        take_network(claim, proof, claim.subject)
        verdict = measure_error(claim, proof, effort, extras=extras)
    else:
        verdict = CATALOG[request.id].method(claim, proof, request.network)
    attached = [graph.write() for graph in request.graphs.values() if graph != claim.graph]
    return write_json(
        {
            "format": FORMAT,
            "id": request.id,
            "parameters": request.parameters,
            "verdict": verdict,
            "network": claim.graph and claim.graph.write(),
            "proof": proof.write(attached),
        }
    )


def unknown(request: Request, reason: str, bounds: Result | None = None) -> Result:
    """No verdict. `bounds` is a replayed result with the best enclosure of the error so far."""
    claim = request.claim()
    blank = Result(
        request.id, request.parameters, "unknown", claim.scope, claim.text, reason=reason
    )
    if bounds is None:
        return blank
    measured = dict(bounds.measured)
    if isinstance(rough := measured.pop("sup_error", None), Enclosure):
        measured |= {"error_lower_bound": rough.lower, "error_upper_bound": rough.upper}
    kept = {name: getattr(bounds, name) for name in ("worst", "certificate", "finding")}
    return replace(blank, measured=measured, **kept)


def judged(request: Request, data: bytes) -> Result:
    """Replay a certificate made for this request. Rough bounds on an error leave it unknown."""
    result = Result.replayed(data)
    about = result.finding is not None and request.network in (None, result.finding.claim.graph)
    if (result.id, result.parameters) != (request.id, request.parameters) or not about:
        raise InvalidCertificate("the certificate answers another request")
    if (
        request.id == "error"
        and "bound" not in request.parameters
        and "error_upper_bound" in result.measured
    ):
        return unknown(request, "the error was not enclosed to the tolerance asked for", result)
    return result


def rough_bounds(request: Request, keep: Callable[[bytes], object]) -> None:
    """Hand over ever better certificates for the size of a user's error, whatever the bound."""
    parameters = {name: text for name, text in request.parameters.items() if name != "bound"}
    for tolerance, effort in _ROUGH:
        with suppress(NoProof, Rejected):
            loose = replace(request, parameters={**parameters, "tolerance": tolerance})
            keep(certificate(loose, effort, extras=False))


def settle(request: Request) -> Result:
    """Prove or refute, in this process. Whatever stops the search or the replay gives "unknown"."""
    try:
        return judged(request, certificate(request))
    except (NoProof, Rejected) as failure:
        reason = str(failure) or "no tactic succeeded"
    except InvalidCertificate as failure:
        reason = f"the kernel did not accept the proof that was found ({failure})"
    found: list[bytes] = []
    if request.id == "error":
        rough_bounds(request, found.append)
    for data in reversed(found):
        with suppress(InvalidCertificate):
            bounds = Result.replayed(data)
            return unknown(request, reason, bounds if bounds.verdict == "proved" else None)
    return unknown(request, reason)


def check(result_id: str, /, network: object = None, **parameters: object) -> Result:
    """Check one result of the catalogue, for our network or for the given one.

    >>> result = check("floor-relu/lemma-3.2", N=3, L=2)
    >>> result.verdict, result.network("357/512", 1)
    ('proved', mpq(1,1))
    """
    return settle(catalog_request(result_id, parameters, network))


def error(
    approximant: object,
    target: object,
    domain: object,
    bound: object = None,
    *,
    relative: bool = False,
    tolerance: object = None,
) -> Result:
    """Enclose the sup error on a box or, given `bound`, prove or refute that it is at most that.

    >>> print(*error("x", "x^2", "[0,1]").measured["sup_error"])
    1/4 1/4
    """
    return settle(
        error_request(approximant, target, domain, bound, relative=relative, tolerance=tolerance)
    )
