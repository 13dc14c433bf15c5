"""A `.claims` file: networks, definitions and named claims, each of which becomes a request."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from ..claims.claim import Claim
from ..claims.expression import Expression, applied
from ..claims.parser import parse_arguments, parse_claim, parse_declaration
from ..claims.syntax import Declaration, Definition, Family, ForAll, Predicate
from ..claims.tokens import NAME, Token
from ..claims.words import RESERVED, YIELDING
from ..errors import BadInput
from ..files import PathLike, read_bytes
from ..kernel import limits
from ..kernel.errors import Rejected, quoted, require
from ..kernel.graph import Graph
from ..request import Request, loaded, mentioned, read_request, require_used
from ..statements.own import CLAIM_NAME
from .advice import advised
from .lexer import typed_tokens
from .names import own_names
from .recurrences import first_order, require_no_family
from .text import claim_tokens, expression_tokens, joined, respelled_statements, statements

_COMMENT = re.compile(r"""(=\s*["“'][^"”']*["”'])|#.*""")  # a file's name may have a #
_NETWORK = re.compile(rf"""network\s+({NAME})\s*=\s*(?:["“'](.+)["”']|(\S+))\s*""")
_DECLARATION = re.compile(rf"\s*(?:let|network|sequence)\s+({NAME})")
_FAMILY = re.compile(rf"network\s+{NAME}\s*\(")
_HEADING = re.compile(rf"\s*claim\s+({CLAIM_NAME})(\s+using\s|(?=\s*:))")
_LEMMA = re.compile(rf"[\s,]*(?:({CLAIM_NAME})\s*|:)")
_NO_CLAIM = "it holds no claim; write, say, claim one: forall x in [0,1]: x <= 1"
_Declared = tuple[Declaration, list[Token]]
_Uses = list[tuple[str, tuple[Expression, ...]]]  # each lemma, with its arguments if it has any


class Entry(NamedTuple):
    """A network's name, some declarations, or a claim's name with its request."""

    lines: range
    text: str  # as typed, without comments
    network: str = ""
    declarations: tuple[Declaration, ...] = ()
    claim: str = ""
    request: Request | BadInput | None = None


class Contents(NamedTuple):
    data: bytes
    entries: list[Entry]
    comments: dict[int, str]  # by line, each with its #


def file_requests(
    path: PathLike, names: Sequence[str], networks: Mapping[str, object]
) -> list[Request]:
    """Requests for the named claims, or for all. `networks` add to the file's, or replace them."""
    with _opened(path, networks) as file:
        require(file.claims, _NO_CLAIM)
        requests = file.requests(list(dict.fromkeys(names or file.claims)))
    require_used(networks, (request.parameters for request in file.made.values()))
    return requests


def file_contents(path: PathLike, networks: Mapping[str, object]) -> Contents:
    """All of the file, in order. A claim that is bad input does not stop the others."""
    with _reading(path) as (data, text):
        texts = list(_entries(text))
        file = _File(Path(path).parent, networks, texts)
        entries = [file.add_leniently(line, entry) for line, entry in texts]
        require(any(entry.claim for entry in entries), _NO_CLAIM)
        entries = [file.with_request(entry) for entry in entries]
    if not file.bad:  # or else it may be the bad claim that uses a network
        require_used(networks, (request.parameters for request in file.made.values()))
    matches = (
        (n, m) for n, line in enumerate(text.splitlines(), 1) for m in _COMMENT.finditer(line)
    )
    return Contents(data, entries, {number: match[0] for number, match in matches if not match[1]})


def file_family(path: PathLike, name: str) -> tuple[Claim, Family]:
    """A family of networks, and a claim of nothing that holds all that the family needs."""
    with _opened(path, {}) as file:
        return file.family(name)


@contextmanager
def _opened(path: PathLike, networks: Mapping[str, object]) -> Iterator["_File"]:
    with _reading(path) as (_, text):
        entries = list(_entries(text))
        file = _File(Path(path).parent, networks, entries)
        for line, entry in entries:
            file.add(line, entry)
        yield file


@contextmanager
def _reading(path: PathLike) -> Iterator[tuple[bytes, str]]:
    try:
        data = read_bytes(path, 4 * limits.TEXT_LENGTH)
        yield data, data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path}: it is not UTF-8 text") from None
    except Rejected as error:
        raise BadInput(f"{path}: {error}") from None


def _entries(text: str) -> Iterator[tuple[int, str]]:
    """Each entry with its first line's number. Comments are dropped, and nothing else moves."""
    start, lines = 0, list[str]()
    for number, line in enumerate(dedent("\n".join(text.splitlines())).split("\n"), 1):
        line = _COMMENT.sub(lambda match: match[1] or "", line)
        if re.match(r"\s*(network|sequence|claim)\s|\S", line):
            if start:
                yield start, "\n".join(lines)
            start, lines = number, []
        require(start or not line.strip(), f"line {number}: expected network, let or claim")
        lines.append(line)
    if start:
        yield start, "\n".join(lines)


