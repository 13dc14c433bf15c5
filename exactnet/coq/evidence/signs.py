"""The sign of a rational function on a box: clear its denominators, then use Bernstein's form."""

from collections.abc import Sequence
from functools import reduce
from math import comb, prod

from gmpy2 import lcm, mpq

from ...kernel.arithmetic.bernstein import Row, bernstein, dense, halves
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.arithmetic.roots import common_factor, divide
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range
from ...kernel.rules.region import is_affine
from ..errors import Unproved
from . import laws, linear
from .derivation import Derivation, Step, Summand
from .quotients import TERMS, Quotients
from .rewriting import replaced

_SHALLOW, _DEEP, _BOXES = 40, 1200, 300  # bisections of an interval, and parts of a box


class Signs:
    """The facts of the ranges are known. `roots` may be square factors of a polynomial."""

    def __init__(
        self, proof: Derivation, ranges: Sequence[Range], roots: Sequence[Poly] = ()
    ) -> None:
        self._proof, self._ranges, self._roots = proof, ranges, roots
        self._centre = [(values.low + values.high) / 2 for values in ranges]
        self._quotients = Quotients(proof, self._signed)

    def sign(self, poly: Poly) -> int:
        """At the centre."""
        value = evaluate(self._proof.terms, poly, self._centre).low
        return 1 if value > 0 else -1 if value < 0 else 0

    def prove(self, fact: Fact) -> Fact:
        proof, relation, poly = self._proof, fact.relation, fact.poly
        if proof.knows(fact):
            return fact
        if relation == "!=":
            self.prove(Fact(">", poly * self.sign(poly)))
            return fact
        holds_at_centre = Fact(relation, Poly.of(self.sign(poly))).is_trivial
        if relation == "integer" or not (holds_at_centre or relation == "=" or _slanted(proof)):
            raise Unproved("a sign")
        quotient = self._quotients.of(poly)
        self._polynomial(Fact(relation, quotient.top))
        self._quotients.conclude(quotient, relation)
        return fact

    def _signed(self, poly: Poly) -> int:
        sign = self.sign(poly)
        self._polynomial(Fact(">", poly * sign))
        return sign

    def _polynomial(self, fact: Fact) -> None:
        proof, poly = self._proof, fact.poly
        points = {name: self._point(name) for name in poly.unknowns() if self._is_point(name)}
        if points:
            self._polynomial(new := Fact(fact.relation, replaced(proof, poly, points)))
            proof.equal(new, poly)
        elif proof.knows(fact):
            return
        elif fact.relation == "=":
            self._as_multiple(poly)
        elif poly.is_constant:
            raise Unproved("a sign")
        elif len(poly.unknowns()) == 1:
            self._on_interval(fact)
        elif not any(self._without_square(fact, root) for root in self._roots):
            sides = [s for s in _slanted(proof) if not any(map(self._is_point, s.poly.unknowns()))]
            boxes = _Boxes(fact, sides)
            boxes.prove(proof, {name: self._ranges[-1 - name] for name in boxes.degrees})

    def _as_multiple(self, poly: Poly) -> None:
        """That it is 0, if a factor of it is assumed to be."""
        for zero in (item.logic for item in self._proof.assumed):
            if (
                isinstance(zero, Fact)
                and zero.relation == "="
                and (rest := _quotient(poly, zero.poly))
            ):
                self._proof.combine("=", [(rest, [zero])])
                return
        raise Unproved("an equation")

    def _is_point(self, name: int) -> bool:
        return self._ranges[-1 - name].low == self._ranges[-1 - name].high

    def _point(self, name: int) -> Poly:
        value = Poly.of(self._ranges[-1 - name].low)
        self._proof.given(laws.SQUEEZE, Poly.unknown(name) - value)
        return value

    def _without_square(self, fact: Fact, root: Poly) -> bool:
        if root.is_constant or fact.relation == ">":
            return False
        rest, power, square = fact.poly, Poly.of(1), root * root
        while quotient := _quotient(rest, square):
            rest, power = quotient, power * root
        if not power.is_constant:
            self._polynomial(Fact(">=", rest))
            self._proof.combine(">=", [(1, [self._proof.square(power), Fact(">=", rest)])])
        return not power.is_constant

    def _on_interval(self, fact: Fact) -> None:
        (name,), coefficients, strict = fact.poly.unknowns(), dense(fact.poly), fact.relation == ">"
        proof, values, x = self._proof, self._ranges[-1 - name], Poly.unknown(name)
        ends = values._replace(integer=False).facts(x)
        for end in ends if strict else ():
            if end.relation == ">" and (rest := _quotient(fact.poly, end.poly)):
                self._polynomial(Fact(">", rest))
                proof.combine(">", [(1, [end, Fact(">", rest)])])
                return
        row, _ = bernstein(coefficients, values.low, values.high)
        tree = _bisection(row, strict, _DEEP if strict else _SHALLOW)
        if tree is None and not strict:
            repeated = common_factor(coefficients, [c * k for k, c in enumerate(coefficients)][1:])
            root = common_factor(repeated, divide(coefficients, repeated)[0])
            if self._without_square(fact, Poly.sum(x**k * c for k, c in enumerate(root))):
                return
            tree = _bisection(row, strict, _DEEP)
        if tree is None:
            raise Unproved("a sign")
        scale = reduce(lcm, (c.denominator for c in coefficients))
        unit = lcm(values.low.denominator, values.high.denominator)
        inside = proof.items([proof.combine(">=", [(unit, [end])]) for end in ends])
        interval = [
            (values.low * unit).numerator,
            ((values.high - values.low) * unit).numerator,
            unit,
        ]
        fields = [strict, x, [(c * scale).numerator for c in coefficients], *interval, tree, inside]
        proof.add("Bernstein", fields, [scaled := Fact(fact.relation, fact.poly * scale)])
        proof.combine(fact.relation, [(mpq(1, scale), [scaled])])


