"""Shen, Yang and Zhang: Floor-ReLU networks."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from ...claims.goals import Goals
from ...constructions.extraction import block_graph_for, extractor_graph_for, fitting_graph_for
from ...kernel.arithmetic.numbers import two_to
from ...kernel.errors import Rejected
from ...kernel.graph import Graph
from ...prover.proof.certificate import Proof
from ...prover.verdict import refute_at
from ...reader.numbers import parse_number
from ...statements.floor_relu import STORED_BITS
from ...statements.theorems.extraction_induction import Recipe
from ..entry import Attempt, Default, Entry, Method, Values, inputs_of, method
from .approximation import Approximator
from .extraction import prove_blocks, prove_nested
from .recipe import prove_recipe


def _extraction(
    build: Callable[[Values], Graph], tactic: Callable[[Goals, Proof, Values], str]
) -> Method:
    def prove(goals: Goals, proof: Proof, values: Values) -> str:
        if isinstance(goals.cited, Recipe):
            return prove_recipe(goals.cited, proof)
        return tactic(goals, proof, values)

    return method(lambda given: build(given.values), prove)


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


def _approximate(attempt: Attempt, *, root_exponential: bool) -> str:
    goals, values = attempt.goals, attempt.given.values
    approximator = Approximator(goals, attempt.proof, values, root_exponential=root_exponential)
    return approximator.prove(attempt.take(attempt.network or approximator.graph()))


def _refute_equation(goals: Goals, proof: Proof, values: Values) -> str:
    """At s = 1/2 the first block is 1/2, and the printed formula gives 2^(J-1)."""
    return refute_at(goals, proof, [two_to(values["N"] * values["J"] - 1)])


def _approximation(name: str, summary: str, f: str = "sin(3*x1)", **sizes: Default) -> Entry:
    defaults = {
        "f": f,
        "d": inputs_of("f"),
        **sizes,
        "variant": "paper",
        "normalisation": "midpoint",
    }
    root_exponential = name not in ("theorem-2.1", "ceiling", "truncation")
    prove = partial(_approximate, root_exponential=root_exponential)
    return Entry(f"floor-relu/{name}", summary, defaults, prove)


_NESTED = {"N": "2", "L": "3", "variant": "paper"}
ENTRIES = [
    Entry(
        "floor-relu/lemma-3.1",
        "Width 2N and depth 4 extract any one of N blocks of J bits.",
        {"N": "3", "J": "4", "variant": "paper"},
        _extraction(block_graph_for, prove_blocks),
        takes_all=("N", "J"),
    ),
    Entry(
        "floor-relu/lemma-3.2",
        "Width 2N+2 and depth 7L-3 extract any one of N^L bits.",
        {**_NESTED, "L": "8"},
        _extraction(extractor_graph_for, prove_nested),
        takes_all=("N", "L"),
    ),
    Entry(
        "floor-relu/proposition-2.2",
        "Width 2N+2 and depth 7L-2 fit any N^L given bits.",
        {**_NESTED, "bits": _thue_morse},
        _extraction(fitting_graph_for, prove_nested),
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
        N="3",
        L="6",
    ),
    _approximation(
        "corollary-1.2",
        "For a Lipschitz f, that error is at most 3 mu sqrt(d) N^-sqrt(L).",
        "sin(x1)",
        mu="1",
        N="3",
        L="6",
    ),
    _approximation("corollary-1.3", "O(W) nonzero parameters give the rate 2^-sqrt(W).", W="12"),
    _approximation(
        "corollary-4.2", "Theorem 1.1 for several outputs at once.", "x1^2; 1-x1", N="3", L="6"
    ),
    _approximation("ceiling", "Theorem 2.1 with ceiling in place of floor.", N="2", L="3"),
    _approximation("truncation", "Theorem 2.1 with truncation in place of floor.", N="2", L="3"),
    Entry(
        "floor-relu/vc-dimension",
        "Varying one bias shatters N^L points.",
        _NESTED,
        _extraction(fitting_graph_for, prove_nested),
    ),
    Entry(
        "floor-relu/equation-3-as-printed",
        "Equation (3), which divides by 2^((n-1)J) where 2^J is needed.",
        {"N": "2", "J": "3"},
        method(lambda _: None, _refute_equation),
        erratum=True,
    ),
]
