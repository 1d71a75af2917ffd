"""Lets `python -m envtune_gym` stand for the `envtune` command."""

from envtune_gym.cli.main import main

main()
