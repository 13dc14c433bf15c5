"""The kernel's only error."""

from collections.abc import Iterator
from contextlib import contextmanager


class Rejected(Exception):
    """The kernel cannot accept what it was given. This never means that a claim is false."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def quoted(text: str) -> str:
    """A user's text as a message shows it: escaped, and cut short."""
    return repr(text[:60])


@contextmanager
def at(place: str) -> Iterator[None]:
    """Name the place in any rejection raised inside."""
    try:
        yield
    except Rejected as error:
        raise Rejected(f"{place}: {error}") from None
