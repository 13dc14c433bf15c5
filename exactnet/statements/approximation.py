"""Shen, Yang and Zhang: approximating a continuous function on the unit cube.

Each claim is |phi - f| <= w_f(sqrt(d) radius) + 2 w_f(sqrt(d)) tail on the whole cube, where w_f is
the modulus of continuity. With several outputs, w_f is the greatest of theirs.
"""

from math import isqrt

from gmpy2 import mpq

from ..claims.deviation import Deviation, Worst, error_measures, shortened
from ..claims.evidence import Condition, Evidence, Measured
from ..kernel import limits
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import power, read_number, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_index, read_integer, read_list, read_object
from ..kernel.errors import require
from ..kernel.evaluation import evaluate
from ..kernel.facts import reals
from ..kernel.graph import Graph
from ..kernel.rules.points import read_point
from .claim import Claim, Defined, Witness, simplest
from .extraction import FLOOR_RELU
from .given import Given
from .modulus import moduli
from .theorems import gradient_bound as lipschitz
from .theorems import sampled_steps as modulus
from .theorems.grid import Grid, check_distance, step_values


class Approximation(Claim):
    """Theorem 2.1, and what the other results share with it."""

    activations: tuple[str, ...] = FLOOR_RELU
    layered = True
    several_outputs = False
    formula = "w_f(sqrt(d) N^-L) + 2 w_f(sqrt(d)) 2^(-NL)"
    legend = "w_f is the modulus of continuity"

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.dimension = given.integer("d", 1, 64)
        self.cube = [reals(0, 1)] * self.dimension
        self.compact = given.choice("variant", "paper", "compact") == "compact"
        self.normalisation = given.choice("normalisation", "midpoint", "paper")
        self.targets, defined = given.functions("f", self.dimension)
        require(self.several_outputs or len(self.targets) == 1, "f must be a single expression")
        require(
            "floor" not in self.terms.gates(self.targets),
            "f must be continuous on the cube, and floor makes jumps",
        )
        require(
            self.terms.reachable(self.targets)[0] or all(f.is_constant for f in self.targets),
            "f is an irrational constant, so w_f is 0 and no rational network is that close to it",
        )
        self.hypotheses.append(Defined("f is defined", self.cube, defined))
        self.read_sizes(given)
        sizes = [f"{name.replace('_', ' ')} at most {most}" for name, most in self.limits.items()]
        self.text = (
            f"For f = {given.parameters['f']} on [0,1]^{self.dimension}, this "
            f"{self.activations[1].capitalize()}-ReLU network, with {' and '.join(sizes)}, is "
            f"within {self.formula} of f at every point. Here {self.legend}."
        )

    def read_sizes(self, given: Given) -> None:
        """Set `limits`, `radius`, `tail`, and the sizes (N, L) at which Theorem 2.1 gives them."""
        d, N, L = self.dimension, given.integer("N", 1, 1024), given.integer("L", 1, 1000)
        self.built_with = N, L
        self.radius, self.tail = Poly.of(1 / power(mpq(N), L)), Poly.of(two_to(-N * L))
        self.limits = (
            {"width": max(d, N, 4), "depth": 2 * d * L + 2}
            if self.compact
            else {"width": max(d, 2 * N**2 + 5 * N), "depth": 7 * d * L**2 + 3}
        )

    def state(self, graph: Graph) -> None:
        self.outputs = self.run(graph, self.cube, count=len(self.targets))
        pairs = zip(self.outputs, self.targets, strict=True)
        self.errors = [output - f for output, f in pairs]

    def bound_and_slack(self, evidence: Evidence) -> tuple[Interval, mpq]:
        """An enclosure of the bound, and a lower bound on its second summand."""
        radius, tail = (
            evaluate(self.terms, term, (), evidence.precision) for term in (self.radius, self.tail)
        )
        offers = read_list(evidence.take("moduli"), len(self.targets))
        pairs = zip(offers, self.targets, strict=True)
        each = [moduli(evidence, offer, f, self.dimension, radius) for offer, f in pairs]
        near, far = _greatest([m.near for m in each]), _greatest([m.far for m in each])
        return near + 2 * far * tail, 2 * far.low * tail.low

    def confirm(self, evidence: Evidence) -> Measured:
        bound, slack = self.bound_and_slack(evidence)
        if "steps" in evidence:
            offers = read_list(evidence.take("steps"), len(self.targets))
            each = [self._steps(evidence, offer, i, slack) for i, offer in enumerate(offers)]
            evidence.cite(modulus.NAME)
            worst = max(each, key=lambda one: one.error.low)
            self.worst = worst._replace(error=_greatest([one.error for one in each]))
        else:
            self.worst = Deviation(self.cube, self.errors).worst(evidence, evidence.take("error"))
            require(self.worst.error.high <= bound.low, "the proved error is not within the bound")
        return {**self.sizes, **error_measures(self.worst.error), "bound": simplest(bound)}

    def _steps(self, evidence: Evidence, offer: object, output: int, slack: mpq) -> Worst:
        """One output is a step function that meets the bound. Enclose its true error too."""
        fields = read_object(offer, ("side", "lookup", "upper", "blocks", "cell", "x"))
        grid = Grid(read_integer(fields["side"], 1, limits.CELLS), self.dimension)
        f, table, precision = self.targets[output], evidence.table, evidence.precision
        values = step_values(
            evidence.theory, self.outputs[output], grid, table.poly(fields["lookup"])
        )
        radius = evaluate(self.terms, self.radius, (), precision).low
        modulus.check_samples(self.terms, f, grid, values, radius, slack, precision)

        upper = read_number(fields["upper"])
        check_distance(table, f, grid, values, upper, fields["blocks"])
        # f is continuous, so the error on a cell tends to its value at any point of the closure.
        cell = read_index(fields["cell"], grid.cells)
        closure = grid.closure(grid.block_of(cell))
        x = read_point(fields["x"], closure)
        lower = abs(evaluate(self.terms, f - values[cell], x, precision)).low
        outside = any(t == side.high < 1 for t, side in zip(x, closure, strict=True))
        return Worst(shortened(Interval(lower, upper)), x, outside)

    def refute(self, evidence: Evidence) -> tuple[Witness, Measured]:
        bound, _ = self.bound_and_slack(evidence)
        x = read_point(evidence.take("x"), self.cube)
        error = Deviation(self.cube, self.errors).at(self.terms, x, evidence.precision)
        require(error.low > bound.high, "the error at the witness is not seen to pass the bound")
        witness = Witness("it is false that the error is within the bound", x)
        figures = {"bound": simplest(bound), "error_at_witness": simplest(error)}
        return witness, {**self.sizes, **figures}


