"""From a certificate to a Coq file."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future

from ..kernel.document import parse_json
from ..kernel.errors import Rejected
from ..statements.replay import Finding
from .errors import NotCovered
from .evidence.theorem import prove
from .statement.statement import state
from .writer import file_text

_STACK_BYTES, _FRAMES = 2**29, 200_000  # a recursion that is written out nests deeply


def export(finding: Finding, certificate: bytes, *, linked: bool = False) -> str:
    """The file, given a certificate and what its replay found. Raises NotCovered.

    A `linked` file requires the compiled checker, as the library Checker, and does not hold it.
    """

    def text() -> str:
        if finding.goals.cited:
            raise NotCovered("a claim that rests on a cited theorem")
        if finding.goals.cases is not None:
            raise NotCovered("a claim with sup or integral, or about a class of competitors")
        try:
            statement = state(finding)
            theorem = prove(finding, statement, parse_json(certificate)["proof"])
            return file_text(finding, statement, theorem, linked=linked)
        except Rejected as error:  # the kernel's arithmetic has limits of its own
            raise NotCovered(f"a proof of this size: {error}") from None

    return _with_deep_stack(text)


def _with_deep_stack(work: Callable[[], str]) -> str:
    result = Future[str]()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    size, frames = threading.stack_size(_STACK_BYTES), sys.getrecursionlimit()
    sys.setrecursionlimit(_FRAMES)
    try:
        threading.Thread(target=run, daemon=True).start()
        return result.result()
    finally:
        threading.stack_size(size)
        sys.setrecursionlimit(frames)
