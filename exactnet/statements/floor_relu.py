"""Shen, Yang and Zhang: bit extraction, and approximating a continuous function on the unit cube.

A string of `count` bits is the integer s below 2^count, and enters a network as s / 2^count. The
network is fixed before s, which is a variable of the claim.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gmpy2 import mpq, mpz

from ..claims.claim import Claim, Subject
from ..claims.expression import Expression, number
from ..claims.parser import parse_expression
from ..claims.syntax import ForAll
from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.errors import require
from ..kernel.graph import INPUT, Graph
from .declarations import about, definition, for_all
from .given import Given
from .theorems.extraction_induction import Recipe
from .theorems.sampled_steps import Approximation

FLOOR_RELU = ("relu", "floor")
MOST_BLOCKS, MOST_COMPACT_BLOCKS = 512, 256
# A compact extractor keeps the whole string at every level, so its proof grows faster.
STORED_BITS, COMPACT_STORED_BITS = 2**24, 2**22


def lemma_3_1(given: Given) -> Claim:
    if given.is_all("N", "J"):
        return _recipe(given, nested=False)
    compact, N = _blocks(given)
    J = given.integer("J", 1, STORED_BITS)
    n = _storable(N, 1, J, compact=compact)
    shape = {"width": max(N, 2), "depth": 2} if compact else {"width": 2 * N, "depth": 4}
    return about(
        Subject(given.subject, FLOOR_RELU, shape, layered=True),
        _extracts(n, f"n in 1..{N}", f"bit(s, {n} - {J}*n, {J})/2^{J}"),
    )


def lemma_3_2(given: Given) -> Claim:
    if given.is_all("N", "L"):
        return _recipe(given, nested=True)
    n, subject = _nested(given, stored=False)
    return about(subject, _extracts(n, f"m in 1..{n}", f"bit(s, {n} - m)"))


def proposition_2_2(given: Given) -> Claim:
    (n, subject), bits = _nested(given, stored=True), given.text("bits")
    require(re.fullmatch("[01]+", bits), "bits must be a string of 0 and 1")
    require(len(bits) == n, f"bits has {len(bits)} digits, where N^L = {n} are needed")
    shown = f"0b{bits}" if n <= 64 else f"the given {n} bits, read as an integer"
    return about(
        subject,
        for_all(f"forall m in 1..{n}: f(m) = bit(s, {n} - m)"),
        definitions=(definition("s", (), number(mpq(mpz(bits, 2)), shown)),),
    )


def vc_dimension(given: Given) -> Claim:
    n, subject = _nested(given, stored=True)
    return Claim(
        (_extracts(n, f"m in 1..{n}", f"bit(s, {n} - m)", "g"),),
        {"g": _with_free_bias(given.subject)} if given.subject else {},
        subject=subject,
        preamble=(
            "let g(b, m) be f(m), with the bias of its first hidden node set to b. By what "
            f"follows, f shatters 1..{n}, so its architecture has VC-dimension at least {n}"
        ),
        consequences={"shattered_points": n},
    )


def equation_3_as_printed(given: Given) -> Claim:
    N, J = given.integer("N", 1, 64), given.integer("J", 1, 4096)
    s = f"s/2^{N * J}"
    statement = for_all(
        f"forall s in 0..2^{N * J} - 1, n in 1..{N}: floor(2^({J}*n)*{s})/2^({J}*(n - 1))"
        f" - floor(2^({J}*(n - 1))*{s}) = bit(s, {J}*({N} - n), {J})/2^{J}"
    )
    return Claim((replace(statement, witness=tuple(map(parse_expression, (s, "n")))),))


def theorem_2_1(given: Given, rounding: str = "floor") -> Claim:
    d, compact = _cube(given)
    N, L = given.integer("N", 1, 1024), given.integer("L", 1, 1000)
    paper = {"width": max(d, 2 * N**2 + 5 * N), "depth": 7 * d * L**2 + 3}
    shape = {"width": max(d, N, 4), "depth": 2 * d * L + 2} if compact else paper
    bound = Approximation(
        d, _targets(given, d), *map(parse_expression, (f"{N}^-{L}", f"2^-{N * L}"))
    )
    return _approximates(given, bound, shape, rounding)


def theorem_1_1(given: Given, *, several: bool = False) -> Claim:
    """With `several` outputs, this is Corollary 4.2."""
    d, _ = _cube(given)
    N, L = given.integer("N", 1, 2**20), given.integer("L", 1, 2**20)
    bound = _root_exponential(given, d, N, L, several=several)
    return _approximates(given, bound, _wide_and_deep(len(given.values["f"].polys), d, N, L))


def corollary_1_2(given: Given) -> Claim:
    """As w_f(r) <= mu r, Theorem 1.1's bound is at most this one."""
    d, _ = _cube(given)
    N, L = given.integer("N", 1, 2**20), given.integer("L", 1, 2**20)
    bound = replace(_root_exponential(given, d, N, L), lipschitz=given.expression("mu", 0)[0])
    return _approximates(given, bound, _wide_and_deep(1, d, N, L))


