"""A checked, complete description of what to prove, from which a certificate is made."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Any

from .claims.claim import Claim
from .claims.expression import Expression
from .claims.goals import Goals
from .claims.parser import parse_claim, parse_class
from .claims.syntax import Declaration, ForAll
from .claims.tokens import Token
from .claims.wording import spelled_number
from .errors import BadInput, as_bad_input
from .kernel import limits
from .kernel.arithmetic.numbers import longest
from .kernel.document import write_json
from .kernel.errors import Rejected, at, quoted
from .kernel.graph import Graph
from .kernel.terms import Terms
from .kernel.work import metered, part, spent
from .reader.advice import advised, require_known
from .reader.hints import Hint
from .reader.lexer import typed_tokens
from .reader.names import own_names
from .reader.parameters import as_network, domain_parameter, recorded_parameter, side_parameters
from .reader.products import with_dots
from .reader.text import claim_tokens, is_plain, plain_claim
from .statements.given import Given
from .statements.replay import state, stated

if TYPE_CHECKING:
    from .network.network import Network

_NAME_LENGTH = 60
_SMALL = 2**15  # bytes of networks, so few that a claim is tried out as it is read
_EXPANSION_WORK = 3000
_SHORT_TEXT, _SHORT_BITS, _LOW_DEGREE = 2000, 512, 32
_LARGE_LITERAL = re.compile("[0-9a-fA-F.][eEpPbB][-+]?[0-9]{4}")
_ON_POLYNOMIALS = {"abs", "max", "min", "sum", "dot"}  # a bound on these needs no gate
_FEW_ATOMS = 256  # so few that each claim of a file may keep its terms


@dataclass(frozen=True)
class Request:
    """Parameters are in their recorded spelling, so equal requests give equal certificates."""

    id: str
    parameters: dict[str, str]
    graphs: dict[str, Graph] = field(default_factory=dict, repr=False)  # named by the parameters
    network: Graph | None = field(default=None, repr=False)  # the user's, in place of ours
    using: tuple[Request, ...] = field(default=(), repr=False)  # lemmas, which only help the search
    hints: tuple[Hint, ...] = field(default=(), repr=False)  # arguments for some of them
    proved: dict[str, bytes] = field(default_factory=dict, repr=False)  # their certificates by stem
    seconds: float | None = field(default=None, repr=False)  # that the search may use in full
    single_precision: bool = field(default=False, repr=False)  # a float32 witness is preferred
    # What checking it has worked out already: its claim, and goals that nothing has used yet.
    stated: list[Claim] = field(default_factory=list, init=False, repr=False, compare=False)
    unused: list[Goals] = field(default_factory=list, init=False, repr=False, compare=False)

    def __reduce__(self) -> tuple[object, ...]:
        """With its lemmas in a flat list, since pickle would recurse along a chain of them."""
        requests, places = [self], {id(self): 0}
        for request in requests:  # the list grows as it is read
            for lemma in request.using:
                if places.setdefault(id(lemma), len(requests)) == len(requests):
                    requests.append(lemma)
        links = ([places[id(lemma)] for lemma in request.using] for request in requests)
        own = ({"using": to, "stated": [], "unused": []} for to in links)
        return _linked, ([vars(r) | fields for r, fields in zip(requests, own, strict=True)],)

    def given(self) -> Given:
        return Given(self.parameters, self.graphs)

    def claim(self) -> Claim:
        if self.stated:
            return self.stated[0]
        return state(self.id, Given(self.parameters, self.graphs, self.network))

    def goals(self, terms: Terms | None = None) -> Goals:
        if self.unused and terms is None and not self.unused[0].claim.expanded:
            return self.unused.pop()
        with as_bad_input():
            return lowered(self.claim(), terms)

    def expanded_goals(self) -> Goals | None:
        """Its goals with no gate in them, if it is a small claim about polynomials."""
        if self.unused:
            return self.unused.pop() if self.unused[0].claim.expanded else None
        return _expanded(self.claim()) if self.id == "claim" and not self.using else None

    @property
    def stem(self) -> str:
        """A file name: readable as far as is safe, then a digest of the whole request."""
        whole = write_json([self.id, self.parameters, self.network and self.network.digest])
        simple = [
            f"{name}={text}"
            for name, text in self.parameters.items()
            if re.fullmatch("[0-9]{1,8}|all", text) and self.id not in ("error", "best")
        ]
        parts = [self.parameters["name"]] if self.id == "claim" else [self.id, *simple]
        readable = re.sub(r"[^\w.=-]", "_", "_".join(parts), flags=re.ASCII)[:_NAME_LENGTH]
        return f"{readable}_{hashlib.sha256(whole).hexdigest()[:16]}"


def _linked(states: list[dict[str, Any]]) -> Request:
    requests = [object.__new__(Request) for _ in states]
    for request, fields in zip(requests, states, strict=True):
        vars(request).update(fields, using=tuple(requests[place] for place in fields["using"]))
    return requests[0]


def lowered(
    claim: Claim, terms: Terms | None = None, charge: Callable[[int], object] = lambda _: None
) -> Goals:
    """The claim's goals, under the limit that a replay will set. `charge` is told the work."""
    size = len(claim.text) + sum(graph.length for graph in claim.networks.values())
    with metered(size), part(2 * limits.CLAIM_WORK_PER_BYTE, limits.CLAIM_WORK):
        try:
            return Goals(claim, terms)
        finally:
            charge(spent())


