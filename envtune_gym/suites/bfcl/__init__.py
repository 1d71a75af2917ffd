"""The Berkeley Function Calling Leaderboard: its multi-turn, memory and web search tasks."""
