"""More constructions than the examples have, and ways to respell or damage any of them."""

from fractions import Fraction as F
from random import Random

from gmpy2 import mpq

import exactnet as en
from exactnet.kernel.arithmetic.numbers import read_number, write_number
from exactnet.kernel.graph import Graph
from examples.other_papers.build import iterated, square, tent


class Speller(en.Builder):
    """With a seed, each ReLU is scaled, negated, doubled or fed through further ReLUs."""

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


def network(inputs, construction, seed=None):
    b = Speller(inputs, seed)
    outputs = construction(b, *b.inputs)
    return b.build(*outputs) if isinstance(outputs, list) else b.build(outputs)


def damaged(net, random, change):
    """With one weight, chosen at random, larger by a relative `change`."""
    written = net.flat.write()
    edge = random.choice(random.choice(written["nodes"])[2])
    edge[1] = write_number(read_number(edge[1]) * (1 + mpq(change)))
    return en.Network.from_flat(Graph.read(written))


def tent_by_abs(b, t):
    return 1 - b.abs(2 * t - 1)


def teeth(b, t, levels):
    return iterated(lambda value: tent(b, value), t, levels)


def carried_square(b, x, levels):
    """With no skip connection: the running sum passes through a ReLU at each level."""
    total = t = x
    for level in range(1, levels + 1):
        t = tent(b, t)
        total = b.relu(total) - t / 4**level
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


def clip(b, z):
    return b.relu(z) - b.relu(z - 1)


def nested_clip(b, z):
    return 1 - b.relu(1 - b.relu(z))


def signed_product(b, x, y, levels, size=1):
    """On [-size, size]^2, within size^2 * 4^-(levels + 1)."""
    plus, minus = (square(b, b.abs(z) / (2 * size), levels) for z in (x + y, x - y))
    return (plus - minus) * size**2


def squared_relus(b, x, y):
    """Exactly x y."""
    return sum(s * b.relu(t * (x + s * y)) ** 2 for s in (1, -1) for t in (1, -1)) / 4


def odd_even(count):
    """The comparators of the transposition sort."""
    return [(i, i + 1) for turn in range(count) for i in range(turn % 2, count - 1, 2)]


def floor_digits(b, x, count, base=2):
    found = []
    for _ in range(count):
        found.append(b.floor(base * x))
        x = base * x - found[-1]
    return found


def in_base(values, base=2):
    return sum(value * base**place for place, value in enumerate(reversed(values)))


def by_digits(b, x, count):
    """The square of x's first binary digits: each digit switches a copy of their sum on or off."""
    bits = floor_digits(b, x, count)
    whole = in_base(bits) / 2**count
    return sum(b.relu(whole + bit - 1) / 2**i for i, bit in enumerate(bits, 1))


def needle(b, t, centre, width):
    return b.relu(1 - b.abs(t - centre) / width)
