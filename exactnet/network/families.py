"""The members of a family of networks, built to the layout whose sizes claims bound."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from gmpy2 import mpq

from ..claims.claim import Claim
from ..claims.clauses import Pending
from ..claims.families import design, sizes
from ..claims.interpreter import Interpreter
from ..claims.layout import CARRY, Layer, Layout, Loop
from ..claims.signals import Form
from ..claims.syntax import Family
from ..errors import BadInput, as_bad_input
from ..kernel import limits
from ..kernel.arithmetic.numbers import ZERO
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import quoted, require
from ..kernel.evaluation import evaluate
from ..kernel.graph import INPUT, Graph, Node
from ..kernel.recursion import call, counter_past_start, unfolding
from ..kernel.terms import Terms, variable
from ..kernel.work import metered
from .coerce import is_sequence, to_rational, to_rationals
from .network import Network

MOST_NEURONS = 2**20
_Place = dict[int, mpq]  # the parameters, and the rounds and indices that have a value here
_Values = dict[tuple[int, tuple[mpq, ...]], Poly]  # each copy of a source, with nodes as unknowns


class NetworkFamily:
    """Call it with the parameters, by name, for that member as a `Network`.

    A sequence that the weights read is given as the list of its entries from index 1, or as a
    dictionary by index. The member is strictly layered.
    """

    def __init__(self, claim: Claim, family: Family) -> None:
        self._claim, self._family = claim, family
        self.name, self.parameters = family.name.text, [p.text for p in family.parameters]
        with as_bad_input(), metered(0):
            self.sequences = list(Interpreter(claim, Terms()).sequences.numbers)

    def __call__(self, *positional: object, **named: object) -> Network:
        wanted = [*self.parameters, *self.sequences]
        given = dict(zip(wanted, positional, strict=False))
        if len(positional) + len(named) != len(wanted) or {*given, *named} != {*wanted}:
            call = ", ".join(f"{name}=..." for name in wanted)
            takes = ", ".join(wanted) or "no parameters"
            raise BadInput(f"{self.name} takes {takes}; build it with ({call}), then give inputs")
        given |= named
        entries = {
            f"{name}[{index}]": value
            for name in self.sequences
            for index, value in _entries(name, given[name])
        }
        claim = Claim((), self._claim.networks, self._claim.definitions, instance=entries)
        parameters = [to_rational(given[name]) for name in self.parameters]
        with as_bad_input(), metered(MOST_NEURONS):
            return Network.from_flat(_Member(claim, self._family, parameters).graph())

    def __repr__(self) -> str:
        return f"<NetworkFamily {self.name}({', '.join([*self.parameters, *self.sequences])})>"


def _entries(name: str, values: object) -> Iterator[tuple[mpq | int, mpq]]:
    if isinstance(values, Mapping):
        return ((to_rational(index), to_rational(value)) for index, value in values.items())
    if not is_sequence(values):
        raise BadInput(f"{name} is a sequence; give a list of its entries")
    return enumerate(to_rationals(values, name), 1)


class _Member:
    def __init__(self, claim: Claim, family: Family, parameters: Sequence[mpq]) -> None:
        interpreter, constants = Interpreter(claim, Terms()), list(map(Poly.of, parameters))
        require(not interpreter.sequences.pinned, "a sequence's indices are integers")
        self._weights = _Weights(interpreter)
        self._signals, self._inputs, self._layout, _ = design(interpreter, family, constants)
        self._top = {min(variable(i).unknowns()): x for i, x in enumerate(parameters, 1)}
        with interpreter.operations.apart() as needs:
            size = sizes(interpreter, family, constants).size
        for fact, defining in needs.items():
            holds = fact.holds_on(evaluate(interpreter.terms, self._weights.term(fact.poly, {})))
            what = (
                "a weight is undefined"
                if defining
                else "a counter is not an integer from its start"
            )
            require(holds, f"with these parameters, {what}")
        small = self._weights.value(size, {}) <= MOST_NEURONS
        require(small, f"the network would have more than {MOST_NEURONS} neurons")
        self._nodes = [INPUT] * len(self._inputs)
        self._below = 0  # a node of the last whole layer

    def graph(self) -> Graph:
        values: _Values = {(source, ()): Poly.unknown(i) for i, source in enumerate(self._inputs)}
        values = self._run(self._layout, values, self._top)
        forms = [self._value(form, values, self._top) for form in self._layout.outputs]
        outputs = [min(self._node("identity", form).unknowns()) for form in forms]
        return Graph(len(self._inputs), tuple(self._nodes), tuple(outputs))

    def _run(self, layout: Layout, values: _Values, place: _Place) -> _Values:
        for block in layout.blocks:
            values = (
                self._loop(block, values, place)
                if isinstance(block, Loop)
                else self._layer(block, values, place)
            )
        return values

    def _layer(self, layer: Layer, values: _Values, place: _Place) -> _Values:
        found = self._all({s: neuron.argument for s, neuron in layer.items()}, values, place)
        for key, z in found.items():
            gate = layer[key[0]].gate
            is_carried = gate == CARRY
            found[key] = (
                self._node("relu", z) - self._node("relu", -z)
                if is_carried
                else self._node(gate, z)
            )
        self._below = len(self._nodes) - 1
        return found

    def _loop(self, loop: Loop, values: _Values, place: _Place) -> _Values:
        states, following = (
            self._all(loop.first, values, place),
            dict(zip(loop.first, loop.body.outputs, strict=True)),
        )
        for done in range(self._count(loop.round)):
            during = {**place, loop.round: mpq(done)}
            states = self._all(following, self._run(loop.body, states, during), during)
        return {
            self._key(result, where): states[self._key(state, where)]
            for result, state in loop.results.items()
            for where in self._places(self._indices(result), place)
        }

    def _all(self, forms: Mapping[int, Form], values: _Values, place: _Place) -> _Values:
        """Each copy of each source, as its form's value."""
        return {
            self._key(source, where): self._value(form, values, where)
            for source, form in forms.items()
            for where in self._places(self._indices(source), place)
        }

    def _value(self, form: Form, values: _Values, place: _Place) -> Poly:
        return Poly.combination(
            (
                self._weights.value(weight, where),
                Poly.of(1) if source is None else values[self._key(source, where)],
            )
            for weight, source, indices in form
            for where in self._places(sorted(indices), place)
        )

    def _node(self, activation: str, z: Poly) -> Poly:
        edges = sorted((monomial[0][0], c) for monomial, c in z.coefficients.items() if monomial)
        # A neuron that happens to be constant keeps its place, so the sizes are those counted.
        self._nodes.append(Node(activation, z.constant, tuple(edges or [(self._below, ZERO)])))
        return Poly.unknown(len(self._nodes) - 1)

    def _indices(self, source: int) -> list[int]:
        return sorted(self._signals.indices(Poly.unknown(source)))

    def _key(self, source: int, place: _Place) -> tuple[int, tuple[mpq, ...]]:
        return source, tuple(place[index] for index in self._indices(source))

    def _places(self, indices: Sequence[int], place: _Place) -> Iterator[_Place]:
        for chosen in product(*(range(self._count(index)) for index in indices)):
            yield {**place, **dict(zip(indices, map(mpq, chosen), strict=True))}

    def _count(self, index: int) -> int:
        return int(self._weights.value(self._signals.counts[index], self._top))


