"""`exactnet check`."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from ..errors import BadInput
from ..formats.load import load
from ..kernel.errors import quoted
from ..report.wording import counted, tally
from ..runner.plan import Plan, plan, select
from ..runner.single import prepared
from .detail import detail, files
from .names import file_names
from .running import Finished, settle_all
from .status import OF_VERDICT, Status, overall
from .summary import summary
from .terminal import complain, say, wrap


def check(
    ids: Sequence[str],
    assignments: Sequence[str],
    network_file: str | None,
    out: Path,
    jobs: int | None,
    timeout: float | None,
    scheduler: str | None,
    as_json: bool,
) -> Status:
    entries, parameters = select(ids), _parameters(assignments)
    (planned, digest), spent = prepared(partial(_plan, ids, parameters, network_file), timeout)
    for refusal in planned.refusals:
        complain(refusal)
    finished = settle_all(planned.requests, out, as_json, timeout, jobs, scheduler, spent=spent)
    errata = {entry.id for entry in entries if entry.erratum and entry.id not in ids}

    if not as_json and len(finished) == 1 == len(planned.requests):
        result, outcome = finished[0]
        names = file_names(result.parameters, parameters)
        if digest and network_file:
            names[digest] = network_file
        say(*detail(result, names), *files(outcome.certificate, outcome.report))
    elif not as_json and finished:
        _summarise(finished, errata, out)

    statuses = {
        Status.OK if r.id in errata and r.verdict == "refuted" else OF_VERDICT[r.verdict]
        for r, _ in finished
    }
    if planned.refusals or len(finished) < len(planned.requests):
        statuses.add(Status.BAD_INPUT)
    return overall(statuses)


def _plan(
    ids: Sequence[str], parameters: dict[str, str], network_file: str | None
) -> tuple[Plan, str | None]:
    """The requests, and the digest of the user's network."""
    network = None if network_file is None else load(network_file)
    return plan(select(ids), parameters, network), network.flat.digest if network else None


def _parameters(assignments: Sequence[str]) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not (name and equals):
            raise BadInput(f"write -p NAME=VALUE, not {quoted(assignment)}")
        if name in parameters:
            raise BadInput(f"the parameter {quoted(name)} is given twice; a sweep is N=2,3,5")
        parameters[name] = value
    return parameters


def _summarise(finished: Sequence[Finished], errata: Collection[str], out: Path) -> None:
    ordinary = [result for result, _ in finished if result.id not in errata]
    printed = [result for result, _ in finished if result.id in errata]
    if ordinary:
        say(*summary(ordinary), "")
    if printed:
        say("Errata: statements as printed in the papers, expected to be refuted.")
        say(*summary(printed), "")
    counts = [*tally(ordinary), *(f"{count} among the errata" for count in tally(printed))]
    closing = f"{', '.join(counts)}. Proved means for every input, at the parameters shown."
    if resumed := sum(outcome.resumed for _, outcome in finished):
        closing += f" Replayed {counted(resumed, 'certificate')} from an earlier run."
    say(*wrap(closing))
    if any(outcome.certificate for _, outcome in finished):
        say(f"Certificates and reports are in {out}")
