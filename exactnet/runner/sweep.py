"""Sweeps from Python."""

from contextlib import closing
from pathlib import Path

from ..errors import BadInput
from ..files import PathLike
from ..result import Result
from .batch import run
from .plan import plan, select


def sweep(
    result_id: str,
    /,
    out: PathLike = "certificates",
    *,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    **parameters: object,
) -> list[Result]:
    """Check every combination of the integer parameters given as ranges or lists, in order.

    Certificates go to `out`, and those already there are replayed instead of searched for. The
    results hold neither certificate nor network; `exactnet.verify` on a file gives both.
    """
    planned = plan(select([result_id]), parameters)
    if planned.refusals:
        raise BadInput(planned.refusals[0])
    results: dict[int, Result] = {}
    outcomes = run(planned.requests, Path(out), jobs=jobs, timeout=timeout, scheduler=scheduler)
    with closing(outcomes):
        for outcome in outcomes:
            if isinstance(outcome.result, BadInput):
                raise outcome.result
            results[outcome.index] = outcome.result
    return [results[index] for index in sorted(results)]
