"""A queue of support tickets."""
