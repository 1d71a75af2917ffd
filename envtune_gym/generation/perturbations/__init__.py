"""Perturbations: each adds to the view through which the agent sees a task's tools. See `transform.py`."""
