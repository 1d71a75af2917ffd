"""The `envtune` command."""
