"""The taskset `envtune-taskset`. verifiers loads a plugin only from a top-level module."""

from envtune_gym.integrations.verifiers import EnvTuneEnv, EnvTuneHarness, EnvTuneTaskset

__all__ = ["EnvTuneEnv", "EnvTuneHarness", "EnvTuneTaskset"]
