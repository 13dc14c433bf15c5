"""Certificates of format 2 open for ever, with the verdicts and figures in `results-2.json`.

Add a file for each new rule. Never regenerate one: a failure here means that a change has altered
what a saved certificate means.
"""

import json
from pathlib import Path

import pytest

import exactnet as en
from exactnet.kernel.functions import FUNCTIONS
from exactnet.kernel.gates import GATES, OPAQUE
from exactnet.kernel.rules import cover, laws, steps

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "results-2.json").read_bytes())
SAVED = {path.stem: path for path in sorted((HERE / "format-2").iterdir())}


@pytest.mark.parametrize("name", SAVED | RECORDED)
def test_a_saved_certificate_gives_the_same_result(name):
    found = en.verify(SAVED[name]).to_json()
    assert {key: found[key] for key in RECORDED[name]} == RECORDED[name]


def test_every_rule_gate_and_function_is_saved():
    text = "".join(path.read_text() for path in SAVED.values())
    names = {*steps._RULES, *cover._MOVES, *laws.LAWS, *GATES} - {
        "recur",
        "evaluate",
        *OPAQUE,
    }  # of format 3
    tags = [f'["{name}"' for name in sorted(names)]
    keys = "tree example vacuous fails pole target_zero unbounded frames l1 nearest_pole at limits"
    assert [word for word in (*tags, *(f'"{k}":' for k in keys.split())) if word not in text] == []
    assert [
        name for name in FUNCTIONS.keys() - {"step"} if f"claim_function_{name}" not in SAVED
    ] == []


def test_every_synonym_is_saved():
    synonyms = """ln fabs fmin fmax clip arcsin arccos arctan arcsinh arccosh arctanh sgn signum
        rint nearbyint expit"""
    text = RECORDED["claim_synonyms"]["statement"]
    assert [name for name in synonyms.split() if f" {name}(" not in text] == []