def _slanted(proof: Derivation) -> list[Fact]:
    """The sides of the cell that are not those of its box."""
    facts = (
        fact for fact in proof.known if isinstance(fact, Fact) and fact.relation in (">=", ">")
    )
    return [fact for fact in facts if len(fact.poly.unknowns()) > 1 and is_affine(fact.poly)]


def _bisection(row: Row, strict: bool, depth: int) -> Step | None:
    """None if it needs more depth."""
    if min(row) >= strict:
        return Step("Leaf", [])
    if min(row[0], row[-1]) < strict:
        raise Unproved("a sign")
    trees = []
    for half in halves(row):
        if not depth or (tree := _bisection(half, strict, depth - 1)) is None:
            return None
        trees.append(tree)
    return Step("Halves", trees)


def _quotient(top: Poly, bottom: Poly) -> Poly | None:
    """If the division is exact."""

    def leading(poly: Poly) -> tuple[dict[int, int], mpq]:
        monomial = max(poly.coefficients, key=lambda m: m[::-1])
        return dict(monomial), poly.coefficients[monomial]

    (lowest, divisor), parts = leading(bottom), []
    while top.coefficients:
        powers, c = leading(top)
        powers = {u: powers.get(u, 0) - lowest.get(u, 0) for u in sorted({*powers, *lowest})}
        if min(powers.values(), default=0) < 0:
            return None
        parts.append(Poly({tuple((u, n) for u, n in powers.items() if n): c / divisor}))
        top -= parts[-1] * bottom
    return Poly.sum(parts)


class _Boxes:
    """In several variables, Bernstein's form is a combination of products of the box's sides."""

    def __init__(self, fact: Fact, slanted: Sequence[Fact]) -> None:
        self._fact, self._slanted, self._left = fact, slanted, _BOXES
        monomials = (m for own in (fact, *slanted) for m in own.poly.coefficients)
        self.degrees = dict(sorted(factor for monomial in monomials for factor in monomial))

    def prove(self, proof: Derivation, box: dict[int, Range]) -> None:
        fact, degrees, table = self._fact, self.degrees, self._coefficients(box)
        sides = {u: box[u]._replace(integer=False).facts(Poly.unknown(u)) for u in degrees}
        least, strict = min(table.values()), fact.relation == ">"
        summands: list[Summand] = [(least, [])]
        for indices, c in table.items():
            places = list(zip(degrees.items(), indices, strict=True))
            weight = prod(
                (comb(n, i) / (box[u].high - box[u].low) ** n for (u, n), i in places), start=ONE
            )
            factors = [sides[u][k >= i] for (u, n), i in places for k in range(n)]
            summands.append(((c - least) * weight, factors))
        is_strict = any(m and all(f.relation == ">" for f in factors) for m, factors in summands)
        if least >= 0 and (is_strict or not strict):
            proof.combine(fact.relation, summands)
            return
        if self._slanted:
            products = [proof.combine(">=", [(1, factors)]) for _, factors in summands[1:]]
            if linear.follows(proof, fact, [*products, *self._slanted]):
                return
        corners = (
            c
            for at, c in table.items()
            if all(i in (0, n) for i, n in zip(at, degrees.values(), strict=True))
        )
        self._left -= 1
        if (min(corners) < 0 and not self._slanted) or not self._left:
            raise Unproved("the sign of a polynomial in several variables")
        name = self._widest(table, box)
        middle, inner = (box[name].low + box[name].high) / 2, proof.inside()
        above, below = laws.split(inner, Poly.unknown(name) - middle)
        self.prove(above, box | {name: box[name]._replace(low=middle, low_open=False)})
        self.prove(below, box | {name: box[name]._replace(high=middle, high_open=True)})
        proof.have([fact], inner)

    def _widest(self, table: dict[tuple[int, ...], mpq], box: dict[int, Range]) -> int:
        """The variable along which the coefficients bend most, or else the widest."""
        if self._slanted:
            return max(box, key=lambda name: box[name].high - box[name].low)

        def bend(axis: int) -> mpq:
            def moved(at: tuple[int, ...], by: int) -> tuple[int, ...]:
                return (*at[:axis], at[axis] + by, *at[axis + 1 :])

            inner = (at for at in table if moved(at, 1) in table and at[axis])
            return max(
                (abs(table[moved(at, 1)] - 2 * table[at] + table[moved(at, -1)]) for at in inner),
                default=ZERO,
            )

        return list(self.degrees)[max(range(len(self.degrees)), key=bend)]

    def _coefficients(self, box: dict[int, Range]) -> dict[tuple[int, ...], mpq]:
        if prod(n + 1 for n in self.degrees.values()) > TERMS:
            raise Unproved("a polynomial in many variables")
        table = {
            tuple(dict(m).get(u, 0) for u in self.degrees): c
            for m, c in self._fact.poly.coefficients.items()
        }
        for name, degree in self.degrees.items():  # each pass turns the first index into the last
            lines: dict[tuple[int, ...], list[mpq]] = {}
            for at, c in table.items():
                lines.setdefault(at[1:], [ZERO] * (degree + 1))[at[0]] = c
            rows = {
                rest: bernstein(line, box[name].low, box[name].high) for rest, line in lines.items()
            }
            table = {
                (*rest, i): mpq(c, scale)
                for rest, (row, scale) in rows.items()
                for i, c in enumerate(row)
            }
        return table
