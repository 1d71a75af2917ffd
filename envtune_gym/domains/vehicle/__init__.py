"""The controls of a car, and the planning of its trips."""
