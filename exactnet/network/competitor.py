"""The member of a class that refutes a claim."""

from collections.abc import ItemsView, KeysView, Mapping
from typing import Any

from ..kernel.graph import Graph
from .network import Network


class Competitor(Network):
    """A network that is also read like the summaries beside it in a result's `networks`."""

    summary: Mapping[str, Any]

    @staticmethod
    def of(graph: Graph, summary: Mapping[str, Any]) -> "Competitor":
        found = Competitor.__new__(Competitor)
        vars(found).update(vars(Network.from_flat(graph)), summary=summary)
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return Competitor.of, (self.flat, self.summary)

    def __getitem__(self, key: str) -> Any:
        return self.summary[key]

    def keys(self) -> KeysView[str]:
        return self.summary.keys()

    def items(self) -> ItemsView[str, Any]:
        return self.summary.items()
