PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-secured quick lint system-packages

# `make demo PORT=9300` picks another port.
demo: .venv/.installed
	@exec $(BIN)/antfacets demo $(if $(PORT),--port $(PORT))

# Every test on OpenSearch 3.5. Then the other clusters, one at a time, each with the tests that can differ there.
test: .venv/.installed-dev system-packages
	$(BIN)/pytest --ignore tests/secured
	$(MAKE) --jobs=1 test-secured $(OTHER_CLUSTERS:%=test-%)

OTHER_CLUSTERS := knn elasticsearch-8 elasticsearch-7 opensearch-2
FIELDS := oracle field all_matches all_matches_hard_inputs
VECTORS := vectors selections_in_vector_filters
TESTS_knn := $(VECTORS)
TESTS_elasticsearch-8 := $(FIELDS) $(VECTORS) rising elasticsearch guessed_fields cluster_limits
TESTS_elasticsearch-7 := oracle rising elasticsearch
TESTS_opensearch-2 := $(FIELDS) rising passages plugins templates cluster_limits

$(OTHER_CLUSTERS:%=test-%): test-%: .venv/.installed-dev
	$(BIN)/pytest --kind $* $(TESTS_$*:%=tests/e2e/test_%.py)

test-secured: .venv/.installed-dev system-packages
	$(BIN)/pytest --kind secured tests/secured

# The tests that need no cluster, browser or other program.
quick: .venv/.installed-dev
	$(BIN)/pytest --ignore tests/e2e --ignore tests/secured --ignore tests/deploy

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
	$(BIN)/pip install --quiet --editable '.[demo]'
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.installed
