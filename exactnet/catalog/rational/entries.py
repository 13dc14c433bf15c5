"""Telgarsky: neural networks and rational functions."""

from collections.abc import Mapping
from functools import partial

from gmpy2 import mpq

from ...claims.goals import Goals
from ...constructions import rational
from ...constructions.division import gadget_graph
from ...errors import BadInput
from ...kernel.graph import Graph
from ...network.assembly import Assembly
from ...prover.proof.certificate import Proof
from ...prover.supremum.deviation import settle_with_error
from ...statements.given import Given
from ...statements.rational import degree_allowed
from ..entry import Default, Entry, Values, inputs_of, method
from .arithmetic import prove_gadget
from .newman import least_odd_degree, prove_newman
from .separation import prove_sawtooth, prove_shallow
from .substitution import prove_substitution

_EPS = "2^-10"


def _generally(goals: Goals, proof: Proof, _: Values) -> str:
    return settle_with_error(goals, proof)


def _small_network() -> Graph:
    """Two layers that meet the norm hypothesis."""
    net = Assembly(1)
    (x,) = net.inputs
    left, right = net.relu(-x * mpq(3, 4) - mpq(1, 4)), net.relu(x / 2 + mpq(1, 8))
    return net.finish(net.relu(left / 2 - right / 4 + mpq(1, 8)))


def _bump() -> Graph:
    """Two layers and a skip connection. At the default eps, its quotient is quick to expand."""
    net = Assembly(1)
    (x,) = net.inputs
    return net.finish(net.relu(x / 4 - net.relu(x) * mpq(5, 8) + mpq(1, 8)))


def _substituted(given: Given) -> Graph:
    eps, source = given.values["eps"], given.graphs[given.values["network"]]
    most = min(degree_allowed(source.depth, eps), rational.MOST_DEGREE)
    r = least_odd_degree(eps / source.depth, most)
    if r is None:
        raise BadInput(
            f"this needs an activation of degree above the limit of {rational.MOST_DEGREE}"
        )
    return rational.with_activation(source, *rational.rational_relu(r))


def _default_p(known: Mapping[str, str]) -> str:
    return "x1^3 - x1/2" if known["d"] == "1" else "x1^3*x2^2 - x2^4/2 - x1*x2/4"


def _default_q(known: Mapping[str, str]) -> str:
    least, shape = f"2^-({known['k']})", "x1^2" if known["d"] == "1" else "(x1^2 + x1*x2^3)/2"
    return f"{least} + (1 - {least})*{shape}".replace(f"({known['k']})", known["k"].strip())


def _unless_network(default: str) -> Default:
    return lambda known: None if "network" in known else default


def _gadget(name: str, summary: str, **defaults: Default) -> Entry:
    prove = method(partial(gadget_graph, name), partial(prove_gadget, name))
    return Entry(f"rational/{name}", summary, {"eps": _EPS, **defaults}, prove)


def _sawtooth(given: Given) -> Graph:
    return rational.sawtooth_graph(1 if given.values["k"] == "all" else given.values["k"])


_SUBSTITUTE = method(_substituted, prove_substitution)
ENTRIES = [
    Entry(
        "rational/newman",
        "Newman's rational function is within (3/2) exp(-sqrt r) of |x|.",
        {"r": "9"},
        method(lambda _: None, prove_newman),
        takes_all=("r",),
    ),
    Entry(
        "rational/newman-network",
        "A network with rational weights meets Newman's bound.",
        {"r": "9"},
        method(lambda given: rational.newman_graph(given.values["r"]), _generally),
    ),
    Entry(
        "rational/theorem-1.2",
        "Rational functions with 2^(k-2) terms stay 1/64 from a 2k-layer network.",
        {"k": "6", "g": None},
        method(_sawtooth, prove_sawtooth),
        takes_all=("k",),
    ),
    Entry(
        "rational/lemma-1.3",
        "One rational activation of degree O(ln(l/eps)^2) replaces every ReLU.",
        {"eps": _EPS},
        _SUBSTITUTE,
        subject=_small_network,
    ),
    Entry(
        "rational/theorem-1.1-part-2",
        "A ReLU network is within eps of one rational function of bounded degree.",
        {"eps": _EPS},
        _SUBSTITUTE,
        subject=_bump,
    ),
    Entry(
        "rational/corollary-1.4",
        "Rational functions with 2^(k-2) terms stay 1/128 from a rational network.",
        {"k": "6"},
        method(lambda given: rational.logistic_graph(given.values["k"]), _generally),
    ),
    Entry(
        "rational/proposition-1.5",
        "Small ReLU networks are far from 1/x on [1/2,3/4].",
        {"layers": _unless_network("3"), "nodes": _unless_network("12")},
        method(lambda _: None, prove_shallow),
        subject=lambda: None,
    ),
    _gadget("lemma-3.1", "A ReLU network of size O(ln(1/eps)) squares."),
    _gadget("lemma-3.2", "A ReLU network of size O(ln(B/eps)) multiplies.", B="1"),
    _gadget("lemma-3.3", "A ReLU network of size O(ln(y/eps)^2) raises to the power y.", y="13"),
    _gadget(
        "lemma-3.4",
        "A ReLU network computes a bounded polynomial.",
        d=inputs_of("p", otherwise=2),
        p=_default_p,
    ),
    _gadget("lemma-3.5", "A ReLU network computes 1/x on [2^-k,1].", k="2", variant="paper"),
    _gadget(
        "lemma-3.6",
        "A geometric series network computes 1/x on [a,b].",
        a="1/4",
        b="1",
        variant="paper",
    ),
    _gadget(
        "lemma-3.7",
        "A ReLU network switches between local approximations.",
        B="1",
        f="x^2",
        knots="15/32; 1/2; 17/32; 9/16; 19/32",
        branches="x - 1/4; 17*x/16 - 289/1024; 9*x/8 - 81/256",
    ),
    _gadget(
        "theorem-1.1-part-1",
        "A ReLU network of polylogarithmic size computes p/q.",
        k="2",
        d=inputs_of("p", "q", otherwise=2),
        p=_default_p,
        q=_default_q,
        variant="paper",
    ),
]
