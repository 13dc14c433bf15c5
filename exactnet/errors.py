"""The errors that the library raises to its callers."""

from collections.abc import Iterator
from contextlib import contextmanager

from .kernel.errors import Rejected

LONGEST_TIMEOUT = 1e6  # seconds


class BadInput(ValueError):
    """A request that is malformed, breaks a result's hypothesis, or is past a stated limit."""


class InvalidCertificate(ValueError):
    """A certificate that is damaged, or whose proof the kernel rejects."""


class OutOfTime(Exception):
    """Work under a time-out was cut short before there was a claim to give a result for."""


@contextmanager
def as_bad_input() -> Iterator[None]:
    """For trusted code that reads a user's input: its refusal is then the input's fault."""
    try:
        yield
    except Rejected as error:
        raise BadInput(str(error)) from None
