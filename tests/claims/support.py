"""Certificates written by hand, for users' own claims."""

import pytest
from handwritten import encode, error_certificate, proof

from exactnet.kernel.errors import Rejected
from exactnet.statements.replay import FORMAT, replay


def claimed(text, verdict, *items, **data):
    fields = {"format": FORMAT, "id": "claim", "parameters": {"name": "mine", "claim": text}}
    return encode(fields | {"verdict": verdict, "network": None, "proof": proof(*items, **data)})


def error(sides, verdict, *items, parameters=(), **data):
    """`sides` is the approximant, the target and the domain."""
    return error_certificate(*sides, verdict, proof(*items, **data), **dict(parameters))


def found(certificate):
    return replay(certificate).evidence


def refused(certificate, reason):
    with pytest.raises(Rejected, match=reason):
        replay(certificate)
