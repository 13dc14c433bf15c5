"""Reaching a contradiction by cases, with the certificate's lemmas at the leaves."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE, Fact
from ...kernel.terms import variable
from ..errors import NotCovered
from ..statement import words
from . import laws, linear, smooth
from .atoms import Junction, Logic, facts_in, opposite
from .derivation import Derivation
from .lemmas import Lemmas
from .rewriting import Rewriter, equated, use
from .spelling import Speller

_Key = tuple[str, int]


class Branch:
    """The facts that one case has assumed, and the alternatives that it has yet to split.

    `sides` are terms such as max(a, b), in whose place the kernel may bound a and b.
    """

    def __init__(
        self,
        speller: Speller,
        lemmas: Lemmas | None = None,
        sides: Iterable[int] = (),
        opened: Iterable[int] = (),
    ) -> None:
        self.proof, self._speller, self._lemmas, self._sides = (
            speller.proof,
            speller,
            lemmas,
            set(sides),
        )
        self._spellings = speller.spellings
        self._facts: dict[
            _Key, tuple[Fact, Poly]
        ] = {}  # each beside its term as the kernel spells it
        self._alternatives: list[Junction] = []
        self._splits: list[Fact] = []  # those that can be split by a law
        self._opened = set(opened)  # the predicates whose meaning has been taken in

    def refute(self, known: Sequence[Logic], fixed: Sequence[int] = ()) -> None:
        """End the derivation. Each of the `fixed` variables takes its values in turn."""
        if fixed:
            self._enumerate(known, fixed)
            return
        if self._assume(known):
            return
        # Spelled now, a network is run once for all the cases.
        for fact in (fact for logic in known for fact in facts_in(logic)):
            self._speller.argument(fact.poly)
        self._close()

    def _case(self, proof: Derivation, values: dict[int, Poly] | None = None) -> Branch:
        case = copy(self)
        case.proof, case._speller = proof, self._speller.within(proof, values)
        case._facts, case._opened = dict(self._facts), set(self._opened)
        case._alternatives, case._splits = list(self._alternatives), list(self._splits)
        return case

    def _enumerate(self, known: Sequence[Logic], fixed: Sequence[int]) -> None:
        x, terms, proof = variable(fixed[0]), self.proof.terms, self.proof
        settled = {-1 - name for name in self._speller.values if name < 0} | {fixed[0]}
        speller, bounds = self._speller.within(proof), list[Fact]()
        for fact in known:
            is_bound = isinstance(fact, Fact) and x.unknowns() <= fact.poly.unknowns()
            if (
                isinstance(fact, Fact)
                and is_bound
                and settled.issuperset(terms.reachable([fact.poly])[0])
            ):
                bounds.append(linear.rounded(proof, speller.fact(fact)))
        lows = [
            -fact.poly.constant for fact in bounds if fact == Fact(">=", x + fact.poly.constant)
        ]
        if not lows or not any((fact.poly + x).is_constant for fact in bounds):
            raise NotCovered("an index whose range is not plain")
        value = max(lows)
        while not linear.contradict(proof, [Fact(">=", x - value), *bounds]):
            linear.derive(proof, Fact("integer", x - value), ())
            equal, proof = laws.either(proof, laws.NEXT_INTEGER, x - value)
            self._case(equal, {-1 - fixed[0]: Poly.of(value)}).refute(known, fixed[1:])
            value += 1
        proof.show(())

    def _assume(self, known: Sequence[Logic]) -> bool:
        """Whether that has ended the derivation."""
        proof = self.proof
        for logic in known:
            if isinstance(logic, Fact) and proof.knows(opposite(logic)):
                proof.clash(logic)
                return True
        self._alternatives += [logic for logic in reversed(known) if isinstance(logic, Junction)]
        for fact in (logic for logic in known if isinstance(logic, Fact)):
            spelled = self._speller.argument(fact.poly)
            if self._facts.setdefault(self._key(fact.relation, spelled), (fact, spelled))[
                0
            ] is not fact and not self._extremes(fact):
                continue
            if self._clashes(fact, spelled) or self._assume(self._consequences(fact, spelled)):
                return True
        return False

    def _clashes(self, fact: Fact, spelled: Poly) -> bool:
        """Whether a new fact is false outright, or by another. That ends the derivation."""
        denial = opposite(Fact(fact.relation, spelled))
        if fact.relation == "integer":
            return False
        if not denial.is_trivial:
            if self._key(*denial) not in self._facts:
                return False
            self._obtained(denial)
        if fact.relation == "fractional":
            self.proof.clash(self.proof.equal(denial, fact.poly))
        else:
            self.proof.clash(self.proof.equal(fact, spelled))
        return True

    def _obtained(self, fact: Fact) -> Fact:
        """One of the branch's facts, in this spelling."""
        own, spelled = self._facts[self._key(*fact)]
        known = self.proof.equal(own, spelled)
        return self.proof.equal(known, self._spellings.equate(self.proof, spelled, fact.poly))

    def _key(self, relation: str, poly: Poly) -> _Key:
        return relation, self._spellings.fingerprint(poly)

    def _consequences(self, fact: Fact, spelled: Poly) -> list[Logic]:
        proof, atoms = self.proof, self.proof.atoms
        if fact.relation == "fractional" or (
            fact.relation == "integer" and self._has_floor(spelled)
        ):
            return proof.given(laws.FLOOR_OF[fact.relation], fact.poly)
        found: list[Logic] = []
        for name in spelled.unknowns() - self._opened:
            if name >= 0 and atoms.symbol(name).is_predicate:
                self._opened.add(name)
                proof.equal(fact, spelled)
                found += self._speller.meaning(name)
        for name, slope in self._extremes(fact):
            if slope < 0:
                bounds = laws.facts(
                    proof, laws.EXTREMES[atoms.symbol(name)][0], *atoms.arguments(name)
                )
                found += [
                    proof.combine(fact.relation, [(1, [fact]), (-slope, [bound])])
                    for bound in bounds
                ]
        if fact.relation == "!=" or any(slope > 0 for _, slope in self._extremes(fact)):
            self._splits.append(fact)
        return found

    def _has_floor(self, poly: Poly) -> bool:
        return poly.is_constant or self._spellings.has(self.proof.terms.floor(poly))

    def _extremes(self, fact: Fact) -> list[tuple[int, int]]:
        """The sides in it, each with its slope: positive if the fact needs just one candidate."""
        found = []
        for name in (
            sorted(self._sides & fact.poly.unknowns()) if fact.relation in (">=", ">") else ()
        ):
            if abs(slope := fact.poly.coefficients.get(((name, 1),), 0)) == 1:
                found.append(
                    (name, int(-slope if self.proof.atoms.symbol(name) is words.MIN else slope))
                )
        return found

    def _close(self) -> None:
        conclusions = self._conclusions()
        for number, fact in conclusions:
            if fact == FALSE or self._key(*opposite(fact)) in self._facts:
                self._recall(number)
                self._end_with(fact)
                return
        while self._alternatives:
            either = self._alternatives.pop()
            if not any(map(self.proof.knows, either[1:])):
                self._split(self.proof.cases(either))
                return
        if not self._by_arithmetic(conclusions) and not self._split_by_law():
            self._by_branches(conclusions)

    def _end_with(self, fact: Fact) -> None:
        """A known fact whose opposite the branch has."""
        if fact.relation == "integer":
            own, spelled = self._facts[self._key(*opposite(fact))]
            known = self.proof.equal(fact, self._spellings.equate(self.proof, fact.poly, spelled))
            fact = self.proof.equal(known, own.poly)
        elif fact != FALSE:
            self._obtained(opposite(fact))
        self.proof.clash(fact)

    def _split(self, cases: Sequence[Derivation], fact: Fact | None = None) -> None:
        """Close each case. If `fact` is given, a case has an equation for one of its sides."""
        for proof in cases:
            case, known = self._case(proof), [item.logic for item in proof.assumed]
            if fact and isinstance(equation := known[0], Fact):
                name = max(equation.poly.unknowns())
                known = [
                    proof.combine(
                        fact.relation,
                        [(1, [fact]), (-fact.poly.coefficients[((name, 1),)], [equation])],
                    )
                ]
            if not case._assume(known):
                case._close()

    def _split_by_law(self) -> bool:
        if not self._splits:
            return False
        fact, atoms = self._splits.pop(), self.proof.atoms
        if fact.relation == "!=":
            self._split(laws.either(self.proof, laws.EITHER_SIGN, fact.poly))
            return True
        name = next(name for name, slope in self._extremes(fact) if slope > 0)
        self._split(
            laws.either(self.proof, laws.EXTREMES[atoms.symbol(name)][1], *atoms.arguments(name)),
            fact,
        )
        return True

    def _conclusions(self) -> list[tuple[int, Fact]]:
        """Those of the lemmas whose hypotheses the branch has, each after the lemma's number."""
        return [
            (number, fact)
            for number, lemma in enumerate(self._lemmas.stated if self._lemmas else ())
            if all(fact.is_trivial or self._key(*fact) in self._facts for fact in lemma.hypotheses)
            for fact in lemma.conclusions
        ][::-1]

    def _recall(self, number: int) -> None:
        if self._lemmas:
            lemma = self._lemmas[number]
            for fact in lemma.hypotheses:
                if not self.proof.knows(fact):
                    self._obtained(fact)
            use(self.proof, lemma, ())

    def _given(self) -> list[Fact]:
        facts = self._facts.values()
        return [
            self.proof.equal(fact, spelled)
            for fact, spelled in facts
            if fact.relation != "fractional"
        ]

    def _gathered(self) -> list[Fact]:
        """That what a side is taken of equals the kernel's term for it, where they differ."""
        found = []
        for z in (z for name in self._sides for z in self.proof.atoms.arguments(name)):
            if (plain := self._speller.term(z)) != (spelled := self._speller.argument(z)):
                found.append(Fact("=", plain - self._spellings.equate(self.proof, plain, spelled)))
        return found

    def _by_arithmetic(self, conclusions: Sequence[tuple[int, Fact]]) -> bool:
        """For a bound that the statement rounds, and for what the kernel finds too plain to ask."""
        if self._splits:
            return False
        proof, given = self.proof, [*self._given(), *self._gathered()]
        unknowns = {name for fact in given for name in fact.poly.unknowns()}
        for number, fact in conclusions:
            if unknowns >= fact.poly.unknowns() and not fact.poly.is_constant:
                self._recall(number)
                given.append(fact)
        for name in {name for fact in given for name in fact.poly.unknowns() if name >= 0}:
            if proof.terms.atoms[name].gate == "relu":
                given += laws.facts(proof, laws.RELU_BOUNDS, *proof.atoms.arguments(name))
        if linear.contradict(proof, given):
            proof.show(())
        return proof.ending is not None

    def _by_branches(self, conclusions: Sequence[tuple[int, Fact]]) -> None:
        """The kernel's condition for a branch to be defined is ours, once the choice is made."""
        proof, given = self.proof, self._given()
        decider = _Decider(proof, given)
        decided = {self._key(f.relation, decider.term(f.poly)): f for f in given}
        for number, fact in conclusions:
            denial = opposite(Fact(fact.relation, decider.term(fact.poly)))
            if own := decided.get(self._key(*denial)):
                self._recall(number)
                known = decider.fact(own)
                proof.equal(known, self._spellings.equate(proof, known.poly, denial.poly))
                proof.clash(decider.fact(fact))
                return
        for number, fact in conclusions:  # a rational bound, against one that is irrational
            for own in given:
                if own.relation == ">" == opposite(fact).relation and self._is_closed(
                    own.poly + fact.poly
                ):
                    self._recall(number)
                    smooth.refute_constants(proof, [proof.combine(">", [(1, [own]), (1, [fact])])])
                    return
        closed = [fact for fact in given if self._is_closed(fact.poly)]
        if not closed:
            raise NotCovered("a case of this claim, which the kernel's goals state in another way")
        smooth.refute_constants(proof, closed)

    def _is_closed(self, poly: Poly) -> bool:
        return not (poly.is_constant or self.proof.terms.reachable([poly])[0])


