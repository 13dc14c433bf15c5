"""What a figure shows, as exact data. `drawing` turns it into a picture."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from gmpy2 import mpq

Point = tuple[mpq, mpq]
Role = Literal["approximant", "target", "error", "bound", "rival"]
SAMPLED = "The curves are samples, and prove nothing."


class Curve(NamedTuple):
    """Each run is drawn as one line, and nothing joins one run to the next."""

    runs: Sequence[Sequence[Point]]
    closed: Sequence[Point] = ()  # the ends at a jump that belong to the curve
    open: Sequence[Point] = ()
    joined: bool = True  # if not, a jump may lie between any two points, so they are dots


class Series(NamedTuple):
    label: str
    role: Role
    curve: Curve


class Panel(NamedTuple):
    label: str
    series: Sequence[Series]
    band: tuple[str, mpq] | None = None  # labelled, and shaded this far on both sides of 0
    logarithmic: bool = False
    has_pole: bool = False  # or it may have, so far outliers are left outside the frame


class Chart(NamedTuple):
    """Panels, one above the other, that share their horizontal axis."""

    label: str
    panels: Sequence[Panel]
    caption: str
    mark: tuple[str, mpq] | None = None  # a labelled vertical line
    logarithmic: bool = False


def dots(points: Sequence[Point]) -> Curve:
    return Curve([points], joined=False)
