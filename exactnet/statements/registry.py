"""Every statement that a certificate can name."""

from collections.abc import Callable

from . import approximation, arithmetic, extraction, newman, separation, substitution
from .claim import Claim
from .error import ErrorClaim
from .given import Given
from .shallow import ShallowLowerBound

STATEMENTS: dict[str, Callable[[Given], Claim]] = {
    "floor-relu/lemma-3.1": extraction.lemma_3_1,
    "floor-relu/lemma-3.2": extraction.lemma_3_2,
    "floor-relu/proposition-2.2": extraction.BitFitting,
    "floor-relu/theorem-2.1": approximation.Approximation,
    "floor-relu/theorem-1.1": approximation.RootExponential,
    "floor-relu/corollary-1.2": approximation.LipschitzApproximation,
    "floor-relu/corollary-1.3": approximation.FewParameters,
    "floor-relu/corollary-4.2": approximation.VectorApproximation,
    "floor-relu/ceiling": approximation.CeilingApproximation,
    "floor-relu/truncation": approximation.TruncationApproximation,
    "floor-relu/vc-dimension": extraction.Shattering,
    "floor-relu/equation-3-as-printed": extraction.PrintedEquation,
    "rational/newman": newman.newman_bound,
    "rational/newman-network": newman.NewmanNetwork,
    "rational/theorem-1.2": separation.theorem_1_2,
    "rational/lemma-1.3": substitution.RationalActivation,
    "rational/theorem-1.1-part-2": substitution.SingleQuotient,
    "rational/corollary-1.4": separation.LogisticSeparation,
    "rational/proposition-1.5": ShallowLowerBound,
    "rational/lemma-3.1": arithmetic.Square,
    "rational/lemma-3.2": arithmetic.Product,
    "rational/lemma-3.3": arithmetic.Power,
    "rational/lemma-3.4": arithmetic.Polynomial,
    "rational/lemma-3.5": arithmetic.DyadicReciprocal,
    "rational/lemma-3.6": arithmetic.SeriesReciprocal,
    "rational/lemma-3.7": arithmetic.Switch,
    "rational/theorem-1.1-part-1": arithmetic.Quotient,
    "error": ErrorClaim,
}
