"""Replacing subterms by variables, and keeping only what matters of them.

What matters is guessed from samples: signs, orders, ranges and distances. A counterexample to the
general goal shows which guess it needs. Only the guesses that were needed are then proved.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.interval import round_down
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.gates import GATES, OPAQUE, GateName
from ...kernel.rules.region import is_affine
from ...kernel.rules.sign import RATIONAL_GATES
from ...kernel.terms import Terms, variable, variables
from ..points.rationals import simplest_between
from ..points.trace import Samples, Trace
from ..proof.congruence import replaced
from ..proof.derivation import Known, Theorem, applied, given, instance, later
from ..proof.gate_lemmas import RANGES
from ..tactic import Budget, Counterexample, Inapplicable, NoProof, Open, Prover, Unknown
from .subgoals import Subgoal, components, deduced

_MOST_REPLACED = 8
_MOST_GUESSES = 12  # that are taken up, or turn out wrong
_GUESSED_BITS = 5
_BRANCHING = ("relu", "floor")
# The value at 0 of each gate that is monotone.
_CENTRES: dict[GateName, mpq] = {
    "exp": ONE,
    "sigmoid": ONE / 2,
    "erfc": ONE,
    "erf": ZERO,
    "atan": ZERO,
}


class Cut:
    """Writes terms in more variables, whose values are the `arguments`: each form becomes one."""

    def __init__(self, terms: Terms, budget: Budget, dimension: int, forms: Iterable[Poly]) -> None:
        self.terms, self.budget, self.arguments = terms, budget, variables(dimension)
        self._solved: dict[int, Poly] = {}  # unknowns, in terms of others that do not read them
        self._images: dict[int, Poly] = {}
        self._dimension = dimension
        for form in forms:
            self.add(form)

    def add(self, form: Poly, name: int | None = None) -> None:
        """Solve the form for this unknown, or else for its latest, unless that cannot be done."""
        self.budget.spend(20 * len(form.coefficients))
        rest = replaced(form, self._solved)
        name = max(rest.unknowns(), default=-1 - self._dimension) if name is None else name
        c, own = rest.coefficients.get(((name, 1),), ZERO), Poly.unknown(name)
        others = (rest - own * c).unknowns()
        later = [Poly.unknown(other) for other in others if other > name >= 0]
        if (
            c
            and name >= -self._dimension
            and name not in {*others, *self.terms.reachable(later)[1]}
        ):
            value = {name: own + (variable(len(self.arguments)) - rest) / c}
            self._solved = {u: replaced(poly, value) for u, poly in self._solved.items()} | value
            self.arguments.append(form)

    def general(self, fact: Fact) -> Fact:
        terms, images, stack = self.terms, self._images, sorted(fact.poly.unknowns())
        while stack:
            name = stack.pop()
            if name in images or (name < 0 and name not in self._solved):
                images.setdefault(name, Poly.unknown(name))
                continue
            reads = self._solved[name].unknowns() if name in self._solved else terms.reads[name]
            self.budget.spend(20)
            if missing := [read for read in reads if read not in images]:
                stack += [name, *missing]
            elif name in self._solved:
                images[name] = replaced(self._solved[name], images)
            else:
                gate, arguments, parameter = terms.atoms[name]
                moved = (replaced(argument, images) for argument in arguments)
                images[name] = terms.apply(gate, *moved, parameter=parameter)
        return fact._replace(poly=replaced(fact.poly, images))


def by_unknowns(prover: Prover, goal: Goal) -> Theorem:
    """Each recursion or entry becomes a variable, of which only the hypotheses say anything."""
    terms, facts = prover.terms, [*goal.hypotheses, *goal.facts]
    names = _outermost(terms, [fact.poly for fact in facts], OPAQUE)
    cut = Cut(terms, prover.budget, goal.dimension, map(Poly.unknown, names))
    assumed = list(map(given, goal.hypotheses))
    hypotheses, shown = tuple(map(cut.general, goal.hypotheses)), [*map(cut.general, goal.facts)]
    general = Goal(goal.text, len(cut.arguments), hypotheses, shown, defining=goal.defining)
    try:
        return Theorem.of(assumed, Subgoal(prover, general, assumed, cut.arguments).prove())
    except NoProof:
        raise Inapplicable("it does not hold whatever values its recursions take") from None


def by_generalising(prover: Prover, goal: Goal) -> Theorem:
    """First the arguments of the outermost curved gates are replaced, and then gates' values."""
    terms, polys = prover.terms, [fact.poly for fact in goal.facts]
    choices: list[tuple[list[Poly], list[int]]] = []
    for ignored in ({*_BRANCHING, *RATIONAL_GATES}, _BRANCHING):
        names = _outermost(terms, polys, GATES.keys() - ignored)
        arguments = list(dict.fromkeys(z for name in names for z in terms.atoms[name].arguments))
        choices.append(([z for z in arguments if terms.reachable([z])[0]], []))
    ranged = _outermost(terms, polys, RANGES)
    choices.append((list(map(Poly.unknown, ranged)), ranged))
    failure: Unknown = Inapplicable("it has no subterm that a variable could stand for")
    samples = None
    for number, (subjects, gates) in enumerate(choices):
        forms = [z for z in subjects if not is_affine(z)]
        if 0 < len(forms) <= _MOST_REPLACED and (subjects, gates) not in choices[:number]:
            samples = samples or Samples(prover, goal)
            share = prover.budget.left if gates else prover.budget.left * 2 // 3
            try:
                with prover.budget.limited(share), prover.proof.tentatively():
                    return _Attempt(prover, goal, samples, subjects, gates).prove()
            except Inapplicable:
                continue
            except Unknown as error:
                failure = error if isinstance(failure, Inapplicable) else failure
    raise failure


