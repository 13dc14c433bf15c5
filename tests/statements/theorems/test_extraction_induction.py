import math
from fractions import Fraction
from itertools import product

import pytest
from gmpy2 import mpq
from handwritten import Eager

from exactnet import check
from exactnet.claims.claim import Claim
from exactnet.claims.goals import Goals
from exactnet.kernel.document import parse_json
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.terms import Terms
from exactnet.statements.theorems import extraction_induction as extraction


def relu(z):
    return max(z, 0)


def select(s, n, N, J):
    """The recipe of extraction-induction.md."""
    delta = Fraction(1, 2 ** (N * J))
    heads = [0, *(math.floor(2 ** (k * J) * s) for k in range(1, N + 1))]
    xs = [relu(Fraction(heads[k], 2**J) - heads[k - 1]) + k - n for k in range(1, N + 1)]
    return sum(relu(relu(x) - relu((x + delta - 1) / delta)) for x in xs)


def extract(s, m, N, L):
    if L == 1:
        return 2 * select(s, m, N, 1)
    J = N ** (L - 1)
    q = (m - 1) // J
    return extract(relu(select(s, relu(q + 1), N, J)), relu(m - q * J), N, L - 1)


@pytest.mark.parametrize(("N", "J"), [(1, 1), (1, 3), (2, 3), (3, 2), (5, 1)])
def test_the_recipe_selects_every_block(N, J):
    for number, n in product(range(2 ** (N * J)), range(1, N + 1)):
        wanted = Fraction((number >> (N - n) * J) % 2**J, 2**J)
        assert select(Fraction(number, 2 ** (N * J)), n, N, J) == wanted


@pytest.mark.parametrize(("N", "L"), [(1, 3), (2, 2), (2, 3), (4, 1)])
def test_the_recipe_extracts_every_bit(N, L):
    count = N**L
    for number, m in product(range(2**count), range(1, count + 1)):
        assert extract(Fraction(number, 2**count), m, N, L) == (number >> count - m) % 2


def instances():
    """The values at which the induction uses each step."""
    for J, head, tail in product((1, 2), (0, 5), (0, mpq(7, 8))):
        for block in range(2**J):
            yield "block", [2**J, mpq(1, 2**J), head, block, tail]
    for steep, offset in product((2, 8), range(-2, 3)):
        name = "open" if offset == 0 else "early" if offset < 0 else "late"
        for value in (0, 1 - mpq(1, steep)):
            yield f"{name} gate", [mpq(1, steep), steep, value, offset]
    for J, q in product((1, 3), (0, 2)):
        for r in range(J):
            yield "index", [J, mpq(1, J), q, r]


def test_the_steps_apply_wherever_the_induction_uses_them():
    terms = Terms()
    steps = extraction.steps(terms, nested=True)
    assert {name for name, _ in instances()} == set(steps)
    for name, point in instances():
        for fact in (*steps[name].hypotheses, *steps[name].conclusions):
            assert not fact.fails_on(evaluate(terms, fact.poly, list(map(mpq, point))))


@pytest.mark.parametrize(
    ("number", "name"), list(enumerate(["block", "open gate", "early gate", "late gate", "index"]))
)
def test_each_step_is_needed(number, name):
    proof = parse_json(check("floor-relu/lemma-3.2", N="all", L="all").certificate)["proof"]
    del proof["lemmas"][number]
    with pytest.raises(Rejected, match=f"no lemma proves that the {name} step"):
        goals = Goals(Claim(()))
        extraction.Recipe(nested=True).confirm(goals, Eager(goals.terms, (), proof))


def test_only_the_nested_recipe_needs_the_index_step():
    terms = Terms()
    nested, flat = (extraction.steps(terms, nested=choice) for choice in (True, False))
    assert nested.keys() - flat.keys() == {"index"}
