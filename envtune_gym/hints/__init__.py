"""Hint packs, and the choice of a hint for a failure."""
