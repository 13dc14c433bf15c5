"""Alternations that may put a class's error above a threshold, and members that may be below it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from gmpy2 import mpq

from ...claims.claim import TIGHT
from ...claims.classes import FewTerms, FunctionClass, Piecewise, Powers, Rational, ReluNetworks
from ...claims.intervals import finite_ends
from ...kernel.arithmetic.numbers import ZERO, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.graph import Graph
from ...network.approximants import quotient_graph
from ..proof.certificate import Json
from ..tactic import Unknown
from . import members, waves
from .blocks import in_blocks
from .lobes import Offer, interpolant, interval_lists, peak_lists, simplified
from .nearest import Nearest, nearest
from .problem import Problem, Threshold

# The values of the claim's variables in a few of its instances, each with its problem.
Instances = Callable[[], Iterator[tuple[list[mpq], Problem]]]
_SIZES = (4, 16, 64, 256)  # of the smaller classes in which a competitor is sought first
_NEAR = mpq(1, 10**5)  # a bound that misses by less may be attained
_FINE = two_to(-100)


class ClassSearch:
    """`least` is the best lower bound that was seen, and `most` the least error of a member."""

    def __init__(self, problem: Problem, instances: Instances) -> None:
        self.problem, self._instances = problem, instances
        self.least: mpq | None = None
        self.most: mpq | None = None
        self._nearest: dict[tuple[FunctionClass, mpq], Nearest] = {}

    def alternations(self, threshold: Threshold | None) -> Iterator[Json]:
        """Without a threshold, the strongest comes first."""
        problem = self.problem
        if problem.under.dimension:
            yield from self._for_all_values()
        else:
            wanted = problem.value(threshold.term) if threshold else None
            offers = self._offers(wanted)
            for bound, data in offers if threshold else sorted(offers, key=lambda o: -o.bound):
                self.least = max(self.least or ZERO, bound)
                if wanted is None or bound >= wanted:
                    yield data
                elif threshold and bound * (1 + _NEAR) >= wanted and not problem.is_integral:
                    yield simplified(data, problem.write(threshold.term))
        if threshold and not (self.most and self.most < problem.value(threshold.term)):
            with suppress(Rejected):
                term = threshold.term * (1 + _NEAR) if threshold.is_strict else threshold.term
                yield from in_blocks(problem, term)

    def competitors(self, threshold: Threshold | None) -> Iterator[Graph]:
        """Members whose error may be within the threshold."""
        problem, among = self.problem, self.problem.among
        wanted = problem.value(threshold.term) if threshold else None
        if own := members.target_as_member(problem.target, among):
            yield own
        if wave := waves.wave_of(problem):
            yield from filter(among.contains, [members.constant(among, wave.middle)])
            if wave.periods > _SIZES[-1]:
                return
        for smaller in dict.fromkeys(_smaller(among, size) for size in (*_SIZES, None)):
            degree = int(smaller.numerator.constant) if isinstance(smaller, Rational) else None
            if problem.is_integral and degree is not None and degree <= _SIZES[2]:
                yield quotient_graph(*interpolant(problem.target, problem.target.spans, degree))
            found = self._found(smaller, wanted)
            if problem.is_integral or wanted is None or found.upper <= wanted * (1 + _NEAR):
                yield found.graph

    def far_members(self) -> Iterator[Graph]:
        """For a claim that no member's error is large."""
        among = self.problem.among
        for size in (ZERO, two_to(8), two_to(64), two_to(1024)):
            powers = [ZERO] * among.powers[0] if isinstance(among, Powers) else []
            graph = quotient_graph([*powers, size]) if powers else members.constant(among, size)
            if among.contains(graph):
                yield graph

    def _offers(self, wanted: mpq | None) -> Iterator[Offer]:
        problem = self.problem
        if wanted is not None and wanted <= 0:
            yield Offer(ZERO, None)
        if wave := waves.wave_of(problem):
            yield from waves.constant_offers(problem, wave)
            if wave.periods > _SIZES[-1]:
                return
        if problem.is_integral:
            yield from interval_lists(problem)
            return
        if _smaller(problem.among, _SIZES[-1] * 8) == problem.among and not isinstance(
            problem.among, FewTerms
        ):
            with suppress(Unknown):
                if (witness := self._found(problem.among, wanted).witness).offer:
                    problem.proof.precision = max(problem.proof.precision, witness.precision)
                    yield Offer(witness.least, witness.offer)
        if not (self.most and wanted and self.most < wanted):
            yield from peak_lists(problem)

    def _for_all_values(self) -> Iterator[Json]:
        """The wave of a few instances is taken for that of all."""
        problem, found = self.problem, list[tuple[list[mpq], waves.Wave]]()
        for point, instance in self._instances():
            if wave := waves.wave_of(instance):
                found.append((point, wave))
            if len(found) == 3:
                break
        for count, share in waves.counts(problem, found) if found else ():
            low, high = finite_ends(problem.parts[0])
            waves.offer_closed_form(problem, found)
            for growth in problem.growths():
                yield waves.offered(problem, found[-1][1], count, (high - low) * share, growth)
            return

    def _found(self, among: FunctionClass, wanted: mpq | None) -> Nearest:
        """As accurate as it must be to tell the error from the threshold."""
        for tolerance in (mpq(1, 2**8) if self.problem.is_integral else TIGHT, _FINE):
            if (among, tolerance) not in self._nearest:
                self._nearest[among, tolerance] = nearest(self.problem.target, among, tolerance)
            found = self._nearest[among, tolerance]
            least, most = found.witness.least, found.upper * (1 + tolerance / 2)
            is_close = wanted and least < wanted <= most and most <= least * (1 + 2 * tolerance)
            if self.problem.is_integral or not is_close:
                break
        if not (self.problem.is_integral or isinstance(among, ReluNetworks)):
            self.most = min(self.most or most, most)
        return found


def _smaller(among: FunctionClass, most: int | None) -> FunctionClass:
    """The part of the class whose sizes are at most this."""

    def cut(size: Poly) -> Poly:
        return size if most is None else Poly.of(min(size.constant, mpq(most)))

    match among:
        case Rational(numerator, denominator):
            return Rational(cut(numerator), cut(denominator))
        case Piecewise(pieces, degree):
            return Piecewise(cut(pieces), cut(degree))
        case ReluNetworks(_, size, depth):
            return replace(among, most=cut(size), depth=cut(depth))
    return among