def _expanded(claim: Claim) -> Goals | None:
    statement = claim.conditions[0]
    if not isinstance(statement, ForAll) or not statement.binders:
        return None
    if statement.other_names <= _ON_POLYNOMIALS:
        with suppress(Rejected), metered(0), part(0, _EXPANSION_WORK):
            goals = Goals(claim.multiplied_out())
            sequents = (*goals.premises, *goals.goals)
            polys = [fact.poly for goal in sequents for fact in (*goal.hypotheses, *goal.facts)]
            numbers = [c for poly in polys for c in poly.coefficients.values()]
            is_plain = not any(poly.reads_atom or poly.degree > _LOW_DEGREE for poly in polys)
            return goals if is_plain and longest(numbers) <= _SHORT_BITS else None
    return None


def polynomial_request(text: object, name: object) -> Request | None:
    """For a short claim that has expanded goals. It is read, or given up, in milliseconds."""
    if not (isinstance(text, str) and isinstance(name, str)) or len(text) > _SHORT_TEXT:
        return None
    if _LARGE_LITERAL.search(text) or not (statement := plain_claim(text, ())):
        return None
    request = _checked("claim", {"name": name, "claim": str(statement)}, {}, None)
    request.unused.extend(filter(None, [_expanded(request.claim())]))
    return request if request.unused else None


def claim_request(
    text: object,
    networks: Mapping[str, object],
    name: str = "claim",
    using: tuple[Request, ...] = (),
    proved: Mapping[str, bytes] | None = None,
) -> Request:
    if not isinstance(text, str):
        raise BadInput(f"a claim is a string, not a {type(text).__name__}")
    if not isinstance(name, str):
        raise BadInput(f"name is what the claim is called, not a {type(name).__name__}")
    with as_bad_input(), metered(len(text)), part(limits.CLAIM_WORK_PER_BYTE):
        plain = plain_claim(text, networks)
        tokens = [] if plain else claim_tokens(typed_tokens(text), networks)
    if plain:
        request = statement_request(plain, (), networks, name, using)
    else:
        request = read_request(tokens, networks, name, using, cache(lambda n: loaded(networks[n])))
    require_used(networks, [request.parameters])
    request.proved.update(proved or {})
    return request


def read_request(
    tokens: list[Token],
    networks: Collection[str],
    name: str,
    using: tuple[Request, ...],
    load: Callable[[str], Graph],
    instances: Sequence[tuple[str, tuple[Expression, ...]]] = (),
) -> Request:
    """For a claim as the reader gives it. `load` gives a network by its name."""
    with as_bad_input():
        with metered(len(tokens)), part(4 * limits.CLAIM_WORK_PER_BYTE):
            definitions, statement = advised(parse_claim, tokens)
        needed, used = mentioned(statement, statement.expressions, definitions)
        expressions = [e for entry in (*needed, statement) for e in entry.expressions]
        require_known(expressions, own_names(tokens).union(networks), free=False)
        graphs = {label: load(label) for label in networks if label in used}
        written = with_dots(tokens, Claim((statement,), graphs, needed))
        if len(written) > len(tokens):
            definitions, statement = parse_claim(written)
    labels = {label: label for label in networks}
    return statement_request(statement, definitions, labels, name, using, load, instances)


