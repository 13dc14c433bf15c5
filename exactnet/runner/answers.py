"""What a worker process does with a request, and the light answer that it sends back."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..certify import judged, rough_bounds, settle, unknown
from ..errors import BadInput, InvalidCertificate
from ..files import read_bytes, write_atomically
from ..kernel import limits
from ..request import Request
from ..result import Result

# Takes a result and its certificate's file name, and gives the text of the report beside it.
Reporter = Callable[[Result, str], str]


@dataclass(frozen=True)
class Answer:
    """A replayed result without the kernel's working state, which is costly to send."""

    result: Result
    file_name: str
    report: str | None = None
    resumed: bool = False
    seconds: float | None = None  # where the work was timed


@dataclass(frozen=True)
class Task:
    request: Request
    folder: Path
    reporter: Reporter | None

    @property
    def path(self) -> Path:
        return self.folder / f"{self.request.stem}.json"

    def solve(self) -> Answer:
        if earlier := self.resume():
            return earlier
        proved = dict(self.request.proved)
        for lemma in self.request.using:
            with suppress(BadInput):
                path = replace(self, request=lemma).path
                proved[lemma.stem] = read_bytes(path, limits.FILE_BYTES)
        return self._answer(
            settle(replace(self.request, proved=proved) if proved else self.request)
        )

    def resume(self) -> Answer | None:
        """Replay an earlier run's certificate, unless it is missing, damaged or about another."""
        try:
            result = judged(self.request, read_bytes(self.path, limits.FILE_BYTES))
        except (BadInput, InvalidCertificate):
            return None
        return None if result.verdict == "unknown" else replace(self._answer(result), resumed=True)

    def replay(self, certificate: bytes) -> Answer:
        try:
            return self._answer(judged(self.request, certificate))
        except InvalidCertificate as error:
            return self.unknown(f"the kernel did not accept the worker's certificate ({error})")

    def unknown(self, reason: str) -> Answer:
        return self._answer(unknown(self.request, reason))

    def leave_bounds(self, note: Path, reason: str) -> None:
        """Keep the best replayed bounds on an error in `note`, where they outlive this process."""

        def keep(certificate: bytes) -> None:
            with suppress(InvalidCertificate):
                bounds = Result.replayed(certificate)
                if bounds.verdict == "proved":
                    answer = self._answer(unknown(self.request, reason, bounds))
                    write_atomically(note, pickle.dumps(answer))

        rough_bounds(self.request, keep)

    def _answer(self, result: Result) -> Answer:
        # An unknown result's certificate proves a weaker claim, so it has a name of its own.
        name = self.request.stem + ("_bounds.json" if result.verdict == "unknown" else ".json")
        report = self.reporter(result, name) if self.reporter and result.certificate else None
        return Answer(replace(result, finding=None), name, report)
