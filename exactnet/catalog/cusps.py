"""Bounding a gradient where the argument z of a root reaches 0, as in x^(3/2) or a distance.

The chain rule then divides by z, and no enclosure is finite. Where z > 0 the division is
cancelled or multiplied out, and where z = 0 the root vanishes. Each case leaves a bounded term.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ..kernel.arithmetic.numbers import ZERO, two_to
from ..kernel.arithmetic.polynomial import Monomial, Poly
from ..kernel.errors import Rejected
from ..kernel.facts import Domain, Fact, domain_facts
from ..kernel.terms import variable
from ..prover.cells.search import Search
from ..prover.proof.certificate import Proof
from ..prover.proof.script import Product, Steps
from ..prover.tactic import NoProof, Unknown

_MOST_CUSPS = 4  # each doubles the number of cases
_MOST_TERMS = 2000
_SIGN_EFFORT = 240_000
_PENALTIES = ZERO, two_to(4), two_to(12)

Signs = dict[Poly, bool]  # whether each cusp is positive; if not, it is 0


def prove_across_cusps(proof: Proof, domain: Domain, goal: Fact) -> None:
    """Add the lemma that an inequality holds on the domain."""
    cusps = _cusps(proof, domain, goal.poly)
    if not cusps:
        Search(proof).prove(domain, [goal])
        return
    if len(cusps) <= _MOST_CUSPS:
        with suppress(NoProof, Rejected):
            steps = Steps(proof, domain_facts(domain))
            _Cases(domain, goal, list(cusps)).argue({}, steps)
            steps.conclude([goal])
            return
    raise next(iter(cusps.values()))  # its point is where the gradient may be unbounded


def _cusps(proof: Proof, domain: Domain, poly: Poly) -> dict[Poly, NoProof]:
    """The arguments of roots that `poly` divides by, with why each is not known to be positive."""
    atoms = [proof.terms.atoms[name] for name in proof.terms.reachable([poly])[1]]
    divisors = {atom.arguments[0] for atom in atoms if atom.gate == "inverse"}
    cusps = {}
    for z in dict.fromkeys(atom.arguments[0] for atom in atoms if atom.gate == "root"):
        try:
            if z in divisors and proof.unproved(domain_facts(domain), [Fact(">", z)]):
                with proof.budget.limited(_SIGN_EFFORT):
                    Search(proof).prove(domain, [Fact(">", z)])
        except NoProof as failure:
            cusps[z] = failure
    return cusps


@dataclass
class _Cases:
    domain: Domain
    goal: Fact
    cusps: list[Poly]

    def argue(self, signs: Signs, steps: Steps, *_assumption: Fact) -> Sequence[Product]:
        """Derive the goal, splitting on each cusp whose sign is not yet among `signs`."""
        if len(signs) == len(self.cusps):
            return [self._settle(steps, signs)]
        z = self.cusps[len(signs)]
        zero, positive = (partial(self.argue, {**signs, z: sign}) for sign in (False, True))
        return steps.split(-z, [self.goal], zero, positive)

    def _settle(self, steps: Steps, signs: Signs) -> Fact:
        terms, zeros = steps.terms, []
        for z in (z for z, positive in signs.items() if not positive):
            steps.recall(self.domain, [Fact(">=", z)])
            zeros.append(steps.derive(Fact("=", z), Fact(">=", z), Fact(">=", -z)))
        rest, used = _expanded(steps, self.goal.poly, signs)
        scale, factors = (
            Poly.of(1),
            list[Fact](),
        )  # the goal is scale * rest, plus the equations used
        for z in (z for z, positive in signs.items() if positive):
            reciprocal, factor = steps.gate("inverse", z)
            _, unfolded = _expanded(steps, reciprocal.poly, signs)
            reciprocal = steps.combine("=", reciprocal, *([-1, *part] for part in unfolded))
            rest, quotient, power = _cleared(rest, reciprocal.poly, factor.poly)
            used.append([scale, quotient, reciprocal])
            scale, factors = scale * factor.poly**power, factors + [factor] * power
        left = {terms.atoms[name][:2] for name in terms.reachable([rest])[1]}
        if any(("inverse", (z,)) in left for z in signs):
            raise Unknown("a division by a root's argument does not cancel")
        # The rest need only be nonnegative where the zeros are 0, so a multiple of them may help.
        for penalty in _PENALTIES if zeros else _PENALTIES[:1]:
            eased = Fact(">=", rest + Poly.sum(zero.poly for zero in zeros) * penalty)
            with suppress(NoProof):
                if steps.proof.unproved(domain_facts(self.domain), [eased]):
                    with steps.proof.budget.limited(steps.proof.budget.left // 2):
                        Search(steps.proof).prove(self.domain, [eased])
                steps.recall(self.domain, [eased])
                refunds = [[-penalty, scale, zero] for zero in zeros]
                return steps.combine(">=", [eased, *factors], *used, *refunds)
        raise Unknown("the gradient is not bounded in one of the cases")


def _expanded(steps: Steps, poly: Poly, signs: Signs) -> tuple[Poly, list[Product]]:
    """`poly` with its products and powers multiplied out, and the equations that were taken off."""
    terms, used = steps.terms, list[Product]()
    for name in reversed(terms.reachable([poly])[1]):
        gate, arguments, parameter = terms.atoms[name]
        if name not in poly.unknowns() or gate not in ("product", "polynomial", "root"):
            continue
        z, power = arguments[0], 1
        if gate != "root":
            equation = steps.unfold(name)
        elif z not in signs:
            continue
        elif signs[z]:
            power = int(parameter[0])
            equation = steps.combine("=", steps.unfold(name), steps.active(z, Fact(">", z)))
        else:
            equation = steps.rewrite(terms.root(variable(0), int(parameter[0])), [z], [Poly.of(0)])
        quotient, poly = _divided(poly, equation.poly, ((name, power),))
        used.append([quotient, equation])
    return poly, used


def _cleared(poly: Poly, reciprocal: Poly, u: Poly) -> tuple[Poly, Poly, int]:
    """For reciprocal = z u - 1, a rest without u, where poly = rest u^k + quotient reciprocal."""
    (name,) = u.unknowns()
    z, _ = _divided(reciprocal, u, ((name, 1),))
    lead = max(reciprocal.coefficients, key=lambda monomial: monomial[::-1])
    quotient, rest = _divided(poly, reciprocal, lead)
    k = 0
    while name in rest.unknowns():
        more, cleared = _divided(rest * z, reciprocal, lead)
        quotient, rest, k = quotient + (more * u - rest) * u**k, cleared, k + 1
    return rest, quotient, k


def _divided(poly: Poly, divisor: Poly, lead: Monomial) -> tuple[Poly, Poly]:
    """A quotient, and a remainder with no multiple of the divisor's leading monomial."""
    quotient, factors = Poly.of(0), Counter(dict(lead))
    while len(poly.coefficients) <= _MOST_TERMS:
        part = Poly(
            {
                tuple((powers - factors).items()): c / divisor.coefficients[lead]
                for monomial, c in poly.coefficients.items()
                if (powers := Counter(dict(monomial))) >= factors
            }
        )
        if not part.coefficients:
            return quotient, poly
        quotient, poly = quotient + part, poly - part * divisor
    raise Unknown("the gradient is too long when multiplied out")
