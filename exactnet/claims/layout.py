"""A family's layers. Each reads only the one before, so the sizes of one round add up.

A gate stands in the first layer that its sources allow. Loops of one length that are ready together
run side by side, and other loops in turn. Whatever is needed later is carried along.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..kernel.arithmetic.polynomial import Poly
from .signals import Form, Signals, Summand, alone, sources

CARRY = "carry"  # z as relu(z) - relu(-z), which is two neurons


class Neuron(NamedTuple):
    gate: str
    argument: Form


Layer = dict[int, Neuron]  # by the source that each is


class Loop(NamedTuple):
    round: int
    first: dict[int, Form]  # for each state, its value before the first round
    body: Layout  # its outputs are the next values of those states
    results: dict[int, int]  # for each source that it leaves, the state


class Layout(NamedTuple):
    blocks: list[Layer | Loop]
    outputs: list[Form]


def laid_out(signals: Signals, outputs: Sequence[Form], given: set[int]) -> Layout:
    """From these sources to the outputs."""
    waiting: dict[int, dict[int, Form]] = {}
    stack = sources(outputs)
    while stack:
        source = stack.pop()
        if source not in given and source not in waiting:
            waiting[source] = _inputs(signals, source)
            stack += sources(waiting[source].values())
    blocks: list[Layer | Loop] = []
    while waiting:
        ready = sorted(
            s for s, forms in waiting.items() if given.issuperset(sources(forms.values()))
        )
        chosen = [source for source in ready if source not in signals.results]
        if not chosen:
            rounds = [signals.states[signals.results[source]].round for source in ready]
            chosen = [source for source, own in zip(ready, rounds, strict=True) if own == rounds[0]]
        inputs = {key: form for source in chosen for key, form in waiting.pop(source).items()}
        carried: dict[Form, int] = {}
        outputs = [_past(signals, form, given, carried) for form in outputs]
        for forms in waiting.values():
            forms |= {key: _past(signals, form, given, carried) for key, form in forms.items()}
        if chosen[0] in signals.results:
            blocks.append(_loop(signals, chosen, inputs, carried))
        else:
            gates = {s: Neuron(signals.terms.atoms[s].gate, form) for s, form in inputs.items()}
            blocks.append(gates | {s: Neuron(CARRY, form) for form, s in carried.items()})
        given = {*chosen, *carried.values()}
    return Layout(blocks, list(outputs))


def _inputs(signals: Signals, source: int) -> dict[int, Form]:
    """A gate's argument. For a loop's result, the first value of all that the loop must keep."""
    if source not in signals.results:
        return {source: signals.form(signals.terms.atoms[source].arguments[0])}
    stack, seen, first = [signals.results[source]], set[int](), {}
    own = signals.states[stack[0]].round
    while stack:
        inner = stack.pop()
        if inner in seen:
            continue
        seen.add(inner)
        if own not in signals.reads(Poly.unknown(inner)):  # the same in every round
            first[inner] = alone(inner)
        elif inner in signals.states:
            first[inner] = signals.form(signals.states[inner].first)
            stack += sources([signals.form(signals.states[inner].next)])
        else:
            stack += sources(_inputs(signals, inner).values())
    return first


def _loop(
    signals: Signals, chosen: list[int], first: dict[int, Form], carried: dict[Form, int]
) -> Loop:
    results = {source: signals.results[source] for source in chosen}
    own = signals.states[results[chosen[0]]].round
    following = {
        state: signals.form(signals.states[state].next)
        for state in first
        if own in signals.reads(Poly.unknown(state))
    }
    kept = {form: state for state, form in first.items() if state not in following}
    for form, source in carried.items():
        results[source] = kept.setdefault(form, source)
        first[results[source]] = form
    outputs = [following.get(state, alone(state)) for state in first]
    return Loop(own, first, laid_out(signals, outputs, set(first)), results)


def _past(signals: Signals, form: Form, given: set[int], carried: dict[Form, int]) -> Form:
    """The form after one more block. What it reads of `given` is carried as one value."""
    old = tuple(part for part in form if part.source in given)
    rest = tuple(part for part in form if part.source not in given)
    if not old:
        return form
    first, *others = set(sources([old]))
    indices = signals.indices(Poly.unknown(first))
    if not others and all(indices.isdisjoint(part.indices) for part in old):
        # One source serves all its readers, whatever their weights.
        source = carried.setdefault(alone(first), signals.fresh(indices))
        return (*rest, *(part._replace(source=source) for part in old))
    free = (
        signals.indices(part.weight, Poly.unknown(source)) - part.indices
        for part, source in zip(old, sources([old]), strict=True)
    )
    source = carried.setdefault(old, signals.fresh(frozenset().union(*free)))
    return (*rest, Summand(Poly.of(1), source))
