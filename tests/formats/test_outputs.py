"""Only a file that we wrote is replaced, and no earlier answer outlasts a failed run."""

from pathlib import Path

import networkx as nx
import onnx
import pytest
from onnx_models import model, node

import exactnet as en
from exactnet.outputs import Kind, Seal, reserved, write

TENT, TEETH = en.constructions.sawtooth(1), en.constructions.sawtooth(2)
SEAL = Seal("test", "% {}")
TEXT = Kind("text", SEAL.is_on)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_kept(path, save):
    before = Path(path).read_bytes()
    with pytest.raises(en.BadInput, match="is in the way"):
        save(path)
    assert Path(path).read_bytes() == before
    save(path, overwrite=True)
    assert Path(path).read_bytes() != before


@pytest.mark.parametrize("name", ["n.json", "n.onnx", "n.graphml", "n.dot", "n"])
def test_a_saved_network_replaces_only_an_empty_file_or_another(name):
    Path(name).touch()
    TENT.save(name)
    first = Path(name).read_bytes()
    TEETH.save(name)
    assert Path(name).read_bytes() != first
    Path(name).write_text("my notes")
    assert_kept(name, TENT.save)


def test_a_model_is_not_replaced_by_our_reading_of_it():
    onnx.save(model(node("Relu"), {"x": [1]}), "n.onnx")
    assert_kept("n.onnx", en.load("n.onnx").save)


def test_an_export_that_was_edited_stays():
    for name in ("n.onnx", "n.graphml", "n.dot"):
        TENT.save(name)
    edited = onnx.load("n.onnx")
    edited.graph.node[0].name = "mine"
    onnx.save(edited, "n.onnx")
    graph = nx.read_graphml("n.graphml")
    nx.set_node_attributes(graph, "red", "colour")
    nx.write_graphml(graph, "n.graphml")
    Path("n.dot").write_text(Path("n.dot").read_text().replace('"];', '", color=red];'))
    for name in ("n.onnx", "n.graphml", "n.dot"):
        assert_kept(name, TEETH.save)


def test_certificates_and_networks_do_not_replace_each_other():
    result = en.prove("1 < 2")
    en.prove("1 < 3").save("c.json")
    result.save("c.json")
    assert_kept("c.json", TENT.save)
    assert_kept("c.json", result.save)


def test_a_file_with_a_certificates_name_is_set_aside():
    en.sweep("rational/newman", "out", r=5)
    (path,) = Path("out").iterdir()
    for notes in ("first", "second"):
        path.write_text(notes)
        en.sweep("rational/newman", "out", r=5)
    assert en.verify(path)
    assert [kept.read_text() for kept in sorted(Path("out").glob("*.kept"))] == ["first", "second"]


def test_an_earlier_answer_does_not_outlast_a_failure():
    write("a.tex", SEAL.added_to(b"old\n"), TEXT)
    with pytest.raises(KeyboardInterrupt), reserved("a.tex", TEXT):
        assert Path("a.tex").read_bytes() == b""
        raise KeyboardInterrupt
    assert not Path("a.tex").exists()


def test_a_new_answer_keeps_the_files_permissions():
    write("a.tex", SEAL.added_to(b"old\n"), TEXT)
    Path("a.tex").chmod(0o600)
    with reserved("a.tex", TEXT):
        write("a.tex", SEAL.added_to(b"new\n"), TEXT)
    assert Path("a.tex").read_text().startswith("new") and Path("a.tex").stat().st_mode & 0o77 == 0


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("edited", "in the way"),
        ("link", "is an input"),
        (".", "give a file"),
        ("a/b", "give a file"),
    ],
)
def test_a_path_that_will_not_do_is_refused_before_the_work(name, reason):
    write("input", SEAL.added_to(b"text\n"), TEXT)
    Path("edited").write_bytes(b"more " + Path("input").read_bytes())
    Path("link").symlink_to("input")
    with pytest.raises(en.BadInput, match=reason), reserved(name, TEXT, ["input"]):
        pytest.fail("the work began")
    assert SEAL.is_on(Path("input").read_bytes()) and Path("edited").stat().st_size
