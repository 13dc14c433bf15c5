"""`exactnet prove`."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..claims.tokens import NAME
from ..errors import BadInput
from ..kernel.errors import quoted
from ..reader.claims_file import file_requests
from ..report.wording import tally
from ..request import Request, claim_request
from ..runner.single import prepared
from .detail import detail, files
from .running import settle_all
from .status import OF_VERDICT, Status, overall
from .summary import summary
from .terminal import say, wrap


def prove(
    source: str,
    names: Sequence[str],
    assignments: Sequence[str],
    out: Path,
    jobs: int | None,
    timeout: float | None,
    result_file: Path | None,
    as_json: bool,
) -> Status:
    networks = named_networks(assignments)
    if source.lower().endswith((".vnnlib", ".vnnlib.gz", ".csv")):
        from .vnnlib import prove_instances

        return prove_instances(source, names, networks, out, jobs, timeout, result_file, as_json)
    if result_file is not None:
        raise BadInput("--result is for a .vnnlib file, or a .csv of instances")
    requests, spent = prepared(partial(_requests, source, names, networks), timeout)
    finished = settle_all(requests, out, as_json, timeout, jobs, spent=spent)
    results = [result for result, _ in finished]
    if not as_json and len(finished) == 1 == len(requests):
        result, outcome = finished[0]
        digests = {
            result.networks[n]["digest"]: f for n, f in networks.items() if n in result.networks
        }
        say(*detail(result, digests), *files(outcome.certificate, outcome.report))
    elif not as_json and finished:
        say(*summary(results), "", *wrap(f"{', '.join(tally(results))}."))
        if any(outcome.certificate for _, outcome in finished):
            say(f"Certificates and reports are in {out}")
    statuses = {OF_VERDICT[result.verdict] for result in results}
    return Status.BAD_INPUT if len(finished) < len(requests) else overall(statuses)


def _requests(source: str, names: Sequence[str], networks: dict[str, str]) -> list[Request]:
    # Every claim has a relation, or says integer(...).
    if os.path.isfile(source) or re.fullmatch(r"[^<>=≤≥≠()]+\.[A-Za-z]\w+", source):
        return file_requests(source, names, networks)
    if os.path.isdir(source):
        raise BadInput(f"{source} is a folder; give a claim, or a .claims file")
    if names:
        raise BadInput("put the whole claim in quotes; only a .claims file is followed by names")
    return [claim_request(source, networks)]


def named_networks(assignments: Sequence[str]) -> dict[str, str]:
    """NAME=FILE. A file alone is the network f."""
    networks: dict[str, str] = {}
    for assignment in assignments:
        match = re.fullmatch(rf"\s*({NAME})\s*=\s*(.*)", assignment, re.DOTALL)
        is_named = match is not None and not os.path.exists(assignment)
        name, file = match.groups() if match and is_named else ("f", assignment)
        if name in networks:
            raise BadInput(f"the network {quoted(name)} is given twice; write --network NAME=FILE")
        networks[name] = os.path.expanduser(file)  # a shell leaves the ~ of f=~/net.onnx alone
    return networks
