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
from ..claims.words import YIELDING
from ..errors import BadInput
from ..files import PathLike, read_bytes
from ..kernel import limits
from ..kernel.errors import Rejected, quoted, require
from ..kernel.graph import Graph
from ..request import Request, loaded, mentioned, read_request, require_used
from ..statements.own import CLAIM_NAME
from .advice import advised
from .lexer import typed_tokens
from .text import claim_tokens, expression_tokens, joined, statements

_COMMENT = re.compile(r"""(=\s*["“'][^"”']*["”'])|#.*""")  # a file's name may have a #
_NETWORK = re.compile(rf"""network\s+({NAME})\s*=\s*(?:["“'](.+)["”']|(\S+))\s*""")
_DECLARATION = re.compile(rf"\s*(?:let|network|sequence)\s+({NAME})")
_FAMILY = re.compile(rf"network\s+{NAME}\s*\(")
_HEADING = re.compile(rf"\s*claim\s+({CLAIM_NAME})(\s+using\s|(?=\s*:))")
_LEMMA = re.compile(rf"[\s,]*(?:({CLAIM_NAME})\s*|:)")
_Declared = tuple[Declaration, list[Token]]
_Uses = list[tuple[str, tuple[Expression, ...]]]  # each lemma, with its arguments if it has any


def file_requests(
    path: PathLike, names: Sequence[str], networks: Mapping[str, object]
) -> list[Request]:
    """Requests for the named claims, or for all. `networks` add to the file's, or replace them."""
    with _opened(path, networks) as file:
        require(file.claims, "it holds no claim; write, say, claim one: forall x in [0,1]: x <= 1")
        requests = file.requests(list(dict.fromkeys(names or file.claims)))
    require_used(networks, (request.parameters for request in file.made.values()))
    return requests


def file_family(path: PathLike, name: str) -> tuple[Claim, Family]:
    """A family of networks, and a claim of nothing that holds all that the family needs."""
    with _opened(path, {}) as file:
        return file.family(name)


@contextmanager
def _opened(path: PathLike, networks: Mapping[str, object]) -> Iterator["_File"]:
    try:
        text = read_bytes(path, 4 * limits.TEXT_LENGTH).decode("utf-8-sig")
        entries = list(_entries(text))
        declared = {match[1] for _, entry in entries if (match := _DECLARATION.match(entry))}
        file = _File(Path(path).parent, networks, declared.union(networks))
        for line, entry in entries:
            file.add(line, entry)
        yield file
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
    """`own` has every name that the file declares or is given, wherever it does so."""

    def __init__(self, folder: Path, networks: Mapping[str, object], own: set[str]) -> None:
        self.claims: dict[str, _Claim] = {}
        self.made: dict[str, Request] = {}
        self._folder, self._given, self._declared = folder, networks, dict[str, tuple[int, Path]]()
        self._own, self._definitions = own, list[_Declared]()
        self._latest: dict[str, Declaration] = {}
        self._graph = cache(self._load)

    def add(self, line: int, entry: str) -> None:
        keyword, body = entry.split()[0], entry.lstrip()
        if keyword in ("let", "sequence") or _FAMILY.match(body):
            for tokens in statements(claim_tokens(typed_tokens(entry, line), self._own)):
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
            declarations = [*self._definitions, *zip(own, parts, strict=False)]
            self.claims[name] = _Claim(statement, declarations, parts[-1], uses)
        elif keyword.rstrip(":") in ("claim", "forall", "∀", "exists", "∃"):
            raise Rejected(f"line {line}: write claim NAME: forall ...")
        else:
            raise Rejected(
                f"line {line}: expected network, let or claim; indent a line to continue an entry"
            )

    def _uses(self, entry: str, position: int, line: int) -> tuple[_Uses, int]:
        """The lemmas that a heading lists from this position on, and where its colon ends."""
        uses: _Uses = []
        while (match := _LEMMA.match(entry, position)) and match[1]:
            lemma, position = match[1], _past_brackets(entry, match.end())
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
        later = (YIELDING & self._own) - networks - {d.name.text for d, _ in declarations}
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
