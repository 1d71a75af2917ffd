"""The agent tasks of ACEBench."""
