"""Worker processes, which can be stopped even inside a long GMP call."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, InvalidStateError
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakSet

from ..errors import LONGEST_TIMEOUT, BadInput

if TYPE_CHECKING:
    import pebble

T = TypeVar("T")
_TRACE = "EXACTNET_SHOWS_TRACE"  # in the environment, which even a spawned worker inherits


def show_trace() -> None:
    """Print the prover's trace on standard error, here and in the workers that start later."""
    import logging

    os.environ[_TRACE] = "1"
    logger = logging.getLogger("exactnet.prover")
    logger.setLevel(logging.INFO)
    logger.handlers = [logging.StreamHandler()]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def exit_after(block: Callable[[], object]) -> None:
    """End this process as soon as `block` returns."""

    def watch() -> None:
        block()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def cause_of_death(code: int) -> str:
    how = f"signal {-code}: {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"
    return f"its process died ({how}), perhaps for lack of memory"


class Processes:
    """A pebble pool that is replaced if it breaks, as it does when an idle worker is killed."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = _pool(count)
        self._futures: WeakSet[Future[Any]] = WeakSet()

    def submit(self, work: Callable[[], T], timeout: float | None) -> Future[T]:
        self.mend()
        future = self._pool.schedule(work, timeout=timeout)
        self._futures.add(future)
        return future

    def mend(self) -> None:
        """Replace a broken pool, and fail the tasks that it would leave pending for ever."""
        if not self._pool.active:
            self.close()
            self._pool = _pool(self._count)

    def close(self) -> None:
        """Stop every worker at once."""
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()
        for future in list(self._futures):
            with suppress(InvalidStateError):
                future.set_exception(BrokenExecutor("the pool was stopped"))


class OneProcess:
    """Stands in for `Processes` for one task, which may be over before a pool could start."""

    def submit(self, work: Callable[[], T], timeout: float | None) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(within(work, timeout))
        except Exception as error:
            future.set_exception(error)
        return future

    def mend(self) -> None:
        pass


class Died(Exception):
    def __init__(self, exitcode: int) -> None:
        super().__init__(cause_of_death(exitcode))
        self.exitcode = exitcode


def within(work: Callable[[], T], timeout: float | None) -> T:
    """What `work` returns or raises in another process. Raises TimeoutError or Died."""
    require_timeout(timeout)
    _allow_children()
    ours, theirs = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=_answer, args=(work, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        if not ours.poll(timeout):
            raise TimeoutError
        raised, found = ours.recv()
    except EOFError:
        process.join()
        raise Died(process.exitcode or 0) from None
    finally:
        process.kill()
        process.join()
        ours.close()
    if raised:
        raise found
    return cast(T, found)


def _answer(work: Callable[[], object], connection: Connection) -> None:
    _initialise()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends this process
    try:
        connection.send((False, work()))
    except Exception as error:
        connection.send((True, error))


def _pool(count: int) -> "pebble.ProcessPool":
    import pebble

    _allow_children()
    pebble.CONSTS.sleep_unit = 0.01  # its default would add a tenth of a second to every command
    return pebble.ProcessPool(count, initializer=_initialise)


def _allow_children() -> None:
    """A pool's worker is a daemon, which may have no children lest they outlive it. Ours do not."""
    multiprocessing.current_process().daemon = False


def require_timeout(timeout: float | None) -> None:
    is_number = isinstance(timeout, int | float) and not isinstance(timeout, bool)
    if timeout is not None and not (is_number and 0 < timeout <= LONGEST_TIMEOUT):
        raise BadInput("timeout must be a number of seconds above 0 and at most 1e6")


def _initialise() -> None:
    # Pebble's handler is Python code, which would have to wait for the current GMP call.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if _TRACE in os.environ:
        show_trace()
    if parent := multiprocessing.parent_process():
        exit_after(parent.join)
