"""What terms, lemmas and expressions mean, written again with Fraction and mpmath only."""

import ast
import math
import operator
import re
from contextlib import suppress
from fractions import Fraction
from itertools import product

import gmpy2
import mpmath

BITS = 500
SLACK = Fraction(1, 2**400)  # above the error of mpmath, and below any margin that is tested
_RATIONAL_AT = {"exp": (0, 1), "log": (1, 0), "cos": (0, 1), "erfc": (0, 1), "sigmoid": (0, "1/2")}


class Fault(Exception):
    """The kernel disagrees with an oracle, or fails in some way other than refusing."""


class Undefined(Exception):
    """An expression has no value at the point."""


def expect(condition, *details):
    if not condition:
        raise Fault(*details)


class Rounded(Fraction):
    """A value that came from mpmath."""


def approximately(function, *arguments):
    with mpmath.workprec(BITS), gmpy2.context():  # mpmath may round, where the kernel may not
        value = function(*(mpmath.mpf(z.numerator) / z.denominator for z in arguments))
        sign, mantissa, exponent, _ = mpmath.mpf(value)._mpf_
    if exponent > 10**6:
        raise OverflowError("too large to write as a fraction")
    return Rounded((-1) ** sign * int(mantissa) * Fraction(2) ** int(max(exponent, -(10**6))))


def smooth_gate(name):
    """The gate as a function of an mpmath number. A root is a cube root, and a power a cube."""
    own = {"inverse": lambda z: 1 / z, "root": mpmath.cbrt, "power": lambda z: z**3}
    return own.get(name) or getattr(mpmath, name)


def smooth(name, z):
    point, value = _RATIONAL_AT.get(name, (0, 0))
    return Fraction(value) if z == point else approximately(getattr(mpmath, name), z)


def root(z, degree):
    near = approximately(lambda z: mpmath.root(z, degree), z)
    guess = near.limit_denominator(2**64)
    return guess if degree < 1000 and guess**degree == z else near


def _oracle(function, is_defined=lambda z: True):
    return lambda z: approximately(function, z), is_defined


# For each function: its value at Fractions, and whether it is defined at a first argument.
FUNCTION_ORACLES = {
    **{
        name: (function, lambda z: True)
        for name, function in {
            "relu": lambda z: max(z, Fraction(0)),
            "abs": abs,
            "step": lambda z: Fraction(z >= 0),
            "sign": lambda z: Fraction((z > 0) - (z < 0)),
            "clamp": lambda z, low, high: min(max(z, low), high),
            "floor": lambda z: Fraction(math.floor(z)),
            "ceil": lambda z: Fraction(math.ceil(z)),
            "trunc": lambda z: Fraction(math.trunc(z)),
            "round": lambda z: Fraction(round(z)),
        }.items()
    },
    **{
        name: _oracle(getattr(mpmath, name))
        for name in "exp expm1 sin cos tan atan sinh cosh tanh erf erfc sigmoid".split()  # noqa: SIM905
    },
    "exp2": _oracle(lambda z: 2**z),
    "softplus": _oracle(lambda z: mpmath.log1p(mpmath.exp(z))),
    "sqrt": _oracle(mpmath.sqrt, lambda z: z >= 0),
    "log": _oracle(mpmath.log, lambda z: z > 0),
    "log2": _oracle(lambda z: mpmath.log(z, 2), lambda z: z > 0),
    "log10": _oracle(mpmath.log10, lambda z: z > 0),
    "log1p": _oracle(mpmath.log1p, lambda z: z > -1),
    "asin": _oracle(mpmath.asin, lambda z: abs(z) <= 1),
    "acos": _oracle(mpmath.acos, lambda z: abs(z) <= 1),
}


def number(text):
    """A number as a file spells it."""
    match = re.fullmatch(r"(-?0x[0-9a-f]+)p(-?\d+)(?:/(0x[0-9a-f]+))?", text)
    if match is None:
        return Fraction(text)
    return Fraction(int(match[1], 16), int(match[3] or "1", 16)) * Fraction(2) ** int(match[2])


def gate_value(gate, arguments, parameter):
    z = arguments[0] if arguments else None
    match gate:
        case "pi":
            return approximately(lambda: mpmath.pi)
        case "relu":
            return max(z, Fraction(0))
        case "floor":
            return Fraction(math.floor(z))
        case "inverse":
            return 1 / z if z else z
        case "product":
            return z * arguments[1]
        case "polynomial":
            return sum(c * z**k for k, c in enumerate(parameter))
        case "bits":
            k = arguments[1]
            whole = k >= 0 and k.denominator == 1
            return Fraction((math.floor(z) >> int(k)) % 2 ** int(parameter[0]) if whole else 0)
        case "log" | "root" | "power" if z <= 0:
            return Fraction(0)
        case "power":
            return approximately(mpmath.power, z, Fraction(parameter[0]))
        case "root":
            return root(z, int(parameter[0]))
    return smooth(gate, z)


