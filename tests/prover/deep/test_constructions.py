"""True claims about constructions that the prover was not told about, spelled at random."""

import subprocess
import sys
from fractions import Fraction as F
from math import factorial
from pathlib import Path

import pytest
import zoo

import exactnet as en
from examples.other_papers import build
from examples.other_papers.build import (
    batcher,
    digits,
    hat,
    iterated,
    maximum,
    mult,
    product,
    selected,
    sort,
    square,
    tree,
)

UNIT, PAIR = "forall x in [0,1]: ", "forall x, y in [0,1]: "
EXAMPLES = Path(build.__file__).parent


def powers(b, x, count):
    found = [x]
    for _ in range(count - 1):
        found.append(zoo.clip(b, product(b, found[-1], x, 6)))
    return found


def newton(step, count):
    return lambda b, x: iterated(lambda y: step(x, y), 1 + 0 * x, count)


# Each bound is the sharp one, or the one that adding up the blocks' errors gives.
CLAIMS = {
    "square": (1, lambda b, x: square(b, x, 16), UNIT + "0 <= f(x) - x^2 <= 4^-17"),
    "square without skips": (
        1,
        lambda b, x: zoo.carried_square(b, x, 16),
        UNIT + "0 <= f(x) - x^2 <= 4^-17",
    ),
    "square in base 5": (
        1,
        lambda b, x: zoo.square_in_base(b, x, 5, 8),
        UNIT + "0 <= f(x) - x^2 <= 5^-16/4",
    ),
    "signed square": (
        1,
        lambda b, x: 9 * square(b, b.abs(x) / 3, 16, zoo.tent_by_abs),
        "forall x in [-3,3]: 0 <= f(x) - x^2 <= 9*4^-17",
    ),
    "clipped square": (
        1,
        lambda b, x: square(b, zoo.clip(b, x), 16),
        "forall x in [-2,2]: 0 <= f(x) - clamp(x, 0, 1)^2 <= 4^-17",
    ),
    "square on its grid": (
        1,
        lambda b, x: square(b, x, 16),
        "forall k in 0..2^16: f(k/2^16) = (k/2^16)^2",
    ),
    "square is nearly convex": (
        1,
        lambda b, x: square(b, x, 14),
        PAIR + "f((x + y)/2) <= (f(x) + f(y))/2 + 4^-15",
    ),
    "square's slopes": (
        1,
        lambda b, x: square(b, x, 16),
        "forall x in [0,1], h in [0, 1 - x]: 2^-16*h <= f(x + h) - f(x) <= (2 - 2^-16)*h",
    ),
    "signed product": (
        2,
        lambda b, x, y: zoo.signed_product(b, x, y, 14, 3),
        "forall x, y in [-3,3]: abs(f(x, y) - x*y) <= 9*4^-15 and f(x, 0) = 0",
    ),
    "product of four": (
        4,
        lambda b, *x: tree(lambda p, q: zoo.nested_clip(b, product(b, p, q, 5)), x),
        "forall x in [0,1]^4: abs(f(x) - prod(x)) <= 3*2^-11",
    ),
    "mult of three": (
        3,
        lambda b, *x: tree(lambda p, q: mult(b, p, q, 6), x),
        "forall x in [0,1]^3: abs(f(x) - prod(x)) <= 2*4^-8",
    ),
    "Taylor polynomial": (
        1,
        lambda b, x: 1 + sum(p / factorial(k) for k, p in enumerate(powers(b, x, 4), 1)),
        UNIT + "abs(f(x) - exp(x)) <= 0.0102",
    ),
    "Chebyshev polynomial": (
        1,
        lambda b, x: iterated(lambda t: 2 * square(b, b.abs(t), 7) - 1, x, 3),
        "forall x in [-1,1]: abs(f(x) - chebyshev(8, x)) <= 42.01*4^-8",
    ),
    "squared ReLUs": (
        4,
        lambda b, *x: tree(lambda p, q: zoo.squared_relus(b, p, q), x),
        "forall x in [-1,1]^4: f(x) = prod(x)",
    ),
    "partition of unity": (
        1,
        lambda b, x: sum(hat(b, 20 * x - k) for k in range(21)),
        UNIT + "f(x) = 1",
    ),
    "teeth in closed form": (
        1,
        lambda b, x: zoo.teeth(b, x, 24),
        UNIT + "f(x) = abs(2^24*x - 2*floor(2^23*x + 1/2))",
    ),
    "three teeth with skips, on their grid": (
        1,
        lambda b, x: iterated(
            lambda t: 3 * t - 6 * b.relu(t - F(1, 3)) + 6 * b.relu(t - F(2, 3)), x, 20
        ),
        "forall k in 0..3^20: f(k/3^20) = bit(k, 0)",
    ),
    "sum of the first bits": (
        2,
        lambda b, x, m: sum(
            b.relu(d + zoo.clip(b, m - k) - 1) for k, d in enumerate(digits(b, x, 14))
        ),
        "forall s in 0..2^14-1, m in 1..14: f(s/2^14, m) = "
        + " + ".join(f"clamp(m - {k}, 0, 1)*bit(s, {13 - k})" for k in range(14)),
    ),
    "Takagi's function": (
        1,
        lambda b, x: sum(zoo.teeth(b, x, k) / 2**k for k in range(1, 9)),
        UNIT + "0 <= f(x) <= 2/3",
    ),
    "maximum": (12, lambda b, *x: maximum(b, x), "forall x in R^12: f(x) = max(x)"),
    "maximum is Lipschitz": (
        6,
        lambda b, *x: maximum(b, x),
        "forall x, y in R^6: abs(f(x) - f(y)) <= max(abs(x - y))",
    ),
    "sorter": (
        10,
        lambda b, *x: sort(b, x, batcher(10)),
        "forall x in R^10, i in 1..9: f(x)[i] <= f(x)[i+1]",
    ),
    "median is odd": (
        7,
        lambda b, *x: sort(b, x, zoo.odd_even(7))[3],
        "forall x in R^7: f(-x) = -f(x)",
    ),
    "bits by ramps": (
        2,
        lambda b, x, m: selected(b, digits(b, x, 12), m),
        "forall s in 0..2^12-1, m in 1..12: f(s/2^12, m) = bit(s, 12 - m)",
    ),
    "steps in base 3": (
        1,
        lambda b, x: zoo.in_base(digits(b, x, 12, 3, F(1, 4)), 3),
        "forall k in 0..3^12-1, x in [k/3^12, (k + 3/4)/3^12]: f(x) = k",
    ),
    "steps off a region": (
        1,
        lambda b, x: zoo.in_base(digits(b, x, 16, gap=F(1, 4))),
        "forall x in [0,1) where 2^16*x - floor(2^16*x) <= 3/4: f(x) = floor(2^16*x)",
    ),
    "quantiser": (
        1,
        lambda b, x: zoo.in_base(zoo.floor_digits(b, x, 20, 7), 7),
        "forall x in [0,1): f(x) = floor(7^20*x)",
    ),
    "square by digits": (
        1,
        lambda b, x: zoo.by_digits(b, x, 14),
        "forall x in [0,1): abs(f(x) - x^2) <= 2^-12",
    ),
    "parity": (
        16,
        lambda b, *x: tree(lambda p, q: p + q - 2 * b.relu(p + q - 1), x),
        "forall x in (0..1)^16: f(x) = sum(x) - 2*floor(sum(x)/2)",
    ),
    "Newton-Schulz": (
        1,
        lambda b, x: iterated(lambda y: (3 * y - y * y * y) / 2, x, 40),
        "forall x in [2^-20,1]: abs(f(x) - 1) <= 1e-12",
    ),
    "Newton's reciprocal": (
        1,
        newton(lambda x, y: y * (2 - x * y), 45),
        "forall x in [2^-40,1]: abs(x*f(x) - 1) <= 1e-12",
    ),
    "Heron's root": (
        1,
        newton(lambda x, y: (y + x / y) / 2, 14),
        "forall x in [2^-20,1]: abs(f(x) - sqrt(x)) <= 1e-9",
    ),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_construction_is_proved_however_it_is_spelled(name):
    inputs, construction, claim = CLAIMS[name]
    result = en.prove(claim, f=zoo.network(inputs, construction, seed=name))
    assert result.verdict == "proved", result.reason


@pytest.mark.parametrize(
    "other",
    [
        lambda b, x: square(b, x, 16, zoo.tent_by_abs),
        lambda b, x: zoo.square_in_base(b, x, 4, 8),
    ],
)
def test_two_networks_are_the_same_function(other):
    f = zoo.network(1, lambda b, x: square(b, x, 16))
    assert en.prove(UNIT + "f(x) = g(x)", f=f, g=zoo.network(1, other))


def test_a_round_trip_through_onnx_changes_nothing(tmp_path):
    pytest.importorskip("onnx")
    inputs, construction, claim = CLAIMS["square without skips"]
    zoo.network(inputs, construction).save(tmp_path / "square.onnx")
    assert en.prove(claim, f=en.load(tmp_path / "square.onnx"))


def test_a_claim_always_gets_the_same_certificate():
    inputs, construction, claim = CLAIMS["bits by ramps"]
    first, second = (en.prove(claim, f=zoo.network(inputs, construction)) for _ in range(2))
    assert first.certificate == second.certificate


@pytest.mark.parametrize("name", build.NETWORKS)
def test_an_example_network_is_the_one_that_its_script_builds(name):
    assert en.load(EXAMPLES / f"{name}.json") == build.network(*build.NETWORKS[name])


def test_the_example_lemmas_are_proved(tmp_path):
    command = [sys.executable, "-m", "exactnet", "prove", EXAMPLES / "lemmas.claims", "--jobs", "1"]
    done = subprocess.run([*command, "--out", tmp_path], capture_output=True, text=True, check=True)
    assert "13 proved." in done.stdout
