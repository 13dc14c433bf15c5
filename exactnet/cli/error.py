"""`exactnet error`."""

from collections.abc import Callable, Mapping
from pathlib import Path

from ..request import Request
from ..runner.single import prepared
from .detail import detail, files
from .names import file_names
from .running import settle_all
from .status import OF_VERDICT, Status
from .terminal import say


def certify_error(
    make_request: Callable[[], Request],
    typed: Mapping[str, str],
    out: Path,
    timeout: float | None,
    as_json: bool,
) -> Status:
    request, spent = prepared(make_request, timeout)
    finished = settle_all([request], out, as_json, timeout, spent=spent)
    if not finished:
        return Status.BAD_INPUT
    result, outcome = finished[0]
    if not as_json:
        names = file_names(request.parameters, typed)
        say(*detail(result, names), *files(outcome.certificate, outcome.report))
    return OF_VERDICT[result.verdict]
