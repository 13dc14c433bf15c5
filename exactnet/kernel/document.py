"""Strict JSON: what a lenient reader would guess at is refused."""

import json
import re
from collections.abc import Collection
from typing import Any, NoReturn

from . import limits
from .errors import Rejected, quoted, require

_SHIFT = re.compile(r'p-?([0-9]{1,9})["/]')


def parse_json(data: bytes) -> Any:
    require(len(data) <= limits.FILE_BYTES, f"the file passes {limits.FILE_BYTES} bytes")
    try:
        text = data.decode("utf-8-sig")
        document = _DECODER.decode(text)
        # A few bytes can name a huge power of two. Count after undoing any string escapes.
        shifts = _SHIFT.findall(json.dumps(document) if "\\" in text else text)
    except (ValueError, RecursionError) as error:
        raise Rejected(f"not valid JSON: {error}") from None
    require(sum(map(int, shifts)) <= limits.EXPANDED_BITS, "its numbers expand past the limit")
    return document


def write_json(document: object) -> bytes:
    return _ENCODER.encode(document).encode() + b"\n"


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    require(len(result) == len(pairs), "a JSON object repeats a key")
    return result


def _no_float(text: str) -> NoReturn:
    raise Rejected(f"{quoted(text)} is a float; write numbers as exact strings")


_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique_keys, parse_float=_no_float, parse_constant=_no_float
)
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def read_object(
    value: object, keys: Collection[str], optional: Collection[str] = ()
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Rejected("expected a JSON object")
    for key in keys:
        if key not in value:
            raise Rejected(f"the key {key!r} is missing")
    for key in value:
        if key not in keys and key not in optional:
            raise Rejected(f"unknown key {quoted(key)}")
    return value


def read_list(value: object, length: int | None = None) -> list[Any]:
    if not isinstance(value, list):
        raise Rejected("expected a list")
    if length is not None and len(value) != length:
        raise Rejected(f"expected {length} items, found {len(value)}")
    return value


def read_tagged(value: object, tags: Collection[str]) -> tuple[str, list[Any]]:
    """A list that starts with one of `tags`: the tag, and the rest."""
    items = read_list(value)
    require(items, "expected a list that starts with a name")
    tag = read_text(items[0])
    if tag not in tags:
        raise Rejected(f"unknown name {quoted(tag)}")
    return tag, items[1:]


def read_text(value: object) -> str:
    if not isinstance(value, str):
        raise Rejected("expected a string")
    return value


def read_integer(value: object, low: int, high: int) -> int:
    # `type` and not `isinstance`, because a JSON boolean is an int in Python.
    if type(value) is not int or not low <= value <= high:
        raise Rejected(f"expected an integer from {low} to {high}")
    return value


def read_index(value: object, length: int) -> int:
    """A position among `length` things that already exist, so no reference points forward."""
    if type(value) is not int or not 0 <= value < length:
        raise Rejected("a reference points to nothing that comes before it")
    return value
