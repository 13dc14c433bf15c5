"""What terms in one variable do as it approaches a point, or infinity."""

from contextlib import suppress
from typing import Any

from ..kernel import limits
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ZERO, read_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_integer, read_list
from ..kernel.errors import Rejected, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact
from ..kernel.rules.expansion import Approach, leading_term
from ..kernel.terms import Terms, variable
from ..kernel.work import part
from .interpreter import Outputs
from .sequent import Goal


def read_approach(terms: Terms, fields: dict[str, Any], domain: Goal) -> Approach:
    """To "x" from above, for the "side" 1, or from below, for -1. With no "x", to side * inf."""
    side = read_integer(fields["side"], -1, 1)
    require(side and domain.dimension == 1, "a limit needs one input, and a side")
    centre = read_number(*read_list(fields["x"], 1)) if "x" in fields else ZERO
    approach = Approach(centre, side, far="x" not in fields)
    inside = all(holds_near(terms, fact, approach) for fact in domain.hypotheses)
    require(inside, "a limit is taken from outside the domain")
    return approach


def holds_near(terms: Terms, fact: Fact, approach: Approach) -> bool:
    return fact.relation != "integer" and fact.holds_on(
        leading_term(terms, fact.poly, approach).values
    )


def size_near(terms: Terms, poly: Poly, approach: Approach) -> Interval | None:
    """An enclosure of the limits of |poly|, or None if it tends to infinity."""
    with part(limits.MOVE_WORK_PER_BYTE):
        _, coefficient, values, trend = leading_term(terms, poly, approach)
    if trend > 0:
        require(abs(values).low, "a term is seen neither to stay bounded nor to grow")
        return None
    if trend < 0:
        return Interval.of(0)
    return abs(evaluate(terms, coefficient) if isinstance(coefficient, Poly) else coefficient)


def limits_at(terms: Terms, function: Outputs, domain: Goal, point: Poly) -> list[Poly]:
    """The outputs' limits at a removable singularity, from each side that the domain has."""

    def moved(fact: Fact, offset: Poly) -> Fact:
        return fact._replace(poly=terms.substitute([fact.poly], [point + offset])[0])

    def holds_there(fact: Fact) -> bool:
        return fact.holds_on(evaluate(terms, moved(fact, Poly.of(0)).poly))

    require(domain.dimension == 1, "a limit needs one input")
    require(all(map(holds_there, domain.hypotheses)), "the point is outside the domain")
    require(not all(map(holds_there, function.needs)), "there is no singularity at the point")
    both, x = [Approach(ZERO, 1), Approach(ZERO, -1)], variable(0)
    exits = [moved(fact.negated(), x) for fact in domain.hypotheses]
    sides = [side for side in both if not any(holds_near(terms, fact, side) for fact in exits)]
    found = []
    for side in sides or both:
        nearby = all(holds_near(terms, moved(fact, x), side) for fact in function.needs)
        require(nearby, "the function is not seen to be defined beside the point")
        found.append(
            [_limit(terms, p, side) for p in terms.substitute(function.polys, [point + x])]
        )
    require(found[0] == found[-1], "the limits from the two sides are not seen to be equal")
    return found[0]


def has_limits_at(terms: Terms, function: Outputs, domain: Goal, point: Poly) -> bool:
    with suppress(Rejected), part(limits.MOVE_WORK_PER_BYTE):
        limits_at(terms, function, domain, point)
        return True
    return False


def _limit(terms: Terms, poly: Poly, approach: Approach) -> Poly:
    _, coefficient, _, trend = leading_term(terms, poly, approach)
    if trend < 0:
        return Poly.of(0)
    if trend or not isinstance(coefficient, Poly):
        raise Rejected("the function is not seen to have a finite limit")
    return coefficient
