"""Scoring and progress of a support case."""
