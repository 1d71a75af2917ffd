"""A calculator: arithmetic, statistics and conversions of units."""
