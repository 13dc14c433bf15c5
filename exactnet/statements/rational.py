"""Telgarsky: rational functions against ReLU networks, and Section 3's ReLU arithmetic."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from gmpy2 import mpq

from ..claims.claim import Claim, Subject, SupError
from ..claims.expression import Expression, applied, listed, number
from ..claims.parser import parse_declaration, parse_domain, parse_expression
from ..claims.syntax import ForAll, Predicate
from ..claims.wording import spelled_number
from ..kernel.arithmetic import interval
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ONE, ceiling, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.graph import Graph, Node
from ..kernel.lowering import lower
from ..kernel.rules.sign import as_quotient
from ..kernel.terms import Terms, variables
from . import budgets
from .budgets import Budget
from .declarations import about, definition, for_all
from .given import Given, input_names
from .theorems import common_denominator
from .theorems.common_denominator import SingleQuotient, activation_degree
from .theorems.descartes_oscillation import (
    LogisticDistance,
    Rival,
    SawtoothDistance,
    SawtoothForAll,
)
from .theorems.newman_product import NewmanBound, NewmanForAll
from .theorems.pieces_and_convexity import ShallowDistance

TENT = parse_declaration("let tent(t) = 1 - abs(2*t - 1)")
LOGISTIC = parse_declaration("let logistic(t) = 4*t - 4*t^2")


def newman(given: Given) -> Claim:
    if given.is_all("r"):
        return Claim((NewmanForAll(),), scope="all-parameters")
    return Claim((NewmanBound(given.integer("r", 1, 2 * 10**6)),))


def newman_network(given: Given) -> Claim:
    def degree(graph: Graph) -> dict[str, int]:
        output = lower(given.terms, graph, variables(1)).outputs[0]
        return {"degree": max(part.degree for part in as_quotient(given.terms, output)[0])}

    r = given.integer("r", 1, 400)
    subject = Subject(given.subject, ("rational", "product"), {"degree": r}, measure=degree)
    bound = parse_expression(f"3/2*exp(-sqrt({r}))")
    return about(subject, _close(1, "[-1,1]", parse_expression("abs(x)"), bound))


def theorem_1_2(given: Given) -> Claim:
    if given.is_all("k"):
        block = Subject(given.subject, ("relu",), {"width": 2, "depth": 2})
        is_tent = for_all("forall x in [0,1]: f(x) = tent(x)")
        return about(block, is_tent, SawtoothForAll(), definitions=(TENT,), scope="all-parameters")
    k = given.integer("k", 3, 20_000)
    return about(
        Subject(given.subject, ("relu",), {"width": 2, "depth": 2 * k}),
        for_all(f"forall x in [0,1]: f(x) = iterate(tent, {k})(x)"),
        SawtoothDistance(k, Rival.read(given, k) if "g" in given else None),
        networks=given.graphs,
        definitions=(TENT,),
    )


def corollary_1_4(given: Given) -> Claim:
    def degree(graph: Graph) -> dict[str, int]:
        nodes = graph.nodes
        return {
            "degree": max(2 if n.activation == "product" else activation_degree(n) for n in nodes)
        }

    k = given.integer("k", 3, 20_000)
    shape = {"size": k, "depth": k, "degree": 2}
    return about(
        Subject(given.subject, ("rational", "product"), shape, measure=degree),
        for_all(f"forall x in [0,1]: f(x) = iterate(logistic, {k})(x)"),
        LogisticDistance(k),
        definitions=(LOGISTIC,),
    )


def proposition_1_5(given: Given) -> Claim:
    if "network" not in given:
        layers, nodes = given.integer("layers", 1, 10**4), given.integer("nodes", 1, 10**9)
        return Claim((ShallowDistance(layers, nodes),))
    graph = given.graph(given.text("network"))
    distance = ShallowDistance(max(graph.depth, 1), max(graph.size, 1), is_concrete=True)
    return about(Subject(graph, ("relu",)), distance)


def lemma_1_3(given: Given) -> Claim:
    eps, source, r = _source(given)
    return _replaced(given, eps, source, {"degree": r}, lambda degree, _: {"degree": degree})


def theorem_1_1_part_2(given: Given) -> Claim:
    """With the corrected degree r^k m^(k-1), where r is as in Lemma 1.3."""

    def degrees(degree: int, graph: Graph) -> dict[str, int]:
        return {"degree": common_denominator.degree_bound(graph), "activation_degree": degree}

    eps, source, r = _source(given)
    require(len(source.outputs) == 1, "the given network must have one output")
    # Skip connections add 1 to each factor, and a last layer of several nodes counts in full.
    skips = int(bool(common_denominator.skipped_layers(source)))
    most = (r * source.width + skips) ** (source.depth - 1) * (r * source.layer_sizes[-1] + skips)
    claim = _replaced(given, eps, source, {"activation_degree": r, "degree": most}, degrees)
    return replace(claim, conditions=(*claim.conditions, SingleQuotient(most)))


def lemma_3_1(given: Given) -> Claim:
    m = budgets.square_levels(given.accuracy())
    return _gadget(
        given,
        Budget(2 * m, m),
        for_all("forall x in [0,1]: 0 <= f(x) <= 1"),
        _zero("x in [0,1]", "0"),
        _close(1, "[0,1]", parse_expression("x^2"), given.accuracy()),
    )


def lemma_3_2(given: Given) -> Claim:
    eps, side = given.accuracy(), given.number("B")
    require(1 <= side <= two_to(256), "B must be from 1 to 2^256")
    B = spelled_number(side)
    return _gadget(
        given,
        budgets.product(budgets.product_levels(side, eps)),
        for_all(f"forall x1, x2 in [0,{B}]: 0 <= f(x1, x2) <= {spelled_number(side**2)}"),
        _zero(f"x1, x2 in [0,{B}]", "0", "x2"),
        _zero(f"x1, x2 in [0,{B}]", "x1", "0"),
        _close(2, f"[0,{B}]", parse_expression("x1*x2"), eps),
    )


def lemma_3_3(given: Given) -> Claim:
    eps, y = given.accuracy(), given.integer("y", 1, 2**20)
    return _gadget(
        given,
        budgets.power_budget(y, budgets.power_levels(y, eps)),
        for_all("forall x in [0,1]: 0 <= f(x) <= 1"),
        _close(1, "[0,1]", parse_expression(f"x^{y}"), eps),
    )


def lemma_3_4(given: Given) -> Claim:
    eps, d = given.accuracy(), given.integer("d", 1, 64)
    (p, expanded), x = given.polynomial("p", d), ", ".join(input_names(d))
    return _gadget(
        given,
        budgets.polynomial(expanded, d, eps),
        for_all(f"forall {x} in [0,1]: -1 <= f({x}) <= 1"),
        _close(d, "[0,1]", parse_expression(f"p({x})"), eps),
        definitions=(definition("p", input_names(d), p),),
        premises=(for_all(f"forall {x} in [0,1]: -1 <= p({x}) <= 1"),),
    )


def lemma_3_5(given: Given) -> Claim:
    eps, k = given.accuracy(), given.integer("k", 0, 64)
    return _gadget(
        given,
        budgets.Reciprocal.of(k, eps, doubling=_is_doubling(given)).budget,
        for_all(f"forall x in [2^-{k},1]: 1 <= f(x) <= 2^{k}"),
        _close(1, f"[2^-{k},1]", parse_expression("1/x"), eps),
    )


def lemma_3_6(given: Given) -> Claim:
    eps, a, b = given.accuracy(), given.number("a"), given.number("b")
    require(0 < a <= b, "a and b must have 0 < a <= b")
    require(two_to(-256) <= a and b <= two_to(256), "a and b must be from 2^-256 to 2^256")
    return _gadget(
        given,
        budgets.Series.between(a, b, eps, doubling=_is_doubling(given)).budget,
        _close(1, _interval(a, b), parse_expression("1/x"), eps),
    )


def lemma_3_7(given: Given) -> Claim:
    eps, B, knots = given.accuracy(), given.number("B"), given.numbers("knots")
    require(0 < B <= two_to(256), "B must be above 0 and at most 2^256")
    require(3 <= len(knots) <= 200, "knots must list from 3 to 200 numbers")
    require(all(a < b for a, b in pairwise(knots)), "the knots must increase strictly")
    (h, _), (g, branches) = given.expression("f", 1), given.expressions("branches", 1)
    count = len(knots) - 2
    require(len(branches.polys) == count, f"{len(knots)} knots need {count} branches")
    is_relu = given.terms.gates(branches.polys) <= {"relu"} and not branches.needs
    require(is_relu, "a branch must be a ReLU network or a ReLU expression")
    whole = for_all(f"forall x in {_interval(knots[0], knots[-1])}: 0 = 0")
    premises = [replace(whole, formula=Predicate("defined", parse_expression("h(x)")))]
    for i in range(1, count + 1):
        around, error = f"forall x in {_interval(knots[i - 1], knots[i + 1])}", spelled_number(eps)
        premises.append(for_all(f"{around}: 0 <= g(x)[{i}] <= {spelled_number(B)}"))
        premises.append(for_all(f"{around}: g(x)[{i}] - {error} <= h(x) <= g(x)[{i}] + {error}"))
    sizes = [_measured(given.terms, branch) for branch in branches.polys]
    return _gadget(
        given,
        budgets.switch(sizes, budgets.switch_levels(B, eps)),
        _close(1, _interval(knots[1], knots[-2]), parse_expression("h(x)"), 3 * eps),
        definitions=(definition("h", ["x"], h), definition("g", ["x"], listed(g))),
        premises=tuple(premises),
        expanded=False,
    )


def theorem_1_1_part_1(given: Given) -> Claim:
    eps, k, d = given.accuracy(), given.integer("k", 0, 64), given.integer("d", 1, 64)
    (p, top), (q, bottom) = given.polynomial("p", d), given.polynomial("q", d)
    x = ", ".join(input_names(d))
    return _gadget(
        given,
        budgets.Division.of(k, eps, doubling=_is_doubling(given)).budget(top, bottom, d),
        _close(d, "[0,1]", parse_expression(f"p({x})/q({x})"), eps),
        definitions=(definition("p", input_names(d), p), definition("q", input_names(d), q)),
        premises=(
            for_all(f"forall {x} in [0,1]: -1 <= p({x}) <= 1"),
            for_all(f"forall {x} in [0,1]: 2^-{k} <= q({x}) <= 1"),
        ),
    )


STATEMENTS: dict[str, Callable[[Given], Claim]] = {
    "rational/newman": newman,
    "rational/newman-network": newman_network,
    "rational/theorem-1.2": theorem_1_2,
    "rational/lemma-1.3": lemma_1_3,
    "rational/theorem-1.1-part-2": theorem_1_1_part_2,
    "rational/corollary-1.4": corollary_1_4,
    "rational/proposition-1.5": proposition_1_5,
    "rational/lemma-3.1": lemma_3_1,
    "rational/lemma-3.2": lemma_3_2,
    "rational/lemma-3.3": lemma_3_3,
    "rational/lemma-3.4": lemma_3_4,
    "rational/lemma-3.5": lemma_3_5,
    "rational/lemma-3.6": lemma_3_6,
    "rational/lemma-3.7": lemma_3_7,
    "rational/theorem-1.1-part-1": theorem_1_1_part_1,
}


def norm(node: Node) -> mpq:
    return sum((abs(weight) for _, weight in node.edges), abs(node.bias))


def degree_allowed(layers: int, eps: mpq) -> int:
    """The least odd r >= max(3, ln(3 l / (4 eps))^2)."""
    logarithm = interval.log(Interval.of(max(3 * layers / (4 * eps), ONE)), 128)
    return max(3, int(ceiling(logarithm.high**2))) | 1


def _interval(low: mpq, high: mpq) -> str:
    return f"[{spelled_number(low)},{spelled_number(high)}]"


def _close(d: int, side: str, target: Expression, bound: Expression | mpq) -> SupError:
    """The subject is within the bound of the target, on a cube with this side."""
    names, cube = input_names(d), parse_domain(side if d == 1 else f"{side}^{d}")
    bound = number(bound, spelled_number(bound)) if isinstance(bound, mpq) else bound
    return SupError(names, cube, (applied("f", names),), (target,), bound)


def _zero(binders: str, *inputs: str) -> ForAll:
    statement = for_all(f"forall {binders}: f({', '.join(inputs)}) = 0")
    return replace(statement, witness=tuple(map(parse_expression, inputs)))


def _is_doubling(given: Given) -> bool:
    return given.choice("variant", "paper", "doubling") == "doubling"


def _gadget(given: Given, budget: Budget, *conditions: ForAll | SupError, **fields: Any) -> Claim:
    """A ReLU network whose size is within the explicit budget behind the paper's O(.)."""
    most = budgets.MOST_NODES
    require(budget.size <= most, f"this needs {budget.size:,} nodes; the limit is {most:,}")
    subject = Subject(given.subject, ("relu",), budget._asdict())
    fields = {"total": True, "expanded": True, **fields}
    return about(subject, *conditions, networks=given.graphs, **fields)


