"""A result's verdict cannot be had by leaving out what its statement asks for."""

import pytest
from gmpy2 import mpq
from handwritten import encode, proof

from exactnet.claims.syntax import ForAll
from exactnet.kernel.errors import Rejected
from exactnet.kernel.graph import INPUT, Graph, Node
from exactnet.statements.replay import FORMAT, replay

ONE = mpq(1)


def certificate(result_id, parameters, verdict="proved", network=None, **data):
    fields = {"format": FORMAT, "id": result_id, "parameters": parameters, "verdict": verdict}
    return fields | {"network": network and network.write(), "proof": proof(**data)}


def refused(document, reason):
    with pytest.raises(Rejected, match=reason):
        replay(encode(document))


def node(activation, *parents):
    return Node(activation, mpq(0), tuple((parent, ONE) for parent in parents))


RELU = Graph(1, (INPUT, node("relu", 0)), (1,))


@pytest.mark.parametrize(
    ("result_id", "parameters"),
    [
        ("rational/newman", {"r": "all"}),
        ("rational/proposition-1.5", {"layers": "1", "nodes": "1"}),
        ("floor-relu/lemma-3.1", {"N": "all", "J": "all", "variant": "paper"}),
    ],
)
def test_a_cited_theorem_is_not_refuted_by_an_empty_proof(result_id, parameters):
    refused(certificate(result_id, parameters, "refuted"), "not refuted by a point")


@pytest.mark.parametrize(
    ("name", "inputs", "parameters"),
    [
        ("lemma-3.1", 2, {"J": "1"}),
        ("theorem-2.1", 1, {"L": "1", "d": "1", "f": "x", "normalisation": "paper"}),
    ],
)
def test_a_skip_connection_cannot_save_width(name, inputs, parameters):
    nodes = (INPUT,) * inputs + (node("relu", 0), node("relu", 0, inputs))
    network, shared = Graph(inputs, nodes, (inputs + 1,)), {"N": "1", "variant": "paper"}
    refused(
        certificate(f"floor-relu/{name}", shared | parameters, network=network), "skips a layer"
    )


def test_a_denominator_that_is_negative_does_not_give_a_positive_one():
    def replacing(sign):
        """A ReLU that is never on, by 0/sign."""
        off = Node("relu", -ONE, ())
        zero = off._replace(activation="rational", numerator=(mpq(0),), denominator=(sign,))
        source, network = (Graph(1, (INPUT, last), (1,)) for last in (off, zero))
        parameters = {"eps": "1", "network": source.digest}
        data = {"graphs": [source.write()], "error": {"upper": "0"}, "expand": 0}
        return certificate("rational/theorem-1.1-part-2", parameters, network=network, **data)

    assert replay(encode(replacing(ONE))).verdict == "proved"
    refused(replacing(-ONE), "no lemma proves that every denominator is positive")


def test_a_rival_with_a_root_of_a_negative_number_is_not_measured():
    parameters = {"k": "4", "g": "x + 0*sqrt(x - 5)"}
    refused(certificate("rational/theorem-1.2", parameters, network=RELU), "g is not defined")


@pytest.mark.parametrize("labels", [("f", "f"), ("f", "g is positive")])
def test_each_network_has_one_plain_name(labels):
    networks = "; ".join(f"{label} = {RELU.digest}" for label in labels)
    parameters = {"name": "mine", "claim": "f(1) = 1", "networks": networks}
    refused(certificate("claim", parameters, graphs=[RELU.write()]), "cannot name a network")


def test_a_printer_that_changes_a_claim_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(ForAll, "__str__", lambda self: f"{self.formula} + 1")
    refused(certificate("claim", {"name": "mine", "claim": "0 < 1"}), "does not print as it reads")


def test_a_format_that_is_not_a_name_is_refused_cleanly():
    refused(certificate("claim", {}) | {"format": [FORMAT]}, "not a certificate")
