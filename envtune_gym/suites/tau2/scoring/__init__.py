"""Scoring of the retail and airline tasks: `official` is τ²-bench's own, and `strict` adds to it."""
