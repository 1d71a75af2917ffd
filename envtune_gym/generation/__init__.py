"""Chains a domain's requests into tasks, and derives the variants."""
