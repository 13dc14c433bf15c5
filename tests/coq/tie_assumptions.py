"""Every statement has a proof that rests on the standard library's axioms alone."""

import re

import pytest
from coq.session import CoqError, Session, statement_names

# The first three build the real numbers. The last is the excluded middle.
STANDARD = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
    "Classical_Prop.classic",
}


def assumptions(coq: Session, proofs: list[str]) -> set[str]:
    """Each entry starts a line. One report covers all the proofs, since a report is slow."""
    coq.run(f"Definition audited := ({', '.join(proofs)})")
    heading, *lines = coq.run("Print Assumptions audited").strip().splitlines()
    assert heading == "Axioms:"
    names = [line.split()[0] for line in lines if re.match(r"\S", line)]
    return {".".join(coq.run(f"Locate {name}").split()[1].split(".")[-2:]) for name in names}


@pytest.fixture
def fresh():
    session = Session()
    yield session
    session.close()


def test_every_statement_is_proved_from_the_standard_axioms(fresh):
    proofs = [f"({name}_holds : Exactnet.Statements.{name})" for name in statement_names()]
    assert assumptions(fresh, proofs) == STANDARD


def test_an_admitted_lemma_is_noticed(fresh):
    fresh.run("Lemma gap : 0 < 1")
    fresh.run("Admitted")
    assert assumptions(fresh, ["gap"]) - STANDARD == {"Top.gap"}


def test_a_proof_of_another_statement_is_refused(coq):
    with pytest.raises(CoqError, match="expected to have type"):
        coq.run("Check (floor_relu_ceiling_holds : Exactnet.Statements.floor_relu_theorem_2_1)")
