"""Goals that become 0 >= 0 where two points meet, as |f(x) - f(y)| <= L |x - y| does.

No enclosure can show one. But it holds if it does not fall as the points part, one coordinate at a
time, and that is a goal about a derivative.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from statistics import mode
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.derivative import derivative
from ...kernel.facts import Fact
from ...kernel.gates import CONTINUOUS
from ...kernel.rules.region import is_affine, slopes
from ...kernel.terms import Terms, variable, variables
from ..algebra.identities import lone_gates
from ..points.geometry import Point
from ..points.sampling import points, refute_among
from ..points.trace import Samples, Trace
from ..proof.certificate import Proof
from ..proof.derivation import Theorem, added, applied, cases, given, joined_all
from ..proof.derivation import product as multiplied
from ..proof.script import Product, Steps
from ..tactic import Counterexample, Inapplicable, NoProof, Prover, Unknown, Vanishing
from .subgoals import deduced, is_bound, weights

Establish = Callable[[Goal], Theorem]
_LEAST_SLOPE = two_to(-64)  # that shows a strict goal
_MOST_VARIABLES = 8


class Face(NamedTuple):
    """Where this variable equals `value`."""

    position: int
    value: Poly

    @property
    def distance(self) -> Poly:
        return variable(self.position) - self.value

    def of(self, terms: Terms, poly: Poly) -> Poly:
        return terms.substitute([poly], [*variables(self.position), self.value])[0]


def faces_of(terms: Terms, goal: Goal, fact: Fact, *, any_bound: bool) -> list[Face]:
    """Faces on all of which together the fact's term is 0; or none."""
    if fact.relation not in (">=", ">"):
        return []
    bends = [terms.atoms[name].arguments[0] for name in _relus(terms, fact.poly)]
    bounds = [h.poly for h in goal.hypotheses if h.relation in (">=", ">")]
    forms = [z for z in (*bends, *bounds) if is_affine(z) and not z.constant]
    pairs = [z for z in forms if len(slopes(z)) == 2 and not sum(c for _, c in slopes(z))]
    steps = [slopes(z)[0][0] for z in forms if len(slopes(z)) == 1][:8]
    steps = [index for index in steps if any_bound or _is_increment(terms, fact.poly, index)]
    for group in (pairs, *([variable(index)] for index in steps)):
        poly, found = fact.poly, list[Face]()
        for z in group:
            position, weight = max(slopes(z))
            if position in terms.reachable([poly])[0]:
                found.append(Face(position, variable(position) - z / weight))
                poly = found[-1].of(terms, poly)
            if not poly.coefficients:
                return found
    return []


def _is_increment(terms: Terms, poly: Poly, index: int) -> bool:
    """Whether one of the term's gates becomes another where the variable is 0, as h in f(x + h)."""
    gates = [Poly.unknown(name) for name in poly.unknowns() if name >= 0]
    images = terms.substitute(gates, [*variables(index), Poly.of(0)])
    return any(new != old and new in gates for old, new in zip(gates, images, strict=True))


def by_slopes(prover: Prover, goal: Goal) -> Theorem:
    # Cells are quicker for a smooth goal that is merely 0 where some variable is.
    proof, any_bound = prover.proof, not prover.profile(goal).is_smooth
    for fact in goal.facts:
        if not (faces := faces_of(proof.terms, goal, fact, any_bound=any_bound)):
            raise Inapplicable("it does not vanish where two points meet")
        refute_among(proof, goal, points(proof.terms, goal, 12))  # a slope may take long to refute
        _prove(proof, goal, fact, faces, prover.prove)
    return proof.recall(goal.hypotheses, goal.facts)


