"""Constructions from the literature, written in a way that can be respelled at random."""

from fractions import Fraction as F
from functools import reduce
from random import Random

from gmpy2 import mpq

import exactnet as en
from exactnet.kernel.arithmetic.numbers import read_number, write_number
from exactnet.kernel.graph import Graph

HALF = F(1, 2)


class Speller(en.Builder):
    """With a seed, each ReLU is scaled, negated, doubled or fed through a carried value."""

    def __init__(self, inputs, seed=None):
        super().__init__(inputs)
        self.random = None if seed is None else Random(seed)

    def relu(self, z):
        plain, random = super().relu, self.random
        if random is None:
            return plain(z)
        scale, way = F(random.randint(1, 12), random.randint(1, 12)), random.randrange(8)
        if way == 0:
            return z + plain(-z * scale) / scale
        if way == 1:
            return plain(z * scale) / scale / 3 + plain(2 * z) / 3
        if way == 2:
            return plain(plain(z * scale) - plain(-z)) / scale
        if way == 3:
            plain(z + 1)  # a node that nothing reads
            return plain(plain(z) * scale) / scale
        return plain(z * scale) / scale


def network(inputs, recipe, seed=None):
    b = Speller(inputs, seed)
    outputs = recipe(b, *b.inputs)
    return b.build(*outputs) if isinstance(outputs, list) else b.build(outputs)


def tent(b, t, style="three"):
    if style == "abs":
        return 1 - b.abs(2 * t - 1)
    if style == "min":
        return b.relu(2 * t - b.relu(4 * t - 2))
    hat = 2 * b.relu(t) - 4 * b.relu(t - HALF)
    return hat + 2 * b.relu(t - 1) if style == "three" else hat


def teeth(b, t, levels, style="three"):
    return reduce(lambda value, _: tent(b, value, style), range(levels), t)


def square(b, x, levels, style="three", carried=False):
    """Yarotsky's. The error is in [0, 4^-(levels + 1)]."""
    total = t = x
    for level in range(1, levels + 1):
        t = tent(b, t, style)
        total = (b.relu(total) if carried else total) - t / 4**level
    return total


def square_in_base(b, x, base, levels):
    """The interpolant at the multiples of base^-levels, from sawtooths of `base` laps."""
    total = t = x
    for level in range(levels):
        gates = [b.relu(t - F(k, base)) for k in range(base)]
        bulge = t - gates[0] / base - sum(gates[1:]) * F(2, base)  # interpolates t - t^2
        total -= bulge / base ** (2 * level)
        t = base * (gates[0] + 2 * sum(gate * (-1) ** k for k, gate in enumerate(gates) if k))
    return total


def clip(b, z, low=0, high=1, nested=False):
    if nested:
        return high - b.relu(high - low - b.relu(z - low))
    return low + b.relu(z - low) - b.relu(z - high)


def product(b, x, y, levels, **style):
    """On [0,1]^2, within 2 * 4^-(levels + 1)."""
    both, first, second = (square(b, z, levels, **style) for z in ((x + y) / 2, x, y))
    return 2 * both - first / 2 - second / 2


def signed_product(b, x, y, levels, size=1):
    """Schwab and Zech's kind, on [-size, size]^2, within size^2 * 4^-(levels + 1)."""
    plus, minus = (square(b, b.abs(z) / (2 * size), levels) for z in (x + y, x - y))
    return (plus - minus) * size**2


def shifted_product(b, x, y, levels, size=1):
    """Lu, Shen, Yang and Zhang's, on [-size, size]^2, within 8 size^2 4^-(levels + 1)."""
    unit = product(b, (x + size) / (2 * size), (y + size) / (2 * size), levels)
    return 4 * size**2 * unit - size * (x + y) - size**2


def mult(b, x, y, levels):
    """Schmidt-Hieber's Mult_m, from approximants of t(1 - t). It is within 2^-levels."""

    def bump(t):
        total = 0
        for k in range(1, levels + 2):
            t = b.relu(t / 2) - b.relu(t - F(2, 4**k))
            total += t
        return total

    value = b.relu(bump((x - y + 1) / 2) + (x + y) / 2 - bump((x + y) / 2) - F(1, 4))
    return 1 - b.relu(1 - value)


def tree(combine, values):
    while len(values) > 1:
        pairs = zip(values[::2], values[1::2], strict=False)
        values = [*(combine(x, y) for x, y in pairs), *values[len(values) // 2 * 2 :]]
    return values[0]


def powers(b, x, count, levels, clipped=True):
    found = [x]
    for _ in range(count - 1):
        value = product(b, found[-1], x, levels)
        found.append(clip(b, value) if clipped else value)
    return found


def chebyshev(b, x, doublings, levels):
    for _ in range(doublings):
        x = 2 * square(b, b.abs(x), levels) - 1
    return x


def larger(b, x, y, wide=False):
    """Wide, it takes four ReLUs and no skip connection."""
    if wide:
        return (b.relu(x + y) - b.relu(-x - y) + b.relu(x - y) + b.relu(y - x)) / 2
    return y + b.relu(x - y)


def batcher(count):
    """The comparators of the odd-even merge sort."""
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


def bitonic(count):
    for size in (2**k for k in range(1, count.bit_length())):
        for gap in (size >> k for k in range(1, size.bit_length())):
            for i in range(count):
                if i ^ gap > i:
                    yield (i ^ gap, i) if i & size else (i, i ^ gap)


def bubble(count):
    return [(i, i + 1) for turn in range(count) for i in range(turn % 2, count - 1, 2)]


def sort(b, values, comparators, carried=False):
    values = list(values)
    for i, j in comparators:
        excess = b.relu(values[i] - values[j])
        values[i], values[j] = values[i] - excess, values[j] + excess
        if carried:
            values[i], values[j] = b.relu(values[i]), b.relu(values[j])
    return values


def ramp(b, t, edge, width, nested=False):
    """0 up to edge - width, and 1 from the edge on."""
    return clip(b, (t - edge) / width + 1, nested=nested)


def digits(b, x, count, base=2, nested=False, gap=1):
    """By ramps, for a multiple of base^-count, or up to 1 - gap of a step above one."""
    found = []
    for place in range(count):
        width = F(gap) / base ** (count - place)
        found.append(sum(ramp(b, x, F(k, base), width, nested) for k in range(1, base)))
        x = base * x - found[-1]
    return found


def floor_digits(b, x, count, base=2):
    found = []
    for _ in range(count):
        found.append(b.floor(base * x))
        x = base * x - found[-1]
    return found


def hat(b, t):
    return b.relu(t + 1) - 2 * b.relu(t) + b.relu(t - 1)


def selected(b, values, index, most=1):
    return sum(b.relu(v + most * (hat(b, index - i) - 1)) for i, v in enumerate(values, 1))


def in_base(values, base=2):
    return sum(value * base**place for place, value in enumerate(reversed(values)))


def trapezoid(b, t):
    """Yarotsky's: 1 on [-1,1], and 0 outside [-2,2]."""
    return b.relu(t + 2) - b.relu(t + 1) - b.relu(t - 1) + b.relu(t - 2)


def iterated(step, start, count):
    return reduce(lambda value, _: step(value), range(count), start)


def damaged(net, random, change):
    """With one weight or bias, chosen at random, larger by a relative `change`."""
    written = net.flat.write()
    _, bias, edges, *_ = node = random.choice(written["nodes"])
    edge = random.choice([*edges, None] if read_number(bias) else edges)
    holder = edge or node
    holder[1] = write_number(read_number(holder[1]) * (1 + mpq(change)))
    return en.Network.from_flat(Graph.read(written))
