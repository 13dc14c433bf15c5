"""The cluster's side of a sweep. A worker only searches; the client replays what it finds."""

import os
import pickle
import subprocess
import sys
from dataclasses import dataclass

from ..certify import certificate
from ..errors import BadInput
from ..kernel.errors import Rejected
from ..prover.tactic import NoProof
from ..request import Request
from .processes import cause_of_death, exit_after


@dataclass(frozen=True)
class Search:
    request: Request
    timeout: float | None

    def __call__(self) -> bytes | str:
        """A certificate, or the reason why there is none.

        The search has a process of its own, so that it can time out or abort without the worker.
        It is started afresh, since Dask's workers have threads, and so cannot safely fork.
        """
        command = [sys.executable, "-c", f"from {__name__} import serve; serve()"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            # The pipe stays open while this process lives, whatever launcher stands between.
            lifeline = os.dup(child.stdin.fileno()) if child.stdin else -1
            try:
                output, _ = child.communicate(pickle.dumps(self.request), self.timeout)
            except subprocess.TimeoutExpired:
                child.kill()
                raise TimeoutError from None
            finally:
                os.close(lifeline)
        if child.returncode:
            return cause_of_death(child.returncode)
        found: bytes | str | Exception = pickle.loads(output)
        if isinstance(found, Exception):
            raise found
        return found


def serve() -> None:
    """Read one request from standard input, and write what was found to standard output."""
    request = pickle.load(sys.stdin.buffer)
    exit_after(lambda: os.read(sys.stdin.fileno(), 1))
    found: bytes | str | Exception
    try:
        found = certificate(request)
    except (NoProof, Rejected) as failure:
        found = str(failure) or "no tactic succeeded"
    except BadInput as error:
        found = error
    except Exception as error:
        found = RuntimeError(repr(error))
    pickle.dump(found, sys.stdout.buffer)
