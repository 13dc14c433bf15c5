"""Networks in a claim's text: a file's name and a short digest, in place of the whole digest."""

import os
import re
from collections.abc import Mapping

from .terminal import printable

Names = Mapping[str, str]  # from digest to file name
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_SHORT = len("sha256:") + 12


def file_names(recorded: Mapping[str, str], typed: Mapping[str, str]) -> dict[str, str]:
    """Match the digests in a request's parameters with the texts that the user gave for them."""
    names = {}
    for name in typed.keys() & recorded.keys():
        items = recorded[name].split(";")
        texts = typed[name].split(";") if len(items) > 1 else [typed[name].rstrip("; ")]
        for item, text in zip(items, texts, strict=False):
            if _DIGEST.fullmatch(item.strip()):
                names[item.strip()] = text.strip()
    return names


def readable(text: str, names: Names) -> str:
    def short(digest: re.Match[str]) -> str:
        name = os.path.basename(names.get(digest[0], ""))
        return f"{name} ({digest[0][:_SHORT]})" if name else digest[0][:_SHORT]

    return printable(_DIGEST.sub(short, text))
