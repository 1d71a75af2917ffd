# Each target first sets up .venv, with the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest -p no:benchmark
# A file stays in one process, so its tests share their fixtures. tests/conftest.py sets the order of the files.
TWO_WORKERS := --numprocesses 2 --dist loadfile --no-loadscope-reorder

# Packages are installed uncompiled. Without a bytecode cache, every process would compile torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: train test test-slow test-isolated test-verl test-openenv test-mcp test-verifiers
.PHONY: test-install test-wheel test-release bench lint docs setup

# Flags go in ARGS, as in: make train ARGS="--steps 20"
train: $(READY)
	$(BIN)/envtune train granite $(ARGS)

test: $(READY)
	$(PYTEST) $(TWO_WORKERS) -m "not slow" $(ARGS)

# With ARGS, which select among the slow tests, it leaves out the isolated ones.
test-slow: $(READY) $(if $(ARGS),,test-isolated)
	$(PYTEST) $(TWO_WORKERS) -m slow $(ARGS)

# These need environments of their own.
test-isolated: test-verl test-openenv test-mcp test-verifiers test-install

test-verl test-openenv test-mcp test-verifiers: test-%: .venv-%/.installed
	OMP_NUM_THREADS=1 .venv-$*/bin/python -m pytest tests/isolated/test_$*.py $(ARGS)

test-install: $(READY)
	$(PYTEST) tests/isolated/test_install.py $(ARGS)

# The part of test-install that CI runs.
test-wheel: $(READY)
	$(PYTEST) tests/isolated/test_install.py -m "not slow" $(ARGS)

# Installs torch twice more, which takes several GB.
test-release: $(READY)
	$(PYTEST) tests/isolated/test_release.py $(ARGS)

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
	$(PYTHON) .ci/make_venv.py .venv constraints.txt --editable ".[train,memory,search,dev]"
	@touch $@

.venv-%/.installed: pyproject.toml tests/isolated/constraints-%.txt
	$(PYTHON) .ci/make_venv.py $(@D) tests/isolated/constraints-$*.txt --editable ".[$*]" hypothesis psutil pytest
	@touch $@
