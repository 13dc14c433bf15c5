"""A claim is one frozen value. Its sentence and the goals that are checked both come from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from gmpy2 import mpq

from ..kernel.errors import Rejected, require
from ..kernel.graph import Graph
from .expression import Expression
from .syntax import Declaration, Domain, ForAll, Union

VERSION = 3
TIGHT = mpq(1, 10**6)
_OPENINGS = ("let", "it", "for", "every", "so")


@dataclass(frozen=True)
class Subject:
    """The network that a verdict is about, and the shape that it is allowed."""

    graph: Graph | None  # None until it has been built
    gates: Sequence[
        str
    ] = ()  # the activations it may use besides the identity; any shape, if empty
    limits: Mapping[str, int] = field(default_factory=dict)  # the most that each size may be
    layered: bool = False
    name: str = "f"
    outputs: int = 1
    measure: Callable[[Graph], dict[str, int]] | None = None  # sizes that only this claim needs

    def sizes(self) -> dict[str, int]:
        """The measured sizes. Rejected unless the graph has the allowed shape."""
        graph = self.graph
        if graph is None:
            raise Rejected("the network is missing")
        extra = ", ".join(sorted(graph.activations - {"identity", *self.gates}))
        allowed = not (self.gates and extra)
        require(allowed, f"the network uses {extra}, which this statement does not allow")
        if self.layered:
            graph.require_layered()
        found = len(graph.outputs)
        enough = not self.gates or found == self.outputs
        require(enough, f"the network has {found} output(s), where {self.outputs} are needed")
        sizes = graph.measurements() | (self.measure(graph) if self.measure else {})
        for name, most in self.limits.items():
            if sizes[name] > most:
                size = mpq(sizes[name])  # Python refuses to print a very long int
                raise Rejected(f"the network's {name} is {size}, above the claimed {mpq(most)}")
        return sizes

    def __str__(self) -> str:
        kind = "this layered network" if self.layered else "this network"
        sizes = [f"{name.replace('_', ' ')} <= {mpq(most)}" for name, most in self.limits.items()]
        shape = f", with {' and '.join(sizes)}" if sizes else ""
        return f"let {self.name} be {kind} of {' and '.join(self.gates)} gates{shape}"


@dataclass(frozen=True)
class SupError:
    """Both sides are defined on the domain, and differ by at most `bound`, or else by some amount.

    `variables` name the domain's coordinates. At the points `limits`, in increasing order, the
    target has a removable singularity, and its limit stands for its value.
    """

    variables: tuple[str, ...]
    domain: Domain | Union
    approximants: tuple[Expression, ...]
    targets: tuple[Expression, ...]
    bound: Expression | None
    relative: bool = False
    tolerance: mpq = TIGHT  # the relative width up to which an enclosure is called the sup error
    limits: tuple[Expression, ...] = ()
    is_vector: bool = False  # whether one expression may have several outputs
    defined: frozenset[str] = frozenset()  # the names that the claim defines

    def __str__(self) -> str:
        a, t = ("; ".join(e.text for e in side) for side in (self.approximants, self.targets))
        names = self.variables
        shown = [names[0], "...", names[-1]] if len(names) > 8 else names
        point = names[0] if len(names) == 1 else f"({', '.join(shown)})"
        taken = {*names, *(n for e in (*self.approximants, *self.targets) for n in e.names)}
        ours, theirs, letter = (_fresh(name, taken | self.defined) for name in "atE")
        size = self.bound.text if self.bound else letter
        if self.relative:
            size = f"|{theirs}| * {f'({size})' if ' ' in size else size}"
        rest = "" if self.bound else f", for the {letter} given as its upper bound"
        is_vector = self.is_vector or len(self.approximants) > 1 or len(self.targets) > 1
        if self.limits:
            places = f"{point} = {' and '.join(place.text for place in self.limits)}"
            which = ", in each output that has no value there" if is_vector else ""
            t += f" (its limit at {places}{which})"
        rest = f" for each output{rest}" if is_vector else rest
        return (
            f"for every {point} in {self.domain}, {ours} = {a} and {theirs} = {t} are defined, "
            f"and |{ours} - {theirs}| <= {size} in real arithmetic{rest}"
        )


@dataclass(frozen=True)
class Conclusion:
    """What the language cannot say. It prints as a sentence, and goals.Cited checks it."""


Condition = ForAll | SupError | Conclusion


@dataclass(frozen=True)
class Claim:
    """Every condition holds. The premises must be proved for either verdict.

    The subject, where a condition names it, is the first of `networks`.
    """

    conditions: tuple[Condition, ...]
    networks: Mapping[str, Graph] = field(default_factory=dict, repr=False)
    definitions: tuple[Declaration, ...] = ()
    premises: tuple[ForAll, ...] = ()
    subject: Subject | None = None
    preamble: str = ""  # what the names stand for, where no definition says
    consequences: Mapping[str, int] = field(default_factory=dict)  # figures that hold if it does
    scope: str = "instance"
    existential: bool = False  # some network will do, so a bad one refutes nothing
    total: bool = False  # the domains and premises keep every expression defined
    expanded: bool = False  # products are multiplied out, which changes terms and not values
    version: int = VERSION  # of the format, whose lemmas spell expressions in its own normal form
    # Values for some of its variables, and for entries such as a[3]. Only a refutation gives any.
    instance: Mapping[str, mpq] = field(default_factory=dict)

    @property
    def graph(self) -> Graph | None:
        return self.subject.graph if self.subject else None

    @property
    def is_denied(self) -> bool:
        """Whether its goals say the opposite, so that one point proves it."""
        return any(isinstance(part, ForAll) and part.exists for part in self.conditions)

    def multiplied_out(self) -> Claim:
        """The same claim, with other terms. It must be one formula, on variables alone."""
        first, *others = self.conditions
        is_alone = isinstance(first, ForAll) and not (others or first.holders or first.competitor)
        is_plain = is_alone and not (self.definitions or self.networks) and self.version >= 3
        require(is_plain, "only a plain formula may be multiplied out")
        return replace(self, expanded=True)

    @cached_property
    def text(self) -> str:
        """A claim that the language can say is given in it, and any other in sentences."""
        is_formal = all(isinstance(condition, ForAll) for condition in self.conditions)
        if is_formal and not (self.subject or self.preamble or self.premises):
            return "; ".join(map(str, (*self.definitions, *self.conditions)))
        sentences = [str(self.subject)] if self.subject and self.subject.gates else []
        sentences += filter(None, [self.preamble, "; ".join(map(str, self.definitions))])
        if self.premises:
            sentences.append(f"it is given, and proved, that {'; '.join(map(str, self.premises))}")
        sentences += map(str, self.conditions)
        return " ".join(f"{_capitalised(sentence)}." for sentence in sentences)


def _fresh(letter: str, taken: set[str]) -> str:
    while letter in taken:
        letter += "'"
    return letter


def _capitalised(sentence: str) -> str:
    """A sentence may start with a name, whose case matters."""
    first, _, rest = sentence.partition(" ")
    return f"{first.capitalize()} {rest}" if first in _OPENINGS else sentence
