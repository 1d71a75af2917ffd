"""ACEBench's flight desk."""
