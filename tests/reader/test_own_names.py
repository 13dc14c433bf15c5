"""A user's own name wins over every other spelling, or else the text is refused."""

from random import Random

import pytest

import exactnet as en
from exactnet.claims.words import BUILT_IN, RESERVED, YIELDING
from exactnet.reader import foreign

NEGATION = en.Network.from_layers([([[-1]], None)])
FOREIGN = [
    *(f"{name}{suffix}" for name in ("exp", "sin", "fabs", "round", "atan2") for suffix in "fl"),
    *foreign._CONSTANTS,
    *foreign._WORDS,
    *foreign._FUNCTIONS,
    *foreign._FORMULAS,
]
WORDS = """exists exist layered sup integral sequence network polynomials if else for all there such
    return const float double np std F R Z U X x1 N using claim µ x₁ θ' b L"""
NAMES = sorted({*BUILT_IN, *RESERVED, *FOREIGN, *WORDS.split()})
CLAIMS = {
    "forall {u} in [0,1]: {f}({u}) + {u} = 0": "proved",
    "forall {u} in [1/2,1]: {f}({u}) >= 0": "refuted",
    "forall {u} > 0, {v} > 0: {f}({u}*{v}) < 0": "proved",
    "forall {u} > 0, {v} > 0: {v} > 1/1000 + 0*{f}({u})": "refuted",
    "forall {u}, {v} in [0,1/2], {f}({u}) + {v} > 1/4": "refuted",
    "let {v}({u}) = 7 - {u}; {v}(2) + {f}(1) = 4": "proved",
    "let {v} = 7; let {u}(t) = {f}(t)*{v}; iterate({u}, 2)(1) = 49": "proved",
    "sum({u} in 1..3: {u}*{f}(1)) = -6 and depth({f}) = 0": "proved",
    "exists {u} in [-2,-1]: ({u} < 0 ? {f}({u}) : 0) = 3/2": "proved",
}


def verdict(template, **names):
    networks = {names["f"]: NEGATION} if names["f"] != "using" else {}
    try:
        return en.prove(template.format(**names), **networks).verdict
    except en.BadInput:
        return "refused"


@pytest.mark.parametrize("role", ["f", "u", "v"])
def test_renaming_keeps_the_verdict_or_is_refused(role):
    rng, plain = Random(role), {"f": "net", "u": "first", "v": "second"}
    templates = [template for template in CLAIMS if f"{{{role}}}" in template]
    for name in NAMES:
        for template in rng.sample(templates, 3):
            found = verdict(template, **plain | {role: name})
            assert found in (CLAIMS[template], "refused"), (template, name)


def test_renaming_everything_at_once():
    rng, read = Random(0), 0
    for _ in range(150):
        template, names = rng.choice(list(CLAIMS)), rng.sample(sorted({*NAMES} - RESERVED), 3)
        found = verdict(template, **dict(zip("fuv", names, strict=True)))
        assert found in (CLAIMS[template], "refused"), (template, names)
        read += found != "refused"
    assert read > 100


@pytest.mark.parametrize(
    "name", [*sorted(YIELDING), "expf", "M_PI", "oo", "AND", "layered", "power"]
)
def test_these_names_are_not_merely_refused(name):
    template = "let {v}(t) = 7 - t; forall {u} in [0,1]: {v}({u}) = 7 + {f}({u})"
    for role in "fuv":
        assert verdict(template, **{"f": "net", "u": "a", "v": "g", role: name}) == "proved"


def test_a_network_called_expf_is_that_network(tmp_path):
    claim = "forall x in [0,1]: abs(expf(x) - exp(x)) <= 1e-30"
    assert en.prove(claim).verdict == "proved"
    assert en.prove(claim, expf=NEGATION).verdict == "refuted"
    NEGATION.save(tmp_path / "net.json")
    (tmp_path / "a.claims").write_text(f'claim early: {claim}\nnetwork expf = "net.json"')
    assert en.prove_file(tmp_path / "a.claims")["early"].verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("let gelu(t) = t; forall x in R: F.gelu(x) = x", "would be read as your own gelu"),
        ("let a(t) = step(t); let step(t) = 5; a(1) = 1", "unknown name 'step'"),
        ("forall step in [0,1]: step(step) = 1", "step is not a function"),
        ("forall x > 0, e > 0: e > 2", "e is a constant, so this is ambiguous"),
        ("forall x > 0, M_E > x: M_E > 2", "M_E is a constant, so this is ambiguous"),
    ],
)
def test_no_name_has_two_meanings(claim, message):
    with pytest.raises(en.BadInput, match=message):
        en.prove(claim)


def test_a_file_cannot_use_a_word_before_it_defines_it(tmp_path):
    (tmp_path / "a.claims").write_text("claim early: step(1) = 1\nlet step(t) = 5")
    with pytest.raises(
        en.BadInput, match="line 1, column 14: step is used before the file defines"
    ):
        en.prove_file(tmp_path / "a.claims")


@pytest.mark.parametrize("name", ["M_PI", "e", "sum", "exp", "step", "x1", "oo", "float"])
def test_an_assigned_name_has_the_assigned_value(name):
    result = en.error(f"{name} = 7*x; {name} + 1", "7*x", "[0,1]")
    assert tuple(result.measured["sup_error"]) == (1, 1)
