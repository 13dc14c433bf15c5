"""Polynomial facts from polynomial facts, by the Positivstellensatz.

Deny the goal, and look for products of the facts that, each times a sum of squares, add up to 0
modulo the equations. Then every summand is 0. That is absurd if one is a product of strict facts,
and otherwise it gives new equations, with which the search starts again.
"""

from collections.abc import Iterable, Sequence
from functools import cache, partial, reduce
from itertools import combinations, pairwise
from math import comb
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE, Fact
from ..points.rationals import spacing
from ..proof.derivation import Known, Summand, by_contradiction, later, square, squeezed, summed
from ..tactic import Budget, Unknown
from .gram import Block, Gram, Square, solver_cost
from .ring import MOST_DEGREE, Ring, Sparse, add_multiple, times

_MOST_RESTARTS = 4
_EXTRA_DEGREES = 4
_MOST_PRODUCTS = 400
_MOST_ENTRIES = 20_000  # before those that must be 0 are left out
_FEW_ENTRIES = 300  # so few that exact methods come before the solver
_FEW_PAIRS = 40
_COSTLIEST = 4_000_000  # of one call of the solver


def by_squares(
    goal: Fact, known: Sequence[Known], budget: Budget, failed: set[object], *, exactly: bool
) -> Known:
    """Derive an inequality. `exactly` leaves out the solver and the larger searches.

    `failed` has the searches on which the exact methods have been tried in vain, and gains more.
    """

    def refute(denial: Known) -> Known:
        search = _Search([denial, *known], budget, exactly)
        for _ in range(_MOST_RESTARTS):
            if false := search.plain_contradiction():
                return false
            summands = search.summands(squares := search.squares(failed))
            if _is_positive(summands):
                return summed(FALSE, summands)
            if not search.learn_that_each_vanishes(squares, summands):
                break
        raise Unknown("no sum of squares shows it")

    return by_contradiction(goal, refute)


