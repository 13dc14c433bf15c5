"""The graphs for Section 3 of Telgarsky's paper. Equal nodes are merged."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..kernel.arithmetic.numbers import two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.graph import Graph
from ..kernel.terms import Terms
from ..network.assembly import Assembly
from ..statements import arithmetic
from . import gadgets

_MOST_FACTORS = 1000  # beyond this, one factor at a time is too slow to try


def prefers_powers(p: Poly, d: int) -> bool:
    """Whether building powers first takes fewer nodes than one factor at a time. Both are tried."""
    if p.degree * len(p.coefficients) > _MOST_FACTORS:
        return True
    sizes = []
    for by_powers in (False, True):
        # Every level costs the same, so a few levels rank the two as well as the real number.
        net = Assembly(d, merge=True)
        make = gadgets.multiplier(net.relu, 8)
        for monomial in filter(None, p.coefficients):
            make.monomial(net.inputs, monomial, by_powers=by_powers)
        sizes.append(net.finish().size)
    return sizes[1] <= sizes[0]


def gadget_graph(claim: arithmetic.Gadget) -> Graph:
    net = Assembly(len(claim.domain), merge=True)
    return net.finish(_output(net, claim))


def _output(net: Assembly, claim: arithmetic.Gadget) -> Poly:
    relu, xs, x = net.relu, net.inputs, net.inputs[0]

    def polynomial(p: Poly, eps: mpq, low: mpq) -> Poly:
        return gadgets.polynomial(relu, xs, p, eps, (low, 1), by_powers=prefers_powers(p, len(xs)))

    match claim:
        case arithmetic.Square():
            return gadgets.square(relu, x, claim.levels)
        case arithmetic.Product():
            return claim.side**2 * gadgets.product(
                relu, x / claim.side, xs[1] / claim.side, claim.levels
            )
        case arithmetic.Power():
            return gadgets.multiplier(relu, claim.levels).power(x, claim.exponent)
        case arithmetic.Polynomial():
            return polynomial(claim.target, claim.eps, mpq(-1))
        case arithmetic.DyadicReciprocal():
            return gadgets.reciprocal(relu, x, claim.plan)
        case arithmetic.SeriesReciprocal():
            b = claim.domain[0].high
            return gadgets.series(relu, 1 - x / b, claim.plan) / b
        case arithmetic.Switch():
            branches = _copied(net, claim.terms, claim.branches)
            return gadgets.switch(relu, x, claim.knots, branches, claim.height, claim.levels)
        case arithmetic.Quotient():
            plan = claim.plan
            top = polynomial(claim.p, plan.p_error, mpq(-1))
            bottom = polynomial(claim.q, plan.q_error, two_to(-plan.reciprocal.k))
            return gadgets.signed_product(
                relu, top, gadgets.reciprocal(relu, bottom, plan.reciprocal), plan
            )
    raise TypeError(f"no construction for {type(claim).__name__}")


def _copied(net: Assembly, terms: Terms, polys: Sequence[Poly]) -> list[Poly]:
    """ReLU terms in one variable, as nodes."""
    values = {-1: net.inputs[0]}
    for name in terms.reachable(polys)[1]:
        values[name] = net.relu(terms.atoms[name].arguments[0].substitute(values.__getitem__))
    return [poly.substitute(values.__getitem__) for poly in polys]
