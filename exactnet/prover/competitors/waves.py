"""Alternations as formulas, for a piecewise linear target that repeats itself very often."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import NamedTuple

from gmpy2 import iroot, mpq

from ...claims.claim import VERSION
from ...claims.intervals import finite_ends
from ...claims.operations import Operations
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, ceiling, floor, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range, between
from ...kernel.gates import GateName, Parameter
from ...kernel.rules.pieces import pieces
from ...kernel.terms import Terms, variable
from ..proof.certificate import Json
from ..remez.peaks import Quotient
from ..tactic import NoProof
from ..verdict import establish
from .lobes import Offer, Rectangle, largest_rectangle
from .problem import Problem

_WINDOW = 48  # the most pieces that are looked at
_FINEST = 2**13  # a window is at least 2^-this of the domain


class Wave(NamedTuple):
    """There are so many periods from the domain's start. Each has the two `lobes` about `middle`.

    Their places are in periods. A sup's lobes are single points.
    """

    periods: mpq
    repeats: mpq  # of both lobes inside the domain
    middle: mpq
    lobes: tuple[Rectangle, Rectangle]
    corners: tuple[mpq, mpq]  # the values at the start of a period, and halfway through it


Instances = Sequence[tuple[list[mpq], Wave]]  # each with the values of the claim's variables


def wave_of(problem: Problem) -> Wave | None:
    """Where the claim has no variable."""
    terms, function = problem.terms, problem.function
    is_plain = len(problem.parts) == 1 and problem.weight.is_constant
    if not (is_plain and terms.gates([function]) <= {"relu", "floor"}):
        return None
    with suppress(Rejected):
        low, high = (problem.value(end) for end in finite_ends(problem.parts[0]))
        found = _first_pieces(problem, low, high)
        for period in (values.low - low for values, _ in found[1:]):
            if 0 < 2 * period <= found[-1][0].high - low and _repeats(problem, low, high, period):
                return _wave(problem, found, (high - low) / period, period)
    return None


def offered(problem: Problem, wave: Wave, periods: Poly, period: Poly, growth: Poly | None) -> Json:
    """`periods` and `period` stand for the wave's own, which may be those of one instance."""
    low, scale = finite_ends(problem.parts[0])[0], abs(problem.weight.constant)
    repeats = periods - (wave.periods - wave.repeats)
    i = variable(problem.under.dimension) if repeats != Poly.of(1) else Poly.of(0)
    points = []
    for start, end, size in wave.lobes:
        extent = [period * (end - start), Poly.of(abs(size) * scale)] if problem.is_integral else []
        points.append([0, *map(problem.write, [low + (i + start) * period, *extent])])
    run = {
        "pivot": [[write_number(wave.middle)], ["1"]],
        "sign": -1 if wave.lobes[0].height > 0 else 1,
        "points": points,
        "repeats": problem.write(repeats),
    }
    least = (period if problem.is_integral else Poly.of(1)) * _least(wave.lobes) * scale
    data = {"least": problem.write(least), "runs": [run]}
    data |= {"side": problem.side} if problem.side else {}
    return data | ({} if growth is None else {"growth": problem.write(growth)})


def constant_offers(problem: Problem, wave: Wave) -> Iterator[Offer]:
    """Where the claim has no variable."""
    low, high = finite_ends(problem.parts[0])
    period, bound = (high - low) / wave.periods, _least(wave.lobes) * abs(problem.weight.constant)
    with suppress(Rejected):  # the class may lack this pivot
        spare = 2 * wave.repeats - 1 - problem.changes(Quotient([wave.middle], [ONE]))
        if spare >= 1:
            bound *= problem.value(period) * ceiling(spare / 2) if problem.is_integral else 1
            yield Offer(bound, offered(problem, wave, Poly.of(wave.periods), period, None))


def counts(problem: Problem, instances: Instances) -> Iterator[tuple[Poly, Poly]]:
    """Terms for the number of periods and its reciprocal, that agree with the instances."""
    terms, operations, candidates = problem.terms, Operations(problem.terms, VERSION, False), []
    for counter in _counters(problem):
        if base := _base(terms, counter, instances):
            candidates.append([operations.power(Poly.of(base), counter * s) for s in (1, -1)])
    candidates += [
        [term, terms.inverse(term)] for term in map(Poly.unknown, _constant_parts(problem))
    ]
    for term, reciprocal in candidates:
        with suppress(Rejected, ZeroDivisionError):
            factor, *others = {wave.periods / _at(terms, term, point) for point, wave in instances}
            if not others:
                yield term * factor, reciprocal / factor


