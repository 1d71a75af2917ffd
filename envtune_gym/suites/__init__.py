"""Public benchmarks as sources of tasks, and the cache for their data."""
