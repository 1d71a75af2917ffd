"""Simulators. Each folder has its tools, the requests that users make of them, and its hints."""