def offer_closed_form(problem: Problem, instances: Instances) -> None:
    """Prove that a recursion is a triangle wave at every counter, and keep that as a lemma."""
    terms, proof, (point, wave) = problem.terms, problem.proof, instances[0]
    low, high = finite_ends(problem.parts[0])
    for counter in _counters(problem)[:1] if low.is_constant and high.is_constant else ():
        if not (base := _base(terms, counter, instances)):
            return
        m, x, operations = variable(0), variable(1), Operations(terms, VERSION, False)
        laps = 2 * wave.periods / mpq(base) ** int(_at(terms, counter, point))
        place = operations.times(operations.power(Poly.of(base), m), x - low) * (
            laps / (high - low).constant
        )
        triangle = terms.absolute(place - terms.floor((place + 1) / 2) * 2)
        closed = triangle * (wave.corners[1] - wave.corners[0]) + wave.corners[0]

        def apply(gate: GateName, *arguments: Poly, parameter: Parameter, m: Poly = m) -> Poly:
            counted = (m, *arguments[1:]) if gate == "call" else arguments
            return terms.apply(gate, *counted, parameter=parameter)

        (function,) = terms.substitute([problem.function], [*[Poly.of(0)] * len(point), x], apply)
        for start in (0, 1):
            hypotheses = (Fact(">=", m - start), Fact("integer", m), *between(low, x, high))
            lemma = Goal(
                "it is a triangle wave",
                2,
                hypotheses,
                [Fact("=", function - closed)],
                ("the counter", "the input"),
            )
            with (
                suppress(NoProof),
                proof.tentatively(),
                proof.budget.limited(proof.budget.left // 8),
            ):
                establish(proof, [lemma])
                proof.using.append((lemma, []))
                return


def _first_pieces(problem: Problem, low: mpq, high: mpq) -> list[tuple[Range, Poly]]:
    """Those in the longest window at the domain's start that has few."""

    def within(exponent: int) -> list[tuple[Range, Poly]] | None:
        problem.proof.budget.spend(40 * len(problem.terms.reachable([problem.function])[1]))
        window = Range(low, low + (high - low) * two_to(-exponent))
        try:
            return list(pieces(problem.terms, problem.function, window, _WINDOW))
        except Rejected:
            return None

    many, few = -1, 0
    while (found := within(few)) is None and few < _FINEST:
        many, few = few, 2 * few + 1
    while few - many > 1:
        if (closer := within(middle := (many + few) // 2)) is None:
            many = middle
        else:
            few, found = middle, closer
    return found or []


def _repeats(problem: Problem, low: mpq, high: mpq, period: mpq) -> bool:
    for share in (mpq(1, 7), mpq(5, 11), mpq(9, 13), mpq(16, 17)):
        x, later = low + period * share, floor((high - low) / period * share - share)
        values = {
            evaluate(problem.terms, problem.function, [x + k * period]).low for k in (0, 1, later)
        }
        if len(values) > 1:
            return False
    return True


def _wave(
    problem: Problem, found: Sequence[tuple[Range, Poly]], count: mpq, period: mpq
) -> Wave | None:
    low, curve = found[0][0].low, dict[mpq, mpq]()
    for values, piece in found:
        for k in range(values.low_open, 9 - values.high_open):
            x = values.low + (values.high - values.low) * mpq(k, 8)
            curve[(x - low) / period] = evaluate(problem.terms, piece, [x]).low
    start = Fact(">=", variable(0) - low) in problem.parts[0].hypotheses
    middle = (max(curve.values()) + min(curve.values())) / 2
    errors = [
        (x, value - middle)
        for x, value in sorted(curve.items())
        if value != middle and (x or start)
    ]
    runs = [list(run) for _, run in groupby(errors, lambda pair: pair[1] > 0)]
    if problem.is_integral:
        lobes = list(map(largest_rectangle, runs))
    else:
        tops = (max(run, key=lambda pair: abs(pair[1])) for run in runs)
        lobes = [Rectangle(x, x, error) for x, error in tops]
    pairs = [
        (a, b)
        for a in lobes
        for b in lobes
        if a.end <= b.start and b.end <= a.start + 1 and a.height * b.height < 0
    ]
    if not pairs:
        return None
    pair, high = max(pairs, key=_least), finite_ends(problem.parts[0])[1]
    is_closed, room = (
        Fact(">=", high - variable(0)) in problem.parts[0].hypotheses,
        count - pair[1].end,
    )
    repeats = mpq(floor(room) + 1 if is_closed else ceiling(room))
    return Wave(count, repeats, middle, pair, (curve.get(ZERO, middle), curve.get(HALF, middle)))


def _least(lobes: Sequence[Rectangle]) -> mpq:
    """Their least area; or, if they are points, their least height."""
    return min(lobe.area or abs(lobe.height) for lobe in lobes)


def _counters(problem: Problem) -> list[Poly]:
    atoms = (problem.terms.atoms[name] for name in problem.terms.reachable([problem.function])[1])
    return list(dict.fromkeys(atom.arguments[0] for atom in atoms if atom.gate == "call"))


def _constant_parts(problem: Problem) -> list[int]:
    """The unknowns in the target that read the claim's variables, and not its own."""
    terms, own = problem.terms, problem.under.dimension
    indices, atoms = terms.reachable([problem.function])
    reads = {name: terms.reachable([Poly.unknown(name)])[0] for name in atoms[:200]}
    return [
        *(-1 - i for i in indices if i != own),
        *(n for n, r in reads.items() if r and own not in r),
    ]


def _base(terms: Terms, counter: Poly, instances: Instances) -> int | None:
    """By how much one more step of the counter multiplies the periods."""
    for (a, first), (b, second) in pairwise(instances):
        steps, ratio = (
            _at(terms, counter, b) - _at(terms, counter, a),
            second.periods / first.periods,
        )
        if (
            steps >= 1
            and ratio.denominator == 1
            and (root := iroot(ratio.numerator, int(steps)))[1]
        ):
            return int(root[0]) if root[0] > 1 else None
    return None


def _at(terms: Terms, term: Poly, point: Sequence[mpq]) -> mpq:
    return evaluate(terms, terms.substitute([term], list(map(Poly.of, point)))[0]).middle
