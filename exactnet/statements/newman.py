"""Telgarsky, Section 2.1: Newman's approximation of |x|."""

from gmpy2 import mpq

from ..claims.deviation import Deviation, error_measures
from ..claims.evidence import Evidence, Measured
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ONE, read_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_list
from ..kernel.errors import require
from ..kernel.facts import reals
from ..kernel.graph import Graph
from ..kernel.rules.sign import as_quotient
from ..kernel.terms import variable
from .claim import Claim, Witness, simplest
from .given import Given
from .theorems import newman_product as newman

FACTOR = mpq(3, 2)
FIRST_TRUE = 3
_FUNCTION = (
    "A(x) = x (N(x) - N(-x)) / (N(x) + N(-x)), where N(x) is the product of x + exp(-i/sqrt(r)) "
    "over i = 1..r-1, is within (3/2) exp(-sqrt(r)) of |x| on all of [-1,1]."
)


def _checked_error(r: int, peak: object) -> Interval:
    error = newman.sup_error(r, read_number(peak))
    require(error.high <= (FACTOR * newman.decay(r)).low, f"the bound is not shown at r = {r}")
    return error


class NewmanBound(Claim):
    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.r = given.integer("r", 1, 2 * 10**6)
        self.text = f"For r = {self.r}, {_FUNCTION}"

    def _shared(self) -> Measured:
        return {"degree": self.r - self.r % 2, "bound": simplest(FACTOR * newman.decay(self.r))}

    def confirm(self, evidence: Evidence) -> Measured:
        evidence.cite(newman.NAME)
        return self._shared() | error_measures(_checked_error(self.r, evidence.take("peak")))

    def refute(self, evidence: Evidence) -> tuple[Witness, Measured]:
        """Only the point 1 is accepted. It is the worst one wherever the bound fails."""
        require(read_number(*read_list(evidence.take("x"), 1)) == 1, "the witness must be x = 1")
        error = newman.error_at_one(self.r)
        require(error.low > (FACTOR * newman.decay(self.r)).high, "the bound holds at the witness")
        measured = self._shared() | {"error_at_witness": simplest(error)}
        if "peak" in evidence:
            evidence.cite(newman.NAME)
            measured |= error_measures(newman.sup_error(self.r, read_number(evidence.take("peak"))))
        elif self.r == 1:
            measured |= error_measures(error)
        return Witness("it is false that the error is within the bound", [ONE]), measured


class NewmanForAll(Claim):
    """The first few r are checked one by one, and the tail estimate takes over after them."""

    scope = "all-parameters"
    text = f"For every r >= {FIRST_TRUE}, {_FUNCTION}"

    def confirm(self, evidence: Evidence) -> Measured:
        peaks = read_list(evidence.take("peaks"))
        require(len(peaks) <= 1000, "too many base cases")
        for r, peak in enumerate(peaks, FIRST_TRUE):
            _checked_error(r, peak)
        start = FIRST_TRUE + len(peaks)
        constant = newman.tail_constant(start)
        require(constant <= FACTOR, "the tail estimate does not reach the bound")
        evidence.cite(newman.NAME)
        return {"tail_start": start, "tail_constant": constant}


class NewmanNetwork(Claim):
    activations = ("rational", "product")

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        r = given.integer("r", 1, 400)
        self.limits = {"degree": r}
        self.bound = FACTOR * self.terms.apply("exp", -self.terms.root(Poly.of(r)))
        self.text = (
            f"This network, a rational function of degree at most {r} with rational weights, "
            f"is within (3/2) exp(-sqrt({r})) of |x| on all of [-1,1]."
        )

    def state(self, graph: Graph) -> None:
        domain = [reals(-1, 1)]
        (output,) = self.run(graph, domain)
        self.sizes["degree"] = max(part.degree for part in as_quotient(self.terms, output)[0])
        self.deviation = Deviation(domain, [output - self.terms.absolute(variable(0))])


def newman_bound(given: Given) -> Claim:
    return NewmanForAll(given) if given.is_all("r") else NewmanBound(given)
