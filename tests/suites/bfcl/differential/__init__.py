"""Our simulators and official scoring beside `bfcl-eval`'s own, on mutated reference solutions.

For the full check: python -m tests.suites.bfcl.differential 20000
"""
