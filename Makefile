PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark studies

demo: .venv/core
	$(BIN)/rtlda evaluate --dataset leukemia --loo --k 500,1000,2000,3000,all

test: .venv/dev
	$(BIN)/python -m compileall -q rtlda_cli
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Compiled first, as an installed package is. ONLY=text runs the cases whose names contain it.
benchmark: .venv/dev
	$(BIN)/python -m compileall -q rtlda_cli
	$(BIN)/python benchmarks/speed.py $(ONLY)

studies: .venv/dev
	for script in studies coverage differences cohorts cohort_coverage patients clinical faults one_patient locked; do \
		$(BIN)/python benchmarks/$$script.py || exit; \
	done

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev: .venv/core
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
