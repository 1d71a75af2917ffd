"""Speed and memory of the envs, for `envtune bench` and the benchmarks."""
