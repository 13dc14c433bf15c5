"""Reading a VNN-LIB query as a claim in our language.

A query describes the unsafe set, so the claim is that no point meets all its assertions: it is
proved if the query is unsat, and refuted if it is sat or a network is undefined. Numbers keep their
digits. The inputs are the entries of one vector x, and each variable that an assertion names is a
function of x.
"""

import re
from itertools import product
from math import prod
from typing import NamedTuple

from gmpy2 import mpq

from ..claims.words import RESERVED
from ..kernel import limits
from ..kernel.arithmetic.numbers import ceiling, floor
from ..kernel.errors import Rejected, at, quoted, require
from ..kernel.work import cost, spend
from .numbers import parse_number

Form = str | list["Form"]

_WORD = r'[^\s();"|\[]++'
_TOKEN = re.compile(rf';[^\r\n]*|"[^"]*"|\|[^|]*\||(?:{_WORD}\s*+)?\[[^\[\]();]*\]|{_WORD}|\S|\n')
_DECIMAL = re.compile(r"[+-]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][+-]?[0-9]+)?")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,99}")
_NUMBERED = re.compile(r"([XY])((?:_(?:0|[1-9][0-9]{0,8}))+)")
_SHAPED = re.compile(r"(\w+)\[((?:[0-9]{1,9},){0,15}[0-9]{1,9})?\]")
_RELATIONS = {"<=": "<=", "<": "<", ">=": ">=", ">": ">", "=": "=", "==": "=", "!=": "!="}
_IGNORED = ("set-logic", "set-info", "set-option", "check-sat", "get-model", "exit")


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    variables: list[str]  # the last index runs fastest
    port: str | None = None  # its name in the model, if the query gives that

    def __str__(self) -> str:
        return f"{self.name} {list(self.shape)}"


class Declared(NamedTuple):
    inputs: list[Tensor]
    outputs: list[Tensor]
    label: str  # its name in the claim; networks that are declared equal share one


class Query(NamedTuple):
    networks: dict[str, Declared]
    assertions: list[tuple[int, Form]]  # each with its line
    has_tensors: bool  # as version 2.0 has


class Wiring(NamedTuple):
    """A network's variables, in the order of its flattened inputs and outputs."""

    inputs: list[str]
    outputs: list[str]
    label: str
    whole: dict[str, tuple[int, int]]  # the range of each input of an integer type


class Translated(NamedTuple):
    claim: str
    places: dict[str, int]  # of each input in x, from 0
    whole: set[int]  # the places of integers, where the claim reads only the floor of x


def translated(query: Query, networks: dict[str, Wiring]) -> Translated:
    """The claim that no point meets the query.

    >>> query = read_query('''(declare-const X_0 Real) (declare-const Y_0 Real)
    ...     (assert (<= 0 X_0)) (assert (<= X_0 0.1)) (assert (>= Y_0 1e-1))''')
    >>> print(translated(query, {"f": Wiring(["X_0"], ["Y_0"], "f", {})}).claim)
    let Y_0(x) = f(x)[1]; forall x in [0,0.1]: not (Y_0(x) >= 1e-1)
    """
    return _Translation(networks).of(query.assertions)


def read_query(text: str) -> Query:
    """Version 1.0, or the part of version 2.0 whose tensors are real."""
    constants, networks, assertions = list[str](), dict[str, Declared](), []
    is_asked = False  # what follows check-sat or exit is no part of the query
    for line, form in _commands(text):
        with at(f"line {line}"):
            require(
                not is_asked or form[:1] != ["assert"], "an assertion follows check-sat or exit"
            )
            is_asked = is_asked or form[:1] in (["check-sat"], ["exit"])
            match form:
                case ["assert", formula]:
                    assertions += [(line, part) for part in _conjuncts(formula)]
                case ["declare-const", str(name), kind] | ["declare-fun", str(name), [], kind]:
                    require(kind == "Real", f"{quoted(name)} must be declared Real")
                    constants.append(name)
                case ["declare-network", str(name), *parts]:
                    require(name not in networks, f"the network {quoted(name)} is declared twice")
                    networks[name] = _network(name, parts, networks)
                case ["vnnlib-version", str(version)]:
                    require(
                        re.fullmatch(r"<?[12]\.0>?", version), "the versions read are 1.0 and 2.0"
                    )
                case _:
                    require(form[:1] and form[0] in _IGNORED, f"cannot read {_shown(form)}")
    require(not (constants and networks), "declare-const and declare-network cannot be mixed")
    require(constants or networks, "it declares no variables, so it is not a VNN-LIB query")
    return Query(networks or {"f": _numbered(constants)}, assertions, bool(networks))


