"""The facts of one case of a proof, in normal form, and what is easily shown from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from math import prod

from ....kernel.arithmetic.numbers import ONE, ZERO
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import Fact
from ....kernel.gates import OPAQUE
from ....kernel.terms import Terms
from ...proof.derivation import Known, Theorem, added, by_contradiction, given, product, squeezed
from ...tactic import Budget
from .cuts import Cuts
from .implication import Implication
from .linear import Linear
from .rewriter import Rewriter, monomial_term

Finding = tuple[Known, int | None]  # a fact, and the unknown that it is to replace, if any
_MOST_ROUNDS = 40


class Theory:
    """What a case is told of its gates. This one knows nothing."""

    def defining(self, case: Case, name: int) -> Iterable[Known]:
        """The facts that hold of a gate whatever its arguments are."""
        return ()

    def consequences(self, case: Case) -> Iterable[Finding]:
        """Those that depend on the case."""
        return ()

    def whole(self, case: Case, poly: Poly) -> Known | None:
        """That a term in normal form is an integer."""
        return None


class Case:
    """`false` is 0 > 0, once the facts are seen to contradict each other."""

    def __init__(self, terms: Terms, budget: Budget, theory: Theory) -> None:
        self.terms, self.budget, self.theory = terms, budget, theory
        self.rewriter = Rewriter(terms, budget)
        self.facts: dict[Fact, Known] = {}
        self.pending: list[Implication] = []  # with a premise that is still undecided
        self.watched: list[Poly] = []  # terms that no fact need read, such as the goals'
        self.unfolded_to: list[Poly] = []  # calls, down to whose counters others are unfolded
        self.false: Known | None = None
        self.done: set[object] = set()  # the theory's marks on what it has dealt with
        self.answers: dict[object, Known | None] = {}  # the theory's, until the facts change
        self.linear = Linear(terms, budget, ())
        self._met: set[int] = set()
        self._unshown: set[tuple[Fact, int]] = set()

    def extended(
        self,
        findings: Iterable[Known | Finding],
        implications: Iterable[Implication] = (),
        watched: Iterable[Poly] = (),
    ) -> Case:
        """A case with more facts, and all that the theory then finds."""
        case = copy(self)
        case.rewriter, case.facts = self.rewriter.copy(), self.facts.copy()
        case.done, case._met = self.done.copy(), self._met.copy()
        case.pending = [*self.pending, *implications]
        case.watched = [*self.watched, *watched]
        if self.false is None:
            case._saturate([(f, None) if isinstance(f, Known) else f for f in findings])
        return case

    def polys(self) -> list[Poly]:
        return [*(fact.poly for fact in self.facts), *map(self.rewriter.normal, self.watched)]

    def monomials(self) -> list[Monomial]:
        return list(dict.fromkeys(m for poly in self.polys() for m in poly.coefficients if m))

    def is_whole(self, name: int) -> bool:
        return Fact("integer", Poly.unknown(name)) in self.facts

    def atoms(self) -> list[int]:
        """The gates that the facts and the solved equations read, inner ones first."""
        equations = (known.poly for known in self.rewriter.rules.values())
        names = {name for poly in (*self.polys(), *equations) for name in poly.unknowns()}
        return sorted(name for name in self.rewriter.below(names) if name >= 0)

    def calls(self) -> list[int]:
        """Those of recursions and sequences, also in the implications that are pending."""
        facts = (f for item in self.pending for f in (*item.premises, *item.conclusions))
        waiting = {n for fact in facts for n in self.rewriter.normal(fact.poly).unknowns()}
        names = {*self.atoms(), *self.rewriter.below(waiting)}
        return sorted(n for n in names if n >= 0 and self.terms.atoms[n].gate in OPAQUE)

    def show(self, fact: Fact) -> Known | None:
        """The fact, or a sign in place of "!=", if it follows with no case split."""
        relation, poly = fact
        if fact.is_trivial:
            return given(fact)
        if relation == "!=":
            return self.show(Fact(">", poly)) or self.show(Fact(">", -poly))
        known = self._show(Fact(relation, self.rewriter.normal(poly)))
        return known and self.rewriter.restored(poly, known)

    def apply(self, implication: Implication) -> list[Finding] | None:
        """Its conclusions, if its premises can be shown."""
        shown = []
        for premise in implication.premises:
            if (known := self.show(premise)) is None:
                return None
            shown.append(known)
        conclusions = implication.derive(shown)
        return [(k, implication.solves if k.fact.relation == "=" else None) for k in conclusions]

    def once(
        self, theorem: Theorem, arguments: Sequence[Poly], solves: int | None = None
    ) -> list[Finding]:
        """The theorem's conclusions there, if its premises can be shown and it is new."""
        key = theorem, *arguments
        if key in self.done:
            return []
        found = self.apply(Implication.of(self.terms, theorem, arguments, solves))
        if found:
            self.done.add(key)
        return found or []

    def retire(self, known: Known) -> None:
        """A better fact is on its way."""
        del self.facts[known.fact]

    def without_pending(self) -> Case:
        case = copy(self)
        case.pending, case.watched = [], []
        return case

    def remembered(self, key: object, answer: Callable[[], Known | None]) -> Known | None:
        if key not in self.answers:
            self.answers[key] = None  # for a question that leads back to itself
            self.answers[key] = answer()
        return self.answers[key]

    def _show(self, fact: Fact) -> Known | None:
        relation, poly = fact
        if poly.is_constant:
            return given(fact) if fact.is_trivial else None
        if fact in self.facts:
            return self.facts[fact]
        if relation == "integer":
            return self.theory.whole(self, poly)
        if relation == "=":
            above = self._show(Fact(">=", poly))
            below = above and self._show(Fact(">=", -poly))
            return above and below and squeezed(above, below)
        known = self.linear.show(fact)
        return self._by_products(fact) if known is None and poly.degree > 1 else known

    def _by_products(self, fact: Fact) -> Known | None:
        """From the facts that read no other unknown. It is tried if it holds in the model."""
        model, names = self.linear.model(), fact.poly.unknowns()
        value = sum(
            (
                c * prod(model.get(((name, 1),), ONE) ** e for name, e in monomial)
                for monomial, c in fact.poly.coefficients.items()
            ),
            ZERO,
        )
        relevant = [known for known in self.facts.values() if known.poly.unknowns() <= names]
        if value < 0 or (fact, len(relevant)) in self._unshown:
            return None
        found: list[Known | None] = []

        def refute(negation: Known) -> Known:
            found.append(Cuts(self.rewriter, [*relevant, negation], names).refute(thoroughly=False))
            return found[0] or negation

        known = by_contradiction(fact, refute)
        if found[0] is None:
            self._unshown.add((fact, len(relevant)))
        return found[0] and known

    def _saturate(self, findings: list[Finding]) -> None:
        for count in range(_MOST_ROUNDS):
            before, rules = set(self.facts), set(self.rewriter.rules)
            self._add(findings)
            self._add([f for poly in self.watched for f in self._meet(self.rewriter.normal(poly))])
            if count and rules == self.rewriter.rules.keys():
                self.linear.assume([k for fact, k in self.facts.items() if fact not in before])
            else:
                self.linear = Linear(self.terms, self.budget, self.facts.values())
            self.false, self.answers = self.linear.relaxed_contradiction(), {}
            if self.false:
                return
            marks = len(self.done)
            findings = [*self.theory.consequences(self), *self._discharged()]
            if not findings and len(self.done) == marks:
                return

    def _discharged(self) -> Iterator[Finding]:
        waiting, self.pending = self.pending, []
        for implication in waiting:
            findings = self.apply(implication)
            if findings is None:
                self.pending.append(implication)
            yield from findings or ()

    def cancel(self, inverse: Known, positive: Known, equation: Known) -> list[Finding]:
        """Two positive unknowns with product 1 cancel from now on. Returns what to add anew."""
        (name,) = positive.poly.unknowns()
        return [*self.rewriter.cancel(inverse, positive, equation), *self._withdrawn(name)]

    def _withdrawn(self, name: int) -> list[Finding]:
        self.budget.spend(2 * len(self.facts))
        stale = [fact for fact in self.facts if self.rewriter.reads(fact.poly, name)]
        return [(self.facts.pop(fact), None) for fact in stale]

    def _add(self, findings: list[Finding]) -> None:
        # Equations come first, so that the other facts are rewritten only once.
        stack = sorted(findings, key=lambda finding: finding[0].fact.relation != "=")[::-1]
        while stack:
            known, target = stack.pop()
            if known.fact.relation == "!=":
                continue
            known = self.rewriter.simplified(known)
            if known.fact.is_trivial or (known.fact in self.facts and target is None):
                continue
            self.budget.spend(20)
            stack[:0] = self._meet(known.poly)
            if known.fact.relation == "=" and (solved := self._solved(known, target)):
                stack += [*self._withdrawn(solved[0]), *self.rewriter.solve(*solved)]
                continue
            self.facts[known.fact] = known
            if known.fact.relation == ">=" and (opposite := self._opposite(known)):
                stack.append((squeezed(known, opposite), None))

    def _meet(self, poly: Poly) -> list[Finding]:
        fresh = sorted(n for n in self.rewriter.below(poly.unknowns()) - self._met if n >= 0)
        self._met.update(fresh)
        return [(known, None) for name in fresh for known in self.theory.defining(self, name)]

    def _opposite(self, known: Known) -> Known | None:
        poly = known.poly
        for other in self.facts.values():
            if other.poly.coefficients.keys() == poly.coefficients.keys() and not poly.is_constant:
                monomial, c = next(iter(poly.coefficients.items()))
                scale = -c / other.poly.coefficients[monomial]
                if other.fact.relation == ">=" and scale > 0 and other.poly * scale == -poly:
                    return added(">=", [(scale, other)])
        return None

    def _solved(self, equation: Known, target: int | None) -> tuple[int, Known] | None:
        """An unknown, and the equation as unknown - other terms = 0."""
        rewriter, poly = self.rewriter, equation.poly
        wanted = [] if target is None else [rewriter.normal(Poly.unknown(target)).as_unknown()]
        for name in (*wanted, *self._solvable(poly)):
            own = [(m, c) for m, c in poly.coefficients.items() if name in dict(m)]
            if name is None or len(own) != 1 or dict(own[0][0])[name] != 1:
                continue
            monomial, c = own[0]
            units = [(unknown, e) for unknown, e in monomial if unknown != name]
            if name in rewriter.below(poly.unknowns() - {name}):
                continue
            if all(unknown in rewriter.reciprocals for unknown, _ in units):
                inverse = tuple(sorted((rewriter.reciprocals[u][0], e) for u, e in units))
                multiplier = monomial_term(inverse) / c
                solved = rewriter.simplified(product("=", multiplier, equation))
                if not rewriter.reads(solved.poly - Poly.unknown(name), name):
                    return name, solved
        return None

    def _solvable(self, poly: Poly) -> Sequence[int]:
        """Calls, then variables and floors, the latest first. Other gates keep their meaning."""
        atoms, names = self.terms.atoms, sorted(poly.unknowns(), reverse=True)
        gates = [name for name in names if name >= 0]
        calls = [n for n in gates if atoms[n].gate in OPAQUE and ("law", n) not in self.done]
        floors = [n for n in gates if atoms[n].gate == "floor" and poly.degree == 1]
        inputs = [name for name in reversed(names) if name < 0]
        if poly.degree > 1 or gates:  # a counter stays, unless other variables give it
            inputs = [n for n in inputs if not self.is_whole(n)]
        return [*calls, *inputs, *floors]
