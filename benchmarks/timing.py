"""Timing one piece of work, and printing the outcome."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from exactnet.statements.replay import from_texts

T = TypeVar("T")


class Row(NamedTuple):
    """One comparison. `theirs` is None if the peer is missing or could not do the work."""

    work: str
    peer: str
    ours: float
    theirs: float | None
    note: str = ""


def timed(
    work: Callable[[], T],
    repeats: int = 5,
    budget: float = 3.0,
    clock: Callable[[], float] = time.perf_counter,
) -> tuple[float, T]:
    """The least time of a few runs, and the answer. Slow work is repeated less."""
    times: list[float] = []
    while True:
        from_texts.cache_clear()  # or else a repeat would not read its claim
        start = clock()
        answer = work()
        times.append(clock() - start)
        if len(times) >= repeats or sum(times) > budget:
            return min(times), answer


def require_agreement(condition: bool, work: str) -> None:
    if not condition:
        raise SystemExit(f"the answers disagree: {work}")


def seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 1 else f"{value:.3g} s"


def print_header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)


def print_cells(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_row(row: Row) -> None:
    theirs = "-" if row.theirs is None else seconds(row.theirs)
    ratio = "-" if row.theirs is None else f"{float(f'{row.theirs / row.ours:.2g}'):,g}x"
    print_cells([row.work, row.peer, seconds(row.ours), theirs, ratio, row.note])
