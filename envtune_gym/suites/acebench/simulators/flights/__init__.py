"""ACEBench's flight booking system."""
