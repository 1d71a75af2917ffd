"""Searching and reading the web: a generated one, or the real one."""
