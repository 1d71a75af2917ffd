"""Tests that need an environment of their own. `make test-isolated` sets those up and runs them."""
