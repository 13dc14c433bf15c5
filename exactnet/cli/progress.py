"""Progress on standard error. Short work shows none."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1
_LOG_SECONDS = 5  # between lines, where standard error is not a terminal
_BAR = 30


class Progress:
    """A context manager. Print inside `paused`, so that the bar does not run into the output."""

    def __init__(self, doing: str, total: int | None) -> None:
        self.done = 0
        self._doing, self._total = doing, total
        self._live = sys.stderr.isatty()
        self._start = time.monotonic()
        self._drawn = 0  # characters on the terminal's current line
        self._lock, self._finished = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> "Progress":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()
        self._erase()

    def update(self, done: int, total: int) -> None:
        self.done, self._total = done, total

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            self._erase()
            yield

    def _tick(self) -> None:
        while not self._finished.wait(_QUIET_SECONDS if self._live else _LOG_SECONDS):
            seconds = int(time.monotonic() - self._start)
            line = f"{self._doing}: {seconds} s"
            if self._total and self._total > 1:
                bar = f"[{'#' * (_BAR * self.done // self._total):<{_BAR}}] " * self._live
                line = f"{bar}{line}, {self.done} of {self._total} done"
            with self.paused():
                self._drawn = len(line) * self._live
                print(line, end="" if self._live else "\n", file=sys.stderr, flush=True)

    def _erase(self) -> None:
        if self._drawn:
            print(f"\r{' ' * self._drawn}\r", end="", file=sys.stderr, flush=True)
            self._drawn = 0
