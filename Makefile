PYTHON ?= python3
MINUTES ?= 3
RUN_DIR ?= runs/demo
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

.PHONY: run test test-slow lint setup

run: setup
	$(BIN)/python launch.py --cluster local.yaml --run-dir $(RUN_DIR) --minutes $(MINUTES)
	$(BIN)/unrender export $(RUN_DIR) -o $(RUN_DIR)/model.safetensors
	$(BIN)/unrender solve examples/sketch.png --model $(RUN_DIR)/model.safetensors --show --overlay $(RUN_DIR)/overlay.png
	@echo "The result over its input is in $(RUN_DIR)/overlay.png"

test: setup
	$(PYTEST) -m "not slow"

test-slow: setup
	$(PYTEST) -m slow

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p unrender -p benchmarks -m launch
	$(BIN)/lint-imports

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Unrender needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
