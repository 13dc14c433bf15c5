"""Rewriting terms in normal gates, so that every spelling of a network becomes the same.

Scaled, negated and repeated ReLUs meet in one fan, and a ReLU that its range decides disappears.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.facts import Fact
from ...kernel.terms import variables
from ..gate_facts import NAME, active, at_least_zero, inactive, is_name
from ..inference import (
    Known,
    Parts,
    added,
    cases,
    given,
    joined,
    later,
    product,
    rewritten,
    squeezed,
    unfolded,
)
from .digits import Digits
from .forms import Residue, form_of, linear
from .lemmas import by_pieces
from .links import Link, chained
from .shapes import Shape
from .spans import End, Span

_MOST_FLATTENED = 4  # kinks of a monotone function whose ReLUs move to its own argument
_RANGED = 16  # products in a row, after which ranges are found so that recursion stays shallow
_LOOK_BACK = 4  # names written out in looking for the one base that a form depends on


@dataclass
class Fan:
    """A base that is a function of one earlier base has that as its parent."""

    parent: int | None = None
    shape: Shape = field(default=Shape(ONE))
    knots: set[mpq] = field(default_factory=set)
    core: tuple[mpq, mpq] | None = None  # its range, but for the errors of approximants
    folds: int = 0  # how many parents in a row fold their range at one steepness
    is_checked: bool = False  # whether it keeps to its core
    is_flattened: bool = False  # its ReLUs are written in its parent's


class Place(NamedTuple):
    """scale * base + shift."""

    base: int | None
    scale: mpq
    shift: mpq

    @property
    def form(self) -> Poly:
        return form_of([] if self.base is None else [(self.base, self.scale)], self.shift)


class Normaliser:
    def __init__(self, digits: Digits) -> None:
        self.digits, self.ranges = digits, digits.ranges
        self.forms, self.lemmas, self.terms = digits.forms, digits.lemmas, digits.terms
        self.fans: dict[int, Fan] = {}
        self.links: dict[int, Link] = {}  # by unknown
        # Dearer ways to bound a new name, and to show that a form is not negative.
        self.sharpen: Callable[[int], None] = lambda _: None
        self.confirm: Callable[[Poly], Known | None] = lambda _: None
        self.has_powers = False  # whether a ReLU has been squared
        self._stairs: dict[tuple[int, Shape], Known | None] = {}

    def fan(self, base: int) -> Fan:
        if base not in self.fans:
            self.fans[base] = Fan()
        return self.fans[base]

    def core(self, base: int) -> tuple[mpq, mpq] | None:
        return self.fan(base).core or self.ranges.of_base(base).ends

    def normal(self, poly: Poly) -> Link:
        self.visit([poly])
        form, parts = self._sum(poly)
        found = self.forms.fingerprint(form)
        form = Poly.of(found.constant) if found.direction is None else self._contracted(form)
        return Link(form, self.forms.conclude(Fact("=", poly - form), parts))

    def known(self, known: Known) -> Known:
        link = self.normal(known.poly)
        if link.form == known.poly:
            return known
        return self.forms.conclude(
            Fact(known.fact.relation, link.form), [(ONE, known), *link.parts(-ONE)]
        )

    def visit(self, polys: Sequence[Poly]) -> None:
        """Layer by layer, so that blocks which match meet in the same order."""
        reads, depths = self.terms.reads, dict[int, int]()
        stack, fresh = [unknown for poly in polys for unknown in poly.unknowns()], set[int]()
        while stack:
            name = stack.pop()
            if name >= 0 and name not in fresh and name not in self.links:
                fresh.add(name)
                stack += reads[name]
        for name in sorted(fresh):
            depths[name] = 1 + max((depths.get(read, 0) for read in reads[name]), default=0)
        for name in sorted(depths, key=depths.__getitem__):
            if name not in self.links:
                self.links[name] = self._atom(name)
                if depths[name] % _RANGED == 0 and self.forms.kind(name) == "product":
                    self.ranges.span(self.links[name].form)

    def place(self, form: Poly) -> Place:
        """The form as a multiple of one base, which is named now if need be."""
        forms, parts = self.forms, linear(form)
        if len(parts) == 1 and parts[0][0] not in forms.gates:
            return Place(*parts[0], form.constant)
        found = forms.fingerprint(form)
        if found.direction is None:
            return Place(None, ZERO, found.constant)
        base = self.ranges.directions.get(found.direction)
        if base is None:
            base = self.ranges.directions[found.direction] = self._new_base(form)
        own = forms.of_unknown(base)
        scale = found.first / own.first
        return Place(base, scale, found.constant - scale * own.constant)

    def _new_base(self, form: Poly) -> int:
        child = self._as_child(form)
        if child is None:
            short = min(self._contracted(form), self.digits.opened(form), key=_length)
            if len(parts := linear(short)) == 1 and parts[0][0] not in self.forms.gates:
                return parts[0][0]
            name = self.forms.name(short / max(parts)[1])  # so that twins are named alike
            self._adopt(name, Fan())
            self.sharpen(name)
            return name
        parent, shape = child
        if not shape.kinks:
            return parent
        if self.fan(parent).parent is None and is_fold(shape):
            self._keep_to_core(parent)
        core = self.core(parent)
        low, high = shape.image(*core) if core else (ZERO, ZERO)
        slopes = [piece[2] for piece in shape.pieces(*core)] if core else shape.slopes
        first = next(filter(None, slopes), ONE)
        if low < high:  # from 0 to 1 and rising at first, so that repeated blocks share lemmas
            scale = (1 if first > 0 else -1) / (high - low)
            shape = shape.scaled(scale, -scale * (low if first > 0 else high))
        else:
            shape = shape.scaled(1 / first)
        name = self.forms.name(self.forms.term(shape, parent))
        folds = self.fan(parent).folds + 1 if is_fold(shape) else 0
        fan = Fan(parent, shape, core=(ZERO, ONE) if low < high else None, folds=folds)
        fan.is_flattened = shape.is_monotone and len(shape.kinks) <= _MOST_FLATTENED
        self._adopt(name, fan)
        self.ranges.children.setdefault(parent, []).append(name)
        return name

    def _keep_to_core(self, base: int) -> None:
        """A chain magnifies whatever strays beyond the core, so try to show that nothing does."""
        fan = self.fan(base)
        if fan.core is not None and not fan.is_checked:
            fan.is_checked = True
            self._reason(Place(base, ONE, -fan.core[0]), ONE)
            self._reason(Place(base, ONE, -fan.core[1]), -ONE)

    def _adopt(self, name: int, fan: Fan) -> None:
        self.fans[name], self.links[name] = fan, Link(Poly.unknown(name))
        self.digits.note(name, fan.parent, fan.shape)

    def _as_child(self, form: Poly) -> tuple[int, Shape] | None:
        forms = self.forms
        rest = Residue(forms, form)
        for _ in range(_LOOK_BACK):
            if (base := rest.latest) is None:
                break
            shape, own = rest.take(base), forms.of_unknown(base)
            if (ratio := rest.fingerprint.ratio(own)) is not None:
                constant = rest.fingerprint.constant - ratio * own.constant
                return base, Shape(shape.slope + ratio, shape.kinks, constant)
            if shape.kinks or base not in forms.definitions:
                break
            rest.add(forms.definitions[base], shape.slope)
        return None

    def _contracted(self, form: Poly) -> Poly:
        """With a name for the earlier terms, if they spell what the latest smooth gate reads."""
        forms, near = self.forms, [max(form.unknowns())]
        if forms.kind(near[0]) == "name":
            return form
        for unknown in near:  # the list grows as it is read
            if forms.kind(unknown) == "name":
                spelled = forms.expanded(Poly.unknown(unknown))
                pivot, c = max(linear(spelled))
                ratio = form.coefficients.get(((pivot, 1),), ZERO) / c
                shorter = form + (Poly.unknown(unknown) - spelled) * ratio
                if ratio and _length(shorter) <= _length(form):
                    return shorter
            elif forms.kind(unknown) not in ("variable", "relu", "floor") and len(near) < 12:
                near += self.terms.reads[unknown]
        return form

    def _sum(self, poly: Poly, *, with_floors: bool = True) -> tuple[Poly, list[tuple[mpq, Known]]]:
        """The normal form, and equations that add up to the term less that form."""
        summands, parts = [], []
        self.forms.effort.spend(30 + 6 * len(poly.coefficients))
        for monomial, c in poly.coefficients.items():
            if monomial:
                link = self._monomial(monomial)
                summands.append((c, link.form))
                parts += link.parts(c)
        form = Poly.combination(summands, poly.constant)
        if with_floors and self.ranges.whole:
            form = self._with_floors(form, parts)
        return form, parts

    def _monomial(self, monomial: Monomial) -> Link:
        if len(monomial) > 1 or monomial[0][1] > 1:
            value, equation = self._as_gates(monomial)
            inner = self.normal(value)
            goal = Fact("=", Poly({monomial: ONE}) - inner.form)
            return Link(inner.form, self.forms.conclude(goal, [(ONE, equation), *inner.parts()]))
        return self.links.get(monomial[0][0]) or Link(Poly.unknown(monomial[0][0]))

    def _as_gates(self, monomial: Monomial) -> tuple[Poly, Known]:
        """Product gates that equal a monomial, and the equation."""
        value, equation = Poly.of(1), given(Fact("=", Poly.of(0)))
        for unknown, exponent in monomial:
            factor = power = Poly({((unknown, exponent),): ONE})
            parts = [(ONE, product("=", power, equation))]
            if exponent > 1:
                factor = self.terms.polynomial([*[ZERO] * exponent, ONE], Poly.unknown(unknown))
                parts.append((-ONE, product("=", value, unfolded(self.terms, factor))))
            if not value.is_constant:
                parts.append((-ONE, unfolded(self.terms, self.terms.product(value, factor))))
            value, equation = self.terms.product(value, factor), added("=", parts)
        return value, equation

    def _with_floors(self, form: Poly, parts: list[tuple[mpq, Known]]) -> Poly:
        """Replace each fan's share by a floor where that is possible, and add the equations."""
        gates, shares = self.forms.gates, dict[int, list[tuple[mpq, mpq]]]()
        for unknown, c in linear(form):
            if unknown in gates:
                shares.setdefault(gates[unknown][0], []).append((gates[unknown][1], c))
        summands = [(ONE, form)]
        for base, share in shares.items():
            self.forms.effort.spend(20)
            weight = max(share)[1]
            shape = Shape(ZERO, tuple((knot, c / weight) for knot, c in sorted(share)))
            if (base, shape) not in self._stairs:
                self._stairs[base, shape] = self.digits.staircase(base, shape)
            if (equation := self._stairs[base, shape]) is not None:
                summands.append((-weight, equation.poly))
                parts.append((weight, equation))
        return Poly.combination(summands) if len(summands) > 1 else form

    def _atom(self, name: int) -> Link:
        (gate, arguments, parameter), value = self.terms.atoms[name], Poly.unknown(name)
        self.forms.effort.spend(100)
        sums = [self._sum(argument) for argument in arguments]
        if gate == "relu":
            return self._relu(arguments[0], value, *sums[0])
        if is_name(self.terms, name):
            near = self.place(sums[0][0]).form
            parts = [(ONE, unfolded(self.terms, value)), *sums[0][1]]
            return Link(near, self.forms.conclude(Fact("=", value - near), parts))
        if gate in ("floor", "bits"):
            news = [self.digits.opened(form) for form, _ in sums]
        else:
            news = [self.place(form).form for form, _ in sums]
        link = Link(self.terms.apply(gate, *news, parameter=parameter))
        if link.form != value:
            equations = [
                self.forms.conclude(Fact("=", old - new), parts)
                for old, new, (_, parts) in zip(arguments, news, sums, strict=True)
            ]
            template = self.terms.apply(gate, *variables(len(news)), parameter=parameter)
            link = Link(link.form, rewritten(value - link.form, template, arguments, equations))
        deeper = None
        if gate == "floor":
            deeper = self.digits.floor(news[0])
        elif gate == "bits" and news[1].is_constant:
            deeper = self.digits.bits(news[0], news[1].constant, int(parameter[0]))
        elif gate == "polynomial" and len(parameter) == 3 and not news[0].is_constant:
            deeper = self._squared(link.form, news[0], parameter)
        if gate not in ("product", "inverse", "bits", "floor"):
            for new in news:  # in order, as a long chain would overflow the stack
                self.ranges.span(new)
        if deeper is not None:
            link = chained(self.forms, value, link, ONE, link.form, deeper)
        for unknown in link.form.unknowns():
            self.links.setdefault(unknown, Link(Poly.unknown(unknown)))
        return link

    def _squared(self, value: Poly, z: Poly, parameter: tuple[mpq, ...]) -> Link | None:
        """A quadratic of a ReLU, by relu(y)^2 = y relu(y). Then relu(y)^2 + relu(-y)^2 is y^2."""
        ((name, scale),), terms = linear(z), self.terms
        parent, shape = self.fan(name).parent, self.fan(name).shape.scaled(scale, z.constant)
        if parent is None or len(shape.kinks) != 1 or parameter == NAME:
            return None
        self.has_powers = True
        if not self.digits.is_eager:
            return None
        ((knot, jump),) = shape.kinks
        y, gate, spelled = (
            Poly.unknown(parent) - knot,
            self.forms.gate(parent, knot),
            self.forms.term(shape, parent),
        )
        signs, goal = cases(y), Fact("=", gate * (gate - y))
        on, off = (
            product("=", gate, active(y, gate, signs[0])),
            product("=", gate - y, inactive(y, gate, signs[1])),
        )
        factor = (z + spelled) * parameter[2] + parameter[1]
        parts = [
            (ONE, unfolded(terms, value)),
            (scale, product("=", factor, self.forms.equation(name))),
            (parameter[2] * jump**2, joined(signs, on, off, goal)),
        ]
        equation = added("=", parts)
        inner = self.normal(value - equation.poly)
        return Link(
            inner.form,
            self.forms.conclude(Fact("=", value - inner.form), [(ONE, equation), *inner.parts()]),
        )

    def _relu(self, z: Poly, value: Poly, form: Poly, parts: Parts) -> Link:
        conclude, (base, scale, shift) = self.forms.conclude, (place := self.place(form))
        near = place.form
        equation = conclude(Fact("=", z - near), parts)
        for sign in (ONE, -ONE):
            if (reason := self._reason(place, sign)) is not None:
                shown = conclude(Fact(">=", z * sign), [(sign, equation), *reason])
                if sign < 0:
                    return Link(Poly.of(0), inactive(z, value, shown))
                on = [(ONE, active(z, value, shown)), (ONE, equation)]
                near = self._without_flattened(near, base)
                return Link(near, conclude(Fact("=", value - near), on))
        if base is None:
            raise AssertionError("a constant has a sign")
        if (switched := self._switched(z, value, near, equation)) is not None:
            return switched
        knot = -shift / scale
        gate, y = self.forms.gate(base, knot), Poly.unknown(base) - knot
        result = gate * scale if scale > 0 else (y - gate) * scale
        link = Link(result)
        if result != value:
            link = Link(result, self.lemmas.scaled_relu(z, y, scale, equation, value - result))
        if (flat := self._flattened(base, knot)) is not None:
            form = self._without_flattened(result + (flat.form - gate) * abs(scale), base)
            parts = [*link.parts(), *flat.parts(abs(scale))]
            return Link(form, conclude(Fact("=", value - form), parts))
        self.fan(base).knots.add(knot)
        self.links.setdefault(linear(gate)[0][0], Link(gate))
        return link

    def _reason(self, place: Place, sign: mpq) -> list[tuple[mpq, Known]] | None:
        """Why sign * place >= 0, if it can be seen."""
        base, scale, shift = place.base, place.scale * sign, place.shift * sign
        if base is None:
            return [] if shift >= 0 else None
        end = self.ranges.of_base(base).end(scale)
        if end is not None and abs(scale) * end.value + shift >= 0:
            return [(abs(scale), end.known)]
        fan, other = self.fan(base), self.ranges.of_base(base).end(-scale)
        is_settled = other is not None and abs(scale) * other.value - shift >= 0
        if is_settled or base < 0 or fan.parent is not None or -shift / scale in fan.knots:
            return None
        u = Poly.unknown(base)
        known = self.confirm((u if scale > 0 else -u) + shift / abs(scale))
        if known is None:
            return None
        end = End(-shift / abs(scale), known)
        self.ranges.tighten(base, Span(u, end, None) if scale > 0 else Span(u, None, end))
        return [(abs(scale), known)]

    def _without_flattened(self, form: Poly, base: int | None) -> Poly:
        weight = form.coefficients.get(((base, 1),)) if base is not None else None
        if base is None or not weight or not self.fan(base).is_flattened:
            return form
        return form - self.forms.equation(base).poly * weight

    def _flattened(self, base: int, knot: mpq) -> Link | None:
        """relu(base - knot) in the parent's ReLUs, if the base is monotone or they all exist."""
        fan, forms, lemmas = self.fan(base), self.forms, self.lemmas
        if fan.parent is None or fan.knots:
            return None
        shape, known = fan.shape.scaled(ONE, -knot), self.fan(fan.parent).knots
        crossings = shape.preimages(ZERO)
        forms.effort.spend(10 * len(shape.kinks))
        if not (
            fan.is_flattened
            or (known.issuperset(crossings) and not set(shape.knots).issuperset(crossings))
        ):
            return None
        fan.is_flattened = True
        flat, u, z = shape.rectified(), Poly.unknown(fan.parent), Poly.unknown(base) - knot
        gate, term = forms.gate(base, knot), flat.term(self.terms, u)
        goal = Fact("=", gate - term)

        def argue(piece: Span) -> Known:
            least = shape.least(piece.low, piece.high)
            is_on = least is not None and least >= 0
            signed = shape if is_on else shape.scaled(-ONE)
            sign = forms.conclude(
                Fact(">=", z if is_on else -z), lemmas.shape_parts(signed, piece, ZERO)
            )
            zero = flat.scaled(-ONE).plus(shape, ONE if is_on else ZERO)
            decided = (active if is_on else inactive)(z, gate, sign)
            return forms.conclude(goal, [(ONE, decided), *lemmas.shape_parts(zero, piece, ZERO)])

        forms.effort.spend(200 * len(flat.kinks))
        self.visit([term])
        form, parts = self._sum(term, with_floors=False)  # a ReLU may yet be put on top of it
        parts.append((ONE, later(goal, lambda: by_pieces(Span(u), crossings, goal, argue))))
        return Link(form, forms.conclude(Fact("=", gate - form), parts))

    def _switched(self, z: Poly, value: Poly, near: Poly, equation: Known) -> Link | None:
        """As a product, if a binary digit in its argument turns the ReLU on and off."""
        if (found := self.digits.switch(near)) is None:
            return None
        digit, whole, height, on, off = found
        forms, t, term = self.forms, digit.poly, self.terms.product(digit.poly, on.poly)
        goal, signs = Fact("=", value - t * on.poly), cases(-t)
        one = at_least_zero(t - 1, [(ONE, signs[1])], [(ONE, whole)])
        is_one = squeezed(one, digit.closed_facts[1])
        is_zero = squeezed(digit.closed_facts[0], signs[0])
        above = forms.conclude(Fact(">=", z), [(ONE, equation), (ONE, on), (height, is_one)])
        below = forms.conclude(Fact(">=", -z), [(-ONE, equation), (ONE, off), (-height, is_zero)])
        parts = [(ONE, active(z, value, above)), (ONE, equation)]
        if_one = forms.conclude(goal, [*parts, (ONE, product("=", height - on.poly, is_one))])
        parts = [(ONE, inactive(z, value, below)), (-ONE, product("=", on.poly, is_zero))]
        shown = joined(signs, forms.conclude(goal, parts), if_one, goal)
        inner = self.normal(term)
        parts = [(ONE, shown), (-ONE, unfolded(self.terms, term)), *inner.parts()]
        return Link(inner.form, forms.conclude(Fact("=", value - inner.form), parts))


def _length(form: Poly) -> int:
    return len(form.coefficients)


def is_fold(shape: Shape) -> bool:
    """Whether it rises and falls at nearly one steepness, between ends that may be flat."""
    slopes = shape.slopes
    slopes = slopes[not slopes[0] : len(slopes) - (not slopes[-1])]
    sizes = [abs(slope) for slope in slopes]
    return bool(slopes) and min(slopes) < 0 < max(slopes) and 15 * max(sizes) <= 16 * min(sizes)
