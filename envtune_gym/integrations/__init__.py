"""Adapters for other people's trainers. Each module needs its own extra, so none is imported here."""
