"""What follows about b^e: as exp(e log b) for a rational b, and as the recursion power(e, b)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import gcd

from gmpy2 import mpq, remove

from ....claims.counting import powers
from ....kernel.arithmetic.numbers import ONE, ceiling
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import Fact
from ....kernel.terms import Terms
from ...points.rationals import spacing
from ...proof.derivation import Known, added, law
from .case import Case, Finding
from .implication import Implication
from .laws import Base, Laws, natural
from .rewriter import logarithm_base

_PRIMES = (2, 3, 5, 7, 11, 13)
_MOST_COMPARED = 8  # powers of one base
_GREATEST_SHIFT = 64


def is_power(terms: Terms, name: int) -> bool:
    gate, _, parameter = terms.atoms[name]
    return gate == "call" and terms.recursions[int(parameter[0])] == powers(terms)


def exponents(terms: Terms, monomial: Monomial) -> tuple[dict[Base, Poly], Monomial]:
    """The monomial's exponent for each rational base, and its other factors."""
    found, others = dict[Base, Poly](), []
    for name, count in monomial:
        if power := _as_power(terms, name):
            base, exponent = power
            found[base] = found.get(base, Poly.of(0)) + exponent * count
        else:
            others.append((name, count))
    return found, tuple(others)


def growth(case: Case, laws: Laws, base: Base, exponent: Poly) -> Sequence[Known]:
    """That law at the exponent less its least value, if it has one."""
    shifted = _shifted(case, exponent)
    found = shifted and case.apply(Implication.of(case.terms, laws.growth(base), [shifted]))
    return [known for known, _ in found or ()]


def bounds(case: Case, laws: Laws) -> Iterator[Finding]:
    for base, exponent in _occurring(case):
        yield from _bounds(case, laws, base, exponent)


def comparisons(case: Case, laws: Laws) -> Iterator[Finding]:
    """Between two powers of one base, and between a power and an exponent that occurs beside it."""
    occurring = _occurring(case)[:_MOST_COMPARED]
    for (base, high), (other, low) in combinations(occurring, 2):
        if base == other and _is_mixed(high - low):
            yield from _bounds(case, laws, base, high - low)
    mixed = (poly for poly in case.polys() if max(poly.unknowns(), default=-1) >= 0)
    read = {name for poly in mixed for name in poly.unknowns()}
    for base, exponent in occurring:
        for side in (exponent, -exponent) if exponent.unknowns() <= read else ():
            shifted = _shifted(case, side)
            yield from case.once(laws.bernoulli(base), [shifted]) if shifted else ()


def _bounds(case: Case, laws: Laws, base: Base, exponent: Poly) -> Iterator[Finding]:
    """Those of this power, and not those of its reciprocal."""
    for index, side in enumerate((exponent, -exponent)):
        shifted = _shifted(case, side)
        if shifted and ("bound", base, shifted, index) not in case.done:
            case.done.add(("bound", base, shifted, index))
            yield from ((known, None) for known in growth(case, laws, base, side)[index:][:1])


def _is_mixed(exponent: Poly) -> bool:
    return len({c > 0 for c in exponent.coefficients.values()}) > 1


def respellings(case: Case, laws: Laws | None, names: Sequence[int]) -> Iterator[Finding]:
    """Of exponentials: in a common unit, in prime bases where bases share one, and exp(log z)."""
    terms, units = case.terms, dict[Monomial, mpq]()
    arguments = {name: terms.atoms[name].arguments[0] for name in names}
    for z in arguments.values():
        ((monomial, c),) = z.coefficients.items()
        units[monomial] = spacing([units.get(monomial, c), c])
    bases = {power[0] for name in names if (power := _as_power(terms, name))}
    for name, z in arguments.items():
        ((monomial, c),) = z.coefficients.items()
        inner = z.as_unknown()
        if abs(c) != units[monomial]:
            part = z * (units[monomial] / abs(c))
            yield law(terms, "exp-sum", [part, z - part]), name
        elif inner is not None and inner >= 0 and terms.atoms[inner].gate == "log":
            (positive,) = terms.atoms[inner].arguments
            if sign := case.show(Fact(">", positive)):
                yield law(terms, "exp-log", [positive], sign), name
                yield added("=", [(-ONE, law(terms, "exp-sum", [z, -z]))]), None
        elif laws and (power := _as_power(terms, name)):
            yield from _in_primes(case, laws, name, *power, bases)


