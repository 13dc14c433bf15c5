"""A report on one `.claims` file, in its order: a page, or an appendix in LaTeX."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from ..certify import judged
from ..claims.claim import Claim
from ..claims.syntax import Declaration, Definition, ForAll
from ..coq.coverage import UNVERIFIED
from ..coq.errors import NotCovered
from ..coq.export import export
from ..errors import BadInput
from ..files import PathLike, read_bytes
from ..kernel.errors import quoted
from ..kernel.limits import FILE_BYTES
from ..outputs import Kind, Seal, require_replaceable, write
from ..reader.claims_file import Contents, Entry, file_contents
from ..request import Request
from ..result import NetworkSummary, Result
from ..runner.batch import run
from ..runner.folder import prepare
from . import latex
from .comments import is_heading, prose
from .diagram import is_small
from .figures import network_figure, plots_of
from .folder import publish_site, site_folder
from .html import Part, document
from .markdown import Figure, findings, in_coq, pictured, proof_outline
from .markup import code, link, table, text, title_of, verbatim
from .notes import theorem_summary
from .outline import listed
from .site import theorem_pages
from .typeset import displayed, gloss
from .wording import brief_finding, counted, full_stop, layering, tally, verdict

Format = Literal["html", "tex"]
FILE_NAMES = {"html": "index.html", "tex": "appendix.tex"}
_CERTIFICATES = "certificates"
_SEAL = Seal("report", "% {}")
_APPENDIX = Kind("appendix", _SEAL.is_on)


class Finished(NamedTuple):
    """What became of one claim."""

    name: str
    result: Result | BadInput
    certificate: Path | None = None


def write_report(
    path: PathLike,
    out: PathLike,
    *,
    title: str | None = None,
    format: Format = "html",
    networks: Mapping[str, object] = {},
    timeout: float | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Finished]:
    """Prove or refute each claim of a file, and write `out`/index.html or `out`/appendix.tex.

    The certificates go to `out`/certificates, where a later run finds them. `timeout` is in seconds
    for each claim. A claim that is bad input is listed as such. BadInput is raised if anything else
    in the file is bad, or if somebody's file is in the way; an earlier report then stays.
    """
    if format not in FILE_NAMES:
        raise BadInput(f"the format is html or tex, not {quoted(str(format))}")
    heading = title_of(title, f"Report on {Path(path).name}")
    contents, out = file_contents(path, networks), Path(out)
    prepare(out)
    target, folder = out / FILE_NAMES[format], site_folder(out)
    if format == "tex":
        require_replaceable(target, _APPENDIX)
    else:
        folder.require_replaceable([target.name], folder.ours())
    claims = _settled(contents.entries, out / _CERTIFICATES, timeout, jobs, progress)
    report = _Report(contents, Path(path).name, claims, has_figures=format == "html")
    parts = list(report.parts(heading, list(networks)))
    if format == "tex":
        texts = ((latex.to_latex(part.markdown), part.anchor) for part in parts)
        whole = latex.document([latex.closed_off(t) if anchor else t for t, anchor in texts])
        write(target, _SEAL.added_to(whole.encode()), _APPENDIX)
    else:
        back = {"Report": target.name}
        publish_site(out, theorem_pages(report.cited, back) | {target.name: document(parts)})
    return list(claims.values())


def _settled(
    entries: Sequence[Entry],
    folder: Path,
    timeout: float | None,
    jobs: int | None,
    progress: Callable[[int, int], object],
) -> dict[int, Finished]:
    """By each claim's first line. Every verdict comes from a replay of the file that is kept."""
    claims = [entry for entry in entries if entry.claim]
    good = [(e, e.request) for e in claims if isinstance(e.request, Request)]
    found = {
        e.lines[0]: Finished(e.claim, e.request) for e in claims if isinstance(e.request, BadInput)
    }
    if good:
        with closing(run([r for _, r in good], folder, jobs=jobs, timeout=timeout)) as outcomes:
            for outcome in outcomes:
                (entry, request), path = good[outcome.index], outcome.certificate
                result = judged(request, read_bytes(path, FILE_BYTES)) if path else outcome.result
                found[entry.lines[0]] = Finished(entry.claim, result, path)
                progress(len(found), len(claims))
    return dict(sorted(found.items()))


def tallied(claims: Sequence[Finished]) -> str:
    results = [claim.result for claim in claims if isinstance(claim.result, Result)]
    bad = len(claims) - len(results)
    return ", ".join(tally(results) + ([f"{bad} bad input"] if bad else []))


