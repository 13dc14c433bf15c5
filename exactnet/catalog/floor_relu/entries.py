"""Shen, Yang and Zhang: Floor-ReLU networks."""

from collections.abc import Mapping
from contextlib import suppress

from ...claims.literals import parse_number
from ...constructions.extraction import block_graph, extractor_graph, fitting_graph
from ...kernel.arithmetic.numbers import ZERO
from ...kernel.errors import Rejected
from ...kernel.graph import Graph
from ...prover.general import refute_at
from ...prover.proof import Proof
from ...statements.approximation import Approximation
from ...statements.extraction import STORED_BITS, PrintedEquation, Recipe
from ..entry import Default, Entry, Method, inputs_of, method, take_network
from .approximation import Approximator
from .extraction import prove_blocks, prove_nested
from .recipe import prove_recipe


def _or_recipe(instance: Method) -> Method:
    recipe = method(lambda _: None, prove_recipe)
    return lambda claim, *rest: (recipe if isinstance(claim, Recipe) else instance)(claim, *rest)


def _thue_morse(known: Mapping[str, str]) -> str:
    """A default string with no period. If N or L is bad, the statement says so first."""
    with suppress(Rejected):
        N, L = (int(parse_number(known[name])) for name in ("N", "L"))
        if N >= 1 and 1 <= L <= 1000 and L * (N.bit_length() - 1) <= 24 and N**L <= STORED_BITS:
            bits = "0"
            while len(bits) < N**L:
                bits += bits.translate(str.maketrans("01", "10"))
            return bits[: N**L]
    return "0"


def _approximate(claim: Approximation, proof: Proof, network: Graph | None) -> str:
    approximator = Approximator(claim, proof)
    take_network(claim, proof, network or approximator.graph())
    return approximator.prove()


def _refute_equation(claim: PrintedEquation, proof: Proof) -> str:
    """At s = 1/2 the first block is 1/2, and the printed formula gives 2^(J-1)."""
    return refute_at(claim, proof, [(claim.goals[0].domain[0].high + 1) / 2])


def _approximation(name: str, summary: str, f: str = "sin(3*x1)", **sizes: Default) -> Entry:
    defaults = {
        "f": f,
        "d": inputs_of("f"),
        **sizes,
        "variant": "paper",
        "normalisation": "midpoint",
    }
    return Entry(f"floor-relu/{name}", summary, defaults, _approximate)


_NESTED = {"N": "2", "L": "3", "variant": "paper"}
ENTRIES = [
    Entry(
        "floor-relu/lemma-3.1",
        "Width 2N and depth 4 extract any one of N blocks of J bits.",
        {"N": "3", "J": "4", "variant": "paper"},
        _or_recipe(
            method(lambda c: block_graph(c.blocks, c.length, compact=c.compact), prove_blocks)
        ),
        takes_all=("N", "J"),
    ),
    Entry(
        "floor-relu/lemma-3.2",
        "Width 2N+2 and depth 7L-3 extract any one of N^L bits.",
        {**_NESTED, "L": "8"},
        _or_recipe(
            method(lambda c: extractor_graph(c.blocks, c.levels, compact=c.compact), prove_nested)
        ),
        takes_all=("N", "L"),
    ),
    Entry(
        "floor-relu/proposition-2.2",
        "Width 2N+2 and depth 7L-2 fit any N^L given bits.",
        {**_NESTED, "bits": _thue_morse},
        method(
            lambda c: fitting_graph(c.blocks, c.levels, c.number, compact=c.compact), prove_nested
        ),
    ),
    _approximation(
        "theorem-2.1",
        "Width 2N^2+5N and depth 7dL^2+3 approximate f on a grid of N^(dL) cells.",
        N="2",
        L="3",
    ),
    _approximation(
        "theorem-1.1",
        "Width 5N+13 and depth 64dL+3 approximate f at the rate N^-sqrt(L).",
        N="2",
        L="3",
    ),
    _approximation(
        "corollary-1.2",
        "For a Lipschitz f, that error is at most 3 mu sqrt(d) N^-sqrt(L).",
        "sin(x1)",
        mu="1",
        N="2",
        L="3",
    ),
    _approximation("corollary-1.3", "O(W) nonzero parameters give the rate 2^-sqrt(W).", W="3"),
    _approximation(
        "corollary-4.2", "Theorem 1.1 for several outputs at once.", "x1^2; 1-x1", N="2", L="3"
    ),
    _approximation("ceiling", "Theorem 2.1 with ceiling in place of floor.", N="2", L="3"),
    _approximation("truncation", "Theorem 2.1 with truncation in place of floor.", N="2", L="3"),
    Entry(
        "floor-relu/vc-dimension",
        "Varying one bias shatters N^L points.",
        _NESTED,
        method(lambda c: fitting_graph(c.blocks, c.levels, ZERO, compact=c.compact), prove_nested),
    ),
    Entry(
        "floor-relu/equation-3-as-printed",
        "Equation (3), which divides by 2^((n-1)J) where 2^J is needed.",
        {"N": "2", "J": "3"},
        method(lambda _: None, _refute_equation),
        erratum=True,
    ),
]
