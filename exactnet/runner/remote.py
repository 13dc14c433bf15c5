"""The cluster's side of a sweep. A worker only searches; the client replays what it finds."""

import os
import pickle
import subprocess
import sys
import time
from dataclasses import dataclass

from ..certify import certificate
from ..errors import BadInput
from ..kernel.errors import Rejected
from ..prover.outcomes import NoProof
from ..request import Request
from .processes import cause_of_death, exit_after


@dataclass(frozen=True)
class Search:
    request: Request
    timeout: float | None

    def __call__(self) -> bytes | str:
        """A certificate, or the reason why there is none.

        The search has a process of its own, so that it can time out or abort without the worker.
        Dask's workers are daemons, which the multiprocessing module allows no children.
        """
        command = f"from {__name__} import serve; serve({os.getpid()})"
        try:
            child = subprocess.run(
                [sys.executable, "-c", command],
                input=pickle.dumps(self.request),
                stdout=subprocess.PIPE,
                timeout=self.timeout,
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        if child.returncode:
            return cause_of_death(child.returncode)
        found: bytes | str | Exception = pickle.loads(child.stdout)
        if isinstance(found, Exception):
            raise found
        return found


def serve(worker: int) -> None:
    """Read one request from standard input, and write what was found to standard output."""

    def outlive_worker() -> None:
        while os.getppid() == worker:
            time.sleep(0.2)

    exit_after(outlive_worker)
    found: bytes | str | Exception
    try:
        found = certificate(pickle.load(sys.stdin.buffer))
    except (NoProof, Rejected) as failure:
        found = str(failure) or "no tactic succeeded"
    except BadInput as error:
        found = error
    except Exception as error:
        found = RuntimeError(repr(error))
    pickle.dump(found, sys.stdout.buffer)
