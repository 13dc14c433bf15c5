"""From a certificate's bytes to a verdict. This is the only source of "proved" and "refuted"."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from ..claims import checker
from ..claims.claim import VERSION, Claim
from ..claims.evidence import Evidence
from ..claims.goals import Goals
from ..kernel import limits
from ..kernel.document import parse_json, read_list, read_object, read_text
from ..kernel.errors import at, quoted, require
from ..kernel.graph import Graph
from ..kernel.work import metered, part
from . import own
from .given import Given

FORMAT = "exactnet-certificate/3"
FORMATS = {FORMAT: VERSION, "exactnet-certificate/2": 2, "exactnet-certificate/1": 1}
KEYS = ("format", "id", "parameters", "verdict", "network", "proof")
OWN = ("claim", "error", "best")  # the ids of users' own questions
PROOF_KEYS = ("precision", "graphs", "terms", "lemmas", "data")
Respelling = Callable[[dict[str, str]], dict[str, str]]


@dataclass(frozen=True)
class Finding:
    id: str
    verdict: str
    given: Given
    goals: Goals
    evidence: Evidence


def state(result_id: str, given: Given) -> Claim:
    statements: dict[str, Callable[[Given], Claim]] = {"claim": own.claim, "error": own.error}
    if result_id == "best":
        from .best import best

        statements = {"best": best}
    elif result_id not in OWN:  # a user's own claim rests on neither paper's code
        from . import floor_relu, rational

        statements = floor_relu.STATEMENTS | rational.STATEMENTS
    require(result_id in statements, f"unknown result {quoted(result_id)}")
    claim = statements[result_id](given)
    unread = given.unread()
    require(not unread, f"{result_id} does not take {quoted(unread[0])} here" if unread else "")
    return claim if claim.version == given.version else replace(claim, version=given.version)


def stated(result_id: str, given: Given) -> tuple[Claim, Given]:
    """The claim, and what has been read for it. Neither may be changed, as they may be shared."""
    if result_id in ("claim", "error") and given.is_text:
        return from_texts(result_id, frozenset(given.texts.items()), given.version)
    return state(result_id, given), given


@lru_cache(maxsize=1)  # a request is replayed straight after it was read
def from_texts(
    result_id: str, texts: frozenset[tuple[str, str]], version: int
) -> tuple[Claim, Given]:
    given = Given(dict(sorted(texts)), {}, None, version)
    with metered(sum(len(text) for _, text in texts)):  # so no count depends on what ran before
        return state(result_id, given), given


def replay(certificate: bytes, respell: Respelling = dict, *, lazily: bool = False) -> Finding:
    """Raises Rejected unless the certificate shows its verdict.

    Formats 1 and 2 hold parameters as they were typed. `respell` puts them in the printed grammar.
    It need not be trusted, since the claim is printed from the texts that it gives.
    With `lazily`, the L1 error is left to `evidence.pending`.
    """
    with metered(len(certificate)):
        finding = _replay(parse_json(certificate), respell)
    if not lazily:
        finding.evidence.measure_pending()
    return finding


def _replay(document: object, respell: Respelling) -> Finding:
    version = document.get("format") if isinstance(document, dict) else None
    known = isinstance(version, str) and version in FORMATS
    require(known, f"not a certificate in the format {' or '.join(FORMATS)}")
    fields = read_object(document, KEYS)
    proof, verdict = read_object(fields["proof"], PROOF_KEYS), read_text(fields["verdict"])
    require(verdict in ("proved", "refuted"), "a verdict is proved or refuted")
    with at("network"), part(limits.ALGEBRA_WORK_PER_BYTE):
        subject = None if fields["network"] is None else Graph.read(fields["network"])
        attached = [Graph.read(item) for item in read_list(proof["graphs"])]
    require(isinstance(fields["parameters"], dict), "the parameters must be an object")
    texts = {name: read_text(text) for name, text in fields["parameters"].items()}
    if FORMATS[fields["format"]] < 3:
        texts = respell(texts)
    if subject is not None and any("sha256:" in text for text in texts.values()):
        attached.append(subject)

    result_id = read_text(fields["id"])
    given = Given(texts, {g.digest: g for g in attached}, subject, FORMATS[fields["format"]])
    claim, given = stated(result_id, given)
    require((subject is None) == (claim.subject is None), "a network is missing, or is not wanted")
    require(subject == claim.graph, "the network is not the one that the claim names")
    goals_hold = (verdict == "proved") != claim.is_denied
    data = proof["data"] if result_id == "claim" and isinstance(proof["data"], dict) else {}
    if not goals_hold and "instance" in data:
        claim = checker.pinned(claim, data.pop("instance"))
    allowance = part(2 * limits.CLAIM_WORK_PER_BYTE, limits.CLAIM_WORK)
    if "expanded" in data:
        require(data.pop("expanded") is True, "expanded is true, or is left out")
        claim, allowance = claim.multiplied_out(), part(0, limits.EXPANDED_CLAIM_WORK)
    with allowance:
        goals = Goals(claim)
    evidence = Evidence(goals.terms, goals.nodes, proof)
    confirm, refute = checker.confirm, checker.refute
    if goals.cases is not None:
        from .measured import confirm, refute
    (confirm if goals_hold else refute)(goals, evidence)
    evidence.finish()
    return Finding(result_id, verdict, given, goals, evidence)
