"""What terms in one variable do as it approaches a point, or infinity."""

from collections.abc import Mapping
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
from ..kernel.gates import GATES
from ..kernel.rules.expansion import Approach, Lead, Leads
from ..kernel.rules.table import Table
from ..kernel.terms import Terms, variable
from ..kernel.work import part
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


def limits_at(
    terms: Terms, polys: list[Poly], needs: Mapping[Fact, bool], domain: Goal, point: Poly
) -> list[Poly]:
    """A function's limits at a removable singularity, from each side that the domain has."""

    def holds_there(fact: Fact) -> bool:
        return fact.holds_on(evaluate(terms, terms.substitute([fact.poly], [point])[0]))

    require(domain.dimension == 1, "a limit needs one input")
    require(all(map(holds_there, domain.hypotheses)), "the point is outside the domain")
    both, found = [Towards(terms, point, 1), Towards(terms, point, -1)], []
    exits = [fact.negated() for fact in domain.hypotheses]
    sides = [side for side in both if not any(map(side.holds, exits))] or both
    nonzero = [f.poly for f, defining in needs.items() if defining and f.relation in ("!=", ">")]
    zeros = {poly for poly in nonzero if _vanishes(sides[0], poly)}
    require(zeros, "there is no singularity at the point")
    for side in sides:
        require(all(map(side.holds, needs)), "the function is not seen to be defined nearby")
        found.append(list(map(side.limit, polys)))
    require(found[0] == found[-1], "the limits from the two sides are not seen to be equal")
    for poly, value in zip(polys, found[0], strict=True) if len(polys) > 1 else ():
        # A limit may only stand in for an output that has no value of its own.
        gates = (terms.atoms[name] for name in terms.reachable([poly])[1])
        is_singular = any(GATES[gate].domain and z[0] in zeros for gate, z, _ in gates)
        same = is_singular or terms.substitute([poly], [point]) == [value]
        require(same, "an output has a value at the point, and it is not seen to be the limit")
    return found[0]


def _vanishes(towards: Towards, poly: Poly) -> bool:
    """Whether a term is seen to be 0 at the point, or else to be undefined there."""
    terms = towards.terms
    with suppress(Rejected):
        if terms.substitute([poly], [towards.point or Poly.of(0)]) == [Poly.of(0)]:
            return True
        is_continuous = terms.gates([poly]).isdisjoint({"floor", "bits"})  # where it is defined
        return is_continuous and towards.limit(poly) == Poly.of(0)
    return False


def has_limits_at(
    terms: Terms, polys: list[Poly], needs: Mapping[Fact, bool], domain: Goal, point: Poly
) -> bool:
    with suppress(Rejected):
        limits_at(terms, polys, needs, domain, point)
        return True
    return False
