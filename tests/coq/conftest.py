"""`make coq` names the tie_*.py files, which need Coq. `make test` collects only test_*.py."""

import pytest
from coq.session import Session

collect_ignore_glob = ["tie_*.py"]


@pytest.fixture(scope="session")
def coq():
    session = Session()
    yield session
    session.close()


@pytest.fixture
def reader(coq):
    from coq.reader import Reader

    return Reader(coq)
