"""One result of the catalogue."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..claims.goals import Goals
from ..errors import as_bad_input
from ..kernel.graph import Graph
from ..prover.proof.certificate import Proof
from ..prover.verdict import assume
from ..statements.given import Given
from ..statements.replay import state

# A default is a text, or is worked out from the parameters known so far. None means "leave out".
Default = str | Callable[[Mapping[str, str]], str | None] | None
Values = Mapping[str, Any]  # the parameters, as the statement read them


class Attempt:
    """One result at given parameters. Its `goals` are only its premises until it has a network."""

    def __init__(self, result_id: str, given: Given, network: Graph | None) -> None:
        self._id, self.given, self.network = result_id, given, network
        with as_bad_input():
            self.goals = Goals(state(result_id, given))
        self.proof = Proof(self.goals.terms)

    def take(self, graph: Graph | None) -> Goals:
        """State the goals for this network."""
        if graph is not None and self.goals.claim.graph is None:
            self.given.subject = graph
            with as_bad_input():
                self.goals = Goals(state(self._id, self.given), self.proof.terms)
        self.proof.name_nodes(self.goals.nodes)
        return self.goals


Method = Callable[[Attempt], str]  # returns the verdict that it argued for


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


def method(
    build: Callable[[Given], Graph | None], tactic: Callable[[Goals, Proof, Values], str]
) -> Method:
    """Prove the premises, take the user's network or build ours, then run the tactic."""

    def run(attempt: Attempt) -> str:
        for premise in attempt.goals.premises:
            assume(attempt.proof, premise)
        wanted = attempt.goals.claim.subject is not None
        goals = attempt.take(attempt.network or (build(attempt.given) if wanted else None))
        return tactic(goals, attempt.proof, attempt.given.values)

    return run


def inputs_of(*names: str, otherwise: int = 1) -> Default:
    """The default for d: the highest variable in these expressions."""

    def count(known: Mapping[str, str]) -> str:
        texts = [known[name] for name in names if name in known]
        indices = re.findall(r"(?<![A-Za-z_])x([0-9]{1,6})", " ".join(texts))
        return str(max(map(int, indices), default=1) if texts else otherwise)

    return count
