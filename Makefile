PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test lint bench

run: .venv/installed
	@scripts/provide redis
	@exec $(BIN)/python -m oddsmith up --demo $(ARGS)

test: .venv/installed-dev
	@scripts/provide redis postgresql chromium
	@# The tests start hundreds of processes, which might otherwise each compile these again.
	@$(BIN)/python -m compileall -q app engine oddsmith persistence tasks
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/python -m mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	@scripts/provide redis postgresql chromium
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Oddsmith needs Python 3.11 or later; name one with PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
