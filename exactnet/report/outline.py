"""Why a claim holds, read from the lemmas that the kernel accepted. It is all Markdown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..claims.sequent import Goal
from ..errors import BadInput
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import parse_json
from ..kernel.errors import Rejected
from ..kernel.facts import FALSE, Fact, domain_facts
from ..kernel.rules.table import Table, read_domain
from ..kernel.terms import variable
from ..prover.proof.wording import Room, Speller, fresh_name, named_variables
from ..request import Request
from ..statements.replay import Finding
from .invariant import conclusions, ranges, reads_a_recursion
from .typeset import inline
from .wording import counted

ROOM = Room(depth=10, summands=16, length=400)
_MOST_INDUCTIONS, _MOST_FACTS = 6, 12
_LETTERS = "tuvwz"  # for variables that are not the claim's
Names = dict[Poly, str]


class _Lemma(NamedTuple):
    hypotheses: Sequence[Fact]
    conclusions: Sequence[Fact]
    written: dict[str, Any]

    def serves(self, goal: Goal) -> bool:
        shown = set(self.conclusions)
        is_wanted = FALSE in shown or any(f in shown and not f.is_trivial for f in goal.facts)
        return is_wanted and set(goal.hypotheses).issuperset(self.hypotheses)


class Outline:
    """`offered` are the claims that this one names as lemmas. Their own proofs are left out."""

    def __init__(
        self, finding: Finding, certificate: bytes, offered: Sequence[Request] = ()
    ) -> None:
        self._goals, self._table = finding.goals, finding.evidence.table
        self._meanings = dict(finding.goals.interpreter.meanings)
        document: Any = parse_json(certificate)
        self._lemmas = list(_read(self._table, document["proof"]["lemmas"]))
        self._owners = dict(self._owned(offered, set()))
        self.used: list[str] = []  # the names of the offered claims that the proof rests on
        self._own: dict[int, Names] = {}  # the other lemmas, with names for their variables
        self._follow()

    def inductions(self) -> list[str]:
        """A block for each, with the helpers first."""
        numbers = sorted(n for n in self._own if "measure" in self._lemmas[n].written)
        main = [number for number in numbers if not self._is_routine(number)]
        blocks = list(dict.fromkeys(map(self._induction, main[-_MOST_INDUCTIONS:])))
        if hidden := len(main[:-_MOST_INDUCTIONS]):
            blocks.append(f"The certificate has {counted(hidden, 'more induction')}.")
        if len(main) < len(numbers):
            blocks.append("The laws of powers that it needs are proved by induction.")
        return blocks

    def methods(self) -> str:
        """What else the kernel had to check."""
        written = list({id(w := self._lemmas[n].written): w for n in self._own}.values())
        steps = [step for lemma in written for step in _steps(lemma.get("steps", ()))]
        splits = sum(step[0] == "split" for step in steps)
        moves = sum(len(lemma.get("cover", ())) for lemma in written)
        parts = [f"{counted(len(steps), 'step')} of exact reasoning"] if steps else []
        if splits:
            parts[0] += f", with {counted(splits, 'split')} into cases"
        if moves:
            parts.append(f"{counted(moves, 'move')} to cut a domain into cells and settle each")
        if any("tree" in lemma for lemma in written):
            parts.append("linear bounds on the neurons, cell by cell")
        return f"The kernel checked {'; and '.join(parts)}." if parts else ""

    def _owned(self, offered: Sequence[Request], seen: set[str]) -> Iterator[tuple[int, str]]:
        for request in offered:
            if (name := request.parameters["name"]) not in seen:
                seen.add(name)
                yield from self._owned(request.using, seen)
                with suppress(BadInput, Rejected):
                    theirs = request.goals(self._goals.terms)
                    self._meanings = theirs.interpreter.meanings | self._meanings
                    for number, lemma in enumerate(self._lemmas):
                        if any(map(lemma.serves, theirs.goals)):
                            yield number, name

    def _follow(self) -> None:
        """From the claim's goals back through the lemmas that each one uses."""
        goals = [*self._goals.goals, *self._goals.premises]
        wanted = {
            number: named_variables(goal)
            for number, lemma in enumerate(self._lemmas)
            for goal in reversed(goals)
            if lemma.serves(goal)
        }
        # What a cited theorem needs is not among the goals, so a lemma that none uses counts too.
        is_complete = not self._table.cited.keys() - {"gradient-bound"}
        for number in reversed(range(len(self._lemmas))):
            if number in self._owners:
                if number in wanted and self._owners[number] not in self.used:
                    self.used.insert(0, self._owners[number])
            elif number in wanted or not (is_complete or self._owners):
                names = self._own[number] = self._completed(number, wanted.get(number, {}))
                for kind, *fields in _steps(self._lemmas[number].written.get("steps", ())):
                    if kind in ("use", "rise") and fields[0] not in wanted:
                        arguments = self._table.polys(fields[1]) if kind == "use" else []
                        wanted[fields[0]] = _passed(names, arguments)

    def _completed(self, number: int, names: Names) -> Names:
        """A lemma is about all values of its variables, so any distinct names are right."""
        hypotheses, facts, written = self._lemmas[number]
        if "measure" not in written:
            return names
        names, declared = dict(names), [d.name.text for d in self._goals.claim.definitions]
        for index in self._goals.terms.reachable(f.poly for f in (*hypotheses, *facts))[0]:
            if variable(index) not in names:
                taken = [*names.values(), *declared, *self._goals.claim.networks]
                free = next((letter for letter in _LETTERS if letter not in taken), "t")
                names[variable(index)] = fresh_name(free, taken)
        return names

    def _speller(self, number: int) -> Speller:
        return Speller(self._goals.terms, self._own[number], self._meanings, ROOM)

    def _is_routine(self, number: int) -> bool:
        lemma, speller = self._lemmas[number], self._speller(number)
        polys = [fact.poly for fact in lemma.conclusions]
        if any(map(lemma.serves, self._goals.goals)):
            return False
        has_powers = bool(self._goals.terms.gates(polys) & {"exp", "call"})
        is_short = all(len(poly.coefficients) <= 2 for poly in polys)
        return (
            has_powers and is_short and not any(reads_a_recursion(speller, poly) for poly in polys)
        )

    def _induction(self, number: int) -> str:
        hypotheses, facts, written = self._lemmas[number]
        claim, speller = self._goals.claim, self._speller(number)
        measure = self._table.poly(written["measure"])
        opening = f"**Induction** on {inline(speller.term(measure - measure.constant), claim)}."
        goals = [goal for goal in self._goals.goals if not goal.defining]
        stated = [(set(g.hypotheses), {f for f in g.facts if not f.is_trivial}) for g in goals]
        if stated == [(set(hypotheses), set(facts))]:
            return f"{opening} The invariant is the claim itself."
        given, items = ranges(speller, hypotheses, claim), list(conclusions(speller, facts, claim))
        if more := len(items[_MOST_FACTS:]):
            items[_MOST_FACTS:] = [f"and {counted(more, 'more fact')}"]
        opening += f" For {listed(given)}, the invariant is" if given else " The invariant is"
        if len(items) == 1:
            return f"{opening} that {items[0]}."
        return "\n".join([f"{opening}:\n", *(f"- {item}" for item in items)])


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if items[1:] else "".join(items)


def _read(table: Table, items: Sequence[dict[str, Any]]) -> Iterator[_Lemma]:
    """As the kernel numbers them. It has accepted these, so their form is not checked again."""
    for item in items:
        given = table.facts(item.get("box", []))
        given += domain_facts(read_domain(item.get("domain", [])))
        for part in item.get("sequents", [item]):
            yield _Lemma(
                given + table.facts(part.get("assume", [])), table.facts(part["show"]), item
            )


def _steps(steps: Sequence[list[Any]]) -> Iterator[list[Any]]:
    """With those inside the cases of each split."""
    stack = list(steps)
    while stack:
        yield (step := stack.pop())
        stack += [*step[3], *step[4]] if step[0] == "split" else []


def _passed(names: Names, arguments: Sequence[Poly]) -> Names:
    """A variable that is given a named one, perhaps shifted, takes that name."""
    found, free = dict[Poly, str](), dict(names)
    for index, argument in enumerate(arguments):
        if name := free.pop(argument - argument.constant, None):
            found[variable(index)] = name
    return found if arguments else names
