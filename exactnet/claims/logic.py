"""From a formula to sequents: lists of hypotheses, each with the fact that must follow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, product
from typing import NamedTuple

from ..kernel import limits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import at, require
from ..kernel.facts import FALSE, Fact
from ..kernel.terms import Terms
from ..kernel.work import spend
from .expression import Expression, Operation
from .interpreter import Interpreter
from .sequent import Hypotheses
from .syntax import Comparison, Connective, Formula, Predicate
from .values import Scope, Value, entries, paired


class Junction(NamedTuple):
    """That every part holds, or else that some part does."""

    every: bool
    parts: tuple[Logic, ...]


Logic = Fact | Junction
ALWAYS, NEVER = Junction(True, ()), Junction(False, ())


def joined(every: bool, parts: Iterable[Logic]) -> Logic:
    """A junction, with facts about constants worked out and like junctions merged."""
    kept: list[Logic] = []
    for part in parts:
        if isinstance(part, Fact) and part.poly.is_constant:
            part = ALWAYS if part.is_trivial else NEVER
        if isinstance(part, Fact):
            kept.append(part)
        elif part.every == every:
            kept += part.parts
        elif part.parts:
            kept.append(part)
        else:
            return part
    spend(len(kept) // 4)
    return kept[0] if len(kept) == 1 else Junction(every, tuple(kept))


def negated(terms: Terms, logic: Logic) -> Logic:
    if isinstance(logic, Junction):
        return joined(not logic.every, [negated(terms, part) for part in logic.parts])
    if logic.relation == "integer":
        return Fact(">", logic.poly - terms.floor(logic.poly))
    return logic.negated()


def cases(logic: Logic) -> list[Hypotheses]:
    """The disjunctive normal form. No rule reads a hypothesis p != 0, so it becomes two cases."""
    if isinstance(logic, Fact):
        if logic.relation == "!=":
            return [(Fact(">", side),) for side in (logic.poly, -logic.poly)]
        return [(logic,)]
    found: list[list[Fact]] = [[]] if logic.every else []
    for options in map(cases, logic.parts):
        count = len(found) * len(options) if logic.every else len(found) + len(options)
        require_few(count)
        if not logic.every:
            found += map(list, options)
        elif len(options) == 1:
            for case in found:
                case += options[0]
        else:
            spend(count * max(map(len, found), default=0) // 4)
            found = [[*case, *option] for case in found for option in options]
        spend(count * max(map(len, options), default=0) // 4)
    return list(map(tuple, found))


def sequents(terms: Terms, given: Logic, wanted: Logic) -> Iterator[tuple[Hypotheses, list[Fact]]]:
    """`given` implies `wanted` exactly if, in each of these, the hypotheses imply the facts."""
    if isinstance(wanted, Fact):
        yield from ((case, [wanted]) for case in cases(given))
    elif wanted == NEVER:
        yield from ((case, [FALSE]) for case in cases(given))
    elif wanted.every:
        for are_facts, parts in groupby(wanted.parts, lambda part: isinstance(part, Fact)):
            if are_facts:  # they share the work on the hypotheses
                facts = [part for part in parts if isinstance(part, Fact)]
                yield from ((case, facts) for case in cases(given))
            else:
                for part in parts:
                    yield from sequents(terms, given, part)
    else:
        *others, last = wanted.parts
        failing = [negated(terms, part) for part in others]
        yield from sequents(terms, joined(True, [given, *failing]), last)


def require_few(count: int) -> None:
    require(count <= limits.CASES, f"the claim expands to more than {limits.CASES} cases")


class Need(NamedTuple):
    """Facts that must hold wherever the guard does; see Operations for the marks."""

    guard: Logic
    facts: dict[Fact, bool]


class Reading:
    """Formulas at given values of their variables.

    As in a program, the right side of a connective is only read where the left side leaves the
    outcome open. So `x > 0 and log(x) < 1` is defined everywhere.
    """

    def __init__(self, interpreter: Interpreter, total: bool) -> None:
        self.interpreter, self.terms, self.total = interpreter, interpreter.terms, total
        self.guard: list[Logic] = []  # what is known at the place being read
        self.needs: list[Need] = []

    def formula(self, formula: Formula, scope: Scope) -> Logic:
        if isinstance(formula, Connective):
            return self._connective(formula, scope)
        self.interpreter.operations.needs = {}
        match formula:
            case Comparison():
                logic = self._comparison(formula, scope)
            case Predicate("layered", network):
                logic = ALWAYS if self.interpreter.is_layered(network, scope) else NEVER
            case Predicate(name, argument):
                polys = entries(self.interpreter.value(argument, scope))
                logic = joined(True, [Fact("integer", p) for p in polys if name == "integer"])
        if not self.total or (isinstance(formula, Predicate) and formula.name == "defined"):
            self.note_needs()
        return logic

    def note_needs(self) -> None:
        """Keep what the expressions read since the last call need."""
        operations = self.interpreter.operations
        if operations.needs:
            self.needs.append(Need(joined(True, self.guard), operations.needs))
            operations.needs = {}

    def _connective(self, formula: Connective, scope: Scope) -> Logic:
        if formula.word == "not":
            return negated(self.terms, self.formula(formula.parts[0], scope))
        every, parts = formula.word == "and", list[Logic]()
        depth = len(self.guard)
        for part in formula.parts:
            logic = self.formula(part, scope)
            if formula.word == "implies" and not parts:
                logic = negated(self.terms, logic)
            parts.append(logic)
            self.guard.append(logic if every else negated(self.terms, logic))
            if self.guard[-1] == NEVER:
                break
        del self.guard[depth:]
        return joined(every, parts)

    def _comparison(self, comparison: Comparison, scope: Scope) -> Logic:
        parts: list[Logic] = []
        values = [self.interpreter.value(side, scope) for side in comparison.sides]
        for index, sign in enumerate(comparison.relations):
            with at(sign.place):
                if sign.text in ("=", "!="):
                    pairs = paired(values[index], values[index + 1])
                    parts.append(
                        joined(sign.text == "=", [Fact(sign.text, a - b) for a, b in pairs])
                    )
                    continue
                low, high = (index, index + 1) if "<" in sign.text else (index + 1, index)
                smaller = self._candidates(comparison.sides[low], values[low], scope, "max")
                larger = self._candidates(comparison.sides[high], values[high], scope, "min")
                if len(smaller) > 1 < len(larger):
                    larger = [values[high]]  # or else the facts would multiply
                relation = ">=" if "=" in sign.text else ">"
                for small, large in product(smaller, larger):
                    parts += [Fact(relation, b - a) for a, b in paired(small, large)]
        return joined(True, parts)

    def _candidates(
        self, side: Expression, value: Value, scope: Scope, extreme: str
    ) -> list[Value]:
        """Values whose greatest, or least, is the side's: a bound on it is one on them all."""
        if side.program[-1].kind != "call":
            return [value]
        program = list(side.program)
        is_extreme = _strip_call(program, extreme)
        is_alone = not is_extreme or side.program[-1].arity == 1
        is_size = extreme == "max" and is_alone and _strip_call(program, "abs")
        if not (is_extreme or is_size):
            return [value]
        inner = self.interpreter.run(program, scope)
        bracketed = self.interpreter.operations.bracketed
        vectors = [tuple(map(bracketed, entries(vector))) for vector in inner]
        if is_size:
            vectors.append(tuple(map(Poly.__neg__, vectors[0])))
        return [poly for vector in vectors for poly in vector] if is_extreme else list(vectors)


def _strip_call(program: list[Operation], name: str) -> bool:
    """If the last operation calls this function, remove it."""
    found = program[-1].kind == "call" and program[-1].token.text == name
    if found:
        program.pop()
    return found
