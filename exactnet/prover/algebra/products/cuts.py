"""Products of facts and squares, each added once the simplex's solution violates it.

A product is a candidate if it needs few monomials that the facts lack.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import combinations, islice
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, ZERO, floor
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import Fact
from ...proof.derivation import Known, combination, given, product, square
from .linear import Linear, Model, fails_in
from .rewriter import Rewriter, monomial_term

_AT_ONCE = 12  # cuts that are added between two solutions
_MOST_SQUARE_ROUNDS = 12
_MOST_FACTOR_SUMMANDS, _FEW_FACTS, _MOST_FACTS = 12, 14, 40
_FINEST_TANGENT = 2**10
_ONE = given(Fact(">", Poly.of(1)))


class Product(NamedTuple):
    """`fact` is the multiplier times the factors."""

    fact: Fact
    multiplier: Monomial
    factors: tuple[Known, ...]


class Square(NamedTuple):
    """weight * (t*first - second)^2, whose monomials are the outer two and the middle one."""

    outer: tuple[Monomial, Monomial]
    middle: Monomial
    weight: Monomial
    first: Monomial
    second: Monomial


class Cuts:
    """The facts are in normal form. Those that keep to the unknowns in `focus` matter most."""

    def __init__(self, rewriter: Rewriter, facts: Sequence[Known], focus: Set[int]) -> None:
        self.rewriter, self.budget = rewriter, rewriter.budget
        self.linear = Linear(rewriter.terms, self.budget, facts)
        polys = (k.poly for k in (_ONE, *facts) if k.poly.as_unknown() not in rewriter.reciprocals)
        self._monomials = dict.fromkeys(m for poly in polys for m in poly.coefficients)
        strongest = _strongest(k for k in facts if k.fact.relation in (">=", ">", "="))
        self._signs = _signs(strongest)
        self._base = [
            Product(known.fact, (), (known,))
            for known in strongest
            if 1 < len(known.poly.coefficients) <= _MOST_FACTOR_SUMMANDS or not self._is_sign(known)
        ]
        near = {*focus, *(rewriter.reciprocals[n][0] for n in focus if n in rewriter.reciprocals)}
        self._base.sort(key=lambda p: (len(p.fact.poly.unknowns() - near), p.fact.poly.degree))
        del self._base[_MOST_FACTS:]
        self._products: dict[tuple[Monomial, Monomial], Monomial] = {}
        self._candidates: dict[Fact, Product] = {}

    def refute(self, *, thoroughly: bool) -> Known | None:
        """0 > 0, from pairs of facts; and if asked, from triples and pairs with more monomials."""
        if false := self.linear.relaxed_contradiction():
            return false
        known = self._monomials
        for spare in (0, 1):
            self._offer(self._pairs(known, spare), self._multiples(self._base, known, spare))
            if false := self._search(briefly=not (thoroughly and spare)):
                return false
        if not thoroughly:
            return None
        self._base, self._candidates = self._base[:_FEW_FACTS], {}
        pairs = list(self._pairs(known, spare=4))
        self._offer(pairs, self._multiples(self._base, known, 1), self._powers())
        first = list(self._candidates.values())
        wider = known | dict.fromkeys(m for item in first for m in item.fact.poly.coefficients)
        self._offer(
            self._multiples([*self._base, *first], wider, spare=0),
            self._multiples(pairs, known, spare=6),
            (p for item in first for f in self._base if (p := self._times(item, f, wider, 0))),
        )
        return self._search(briefly=False)

    def _offer(self, *batches: Iterable[Product]) -> None:
        for batch in batches:
            for item in batch:
                if not item.fact.is_trivial:
                    self._candidates.setdefault(item.fact, item)

    def _search(self, *, briefly: bool) -> Known | None:
        monomials = self._monomials | dict.fromkeys(
            m for fact in self._candidates for m in fact.poly.coefficients
        )
        self._offer(self._multiples([Product(_ONE.fact, (), ())], monomials, spare=0))
        squares = list(self._squares(monomials))
        useful, rounds, is_checked = self._useful(squares), 0, False
        while True:
            model = self.linear.model()
            self.budget.spend(4 * len(useful) + 4 * len(squares))
            violated = [item for item in useful if fails_in(model, item.fact)]
            cuts = list(map(self._derived, violated[:_AT_ONCE]))
            if not cuts and rounds < _MOST_SQUARE_ROUNDS:
                rounds += 1
                tangents = (self._tangent(item, model) for item in squares)
                cuts = list(islice(filter(None, tangents), _AT_ONCE))
            if cuts:
                self.linear.assume(cuts)
                false, is_checked = self.linear.relaxed_contradiction(), False
            elif is_checked:
                return None
            else:
                false, is_checked = self.linear.contradiction(briefly=briefly), True
            if false:
                return false

    def _useful(self, squares: Sequence[Square]) -> list[Product]:
        """A product is of no use if nothing else could cancel one of its new monomials."""
        free = {(m, True) for item in squares for m in (*item.outer, item.middle)}
        free |= {(item.middle, False) for item in squares}
        items = [
            (
                item,
                [(m, c > 0) for m, c in fact.poly.coefficients.items() if m not in self._monomials],
            )
            for fact, item in self._candidates.items()
        ]
        while True:
            self.budget.spend(5 * len(items))
            counts = Counter(pair for _, new in items for pair in new)
            counts.update((m, not s) for i, new in items if i.fact.relation == "=" for m, s in new)
            kept = [
                (item, new)
                for item, new in items
                if all(self._cancels(item, m, sign, counts, free) for m, sign in new)
            ]
            if len(kept) == len(items):
                kept.sort(key=lambda pair: (len(pair[1]), len(pair[0].fact.poly.coefficients)))
                return [item for item, _ in kept]
            items = kept

    @staticmethod
    def _cancels(
        item: Product,
        monomial: Monomial,
        sign: bool,
        counts: Counter[tuple[Monomial, bool]],
        free: set[tuple[Monomial, bool]],
    ) -> bool:
        if item.fact.relation == "=":  # which has itself been counted with both signs
            return (
                counts[monomial, sign] + counts[monomial, not sign] > 2 or (monomial, True) in free
            )
        return counts[monomial, not sign] > 0 or (monomial, not sign) in free

    def _pairs(self, known: dict[Monomial, None], spare: int) -> Iterator[Product]:
        for index, left in enumerate(self._base):
            for right in self._base[index:]:
                if item := self._times(left, right, known, spare):
                    yield item

    def _powers(self) -> Iterator[Product]:
        """High powers of a bound on one unknown, as for a polynomial in a counter."""
        for bound in self._base:
            names, item = bound.fact.poly.unknowns(), bound
            is_bound = len(names) == 1 == bound.fact.poly.degree and bound.fact.poly.constant
            while is_bound and (higher := self._times(item, bound, self._monomials, 1)):
                yield (item := higher)

    def _times(
        self, left: Product, right: Product, known: dict[Monomial, None], spare: int
    ) -> Product | None:
        relations = {left.fact.relation, right.fact.relation}
        if "=" in relations:  # its multiples by monomials say as much
            return None
        poly = self._multiplied(left.fact.poly, right.fact.poly.coefficients.items(), known, spare)
        if poly is None:
            return None
        fact = Fact(">" if relations == {">"} else ">=", poly)
        multiplier = self._product(left.multiplier, right.multiplier)
        return Product(fact, multiplier, left.factors + right.factors)

    def _multiples(
        self, items: Sequence[Product], known: dict[Monomial, None], spare: int
    ) -> Iterator[Product]:
        """Each by the monomials that take one of its own to a known one."""
        quotients: dict[Monomial, list[tuple[Monomial, str | None]]] = {}
        for item in items:
            relation, poly = item.fact
            multipliers: dict[Monomial, str | None] = {}
            for own in sorted(poly.coefficients, key=len, reverse=True)[: spare + 1]:
                if own not in quotients:
                    self.budget.spend(2 * len(known))
                    found = (self.rewriter.quotient(monomial, own) for monomial in known)
                    quotients[own] = [(u, self._sign(u)) for u in found if u]
                multipliers.update(quotients[own])
            for multiplier, sign in multipliers.items():
                if (sign or relation == "=") and (
                    moved := self._multiplied(poly, [(multiplier, ONE)], known, spare)
                ):
                    fact = Fact(relation if relation != ">" or sign == ">" else ">=", moved)
                    yield Product(fact, self._product(item.multiplier, multiplier), item.factors)

    def _multiplied(
        self,
        poly: Poly,
        summands: Iterable[tuple[Monomial, mpq]],
        known: dict[Monomial, None],
        spare: int,
    ) -> Poly | None:
        total: dict[Monomial, mpq] = {}
        products, count = self._products, 0
        for right, b in summands:
            for left, a in poly.coefficients.items():
                count += 1
                monomial = products.get((left, right)) or self._product(left, right)
                if monomial in total:
                    total[monomial] += a * b
                    continue
                if monomial not in known and (spare := spare - 1) < 0:
                    self.budget.spend(1 + count)
                    return None
                total[monomial] = a * b
        self.budget.spend(8 + 2 * count)
        return Poly(total)

    def _product(self, left: Monomial, right: Monomial) -> Monomial:
        found = self._products[left, right] = self.rewriter.product(left, right)
        return found

    def _is_sign(self, known: Known) -> bool:
        return any(self._signs.get(name) is known for name in known.poly.unknowns())

    def _sign(self, monomial: Monomial) -> str | None:
        relation = ">"
        for name, exponent in monomial:
            if name not in self._signs and exponent % 2:
                return None
            if name not in self._signs or not self._signs[name].is_strict:
                relation = ">="
        return relation

    def _sign_factors(self, monomial: Monomial) -> list[Known]:
        factors = []
        for name, exponent in monomial:
            if name in self._signs:
                factors += [self._signs[name]] * exponent
            else:
                factors.append(square(Poly.unknown(name) ** (exponent // 2)))
        return factors

    def _derived(self, item: Product) -> Known:
        relation = item.fact.relation
        if relation == "=":
            known = product(relation, monomial_term(item.multiplier), *item.factors)
        else:
            known = product(
                relation, _ONE.poly, *item.factors, *self._sign_factors(item.multiplier)
            )
        self.budget.spend(40 + 10 * len(known.poly.coefficients))
        return self.rewriter.simplified(known)

    def _squares(self, monomials: dict[Monomial, None]) -> Iterator[Square]:
        reciprocals = self.rewriter.reciprocals
        classes: dict[frozenset[int], list[Monomial]] = {}  # by the unknowns with odd exponents
        for monomial in filter(self._sign, monomials):
            odd = (
                min(n, reciprocals[n][0]) if n in reciprocals else n for n, e in monomial if e % 2
            )
            classes.setdefault(frozenset(odd), []).append(monomial)
        for alike in classes.values():
            self.budget.spend(2 * len(alike) ** 2)
            for low, high in combinations(alike, 2):
                middle = _halved(self._product(low, high))
                is_flat = all(n in reciprocals for n, _ in set(low) ^ set(high))
                if middle in monomials and not is_flat:
                    shared = dict(high)
                    common = (
                        (n, e if n in reciprocals else min(e, shared.get(n, 0))) for n, e in low
                    )
                    weight = tuple(pair for pair in common if pair[1])
                    sides = [
                        _halved(self.rewriter.quotient(end, weight) or ()) for end in (low, high)
                    ]
                    roots = [self._product(weight, self._product(side, side)) for side in sides]
                    if roots == [low, high] and self._sign(weight):
                        yield Square((low, high), middle, weight, *sides)

    def _tangent(self, item: Square, model: Model) -> Known | None:
        """For the simplest t at which the model makes the square negative."""
        a, c, b = (model.get(m, ZERO) if m else ONE for m in (*item.outer, item.middle))
        if a < 0 or c < 0 or b * b <= a * c:
            return None
        centre, scale = b / a if a else c / b + (1 if b > 0 else -1), 1
        while scale <= _FINEST_TANGENT:
            t = mpq(floor(centre * scale + ONE / 2), scale)
            if a * t * t - 2 * b * t + c < 0:
                root = monomial_term(item.first) * t - monomial_term(item.second)
                factors = square(root), *self._sign_factors(item.weight)
                return self.rewriter.simplified(product(">=", _ONE.poly, *factors))
            scale += 1 if scale < 12 else scale
        return None


def _halved(monomial: Monomial) -> Monomial:
    return tuple((name, exponent // 2) for name, exponent in monomial if exponent > 1)


def _strongest(facts: Iterable[Known]) -> list[Known]:
    """Of the inequalities that differ only in scale and in their constants, the best."""
    best: dict[tuple[bool, Poly], tuple[tuple[mpq, bool], Known]] = {}
    for known in facts:
        if not known.poly.is_constant:
            poly = known.poly / abs(known.poly.coefficients[max(known.poly.coefficients)])
            key = known.fact.relation == "=", poly - poly.constant
            rank = poly.constant, not known.is_strict
            if key not in best or rank < best[key][0]:
                best[key] = rank, known
    return [known for _, known in best.values()]


def _signs(facts: Sequence[Known]) -> dict[int, Known]:
    """u >= 0 or u > 0, for each unknown u that one of the facts bounds so."""
    signs = {}
    for known in facts:
        poly, (name, *others) = known.poly, known.poly.unknowns()
        slope = poly.coefficients.get(((name, 1),), ZERO)
        if not others and poly.degree == 1 and slope > 0 >= poly.constant:
            relation = ">" if known.is_strict or poly.constant else ">="
            fact = Fact(relation, Poly.unknown(name))
            signs[name] = combination(fact, [(1 / slope, known)])
    return signs
