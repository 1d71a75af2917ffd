"""The simulators of BFCL's tasks. The multi-turn ones reuse the tools in `domains/`."""
