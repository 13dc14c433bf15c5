"""Fixing gates and integers: where they keep to one branch, or else case by case.

Either way their equations are put into the goal, which then has fewer gates or fewer variables.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO, floor
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, between
from ...kernel.terms import Terms
from ..points.trace import Samples
from ..proof.congruence import Rewriter
from ..proof.derivation import (
    Known,
    Theorem,
    added,
    cases,
    combination,
    given,
    joined_all,
    squeezed,
    unfolded,
)
from ..proof.gate_lemmas import active, at_least_zero, floor_facts, inactive
from ..proof.wording import spelled_facts
from ..smt.farkas import implied
from ..smt.theory import Solver
from ..tactic import Counterexample, Inapplicable, Open, Prover, Unknown, Vanishing
from .subgoals import Subgoal, deduced

_MOST_VALUES = 128  # of an integer that are taken in turn
_REMEMBERED = 4  # signs, from which the next may follow


class _Rewriting:
    """A goal, in which != has become a strict sign."""

    def __init__(self, prover: Prover, goal: Goal) -> None:
        self.prover, self.terms, self.goal = prover, prover.terms, goal
        self.assumed = list(map(given, goal.hypotheses))
        self.facts = list(map(self._signed, goal.facts))
        self.atoms = self.terms.reachable(fact.poly for fact in goal.facts)[1]

    @cached_property
    def samples(self) -> Samples:
        if self.prover.profile(self.goal).is_opaque:
            raise Inapplicable("its values cannot be worked out")
        if not (samples := Samples(self.prover, self.goal)).traces:
            raise Inapplicable("no point was found that meets the hypotheses")
        return samples

    def theorem(self, shown: Sequence[Known]) -> Theorem:
        return Theorem.of(self.assumed, shown, self.goal.facts)

    def rewritten(self, rewriter: Rewriter, premises: Sequence[Known]) -> list[Known]:
        """The facts, from their rewritings."""
        sames = [rewriter.equation(fact.poly) for fact in self.facts]
        facts = [f._replace(poly=f.poly - s.poly) for f, s in zip(self.facts, sames, strict=True)]
        simpler = self.goal._replace(hypotheses=tuple(k.fact for k in premises), facts=facts)
        shown = Subgoal(self.prover, simpler, premises).prove()
        triples = zip(self.facts, shown, sames, strict=True)
        return [combination(fact, [(ONE, known), (ONE, same)]) for fact, known, same in triples]

    def in_case(self, case: Fact, equations: dict[int, Known], *more: Known) -> list[Known]:
        rewriter = Rewriter(self.terms, self.prover.budget, equations.get)
        rewriter.equations |= {name: same for name, same in equations.items() if name < 0}
        try:
            return self.rewritten(rewriter, list(map(rewriter.known, (*self.assumed, *more))))
        except Open:
            raise Unknown(
                f"the case {spelled_facts(self.terms, self.goal, [case])} is open"
            ) from None
        except (Counterexample, Vanishing) as failure:
            for point in failure.points:
                for name, same in equations.items():
                    if name < 0:
                        point[-1 - name] = -same.poly.constant
            raise

    def _signed(self, fact: Fact) -> Fact:
        if fact.relation != "!=":
            return fact
        low, high = self.samples.ends(fact.poly)
        if low * high <= 0:
            raise Inapplicable("a term that must not be 0 takes both signs")
        return Fact(">", fact.poly if low > 0 else -fact.poly)


class _Signs:
    """Facts that the prover is only asked for if no sum of its latest answers gives them."""

    def __init__(self, work: _Rewriting) -> None:
        self.work, self.terms, self._answers = work, work.terms, list[Known]()

    def show(self, fact: Fact) -> Known:
        work, terms, latest = self.work, self.terms, self._answers[-_REMEMBERED:]
        names = sorted(fact.poly.unknowns().union(*(known.poly.unknowns() for known in latest)))
        products = (n for n in names if n >= 0 and terms.atoms[n].gate == "product")
        premises = [*latest, *(unfolded(terms, Poly.unknown(name)) for name in products)]
        if latest and (known := implied(work.prover.budget, fact, premises)):
            return known
        self._answers += deduced(work.prover, work.goal, work.assumed, [fact])
        return self._answers[-1]


def by_branches(prover: Prover, goal: Goal) -> Theorem:
    """Inner gates first, so that each subgoal has few gates that branch.

    Of those, the nearest to their kinks come first, as their signs often imply the others'.
    """
    work, terms = _Rewriting(prover, goal), prover.terms
    gates = [name for name in work.atoms if terms.atoms[name].gate in ("relu", "floor")]
    levels = {name: level for name in gates if (level := _branch(work.samples, name)) is not None}
    if 4 * len(levels) <= 3 * len(gates):
        raise Inapplicable("many of its gates take several branches")
    rewriter, signs, depths = Rewriter(terms, prover.budget), _Signs(work), dict[int, int]()
    for name in work.atoms:
        depths[name] = (name in levels) + max(
            (depths.get(n, 0) for n in terms.reads[name]), default=0
        )

    def order(name: int) -> tuple[int, mpq]:
        ends = work.samples.ends(terms.atoms[name].arguments[0])
        return depths[name], min(map(abs, ends))

    for name in sorted(levels, key=order):
        same = rewriter.equation(Poly.unknown(name))
        if (new := (Poly.unknown(name) - same.poly).as_unknown()) is not None:
            try:
                own = _on_branch(signs, new, levels[name])
            except Counterexample as failure:
                prover.refute(goal, failure.point)
                raise Inapplicable("some gate takes several branches") from None
            rewriter.equations[name] = added("=", [(ONE, same), (ONE, own)])
    return work.theorem(work.rewritten(rewriter, work.assumed))


def _branch(samples: Samples, name: int) -> mpq | None:
    """The one that a gate takes at every sample: a floor's value, or 1 or 0 for a ReLU."""
    gate, (z,), _ = samples.terms.atoms[name]
    low, high = samples.ends(z)
    if gate == "floor":
        return mpq(floor(low)) if floor(low) == floor(high) else None
    return ZERO if high <= 0 else ONE if low >= 0 else None


