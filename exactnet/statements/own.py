"""Users' own claims: one in the claim language, or how far an approximant is from a target."""

import re

from gmpy2 import mpq

from ..claims.claim import TIGHT, Claim, Subject, SupError
from ..claims.expression import Expression, number
from ..claims.parser import parse_claim, parse_declaration, parse_domain, parse_expression
from ..claims.quantifiers import constant_intervals
from ..claims.syntax import Definition
from ..claims.tokens import NAME
from ..claims.wording import spelled_number
from ..claims.words import RESERVED
from ..kernel.errors import at, quoted, require
from ..kernel.evaluation import evaluate
from .given import Given, at_inputs, input_names

CLAIM_NAME = r"\w[\w.-]{0,99}"  # with no slash, it cannot pass for a result of the catalogue


def claim(given: Given) -> Claim:
    """What is checked is read from the very text that is shown."""
    name = given.text("name")
    require(re.fullmatch(CLAIM_NAME, name), f"{quoted(name)} cannot name a claim")
    networks = {}
    for item in given.items("networks") if "networks" in given else ():
        label, _, digest = (part.strip() for part in item.partition("="))
        is_new = re.fullmatch(NAME, label) and label not in networks
        require(is_new, f"{quoted(label)} cannot name a network here")
        networks[label] = given.graph(digest)

    def read(text: str) -> Claim:
        definitions, statement = parse_claim(text)
        factors = (factor for binder in statement.binders for factor in binder.factors)
        is_counted = given.version >= 3 and any(f.is_range and not f.high for f in factors)
        scope = "all-parameters" if is_counted and not statement.exists else "instance"
        return Claim((statement,), networks, definitions, scope=scope)

    found = read(given.text("claim"))
    if found.text != given.parameters["claim"]:
        given.parameters["claim"] = found.text
        found = read(found.text)
        require(found.text == given.parameters["claim"], "the claim does not print as it reads")
    return found


def error(given: Given) -> Claim:
    text = given.text("domain")
    with given.reading("domain") as goals:
        domain = parse_domain(text)
        dimension, *others = (len(constant_intervals(goals.interpreter, p)) for p in domain.parts)
        require(set(others) <= {dimension}, "U joins whole boxes, which need the same dimension")
    with at("definitions"):
        texts = given.items("definitions") if "definitions" in given else []
        definitions = tuple(map(parse_declaration, texts))
    require(all(isinstance(d, Definition) for d in definitions), "a definition starts with let")
    defined = {definition.name.text for definition in definitions}
    approximants, targets = given.parsed("approximant"), given.parsed("target")
    names = _variables([*approximants, *targets], dimension, defined)
    require(defined.isdisjoint([*names, "x1"]), "a definition has the name of a variable")
    relative = given.choice("relative", "false", "true") == "true"
    tolerance = given.number("tolerance") if "tolerance" in given else TIGHT
    require(mpq(1, 10**100) <= tolerance <= 1, "tolerance must be from 1e-100 to 1")
    sides = at_inputs(approximants, names), at_inputs(targets, names)
    with at("limits"):
        limits = tuple(map(parse_expression, given.items("limits"))) if "limits" in given else ()
    written = [*sides[0], *sides[1], *(d.body for d in definitions if isinstance(d, Definition))]
    is_vector = any(o.kind == "vector" for e in written for o in e.operations) or any(
        len(graph.outputs) > 1 for graph in given.graphs.values()
    )
    rest = _bound(given), relative, tolerance, limits, is_vector, frozenset(defined)
    condition = SupError(names, domain, sides[0], sides[1], *rest)
    graph = given.graphs.get(given.parameters["approximant"])
    return Claim((condition,), given.graphs, definitions, subject=Subject(graph) if graph else None)


def _bound(given: Given) -> Expression | None:
    if "bound" not in given:
        return None
    bound = given.constant("bound")
    require(evaluate(given.terms, bound).low >= 0, "bound cannot be negative")
    if bound.is_constant:
        return number(bound.constant, spelled_number(bound.constant))
    return parse_expression(given.parameters["bound"])


def _variables(items: list[Expression | str], dimension: int, defined: set[str]) -> tuple[str, ...]:
    """x1, x2, ... are the coordinates by number. Any other names go in alphabetical order."""
    expressions = [item for item in items if not isinstance(item, str)]
    used = {o.token.text for e in expressions for o in e.operations if o.kind == "name"}
    used -= RESERVED.union(defined, *(expression.bound_names for expression in expressions))
    if used <= {*input_names(dimension), "x1"}:
        return input_names(dimension)
    names = tuple(sorted(used, key=_alphabetical))
    slips = [f"write {name.lower()} for {name}" for name in names if name.lower() in RESERVED]
    advice = "give each variable an interval, or a value in its place"
    advice = "name them x1, x2, ..." if len(names) < dimension else [*slips, advice][0]
    require(
        len(names) == dimension,
        f"the domain has {dimension} interval(s), but the variables are "
        f"{', '.join(names[:12])}; {advice}",
    )
    return names


def _alphabetical(name: str) -> tuple[str, str]:
    """x2 comes before x10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name.lower()), name
