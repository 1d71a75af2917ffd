"""What `envtune train --dry-run` checks. Nothing here loads a weight or writes a file."""
