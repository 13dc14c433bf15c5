"""Claims about deep networks from other papers, against z3."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from importlib.util import find_spec
from itertools import pairwise
from typing import Any, NamedTuple

import exactnet as en
from examples.other_papers import build

from .timing import Row, require_agreement, timed

_PATIENCE_MS = 30_000


class Family(NamedTuple):
    """One claim at several sizes. `failure` gives z3 the conditions under which it is false."""

    work: str
    sizes: Sequence[int]
    network: Callable[[int], en.Network]
    claim: Callable[[int], str]
    failure: Callable[[Any, int, Callable[[list[Any]], list[Any]]], list[Any]]


def _square_fails(z3: Any, levels: int, f: Callable[[list[Any]], list[Any]]) -> list[Any]:
    x = z3.Real("x")
    error = f([x])[0] - x * x
    return [x >= 0, x <= 1, z3.Or(error < 0, error * 4 ** (levels + 1) > 1)]


def _product_fails(z3: Any, levels: int, f: Callable[[list[Any]], list[Any]]) -> list[Any]:
    x, y = z3.Reals("x y")
    error = (f([x, y])[0] - x * y) * 2 ** (2 * levels + 1)
    return [x >= 0, x <= 1, y >= 0, y <= 1, z3.Or(error < -1, error > 1)]


def _maximum_fails(z3: Any, count: int, f: Callable[[list[Any]], list[Any]]) -> list[Any]:
    xs = z3.RealVector("x", count)
    (value,) = f(xs)
    return [z3.Or(*(value < x for x in xs), z3.And(*(value > x for x in xs)))]


def _extraction_fails(z3: Any, count: int, f: Callable[[list[Any]], list[Any]]) -> list[Any]:
    bits, index = [z3.If(b, z3.RealVal(1), 0) for b in z3.BoolVector("b", count)], z3.Real("m")
    (value,) = f([reduce(lambda rest, bit: (bit + rest) / 2, bits[::-1], 0), index])
    return [z3.Or(*(z3.And(index == m, value != bit) for m, bit in enumerate(bits, 1)))]


def _order_fails(z3: Any, count: int, f: Callable[[list[Any]], list[Any]]) -> list[Any]:
    outputs = f(z3.RealVector("x", count))
    return [z3.Or(*(a > b for a, b in pairwise(outputs)))]


FAMILIES = [
    Family(
        "Squarer of {} levels",
        (10, 300),
        lambda n: build.network(1, lambda b, x: build.square(b, x, n)),
        lambda n: f"forall x in [0,1]: 0 <= f(x) - x^2 <= 4^-{n + 1}",
        _square_fails,
    ),
    Family(
        "Product of two, {} levels",
        (4, 60),
        lambda n: build.network(2, lambda b, x, y: build.product(b, x, y, n)),
        lambda n: f"forall x, y in [0,1]: abs(f(x, y) - x*y) <= 2^-{2 * n + 1}",
        _product_fails,
    ),
    Family(
        "Maximum on R^{}",
        (64, 256),
        lambda n: build.network(n, lambda b, *x: build.maximum(b, x)),
        lambda n: f"forall x in R^{n}: f(x) = max(x)",
        _maximum_fails,
    ),
    Family(
        "ReLU extraction of {} bits",
        (8, 32, 256),
        lambda n: build.network(2, lambda b, x, m: build.selected(b, build.digits(b, x, n), m)),
        lambda n: f"forall s in 0..2^{n}-1, m in 1..{n}: f(s/2^{n}, m) = bit(s, {n} - m)",
        _extraction_fails,
    ),
    Family(
        "Sorter of {} is ordered",
        (16, 24, 32),
        lambda n: build.network(n, lambda b, *x: build.sort(b, x, build.batcher(n))),
        lambda n: f"forall x in R^{n}, i in 1..{n - 1}: f(x)[i] <= f(x)[i+1]",
        _order_fails,
    ),
]


def _z3_proves(family: Family, size: int, network: en.Network, *, by_terms: bool) -> bool:
    """A ReLU is an if-then-else term, or else two inequalities and a disjunction."""
    import z3

    solver = z3.Solver()
    solver.set(timeout=_PATIENCE_MS)

    def f(inputs: list[Any]) -> list[Any]:
        values = list(inputs)
        for node in network.flat.nodes[len(values) :]:
            parts = [z3.RealVal(str(weight)) * values[parent] for parent, weight in node.edges]
            z = value = z3.Sum(z3.RealVal(str(node.bias)), *parts)
            if node.activation == "relu" and by_terms:
                value = z3.If(z > 0, z, 0)
            elif node.activation == "relu":
                value = z3.FreshReal()
                solver.add(value >= 0, value >= z, z3.Or(value <= 0, value <= z))
            values.append(value)
        return [values[index] for index in network.flat.outputs]

    solver.add(*family.failure(z3, size, f))
    outcome = solver.check()
    require_agreement(outcome != z3.sat, family.work.format(size))
    return bool(outcome == z3.unsat)


def deep_networks() -> Iterator[Row]:
    for family in FAMILIES:
        note = "" if find_spec("z3") else "skipped: not installed"
        for size in family.sizes:
            work, network = family.work.format(size), family.network(size)
            ours, result = timed(partial(en.prove, family.claim(size), f=network))
            require_agreement(result.verdict == "proved", work)
            times = {}
            for name, by_terms in (
                (("if-then-else", True), ("disjunctions", False)) if not note else ()
            ):
                time, is_done = timed(partial(_z3_proves, family, size, network, by_terms=by_terms))
                times |= {name: time} if is_done else {}
            best = min(times, key=times.__getitem__, default=note or "no answer within 30 s")
            yield Row(work, "z3", ours, times.get(best), best)
            note = note or ("" if times else "not run, as a smaller size failed")
