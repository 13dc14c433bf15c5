"""Redraw the papers' figures, with certified errors in the captions.

    python examples/figures.py [FOLDER]

Telgarsky's paper does not give its fitted coefficients, so each caption says what stands in for
them. Every fit is rounded to exact numbers first, and its error is then certified as it stands.
"""

import math
import os
import sys
import textwrap
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from pathlib import Path

# Only files are written. Jupyter sets this to a backend that matplotlib may not be able to load.
os.environ["MPLBACKEND"] = "svg"

import networkx as nx
import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.polynomial import Polynomial

import exactnet as en
from exactnet.constructions import cell_index, sawtooth
from exactnet.report.drawing import COLOURS
from exactnet.report.numbers import decimal

STYLE = {
    "font.size": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "exactnet",
}
DEGREE = 9
X, ONE = Polynomial([0, 1]), Polynomial([1])
TARGET = {"color": COLOURS["target"], "ls": "--", "lw": 1.1, "zorder": 3}
FITS = {"rational": "approximant", "polynomial": "error", "ReLU network": "bound"}
Function = Callable[[np.ndarray], np.ndarray]


def quotient(p: Polynomial, q: Polynomial = ONE) -> en.Network:
    """One node that computes p/q. A float coefficient stands for its exact binary value."""
    top, bottom = ([Fraction(c) for c in part.coef] for part in (p, q))
    graph = nx.DiGraph([("x", "y", {"weight": 1})])
    graph.add_node("y", activation="rational", bias=0, numerator=top, denominator=bottom)
    return en.Network(graph, inputs=["x"], outputs=["y"])


def least_squares(f: Function, low: float, high: float, q: Polynomial = ONE) -> en.Network:
    """The best p/q with this denominator, for a numerator of the paper's degree."""
    x = np.linspace(low, high, 2001)
    return quotient(Polynomial.fit(x, f(x) * q(x), DEGREE, w=1 / q(x)).convert(), q)


def newman(r: int) -> Polynomial:
    return math.prod((X + math.exp(-i / math.sqrt(r)) for i in range(1, r)), start=ONE)


def error(network: en.Network, *parts: tuple[object, str]) -> str:
    """A certified upper bound on the error, over several pairs of a target and its domain."""
    results = [en.error(network, target, domain, tolerance="1e-4") for target, domain in parts]
    for result in results:
        if result.verdict != "proved":
            sys.exit(f"not certified: {result.statement} ({result.reason})")
    return decimal(max(result.measured["sup_error"].upper for result in results), "up", 3)


def draw(axes: Axes, network: en.Network, low: int, high: int, **look: object) -> None:
    places = [low + Fraction((high - low) * i, 512) for i in range(513)]
    axes.plot(places, [float(y) for y in network.evaluate_many(places)], **look)


def compare(axes: Axes, fits: list[en.Network], low: int, *parts: tuple[object, str]) -> str:
    """Draw the fits on [low, 1], and return their certified errors."""
    errors = []
    for (name, role), network in zip(FITS.items(), fits, strict=False):
        draw(axes, network, low, 1, label=name, color=COLOURS[role], lw=1.4)
        errors.append(f"{name} {error(network, *parts)}")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0)
    return ", ".join(errors)


def jump(axes: Axes, x: float, left: float, right: float) -> None:
    """The function takes its right-hand value."""
    for y, fill in ((left, "white"), (right, COLOURS["target"])):
        axes.plot(x, y, "o", ms=4.5, mec=COLOURS["target"], mfc=fill, zorder=4)


def spike_network() -> en.Network:
    """Two hidden layers of three: the lower of a steep ramp and four chords of 1/x."""
    knots = [Fraction(n, 20) for n in (5, 7, 10, 14, 20)]
    slopes = [-1 / (a * b) for a, b in pairwise(knots)]
    start, bends = Fraction(6, 25), [b - a for a, b in pairwise(slopes)]
    first = [[1], [1], [1]], [-start, -knots[1], -knots[2]]
    chord_at_start = 4 + slopes[0] * (start - knots[0])
    second = (
        [[400, 0, 0], [400 - slopes[0], -bends[0], -bends[1]], [1, 0, 0]],
        [0, -chord_at_start, start - knots[3]],
    )
    return en.Network.from_layers([first, second, ([[1, -1, bends[2]]], None)])


