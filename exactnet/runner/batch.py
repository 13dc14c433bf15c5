"""Settling requests side by side, and writing each one's files as it finishes."""

from __future__ import annotations

import itertools
import pickle
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeVar

from ..errors import BadInput
from ..prover.reasons import watched
from ..request import Request
from ..result import Result
from .answers import Answer, Reporter, Task
from .cluster import LOST, Cluster
from .folder import prepare, store_certificate, store_page
from .processes import OneProcess, Processes, cause_of_death, require_timeout, usable_cores
from .remote import Search

T = TypeVar("T")
# A job yields each future that it must wait for, so that one thread can follow many jobs.
Job = Generator[Future[Any], None, T]

_BOUNDED = ("error", "best")  # a time-out leaves these with the bounds that they have
_WATCH_SECONDS = 1
_SPARE_JOBS = 64  # queued on a cluster beyond its threads, for workers that join later


@dataclass(frozen=True)
class Outcome:
    """What became of `requests[index]`. The certificate's bytes are in its file only."""

    index: int
    result: Result | BadInput
    certificate: Path | None = None
    report: Path | None = None
    resumed: bool = False  # an earlier run's certificate was replayed
    seconds: float | None = None


class Deferred(Protocol):
    """Work that reads its own input, in the worker and within its own time-out."""

    @property
    def timeout(self) -> float | None: ...

    def solve(self, folder: Path, reporter: Reporter | None) -> Answer: ...

    def unknown(self, reason: str) -> Answer: ...


def run(
    requests: Sequence[Request],
    out: Path,
    *,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    reporter: Reporter | None = None,
    spent: float = 0,
) -> Generator[Outcome, None, None]:
    """Yield each outcome as it finishes. Closing the generator stops every worker.

    `timeout` is in seconds for each request, of which `spent` went on reading its input. One that
    times out, dies or crashes is unknown.
    """
    require_timeout(timeout)
    count = _workers(jobs, len(requests), out)
    requests = [replace(request, seconds=timeout) for request in requests]
    with ExitStack() as stack:
        cluster = (
            stack.enter_context(closing(Cluster(scheduler))) if scheduler is not None else None
        )
        # The rough bounds on an error are sought beside the real search, not at its expense.
        spare = timeout is not None and any(request.id in _BOUNDED for request in requests)
        processes: Processes | OneProcess = OneProcess()
        if spare or cluster or len(requests) > 1:
            processes = stack.enter_context(closing(Processes(count * (1 + spare))))
        batch = _Batch(processes, cluster, timeout, timeout and max(timeout - spent, 1e-3))
        waiting = (
            stack.enter_context(closing(batch.job(index, Task(request, out, reporter))))
            for index, request in enumerate(requests)
        )
        at_once = 2 * (cluster.threads + _SPARE_JOBS if cluster else count)
        yield from _follow(waiting, at_once, batch)


def run_deferred(
    works: Sequence[Deferred], out: Path, *, jobs: int | None, reporter: Reporter | None
) -> Generator[Outcome, None, None]:
    """As `run`, for requests that are too large to be made and held all at once."""
    count = _workers(jobs, len(works), out)
    with ExitStack() as stack:
        batch = _Batch(stack.enter_context(closing(Processes(count))), None, None, None)
        own = (replace(batch, timeout=work.timeout, left=work.timeout) for work in works)
        waiting = (
            stack.enter_context(closing(timed.deferred_job(index, works[index], out, reporter)))
            for index, timed in enumerate(own)
        )
        yield from _follow(waiting, 2 * count, batch)


def _workers(jobs: int | None, tasks: int, out: Path) -> int:
    """How many to start, once it is known that their results can be written."""
    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise BadInput("jobs must be a whole number, at least 1")
    prepare(out)
    return min(jobs or usable_cores(), tasks)


def _follow(waiting: Iterator[Job[Outcome]], at_once: int, batch: _Batch) -> Iterator[Outcome]:
    running: dict[Future[Any], Job[Outcome]] = {}
    ready = list(itertools.islice(waiting, at_once))[::-1]
    while ready:
        job = ready.pop()
        try:
            running[next(job)] = job
        except StopIteration as finished:
            yield finished.value
            ready += itertools.islice(waiting, 1)
        if running and not ready:
            ready = [running.pop(f) for f in batch.first_done(running)]