def _measured(terms: Terms, poly: Poly) -> Budget:
    """The size and depth of a term, read as a network."""
    depths: dict[int, int] = {}
    for name in terms.reachable([poly])[1]:
        depths[name] = 1 + max(depths.get(read, 0) for read in terms.reads[name])
    return Budget(len(depths), max(depths.values(), default=0))


def _source(given: Given) -> tuple[mpq, Graph, int]:
    """For Lemma 1.3: eps, the ReLU network, and the degree that its replacement may have."""
    eps, source = given.accuracy(), given.graph(given.text("network"))
    require(source.activations <= {"relu", "identity"}, "the given network must be a ReLU one")
    require(source.size, "the given network has no ReLU to replace")
    for index, node in enumerate(source.nodes):
        require(norm(node) <= 1, f"node {index} has |a|_1 + |b| above 1")
    return eps, source, degree_allowed(source.depth, eps)


def _replaced(
    given: Given,
    eps: mpq,
    source: Graph,
    shape: dict[str, int],
    sizes: Callable[[int, Graph], dict[str, int]],
) -> Claim:
    def measure(graph: Graph) -> dict[str, int]:
        replaced = [node for node in graph.nodes if node.activation == "rational"]
        restored = tuple(
            Node("relu", node.bias, node.edges) if node.activation == "rational" else node
            for node in graph.nodes
        )
        same = Graph(graph.inputs, restored, graph.outputs) == source
        require(same, "the network is not the given one with its ReLUs replaced")
        require(len({n[3:] for n in replaced}) == 1, "the ReLUs must share one replacement")
        return sizes(activation_degree(replaced[0]), graph)

    target = applied("g", input_names(source.inputs))
    return about(
        Subject(given.subject, ("rational",), shape, outputs=len(source.outputs), measure=measure),
        _close(source.inputs, "[-1,1]", target, eps),
        networks={"g": source},
        preamble=(
            f"it is g with one rational function in place of every ReLU, where g is the given "
            f"network, of {source.depth} layers with |a|_1 + |b| <= 1 at each node"
        ),
        existential=True,
    )
