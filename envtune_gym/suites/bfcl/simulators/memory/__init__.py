"""Three kinds of memory that outlast a conversation."""
