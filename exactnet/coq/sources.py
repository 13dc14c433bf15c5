"""The checker's files, which are shipped with the package."""

from functools import cache
from importlib.resources import files

# Each comes after those that it requires.
CHECKER = (
    "Numbers", "Polynomials", "Terms", "Substitution", "Facts", "Formulas", "Networks", "Signs",
    "Steps", "Proofs", "Reading", "Laws", "Powers", "Elementary",
)  # fmt: skip
ENCLOSURES = "Enclosures"  # it alone needs the library Interval, so a file has it only if it must


@cache
def source(name: str) -> str:
    return files("exactnet.coq").joinpath("checker", f"{name}.v").read_text("utf-8")
