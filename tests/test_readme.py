"""The README's first screen is true."""

import re
from pathlib import Path

import exactnet as en
from exactnet.coq.export import export

README = (Path(__file__).parent.parent / "README.md").read_text()


def test_its_file_of_claims_is_proved_and_its_first_claim_is_exported(tmp_path):
    path = tmp_path / "square.claims"
    path.write_text(re.search(r"^```text\n(# square\.claims.*?)^```", README, re.S | re.M)[1])
    results = en.prove_file(path)
    assert [(r.verdict, r.scope) for r in results.values()] == [("proved", "all-parameters")] * 3
    error = results["error"]
    assert "Theorem holds : claim." in export(error.finding, error.certificate)
