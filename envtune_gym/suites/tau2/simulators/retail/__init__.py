"""τ²-bench's online shop."""
