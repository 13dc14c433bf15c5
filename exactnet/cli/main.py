"""The entry point. Whatever happens becomes an exit code that cannot pass for a verdict."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from ..errors import BadInput, OutOfTime
from .status import Status
from .terminal import complain, emit


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are shared out by process
    if arguments is None:
        arguments = sys.argv[1:]
        # The collector's passes over what is imported, and its last ones, would free nothing.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        return int(_dispatch(arguments))
    except BadInput as error:
        complain(str(error))
        return Status.BAD_INPUT
    except OutOfTime as late:
        complain(f"unknown: {late}")
        if "--json" in arguments:
            emit({"verdict": "unknown", "reason": str(late), "certificate": None})
        return Status.UNKNOWN
    except KeyboardInterrupt:
        complain("interrupted")
        return Status.INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return Status.BROKEN_PIPE
    except OSError as error:
        _drop_output()
        complain(str(error))
        return Status.CRASH
    except Exception as error:
        import traceback

        place = traceback.extract_tb(error.__traceback__)[-1]
        complain(f"internal error at {os.path.basename(place.filename)}:{place.lineno}: {error!r}")
        return Status.CRASH


def _dispatch(arguments: Sequence[str]) -> int:
    import click

    from .app import app

    # Not app(): it would turn a broken pipe into exit code 1, which means "refuted".
    try:
        with app.make_context("exactnet", list(arguments)) as context:
            status: int = app.invoke(context)
            return status
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        from .result_file import withdraw

        withdraw(arguments)
        raise BadInput(f"{error.format_message().rstrip('.')}; see --help") from None


def _drop_output() -> None:
    """Python flushes standard output on exit, which would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
