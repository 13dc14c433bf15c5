"""What is known of ReLUs, floors and integers, as derived facts."""

from collections.abc import Callable, Iterable, Sequence

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.gates import GateName
from ...kernel.terms import Terms
from .derivation import Known, combination, gate, rounded, squeezed

# A polynomial gate with these coefficients equals its argument. It keeps a long term short.
NAME = (ZERO, ONE, ZERO)
# From the gate's value and pi.
RANGES: dict[GateName, Callable[[Poly, Poly], list[Fact]]] = {
    "exp": lambda v, _: [Fact(">", v)],
    "sigmoid": lambda v, _: [Fact(">", v), Fact(">", 1 - v)],
    "erf": lambda v, _: [Fact(">", v + 1), Fact(">", 1 - v)],
    "erfc": lambda v, _: [Fact(">", v), Fact(">", 2 - v)],
    "atan": lambda v, pi: [Fact(">", v + pi / 2), Fact(">", pi / 2 - v)],
    "sin": lambda v, _: [Fact(">=", v + 1), Fact(">=", 1 - v)],
    "cos": lambda v, _: [Fact(">=", v + 1), Fact(">=", 1 - v)],
}


def arguments_of(terms: Terms, poly: Poly, kind: GateName) -> Sequence[Poly]:
    """There are none, unless the term is one gate of this kind."""
    name = poly.as_unknown()
    if name is None or name < 0 or terms.atoms[name].gate != kind:
        return ()
    return terms.atoms[name].arguments


def is_name(terms: Terms, unknown: int) -> bool:
    return unknown >= 0 and terms.atoms[unknown].parameter == NAME


def relu_facts(z: Poly, value: Poly) -> tuple[Known, Known]:
    """relu(z) >= 0 and relu(z) - z >= 0."""
    return gate("relu", z, Fact(">=", value)), gate("relu", z, Fact(">=", value - z))


def active(z: Poly, value: Poly, sign: Known) -> Known:
    """relu(z) - z = 0, where `sign` bounds z below by 0 or more."""
    return gate("relu", z, Fact("=", value - z), combination(Fact(">=", z), [(ONE, sign)]))


def inactive(z: Poly, value: Poly, sign: Known) -> Known:
    """relu(z) = 0, where `sign` bounds -z below by 0 or more."""
    return gate("relu", z, Fact("=", value), combination(Fact(">=", -z), [(ONE, sign)]))


def floor_facts(z: Poly, value: Poly) -> tuple[Known, Known, Known]:
    """floor(z) is an integer, z - floor(z) >= 0 and floor(z) + 1 - z > 0."""
    facts = Fact("integer", value), Fact(">=", z - value), Fact(">", value + 1 - z)
    whole, below, near = (gate("floor", z, fact) for fact in facts)
    return whole, below, near


def inverse_facts(terms: Terms, positive: Known) -> tuple[Known, Known]:
    """z * (1/z) = 1 and 1/z > 0, for a positive z."""
    z, value = positive.poly, terms.inverse(positive.poly)
    inverts, sign = Fact("=", z * value - 1), Fact(">", value)
    return gate("inverse", z, inverts, positive), gate("inverse", z, sign, positive)


def at_least_zero(
    poly: Poly, nearly: Iterable[tuple[mpq, Known]], whole: Iterable[tuple[mpq, Known]]
) -> Known:
    """poly >= 0, as the first sum shows poly > -1, and the second that poly is an integer."""
    above = poly + 1
    positive = combination(Fact(">", above), nearly)
    return rounded(positive, combination(Fact("integer", above), whole))


def is_own_floor(terms: Terms, whole: Known) -> Known:
    """z - floor(z) = 0 for an integer z."""
    z = whole.poly
    is_whole, below, near = floor_facts(z, terms.floor(z))
    above = at_least_zero(-below.poly, [(ONE, near)], [(ONE, is_whole), (-ONE, whole)])
    return squeezed(below, above)
