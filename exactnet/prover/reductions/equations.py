"""Variables that equations define, such as s where s >= 0 and s^2 = 1 + x^2, are put away."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.evaluation import evaluate
from ...kernel.facts import FALSE, Fact
from ...kernel.terms import variable, variables
from ..algebra.identities import cofactor
from ..algebra.orthant import by_coefficients
from ..algebra.positivity import Argument
from ..points.sampling import sign_seen
from ..points.varieties import by_small_points
from ..proof.congruence import Rewriter
from ..proof.derivation import Known, Theorem, added, applied, cases, given, joined_all, summed
from ..tactic import Counterexample, Hopeless, Inapplicable, Prover, Unknown, Vanishing
from .subgoals import deduced

_MOST_POWER = 8
_BRIEF = 20_000


class Definition(NamedTuple):
    """factor * x^power + rest = 0, where neither the factor nor the rest reads x."""

    equation: Known
    position: int
    power: int
    factor: Poly
    rest: Poly


def by_equations(prover: Prover, goal: Goal) -> Theorem:
    assumed = list(map(given, goal.hypotheses))
    argument = Argument(prover, goal.that("", []), assumed).studied()
    if (definition := _best_definition(argument)) is None:
        raise Inapplicable("no equation defines a variable")
    try:
        return Theorem.of(assumed, _eliminating(argument, goal, definition), goal.facts)
    except Counterexample as failure:
        prover.refute(goal, failure.point)
        from ..points.falsify import by_descent, refute_near  # numpy takes long to import

        refute_near(prover, goal, failure.point)
        # A mere example of the hypotheses is not worth a long search.
        searches = [] if list(goal.facts) == [FALSE] else [(by_small_points, 1), (by_descent, 40)]
        for search, share in searches:
            with suppress(Unknown), prover.budget.limited(share * _BRIEF):
                search(prover, goal)
        raise Hopeless("it is false, but only irrational counterexamples were found") from None


def _definitions(argument: Argument, equation: Known) -> Iterator[Definition]:
    poly = argument.without_reciprocals(equation).poly
    inner = argument.terms.reachable(Poly.unknown(n) for n in poly.unknowns() if n >= 0)[0]
    for name in (name for name in poly.unknowns() if name < 0 and -1 - name not in inner):
        powers = {dict(monomial).get(name, 0) for monomial in poly.coefficients} - {0}
        is_whole = Fact("integer", Poly.unknown(name)) in argument.goal.hypotheses
        if len(powers) == 1 and (power := max(powers)) <= _MOST_POWER and not is_whole:
            factor = cofactor(poly, name, power)
            rest = poly - factor * Poly.unknown(name) ** power
            sign = Fact(">", factor), Fact(">", -factor)
            if any(argument.shown(fact, thoroughly=False) for fact in sign):
                yield Definition(equation, -1 - name, power, factor, rest)


def _best_definition(argument: Argument) -> Definition | None:
    """The variable that the fewest hypotheses read, with a sign if it is raised to a power."""
    terms, hypotheses = argument.terms, argument.goal.hypotheses
    reads = [terms.reachable([fact.poly])[0] for fact in hypotheses]

    def cost(found: Definition) -> tuple[int, int, int]:
        x = variable(found.position)
        signs = sum(fact.poly in (x, -x) for fact in hypotheses)
        others = sum(found.position in read for read in reads) - signs
        return others + (2 if found.power > 1 and not signs else 0), -found.power, -found.position

    equations = [known for known in argument.assumed if known.fact.relation == "="]
    return min((d for e in equations for d in _definitions(argument, e)), key=cost, default=None)


def _eliminating(argument: Argument, goal: Goal, definition: Definition) -> list[Known]:
    """The goal's facts, from a goal in which the variable's value stands for it."""
    prover, terms, x = argument.prover, argument.terms, variable(definition.position)
    equation, _, power, factor, rest = definition
    if factor.is_constant:
        value = rest / -factor.constant
    else:
        side = 1 if argument.shown(Fact(">", factor), thoroughly=False) else -1
        value = terms.product(rest * -side, terms.inverse(factor * side))
    same = argument.derive(Fact("=", x**power - value), thoroughly=False)
    kept = [known for known in argument.assumed if known is not equation]
    if power == 1:
        return _replacing(prover, goal, kept, definition.position, same)

    def on_side(sign: Known) -> list[Known]:
        radicand = value * (1 if sign.poly == x else (-1) ** power)
        raised = added("=", [(ONE if radicand == value else -ONE, same)])
        is_root = applied(terms, _root(prover, power), [sign.poly, radicand], [_weak(sign), raised])
        domain = summed(
            Fact(sign.fact.relation, radicand), [(ONE, [sign] * power), (-ONE, [raised])]
        )
        premises = [known for known in kept if known.poly != sign.poly]
        solved = added("=", [(ONE if sign.poly == x else -ONE, is_root[0])])
        return _replacing(prover, goal, [*premises, domain], definition.position, solved)

    for fact in (Fact(relation, side) for relation in (">", ">=") for side in (x, -x)):
        if sign := argument.shown(fact, thoroughly=False):
            return on_side(sign)
    sides = cases(x)
    return joined_all(sides, on_side(sides[0]), on_side(sides[1]), goal.facts)


def _weak(known: Known) -> Known:
    return added(">=", [(ONE, known)])


def _root(prover: Prover, power: int) -> Theorem:
    """u = root(w), from u >= 0 and u^power = w."""
    u, w = variables(2)
    hypotheses = Fact(">=", u), Fact("=", u**power - w)
    return Argument.theorem(
        prover, Goal("", 2, hypotheses, [Fact("=", u - prover.terms.root(w, power))])
    )


def _replacing(
    prover: Prover, goal: Goal, premises: Sequence[Known], index: int, same: Known
) -> list[Known]:
    """`same` says that the variable less its value is 0."""
    terms, value = prover.terms, variable(index) - same.poly
    rewriter = Rewriter(terms, prover.budget)
    rewriter.equations[-1 - index] = same
    moved = [(known, rewriter.known(known)) for known in premises]
    premises = [new for old, new in moved if new is old]
    plain = Argument(prover, goal.that("", []), premises).studied()
    for known in (plain.plainly(new) for old, new in moved if new is not old):
        premises = [*premises, known]
    premises = _needed(prover, premises)
    sames = [rewriter.equation(fact.poly) for fact in goal.facts]
    facts = [Fact(f.relation, f.poly - s.poly) for f, s in zip(goal.facts, sames, strict=True)]
    # No rule carries p != 0 along an equation, so p's sign is shown.
    subgoal = goal._replace(hypotheses=tuple(known.fact for known in premises))
    signed = [fact.relation == "!=" and fact not in goal.facts for fact in facts]
    signs = [ONE] * len(facts)
    for n in (n for n, is_signed in enumerate(signed) if is_signed):
        signs[n] = sign_seen(terms, subgoal, facts[n].poly)
        facts[n] = Fact(">", facts[n].poly * signs[n])
    rest = Argument(prover, goal.that("", []), premises)
    try:
        if any(known.fact.relation == "=" for known in premises) and (
            definition := _best_definition(rest.studied())
        ):
            shown = _eliminating(rest, goal._replace(facts=facts), definition)
        else:
            shown = deduced(prover, goal, premises, facts)
    except (Counterexample, Vanishing) as failure:
        if any(signed) or isinstance(failure, Vanishing):
            raise Unknown("a term that must not be 0 changes sign") from None
        failure.point[index] = evaluate(terms, value, failure.point).middle
        raise
    return [
        added(known.fact.relation, [(ONE, known), (sign, same)])
        for known, sign, same in zip(shown, signs, sames, strict=True)
    ]


def _needed(prover: Prover, premises: Sequence[Known]) -> list[Known]:
    """Without those that plainly follow from the others, and would only hide a box."""
    needed = list(premises)
    for known in premises:
        if known.fact.relation in (">=", ">") and known.poly.degree > 1:
            others = [other for other in needed if other is not known]
            with suppress(Unknown):
                by_coefficients(known.fact, others, prover.budget, cuts=False)
                needed = others
    return needed
