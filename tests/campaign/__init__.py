"""Trying to get a false claim accepted. Run it with `python -m tests.campaign`."""

import sys
from pathlib import Path

# The independent evaluator and the helpers for writing proofs are shared with the tests.
sys.path.append(str(Path(__file__).resolve().parents[1]))
