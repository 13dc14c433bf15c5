"""Bringing a goal onto finite boxes, where covers can prove it.

Equations are solved, missing bounds are derived, and an infinite tail becomes (0, 1/T] by
x = 1/t. A change of variable can also make a slanted or irrational face into a face of the box.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from math import prod

from gmpy2 import mpq

from ...claims.evidence import At
from ...claims.sequent import Goal
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, ZERO, Rational, floor, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range, equal, reals
from ...kernel.rules.enclosure import Encloser
from ...kernel.rules.region import Box, is_affine, slopes
from ...kernel.terms import variable, variables
from ..points.domain import Ends, ranges_of, solved
from ..points.geometry import Point, sign_at
from ..points.sampling import points, simple_point
from ..proof.certificate import Proof
from ..proof.derivation import instance
from ..proof.script import Product, Steps
from ..tactic import Counterexample, Unknown, Vanishing
from .search import Search
from .singularities import Landmarks

_MOST_TAILS = 3  # variables without bounds; each triples the number of boxes
_FEW_VALUES = 64  # of the integer variables together, so few that each is tried
_ENCLOSURE_BITS = 128


class Boxing:
    """`prove` adds a lemma for a goal, and returns its number."""

    def __init__(self, proof: Proof, *, shear: bool = False) -> None:
        self.proof, self.terms, self.search = proof, proof.terms, Search(proof)
        self._shear, self._is_at_end = shear, False

    def prove(self, goal: Goal) -> int:
        terms, (ranges, others) = self.terms, ranges_of(goal)
        if any(self._is_empty(ends) for ends in ranges):
            raise Unknown("a variable's range is empty")
        for index in reversed(range(goal.dimension)):
            for fact, slope, rest in solved(terms, others, index):
                if fact.relation == "=":
                    return self._solving(goal, index, -rest / slope)
        read = terms.reachable([fact.poly for fact in (*others, *goal.facts)])[0]
        few = [i for i in read if ranges[i].integer and ranges[i].finite]
        is_curved = not terms.gates([fact.poly for fact in goal.facts]) <= {"relu", "floor", "bits"}
        boxes = Box.of([values for i in few if (values := ranges[i].finite)]).ranges
        if few and is_curved and prod(r.high - r.low + 1 for r in boxes) <= _FEW_VALUES:
            return self._enumerating(goal, few[0], *boxes[0][:2])
        if (
            read == [0]
            and not self._is_at_end
            and (end := self._special_end(goal, ranges[0], others))
        ):
            return self._at_irrational_end(goal, *end)
        for index in read:
            if (bound := self._derived_bound(ranges, others, index)) is not None:
                steps = Steps(self.proof, goal.hypotheses)
                return self._through(steps, goal, self._bounded(steps, ranges, *bound))
        for index in reversed(read if self._shear else ()):
            for fact, slope, rest in solved(terms, others, index):
                is_last = all(other < index for other in terms.reachable([rest])[0])
                if is_last and not ranges[index].integer:
                    return self._shearing(goal, index, fact.poly, slope, rest)
        unbounded = [index for index in read if ranges[index].finite is None]
        if unbounded and (found := self._sole_combination(goal, ranges, others)):
            return self._shearing(goal, *found)
        if len(unbounded) > _MOST_TAILS:
            raise Unknown(f"covers take at most {_MOST_TAILS} variables without bounds")
        if unbounded:
            return self._splitting(goal, unbounded[0], ranges[unbounded[0]])
        return self.on_box(goal, ranges, others)

    @staticmethod
    def _is_empty(ends: Ends) -> bool:
        try:
            return ends.finite is not None and not Box.of([ends.finite])
        except Rejected:
            return True

    def on_box(self, goal: Goal, ranges: list[Ends], others: list[Fact]) -> int:
        """A variable that nothing reads needs no range, and is given a value."""
        box = [ends.finite or reals(*[simple_point(ends)] * 2) for ends in ranges]
        assumed = [fact for fact in others if fact.relation != "integer"]
        lemma = self.search.prove(box, goal.facts, assumed)
        if set(self.proof.lemmas[lemma].hypotheses) <= set(goal.hypotheses):
            return lemma
        steps = Steps(self.proof, goal.hypotheses)
        arguments = [
            x if ends.finite else Poly.of(values.low)
            for x, ends, values in zip(variables(goal.dimension), ranges, box, strict=True)
        ]
        steps.use(lemma, arguments, *goal.hypotheses)
        return steps.conclude(goal.facts)

    def _derived_bound(
        self, ranges: list[Ends], others: list[Fact], index: int
    ) -> tuple[Fact, Poly, mpq] | None:
        """A hypothesis that gives the variable a missing end; its rest; and a bound on that."""
        for fact, slope, rest in solved(self.terms, others, index):
            if (ranges[index].low if slope > 0 else ranges[index].high) is not None:
                continue
            indices = self.terms.reachable([rest])[0]
            if all(ranges[other].finite for other in indices):
                with suppress(Rejected):
                    box = Box.of(self._box_for(ranges, indices))
                    if is_affine(rest):
                        return fact, rest, box.bounds(rest).high
                    encloser = Encloser(self.terms, box, [rest], 1, _ENCLOSURE_BITS)
                    return fact, rest, encloser.bounds(encloser.enclose(rest)).high
        return None

    @staticmethod
    def _box_for(ranges: list[Ends], indices: Sequence[int]) -> list[Range]:
        return [
            (index in indices and ends.finite) or reals(0, 0) for index, ends in enumerate(ranges)
        ]

    def _bounded(self, steps: Steps, ranges: list[Ends], fact: Fact, rest: Poly, most: mpq) -> Fact:
        """The fact, with its rest replaced by the most that the rest can be."""
        indices, limit = self.terms.reachable([rest])[0], Fact(">=", most - rest)
        move = ["run"] if is_affine(rest) else ["enclose", 1, _ENCLOSURE_BITS, [""]]
        lemma = self.proof.add_cover(self._box_for(ranges, indices), [limit], [move])
        arguments = [variable(i) if i in indices else 0 for i in range(len(ranges))]
        steps.use(lemma, arguments, *steps.hypotheses)
        return steps.combine(fact.relation, fact, limit)

    def _through(self, steps: Steps, goal: Goal, extra: Fact) -> int:
        steps.use(self.prove(goal._replace(hypotheses=(*goal.hypotheses, extra))), [])
        return steps.conclude(goal.facts)

    def _solving(self, goal: Goal, index: int, value: Poly) -> int:
        steps, inner = Steps(self.proof, goal.hypotheses), variables(goal.dimension)
        inner[index] = value
        steps.derive(equal(value, variable(index)), *goal.hypotheses)
        self._substituting(steps, goal, goal.hypotheses, inner, variables(goal.dimension))
        return steps.conclude(goal.facts)

    def _enumerating(self, goal: Goal, index: int, low: mpq, high: mpq) -> int:
        """An integer variable takes each of its values in turn."""
        x, steps = variable(index), Steps(self.proof, goal.hypotheses)
        whole, middle = Fact("integer", x), floor((low + high) / 2)

        def case(ends: tuple[Rational, Rational], steps: Steps, *side: Fact) -> list[Product]:
            bounds = [
                steps.at_least(x - ends[0], [whole], *side, *goal.hypotheses),
                steps.at_least(ends[1] - x, [[-1, whole]], *side, *goal.hypotheses),
            ]
            narrowed = goal._replace(hypotheses=(*goal.hypotheses, *bounds))
            if ends[0] == ends[1]:
                steps.use(self._solving(narrowed, index, Poly.of(ends[0])), [])
            else:
                steps.use(self.prove(narrowed), [])
            return []

        if low == high:
            case((low, high), steps)
        else:
            above, below = partial(case, (middle + 1, high)), partial(case, (low, middle))
            steps.split(x - middle - 1, goal.facts, above, below)
        return steps.conclude(goal.facts)

    def _special_end(self, goal: Goal, ends: Ends, others: list[Fact]) -> tuple[Fact, mpq] | None:
        """An irrational end at which a fact touches 0 or is singular, and a point just inside."""
        polys = [fact.poly for fact in goal.facts]
        for fact, slope, rest in solved(self.terms, others, 0) if goal.dimension == 1 else ():
            end = evaluate(self.terms, rest / -slope, (), _ENCLOSURE_BITS)
            if (ends.low if slope > 0 else ends.high) is None and end.width:
                there = self.terms.substitute(polys, [rest / -slope])
                if Landmarks(self.terms, there, 0, there).has(ZERO, _ENCLOSURE_BITS):
                    steps = (end.middle + slope / abs(slope) * two_to(-2 * k) for k in range(1, 30))
                    inside = (x.rounded(24).low for x in map(Interval.of, steps))
                    meets = (
                        x
                        for x in inside
                        if all(map(At(self.terms, [x], 128).holds, goal.hypotheses))
                    )
                    return next(((fact, x) for x in meets), None)
        return None

    def _at_irrational_end(self, goal: Goal, end: Fact, joint: mpq) -> int:
        """Beyond the joint, the distance from the end takes the variable's place."""
        ((_, slope, rest),), steps = (
            solved(self.terms, [end], 0),
            Steps(self.proof, goal.hypotheses),
        )

        def inner(case: Steps, side: Fact) -> list[Product]:
            kept = (fact for fact in goal.hypotheses if fact != end)
            case.use(self.prove(goal._replace(hypotheses=(*kept, side))), [])
            return []

        def outer(case: Steps, side: Fact) -> list[Product]:
            near = goal._replace(hypotheses=(end, side))
            self._is_at_end = True
            try:
                case.use(self._shearing(near, 0, end.poly, slope, rest), [])
            finally:
                self._is_at_end = False
            return []

        steps.split((variable(0) - joint) * slope, goal.facts, inner, outer)
        return steps.conclude(goal.facts)

    def _shearing(self, goal: Goal, index: int, face: Poly, slope: mpq, rest: Poly) -> int:
        """The distance from the face takes the variable's place."""
        steps, self._shear = Steps(self.proof, goal.hypotheses), False
        inner, outer = variables(goal.dimension), variables(goal.dimension)
        inner[index], outer[index] = (variable(index) - rest) / slope, face
        self._substituting(steps, goal, goal.hypotheses, inner, outer)
        return steps.conclude(goal.facts)

    def _sole_combination(
        self, goal: Goal, ranges: list[Ends], others: list[Fact]
    ) -> tuple[int, Poly, mpq, Poly] | None:
        """A gate's argument, such as x - y, through which alone the goal reads some variable."""
        terms, polys = self.terms, [fact.poly for fact in (*others, *goal.facts)]
        read, atoms = terms.reachable(polys)
        arguments = (z for name in atoms for z in terms.atoms[name].arguments)
        if (z := next((z for z in arguments if is_affine(z) and slopes(z)[1:]), None)) is None:
            return None
        for index in (index for index in read if ranges[index] == Ends()):
            for _, slope, rest in solved(terms, [Fact("=", z)], index):
                inner = variables(goal.dimension)
                inner[index] = (variable(index) - rest) / slope
                if len(terms.reachable(terms.substitute(polys, inner))[0]) < len(read):
                    return index, z, slope, rest
        return None

    def _splitting(self, goal: Goal, index: int, ends: Ends) -> int:
        """Either x is within a reach T, or it is on the tail beyond."""
        x, steps = variable(index), Steps(self.proof, goal.hypotheses)
        side = ONE if ends.high is None else -ONE
        known = max((abs(end) for end in ends[:2] if end is not None), default=ZERO)
        reach = two_to(int(floor(known).bit_length()) + (8 if ends.integer else 2))

        def within(case: Steps, near: Fact) -> list[Product]:
            case.use(self.prove(goal._replace(hypotheses=(*goal.hypotheses, near))), [])
            return []

        steps.split(
            reach - side * x, goal.facts, within, partial(self._tail, goal, index, side, reach)
        )
        return steps.conclude(goal.facts)

    def prove_tail(self, goal: Goal, side: int, reach: mpq) -> int:
        """For a goal whose one hypothesis puts its variable beyond side * reach."""
        steps = Steps(self.proof, goal.hypotheses)
        self._tail(goal, 0, mpq(side), reach, steps, goal.hypotheses[0])
        return steps.conclude(goal.facts)

    def _tail(
        self, goal: Goal, index: int, side: mpq, reach: mpq, steps: Steps, far: Fact
    ) -> list[Product]:
        terms, x = self.terms, variable(index)
        size, t = side * x, terms.inverse(side * x)
        steps.derive(Fact(">", size), far)
        inverts, positive = steps.gate("inverse", size)
        inverts_again = steps.gate("inverse", t)[0]
        steps.derive(
            equal(side * terms.inverse(t), x), [size, inverts_again], [terms.inverse(t), inverts]
        )
        steps.derive(Fact(">=", 1 / reach - t), [far, positive], inverts)
        inner, outer = variables(goal.dimension), variables(goal.dimension)
        inner[index], outer[index] = side * terms.inverse(x), t
        kept = [
            f
            for f in goal.hypotheses
            if not (is_affine(f.poly) and f.poly.unknowns() == {-1 - index})
        ]
        tail = Range(ZERO, 1 / reach, low_open=True).facts(x)
        self._substituting(steps, goal, kept, inner, outer, tail)
        return []

    def _substituting(
        self,
        steps: Steps,
        goal: Goal,
        hypotheses: Sequence[Fact],
        inner: list[Poly],
        outer: list[Poly],
        extra: Sequence[Fact] = (),
    ) -> None:
        """Derive the goal's facts from a goal in new variables.

        `inner` gives the old variables in the new, and `outer` the new in the old. `steps` knows
        the `extra` facts at `outer`, and that going there and back changes no value.
        """
        terms, same = self.terms, variables(goal.dimension)
        back = terms.substitute(inner, outer)

        assumed = [fact for fact in instance(terms, hypotheses, inner) if not fact.is_trivial]
        changed = Goal(
            goal.text, goal.dimension, (*extra, *assumed), instance(terms, goal.facts, inner)
        )
        signs = [ONE] * len(goal.facts)
        if back != same:  # no rule carries p != 0 along an equation, so show p's sign
            point = next(points(terms, changed, 1))
            signs = [
                mpq(sign_at(terms, f.poly, point, 64) or 1) if f.relation == "!=" else ONE
                for f in changed.facts
            ]
            changed = changed._replace(facts=list(map(_signed, changed.facts, signs)))
        try:
            lemma = self.prove(changed)
        except Counterexample as failure:
            raise Counterexample(self._mapped(inner, failure.point)) from None
        except Vanishing as zero:
            raise Vanishing(*(self._mapped(inner, p) for p in (zero.start, zero.end))) from None
        for fact in hypotheses if back != same else ():
            steps.combine(fact.relation, fact, steps.rewrite(fact.poly, back, same))
        proved = steps.use(lemma, outer)
        for fact, sign, there in (
            zip(goal.facts, signs, proved, strict=True) if back != same else ()
        ):
            steps.combine(there.relation, there, [-sign, steps.rewrite(fact.poly, back, same)])

    def _mapped(self, inner: list[Poly], point: Point) -> Point:
        return [evaluate(self.terms, poly, point, _ENCLOSURE_BITS).middle for poly in inner]


def _signed(fact: Fact, sign: mpq) -> Fact:
    return Fact(">", fact.poly * sign) if fact.relation == "!=" else fact
