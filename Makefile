PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint coq

run: .venv/run-ready
	$(BIN)/exactnet check

test: .venv/test-ready
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

coq: .venv/test-ready
	$(MAKE) -j 2 -C proofs/coq
	$(BIN)/pytest -n 2 --dist loadfile tests/coq/tie_*.py tests/coq/export_*.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/run-ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test-ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/run-ready
