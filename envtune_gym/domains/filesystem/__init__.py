"""A small file system, worked one directory at a time."""
