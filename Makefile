PYTHON ?= python3
VENV ?= .venv
MARKS ?= not slow
BIN := $(VENV)/bin

# Modules are compiled when they are first imported, which is quicker than compiling them all.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --editable
unexport PYTHONDONTWRITEBYTECODE

.PHONY: tournament test test-all lint

tournament: $(VENV)/installed
	$(BIN)/aig tournament pong

test: $(VENV)/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -m "$(MARKS)"

test-all:
	$(MAKE) test MARKS=

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p aig
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: setup.cfg | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/installed-dev: setup.cfg | $(BIN)/python
	$(INSTALL) ".[dev]"
	touch $@ $(VENV)/installed
