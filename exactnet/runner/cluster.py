"""The connection to a Dask scheduler."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ..errors import BadInput

_CONNECT_SECONDS = 3


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed.comm
        except ModuleNotFoundError:
            raise BadInput("a scheduler needs Dask; run: pip install 'exactnet[dask]'") from None
        # Every failure that matters reaches the user as a result, without Dask's tracebacks.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        connect: Any = distributed.Client
        try:
            # A client that is given a malformed address hangs while it is being discarded.
            distributed.comm.get_address_host_port(address)
            self._client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise BadInput(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    @property
    def threads(self) -> int:
        return sum(self._client.nthreads().values())

    def submit(self, work: Callable[[], bytes | str]) -> Future[bytes | str]:
        future: Future[bytes | str] = self._executor.submit(work)
        return future

    def close(self) -> None:
        self._client.close()