class Rows:
    """A proof's table of terms at one point. `exact` turns false once mpmath is needed."""

    def __init__(self, rows, point):
        self.rows, self.point, self.exact, self._values = rows, point, True, {}

    def poly(self, summands):
        if isinstance(summands, int):
            return self._value(summands)
        total = Fraction(0)
        for coefficient, *rest in summands:
            pairs = zip(rest[::2], rest[1::2], strict=True)
            total += number(coefficient) * math.prod(self._value(r) ** n for r, n in pairs)
        return total

    def _value(self, reference):
        if isinstance(reference, str):
            return self.point[int(reference[1:]) % len(self.point)]
        if reference not in self._values:
            gate, *fields = self.rows[reference]
            parameter = fields.pop() if gate in ("polynomial", "root", "power", "bits") else []
            arguments, parameter = list(map(self.poly, fields)), list(map(number, parameter))
            value = arguments[0] if gate == "term" else gate_value(gate, arguments, parameter)
            self.exact &= not isinstance(value, Rounded)
            self._values[reference] = value
        return self._values[reference]

    def truth(self, fact):
        """True, False, or None where rounding hides the answer."""
        relation, value = fact[0], self.poly(fact[1])
        if relation == "integer":
            return value.denominator == 1 if self.exact else None
        if not self.exact and abs(value) < SLACK:
            return None
        return {">=": value >= 0, ">": value > 0, "=": value == 0, "!=": value != 0}[relation]


def samples(low, high, integer=False):
    """The ends, points next to them, and the simple numbers between, where gates tend to bend."""
    if integer:
        low, high = math.ceil(low), math.floor(high)
        inner = {*range(low, min(low + 9, high)), (low + high) // 2, high}
        return [Fraction(x) for x in sorted(inner) if low <= x <= high]
    shares = [0, Fraction(1, 2**250), *(Fraction(k, 12) for k in (3, 4, 6, 8, 9)), 1]
    points = {low + (high - low) * share for share in shares}
    points |= {high - (high - low) / 2**250, *(Fraction(k, 2) for k in range(-4, 5))}
    return sorted(x for x in points if low <= x <= high)


def some_points(axes, rng, most):
    if math.prod(map(len, axes)) <= most:
        return list(product(*axes))
    ends = [tuple(axis[side] for axis in axes) for side in (0, -1)]
    return ends + [tuple(map(rng.choice, axes)) for _ in range(most)]


def check_lemma(rows, lemma, rng):
    """Look for a point at which an accepted lemma is false."""
    if "cover" in lemma:
        axes = []
        for kind, a, b, *brackets in lemma["domain"]:
            ends = zip("()", (number(a), number(b)), strict=True)
            missing = [end for mark, end in ends if mark in "".join(brackets)]
            inside = samples(number(a), number(b), kind == "integer")
            axes.append([x for x in inside if x not in missing])
    else:
        axes = [[Fraction(x) for x in (-2, -1, "-1/2", 0, "1/3", "1/2", 1, 3)]] * 2
    for point in some_points(axes or [[Fraction(0)]], rng, 64):
        values = Rows(rows, point)
        with suppress(OverflowError):  # as for exp(1/x) beside 0
            if all(values.truth(fact) for fact in lemma.get("assume", ())):
                wrong = [fact for fact in lemma["show"] if values.truth(fact) is False]
                expect(not wrong, "a false lemma was accepted", rows, lemma, point)


def expression(text, point):
    """The value of a user's expression, by Python's own grammar."""
    return Fraction(_walk(_tree(text), point))


def divisors(text, point):
    quotients = (n for n in ast.walk(_tree(text)) if isinstance(getattr(n, "op", None), ast.Div))
    return [_walk(node.right, point) for node in quotients]


def _tree(text):
    text = re.sub(r"(?<![\w.])0[xX][0-9a-fA-F.]+([pP][+-]?\d+)?", _hexadecimal, text)
    source = re.sub(r"(?<![A-Za-z_\d.])(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", r"'\g<0>'", text)
    return ast.parse(source.replace("^", "**").strip(), mode="eval").body


def _hexadecimal(match):
    mantissa, _, shift = match[0][2:].lower().partition("p")
    whole, _, places = mantissa.partition(".")
    return f"({int(whole + places, 16) * Fraction(2) ** (int(shift or 0) - 4 * len(places))})"


def _walk(node, point):
    match node:
        case ast.Constant(value=text):
            return Fraction(text)
        case ast.Name(id="pi"):
            return gate_value("pi", [], ())
        case ast.Name(id="e"):
            return smooth("exp", Fraction(1))
        case ast.Name(id=name):
            return point[int(name[1:] or 1) - 1]
        case ast.UnaryOp(op=sign, operand=inner):
            return _walk(inner, point) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _call(name, *(_walk(argument, point) for argument in arguments))
    left, right = _walk(node.left, point), _walk(node.right, point)
    if isinstance(node.op, ast.Pow):
        return _power(left, right)
    if isinstance(node.op, ast.Div) and not right:
        raise Undefined
    operations = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
    return operations.get(type(node.op), operator.truediv)(left, right)


def _power(base, exponent):
    if (base < 0 and exponent.denominator > 1) or (base == 0 and exponent < 0):
        raise Undefined
    if exponent.denominator > 100:
        return approximately(mpmath.power, base, exponent)
    base = root(base, exponent.denominator) if exponent.denominator > 1 else base
    return base**exponent.numerator


def _call(name, z, *others):
    if name in ("min", "max"):
        return {"min": min, "max": max}[name](z, *others)
    oracle, is_defined = FUNCTION_ORACLES[name]
    if not is_defined(z):
        raise Undefined
    if name in ("exp", "log", "sin", "cos", "erf", "tanh"):
        return smooth(name, z)  # exact where the value is rational
    return root(z, 2) if name == "sqrt" else oracle(z, *others)
