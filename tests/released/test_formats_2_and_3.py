"""Certificates of formats 2 and 3 open for ever, with the results in `results-N.json`.

Add a file for each new rule. Never regenerate one: a failure here means that a change has altered
what a saved certificate means.
"""

import json
from pathlib import Path

import pytest

import exactnet as en
from exactnet.kernel.functions import FUNCTIONS
from exactnet.kernel.gates import GATES
from exactnet.kernel.rules import cover, laws, steps

HERE = Path(__file__).parent
RECORDED = {
    f"{version}/{name}": result
    for version in "23"
    for name, result in json.loads((HERE / f"results-{version}.json").read_bytes()).items()
}
SAVED = {f"{path.parent.name[-1]}/{path.stem}": path for path in sorted(HERE.glob("format-[23]/*"))}


@pytest.mark.parametrize("name", SAVED | RECORDED)
def test_a_saved_certificate_gives_the_same_result(name):
    found = en.verify(SAVED[name]).to_json()
    assert {key: found[key] for key in RECORDED[name]} == RECORDED[name]


def test_every_rule_gate_and_function_is_saved():
    text = "".join(path.read_text() for path in SAVED.values())
    names = {*steps._RULES, *cover._MOVES, *laws.LAWS, *GATES, "recursion"}
    tags = [f'["{name}"' for name in sorted(names)]
    keys = "tree example vacuous fails pole target_zero unbounded frames l1 nearest_pole at limits"
    keys += " measure instance expanded"
    assert [word for word in (*tags, *(f'"{k}":' for k in keys.split())) if word not in text] == []
    saved = {name.split("/")[1] for name in SAVED}
    assert [name for name in FUNCTIONS if f"claim_function_{name}" not in saved] == []


def test_every_synonym_is_saved():
    synonyms = """ln fabs fmin fmax clip arcsin arccos arctan arcsinh arccosh arctanh sgn signum
        rint nearbyint expit"""
    text = RECORDED["2/claim_synonyms"]["statement"]
    assert [name for name in synonyms.split() if f" {name}(" not in text] == []
