"""Every cited theorem and every catalogue result names its Coq statement. This needs no Coq."""

import pkgutil
import re
import tomllib
from importlib import import_module

from coq.internals import CATALOG, theorems
from coq.session import PROOFS, statement_names

COVERAGE = tomllib.loads((PROOFS.parents[1] / "exactnet/statements/coq.toml").read_text())
ENTRIES = [*COVERAGE["theorems"].values(), *COVERAGE["results"].values()]


def test_every_cited_theorem_has_an_entry():
    files = pkgutil.iter_modules(theorems.__path__, f"{theorems.__name__}.")
    modules = [import_module(file.name) for file in files]
    names = {module.NAME for module in modules if hasattr(module, "NAME")}
    assert set(COVERAGE["theorems"]) == names


def test_every_catalogue_result_has_an_entry():
    assert set(COVERAGE["results"]) == set(CATALOG)


def test_the_entries_name_exactly_the_statements():
    for entry in ENTRIES:
        assert set(entry) == {"coq", "covers"}
        assert entry["coq"] and entry["covers"].endswith(".")
    assert {name for entry in ENTRIES for name in entry["coq"]} == set(statement_names())


def test_no_proof_is_left_open():
    """`make coq` audits the final statements. This covers the lemmas that only the ties use too."""
    gap = re.compile(r"\b(Admitted|admit|Axioms?|Conjecture|Parameters?|Unset)\b")
    files = sorted(PROOFS.rglob("*.v"))
    assert files
    assert [file.name for file in files if gap.search(file.read_text())] == []
