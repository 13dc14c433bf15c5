"""A network as a Graphviz drawing, with exact numbers in its labels."""

import re

from ..kernel.arithmetic.numbers import write_number
from .network_file import Labelled

_HEAD = ["digraph network {", "  rankdir=LR;", "  node [shape=box, style=rounded];"]
_LINE = re.compile(r'  \d+( -> \d+)? \[label=("(\\.|[^"\\])*"( \+ )?)+(, peripheries=2)?\];')


def is_our_dot(data: bytes) -> bool:
    """Whether it has no line, and no attribute, of a kind that we do not write."""
    lines = data.decode(errors="replace").split("\n")
    return lines[:3] + lines[-2:] == [*_HEAD, "}", ""] and all(map(_LINE.fullmatch, lines[3:-2]))


def write_dot(network: Labelled) -> bytes:
    flat, outputs = network.flat, set(network.flat.outputs)
    lines = [*_HEAD]
    for index, (name, node) in enumerate(zip(network.names, flat.nodes, strict=True)):
        rows = [f"{name}: {node.activation}"]
        if node.bias:
            rows.append(f"bias {write_number(node.bias)}")
        for part, numbers in (("numerator", node.numerator), ("denominator", node.denominator)):
            if numbers:
                rows.append(f"{part} {', '.join(map(write_number, numbers))}")
        outline = ", peripheries=2" if index in outputs else ""
        lines.append(f"  {index} [label={_label(*rows)}{outline}];")
        # Not the attribute `weight`, which to Graphviz is a whole number that steers the layout.
        lines += [f"  {p} -> {index} [label={_label(write_number(w))}];" for p, w in node.edges]
    return "\n".join([*lines, "}\n"]).encode()


def _label(*rows: str) -> str:
    """Graphviz reads backslashes and character entities in a label, and limits a quoted part."""
    characters = "\n".join("".join(c if c.isprintable() else " " for c in row) for row in rows)
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
    parts = [characters[start : start + 2000] for start in range(0, len(characters), 2000)]
    return " + ".join(f'"{part.translate(escapes)}"' for part in parts)
