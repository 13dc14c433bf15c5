import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from pathlib import Path

import pytest
from gmpy2 import mpq, mpz
from hypothesis import given
from hypothesis import strategies as st

import exactnet
from exactnet import Enclosure
from exactnet.reader.numbers import parse_number
from exactnet.report.labels import LABELS, show_measure
from exactnet.report.numbers import decimal, short_exact, show, show_point


@given(st.integers(), st.integers(1), st.integers(-400, 400), st.integers(1, 20))
def test_rounding_agrees_with_the_decimal_module(top, bottom, exponent, digits):
    value = mpq(top, bottom) * mpq(10) ** exponent
    for ours, theirs in (("down", ROUND_FLOOR), ("up", ROUND_CEILING)):
        context = Context(prec=digits, rounding=theirs)
        expected = context.divide(int(value.numerator), int(value.denominator))
        assert Decimal(decimal(value, ours, digits)) == expected


@given(st.integers(-(10**6), 10**6), st.sampled_from([2, 3, 10]), st.integers(-80, 80))
def test_an_exact_spelling_reads_back(top, base, exponent):
    value = top * mpq(base) ** exponent
    text = short_exact(value)
    assert text is None or parse_number(text) == value


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (mpq(0), "0"),
        (mpq(123456789), "123456789"),
        (mpq(-1, 10), "-0.1"),
        (mpq(1, 10**141), "1e-141"),
        (mpq(2**1000), "2^1000 (about 1.071509e301)"),
        (mpq(10**30 - 1, 10**30), "[0.9999999, 1]"),
        (Enclosure(mpq(-1, 3), mpq(1, 3)), "[-0.3333334, 0.3333334]"),
        (Enclosure(mpq(1, 4), mpq(1, 4)), "0.25 (1/4)"),
    ],
)
def test_show(value, text):
    assert show(value) == text


def test_a_number_of_2_to_the_24_bits():
    # 2^24 log10(2) = 5050445.2597..., and 10^0.2597 = 1.8185...
    assert decimal(mpq((mpz(1) << 2**24) + 1), "up", 3) == "1.82e5050445"


def test_bounds_are_rounded_to_the_safe_side():
    value = mpq(2 * 10**20, 3 * 10**20 + 1)
    assert show_measure("l1_lower_bound", value) == "0.6666666"
    assert show_measure("error_upper_bound", value) == "0.6666667"
    assert show_point([value]).startswith("about ")


def test_every_size_that_the_kernel_measures_has_a_label():
    folders = [Path(exactnet.__file__).parent / name for name in ("claims", "statements")]
    source = "".join(path.read_text("utf-8") for f in folders for path in f.rglob("*.py"))
    keys = set(re.findall(r'(?:measured|sizes|limits)\["(\w+)"\]', source)) - {
        "denominator"
    }  # a class's size
    assert {*exactnet.constructions.sawtooth(1).flat.measurements(), *keys} <= LABELS.keys()
