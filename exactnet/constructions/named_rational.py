"""Telgarsky's networks. `variant="doubling"` gives our smaller series."""

from collections.abc import Sequence
from typing import Any

from gmpy2 import mpq, mpz

from ..errors import BadInput, as_bad_input
from ..kernel.arithmetic.numbers import ONE
from ..kernel.graph import Graph, Node
from ..network.coerce import to_rational
from ..network.network import Network
from ..statements.theorems import common_denominator as degree
from . import rational
from .arguments import stated
from .dense import Dense, Size
from .division import gadget_graph

# With more inputs or terms than these, most coefficients of a dense polynomial would be zero.
_DENSE_INPUTS, _DENSE_TERMS = 3, 2**20


def newman(r: int) -> Network:
    """Newman's approximation of |x| on [-1,1], with its nodes rounded to 32 bits. One node.

    >>> round(float(newman(9)(1)), 4)
    0.9894
    """
    given, _ = stated("rational/newman-network", {"r": r})
    return Network.from_flat(rational.newman_graph(given.values["r"]))


def sawtooth(k: int) -> Network:
    """Theorem 1.2: the tent map composed k times, on [0,1]. 2k layers and 3k nodes.

    >>> print(*sawtooth(2).evaluate_many(["1/8", "1/4", "1/2"]))
    1/2 1 0
    """
    return Network.from_flat(rational.sawtooth_graph(_count("k", k, 10**5)))


def logistic(k: int) -> Network:
    """Corollary 1.4: 4x(1 - x) composed k times, on [0,1]. k nodes of degree 2.

    >>> print(logistic(2)("1/4"))
    3/4
    """
    return Network.from_flat(rational.logistic_graph(_count("k", k, 10**5)))


def rationalised(network: Network, r: int) -> Network:
    """Lemma 1.3: each ReLU replaced by x N(x) / (N(x) + N(-x)) of degree r. Take r odd.

    >>> round(float(rationalised(sawtooth(1), 21)("1/4")), 2)
    0.5
    """
    activation = rational.rational_relu(_count("r", r, rational.MOST_DEGREE))
    return Network.from_flat(rational.with_activation(network.flat, *activation), network.names)


def rescaled(network: Network) -> tuple[Network, list[mpq]]:
    """A ReLU network with |a|_1 + |b| <= 1 at each node, and the factor that each output lost.

    >>> small, (factor,) = rescaled(sawtooth(1))
    >>> print(factor, factor * small("1/4"))
    8 1/2
    """
    graph = network.flat
    if not graph.activations <= {"relu", "identity"}:
        raise BadInput("only a ReLU network can be rescaled")
    nodes, scales = list(graph.nodes[: graph.inputs]), [ONE] * graph.inputs
    for node in graph.nodes[graph.inputs :]:
        edges = [(parent, weight * scales[parent]) for parent, weight in node.edges]
        scale = max(sum((abs(weight) for _, weight in edges), abs(node.bias)), ONE)
        nodes.append(
            Node(node.activation, node.bias / scale, tuple((p, w / scale) for p, w in edges))
        )
        scales.append(scale)
    small = Network.from_flat(Graph(graph.inputs, tuple(nodes), graph.outputs), network.names)
    return small, [scales[index] for index in graph.outputs]


def collapse(network: Network) -> tuple[Any, Any]:
    """Theorem 1.1 part 2: a rational network with one output as sympy polynomials p and q.

    >>> p, q = collapse(logistic(2))
    >>> p.degree(), q.degree()
    (4, 0)
    """
    import sympy

    if len(network.flat.outputs) != 1:
        raise BadInput("only a network with one output is a single quotient")
    count = network.flat.inputs
    with as_bad_input():
        parts = _quotient_terms(network.flat)
    symbols = sympy.symbols(f"x1:{count + 1}") if count > 1 else [sympy.Symbol("x")]
    p, q = (
        sympy.Poly.from_dict(
            {powers: sympy.QQ(int(top), int(bottom)) for powers, top, bottom in terms if top},
            *symbols,
            domain="QQ",
        )
        for terms in parts
    )
    return p, q


