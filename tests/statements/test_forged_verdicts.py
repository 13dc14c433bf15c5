"""A result's verdict cannot be had by leaving out what its statement asks for."""

import pytest
from handwritten import encode, proof

from exactnet.kernel.errors import Rejected
from exactnet.statements.replay import FORMAT, replay


def refused(result_id, parameters, verdict, reason, network=None, **data):
    fields = {"format": FORMAT, "id": result_id, "parameters": parameters, "verdict": verdict}
    with pytest.raises(Rejected, match=reason):
        replay(encode(fields | {"network": network, "proof": proof(**data)}))


@pytest.mark.parametrize(
    ("result_id", "parameters"),
    [
        ("rational/newman", {"r": "all"}),
        ("rational/proposition-1.5", {"layers": "1", "nodes": "1"}),
        ("floor-relu/lemma-3.1", {"N": "all", "J": "all", "variant": "paper"}),
    ],
)
def test_a_cited_theorem_is_not_refuted_by_an_empty_proof(result_id, parameters):
    refused(result_id, parameters, "refuted", "not refuted by a point")