def of_calls(case: Case, laws: Laws, names: Sequence[int]) -> Iterator[Finding]:
    """For power(e, b): its factors, or else its range."""
    atoms = case.terms.atoms
    logarithms = {atoms[n].arguments[0] for n in case.atoms() if atoms[n].gate == "log"}
    for name in names:
        exponent, base = atoms[name].arguments
        if ("unfolded", name) in case.done or not all(map(case.show, natural(exponent))):
            continue
        found = []
        if base.is_constant or base in logarithms:
            found = case.once(laws.as_exponential(), [exponent, base], name)
        others = [atoms[other].arguments[0] for other in names if atoms[other].arguments[1] == base]
        for part in _parts(exponent, others):
            arguments = [part, base, exponent - part]
            found = found or case.once(laws.sum_of_exponents(), arguments, name)
        yield from found
        for theorem in () if found else laws.ranges():
            yield from case.once(theorem, [exponent, base])


def _parts(exponent: Poly, others: Sequence[Poly]) -> Iterator[Poly]:
    """Exponents that may be taken out of this one."""
    yield from (other for other in others if other != exponent and not other.is_constant)
    varying = exponent - exponent.constant
    if 0 < exponent.constant <= 8:
        yield varying
    if (count := spacing(list(exponent.coefficients.values()))) in (2, 3, 4):
        yield exponent / count


def _in_primes(
    case: Case, laws: Laws, name: int, base: Base, exponent: Poly, bases: set[Base]
) -> list[Finding]:
    def size(some: Base) -> int:
        return int(some.value.numerator * some.value.denominator)

    if all(other == base or gcd(size(other), size(base)) == 1 for other in bases):
        return []
    summands = []
    for part, sign in ((base.value.numerator, 1), (base.value.denominator, -1)):
        for prime in _PRIMES:
            part, count = remove(part, prime)
            summands.append(case.terms.apply("log", Poly.of(prime)) * (sign * count))
        summands.append(case.terms.apply("log", Poly.of(part)) * sign)
    if (logarithm := Poly.sum(summands)) == base.logarithm:
        return []
    theorem = laws.respelling(base.logarithm, logarithm)
    for index, side in enumerate((exponent, -exponent)):
        if found := case.apply(Implication.of(case.terms, theorem, [side], name)):
            return [found[index]]
    return []


def _occurring(case: Case) -> list[tuple[Base, Poly]]:
    """Each single power, and each quotient of powers. The bounds of a product follow from these."""
    signs = {fact.poly for fact in case.facts if fact.relation == ">"}
    polys = [poly for poly in case.polys() if poly not in signs or poly.as_unknown() is None]
    monomials = list(dict.fromkeys(m for poly in polys for m in poly.coefficients))
    single = (((name, 1),) for monomial in monomials for name, _ in monomial)
    pairs = [pair for m in single for pair in exponents(case.terms, m)[0].items()]
    pairs += [p for m in monomials for p in exponents(case.terms, m)[0].items() if _is_mixed(p[1])]
    return [(base, e) for base, e in dict.fromkeys(pairs) if not e.is_constant]


def _shifted(case: Case, exponent: Poly) -> Poly | None:
    """An integer exponent less its least value."""

    def least() -> Known | None:
        if not case.show(Fact("integer", exponent)):
            return None
        if bound := case.linear.lower_bound(exponent):
            gap = exponent.constant - bound.poly.constant
            low = int(ceiling(gap)) + (bound.is_strict and gap.denominator == 1)
            shift = min(low, _GREATEST_SHIFT)  # or else n >= 2^n would raise it for ever
            return case.show(Fact(">=", exponent - shift)) if low >= -(_GREATEST_SHIFT**2) else None
        known = case.show(Fact(">=", exponent)) if exponent.degree > 1 else None
        return known and (case.show(Fact(">=", exponent - 1)) or known)

    known = case.remembered(("least", exponent), least)
    return None if known is None else known.poly


def _as_power(terms: Terms, name: int) -> tuple[Base, Poly] | None:
    """For an exponential in normal form."""
    if name < 0 or terms.atoms[name].gate != "exp":
        return None
    ((monomial, c),) = terms.atoms[name].arguments[0].coefficients.items()
    for factor, count in monomial:
        if count == 1 and (value := logarithm_base(terms, factor)):
            rest = Poly({tuple(pair for pair in monomial if pair[0] != factor): c})
            logarithm = Poly.unknown(factor)
            if value > 1:
                return Base(value, logarithm), rest
            return Base(1 / value, -logarithm), -rest
    return None
