"""A small file system whose tools act on the current directory."""