def require_used(networks: Iterable[str], claims: Iterable[Mapping[str, str]]) -> None:
    """Or else the answer would pass for one about a network that it never read."""
    used = {n for c in claims for n in re.findall(r"(\S+) = ", c.get("networks", ""))}
    for name in networks:
        if name not in used:
            close = get_close_matches(name[:100], ["timeout", "using", "name"], 1, 3 / 4)
            advice = (
                f"the networks in use are {', '.join(sorted(used))}"
                if used
                else "no network is mentioned"
            )
            advice = f"did you mean {close[0]}?" if close and close[0] != name else advice
            raise BadInput(f"nothing uses the network {quoted(name)}; {advice}")


def statement_request(
    statement: ForAll,
    definitions: Sequence[Declaration],
    networks: Mapping[str, object],
    name: str,
    using: tuple[Request, ...],
    load: Callable[[Any], Graph] | None = None,
    instances: Sequence[tuple[str, tuple[Expression, ...]]] = (),
) -> Request:
    """Definitions and networks that the claim does not mention are left out.

    `instances` has the arguments that are given to lemmas, each after the lemma's name.
    """

    def needs(
        expressions: Sequence[Expression],
    ) -> tuple[tuple[Declaration, ...], dict[str, Graph]]:
        needed, used = mentioned(statement, expressions, definitions)
        read = [*expressions, *(e for declaration in needed for e in declaration.expressions)]
        named = {o.token.text for e in read for o in e.operations}  # the f of 0.5f is no network
        used &= named | statement.variables
        return needed, {n: (load or loaded)(value) for n, value in networks.items() if n in used}

    needed, graphs = needs(statement.expressions) if definitions or networks else ((), {})
    hints = tuple(Hint(lemma, arguments, *needs(arguments)) for lemma, arguments in instances)
    claim = Claim((statement,), graphs, needed)
    texts = {"name": name, "claim": claim.text}
    if graphs:
        texts["networks"] = "; ".join(
            f"{label} = {graphs[label].digest}" for label in sorted(graphs)
        )
    request = _checked("claim", texts, {graph.digest: graph for graph in graphs.values()}, None)
    recorded, request = request.claim(), replace(request, using=using, hints=hints)
    request.stated.append(recorded)
    is_small = sum(graph.length for graph in graphs.values()) <= _SMALL
    if not using and (expanded := _expanded(recorded)):
        request.unused.append(expanded)
        return request
    if is_small and not hints:
        with suppress(Rejected):
            if len((goals := lowered(recorded)).terms.atoms) <= _FEW_ATOMS:
                request.unused.append(goals)
            return request
    if is_small or hints:
        with as_bad_input():
            goals = lowered(claim)  # here, an error can still point at the text as it was typed
            with metered(len(claim.text)), part(limits.CLAIM_WORK_PER_BYTE, limits.CLAIM_WORK):
                for hint in hints:
                    hint.terms_in(goals)
    return request


def mentioned(
    statement: ForAll, expressions: Sequence[Expression], definitions: Sequence[Declaration]
) -> tuple[tuple[Declaration, ...], set[str]]:
    """The definitions that some expressions need, and every name that is used or bound."""
    names = {name for expression in expressions for name in expression.names}
    names |= statement.variables
    reads: dict[str, set[str]] = {}
    for definition in definitions:  # a recursion has two clauses, and may call a later one
        reads.setdefault(definition.name.text, set()).update(definition.names)
    stack = list(names)
    while stack:
        new = reads.get(stack.pop(), set()) - names
        names |= new
        stack += new
    return tuple(d for d in definitions if d.name.text in names), names


