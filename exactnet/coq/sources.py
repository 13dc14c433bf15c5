"""The checker's files, which are shipped with the package."""

from functools import cache
from importlib.resources import files

# Each comes after those that it requires.
CHECKER = (
    "Numbers", "Polynomials", "Terms", "Substitution", "Facts", "Formulas", "Networks", "Signs",
    "Steps", "Proofs", "Reading", "Laws", "Powers",
)  # fmt: skip


@cache
def source(name: str) -> str:
    return files("exactnet.coq").joinpath("checker", f"{name}.v").read_text("utf-8")
