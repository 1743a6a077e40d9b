PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Modules are compiled when they are first imported, which is quicker than compiling them all.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --editable
unexport PYTHONDONTWRITEBYTECODE

.PHONY: tournament test lint

tournament: $(VENV)/installed
	$(BIN)/aig tournament pong

test: $(VENV)/installed-dev
	$(BIN)/pytest -n auto --dist worksteal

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
