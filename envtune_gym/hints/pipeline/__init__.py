"""Finds failures in logs, drafts and judges hints for them, and measures their effect."""
