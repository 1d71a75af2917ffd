"""Reads an answer's text by rules alone: the values that it states, and what it claims, declines or asks."""
