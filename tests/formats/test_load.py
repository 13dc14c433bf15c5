import json
import random
import sys

import pytest
from oracles import EVERY_ACTIVATION, random_graph

from exactnet.errors import BadInput
from exactnet.formats.load import load
from exactnet.kernel import limits
from exactnet.network.builder import Builder
from exactnet.network.network import Network

GRAPH = random_graph(random.Random(0), inputs=1, nodes=2)
FILE = {"format": "exactnet-network/1", "network": GRAPH.write()}
CERTIFICATE = {
    **FILE,
    "format": "exactnet-certificate/1",
    "id": "error",
    "parameters": {},
    "verdict": "proved",
    "proof": [],
}


def test_networks_survive_saving(tmp_path):
    rng = random.Random(1)
    for _ in range(10):
        network = Network.from_flat(random_graph(rng, outputs=3, activations=EVERY_ACTIVATION))
        network.save(tmp_path / "net")
        assert load(tmp_path / "net") == network


def test_names_and_long_weights_survive_saving(tmp_path):
    builder = Builder()
    flat = builder.build(builder.floor(builder.inputs[0] * "3^20000" / "2^999999")).flat
    network = Network.from_flat(flat, ["é", ("layer", (1, "2")), 7])
    network.save(str(tmp_path / "net.json"))
    loaded = load(str(tmp_path / "net.json"))
    assert (loaded, loaded.names) == (network, network.names)


def test_what_could_not_be_read_back_is_not_saved(tmp_path, monkeypatch):
    with pytest.raises(BadInput, match="cannot save the node name"):
        Network.from_flat(GRAPH, [0, 1, frozenset()]).save(tmp_path / "net.json")
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(BadInput, match="too large to save"):
        Network.from_flat(GRAPH).save(tmp_path / "net.json")
    assert not list(tmp_path.iterdir())


def test_a_certificate_gives_its_network(tmp_path):
    (tmp_path / "proof").write_text("\n" + json.dumps(CERTIFICATE), encoding="utf-8-sig")
    assert load(tmp_path / "proof").flat == GRAPH


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "is empty"),
        (json.dumps(FILE)[:-9], "not valid JSON"),
        ("[1]", "neither a network file nor a certificate"),
        ('{"format":"a","format":"a"}', "repeats a key"),
        (json.dumps({**FILE, "format": "exactnet-network/2"}), "unknown format"),
        (json.dumps({**FILE, "colour": "red"}), "unknown key"),
        (json.dumps({**FILE, "names": ["a", "b"]}), "3 different names"),
        (json.dumps({**FILE, "names": ["a", "b", "a"]}), "3 different names"),
        (json.dumps({**FILE, "names": ["a", "b", None]}), "a node name is"),
        (json.dumps({**CERTIFICATE, "network": None}), "has no network"),
    ],
)
def test_damaged_files(tmp_path, text, reason):
    (tmp_path / "net.json").write_text(text)
    with pytest.raises(BadInput, match=rf"net\.json.*{reason}"):
        load(tmp_path / "net.json")


def test_paths_that_cannot_be_read(tmp_path, monkeypatch):
    for path in (tmp_path, tmp_path / "absent.json"):
        with pytest.raises(BadInput, match="cannot read"):
            load(path)
    Network.from_flat(GRAPH).save(tmp_path / "net.json")
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(BadInput, match="limit of 10 bytes"):
        load(tmp_path / "net.json")


def test_onnx_without_its_package(tmp_path, monkeypatch):
    for name in ("model", "call", "messages"):
        monkeypatch.delitem(sys.modules, f"exactnet.formats.onnx.{name}", raising=False)
    monkeypatch.setitem(sys.modules, "onnx", None)
    (tmp_path / "net.onnx").write_bytes(b"\x08\x08")
    with pytest.raises(BadInput, match=r"exactnet\[onnx\]"):
        load(tmp_path / "net.onnx")
