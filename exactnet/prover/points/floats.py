"""Terms at many points at once, in double precision. A value may be infinite, or NaN."""

from collections.abc import Callable, Sequence
from math import erf, erfc
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.terms import Terms

Array = NDArray[np.float64]
_LARGEST = mpq(2**1000)

# From the parameter and the arguments.
GATES: dict[str, Callable[..., Any]] = {
    "pi": lambda _: np.pi,
    "relu": lambda _, z: np.maximum(z, 0),
    "floor": lambda _, z: np.floor(z),
    "product": lambda _, a, b: a * b,
    "polynomial": lambda coefficients, z: np.polyval(coefficients[::-1], z),
    "inverse": lambda _, z: 1 / z,
    "root": lambda degree, z: np.maximum(z, 0) ** (1 / degree[0]),
    "power": lambda exponent, z: np.maximum(z, 0) ** exponent[0],
    "exp": lambda _, z: np.exp(z),
    "log": lambda _, z: np.log(z),
    "sin": lambda _, z: np.sin(z),
    "cos": lambda _, z: np.cos(z),
    "atan": lambda _, z: np.arctan(z),
    "erf": lambda _, z: np.vectorize(erf, otypes=[float])(z),
    "erfc": lambda _, z: np.vectorize(erfc, otypes=[float])(z),
    "sigmoid": lambda _, z: 1 / (1 + np.exp(-z)),
}


def rounded(value: mpq) -> float:
    return float(min(max(value, -_LARGEST), _LARGEST))


class Floats:
    """`size` counts the operations on arrays in one evaluation."""

    def __init__(self, terms: Terms, polys: Sequence[Poly]) -> None:
        atoms = {name: terms.atoms[name] for name in terms.reachable(polys)[1]}
        self._program = [
            (name, GATES[gate], list(map(rounded, parameter)), list(map(_summands, arguments)))
            for name, (gate, arguments, parameter) in atoms.items()
        ]
        self._results = list(map(_summands, polys))
        sums = [*polys, *(z for atom in atoms.values() for z in atom.arguments)]
        self.size = sum(2 * poly.cost for poly in sums)
        self.size += sum(2 + 2 * len(atom.parameter) for atom in atoms.values())

    def __call__(self, points: Array) -> tuple[Array, Array]:
        """A row of values for each term, and a row of the sizes of its summands."""
        values: dict[int, Any] = {-1 - index: column for index, column in enumerate(points.T)}
        zero = np.zeros(len(points))

        def parts(summands: Any) -> list[Any]:
            found = []
            for part, monomial in summands:
                for name, exponent in monomial:
                    part = part * (values[name] if exponent == 1 else values[name] ** exponent)
                found.append(part)
            return found

        with np.errstate(all="ignore"):
            for name, gate, parameter, arguments in self._program:
                values[name] = gate(parameter, *(sum(parts(z), zero) for z in arguments))
            results = list(map(parts, self._results))
            sizes = [np.sqrt(sum((x * x for x in result), zero)) for result in results]
            return np.array([sum(result, zero) for result in results]), np.array(sizes)


def _summands(poly: Poly) -> list[tuple[np.float64, Any]]:
    return [(np.float64(rounded(c)), monomial) for monomial, c in poly.coefficients.items()]
