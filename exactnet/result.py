"""What a check found. A verdict of proved or refuted is only ever made from a replay."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gmpy2 import mpq

from .collector import collector_paused
from .enclosure import Enclosure as Enclosure
from .errors import BadInput, InvalidCertificate
from .files import PathLike, read_bytes, write_atomically
from .kernel import limits
from .kernel.arithmetic.interval import Interval
from .kernel.errors import Rejected
from .statements.claim import Witness
from .statements.replay import Finding, replay

if TYPE_CHECKING:
    from .network.network import Network


@dataclass(frozen=True)
class Result:
    """`verdict` is "proved", "refuted" or "unknown". `measured` is derived by the kernel.

    `witness` has `x`, or at a pole `pole`: an interval for one input, and otherwise the two ends
    of a segment. `worst` is a point at which the sup error is reached or approached.
    """

    id: str
    parameters: dict[str, str]
    verdict: str
    scope: str
    statement: str
    assumes: list[str] = field(default_factory=list)
    claimed: dict[str, mpq] = field(default_factory=dict)  # the most that each size may be
    measured: dict[str, mpq | Enclosure] = field(default_factory=dict)
    witness: dict[str, Any] | None = None
    worst: dict[str, Any] | None = None
    reason: str | None = None  # why it is refuted or unknown
    certificate: bytes | None = field(default=None, repr=False)
    finding: Finding | None = field(default=None, repr=False, compare=False)

    @staticmethod
    def replayed(certificate: bytes) -> Result:
        try:
            with collector_paused():
                finding = replay(certificate)
        except Rejected as error:
            raise InvalidCertificate(str(error)) from None
        claim, witness = finding.claim, finding.witness
        worst = claim.worst
        return Result(
            finding.id,
            finding.parameters,
            finding.verdict,
            claim.scope,
            claim.text,
            finding.assumes,
            {name: mpq(most) for name, most in claim.limits.items()},
            {
                name: Enclosure(value.low, value.high)
                if isinstance(value, Interval)
                else mpq(value)
                for name, value in finding.measured.items()
            },
            _witness(witness) if witness else None,
            {"x": worst.x, "attained": not worst.approached} if worst and worst.x else None,
            witness.reason if witness else None,
            certificate,
            finding,
        )

    @cached_property
    def network(self) -> Network | None:
        from .network.network import Network

        graph = self.finding and self.finding.claim.graph
        return Network.from_flat(graph) if graph else None

    def is_about(self, network: Network) -> bool:
        """Whether the certificate holds this network, as its witness or as a parameter."""
        found = self.finding
        return found is not None and network.flat in (found.claim.graph, *found.graphs.values())

    def save(self, path: PathLike) -> None:
        """Write the certificate."""
        if self.certificate is None:
            raise BadInput("an unknown result has no certificate to save")
        write_atomically(path, self.certificate)

    def to_json(self) -> dict[str, Any]:
        """The fields, with every number as an exact string."""
        names = ("id", "parameters", "verdict", "scope", "statement", "assumes", "claimed")
        return {
            n: _plain(getattr(self, n)) for n in (*names, "measured", "witness", "worst", "reason")
        }

    def _repr_html_(self) -> str:
        """What Jupyter shows: the verdict, the statement, the numbers and the figures."""
        from .report.notebook import notebook_html

        return notebook_html(self)


def verify(path: PathLike) -> Result:
    """Replay a certificate file. Raises InvalidCertificate unless the kernel accepts it."""
    return Result.replayed(read_bytes(path, limits.FILE_BYTES))


def _witness(witness: Witness) -> dict[str, Any]:
    fields: dict[str, Any] = {} if witness.x is None else {"x": witness.x}
    if witness.pole is not None:
        start, end = witness.pole
        fields["pole"] = Enclosure(*sorted(start + end)) if len(start) == 1 else [start, end]
    return fields


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, mpq) else value
