"""Tools, worlds, tasks, scoring and protocols. Nothing here knows a domain."""
