PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test quick lint system-packages

# `make demo PORT=9300` picks another port.
demo: .venv/.installed
	@exec $(BIN)/antfacets demo $(if $(PORT),--port $(PORT))

# All tests, with OpenSearch 3.5, and then the end-to-end tests again with 2.19.
test: .venv/.installed-dev system-packages
	$(BIN)/pytest
	$(BIN)/pytest tests/e2e --kind opensearch-2

# The tests that need no OpenSearch, browser or other program.
quick: .venv/.installed-dev
	$(BIN)/pytest --ignore tests/e2e --ignore tests/deploy

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The three programs that the tests need and conda-forge lacks. Without root, their tests say how to get them.
MISSING := $(foreach pair,chromium:chromium promtool:prometheus systemd-analyze:systemd,\
  $(if $(shell command -v $(word 1,$(subst :, ,$(pair)))),,$(word 2,$(subst :, ,$(pair)))))

system-packages:
	@if [ -n "$(strip $(MISSING))" ] && [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
	  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $(MISSING); \
	fi

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.installed