class CeilingApproximation(Approximation):
    activations = ("relu", "ceil")


class TruncationApproximation(Approximation):
    activations = ("relu", "trunc")


class RootExponential(Approximation):
    """Theorem 1.1."""

    formula = "w_f(sqrt(d) N^-sqrt(L)) + 2 w_f(sqrt(d)) N^-sqrt(L)"

    def read_sizes(self, given: Given) -> None:
        self.set_sizes(given.integer("N", 1, 2**20), given.integer("L", 1, 2**20))

    def set_sizes(self, N: int, L: int) -> None:
        terms, d, root = self.terms, self.dimension, isqrt(L)
        self.built_with = isqrt(N) + 1, isqrt(4 * L) + 1
        exponent = terms.product(terms.root(Poly.of(L)), terms.apply("log", Poly.of(N)))
        exact = Poly.of(1 / power(mpq(N), root))
        self.radius = self.tail = exact if root**2 == L else terms.apply("exp", -exponent)
        self.limits = {"width": len(self.targets) * max(d, 5 * N + 13), "depth": 64 * d * L + 3}


class LipschitzApproximation(RootExponential):
    """Corollary 1.2. As w_f(r) <= mu r, Theorem 1.1's bound is at most this one."""

    formula = "3 mu sqrt(d) N^-sqrt(L)"
    legend = "mu is a Lipschitz constant of f in the Euclidean norm, which is proved too"

    def read_sizes(self, given: Given) -> None:
        super().read_sizes(given)
        self.constant, function = given.function("mu", 0)
        facts = lipschitz.lipschitz_facts(
            self.terms, self.targets[0], self.dimension, self.constant
        )
        self.hypotheses += [
            Defined("mu is defined", self.cube, function.defined),
            Condition("mu is a Lipschitz constant of f", self.cube, facts),
        ]

    def bound_and_slack(self, evidence: Evidence) -> tuple[Interval, mpq]:
        _, slack = super().bound_and_slack(evidence)
        evidence.cite(lipschitz.NAME)
        scale = self.terms.product(self.constant, self.terms.root(Poly.of(self.dimension)))
        bound = 3 * self.terms.product(scale, self.radius)
        return evaluate(self.terms, bound, (), evidence.precision), slack


class FewParameters(RootExponential):
    """Corollary 1.3. The count is that of a dense network of this shape, biases included."""

    formula = "w_f(sqrt(d) 2^-sqrt(W)) + 2 w_f(sqrt(d)) 2^-sqrt(W)"

    def read_sizes(self, given: Given) -> None:
        self.set_sizes(2, given.integer("W", 1, 2**20))
        width, depth = self.limits["width"], self.limits["depth"]
        self.limits["nonzero_parameters"] = width * (width + 1) * depth + width + 1


class VectorApproximation(RootExponential):
    """Corollary 4.2."""

    several_outputs = True
    legend = "this holds for each output, and w_f is the greatest of their moduli of continuity"


def _greatest(enclosures: list[Interval]) -> Interval:
    return Interval(max(one.low for one in enclosures), max(one.high for one in enclosures))