class _Report:
    def __init__(
        self, contents: Contents, file_name: str, claims: dict[int, Finished], *, has_figures: bool
    ) -> None:
        self._contents, self._file_name, self._claims = contents, file_name, claims
        self._has_figures = has_figures
        results = [claim.result for claim in claims.values() if isinstance(claim.result, Result)]
        self.cited = list(dict.fromkeys(name for result in results for name in result.assumes))
        self._stated = {
            entry.lines[0]: entry.request.claim()
            for entry in contents.entries
            if isinstance(entry.request, Request)
        }
        self._networks: dict[str, tuple[NetworkSummary, Claim]] = {
            name: (claim.result.networks[name], self._stated[line])
            for line, claim in claims.items()
            if isinstance(claim.result, Result)
            for name in self._stated[line].networks
        }
        self._shared = {d.name.text: d for entry in contents.entries for d in entry.declarations}
        self._lines = {d.name.text: e.lines[0] for e in contents.entries for d in e.declarations}
        self._users: defaultdict[str, list[Claim]] = defaultdict(list)
        for line, stated in self._stated.items():
            for name in {d.name.text for d in stated.definitions if self._is_shared(d, line)}:
                self._users[name].append(stated)
        self._anchors = {c.name: f"#line-{line}" for line, c in reversed(claims.items())}

    def parts(self, heading: str, given: Sequence[str]) -> Iterator[Part]:
        """`given` names the networks that come from outside the file."""
        entries = self._contents.entries
        # The comments that open the file, up to a gap before the first entry, introduce the report.
        opening = self._comments(range(1, entries[0].lines[0]))
        opening = list(takewhile(lambda comment: not is_heading(comment), opening))
        previous = max((line for line, comment in enumerate(opening, 1) if not comment), default=0)
        yield _part([heading, *prose(opening[:previous]), *self._summary()])
        if not any(map(is_heading, self._comments(range(previous + 1, entries[0].lines[0])))):
            yield _part(["## Definitions and claims"])
        declared = {entry.network for entry in entries}
        yield from (self._network(name) for name in given if name not in declared)
        for entry in entries:
            above = self._comments(range(previous + 1, entry.lines[0]))
            # Of the comments above an entry, those that touch it are about it.
            ends = [i for i, comment in enumerate(above, 1) if not comment or is_heading(comment)]
            split, previous = max(ends, default=0), entry.lines[-1]
            own = [*prose(above[split:]), *prose(self._comments(entry.lines))]
            yield _part([*prose(above[:split]), *([] if entry.claim else own)])
            if entry.claim:
                yield self._claim(entry, own)
            else:
                yield self._network(entry.network) if entry.network else self._declared(entry)
        rest = range(previous + 1, max(self._contents.comments, default=0) + 1)
        yield _part([*prose(self._comments(rest)), *self._closing()])

    def _is_shared(self, declared: Declaration, line: int) -> bool:
        """Whether the claim on this line has it from the file, and not from its own text."""
        return self._lines.get(declared.name.text, line) < line

    def _comments(self, lines: range) -> list[str]:
        return [self._contents.comments.get(line, "") for line in lines]

    def _summary(self) -> Iterator[str]:
        claims = list(self._claims.values())
        yield (
            f"{code(self._file_name)} has {counted(len(claims), 'claim')}: {tallied(claims)}. "
            f"Checked by exactnet {version('exactnet')}."
        )
        rows = [
            [
                link(code(name), f"#line-{line}"),
                f"**{verdict(result) if isinstance(result, Result) else 'bad input'}**",
                text(brief_finding(result)) if isinstance(result, Result) else "",
            ]
            for line, (name, result, _) in self._claims.items()
        ]
        yield table(["Claim", "Verdict", "Remark"], rows)

    def _declared(self, entry: Entry) -> Part:
        """As the claims that use it read it, since only a claim settles where its products are."""
        blocks = []
        for typed in entry.declarations:
            users = self._users[typed.name.text]
            read = [d for claim in users for d in claim.definitions]
            own = (d for d in read if _head(d) == _head(typed))
            context = Claim(
                tuple(condition for claim in users for condition in claim.conditions),
                {name: graph for claim in users for name, graph in claim.networks.items()},
                tuple({_head(d): d for d in read}.values())
                or tuple(self._shared[name] for name in typed.names if name in self._shared),
            )
            blocks.append(displayed(next(own, typed), context))
        return _part(blocks)

    def _network(self, name: str) -> Part:
        if name not in self._networks:
            return _part([f"**Network** {code(name)} is not read by any claim that was checked."])
        summary, claim = self._networks[name]
        sizes = [
            f"{size} {summary[size]}" for size in ("inputs", "outputs", "width", "depth", "size")
        ]
        words = (
            f"**Network** {code(name)}: {', '.join(sizes)}. Its gates are "
            f"{listed(summary['gates']) or 'all linear'}, and it is {layering(summary)}. Its "
            f"weights are taken as exact reals, and their digest is {code(summary['digest'])}."
        )
        graph = claim.networks[name]
        is_drawn = self._has_figures and is_small(graph)
        return _part([words], [network_figure(f"The network {name}", graph)] if is_drawn else [])

    def _claim(self, entry: Entry, comments: list[str]) -> Part:
        line, request = entry.lines[0], entry.request
        name, result, path = self._claims[line]
        blocks = [f"### Claim {code(name)}", *comments]
        if isinstance(request, Request):
            claim = self._stated[line]
            own = [d for d in claim.definitions if not self._is_shared(d, line)]
            statements = [each for each in claim.conditions if isinstance(each, ForAll)]
            blocks += [displayed(part, claim) for part in (*own, *statements)]
            blocks += [gloss(each.competitor) for each in statements if each.competitor]
        else:
            blocks.append(verbatim(entry.text.splitlines()))
        if not (isinstance(result, Result) and isinstance(request, Request)):
            blocks.append(f"**bad input** It was not checked: {text(full_stop(str(result)))}")
            return _part(blocks, anchor=f"line-{line}")
        # First, while the replay's terms are as `exactnet coq` will find them.
        check = _how_to_check(result, f"{_CERTIFICATES}/{path.name}") if path else ""
        blocks += [*findings(result), *proof_outline(result, request.using, self._anchors)]
        if cited := list(map(_theorem, result.assumes)):
            blocks.append(f"**Cited theorem{'s' if cited[1:] else ''}:** {listed(cited)}.")
        finding = result.finding if self._has_figures and result.witness else None
        plots = plots_of(result, finding.goals) if finding else []
        blocks += [*pictured(plots), check]
        return Part("\n\n".join(filter(None, blocks)), plots, f"line-{line}")

    def _closing(self) -> Iterator[str]:
        yield "## What was checked"
        yield (
            "A claim is proved or refuted only if exactnet's kernel, a small checker in exact "
            "arithmetic, accepts a certificate for it. A “for all” covers every value of its "
            "variables, and includes that its expressions are defined wherever its hypotheses "
            "hold. The formulas above are typeset from the checked claims. Whether they say what "
            f"the paper says is for the reader to judge, and comments are not checked. {UNVERIFIED}"
        )
        yield "\n".join(
            f"- **Cited theorem** {_theorem(name)}: {theorem_summary(name)} {in_coq(name)}"
            for name in self.cited
        )
        digest = hashlib.sha256(self._contents.data).hexdigest()
        yield f"The SHA-256 of {code(self._file_name)} is `{digest}`."
        if any(claim.certificate for claim in self._claims.values()):
            yield (
                "From this report's folder, the first command replays the certificates. The second "
                "checks in Coq those that it covers, without trusting the kernel."
            )
            yield verbatim(
                [f"exactnet verify {_CERTIFICATES}", f"exactnet coq {_CERTIFICATES} --check"]
            )


def _head(declared: Declaration) -> tuple[str, bool]:
    """What tells a declaration from the others, and a recursion's base from its step."""
    return declared.name.text, isinstance(declared, Definition) and declared.start is None


def _theorem(name: str) -> str:
    return link(name, f"theorem_{name}.html")


def _how_to_check(result: Result, address: str) -> str:
    certificate = link("its certificate", address)
    try:
        if result.finding and result.certificate:
            export(result.finding, result.certificate, linked=True)
    except NotCovered as cause:
        return (
            text(full_stop(f"Coq's checker does not cover {cause}"))
            + f" To replay {certificate}: {code(f'exactnet verify {address}')}"
        )
    return f"To check {certificate} in Coq: {code(f'exactnet coq {address} --check')}"


def _part(blocks: Sequence[str], pictures: Sequence[Figure] = (), anchor: str = "") -> Part:
    return Part("\n\n".join(filter(None, [*blocks, *pictured(pictures)])), pictures, anchor)
