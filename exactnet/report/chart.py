"""What a figure shows, as exact data. `drawing` turns it into a picture."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from gmpy2 import mpq

Point = tuple[mpq, mpq]


class Curve(NamedTuple):
    """Each run is drawn as one line, and nothing joins one run to the next."""

    runs: Sequence[Sequence[Point]]
    closed: Sequence[Point] = ()  # the ends at a jump that belong to the curve
    open: Sequence[Point] = ()
    joined: bool = True  # if not, a jump may lie between any two points, so they are dots


class Series(NamedTuple):
    label: str
    role: Literal["approximant", "target", "error", "bound", "rival"]
    curve: Curve


class Panel(NamedTuple):
    label: str
    series: Sequence[Series]
    band: mpq | None = None  # shaded from -band to band
    band_label: str = "claimed bound"
    logarithmic: bool = False
    has_pole: bool = False  # so the most extreme values are left outside the frame


class Chart(NamedTuple):
    """Panels, one above the other, that share their horizontal axis."""

    label: str
    panels: Sequence[Panel]
    mark: tuple[str, mpq] | None = None  # a labelled vertical line
    logarithmic: bool = False


class Bars(NamedTuple):
    """For each quantity, its certified value as a share of the claimed one."""

    shares: Sequence[tuple[str, mpq]]


def dots(points: Sequence[Point]) -> Curve:
    return Curve([points], joined=False)
