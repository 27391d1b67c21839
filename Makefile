PYTHON ?= python3
DATA ?= $(wildcard ../shared/data/ml-1m)
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/.base  ## Compare the models on simulated ratings
	$(BIN)/palate demo

test: .venv/.test  ## Run the tests, with every array access in the kernels checked
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n auto --dist loadgroup $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.peers  ## Time Palate beside its peers; with no DATA, on simulated ratings
	$(BIN)/python -m benchmarks $(DATA) $(ARGS)

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@

# The service and Spark are in extras, which the base install goes without.
.venv/.%: .venv/.base
	$(BIN)/python -m pip install --quiet --editable ".[serve,postgres,spark]"
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
