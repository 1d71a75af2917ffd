"""Direct messages between the users of a workspace."""
