"""Coq's definitions as exactnet terms.

Coq cannot compute with real numbers. So it unfolds a definition until only the operations below are
left, and they are carried out here. Terms are hash-consed, so two networks give the same term
exactly when their outputs come from the same nodes, with the same weights.
"""

import operator
from functools import cache
from itertools import count

from coq.internals import Fact, Interval, Poly, Terms, evaluate, variables
from coq.session import Session, Tree
from gmpy2 import mpq

TOLERANCE = mpq(1, 2**80)  # relative, for numbers that are only enclosed

# Unfolding these in place would copy their arguments exponentially often. Each is unfolded apart.
GADGETS = ["tooth", "square", "multiply", "series", "reciprocal", "tent", "tent_block"]
GADGETS += ["select", "next_string", "next_index", "logistic_block"]
# These depend on a real number, so Coq cannot finish the integer arithmetic in and around them.
COUNTS = ["levels", "series_length"]

_REAL = ["Rplus", "Rminus", "Rmult", "Rdiv", "Ropp", "Rinv", "IZR", "INR", "pow", "Rabs", "Rmax"]
_REAL += ["Rmin", "relu", "floor", "step", "sqrt", "exp", "ln", "sin", "cos", "atan", "erf", "PI"]
_REAL += ["Rpower", "least_power", "round_up", "Raux.Zfloor", "Rle", "Rlt", "not", "is_integer"]
_INTEGER = {
    "Nat.add": operator.add,
    "Nat.mul": operator.mul,
    "Nat.sub": lambda a, b: max(a - b, 0),
    "Nat.div": operator.floordiv,
    "Nat.pow": operator.pow,
    "Nat.max": max,
    "Nat.min": min,
    "Nat.log2": lambda n: max(n.bit_length() - 1, 0),
    "Nat.log2_up": lambda n: max(n - 1, 0).bit_length(),
    "Z.sub": lambda a, b: max(a - b, 0),  # it occurs only under Z.to_nat
    "Z.to_nat": lambda n: max(n, 0),
}
_CONSTRUCTORS = {
    "O": lambda: 0,
    "S": lambda n: n + 1,
    "xH": lambda: 1,
    "xO": lambda n: 2 * n,
    "xI": lambda n: 2 * n + 1,
    "Z0": lambda: 0,
    "Zpos": lambda n: n,
    "Zneg": operator.neg,
    "true": lambda: True,
    "false": lambda: False,
    "pair": lambda a, b: (a, b),
}


def real(value) -> str:
    """A rational number, as Coq reads it."""
    value = mpq(value)
    return f"(IZR ({value.numerator}) / IZR {value.denominator})"


def listed(items) -> str:
    return f"[{'; '.join(items)}]"


def family(items) -> str:
    """A function from nat to R."""
    return f"(fun i : nat => nth i {listed(items)} 0)"


def boolean(value: bool) -> str:
    return "true" if value else "false"


class Reader:
    def __init__(self, session: Session) -> None:
        self.session, self.terms = session, Terms()
        self._call, self._tree = cache(self._call), cache(self._tree)
        self._operations = _CONSTRUCTORS | self._real_operations() | self._propositions()
        self._operations |= {name.partition(".")[2]: f for name, f in _INTEGER.items()}

    def read(self, expression: str, inputs: int = 0):
        """The value of an expression in x0, x1, ..., which stand for the first variables."""
        return self._value(self._tree(expression, inputs), variables(inputs))

    def count(self, expression: str):
        """A natural number, or a pair of them, that depends on real numbers."""
        return self._value(self._tree(expression, 0, counting=True), [])

    def number(self, expression: str) -> Interval:
        return evaluate(self.terms, self.read(expression))

    def agrees(self, expression: str, value) -> bool:
        """Whether the expression and a number, or both ends of an enclosure, are nearly equal."""
        ours, theirs = self.number(expression), Interval.of(value)
        return abs(ours - theirs).high <= TOLERANCE * abs(ours).low

    def _tree(self, expression: str, inputs: int, *, counting=False, opened="") -> Tree:
        folded = [name for name in (*_REAL, *GADGETS, *COUNTS) if name != opened]
        if counting:
            folded += _INTEGER
        if inputs:
            expression = f"fun {' '.join(f'x{i}' for i in range(inputs))} : R => {expression}"
        return self.session.normal_form(expression, folded)

    def _value(self, tree: Tree, inputs):
        name, *parts = (tree,) if isinstance(tree, str) else tree
        if name[0] == "x" and name[1:].isdigit():
            return inputs[int(name[1:])]
        arguments = [self._value(part, inputs) for part in parts]
        if name in GADGETS or name in COUNTS:
            return self._call(name, *arguments)
        return self._operations[name](*arguments)

    def _call(self, name: str, *arguments):
        """Unfold `name` at its discrete arguments, and then put in the real ones."""
        words, inputs = [name], []
        for argument in arguments:
            if isinstance(argument, Poly):
                words.append(f"x{len(inputs)}")
                inputs.append(argument)
            else:
                words.append(boolean(argument) if isinstance(argument, bool) else str(argument))
        tree = self._tree(" ".join(words), len(inputs), counting=name in COUNTS, opened=name)
        return self._value(tree, inputs)

    def _integer_part(self, z: Poly) -> int:
        value = evaluate(self.terms, z)
        assert value.low // 1 == value.high // 1, "too close to an integer to round"
        return int(value.low // 1)

    def _real_operations(self):
        t = self.terms

        def least_power(base: Poly, target: Poly) -> int:
            """As the statement least_power_is_least says."""
            assert base.is_constant and target.is_constant and base.constant > 1
            return next(n for n in count() if target.constant <= base.constant**n)

        def gate(name):
            return lambda *z: t.apply(name, *z)

        def times(a: Poly, b: Poly) -> Poly:
            """A long product stays a gate, as multiplying it out takes exponential time."""
            is_short = len(a.coefficients) * len(b.coefficients) <= 16
            return a * b if is_short else t.product(a, b)

        return {
            "Rplus": operator.add,
            "Rminus": operator.sub,
            "Rmult": times,
            "Rdiv": lambda a, b: times(a, t.inverse(b)),
            "Ropp": operator.neg,
            "Rinv": t.inverse,
            "IZR": Poly.of,
            "INR": Poly.of,
            "pow": operator.pow,
            "Rabs": t.absolute,
            "Rmax": lambda a, b: b + t.relu(a - b),
            "Rmin": lambda a, b: b - t.relu(b - a),
            "step": lambda z: Poly.of(int(evaluate(t, z).low > 0)),
            "sqrt": t.root,
            "ln": gate("log"),
            "PI": gate("pi"),
            "Rpower": lambda a, b: t.apply("exp", b * t.apply("log", a)),
            "least_power": least_power,
            "round_up": lambda z: max(-self._integer_part(-z), 0),
            "Zfloor": self._integer_part,
            **{name: gate(name) for name in ("relu", "floor", "exp", "sin", "cos", "atan", "erf")},
        }

    @staticmethod
    def _propositions():
        """A proposition is read as a set of facts."""

        def negated(facts):
            ((relation, poly),) = facts
            assert relation == "="
            return {Fact("!=", poly)}

        return {
            "True": set,
            "and": operator.or_,
            "not": negated,
            "eq": lambda a, b: {Fact("=", a - b)},
            "Rle": lambda a, b: {Fact(">=", b - a)},
            "Rlt": lambda a, b: {Fact(">", b - a)},
            "is_integer": lambda z: {Fact("integer", z)},
        }
