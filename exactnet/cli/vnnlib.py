"""`exactnet prove` for a VNN-LIB query, or for a list of instances."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..errors import BadInput
from ..reader.vnnlib_file import is_query
from ..report.markdown import markdown_report
from ..report.wording import counted
from ..result import Result
from ..runner.batch import Outcome, run_deferred
from ..runner.instances import Instance, read_instances
from ..runner.processes import require_timeout
from .detail import detail, files
from .progress import Progress
from .result_file import ANSWERS, write_answer, write_table
from .running import saved_files
from .status import OF_VERDICT, Status, overall
from .terminal import clipped, complain, emit, say, wrap

_VACUITY = {True: "vacuous", None: "perhaps vacuous", False: ""}
_LONGEST_CLAIM = 1500  # characters on the terminal; the report has it all
_MOST_SHOWN = 64  # coordinates of a witness


def prove_instances(
    source: str,
    names: Sequence[str],
    networks: dict[str, str],
    out: Path,
    jobs: int | None,
    timeout: float | None,
    result_file: Path | None,
    as_json: bool,
) -> Status:
    require_timeout(timeout)
    if names:
        raise BadInput(f"{names[0]} follows {source}; give a network as --network MODEL.onnx")
    if is_query(source):
        instance = Instance(source, networks, timeout, ("; ".join(networks.values()), source))
        return _prove_one(instance, out, jobs, result_file, as_json)
    if networks:
        raise BadInput(f"{source} names its own networks; leave out --network")
    return _prove_all(read_instances(source, timeout), out, jobs, result_file, as_json)


def _prove_one(
    instance: Instance, out: Path, jobs: int | None, result_file: Path | None, as_json: bool
) -> Status:
    (outcome,) = _finished([instance], out, jobs, as_json, listing=False)
    result = outcome.result
    if isinstance(result, BadInput):
        raise result
    if result_file is not None:
        write_answer(result_file, _answer(outcome), result.witness or {})
    if not as_json:
        described = result.networks.items()
        digests = {n["digest"]: instance.networks.get(name, name) for name, n in described}
        if len(described) == 1 == len(instance.networks):
            digests = dict(zip(digests, instance.networks.values(), strict=True))
        lines = detail(_shortened(result), digests) if result.statement else [f"{result.reason}"]
        say(_answer(outcome), "", *lines, *files(outcome.certificate, outcome.report))
    return OF_VERDICT[result.verdict]


def _prove_all(
    instances: Sequence[Instance],
    out: Path,
    jobs: int | None,
    result_file: Path | None,
    as_json: bool,
) -> Status:
    outcomes = _finished(instances, out, jobs, as_json, listing=True)
    if result_file is not None:
        write_table(result_file, map(_table_row, instances, outcomes))
    if not as_json:
        say("", *_summary(instances, outcomes))
        if any(outcome.certificate for outcome in outcomes):
            say(f"Certificates and reports are in {out}")
    results = [outcome.result for outcome in outcomes]
    statuses = {
        OF_VERDICT[r.verdict] if isinstance(r, Result) else Status.BAD_INPUT for r in results
    }
    if any(map(_differs, instances, outcomes)):
        statuses.add(Status.REFUTED)
    return overall(statuses)


def _table_row(instance: Instance, outcome: Outcome) -> list[object]:
    vacuous = {"vacuous": "true", "perhaps vacuous": "perhaps"}.get(_vacuity(outcome), "false")
    return [*instance.listed, _answer(outcome), _seconds(outcome), outcome.certificate, vacuous]


def _finished(
    instances: Sequence[Instance], out: Path, jobs: int | None, as_json: bool, *, listing: bool
) -> list[Outcome]:
    """In the order of the list. Each is reported as soon as those before it are."""
    outcomes = run_deferred(instances, out, jobs=jobs, reporter=markdown_report)
    early, finished = dict[int, Outcome](), list[Outcome]()
    with closing(outcomes), Progress("checking", len(instances)) as progress:
        for outcome in outcomes:
            early[outcome.index] = outcome
            progress.done += 1
            while len(finished) in early:
                finished.append(early.pop(len(finished)))
                with progress.paused():
                    _report(instances[len(finished) - 1], finished[-1], as_json, listing)
    return finished


def _report(instance: Instance, outcome: Outcome, as_json: bool, listing: bool) -> None:
    (network, query), answer, result = instance.listed, _answer(outcome), outcome.result
    if isinstance(result, BadInput):
        if listing:
            complain(f"instance {outcome.index + 1}: {result}")
    elif as_json:
        own = {"answer": answer, "onnx": network, "vnnlib": query, "seconds": _seconds(outcome)}
        listed = {"expected": instance.expected, "notes": instance.notes}
        emit(result.to_json() | saved_files(outcome) | own | listed)
    elif listing:
        note = f"  ({vacuity})" if (vacuity := _vacuity(outcome)) else ""
        note += "".join(f"  ({heading}: {cell})" for heading, cell in instance.notes.items())
        note += "  (resumed)" if outcome.resumed else ""
        note += f"  (the list says {instance.expected})" if _differs(instance, outcome) else ""
        say(f"{answer:<8}{_seconds(outcome) or '':>7} s  {network}  {query}{note}")


def _answer(outcome: Outcome) -> str:
    result = outcome.result
    if isinstance(result, BadInput):
        return "error"
    if result.verdict == "unknown":
        return "timeout" if (result.reason or "").startswith("it ran out of time") else "unknown"
    return "unsat" if result.verdict == "proved" else "sat"


def _vacuity(outcome: Outcome) -> str:
    return _VACUITY[outcome.result.vacuous] if isinstance(outcome.result, Result) else ""


def _differs(instance: Instance, outcome: Outcome) -> bool:
    return {instance.expected, _answer(outcome)} == {"sat", "unsat"}


def _seconds(outcome: Outcome) -> str | None:
    return None if outcome.seconds is None else f"{outcome.seconds:.2f}"


def _summary(instances: Sequence[Instance], outcomes: Sequence[Outcome]) -> list[str]:
    counts = Counter(_vacuity(outcome) or _answer(outcome) for outcome in outcomes)
    kinds = (*ANSWERS, *_VACUITY.values())
    tally = ", ".join(f"{counts[kind]} {kind}" for kind in kinds if counts[kind])
    times = [outcome.seconds or 0 for outcome in outcomes]
    text = f"{counted(len(outcomes), 'instance')}: {tally}."
    text += f" They took {sum(times):.1f} s together, and the longest {max(times):.1f} s."
    if resumed := sum(outcome.resumed for outcome in outcomes):
        text += f" For {resumed}, an earlier certificate was replayed."
    if any(instance.expected for instance in instances):
        differing = sum(map(_differs, instances, outcomes))
        text += f" Answers that contradict the list's: {differing or 'none'}."
    return wrap(text)


def _shortened(result: Result) -> Result:
    """The terminal need not show a claim or a witness of hundreds of numbers."""
    statement = result.statement
    if len(statement) > _LONGEST_CLAIM:
        half = _LONGEST_CLAIM // 2
        statement = f"{clipped(statement, half)} {statement[-half:]} (shortened; see the report)"
    is_long = len((result.witness or {}).get("x", ())) > _MOST_SHOWN
    reason = f"{result.reason}, at the point in the report" if is_long else result.reason
    witness = None if is_long else result.witness
    return replace(result, statement=statement, witness=witness, reason=reason)
