"""A saved certificate may rely on an enclosure's last bit, or on the last unit of an allowance.

So these figures are recorded from the kernel, and are not an oracle. One may become sharper or
cheaper. If it becomes wider or dearer, certificates that users have saved can stop replaying.
"""

import handwritten
import pytest
from gmpy2 import mpq, mpz

from exactnet.kernel import work
from exactnet.kernel.arithmetic import bernstein
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.taylor import Arithmetic
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import reals
from exactnet.kernel.gates import enclosed_value
from exactnet.kernel.rules.enclosure import Encloser
from exactnet.kernel.rules.integral import smooth_parts
from exactnet.kernel.rules.region import Box
from exactnet.kernel.terms import Terms, variables
from exactnet.statements.given import Given

THIRD, LONG = mpq(1, 3), mpq(3**700, 7**900)
UNIT, LONG_ENDS = Interval(mpq(0), mpq(1)), [Interval(LONG, LONG**2 + 1)]


def parsed(text):
    given = Given({"f": text}, {})
    return given.terms, handwritten.parsed(given)[0]


def work_of(action, *arguments):
    with work.metered(2**20):
        action(*arguments)
        return work._METER.get().spent


@pytest.mark.parametrize(
    ("text", "ends", "order", "low", "high", "radius"),
    [
        ("x^3 - x", "-1 1", 4, -25225, 25225, 12),
        ("x^63 - x", "0 1", 2, -60327, 0, 30164),
        ("x^64 - x", "0 1", 2, -64512, 0, 32256),
        ("sqrt(x)", "1/2 1", 4, 46340, 65536, 79),
        ("relu(x - 3/4)*x", "1/2 1", 4, 0, 16384, 4102),
        ("exp(x)/3", "1/2 1", 4, 36016, 59383, 14),
        ("sin(x)^2 + sin(x)", "1/2 1", 4, 45920, 105452, 93),
        ("floor(x)*x", "1/2 1", 4, 0, 65536, 32768),
    ],
)
def test_a_taylor_model_is_no_wider_than_recorded(text, ends, order, low, high, radius):
    """The figures are in the model's units of 2^-16."""
    (terms, poly), box = parsed(text), Box.of([reals(*map(mpq, ends.split()))])
    model, values = Encloser(terms, box, [poly], order, 16).enclose(poly)
    assert low <= values.low * 2**16 <= values.high * 2**16 <= high
    assert model.radius <= radius


@pytest.mark.parametrize(
    ("gate", "ends", "recorded"),
    [
        ("sin", "0 1", "-1/8 31/32"),
        ("sin", "1/3 2/3", "40647/131072 83257/131072"),
        ("sin", "255 256", "-1 -97/256"),
        ("exp", "22/7 22/7", "23 47/2"),
    ],
)
def test_a_gate_at_8_bits_is_no_wider_than_recorded(gate, ends, recorded):
    found = enclosed_value(gate, [Interval(*map(mpq, ends.split()))], (), 8)
    low, high = map(mpq, recorded.split())
    assert low <= found.low <= found.high <= high


@pytest.mark.parametrize(("text", "bits"), [("relu(x)*relu(x + 1)", 128), ("x^4 + x", 64)])
def test_a_value_is_still_exact_at_a_point_of_the_recorded_length(text, bits):
    assert evaluate(*parsed(text), [mpq(2**bits - 9, 5)], 2).width == 0


@pytest.mark.parametrize("text", ["x^64", "(x^8+1)^8", "(x+1)^16*(x+2)^2", "abs(x)", "floor(x)"])
def test_a_small_polynomial_is_still_multiplied_out_to_be_integrated_exactly(text):
    terms, poly = parsed(text)
    assert [terms.gates([part]) for _, _, part in smooth_parts(terms, poly, reals(0, 1))] == [set()]


def taylor_product(index, width):
    arithmetic = Arithmetic(3, 64)
    line, loose = arithmetic.line(index, UNIT), arithmetic.constant(UNIT * width)
    arithmetic.combination([(THIRD, arithmetic.product(line, loose))], UNIT)


def wide_gate():
    terms = Terms()
    return terms, terms.relu(sum(variables(50)))


WIDE = wide_gate()
WORK = {
    "a long fraction": (23, lambda: work.spend(work.cost(LONG))),
    "its 2000th power": (1409639, lambda: work.spend(work.cost(LONG, 2000))),
    "a fraction of 1023 bits": (1, lambda: work.spend(work.cost(mpq(2**1022, 3)))),
    "a long power of two": (16, lambda: work.spend(work.cost(mpq(1, 2**4000)))),
    "a million long sums": (155273, lambda: work.spend(work.integer_cost(10**6, 999))),
    "a million long products": (367187, lambda: work.spend(work.integer_cost(10**6, 999, 999))),
    "a polynomial gate": (444, lambda: enclosed_value("polynomial", LONG_ENDS, (THIRD,) * 3, 1000)),
    "exp at 64 bits": (103, lambda: enclosed_value("exp", LONG_ENDS, (), 64)),
    "exp at 1000 bits": (223, lambda: enclosed_value("exp", LONG_ENDS, (), 1000)),
    "erf at 1000 bits": (2143, lambda: enclosed_value("erf", LONG_ENDS, (), 1000)),
    "a gate that reads 50 variables": (103, lambda: evaluate(*WIDE, [THIRD] * 50)),
    "a monotone range": (4, lambda: bernstein.value_range([mpq(0), THIRD], UNIT, 9)),
    "a range by halving": (
        66,
        lambda: bernstein.value_range([*map(mpq, [1, -9, 2, 7, -3])], UNIT, 9),
    ),
    "a row with a long end": (51941, lambda: bernstein.bernstein([mpq(1)] * 40, THIRD, LONG + 1)),
    "halving a long row": (628, lambda: bernstein.halves([mpz(1), mpz(3**9000)] * 20)),
    "a Taylor product": (9, lambda: taylor_product(0, 1)),
    "one with a long radius": (1626, lambda: taylor_product(0, 2**90_000)),
    "one in a late variable": (800, lambda: taylor_product(60_000, 1)),
}


@pytest.mark.parametrize("name", WORK)
def test_work_is_counted_and_no_dearer_than_recorded(name):
    recorded, action = WORK[name]
    assert 0 < work_of(action) <= recorded


def test_the_work_does_not_depend_on_what_ran_before():
    terms, poly = parsed("erf(x)")
    first, again = (work_of(evaluate, terms, poly, [mpq(5, 11)], 999) for _ in range(2))
    assert first == again
