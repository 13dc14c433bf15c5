"""Handing a goal back to the prover, in no more variables than it needs.

So goals that differ only in their variables' numbers are proved once.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import product

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ZERO
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact
from ...kernel.gates import OPAQUE
from ...kernel.terms import Terms, variable
from ..points.domain import Ends
from ..points.sampling import simple_point
from ..proof.derivation import Known, Theorem, added, given, instance, used
from ..tactic import Counterexample, Inapplicable, Open, Prover, Vanishing

_MOST_RENUMBERED = 400  # gates; the certificate would have to spell them all again


class Subgoal:
    """The premises are the goal's hypotheses, with any arguments in its variables' places.

    A variable that only affine inequalities read is eliminated, as by Fourier and Motzkin.
    """

    def __init__(
        self, prover: Prover, goal: Goal, premises: Sequence[Known], arguments: Sequence[Poly] = ()
    ) -> None:
        self.prover, self.terms, self._whole = prover, prover.terms, goal
        pairs = zip(goal.hypotheses, premises, strict=True)
        self._premises = {fact: known for fact, known in pairs if not fact.is_trivial}
        self._eliminated: list[tuple[int, list[Fact]]] = []
        self._eliminate()
        facts = [*self._premises, *goal.facts]
        self.indices, atoms = self.terms.reachable(fact.poly for fact in facts)
        prover.budget.spend(100 + 10 * len(goal.hypotheses) + 30 * len(atoms))
        if len(atoms) > _MOST_RENUMBERED:
            self.indices = list(range(max(self.indices, default=-1) + 1))
        if self.indices != list(range(len(self.indices))):
            facts = _renumbered(self.terms, facts, self.indices, atoms)
        count = len(self._premises)
        self.goal = Goal(goal.text, len(self.indices), tuple(facts[:count]), facts[count:])
        has_names = len(goal.names) == goal.dimension and not (goal.shown or arguments)
        names = [goal.names[index] for index in self.indices] if has_names else ()
        self.goal = self.goal._replace(names=names, defining=goal.defining)
        self._arguments = [arguments[i] if arguments else variable(i) for i in self.indices]
        self._facts = instance(self.terms, goal.facts, arguments) if arguments else goal.facts

    def prove(self) -> list[Known]:
        """The facts, at the arguments. A counterexample is in the variables as they were given."""
        if all(fact.is_trivial for fact in self.goal.facts):
            return list(map(given, self._facts))
        try:
            theorem = self.prover.prove(self.goal)
        except Counterexample as failure:
            raise Counterexample(self.restored(failure.point)) from None
        except Vanishing as zero:
            raise Vanishing(*map(self.restored, zero.points)) from None
        except Open as failure:
            raise Open(self._whole._replace(facts=self._facts), failure.tried) from None
        is_same = all(term == variable(i) for i, term in enumerate(self._arguments))
        arguments = () if is_same else self._arguments
        return used(theorem, arguments, [*self._premises.values()], self._facts)

    def restored(self, point: Sequence[mpq]) -> list[mpq]:
        """With values for the variables that were eliminated."""
        whole = [ZERO] * self._whole.dimension
        for index, x in zip(self.indices, point, strict=True):
            whole[index] = x
        for index, facts in reversed(self._eliminated):
            ends = Ends(integer=any(fact.relation == "integer" for fact in facts))
            for relation, poly in (fact for fact in facts if fact.relation != "integer"):
                rest = evaluate(self.terms, poly, whole, 64).low  # with this variable still at 0
                ends = ends.given(relation, dict(weights(poly))[index], rest)
            whole[index] = simple_point(ends)
        return whole

    def _eliminate(self) -> None:
        bounds, needed = dict[int, list[Fact]](), [fact.poly for fact in self._whole.facts]
        for fact in self._premises:
            if is_bound(self.terms, fact):
                for index, _ in weights(fact.poly):
                    bounds.setdefault(index, []).append(fact)
            else:
                needed.append(fact.poly)
        for index in sorted(bounds.keys() - self.terms.reachable(needed)[0], reverse=True):
            facts = [fact for fact in dict.fromkeys(bounds[index]) if fact in self._premises]
            if (sums := self._sums(index, facts)) is not None:
                self._eliminated.append((index, facts))
                for fact in facts:
                    del self._premises[fact]
                self._premises |= sums
                for fact in sums:
                    for other, _ in weights(fact.poly):
                        bounds[other].append(fact)

    def _sums(self, index: int, facts: list[Fact]) -> dict[Fact, Known] | None:
        """Each lower bound added to each upper one. None if that would lose or add too much."""
        sides = [(dict(weights(f.poly))[index], f) for f in facts if f.relation != "integer"]
        is_tied = any(len(fact.poly.unknowns()) > 1 for fact in facts)
        pairs = list(product(*([(1 / abs(c), f) for c, f in sides if c * s > 0] for s in (1, -1))))
        if is_tied and (len(sides) < len(facts) or len(pairs) > len(facts) + 2):
            return None
        sums = {}
        for pair in pairs:
            relation = ">" if any(fact.relation == ">" for _, fact in pair) else ">="
            total = Fact(relation, Poly.combination((c, fact.poly) for c, fact in pair))
            if weights(total.poly) or not total.holds_on(evaluate(self.terms, total.poly)):
                sums[total] = added(relation, [(c, self._premises[fact]) for c, fact in pair])
        return sums


def by_projection(prover: Prover, goal: Goal) -> Theorem:
    """Without the variables that only bounds read, as x in 0 < x < y < pi/2."""
    assumed = list(map(given, goal.hypotheses))
    subgoal = Subgoal(prover, goal, assumed)
    if subgoal.goal.dimension == goal.dimension:
        raise Inapplicable("every variable matters")
    return Theorem.of(assumed, subgoal.prove(), goal.facts)


def is_bound(terms: Terms, fact: Fact) -> bool:
    """Whether it says that a variable is an integer, or is affine but for constants such as pi."""
    if fact.relation == "integer":
        return (fact.poly.as_unknown() or 0) < 0
    rest = Poly({m: c for m, c in fact.poly.coefficients.items() if not _is_variable(m)})
    indices, atoms = terms.reachable([rest])
    is_constant = not indices and all(terms.atoms[name].gate not in OPAQUE for name in atoms)
    return is_constant and fact.relation in (">=", ">")


def _is_variable(monomial: Monomial) -> bool:
    return len(monomial) == 1 and monomial[0][0] < 0 and monomial[0][1] == 1


def weights(poly: Poly) -> list[tuple[int, mpq]]:
    """The variables in a bound, each by its index and with its coefficient."""
    return [(-1 - m[0][0], c) for m, c in poly.coefficients.items() if _is_variable(m)]


def _renumbered(
    terms: Terms, facts: Sequence[Fact], indices: Sequence[int], atoms: Sequence[int]
) -> list[Fact]:
    """As `instance`, but in time that does not grow with the variables' numbers."""
    values = {-1 - index: variable(place) for place, index in enumerate(indices)}
    for name in atoms:
        gate, arguments, parameter = terms.atoms[name]
        moved = (argument.substitute(values.__getitem__) for argument in arguments)
        values[name] = terms.apply(gate, *moved, parameter=parameter)
    return [fact._replace(poly=fact.poly.substitute(values.__getitem__)) for fact in facts]


def deduced(
    prover: Prover, goal: Goal, premises: Sequence[Known], facts: Sequence[Fact]
) -> list[Known]:
    """Other facts in the goal's variables, from other premises."""
    hypotheses = tuple(known.fact for known in premises)
    return Subgoal(
        prover, goal.that(goal.text, facts)._replace(hypotheses=hypotheses), premises
    ).prove()


def components(terms: Terms, polys: Iterable[Poly]) -> dict[int, int]:
    """For each unknown that they read, the least that a chain of these terms ties it to."""
    polys, parents = list(polys), dict[int, int]()

    def root(name: int) -> int:
        while (parent := parents.setdefault(name, name)) != name:
            parents[name], name = parents[parent], parent
        return name

    def tie(names: Collection[int]) -> None:
        # Sharing a constant such as pi ties nothing.
        roots = [top for top in map(root, names) if top < 0]
        parents.update(dict.fromkeys(roots, min(roots, default=0)))

    for name in terms.reachable(polys)[1]:
        tie(terms.reads[name])
        parents[name] = min([name, *(top for top in map(root, terms.reads[name]) if top < 0)])
    for poly in polys:
        tie(poly.unknowns())
    return {name: root(name) for name in list(parents)}
