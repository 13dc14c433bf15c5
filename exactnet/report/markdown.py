"""One result's page, in Markdown. The site and Jupyter show it converted to HTML.

Every `prove` and `error` writes this page, so it is made without a template engine, whose start
would take longer than a small proof.
"""

from __future__ import annotations

import hashlib
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap
from typing import TYPE_CHECKING, NamedTuple

from ..claims.checker import VACUOUS
from ..claims.claim import Claim
from ..coq.coverage import UNVERIFIED, coverage
from ..enclosure import Enclosure
from ..kernel.arithmetic.numbers import magnitude
from ..statements.replay import Finding
from . import comparison
from .markup import code, link, printable, table, text, verbatim
from .notes import note_on, paper_of, theorem_summary
from .numbers import DIGITS, short_exact, show
from .typeset import inline, typeset
from .wording import example, full_stop, layering, point, verdict, witness

if TYPE_CHECKING:
    from ..failing import Failing
    from ..request import Request
    from ..result import NetworkSummary, Result

_MOST_DIGITS = 24
Links = Mapping[str, str]  # the address of "errata", of "certificate" and of each cited theorem


class Figure(NamedTuple):
    name: str  # also its address
    caption: str
    svg: str


def markdown_report(result: Result, certificate_name: str) -> str:
    """The result's page without its figures. The same result always gives the same text."""
    return page(result, certificate_name, {}) + "\n"


def page(
    result: Result, certificate: str | None, links: Links, figures: Sequence[Figure] = ()
) -> str:
    """Without a certificate's name, the page stops after the assumptions."""
    note, paper = note_on(result), paper_of(result)
    origin = (
        f"{code(result.id)}, from {paper['citation']}"
        if paper
        else "A user's own statement, and not a result of either paper."
    )
    blocks = [f"# {note.title}", origin, f"**{verdict(result)}** {_meaning(result)}", note.caveat]
    blocks += [*_statement(result), *_points(result), *_numbers(result), note.remark]
    blocks += [*pictured(figures), *_assumptions(result, links)]
    if certificate is not None:
        blocks += [
            *_beside_the_paper(result),
            *_argument(result),
            *_replay(result, certificate, links),
        ]
    markdown = "\n\n".join(filter(None, blocks)) + "\n"
    return (
        markdown.replace("[errata](errata)", link("errata", links.get("errata")))
        if paper
        else markdown
    )


def findings(result: Result) -> Iterator[str]:
    """The verdict on a user's claim and what supports it, with no heading."""
    badge, shown = f"**{verdict(result)}**", example(result)
    if result.witness is not None:
        first, *others = _counterexample(result)
        yield from (f"{badge} {first}", *others)
    elif result.verdict == "refuted":
        yield f"{badge} Nothing meets the formula."
    elif result.formula:
        yield f"{badge} It holds for {code(result.formula)}."
    elif result.verdict == "unknown" or result.vacuous is not False:
        yield f"{badge} {_meaning(result).replace('statement below', 'claim')}"
    else:
        scope = " It holds for all parameters." if result.scope == "all-parameters" else ""
        yield badge + scope + (text(f" T{shown[1:]}.") if shown else "")
    yield from (text(f"Certified {r.quantity}: {r.certified}.") for r in comparison.rows(result))
    for name, gates in result.families.items():
        yield (
            f"The gates of {code(name)} are {', '.join(gates) or 'all linear'}. Its sizes are "
            "those of one layout, and the same function may have a smaller network."
        )


def proof_outline(
    result: Result, offered: Sequence[Request] = (), addresses: Mapping[str, str] = {}
) -> Iterator[str]:
    """`offered` are the claims that it names as lemmas, and `addresses` says where they are."""
    from .outline import Outline, listed

    finding = checked(result)
    if not (finding and result.certificate) or bool(result) == finding.goals.claim.is_denied:
        return  # a point settles it
    outline = Outline(finding, result.certificate, offered)
    if used := [link(code(name), addresses.get(name)) for name in outline.used]:
        yield f"**Lemma{'s' if used[1:] else ''}.** The proof uses {listed(used)}."
    yield from outline.inductions()
    if finding.evidence.alternations:
        from .alternation import alternation

        yield from alternation(finding)
    else:
        yield outline.methods()


def pictured(figures: Sequence[Figure]) -> list[str]:
    return [
        f"![The figure that is described below]({f.name})\n\n{text(f.caption)}" for f in figures
    ]


