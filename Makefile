PYTHON ?= python3
MINUTES ?= 3
RUN_DIR ?= runs/demo
BIN := .venv/bin
LAYOUT := build/layout
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

.PHONY: run test test-slow lint docs setup

run: setup
	$(BIN)/python launch.py --cluster local.yaml --run-dir $(RUN_DIR) --minutes $(MINUTES)
	$(BIN)/unrender export $(RUN_DIR) -o $(RUN_DIR)/model.safetensors
	$(BIN)/unrender solve examples/sketch.png --model $(RUN_DIR)/model.safetensors --show --overlay $(RUN_DIR)/overlay.png --force
	@echo "The result over its input is in $(RUN_DIR)/overlay.png"

test: setup
	$(PYTEST) -m "not slow"

test-slow: setup tests/renderers/node_modules
	$(PYTEST) -m slow

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m tools.lint_language_names
	@# mypy and import-linter need the package laid out as a wheel has it.
	rm -rf $(LAYOUT) && mkdir -p $(LAYOUT)/unrender
	cd $(LAYOUT)/unrender && ln -s $(addprefix ../../../,unrender/* actors deploy learner models replay) .
	cd $(LAYOUT) && ln -s $(addprefix ../../,benchmarks tools launch.py pyproject.toml) .
	cd $(LAYOUT) && ../../$(BIN)/mypy --cache-dir ../../.mypy_cache -p unrender -p benchmarks -p tools -m launch
	cd $(LAYOUT) && ../../$(BIN)/lint-imports --no-cache

docs: setup
	$(BIN)/python -m tools.config_reference

setup: .venv/installed

.venv/installed: pyproject.toml setup.py constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Unrender needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

# The tests that need these skip on a machine without npm.
tests/renderers/node_modules: tests/renderers/package.json
	if command -v npm >/dev/null; then npm install --prefix tests/renderers && touch $@; fi
