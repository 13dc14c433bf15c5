"""sampled-steps: a step function that is near f at its cells' corners is near f everywhere.

Two points of one cell are at most sqrt(d) / side apart. So if the steps are within `sample error`
of f at the corners, they are within w_f(sqrt(d) / side) + sample error of f on the whole cube,
where w_f is the modulus of continuity.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from gmpy2 import mpq

from ...claims.deviation import Deviation, error_measures
from ...claims.evidence import Evidence, Witness, Worst, shortened, simplest
from ...claims.expression import Expression
from ...claims.goals import Cited, Goals
from ...claims.interpreter import Outputs
from ...claims.sequent import Goal, definedness
from ...kernel import limits
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import read_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.document import read_index, read_integer, read_list, read_object
from ...kernel.errors import Rejected, require
from ...kernel.evaluation import evaluate
from ...kernel.facts import Range, reals
from ...kernel.terms import Terms
from ..given import input_names
from . import gradient_bound
from .grid import Grid, check_distance, step_values
from .modulus import moduli

NAME = "sampled-steps"


@dataclass(frozen=True)
class Approximation(Cited):
    """|phi - f| <= w_f(sqrt(d) radius) + 2 w_f(sqrt(d)) tail on the whole cube.

    With several outputs, w_f is the greatest of theirs. Given a Lipschitz constant mu, the bound is
    3 mu sqrt(d) radius, which is no smaller as long as radius = tail.
    """

    dimension: int
    f: tuple[Expression, ...]
    radius: Expression
    tail: Expression
    lipschitz: Expression | None = None

    @property
    def inputs(self) -> int:
        return self.dimension

    @property
    def cube(self) -> list[Range]:
        return [reals(0, 1)] * self.dimension

    def targets(self, goals: Goals) -> Outputs:
        return goals.outputs(self.f, input_names(self.dimension))

    def deviation(self, goals: Goals) -> Deviation:
        domain = Goal.on(self.cube, (), "")._replace(names=input_names(self.dimension))
        return Deviation(goals.terms, domain, goals.subject(self.dimension), self.targets(goals))

    def premises(self, goals: Goals) -> list[Goal]:
        (f, *_), needs = self.targets(goals)
        cube = Goal.on(self.cube, (), "")
        found = [goal for part in definedness(cube, needs, "f") for goal in part]
        if self.lipschitz is not None:
            mu = goals.interpreter.constant(self.lipschitz)
            facts = gradient_bound.lipschitz_facts(goals.terms, f, self.dimension, mu)
            found.append(cube.that("mu is a Lipschitz constant of f", facts))
        return found

    def bound_and_slack(self, goals: Goals, evidence: Evidence) -> tuple[Interval, mpq]:
        """An enclosure of the bound, and a lower bound on the second summand of the first form."""
        terms, constant, targets = (
            goals.terms,
            goals.interpreter.constant,
            self.targets(goals).polys,
        )
        radius, tail = (
            evaluate(terms, constant(term), (), evidence.precision)
            for term in (self.radius, self.tail)
        )
        pairs = zip(read_list(evidence.take("moduli"), len(targets)), targets, strict=True)
        each = [moduli(evidence, offer, f, self.dimension, radius) for offer, f in pairs]
        near, far = _greatest([m.near for m in each]), _greatest([m.far for m in each])
        bound = near + 2 * far * tail
        if self.lipschitz is not None:
            evidence.cite(gradient_bound.NAME)
            scale = terms.product(constant(self.lipschitz), terms.root(Poly.of(self.dimension)))
            product = 3 * terms.product(scale, constant(self.radius))
            bound = evaluate(terms, product, (), evidence.precision)
        return bound, 2 * far.low * tail.low

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        (bound, slack), deviation = self.bound_and_slack(goals, evidence), self.deviation(goals)
        if "steps" in evidence:
            offers = read_list(evidence.take("steps"), len(deviation.errors))
            rows = zip(offers, deviation.approximant.polys, deviation.target.polys, strict=True)
            each = [self._steps(goals, evidence, *row, slack) for row in rows]
            evidence.cite(NAME)
            worst = max(each, key=lambda one: one.error.low)
            worst = worst._replace(error=_greatest([one.error for one in each]))
        else:
            worst = deviation.worst(evidence, evidence.take("error"))
            require(worst.error.high <= bound.low, "the proved error is not within the bound")
        evidence.worst, evidence.names = worst, deviation.domain.names
        evidence.measured |= {**error_measures(worst.error), "bound": simplest(bound)}

    def refute(self, goals: Goals, evidence: Evidence) -> None:
        (bound, _), deviation = self.bound_and_slack(goals, evidence), self.deviation(goals)
        x = evidence.point(evidence.take("x"), deviation.domain)
        error = deviation.at(x)
        require(error.low > bound.high, "the error at the witness is not seen to pass the bound")
        point = evidence.reported(x, deviation.domain)
        evidence.witness = Witness("it is false that the error is within the bound", point)
        evidence.measured |= {"bound": simplest(bound), "error_at_witness": simplest(error)}

    def _steps(
        self, goals: Goals, evidence: Evidence, offer: object, output: Poly, f: Poly, slack: mpq
    ) -> Worst:
        """One output is a step function that meets the bound. Enclose its true error too."""
        fields = read_object(offer, ("side", "lookup", "upper", "blocks", "cell", "x"))
        grid = Grid(read_integer(fields["side"], 1, limits.CELLS), self.dimension)
        terms, table, precision = goals.terms, evidence.table, evidence.precision
        values = step_values(evidence, output, grid, table.poly(fields["lookup"]))
        radius = evaluate(terms, goals.interpreter.constant(self.radius), (), precision).low
        check_samples(terms, f, grid, values, radius, slack, precision)

        upper = read_number(fields["upper"])
        check_distance(table, f, grid, values, upper, fields["blocks"])
        # f is continuous, so the error on a cell tends to its value at any point of the closure.
        cell = read_index(fields["cell"], grid.cells)
        closure = grid.closure(grid.block_of(cell))
        x = evidence.point(fields["x"], Goal.on(closure, (), ""))
        lower = abs(x.value(f - values[cell])).low
        outside = any(t == side.high < 1 for t, side in zip(x.point, closure, strict=True))
        return Worst(shortened(Interval(lower, upper)), x.point, outside)

    def __str__(self) -> str:
        d, f = self.dimension, "; ".join(part.text for part in self.f)
        bound = f"w_f(sqrt({d})*{self.radius.text}) + 2*w_f(sqrt({d}))*{self.tail.text}"
        legend = "w_f is the modulus of continuity, and for several outputs the greatest of theirs"
        if self.lipschitz is not None:
            bound = f"3*mu*sqrt({d})*{self.radius.text}"
            legend = (
                f"mu = {self.lipschitz.text} is a Lipschitz constant of f in the Euclidean norm, "
                "which is proved too"
            )
        return f"for f = {f}, phi is within {bound} of f at every point of [0,1]^{d}. Here {legend}"


def check_samples(
    terms: Terms,
    f: Poly,
    grid: Grid,
    values: Sequence[mpq],
    radius: mpq,
    slack: mpq,
    precision: int,
) -> None:
    """Conclude that |f - step| <= w_f(sqrt(d) * radius) + slack on the cube."""
    require(grid.side * radius >= 1, "the cells are too large")
    samples = grid.corner_values(terms, f, precision)
    for number, (sample, value) in enumerate(zip(samples, values, strict=True)):
        miss = abs(sample - value).high if isinstance(sample, Interval) else abs(sample - value)
        if miss > slack:
            raise Rejected(f"the value stored for cell {number} is too far from f")


def _greatest(enclosures: list[Interval]) -> Interval:
    return Interval(max(one.low for one in enclosures), max(one.high for one in enclosures))
