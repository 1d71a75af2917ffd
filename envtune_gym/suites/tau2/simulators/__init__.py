"""The retail and airline simulators. Telecom's is `domains/telecom`, which generated tasks share."""
