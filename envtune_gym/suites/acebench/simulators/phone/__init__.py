"""ACEBench's phone: messages, reminders and food delivery."""