def by_margin(prover: Prover, goal: Goal) -> Theorem:
    """A strict goal whose slope has no positive lower bound, as atan(x) < atan(y) for x < y.

    The term is shown to be at least a positive one: the distance, times the slope at its ends.
    """
    terms, (fact, *others) = prover.terms, goal.facts
    faces = faces_of(terms, goal, fact, any_bound=False)
    if others or fact.relation != ">" or len(faces) != 1:
        raise Inapplicable("it is not strict, or does not vanish where two points meet")
    face, samples, assumed = faces[0], Samples(prover, goal), list(map(given, goal.hypotheses))
    side = 1 if samples.traces and samples.ends(face.distance)[1] > 0 else -1
    slope = derivative(terms, fact.poly, face.position)[0] * side
    start = face.of(terms, slope)
    for factor in (start, slope, terms.product(start, slope), slope / 8) if samples.traces else ():
        margin = face.distance * side * factor
        if samples.ends(margin)[0] > 0 and samples.ends(fact.poly - margin)[0] >= 0:
            with suppress(NoProof), prover.budget.limited(prover.budget.left // 2):
                needs = (
                    Fact(">", face.distance * side),
                    Fact(">", factor),
                    Fact(">=", fact.poly - margin),
                )
                apart, rate, rest = (deduced(prover, goal, assumed, [need])[0] for need in needs)
                parts = [rest, multiplied(">", Poly.of(1), apart, rate)]
                return Theorem.of(assumed, [added(">", [(ONE, part) for part in parts])])
    raise Inapplicable("no margin was found")


def by_monotonicity(prover: Prover, goal: Goal) -> Theorem:
    """A term that only rises with one variable is least where that variable is."""
    proof, terms, samples = prover.proof, prover.terms, Samples(prover, goal, 16)
    for fact, face in [(fact, _lowest_face(samples, goal, fact)) for fact in goal.facts]:
        steps, assumed = Steps(proof, goal.hypotheses), list(map(given, goal.hypotheses))
        if (rival := _nearer_bound(samples, goal, face)) is not None:
            sides = cases(rival)
            above, below = (
                applied(terms, by_monotonicity(prover, case), [], [*assumed, side])
                for side in sides
                for case in [goal._replace(hypotheses=(*goal.hypotheses, side.fact))]
            )
            return Theorem.of(assumed, joined_all(sides, above, below, goal.facts))
        on_face = Fact(fact.relation, face.of(terms, fact.poly))
        try:
            shown = deduced(prover, goal, assumed, [on_face])
        except Counterexample as failure:
            point = failure.point
            point[face.position] = Trace(terms, prover.budget, point).of(face.value)
            raise
        known = steps.use(prover.write(Theorem.of(assumed, shown)), [])
        if (side := _known_side(steps, face)) is None:
            raise AssertionError("a face is where a hypothesis is tight")
        weak = goal.that(goal.text, [Fact(">=", fact.poly)])
        steps.conclude([fact], *_parting(weak, face, known, prover.prove, steps, side))
    return proof.recall(goal.hypotheses, goal.facts)


def _nearer_bound(samples: Samples, goal: Goal, face: Face) -> Poly | None:
    """Where the face is not always the nearest, as in -h <= x <= h for h: the term that tells."""
    side = 1 if samples.ends(face.distance)[1] > 0 else -1
    for bound in (h.poly for h in goal.hypotheses if h.relation != "integer" and is_affine(h.poly)):
        if (slope := dict(slopes(bound)).get(face.position, ZERO)) * side > 0:
            gap = bound / abs(slope) - face.distance * side
            if samples.ends(gap)[0] < 0:
                return gap
    return None


def _lowest_face(samples: Samples, goal: Goal, fact: Fact) -> Face:
    """The nearest bound of the variable whose slope is simplest, among those of one sign."""
    terms, found = samples.terms, []
    indices, atoms = terms.reachable([fact.poly])
    is_smooth = all(terms.atoms[name].gate in CONTINUOUS - {"relu"} for name in atoms)
    is_fit = is_smooth and samples.traces and fact.relation in (">=", ">")
    bounds = [h.poly for h in goal.hypotheses if h.relation in (">=", ">") and is_affine(h.poly)]
    for index in indices if is_fit and 1 < len(indices) <= _MOST_VARIABLES else ():
        slope = derivative(terms, fact.poly, index)[0]
        low, high = samples.ends(slope)
        sign = 1 if low >= 0 else -1 if high <= 0 else 0
        distances = [
            z / abs(c) for z in bounds for i, c in slopes(z) if i == index and c * sign > 0
        ]
        if distances:
            nearest = mode(min(distances, key=trace.of) for trace in samples.traces)
            size = tuple(map(len, terms.reachable([slope])))
            found.append((size, Face(index, variable(index) - nearest * sign)))
    if not found:
        raise Inapplicable("it is monotone in no bounded variable")
    return min(found, key=lambda item: item[0])[1]


def _prove(
    proof: Proof, goal: Goal, fact: Fact, faces: Sequence[Face], establish: Establish
) -> int:
    steps, (face, *others) = Steps(proof, goal.hypotheses), faces
    on_face = Fact(">=", face.of(proof.terms, fact.poly))
    known = steps.use(_prove(proof, goal, on_face, others, establish), []) if others else []
    parting = partial(_parting, goal.that(goal.text, [fact]), face, known, establish)
    if (side := _known_side(steps, face)) is not None:
        return steps.conclude([fact], *parting(steps, side))
    steps.split(face.distance, [fact], parting, parting)
    return steps.conclude([fact])


def _known_side(steps: Steps, face: Face) -> Fact | None:
    """The side of the face that the hypotheses keep to, strictly if they do."""
    for distance, relation in product((face.distance, -face.distance), (">", ">=")):
        with suppress(Unknown):
            return steps.derive(Fact(relation, distance), *steps.hypotheses)
    return None


def _parting(
    goal: Goal, face: Face, known: list[Fact], establish: Establish, steps: Steps, side: Fact
) -> list[Product]:
    """Premises for the goal's one fact, on one side of the face."""
    proof, terms, (fact,) = steps.proof, steps.terms, goal.facts
    sign, poly, premises = 1 if side.poly == face.distance else -1, fact.poly, [side, *known]
    for name, weight in _relus(terms, poly).items():
        (z,) = terms.atoms[name].arguments
        if is_affine(z) and not face.of(terms, z).coefficients:
            is_on = dict(slopes(z))[face.position] * sign > 0
            premises.append((steps.active if is_on else steps.inactive)(z, side))
            poly -= premises[-1].poly * weight
    poly = (poly - side.poly * (_LEAST_SLOPE if fact.relation == ">" else 0)) * sign
    slope, conditions = derivative(terms, poly, face.position)
    facts = [*conditions, Fact(">=", slope)]
    between = tuple(_between(steps, goal, face, side, terms.reachable(f.poly for f in facts)[0]))
    try:
        for needed, defining in ((conditions, True), (facts[-1:], False)):
            establish(Goal(goal.text, goal.dimension, between, needed, defining=defining))
    except (Counterexample, Vanishing) as failure:
        refute_among(proof, goal, _beside(face, sign, failure.points[0]))
        raise Unknown("its slope changes sign") from None
    gathered = Steps(proof, between)
    gathered.recall((), facts)
    ends = [face.value, variable(face.position)][::sign]
    steps.derive(Fact(">=", side.poly), side)
    return [*premises, steps.rise(gathered.conclude(facts), poly, face.position, *ends)]


def _between(steps: Steps, goal: Goal, face: Face, side: Fact, read: list[int]) -> Iterator[Fact]:
    """Bounds on the variables that are read, which hold all the way from the face to the point."""
    terms, premises = steps.terms, (side, *goal.hypotheses)
    bounds = [h for h in premises if h.relation != "integer" and is_bound(terms, h)]
    if (other := face.value.as_unknown()) is not None:  # the other point's bounds may serve too
        swap = Face(-1 - other, variable(face.position))
        bounds += [h._replace(poly=swap.of(terms, h.poly)) for h in bounds]
    for bound in dict.fromkeys(bounds):
        indices = {index for index, _ in weights(bound.poly)}
        for relation in (
            dict.fromkeys([bound.relation, ">="]) if indices and indices <= {*read} else ()
        ):
            with suppress(Unknown):
                for poly in (bound.poly, face.of(terms, bound.poly)):
                    steps.derive(Fact(relation, poly), *premises)
                yield Fact(relation, bound.poly)
                break


def _beside(face: Face, sign: int, point: Point) -> Iterator[Point]:
    """Where the slope is wrong, two near points probably break the goal."""
    gap = sum((c * point[i] for i, c in slopes(face.distance)), mpq(0))
    for index, weight in slopes(face.distance):
        for bits in (4, 16, 64):
            moved = point.copy()
            moved[index] += (sign * two_to(-bits) - gap) / weight
            yield moved


def _relus(terms: Terms, poly: Poly) -> dict[int, mpq]:
    return {name: c for name, c in lone_gates(poly).items() if terms.atoms[name].gate == "relu"}
