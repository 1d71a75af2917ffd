"""Scoring of BFCL: a module for each value of `scoring=`, and one for the memory and search questions."""
