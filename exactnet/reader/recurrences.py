"""Recurrences that look several steps back, as recursions that each look one step back.

With F_next(n) for F(n + 1), the clauses F(0) = a, F(1) = b and F(n+2) = F(n+1) + F(n) become
F(0) = a, F_next(0) = b, F(n+1) = F_next(n) and F_next(n+1) = F_next(n) + F(n).
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..claims.tokens import NAME, Token, tokens

Statement = list[Token]
_COUNTER = re.compile(
    rf"(?:(?P<name>{NAME})(?= [-+,)]))? ?(?P<offset>(?:[-+] )?[0-9]{{1,9}})? [,)]"
)


class _Call(NamedTuple):
    """As far as its first argument, which is a name plus an integer. Either may be missing."""

    counter: str | None
    offset: int
    end: int  # the position of the comma or bracket after it


def first_order(
    statements: Sequence[Statement], taken: Collection[str]
) -> dict[Token, list[Statement]]:
    """What stands for each clause of such a recurrence, by the clause's first token."""
    clauses = defaultdict[str, list[tuple[_Call, Statement]]](list)
    for statement in statements:
        if statement[0].text == "let" and (head := _call(statement, 1)):
            clauses[statement[1].text].append((head, statement))
    found: dict[Token, list[Statement]] = {}
    words: set[str] = set()
    for name, own in clauses.items():
        bases = {head.offset: (head, s) for head, s in own if head.counter is None}
        steps = [(head, s) for head, s in own if head.counter]
        start, order = min(bases, default=0), len(own) - 1
        if order < 2 or len(steps) != 1 or bases.keys() != set(range(start, start + order)):
            continue  # it is of the first order, or else the parser will name the fault
        words = words or {token.text for s in statements for token in s}.union(taken)
        names = [
            name,
            *(_unused(f"{name}_next{k if k > 1 else ''}", words) for k in range(1, order)),
        ]
        for counter, (head, base) in bases.items():
            written = _placed(f"let {names[counter - start]}({start}", base[1])
            found[base[0]] = [[*written, *base[head.end :]]]
        ((head, step),) = steps
        found[step[0]] = list(_steps(names, head, step))
    require_no_family(statements, found)
    return found


def require_no_family(statements: Sequence[Statement], replaced: Collection[Token]) -> None:
    """A family would have layers for the next values too, and so a size that nobody wrote."""
    recurrences = [statement[1].text for statement in statements if statement[0] in replaced]
    readers = defaultdict[str, list[Statement]](list)
    for statement in statements if recurrences else ():
        if statement[0].text in ("let", "network"):
            for word in {token.text for token in statement}:
                readers[word].append(statement)
    while recurrences:
        for keyword, name, *_ in readers.pop(recurrences.pop(), []):
            if keyword.text == "network":
                name.refuse(
                    f"the network {name.text} reads a recurrence that looks several steps back; "
                    "write that as recursions that call each other, so that its layers are plain"
                )
            recurrences.append(name.text)


def _steps(names: Sequence[str], head: _Call, step: Statement) -> Iterator[Statement]:
    n, first = head.counter, head.offset - len(names)  # the new n is the old n + first
    close = next((i for i, token in enumerate(step) if token.text == ")"), head.end)
    others = step[head.end : close + 1]
    for name, following in pairwise(names):
        left, right = (_placed(t, step[1]) for t in (f"let {name}({n} + 1", f"= {following}({n}"))
        yield [*left, *others, *right, *others, step[-1]]
    last, position = _placed(f"let {names[-1]}({n} + 1", step[1]), head.end
    while position < len(step):
        token, position = step[position], position + 1
        if token.text == names[0]:
            call = _call(step, position - 1)
            if not (call and call.counter == n and first <= call.offset < head.offset):
                values = f"the {len(names)} counters before its own"
                token.refuse(f"with {len(names)} first values, {names[0]} may read only {values}")
            last += _placed(f"{names[call.offset - first]}({n}", token)
            position = call.end
        elif token.text == n and first:
            last += _placed(f"({n} {-first:+})", token)
        else:
            last.append(token)
    if all(token.text != names[0] for token in last):  # the step would overlap a first value
        step[1].refuse(f"{names[0]} has {len(names)} first values, but looks fewer steps back")
    yield last


def _call(statement: Statement, position: int) -> _Call | None:
    texts = [token.text for token in statement[position + 1 : position + 6]]
    if texts[:1] != ["("] or not (match := _COUNTER.match(" ".join(texts[1:]))):
        return None
    offset = int((match["offset"] or "0").replace(" ", ""))
    return _Call(match["name"], offset, position + 1 + len(match[0].split()))


def _unused(name: str, words: Collection[str]) -> str:
    while name in words:
        name += "_"
    return name


def _placed(text: str, place: Token) -> list[Token]:
    return [place._replace(kind=token.kind, text=token.text) for token in tokens(text)[:-1]]