def _declares(entry: str) -> bool:
    return entry.split()[0] in ("let", "sequence") or bool(_FAMILY.match(entry.lstrip()))


def _for_stray(entry: str) -> str:
    if entry.startswith(("%", "//", "--")):
        return "a comment starts with #"
    if re.match(r"(?i)(claim|lemma|theorem|proposition|corollary|remark)\b", entry):
        return "write claim NAME: forall ..."
    return "a definition starts with let, and an indented line continues an entry"


def _from(entry: str, position: int) -> str:
    """The text from this position on, at its own line and column."""
    return re.sub(r"[^\n]", " ", entry[:position]) + entry[position:]


def _past_brackets(text: str, start: int) -> int:
    """Where the bracket at `start` ends, if there is one."""
    depth = 0
    for position, character in (
        enumerate(text[start:], start) if text[start:].startswith("(") else ()
    ):
        depth += (character in "([") - (character in ")]")
        if not depth:
            return position + 1
    return start


def _completes(first: Declaration | None, second: Declaration) -> bool:
    """Whether one is the base of a recursion, and the other its step."""
    if not (isinstance(first, Definition) and isinstance(second, Definition)):
        return False
    return (first.start is None) != (second.start is None)


class _Claim(NamedTuple):
    statement: ForAll
    declarations: list[_Declared]  # the file's that come before it, and then its own
    tokens: list[Token]
    uses: _Uses


