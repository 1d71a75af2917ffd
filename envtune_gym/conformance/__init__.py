"""The rules that every id is tested by, and `check_domain`, which runs them on a user's domain."""
