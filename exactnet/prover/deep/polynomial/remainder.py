"""Writing a form as an ideal polynomial plus a bounded error.

A pass goes back through the fans. Chains of folds become squares, squares combine into products,
and the forms that are multiplied or clipped have surrogates of their own.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.bernstein import sparse
from ....kernel.arithmetic.numbers import HALF, ONE, ZERO
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.errors import Rejected, require
from ....kernel.facts import Fact
from ....kernel.terms import variable
from ...proof.derivation import Known, combination, later, product, rewritten, squeezed, unfolded
from ..normal.breakpoints import Shape
from ..normal.linear_forms import Fingerprint, Residue, linear
from ..ranges.intervals import End, Span, summed, times
from ..ranges.stages import Stages
from .basis import Echelon, partial_derivative, shortest
from .folds import Fit, Folds

_SURELY_A_CHAIN = 3  # folds in a row
_REMEMBERED = 8  # states at the start of each pass, for the next link of an accumulator to meet
_MOST_DEGREE = 512
_MOST_PAIRS = 2**14  # of terms, in one product of ideals
_MOST_COEFFICIENTS = 100  # in Bernstein's basis, of a polynomial in several unknowns


class Surrogate(NamedTuple):
    """`error` bounds a form less its ideal, and `reach` gives bounds on the ideal."""

    ideal: Poly
    error: Span
    reach: Callable[[], Span]

    @property
    def is_exact(self) -> bool:
        return self.error.ends == (ZERO, ZERO)


class Surrogates:
    def __init__(self, folds: Folds, stages: Stages) -> None:
        self.folds, self.stages, self.fans = folds, stages, folds.fans
        self.terms, self.forms, self.ranges = folds.terms, folds.forms, folds.ranges
        self.states: dict[Hashable, tuple[Fingerprint, Surrogate]] = {}
        self._curvatures: dict[int, int] = {}
        self._degrees: dict[int, int] = {}

    def of(self, form: Poly) -> Surrogate:
        """A form whose ideal would be too large is its own."""
        try:
            return _Pass(self, form).run()
        except Rejected:
            plain = self.forms.expanded(form)
            surrogate = Surrogate(
                plain, summed(self.forms, form - plain, ()), lambda: self.ranges.span(plain)
            )
            found = self.forms.fingerprint(form)
            self.states[found.direction,] = found, surrogate
            return surrogate

    def span(self, form: Poly) -> Span:
        surrogate = self.of(form)
        return summed(self.forms, form, [(ONE, surrogate.reach()), (ONE, surrogate.error)])

    def is_curved(self, form: Poly) -> bool:
        """Whether anything in it might stand for a square or a product."""
        curvature = self._curvature(form)
        is_tame = all(self._degrees[name] <= _MOST_DEGREE for name in form.unknowns())
        return curvature > 1 or (curvature == 1 and is_tame)

    def has_folds(self, form: Poly) -> bool:
        return self._curvature(form) > 1

    def degree(self, name: int) -> int:
        """As a polynomial, if every other kind of gate is an unknown."""
        self._curvature(Poly.unknown(name))
        return self._degrees[name]

    def _curvature(self, form: Poly) -> int:
        forms, fans, found = self.forms, self.fans.known, self._curvatures
        stack = list(form.unknowns())
        while stack:
            name = stack.pop()
            reads = () if name < 0 or name in found else self.terms.reads[name]
            if missing := [read for read in reads if read not in found]:
                stack += [name, *missing]
            elif name not in found:
                own = int(forms.kind(name) in ("product", "polynomial"))
                if name in forms.gates and (fan := fans.get(forms.base(name))):
                    own = 2 if fan.folds else int(len(fan.knots) > 2)
                found[name] = max([own, *(found[read] for read in reads)])
                self._degrees[name] = self._own_degree(name, [self._degrees[r] for r in reads])
        return max((found[name] for name in form.unknowns()), default=0)

    def _own_degree(self, name: int, reads: list[int]) -> int:
        kind = self.forms.kind(name)
        if kind == "polynomial":
            return max(reads) * (len(self.terms.atoms[name].parameter) - 1)
        return sum(reads) if kind == "product" else max(reads) if kind == "name" else 1


class _Pass:
    def __init__(self, surrogates: Surrogates, form: Poly) -> None:
        self.surrogates, self.folds, self.fans = surrogates, surrogates.folds, surrogates.fans
        self.terms, self.forms, self.ranges = surrogates.terms, surrogates.forms, surrogates.ranges
        self.rest = Residue(self.forms, form)
        self.handed: dict[int, list[tuple[mpq, int]]] = {}  # squares of children, by their parent
        self.echelon, self.quadratic = Echelon(self.forms), Poly.of(0)  # in the echelon's signals
        self.bends: list[tuple[int, int, Shape]] = []  # signal, base, share
        self.plain: list[Poly] = []  # exact, and linear in normal unknowns
        # The form is the sum of the ideals, the errors and the equations.
        self.ideals: list[tuple[Poly, Callable[[], Span]]] = []
        self.errors: list[tuple[mpq, Span]] = []
        self.equations: list[tuple[mpq, Known]] = []
        self._visited: list[tuple[Hashable, Fingerprint, Poly, int, int]] = []

    def run(self) -> Surrogate:
        form, is_fresh = self.rest.form, True
        while not (is_fresh and self._is_remembered()):
            latest = self.rest.latest
            base = max([*self.handed, *([] if latest is None else [latest])], default=None)
            if base is None:
                self._finish()
                break
            is_fresh = self._step(base)
        ideal = Poly.sum(poly for poly, _ in self.ideals)
        reach = cache(lambda: self._reach(ideal))

        def since(state: Poly, errors: int, equations: int) -> Surrogate:
            parts = self.errors[errors:], lambda: self.equations[equations:]
            return Surrogate(ideal, summed(self.forms, state - ideal, *parts), reach)

        for key, found, *start in self._visited:
            self.surrogates.states[key] = found, since(*start)  # type: ignore[arg-type]
        return since(form, 0, 0)

    def _is_remembered(self) -> bool:
        """If an earlier pass went through a multiple of this state, finish as that one did."""
        found, forms = self.rest.fingerprint, self.forms
        if self.plain or self.ideals or self.echelon.signals or not found.first:
            return False
        squares = sorted((child, w) for some in self.handed.values() for w, child in some)
        key = found.direction, *((child, w / found.first) for child, w in squares)
        if key not in self.surrogates.states:
            if not self._visited or (len(self._visited) < _REMEMBERED >= len(self.rest.bases)):
                state = self.rest.form + Poly.combination(
                    (w, self.folds.square(c)) for c, w in squares
                )
                self._visited.append((key, found, state, len(self.errors), len(self.equations)))
            return False
        old, surrogate = self.surrogates.states[key]
        scale = found.first / old.first
        shift = found.constant - scale * old.constant
        ideal = surrogate.ideal * scale + shift
        self.ideals.append(
            (ideal, lambda: summed(forms, ideal, [(scale, surrogate.reach())], constant=shift))
        )
        self.errors.append((scale, surrogate.error))
        return True

    def _step(self, base: int) -> bool:
        """Remove one fan. True if that moved a square along a chain."""
        rest, fan, squares = self.rest, self.fans[base], self.handed.pop(base, [])
        self.echelon.capture(rest, base)
        share, ends = rest.take(base), self.ranges.of_base(base).ends
        if ends is not None and ends[0] < ends[1] and (squares or share.kinks):
            if (
                fan.parent is not None
                and fan.folds
                and (squares or self._starts_chain(base, share))
            ):
                fit = self.folds.interpolated(base, share, squares)
                self.errors.append((ONE, fit.remainder))
                rest.add(self.forms.definitions[base], fit.line.slope)
                rest.constant += fit.line.constant
                if fit.weight and self.ranges.of_base(fan.parent).ends:
                    self.handed.setdefault(fan.parent, []).append((fit.weight, base))
                elif fit.weight:
                    self._keep_gate(fit.weight, self.folds.square(base))
                return True
            if squares:
                share = self._top(base, share, squares)
            elif self.folds.is_interpolant(base, share):
                share = self._keep(self.folds.interpolated(base, share, ()))
        else:
            for weight, child in squares:
                self._keep_gate(weight, self.folds.square(child))
        self._leave(base, share)
        return False

    def _starts_chain(self, base: int, share: Shape) -> bool:
        fan = self.fans[base]
        if fan.folds >= _SURELY_A_CHAIN or fan.parent is None:
            return True
        earlier = Residue(self.forms, self.forms.expanded(self.rest.form))
        return self.folds.is_continued(base, share, earlier.share(fan.parent))

    def _top(self, base: int, share: Shape, squares: list[tuple[mpq, int]]) -> Shape:
        """Keep the squares that have reached the top of their chains. Returns the share left."""
        span = self.ranges.of_base(base)
        low, high = self.fans.core(base) or (ZERO, ZERO)
        # A base that only leaves the support by its error is clipped if other signals clip it.
        is_alone = not (self.handed or self.echelon.signals) or self.echelon.reads(base)
        for support, some in self.folds.by_support(base, squares).items():
            clips = is_alone or low < support[0] or support[1] < high
            share = share.plus(
                self._keep(self.folds.unfolded(base, some, support, clips=clips)), ONE
            )
        self.rest.add(self.forms.term(share, base))
        self.echelon.capture(self.rest, base)
        share = self.rest.take(base)
        line = share.main_line(low, high)
        kinks = self.ranges.lemmas.shape_span(share.plus(line, -ONE), span)
        is_straight = len(share.corners(low, high)) == 2 and not self.echelon.reads(base)
        if share.kinks and (is_straight or _width(kinks) <= self._error_width()):
            self.errors.append((ONE, kinks))  # from rounded weights, or from beyond the core
            self.rest.constant += line.constant
            return Shape(line.slope)
        return share

    def _keep(self, fit: Fit) -> Shape:
        self.errors.append((ONE, fit.remainder))
        self._keep_gate(fit.weight, self.folds.square(fit.carrier))
        self.rest.constant += fit.line.constant
        return fit.line._replace(constant=ZERO)

    def _error_width(self) -> mpq:
        return sum((abs(weight) * _width(span) for weight, span in self.errors), ZERO)

    def _signal(self, form: Poly) -> Poly:
        if form not in self.echelon.signals:
            self.echelon.add(form)
        return variable(self.echelon.signals.index(form))

    def _keep_gate(self, weight: mpq, value: Poly) -> None:
        """A product, or a polynomial of degree two."""
        _, arguments, coefficients = self.terms.atoms[linear(value)[0][0]]
        factors = list(map(self._signal, arguments))
        if coefficients:
            self.quadratic += sparse(coefficients).substitute(lambda _: factors[0]) * weight
        else:
            self.quadratic += factors[0] * factors[1] * weight
        self.equations.append((weight, unfolded(self.terms, value)))

    def _leave(self, base: int, share: Shape) -> None:
        """What is to be done with a share that is no parabola."""
        u, kind = Poly.unknown(base), self.forms.kind(base)
        if share.kinks and self.surrogates.is_curved(u) and not self.surrogates.of(u).is_exact:
            self.bends.append((linear(self._signal(u))[0][0], base, share))
            return
        self.plain.append(self.forms.term(Shape(ZERO, share.kinks), base))
        coefficients = self.terms.atoms[base].parameter if kind == "polynomial" else ()
        if not share.slope:
            return
        if kind == "name":
            self.rest.add(self.forms.definitions[base], share.slope)
        elif self.surrogates.degree(base) > _MOST_DEGREE:
            self.plain.append(u * share.slope)
        elif kind == "product" or len(coefficients) == 3:
            self._keep_gate(share.slope, u)
        elif not (coefficients and self._is_expanded(base, share.slope)):
            self.plain.append(u * share.slope)

    def _is_expanded(self, base: int, weight: mpq) -> bool:
        """Multiply out a polynomial gate, if its argument has no error."""
        _, (z,), coefficients = self.terms.atoms[base]
        inner, template = self.surrogates.of(z), sparse(coefficients)
        size = len(coefficients) * inner.ideal.degree
        if not inner.is_exact or size ** len(inner.ideal.unknowns()) > _MOST_DEGREE:
            return False
        self.forms.budget.spend(20 * size**2)
        ideal, equation = (
            template.substitute(lambda _: inner.ideal),
            unfolded(self.terms, Poly.unknown(base)),
        )
        self.equations.append((weight, equation))
        if inner.ideal != z:
            difference = Poly.unknown(base) - equation.poly - ideal
            same = squeezed(*inner.error.closed_facts)
            self.equations.append((weight, rewritten(difference, template, [z], [same])))
        self.ideals.append((ideal * weight, lambda: self._polynomial_span(ideal * weight)))
        return True

    def _finish(self) -> None:
        plain = Poly.sum(self.plain) + self.rest.constant
        self.ideals.append((plain, lambda: self.ranges.span(plain)))
        quadratic = self.quadratic + self.echelon.captured
        for signal, base, share in self.bends:
            slope = self.echelon.captured.coefficients.get(((signal, 1),), ZERO)
            quadratic -= Poly.unknown(signal) * slope
            self._bend(base, share._replace(slope=share.slope + slope))
        if quadratic.coefficients:
            self._multiply(quadratic)

    def _bend(self, base: int, shape: Shape) -> None:
        """The error of a base passes through a function of it, times that function's slopes."""
        u, forms = Poly.unknown(base), self.forms
        inner, slopes = self.surrogates.of(u), shape.slopes
        ideal, reach = shape.term(self.terms, inner.ideal), inner.reach()
        change = forms.term(shape, base) - ideal

        def side(sign: mpq) -> End | None:
            ends = [(s * sign, inner.error.end(s * sign)) for s in (min(slopes), max(slopes))]
            bounds = [(s, end) for s, end in ends[:: int(sign)] if end is not None]
            if len(bounds) < 2:
                return None
            value = min(abs(s) * end.value for s, end in bounds)

            def derive() -> Known:
                premises = (
                    combination(Fact(">=", inner.error.poly * s - value), [(abs(s), end.known)])
                    for s, end in bounds
                )
                return self.ranges.lemmas.difference(shape.scaled(sign), u, inner.ideal, *premises)

            return End(value, later(Fact(">=", change * sign - value), derive))

        self.errors.append((ONE, Span(change, side(ONE), side(-ONE))))
        if reach.ends is not None and reach.ends[0] < reach.ends[1]:
            slope, _, shift = main = shape.main_line(*reach.ends)
            sliver = self.ranges.lemmas.shape_span(shape.plus(main, -ONE), reach)
            if _width(sliver) <= _width(inner.error) * max(map(abs, slopes)):
                self.errors.append((ONE, sliver))
                line = inner.ideal * slope + shift
                self.ideals.append(
                    (line, lambda: summed(forms, line, [(slope, reach)], constant=shift))
                )
                return
        self.ideals.append((ideal, lambda: self.ranges.lemmas.shape_span(shape, reach)))

    def _multiply(self, old: Poly) -> None:
        """Q(s) - Q(p) is the sum over j of (s_j - p_j) times the mean of dQ/dj at s and at p."""
        forms, signals = self.forms, self.echelon.signals
        basis, coordinates = shortest(forms, signals, old)
        quadratic = old.substitute(lambda name: coordinates[-1 - name])
        self._change_basis(old, [poly.substitute(lambda n: basis[-1 - n]) for poly in coordinates])
        inner = {
            name: self.surrogates.of(basis[-1 - name]) for name in sorted(quadratic.unknowns())
        }
        sizes = {name: len(surrogate.ideal.coefficients) for name, surrogate in inner.items()}
        pairs = sum(sizes[m[0][0]] * sizes[m[-1][0]] for m in quadratic.coefficients if m)
        require(pairs <= _MOST_PAIRS, "its ideal is too large to multiply out")
        forms.budget.spend(pairs * (8 + sum(len(s.ideal.unknowns()) for s in inner.values())))

        def ideal_of(poly: Poly) -> Poly:
            return poly.substitute(lambda name: inner[name].ideal)

        for name, surrogate in inner.items():
            slope = partial_derivative(quadratic, name)
            actual, ideal = slope.substitute(lambda n: basis[-1 - n]), ideal_of(slope)
            mean = (actual + ideal) * HALF
            if surrogate.is_exact:
                self.equations.append(
                    (ONE, product("=", mean, squeezed(*surrogate.error.closed_facts)))
                )
                continue
            parts = linear(slope)
            gap = summed(forms, actual - ideal, [(c, inner[n].error) for n, c in parts])
            reach = summed(
                forms, ideal, [(c, inner[n].reach()) for n, c in parts], constant=slope.constant
            )
            known = self.ranges.span(actual)
            if len(parts) > 1:
                reach = reach.meet(self._polynomial_span(ideal))
            reach = reach.meet(summed(forms, ideal, [(ONE, known), (-ONE, gap)]))
            known = known.meet(summed(forms, actual, [(ONE, reach), (ONE, gap)]))
            self.errors.append(
                (ONE, times(surrogate.error, summed(forms, mean, [(HALF, known), (HALF, reach)])))
            )

        def reach_of_all() -> Span:
            spans = {name: surrogate.reach() for name, surrogate in inner.items()}
            if (
                joint := self.surrogates.stages.polynomial(quadratic, spans, _MOST_COEFFICIENTS)
            ).ends:
                return joint
            parts = []
            for monomial, c in quadratic.coefficients.items():
                factors = [inner[n].reach() for n, exponent in monomial for _ in range(exponent)]
                if factors:
                    parts.append((c, times(*factors) if len(factors) == 2 else factors[0]))
            return summed(forms, whole, parts, constant=quadratic.constant)

        whole = ideal_of(quadratic)
        self.ideals.append((whole, reach_of_all))

    def _change_basis(self, quadratic: Poly, respelled: list[Poly]) -> None:
        """a b - a' b' = (a - a') b + a' (b - b'), where each difference is 0."""
        signals = self.echelon.signals
        for monomial, c in quadratic.coefficients.items():
            if len(indices := [-1 - n for n, exponent in monomial for _ in range(exponent)]) == 2:
                i, j = indices
                for k, other in ((i, signals[j]), (j, respelled[i])):
                    if signals[k] != respelled[k]:
                        same = self.forms.conclude(Fact("=", signals[k] - respelled[k]), ())
                        self.equations.append((c, product("=", other, same)))

    def _polynomial_span(self, poly: Poly) -> Span:
        """Nothing is known if a ReLU of an ideal is left in it."""
        forms = self.forms
        if any(forms.kind(name) == "relu" and name not in forms.gates for name in poly.unknowns()):
            return Span(poly)
        if poly.degree <= 1:
            return self.ranges.span(poly)
        spans = {name: self.ranges.span(Poly.unknown(name)) for name in poly.unknowns()}
        return self.surrogates.stages.polynomial(poly, spans, _MOST_COEFFICIENTS)

    def _reach(self, ideal: Poly) -> Span:
        direct = self._polynomial_span(ideal)
        if direct.ends is not None and len(ideal.unknowns()) <= 1:
            return direct
        return summed(self.forms, ideal, [(ONE, reach()) for _, reach in self.ideals]).meet(direct)


def _width(span: Span) -> mpq:
    low, high = span.ends or (ZERO, mpq(2**4096))
    return high - low
