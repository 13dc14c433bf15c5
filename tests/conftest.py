import sys
from pathlib import Path

import gmpy2
import pytest

sys.path.append(str(Path(__file__).parent.parent))  # for `campaign`, which is not installed


@pytest.fixture(autouse=True)
def no_silent_rounding():
    """gmpy2 turns some exact operations into floats. Any that rounds now raises."""
    with gmpy2.context(trap_inexact=True):
        yield
