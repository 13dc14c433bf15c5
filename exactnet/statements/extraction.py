"""Shen, Yang and Zhang: the claims about bit extraction.

A string of `count` bits is the integer S below 2^count, and enters a network as s = S / 2^count.
The network is fixed before S, which is a variable of the claim.
"""

import re

from gmpy2 import mpq, mpz

from ..claims.evidence import Condition, Evidence, Measured
from ..kernel.arithmetic.numbers import ONE, ZERO, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.facts import Range, equal, integers
from ..kernel.graph import INPUT, Graph
from ..kernel.terms import variable, variables
from .claim import Claim
from .given import Given
from .theorems import extraction_induction as extraction

FLOOR_RELU = ("relu", "floor")
MOST_BLOCKS, MOST_COMPACT_BLOCKS = 512, 256
# A compact extractor keeps the whole string at every level, so its proof grows faster.
STORED_BITS, COMPACT_STORED_BITS = 2**24, 2**22


def strings(count: int) -> Range:
    return integers(0, two_to(count) - 1)


class _Extraction(Claim):
    activations = FLOOR_RELU
    layered = True

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.compact = given.choice("variant", "paper", "compact") == "compact"
        self.blocks = given.integer("N", 1, MOST_COMPACT_BLOCKS if self.compact else MOST_BLOCKS)

    def storable(self, exponent: int, word: int = 1) -> int:
        """The number of bits, word * N^exponent, unless the weights that hold them are too long."""
        N, count = self.blocks, int(word * self.blocks**exponent)
        most = min(COMPACT_STORED_BITS if self.compact else STORED_BITS, 2**28 // N**2)
        need = f"{count:,}" if count <= 2**64 else f"{N}^{exponent}"
        require(
            count <= most,
            f"this needs weights of {need} bits; the limit with {N} blocks is {most:,}",
        )
        return count

    def shape(self) -> str:
        width, depth = self.limits["width"], self.limits["depth"]
        return f"this Floor-ReLU network, of width at most {width} and depth at most {depth},"

    def reads(self, graph: Graph, count: int, indices: int, unit: mpq = ONE) -> None:
        """The goal: on (s, n), the output is `unit` times the n-th of `indices` groups of bits."""
        width = count // indices
        number, index = variables(2)
        domain, inputs = [strings(count), integers(1, indices)], [number / two_to(count), index]
        (output,) = self.run(graph, domain, inputs)
        wanted = self.terms.bits(number, count - width * index, width) * unit
        self.goals.append(
            Condition("the output is the wanted bits", domain, [equal(output, wanted)], inputs)
        )


class BlockExtraction(_Extraction):
    """Lemma 3.1."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        N, J = self.blocks, given.integer("J", 1, STORED_BITS)
        self.length, self.count = J, self.storable(1, J)
        self.limits = (
            {"width": max(N, 2), "depth": 2} if self.compact else {"width": 2 * N, "depth": 4}
        )
        self.text = (
            f"For every string t of {N * J} bits and every n = 1..{N}, {self.shape()} maps "
            f"(0.t, n) to the n-th block of {J} bits of t, as a binary fraction."
        )

    def state(self, graph: Graph) -> None:
        self.reads(graph, self.count, self.blocks, two_to(-self.length))


class NestedExtraction(_Extraction):
    """The claims about N^L bits. `stored` adds the layer that holds the string."""

    def __init__(self, given: Given, *, stored: bool) -> None:
        super().__init__(given)
        N, L = self.blocks, given.integer("L", 1, 1000)
        self.levels, self.count = L, self.storable(L)
        width, depth = (max(N, 4), 2 * L) if self.compact else (2 * N + 2, 7 * L - 3)
        self.limits = {"width": width, "depth": depth + stored}


class BitExtraction(NestedExtraction):
    """Lemma 3.2."""

    def __init__(self, given: Given) -> None:
        super().__init__(given, stored=False)
        self.text = (
            f"For every string t of {self.count} bits and every m = 1..{self.count}, "
            f"{self.shape()} maps (0.t, m) to the m-th bit of t."
        )

    def state(self, graph: Graph) -> None:
        self.reads(graph, self.count, self.count)


class BitFitting(NestedExtraction):
    """Proposition 2.2."""

    def __init__(self, given: Given) -> None:
        super().__init__(given, stored=True)
        self.bits = given.text("bits")
        require(re.fullmatch("[01]+", self.bits), "bits must be a string of 0 and 1")
        require(
            len(self.bits) == self.count,
            f"bits has {len(self.bits)} digits, where N^L = {self.count} are needed",
        )
        self.number = mpq(mpz(self.bits, 2))
        self.text = (
            f"For every m = 1..{self.count}, {self.shape()} maps m to the m-th of the given bits."
        )

    def state(self, graph: Graph) -> None:
        domain = [integers(1, self.count)]
        (output,) = self.run(graph, domain)
        wanted = self.terms.bits(Poly.of(self.number), self.count - variable(0))
        self.goals.append(Condition("the output is the given bit", domain, [equal(output, wanted)]))


class Shattering(NestedExtraction):
    """The remark on VC-dimension. The bias that varies is that of the first hidden node."""

    def __init__(self, given: Given) -> None:
        super().__init__(given, stored=True)
        self.text = (
            f"For every string t of {self.count} bits, {self.shape()} with its first hidden "
            f"node's bias set to 0.t, maps each m = 1..{self.count} to the m-th bit of t. So it "
            f"shatters those points, and its architecture has VC-dimension at least {self.count}."
        )

    def state(self, graph: Graph) -> None:
        require(graph.inputs == 1 < len(graph.nodes), "the network needs one input and a node")
        # The bias becomes a new first input, which only that node reads.
        nodes = [
            node._replace(edges=tuple((parent + 1, w) for parent, w in node.edges))
            for node in graph.nodes[1:]
        ]
        nodes[0] = nodes[0]._replace(bias=ZERO, edges=((0, ONE), *nodes[0].edges))
        opened = Graph(2, (INPUT, INPUT, *nodes), tuple(index + 1 for index in graph.outputs))
        self.reads(opened, self.count, self.count)

    def confirm(self, evidence: Evidence) -> Measured:
        return super().confirm(evidence) | {"shattered_points": self.count}


class PrintedEquation(Claim):
    """Equation (3), as it is printed."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        N, J = given.integer("N", 1, 64), given.integer("J", 1, 4096)
        self.text = (
            f"For every string t of {N * J} bits, s = 0.t and n = 1..{N}, the n-th block of "
            f"J = {J} bits of t, as a binary fraction, is "
            "floor(2^(nJ) s) / 2^((n-1)J) - floor(2^((n-1)J) s)."
        )
        number, floor = variable(0), self.terms.floor
        s = number / two_to(N * J)
        for n in range(1, N + 1):
            printed = floor(s * two_to(n * J)) / two_to((n - 1) * J) - floor(
                s * two_to((n - 1) * J)
            )
            block = self.terms.bits(number, Poly.of((N - n) * J), J) / two_to(J)
            facts, inputs = [equal(printed, block)], [s, Poly.of(n)]
            self.goals.append(
                Condition("the formula gives the block", [strings(N * J)], facts, inputs)
            )


class Recipe(Claim):
    """Lemma 3.1 or 3.2 for all sizes."""

    scope = "all-parameters"

    def __init__(self, given: Given, *, nested: bool) -> None:
        super().__init__(given)
        require(given.text("variant") == "paper", "all is only available for variant=paper")
        self.nested = nested
        self.text = (
            "For all N and L, the paper's recipe gives a Floor-ReLU network of width at most 2N+2 "
            "and depth 7L-3 that maps (0.t, m) to the m-th bit of t, for every string t of N^L "
            "bits and every m = 1..N^L."
            if nested
            else "For all N and J, the paper's recipe gives a Floor-ReLU network of width 2N and "
            "depth 4 that maps (0.t, n) to the n-th block of J bits of t, for every string t of "
            "NJ bits and every n = 1..N."
        ) + " This proves the recipe; only an instance certificate proves a built network."

    def confirm(self, evidence: Evidence) -> Measured:
        extraction.check_steps(evidence.theory, nested=self.nested)
        evidence.cite(extraction.NAME)
        return {}


def lemma_3_1(given: Given) -> Claim:
    return Recipe(given, nested=False) if given.is_all("N", "J") else BlockExtraction(given)


def lemma_3_2(given: Given) -> Claim:
    return Recipe(given, nested=True) if given.is_all("N", "L") else BitExtraction(given)
