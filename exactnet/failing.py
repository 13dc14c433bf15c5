"""Which comparisons make a claim false at its witness, and the values of their sides.

This explains a verdict that the kernel has already given, so it is not trusted.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import TypedDict

from gmpy2 import context, mpfr, mpq

from .claims.evidence import At, simplest
from .claims.interpreter import Interpreter
from .claims.parser import parse_expression
from .claims.syntax import Comparison, Connective, ForAll, Formula
from .claims.tokens import Token
from .claims.values import Scope, Value, Varying, paired
from .claims.wording import spelled_number
from .enclosure import Enclosure
from .kernel import limits
from .kernel.arithmetic.numbers import bit_size
from .kernel.arithmetic.polynomial import Poly
from .kernel.errors import Rejected
from .kernel.facts import Fact
from .kernel.terms import Terms
from .kernel.work import metered, part
from .statements.replay import Finding

_MOST = 4  # of a long disjunction
_OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}


class Failing(TypedDict):
    comparison: str
    entry: int | None  # from 1, if the sides are vectors
    left: mpq | Enclosure
    right: mpq | Enclosure


def failing(finding: Finding) -> list[Failing]:
    """Empty if the claim fails in another way, such as by being undefined."""
    goals, evidence = finding.goals, finding.evidence
    statement, witness = goals.claim.conditions[0], evidence.witness
    if finding.id != "claim" or not isinstance(statement, ForAll) or statement.exists:
        return []
    if witness is None or witness.x is None or "is defined" in witness.reason:
        return []
    size = sum(graph.length for graph in goals.claim.networks.values()) + len(goals.claim.text)
    with (
        suppress(Rejected, Varying),
        metered(size),
        part(limits.MOVE_WORK_PER_BYTE, limits.CLAIM_WORK),
    ):
        interpreter, scope = goals.interpreter, goals.scope  # its networks are already terms
        if goals.claim.instance or any(_is_varied(statement)):
            interpreter = Interpreter(goals.claim, Terms())
            coordinates = zip(evidence.names, witness.x, strict=True)
            scope = {
                n: v for n, v in _constants(coordinates).items() if n not in interpreter.declared
            }
        point = At(interpreter.terms, witness.x, evidence.precision)
        found = _Reading(interpreter, scope, point).against(statement.formula, is_wanted=True)
        return (found or [])[:_MOST]
    return []


def sentence(failed: Failing) -> str:
    text = failed["comparison"]
    text = text if len(text) <= 200 else f"{text[:100]} ... {text[-95:]}"
    return f"it is false that {text}, {sides(failed)}"


def sides(failed: Failing) -> str:
    entry = "" if failed["entry"] is None else f" in entry {failed['entry']}"
    return f"whose sides{entry} are {_shown(failed['left'])} and {_shown(failed['right'])}"


def _shown(value: mpq | Enclosure) -> str:
    if isinstance(value, mpq) and bit_size(value) <= 128:
        return spelled_number(value)
    return f"about {mpfr(value if isinstance(value, mpq) else value.lower, 80, context()):.17g}"


def _is_varied(statement: ForAll) -> Iterator[bool]:
    """For each binder, whether the formula may have been read once for each of several cases."""
    for binder in statement.binders:
        yield len(binder.domain.parts) > 1 or any(factor.integer for factor in binder.factors)


def _constants(coordinates: Iterator[tuple[str, mpq]]) -> Scope:
    scope: dict[str, Value] = {}
    vectors: dict[str, list[Poly]] = {}
    for label, number in coordinates:
        name, is_entry, _ = label.partition("[")
        if is_entry:
            vectors.setdefault(name, []).append(Poly.of(number))
        else:
            scope[name] = Poly.of(number)
    return scope | {name: tuple(polys) for name, polys in vectors.items()}


class _Reading:
    def __init__(self, interpreter: Interpreter, scope: Scope, point: At) -> None:
        self._interpreter, self._scope, self._point = interpreter, scope, point

    def against(self, formula: Formula, *, is_wanted: bool) -> list[Failing] | None:
        """What makes the formula false, or true if it is not wanted. None if that is not seen."""
        if isinstance(formula, Comparison):
            return self._compared(formula, is_wanted)
        if not isinstance(formula, Connective):
            if formula.name != "integer":
                return (
                    []
                    if self._interpreter.is_layered(formula.argument, self._scope) != is_wanted
                    else None
                )
            sides = formula.argument, parse_expression(f"floor({formula.argument.text})")
            return self._compared(Comparison(sides, (Token("symbol", "="),)), is_wanted)
        if formula.word == "not":
            return self.against(formula.parts[0], is_wanted=not is_wanted)
        needs_all, found = (formula.word == "and") != is_wanted, list[Failing]()
        for position, inner in enumerate(formula.parts):
            is_hypothesis = formula.word == "implies" and not position
            reasons = self.against(inner, is_wanted=is_wanted != is_hypothesis)
            if (reasons is None) == needs_all:
                return reasons
            found += reasons if reasons and not (is_hypothesis and is_wanted) else []
        return found if needs_all else None

    def _compared(self, comparison: Comparison, is_wanted: bool) -> list[Failing] | None:
        sides, found = comparison.sides, list[Failing]()
        for sign, left, right in zip(comparison.relations, sides, sides[1:], strict=False):
            relation = sign.text if is_wanted else _OPPOSITE[sign.text]
            pairs = paired(*(self._interpreter.value(side, self._scope) for side in (left, right)))
            failed = [
                i for i, pair in enumerate(pairs) if self._point.fails(_fact(relation, *pair))
            ]
            needs_all = (sign.text == "!=") == is_wanted  # of the entries
            fails = len(failed) == len(pairs) if needs_all else bool(failed)
            if fails:
                ours, theirs = map(self._number, pairs[failed[0]])
                text, entry = f"{left.text} {relation} {right.text}", failed[0] + 1
                found.append(
                    Failing(
                        comparison=text, entry=entry if pairs[1:] else None, left=ours, right=theirs
                    )
                )
            if fails == is_wanted:
                return found if fails else None
        return None if is_wanted else found

    def _number(self, poly: Poly) -> mpq | Enclosure:
        value = simplest(self._point.value(poly))
        return value if isinstance(value, mpq) else Enclosure(value.low, value.high)


def _fact(relation: str, left: Poly, right: Poly) -> Fact:
    return Fact(relation.replace("<", ">"), right - left if "<" in relation else left - right)
