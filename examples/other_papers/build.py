"""Networks from other papers. Run this to write the files that lemmas.claims reads.

Each construction takes a builder and some of its signals, so that they compose like functions.
"""

from fractions import Fraction
from pathlib import Path

import exactnet as en

HALF = Fraction(1, 2)


def tent(b, t):
    return 2 * b.relu(t) - 4 * b.relu(t - HALF) + 2 * b.relu(t - 1)


def square(b, x, levels, tooth=tent):
    """Yarotsky (2017): x less its sawtooths interpolates x^2 at the multiples of 2^-levels."""
    total = t = x
    for level in range(1, levels + 1):
        t = tooth(b, t)
        total -= t / 4**level
    return total


def product(b, x, y, levels, squarer=square):
    """On [0,1]^2, from xy = 2 ((x + y)/2)^2 - x^2/2 - y^2/2."""
    both, first, second = (squarer(b, z, levels) for z in ((x + y) / 2, x, y))
    return 2 * both - first / 2 - second / 2


def mult(b, x, y, levels):
    """After Schmidt-Hieber (2020): a product in [0,1], from approximants of t (1 - t)."""

    def bump(t):
        total = 0
        for k in range(1, levels + 2):
            t = b.relu(t / 2) - b.relu(t - Fraction(2, 4**k))
            total += t
        return total

    value = b.relu(bump((x - y + 1) / 2) + (x + y) / 2 - bump((x + y) / 2) - Fraction(1, 4))
    return 1 - b.relu(1 - value)


def tree(combine, values):
    """Combine the values in pairs, until one is left."""
    while len(values) > 1:
        pairs = zip(values[::2], values[1::2], strict=False)
        values = [*(combine(x, y) for x, y in pairs), *values[len(values) // 2 * 2 :]]
    return values[0]


def maximum(b, values):
    """Arora, Basu, Mianjy and Mukherjee (2018): four ReLUs give the larger of two numbers."""

    def larger(x, y):
        return (b.relu(x + y) - b.relu(-x - y) + b.relu(x - y) + b.relu(y - x)) / 2

    return tree(larger, values)


def batcher(count):
    """The comparators of Batcher's (1968) odd-even merge sort."""
    size = 1
    while size < count:
        gap = size
        while gap:
            for start in range(gap % size, count - gap, 2 * gap):
                for i in range(start, min(start + gap, count - gap)):
                    if i // (2 * size) == (i + gap) // (2 * size):
                        yield i, i + gap
            gap //= 2
        size *= 2


def sort(b, values, comparators):
    values = list(values)
    for i, j in comparators:
        excess = b.relu(values[i] - values[j])
        values[i], values[j] = values[i] - excess, values[j] + excess
    return values


def ramp(b, t):
    return b.relu(t + 1) - b.relu(t)


def digits(b, x, count, base=2, gap=1, step=ramp):
    """The digits of x, if it is not within `gap` of a unit below a multiple of base^-count."""
    found = []
    for place in range(count):
        width = Fraction(gap) / base ** (count - place)
        found.append(sum(step(b, (x - Fraction(k, base)) / width) for k in range(1, base)))
        x = base * x - found[-1]
    return found


def hat(b, t):
    return b.relu(t + 1) - 2 * b.relu(t) + b.relu(t - 1)


def selected(b, values, index, most=1):
    """The value with this index, counted from 1, among some in [0, most]."""
    return sum(b.relu(v + most * (hat(b, index - i) - 1)) for i, v in enumerate(values, 1))


def iterated(step, value, count):
    for _ in range(count):
        value = step(value)
    return value


def network(inputs, construction):
    b = en.Builder(inputs)
    outputs = construction(b, *b.inputs)
    return b.build(*outputs) if isinstance(outputs, list) else b.build(outputs)


NETWORKS = {
    "square": (1, lambda b, x: square(b, x, 20)),
    "teeth": (1, lambda b, x: iterated(lambda t: tent(b, t), x, 20)),
    "mult": (4, lambda b, *x: tree(lambda p, q: mult(b, p, q, 8), x)),
    "maximum": (16, lambda b, *x: maximum(b, x)),
    "sorter": (8, lambda b, *x: sort(b, x, batcher(8))),
    "extractor": (2, lambda b, x, m: selected(b, digits(b, x, 16), m)),
    "polar": (1, lambda b, x: iterated(lambda y: b.polynomial(y, [0, "3/2", 0, "-1/2"]), x, 40)),
}

if __name__ == "__main__":
    for name, recipe in NETWORKS.items():
        network(*recipe).save(Path(__file__).with_name(f"{name}.json"))
