"""Files saved by release 0.1.0 open for ever, with the verdicts and figures that it gave.

`results.json` holds what that release said of each file. Never regenerate these files: a failure
here means that a change has altered what a saved certificate means.
"""

import json
from pathlib import Path

import pytest

import exactnet as en

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "results.json").read_bytes())
FIELDS = ("id", "verdict", "scope", "parameters", "claimed", "measured", "witness", "worst")


def words(text):
    return set(text.split())


def ids(paper, names):
    return {f"{paper}/{name}" for name in names.split()}


WITH_COMPACT = ids(
    "floor-relu",
    """lemma-3.1 lemma-3.2 proposition-2.2 theorem-2.1 theorem-1.1 corollary-1.2 corollary-1.3
    corollary-4.2 ceiling truncation vc-dimension""",
)
WITH_DOUBLING = ids("rational", "lemma-3.5 lemma-3.6 theorem-1.1-part-1")
EITHER_VERDICT = {"error", *WITH_COMPACT, *WITH_DOUBLING} | ids(
    "rational",
    """newman newman-network theorem-1.2 corollary-1.4 lemma-3.1 lemma-3.2 lemma-3.3 lemma-3.4
    lemma-3.7""",
)
NEVER_REFUTED = ids("rational", "lemma-1.3 theorem-1.1-part-2 proposition-1.5")
NEVER_PROVED = ids("floor-relu", "equation-3-as-printed")


@pytest.mark.parametrize("name", RECORDED["certificates"])
def test_a_saved_certificate_gives_the_same_result(name):
    recorded, result = RECORDED["certificates"][name], en.verify(HERE / "format-1" / f"{name}.json")
    found = result.to_json()
    assert {key: found[key] for key in FIELDS} == {key: recorded[key] for key in FIELDS}
    assert set(result.assumes) >= set(recorded["assumes"])
    assert (result.network and result.network.flat.digest) == recorded["network"]


@pytest.mark.parametrize("name", RECORDED["networks"])
def test_a_saved_network_is_the_same_network(name, tmp_path):
    recorded, path = RECORDED["networks"][name], HERE / "networks-1" / f"{name}.json"
    network = en.load(path)
    assert network.flat.digest == recorded["digest"]
    assert [network.inputs, network.outputs] == [recorded["inputs"], recorded["outputs"]]
    assert [network.width, network.depth, network.size] == recorded["sizes"]
    for point, values in zip(recorded["points"], recorded["values"], strict=True):
        found = network(point)
        assert list(map(str, found if len(values) > 1 else [found])) == values
    network.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("folder", "key"), [("format-1", "certificates"), ("networks-1", "networks")]
)
def test_every_saved_file_is_replayed(folder, key):
    assert {path.stem for path in (HERE / folder).iterdir()} == set(RECORDED[key])


@pytest.fixture(scope="module")
def certificates():
    return [json.loads(path.read_bytes()) for path in (HERE / "format-1").iterdir()]


@pytest.mark.parametrize(
    ("verdict", "others"), [("proved", NEVER_REFUTED), ("refuted", NEVER_PROVED)]
)
def test_every_result_and_variant_is_saved_with_each_verdict(certificates, verdict, others):
    saved = [one for one in certificates if one["verdict"] == verdict]
    assert {one["id"] for one in saved} == EITHER_VERDICT | others
    for variant, wanted in [
        ("compact", WITH_COMPACT),
        ("doubling", WITH_DOUBLING),
        ("paper", WITH_COMPACT | WITH_DOUBLING),
    ]:
        assert {one["id"] for one in saved if one["parameters"].get("variant") == variant} == wanted


def test_every_form_for_all_parameters_is_saved(certificates):
    assert {one["id"] for one in certificates if "all" in one["parameters"].values()} == (
        ids("floor-relu", "lemma-3.1 lemma-3.2") | ids("rational", "newman theorem-1.2")
    )


@pytest.mark.parametrize("verdict", ["proved", "refuted"])
def test_every_function_operator_and_activation_is_saved_with_each_verdict(certificates, verdict):
    saved = [one for one in certificates if one["verdict"] == verdict and one["id"] == "error"]
    texts = " ".join(one["parameters"]["approximant"] for one in saved)
    functions = words("abs relu min max floor sqrt exp log sin cos tanh erf")
    spellings = {f"{name}(" for name in functions} | words("pi e* + - * / ^ **")
    assert {spelling for spelling in spellings if spelling not in texts} == set()
    nodes = [node for one in saved if one["network"] for node in one["network"]["nodes"]]
    assert {node[0] for node in nodes} == words("identity relu floor ceil trunc rational product")


def test_every_rule_is_saved(certificates):
    lemmas = [lemma for one in certificates for lemma in one["proof"]["lemmas"]]
    steps = [step for lemma in lemmas for step in lemma.get("steps", [])]
    moves = [move for lemma in lemmas for move in lemma.get("cover", [])]
    assert {step[0] for step in steps} == words(
        "combine square squeeze round gate unfold use rewrite split"
    )
    assert {step[1] for step in steps if step[0] == "combine"} == words(">= > = integer")
    assert {step[1] for step in steps if step[0] == "gate"} == words("relu floor inverse")
    assert {move[0] for move in moves} == words("cut each divide branch slope run sign enclose")
    assert {len(why) for move in moves if move[0] == "sign" for why in move[1]} == {1, 3}
    assert {row[0] for one in certificates for row in one["proof"]["terms"]} == words(
        "node relu floor product polynomial inverse root log exp sin cos erf pi bits"
    )


def test_every_kind_of_data_is_saved(certificates):
    data = [one["proof"]["data"] for one in certificates]
    assert {key for one in data for key in one} == words(
        """error fails x pole target_zero l1 nearest_pole moduli steps peak peaks constant
        lipschitz expand curvature"""
    )
    assert {len(one["error"]) for one in data if "error" in one} == {1, 2, 3}  # upper, x, from
    assert {one["expand"] for one in data if "expand" in one} == {0, 1}
    moduli = [modulus for one in data for modulus in one.get("moduli", [])]
    assert {modulus["upper"][0] for modulus in moduli} == words("range lipschitz increment")
    blocks = [block for one in data for steps in one.get("steps", []) for block in steps["blocks"]]
    assert {block[0] for block in blocks} == words("halve linear cover")
