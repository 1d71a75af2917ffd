"""Tasks as JSON Lines: written by `envtune export` or by hand, and played by any generated id."""
