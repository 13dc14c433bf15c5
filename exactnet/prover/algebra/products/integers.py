"""Which terms are integers, and what follows for floors and for bounds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, ceiling, floor
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import Fact
from ...points.rationals import spacing
from ...proof.derivation import Known, added, combination, given, product, squeezed
from ...proof.gate_lemmas import at_least_zero, floor_facts
from .case import Case, Finding
from .laws import Laws
from .powers import exponents, growth, is_power
from .rewriter import monomial_term

_UNIT = Poly.of(1)
_MOST_FLOORS = 8


def whole(case: Case, laws: Laws | None, poly: Poly) -> Known | None:
    """Summands that are not integers must go into multiples of the terms that are known to be."""

    def broken(term: Poly) -> list[tuple[Monomial, mpq]]:
        return [item for item in term.coefficients.items() if not summand(case, laws, *item)]

    parts, rest = list[tuple[mpq, Known]](), poly
    while left := broken(rest):
        options = (k for item in left for k in _multiples(case, laws, *item))
        multiple = next((k for k in options if len(broken(rest - k.poly)) < len(left)), None)
        if multiple is None:
            return None
        parts.append((ONE, multiple))
        rest -= multiple.poly
    summands = (summand(case, laws, *item) for item in rest.coefficients.items())
    return combination(Fact("integer", poly), parts + [(ONE, k) for k in summands if k])


def summand(case: Case, laws: Laws | None, monomial: Monomial, c: mpq) -> Known | None:
    """That c * monomial is an integer, as a product of integers."""
    term = Poly({monomial: c})
    if not monomial:
        return given(Fact("integer", term)) if c.denominator == 1 else None
    finest = _finest_multiple(case, laws, monomial)
    count = c / finest.poly.coefficients[monomial] if finest else None
    if finest is None or count is None or count.denominator != 1:
        return None
    return combination(Fact("integer", term), [(count, finest)])


def monomial_facts(case: Case, laws: Laws | None) -> Iterator[Finding]:
    """The simplex branches only on what it is told is an integer."""
    for monomial in case.monomials():
        is_unit = all(name in case.rewriter.reciprocals for name, _ in monomial)
        known = None if is_unit else summand(case, laws, monomial, ONE)
        if known and known.fact not in case.facts:
            yield known, None


def rounded_bounds(case: Case, laws: Laws | None) -> Iterator[Finding]:
    """A bound gives way to a better one, if some multiple of its term is an integer."""
    rewriter = case.rewriter
    for known in list(case.facts.values()):
        poly = known.poly
        if known.fact.relation not in (">=", ">") or ("rounded", known.fact) in case.done:
            continue
        units = [tuple(p for p in m if p[0] in rewriter.reciprocals) for m in poly.coefficients]
        better = _rounded(case, laws, known)
        for unit in dict.fromkeys(units) if known.is_strict and units[1:] else ():
            if unit and not better:
                sign = rewriter.unit_sign(rewriter.quotient((), unit) or ())
                scaled = _rounded(case, laws, rewriter.simplified(product(">", _UNIT, known, sign)))
                better = scaled and product(">=", _UNIT, scaled, rewriter.unit_sign(unit))
        if better:
            case.done.add(("rounded", known.fact))
            case.retire(known)
            yield better, None


def _rounded(case: Case, laws: Laws | None, known: Known) -> Known | None:
    varying, counts = known.poly - known.poly.constant, []
    for monomial, c in varying.coefficients.items():
        if (finest := _finest_multiple(case, laws, monomial)) is None:
            break
        counts.append(c / finest.poly.coefficients[monomial])
    is_whole = len(counts) == len(varying.coefficients) > 0
    scale = 1 / spacing(counts) if is_whole else ONE
    low = -known.poly.constant * scale
    least = floor(low) + 1 if known.is_strict else ceiling(low)
    if least == low or not (integer := whole(case, laws, varying * scale)):
        return None
    return at_least_zero(varying * scale - least, [(scale, known)], [(ONE, integer)])


def digits(case: Case, laws: Laws | None, names: Sequence[int]) -> Iterator[Finding]:
    """floor(D z) - D floor(z) lies between 0 and D - 1, for a power D that is an integer."""
    rewriter, atoms = case.rewriter, case.terms.atoms
    for coarse, fine in permutations(names[:_MOST_FLOORS], 2):
        (z,), (y,) = atoms[coarse].arguments, atoms[fine].arguments
        if ("digit", coarse, fine) in case.done or len(z.coefficients) != len(y.coefficients):
            continue
        own, c = next(iter(z.coefficients.items()))
        for monomial, d in y.coefficients.items():
            unit = rewriter.quotient(monomial, own)
            if not unit or d / c < 0 or not all(n in rewriter.reciprocals for n, _ in unit):
                continue
            sign = rewriter.unit_sign(unit, d / c)
            if rewriter.normal(sign.poly * z) == y and summand(case, laws, unit, d / c):
                case.done.add(("digit", coarse, fine))
                _, below, near = floor_facts(z, Poly.unknown(coarse))
                _, fine_below, fine_near = floor_facts(y, Poly.unknown(fine))
                for outer, inner in ((below, fine_near), (near, fine_below)):
                    scaled = product(outer.fact.relation, _UNIT, outer, sign)
                    yield added(">", [(ONE, scaled), (ONE, inner)]), None


def simpler_floor(case: Case, laws: Laws | None, name: int) -> Known | None:
    """floor(z + k) = floor(z) + k, and floor((floor(z) + k)/D) = floor((z + k)/D)."""
    (z,) = case.terms.atoms[name].arguments
    items = [(m, c if m else mpq(floor(c))) for m, c in z.coefficients.items()]
    parts = [known for item in items if item[1] and (known := summand(case, laws, *item))]
    if is_whole := whole(case, laws, z):
        return _shifted(case, name, is_whole)
    if parts:
        part = Fact("integer", Poly.sum(known.poly for known in parts))
        return _shifted(case, name, combination(part, [(ONE, known) for known in parts]))
    if nearby := _nearby_integer(case, z):
        return _shifted(case, name, nearby)
    for monomial, c in z.coefficients.items():
        for inner, count in monomial:
            if count == 1 and inner >= 0 and case.terms.atoms[inner].gate == "floor":
                unit = tuple(pair for pair in monomial if pair[0] != inner)
                if known := _unnested(case, laws, name, inner, unit, c):
                    return known
    return None


def _nearby_integer(case: Case, z: Poly) -> Known | None:
    """One that is z but for the arguments of a call, as a partial sum is near the whole sum."""
    atoms = case.terms.atoms

    def shapes(poly: Poly) -> dict[object, int]:
        return {
            (c, atoms[name].parameter, *(pair for pair in monomial if pair[0] != name)): name
            for monomial, c in poly.coefficients.items()
            for name, _ in monomial
            if name >= 0 and atoms[name].gate == "call" and not is_power(case.terms, name)
        }

    own = shapes(z)
    for known in case.facts.values() if own else ():
        theirs = shapes(known.poly) if known.fact.relation == "integer" else {}
        if theirs.keys() == own.keys() and z.unknowns().isdisjoint(theirs.values()):
            return known
    return None


def _finest_multiple(case: Case, laws: Laws | None, monomial: Monomial) -> Known | None:
    return case.remembered(("whole", monomial), partial(_finest, case, laws, monomial))


def _finest(case: Case, laws: Laws | None, monomial: Monomial) -> Known | None:
    """That the least multiple of the monomial which is seen to be an integer is one."""
    powers, others = exponents(case.terms, monomial)
    if not all(case.is_whole(name) for name, _ in others) or (powers and laws is None):
        return None
    factors = [case.facts[Fact("integer", Poly.unknown(n))] for n, e in others for _ in range(e)]
    for base, exponent in powers.items():
        facts = growth(case, laws, base, exponent) if laws else ()
        if not facts or facts[-1].fact.relation != "integer":
            return None
        factors.append(case.rewriter.simplified(facts[-1]))
    known = factors[0] if len(factors) == 1 else product("integer", _UNIT, *factors)
    return known if known.poly.coefficients.keys() == {monomial} else None


def _multiples(case: Case, laws: Laws | None, monomial: Monomial, c: mpq) -> Iterator[Known]:
    """Of known integers and of equations: those that have this summand."""
    for known in list(case.facts.values()) if monomial else ():
        if known.fact.relation in ("integer", "=") and known.poly.as_unknown() is None:
            case.budget.spend(3 * len(known.poly.coefficients))
            for own, d in known.poly.coefficients.items():
                quotient = case.rewriter.quotient(monomial, own) if own else None
                if quotient is not None and known.fact.relation == "=":
                    multiplier = monomial_term(quotient) * (c / d)
                    yield case.rewriter.simplified(product("=", multiplier, known))
                elif quotient is not None and (factor := summand(case, laws, quotient, c / d)):
                    yield case.rewriter.simplified(product("integer", _UNIT, factor, known))


def _equal(
    difference: Poly,
    above: list[Known],
    below: list[Known],
    whole_parts: list[tuple[mpq, Known]],
) -> Known:
    """An integer is 0, as one sum shows that it is above -1, and the other that it is below 1."""
    opposite = [(-weight, known) for weight, known in whole_parts]
    return squeezed(
        at_least_zero(difference, [(ONE, known) for known in above], whole_parts),
        at_least_zero(-difference, [(ONE, known) for known in below], opposite),
    )


def _shifted(case: Case, name: int, part: Known) -> Known:
    value, (z,) = Poly.unknown(name), case.terms.atoms[name].arguments
    rest = case.terms.floor(z - part.poly)
    is_whole, below, near = floor_facts(z, value)
    rest_is_whole, rest_below, rest_near = floor_facts(z - part.poly, rest)
    parts = [(ONE, is_whole), (-ONE, part), (-ONE, rest_is_whole)]
    return _equal(value - part.poly - rest, [near, rest_below], [rest_near, below], parts)


def _unnested(
    case: Case, laws: Laws | None, name: int, inner: int, unit: Monomial, c: mpq
) -> Known | None:
    """The inner floor is multiplied by c * unit, which must be 1/D for a positive integer D."""
    terms, rewriter, opposite = case.terms, case.rewriter, case.rewriter.quotient((), unit)
    divisor = None if opposite is None or c < 0 else summand(case, laws, opposite, 1 / c)
    if divisor is None:
        return None
    (z,), (y,) = terms.atoms[name].arguments, terms.atoms[inner].arguments
    value, inner_value, scale = Poly.unknown(name), Poly.unknown(inner), monomial_term(unit) * c
    top = whole(case, laws, rewriter.normal(z * divisor.poly))
    small, large = (top and case.show(Fact(">", poly)) for poly in (scale, divisor.poly))
    if not (top and small and large):
        return None

    def times(relation: str, *factors: Known) -> Known:
        return rewriter.simplified(product(relation, _UNIT, *factors))

    wide = rewriter.normal(z + scale * (y - inner_value))
    is_whole, below, near = floor_facts(z, value)
    _, inner_below, inner_near = floor_facts(y, inner_value)
    new_is_whole, new_below, new_near = map(
        rewriter.simplified, floor_facts(wide, terms.floor(wide))
    )
    multiple = times("integer", divisor, new_is_whole)
    fits = at_least_zero(
        top.poly - multiple.poly,
        [(ONE, times(">=", large, new_below)), (ONE, inner_near)],
        [(ONE, top), (-ONE, multiple)],
    )
    return _equal(
        value - new_is_whole.poly,
        [near, times(">=", small, fits)],
        [new_near, times(">=", small, inner_below), below],
        [(ONE, is_whole), (-ONE, new_is_whole)],
    )
