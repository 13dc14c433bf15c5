"""Telgarsky, Lemma 1.3 and Theorem 1.1 part 2: from a ReLU network to a rational one."""

from gmpy2 import mpq

from ..claims.deviation import Deviation
from ..claims.evidence import Condition, Evidence, Measured
from ..claims.wording import spelled, spelled_number
from ..kernel.arithmetic import interval
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ONE, ceiling
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_integer
from ..kernel.errors import Rejected, require
from ..kernel.facts import Fact, reals
from ..kernel.graph import Graph, Node
from ..kernel.lowering import lower
from ..kernel.terms import variables
from .claim import Claim, Witness
from .given import Given
from .theorems import common_denominator as degree


def norm(node: Node) -> mpq:
    return sum((abs(weight) for _, weight in node.edges), abs(node.bias))


def degree_allowed(layers: int, eps: mpq) -> int:
    """The least odd r >= max(3, ln(3 l / (4 eps))^2)."""
    logarithm = interval.log(Interval.of(max(3 * layers / (4 * eps), ONE)), 128)
    return max(3, int(ceiling(logarithm.high**2))) | 1


class RationalActivation(Claim):
    """Lemma 1.3."""

    activations = ("rational",)

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.eps, self.source = given.accuracy(), given.graph(given.text("network"))
        source, self.bound = self.source, Poly.of(self.eps)
        require(source.activations <= {"relu", "identity"}, "the given network must be a ReLU one")
        require(source.size, "the given network has no ReLU to replace")
        for index, node in enumerate(source.nodes):
            require(norm(node) <= 1, f"node {index} has |a|_1 + |b| above 1")
        self.cube = [reals(-1, 1)] * source.inputs
        self.allowed = degree_allowed(source.depth, self.eps)
        self.limits = {"degree": self.allowed}
        self.text = (
            f"There is a rational function of degree at most {self.allowed} which, in place of "
            f"every ReLU of the given network ({source.depth} layers, |a|_1 + |b| <= 1 at each "
            f"node), moves no output by more than {spelled_number(self.eps)} anywhere on "
            f"{spelled(self.cube)}."
        )

    def state(self, graph: Graph) -> None:
        replaced = [node for node in graph.nodes if node.activation == "rational"]
        restored = tuple(
            Node("relu", node.bias, node.edges) if node.activation == "rational" else node
            for node in graph.nodes
        )
        same = Graph(graph.inputs, restored, graph.outputs) == self.source
        require(same, "the network is not the given one with its ReLUs replaced")
        require(len({n[3:] for n in replaced}) == 1, "the ReLUs must share one replacement")
        self.sizes["degree"] = degree.activation_degree(replaced[0])
        outputs = self.run(graph, self.cube, count=len(graph.outputs))
        targets = lower(self.terms, self.source, variables(graph.inputs)).outputs
        self.deviation = Deviation(
            self.cube, [a - b for a, b in zip(outputs, targets, strict=True)]
        )

    def refute(self, evidence: Evidence) -> tuple[Witness, Measured]:
        raise Rejected("this claims that some replacement works, so a bad one does not refute it")


class SingleQuotient(RationalActivation):
    """Theorem 1.1 part 2, with the corrected degree r^k m^(k-1) where r is as in Lemma 1.3."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        source, r = self.source, self.allowed
        require(len(source.outputs) == 1, "the given network must have one output")
        # Skip connections add 1 to each factor, and a last layer of several nodes counts in full.
        skips = int(bool(degree.skipped_layers(source)))
        most = (r * source.width + skips) ** (source.depth - 1) * (
            r * source.layer_sizes[-1] + skips
        )
        self.limits = {"activation_degree": r, "degree": most}
        self.text = (
            f"The given ReLU network ({source.depth} layers of at most {source.width} nodes, "
            f"|a|_1 + |b| <= 1 at each) is within {spelled_number(self.eps)} on "
            f"{spelled(self.cube)} of one rational function p/q of degree at most {mpq(most)}, "
            "with q > 0 there."
        )

    def state(self, graph: Graph) -> None:
        super().state(graph)
        self.sizes |= {
            "activation_degree": self.sizes["degree"],
            "degree": degree.degree_bound(graph),
        }
        divisors = lower(self.terms, graph, variables(graph.inputs)).defined
        facts = [Fact(">", fact.poly) for fact in divisors]
        self.goals.append(Condition("every denominator is positive", self.cube, facts))

    def confirm(self, evidence: Evidence) -> Measured:
        measured = super().confirm(evidence)
        evidence.cite(degree.NAME)
        if read_integer(evidence.take("expand"), 0, 1) and self.graph is not None:
            ((p, q),) = degree.collapse(self.graph)
            found = max(p.degree, q.degree)
            require(found <= self.limits["degree"], "the expanded quotient has too high a degree")
            measured |= {"degree": found, "terms": len(p.coefficients) + len(q.coefficients)}
        return measured
