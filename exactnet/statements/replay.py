"""From a certificate's bytes to a verdict. This is the only source of "proved" and "refuted"."""

from dataclasses import dataclass

from ..claims.evidence import Evidence, Measured
from ..kernel import limits
from ..kernel.document import parse_json, read_list, read_object, read_text
from ..kernel.errors import at, quoted, require
from ..kernel.graph import Graph
from ..kernel.work import metered, part
from .claim import Claim, Witness
from .given import Given
from .registry import STATEMENTS

FORMAT = "exactnet-certificate/1"
_KEYS = ("format", "id", "parameters", "verdict", "network", "proof")
_PROOF_KEYS = ("precision", "graphs", "terms", "lemmas", "data")


@dataclass(frozen=True)
class Finding:
    id: str
    parameters: dict[str, str]
    verdict: str
    claim: Claim
    graphs: dict[str, Graph]  # the networks that the parameters name, by digest
    assumes: list[str]
    measured: Measured
    witness: Witness | None


def state(result_id: str, given: Given) -> Claim:
    require(result_id in STATEMENTS, f"unknown result {quoted(result_id)}")
    claim = STATEMENTS[result_id](given)
    unread = given.unread()
    require(not unread, f"{result_id} does not take {quoted(unread[0])} here" if unread else "")
    return claim


def replay(certificate: bytes) -> Finding:
    """Raises Rejected unless the certificate shows its verdict."""
    with metered(len(certificate)):
        return _replay(parse_json(certificate))


def _replay(document: object) -> Finding:
    known = isinstance(document, dict) and document.get("format") == FORMAT
    require(known, f"not a certificate in the format {FORMAT}")
    fields = read_object(document, _KEYS)
    proof = read_object(fields["proof"], _PROOF_KEYS)
    with at("network"), part(limits.ALGEBRA_WORK_PER_BYTE):
        network = None if fields["network"] is None else Graph.read(fields["network"])
        attached = [Graph.read(item) for item in read_list(proof["graphs"])]
    require(isinstance(fields["parameters"], dict), "the parameters must be an object")
    texts = {name: read_text(text) for name, text in fields["parameters"].items()}
    if network is not None and any("sha256:" in text for text in texts.values()):
        attached.append(network)

    result_id, given = read_text(fields["id"]), Given(texts, {g.digest: g for g in attached})
    claim = state(result_id, given)
    with part(limits.CLAIM_WORK_PER_BYTE):
        claim.about(network)
    with part(limits.ALGEBRA_WORK_PER_BYTE):
        evidence = Evidence(claim.terms, claim.nodes, proof)
    for hypothesis in claim.hypotheses:
        evidence.require(hypothesis)
    verdict, witness = read_text(fields["verdict"]), None
    if verdict == "refuted":
        witness, measured = claim.refute(evidence)
    else:
        require(verdict == "proved", "a verdict is proved or refuted")
        measured = claim.confirm(evidence)
    evidence.finish()
    return Finding(
        result_id,
        given.parameters,
        verdict,
        claim,
        given.graphs,
        evidence.assumes,
        measured,
        witness,
    )
