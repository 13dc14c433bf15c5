"""A saved certificate may rely on an enclosure's last bit, or on the last unit of an allowance.

So these figures are recorded from the kernel, and are not an oracle. One may become sharper or
cheaper. If it becomes wider or dearer, certificates that users have saved can stop replaying.
When a digest changes, print its figures before and after to see which way they moved.
"""

import hashlib

import handwritten
import pytest
from gmpy2 import mpq, mpz

from exactnet.claims.deviation import error_measures
from exactnet.claims.evidence import shortened
from exactnet.kernel import work
from exactnet.kernel.arithmetic import bernstein, interval
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.taylor import Arithmetic
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import reals
from exactnet.kernel.gates import enclosed_value
from exactnet.kernel.rules.enclosure import Encloser
from exactnet.kernel.rules.integral import absolute_integral, smooth_parts
from exactnet.kernel.rules.region import Box
from exactnet.kernel.terms import Terms, variable
from exactnet.statements.given import Given

THIRD, LONG, X = mpq(1, 3), mpq(3**700, 7**900), variable(0)
GATES = ("relu", "floor", "inverse", "polynomial", "root", "exp", "erf")


def parsed(text):
    given = Given({"f": text}, {})
    return given.terms, handwritten.parsed(given)[0]


def enclosure(text, low, high, order=4, precision=128):
    terms, poly = parsed(text)
    encloser = Encloser(terms, Box.of([reals(low, high)]), [poly], order, precision)
    found = encloser.enclose(poly)
    return found.values, found.model.radius, list(found.model.coefficients.values())


def work_of(action, *arguments):
    with work.metered(2**20):
        action(*arguments)
        return work._METER.get().spent


def polynomial_stages():
    ends = [(THIRD, THIRD), (0, LONG), (-LONG, 1), (-LONG, LONG), (5 + LONG, 5 + 9 * LONG)]
    ends += [(THIRD / 2**bits, 1) for bits in (62, 63)]
    return [enclosure("x^3 - x", *pair) for pair in ends] + [
        enclosure(f"x^{degree} - x", 0, 1, 2) for degree in (63, 64)
    ]


def gates():
    texts = ("sqrt(x)", "relu(x - 1/2)*x", "exp(x)/3", "sin(x)^2 + sin(x)", "floor(x)*x")
    return [enclosure(text, mpq(1, 2), 1) for text in texts] + [
        enclosure(text, -THIRD, THIRD, order, precision)
        for text in ("x^2", "x*exp(x)", "exp(x + 1/7)")
        for order in (1, 2)
        for precision in (2, 3, 8)
    ]


def intervals():
    ranges = [(0, 1), (THIRD, 2 * THIRD), (-2, 2), (1, 6), (255, 256), (256, 257), (512, 512)]
    ranges = [Interval(mpq(low), mpq(high)) for low, high in ranges]
    cap = Interval.of(-(2**16))
    return [
        [interval.sin(z, 8) for z in ranges],
        [interval.exp(Interval.of(mpq(k, 7)), 8) for k in range(20, 60)],
        interval.exp(cap, 8).low > 0,
    ]


def polynomial_ranges():
    rows = [[0, 1], [0, -1], [0, 1, -3, 1], [1, -9, 2, 7, -3], [0, 0, 1], [0, 0, -1]]
    rows, z = [list(map(mpq, row)) for row in rows], Interval(-THIRD, mpq(1))
    return [work_of(bernstein.value_range, row, z, 9) for row in rows] + [
        work_of(bernstein.value_range, row, Interval(mpq(0), mpq(1)), 9) for row in rows
    ]


def exact_or_enclosed():
    terms, found = Terms(), []
    for poly in (terms.product(X, X), terms.polynomial([mpq(1)] * 5, X)):
        points = [[THIRD * (2**bits - 2 + bits % 2)] for bits in range(60, 140)]
        found += [evaluate(terms, poly, x, 2).width == 0 for x in points]
    return found


def integrals():
    texts = ["x^64", "x^65", "(x+1)^32*(x+1)^0", "(x^8+1)^8", "(x^8+1)^9", "(x+1)^4*(x+2)^2"]
    texts += ["(x+1)^16*(x+2)^2", "(x+1)^17*(x+2)^2", "abs(x)", "floor(x)"]
    found = []
    for terms, poly in map(parsed, texts):
        parts = smooth_parts(terms, poly, reals(0, 1))
        found.append([terms.gates([piece]) == set() for _, _, piece in parts])
    terms, poly = parsed("x/3 + exp(x)")
    return found, absolute_integral(terms, poly, reals(0, 1), [THIRD], 4, 16)


def shortened_figures():
    ends = [Interval(THIRD / 2**bits, 1 + THIRD / 2**bits) for bits in (100, 158, 159, 300)]
    return list(map(shortened, ends)), error_measures(Interval(LONG, 2 * LONG))


def gate_work():
    z = Interval(LONG, LONG**2 + 1)
    return [
        work_of(enclosed_value, gate, [z], (mpq(3),) * 3, precision)
        for gate in GATES
        for precision in (64, 256, 1000)
    ]


def number_work():
    numbers = [THIRD, LONG, *(mpq(2**bits, 3) for bits in (1022, 1023, 1024, 9000))]
    numbers += [
        mpq(1, base * 2**bits) for base in (1, 2**1023 + 1, 2**1024 + 1) for bits in (0, 4000)
    ]
    return [work.cost(x, n) for x in numbers for n in (1, 2000)], [
        work.integer_cost(10**6, 999, bits) for bits in (0, 999)
    ]


def row_work():
    rows = [[mpq(1), mpq(3**9000), THIRD**9000] * 3, [mpq(1)] * 40]
    return [work_of(bernstein.bernstein, row, THIRD, LONG + 1) for row in rows], work_of(
        bernstein.halves, [mpz(1), mpz(3**9000)] * 20
    )


def model_work():
    def multiply(index, wide):
        arithmetic = Arithmetic(3, 64)
        near = arithmetic.line(index, Interval(mpq(0), mpq(1)))
        far = arithmetic.line(0, Interval(mpq(0), mpq(wide)))
        for _ in range(3):
            arithmetic.product(near, far)
            loose = arithmetic.constant(Interval(mpq(0), mpq(wide)))
            arithmetic.combination([(THIRD, loose)], Interval.of(0))

    return [work_of(multiply, index, wide) for index in (0, 60_000) for wide in (1, 2**90_000)]


RECORDED = {
    polynomial_stages: "a0e1d5d61561",
    gates: "7203eb0fc5e2",
    intervals: "19479b2a4cda",
    polynomial_ranges: "ab40d18ddde8",
    exact_or_enclosed: "812c796dea4f",
    integrals: "bb488793bd13",
    shortened_figures: "70670d611197",
    gate_work: "0d95b4637ed6",
    number_work: "943a7d92b800",
    row_work: "c8b90dbc6ba9",
    model_work: "157508f0b815",
}


@pytest.mark.parametrize("figures", RECORDED, ids=lambda figures: figures.__name__)
def test_the_figures_are_as_recorded(figures):
    assert hashlib.sha256(repr(figures()).encode()).hexdigest()[:12] == RECORDED[figures]


def test_the_work_does_not_depend_on_what_ran_before():
    terms, poly = parsed("erf(x)")
    first, again = (work_of(evaluate, terms, poly, [mpq(5, 11)], 999) for _ in range(2))
    assert first == again