def _commands(text: str) -> list[tuple[int, list[Form]]]:
    """Each outermost list, with the line on which it opens."""
    commands, stack, line = list[tuple[int, list[Form]]](), list[list[Form]](), 1
    for token in _TOKEN.findall(text):
        if token == "(":
            require(len(stack) < limits.NESTING // 4, f"line {line}: it is nested too deeply")
            opened: list[Form] = []
            if stack:
                stack[-1].append(opened)
            else:
                commands.append((line, opened))
            stack.append(opened)
        elif token[0] not in ";\n":
            require(stack, f"line {line}: {quoted(token)} is outside all brackets")
            if token == ")":
                stack.pop()
            else:
                require(token not in ('"', "|"), f"line {line}: this {token} is never closed")
                bare = re.sub(r" ?([\[\],]) ?", r"\1", " ".join(token.split()))
                stack[-1].append(token if token[0] == '"' else bare)
        line += token.count("\n")
    if stack:
        raise Rejected(f"line {commands[-1][0]}: this bracket is never closed")
    return commands


def _conjuncts(formula: Form) -> list[Form]:
    match formula:
        case ["and", _, *_] | ["or", _]:
            return [part for item in formula[1:] for part in _conjuncts(item)]
    return [formula]


def _numbered(names: list[str]) -> Declared:
    """In version 1.0, X_i is the network's input i and Y_j its output j."""
    sides: dict[str, dict[tuple[int, ...], str]] = {"X": {}, "Y": {}}
    for name in names:
        match = _NUMBERED.fullmatch(name)
        if match is None:
            raise Rejected(f"{quoted(name)} is neither an input X_i nor an output Y_j")
        index = tuple(map(int, match[2].split("_")[1:]))
        require(index not in sides[match[1]], f"{name} is declared twice")
        sides[match[1]][index] = name
    tensors = []
    for letter, found in sides.items():
        shape = tuple(max(axis) + 1 for axis in zip(*found, strict=False))
        require(
            len(set(map(len, found))) == 1 and prod(shape) == len(found),
            f"the variables {letter}_0, {letter}_1, ... must be declared, with no gap",
        )
        tensors.append(Tensor(letter, shape, [found[index] for index in sorted(found)]))
    return Declared(tensors[:1], tensors[1:], "f")


def _network(name: str, parts: list[Form], earlier: dict[str, Declared]) -> Declared:
    require(_NAME.fullmatch(name), f"{quoted(name)} cannot name a network")
    label = f"{name}'" if name in RESERVED or name == "x" else name
    sides: dict[str, list[Tensor]] = {"declare-input": [], "declare-output": []}
    for part in parts:
        match part:
            case ["equal-to" | "isomorphic-to" as relation, str(other)]:
                require(other in earlier, f"the network {quoted(other)} is not declared before")
                label = earlier[other].label if relation == "equal-to" else label
            case ["declare-input" | "declare-output" as side, str(tensor), str(kind), *node]:
                sides[side].append(_tensor(tensor, kind)._replace(port=_port(node)))
            case ["declare-hidden", *_]:
                raise Rejected("hidden nodes cannot be named; make the node an output of the model")
            case _:
                raise Rejected(f"cannot read {_shown(part)}")
    require(all(sides.values()), f"the network {name} needs an input and an output")
    return Declared(sides["declare-input"], sides["declare-output"], label)


def _port(rest: list[Form]) -> str | None:
    match rest:
        case []:
            return None
        case [str(name)] if name.startswith('"'):
            return name[1:-1]
    raise Rejected(f"cannot read {_shown(rest)}; only a name in quotes may follow a shape")


def _tensor(tensor: str, kind: str) -> Tensor:
    """`kind` is as in real[2,3]."""
    match = _SHAPED.fullmatch(kind)
    if match is None or not _NAME.fullmatch(tensor):
        raise Rejected("declare a tensor as in (declare-input X real [1, 5])")
    require(
        match[1] in ("real", "Real"),
        f"{tensor} has the type {quoted(match[1])}, but only real arithmetic is checked; "
        "declare it real to ask about the stored weights as exact numbers",
    )
    if not match[2]:
        return Tensor(tensor, (), [tensor])
    shape = tuple(map(int, match[2].split(",")))
    require(0 < prod(shape) <= limits.VARIABLES, f"a tensor has 1 to {limits.VARIABLES} elements")
    spend(4 * prod(shape))
    indices = (",".join(map(str, index)) for index in product(*map(range, shape)))
    return Tensor(tensor, shape, [f"{tensor}[{index}]" for index in indices])


class _Ends(NamedTuple):
    """One input's bounds, each as (how tight it is, whether it is strict, its digits)."""

    lows: list[tuple[mpq, bool, str]]
    highs: list[tuple[mpq, bool, str]]

    def interval(self, name: str, whole: list[tuple[int, int]]) -> str:
        """`whole` has the range of each integer type that the input has."""
        low, low_open, start = max(self.lows, default=(None, True, "-inf"))
        high, high_open, end = max(self.highs, default=(None, True, "inf"))
        text = f"{'(' if low_open else '['}{start},{end}{')' if high_open else ']'}"
        if low is not None and high is not None:
            has_room = low < -high if low_open or high_open else low <= -high
            require(has_room, f"the bounds on {name} leave it no value: {text} is empty")
        if not whole:
            return text
        least = max([least for least, _ in whole] + [_first_whole(*e[:2]) for e in self.lows])
        most = min([most for _, most in whole] + [-_first_whole(*e[:2]) for e in self.highs])
        require(least <= most, f"the model takes {name} as an integer, and has none in {text}")
        return f"[{least},{most}]"


def _first_whole(low: mpq, is_strict: bool) -> int:
    return int(floor(low) + 1 if is_strict else ceiling(low))


class _Translation:
    def __init__(self, networks: dict[str, Wiring]) -> None:
        self.networks, self.definitions = networks, dict[str, str]()
        self.outputs = {y: (n, j) for n in networks.values() for j, y in enumerate(n.outputs)}
        inputs = [name for network in networks.values() for name in network.inputs]
        count = len(inputs) + sum(len(network.outputs) for network in networks.values())
        require(len({*inputs, *self.outputs}) == count, "a variable is declared twice")
        self.places = {name: place for place, name in enumerate(inputs)}
        self._equal = list(range(len(inputs)))  # for each place, itself or an earlier equal one
        self._whole: dict[int, list[tuple[int, int]]] = {}

    def of(self, assertions: list[tuple[int, Form]]) -> Translated:
        assertions = [(line, form) for line, form in assertions if not self._identifies(form)]
        numbers: dict[int, int] = {}
        for name, place in self.places.items():
            self.places[name] = numbers.setdefault(self._first_equal(place), len(numbers))
        self._every_place = list(range(len(numbers)))
        for network in self.networks.values():
            for name, limit in network.whole.items():
                self._whole.setdefault(self.places[name], []).append(limit)
        ends = [_Ends([], []) for _ in numbers]
        given, unsafe = list[str](), list[str]()
        for line, form in assertions:
            with at(f"line {line}"):
                if not self._bounds(form, ends):
                    (unsafe if self._reads_output(form) else given).append(self._formula(form))
        names = {place: name for name, place in reversed(self.places.items())}
        ranges = [both.interval(names[k], self._whole.get(k, [])) for k, both in enumerate(ends)]
        where = f" where {' and '.join(given)}" if given else ""
        formula = f"not ({' and '.join(unsafe)})" if unsafe else "0 > 0"
        claim = f"forall x in {' x '.join(ranges)}{where}: {formula}"
        text = "; ".join([*self.definitions.values(), claim])
        return Translated(text, self.places, set(self._whole))

    def _identifies(self, form: Form) -> bool:
        """Two inputs that are asserted equal become one entry of x."""
        match form:
            case ["=" | "==", str(a), str(b)] if a in self.places and b in self.places:
                kept, dropped = sorted(self._first_equal(self.places[name]) for name in (a, b))
                self._equal[dropped] = kept
                return True
        return False

    def _first_equal(self, place: int) -> int:
        while self._equal[place] != place:
            self._equal[place] = self._equal[self._equal[place]]
            place = self._equal[place]
        return place

    def _bounds(self, form: Form, ends: list[_Ends]) -> bool:
        """If the assertion compares an input with a number, note that among the input's ends."""
        match form:
            case ["<=" | "<" | ">=" | ">" | "=" | "==" as sign, left, right]:
                for name, other, at_most in ((left, right, "<"), (right, left, ">")):
                    digits = _digits(other)
                    if isinstance(name, str) and name in self.places and digits:
                        value, (lows, highs) = parse_number(digits), ends[self.places[name]]
                        spend(cost(value))
                        if sign[0] != at_most:
                            lows.append((value, "=" not in sign, digits))
                        if sign[0] in (at_most, "="):
                            highs.append((-value, "=" not in sign, digits))
                        return True
        return False

    def _reads_output(self, form: Form) -> bool:
        return form in self.outputs if isinstance(form, str) else any(map(self._reads_output, form))

    def _formula(self, form: Form) -> str:
        match form:
            case ["and" | "or" as word, *parts] if parts:
                # With the inputs' bounds first, each case has its box among its hypotheses.
                texts = [self._formula(part) for part in sorted(parts, key=self._reads_output)]
                return f"({f' {word} '.join(texts)})" if len(texts) > 1 else texts[0]
            case ["not", part]:
                return f"(not ({self._formula(part)}))"
            case ["=>", premise, conclusion]:
                return f"({self._formula(premise)} implies {self._formula(conclusion)})"
            case ["distinct", left, right]:
                return self._formula(["!=", left, right])
            case [str(sign), _, _, *_] if sign in _RELATIONS:
                return f" {_RELATIONS[sign]} ".join(map(self._term, form[1:]))
        raise Rejected(f"{_shown(form)} is not a comparison, or an and, or or not of those")

    def _term(self, form: Form) -> str:
        if digits := _digits(form):
            return digits
        match form:
            case str():
                return self._variable(form)
            case ["-", part]:
                return f"(-{self._term(part)})"
            case ["+" | "-" | "*" as sign, *parts] if parts:
                return f"({f' {sign} '.join(map(self._term, parts))})"
            case ["/", part, divisor] if (digits := _digits(divisor)) and parse_number(digits):
                return f"({self._term(part)} / {digits})"
        raise Rejected(f"{_shown(form)} is not a sum, a difference, a product or a fraction")

    def _variable(self, name: str) -> str:
        """X[0,1] is spelled X_0_1. The language refuses any name that would then be used twice."""
        own = re.sub(r"[\[,]", "_", name).rstrip("]")
        own += "'" if own in RESERVED or own == "x" or own in self.networks else ""
        if name in self.definitions:
            return f"{own}(x)"
        if name in self.places:
            value = self._entry(self.places[name])
        else:
            require(name in self.outputs, f"{quoted(name)} is not a number or a declared variable")
            network, index = self.outputs[name]
            places = [self.places[x] for x in network.inputs]
            # A network takes the floor of its own integer inputs.
            is_plain = places == self._every_place and len(network.whole) == len(self._whole)
            arguments = "x" if is_plain else ", ".join(map(self._entry, places))
            value = f"{network.label}({arguments})[{index + 1}]"
        self.definitions[name] = f"let {own}(x) = {value}"
        return f"{own}(x)"

    def _entry(self, place: int) -> str:
        return f"floor(x[{place + 1}])" if place in self._whole else f"x[{place + 1}]"


def _digits(form: Form) -> str | None:
    """The decimal that the form is, if it is one. SMT-LIB writes -1 as (- 1)."""
    match form:
        case str() if _DECIMAL.fullmatch(form):
            return form.removeprefix("+")
        case ["-", str(size)] if _DECIMAL.fullmatch(size) and size[0] not in "+-":
            return f"-{size}"
    return None


def _shown(form: Form) -> str:
    def spelled(part: Form) -> str:
        return part if isinstance(part, str) else f"({' '.join(map(spelled, part[:8]))})"

    return quoted(spelled(form))
