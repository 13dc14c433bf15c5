"""One result of the catalogue."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import as_bad_input
from ..kernel.graph import Graph
from ..prover.general import assume
from ..prover.proof import Proof

# A default is a text, or is worked out from the parameters known so far. None means "leave out".
Default = str | Callable[[Mapping[str, str]], str | None] | None
# Takes the claim, an empty proof and the user's network if any. Returns the verdict it argued for.
Method = Callable[[Any, Proof, Graph | None], str]


@dataclass(frozen=True)
class Entry:
    id: str
    summary: str
    defaults: Mapping[str, Default]
    method: Method = field(repr=False)
    erratum: bool = False  # the statement is as printed, and is expected to be refuted
    takes_all: tuple[str, ...] = ()  # the parameters that may together be "all"
    subject: Callable[[], Graph | None] | None = None  # set if a user's network is the subject

    def completed(self, given: Mapping[str, str]) -> dict[str, str]:
        """The given parameters, with a default for each that is missing."""
        known = dict(given)
        for name, default in self.defaults.items():
            value = default(known) if callable(default) and name not in known else default
            if name not in known and isinstance(value, str):
                known[name] = value
        return {name: known[name] for name in (*self.defaults, *known) if name in known}


def method(build: Callable[[Any], Graph | None], tactic: Callable[[Any, Proof], str]) -> Method:
    """Prove the hypotheses, take the user's network or build ours, then run the tactic."""

    def run(claim: Any, proof: Proof, network: Graph | None) -> str:
        for hypothesis in claim.hypotheses:
            assume(proof, hypothesis)
        take_network(claim, proof, network or build(claim))
        return tactic(claim, proof)

    return run


def take_network(claim: Any, proof: Proof, graph: Graph | None) -> None:
    with as_bad_input():
        claim.about(graph)
    proof.name_nodes(claim.nodes)


def inputs_of(*names: str, otherwise: int = 1) -> Default:
    """The default for d: the highest variable in these expressions."""

    def count(known: Mapping[str, str]) -> str:
        texts = [known[name] for name in names if name in known]
        indices = re.findall(r"(?<![A-Za-z_])x([0-9]{1,6})", " ".join(texts))
        return str(max(map(int, indices), default=1) if texts else otherwise)

    return count