class _Weights:
    """Terms at constants, with their recursions written out."""

    def __init__(self, interpreter: Interpreter) -> None:
        self.terms, self._entries = interpreter.terms, interpreter.sequences.given
        self._declared, self._calls = interpreter.sequences.numbers, dict[Poly, Poly]()

    def value(self, poly: Poly, place: _Place) -> mpq:
        term = poly if poly.is_constant else self.term(poly, place)
        if term.is_constant:
            return term.constant
        found = evaluate(self.terms, term)
        require(not found.width, "a weight is not rational, so no Network holds it exactly")
        return found.low

    def term(self, poly: Poly, place: _Place) -> Poly:
        stack: list[Poly] = []  # of the calls that must be written out first
        while True:
            try:
                if not stack:
                    return self._known(poly, place)
                equation = unfolding(
                    self.terms, stack[-1], not counter_past_start(self.terms, stack[-1]).constant
                )[1]
                value = self._known(stack[-1] - equation.poly, {})
                self._calls[stack.pop()] = value
            except Pending as pending:
                stack.append(pending.args[0])

    def _known(self, poly: Poly, place: _Place) -> Poly:
        terms, (indices, atoms) = self.terms, self.terms.reachable([poly])
        known = {-1 - index: Poly.of(place[-1 - index]) for index in indices}
        for name in atoms:
            gate, old, parameter = terms.atoms[name]
            new = [argument.substitute(known.__getitem__) for argument in old]
            if gate == "entry":
                key = terms.sequences[int(parameter[0])][0], int(self.value(new[0], {}))
                # Any other is an input, and only what a choice on a signal needs can read one.
                require(key[0] in self._declared, "with these parameters, a weight is undefined")
                require(
                    key in self._entries, f"the entry {quoted(f'{key[0]}[{key[1]}]')} is not given"
                )
                known[name] = Poly.of(self._entries[key])
            elif gate == "call":
                known[name] = self._called(int(parameter[0]), int(parameter[1]), new)
            else:
                known[name] = terms.apply(gate, *new, parameter=parameter)
        return poly.substitute(known.__getitem__)

    def _called(self, number: int, member: int, arguments: list[Poly]) -> Poly:
        start, last = self.terms.recursions[number].start, self.value(arguments[0], {})
        require(
            last.denominator == 1 and last >= start, "a counter is not an integer from its start"
        )
        require(last - start <= limits.UNROLLED, f"a weight passes {limits.UNROLLED} steps")
        wanted = call(self.terms, number, member, [Poly.of(last), *arguments[1:]])
        if wanted not in self._calls:
            raise Pending(wanted)
        return self._calls[wanted]
