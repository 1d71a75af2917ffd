"""A carrier's support desk: the agent works its systems, and only the customer can touch the phone."""
