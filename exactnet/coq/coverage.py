"""Which cited theorems and which of the papers' results are machine-checked in Coq."""

from functools import cache
from pathlib import Path
from typing import TypedDict

UNVERIFIED = "The Python kernel itself is not verified."


class Coverage(TypedDict):
    coq: list[str]  # names in proofs/coq/Statements.v; the proof of each is the theorem NAME_holds
    covers: str


def coverage(name: str) -> Coverage | None:
    """For a cited theorem's name or a catalogue id. None means not machine-checked."""
    entry = _entries().get(name)
    return entry and {"coq": list(entry["coq"]), "covers": entry["covers"]}


@cache
def _entries() -> dict[str, Coverage]:
    import tomllib

    tables = tomllib.loads(
        Path(__file__).parents[1].joinpath("statements", "coq.toml").read_text("utf-8")
    )
    return {**tables["theorems"], **tables["results"]}
