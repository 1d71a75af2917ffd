"""Mobile phone support: the agent's tools work on the carrier's records, and the customer's on the phone."""
