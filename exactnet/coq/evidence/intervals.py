"""Laws that Coq's library Interval proves. Each is first tried here, as exporting needs no Coq."""

from collections.abc import Mapping, Sequence

from gmpy2 import mpq

from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import HALF, ZERO, floor, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Fact, Range
from ...kernel.gates import GATES, GateName, Parameter, enclosed_value, exponent_of
from ...kernel.terms import Terms
from ..errors import NotCovered
from ..statement import words
from ..statement.syntax import Law, Tree, compare, real
from .atoms import Atoms

Box = Mapping[int, Interval]  # by the unknown that each variable is

TACTICS = ("by_intervals", "by_model")  # of checker/Enclosures.v
TACTICS = ("by_intervals", "by_model")  # of checker/Enclosures.v
_GATES = {
    *("pi", "relu", "floor", "product", "polynomial", "inverse", "root", "power"),
    *("exp", "log", "sin", "cos", "atan", "sigmoid"),
}
_TREE_SIZE = 20_000  # a tree repeats what a term shares
_PRECISIONS = (30, 64, 128, 256, 1024)
_SPARE_BITS = 8  # Interval's functions may be off by a few units in the last place


def require_enclosable(terms: Terms, poly: Poly) -> None:
    sizes: dict[int, int] = {}
    for name in terms.reachable([poly])[1]:
        gate, arguments, _ = terms.atoms[name]
        if gate not in _GATES:
            raise NotCovered(f"an enclosure of the function {gate}")
        sizes[name] = 1 + sum(sizes.get(inner, 1) for inner in terms.reads[name])
        if sizes[name] > _TREE_SIZE or any(z.degree > 1 for z in (poly, *arguments)):
            raise NotCovered("an enclosure of a smooth term of this size or form")


def tree_of(atoms: Atoms, poly: Poly, variables: Sequence[int]) -> Tree:
    """A term that is linear in its unknowns, with a law's variables in place of these."""
    total = words.number(poly.constant)
    for ((name, _),), c in ((m, c) for m, c in poly.coefficients.items() if m):
        if name < 0:
            tree = real(variables.index(name))
        else:
            tree = atoms.symbol(name)(
                *(tree_of(atoms, z, variables) for z in atoms.arguments(name))
            )
        total += tree if c == 1 else words.number(c) * tree
    return total


def inside(box: Sequence[Interval]) -> tuple[Tree, ...]:
    """A law's premises: that its variables are in these intervals."""
    return tuple(
        compare(real(i), sign, words.number(end))
        for i, values in enumerate(box)
        for sign, end in ((">=", values.low), ("<=", values.high))
    )


def plain_law(atoms: Atoms, fact: Fact, box: Box, most_boxes: int) -> Law | None:
    """An inequality on the box, if plain intervals show it on no more parts than that."""
    names = list(box)
    for bits in _PRECISIONS:
        middle = {name: Interval.of(values.middle) for name, values in box.items()}
        values = _enclosed(atoms.terms, fact.poly, middle, bits - _SPARE_BITS)
        if values is not None and values.width * 16 <= values.low:
            break
    else:
        return None
    stack, deepest = [(box, 0)], 0
    for _ in range(most_boxes):
        part, depth = stack.pop()
        values, deepest = (
            _enclosed(atoms.terms, fact.poly, part, bits - _SPARE_BITS),
            max(deepest, depth),
        )
        if values is None or not fact.holds_on(Range(values.low, values.high)):
            if not names:
                return None
            whole = part[name := names[depth % len(names)]]
            halves = Interval(whole.low, whole.middle), Interval(whole.middle, whole.high)
            stack += [({**part, name: half}, depth + 1) for half in halves]
        elif not stack:
            listed = "; ".join(f"pick {i} xs 0" for i in range(len(names)))
            slack = 2 * len(names)
            script = f"by_intervals ([{listed}] : list R) {bits}%positive {deepest + slack}%nat"
            conclusion = compare(tree_of(atoms, fact.poly, names), fact.relation, 0)
            return Law(conclusion, script, inside(list(box.values())))
    return None


def _enclosed(terms: Terms, poly: Poly, box: Box, bits: int) -> Interval | None:
    """No narrower than Interval's own, which rounds each operation. None if that has no value."""
    known = {name: values.rounded(bits) for name, values in box.items()}

    def term(z: Poly) -> Interval:
        total = Interval.of(z.constant).rounded(bits)
        for monomial, c in z.coefficients.items():
            if monomial:
                total = (
                    total + (known[monomial[0][0]] * Interval.of(c).rounded(bits)).rounded(bits)
                ).rounded(bits)
        return total

    for name in terms.reachable([poly])[1]:
        gate, arguments, parameter = terms.atoms[name]
        inputs = list(map(term, arguments))
        is_root = gate == "root" and parameter[0] == 2
        if gate in ("root", "power", "log") and not is_root and inputs[0].low <= 0:
            return None
        try:
            values = enclosed_value(gate, inputs, parameter, bits)
        except Rejected:
            return None
        if gate == "relu":
            values = (inputs[0] + abs(inputs[0])) * HALF
        elif GATES[gate].slowness and not is_root:
            error = max(abs(values).high, mpq(gate in ("sin", "cos", "log"))) * two_to(-bits)
            values += Interval(-error, error)
        known[name] = values.rounded(bits)
    return term(poly)


def as_interval_reads(terms: Terms, poly: Poly) -> Poly:
    """The term with the gates that Interval lacks written out, which makes its models looser."""

    def apply(gate: GateName, *arguments: Poly, parameter: Parameter) -> Poly:
        if gate == "sigmoid":
            return terms.inverse(1 + terms.apply("exp", -arguments[0]))
        if gate == "power" or (gate == "root" and parameter[0] != 2):
            return terms.apply("exp", terms.apply("log", *arguments) * exponent_of(gate, parameter))
        return terms.apply(gate, *arguments, parameter=parameter)

    return terms.substitute([poly], [], apply)[0]


def is_analytic(terms: Terms, poly: Poly, ranges: Mapping[int, Interval]) -> bool:
    """Whether each gate keeps away from its bends and singularities, given its argument's range."""
    for name in terms.reachable([poly])[1]:
        gate = terms.atoms[name].gate
        if gate == "floor" and floor(ranges[name].low) != floor(ranges[name].high):
            return False
        is_singular = gate in ("relu", "root") or GATES[gate].domain
        if is_singular and ranges[name].low <= ZERO <= ranges[name].high:
            return False
    return True
