"""A stored network as a value in Coq, and the symbols for its outputs and its domain."""

import re
import textwrap
from dataclasses import replace
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.graph import Graph, Node
from ..errors import NotCovered
from .names import comment
from .syntax import Symbol, Text, Tree, applied, listed, literal, natural
from .values import Value, Vector
from .words import ACTIVATIONS, DOMAINS, FIRST, rational


class Network:
    def __init__(self, name: str, graph: Graph) -> None:
        self.name, self.graph = name, graph
        for activation in graph.activations - {"identity", "rational", "product", *ACTIVATIONS}:
            raise NotCovered(f"the activation {activation}")
        self.is_total = graph.activations.isdisjoint({"rational", *DOMAINS})
        own = Text(name)
        self.output = Symbol(
            lambda i, *x: applied("output", own, listed(x), i),
            1 + graph.inputs,
            FIRST,
            detail=self,
            meaning=f"output {name} (tl xs) (hd 0%nat ns)",
        )
        self.domain = Symbol(
            lambda *x: applied("defined", own, listed(x)),
            graph.inputs,
            is_predicate=True,
            detail=self,
            meaning=f"defined {name} xs",
        )

    def at(self, x: Vector) -> Value:
        outputs = Outputs(
            self.entry(x, natural(literal(i))) for i in range(1, len(self.graph.outputs) + 1)
        )
        outputs.source = Source(self, x)
        return outputs if outputs[1:] else outputs[0]

    def entry(self, x: Vector, index: Tree, shown: Text | None = None) -> Tree:
        """`shown` is the text of an index that is not a literal."""
        tree = self.output(index, *x)
        if index.parts and index.parts[0].kind == "Literal":
            shown = Text(index.parts[0].value[0])
        if x.text is None or shown is None:
            return tree
        return replace(tree, text=applied("output", Text(self.name), x.text, shown))

    def defined_at(self, x: Vector) -> Tree:
        return replace(self.domain(*x), text=x.text and applied("defined", Text(self.name), x.text))

    def size(self, kind: str) -> Tree:
        """The checker works it out from the weights."""
        return natural(Tree("Literal", value=(f"{kind} {self.name}", getattr(self.graph, kind))))

    @property
    def definition(self) -> str:
        graph = self.graph
        outputs = "; ".join(map(str, graph.outputs))
        head = f"Definition {self.name} := {{| inputs := {graph.inputs}; outputs := [{outputs}]%N;"
        nodes = ";\n".join(_wrapped(_node(node), "  ") for node in graph.nodes[graph.inputs :])
        return f"{comment(graph.digest)}\n{_wrapped(f'{head} nodes := [', '')}\n{nodes}] |}}."


class Source(NamedTuple):
    network: Network
    inputs: Vector


class Outputs(Vector):
    source: Source


def _node(node: Node) -> str:
    kind = node.activation.capitalize()
    if node.activation == "rational":
        top, bottom = ("; ".join(map(rational, p)) for p in (node.numerator, node.denominator))
        kind = f"(Rational [{top}]%Q [{bottom}]%Q)"
    edges = "; ".join(f"From {parent} {_argument(weight)}" for parent, weight in node.edges)
    return f"Node {kind} {_argument(node.bias)} [{edges}]"


def _argument(value: mpq) -> str:
    text = rational(value)
    return text if text.isalnum() else f"({text})"


def _wrapped(text: str, indent: str) -> str:
    """Lines break only after a semicolon."""
    lines = textwrap.fill(
        re.sub("(?<!;) ", "~", text),
        100,
        initial_indent=indent,
        subsequent_indent=f"{indent}    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines.replace("~", " ")
