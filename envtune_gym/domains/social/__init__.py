"""A social network of tweets, comments and followers."""
