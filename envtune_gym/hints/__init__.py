"""Hint packs: templates keyed by error code."""
