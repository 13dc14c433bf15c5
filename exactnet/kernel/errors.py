"""The kernel's only error."""


class Rejected(Exception):
    """The kernel cannot accept what it was given. This never means that a claim is false."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def quoted(text: str) -> str:
    """A user's text as a message shows it: escaped, and cut short."""
    return repr(text[:60])


class at:
    """Name the place in any rejection raised inside."""

    def __init__(self, place: str) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Rejected):
            raise Rejected(f"{self.place}: {error}") from None
