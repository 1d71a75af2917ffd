"""Policies, the driver that plays them on envs, and evaluation."""
