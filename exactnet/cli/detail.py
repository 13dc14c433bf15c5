"""One result in full."""

from pathlib import Path

from gmpy2 import mpq

from ..coq.coverage import UNVERIFIED
from ..failing import sides
from ..report.comparison import budget_mark
from ..report.labels import label, show_measure
from ..report.notes import note_on
from ..report.numbers import short_exact, show
from ..report.wording import counted, example, layering, point, verdict, witness
from ..result import Enclosure, Result
from .names import Names, readable
from .terminal import clipped, table

_COMPARED_WITH_BOUND = ("sup_error", "error_upper_bound", "error_at_witness", "l1_lower_bound")
_LONGEST_VALUE = 200


def detail(result: Result, names: Names) -> list[str]:
    lines = [f"{title(result)}: {verdict(result)}", "", *table(_facts(result, names), "  ")]
    if result.measured:
        lines += ["", *table(_figures(result), "  ")]
    if result.formula:  # on one line, so that it can be copied
        lines += [
            "",
            "Approximant:" if result.id == "best" else "Competitor:",
            f"  {result.formula}",
        ]
    if result.id in ("error", "best") or (result.id == "claim" and result.networks):
        lines += ["", "  This concerns the stored weights as exact reals, not a float32 run."]
    if result.machine_checked:
        lines += ["", f"  {UNVERIFIED}"]
    return lines


def title(result: Result) -> str:
    """A user's claim is always called one, so that no name can pass for a paper's result."""
    if result.id == "claim":
        return "Claim" if result.name == "claim" else f"Claim {result.name}"
    # "error:" would read as a failure.
    return {"error": "Error bound", "best": "Best approximation"}.get(result.id, result.id)


def described(result: Result) -> list[str]:
    """Each network's gates and sizes."""
    lines = []
    for name, network in result.networks.items():
        ends = f"{counted(network['inputs'], 'input')}, {counted(network['outputs'], 'output')}"
        sizes = ", ".join(f"{size} {network[size]}" for size in ("width", "depth", "size"))
        sizes += f"; {layering(network)}"
        label = name if name == network["digest"] else f"{name} = {network['digest']}"
        lines.append(f"{label}: {ends}; gates {', '.join(network['gates']) or 'none'}; {sizes}")
    for name, gates in result.families.items():
        lines.append(f"{name}: a family of layered networks; gates {', '.join(gates) or 'none'}")
    return lines


def files(certificate: Path | None, report: Path | None) -> list[str]:
    """Paths are never wrapped, so that they can be copied."""
    paths = [f"  {path}" for path in (certificate, report) if path]
    return ["", "Certificate and report:", *paths] if paths else []


def _in_coq(result: Result, name: str) -> str:
    found = result.machine_checked[name]
    return (
        f"machine-checked in Coq as {', '.join(found['coq'])}" if found else "not machine-checked"
    )


def _certified(key: str, value: mpq | Enclosure) -> str:
    """A count such as 2^1000 needs no decimal beside it."""
    if isinstance(value, mpq) and value.denominator == 1 and (exact := short_exact(value)):
        return exact
    return show_measure(key, value)


def _claimed(result: Result, key: str) -> str:
    """What the statement allows for this measured figure, if it says."""
    if key in result.claimed:
        return f"at most {show(result.claimed[key], 'up')}{budget_mark(result, key)}"
    if key in _COMPARED_WITH_BOUND and "bound" in result.measured:
        bound = result.measured["bound"]
        low, high = bound if isinstance(bound, Enclosure) else (bound, bound)
        if key == "l1_lower_bound":
            return f"at least {show(low, 'down')}"
        return f"at most {show(high, 'up')}"
    return ""


def _facts(result: Result, names: Names) -> list[tuple[str, str]]:
    rows = [("Claim", result.statement)]
    if result.id not in ("error", "claim", "best"):
        shown = (f"{n}={clipped(v, _LONGEST_VALUE)}" for n, v in result.parameters.items())
        rows.append(("Parameters", ", ".join(shown)))
    rows += [("Network", line) for line in described(result) if result.id != "best"]
    if result.id not in ("claim", "best"):
        covers = note_on(result).covers or "these parameters"
        rows.append(("Scope", f"{result.scope}: {covers}, and every input"))
    elif result.scope == "all-parameters":
        rows.append(("Scope", f"{result.scope}: every value of each counter, and every input"))
    if result.verdict != "unknown" or result.assumes:
        cited = ", ".join(f"{name} ({_in_coq(result, name)})" for name in result.assumes)
        rows.append(("Assumes", f"cited theorems: {cited}" if cited else "no cited theorem"))
    if result.id in result.machine_checked:
        found = result.machine_checked[result.id]
        covers = f" {found['covers']}" if found else ""
        rows.append(("In general", f"{_in_coq(result, result.id)}.{covers}"))
    if result.reason:
        rows.append(("Reason", result.reason))
    if result.witness and any(result.witness.values()):
        rows.append(("Witness", witness(result)))
    if "whose sides" not in (result.reason or ""):
        rows += [
            ("Fails", f"{clipped(f['comparison'], _LONGEST_VALUE)}, {sides(f)}")
            for f in result.failing
        ]
    if meets := example(result):
        rows.append(("Example", meets))
    if result.worst:
        verb = "at" if result.worst["attained"] else "approached towards"
        heading = "Worst case" if "sup_error" in result.measured else "Worst found"
        rows.append((heading, f"{verb} {point(result.worst['x'], result.variables)}"))
    return [(heading, readable(text, names)) for heading, text in rows]


def _figures(result: Result) -> list[tuple[str, ...]]:
    compared = any(key in result.measured for key in _COMPARED_WITH_BOUND)
    relative = result.parameters.get("relative") == "true"
    rows = [("", "Best so far" if result.verdict == "unknown" else "Certified", "Claimed")]
    for key, value in result.measured.items():
        if key != "bound" or not compared:
            note = " (relative)" * (relative and "error" in key and key != "l1_error")
            name = "least size" if (result.id, key) == ("best", "size") else label(key)
            rows.append((name + note, _certified(key, value), _claimed(result, key)))
    columns = 3 if any(row[2] for row in rows[1:]) else 2
    return [row[:columns] for row in rows]