def spike(axes: Axes) -> str:
    def target(x: np.ndarray) -> np.ndarray:
        return (x >= 0.25) / np.maximum(x, 0.25)

    right = np.linspace(0.25, 1, 100)
    axes.plot([-1, 0.25, np.nan, *right], [0, 0, np.nan, *1 / right], label="spike", **TARGET)
    jump(axes, 0.25, 0, 4)
    q = newman(DEGREE)(X - 0.25) + newman(DEGREE)(0.25 - X)
    fits = [least_squares(target, -1, 1, q), least_squares(target, -1, 1), spike_network()]
    error(fits[0], ("0", "[-1,1]"))  # a pole, even inside the gap, would be refuted
    errors = compare(axes, fits, -1, ("0", "[-1,0.2]"), ("1/x", "[0.3,1]"))
    return (
        "The spike, 1/x on [1/4, 1] and 0 elsewhere. The polynomial and the numerator are fitted "
        "by least squares, over Newman's denominator moved to 1/4, which is certified to have no "
        "zero on [-1, 1]. The ReLU network is a ramp and four chords. The jump costs any "
        f"continuous function an error of 2. Outside (0.2, 0.3) the errors are at most: {errors}."
    )


def threshold(axes: Axes) -> str:
    axes.plot([-1, 0, np.nan, 0, 1], [0, 0, np.nan, 1, 1], label="threshold", **TARGET)
    jump(axes, 0, 0, 1)
    n = newman(DEGREE)
    fits = [quotient(n, n + n(-X)), least_squares(lambda x: (1 + np.sign(x)) / 2, -1, 1)]
    errors = compare(axes, fits, -1, ("0", "[-1,-0.07]"), ("1", "[0.07,1]"))
    return (
        "The threshold, with N(x) / (N(x) + N(-x)) for Newman's N at r = 9, and the least-squares "
        f"polynomial. The jump costs both 1/2. For |x| ≥ 0.07 the errors are at most: {errors}."
    )


def newman_polynomials(axes: Axes) -> str:
    tolerance = "1e-9"
    for r, role in zip((5, 9, 13), FITS.values(), strict=True):
        rounded = quotient(newman(r))
        exact = "*".join(f"(x + exp(-{i}/sqrt({r})))" for i in range(1, r))
        if en.error(rounded, exact, "[-1,1]", tolerance).verdict != "proved":
            sys.exit(f"not certified: the rounding of N at r = {r}")
        draw(axes, rounded, -1, 1, label=f"r = {r}", color=COLOURS[role], lw=1.4)
    axes.legend()
    return (
        "Newman's polynomials, with the product over i = 1..r-1. Their coefficients are "
        f"irrational. Each is certified to lie within {tolerance} of the polynomial that is drawn."
    )


def rational_tent() -> en.Network:
    """1 - A(2x - 1), where A is Newman's approximation of |x|."""
    n = newman(DEGREE)
    inner = en.Network.from_layers([([[2]], [-1])])
    outer = quotient(n + n(-X) - X * (n - n(-X)), n + n(-X))
    return en.compose(outer, inner)


def tents(axes: Axes, k: int) -> str:
    def target(x: np.ndarray) -> np.ndarray:
        return reduce(lambda t, _: 1 - abs(2 * t - 1), range(k), x)

    draw(axes, sawtooth(k), 0, 1, label="Δ" + "³" * (k == 3), **TARGET)
    fits = [reduce(en.compose, [rational_tent()] * k), least_squares(target, 0, 1)]
    return compare(axes, fits, 0, (sawtooth(k), "[0,1]"))


def tent(axes: Axes) -> str:
    return (
        "The tent map Δ, with 1 - A(2x - 1) for Newman's approximation A of |x| at r = 9, and the "
        f"least-squares polynomial. The errors are at most: {tents(axes, 1)}."
    )


def relu(axes: Axes) -> str:
    axes.plot([-1, 0, 1], [0, 0, 1], label="ReLU", **TARGET)
    n = newman(DEGREE)
    fits = [quotient(X * n, n + n(-X)), least_squares(lambda x: np.maximum(x, 0), -1, 1)]
    return (
        "The ReLU, with x N(x) / (N(x) + N(-x)) at r = 9, and the least-squares polynomial. The "
        f"errors are at most: {compare(axes, fits, -1, ('relu(x)', '[-1,1]'))}."
    )


