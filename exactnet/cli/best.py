"""`exactnet best`."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..outputs import reserved
from ..request import Request
from ..runner.single import prepared
from .detail import detail, files
from .names import file_names
from .running import settle_all
from .status import OF_VERDICT, Status
from .terminal import say

_SECONDS = 2  # before the first line of progress, and between two


def certify_best(
    make_request: Callable[[], Request],
    target: str,
    save: Path | None,
    out: Path,
    timeout: float | None,
    as_json: bool,
) -> Status:
    with ExitStack() as stack:
        if save is not None:
            from ..formats.save import file_format

            stack.enter_context(reserved(save, file_format(save)[0], inputs=[target]))
        request, spent = prepared(make_request, timeout)
        with _showing_progress():
            finished = settle_all([request], out, as_json, timeout, spent=spent)
        if not finished:
            return Status.BAD_INPUT
        result, outcome = finished[0]
        if not as_json:
            names = file_names(request.parameters, {"target": target})
            names = dict.fromkeys(result.networks, "the approximant") | dict(names)
            say(*detail(result, names), *files(outcome.certificate, outcome.report))
        if save is not None and outcome.certificate is not None:
            from ..formats.load import load

            load(outcome.certificate).save(save)
    return OF_VERDICT[result.verdict]


class _Occasional(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._last = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        if time.monotonic() - self._last >= _SECONDS:
            self._last = time.monotonic()
            start = "\r" if sys.stderr.isatty() else ""  # over the count of seconds
            print(f"{start}searching: {record.getMessage()}", file=sys.stderr, flush=True)


@contextmanager
def _showing_progress() -> Iterator[None]:
    """A worker that is forked inside shows how far its search has come."""
    log, handler = logging.getLogger("exactnet.progress"), _Occasional()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
