PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

# `make demo PORT=9300` picks another port.
demo: .venv/.installed
	@exec $(BIN)/antfacets demo $(if $(PORT),--port $(PORT))

# All tests, with OpenSearch 3.5, and then the end-to-end tests again with 2.19.
test: .venv/.installed-dev
	$(BIN)/pytest
	$(BIN)/pytest tests/e2e --opensearch 2.19

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.installed
