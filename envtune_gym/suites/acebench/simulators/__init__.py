"""The phone and the flight booking system that ACEBench's tasks use."""
