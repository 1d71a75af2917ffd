"""Samples a support case, its texts and its reference solution."""
