"""Keeping Python's cycle collector out of work that makes millions of acyclic objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Its full passes over a large network's terms take a third of the time, and free nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_if_much() -> None:
    """Between two stages of one pause, so that the first one's cycles do not add to the peak."""
    if gc.get_count()[0] > 10_000:
        gc.collect(0)