def checked(result: Result) -> Finding | None:
    """What the kernel found, or None if it gave no verdict on this statement."""
    if result.verdict == "unknown" or result.certificate is None:
        return None
    return result.finding or result.replayed(result.certificate).finding


def fingerprint(result: Result) -> str:
    return hashlib.sha256(result.certificate or b"").hexdigest()


def in_coq(name: str) -> str:
    """Whether a cited theorem or a paper's result is machine-checked."""
    found = coverage(name)
    if found is None:
        return "Not machine-checked."
    return (
        f"Machine-checked in Coq as {', '.join(map(code, found['coq']))}. {text(found['covers'])}"
    )


def _meaning(result: Result) -> str:
    if result.verdict == "unknown":
        return text(full_stop(f"Neither proved nor refuted: {result.reason}"))
    if result.reason == VACUOUS:
        return "Nothing satisfies the hypotheses, so the statement below is true and says nothing."
    if result.verdict == "proved":
        doubt = " No point was found that satisfies its hypotheses, so it may say nothing."
        accepted = (
            "The kernel replayed the certificate and accepted its proof of the statement below."
        )
        remark = f" {text(full_stop(f'Note that {result.reason}'))}" if result.reason else ""
        return accepted + (doubt if result.vacuous is None else remark)
    if paper_of(result) and result.networks:
        return (
            "The network in this certificate fails the statement below. That is a fact about "
            "this network, and does not count against the paper's result."
        )
    return "The statement below is false. The kernel confirmed the counterexample."


def _statement(result: Result) -> Iterator[str]:
    yield "## Statement" if result.verdict == "proved" else f"## Statement ({result.verdict})"
    finding = checked(result)
    blocks = typeset(finding.goals.claim) if finding else []
    yield from (
        [*blocks, f"In full: {code(result.statement)}"]
        if blocks
        else [f"> {text(result.statement)}"]
    )
    if result.networks and not paper_of(result) and result.id != "best":
        columns = ["Network", "Gates", "Inputs", "Outputs", "Width", "Depth", "Size", "Digest"]
        yield table(columns, starmap(_network, result.networks.items()))
        for name, network in result.networks.items():
            if not network["layered"]:
                yield f"{code(name)} is {layering(network)}."
        yield "This concerns the stored weights as exact reals, not a float32 run."


def _network(name: str, network: NetworkSummary) -> list[str]:
    sizes = (network[size] for size in ("inputs", "outputs", "width", "depth", "size"))
    label = "" if name == network["digest"] else code(name)
    return [label, ", ".join(network["gates"]) or "none", *map(str, sizes), code(network["digest"])]


def _points(result: Result) -> Iterator[str]:
    if shown := example(result):
        yield text(f"T{shown[1:]}.")
    if result.witness is not None:
        yield "## Counterexample"
        yield from _counterexample(result)
    elif result.formula:
        yield "## Approximant" if result.id == "best" else "## A member that will do"
        yield verbatim([result.formula])


def _counterexample(result: Result) -> Iterator[str]:
    place, finding = witness(result), checked(result)
    if result.failing and finding:
        yield text(f"It fails at {place}:") if place else "It is false:"
        yield table(
            ["False comparison", "Left side", "Right side", "Left minus right"],
            (_sides(failed, finding.goals.claim) for failed in result.failing),
        )
    elif result.formula:
        where = text(f"at {place}, ") if place else ""
        yield f"It fails {where}for the competitor {code(result.formula)}."
    else:
        reason = result.reason or ""
        yield text(f"At {place}, {reason}." if place else f"{reason[:1].upper()}{reason[1:]}.")
    if not all(map(short_exact, (result.witness or {}).get("x", ()))):
        yield "`exactnet verify --json` prints this point exactly."


def _sides(failed: Failing, claim: Claim) -> list[str]:
    """With enough digits to tell the sides apart, if that is not too many."""
    left, right = comparison.ends(failed["left"]), comparison.ends(failed["right"])
    gap = Enclosure(left.lower - right.upper, left.upper - right.lower)
    shared = (magnitude(left.lower) - magnitude(gap.lower)) * 3 // 10 if gap.lower else 0
    digits = shared + 3 if DIGITS <= shared + 3 <= _MOST_DIGITS else DIGITS
    values = [show(left, digits=digits), show(right, digits=digits), show(gap)]
    entry = "" if failed["entry"] is None else f", in entry {failed['entry']}"
    return [inline(failed["comparison"], claim) + entry, *map(text, values)]