def three_tents(axes: Axes) -> str:
    return (
        "The tent map composed three times, with Figure 4's rational function composed three "
        "times, and the least-squares polynomial of degree 9. The errors are at most: "
        f"{tents(axes, 3)}."
    )


def step_function(axes: Axes) -> str:
    colour = COLOURS["approximant"]
    for piece in cell_index(4).pieces(0, 1):
        ends, level = [float(piece.low), float(piece.high)], float(piece.intercept)
        axes.plot(ends, [level, level], color=colour)
        for x, closed in zip(ends, (piece.low_closed, piece.high_closed), strict=True):
            axes.plot(x, level, "o", mec=colour, mfc=colour if closed else "white")
    axes.set(xticks=np.linspace(0, 1, 5), yticks=range(4))
    return (
        "The step function that numbers the cells, for M = 4. A filled end belongs to its step. "
        "Its distance from min(floor(4x), 3) on [0, 1] is certified to be "
        f"{error(cell_index(4), ('min(floor(4*x), 3)', '[0,1]'))}."
    )


def cells(axes: Axes) -> str:
    steps = cell_index(4).pieces(0, 1)
    for across in steps:
        for up in steps:
            # Each cell is drawn a little small, so that its own edges can be told apart.
            x0, x1, y0, y1 = map(float, (across.low, across.high, up.low, up.high))
            x1, y1 = x1 - 0.018 * (not across.high_closed), y1 - 0.018 * (not up.high_closed)
            axes.fill_between([x0, x1], y0, y1, color="#e3eefa", lw=0)
            look = {"color": COLOURS["approximant"], "lw": 1.1}
            axes.plot([x0, x0, x1], [y1, y0, y0], **look)
            axes.plot([x1, x1], [y0, y1], ls="-" if across.high_closed else ":", **look)
            axes.plot([x0, x1], [y1, y1], ls="-" if up.high_closed else ":", **look)
            name = f"{across.intercept}, {up.intercept}"
            axes.text((x0 + x1) / 2, (y0 + y1) / 2, name, ha="center", va="center")
    axes.set(aspect="equal", xticks=np.linspace(0, 1, 5), yticks=np.linspace(0, 1, 5))
    result = en.check("floor-relu/theorem-2.1", f="x1*x2", N=2, L=2)
    return (
        "The cells for M = 4 and d = 2, with their indices. A cell holds its solid edges and not "
        "its dotted ones. Theorem 2.1's network is constant on each. For f = x1 x2 and N = L = 2 "
        f"the theorem is {result.verdict}, with an error of at most "
        f"{decimal(result.measured['sup_error'].upper, 'up', 3)}."
    )


def gate(axes: Axes) -> str:
    # relu(relu(x) - relu((x + δ - 1) / δ)), for δ = 1/8
    g = en.Network.from_layers([([[1], [8]], [0, -7]), ([[1, -1]], None)], ["relu", "relu"])
    draw(axes, g, -2, 2, color=COLOURS["approximant"])
    return (
        "The gate g of Lemma 3.1, for δ = 1/8. Its certified distance from x on [0, 1 - δ] is "
        f"{error(g, ('x', '[0,7/8]'))}, and from 0 on [-2, 0] and [1, 2] it is "
        f"{error(g, ('0', '[-2,0]'), ('0', '[1,2]'))}."
    )


FIGURES = {
    "rational-1-spike": spike,
    "rational-2-threshold": threshold,
    "rational-3-newman": newman_polynomials,
    "rational-4-tent": tent,
    "rational-5-relu": relu,
    "rational-6-three-tents": three_tents,
    "floor-relu-1-steps": step_function,
    "floor-relu-2-cells": cells,
    "floor-relu-5-gate": gate,
}


def redraw(folder: Path) -> Iterator[tuple[Path, str]]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, paint in FIGURES.items():
        with style.context(["default", STYLE]):
            figure = Figure((6.2, 4.8))
            caption = paint(figure.add_axes((0.09, 0.27, 0.88, 0.65)))
            figure.text(0.03, 0.19, textwrap.fill(caption, 88), va="top", size=9)
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
        yield folder / f"{name}.svg", caption


if __name__ == "__main__":
    for path, caption in redraw(Path(sys.argv[1] if len(sys.argv) > 1 else "figures")):
        print(f"{path}\n{textwrap.indent(textwrap.fill(caption, 76), '  ')}", flush=True)
