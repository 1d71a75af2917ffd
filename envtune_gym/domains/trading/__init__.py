"""A brokerage account, with quotes, orders and a watchlist."""
