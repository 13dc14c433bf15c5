"""A sup or an integral of a competitor's error, and what the searches for its bounds share."""

from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.classes import FewTerms, FunctionClass, Piecewise, Powers, ReluNetworks
from ...claims.intervals import ends
from ...claims.measures import Measure
from ...claims.misfit import read_misfit
from ...claims.sequent import Goal
from ...errors import BadInput
from ...kernel.arithmetic.numbers import write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ..proof.certificate import Json, Proof
from ..proof.gate_lemmas import arguments_of
from ..remez.levelled import Form
from ..remez.peaks import Quotient
from ..remez.target import Target
from .nearest import as_pivot


class Threshold(NamedTuple):
    """What a measure must reach, or stay within."""

    term: Poly
    is_strict: bool = False


class Problem:
    """The error is |weight (function - g)|, in the variable that follows those of `under`."""

    def __init__(self, proof: Proof, under: Goal, measure: Measure, among: FunctionClass) -> None:
        self.proof, self.terms, self.under = proof, proof.terms, under
        self.among, self.parts = among, measure.parts
        self.is_integral = measure.kind == "integral"
        try:
            offset, self.weight, _ = read_misfit(self.terms, measure.body, under.dimension + 1)
        except Rejected as error:
            raise BadInput(str(error)) from None
        self.function = -self.terms.product(offset, self.terms.inverse(self.weight))

    @cached_property
    def target(self) -> Target:
        """Only where the claim has no variable."""
        return self.weighted(Poly.of(1))

    @cached_property
    def side(self) -> int:
        """The longer side of 0, for a class whose count needs one; or else 0."""
        among = self.among
        if isinstance(among, FewTerms) or (
            isinstance(among, Powers) and Form(among.powers).has_gaps
        ):
            low, high = ends(self.parts[0])[0], ends(self.parts[-1])[1]
            if low is None or high is None:
                return 1 if high is None else -1
            return -1 if not self.under.dimension and self.value(low + high) < 0 else 1
        return 0

    def weighted(self, factor: Poly) -> Target:
        parts = [part.hypotheses[len(self.under.hypotheses) :] for part in self.parts]
        weight = self.terms.product(self.weight, factor)
        return Target(self.terms, self.function, weight, parts, self.proof.budget)

    def value(self, term: Poly) -> mpq:
        return evaluate(self.terms, term).middle

    def changes(self, pivot: Quotient) -> mpq:
        """V, for a class whose sizes are constants."""
        among = self.among
        if isinstance(among, ReluNetworks):
            among = among.as_pieces(self.terms, None)[0]
        return self.value(among.count(self.terms, as_pivot(pivot)).changes)

    def pieces(self, growth: Poly | None = None) -> Piecewise | None:
        if isinstance(self.among, ReluNetworks):
            return self.among.as_pieces(self.terms, growth)[0]
        return self.among if isinstance(self.among, Piecewise) else None

    def growths(self) -> list[Poly | None]:
        """For a depth that is a formula: logarithms of what a layer may multiply the pieces by."""
        among, terms = self.among, self.terms
        if not isinstance(among, ReluNetworks) or among.depth.is_constant:
            return [None]
        share = terms.inverse(among.depth) if among.measure == "size" else Poly.of(1)
        exact = terms.apply("log", terms.product(among.most, share) + 1)
        return [*arguments_of(terms, among.most, "exp"), exact]

    def write(self, term: Poly) -> Json:
        return written(self.proof, term)


def written(proof: Proof, term: Poly) -> Json:
    return write_number(term.constant) if term.is_constant else proof.poly(term)