def corollary_1_3(given: Given) -> Claim:
    """The count is that of a dense network of Theorem 1.1's shape, biases included."""
    (d, _), W = _cube(given), given.integer("W", 1, 2**20)
    shape = _wide_and_deep(1, d, 2, W)
    shape["nonzero_parameters"] = (shape["width"] + 1) * (shape["width"] * shape["depth"] + 1)
    return _approximates(given, _root_exponential(given, d, 2, W), shape)


STATEMENTS: dict[str, Callable[[Given], Claim]] = {
    "floor-relu/lemma-3.1": lemma_3_1,
    "floor-relu/lemma-3.2": lemma_3_2,
    "floor-relu/proposition-2.2": proposition_2_2,
    "floor-relu/theorem-2.1": theorem_2_1,
    "floor-relu/theorem-1.1": theorem_1_1,
    "floor-relu/corollary-1.2": corollary_1_2,
    "floor-relu/corollary-1.3": corollary_1_3,
    "floor-relu/corollary-4.2": partial(theorem_1_1, several=True),
    "floor-relu/ceiling": partial(theorem_2_1, rounding="ceil"),
    "floor-relu/truncation": partial(theorem_2_1, rounding="trunc"),
    "floor-relu/vc-dimension": vc_dimension,
    "floor-relu/equation-3-as-printed": equation_3_as_printed,
}


def _extracts(count: int, index: str, wanted: str, network: str = "f") -> ForAll:
    inputs = (f"s/2^{count}", index[0])
    statement = for_all(
        f"forall s in 0..2^{count} - 1, {index}: {network}({', '.join(inputs)}) = {wanted}"
    )
    return replace(statement, witness=tuple(map(parse_expression, inputs)))


def _recipe(given: Given, *, nested: bool) -> Claim:
    require(given.text("variant") == "paper", "all is only available for variant=paper")
    return Claim((Recipe(nested),), scope="all-parameters")


def _blocks(given: Given) -> tuple[bool, int]:
    compact = given.choice("variant", "paper", "compact") == "compact"
    return compact, given.integer("N", 1, MOST_COMPACT_BLOCKS if compact else MOST_BLOCKS)


def _storable(N: int, exponent: int, word: int, *, compact: bool) -> int:
    """The number of bits, word * N^exponent, unless the weights that hold them are too long."""
    count = int(word * N**exponent)
    most = min(COMPACT_STORED_BITS if compact else STORED_BITS, 2**28 // N**2)
    need = f"{count:,}" if count <= 2**64 else f"{N}^{exponent}"
    require(
        count <= most, f"this needs weights of {need} bits; the limit with {N} blocks is {most:,}"
    )
    return count


def _nested(given: Given, *, stored: bool) -> tuple[int, Subject]:
    """For the claims about N^L bits. `stored` adds the layer that holds the string."""
    compact, N = _blocks(given)
    L = given.integer("L", 1, 1000)
    width, depth = (max(N, 4), 2 * L) if compact else (2 * N + 2, 7 * L - 3)
    shape = {"width": width, "depth": depth + stored}
    return _storable(N, L, 1, compact=compact), Subject(given.subject, FLOOR_RELU, shape, True)


def _with_free_bias(graph: Graph) -> Graph:
    """The first hidden node's bias becomes a new first input, which only that node reads."""
    require(graph.inputs == 1 < len(graph.nodes), "the network needs one input and a node")
    nodes = [
        node._replace(edges=tuple((parent + 1, w) for parent, w in node.edges))
        for node in graph.nodes[1:]
    ]
    nodes[0] = nodes[0]._replace(bias=ZERO, edges=((0, ONE), *nodes[0].edges))
    return Graph(2, (INPUT, INPUT, *nodes), tuple(index + 1 for index in graph.outputs))


def _cube(given: Given) -> tuple[int, bool]:
    d, variant = given.integer("d", 1, 64), given.choice("variant", "paper", "compact")
    given.choice("normalisation", "midpoint", "paper")
    given.text("f")  # parameters are recorded in the order read
    return d, variant == "compact"


def _targets(given: Given, d: int, *, several: bool = False) -> tuple[Expression, ...]:
    expressions, (polys, _) = given.expressions("f", d)
    require(several or len(polys) == 1, "f must be a single expression")
    continuous = given.terms.gates(polys).isdisjoint({"floor", "bits"})
    require(continuous, "f must be continuous on the cube, and floor makes jumps")
    require(
        given.terms.reachable(polys)[0] or all(f.is_constant for f in polys),
        "f is an irrational constant, so w_f is 0 and no rational network is that close to it",
    )
    return expressions


def _root_exponential(given: Given, d: int, N: int, L: int, several: bool = False) -> Approximation:
    rate = parse_expression(f"{N}^-sqrt({L})")
    return Approximation(d, _targets(given, d, several=several), rate, rate)


def _wide_and_deep(outputs: int, d: int, N: int, L: int) -> dict[str, int]:
    return {"width": outputs * max(d, 5 * N + 13), "depth": 64 * d * L + 3}


def _approximates(
    given: Given, bound: Approximation, shape: dict[str, int], rounding: str = "floor"
) -> Claim:
    count = len(given.values["f"].polys)
    subject = Subject(given.subject, ("relu", rounding), shape, True, "phi", count)
    return about(subject, bound, networks=given.graphs)
