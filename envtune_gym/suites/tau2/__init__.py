"""The tasks of τ²-bench."""
