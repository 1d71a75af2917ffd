"""Answers with labels, which measure the answer matcher. `collect.py` says how they are made."""
