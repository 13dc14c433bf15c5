"""An approximant beside its target, and the error inside the band of its bound."""

from gmpy2 import mpq

from ..claims.goals import Goals
from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.facts import Domain, Fact
from ..prover.numeric import magnitude
from ..prover.ranges import box_of
from ..result import Enclosure, Result
from ..statements.theorems.sampled_steps import Approximation
from .chart import Chart, Panel, Series
from .comparison import bounded_key, ends
from .curves import Grid, Line, TooCostly, source
from .numbers import show_point

_MOST_OUTPUTS = 4


def error_chart(result: Result, goals: Goals) -> tuple[Chart, str] | None:
    """The chart and its caption, for any claim that bounds an error."""
    claim, cited = goals.claim, goals.cited
    deviation = cited.deviation(goals) if isinstance(cited, Approximation) else goals.deviation
    if deviation is None:
        return None
    outputs = deviation.approximant.polys
    terms, (name, point) = goals.terms, _point_of_interest(result)
    line, axis, where = _line(box_of(deviation.domain), point)
    band, band_label = _band(result)
    bits = min(abs(magnitude(band or ONE)), 4096)
    pairs = list(zip(outputs, deviation.errors, strict=True))[:_MOST_OUTPUTS]
    ours = source(terms, outputs, claim.graph, bits)
    theirs = source(terms, [output - error for output, error in pairs], bits=bits)
    has_pole = result.witness is not None and "pole" in result.witness
    through = point[0] if point and not has_pole else None
    grid = Grid(terms, line, [ours, theirs], _defined(goals) if result.witness else (), through)
    if not grid.places:
        raise TooCostly

    functions, errors = list[Series](), list[Series]()
    for values, targets in zip(grid.columns(ours), grid.columns(theirs), strict=False):
        gaps = [a - t for a, t in zip(values, targets, strict=True)]
        if deviation.relative:
            gaps = [gap / abs(t) if t else ZERO for gap, t in zip(gaps, targets, strict=True)]
        functions += [
            Series("network" if claim.graph else "approximant", "approximant", grid.curve(values)),
            Series("target", "target", grid.curve(targets)),
        ]
        errors.append(Series("error", "error", grid.curve(gaps)))
    label = "relative error" if deviation.relative else "error"
    panels = [
        Panel("value", functions, has_pole=has_pole),
        Panel(label, errors, band, band_label, has_pole=has_pole),
    ]
    caption = f"Above, the {functions[0].label} and the target{where}. Below, the {label}"
    caption += f", with the {band_label} shaded." if band else "."
    caption += f" Only the first {len(pairs)} outputs are drawn." * (len(pairs) < len(outputs))
    if any(series.curve.open for series in functions):
        caption += " At a jump, the filled end is the value taken."
    if not grid.joined:
        caption += " The samples are not joined, since there may be jumps between them."
    mark = (name, point[0]) if point else None
    return Chart(axis, panels, mark), f"{caption} The curves are samples, and prove nothing."


def _defined(goals: Goals) -> list[Fact]:
    return [fact for goal in goals.goals if goal.defining for fact in goal.facts]


def _point_of_interest(result: Result) -> tuple[str, list[mpq] | None]:
    if result.witness is not None:
        pole = result.witness.get("pole")
        if pole is None:
            return "counterexample", result.witness["x"]
        return "singularity", [pole.lower] if isinstance(pole, Enclosure) else pole[0]
    if result.worst is not None and "sup_error" in result.measured:
        return "worst point", result.worst["x"]
    return "", None


def _line(domain: Domain, point: list[mpq] | None) -> tuple[Line, str, str]:
    """With several inputs: along x1 through the point, or else along the box's diagonal."""
    low, high = domain[0].low, domain[0].high
    if len(domain) == 1:
        return Line(low, high), "x", ""
    if point is None:
        widths = [side.high - side.low for side in domain]
        diagonal = Line(ZERO, ONE, [side.low for side in domain], widths)
        return diagonal, "share of the way along the diagonal", ", along the domain's diagonal"
    others = show_point(point[1:]) if len(point) <= 5 else "their values at the marked point"
    line = Line(low, high, [ZERO, *point[1:]], [ONE, *[ZERO] * len(point[1:])])
    return line, "x1", f", as x1 varies with the other input{'s' * (len(point) > 2)} at {others}"


def _band(result: Result) -> tuple[mpq | None, str]:
    if "bound" in result.measured:
        return ends(result.measured["bound"]).lower, "claimed bound"
    key = bounded_key(result)
    return ends(result.measured[key]).upper if key else None, "certified bound"
