"""Finding results by id."""

from difflib import get_close_matches

from ..errors import BadInput
from ..kernel.errors import quoted
from .entry import Entry
from .floor_relu import entries as floor_relu
from .rational import entries as rational

CATALOG: dict[str, Entry] = {entry.id: entry for entry in (*floor_relu.ENTRIES, *rational.ENTRIES)}


def find(result_id: str) -> Entry:
    if result_id in CATALOG:
        return CATALOG[result_id]
    close = [name for name in CATALOG if name.endswith(f"/{result_id}")]
    close = close or get_close_matches(str(result_id)[:100], CATALOG, 1)
    advice = f"did you mean {' or '.join(close)}?" if close else "`exactnet list` shows them all"
    raise BadInput(f"unknown result {quoted(str(result_id))}; {advice}")
