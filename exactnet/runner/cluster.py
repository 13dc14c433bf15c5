"""The connection to a Dask scheduler."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from ..errors import BadInput

LOST = "the scheduler cancelled it, or went away"
_CONNECT_SECONDS = 3


class Cluster:
    """Its futures give a certificate, or the reason why there is none."""

    def __init__(self, address: str) -> None:
        try:
            import distributed.comm.addressing
        except ModuleNotFoundError:
            raise BadInput("a scheduler needs Dask; run: pip install 'exactnet[dask]'") from None
        # Every failure that matters reaches the user as a result, without Dask's tracebacks.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        connect: Any = distributed.Client
        try:
            # A client that is given a malformed address hangs while it is being discarded.
            distributed.comm.addressing.get_address_host_port(address)
            self._client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise BadInput(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self._futures: WeakSet[Future[bytes | str]] = WeakSet()

    @property
    def threads(self) -> int:
        return sum(self._client.nthreads().values())

    def submit(self, work: Callable[[], bytes | str]) -> Future[bytes | str]:
        future: Future[bytes | str] = Future() if self._is_lost else self._executor.submit(work)
        self._futures.add(future)
        self.notice_loss()
        return future

    def notice_loss(self) -> None:
        """Dask never settles a task that was submitted while it was failing to reconnect."""
        if self._is_lost:
            for future in list(self._futures):
                with suppress(InvalidStateError):
                    future.set_result(LOST)

    def close(self) -> None:
        self._client.close()

    @property
    def _is_lost(self) -> bool:
        return self._client.status in ("closing", "closed")
