"""A piecewise-affine graph compiled to integer arithmetic, with no gcd left at run time.

Each node holds an integer n, and its value is n / (unit * odd * 2^exponent). The pair (odd,
exponent) is the node's static scale. `unit` is the odd part of the point's common denominator.
It is known only at run time, so one program serves points with any odd denominators; biases
read it from the last slot as if it were one more parent.
"""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from gmpy2 import gcd, lcm, mpq, mpz

from ...kernel import limits
from ...kernel.arithmetic.numbers import require_bits
from ...kernel.errors import require
from ...kernel.graph import Graph
from ..activations import PIECEWISE_AFFINE, STEPS
from .slots import require_room

UNIT_SLOT = -1
# Static denominators never cancel. Past this size, rationals in lowest terms do better.
ODD_BITS = 2048
# A shift this short is cheaper inside its coefficient than as an operation of its own.
SHORT_SHIFT = 128
_ZERO, _ONE, _MINUS_ONE = mpz(0), mpz(1), mpz(-1)


class Scale(NamedTuple):
    odd: mpz
    exponent: int


INTEGER = Scale(_ONE, 0)


# Steps and terms are plain tuples because the interpreter unpacks those fastest.
# (slot, coefficient, shift): add coefficient * slot to the sum so far, then shift the sum left.
# This is Horner's rule in powers of two, so short terms meet before a long shift lengthens them.
Term = tuple[int, mpz, int]
# (slot, activation, terms, the scale of their sum). A step's result has the scale INTEGER.
Step = tuple[int, str, tuple[Term, ...], Scale]


class Program(NamedTuple):
    slots: int
    exponents: tuple[int, ...]  # input i has the scale (1, exponents[i])
    steps: tuple[Step, ...]
    outputs: tuple[tuple[int, Scale], ...]


def twos(value: mpz) -> int:
    """The exponent of 2 in a nonzero integer."""
    return value.bit_scan1() or 0


def compile_program(graph: Graph, slots: Sequence[int], exponents: tuple[int, ...]) -> Program:
    """Compile for inputs with these powers of two in their denominators, or raise Rejected."""
    require(graph.activations <= set(PIECEWISE_AFFINE), "the graph is not piecewise affine")
    scales = [Scale(_ONE, exponent) for exponent in exponents]
    steps = []
    for index, node in enumerate(graph.nodes[graph.inputs :], graph.inputs):
        edges = [(slots[parent], weight, scales[parent]) for parent, weight in node.edges]
        terms, scale = _sum([*edges, (UNIT_SLOT, node.bias, INTEGER)])
        steps.append((slots[index], node.activation, terms, scale))
        scales.append(INTEGER if node.activation in STEPS else scale)
    outputs = tuple((slots[index], scales[index]) for index in graph.outputs)
    return Program(max(slots) + 2, exponents, tuple(steps), outputs)


def _sum(edges: list[tuple[int, mpq, Scale]]) -> tuple[tuple[Term, ...], Scale]:
    parts = []  # each weight over its parent's scale, as top / (bottom * 2^exponent)
    odd = _ONE
    for source, weight, scale in edges:
        if not weight:
            continue
        top, bottom = weight.numerator, weight.denominator
        up, down = twos(top), twos(bottom)
        top, bottom = top >> up, bottom >> down
        if scale.odd != 1:
            common = gcd(top, scale.odd)
            top, bottom = top // common, bottom * (scale.odd // common)
        if bottom != 1:
            odd = lcm(odd, bottom)
            require(odd.bit_length() <= ODD_BITS, "a static denominator is too long")
        parts.append((source, top, bottom, scale.exponent + down - up))
    parts.sort(key=itemgetter(3), reverse=True)
    exponent = parts[0][3] if parts else 0
    require_bits(abs(exponent))
    terms = []  # from the last to be added to the first
    reached = exponent
    for source, top, bottom, own in parts:
        coefficient, shift = top if bottom == odd else top * (odd // bottom), reached - own
        if shift <= SHORT_SHIFT:
            coefficient, shift = coefficient << shift, 0
        else:
            require_bits(exponent - own)
            reached = own
        if coefficient.bit_length() == 1:  # so that `run` can tell these two by identity
            coefficient = _ONE if coefficient > 0 else _MINUS_ONE
        terms.append((source, coefficient, shift))
    return tuple(reversed(terms)), Scale(odd, exponent)


def scale_point(program: Program, point: Sequence[mpq]) -> list[mpz]:
    """The integer that each input holds, followed by the unit."""
    parts = []
    unit = _ONE
    for value, exponent in zip(point, program.exponents, strict=True):
        bottom = value.denominator
        down = twos(bottom)
        odd = bottom >> down
        top = value.numerator
        parts.append((top if exponent == down else top << (exponent - down), odd))
        if odd != 1:
            unit = lcm(unit, odd)
    require(unit.bit_length() * len(point) <= limits.EXPANDED_BITS, "the point is too long")
    return [*(top if odd == unit else top * (unit // odd) for top, odd in parts), unit]


def run(program: Program, point: Sequence[mpq]) -> tuple[mpq, ...]:
    """The outputs at one point. Raises Rejected if the integers grow too long."""
    *values, unit = scale_point(program, point)
    values += [unit] * (program.slots - len(values))
    unchecked = 0
    for slot, activation, terms, scale in program.steps:
        # Long integers are costly even to copy, so nothing is added to 0 or multiplied by 1.
        z = _ZERO
        for source, coefficient, shift in terms:
            if coefficient is _ONE:
                z = z + values[source] if z else values[source]
            elif coefficient is _MINUS_ONE:
                z -= values[source]
            elif value := values[source]:
                term = coefficient if value is _ONE else coefficient * value
                z = z + term if z else term
            if shift:
                z <<= shift
        if activation == "relu":
            if z < _ZERO:
                z = _ZERO
        elif activation == "abs":
            z = abs(z)
        elif activation != "identity":
            z = stepped(activation, z, scale, unit)
        values[slot] = z
        unchecked += z.bit_length()
        if unchecked > limits.NUMBER_BITS:
            require_room(value.bit_length() for value in values)
            unchecked = 0
    return tuple(unscale(values[slot], scale, unit) for slot, scale in program.outputs)


def stepped(activation: str, z: mpz, scale: Scale, unit: mpz) -> mpz:
    """One of STEPS at the value that z stands for, times the unit."""
    if activation == "floor":
        odd, exponent = scale
        z = z >> exponent if exponent >= 0 else z << -exponent
        return z if odd == 1 and unit == 1 else z // (odd * unit) * unit
    if activation == "ceil" or (activation == "trunc" and z < 0):
        return -stepped("floor", -z, scale, unit)
    if activation == "trunc":
        return stepped("floor", z, scale, unit)
    return STEPS[activation](unscale(z, scale, unit)).numerator * unit


def unscale(z: mpz, scale: Scale, unit: mpz) -> mpq:
    odd, exponent = scale
    if exponent < 0:
        return mpq(z << -exponent, odd * unit)
    return mpq(z, (odd * unit) << exponent)