class _Attempt:
    """The subjects are what the guesses speak of. `gates` are those among them of known range."""

    def __init__(
        self, prover: Prover, goal: Goal, samples: Samples, subjects: list[Poly], gates: list[int]
    ) -> None:
        self.prover, self.terms, self.goal, self.samples = prover, prover.terms, goal, samples
        forms = [z for z in subjects if not is_affine(z)]
        self.cut = Cut(self.terms, prover.budget, goal.dimension, forms)
        self.facts = list(map(self.cut.general, goal.facts))
        read, atoms = self.terms.reachable(fact.poly for fact in self.facts)
        before = self.terms.reachable(fact.poly for fact in goal.facts)
        if len(atoms) >= len(before[1]):
            raise Inapplicable("it would be no simpler")
        self.subjects = [*dict.fromkeys([*subjects, *(self.cut.arguments[i] for i in read)])]
        self.gates, self.assumed = gates, list(map(given, goal.hypotheses))
        self.premises = self._relevant(set(read))
        self.premises += [known for name in gates for known in self._range(name)]
        self._shown: dict[Fact, Known] = {}

    def prove(self) -> Theorem:
        chosen, dropped = list[Fact](), set[Fact]()
        for _ in range(_MOST_GUESSES):
            guesses = (g for g in self._guesses() if g not in dropped and g not in chosen)
            try:
                shown = self._general(chosen)
            except Counterexample as failure:
                chosen.append(self._excluding(failure.point, guesses))
                continue
            except Open:
                if not (bounds := [g for g in guesses if g.poly - g.poly.constant in self._ranged]):
                    raise Unknown("it is still open with variables for its subterms") from None
                chosen += bounds  # on a box, cells can decide it
                continue
            except NoProof:
                raise Inapplicable("the general goal is false") from None
            if (wrong := self._unproved(chosen)) is None:
                return Theorem.of(self.assumed, shown)
            chosen.remove(wrong)
            dropped.add(wrong)
        raise Unknown("too many of the guesses about its subterms were wrong")

    def _general(self, chosen: Sequence[Fact]) -> list[Known]:
        guessed = [later(fact, partial(self._shown.__getitem__, fact)) for fact in chosen]
        premises, cut = [*self.premises, *guessed], self.cut
        hypotheses = tuple(cut.general(known.fact) for known in premises)
        general = Goal(self.goal.text, len(cut.arguments), hypotheses, self.facts)
        with self.prover.budget.limited(self.prover.budget.left // 2):
            return Subgoal(self.prover, general, premises, cut.arguments).prove()

    def _excluding(self, point: Sequence[mpq], guesses: Iterable[Fact]) -> Fact:
        trace = Trace(self.terms, self.prover.budget, point)
        for guess in guesses:
            if not trace.holds(self.cut.general(guess)):
                return guess
        raise Inapplicable("the general goal is false")

    def _unproved(self, chosen: Sequence[Fact]) -> Fact | None:
        """The first guess that is not proved. A counterexample to it improves the next ones."""
        for guess in (guess for guess in chosen if guess not in self._shown):
            try:
                with self.prover.budget.limited(self.prover.budget.left * 2 // 3):
                    (self._shown[guess],) = deduced(self.prover, self.goal, self.assumed, [guess])
            except Counterexample as failure:
                self.prover.refute(self.goal, failure.point)
                self.samples.add(failure.point)
                return guess
            except NoProof:
                return guess
        return None

    @property
    def _ranged(self) -> list[Poly]:
        """The subjects whose variables are bounded, with both signs and without their constants."""
        ranges = self.prover.profile(self.goal).domain[0]
        return [
            (z - z.constant) * sign
            for z in self.subjects
            if not is_affine(z) and all(ranges[i].finite for i in self.terms.reachable([z])[0])
            for sign in (ONE, -ONE)
        ]

    def _guesses(self) -> Iterator[Fact]:
        """Those that hold at all the samples, the plainest first."""
        if not self.samples.traces:
            return
        pairs = [a - b for a, b in combinations(self.subjects, 2) if not is_affine(a - b)]
        centred = [
            Poly.unknown(n) - _CENTRES.get(self.terms.atoms[n].gate, ZERO) for n in self.gates
        ]
        signed = [*pairs, *(z for z in self.subjects if not is_affine(z)), *centred]
        for relation in (">=", ">"):
            for poly in (poly * sign for poly in signed for sign in (ONE, -ONE)):
                if Fact(relation, Poly.of(self.samples.ends(poly)[0])).is_trivial:
                    yield Fact(relation, poly)
        for poly in (*(poly * sign for poly in pairs for sign in (ONE, -ONE)), *self._ranged):
            low, high = self.samples.ends(poly)
            if low:
                nearby = simplest_between(low - (high - low) / 2**_GUESSED_BITS, low)
                short = round_down(low, _GUESSED_BITS)
                yield Fact(">=", poly - (short if high - low > abs(low) / 2 else nearby))

    def _relevant(self, read: set[int]) -> list[Known]:
        """The hypotheses that are tied to the general facts, and bring in no more gates."""
        general = {known: self.cut.general(known.fact).poly for known in self.assumed}
        for known, poly in list(general.items()):
            is_plain = poly == known.poly and is_affine(poly)
            if not (is_plain or read.issuperset(self.terms.reachable([poly])[0])):
                del general[known]
        whole = Poly.sum(map(variable, read))
        roots = components(self.terms, [whole, *general.values()])
        wanted = {roots[name] for name in whole.unknowns()}
        return [
            k for k, poly in general.items() if any(roots[u] in wanted for u in poly.unknowns())
        ]

    def _range(self, name: int) -> list[Known]:
        terms, (gate, arguments, _) = self.terms, self.terms.atoms[name]
        facts = RANGES[gate](terms.apply(gate, variable(0)), terms.apply("pi"))
        if instance(terms, facts, arguments) == facts == list(self.goal.facts):
            raise Inapplicable("it is the gate's range")
        with suppress(NoProof):
            return applied(terms, self.prover.prove(Goal("", 1, (), facts)), arguments, ())
        return []


def _outermost(terms: Terms, polys: Sequence[Poly], wanted: Container[GateName]) -> list[int]:
    """The wanted gates that lie in no other, but for constants."""
    indices, atoms = terms.reachable(polys)
    needed, varying = {u for poly in polys for u in poly.unknowns()}, {-1 - i for i in indices}
    for name in atoms:
        if terms.atoms[name].gate in OPAQUE or not varying.isdisjoint(terms.reads[name]):
            varying.add(name)
    found = []
    for name in reversed(atoms):
        if name in needed and name in varying:
            if terms.atoms[name].gate in wanted:
                found.append(name)
            else:
                needed.update(terms.reads[name])
    return found[::-1]
