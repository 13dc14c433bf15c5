"""The moves that carry no tree: a model that the kernel halves, and a cell that is one point."""

from random import Random

import pytest
import sympy
from gmpy2 import mpq, mpz
from handwritten import P, check, cover

from exactnet.kernel.arithmetic.bernstein import (
    doubtful_place,
    has_high_valleys,
    on_unit_interval,
    shifted,
)
from exactnet.kernel.errors import Rejected

X = sympy.Symbol("x")
UNIT, SIN, INVERSE = ["real 0 1"], ["sin", P("x0")], ["inverse", P("x0")]
HALVING, POINT = "halving does not show the sign", "evaluating the terms does not show"
CUBIC = "9*x0^3 + 3*x0^2 - 5*x0 + 1"  # (3x - 1)^2 (x + 1)


def model(anchor=0, tree=""):
    return ["model", anchor, 20, 100, [tree]]


def integers(poly):
    return [mpz(int(c)) for c in reversed(sympy.Poly(poly, X).all_coeffs())]


def test_halving_tells_a_narrow_miss_from_a_narrow_dip():
    random = Random(0)
    for _ in range(60):
        roots = [(random.randint(1, 96), 97) for _ in range(random.randint(1, 4))]
        weight = 30 + sum(random.randint(-5, 5) * X**k for k in range(1, 4))
        touching = (
            weight * sympy.prod((b * X - a) ** 2 for a, b in roots) * 2 ** random.randrange(60)
        )
        above, below = (on_unit_interval(integers(touching + c))[0] for c in (1, -1))
        assert doubtful_place(above, True) is None
        place = doubtful_place(below, False)
        assert (touching - 1).subs(X, sympy.Rational(str(place))) < 0


def valleys(random):
    """A polynomial with a few dips to about 0, and the places of all its local minima."""
    roots = random.sample(range(1, 23), random.randint(1, 4))
    weight = 16 + sum(random.randint(-5, 5) * X**k for k in range(1, 4))
    poly = sympy.Poly(weight * sympy.prod((23 * X - a) ** 2 for a in roots) * 2**40, X)
    slope = poly.diff()
    turns = [low for (low, _), _ in slope.intervals(inf=0, sup=1, eps=sympy.Rational(1, 2**40))]
    return poly, [int(t * 2**32) for t in turns if slope.diff()(t) > 0]


def test_valleys_at_the_right_places_show_the_sign():
    random = Random(2)
    for _ in range(25):
        poly, places = valleys(random)
        above, below = (on_unit_interval(integers(poly + c))[0] for c in (2**32, -1))
        assert has_high_valleys(above, places) and not has_high_valleys(below, places)
        assert not has_high_valleys(above, places[1:])
        assert len(places) < 2 or not has_high_valleys(above, [places[0], *places[:-1]])


def test_no_places_show_a_polynomial_with_a_root_to_be_positive():
    """A tilt sinks some of the valleys, and moves all of them off their places."""
    random, shown = Random(3), 0
    for _ in range(30):
        poly, places = valleys(random)
        for _ in range(12):
            size = 2 ** random.randrange(50)
            tilted = poly + size * (random.randint(-9, 9) + random.randint(-9, 9) * X)
            offered = [p + random.randint(-1, 1) * 2 ** random.randrange(26) for p in places]
            offered = random.choice([offered, sorted(random.choices(offered, k=len(offered)))])
            if has_high_valleys(on_unit_interval(integers(tilted))[0], offered):
                shown += 1
                assert tilted(0) > 0 and not tilted.count_roots(0, 1)
    assert shown > 20


def test_a_polynomial_that_touches_zero_is_not_positive():
    row = on_unit_interval(integers((3 * X - 1) ** 2))[0]
    assert abs(doubtful_place(row, True) - mpq(1, 3)) < 2**-190


def test_changes_of_basis_agree_with_sympy():
    random = Random(1)
    for n in (0, 1, 2, 7, 12):
        row = [mpz(random.randint(-(2**70), 2**70)) for _ in range(n + 1)]
        poly = sum(int(c) * X**k for k, c in enumerate(row))
        for centred, t in ((False, X), (True, 2 * X - 1)):
            found, scale = on_unit_interval(row, centred=centred)
            basis = [sympy.binomial(n, k) * X**k * (1 - X) ** (n - k) for k in range(n + 1)]
            total = sum(int(c) * b for c, b in zip(found, basis, strict=True))
            assert sympy.expand(total - int(scale) * sympy.sympify(poly).subs(X, t)) == 0
        found, scale = shifted([mpq(c, 3) for c in row], mpq(-5, 7), mpq(2, 9))
        moved = sympy.sympify(poly).subs(X, sympy.Rational(-5, 7) + 2 * X / 9) * int(scale) / 3
        assert sympy.expand(sum(int(c) * X**k for k, c in enumerate(found)) - moved) == 0


def test_proofs_that_pass():
    check(cover(UNIT, ["9*x0^2 - 6*x0 + 1 + 0x1p-60 >"], model()))
    for places in ([2**32 // 3], [], [5]):  # wrong ones leave it to halving
        check(cover(UNIT, [f"{CUBIC} + 0x1p-40 >"], model(tree=places)))
    check(SIN, cover(UNIT, ["t0 >="], model(-1), ["evaluate", 64]))
    check(SIN, cover(["real 1 1"], ["t0 - 84/100 >"], ["evaluate", 64]))


@pytest.mark.parametrize(
    ("reason", "proof"),
    [
        (HALVING, [cover(UNIT, ["9*x0^2 - 6*x0 + 1 - 0x1p-60 >="], model())]),
        (HALVING, [cover(UNIT, [f"{CUBIC} - 0x1p-70 >="], model(tree=[2**32 // 3]))]),
        (HALVING, [cover(UNIT, [f"{CUBIC} + 0x1p-40 ="], model(tree=[2**32 // 3]))]),
        (HALVING, [cover(UNIT, ["x0^3 - 1/2 >"], model(tree=[]))]),
        ("expected an integer", [cover(UNIT, [f"{CUBIC} + 1 >"], model(tree=[2**32]))]),
        (HALVING, [cover(UNIT, ["x0 >"], model())]),
        (HALVING, [cover(UNIT, ["x0 ="], model())]),
        (POINT, [SIN, cover(UNIT, ["t0 >"], model(-1), ["evaluate", 64])]),
        (POINT, [SIN, cover(["real 1 1"], ["t0 - 85/100 >"], ["evaluate", 64])]),
        ("not one point", [SIN, cover(UNIT, ["1/2 - t0 >"], ["evaluate", 64])]),
    ],
)
def test_near_misses(reason, proof):
    with pytest.raises(Rejected, match=reason):
        check(*proof)


@pytest.mark.parametrize(
    ("gate", "jump"), [(INVERSE, "x0*t0"), (["floor", P("-1/2*x0")], "t0^2")], ids=["1/x", "floor"]
)
def test_a_zero_at_the_anchor_is_not_divided_out_across_a_jump(gate, jump):
    """The term is 0 at the anchor, and negative just beside it."""
    with pytest.raises(Rejected, match=HALVING):
        check(gate, cover(UNIT, [f"x0 - 0x1p-200*{jump} >="], model(-1), ["evaluate", 64]))
