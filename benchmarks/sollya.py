"""Running Sollya. It times itself, so its start-up is left out as ours is."""

import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from typing import NamedTuple

PATIENCE = 60  # seconds for one formulation


class Answer(NamedTuple):
    seconds: float
    text: str
    formulation: str


def is_installed() -> bool:
    return shutil.which("sollya") is not None


def run(name: str, setup: str, expression: str, patience: float) -> Answer | None:
    """None if Sollya does not answer in time."""
    script = f"""verbosity=0!; {setup}
        t = time(answer = {expression}); shown = display; display = decimal!;
        write("RESULT ", t, " "); display = shown!; print(answer); quit;
    """
    try:
        done = subprocess.run(
            ["sollya"], input=script, capture_output=True, text=True, timeout=patience
        )
    except subprocess.TimeoutExpired:
        return None
    match = re.search(r"RESULT (\S+) (.*)", done.stdout)
    return Answer(float(match[1]), match[2].strip(), name) if match else None


def fastest(
    formulations: Iterable[tuple[str, str, str]],
    is_good: Callable[[str], bool],
    patience: float = PATIENCE,
) -> Answer | None:
    """The quickest of (name, setup, expression) whose answer does the job."""
    best = None
    for name, setup, expression in formulations:
        answer = run(
            name, setup, expression, patience if best is None else min(best.seconds + 2, patience)
        )
        if answer and is_good(answer.text) and (best is None or answer.seconds < best.seconds):
            best = answer
    return best


def enclosure(text: str) -> tuple[float, float] | None:
    """The maximum of the printed intervals, as (low, high)."""
    ends = re.findall(r"\[([-+.e0-9]+);([-+.e0-9]+)\]", text)
    if not ends or len(ends) != text.count(";"):
        return None
    return max(float(low) for low, _ in ends), max(float(high) for _, high in ends)