class _File:
    def __init__(
        self, folder: Path, networks: Mapping[str, object], entries: Sequence[tuple[int, str]]
    ) -> None:
        # Every name that the file declares or is given, wherever it does so.
        own = {match[1] for _, e in entries if (match := _DECLARATION.match(e))}.union(networks)
        self.bad: set[str] = set()
        self.claims: dict[str, _Claim] = {}
        self.made: dict[str, Request] = {}
        self._folder, self._given, self._declared = folder, networks, dict[str, tuple[int, Path]]()
        self._own, self._definitions = own, list[_Declared]()
        self._latest: dict[str, Declaration] = {}
        self._graph = cache(self._load)
        self._statements = cache(self._read)
        declaring = [(line, entry) for line, entry in entries if _declares(entry)]
        self._clauses = [part for entry in declaring for part in self._statements(*entry)]
        self._replaced = first_order(
            self._clauses, {w for _, e in entries for w in re.findall(NAME, e)} | own
        )

    def _read(self, line: int, entry: str) -> list[list[Token]]:
        return respelled_statements(typed_tokens(entry, line), self._own)

    def add(self, line: int, entry: str) -> None:
        keyword, body = entry.split()[0], entry.lstrip()
        if _declares(entry):
            parts = self._statements(line, entry)
            for tokens in (new for part in parts for new in self._replaced.get(part[0], [part])):
                definition = advised(parse_declaration, tokens)
                if not _completes(self._latest.get(definition.name.text), definition):
                    self._require_new(definition.name.text, line)
                self._definitions.append((definition, tokens))
                self._latest[definition.name.text] = definition
        elif keyword == "network":
            match = _NETWORK.fullmatch(body)
            if match is None:
                raise Rejected(f'line {line}: write network f = "file.json"')
            self._require_new(match[1], line)
            self._declared[match[1]] = line, self._folder / (match[2] or match[3])
        elif keyword == "claim" and (match := _HEADING.match(entry)):
            name = match[1]
            require(name not in self.claims, f"line {line}: there is already a claim {name}")
            uses, end = self._uses(entry, match.end(), line)
            tokens = claim_tokens(typed_tokens(_from(entry, end), line), self._own)
            (own, statement), parts = advised(parse_claim, tokens), statements(tokens)
            if any(isinstance(declaration, Family) for declaration in own):
                require_no_family([*self._clauses, *parts], self._replaced)
            declarations = [*self._definitions, *zip(own, parts, strict=False)]
            self.claims[name] = _Claim(statement, declarations, parts[-1], uses)
        elif keyword.rstrip(":") in ("claim", "forall", "∀", "exists", "∃"):
            raise Rejected(f"line {line}: write claim NAME: forall ..., with no space in the name")
        else:
            raise Rejected(f"line {line}: expected network, let or claim; {_for_stray(body)}")

    def add_leniently(self, line: int, text: str) -> Entry:
        """Any other bad entry is still refused, since the claims after it would change meaning."""
        entry = Entry(range(line, line + text.rstrip().count("\n") + 1), text.strip())
        heading, count = re.match(r"\s*claim\s+([^\s:]+)", text), len(self._definitions)
        name = heading[1] if heading else ""
        try:
            require(name not in self.bad, f"line {line}: there is already a claim {name}")
            self.add(line, text)
        except Rejected as error:
            if not heading:
                raise
            self.bad.add(name)
            return entry._replace(claim=name, request=BadInput(str(error)))
        network = _NETWORK.fullmatch(text.lstrip())
        declarations = tuple(declaration for declaration, _ in self._definitions[count:])
        return entry._replace(
            network=network[1] if network else "", declarations=declarations, claim=name
        )

    def with_request(self, entry: Entry) -> Entry:
        """Claims must be taken in their order."""
        if not entry.claim or entry.request:
            return entry
        name, claim = entry.claim, self.claims[entry.claim]
        try:
            for lemma, _ in claim.uses:
                require(lemma in self.made, f"it uses {lemma}, which is bad input")
            self.made[name] = self._request(name, *claim)
        except (BadInput, Rejected) as error:
            self.bad.add(name)
            return entry._replace(request=BadInput(str(error)))
        return entry._replace(request=self.made[name])

    def _uses(self, entry: str, position: int, line: int) -> tuple[_Uses, int]:
        """The lemmas that a heading lists from this position on, and where its colon ends."""
        uses: _Uses = []
        while (match := _LEMMA.match(entry, position)) and match[1]:
            lemma, position = match[1], _past_brackets(entry, match.end())
            is_bad = lemma in self.bad and lemma not in self.claims
            require(not is_bad, f"line {line}: it uses {lemma}, which is bad input")
            require(lemma in self.claims, f"line {line}: no earlier claim is called {lemma}")
            is_bare = position == match.end()
            typed = typed_tokens(_from(entry[:position], match.end()), line)
            arguments = advised(parse_arguments, expression_tokens(typed, self._own))
            names = [name.text for b in self.claims[lemma].statement.binders for name in b.names]
            fits = is_bare or len(arguments) == len(names)
            require(fits, f"line {line}: write {lemma}({', '.join(names)}), with a value for each")
            uses.append((lemma, arguments))
        if match is None:
            raise Rejected(f"line {line}: write claim NAME using LEMMA, LEMMA(x, y): forall ...")
        return uses, match.end()

    def _require_new(self, name: str, line: int) -> None:
        is_new = name not in self._latest and name not in self._declared
        require(is_new, f"line {line}: the name {name} is already in use")

    def requests(self, names: list[str]) -> list[Request]:
        """Lemmas come before the claims that use them, so one pass each way makes them all."""
        for name in names:
            if name not in self.claims:
                close = get_close_matches(str(name)[:100], self.claims, 1)
                advice = (
                    f"did you mean {close[0]}?" if close else f"it has {', '.join(self.claims)}"
                )
                raise Rejected(f"it has no claim {quoted(str(name))}; {advice}")
        wanted = set(names)
        for name, claim in reversed(self.claims.items()):
            wanted.update(lemma for lemma, _ in claim.uses if name in wanted)
        for name in filter(wanted.__contains__, self.claims):
            try:
                self.made[name] = self._request(name, *self.claims[name])
            except (BadInput, Rejected) as error:
                raise Rejected(f"claim {name}: {error}") from None
        return [self.made[name] for name in names]

    def family(self, name: str) -> tuple[Claim, Family]:
        family = self._latest.get(name)
        if not isinstance(family, Family):
            known = [n for n, other in self._latest.items() if isinstance(other, Family)]
            advice = f"it has {', '.join(known)}" if known else "write network F(m)(x) = ..."
            raise Rejected(f"it has no family {quoted(str(name))}; {advice}")
        statement = ForAll((), None, Predicate("defined", applied(name, [])))
        needed, used = mentioned(
            statement, statement.expressions, [d for d, _ in self._definitions]
        )
        return Claim((), {n: self._graph(n) for n in self._declared if n in used}, needed), family

    def _request(
        self,
        name: str,
        statement: ForAll,
        declarations: list[_Declared],
        tokens: list[Token],
        uses: _Uses,
    ) -> Request:
        expressions = [*statement.expressions, *(a for _, arguments in uses for a in arguments)]
        _, used = mentioned(statement, expressions, [d for d, _ in declarations])
        parts = [*(part for d, part in declarations if d.name.text in used), tokens]
        networks = {*self._declared, *self._given}
        later = self._own - networks - {d.name.text for d, _ in declarations} - RESERVED
        later -= own_names(joined(parts)) - YIELDING  # a competitor, say
        for token, following in pairwise(joined(parts)):
            if token.text in later and following.text == "(":
                token.refuse(f"{token.text} is used before the file defines it")
        using = tuple(self.made[lemma] for lemma in dict(uses))
        instances = [use for use in uses if use[1]]
        return read_request(joined(parts), sorted(networks), name, using, self._graph, instances)

    def _load(self, name: str) -> Graph:
        if name in self._given:
            return loaded(self._given[name])
        line, path = self._declared[name]
        try:
            return loaded(path)
        except BadInput as error:
            raise Rejected(f"line {line}: {error}") from None
