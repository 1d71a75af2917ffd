# Each target first sets up .venv, with the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: train test test-isolated test-verl test-openenv test-install test-release bench lint docs setup

# Flags go in ARGS, as in: make train ARGS="--steps 20"
train: $(READY)
	$(BIN)/envtune train granite $(ARGS)

# A file stays in one process, whose tests share the tasks that they generate. Each process gets one thread.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -p no:benchmark --numprocesses 2 --dist loadfile $(ARGS)

# These need environments of their own.
test-isolated: test-verl test-openenv test-install

test-verl test-openenv: test-%: .venv-%/.installed
	OMP_NUM_THREADS=1 .venv-$*/bin/python -m pytest tests/isolated/test_$*.py $(ARGS)

test-install: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -p no:benchmark tests/isolated/test_install.py $(ARGS)

# Installs torch twice more, which is too slow for CI.
test-release: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -p no:benchmark tests/isolated/test_release.py $(ARGS)

# Wants a machine that does nothing else. ARGS="-k 'not trainer'" leaves out the slowest.
bench: $(READY)
	$(BIN)/python -m pytest benchmarks --benchmark-columns=min,median,rounds --benchmark-sort=name $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rewrites the manual's generated pages.
docs: $(READY)
	$(BIN)/python -m docs.generate

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed. Name one, as in: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[train,memory,search,dev]"
	@touch $@

.venv-%/.installed: pyproject.toml tests/isolated/constraints-%.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --no-compile --constraint tests/isolated/constraints-$*.txt \
		--editable ".[$*]" hypothesis psutil pytest
	@touch $@
