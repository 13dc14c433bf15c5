"""Why a certificate is not exported."""


class NotCovered(Exception):
    """It needs something that the checker in Coq does not have. The text names the cause."""


class Unproved(NotCovered):
    """One attempt to derive a fact has failed. Another may succeed."""
