"""Exit codes."""

from collections.abc import Collection
from enum import IntEnum


class Status(IntEnum):
    OK = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    INVALID = 4
    CRASH = 70  # EX_SOFTWARE
    INTERRUPTED = 130  # as a shell reports SIGINT
    BROKEN_PIPE = 141  # and SIGPIPE


OF_VERDICT = {"proved": Status.OK, "refuted": Status.REFUTED, "unknown": Status.UNKNOWN}
_PRECEDENCE = (Status.BAD_INPUT, Status.INVALID, Status.REFUTED, Status.UNKNOWN)


def overall(statuses: Collection[Status]) -> Status:
    """The exit code of a run with mixed outcomes.

    >>> overall([Status.UNKNOWN, Status.REFUTED, Status.OK]).name
    'REFUTED'
    """
    return next((status for status in _PRECEDENCE if status in statuses), Status.OK)
