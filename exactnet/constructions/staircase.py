"""Floor-ReLU networks that hold one stored value on each cell of the unit cube."""

from collections.abc import Mapping, Sequence
from math import isqrt
from typing import Any, NamedTuple

from gmpy2 import mpq, mpz, pack

from ..errors import BadInput
from ..kernel import limits
from ..kernel.arithmetic.numbers import HALF, ZERO, floor, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.graph import Graph
from ..network.assembly import Assembly
from ..statements.floor_relu import COMPACT_STORED_BITS
from ..statements.theorems.grid import Grid
from .extraction import Stage, extract, relus, stages

MOST_STORED_BITS = 2**25
MOST_NODES = 300_000


class Layout(NamedTuple):
    """Theorem 2.1's sizes: N^(dL) cells, with a word of NL bits for each."""

    d: int
    N: int
    L: int
    compact: bool

    @staticmethod
    def of(values: Mapping[str, Any], *, root_exponential: bool = False) -> "Layout":
        """For a root-exponential rate, the sizes are those at which Theorem 2.1 gives it."""
        N, L = values.get("N", 2), values.get("L") or values["W"]
        N, L = (isqrt(N) + 1, isqrt(4 * L) + 1) if root_exponential else (N, L)
        layout = Layout(values["d"], N, L, values["variant"] == "compact")
        layout._require_buildable()
        return layout

    @property
    def grid(self) -> Grid:
        return Grid(self.N**self.L, self.d)

    @property
    def word(self) -> int:
        return self.N * self.L

    @property
    def stages(self) -> list[Stage]:
        word = self.word if self.compact else 1
        return stages(self.N, self.d * self.L, compact=self.compact, word=word)

    def _require_buildable(self) -> None:
        d, N, L, _ = self
        if d * L * (N.bit_length() - 1) > 64 or N ** (d * L) > limits.CELLS:
            raise BadInput(
                f"this needs {N}^{d * L} cells, and weights of as many bits; "
                f"the limit is {limits.CELLS:,} cells"
            )
        bits = self.grid.cells * self.word
        most = min(COMPACT_STORED_BITS if self.compact else MOST_STORED_BITS, 2**28 // N**2)
        nodes = d * L * (N + 4) if self.compact else self.word * d * L * (5 * N + 13)
        if bits > most:
            raise BadInput(f"this stores {bits:,} bits; the limit with N = {N} is {most:,}")
        if nodes > MOST_NODES:
            raise BadInput(f"this needs about {nodes:,} nodes; the limit is {MOST_NODES:,}")


class Codes(NamedTuple):
    """Cell number i holds offset + scale * words[i]."""

    words: list[mpz]
    offset: mpq
    scale: mpq

    def values(self) -> list[mpq]:
        return [self.offset + self.scale * word for word in self.words]

    def strings(self, layout: Layout) -> list[tuple[mpq, mpq]]:
        """The stored integers, first cell first, each with the weight of what is read from it."""
        backwards = self.words[::-1]
        if layout.compact:
            return [(mpq(pack(backwards, layout.word)), mpq(1))]
        return [
            (mpq(pack([word >> place & 1 for word in backwards], 1)), two_to(place))
            for place in reversed(range(layout.word))
        ]


def quantised(samples: Sequence[mpq], low: mpq, span: mpq, bits: int, *, centred: bool) -> Codes:
    """Cut [low, low + span] into 2^bits bins. The top end goes in the last, so as not to wrap."""
    scale, top = span / two_to(bits), (mpz(1) << bits) - 1
    words = [max(min(floor((y - low) / scale), top), mpz(0)) if scale else mpz(0) for y in samples]
    return Codes(words, low + (scale * HALF if centred else ZERO), scale)


def cell_indices(net: Assembly, side: int, xs: Sequence[Poly]) -> list[Poly]:
    """Two layers: floor(side * x), except that x = 1 goes to the last cell."""
    gaps = [net.relu(side - 1 - side * x) for x in xs]
    return [net.node("floor", side - 1 - gap) for gap in gaps]


def staircase_graph(layout: Layout, tables: Sequence[Codes]) -> Graph:
    """One output for each table."""
    net, side = Assembly(layout.d), layout.grid.side
    indices = cell_indices(net, side, net.inputs)
    position = 1 + Poly.sum(index * side**i for i, index in enumerate(indices))
    read = _read_word if layout.compact else _read_digits
    return net.finish(*(t.offset + t.scale * read(net, layout, t, position) for t in tables))


def _read_word(net: Assembly, layout: Layout, table: Codes, position: Poly) -> Poly:
    ((number, _),), levels = table.strings(layout), layout.stages
    return extract(net, levels, Poly.of(number / two_to(levels[0].bits)), position)


def _read_digits(net: Assembly, layout: Layout, table: Codes, position: Poly) -> Poly:
    """L rounds of N bit extractors, beside which the position and the running sum are carried."""
    levels, strings = layout.stages, table.strings(layout)
    position, total = net.relu(position), Poly.of(0)
    for start in range(0, layout.word, layout.N):
        digits = []
        for number, weight in strings[start : start + layout.N]:
            s, m = relus(net, Poly.of(number / two_to(levels[0].bits)), position)
            digits.append((weight, extract(net, levels, s, m)))
        for _ in range(carried_layers(layout)):
            position, total = relus(net, position, total)
        position, total = relus(net, position, total + Poly.combination(digits))
    return total


def carried_layers(layout: Layout) -> int:
    """The depth of one bit extractor with its string."""
    return 7 * layout.d * layout.L - 2
