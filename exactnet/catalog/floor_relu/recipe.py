"""The steps of the bit extractors' recipe, with the sizes as variables."""

from collections.abc import Sequence

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, equal
from ...kernel.terms import variables
from ...prover.proof.certificate import Proof
from ...prover.proof.script import Product, Steps
from ...prover.verdict import PROVED
from ...statements.theorems.extraction_induction import Recipe
from ...statements.theorems.extraction_induction import steps as recipe_steps


def prove_recipe(claim: Recipe, proof: Proof) -> str:
    for name, (hypotheses, conclusions) in recipe_steps(proof.terms, nested=claim.nested).items():
        steps = Steps(proof, hypotheses)
        argue = {"block": _block, "index": _index}.get(name)
        steps.conclude(conclusions, *(argue(steps) if argue else _gate(steps, name)))
    return PROVED


def _floor_is(
    steps: Steps, z: Poly, value: Poly, whole: Sequence[Product], *premises: Product
) -> Fact:
    """floor(z) = value, where `whole` shows that value is an integer and value <= z < value + 1."""
    is_integer, *bounds = steps.gate("floor", z)
    gap, value_is_integer = steps.terms.floor(z) - value, steps.combine("integer", *whole)
    for sign in (1, -1):
        parts = [[sign, is_integer], [-sign, value_is_integer]]
        steps.at_least(sign * gap, parts, *bounds, *premises)
    return steps.derive(Fact("=", gap), Fact(">=", gap), Fact(">=", -gap))


def _block(steps: Steps) -> Sequence[Product]:
    base, step, head, block, tail = variables(5)
    whole_base, whole_head, whole_block, reciprocal, positive, *ranges = steps.hypotheses
    y = head + (block + tail) * step
    scaled = [[positive, fact] for fact in ranges]
    first = _floor_is(steps, y, head, [whole_head], reciprocal, *scaled)
    whole = [[whole_base, whole_head], whole_block]
    second = _floor_is(
        steps, base * y, base * head + block, whole, [block + tail, reciprocal], *ranges
    )
    difference = steps.terms.floor(base * y) * step - steps.terms.floor(y)
    value = steps.derive(equal(difference, block * step), first, [step, second], [head, reciprocal])
    return [value, steps.active(difference, value, *scaled)]


def _gate(steps: Steps, name: str) -> Sequence[Product]:
    delta, steep, value, offset = variables(4)
    reciprocal, positive, is_steep, *ranges, case = steps.hypotheses
    x, terms = value + offset, steps.terms
    edge = (x + delta - 1) * steep
    small = steps.derive(Fact(">=", 1 - delta), reciprocal, [positive, is_steep])
    linear = [positive, small, *ranges, case]
    scaled = [*linear, reciprocal, *([is_steep, fact] for fact in linear)]
    known = [
        (steps.inactive if name == "early gate" else steps.active)(x, *linear),
        (steps.active if name == "late gate" else steps.inactive)(edge, *scaled),
    ]
    outer = steps.active if name == "open gate" else steps.inactive
    return [*known, case, outer(terms.relu(x) - terms.relu(edge), *known, *scaled)]


def _index(steps: Steps) -> Sequence[Product]:
    length, share, q, r = variables(4)
    whole, reciprocal, positive, *ranges = steps.hypotheses
    m = q * length + r + 1
    scaled = [[positive, fact] for fact in ranges]
    found = _floor_is(
        steps, (m - 1) * share, q, [whole], reciprocal, [q, reciprocal], positive, *scaled
    )
    block, known = steps.terms.floor((m - 1) * share), [found, [length, found]]
    passed = [steps.active(z, *known, *ranges) for z in (block + 1, m - block * length)]
    return [*known, *passed]
