"""Public benchmarks, a folder each. Their data is downloaded on first use (`cache.py`), and never shipped.

To add a benchmark, make a folder like `acebench/`, and add an `Entry` for it in `registry.py`:

- `data.py` reads its files, pinned by hash (`github.py` or `wheels.py`).
- `simulators/` holds its tools, with a `hints.toml` beside each `tools.py`. List each in `registry.SIMULATORS`.
- `scoring/` holds its official checks, and our stricter ones.
- `source.py` turns its records into `Task`s, with a subclass of `base.BenchmarkTasks`.
"""
