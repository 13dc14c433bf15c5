"""Equations that rewrite one gate. Each says that the gate less a simpler term is 0."""

from collections.abc import Sequence

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, ZERO
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import Fact
from ....kernel.terms import Terms
from ...proof.derivation import (
    UNCHANGED,
    Known,
    added,
    cases,
    joined,
    later,
    product,
    squeezed,
    unfolded,
)
from ...proof.gate_lemmas import active, at_least_zero, inactive
from ..lemmas import Lemmas, by_pieces
from ..ranges.intervals import Span
from .breakpoints import Shape
from .digits import Switch
from .linear_forms import Forms, linear


def as_gates(terms: Terms, monomial: Monomial) -> Known:
    """A monomial is a product of gates."""
    value, equation = Poly.of(1), UNCHANGED
    for unknown, exponent in monomial:
        factor = _power(terms, unknown, exponent)
        parts = [(ONE, product("=", Poly({((unknown, exponent),): ONE}), equation))]
        if exponent > 1:
            parts.append((-ONE, product("=", value, unfolded(terms, factor))))
        if not value.is_constant:
            parts.append((-ONE, unfolded(terms, terms.product(value, factor))))
        value, equation = terms.product(value, factor), added("=", parts)
    return equation


def as_powers(terms: Terms, value: Poly) -> Known:
    """A product or polynomial that reads one base is a sum of its powers."""
    equation = unfolded(terms, value)
    parts = [(ONE, equation)]
    for monomial, c in (value - equation.poly).coefficients.items():
        if monomial and monomial[0][1] > 1:
            parts.append((-c, unfolded(terms, _power(terms, *monomial[0]))))
    return added("=", parts)


def of_squared_relu(forms: Forms, value: Poly, parent: int, shape: Shape) -> Known:
    """For a quadratic gate of a child with one kink, by relu(y)^2 = y relu(y)."""
    _, (z,), coefficients = forms.terms.atoms[linear(value)[0][0]]
    ((name, scale),), ((knot, jump),) = linear(z), shape.kinks
    y, gate = Poly.unknown(parent) - knot, forms.gate(parent, knot)
    signs, goal = cases(y), Fact("=", gate * (gate - y))
    on = product("=", gate, active(y, gate, signs[0]))
    off = product("=", gate - y, inactive(y, gate, signs[1]))
    spelled = forms.definitions[name] * scale + z.constant
    factor = (z + spelled) * coefficients[2] + coefficients[1]
    parts = [
        (ONE, unfolded(forms.terms, value)),
        (scale, product("=", factor, forms.equation(name))),
        (coefficients[2] * (scale * jump) ** 2, joined(signs, on, off, goal)),
    ]
    return added("=", parts)


def flattened(
    forms: Forms, lemmas: Lemmas, z: Poly, parent: int, shape: Shape, crossings: Sequence[mpq]
) -> Known:
    """relu(z) in the parent's ReLUs, where z is shape(parent) and changes sign at the crossings."""
    flat, u, gate = shape.rectified(), Poly.unknown(parent), forms.terms.relu(z)
    goal = Fact("=", gate - flat.term(forms.terms, u))
    forms.budget.spend(200 * len(flat.kinks))

    def argue(piece: Span) -> Known:
        least = shape.least(piece.low, piece.high)
        sign = ONE if least is not None and least >= 0 else -ONE
        parts = lemmas.shape_parts(shape.scaled(sign), piece, ZERO)
        decided = (active if sign > 0 else inactive)(
            z, gate, forms.conclude(Fact(">=", z * sign), parts)
        )
        zero = flat.scaled(-ONE).plus(shape, max(sign, ZERO))
        return forms.conclude(goal, [(ONE, decided), *lemmas.shape_parts(zero, piece, ZERO)])

    return later(goal, lambda: by_pieces(Span(u), crossings, goal, argue))


def switched(forms: Forms, z: Poly, equation: Known, switch: Switch) -> Known:
    """A ReLU that a binary digit turns on and off is a product. `equation` gives z's form."""
    (digit, whole, height, on, off), value = switch, forms.terms.relu(z)
    t, term = digit.poly, forms.terms.product(digit.poly, on.poly)
    goal, signs = Fact("=", value - t * on.poly), cases(-t)
    one = at_least_zero(t - 1, [(ONE, signs[1])], [(ONE, whole)])
    is_one, is_zero = (
        squeezed(one, digit.closed_facts[1]),
        squeezed(digit.closed_facts[0], signs[0]),
    )
    above = forms.conclude(Fact(">=", z), [(ONE, equation), (ONE, on), (height, is_one)])
    below = forms.conclude(Fact(">=", -z), [(-ONE, equation), (ONE, off), (-height, is_zero)])
    parts = [(ONE, active(z, value, above)), (ONE, equation)]
    if_one = forms.conclude(goal, [*parts, (ONE, product("=", height - on.poly, is_one))])
    parts = [(ONE, inactive(z, value, below)), (-ONE, product("=", on.poly, is_zero))]
    shown = joined(signs, forms.conclude(goal, parts), if_one, goal)
    return added("=", [(ONE, shown), (-ONE, unfolded(forms.terms, term))])


def _power(terms: Terms, unknown: int, exponent: int) -> Poly:
    return terms.polynomial([*[ZERO] * exponent, ONE], Poly.unknown(unknown))
