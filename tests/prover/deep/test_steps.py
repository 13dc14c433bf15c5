"""Binary digits that are read by step functions, in several spellings."""

import pytest

import exactnet as en


def squarer(step, digits):
    """Liang and Srikant's: each digit switches a multiple of the rounded input on or off."""
    lets = ["let r0(x) = x"]
    for i in range(digits + 1):
        lets.append(f"let b{i}(x) = {step.format(f'(r{i}(x) - 1/{2**i})')}")
        lets.append(f"let r{i + 1}(x) = r{i}(x) - b{i}(x)/{2**i}")
    parts = (f"relu(2*b{i}(x) - 2 + (x - r{digits + 1}(x))/{2**i})" for i in range(digits + 1))
    return f"{'; '.join(lets)}; forall x in [0,1]: abs({' + '.join(parts)} - x^2)"


@pytest.mark.parametrize(
    "step", ["step({})", "sign(sign({}) + 1)", "(1 - ceil(min(1, relu(-{}))))"]
)
def test_a_squarer_by_digits_is_proved(step):
    assert en.prove(f"{squarer(step, 11)} <= 2^-10").verdict == "proved"


def test_its_near_miss_is_refuted():
    assert en.prove(f"{squarer('step({})', 11)} <= 0.99*2^-10").verdict == "refuted"
