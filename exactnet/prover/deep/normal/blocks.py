"""Finding the base of each direction that a network reads, and naming the new ones."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, ZERO
from ....kernel.arithmetic.polynomial import Poly
from ...proof.derivation import Known
from ..ranges.intervals import End, Span
from .breakpoints import Shape
from .digits import Digits
from .linear_forms import Residue, form_of, linear

_MOST_FLATTENED = 4  # kinks of a monotone child whose ReLUs move to its parent
_LOOK_BACK = 4  # names written out in looking for the one base that a form depends on
_MOST_NEAR = 12  # gates looked through for the name that a smooth stage reads


@dataclass
class Fan:
    """A base that is a function of one earlier base is that one's child."""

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


class Fans:
    def __init__(self, digits: Digits) -> None:
        self.digits, self.ranges, self.forms = digits, digits.ranges, digits.forms
        self.known: dict[int, Fan] = {}  # by base
        # Dearer ways to bound a new name, and to show that a form is not negative.
        self.sharpen: Callable[[int], None] = lambda _: None
        self.confirm: Callable[[Poly], Known | None] = lambda _: None

    def __getitem__(self, base: int) -> Fan:
        if base not in self.known:
            self.known[base] = Fan()
        return self.known[base]

    def core(self, base: int) -> tuple[mpq, mpq] | None:
        return self[base].core or self.ranges.of_base(base).ends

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
            child = self._as_child(form)
            base = self._new_child(*child) if child else self._new_root(form)
            self.ranges.directions[found.direction] = base
        own = forms.of_unknown(base)
        scale = found.first / own.first
        return Place(base, scale, found.constant - scale * own.constant)

    def reason(self, place: Place, sign: mpq) -> list[tuple[mpq, Known]] | None:
        """Why sign * place >= 0, if it can be seen."""
        base, scale, shift = place.base, place.scale * sign, place.shift * sign
        if base is None:
            return [] if shift >= 0 else None
        end = self.ranges.of_base(base).end(scale)
        if end is not None and abs(scale) * end.value + shift >= 0:
            return [(abs(scale), end.known)]
        fan, other = self[base], self.ranges.of_base(base).end(-scale)
        is_opposite = other is not None and abs(scale) * other.value - shift >= 0
        if is_opposite or base < 0 or fan.parent is not None or -shift / scale in fan.knots:
            return None
        u = Poly.unknown(base)
        known = self.confirm((u if scale > 0 else -u) + shift / abs(scale))
        if known is None:
            return None
        end = End(-shift / abs(scale), known)
        self.ranges.tighten(base, Span(u, end, None) if scale > 0 else Span(u, None, end))
        return [(abs(scale), known)]

    def contracted(self, form: Poly) -> Poly:
        """With a name for the earlier terms, if they spell what the latest smooth gate reads."""
        forms, near = self.forms, [max(form.unknowns())]
        if forms.kind(near[0]) == "name":
            return form
        for unknown in near:  # the list grows as it is read
            if (kind := forms.kind(unknown)) == "name":
                if (shorter := self.shortened(form, unknown)) is not None:
                    return shorter
            elif kind not in ("variable", "relu", "floor") and len(near) < _MOST_NEAR:
                near += forms.terms.reads[unknown]
        return form

    def shortened(self, form: Poly, name: int) -> Poly | None:
        """With the name in place of the terms that spell it, if there are such."""
        spelled = self.forms.expanded(Poly.unknown(name))
        pivot, c = max(linear(spelled))
        ratio = form.coefficients.get(((pivot, 1),), ZERO) / c
        shorter = form + (Poly.unknown(name) - spelled) * ratio
        return shorter if ratio and _length(shorter) <= _length(form) else None

    def _as_child(self, form: Poly) -> tuple[int, Shape] | None:
        forms, rest = self.forms, Residue(self.forms, form)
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

    def _new_root(self, form: Poly) -> int:
        short = min(self.contracted(form), self.digits.floors.opened(form), key=_length)
        if len(parts := linear(short)) == 1 and parts[0][0] not in self.forms.gates:
            return parts[0][0]
        latest, weight = max(parts)
        # Two copies are then named alike. Through smooth stages, such a scale would be squared.
        is_smooth = self.forms.kind(latest) not in ("variable", "name", "relu", "floor")
        name = self.forms.name(short if is_smooth else short / weight)
        self.known[name] = Fan()
        self.digits.note(name, None, self[name].shape)
        self.sharpen(name)
        return name

    def _new_child(self, parent: int, shape: Shape) -> int:
        """It runs from 0 to 1 and rises at first, so that repeated blocks share their lemmas."""
        if not shape.kinks:
            return parent
        if self[parent].parent is None and _is_fold(shape):
            self._keep_to_core(parent)
        core = self.core(parent)
        low, high = shape.image(*core) if core else (ZERO, ZERO)
        slopes = [piece[2] for piece in shape.pieces(*core)] if core else shape.slopes
        first = next(filter(None, slopes), ONE)
        if low < high:
            scale = (1 if first > 0 else -1) / (high - low)
            shape = shape.scaled(scale, -scale * (low if first > 0 else high))
        else:
            shape = shape.scaled(1 / first)
        name = self.forms.name(self.forms.term(shape, parent))
        self.known[name] = Fan(
            parent,
            shape,
            core=(ZERO, ONE) if low < high else None,
            folds=self[parent].folds + 1 if _is_fold(shape) else 0,
            is_flattened=shape.is_monotone and len(shape.kinks) <= _MOST_FLATTENED,
        )
        self.ranges.add_child(name, parent, shape)
        self.digits.note(name, parent, shape)
        return name

    def _keep_to_core(self, base: int) -> None:
        """A chain magnifies whatever strays beyond the core, so try to show that nothing does."""
        fan = self[base]
        if fan.core is not None and not fan.is_checked:
            fan.is_checked = True
            self.reason(Place(base, ONE, -fan.core[0]), ONE)
            self.reason(Place(base, ONE, -fan.core[1]), -ONE)


def _length(form: Poly) -> int:
    return len(form.coefficients)


def _is_fold(shape: Shape) -> bool:
    """Whether it rises and falls at nearly one steepness, between ends that may be flat."""
    slopes = shape.slopes
    slopes = slopes[0 if slopes[0] else 1 : None if slopes[-1] else -1]
    sizes = [abs(slope) for slope in slopes]
    return bool(slopes) and min(slopes) < 0 < max(slopes) and 15 * max(sizes) <= 16 * min(sizes)
