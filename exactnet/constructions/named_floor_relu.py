"""Shen, Yang and Zhang's networks. `variant="compact"` gives our smaller ones."""

from collections.abc import Callable, Iterable
from itertools import product

from gmpy2 import mpq

from ..errors import BadInput, as_bad_input
from ..kernel.arithmetic.interval import Interval
from ..kernel.errors import require
from ..network.assembly import Assembly
from ..network.coerce import is_sequence, to_list, to_rational, to_rationals
from ..network.network import Network
from ..network.sympy_text import expression_text, is_sympy
from .arguments import stated
from .extraction import block_graph_for, extractor_graph_for, fitting_graph_for
from .staircase import Layout, cell_indices, quantised, staircase_graph


def block_extractor(N: int, J: int, variant: str = "paper") -> Network:
    """Lemma 3.1: (0.t, n) -> block n of t, for N blocks of J bits. Width 2N, depth 4.

    >>> print(block_extractor(3, 2)("45/64", 2))
    3/4
    """
    given, _ = stated("floor-relu/lemma-3.1", {"N": N, "J": J, "variant": variant})
    return Network.from_flat(block_graph_for(given.values))


def bit_extractor(N: int, L: int, variant: str = "paper") -> Network:
    """Lemma 3.2: (0.t, m) -> bit m of t, for N^L bits. Width 2N+1, depth 7L-3.

    >>> net = bit_extractor(3, 2)
    >>> print(*(net("357/512", m) for m in range(1, 10)))
    1 0 1 1 0 0 1 0 1
    """
    given, _ = stated("floor-relu/lemma-3.2", {"N": N, "L": L, "variant": variant})
    return Network.from_flat(extractor_graph_for(given.values))


def bit_fitter(bits: str, N: int, L: int, variant: str = "paper") -> Network:
    """Proposition 2.2: m -> the m-th of the N^L given bits. Width 2N+1, depth 7L-2.

    >>> print(*bit_fitter("0110", 2, 2).evaluate_many([1, 2, 3, 4]))
    0 1 1 0
    """
    given, _ = stated(
        "floor-relu/proposition-2.2", {"N": N, "L": L, "bits": bits, "variant": variant}
    )
    return Network.from_flat(fitting_graph_for(given.values))


def cell_index(cells: int) -> Network:
    """Theorem 2.1's step function: x -> min(floor(cells * x), cells - 1) on [0,1]. Depth 2.

    >>> print(*cell_index(4).evaluate_many([0, "1/4", "0.99", 1]))
    0 1 3 3
    """
    count = to_rational(cells)
    if count < 1 or count.denominator != 1:
        raise BadInput("cells must be a positive integer")
    net = Assembly(1)
    return Network.from_flat(net.finish(*cell_indices(net, int(count), net.inputs)))


def approximator(
    f: str | Callable[..., object] | Iterable[object],
    d: int,
    N: int,
    L: int,
    variant: str = "paper",
) -> Network:
    """Theorem 2.1: constant on each of the N^(dL) cells of [0,1]^d, near f at the lowest corner.

    Width max(d, 2N^2+N+2), depth 7dL^2-L+3. `f` is an expression, a function of d exact
    coordinates, or a table in which f[i1][i2]... is the value at (i1, i2, ...) / N^L.

    >>> print(approximator(lambda x: x * x, 1, 2, 3)("1/2"))
    2009/8192
    """
    sizes = {"d": d, "N": N, "L": L, "variant": variant, "normalisation": "midpoint"}
    f = expression_text(f) if is_sympy(f) else f
    given, _ = stated("floor-relu/theorem-2.1", {"f": f if isinstance(f, str) else 0, **sizes})
    layout = Layout.of(given.values)
    grid = layout.grid
    if isinstance(f, str):
        with as_bad_input():
            for fact in given.values["f"].needs:
                values = map(Interval.of, grid.corner_values(given.terms, fact.poly, 128))
                require(not any(map(fact.fails_on, values)), "f is undefined at a corner of a cell")
            values = map(
                Interval.of,
                grid.corner_values(given.terms, given.values["f"].polys[0], 128 + layout.word),
            )
            samples = [value.middle for value in values]
    elif callable(f):
        axis = [mpq(i, grid.side) for i in range(grid.side)]
        samples = [to_rational(f(*corner[::-1])) for corner in product(axis, repeat=grid.dimension)]
    else:
        samples = _by_cell_number(f, grid.side, grid.dimension)
    low, high = min(samples), max(samples)
    table = quantised(samples, low, high - low, layout.word, centred=True)
    return Network.from_flat(staircase_graph(layout, [table]))


def _by_cell_number(table: object, side: int, dimension: int) -> list[mpq]:
    """A nested table, flattened with its first index running fastest."""
    rows = to_list(table, "a table of samples")
    if len(rows) != side or any(is_sequence(row) != (dimension > 1) for row in rows):
        raise BadInput(f"the table needs {side} entries along each axis, nested one list for each")
    if dimension == 1:
        return list(to_rationals(table if hasattr(table, "dtype") else rows, "a table of samples"))
    inner = [_by_cell_number(row, side, dimension - 1) for row in rows]
    return [sample for column in zip(*inner, strict=True) for sample in column]
