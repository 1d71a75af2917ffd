"""The GRPO baseline, behind `envtune train`. It reaches envs only through `gym.make`."""
