"""What every claim has in common, and how its two verdicts are checked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gmpy2 import mpq

from ..claims.deviation import Deviation, Worst, error_measures, shortened, value_at
from ..claims.evidence import Condition, Evidence, Measure, Measured
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_index, read_list
from ..kernel.errors import Rejected, require
from ..kernel.evaluation import Point, evaluate
from ..kernel.facts import Domain, Fact
from ..kernel.graph import Graph
from ..kernel.lowering import lower
from ..kernel.rules.points import meets_zero, read_point
from ..kernel.terms import Terms, variables
from .given import Given


@dataclass(frozen=True)
class Witness:
    """Where a claim fails: at `x`, or somewhere on the segment `pole`."""

    reason: str
    x: list[mpq] | None = None
    pole: tuple[list[mpq], list[mpq]] | None = None


class Claim:
    """A statement at given parameters.

    The constructor reads the parameters, and `about` takes the network. The claim is then that,
    under `hypotheses`, the `goals` hold and the `deviation`, if any, is at most `bound`.
    """

    text: str
    scope = "instance"
    activations: Collection[str] = ()  # those the network may use; none if there is no network
    layered = False

    def __init__(self, given: Given) -> None:
        self.terms = given.terms
        self.limits: dict[str, int] = {}  # the most that each measured size may be
        self.hypotheses: list[Condition] = []
        self.goals: list[Condition] = []
        self.deviation: Deviation | None = None
        self.bound: Poly | None = None  # a constant term
        self.graph: Graph | None = None
        self.nodes: Sequence[Poly] = ()
        self.sizes: dict[str, int] = {}
        self.worst: Worst | None = None  # set by `confirm`

    def about(self, graph: Graph | None) -> None:
        """Check the network's gates and sizes, and state the goals for it."""
        require((graph is None) != bool(self.activations), "a network is missing, or is not wanted")
        if graph is not None:
            extra = ", ".join(sorted(graph.activations - {"identity", *self.activations}))
            require(not extra, f"the network uses {extra}, which this statement does not allow")
            if self.layered:
                graph.require_layered()
            self.graph, self.sizes = graph, graph.measurements()
            self.state(graph)
            for name, most in self.limits.items():
                size = mpq(self.sizes[name])  # Python refuses to print a very long int
                if size > most:
                    raise Rejected(f"the network's {name} is {size}, above the claimed {mpq(most)}")

    def state(self, graph: Graph) -> None:
        """Set the goals for this network."""

    def run(
        self, graph: Graph, domain: Domain, inputs: Sequence[Poly] = (), count: int = 1
    ) -> list[Poly]:
        """The network's outputs as terms. That it is defined on the domain becomes a goal."""
        found = len(graph.outputs)
        require(found == count, f"the network has {found} output(s), where {count} are needed")
        outputs, self.nodes, defined = lower(self.terms, graph, inputs or variables(len(domain)))
        self.require_defined("the network", domain, defined)
        return outputs

    def require_defined(self, what: str, domain: Domain, facts: Sequence[Fact]) -> None:
        facts = [fact for fact in dict.fromkeys(facts) if not fact.is_trivial]
        if facts:
            self.goals.append(Defined(f"{what} is defined", domain, facts))

    def confirm(self, evidence: Evidence) -> Measured:
        for goal in self.goals:
            evidence.require(goal)
        measured: Measured = dict(self.sizes)
        if self.deviation is not None:
            self.worst = self.deviation.worst(evidence, evidence.take("error"))
            measured |= error_measures(self.worst.error)
        if self.bound is not None:
            bound = evaluate(self.terms, self.bound, (), evidence.precision)
            within = self.worst is not None and self.worst.error.high <= bound.low
            require(within, "the proved error is not within the claimed bound")
            measured["bound"] = simplest(bound)
        return measured

    def refutable(self) -> list[Condition]:
        """The conditions whose failure at one point makes the claim false."""
        if self.deviation is None or self.bound is None:
            return self.goals
        facts = self.deviation.facts(self.terms, self.bound)
        return [
            *self.goals,
            Condition("the error is within the bound", self.deviation.domain, facts),
        ]

    def refute(self, evidence: Evidence) -> tuple[Witness, Measured]:
        conditions = self.refutable()
        condition = conditions[read_index(evidence.take("fails"), len(conditions))]
        reason, measured = f"it is false that {condition.text}", dict[str, Measure](self.sizes)
        if "pole" in evidence:
            return self._pole(evidence, condition, reason), measured
        x, precision = read_point(evidence.take("x"), condition.domain), evidence.precision
        # Gates are total, so where a function is undefined its term still has some value.
        for earlier in conditions[: conditions.index(condition)]:
            if isinstance(earlier, Defined) and earlier.domain == condition.domain:
                values = [(f, value_at(self.terms, f.poly, x, precision)) for f in earlier.facts]
                undefined = any(fact.fails_on(value) for fact, value in values)
                require(not undefined, f"at the witness it is already false that {earlier.text}")
        for fact in condition.facts:
            if fact.fails_on(value_at(self.terms, fact.poly, x, precision)):
                break
        else:
            raise Rejected("the claim is not seen to fail at the witness")
        if isinstance(condition, Defined):
            return Witness(reason, x, (x, x) if fact.relation == "!=" else None), measured
        if self.deviation is not None and self.bound is not None and condition not in self.goals:
            measured["bound"] = simplest(evaluate(self.terms, self.bound, (), precision))
            if self.deviation.is_measurable_at(self.terms, x, precision):
                measured["error_at_witness"] = simplest(self.deviation.at(self.terms, x, precision))
        inputs = [evaluate(self.terms, poly, x).low for poly in condition.inputs]
        return Witness(reason, inputs or x), measured

    def _pole(self, evidence: Evidence, condition: Condition, reason: str) -> Witness:
        require(isinstance(condition, Defined), "a pole only shows that something is undefined")
        start, end = (read_point(p, condition.domain) for p in read_list(evidence.take("pole"), 2))
        require(not any(values.integer for values in condition.domain), "a pole needs real inputs")
        found = has_pole(self.terms, condition.facts, start, end, evidence.precision)
        require(found, "no divisor is seen to vanish on the segment")
        return Witness(reason, None, (start, end))


class Defined(Condition):
    """Its facts keep every inverse, log and root of a function inside its domain, inner first."""


def has_pole(
    terms: Terms, defined: Sequence[Fact], start: Point, end: Point, precision: int
) -> bool:
    """Whether the function that needs these facts is undefined somewhere on the segment."""
    return any(
        meets_zero(terms, fact.poly, start, end, precision)
        for fact in defined
        if fact.relation != ">="
    )


def simplest(enclosure: Interval) -> mpq | Interval:
    return enclosure.low if enclosure.width == 0 else shortened(enclosure)
