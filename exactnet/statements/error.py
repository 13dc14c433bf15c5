"""A user's own claim: how far an approximant is from a target on a box."""

from dataclasses import replace

from gmpy2 import mpq

from ..claims.deviation import TIGHT, Deviation, error_measures, shortened
from ..claims.evidence import Condition, Evidence, Measured
from ..claims.expression import Function
from ..claims.wording import spelled, spelled_number
from ..kernel.arithmetic.bernstein import dense
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import read_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.arithmetic.roots import common_factor, divide, has_root
from ..kernel.document import read_index, read_list, read_object
from ..kernel.errors import Rejected, require
from ..kernel.facts import Fact, Range, reals
from ..kernel.graph import ACTIVATIONS, Graph
from ..kernel.rules.points import meets_zero, read_point
from ..kernel.rules.sign import RATIONAL_GATES, as_quotient
from .claim import Claim, Witness, has_pole, simplest
from .given import Given

_APPROXIMANT = "the approximant"


class ErrorClaim(Claim):
    """Both sides are defined on the box, and the error is at most `bound`, or else just finite."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.domain = domain = given.domain("domain")
        self.approximant = given.functions("approximant", len(domain))
        self.target = given.functions("target", len(domain))
        outputs, targets = self.approximant.outputs, self.target.outputs
        require(
            len(outputs) == len(targets),
            f"the approximant has {len(outputs)} output(s), and the target has {len(targets)}",
        )
        self.require_defined(_APPROXIMANT, domain, self.approximant.defined)
        self.require_defined("the target", domain, self.target.defined)
        self.relative = given.choice("relative", "false", "true") == "true"
        self.errors = [output - target for output, target in zip(outputs, targets, strict=True)]
        self.deviation = Deviation(domain, self.errors, targets if self.relative else ())
        self.tolerance = given.number("tolerance") if "tolerance" in given else TIGHT
        require(mpq(1, 10**100) <= self.tolerance <= 1, "tolerance must be from 1e-100 to 1")
        size = "E, for the E given as its upper bound,"
        if "bound" in given:
            self.bound = Poly.of(given.number("bound"))
            require(self.bound.constant >= 0, "bound cannot be negative")
            size = spelled_number(self.bound.constant)
        self.subject = given.graphs.get(given.parameters["approximant"])
        self.activations = ACTIVATIONS if self.subject else ()
        self.text = (
            f"At every point of {spelled(domain)}, a = {given.parameters['approximant']} and "
            f"t = {given.parameters['target']} are defined, and |a - t| <= "
            f"{'|t| * ' * self.relative}{size} in real arithmetic."
        )

    def state(self, graph: Graph) -> None:
        require(graph == self.subject, "the network is not the approximant that the claim names")

    def confirm(self, evidence: Evidence) -> Measured:
        measured = super().confirm(evidence)
        if self.worst is not None:
            for name in error_measures(self.worst.error):
                del measured[name]
            measured |= error_measures(self.worst.error, self.tolerance)
        if "l1" in evidence:
            require(len(self.domain) == 1 == len(self.errors), "L1 needs one input and one output")
            measured["l1_error"] = shortened(
                evidence.integral("l1", self.errors[0], self.domain[0])
            )
        if "nearest_pole" in evidence:
            measured["nearest_pole"] = simplest(self._nearest_pole(evidence))
        return measured

    def _nearest_pole(self, evidence: Evidence) -> Interval:
        """An interval with a pole of the approximant. No pole is nearer than its near end."""
        require(len(self.domain) == 1, "poles are located for one input")
        start, end = map(read_number, read_list(evidence.take("nearest_pole"), 2))
        require(start <= end, "a pole's interval is empty")
        found = has_pole(self.terms, self.approximant.defined, [start], [end], evidence.precision)
        require(found, "no divisor is seen to vanish on the interval")
        evidence.require(
            Condition(
                "that no pole is nearer", [self.clear_of(start, end)], self.approximant.defined
            )
        )
        return Interval(start, end)

    def clear_of(self, start: mpq, end: mpq) -> Range:
        """The domain, widened on both sides until it almost reaches [start, end]."""
        low, high = self.domain[0][:2]
        reach = max(start - high, low - end) * (1 - TIGHT)
        require(reach > 0, "the pole is not outside the domain")
        return reals(low - reach, high + reach)

    def refute(self, evidence: Evidence) -> tuple[Witness, Measured]:
        if "target_zero" in evidence:
            return self._unbounded(evidence), dict(self.sizes)
        witness, measured = super().refute(evidence)
        function = self.approximant if _APPROXIMANT in witness.reason else self.target
        if witness.pole and len(self.domain) == 1 and self._removable(function, *witness.pole):
            witness = replace(witness, reason=f"{witness.reason}; the singularity is removable")
        return witness, measured

    def _unbounded(self, evidence: Evidence) -> Witness:
        """The target vanishes on a segment where the error does not, so no factor E will do."""
        require(self.relative, "a zero of the target only matters to a relative error")
        for goal in self.goals:  # or else a pole of the target could pass for a zero
            evidence.require(goal)
        fields = read_object(evidence.take("target_zero"), ("output", "segment"))
        index = read_index(fields["output"], len(self.errors))
        start, end = (read_point(p, self.domain) for p in read_list(fields["segment"], 2))
        box = [reals(min(a, b), max(a, b)) for a, b in zip(start, end, strict=True)]
        evidence.require(
            Condition("that the error is not 0", box, [Fact("!=", self.errors[index])])
        )
        found = meets_zero(self.terms, self.target.outputs[index], start, end, evidence.precision)
        require(found, "the target is not seen to vanish on the segment")
        reason = "the relative error has a pole: the target is 0 where the approximant is not"
        return Witness(reason, start if start == end else None, (start, end))

    def _removable(self, function: Function, start: list[mpq], end: list[mpq]) -> bool:
        """Whether it is a rational function whose lowest terms have no pole there."""
        for output in function.outputs:
            if not self.terms.gates([output]) <= RATIONAL_GATES:
                return False
            try:
                (p, q), divisors = as_quotient(self.terms, output)
                if not all(divisor.coefficients for divisor in divisors):
                    return False
                bottom = divide(dense(q), common_factor(dense(q), dense(p)))[0]
                if has_root(bottom, min(start + end), max(start + end)):
                    return False
            except Rejected:  # too large to expand; the refutation stands without this remark
                return False
        return True
