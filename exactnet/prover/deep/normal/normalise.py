"""Rewriting terms in normal gates, so that every spelling of a network becomes the same.

Scaled, negated and repeated ReLUs meet in one fan, and a ReLU that its range decides disappears.
"""

from __future__ import annotations

from collections.abc import Sequence

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, ZERO
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import Fact
from ...proof.congruence import of_gate
from ...proof.derivation import Known, unfolded
from ...proof.gate_lemmas import active, inactive, is_name
from . import identities
from .blocks import Fans, Place
from .breakpoints import Shape
from .linear_forms import Link, chained, linear
from .steps import StepFunctions

Equations = list[tuple[mpq, Known]]
_MOST_POWER = 4  # of a polynomial that an eager pass multiplies out
_RANGED = 16  # products in a row, after which ranges are found so that recursion stays shallow


class Normaliser:
    def __init__(self, fans: Fans) -> None:
        self.fans, self.digits, self.ranges = fans, fans.digits, fans.ranges
        self.forms, self.lemmas, self.terms = fans.forms, fans.ranges.lemmas, fans.forms.terms
        self.links: dict[int, Link] = {}  # by unknown
        self.has_powers = False  # whether a ReLU has been squared
        self._steps = StepFunctions(self.ranges)
        self._stairs: dict[tuple[int, Shape], Known | None] = {}

    def normal(self, poly: Poly) -> Link:
        self.visit([poly])
        form, parts = self._sum(poly)
        found = self.forms.fingerprint(form)
        form = Poly.of(found.constant) if found.direction is None else self.fans.contracted(form)
        return self._link(poly, form, parts)

    def known(self, known: Known) -> Known:
        link = self.normal(known.poly)
        if link.form == known.poly:
            return known
        goal = Fact(known.fact.relation, link.form)
        return self.forms.conclude(goal, [(ONE, known), *link.parts(-ONE)])

    def visit(self, polys: Sequence[Poly]) -> None:
        """Layer by layer, so that blocks which match meet in the same order."""
        reads, depths = self.terms.reads, dict[int, int]()
        stack, fresh = [unknown for poly in polys for unknown in poly.unknowns()], set[int]()
        while stack:
            name = stack.pop()
            if name >= 0 and name not in fresh and not self._is_normal(name):
                fresh.add(name)
                stack += reads[name]
        for name in sorted(fresh):
            depths[name] = 1 + max((depths.get(read, 0) for read in reads[name]), default=0)
        for name in sorted(depths, key=depths.__getitem__):
            if not self._is_normal(name):
                self.links[name] = self._atom(name)
                if depths[name] % _RANGED == 0 and self.forms.kind(name) == "product":
                    self.ranges.span(self.links[name].form)

    def _is_normal(self, name: int) -> bool:
        return name in self.links or (name in self.fans.known and name in self.forms.definitions)

    def _link(self, term: Poly, form: Poly, parts: Equations) -> Link:
        return Link(form, self.forms.conclude(Fact("=", term - form), parts))

    def _through(self, term: Poly, equation: Known, *, with_floors: bool = True) -> Link:
        """The normal form of whatever the equation says that the term is."""
        self.visit([term - equation.poly])
        form, parts = self._sum(term - equation.poly, with_floors=with_floors)
        return self._link(term, form, [(ONE, equation), *parts])

    def _sum(self, poly: Poly, *, with_floors: bool = True) -> tuple[Poly, Equations]:
        """The normal form, and equations that add up to the term less that form."""
        summands, parts = [], []
        self.forms.budget.spend(30 + 6 * len(poly.coefficients))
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
            return self._through(Poly({monomial: ONE}), identities.as_gates(self.terms, monomial))
        return self.links.get(monomial[0][0]) or Link(Poly.unknown(monomial[0][0]))

    def _with_floors(self, form: Poly, parts: Equations) -> Poly:
        """Replace each fan's share by a floor where that is possible, and add the equations."""
        gates, shares = self.forms.gates, dict[int, list[tuple[mpq, mpq]]]()
        for unknown, c in linear(form):
            if unknown in gates:
                shares.setdefault(gates[unknown][0], []).append((gates[unknown][1], c))
        summands = [(ONE, form)]
        for base, share in shares.items():
            self.forms.budget.spend(20)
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
        self.forms.budget.spend(100)
        if gate in ("relu", "floor"):
            self._steps.note(name)
        if gate == "floor" and (equation := self._steps.as_floor(name, self.normal)):
            return self._through(value, equation)
        sums = [self._sum(argument) for argument in arguments]
        if gate == "relu":
            return self._relu(arguments[0], value, *sums[0])
        if is_name(self.terms, name):
            parts = [(ONE, unfolded(self.terms, value)), *sums[0][1]]
            return self._link(value, self.fans.place(sums[0][0]).form, parts)
        if gate in ("floor", "bits"):
            news = [self.digits.floors.opened(form) for form, _ in sums]
        else:
            news = [self.fans.place(form).form for form, _ in sums]
        link = Link(self.terms.apply(gate, *news, parameter=parameter))
        if link.form != value:
            equations = [
                self.forms.conclude(Fact("=", old - new), parts)
                for old, new, (_, parts) in zip(arguments, news, sums, strict=True)
            ]
            link = Link(link.form, of_gate(self.terms, name, equations))
        if gate not in ("product", "inverse", "bits", "floor"):
            for new in news:  # in order, as a long chain would overflow the stack
                self.ranges.span(new)
        is_folded = any(new.is_constant for new in news) and gate == "product"
        if not (link.form.is_constant or is_folded) and (deeper := self._simpler(link.form)):
            link = chained(self.forms, value, link, ONE, link.form, deeper)
        for unknown in link.form.unknowns():
            self.links.setdefault(unknown, Link(Poly.unknown(unknown)))
        return link

    def _simpler(self, value: Poly) -> Link | None:
        """For a gate other than a ReLU, whose arguments are normal."""
        ((name, _),), floors = linear(value), self.digits.floors
        (gate, arguments, parameter), bases = self.terms.atoms[name], set(self.terms.reads[name])
        if gate == "floor":
            return floors.normal(arguments[0])
        if gate == "bits":
            return floors.bits(value) if arguments[1].is_constant else None
        if gate not in ("product", "polynomial") or len(bases) > 1:
            return None
        fan = self.fans[bases.pop()]
        if len(parameter) == 3 and fan.parent is not None and len(fan.shape.kinks) == 1:
            self.has_powers = True
            if self.digits.is_eager:
                equation = identities.of_squared_relu(self.forms, value, fan.parent, fan.shape)
                return self._through(value, equation)
        if self.digits.is_eager and len(parameter) <= _MOST_POWER + 1:
            equation = identities.as_powers(self.terms, value)
            return Link(value - equation.poly, equation)
        return None

    def _relu(self, z: Poly, value: Poly, form: Poly, parts: Equations) -> Link:
        base, scale, shift = place = self.fans.place(form)
        if (decided := self._decided(z, value, place, parts)) is not None:
            return decided
        if base is None:
            raise AssertionError("a constant has a sign")
        equation = self.forms.conclude(Fact("=", z - place.form), parts)
        if (switch := self.digits.switch(place.form)) is not None:
            return self._through(value, identities.switched(self.forms, z, equation, switch))
        knot = -shift / scale
        gate, y = self.forms.gate(base, knot), Poly.unknown(base) - knot
        link = Link(gate * scale if scale > 0 else (y - gate) * scale)
        if link.form != value:
            scaled = self.lemmas.scaled_relu(z, y, scale, equation, value - link.form)
            link = Link(link.form, scaled)
        if (flat := self._flattened(base, knot)) is not None:
            form = self._unnamed(link.form + (flat.form - gate) * abs(scale), base)
            return self._link(value, form, [*link.parts(), *flat.parts(abs(scale))])
        self.fans[base].knots.add(knot)
        self.links.setdefault(linear(gate)[0][0], Link(gate))
        return link

    def _decided(self, z: Poly, value: Poly, place: Place, parts: Equations) -> Link | None:
        """For a ReLU that keeps to one side."""
        for sign in (ONE, -ONE):
            if (reason := self.fans.reason(place, sign)) is not None:
                signed = [(sign * weight, known) for weight, known in parts]
                shown = self.forms.conclude(Fact(">=", z * sign), [*signed, *reason])
                if sign < 0:
                    return Link(Poly.of(0), inactive(z, value, shown))
                form = place.form if place.base is None else self._unnamed(place.form, place.base)
                return self._link(value, form, [(ONE, active(z, value, shown)), *parts])
        return None

    def _unnamed(self, form: Poly, base: int) -> Poly:
        """The name of a flattened fan would hide its parent's gates."""
        weight = form.coefficients.get(((base, 1),))
        if weight and self.fans[base].is_flattened:
            return form - self.forms.equation(base).poly * weight
        return form

    def _flattened(self, base: int, knot: mpq) -> Link | None:
        """relu(base - knot) in the parent's ReLUs, if the base is monotone or they all exist."""
        fan = self.fans[base]
        if fan.parent is None or fan.knots:
            return None
        shape, z = fan.shape.scaled(ONE, -knot), Poly.unknown(base) - knot
        crossings = shape.preimages(ZERO)
        self.forms.budget.spend(10 * len(shape.kinks))
        is_spelled = self.fans[fan.parent].knots.issuperset(crossings)
        fan.is_flattened |= is_spelled and not set(shape.knots).issuperset(crossings)
        if not fan.is_flattened:
            return None
        equation = identities.flattened(self.forms, self.lemmas, z, fan.parent, shape, crossings)
        # Floors wait for the gate's reader, as that may be one more ReLU of the same parent.
        return self._through(self.terms.relu(z), equation, with_floors=False)
