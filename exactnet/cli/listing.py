"""`exactnet list`."""

from ..catalog.index import CATALOG
from ..request import catalog_request
from .status import Status
from .terminal import WIDTH, emit, say, wrap


def list_results(as_json: bool) -> Status:
    for entry in CATALOG.values():
        request = catalog_request(entry.id, {})
        defaults = entry.completed({})
        if as_json:
            emit(
                {
                    "id": entry.id,
                    "summary": entry.summary,
                    "statement": request.claim().text,
                    "parameters": list(entry.defaults),
                    "defaults": defaults,
                    "takes_all": entry.takes_all,
                    "erratum": entry.erratum,
                }
            )
            continue
        items = [
            f"{name}={_quoted(defaults[name])}" if name in defaults else f"{name} (optional)"
            for name in entry.defaults
        ]
        if entry.takes_all:
            items.append(
                f"or, for all sizes at once, {' '.join(f'{n}=all' for n in entry.takes_all)}"
            )
        say(entry.id + " (erratum)" * entry.erratum, *wrap(entry.summary, indent="    "))
        say(*_packed(items))
    if not as_json:
        say("", "Check one with: exactnet check ID -p NAME=VALUE")
    return Status.OK


def _quoted(text: str) -> str:
    """As a shell needs it."""
    return f'"{text}"' if set(text) & set(" ;*()") else text


def _packed(items: list[str]) -> list[str]:
    lines = ["  "]
    for item in items:
        if len(lines[-1]) + len(item) + 2 > WIDTH:
            lines.append("  ")
        lines[-1] += f"  {item}"
    return lines