def _quotient_terms(graph: Graph) -> list[list[tuple[tuple[int, ...], mpz, mpz]]]:
    """The terms of p and of q: the exponents, and the two parts of the coefficient."""
    count, base = graph.inputs, degree.degree_bound(graph) + 2
    if count > _DENSE_INPUTS or base**count > _DENSE_TERMS:
        return [
            [
                (tuple(dict(m).get(-1 - i, 0) for i in range(count)), c.numerator, c.denominator)
                for m, c in poly.coefficients.items()
            ]
            for poly in degree.collapse(graph)[0]
        ]
    # Variable i becomes t^(base^i). No exponent reaches the base, so the terms stay apart.
    degree.collapse_at(graph, [Size(base**i, 0) for i in range(count)])
    parts: Any = degree.collapse_at(graph, [Dense.monomial(base**i) for i in range(count)])[0]
    return [
        [
            (tuple(k // base**i % base for i in range(count)), top, part.bottom)
            for k, top in enumerate(part.tops)
        ]
        for part in parts
    ]


def squarer(eps: object) -> Network:
    """Lemma 3.1: within eps of x^2 on [0,1]. 2m nodes, for the least m with 4^(-m-1) <= eps.

    >>> print(squarer("1/256")("1/3"))
    11/96
    """
    return _gadget("lemma-3.1", eps=eps)


def multiplier(eps: object, B: object = 1) -> Network:
    """Lemma 3.2: within eps of xy on [0,B]^2, and 0 on the axes. 6m+2 nodes, for B^2 4^-m <= eps.

    >>> print(multiplier("1/64")("1/3", "1/5"))
    7/120
    """
    return _gadget("lemma-3.2", eps=eps, B=B)


def power(y: int, eps: object) -> Network:
    """Lemma 3.3: within eps of x^y on [0,1], by repeated squaring. O(ln y ln(y/eps)) nodes.

    >>> print(power(13, "2^-10")("1/2"))
    1/8192
    """
    return _gadget("lemma-3.3", eps=eps, y=y)


def polynomial(p: str, d: int, eps: object) -> Network:
    """Lemma 3.4: within eps of p on [0,1]^d, provided that -1 <= p <= 1 there.

    >>> print(polynomial("x1*x2 - 1/2", 2, "2^-10")(1, "1/2"))
    0
    """
    return _gadget("lemma-3.4", eps=eps, p=p, d=d)


def reciprocal(k: int, eps: object, variant: str = "paper") -> Network:
    """Lemma 3.5: within eps of 1/x on [2^-k,1], by switching between k+1 series.

    >>> print(reciprocal(2, "2^-10", "doubling")(1))
    1
    """
    return _gadget("lemma-3.5", eps=eps, k=k, variant=variant)


def series_reciprocal(a: object, b: object, eps: object, variant: str = "paper") -> Network:
    """Lemma 3.6: within eps of 1/x on [a,b], by one geometric series in 1 - x/b.

    >>> series_reciprocal("1/2", 1, "2^-10", "doubling").size
    227
    """
    return _gadget("lemma-3.6", eps=eps, a=a, b=b, variant=variant)


def switch(knots: Sequence[object], branches: Sequence[object], B: object, eps: object) -> Network:
    """Lemma 3.7: follows branch i around knot i + 1, for ReLU branches with values in [0,B].

    >>> print(switch([-1, 0, 1, 2], ["1/4", "3/4"], 1, "2^-10")("1/2"))
    1/2
    """
    return _gadget("lemma-3.7", eps=eps, B=B, f=0, knots=knots, branches=branches)


def divider(p: str, q: str, d: int, k: int, eps: object, variant: str = "paper") -> Network:
    """Theorem 1.1 part 1: within eps of p/q on [0,1]^d, if |p| <= 1 and 2^-k <= q <= 1 there.

    >>> round(float(divider("x", "(1 + x)/2", 1, 1, "2^-10")("1/2")), 2)
    0.67
    """
    return _gadget("theorem-1.1-part-1", eps=eps, p=p, q=q, d=d, k=k, variant=variant)


def _gadget(name: str, **parameters: object) -> Network:
    return Network.from_flat(gadget_graph(name, stated(f"rational/{name}", parameters)[0]))


def _count(name: str, value: object, most: int) -> int:
    number = to_rational(value)
    if number.denominator != 1 or not 1 <= number <= most:
        raise BadInput(f"{name} must be an integer from 1 to {most}")
    return int(number)
