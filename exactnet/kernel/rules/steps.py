"""Proving facts from facts. Each rule computes its conclusion; none accepts one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import NamedTuple

from .. import limits
from ..arithmetic.numbers import ONE
from ..arithmetic.polynomial import Poly
from ..derivative import GRADIENT_BOUND, derivative
from ..document import read_index, read_list, read_tagged
from ..errors import Rejected, require
from ..facts import Fact, equal
from ..recursion import counter_past_start, entry_range, unfolding
from ..terms import variable, variables
from ..work import spend
from .laws import LAWS
from .table import Table


class Lemma(NamedTuple):
    """For all values of the variables, the hypotheses imply the conclusions."""

    hypotheses: Sequence[Fact]
    conclusions: Sequence[Fact]


class Induction(NamedTuple):
    """The lemma that is being proved, and the term that must fall wherever it uses itself."""

    lemma: Lemma
    measure: Poly


class Derivation:
    """A numbered list of facts, each true wherever the first ones, its hypotheses, are."""

    def __init__(
        self, table: Table, lemmas: Sequence[Lemma], hypotheses: Iterable[Fact], depth: int = 0
    ) -> None:
        require(depth <= limits.NESTING, "case splits are nested too deeply")
        self.table, self.lemmas, self.depth = table, lemmas, depth
        self.induction: Induction | None = None
        self.facts = list(hypotheses)
        self._known = set(self.facts)
        spend(len(self.facts) // 4)

    def knows(self, fact: Fact) -> bool:
        if fact.relation == "!=" and any(self.knows(Fact(">", p)) for p in (fact.poly, -fact.poly)):
            return True
        return fact in self._known or fact.is_trivial

    def require(self, facts: Iterable[Fact], role: str) -> None:
        for number, fact in enumerate(facts):
            if not self.knows(fact):
                raise Rejected(f"{role} {number} has not been derived")

    def assuming(self, fact: Fact) -> Derivation:
        """A case of a split: the facts so far, and then this one."""
        case = Derivation(self.table, self.lemmas, (), self.depth + 1)
        spend(len(self.facts) // 4)
        case.facts, case._known = [*self.facts, fact], self._known | {fact}
        case.induction = self.induction
        return case

    def fact(self, reference: object) -> Fact:
        return self.facts[read_index(reference, len(self.facts))]

    def step(self, step: object) -> list[Fact]:
        name, fields = read_tagged(step, _RULES)
        rule, field_count = _RULES[name]
        derived = rule(self, *read_list(fields, field_count))
        self.facts += derived
        self._known.update(derived)
        return derived

    def run(self, steps: object, goals: Iterable[Fact]) -> None:
        for number, step in enumerate(read_list(steps)):
            try:
                self.step(step)
            except Rejected as error:
                raise Rejected(f"step {number}: {error}") from None
        self.require(goals, "goal")


def _combine(proof: Derivation, relation: object, summands: object) -> list[Fact]:
    """Add up summands [multiplier, reference, ...], each the product of all that it lists.

    A summand with a factor that is 0 is 0. The others must be nonnegative for ">=", with one of
    them positive for ">", and integers for "integer". For "=" there may be no others.
    """
    if relation not in (">=", ">", "=", "integer"):
        raise Rejected("combine cannot derive that relation")
    parts, positive = [], False
    for summand in read_list(summands):
        require(read_list(summand), "a summand starts with its multiplier")
        multiplier = proof.table.poly(summand[0])
        factors = [proof.fact(reference) for reference in summand[1:]]
        kinds, scale = {factor.relation for factor in factors}, multiplier.constant
        if len(factors) == 1 and multiplier.is_constant:  # the usual case, in one pass
            parts.append((scale, factors[0].poly))
        else:
            parts.append((ONE, prod((factor.poly for factor in factors), start=multiplier)))
        if "=" in kinds:
            continue
        require(relation != "=", "an equation only follows from equations")
        require(multiplier.is_constant, "only an equation may be multiplied by a term")
        if relation == "integer":
            require(kinds <= {"integer"} and scale.denominator == 1, "a factor is not an integer")
        else:
            require(kinds <= {">=", ">"} and scale >= 0, "a factor may be negative")
            positive = positive or (kinds <= {">"} and scale > 0)
    require(relation != ">" or positive, "no summand is strictly positive")
    return [Fact(str(relation), Poly.combination(parts))]


def _square(proof: Derivation, term: object) -> list[Fact]:
    return [Fact(">=", proof.table.poly(term) ** 2)]


def _squeeze(proof: Derivation, term: object) -> list[Fact]:
    """From p >= 0 and -p >= 0, p = 0."""
    poly = proof.table.poly(term)
    proof.require([Fact(">=", poly), Fact(">=", -poly)], "premise")
    return [Fact("=", poly)]


def _round(proof: Derivation, term: object) -> list[Fact]:
    """A positive integer is at least 1."""
    poly = proof.table.poly(term)
    proof.require([Fact(">", poly), Fact("integer", poly)], "premise")
    return [Fact(">=", poly - 1)]


def _gate(proof: Derivation, gate: object, argument: object) -> list[Fact]:
    """What defines a ReLU, a floor or an inverse, given what is known of its argument."""
    terms, z = proof.table.terms, proof.table.poly(argument)
    if gate == "relu":
        value = terms.relu(z)
        facts = [Fact(">=", value), Fact(">=", value - z)]
        if proof.knows(Fact(">=", z)):
            facts.append(Fact("=", value - z))
        if proof.knows(Fact(">=", -z)):
            facts.append(Fact("=", value))
        return facts
    if gate == "floor":
        value = terms.floor(z)
        return [Fact("integer", value), Fact(">=", z - value), Fact(">", value + 1 - z)]
    require(gate == "inverse", "this rule takes relu, floor or inverse")
    proof.require([Fact(">", z)], "premise")
    return [Fact("=", z * terms.inverse(z) - 1), Fact(">", terms.inverse(z))]


def _unfold(proof: Derivation, term: object) -> list[Fact]:
    """The equation of a product, a polynomial, a root or a call; or the range of an entry."""
    terms, value = proof.table.terms, proof.table.poly(term)
    name = value.as_unknown()
    if name is None or name < 0:
        raise Rejected("expected one gate")
    gate, arguments, parameter = terms.atoms[name]
    if gate == "product":
        return [equal(value, arguments[0] * arguments[1])]
    if gate == "polynomial":
        return [equal(value, Poly.sum(c * arguments[0] ** k for k, c in enumerate(parameter) if c))]
    if gate == "entry":
        return entry_range(terms, value)
    if gate == "call":
        at_start = proof.knows(Fact("=", counter_past_start(terms, value)))
        premises, equation = unfolding(terms, value, at_start)
        proof.require(premises, "premise")
        return [equation]
    require(gate == "root", "this rule takes a product, a polynomial, a root, a call or an entry")
    return [equal(value ** int(parameter[0]), terms.relu(arguments[0]))]


def _law(proof: Derivation, instance: object) -> list[Fact]:
    """A functional equation, given as its name and then its arguments."""
    name, fields = read_tagged(instance, LAWS)
    law = LAWS[name]
    arguments = proof.table.polys(read_list(fields, law.arity))
    proof.require(law.premises(*arguments), "premise")
    return [Fact("=", law.zero(proof.table.terms.apply, *arguments))]


def _rise(
    proof: Derivation, which: object, term: object, index: object, ends: object
) -> list[Fact]:
    """A term does not fall as one variable rises from a to b, if a lemma shows its slope >= 0.

    Each of the lemma's hypotheses holds at a and at b, and either bounds the variable or does not
    read it. So it holds all the way between them.
    """
    hypotheses, conclusions = proof.lemmas[read_index(which, len(proof.lemmas))]
    table, terms = proof.table, proof.table.terms
    poly, position = table.poly(term), read_index(index, limits.VARIABLES)
    low, high = table.polys(read_list(ends, 2))
    slope, conditions = derivative(terms, poly, position)
    Derivation(table, (), conclusions).require([Fact(">=", slope), *conditions], "slope fact")
    table.cited[GRADIENT_BOUND] = None
    rests = []
    for relation, form in hypotheses:
        weight = form.coefficients.get(((-1 - position, 1),), 0) if relation in (">=", ">") else 0
        rests.append(form - variable(position) * weight)
    require(position not in terms.reachable(rests)[0], "a hypothesis may fail between the ends")

    def at(end: Poly) -> Poly:
        spend(position)
        polys = [poly, *(fact.poly for fact in hypotheses)]
        value, *moved = terms.substitute(polys, [*variables(position), end])
        needed = (Fact(f.relation, p) for f, p in zip(hypotheses, moved, strict=True))
        proof.require(needed, "hypothesis")
        return value

    proof.require([Fact(">=", high - low)], "premise")
    return [Fact(">=", at(high) - at(low))]


def _use(proof: Derivation, which: object, arguments: object) -> list[Fact]:
    """An earlier lemma, with terms in place of its variables."""
    return _instance(proof, proof.lemmas[read_index(which, len(proof.lemmas))], arguments)


def _recur(proof: Derivation, arguments: object) -> list[Fact]:
    """The lemma in hand, where its measure is smaller by at least 1 and is not negative.

    Were the lemma false somewhere, it would be false at such a place too, and so on for ever.
    """
    if proof.induction is None:
        raise Rejected("only a lemma with a measure may use itself")
    lemma, measure = proof.induction
    (smaller,) = proof.table.terms.substitute([measure], proof.table.polys(arguments))
    proof.require([Fact(">=", smaller), Fact(">=", measure - smaller - 1)], "measure fact")
    return _instance(proof, lemma, arguments)


def _instance(proof: Derivation, lemma: Lemma, arguments: object) -> list[Fact]:
    hypotheses, conclusions = lemma
    facts = [*hypotheses, *conclusions]
    if read_list(arguments):
        polys = proof.table.terms.substitute([f.poly for f in facts], proof.table.polys(arguments))
        facts = [Fact(fact.relation, poly) for fact, poly in zip(facts, polys, strict=True)]
    else:
        spend(sum(fact.poly.cost for fact in facts) // 8)
    proof.require(facts[: len(hypotheses)], "hypothesis")
    return facts[len(hypotheses) :]


def _rewrite(proof: Derivation, template: object, left: object, right: object) -> list[Fact]:
    """A term takes equal values at equal arguments."""
    table, count = proof.table, len(read_list(left))
    olds, news = table.polys(left), table.polys(read_list(right, count))
    proof.require([Fact("=", old - new) for old, new in zip(olds, news, strict=True)], "premise")
    before, after = (table.terms.substitute([table.poly(template)], a)[0] for a in (olds, news))
    return [Fact("=", before - after)]


def _split(
    proof: Derivation, term: object, show: object, above: object, below: object
) -> list[Fact]:
    """What follows both from p >= 0 and from -p > 0 is true. Nothing else leaves a case."""
    poly, goals = proof.table.poly(term), proof.table.facts(show)
    for case, steps in ((Fact(">=", poly), above), (Fact(">", -poly), below)):
        proof.assuming(case).run(steps, goals)
    return goals


_RULES: dict[str, tuple[Callable[..., list[Fact]], int]] = {
    "combine": (_combine, 2),
    "square": (_square, 1),
    "squeeze": (_squeeze, 1),
    "round": (_round, 1),
    "gate": (_gate, 2),
    "unfold": (_unfold, 1),
    "law": (_law, 1),
    "rise": (_rise, 4),
    "use": (_use, 2),
    "recur": (_recur, 1),
    "rewrite": (_rewrite, 3),
    "split": (_split, 4),
}