@dataclass(frozen=True)
class _Batch:
    processes: Processes | OneProcess
    cluster: Cluster | None
    timeout: float | None
    left: float | None  # of the time-out, for the work itself
    # By the path of each certificate that is being sought: the signals of jobs that wait for it.
    awaited: dict[Path, list[Future[None]]] = field(default_factory=dict)

    def job(self, index: int, task: Task) -> Job[Outcome]:
        """It waits for those of its lemmas that have begun, so as to copy their proofs."""
        signals = self.awaited[task.path] = []
        for lemma in task.request.using:
            if (path := replace(task, request=lemma).path) in self.awaited:
                self.awaited[path].append(signal := Future[None]())
                yield signal
        outcome = yield from self._outcome(index, task)
        self.awaited.pop(task.path, None)
        for signal in signals:
            signal.set_result(None)
        return outcome

    def _outcome(self, index: int, task: Task) -> Job[Outcome]:
        try:
            if self.cluster:
                answer = yield from self._on_cluster(task, self.cluster)
            elif self.timeout and task.request.id in _BOUNDED:
                answer = yield from self._with_bounds(task)
            else:
                answer = yield from self._with_progress(task.solve)
        except BadInput as error:
            return Outcome(index, error)
        except Exception as error:
            answer = task.unknown(self._reason(error))
        return _saved(index, answer, task.folder)

    def deferred_job(
        self, index: int, work: Deferred, out: Path, reporter: Reporter | None
    ) -> Job[Outcome]:
        try:
            answer = yield from self._with_progress(partial(work.solve, out, reporter))
        except BadInput as error:
            return Outcome(index, error)
        except Exception as error:
            seconds = self.timeout if isinstance(error, TimeoutError) else None
            answer = replace(work.unknown(self._reason(error)), seconds=seconds)
        return _saved(index, answer, out)

    def first_done(self, futures: Collection[Future[Any]]) -> set[Future[Any]]:
        while not (done := wait(futures, _WATCH_SECONDS, FIRST_COMPLETED).done):
            self.processes.mend()
            if self.cluster:
                self.cluster.notice_loss()
        return done

    def _call(self, work: Callable[[], T]) -> Job[T]:
        future = self.processes.submit(work, self.left)
        yield future
        if isinstance(future.exception(), BrokenExecutor):  # probably not this job's doing
            future = self.processes.submit(work, self.left)
            yield future
        return future.result()

    def _with_progress(self, work: Callable[[], T]) -> Job[T]:
        """As `_call`. A time-out says how far the search had come."""
        if not self.timeout:
            return (yield from self._call(work))
        with TemporaryDirectory(prefix="exactnet-", ignore_cleanup_errors=True) as scratch:
            note = Path(scratch, "progress")
            note.touch()
            try:
                return (yield from self._call(partial(_noting_progress, work, note)))
            except TimeoutError:
                raise _Stopped(
                    note.read_bytes().partition(b"\0")[0].decode(errors="replace")
                ) from None

    def _with_bounds(self, task: Task) -> Job[Answer]:
        with TemporaryDirectory(prefix="exactnet-", ignore_cleanup_errors=True) as scratch:
            note = Path(scratch, "bounds")
            work = partial(task.leave_bounds, note, self._reason(TimeoutError()))
            rough = self.processes.submit(work, self.left)
            try:
                return (yield from self._call(task.solve))
            except OSError as error:  # a time-out, or the process's death
                if not note.exists():
                    raise
                best: Answer = pickle.loads(note.read_bytes())
                return replace(best, result=replace(best.result, reason=self._reason(error)))
            finally:
                rough.cancel()

    def _on_cluster(self, task: Task, cluster: Cluster) -> Job[Answer]:
        if task.path.exists() and (earlier := (yield from self._call(task.resume))):
            return earlier
        future = cluster.submit(Search(task.request, self.left))
        yield future
        found = future.result()
        if isinstance(found, bytes):
            return (yield from self._call(partial(task.replay, found)))
        return task.unknown(str(found))

    def _reason(self, error: Exception) -> str:
        if isinstance(error, TimeoutError) and self.timeout:
            progress = f", and {error}" if isinstance(error, _Stopped) and str(error) else ""
            return f"it ran out of time after {self.timeout:g} s{progress}"
        if exitcode := getattr(error, "exitcode", None):  # ours, or pebble's
            return cause_of_death(exitcode)
        if isinstance(error, MemoryError):
            return "it ran out of memory"
        if isinstance(error, CancelledError):
            return LOST
        return f"it failed with {type(error).__name__}: {str(error)[:200]}"


class _Stopped(TimeoutError):
    """Its message is what the search last said of itself."""


def _noting_progress(work: Callable[[], T], note: Path) -> T:
    """Each report replaces the last by one write, as this process may be ended at any moment."""
    with note.open("r+b", buffering=0) as file:

        def keep(text: str) -> None:
            file.seek(0)
            file.write(text.encode() + b"\0")

        with watched(keep):
            return work()


def _saved(index: int, answer: Answer, folder: Path) -> Outcome:
    """Only this process writes, so stopping a worker never interrupts a write."""
    data, path = answer.result.certificate, folder / answer.file_name
    return Outcome(
        index,
        replace(answer.result, certificate=None),
        store_certificate(path, data) if data else None,
        store_page(path, answer.report) if answer.report else None,
        answer.resumed,
        answer.seconds,
    )
