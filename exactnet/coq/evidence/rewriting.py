"""Putting equals for unknowns throughout a term, with proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..statement.syntax import Law
from . import laws
from .atoms import RING
from .derivation import Derivation, Lemma, naturals


def replaced(proof: Derivation, poly: Poly, values: Mapping[int, Poly]) -> Poly:
    """With these values for its unknowns, each known to equal it. That the two are equal too."""
    changed = {
        u: values[u] for u in poly.unknowns() if u in values and values[u] != Poly.unknown(u)
    }
    if not changed:
        return poly
    quotients: dict[int, list[Poly]] = {name: [] for name in changed}
    for monomial, c in poly.coefficients.items():
        # One factor changes at a time, and u^n - w^n is a multiple of u - w.
        done = Poly.of(c)
        for position, (name, n) in enumerate(monomial):
            old = Poly.unknown(name)
            new = changed.get(name, old)
            if name in changed:
                rest = Poly({monomial[position + 1 :]: ONE})
                quotients[name] += (done * rest * old**k * new ** (n - 1 - k) for k in range(n))
            done = done * new**n if monomial[position + 1 :] else done
    summands = [
        (Poly.sum(parts), [Fact("=", Poly.unknown(name) - changed[name])])
        for name, parts in quotients.items()
    ]
    return poly - proof.combine("=", summands).poly


def chained(proof: Derivation, *polys: Poly) -> Poly:
    """The last. Each is known to equal the next, and the first becomes known to equal the last."""
    gaps = (Fact("=", a - b) for a, b in pairwise(polys) if a != b)
    if polys[0] != polys[-1]:
        proof.combine("=", [(1, [gap]) for gap in gaps])
    return polys[-1]


def equated(
    proof: Derivation, law: Law, name: int, *reals: Poly, counts: Sequence[Poly] = ()
) -> Poly:
    """What the law says that this atom equals."""
    (equation,) = laws.facts(proof, law, *reals, counts=counts)
    return Poly.unknown(name) - equation.poly


class Rewriter:
    """It works from the variables up, and spells each gate as the kernel does."""

    def __init__(self, proof: Derivation, values: Mapping[int, Poly] | None = None) -> None:
        self.proof, self.atoms, self.terms = proof, proof.atoms, proof.terms
        self.values = dict(values or {})

    def term(self, poly: Poly) -> Poly:
        """Its new form, which becomes known to equal it."""
        stack = [name for name in poly.unknowns() if name >= 0]
        while stack:
            name = stack[-1]
            if name in self.values:
                stack.pop()
            elif waiting := [u for u in self.terms.reads[name] if u >= 0 and u not in self.values]:
                stack += waiting
            else:
                self.values[name] = self._atom(name)
        return replaced(self.proof, poly, self.values)

    def fact(self, fact: Fact) -> Fact:
        """The new form of a fact that is known."""
        return self.proof.equal(fact, self.term(fact.poly))

    def argument(self, poly: Poly) -> Poly:
        return self.term(poly)

    def reduced(self, name: int) -> Poly:
        """The final form of an atom whose arguments have theirs."""
        symbol = self.atoms.symbol(name)
        if self.atoms.is_kernels(name) or not symbol.gate:
            return Poly.unknown(name)
        value = _worked_out(self.proof, name)
        if value == Poly.unknown(name):
            return value
        return chained(self.proof, Poly.unknown(name), value, self.term(value))

    def _atom(self, name: int) -> Poly:
        value = self.proof.congruent(name, list(map(self.argument, self.atoms.arguments(name))))
        inner = value.as_unknown()
        if inner is None or inner < 0:
            return value
        if inner not in self.values:
            self.values[inner] = self.reduced(inner)
            for final in self.values[inner].unknowns():
                self.values.setdefault(final, Poly.unknown(final))
        return chained(self.proof, Poly.unknown(name), value, self.values[inner])


def _worked_out(proof: Derivation, name: int) -> Poly:
    """A gate at constants, for which only the kernel has a value. Without a law, it stays."""
    symbol, (z, *others) = proof.atoms.symbol(name), proof.atoms.arguments(name)
    gate, parameter = symbol.gate or ("call", ())
    value = proof.terms.apply(gate, z, *others, parameter=parameter)
    if symbol in laws.SPECIAL_VALUES and z == Poly.of(laws.SPECIAL_VALUES[symbol][0]):
        return equated(proof, laws.SPECIAL_VALUES[symbol][1], name)
    if gate == "bits" and all(map(proof.knows, naturals(others))):
        return equated(proof, laws.bits_at(int(parameter[0])), name, z, counts=others)
    if gate == "exp" and len(z.coefficients) > 1:
        first = Poly(dict([next(iter(z.coefficients.items()))]))
        return equated(proof, laws.FUNCTIONAL["exp-sum"], name, first, z - first)
    if gate == "exp" and proof.terms.atoms[inner := max(z.unknowns())].gate == "log":
        (base,), c = proof.terms.atoms[inner].arguments, z.coefficients[((inner, 1),)]
        counts = [Poly.of(abs(c.numerator)), Poly.of(c.denominator)]
        return equated(proof, laws.EXP_OF_LOG[c < 0], name, base, value, counts=counts)
    if gate == "root" and z.constant >= 0:
        return equated(proof, laws.root_of_power(int(parameter[0])), name, value)
    return Poly.unknown(name)


def multiplied_out(proof: Derivation, fact: Fact, products: Sequence[int]) -> Fact:
    """A known fact, with those of these atoms that are products or polynomials unfolded."""
    for name in sorted(products, reverse=True):
        if name in fact.poly.unknowns() and proof.terms.atoms[name].gate in RING:
            fact = proof.equal(fact, replaced(proof, fact.poly, {name: proof.unfold(name)}))
    return fact


def use(
    proof: Derivation, lemma: Lemma, arguments: Sequence[Poly], *, is_own: bool = False
) -> list[Fact]:
    """A lemma's conclusions at these values of the first variables, as the kernel spells them.

    If it `is_own`, it is the lemma in hand, and its measure must be known to fall.
    """
    images = {
        u: arguments[-1 - u] if -1 - u < len(arguments) else Poly.unknown(u)
        for u in lemma.variables
    }
    if not is_own and all(image == Poly.unknown(u) for u, image in images.items()):
        proof.add("Recall", [lemma, proof.items(lemma.hypotheses)], lemma.conclusions)
        return list(lemma.conclusions)
    stated = [*lemma.hypotheses, *lemma.conclusions]
    smaller, *polys = proof.atoms.substitute(
        [lemma.measure, *(f.poly for f in stated)], images, lemma.reads
    )
    looked_up = proof.atoms.take()
    facts = [Fact(fact.relation, poly) for fact, poly in zip(stated, polys, strict=True)]
    needed, results = facts[: len(lemma.hypotheses)], facts[len(lemma.hypotheses) :]
    falls = [Fact(">=", smaller), Fact(">=", lemma.measure - smaller - 1)] if is_own else []
    rewriter = None if all(map(proof.atoms.is_kernels, looked_up)) else Rewriter(proof)
    for fact in (*needed, *falls):
        if rewriter and not proof.knows(fact):
            proof.equal(Fact(fact.relation, rewriter.term(fact.poly)), fact.poly)
    values, premises = list(images.values()), proof.items(needed)
    fields = [values, proof.items(falls), premises] if is_own else [lemma, values, premises]
    proof.add("Recur" if is_own else "Use", fields, results, looked_up)
    return list(map(rewriter.fact, results)) if rewriter else results
