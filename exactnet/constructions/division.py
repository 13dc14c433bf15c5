"""The graphs for Section 3 of Telgarsky's paper. Equal nodes are merged."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..kernel.arithmetic.numbers import two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.graph import Graph
from ..kernel.terms import Terms
from ..network.assembly import Assembly
from ..statements import budgets
from ..statements.given import Given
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


def gadget_graph(name: str, given: Given) -> Graph:
    """The network for one of Section 3's results."""
    inputs = 2 if name == "lemma-3.2" else given.values.get("d", 1)
    net = Assembly(inputs, merge=True)
    return net.finish(_output(net, name, given))


def _output(net: Assembly, name: str, given: Given) -> Poly:
    relu, xs, x, v = net.relu, net.inputs, net.inputs[0], given.values
    eps, doubling = v["eps"], v.get("variant") == "doubling"

    def polynomial(p: Poly, eps: mpq, low: mpq) -> Poly:
        return gadgets.polynomial(relu, xs, p, eps, (low, 1), by_powers=prefers_powers(p, len(xs)))

    match name:
        case "lemma-3.1":
            return gadgets.square(relu, x, budgets.square_levels(eps))
        case "lemma-3.2":
            side, levels = v["B"], budgets.product_levels(v["B"], eps)
            return gadgets.product(relu, x / side, xs[1] / side, levels) * mpq(side**2)
        case "lemma-3.3":
            return gadgets.multiplier(relu, budgets.power_levels(v["y"], eps)).power(x, v["y"])
        case "lemma-3.4":
            return polynomial(v["p"], eps, mpq(-1))
        case "lemma-3.5":
            return gadgets.reciprocal(
                relu, x, budgets.Reciprocal.of(v["k"], eps, doubling=doubling)
            )
        case "lemma-3.6":
            series = budgets.Series.between(v["a"], v["b"], eps, doubling=doubling)
            return gadgets.series(relu, 1 - x / v["b"], series) / mpq(v["b"])
        case "lemma-3.7":
            branches, levels = (
                _copied(net, given.terms, v["branches"].polys),
                budgets.switch_levels(v["B"], eps),
            )
            return gadgets.switch(relu, x, v["knots"], branches, v["B"], levels)
        case "theorem-1.1-part-1":
            plan = budgets.Division.of(v["k"], eps, doubling=doubling)
            top = polynomial(v["p"], plan.p_error, mpq(-1))
            bottom = polynomial(v["q"], plan.q_error, two_to(-plan.reciprocal.k))
            return gadgets.signed_product(
                relu, top, gadgets.reciprocal(relu, bottom, plan.reciprocal), plan
            )
    raise KeyError(name)


def _copied(net: Assembly, terms: Terms, polys: Sequence[Poly]) -> list[Poly]:
    """ReLU terms in one variable, as nodes."""
    values = {-1: net.inputs[0]}
    for name in terms.reachable(polys)[1]:
        values[name] = net.relu(terms.atoms[name].arguments[0].substitute(values.__getitem__))
    return [poly.substitute(values.__getitem__) for poly in polys]
