"""Which terms are integers, and what follows for floors and for bounds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, ceiling, floor
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import Fact
from ...points.rationals import spacing
from ...proof.derivation import Known, combination, given, product, squeezed
from ...proof.gate_lemmas import at_least_zero, floor_facts
from .case import Case, Finding
from .laws import Laws
from .powers import exponents, growth
from .rewriter import monomial_term

_UNIT = Poly.of(1)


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
    finest = case.remembered(("whole", monomial), partial(_finest, case, laws, monomial))
    count = c / finest.poly.coefficients[monomial] if finest else None
    if finest is None or count is None or count.denominator != 1:
        return None
    return combination(Fact("integer", term), [(count, finest)])


def monomial_facts(case: Case, laws: Laws | None) -> Iterator[Finding]:
    """The simplex branches only on what it is told is an integer."""
    for monomial in case.monomials():
        known = summand(case, laws, monomial, ONE)
        if known and known.fact not in case.facts:
            yield known, None


def rounded_bounds(case: Case, laws: Laws | None) -> Iterator[Finding]:
    """An integer that is above a number is at least the next integer."""
    for known in list(case.facts.values()):
        if known.fact.relation in (">=", ">") and ("rounded", known.fact) not in case.done:
            varying = known.poly - known.poly.constant
            for scale in dict.fromkeys((ONE, 1 / spacing(list(varying.coefficients.values())))):
                low = -known.poly.constant * scale
                least = floor(low) + 1 if known.is_strict else ceiling(low)
                if least > low and (is_whole := whole(case, laws, varying * scale)):
                    case.done.add(("rounded", known.fact))
                    poly = varying * scale - least
                    yield at_least_zero(poly, [(scale, known)], [(ONE, is_whole)]), None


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
    for monomial, c in z.coefficients.items():
        for inner, count in monomial:
            if count == 1 and inner >= 0 and case.terms.atoms[inner].gate == "floor":
                unit = tuple(pair for pair in monomial if pair[0] != inner)
                if known := _unnested(case, laws, name, inner, unit, c):
                    return known
    return None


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
