"""The user's functions and recursions, as Coq's Definitions and Fixpoints.

One is written for each entry of a function's value, and one more to say where it is defined.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, cast

from ...claims.expression import Expression
from ...claims.goals import Goals
from ...claims.parser import parse_declaration
from ...claims.syntax import Definition, Family
from ...claims.words import DERIVED
from ...kernel.terms import variable
from ..errors import NotCovered
from . import words
from .clauses import NEXT, PREVIOUS, Clauses, Recursion, other_arguments
from .expressions import Reader
from .names import Names
from .networks import Network
from .sequences import AnyFunction
from .syntax import (
    ALWAYS,
    Law,
    Printer,
    Symbol,
    Text,
    Tree,
    applied,
    as_tree,
    compare,
    counter,
    equivalent,
    literal,
    natural,
    real,
)
from .values import (
    Typing,
    Value,
    Vector,
    constant,
    each,
    entries,
    flattened,
    is_plain,
    shape,
    shaped,
)

# (reader, which function, its counter, its other arguments, its value at the counter before)
Earlier = Callable[[int, Sequence[Value]], Value]
Clause = Callable[[Reader, int, Tree, Sequence[Value], Earlier | None], Value]


class Function(NamedTuple):
    values: list[Symbol]
    is_vector: bool
    guard: Symbol | None = None
    parameters: Sequence[Hashable] = ()  # as Typing knows them; None for a recursion's counter

    def at(self, reader: Reader, values: Sequence[Value]) -> Value:
        arguments = list(flattened(values))
        for position in self.values[0].counts:
            arguments[position] = reader.typing.count(
                arguments[position], self.parameters[position]
            )
        if self.guard and not is_plain(self.guard(*arguments)):
            reader.needs[self.guard(*arguments)] = None
        results = Vector(symbol(*arguments) for symbol in self.values)
        return results if self.is_vector else results[0]


class Header(NamedTuple):
    """Of a function in Coq. It takes the sequences that it reads, and then its arguments."""

    sequences: Sequence[AnyFunction]
    names: Sequence[str]
    counts: frozenset[int]
    is_reversed: bool = False

    def symbol(self, name: str, *, is_predicate: bool = False) -> Symbol:
        def show(*texts: Text) -> Text:
            given = (Text(sequence.name) for sequence in self.sequences)
            return applied(name, *given, *(texts[::-1] if self.is_reversed else texts))

        return Symbol(show, len(self.names), self.counts, is_predicate)

    def text(self, name: str, symbol: Symbol) -> str:
        own = [(n, "nat" if i in self.counts else "R") for i, n in enumerate(self.names)]
        given = [(sequence.name, sequence.type) for sequence in self.sequences]
        listed = binders([*given, *(own[::-1] if self.is_reversed else own)])
        return " ".join(filter(None, [name, listed, ": Prop" if symbol.is_predicate else ": R"]))

    @property
    def printer(self) -> Printer:
        texts = list(enumerate(map(Text, self.names)))
        return Printer(
            [text for i, text in texts if i in self.counts],
            [text for i, text in texts if i not in self.counts],
        )


def binders(typed: Sequence[tuple[str, str]]) -> str:
    groups: list[tuple[list[str], str]] = []
    for name, kind in typed:
        if not groups or groups[-1][1] != kind:
            groups.append(([], kind))
        groups[-1][0].append(name)
    return " ".join(f"({' '.join(names)} : {kind})" for names, kind in groups)


def says(symbol: Symbol, arguments: Sequence[Tree], body: Tree) -> Tree:
    head = symbol(*arguments)
    return equivalent(head, body) if symbol.is_predicate else compare(head, "=", body)


class Definitions:
    """Each is written when it is first used. `texts` has them in an order that Coq takes."""

    def __init__(self, goals: Goals, names: Names, typing: Typing, *, has_fixed: bool) -> None:
        self.claim, self.names, self.typing = goals.claim, names, typing
        self.interpreter, self.declared = goals.interpreter, goals.interpreter.declared
        self.has_fixed_variables = has_fixed
        self.has_natural_powers = any(
            m.names == ("power",) for m in self.interpreter.meanings.values()
        )
        self.networks: dict[str, Network] = {}
        self.sequences = {
            name: AnyFunction(names.own(name), number, typing)
            for name, number in self.interpreter.sequences.numbers.items()
        }
        self.sums: dict[Hashable, Recursion] = {}
        self.texts: list[str] = []
        self._functions: dict[tuple[str, tuple[int, ...]], Function] = {}
        self._written: set[str] = set()
        self._open: dict[
            str, Callable[[Reader, Sequence[Value]], Value]
        ] = {}  # inside their clauses

    def network(self, name: str) -> Network:
        if name not in self.networks:
            self.networks[name] = Network(self.names.own(name), self.claim.networks[name])
        return self.networks[name]

    def call(self, reader: Reader, name: str, values: Sequence[Value]) -> Value:
        if name in self._open:
            return self._open[name](reader, values)
        if name in self.interpreter.groups:
            return self._recursive(reader, name, values)
        if name not in self.declared and name in ("factorial", "binomial"):
            return each(partial(self._counted, reader, name), *values)
        declared = self.declared.get(name) or parse_declaration(f"let {name}{DERIVED[name]}")
        definition = cast(Definition | Family, declared)
        tokens = (*definition.parameters, *getattr(definition, "inputs", ()))
        parameters = [token.text for token in tokens]
        if not parameters and isinstance(reader.inside({}).value(definition.body), Vector):
            return reader.value(definition.body)  # a constant vector is written out
        values = values if len(values) == len(parameters) else flattened(values)
        key = name, shape(values)
        if key not in self._functions:
            self._functions[key] = self._plain(name, parameters, key[1], definition.body)
        return self._functions[key].at(reader, values)

    def iterate(self, reader: Reader, name: str, values: Sequence[Value]) -> Value:
        count, *rest = values
        start = rest[0] if len(rest) == 1 else flattened(rest)

        def clause(
            inner: Reader, _: int, __: Tree, x: Sequence[Value], earlier: Earlier | None
        ) -> Value:
            return inner.call(name, [earlier(0, x)]) if earlier else x[0]

        key = f"iterate {name}", shape([start])
        if key not in self._functions:
            label = self.names.fresh(f"iterate_{self.names.own(name)}")
            parameters = [self.names.local("n"), self.names.local("x")]
            (self._functions[key],) = self._fixpoints(
                [label], 0, [parameters], key[1], clause, {name}
            )
        return self._functions[key].at(reader, [count, start])

    def chebyshev(self, degree: int, z: Tree) -> Tree:
        terms = self.interpreter.terms
        poly = self.interpreter.operations.chebyshev(degree, variable(0))
        name = poly.as_unknown()
        if name is None or name < 0:
            return z if degree else as_tree(1)
        return words.polynomial(terms.atoms[name].parameter)(z)

    def _label(self, name: str) -> str:
        """A function that is used at several shapes has a name for each."""
        label = self.names.own(name) if name in self.declared else self.names.fresh(name)
        label = self.names.fresh(label) if label in self._written else label
        self._written.add(label)
        return label

    def _header(self, names: Sequence[str], lengths: Sequence[int], reads: set[str]) -> Header:
        spread = [
            self.names.local(f"{name}{i + 1}") if length else name
            for name, length in zip(names, lengths, strict=True)
            for i in range(length or 1)
        ]
        for name in reversed(self.declared):
            if name in reads:
                reads |= self._mentions(name)
        return Header([s for n, s in self.sequences.items() if n in reads], spread, frozenset())

    def _mentions(self, name: str) -> set[str]:
        group = self.interpreter.groups.get(name)
        parts = (
            [clause for pair in group.pairs for clause in pair] if group else [self.declared[name]]
        )
        return {mentioned for part in parts for mentioned in part.names}

    def _labels(self, label: str, value: Value) -> list[str]:
        count = len(entries(value))
        return (
            [self.names.fresh(f"{label}_{i + 1}") for i in range(count)] if count > 1 else [label]
        )

    def _plain(
        self, name: str, parameters: Sequence[str], lengths: tuple[int, ...], body: Expression
    ) -> Function:
        header = self._header(list(map(self.names.own, parameters)), lengths, {name})
        keys = [(name, lengths, position) for position in range(len(header.names))]
        trees: list[Tree] = []
        for position, key in enumerate(keys):
            if not any(lengths) and self.typing.offer(key):
                trees.append(natural(counter(len(header.counts), key)))
                header = header._replace(counts=header.counts | {position})
            else:
                trees.append(real(position - len(header.counts)))
        reader = Reader(self, dict(zip(parameters, shaped(trees, lengths), strict=True)))
        value, needs, label = reader.value(body), reader.take_needs(), self._label(name)

        def written(own: str, tree: Tree, is_predicate: bool = False) -> Symbol:
            symbol = header.symbol(own, is_predicate=is_predicate)
            symbol.law = Law(says(symbol, trees, tree), f"unfold Statement.{own}; read; same")
            symbol.detail = tree if is_predicate else None if parameters else constant(tree)
            self.texts.append(
                f"Definition {header.text(own, symbol)} := {header.printer(tree).text}."
            )
            return symbol

        symbols = list(map(written, self._labels(label, value), entries(value)))
        guard = (
            None if needs == ALWAYS else written(self.names.fresh(f"{label}_defined"), needs, True)
        )
        return Function(symbols, isinstance(value, Vector), guard, keys)

    def _counted(self, reader: Reader, name: str, *arguments: Tree) -> Tree:
        """The factorial, or the binomial coefficient, whose counter is its second argument."""

        def clause(
            _: Reader, __: int, k: Tree, top: Sequence[Value], earlier: Earlier | None
        ) -> Value:
            if earlier is None:
                return as_tree(1)
            (last,) = entries(earlier(0, top))
            return (entries(top[0])[0] - k + 1) * last / k if top else k * last

        key, parameters = (name, (0,) * len(arguments[1:])), map(self.names.local, "kn")
        if key not in self._functions:
            names = [list(parameters)[: len(arguments)]]
            (self._functions[key],) = self._fixpoints(
                [self._label(name)], 0, names, key[1], clause, set(), is_reversed=True
            )
        return entries(self._functions[key].at(reader, arguments[::-1]))[0]

    def _recursive(self, reader: Reader, name: str, values: Sequence[Value]) -> Value:
        group = self.interpreter.groups[name]
        steps = [step for _, step in group.pairs]

        def arguments(which: int, given: Sequence[Value]) -> Sequence[Value]:
            return given if len(given) == len(steps[which].parameters) else flattened(given)

        def clause(
            inner: Reader, which: int, n: Tree, x: Sequence[Value], earlier: Earlier | None
        ) -> Value:
            def inside(other: int, asking: Reader, given: Sequence[Value]) -> Value:
                """The kernel has seen that the counter is this one, or the one before."""
                asked, *others = arguments(other, given)
                gap = constant((n - entries(asked)[0]).at_counter(literal(group.start)))
                if gap is None:
                    raise NotCovered(f"the counter with which {name} calls itself")
                return (
                    earlier(other, others)
                    if earlier and gap
                    else clause(asking, other, n, others, earlier)
                )

            definition = group.pairs[which][earlier is not None]
            own = [] if earlier is None else [PREVIOUS if definition.successor else n]
            names = (parameter.text for parameter in definition.parameters)
            outer, inner.scope = inner.scope, dict(zip(names, [*own, *x], strict=True))
            was_open = dict(self._open)
            self._open |= {member: partial(inside, i) for i, member in enumerate(group.names)}
            value = inner.value(definition.body)
            inner.scope, self._open = outer, was_open
            return value

        values = arguments(group.names.index(name), values)
        lengths = shape(values[1:]) if any(shape(values)) else ()
        if (name, lengths) not in self._functions:
            if group.start < 0:
                raise NotCovered("a recursion that starts below 0")
            parameters = [[self.names.own(p.text) for p in step.parameters] for step in steps]
            labels = list(map(self._label, group.names))
            made = self._fixpoints(labels, group.start, parameters, lengths, clause, {name})
            self._functions |= {(n, lengths): f for n, f in zip(group.names, made, strict=True)}
        return self._functions[name, lengths].at(reader, values)

    def _fixpoints(
        self,
        labels: Sequence[str],
        start: int,
        parameters: Sequence[Sequence[str]],
        lengths: tuple[int, ...],
        clause: Clause,
        reads: set[str],
        *,
        is_reversed: bool = False,
    ) -> list[Function]:
        """Only the counter is a nat, because the kernel's recursions take any other arguments."""
        recursion, functions, parts = Recursion(labels[0], start), list[Function](), []
        guard_labels = [self.names.fresh(f"{label}_defined") for label in labels]
        for which, names in enumerate(parameters):
            shapes = lengths or (0,) * len(names[1:])
            header = self._header(names, (0, *shapes), set(reads))
            header = header._replace(counts=words.FIRST, is_reversed=is_reversed)
            others = shaped(list(map(real, range(len(header.names) - 1))), shapes)
            reader = Reader(self, {})
            base = clause(reader, which, as_tree(start), others, None)
            own = self._labels(labels[which], base)
            guard = header.symbol(guard_labels[which], is_predicate=True)
            functions.append(
                Function(list(map(header.symbol, own)), isinstance(base, Vector), guard, [None])
            )
            parts.append((header, others, own, base, reader.take_needs()))

        values: dict[Symbol, _Fixpoint] = {}
        guards: dict[Symbol, _Fixpoint] = {}
        for which, (header, others, own, base, base_needs) in enumerate(parts):
            reader = Reader(self, {})

            def earlier(other: int, given: Sequence[Value], reader: Reader = reader) -> Value:
                return functions[other].at(reader, [PREVIOUS, *given])

            step, function = clause(reader, which, NEXT, others, earlier), functions[which]
            for symbol, label, first, then in zip(
                function.values, own, entries(base), entries(step), strict=True
            ):
                values[symbol] = _Fixpoint(header, label, first, then)
            guards[cast(Symbol, function.guard)] = _Fixpoint(
                header, guard_labels[which], base_needs, reader.take_needs()
            )
        recursion.members = self._write(recursion, values)
        if all(_only(guards, tree) for part in guards.values() for tree in (part.base, part.step)):
            return [function._replace(guard=None) for function in functions]
        recursion.guards = self._write(recursion, guards)
        return functions

    def _write(self, recursion: Recursion, parts: Mapping[Symbol, _Fixpoint]) -> list[Symbol]:
        texts, start = [], recursion.start
        unfolded = " ".join(f"Statement.{part.label}" for part in parts.values())
        for symbol, (header, label, base, step) in parts.items():
            n, first, then = header.names[0], header.printer(base).text, header.printer(step).text
            if start:
                then = f"if ({n} <? {start})%nat then {first} else {then}"
            cases = f"\n  | O => {first}\n  | S {n} => {then}"
            texts.append(f"{header.text(label, symbol)} :=\n  match {n} with{cases}\n  end")
            others = other_arguments(symbol)
            past = "intros ?%Nat.ltb_ge; " if start else ""
            symbol.detail = Clauses(
                recursion,
                Law(
                    says(symbol, [natural(literal(start)), *others], base),
                    f"cbn [{unfolded} Nat.ltb Nat.leb]; read; same",
                ),
                Law(
                    says(symbol, [NEXT, *others], step),
                    f"{past}cbn [{unfolded}]; past_start; read; same",
                    recursion.past_start,
                ),
            )
        self.texts.append("Fixpoint " + "\nwith ".join(texts) + ".")
        return list(parts)


class _Fixpoint(NamedTuple):
    header: Header
    label: str
    base: Tree
    step: Tree


def _only(guards: Mapping[Symbol, object], needs: Tree) -> bool:
    """Whether nothing is needed but that the recursion's own earlier values be defined."""
    if needs.kind in ("And", "Implies"):
        return all(_only(guards, part) for part in needs.parts[needs.kind == "Implies" :])
    return needs == ALWAYS or needs.symbol in guards
