PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile -r fEs

.PHONY: bytecode demo test test-bounds test-warm test-slow lint format bench

demo: $(VENV)/.installed
	$(BIN)/upcard demo

test: bytecode
	$(PYTEST)

# Kernels check no bounds unless asked.
test-bounds: bytecode
	NUMBA_BOUNDSCHECK=1 $(PYTEST) tests/jit tests/runtime tests/blackjack tests/auction tests/blueprint/test_any_variant.py tests/poker tests/evaluation/test_imaginary_hands.py tests/solver tests/value_network/test_features.py tests/tabular tests/toepen \
		tests/learn/test_genetic.py tests/test_mangled_input.py --ignore tests/toepen/test_training.py

test-warm: bytecode
	$(BIN)/python -m pytest -m warm tests/test_warm_start.py

test-slow: bytecode
	$(PYTEST) -m slow

# The tests start hundreds of processes, and some environments keep Python from saving bytecode.
bytecode: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q src

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: $(VENV)/.installed
	$(INSTALL) ".[bench]"
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit(None if sys.version_info >= (3, 11) else \
	'upcard needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12')"
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(INSTALL) .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(VENV)/pyvenv.cfg
	$(INSTALL) ".[dev]"
	@touch $@ $(VENV)/.installed
