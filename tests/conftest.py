import gmpy2
import pytest


@pytest.fixture(autouse=True)
def no_silent_rounding():
    """gmpy2 turns some exact operations into floats. Any that rounds now raises."""
    with gmpy2.context(trap_inexact=True):
        yield
