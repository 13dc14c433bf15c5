"""`exactnet check`."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ..errors import BadInput
from ..formats.load import load
from ..kernel.errors import quoted
from ..runner.plan import plan, select
from .detail import detail, files
from .names import file_names
from .running import Finished, settle_all
from .status import OF_VERDICT, Status, overall
from .summary import summary, tally
from .terminal import complain, counted, say, wrap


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
    network = None if network_file is None else load(network_file)
    planned = plan(entries, parameters, network)
    for refusal in planned.refusals:
        complain(refusal)
    finished = settle_all(planned.requests, out, as_json, timeout, jobs, scheduler)
    errata = {entry.id for entry in entries if entry.erratum and entry.id not in ids}

    if not as_json and len(finished) == 1 == len(planned.requests):
        result, outcome = finished[0]
        names = file_names(result.parameters, parameters)
        digest = network.flat.digest if network else None
        if digest and network_file:
            names[digest] = network_file
        say(*detail(result, names, digest), *files(outcome.certificate, outcome.report))
    elif not as_json and finished:
        _summarise(finished, errata, out)

    statuses = {
        Status.OK if r.id in errata and r.verdict == "refuted" else OF_VERDICT[r.verdict]
        for r, _ in finished
    }
    if planned.refusals or len(finished) < len(planned.requests):
        statuses.add(Status.BAD_INPUT)
    return overall(statuses)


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
