"""Time-outs that also cover making a request, which may have to load a large network."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from ..errors import BadInput, OutOfTime
from ..request import Request
from ..result import Result, verify
from .batch import run
from .processes import Died, within

T = TypeVar("T")


def prepared(make: Callable[[], T], timeout: float | None) -> tuple[T, float]:
    """What `make` returns, and the seconds that it took. Raises OutOfTime."""
    if timeout is None:
        return make(), 0
    start = time.monotonic()
    try:
        return within(make, timeout), time.monotonic() - start
    except Died as death:
        raise OutOfTime(f"{death}, while reading its input") from None
    except TimeoutError:
        raise OutOfTime(
            f"it ran out of time after {timeout:g} s, while reading its input"
        ) from None


def settle_within(make_request: Callable[[], Request], timeout: float, spent: float = 0) -> Result:
    """`spent` is how much of the time-out has gone already."""
    try:
        request, reading = prepared(make_request, timeout)
    except OutOfTime as late:
        return Result("", {}, "unknown", "instance", "", reason=str(late))
    with TemporaryDirectory(prefix="exactnet-") as folder:
        (outcome,) = run([request], Path(folder), timeout=timeout, spent=spent + reading)
        if isinstance(outcome.result, BadInput):
            raise outcome.result
        if outcome.certificate is None:
            return outcome.result
        # The worker's result has none of the kernel's state, and the caller's needs its networks.
        whole = verify(outcome.certificate)
    kept = replace(request, proved={}) if request.using else None
    return replace(
        outcome.result, certificate=whole.certificate, finding=whole.finding, request=kept
    )