def _numbers(result: Result) -> Iterator[str]:
    rows = comparison.rows(result)
    if not rows:
        return
    yield "## Claimed and certified" if any(row.claimed for row in rows) else "## Certified values"
    yield table(
        ["Quantity", "Claimed", "Certified", "Slack"], ([*map(text, row[1:])] for row in rows)
    )
    legend = ["The kernel derives every certified value."]
    if any("[" in row.claimed + row.certified for row in rows):
        legend.append("A pair in brackets encloses the true value, rounded outward.")
    if "error_upper_bound" in result.measured:
        legend.append("The error is only bounded from above here; the true one may be smaller.")
    if result.id == "best":
        legend.append("No member of the class has an error below the least error's lower end.")
    if "depth" in result.measured:
        legend.append(
            "Nonlinear nodes are those with an activation other than the identity. Depth is the "
            "most of them on a path, and width is the most at one depth."
        )
    yield " ".join(legend)
    if result.worst is not None and "sup_error" in result.measured:
        low, high = comparison.ends(result.measured["sup_error"])
        what = "this value" if low == high else "the lower end of its enclosure"
        how = "at" if result.worst["attained"] else "in the limit, towards"
        yield text(f"The error reaches {what} {how} {point(result.worst['x'], result.variables)}.")


def _assumptions(result: Result, links: Links) -> Iterator[str]:
    items = []
    if result.id != "claim":
        given = ", ".join(code(f"{name}={value}") for name, value in result.parameters.items())
        items.append(f"**Parameters:** {given}")
    if paper_of(result):
        covers = note_on(result).covers or "these parameter values only"
        inputs = ", and every input that the statement ranges over" if result else ""
        items.append(f"**Scope:** `{result.scope}`, that is, {covers}{inputs}.")
        items.append(f"**The result in general:** {in_coq(result.id)}")
    for name in result.assumes:
        cited = f"**Cited theorem** {link(name, links.get(name))}"
        items.append(f"{cited}: {theorem_summary(name)} {in_coq(name)}")
    if not result.assumes and result.verdict != "unknown":
        items.append("**Cited theorems:** none. The kernel's general rules do all the work.")
    if items:
        yield "## Scope and assumptions"
        yield "\n".join(f"- {item}" for item in items)
        role = "The kernel checks a cited theorem's hypotheses and computes its conclusion. "
        yield role + UNVERIFIED if result.assumes else UNVERIFIED


def _beside_the_paper(result: Result) -> Iterator[str]:
    note, paper = note_on(result), paper_of(result)
    if paper:
        yield f"## Beside the paper\n\nWhat the paper states, in our words:\n\n> {note.printed}"
        yield table(["Quantity", "In the paper", "Checked here"], note.sizes)
        yield note.restored and f"**Restored.** {note.restored}"
        yield note.repaired and f"**Differences.** {note.repaired}"
        yield paper["source"]


def _argument(result: Result) -> Iterator[str]:
    note = note_on(result)
    # A small proof is not read again, unless there is an induction or an alternation to show.
    has_outline = result.id in ("claim", "best") and (
        "sign-alternation" in result.assumes or b'"measure":' in (result.certificate or b"")
    )
    if result and (note.argument or has_outline):
        yield "## How it is proved"
        yield note.construction and f"**The network.** {note.construction}"
        yield f"**The argument.** {note.argument}" if note.construction else note.argument
        yield from proof_outline(result) if has_outline else ()
        if note.construction and result.scope == "instance":
            yield (
                "This describes the catalogue's own network. A certificate made with `--network` "
                "may hold another, proved in another way; the kernel reads only the weights."
            )


def _replay(result: Result, name: str, links: Links) -> Iterator[str]:
    if result.certificate is not None:
        partial = " It proves only the values above." if result.verdict == "unknown" else ""
        path = shlex.quote(f"./{name}" if name.startswith("-") else name)
        yield (
            f"## Replay\n\nThe certificate {link(code(name), links.get('certificate'))} has "
            f"{len(result.certificate):,} bytes.{partial} Its SHA-256 is `{fingerprint(result)}`. "
            f"To replay it:\n\n```text\nexactnet verify {printable(path)}\n```"
        )
