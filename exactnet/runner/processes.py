"""Worker processes, which can be stopped even inside a long GMP call."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from typing import Any, TypeVar
from weakref import WeakSet

import pebble

from ..errors import BadInput

T = TypeVar("T")

# Pebble's polling interval. Its default would add a tenth of a second to every command.
pebble.CONSTS.sleep_unit = 0.01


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
        self._pool = pebble.ProcessPool(count, initializer=_initialise)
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
            self._pool = pebble.ProcessPool(self._count, initializer=_initialise)

    def close(self) -> None:
        """Stop every worker at once."""
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()
        for future in list(self._futures):
            with suppress(InvalidStateError):
                future.set_exception(BrokenProcessPool("the pool was stopped"))


def within(work: Callable[[], T], timeout: float) -> T:
    """What `work` returns in another process. Raises TimeoutError."""
    require_timeout(timeout)
    with closing(Processes(1)) as processes:
        return processes.submit(work, timeout).result()


def require_timeout(timeout: float | None) -> None:
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout <= 1e6):
        raise BadInput("timeout must be a number of seconds above 0 and at most 1e6")


def _initialise() -> None:
    # Pebble's handler is Python code, which would have to wait for the current GMP call.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if parent := multiprocessing.parent_process():
        exit_after(parent.join)
