"""The errors that the library raises to its callers."""


class BadInput(ValueError):
    """A request that is malformed, breaks a result's hypothesis, or is past a stated limit."""


class InvalidCertificate(ValueError):
    """A certificate that is damaged, or whose proof the kernel rejects."""
