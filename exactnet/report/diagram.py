"""A small network as an SVG drawing, layer by layer from left to right."""

from collections import Counter
from html import escape

from gmpy2 import mpq

from ..kernel.graph import ACTIVATIONS, Graph
from .numbers import decimal, short_exact

SYMBOLS = {
    **{name: (name[:4], name) for name in ACTIVATIONS},
    "relu": ("σ", "a ReLU"),
    "floor": ("⌊⌋", "a floor"),
    "ceil": ("⌈⌉", "a ceiling"),
    "trunc": ("T", "a truncation"),
    "rational": ("R", "a rational activation"),
    "product": ("×", "a product"),
    "identity": ("Σ", "a weighted sum"),
}
_MOST_COLUMNS, _MOST_ROWS, _MOST_EDGES, _MOST_LABELLED = 22, 10, 160, 10
_RADIUS, _ROW = 12, 46
_POSITIVE, _NEGATIVE = "#1f6fc4", "#c8412b"


def _columns(graph: Graph) -> list[int]:
    """Unlike a node's level, its column also counts identity nodes."""
    columns = [0] * graph.inputs
    for node in graph.nodes[graph.inputs :]:
        columns.append(1 + max((columns[parent] for parent, _ in node.edges), default=0))
    return columns


def _edge_count(graph: Graph) -> int:
    return sum(len(node.edges) for node in graph.nodes)


def is_small(graph: Graph) -> bool:
    if _edge_count(graph) > _MOST_EDGES:
        return False
    heights = Counter(_columns(graph))
    return len(heights) <= _MOST_COLUMNS and max(heights.values()) <= _MOST_ROWS


def caption(subject: str, graph: Graph) -> str:
    gates = [
        f"{sign} is {name}" for gate, (sign, name) in SYMBOLS.items() if gate in graph.activations
    ]
    text = f"{subject}, read from left to right{': ' if gates else ''}{', '.join(gates)}. "
    text += "Solid blue edges have positive weights, and dashed red ones negative weights."
    if _edge_count(graph) <= _MOST_LABELLED:
        text += " Weights are written on the edges, and biases under the nodes."
    return text


def diagram(graph: Graph) -> bytes:
    columns, labelled = _columns(graph), _edge_count(graph) <= _MOST_LABELLED
    heights, seen = Counter(columns), Counter[int]()
    step, row = (110, 74) if labelled else (max(38, min(90, 760 // len(heights))), _ROW)
    width, height = step * (len(heights) - 1) + 60, row * max(heights.values()) + 40
    places = []
    for column in columns:
        places.append(
            (30 + step * column, (height + row * (2 * seen[column] + 1 - heights[column])) // 2)
        )
        seen[column] += 1

    edges, nodes = [], []
    for index, node in enumerate(graph.nodes):
        x, y = places[index]
        for parent, weight in node.edges:
            u, v = places[parent]
            # An edge that skips a layer bows, to pass clear of the nodes between.
            bow = 0 if columns[index] - columns[parent] == 1 else 44 if v + y > height else -44
            look = f'"{_POSITIVE}"' if weight > 0 else f'"{_NEGATIVE}" stroke-dasharray="4 2"'
            if weight:
                path = f"M{u} {v}Q{(u + x) // 2} {(v + y) // 2 + bow} {x} {y}"
                edges.append(f'<path d="{path}" fill="none" stroke={look} opacity=".7"/>')
            if weight and labelled:
                at = (3 * u + 2 * x) // 5, (3 * v + 2 * y) // 5 + bow // 2
                nodes.append(_text(*at, _short(weight), halo=True))
        is_input = index < graph.inputs
        name = f"x{index + 1}" if graph.inputs > 1 else "x"
        fill = "#e4e8ec" if is_input or index in graph.outputs else "#fff"
        nodes.append(f'<circle cx="{x}" cy="{y}" r="{_RADIUS}" fill="{fill}" stroke="#22272e"/>')
        sign = name if is_input else SYMBOLS.get(node.activation, (node.activation,))[0]
        nodes.append(_text(x, y - 20 if len(sign) > 3 else y, sign, halo=len(sign) > 3))
        if node.bias and labelled:
            nodes.append(_text(x, y + 2 * _RADIUS, _short(node.bias), halo=True))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" '
            'text-anchor="middle">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *edges,
            *nodes,
            "</svg>\n",
        ]
    ).encode()


def _short(value: mpq) -> str:
    exact = short_exact(value)
    return exact if exact and len(exact) <= 7 else f"≈{decimal(value, 'nearest', 3)}"


def _text(x: int, y: int, text: str, *, halo: bool = False) -> str:
    """A halo clears the edge around a weight, or else its dashes would read as a minus sign."""
    half = 4 * len(text) + 3
    clearing = f'<rect x="{x - half}" y="{y - 7}" width="{2 * half}" height="14" fill="#fff"/>'
    return f'{clearing * halo}<text x="{x}" y="{y + 4}">{escape(text.replace("-", "−"))}</text>'
