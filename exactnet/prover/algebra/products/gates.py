"""What each gate adds to a case."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact
from ....kernel.gates import GateName
from ....kernel.recursion import counter_past_start, entry_range
from ....kernel.terms import Terms
from ...proof.congruence import of_gate
from ...proof.derivation import (
    Known,
    added,
    multiples,
    product,
    squeezed,
    unfolded,
    unfolding,
)
from ...proof.gate_lemmas import active, floor_facts, inactive, inverse_facts, relu_facts
from . import integers, powers
from .case import Case, Finding, Theory
from .implication import Implication
from .laws import Laws
from .smooth import Smooth

_LONGEST_UNROLLING = 24  # of a call whose counter has become constant
_WIDEST_GAP = 6  # between two counters, for the greater to be unfolded
_MOST_COMPARED = 10  # calls of one function


class Gates(Theory):
    """Without `laws`, as in their own proofs, nothing is known of the size of a power."""

    def __init__(self, terms: Terms, laws: Laws | None, smooth: Smooth | None) -> None:
        self.terms, self.laws, self._smooth = terms, laws, smooth

    def whole(self, case: Case, poly: Poly) -> Known | None:
        return integers.whole(case, self.laws, poly)

    def defining(self, case: Case, name: int) -> Iterable[Known]:
        terms, value = self.terms, Poly.unknown(name)
        kind, arguments, _ = terms.atoms[name]
        if powers.is_power(terms, name):
            case.done.add(("law", name))
        if kind == "relu":
            return relu_facts(arguments[0], value)
        if kind == "floor":
            return floor_facts(arguments[0], value)
        if kind == "entry":
            return unfolding(value, entry_range(terms, value))
        if kind == "exp":
            rewriter = case.rewriter
            other = rewriter.reciprocals[name][:1] if name in rewriter.reciprocals else ()
            return map(rewriter.positive, (name, *other))
        return [unfolded(terms, value)] if kind == "root" else ()

    def consequences(self, case: Case) -> Iterator[Finding]:
        """Whatever changes a normal form comes first, and ends the round."""
        names = [name for name in case.atoms() if name not in case.rewriter.rules]
        kinds: dict[GateName, list[int]] = {}
        for name in names:
            kinds.setdefault(self.terms.atoms[name].gate, []).append(name)
        _unfold(case)
        for name in kinds.get("inverse", ()):
            if found := _inverse(case, name) or self._negative_inverse(case, name):
                return (yield from found)
        calls = [name for name in kinds.get("call", ()) if powers.is_power(self.terms, name)]
        changes = [
            *powers.respellings(case, self.laws, kinds.get("exp", ())),
            *(powers.of_calls(case, self.laws, calls) if self.laws and calls else ()),
            *(finding for name in kinds.get("relu", ()) for finding in _decided(case, name)),
            *_equations(case),
        ]
        if changes:
            return (yield from changes)
        floors = kinds.get("floor", [])
        if changes := [(k, n) for n in floors if (k := integers.simpler_floor(case, self.laws, n))]:
            return (yield from changes)
        yield from integers.digits(case, self.laws, floors)
        yield from powers.bounds(case, self.laws) if self.laws else ()
        yield from (found for name in kinds.get("inverse", ()) for found in _bounded(case, name))
        yield from integers.rounded_bounds(case, self.laws)
        yield from _congruences(case)
        yield from self._smooth.findings(case, names) if self._smooth else ()

    def _negative_inverse(self, case: Case, name: int) -> list[Finding]:
        """1/z = -1/(-z)"""
        value, (z,) = Poly.unknown(name), self.terms.atoms[name].arguments
        if self._smooth is None or ("inverse", name) in case.done:
            return []
        found, sign = case.once(self._smooth.negative_inverse, [z]), case.show(Fact(">", -z))
        if not (found and sign):
            return []
        other = self.terms.inverse(-z)
        inverts, _ = inverse_facts(self.terms, sign)
        return [(multiples("=", [(-other, found[0][0]), (-value, inverts)]), name)]


def _decided(case: Case, name: int) -> Iterator[Finding]:
    value, (z,) = Poly.unknown(name), case.terms.atoms[name].arguments
    if sign := case.linear.show(Fact(">=", z)):
        yield active(z, value, sign), name
    elif sign := case.linear.show(Fact(">=", -z)):
        yield inactive(z, value, sign), name


def _equations(case: Case) -> Iterator[Finding]:
    """Bounds on the variables that can only just be met."""
    for known in list(case.facts.values()):
        poly = known.poly
        is_plain = known.fact.relation == ">=" and poly.degree == 1 and max(poly.unknowns()) < 0
        is_open = is_plain and ("tight", poly) not in case.done
        if is_open and (opposite := case.linear.show(Fact(">=", -poly))):
            case.done.add(("tight", poly))
            yield squeezed(known, opposite), None


def _inverse(case: Case, name: int) -> list[Finding]:
    """Its equation, once its argument is seen to be positive. Factors are inverted one by one."""
    terms, value, reciprocals = case.terms, Poly.unknown(name), case.rewriter.reciprocals
    (z,) = terms.atoms[name].arguments

    if ("inverse", name) in case.done or not (positive := case.show(Fact(">", z))):
        return []
    factors = sorted(z.unknowns() - reciprocals.keys()) if len(z.coefficients) == 1 else []
    signs = [case.show(Fact(">", Poly.unknown(factor))) for factor in factors]
    inverts, sign = inverse_facts(terms, positive)
    if factors and all(signs):
        (other,) = terms.inverse(Poly.unknown(factors[0])).unknowns()
        one, is_positive = inverse_facts(terms, signs[0] or positive)
        case.done.add(("inverse", other))
        return [(is_positive, None), *case.cancel(is_positive, signs[0] or positive, one)]
    case.done.add(("inverse", name))
    scale = abs(z.coefficients[max(z.coefficients)])
    if len(z.coefficients) == 1 or scale == 1:
        return [(inverts, None), (sign, None)]
    plain, _ = inverse_facts(terms, added(">", [(1 / scale, positive)]))
    parts = [(terms.inverse(z / scale) / scale, inverts), (-value, plain)]
    return [(multiples("=", parts), name)]


def _bounded(case: Case, name: int) -> Iterator[Finding]:
    """1/z <= 1/c, where z >= c > 0."""
    (z,) = case.terms.atoms[name].arguments
    if ("inverse", name) in case.done and ("bounded", name) not in case.done:
        case.done.add(("bounded", name))
        bound, sign = case.linear.lower_bound(z), case.show(Fact(">", z))
        if bound and sign and bound.poly.constant < z.constant:
            inverts, positive = inverse_facts(case.terms, sign)
            parts = [(ONE, product(">=", Poly.of(1), bound, positive)), (-ONE, inverts)]
            yield added(">=", parts), None


def _unfold(case: Case) -> None:
    """A call is unfolded if its counter is constant, or a little above another call's."""
    terms, lowest = case.terms, dict[object, mpq]()
    calls = [name for name in case.calls() if terms.atoms[name].gate == "call"]
    levels = []
    for name in (*calls, *(max(lower.unknowns()) for lower in case.unfolded_to)):
        past = case.rewriter.normal(counter_past_start(terms, Poly.unknown(name)))
        key = terms.atoms[name].parameter[0], past - past.constant
        lowest[key] = min(lowest.get(key, past.constant), past.constant)
        levels.append((name, past, key))
    for name, past, key in levels[: len(calls)]:
        gap = past.constant if past.is_constant else past.constant - lowest[key]
        is_due = 0 <= gap <= _LONGEST_UNROLLING if past.is_constant else 0 < gap <= _WIDEST_GAP
        if is_due and gap.denominator == 1 and ("unfolded", name) not in case.done:
            case.done.add(("unfolded", name))
            case.pending.append(Implication.unfolding(terms, name, at_start=not gap))


def alike(case: Case) -> Iterator[tuple[int, int]]:
    """Pairs of calls of one function, or of entries of one sequence."""
    groups: dict[object, list[int]] = {}
    for name in case.calls():
        if ("unfolded", name) not in case.done:
            kind, _, parameter = case.terms.atoms[name]
            groups.setdefault((kind, parameter), []).append(name)
    for group in groups.values():
        yield from combinations(group[:_MOST_COMPARED], 2)


def _congruences(case: Case) -> Iterator[Finding]:
    terms = case.terms
    for first, second in alike(case):
        lefts, rights = terms.atoms[first].arguments, terms.atoms[second].arguments
        equations = []
        for left, right in zip(lefts, rights, strict=True):
            if not (same := case.show(Fact("=", left - right))):
                break
            equations.append(same)
        if len(equations) == len(lefts) and ("same", first, second) not in case.done:
            case.done.add(("same", first, second))
            yield of_gate(terms, first, equations), second
