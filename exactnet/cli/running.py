"""Running requests for `check` and `error`, with progress and JSON lines."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ..errors import BadInput
from ..report.markdown import markdown_report
from ..request import Request
from ..result import Result
from ..runner.batch import Outcome, run
from .progress import Progress
from .terminal import complain, emit

Finished = tuple[Result, Outcome]


def settle_all(
    requests: Sequence[Request],
    out: Path,
    as_json: bool,
    timeout: float | None,
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    spent: float = 0,
) -> list[Finished]:
    """The results in the order of the requests. Bad input is reported, and left out."""
    outcomes = run(
        requests,
        out,
        jobs=jobs,
        timeout=timeout,
        scheduler=scheduler,
        reporter=markdown_report,
        spent=spent,
    )
    early: dict[int, Outcome] = {}
    finished: list[Finished] = []
    with closing(outcomes), Progress("checking", len(requests)) as progress:
        for outcome in outcomes:
            early[outcome.index] = outcome
            progress.done += 1
            while (turn := progress.done - len(early)) in early:
                outcome = early.pop(turn)
                with progress.paused():
                    if isinstance(outcome.result, BadInput):
                        place = (
                            f"{requests[turn].parameters.get('name', requests[turn].id)}: "
                            if len(requests) > 1
                            else ""
                        )
                        complain(f"{place}{outcome.result}")
                        continue
                    finished.append((outcome.result, outcome))
                    if as_json:
                        emit(outcome.result.to_json() | saved_files(outcome))
    return finished


def saved_files(outcome: Outcome) -> dict[str, object]:
    return {
        "certificate": outcome.certificate and str(outcome.certificate),
        "report": outcome.report and str(outcome.report),
        "resumed": outcome.resumed,
    }
