"""Choosing the calls about which invariants are to be guessed, and their hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import floor
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.gates import GateName, Parameter
from ...kernel.recursion import call, counter_past_start, unfolding
from ...kernel.terms import Atom, Terms, variable, variables
from ..algebra.products.powers import is_power
from ..algebra.products.tactic import Arithmetic
from ..points.domain import ranges_of, solved
from ..proof.derivation import instance
from .calls import calls_in, is_guard, moved_arguments, name_of
from .guesses import Guesser
from .runs import Runner

_MOST_STATES = 6
_LATEST_START = 4  # past a recursion's own, for an invariant that only holds where the claim does


def closure(runner: Runner, root: Poly, counter: int) -> list[Poly]:
    """The call, and those at about its counter that its step leads to."""
    terms, k, found = runner.terms, variable(counter), [root]
    later = [*variables(counter), k + 1]
    for state in found:
        premises, equation = unfolding(terms, state, False)
        polys = [runner.rewriter.normal(fact.poly) for fact in (*premises, equation)]
        own = terms.atoms[name_of(state)]
        for name in calls_in(terms, polys):
            _, (count, *others), parameter = terms.atoms[name]
            is_moved = parameter == own.parameter and others != list(own.arguments[1:])
            if (count - k).is_constant and not (is_moved or is_power(terms, name)):
                term = Poly.unknown(name)
                if (count - k).constant < 0:
                    term = runner.rewriter.normal(terms.substitute([term], later)[0])
                if term not in found and len(found) < _MOST_STATES:
                    found.append(term)
    return found


def guessers(arithmetic: Arithmetic, runner: Runner, goal: Goal) -> Iterator[Guesser]:
    """One for each counter of the goal's calls, under the goal's own hypotheses.

    If the goal only speaks of counters from some variable on, another is for those before it.
    """
    terms, k = runner.terms, variable(goal.dimension)
    polys = [runner.rewriter.normal(fact.poly) for fact in (*goal.hypotheses, *goal.facts)]
    by_counter: dict[Poly, list[Atom]] = {}
    for name in calls_in(terms, polys):
        if not is_power(terms, name):
            count = terms.atoms[name].arguments[0]
            by_counter.setdefault(count - count.constant, []).append(terms.atoms[name])
    for varying, atoms in by_counter.items():
        shifts = [atom.arguments[0].constant for atom in atoms]
        roots = [terms.apply("call", k, *a.arguments[1:], parameter=a.parameter) for a in atoms]
        groups = [closure(runner, root, goal.dimension) for root in dict.fromkeys(roots)]
        groups = [g for g in groups if not any(g[0] in other[1:] for other in groups)] or groups[:1]
        start = max((k - counter_past_start(terms, s)).constant for g in groups for s in g)
        facts, ties = _recounted(terms, goal.facts, varying, k - min(shifts)), list[Fact]()
        if (unknown := varying.as_unknown()) is not None and unknown < 0:
            low = ranges_of(goal)[0][-1 - unknown].low
            if low is not None and start < floor(low) + min(shifts) <= start + _LATEST_START:
                start = floor(low) + min(shifts)
            arguments = variables(goal.dimension)
            arguments[-1 - unknown] = k - min(shifts)
            if all(-1 - unknown not in terms.reachable(atom.arguments[1:])[0] for atom in atoms):
                facts = instance(terms, goal.facts, arguments)
            bounds = solved(terms, ranges_of(goal)[1], -1 - unknown)
            ties = [f for f, slope, _ in bounds if slope > 0 and f.relation != "="]
            ties = instance(terms, ties[:1], arguments)
        counted = Fact(">=", k - start), Fact(">=", varying + max(shifts) - k), Fact("integer", k)
        own = Goal(goal.text, goal.dimension + 1, (*goal.hypotheses, *counted), facts)
        guesser = Guesser(arithmetic, runner, own, groups)
        yield from (guesser, *(guesser.where(tie.negated()) for tie in ties))


def _recounted(terms: Terms, facts: Sequence[Fact], old: Poly, new: Poly) -> list[Fact]:
    """With the new counter in the calls of recursions, and nowhere else."""

    def apply(gate: GateName, *arguments: Poly, parameter: Parameter) -> Poly:
        value = terms.apply(gate, *arguments, parameter=parameter)
        if (
            gate != "call"
            or is_power(terms, name_of(value))
            or not (arguments[0] - old).is_constant
        ):
            return value
        return terms.apply(gate, arguments[0] - old + new, *arguments[1:], parameter=parameter)

    polys = terms.substitute([fact.poly for fact in facts], [], apply)
    return [Fact(fact.relation, poly) for fact, poly in zip(facts, polys, strict=True)]


def generic_guessers(
    arithmetic: Arithmetic, runner: Runner, top: Goal, covered: set[Parameter]
) -> Iterator[Guesser]:
    """One for each other recursion that is run, for any arguments like those that it is given."""
    terms, found = runner.terms, []
    for root, hypotheses in reversed(list(_generic_calls(runner, top))):
        if terms.atoms[name_of(root)].parameter not in covered:
            count = len(hypotheses)
            states = closure(runner, root, count)
            covered = covered | {terms.atoms[name_of(state)].parameter for state in states}
            goal = _counted(terms, states, hypotheses)
            found.append(Guesser(arithmetic, runner, goal, [states]))
    return reversed(found)


def generic_guards(runner: Runner, top: Goal) -> Iterator[Goal]:
    """That each recursion which is run is defined, whatever those arguments are that it changes."""
    terms = runner.terms
    for root, hypotheses in _generic_calls(runner, top):
        if is_guard(terms, root):
            moved = moved_arguments(terms, int(terms.atoms[name_of(root)].parameter[0]))
            kept = [() if index in moved else facts for index, facts in enumerate(hypotheses)]
            yield _counted(terms, [root], kept)._replace(facts=[Fact(">", root)])


def _generic_calls(runner: Runner, top: Goal) -> Iterator[tuple[Poly, list[Sequence[Fact]]]]:
    """Each at variables, with its counter last; and what was true of each other argument."""
    terms, seen = runner.terms, dict[tuple[int, int], list[tuple[mpq, ...]]]()
    for run in runner.samples(top, 40, 3, simple=8):
        for number, member, arguments in run.world.calls:
            seen.setdefault((number, member), []).append(arguments[1:])
    for (number, member), rows in sorted(seen.items()):
        *others, k = variables(len(rows[0]) + 1)
        root = call(terms, number, member, [k, *others])
        if not is_power(terms, name_of(root)):
            yield root, [list(_like(x, [row[i] for row in rows])) for i, x in enumerate(others)]


def _counted(terms: Terms, states: Sequence[Poly], ranges: Sequence[Sequence[Fact]]) -> Goal:
    k = variable(len(ranges))
    start = max((k - counter_past_start(terms, state)).constant for state in states)
    hypotheses = *(f for facts in ranges for f in facts), Fact(">=", k - start), Fact("integer", k)
    return Goal("", len(ranges) + 1, hypotheses, ())


def _like(term: Poly, values: Sequence[mpq]) -> Iterator[Fact]:
    """The simple facts that hold of all these values."""
    is_whole = all(value.denominator == 1 for value in values)
    yield from [Fact("integer", term)] if is_whole else []
    lows = [low for low in (1, 0, -1) if min(values) >= low]
    for low in lows[:1]:
        yield Fact(">" if not (low or 0 in values or is_whole) else ">=", term - low)
    if lows and max(values) <= 1 and not is_whole:
        yield Fact(">=", 1 - term)
