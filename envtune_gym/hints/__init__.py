"""Hint packs, the generator and judge that write them, and the measure of their effect."""
