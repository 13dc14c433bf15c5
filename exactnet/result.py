"""What a check found. A verdict of proved or refuted is only ever made from a replay."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import add
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

from gmpy2 import mpq

from .claims.approach import Towards
from .claims.checker import PERHAPS_VACUOUS, VACUOUS
from .claims.claim import Claim, SupError
from .claims.evidence import Evidence, Measured, Witness, Worst, shortened
from .claims.quantifiers import LONG_FORMULA
from .claims.syntax import ForAll
from .collector import collector_paused
from .coq.coverage import Coverage, coverage
from .deferred import Deferred
from .enclosure import Enclosure as Enclosure
from .errors import BadInput, InvalidCertificate
from .failing import Failing, failing, sentence
from .files import PathLike, read_bytes
from .kernel import limits
from .kernel.arithmetic.interval import Interval
from .kernel.errors import Rejected
from .kernel.evaluation import evaluate
from .kernel.graph import Graph
from .outputs import CERTIFICATE, write
from .reader.text import saved
from .statements.replay import Finding, replay

if TYPE_CHECKING:
    from .network.network import Network
    from .request import Request

Verdict = Literal["proved", "refuted", "unknown"]
_JSON_FIELDS = (
    *("id", "name", "parameters", "verdict", "scope", "statement", "assumes", "networks"),
    *("claimed", "measured", "variables", "witness", "worst", "example", "reason"),
    *("vacuous", "failing", "families", "machine_checked"),
    *("formula", "coefficients", "alternation"),
)
_NO_POLES = "the class holds only functions with no pole, even between the intervals"


class NetworkSummary(TypedDict):
    digest: str
    gates: list[str]
    inputs: int
    outputs: int
    width: int
    depth: int
    size: int
    layered: bool
    layered_width: int  # the most gates in a layer, together with the values that pass it by


@dataclass(frozen=True)
class Result:
    """What the kernel found. It is true, as a condition, only if the verdict is "proved".

    `witness` has `x`, or at a pole `pole`: an interval for one input, and otherwise the two ends
    of a segment. For an unbounded error it has `towards`. `worst` is a point at which the sup error
    is reached or approached, and `example` one that meets the hypotheses. A point that is only
    approached may be `math.inf` or its negative. `variables` names the coordinates of those points.
    """

    id: str
    parameters: dict[str, str]
    verdict: Verdict
    scope: str
    statement: str
    assumes: list[str] = field(default_factory=list)
    claimed: dict[str, mpq] = field(default_factory=dict)  # the most that each size may be
    measured: dict[str, Any] = field(default_factory=dict)  # each is an mpq or an Enclosure
    witness: dict[str, Any] | None = None
    worst: dict[str, Any] | None = None
    reason: str | None = None  # why it is refuted or unknown; if proved, a caveat such as vacuity
    example: dict[str, Any] | None = None
    variables: list[str] = field(default_factory=list)
    networks: dict[str, NetworkSummary] = field(default_factory=dict)
    certificate: bytes | None = field(default=None, repr=False)
    finding: Finding | None = field(default=None, repr=False, compare=False)
    request: Request | None = field(default=None, repr=False, compare=False)  # if it had lemmas
    failing: list[Failing] = field(default_factory=list)  # at the witness, with their sides
    families: dict[str, list[str]] = field(default_factory=dict)  # the gates of each
    # Of a best approximant, or of the competitor that was found: an expression that `error` reads,
    # and `numerator` and `denominator`, or `breakpoints` and `pieces`, each with the lowest first.
    formula: str | None = field(default=None, repr=False)
    coefficients: dict[str, Any] | None = field(default=None, repr=False)
    # The points at which the lower bound for a class alternates, if the proof lists them.
    alternation: list[mpq] = field(default_factory=list, repr=False)

    @staticmethod
    def replayed(certificate: bytes) -> Result:
        typed: dict[str, str] = {}  # the parameters of an older format that are spelled otherwise

        def respell(parameters: dict[str, str]) -> dict[str, str]:
            found = saved(parameters)
            typed.update((n, " ".join(t.split())) for n, t in parameters.items() if t != found[n])
            return found

        try:
            with collector_paused():
                finding = replay(certificate, respell, lazily=True)
        except Rejected as error:
            raise InvalidCertificate(str(error)) from None
        claim, evidence = finding.goals.claim, finding.evidence
        witness, worst = evidence.witness, evidence.worst
        example = None if evidence.example is None else {"x": evidence.example}
        reason = witness.reason if witness else evidence.remark
        failed = failing(finding)
        if failed and reason == f"it is false that {LONG_FORMULA}":
            reason = "; ".join(map(sentence, failed))
        if claim.is_denied:
            example, witness = _example(witness) if witness else None, None
            reason = None if example else "no point meets the formula"
        measures = (measure for case in finding.goals.cases or () for measure in case.measures)
        is_limited = any(measure.forbids_poles_in_gaps for measure in measures)
        if is_limited and not (evidence.witness or evidence.remark):
            reason = "; ".join(filter(None, [reason, _NO_POLES]))
        found = Result(
            finding.id,
            finding.given.parameters | typed,
            "proved" if finding.verdict == "proved" else "refuted",
            claim.scope,
            claim.text,
            list(evidence.table.cited),
            {name: mpq(n) for name, n in claim.subject.limits.items()} if claim.subject else {},
            _measured(evidence),
            _witness(witness, evidence.towards) if witness else None,
            _worst(worst, evidence.towards) if worst else None,
            reason,
            example,
            list(evidence.names),
            _summaries(claim),
            certificate,
            finding,
            failing=failed,
            families={n: sorted(gates) for n, gates in finding.goals.interpreter.families.items()},
        )
        return (
            _with_member(found, finding)
            if evidence.competitor or finding.id == "best" or evidence.alternations
            else found
        )

    @staticmethod
    def undecided(result_id: str, parameters: dict[str, str], claim: Claim, reason: str) -> Result:
        blank = Result(result_id, parameters, "unknown", claim.scope, claim.text, reason=reason)
        return replace(blank, networks=_summaries(claim))

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __getstate__(self) -> dict[str, Any]:
        """The kernel's working state cannot be pickled, so it is made again by a replay."""
        return vars(self) | {"finding": self.finding is not None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        data = state["certificate"] if state["finding"] else None
        vars(self).update(state, finding=Result.replayed(data).finding if data else None)

    @property
    def vacuous(self) -> bool | None:
        """Whether it is proved only because nothing meets the hypotheses. None means perhaps."""
        return None if self.reason == PERHAPS_VACUOUS else self.reason == VACUOUS

    @property
    def name(self) -> str:
        """The name that its author gave a claim; or else the id."""
        return self.parameters["name"] if self.id == "claim" else self.id

    @property
    def machine_checked(self) -> dict[str, Coverage | None]:
        """What Coq proves of each assumed theorem, and of a paper's result. None means nothing."""
        names = [*self.assumes, self.id] if "/" in self.id else self.assumes
        return {name: coverage(name) for name in names}

    @cached_property
    def network(self) -> Network | Any:  # Any stands for None, so that users need not narrow it
        from .network.network import Network

        claim = self.finding.goals.claim if self.finding else Claim(())
        own = list(claim.networks.values()) if self.id == "claim" else []
        graph = own[0] if len(own) == 1 else claim.graph
        graph = graph or (self.finding.evidence.competitor if self.finding and not own else None)
        return Network.from_flat(graph) if graph else None

    def roles(self, network: Network) -> list[str]:
        """What this network is to the claim: nothing, if the certificate does not hold it."""
        if self.finding is None:
            return []
        claim, digest = self.finding.goals.claim, network.flat.digest
        if self.id == "claim":
            return [
                f"the network {n}" for n, own in self.networks.items() if own["digest"] == digest
            ]
        named = [name for name, text in self.parameters.items() if digest in text]
        if self.id in ("error", "best"):
            named += ["approximant"] if self.id == "best" and claim.graph == network.flat else []
            return [f"the {name}" for name in named]
        checked = ["the network that was checked"] if claim.graph == network.flat else []
        return checked + [f"the parameter {name}" for name in named]

    def is_about(self, network: Network) -> bool:
        """Whether the certificate holds this network, in any role."""
        return bool(self.roles(network))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the certificate. Only another certificate is replaced, unless `overwrite`."""
        if self.certificate is None:
            raise BadInput("an unknown result has no certificate to save")
        write(path, self.certificate, CERTIFICATE, overwrite=overwrite)

    def to_json(self) -> dict[str, Any]:
        """The fields, with every number as an exact string."""
        return {name: _plain(getattr(self, name)) for name in _JSON_FIELDS}

    def _repr_html_(self) -> str:
        """What Jupyter shows: the verdict, the statement, the numbers and the figures."""
        from .report.notebook import notebook_html

        return notebook_html(self)


def verify(path: PathLike) -> Result:
    """Replay a certificate file. Raises InvalidCertificate unless the kernel accepts it."""
    return Result.replayed(read_bytes(path, limits.FILE_BYTES))


def _measured(evidence: Evidence) -> dict[str, Any]:
    def figures(measured: Measured) -> dict[str, Any]:
        return {
            name: Enclosure(value.low, value.high) if isinstance(value, Interval) else mpq(value)
            for name, value in measured.items()
        }

    known, pending = figures(evidence.measured), evidence.pending
    return Deferred.of(known, "l1_error", lambda: figures(pending())) if pending else known


def _with_member(result: Result, finding: Finding) -> Result:
    from .network.approximants import coefficients, formula

    evidence, claim, networks = finding.evidence, finding.goals.claim, dict(result.networks)
    points = (
        evidence.alternations[0].points
        if len(finding.goals.cases or ()) < 2 and evidence.alternations
        else []
    )
    if (graph := evidence.competitor or claim.graph) is None:
        return replace(result, alternation=points)
    statement = claim.conditions[0]
    if isinstance(statement, ForAll) and statement.competitor:
        from .network.competitor import Competitor

        (summary,) = _summaries(Claim((), {"": graph})).values()
        networks[statement.competitor.name.text] = cast(Any, Competitor.of(graph, summary))
    name = statement.variables[0] if isinstance(statement, SupError) else "x"
    return replace(
        result,
        networks=networks,
        formula=formula(graph, name),
        coefficients=coefficients(graph),
        alternation=points,
    )


def _summaries(claim: Claim) -> dict[str, NetworkSummary]:
    def summary(graph: Graph) -> NetworkSummary:
        return {
            "digest": graph.digest,
            "gates": sorted(graph.activations - {"identity"}),
            "inputs": graph.inputs,
            "outputs": len(graph.outputs),
            "width": graph.width,
            "depth": graph.depth,
            "size": graph.size,
            "layered": not any(graph.carried),
            "layered_width": max(map(add, graph.layer_sizes, graph.carried), default=0),
        }

    return {name: summary(graph) for name, graph in claim.networks.items()}


def _worst(worst: Worst, towards: Towards | None) -> dict[str, Any] | None:
    x = _destination(towards) if towards else worst.x
    return {"x": x, "attained": not worst.approached} if x else None


def _destination(towards: Towards) -> list[mpq | float]:
    """An irrational point is given to 128 bits."""
    if towards.point is None:
        return [towards.side * math.inf]
    return [shortened(evaluate(towards.terms, towards.point)).low]


def _example(witness: Witness) -> dict[str, Any]:
    """What proves `exists`: a point, or else a short segment that holds one."""
    if witness.x is not None:
        return {"x": witness.x}
    return {"segment": _witness(witness, None)["pole"]}


def _witness(witness: Witness, towards: Towards | None) -> dict[str, Any]:
    fields: dict[str, Any] = {} if witness.x is None else {"x": witness.x}
    if towards is not None:
        fields["towards"] = _destination(towards)
    if witness.pole is not None:
        start, end = witness.pole
        fields["pole"] = Enclosure(*sorted(start + end)) if len(start) == 1 else [start, end]
    return fields


def _plain(value: Any) -> Any:
    if hasattr(value, "items"):  # a dict, or a competitor
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if type(value) in (mpq, int, float) else value
