"""Exact verification for neural-network approximation theory.

Names are loaded when first used, so that replaying a certificate imports only what it trusts.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import constructions
    from .api import best, check, error, family, prove, prove_file
    from .enclosure import Enclosure
    from .errors import BadInput, InvalidCertificate
    from .formats.load import load
    from .network.binary import binary
    from .network.builder import Builder, combine, compose, stack
    from .network.network import Network
    from .result import Result, verify
    from .runner.sweep import sweep

_HOMES = {
    "BadInput": "errors",
    "Builder": "network.builder",
    "Enclosure": "enclosure",
    "InvalidCertificate": "errors",
    "Network": "network.network",
    "Result": "result",
    "best": "api",
    "binary": "network.binary",
    "check": "api",
    "combine": "network.builder",
    "compose": "network.builder",
    "error": "api",
    "family": "api",
    "prove": "api",
    "prove_file": "api",
    "load": "formats.load",
    "stack": "network.builder",
    "sweep": "runner.sweep",
    "verify": "result",
}
__all__ = [
    "BadInput",
    "Builder",
    "Enclosure",
    "InvalidCertificate",
    "Network",
    "Result",
    "best",
    "binary",
    "check",
    "combine",
    "compose",
    "constructions",
    "error",
    "family",
    "load",
    "prove",
    "prove_file",
    "stack",
    "sweep",
    "verify",
]


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "constructions":
            return import_module(".constructions", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