def by_completing(goal: Fact, budget: Budget) -> Known:
    """Take away the square that matches most of the leading summands, again and again.

    That is complete for a quadratic, and for one square multiplied out.
    """
    ring, roots = Ring(goal.poly.unknowns(), budget), list[tuple[mpq, Sparse]]()
    rest = ring.packed(goal.poly)
    while rest:
        scale = rest.pop(lead := max(rest))
        if scale < 0 or lead & ring.parities:
            raise Unknown("no sum of squares shows it")
        root = {(half := lead >> 1): ONE}
        while monomials := [m for m in rest if ring.divides(half, m)]:
            budget.spend(3 + len(rest) // 4 + len(root))
            monomial, c = max(monomials) - half, rest[max(monomials)] / (2 * scale)
            add_multiple(rest, -2 * c * scale, root, monomial)
            add_multiple(rest, -c * c * scale, {monomial: ONE}, monomial)
            add_multiple(root, c, {monomial: ONE})
        roots.append((scale, root))
    if goal.relation == ">" and not (roots and roots[-1][1].keys() == {0}):
        raise Unknown("no sum of squares shows it")
    return summed(goal, [(c, [square(ring.poly(r))] if any(r) else []) for c, r in roots])


def _is_positive(summands: Sequence[Summand]) -> bool:
    return any(all(known.is_strict for known in factors) for _, factors in summands)


class _Shape(NamedTuple):
    """What some facts and the equations have in common."""

    names: list[int]
    is_homogeneous: bool
    fixed_parities: list[int]


class _Search:
    """The first fact is the goal's denial."""

    def __init__(self, facts: Sequence[Known], budget: Budget, exactly: bool) -> None:
        self.budget, self.exactly, self.denial = budget, exactly, facts[0]
        self.degree = max(known.poly.degree for known in facts)
        if self.degree > MOST_DEGREE - _EXTRA_DEGREES:
            raise Unknown("a polynomial's degree is too high")
        self.ring = ring = Ring({name for known in facts for name in known.poly.unknowns()}, budget)
        self.signs = {k: ring.packed(k.poly) for k in facts if k.fact.relation != "="}
        for known in facts:
            if known.fact.relation == "=":
                ring.learn(known)
        self._reduce()

    def _reduce(self) -> None:
        self.ring.complete(self.degree + 2)
        self.reduced = {known: self.ring.reduced(poly) for known, poly in self.signs.items()}
        self.degrees = {  # of the facts that say something
            known: self.ring.degree(max(poly, default=0))
            for known, poly in self.reduced.items()
            if any(poly) or poly.get(0, ZERO) < 0 or (not poly and known.is_strict)
        }
        self._shapes: dict[bool, _Shape] = {}

    def plain_contradiction(self) -> Known | None:
        """From an equation that has become a constant other than 0."""
        for lead, zero, known in self.ring.equations:
            if not lead:
                return summed(FALSE, [(ONE, []), (-1 / zero[0], [known])])
        return None

    def squares(self, failed: set[object]) -> list[Square]:
        tried, built = set[tuple[int, int]](), list[list[Block]]()
        knowns = (*self.signs, *(equation.known for equation in self.ring.equations))
        facts = tuple(known.fact for known in knowns)
        for degree, count in self._levels():
            is_new = (key := (facts, degree, count)) not in failed
            if (self.exactly and not is_new) or (blocks := self._blocks(degree, count)) in built:
                continue
            built.append(blocks)
            gram = Gram(self.ring, blocks)
            wanted = [
                self.denial in block.factors or all(known.is_strict for known in block.factors)
                for block in gram.blocks
            ]
            size = len(gram.blocks), len(gram.entries)
            is_due = any(wanted) and size not in tried
            if is_due:
                tried.add(size)
            is_small, is_diagonal = len(gram.entries) <= _FEW_ENTRIES, size[0] == size[1]
            if is_due and is_small and is_new:
                pairs = not count and len(gram.entries) <= _FEW_PAIRS
                guess = None if is_diagonal else gram.by_guessing()
                if found := guess or gram.by_simplex(wanted, pairs=pairs):
                    return found
            failed.add(key)
            if is_due and not (self.exactly or (is_small and is_diagonal)):
                cost = solver_cost([len(block.basis) for block in gram.blocks], len(gram.rows))
                if cost <= _COSTLIEST and (found := gram.by_solver()):
                    return found
        raise Unknown("no sum of squares shows it")

    def _levels(self) -> list[tuple[int, int]]:
        """Pairs of a degree and a most number of factors, from the fewest entries to the most."""
        degrees, names, levels = self.degrees, len(self._names(self.reduced.values())), []
        least = degrees.get(self.denial, 0)
        counts = [[1]]  # of the products with so many factors, by their degree
        for n in degrees.values():
            counts.append([])
            for fewer, more in reversed(list(pairwise(counts))):
                more += [0] * (n + len(fewer) - len(more))
                for d, products in enumerate(fewer):
                    more[n + d] += products
        most = max(degrees.values(), default=0) + (1 if self.exactly else _EXTRA_DEGREES)
        for degree in range(least, max(most, self.degree + 1) + 1):
            entries = products = 0
            for count, row in enumerate(counts[:1] if [*degrees] == [self.denial] else counts):
                for d, n in enumerate(row[: degree + 1]):
                    size = comb(names + (degree - d) // 2, names)
                    entries, products = entries + n * size * (size + 1) // 2, products + n
                limit = _FEW_ENTRIES * 4 if self.exactly else _MOST_ENTRIES
                if any(row[: degree + 1]) and products <= _MOST_PRODUCTS and entries <= limit:
                    levels.append((entries, degree, count))
        return [(degree, count) for _, degree, count in sorted(levels)]

    def _names(self, signs: Iterable[Sparse]) -> list[int]:
        read = 0
        for poly in (*signs, *(equation.zero for equation in self.ring.equations)):
            for monomial in poly:
                read |= monomial
        pairs = zip(self.ring.names, self.ring.exponents(read), strict=True)
        return [name for name, n in pairs if n and not self.ring.reducer(self.ring.units[name])]

    def _shape(self, *, of_all: bool) -> _Shape:
        """Of all the facts, or of the denial alone."""
        if of_all not in self._shapes:
            ring, signs = self.ring, list(self.reduced.values())[: None if of_all else 1]
            polys = [*signs, *(equation.zero for equation in ring.equations)]
            is_homogeneous = all(ring.degree(min(p)) == ring.degree(max(p)) for p in polys if p)
            shape = _Shape(self._names(signs), is_homogeneous, self._fixed_parities(signs))
            self._shapes[of_all] = shape
        return self._shapes[of_all]

    def _blocks(self, degree: int, count: int) -> list[Block]:
        """Those with the denial come first. With no other fact, it is still a factor."""
        ring, degrees, found = self.ring, self.degrees, list[Block]()
        names, is_homogeneous, fixed = self._shape(of_all=count > 0)
        layers = ring.monomials(degree // 2, names)

        @cache
        def bases(half: int) -> list[list[Sparse]]:
            classes: dict[int, list[Sparse]] = {}
            for layer in layers[half::-1][: 1 if is_homogeneous else None]:
                for monomial in layer:
                    kind = _modulo(monomial & ring.parities, fixed)
                    classes.setdefault(kind, []).append({monomial: ONE})
            return list(classes.values())

        products = [f for n in range(1, count + 1) for f in combinations(degrees, n)]
        if not count and self.denial in degrees:
            products = [(self.denial,)]
        for factors in [*products, ()]:
            room = degree - sum(map(degrees.__getitem__, factors))
            if room < 0 or (is_homogeneous and room % 2):
                continue
            weight = reduce(times, map(self.reduced.__getitem__, factors)) if factors else {0: ONE}
            self.budget.spend(4 * len(weight))
            for basis in bases(room // 2):
                found.append(Block(factors, weight, basis))
        return found

    def _fixed_parities(self, signs: Sequence[Sparse]) -> list[int]:
        """Two monomials need not meet in a square if a symmetry changes the sign of just one.

        They meet if their parities differ by a sum of these.
        """
        ring, basis = self.ring, list[int]()
        monomials = [monomial for poly in signs for monomial in poly]
        monomials += [monomial ^ lead for lead, zero, _ in ring.equations for monomial in zero]
        for parity in {monomial & ring.parities for monomial in monomials}:
            if rest := _modulo(parity, basis):
                basis = sorted([*basis, rest], reverse=True)
        return basis

    def summands(self, squares: Sequence[Square]) -> list[Summand]:
        """Products that add up to 0: one for each square, and then multiples of the equations."""
        found, total = list[Summand](), dict[int, mpq]()
        for (factors, _, _), scale, root in squares:
            unit = spacing(list(root.values()))
            root, scale = {monomial: c / unit for monomial, c in root.items()}, scale * unit**2
            found.append(
                (scale, [*factors, square(self.ring.poly(root))] if any(root) else factors)
            )
            if self.ring.equations:
                product = times(root, root)
                for known in factors:
                    product = times(product, self.signs[known])
                add_multiple(total, scale, product)
        remainder, multiples = self.ring.reduction(total)
        if remainder:  # the equations are not a Groebner basis, so the order of steps has mattered
            raise Unknown("no sum of squares shows it")
        return found + multiples

    def learn_that_each_vanishes(self, squares: Sequence[Square], summands: list[Summand]) -> bool:
        is_new = False
        for n, (block, _, root) in enumerate(squares):
            zero = self.ring.poly(root) / spacing(list(root.values()))
            for known in block.factors:
                zero *= 1 if known.is_strict else known.poly
            vanishes = partial(_vanishing, zero, block.factors, summands, n)
            is_new |= self.ring.learn(later(Fact("=", zero), vanishes))
        self._reduce()
        return is_new


def _vanishing(zero: Poly, factors: Sequence[Known], summands: list[Summand], n: int) -> Known:
    """The n-th of the summands is 0, and so is `zero`: its root times its factors that may be 0."""
    strict = [known for known in factors if known.is_strict]
    weak = [known for known in factors if not known.is_strict]
    others = [(weight, [*known, *weak]) for weight, known in summands[:n] + summands[n + 1 :]]

    def refute(apart: Known) -> Known:
        return summed(FALSE, [(summands[n][0], [apart, apart, *strict]), *others])

    return squeezed(*(by_contradiction(Fact(">=", side), refute) for side in (zero, -zero)))


def _modulo(parity: int, basis: Sequence[int]) -> int:
    for other in basis:
        if parity ^ other < parity:
            parity ^= other
    return parity
