"""Random recursions and families, judged by unrolling them in Python's fractions."""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import floor
from pathlib import Path
from tempfile import TemporaryDirectory

import exactnet as en

from .reference import expect

_NUMBERS = [Fraction(n, d) for n in (-3, -1, 1, 2, 3) for d in (1, 2, 4)]


def _expression(rng, leaves, depth, is_network):
    """Its text, and its value as a function of the names' values. A divisor of 0 raises."""
    if not depth:
        return rng.choice(leaves)
    (s, f), (t, g) = (_expression(rng, leaves, rng.randrange(depth), is_network) for _ in "ab")
    c = rng.choice(_NUMBERS)
    kinds = [
        (f"({s} + {t})", lambda v: f(v) + g(v)),
        (f"({c}*{s} - {t})", lambda v: c * f(v) - g(v)),
        (f"({s} + {c})", lambda v: f(v) + c),
        (f"relu({s} - {c})", lambda v: max(f(v) - c, 0)),
        (f"relu({s} - m)", lambda v: max(f(v) - v["m"], 0)),
        (f"floor({c}*{s})", lambda v: Fraction(floor(c * f(v)))),
        (f"min({s}, {t})", lambda v: min(f(v), g(v))),
        (f"abs({s})", lambda v: abs(f(v))),
        (f"({s}/2^m)", lambda v: f(v) / Fraction(2) ** v["m"]),
        (f"({s}/(m + 1))", lambda v: f(v) / Fraction(v["m"] + 1)),
    ]
    if not is_network:
        kinds += [
            (f"({s}*clamp({t}, -2, 2))", lambda v: f(v) * min(max(g(v), -2), 2)),
            (f"(1/({s} - {c}))", lambda v: 1 / Fraction(f(v) - c)),
            (f"((-1)^m*{s})", lambda v: (-1) ** v["m"] * f(v)),
        ]
    return rng.choice(kinds)


def _recursion(rng, name, earlier, is_network):
    """The definition of name(m, x), and its value. It may call the earlier ones."""

    def expression(*more, depth=2):
        calls = [(f"{n}(m, x)", lambda v, f=f: f(v["m"], v["x"])) for n, f in earlier.items()]
        leaves = [("x", lambda v: v["x"]), *more, *more, *(calls if rng.random() < 0.6 else ())]
        return _expression(rng, leaves, rng.randint(1, depth), is_network)

    kind, (s, f) = rng.choice(["state", "state", "tail", "sum", "max", "plain"]), expression()
    if kind == "plain":
        if earlier and rng.random() < 0.5:  # one after another
            inner, g = rng.choice(list(earlier.items()))
            return f"let {name}(m, x) = {inner}(m, {s})", lambda m, x: g(m, f({"m": m, "x": x}))
        return f"let {name}(m, x) = {s}", lambda m, x: f({"m": m, "x": x})
    if kind in ("sum", "max"):
        low, total = rng.randint(0, 1) if kind == "sum" else 0, sum if kind == "sum" else max
        text = f"let {name}_(m, x) = {s}; let {name}(m, x) = {kind}(k in {low}..m: {name}_(k, x))"
        return text, lambda m, x: total(f({"m": k, "x": x}) for k in range(low, m + 1))
    if kind == "tail":
        step, g = f"{name}(m, {s})", lambda v: value(v["m"], f(v))
    else:
        step, g = expression((f"{name}(m, x)", lambda v: value(v["m"], v["x"])), depth=3)
    base, h = rng.choice([("x", lambda x: x), ("1", lambda _: 1), ("relu(x)", lambda x: max(x, 0))])

    @cache
    def value(m, x):
        return Fraction(g({"m": m - 1, "x": x}) if m else h(x))

    return f"let {name}(0, x) = {base}; let {name}(m+1, x) = {step}", value


def random_definitions(rng, is_network=False):
    """Definitions that end with f(m, x), and its value."""
    texts, values = [], {}
    for name in ["g", "h", "f"][rng.randint(0, 2) :]:
        text, values[name] = _recursion(rng, name, dict(values), is_network)
        texts.append(text)
    return "; ".join(texts), values["f"]


def _value(f, m, x):
    try:
        return Fraction(f(m, x))
    except ZeroDivisionError:
        return None


def unrolled_recursions(rng, count):
    """At a constant counter a call has the oracle's value, or is undefined where that is."""
    tally = Counter()
    for _ in range(count):
        (text, f), m, x = random_definitions(rng), rng.randint(0, 5), rng.choice(_NUMBERS)
        value = _value(f, m, x)
        claim = (
            f"{text}; f({m}, {x}) = {value}" if value is not None else f"{text}; 0*f({m}, {x}) = 0"
        )
        expect(en.prove(claim).verdict == ("refuted" if value is None else "proved"), claim)
        tally["undefined" if value is None else "equal"] += 1
    return tally


def claims_on_recursions(rng, count):
    """Each bound is read off the first few members, so it often fails for a later one."""
    tally, points = Counter(), [Fraction(n, 12) for n in range(13)]
    for _ in range(count):
        text, f = random_definitions(rng)
        early = [_value(f, m, x) or 0 for m in range(rng.randint(1, 5)) for x in points]
        bound = max(early) + rng.choice([0, 0, 1])
        claim = f"{text}; forall m in 0..inf, x in [0,1]: f(m, x) <= {bound}"
        result = en.prove(claim, timeout=5)
        tally[result.verdict] += 1
        if result.verdict == "proved":
            values = [_value(f, m, x) for m in range(9) for x in points]
            expect(None not in values and max(values) <= bound, claim)
        elif result.verdict == "refuted" and "x" in result.witness:
            m, x = (Fraction(str(number)) for number in result.witness["x"])
            value = _value(f, int(m), x)
            expect(m == int(m) >= 0 <= x <= 1 and (value is None or value > bound), claim)
    return tally


def built_families(rng, count):
    """A member is layered, has the oracle's values, and is no larger than is proved of it."""
    tally = Counter()
    for _ in range(count):
        (text, f), m = random_definitions(rng, is_network=True), rng.randint(0, 4)
        text += "; network F(m)(x) = f(m, x)"
        with TemporaryDirectory() as folder:
            path = Path(folder, "family.claims")
            path.write_text(text.replace("; ", "\n"))
            try:
                network = en.family(path, "F")(m=m)
            except en.BadInput as error:
                expect("inner loop" in str(error), f"{text}: {error}")
                tally["refused"] += 1
                continue
        network.flat.require_layered()
        expect(all(network(x) == f(m, x) for x in rng.sample(_NUMBERS, 4)), text)
        for size in ("width", "depth", "size"):
            measured = getattr(network, size)
            expect(not en.prove(f"{text}; {size}(F({m})) < {measured}"), f"{text}: {size} at {m}")
            is_exact = en.prove(f"{text}; {size}(F({m})) <= {measured}")
            tally[f"{size} {'exact' if is_exact else 'above'}"] += 1
    return tally
