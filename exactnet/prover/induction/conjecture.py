"""Facts that are to be proved together, by induction or not, with the help of other conjectures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.recursion import counter_past_start
from ...kernel.terms import variables
from ..algebra.products.case import Case
from ..algebra.products.implication import Implication
from ..algebra.products.search import Search, ancestors
from ..algebra.products.tactic import Arithmetic
from ..proof.derivation import Known, Theorem, cases, given, joined_all
from ..tactic import Exhausted, Unknown
from .calls import calls_in
from .matching import Matcher

Context = tuple[Fact, ...]  # the facts of a conjecture that its step may assume
_BRIEF, _USUAL = 150_000, 2_000_000  # for one fact in one case


class Counter(NamedTuple):
    """The variable of an induction. The cases in which `measure` is below `depth` are its bases."""

    variable: int
    measure: Poly
    depth: int = 1


class Lemma(NamedTuple):
    """`defaults` are its variables' likely values, and `arguments` those that the user gave."""

    theorem: Theorem
    defaults: Sequence[Poly | None]
    arguments: Sequence[Sequence[Poly]] = ()


class Stuck(NamedTuple):
    """A fact that was not shown, and the value of the measure there; None is the step."""

    fact: Fact
    level: int | None


class Conjecture:
    """`goal.facts` may be dropped until the rest are proved. Its helpers have come before it.

    A guess names its own counter as `goal`'s last variable.
    """

    def __init__(
        self,
        arithmetic: Arithmetic,
        goal: Goal,
        counter: Counter | None,
        lemmas: Sequence[Lemma],
        helpers: Sequence[Conjecture] = (),
    ) -> None:
        self.arithmetic, self.terms, self.goal = arithmetic, arithmetic.terms, goal
        self.counter, self.lemmas, self.helpers = counter, lemmas, helpers
        self.is_generic = False  # its variables are not those of the goal that it helps
        self.facts = list(goal.facts)
        measure = counter and counter.measure
        self.theorem = Theorem(goal.hypotheses, goal.facts, self._joined, measure)
        self.proofs: dict[Fact, list[Known]] = {}  # in each of the cases
        self.needs: dict[Fact, set[tuple[Conjecture, Fact]]] = {}
        self.stuck: Stuck | None = None
        levels = range(counter.depth) if counter else ()
        self._sides = [cases((measure or Poly.of(0)) - level - 1) for level in levels]
        self._is_helped = False  # by an instance of a lemma or of a helper
        self._cases: dict[tuple[int, Context], Case] = {}
        self._sources: dict[Known, tuple[Conjecture, Fact]] = {}
        self._instances: list[tuple[Conjecture, list[Fact]]] = []

    def prove(self, fact: Fact, search: Search, contexts: Sequence[Context]) -> bool:
        """From its helpers' facts, and from the first of these sets of its own that will do."""
        shown = list[Known]()
        for level in range(len(self._sides) + 1):
            is_step = level == len(self._sides)
            self.stuck = Stuck(fact, None if is_step else level)
            options = contexts if is_step else contexts[:1]
            attempts = (self._shown(fact, search, level, c, c is options[-1]) for c in options)
            if (known := next(filter(None, attempts), None)) is None:
                return False
            shown.append(known)
        self.proofs[fact], self.stuck = shown, None
        self.needs[fact] = {self._sources[k] for k in ancestors(shown) if k in self._sources}
        return True

    def contexts(self, fact: Fact) -> list[Context]:
        """For a guess: few other guesses make a quick search, and a proof that needs few."""
        bounds = [own for own in self.facts if len(own.poly.unknowns()) == 1 == own.poly.degree]
        inequalities = [own for own in self.facts if own.relation != "="]
        options = (bounds, inequalities, self.facts)
        return list(
            dict.fromkeys(tuple(f for f in self.facts if f in o or f == fact) for o in options)
        )

    def _shown(
        self, fact: Fact, search: Search, level: int, context: Context, is_last: bool
    ) -> Known | None:
        budget = self.arithmetic.budget
        try:
            case = self._case(level, context, search)
            is_bare = not (self.counter or self._is_helped or search.patience)
            with budget.limited(_BRIEF if is_bare else _USUAL if is_last else _USUAL // 3):
                return search.prove(case, fact)
        except Unknown:
            if budget.left <= 0:
                raise Exhausted from None
            return None

    def forget(self, other: Conjecture, fact: Fact) -> None:
        """That conjecture has dropped this fact."""
        if other is self or other in self.helpers:
            self._cases = {
                k: c for k, c in self._cases.items() if other is self and fact not in k[1]
            }
            for own in [own for own in self.proofs if (other, fact) in self.needs[own]]:
                del self.proofs[own]

    def keep(self, kept: dict[Conjecture, list[Fact]]) -> None:
        """Each conjecture becomes the theorem of just these facts."""
        self.theorem.conclusions = kept[self]
        for other, facts in self._instances:
            pairs = zip(other.goal.facts, facts, strict=True)
            facts[:] = [fact for own, fact in pairs if own in kept[other]]
        self._instances = []

    def _joined(self) -> list[Known]:
        facts = self.theorem.conclusions
        shown = [self.proofs[fact][-1] for fact in facts]
        for level, sides in reversed(list(enumerate(self._sides))):
            shown = joined_all(sides, shown, [self.proofs[fact][level] for fact in facts], facts)
        return shown

    def _case(self, level: int, context: Context, search: Search) -> Case:
        if (level, context) not in self._cases:
            is_step = self.counter is not None and level == len(self._sides)
            assumed = [*map(given, self.goal.hypotheses), *(s[0] for s in self._sides[:level])]
            assumed += [sides[1] for sides in self._sides[level : level + 1]]
            case = self.arithmetic.case()
            case.unfolded_to = list(self._lower_calls(context)) if is_step else []
            case = case.extended(assumed, watched=[fact.poly for fact in context])
            own = context if is_step else ()
            self._cases[level, context] = self._with_instances(case, search, own)
        return self._cases[level, context]

    def _earlier(self, distance: int) -> list[Poly]:
        arguments, index = (
            variables(self.goal.dimension),
            self.counter.variable if self.counter else 0,
        )
        arguments[index] -= distance
        return arguments

    def _lower_calls(self, context: Context) -> Iterator[Poly]:
        """Its calls as the hypothesis of the induction has them."""
        polys = [fact.poly for fact in (*self.goal.hypotheses, *context)]
        calls = list(map(Poly.unknown, calls_in(self.terms, polys)))
        for lower in self.terms.substitute(calls, self._earlier(len(self._sides))):
            if not counter_past_start(self.terms, lower).is_constant:
                yield lower

    def _with_instances(self, case: Case, search: Search, own: Context) -> Case:
        """Lemmas are matched twice, since the first instances may change the calls."""
        taken: list[tuple[object, Sequence[Poly]]] = []

        def fresh(owner: object, found: Sequence[Sequence[Poly]]) -> Iterator[Sequence[Poly]]:
            normal = case.rewriter.normal
            for arguments in found:
                earlier = (list(map(normal, old)) for other, old in taken if other is owner)
                if list(map(normal, arguments)) not in earlier:
                    taken.append((owner, arguments))
                    yield arguments

        for is_first in (True, False):
            if case.false:
                break
            found = []
            for lemma in self.lemmas:
                matched = fresh(lemma, _matched(case, lemma, is_first=is_first))
                found += [Implication.of(self.terms, lemma.theorem, item) for item in matched]
            for helper in self.helpers if is_first else ():
                matched = fresh(helper, helper.places(case, is_generic=self.is_generic))
                found += [self._implied(helper, item, helper.facts) for item in matched]
            self._is_helped = self._is_helped or bool(found)
            if own and is_first:
                earlier = fresh(self, self._hypotheses(case, own))
                found += [self._implied(self, item, own) for item in earlier]
            if found or is_first:
                case = search.with_premises(case.extended((), found))
        return case

    def _hypotheses(self, case: Case, context: Context) -> list[list[Poly]]:
        """The arguments at which the step may assume the conjecture."""
        index, found = self.counter.variable if self.counter else 0, []
        matcher = Matcher(case, context, variables(self.goal.dimension))
        for distance in range(1, len(self._sides) + 1):
            plain = self._earlier(distance)
            if len(self._sides) == 1 and not matcher.novelty(plain, of_calls=True):
                return [plain]
            found += matcher.arguments({index: plain[index]}) or [plain]
        return found

    def places(self, case: Case, *, is_generic: bool) -> list[list[Poly]]:
        """The arguments at which this guess helps another."""
        if not self.facts:
            return []
        own = variables(self.goal.dimension)
        if self.is_generic or is_generic:
            return Matcher(case, self.facts, [None] * len(own)).arguments({})
        matcher = Matcher(case, self.facts, own)
        return matcher.arguments(dict(enumerate(own[:-1]))) or matcher.arguments({})

    def _implied(
        self, other: Conjecture, arguments: Sequence[Poly], facts: Sequence[Fact]
    ) -> Implication:
        make = Implication.recurrence if other is self else Implication.of
        whole = make(self.terms, other.theorem, arguments)
        alive = [own in facts for own in other.goal.facts]
        conclusions = [fact for fact, keep in zip(whole.conclusions, alive, strict=True) if keep]
        if isinstance(whole.conclusions, list):
            self._instances.append((other, whole.conclusions))

        def derive(premises: Sequence[Known]) -> list[Known]:
            pairs = zip(whole.derive(premises), other.goal.facts, alive, strict=True)
            sources = {known: (other, own) for known, own, keep in pairs if keep}
            self._sources |= sources
            return list(sources)

        return Implication(whole.premises, conclusions, derive)


def _matched(case: Case, lemma: Lemma, *, is_first: bool) -> list[Sequence[Poly]]:
    """An instance may bring new calls only at first, and only if the user has given none.

    A lemma that has no call to match is also tried at the variables of the same names.
    """
    facts = [*lemma.theorem.conclusions, *lemma.theorem.hypotheses]
    matcher = Matcher(case, facts, lemma.defaults)
    if lemma.arguments and not matcher.has_calls:
        return [*lemma.arguments]
    found: list[Sequence[Poly]] = [*matcher.arguments({})]
    if lemma.arguments or not is_first:
        return [
            *lemma.arguments,
            *(item for item in found if not matcher.novelty(item, of_calls=matcher.has_calls)),
        ]
    same = [term for term in lemma.defaults if term is not None]
    is_tried = len(same) == len(lemma.defaults) and not (found and matcher.has_calls)
    return [*found, same] if is_tried else found


def establish(top: Conjecture, search: Search) -> bool:
    """Prove all the facts of `top`, and those of its helpers that this takes.

    A helper's fact that resists is dropped, and whatever leaned on it is proved again.
    """
    everyone = [top, *top.helpers]
    while True:
        needed = dict.fromkeys((top, fact) for fact in top.facts)
        queue = list(needed)
        for conjecture, fact in queue:
            own = search if conjecture is top else Search(search.theory, min(search.patience, 1))
            contexts = [tuple(top.facts)] if conjecture is top else conjecture.contexts(fact)
            if fact not in conjecture.proofs and not conjecture.prove(fact, own, contexts):
                if conjecture is top:
                    return False
                conjecture.facts.remove(fact)
                for other in everyone:
                    other.forget(conjecture, fact)
                break
            fresh = [need for need in conjecture.needs[fact] if need not in needed]
            fresh.sort(key=lambda need: (everyone.index(need[0]), need[0].facts.index(need[1])))
            needed |= dict.fromkeys(fresh)
            queue += fresh
        else:
            kept = {c: [fact for fact in c.goal.facts if (c, fact) in needed] for c in everyone}
            for conjecture in everyone:
                conjecture.keep(kept)
            return True
