"""Random claims: their verdicts against z3, and their printing against their reading."""

import operator
from collections import Counter
from dataclasses import fields, is_dataclass
from functools import reduce
from itertools import pairwise

import z3

import exactnet as en
from exactnet.claims.parser import parse_claim
from exactnet.claims.tokens import Token
from exactnet.kernel.errors import Rejected

from .reference import expect

RELATIONS = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{"!=": operator.ne, ">=": operator.ge, ">": operator.gt},
}
_NOISE = [*"()[],:;.^*-<=!x0e ∀≤²\n", "..", " not ", " and ", " or ", " implies ", " in ", "inf"]


def _most(a, b):
    return z3.If(a >= b, a, b)


def _number(rng):
    top, bottom = rng.randint(-4, 4), rng.choice([1, 1, 2, 3])
    return f"{top}/{bottom}", z3.RealVal(top) / bottom


def _term(rng, names, depth):
    """A text, with as few brackets as are right, and its meaning."""
    kind = rng.randrange(9) if depth else rng.randrange(2)
    if kind == 0 and names:
        return rng.choice(names)
    if kind <= 1:
        return rng.choice([*names, _number(rng)])
    (a, x), (b, y), (c, k) = (
        _term(rng, names, depth - 1),
        _term(rng, names, depth - 1),
        _number(rng),
    )
    return [
        (f"{a} + {b}", x + y),
        (f"{a} - ({b})", x - y),
        (f"{c}*({a})", k * x),
        (f"abs({a})", _most(x, -x)),
        rng.choice([(f"max({a}, {b})", _most(x, y)), (f"min({a}, {b})", -_most(-x, -y))]),
        (f"max(abs([{a}, {b}]))", _most(_most(x, -x), _most(y, -y))),
        rng.choice([(f"relu({a})", _most(x, 0)), (f"floor({a})", z3.ToReal(z3.ToInt(x)))]),
    ][kind - 2]


def _formula(rng, names, depth):
    """A text, its meaning, and how loosely it binds."""
    kind = rng.randrange(6) if depth else 0
    if kind <= 1:
        sides = [_term(rng, names, rng.randint(0, 2)) for _ in range(rng.choice([2, 2, 2, 3]))]
        if rng.random() < 0.08:
            return f"integer({sides[0][0]})", z3.IsInt(sides[0][1]), 0
        signs = rng.sample(list(RELATIONS), len(sides) - 1)
        text = sides[0][0] + "".join(
            f" {s} {b}" for s, (b, _) in zip(signs, sides[1:], strict=True)
        )
        pairs = zip(signs, pairwise(meaning for _, meaning in sides), strict=True)
        return text, z3.And([RELATIONS[sign](*pair) for sign, pair in pairs]), 0

    def part(loosest):
        text, meaning, looseness = _formula(rng, names, depth - 1)
        return f"({text})" if looseness > loosest or rng.random() < 0.1 else text, meaning

    if kind == 2:
        text, meaning = part(1)
        return f"not {text}", z3.Not(meaning), 1
    word, join = [("and", z3.And), ("or", z3.Or), ("implies", z3.Implies)][kind - 3]
    (a, p), (b, q) = part(min(kind - 1, 3)), part(kind - 1)
    return f"{a} {word} {b}", join(p, q), kind - 1


def random_claim(rng):
    """A claim, its variables, its hypotheses and its formula."""
    names, binders, hypotheses = [], [], [z3.BoolVal(True)]
    for name in "xyz"[: rng.randint(1, 3)]:
        x, low, kind = z3.Real(name), rng.randint(-3, 1), rng.randrange(6)
        high, end = rng.choice([*names, (str(low + 3), z3.RealVal(low + 3))])
        domain, facts = [
            ("R", []),
            ("Z", [z3.IsInt(x)]),
            (f"{low}..{low + 4}", [z3.IsInt(x), low <= x, x <= low + 4]),
            (f"({low},inf)", [low < x]),
            (f"[{low},{high}]", [low <= x, x <= end]),
            (f"({low},{high})", [low < x, x < end]),
        ][kind]
        names.append((name, x))
        binders.append(f"{name} in {domain}")
        hypotheses += facts
    where = ""
    if rng.random() < 0.5:
        text, meaning, _ = _formula(rng, names, 1)
        where, hypotheses = f" where {text}", [*hypotheses, meaning]
    text, meaning, _ = _formula(rng, names, rng.randint(0, 3))
    claim = f"forall {', '.join(binders)}{where}: {text}"
    return claim, [x for _, x in names], z3.And(hypotheses), meaning


def _satisfiable(*formulas):
    solver = z3.Solver()
    solver.set(timeout=3000)
    solver.add(*formulas)
    return {"sat": True, "unsat": False}.get(str(solver.check()))


def compare_with_z3(rng, count):
    tally = Counter()
    for _ in range(count):
        claim, variables, hypotheses, formula = random_claim(rng)
        result = en.prove(claim)
        tally[result.verdict] += 1
        point = result.witness or result.example
        pairs = zip(variables, point["x"], strict=True) if point else ()
        there = [x == z3.RealVal(str(value)) for x, value in pairs]
        if result.verdict == "refuted":
            expect(_satisfiable(hypotheses, z3.Not(formula), *there), claim)
        elif result.verdict == "proved":
            expect(not _satisfiable(hypotheses, z3.Not(formula)), claim)
            expect(result.reason or _satisfiable(hypotheses, *there), claim)
    return tally


def compare_exists_with_z3(rng, count):
    """Half of the formulas are put inside a choice."""
    tally = Counter()
    for _ in range(count):
        claim, _, hypotheses, formula = random_claim(rng)
        binders, _, text = claim.removeprefix("forall").partition(":")
        text = rng.choice([text, f"({text} ? 2 : 3) = 2"])
        result = en.prove(f"exists {binders}: {text}")
        tally[result.verdict] += 1
        if result.verdict != "unknown":
            expect(_satisfiable(hypotheses, formula) in (bool(result), None), claim)
    return tally


def shape(value):
    """A parsed claim, without the places of its tokens or the spelling of its numbers."""
    if isinstance(value, Token):
        return value.kind if value.kind == "number" else value.text
    if is_dataclass(value):
        return type(value), *(shape(getattr(value, field.name)) for field in fields(value))
    return tuple(map(shape, value)) if isinstance(value, tuple) else value


def _damaged(text, rng):
    at = rng.randrange(len(text))
    return text[:at] + rng.choice([*_NOISE, ""]) + text[at + rng.randrange(3) :]


def fuzz_claims(rng, count):
    tally = Counter()
    for _ in range(count):
        text = rng.choice(["", "let K = .5; let g(a, b) = [a, 4.][1]^-K; "]) + random_claim(rng)[0]
        text = reduce(_damaged, [rng] * rng.randint(0, 2), text)
        try:
            definitions, statement = parse_claim(text)
        except Rejected as error:
            expect(str(error).isprintable() and "column" in str(error), text)
            tally["rejected"] += 1
            continue
        printed = "; ".join(map(str, (*definitions, statement)))
        expect(shape(parse_claim(printed)) == shape((definitions, statement)), text)
        tally["read"] += 1
    return tally
