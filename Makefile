PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint benchmark

demo: .venv/installed
	$(BIN)/ssp-nengo heading

test: .venv/installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2

# Also the notebooks, the browser and cluster tests, and Nengo's own tests on our simulator.
test-all: test
	$(BIN)/pytest -m slow
	$(BIN)/python tests/conformance/run.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