def loaded(value: object) -> Graph:
    return as_network(value).flat


def catalog_request(
    result_id: str, parameters: Mapping[str, object], network: object = None
) -> Request:
    """Fill in the defaults and refuse bad input, before anything is built."""
    from .catalog.index import find

    entry, graphs = find(result_id), dict[str, Graph]()
    for name in parameters:
        if name not in entry.defaults:
            raise BadInput(
                f"{result_id} has no parameter {quoted(name)}; it takes {', '.join(entry.defaults)}"
            )
    texts = {name: recorded_parameter(name, value, graphs) for name, value in parameters.items()}
    given = None if network is None else as_network(network)
    if entry.subject is None:
        return _checked(result_id, entry.completed(texts), graphs, given.flat if given else None)
    subject = entry.subject() if given is None else given.flat
    if given is not None and entry.subject() is not None:
        _require_small_norms(given)
    if subject is not None:
        texts["network"], graphs[subject.digest] = subject.digest, subject
    return _checked(result_id, entry.completed(texts), graphs, None)


def error_request(
    approximant: object,
    target: object,
    domain: object,
    bound: object = None,
    *,
    relative: bool = False,
    tolerance: object = None,
) -> Request:
    if relative not in (True, False):
        raise BadInput(f"relative is True or False, not {quoted(str(relative))}")
    graphs: dict[str, Graph] = {}
    sides = {"approximant": approximant, "target": target}
    numbers = {"bound": bound, "tolerance": tolerance}
    texts = {
        n: recorded_parameter(n, value, graphs) for n, value in numbers.items() if value is not None
    }
    texts["relative"] = "true" if relative else "false"
    if is_plain(approximant) and is_plain(target) and is_plain(domain, interval=True):
        with suppress(BadInput):  # the reader then has the advice
            typed = {name: str(text) for name, text in (sides | {"domain": domain}).items()}
            return _checked("error", typed | texts, graphs, None)
    texts = side_parameters(sides, graphs) | texts | {"domain": domain_parameter(domain)}
    return _checked("error", texts, graphs, None)


def best_request(
    target: object,
    domain: object,
    among: object,
    *,
    error: object = None,
    relative: bool = False,
    tolerance: object = None,
    round: object = None,
) -> Request:
    if not isinstance(among, str):
        raise BadInput(f'among is a string such as "polynomials(5)", not {quoted(repr(among))}')

    def asking(texts: dict[str, str], graphs: dict[str, Graph]) -> Request:
        with as_bad_input(), at("among"):
            texts["among"] = str(parse_class(typed_tokens(among)))
        texts |= {} if error is None else {"error": recorded_parameter("error", error, {})}
        texts |= {} if round is None else {"round": getattr(round, "__name__", str(round))}
        return _checked("best", texts, graphs, None)

    is_default = tolerance is None and isinstance(relative, bool)
    if is_default and is_plain(target) and is_plain(domain, interval=True):
        typed = {"target": str(target), "domain": str(domain), "relative": str(relative).lower()}
        with suppress(BadInput):  # the reader then has the advice
            return asking(typed, {})
    asked = error_request("0", target, domain, relative=relative, tolerance=tolerance)
    return asking({n: t for n, t in asked.parameters.items() if n != "approximant"}, asked.graphs)


def _checked(
    result_id: str, texts: dict[str, str], graphs: dict[str, Graph], network: Graph | None
) -> Request:
    with as_bad_input():
        claim, given = stated(result_id, Given(texts, graphs))
    if network is not None and claim.subject is None:
        raise BadInput(f"{result_id} is not about a network, with these parameters")
    request = Request(result_id, dict(given.parameters), dict(given.graphs), network)
    if result_id in ("claim", "error", "best"):
        request.stated.append(claim)
    return request


def _require_small_norms(network: Network) -> None:
    from .statements.rational import norm

    for name, node in zip(network.names, network.flat.nodes, strict=True):
        if norm(node) > 1:
            raise BadInput(
                f"node {name!r} has |a|_1 + |b| = {spelled_number(norm(node))}, above 1; "
                "exactnet.constructions.rescaled gives a network that meets this hypothesis"
            )
