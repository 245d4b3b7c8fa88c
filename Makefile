PYTHON ?= python3
# ArviZ 1 needs Python 3.12 or later. This is a version or a path, as uv takes them.
NEWEST_PYTHON ?= 3.13
BIN := .venv/bin
# Test processes with a pool of threads or workers each would only fight over the cores.
ONE_CORE := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 LOKY_MAX_CPU_COUNT=1
# Stealing keeps a file's tests together, so that few shared fixtures are built twice.
PYTEST := -m pytest -n auto --dist worksteal

.PHONY: forecast test test-slow test-oldest test-newest lint site examples wheel benchmark

forecast: .venv/has-data
	@$(BIN)/hustings forecast us-president-2016

test: .venv/has-test
	$(ONE_CORE) $(BIN)/python $(PYTEST) -m "not slow"

test-slow: .venv/has-test
	$(ONE_CORE) $(BIN)/python $(PYTEST) -m slow

test-oldest: .venv/has-lint
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct --editable ".[test]"
	$(ONE_CORE) .venv/oldest/bin/python $(PYTEST) -m "not slow"

test-newest: .venv/has-lint
	$(BIN)/uv venv --quiet --clear --python $(NEWEST_PYTHON) .venv/newest
	$(BIN)/uv pip install --quiet --python .venv/newest --editable ".[test]"
	$(ONE_CORE) .venv/newest/bin/python $(PYTEST) -m "not slow" src tests/test_arviz.py

lint: .venv/has-lint .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

site: .venv/has-docs
	$(BIN)/mkdocs build --strict

examples: .venv/has-test
	$(ONE_CORE) $(BIN)/python $(PYTEST) tests/test_docs.py --refresh

wheel: .venv/has-lint
	$(BIN)/python scripts/check_install.py

benchmark: .venv/has-benchmark
	for script in benchmarks/[a-z]*.py; do echo "== $$script"; $(BIN)/python $$script || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
