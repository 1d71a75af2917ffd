"""Runs several recipes over several seeds and compares them, behind `envtune ablate`."""
