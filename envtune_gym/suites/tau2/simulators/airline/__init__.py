"""τ²-bench's airline."""
