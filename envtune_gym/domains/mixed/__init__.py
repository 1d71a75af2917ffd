"""Tasks that span two domains. It has no tools of its own."""
