"""What terms in one variable do as it approaches a point, or infinity."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..kernel import limits
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ZERO
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_integer
from ..kernel.errors import Rejected, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact
from ..kernel.rules.expansion import Approach, Lead, Leads
from ..kernel.rules.table import Table
from ..kernel.terms import Terms, variable
from ..kernel.work import part
from .interpreter import Outputs
from .sequent import Goal


class Towards(NamedTuple):
    """To a constant point from above, for the side 1, or from below. With none, to side * inf."""

    terms: Terms
    point: Poly | None
    side: int

    def lead(self, poly: Poly) -> Lead:
        with part(limits.MOVE_WORK_PER_BYTE):
            (moved,) = self.terms.substitute([poly], [variable(0) + (self.point or 0)])
            return Leads(self.terms, 0, Approach(ZERO, self.side, self.point is None)).of(moved)

    def holds(self, fact: Fact) -> bool:
        """Whether it is seen to, from some place on."""
        return fact.relation != "integer" and fact.holds_on(self.lead(fact.poly).values)

    def size(self, poly: Poly) -> Interval | None:
        """An enclosure of the limit points of |poly|, or None if it tends to infinity."""
        _, c, values, trend = self.lead(poly)
        if trend > 0:
            require(abs(values).low, "a term is seen neither to stay bounded nor to grow")
            return None
        if trend < 0:
            return Interval.of(0)
        return abs(evaluate(self.terms, c) if isinstance(c, Poly) else c)

    def limit(self, poly: Poly) -> Poly:
        _, c, _, trend = self.lead(poly)
        if trend < 0:
            return Poly.of(0)
        if trend or not isinstance(c, Poly):
            raise Rejected("the function is not seen to have a finite limit")
        return c


def read_towards(table: Table, fields: dict[str, Any], domain: Goal) -> Towards:
    side, point = read_integer(fields["side"], -1, 1), None
    require(side and domain.dimension == 1, "a limit needs one input, and a side")
    if "at" in fields:
        point = table.poly(fields["at"])
        require(not table.terms.reachable([point])[0], "a limit is taken at a constant")
    towards = Towards(table.terms, point, side)
    require(all(map(towards.holds, domain.hypotheses)), "a limit is taken from outside the domain")
    return towards


def limits_at(terms: Terms, parts: Sequence[Outputs], domain: Goal, point: Poly) -> list[Poly]:
    """A function at a removable singularity: its limits, from each side that the domain has.

    Each part is one expression. A limit only stands in for an output with no value of its own.
    """

    def holds_there(fact: Fact) -> bool:
        with suppress(Rejected):
            return fact.holds_on(evaluate(terms, terms.substitute([fact.poly], [point])[0]))
        return False

    require(domain.dimension == 1, "a limit needs one input")
    require(all(map(holds_there, domain.hypotheses)), "the point is outside the domain")
    both, found = [Towards(terms, point, 1), Towards(terms, point, -1)], list[Poly]()
    exits = [fact.negated() for fact in domain.hypotheses]
    sides = [side for side in both if not any(map(side.holds, exits))] or both
    broken = [_broken(sides[0], needs) for _, needs in parts]
    require(any(broken), "there is no singularity at the point")
    for (polys, needs), zeros in zip(parts, broken, strict=True):
        if not zeros and all(map(holds_there, needs)):
            found += terms.substitute(polys, [point])
            continue
        is_defined = all(side.holds(need) for side in sides for need in needs)
        require(is_defined, "the function is not seen to be defined nearby")
        values, *others = (list(map(side.limit, polys)) for side in sides)
        require(others in ([], [values]), "the limits from the two sides are not seen to be equal")
        for poly, value in zip(polys, values, strict=True):
            has_none = zeros and (len(polys) == 1 or _is_singular(terms, poly, zeros))
            same = has_none or terms.substitute([poly], [point]) == [value]
            require(same, "an output has a value at the point, and it is not seen to be the limit")
        found += values
    return found


def _broken(towards: Towards, needs: Mapping[Fact, bool]) -> set[Fact]:
    """The needs for a nonzero term that are seen to fail at the point."""
    nonzero = (f for f, defining in needs.items() if defining and f.relation in ("!=", ">"))
    return {fact for fact in nonzero if _vanishes(towards, fact.poly)}


def _is_singular(terms: Terms, entry: Poly, broken: set[Fact]) -> bool:
    """Whether one entry of a vector divides by a term that vanishes, or takes its logarithm.

    x^pi is spelled with log x, and a choice with a floor and both branches. They have values.
    """
    atoms = [terms.atoms[name] for name in terms.reachable([entry])[1]]
    if terms.simplifies and any(atom.gate == "floor" for atom in atoms):  # older ones had no choice
        return False
    bases = {z[0] for gate, z, _ in atoms if gate == "power"}
    return any(
        (gate == "inverse" and Fact("!=", z[0]) in broken)
        or (gate == "log" and Fact(">", z[0]) in broken and z[0] not in bases)
        for gate, z, _ in atoms
    )


def _vanishes(towards: Towards, poly: Poly) -> bool:
    """Whether a term is seen to be 0 at the point, or else to be undefined there."""
    terms = towards.terms
    with suppress(Rejected):
        if terms.substitute([poly], [towards.point or Poly.of(0)]) == [Poly.of(0)]:
            return True
        is_continuous = terms.gates([poly]).isdisjoint({"floor", "bits"})  # where it is defined
        return is_continuous and towards.limit(poly) == Poly.of(0)
    return False


def has_limits_at(terms: Terms, parts: Sequence[Outputs], domain: Goal, point: Poly) -> bool:
    with suppress(Rejected):
        limits_at(terms, parts, domain, point)
        return True
    return False