class _Decider(Rewriter):
    """It fixes the gates of `step`, as far as the given facts do."""

    def __init__(self, proof: Derivation, given: Sequence[Fact]) -> None:
        super().__init__(proof)
        self._given = given

    def reduced(self, name: int) -> Poly:
        proof, (gate, arguments, _) = self.proof, self.terms.atoms[name]
        if gate == "relu":
            for law, z in ((laws.RELU_IDLE, -arguments[0]), (laws.RELU_ACTIVE, arguments[0])):
                if linear.follows(proof, Fact(">=", z), self._given):
                    return equated(proof, law, name, arguments[0])
        inner = arguments[0].as_unknown() if gate == "floor" else None
        if inner is not None and inner >= 0 and self.terms.atoms[inner].gate == "relu":
            (z,) = self.terms.atoms[inner].arguments
            if linear.follows(proof, Fact(">", 1 - z), self._given):
                return equated(proof, laws.FLOOR_OF_RELU, name, z)
        if gate == "floor":
            below = Fact(">=", arguments[0]), Fact(">", 1 - arguments[0])
            if all(linear.follows(proof, fact, self._given) for fact in below):
                return equated(proof, laws.FLOOR_VALUE, name, arguments[0], Poly.of(0))
        return super().reduced(name)


def deduce(
    speller: Speller, known: Sequence[Logic], goals: Sequence[Fact], opened: Iterable[int] = ()
) -> None:
    """Make each goal known, by refuting its opposite. What the `opened` predicates say is known."""
    for goal in goals:
        inner = speller.proof.inside()
        _, denied = laws.either(inner, laws.EXCLUDED_MIDDLE[goal.relation], goal.poly)
        Branch(speller.within(denied), opened=opened).refute([opposite(goal), *known])
        speller.proof.have([goal], inner)
