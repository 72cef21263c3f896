PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test fuzz test-agents lint docs bench

setup: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/gitmem demo

test: setup
	$(BIN)/pytest -q -n auto

fuzz: setup
	$(BIN)/pytest -q -n auto -m hypothesis --hypothesis-profile=fuzz

test-agents: setup
	tests/agents/run.sh

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: setup
	$(BIN)/python docs/generate.py

# From a plain install, since an editable one adds a sixth to every start.
BENCHMARKS ?= speed capture backfill agents browse audit topics sync search_speed
bench: setup
	$(BIN)/python -m venv build/bench
	build/bench/bin/pip install --quiet .
	for name in $(BENCHMARKS); do \
		echo "== $$name"; \
		GITMEM=$(CURDIR)/build/bench/bin/gitmem $(BIN)/python benchmarks/$$name.py || exit; \
	done