def _on_branch(signs: _Signs, name: int, level: mpq) -> Known:
    """The gate less its value on that branch is 0."""
    (gate, (z,), _), value = signs.terms.atoms[name], Poly.unknown(name)
    if gate == "relu":
        return (active if level else inactive)(z, value, signs.show(Fact(">=", z if level else -z)))
    whole, below, near = floor_facts(z, value)
    low, high = map(signs.show, [Fact(">=", z - level), Fact(">", level + 1 - z)])
    return squeezed(
        at_least_zero(value - level, [(ONE, low), (ONE, near)], [(ONE, whole)]),
        at_least_zero(level - value, [(ONE, high), (ONE, below)], [(-ONE, whole)]),
    )


def by_sign_cases(prover: Prover, goal: Goal) -> Theorem:
    """On the argument of the innermost step, or else of the innermost ReLU."""
    work, terms, profile = _Rewriting(prover, goal), prover.terms, prover.profile(goal)
    relus = (terms.atoms[n].arguments[0] for n in profile.atoms if terms.atoms[n].gate == "relu")
    if (z := next(chain(profile.steps.values(), relus), None)) is None:
        raise Inapplicable("it has no ReLU")
    steps = {own: Poly.unknown(name) for name, own in profile.steps.items()}
    signs, shown = cases(z), []
    for sign, levels in zip(signs, ({z: 1}, {z: 0, -z: 1}), strict=True):
        on, off = terms.relu(sign.poly), terms.relu(-sign.poly)
        sames = {on: active(sign.poly, on, sign), off: inactive(-sign.poly, off, sign)}
        if -z in steps and -z not in levels:
            sames = {}  # that step is still open, and must stay recognisable
        for own in filter(steps.__contains__, levels):
            solver = Solver(terms, prover.budget, [sign], window=_within(terms, steps[own], z))
            sames[steps[own]] = solver.prove(Fact("=", steps[own] - levels[own]))
        equations = {max(value.unknowns()): same for value, same in sames.items()}
        shown.append(work.in_case(sign.fact, equations, sign))
    return work.theorem(joined_all(signs, shown[0], shown[1], work.facts))


def _within(terms: Terms, value: Poly, z: Poly) -> set[int]:
    """The gates between a term and the argument that it reads."""
    return {*terms.reachable([value])[1]} - {*terms.reachable([z])[1]}


def by_integer_cases(prover: Prover, goal: Goal) -> Theorem:
    """On each value of an integer variable, or else of the innermost floor."""
    work = _Rewriting(prover, goal)
    name, (low, high), (whole, *defining) = _fewest_values(work)
    n = Poly.unknown(name)

    def leaf(above: Known, below: Known) -> list[Known]:
        same = squeezed(above, below)
        return work.in_case(same.fact, {name: same}, *defining)

    try:
        ends = deduced(prover, goal, work.assumed, between(low, n, high))
    except Counterexample:
        raise Inapplicable("an integer takes more values than it seemed to") from None
    return work.theorem(_halved(whole, ends[0], ends[1], leaf, work.facts))


def _fewest_values(work: _Rewriting) -> tuple[int, tuple[mpq, mpq], Sequence[Known]]:
    """An integer unknown, its ends, that it is an integer, and what else defines it."""
    terms, profile = work.terms, work.prover.profile(work.goal)
    found: list[tuple[int, tuple[mpq, mpq], Sequence[Known]]] = []
    for name in profile.selectors:
        n = Poly.unknown(name)
        if name >= 0:
            found.append(
                (name, work.samples.ends(n), floor_facts(terms.atoms[name].arguments[0], n))
            )
        elif values := profile.domain[0][-1 - name].tightened.finite:
            found.append((name, (values.low, values.high), [given(Fact("integer", n))]))
    read = terms.reachable(fact.poly for fact in work.goal.facts)
    is_tied = profile.is_slanted
    found = [
        (name, ends, known)
        for name, ends, known in found
        if 0 <= ends[1] - ends[0] < _MOST_VALUES
        and (is_tied or name in read[1] or -1 - name in read[0])
    ]
    if not found:
        raise Inapplicable("it has no integer with few values")
    return min(found, key=lambda item: (max(item[0], -1), item[1][1] - item[1][0]))


def _halved(
    whole: Known,
    above: Known,
    below: Known,
    leaf: Callable[[Known, Known], list[Known]],
    facts: Sequence[Fact],
) -> list[Known]:
    """The facts, for an integer n with n - low >= 0 and high - n >= 0."""
    n, low, high = whole.poly, -above.poly.constant, below.poly.constant
    if low == high:
        return leaf(above, below)
    middle = floor((low + high) / 2)
    signs = cases(n - middle - 1)
    at_most = at_least_zero(middle - n, [(ONE, signs[1])], [(-ONE, whole)])
    lower = _halved(whole, above, at_most, leaf, facts)  # a fault shows first at a low index
    return joined_all(signs, _halved(whole, signs[0], below, leaf, facts), lower, facts)
